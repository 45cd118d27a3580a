//! Checkers. Nothing here uses a solver.

pub mod clausal;
pub mod conjunction_search;
pub mod cover_search;
pub mod tree_cores;
pub mod tree_errors;
pub mod veripb;

mod certificate;
mod replay;

pub use certificate::{Verified, verify};
pub(crate) use replay::Replay;
