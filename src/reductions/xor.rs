//! The XOR of several copies of a two-class function, each on its own block of columns.

use super::require_table;
use crate::model::{Class, ColumnId, Node, Result, Table, Test, Tree, limits, rows_where};

/// The product of `copies` copies of `table`: weights multiply, and labels add modulo 2.
/// With several copies, column `c` of the second is named `c#2`.
pub fn table(table: &Table, copies: u32) -> Result<Table> {
    if copies == 1 {
        return Ok(table.clone());
    }
    let rows = (table.rows() as u128).saturating_pow(copies);
    require_table(rows, table.columns().len() as u128 * u128::from(copies))?;
    limits::require(
        "units of weight",
        u128::from(table.total_weight()).saturating_pow(copies),
        limits::TOTAL_WEIGHT,
    )?;
    let part = |row: usize, copy: u32| row / table.rows().pow(copy) % table.rows();
    let mut columns = Vec::new();
    for copy in 0..copies {
        let parts: Vec<usize> = (0..rows as usize).map(|row| part(row, copy)).collect();
        columns.extend(
            table.columns().iter().map(|c| c.select(&parts).renamed(format!("{}#{}", c.name(), copy + 1))),
        );
    }
    let odd = rows_where(rows as usize, |row| {
        (0..copies).map(|copy| table.labels()[part(row, copy)].0).sum::<u32>() % 2 == 1
    });
    let weights =
        (0..rows as usize).map(|row| (0..copies).map(|copy| table.weights()[part(row, copy)]).product());
    Table::two_class(columns, &odd)?.with_weights(weights.collect(), 1)
}

/// `tree`, which reads `width` columns, stacked `copies` times: it computes the XOR with `leaves^copies` leaves.
pub fn stack(tree: &Tree, width: usize, copies: u32) -> Result<Tree> {
    limits::require("leaves", u128::from(tree.leaves()).saturating_pow(copies), limits::ROWS)?;
    Ok(Tree::grow((0, 0, 0), |(mut copy, mut at, mut parity): (u32, usize, u32)| {
        loop {
            match tree.nodes()[at] {
                Node::Leaf(label) if copy + 1 >= copies => return Ok(Class(parity ^ label.0)),
                Node::Leaf(label) => (copy, at, parity) = (copy + 1, 0, parity ^ label.0),
                Node::Split { test, yes, no } => {
                    let column = ColumnId(test.column.0 + copy * width as u32);
                    return Err((Test { column, ..test }, (copy, yes, parity), (copy, no, parity)));
                }
            }
        }
    }))
}
