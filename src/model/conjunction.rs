//! Conjunctions that explain a label. Their tables have two classes, and class 1 is to be explained.

use serde::{Deserialize, Serialize};

use super::{Class, Literal, RowSet, Table};

/// How much weight of class 0 a conjunction may cover, and what counts as its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tolerance {
    /// At most `allowed / of` of the covered weight, with `allowed <= of`. All covered rows count.
    Share {
        /// The numerator.
        allowed: u64,
        /// The denominator, which is not 0.
        of: u64,
    },
    /// At most this many units. Only covered rows of class 1 count: positive-reliable learning.
    Weight(u64),
}

impl Tolerance {
    /// No row of class 0 may be covered.
    pub const NONE: Self = Self::Weight(0);

    /// The value of a conjunction with this coverage, if it is within the tolerance.
    pub fn value(self, Coverage { positive, negative }: Coverage) -> Option<u64> {
        match self {
            Self::Share { allowed, of } => {
                let covered = positive + negative;
                (u128::from(negative) * u128::from(of) <= u128::from(covered) * u128::from(allowed))
                    .then_some(covered)
            }
            Self::Weight(most) => (negative <= most).then_some(positive),
        }
    }
}

/// The weight that a conjunction covers, in units.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Coverage {
    /// Of class 1.
    pub positive: u64,
    /// Of class 0.
    pub negative: u64,
}

impl Coverage {
    /// The weight of `rows` in each class.
    pub fn of(table: &Table, rows: &RowSet) -> Self {
        let positive = rows.ones().filter(|&row| table.labels()[row] == Class(1));
        let positive = positive.map(|row| table.weights()[row]).sum();
        Self { positive, negative: table.weight_of(rows) - positive }
    }
}

/// Literals that must all be true. With none, it covers every row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Conjunction(pub Vec<Literal>);

impl Conjunction {
    /// The rows on which it is true.
    pub fn rows(&self, table: &Table) -> RowSet {
        let mut rows = RowSet::with_capacity(table.rows());
        rows.insert_range(..);
        self.0.iter().for_each(|&literal| rows.intersect_with(&table.passing(literal)));
        rows
    }

    /// The weight that it covers.
    pub fn coverage(&self, table: &Table) -> Coverage {
        Coverage::of(table, &self.rows(table))
    }
}
