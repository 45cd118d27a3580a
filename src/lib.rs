//! Exact, certified solver for decision trees, vertex covers and conjunctions.

pub mod encode;
pub mod formats;
pub mod model;
pub mod sat;
pub mod search;
pub mod verify;

#[cfg(test)]
extern crate self as gapcert;
#[cfg(test)]
#[path = "../tests/oracle/mod.rs"]
mod oracle;
