//! The literals that the search uses, and their numbers in proofs.
//!
//! A *side* is one way for a column to exclude rows: by a lower limit, by an upper limit, or by
//! `!=`. No `==` is needed, since it is the `!=` of all other values. On each side a row has its
//! *own* literal, the weakest that excludes it.

use std::ops::Range;

use itertools::Itertools;

use crate::model::{Column, ColumnId, ColumnKind, Conjunction, Cut, Literal, Table, Test};

/// A literal's number.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LiteralId(pub usize);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Excludes {
    Lowest,
    Highest,
    One,
}

/// A run of literals, one for each value of a column.
pub struct Side<'a> {
    pub column: &'a Column,
    id: ColumnId,
    excludes: Excludes,
    numbers: Range<usize>,
}

impl Side<'_> {
    /// Whether each literal excludes all that the one before it does.
    pub fn nested(&self) -> bool {
        self.excludes != Excludes::One
    }

    pub fn size(&self) -> usize {
        self.numbers.len()
    }

    /// The literal at `rank`, counted from this side's first.
    pub fn literal(&self, rank: usize) -> LiteralId {
        LiteralId(self.numbers.start + rank)
    }

    pub fn rank(&self, literal: LiteralId) -> usize {
        literal.0 - self.numbers.start
    }

    /// The rank of the own literal of `row`.
    #[inline]
    pub fn own(&self, row: u32) -> usize {
        let code = self.column.code(row as usize) as usize;
        if self.excludes == Excludes::Highest { self.size() - 1 - code } else { code }
    }

    /// The part of a sorted list that belongs to this side.
    pub fn among<'b>(&self, sorted: &'b [LiteralId]) -> &'b [LiteralId] {
        let [start, end] =
            [self.numbers.start, self.numbers.end].map(|n| sorted.partition_point(|l| l.0 < n));
        &sorted[start..end]
    }

    fn to_model(&self, literal: LiteralId) -> Literal {
        let rank = self.rank(literal) as u32;
        let (cut, answer) = match (self.excludes, self.column.cuts().next()) {
            (Excludes::Lowest, _) => (Cut::Below(rank + 1), false),
            (Excludes::Highest, _) => (Cut::Below(self.size() as u32 - 1 - rank), true),
            (Excludes::One, Some(only)) if self.size() == 2 => (only, !only.holds(rank)),
            (Excludes::One, _) => (Cut::Is(rank), false),
        };
        Literal { test: Test { column: self.id, cut }, answer }
    }
}

/// All the sides of a table, in the order of their numbers.
pub struct Literals<'a> {
    pub sides: Vec<Side<'a>>,
}

impl<'a> Literals<'a> {
    pub fn new(table: &'a Table) -> Self {
        let (mut sides, mut next) = (Vec::new(), 0);
        for (id, column) in (0..).map(ColumnId).zip(table.columns().iter()) {
            let size = column.values().len();
            let ways: &[Excludes] = match (size, column.kind()) {
                (0 | 1, _) => &[],
                (3.., ColumnKind::Numeric) => &[Excludes::Lowest, Excludes::Highest],
                _ => &[Excludes::One],
            };
            for &excludes in ways {
                sides.push(Side { column, id, excludes, numbers: next..next + size });
                next += size;
            }
        }
        Self { sides }
    }

    pub fn side_of(&self, literal: LiteralId) -> &Side<'a> {
        &self.sides[self.sides.partition_point(|side| side.numbers.end <= literal.0)]
    }

    /// `literals` by side, without those that a stronger one of a nested side implies.
    pub fn grouped(&self, literals: impl Iterator<Item = LiteralId>) -> Vec<(&Side<'a>, Vec<LiteralId>)> {
        let sorted = literals.sorted_unstable().dedup().collect_vec();
        let (mut groups, mut rest) = (Vec::new(), sorted.as_slice());
        while let Some(&first) = rest.first() {
            let side = self.side_of(first);
            let own;
            (own, rest) = rest.split_at(side.among(rest).len());
            groups.push((side, own[if side.nested() { own.len() - 1 } else { 0 }..].to_vec()));
        }
        groups
    }

    /// A conjunction that covers the same rows as `literals`, with `==` where one word is left.
    pub fn conjunction(&self, literals: &[LiteralId], covered: &[u32]) -> Conjunction {
        let mut tests = Vec::new();
        for (side, group) in self.grouped(literals.iter().copied()) {
            match covered.iter().map(|&row| side.own(row)).all_equal_value() {
                Ok(rank) if group.len() > 1 => tests.push(!side.to_model(side.literal(rank))),
                _ => tests.extend(group.into_iter().map(|literal| side.to_model(literal))),
            }
        }
        Conjunction(tests)
    }
}
