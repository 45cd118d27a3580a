//! Labelled, weighted rows.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Column, ColumnId, ColumnKind, Cut, Error, Fraction, Literal, Result, Test, limits, rows_where};

/// A set of rows, as one bit for each row of the table.
pub type RowSet = fixedbitset::FixedBitSet;

/// A label's position in [`Table::classes`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Class(pub u32);

impl Class {
    /// Its position in the list of classes.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A table. Weights are whole multiples of one unit, and engines count in that unit.
#[derive(Clone, Debug)]
pub struct Table {
    columns: Arc<[Column]>,
    label_name: String,
    classes: Vec<String>,
    labels: Vec<Class>,
    weights: Vec<u64>,
    units_per_one: u64,
    lines: Vec<usize>,
}

impl Table {
    /// A table in which each row weighs 1.
    pub fn new(columns: impl Into<Arc<[Column]>>, classes: Vec<String>, labels: Vec<Class>) -> Result<Self> {
        let (columns, rows) = (columns.into(), labels.len());
        if let Some(column) = columns.iter().find(|column| column.rows() != rows) {
            return Err(Error::invalid(format!("column {:?} does not have {rows} rows", column.name())));
        }
        if classes.is_empty() || labels.iter().any(|label| label.index() >= classes.len()) {
            return Err(Error::invalid("a label is not one of the classes"));
        }
        let (label_name, weights) = ("label".into(), vec![1; rows]);
        Ok(Self { columns, label_name, classes, labels, weights, units_per_one: 1, lines: Vec::new() })
    }

    /// A table with the classes `0` and `1`, where the rows labelled 1 are `positive`.
    pub fn two_class(columns: impl Into<Arc<[Column]>>, positive: &RowSet) -> Result<Self> {
        let labels = (0..positive.len()).map(|row| Class(positive.contains(row).into())).collect();
        Self::new(columns, vec!["0".into(), "1".into()], labels)
    }

    /// Gives row `i` the weight `weights[i] / units_per_one`.
    pub fn with_weights(self, weights: Vec<u64>, units_per_one: u64) -> Result<Self> {
        if weights.len() != self.rows() || units_per_one == 0 {
            return Err(Error::invalid("each row needs one weight"));
        }
        let total: u128 = weights.iter().map(|&weight| u128::from(weight)).sum();
        limits::require("units of weight", total, limits::TOTAL_WEIGHT)?;
        Ok(Self { weights, units_per_one, ..self })
    }

    /// Records the label column's name and each row's line in its file, for messages.
    #[must_use]
    pub fn with_origin(self, label_name: String, lines: Vec<usize>) -> Self {
        Self { label_name, lines, ..self }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.labels.len()
    }

    /// The features.
    pub fn columns(&self) -> &Arc<[Column]> {
        &self.columns
    }

    /// One feature.
    #[inline]
    pub fn column(&self, id: ColumnId) -> &Column {
        &self.columns[id.index()]
    }

    /// The label column's name.
    pub fn label_name(&self) -> &str {
        &self.label_name
    }

    /// The names of the classes. A class may have no rows.
    pub fn classes(&self) -> &[String] {
        &self.classes
    }

    /// Each row's class.
    pub fn labels(&self) -> &[Class] {
        &self.labels
    }

    /// Each row's weight, in units.
    pub fn weights(&self) -> &[u64] {
        &self.weights
    }

    /// How many units make a weight of 1.
    pub fn units_per_one(&self) -> u64 {
        self.units_per_one
    }

    /// The weight of all rows, in units.
    pub fn total_weight(&self) -> u64 {
        self.weights.iter().sum()
    }

    /// The weight of `rows`, in units.
    pub fn weight_of(&self, rows: &RowSet) -> u64 {
        rows.ones().map(|row| self.weights[row]).sum()
    }

    /// `units` as a weight in the user's terms.
    pub fn as_weight(&self, units: u64) -> Fraction {
        Fraction::new(units.into(), self.units_per_one.into())
    }

    /// A row's line in its file; for a table made in memory, the line that it would have in CSV.
    pub fn line(&self, row: usize) -> usize {
        self.lines.get(row).copied().unwrap_or(row + 2)
    }

    /// The rows of one class.
    pub fn rows_of(&self, class: Class) -> RowSet {
        rows_where(self.rows(), |row| self.labels[row] == class)
    }

    /// Every test that the columns allow, without negations, in column order.
    pub fn tests(&self) -> impl Iterator<Item = Test> + '_ {
        (0..)
            .zip(self.columns.iter())
            .flat_map(|(id, c)| c.cuts().map(move |cut| Test { column: ColumnId(id), cut }))
    }

    /// Whether `test` asks what one of [`Table::tests`] asks, or its negation.
    pub fn allows(&self, test: Test) -> bool {
        self.columns.get(test.column.index()).is_some_and(|column| {
            let (count, numeric) = (column.values().len() as u32, column.kind() == ColumnKind::Numeric);
            match test.cut {
                Cut::Below(limit) => (1..count).contains(&limit) && (numeric || count == 2),
                Cut::Is(code) => code < count && (!numeric || count == 2),
            }
        })
    }

    /// The weight of each class, in units.
    pub fn class_weights(&self) -> Vec<u64> {
        let mut weights = vec![0; self.classes.len()];
        self.labels.iter().zip(&self.weights).for_each(|(label, weight)| weights[label.index()] += weight);
        weights
    }

    /// The same rows and weights with other columns and labels.
    pub fn relabelled(
        &self,
        columns: impl Into<Arc<[Column]>>,
        classes: Vec<String>,
        labels: Vec<Class>,
    ) -> Result<Self> {
        let table =
            Self::new(columns, classes, labels)?.with_weights(self.weights.clone(), self.units_per_one)?;
        Ok(table.with_origin(self.label_name.clone(), self.lines.clone()))
    }

    /// The table without its rows of weight 0, which count for nothing.
    pub fn weighed_rows(&self) -> Result<Self> {
        let rows: Vec<usize> = (0..self.rows()).filter(|&row| self.weights[row] > 0).collect();
        match rows.len() {
            0 => Err(Error::invalid("the table has no row with a weight above 0")),
            all if all == self.rows() => Ok(self.clone()),
            _ => Ok(self.select(&rows)),
        }
    }

    /// The answer to `test` on `row`.
    #[inline]
    pub fn answer(&self, test: Test, row: usize) -> bool {
        test.cut.holds(self.column(test.column).code(row))
    }

    /// The rows on which `literal` is true.
    pub fn passing(&self, literal: Literal) -> RowSet {
        let mut rows = self.column(literal.test.column).passing(literal.test.cut);
        if !literal.answer {
            rows.toggle_range(..);
        }
        rows
    }

    /// The table on `rows` alone, in that order, with the same codes and classes.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        Self {
            columns: self.columns.iter().map(|column| column.select(rows)).collect(),
            label_name: self.label_name.clone(),
            classes: self.classes.clone(),
            labels: rows.iter().map(|&row| self.labels[row]).collect(),
            weights: rows.iter().map(|&row| self.weights[row]).collect(),
            units_per_one: self.units_per_one,
            lines: rows.iter().map(|&row| self.line(row)).collect(),
        }
    }
}
