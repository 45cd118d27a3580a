//! The SAT engine: two back ends, one optimiser that logs VeriPB, and its use for each problem.

mod backend;
mod cadical;
mod cliques;
mod cores;
mod counter;
mod critical;
mod decide;
mod optimiser;
mod paths;
mod problems;
mod proof;
mod session;
#[cfg(test)]
mod tests;
mod varisat;

pub use backend::Backend;
pub use critical::{CriticalBound, critical_bound};
pub use decide::decide;
pub use optimiser::{Strategy, Task, clausify, minimise};
pub use paths::{PathsBound, smallest_tree};
pub use problems::{CoverTask, best_conjunction, minimum_cover};
