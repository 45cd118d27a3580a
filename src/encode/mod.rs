//! Problems as weighted CNF, and models back as answers. Pure functions that a checker can repeat.

pub mod conjunction;
pub mod cover;
pub mod critical;
pub mod csp;
pub mod features;
mod formula;
pub mod miter;
pub mod paths;

pub use formula::{Budget, Formula, Model};
