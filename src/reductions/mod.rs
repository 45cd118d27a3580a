//! The two hardness reductions, each definition under the name that its paper gives it.
//!
//! Vertex cover to decision trees is from Koch, Strassle and Tan (arXiv 2407.01402); random CSPs to
//! conjunctions is from Durgin and Juba.

mod approximation;
pub mod conjunction;
pub mod generate;
mod is_edge;
pub mod learners;
pub mod sensitivity;
mod tree_gap;
pub mod xor;

pub use approximation::{Approximation, Parameters};
pub use is_edge::IsEdge;
pub use tree_gap::TreeGap;

use crate::model::{Result, limits};

/// Refuses a table of this shape, before it is made, if it is past the limits.
fn require_table(rows: u128, columns: u128) -> Result<()> {
    limits::require("columns", columns, limits::COLUMNS)?;
    limits::require("rows", rows, limits::ROWS)?;
    limits::require("cells in the reduction's table", rows * columns, limits::GAP_CELLS)
}
