//! Regression runs: a manifest of commands with their recorded answers, run on all cores.

mod compare;
mod manifest;
pub mod process;
mod results;
mod runner;

pub use manifest::{Case, Manifest};
pub use results::{CaseResult, Change, Results, Verdict};
pub use runner::{Parser, Plan, Shard, Subject, run};
