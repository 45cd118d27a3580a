//! An exact solver for smallest decision trees, minimum vertex covers and best explaining conjunctions,
//! whose answers come with certificates.
//!
//! Start from [`Solver`], which has a call for each job. [`formats`] reads and writes files, [`reductions`]
//! has the constructions of the two hardness reductions, and [`verify`] checks certificates with no solver.
//!
//! ```
//! use gapcert::{Solver, model::Status, reductions::generate::named_graph};
//!
//! let outcome = Solver::default().cover(&named_graph("petersen")?, None)?;
//! assert_eq!((outcome.status, outcome.value), (Status::Optimal, Some(6)));
//! # Ok::<(), gapcert::Error>(())
//! ```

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
