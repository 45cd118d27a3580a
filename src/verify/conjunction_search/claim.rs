//! The statement to be checked, and the numbering of literals.

use std::ops::Range;

use crate::model::{Column, ColumnKind, Control, Error, Result, Table, Tolerance};

/// Consecutive literals, one for each value of a column.
pub struct Side<'a> {
    pub literals: Range<usize>,
    /// Whether a literal is false wherever the one before it is.
    pub nested: bool,
    column: &'a Column,
    descending: bool,
}

impl Side<'_> {
    /// The weakest literal that `literal` implies by nesting.
    #[inline]
    pub fn chain(&self, literal: usize) -> usize {
        if self.nested { self.literals.start } else { literal }
    }

    /// Whether `literal`, of this side, is false on `row`.
    #[inline]
    pub fn excludes(&self, literal: usize, row: usize) -> bool {
        if self.nested { self.own(row) <= literal } else { self.own(row) == literal }
    }

    /// The first literal of this side that is false on `row`.
    #[inline]
    pub fn own(&self, row: usize) -> usize {
        let code = self.column.code(row) as usize;
        if self.descending { self.literals.end - 1 - code } else { self.literals.start + code }
    }
}

/// No conjunction on `table` within `tolerance` has a value above `bound`.
pub struct Claim<'a> {
    pub table: &'a Table,
    pub tolerance: Tolerance,
    pub bound: u64,
    pub control: &'a Control,
    pub sides: Vec<Side<'a>>,
    /// The side of each literal.
    side_of: Vec<u32>,
}

impl<'a> Claim<'a> {
    pub fn new(table: &'a Table, tolerance: Tolerance, bound: u64, control: &'a Control) -> Self {
        let (mut sides, mut side_of) = (Vec::new(), Vec::new());
        for column in table.columns().iter().filter(|column| column.values().len() > 1) {
            let nested = column.kind() == ColumnKind::Numeric && column.values().len() > 2;
            for descending in [false, true].into_iter().filter(|&descending| nested || !descending) {
                let literals = side_of.len()..side_of.len() + column.values().len();
                side_of.resize(literals.end, sides.len() as u32);
                sides.push(Side { literals, nested, column, descending });
            }
        }
        let tolerance =
            if let Tolerance::Share { allowed: 0, .. } = tolerance { Tolerance::NONE } else { tolerance };
        Self { table, tolerance, bound, control, sides, side_of }
    }

    pub fn literals(&self) -> usize {
        self.side_of.len()
    }

    #[inline]
    pub fn require_literal(&self, literal: usize) -> Result<()> {
        if literal < self.literals() {
            Ok(())
        } else {
            Err(Error::rejected(format!("the table has no literal {literal}")))
        }
    }

    #[inline]
    pub fn side(&self, literal: usize) -> &Side<'a> {
        &self.sides[self.side_of[literal] as usize]
    }

    /// Bytes that one thread may hold.
    pub fn memory_share(&self) -> usize {
        self.control.memory_limit() / self.control.threads()
    }

    /// Whether covered rows of class 0 add to the value.
    pub fn counts_errors(&self) -> bool {
        matches!(self.tolerance, Tolerance::Share { .. })
    }

    /// Whether `negative` of class 0 is too much with at most `positive` of class 1.
    #[inline]
    pub fn too_much(&self, positive: u64, negative: u64) -> bool {
        match self.tolerance {
            Tolerance::Weight(most) => negative > most,
            Tolerance::Share { allowed, of } => {
                u128::from(negative) * u128::from(of) > u128::from(positive + negative) * u128::from(allowed)
            }
        }
    }

    /// Whether `positive` of class 1 is too little for a value above the bound.
    #[inline]
    pub fn too_little(&self, positive: u64) -> bool {
        match self.tolerance {
            Tolerance::Weight(_) => positive <= self.bound,
            // At least the share `1 - allowed / of` of a value is of class 1.
            Tolerance::Share { allowed, of } => {
                u128::from(positive) * u128::from(of)
                    < (u128::from(self.bound) + 1) * u128::from(of.saturating_sub(allowed))
            }
        }
    }
}
