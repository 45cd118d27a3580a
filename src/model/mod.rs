//! The problems and their answers. No input, output or solving happens here.

mod cnf;
mod column;
mod conjunction;
mod control;
mod csp;
mod error;
mod graph;
pub mod limits;
mod naming;
mod neighbours;
mod outcome;
mod rng;
mod row_bits;
mod table;
mod tree;
mod value;

pub use cnf::{Cnf, Decision, Lit, Var, whole_model};
pub use column::{Column, ColumnId, ColumnKind, Cut, Literal, Test, rows_where};
pub use conjunction::{Conjunction, Coverage, Tolerance};
pub use control::{Control, Found, Progress, lock};
pub use csp::{Constraint, Csp, Predicate, Shifted};
pub use error::{Error, Result};
pub use graph::{Graph, Vertex};
pub use neighbours::Neighbours;
pub use outcome::{Outcome, Status};
pub use rng::Rng;
pub use table::{Class, RowSet, Table};
pub use tree::{NamedTree, Node, Tree, TreeLimits, TreeSearch};
pub use value::{Amount, Condition, Fraction, Number, Op, Value, canonical, parse_fraction, show_fraction};

/// The least number in `range` at which `holds`, or the range's end. Once true, `holds` must stay true.
pub fn least(mut range: std::ops::Range<u64>, mut holds: impl FnMut(u64) -> bool) -> u64 {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        range = if holds(middle) { range.start..middle } else { middle + 1..range.end };
    }
    range.end
}
