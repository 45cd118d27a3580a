//! Exact, certified solver for decision trees, vertex covers and conjunctions.

pub mod encode;
pub mod formats;
pub mod model;
pub mod problem;
pub mod reductions;
pub mod regress;
pub mod sat;
pub mod search;
pub mod solve;
pub mod verify;

pub use model::{Error, Result};
pub use solve::Solver;

#[cfg(test)]
extern crate self as gapcert;
#[cfg(test)]
#[path = "../tests/oracle/mod.rs"]
mod oracle;
