//! Checkers. Nothing here uses a solver.

pub mod clausal;
pub mod conjunction_search;
pub mod cover_search;
pub mod tree_cores;
pub mod tree_errors;
pub mod veripb;
