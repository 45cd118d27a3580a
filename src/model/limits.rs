//! The largest inputs accepted. Past one of these, a job is refused before anything is allocated.

use super::{Error, Result};

/// Rows of a table.
pub const ROWS: u64 = 20_000_000;
/// Columns of a table.
pub const COLUMNS: u64 = 1_000_000;
/// Cells of a table that a reduction makes, at one bit each.
pub const GAP_CELLS: u64 = 4_000_000_000;
/// Sum of a table's weights, in units of their common denominator.
pub const TOTAL_WEIGHT: u64 = 1 << 60;
/// Vertices of a graph.
pub const VERTICES: u64 = 50_000_000;
/// Variables of a DIMACS formula.
pub const VARIABLES: u64 = 100_000_000;
/// Constraints of a CSP in the conjunction gap.
pub const CONSTRAINTS: u64 = 200_000;
/// Entries of a predicate's truth table.
pub const PREDICATE_ENTRIES: u64 = 1 << 16;
/// Copies in an XOR.
pub const XOR_COPIES: u64 = 1_000;
/// Nesting of a query formula.
pub const QUERY_DEPTH: u64 = 200;
/// Bytes of an input after decompression. Proofs are streamed and have no such limit.
pub const INPUT_BYTES: u64 = 2 << 30;

/// Refuses `count` of `what` (a plural noun) if it is above `limit`.
pub fn require(what: &str, count: impl Into<u128>, limit: u64) -> Result<()> {
    let count = count.into();
    if count > u128::from(limit) {
        return Err(Error::TooLarge(format!("{count} {what} are more than the limit of {limit}")));
    }
    Ok(())
}
