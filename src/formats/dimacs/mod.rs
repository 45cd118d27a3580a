//! The DIMACS family: CNF and WCNF formulas, solvers' answers, and DRAT and LRAT proofs.

mod answer;
mod formula;
mod proof;
mod tokens;
mod write;

pub use answer::{Answer, read_model};
pub use formula::{CnfFile, Fault, Kind, Lint, clause_line, describe, kind, lint_cnf, lint_wcnf, read_cnf};
pub use proof::{Batch, ProofFormat, ProofReader, Step};
pub use write::{write_cnf, write_model, write_wcnf};

#[cfg(test)]
mod tests;
