//! A table as a partial Boolean function: sensitivity, and the canonical hard distribution (Definition 6.1).

use crate::model::{Class, Error, Neighbours, Result, RowSet, Table, limits};

/// A two-class table of two-valued columns with no repeated row. Its 1-inputs are the rows of class 1.
pub struct PartialFunction {
    table: Table,
    neighbours: Neighbours,
}

impl PartialFunction {
    /// Drops repeated rows. Refuses other kinds of table, and equal rows with different labels.
    pub fn new(table: &Table) -> Result<Self> {
        if let Some(wide) = table.columns().iter().find(|column| column.ones().is_none()) {
            return Err(Error::invalid(format!(
                "these measures are for bits, but column {:?} has more than two values",
                wide.name()
            )));
        }
        if table.classes().len() != 2 {
            return Err(Error::invalid(format!(
                "these measures are for two classes, not {}",
                table.classes().len()
            )));
        }
        let first = table.first_equal_rows();
        if let Some(row) = (0..table.rows()).find(|&row| table.labels()[row] != table.labels()[first[row]]) {
            let lines = [first[row], row].map(|row| table.line(row));
            return Err(Error::invalid(format!(
                "lines {} and {} are equal rows with different labels",
                lines[0], lines[1]
            )));
        }
        let distinct: Vec<usize> = (0..table.rows()).filter(|&row| first[row] == row).collect();
        let table = if distinct.len() == table.rows() { table.clone() } else { table.select(&distinct) };
        let bits: Vec<&RowSet> = table.columns().iter().filter_map(|column| column.ones()).collect();
        Ok(Self { neighbours: Neighbours::new(table.rows(), &bits), table })
    }

    /// Its domain and values.
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The rows of class 1.
    pub fn one_inputs(&self) -> Vec<usize> {
        self.table.rows_of(Class(1)).ones().collect()
    }

    /// `Sens(f, x)`: the rows that differ from `row` in one bit and have the other label.
    pub fn sensitive_neighbours(&self, row: usize) -> Vec<usize> {
        let flipped = (0..self.table.columns().len()).flat_map(|bit| self.neighbours.flipping(row, bit));
        flipped.filter(|&other| self.table.labels()[other] != self.table.labels()[row]).collect()
    }

    /// `Sens(f)`: the most sensitive neighbours that any row has.
    pub fn sensitivity(&self) -> usize {
        // Being sensitive neighbours is mutual, so the 1-inputs' lists hold every pair.
        let mut counts = vec![0; self.table.rows()];
        for row in self.one_inputs() {
            self.sensitive_neighbours(row)
                .into_iter()
                .flat_map(|other| [row, other])
                .for_each(|end| counts[end] += 1);
        }
        counts.into_iter().max().unwrap_or(0)
    }

    /// Takes a uniform 1-input; returns it with probability 1/2, else a uniform sensitive neighbour of
    /// it if it has one. The table holds the support, with whole weights.
    pub fn hard_distribution(&self) -> Result<Table> {
        let lists: Vec<_> =
            self.one_inputs().into_iter().map(|row| (row, self.sensitive_neighbours(row))).collect();
        let mut half = 1u64;
        for (_, list) in &lists {
            half =
                num_integer::lcm(u128::from(half), list.len().max(1) as u128).try_into().unwrap_or(u64::MAX);
            limits::require(
                "units of weight",
                2 * u128::from(half) * lists.len() as u128,
                limits::TOTAL_WEIGHT,
            )?;
        }
        let mut weights = vec![0; self.table.rows()];
        for (row, list) in lists {
            weights[row] += if list.is_empty() { 2 * half } else { half };
            list.iter().for_each(|&other| weights[other] += half / list.len() as u64);
        }
        self.table.clone().with_weights(weights, 1)?.weighed_rows()
    }
}
