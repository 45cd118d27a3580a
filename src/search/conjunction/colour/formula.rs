//! The clauses that are left at a node, and how much each literal occurs in them.

use super::layout::Lists;

#[derive(Default)]
pub struct Formula {
    /// The open literals of each clause, or 0 once its row is excluded.
    pub sizes: Vec<u32>,
    pub open: Vec<bool>,
    /// For each literal, the sum of `urgency` over its clauses.
    pub scores: Vec<u64>,
}

/// How much a clause of this size speaks for branching on one of its literals.
#[inline(always)]
fn urgency(size: u32) -> u64 {
    [0, 0, 256, 160, 40, 8, 2, 1][size.min(7) as usize]
}

impl Formula {
    pub fn new(clauses: &Lists, literals: usize) -> Self {
        let mut formula =
            Self { sizes: vec![0; clauses.count()], open: vec![true; literals], scores: vec![0; literals] };
        (0..clauses.count())
            .for_each(|clause| formula.resize(clauses, clause, clauses.get(clause).len() as u32));
        formula
    }

    #[inline(always)]
    pub fn copy_from(&mut self, other: &Self) {
        self.sizes.clone_from(&other.sizes);
        self.open.clone_from(&other.open);
        self.scores.clone_from(&other.scores);
    }

    #[inline(always)]
    pub fn resize(&mut self, clauses: &Lists, clause: usize, size: u32) {
        let change = urgency(size).wrapping_sub(urgency(std::mem::replace(&mut self.sizes[clause], size)));
        for literal in clauses.get(clause) {
            self.scores[literal] = self.scores[literal].wrapping_add(change);
        }
    }

    /// Removes `literal` and the clauses that it is in.
    #[inline(always)]
    pub fn satisfy(&mut self, clauses: &Lists, occurrences: &Lists, literal: usize) {
        self.open[literal] = false;
        // A clause that is gone changes nothing, which costs less than to test for it.
        for clause in occurrences.get(literal) {
            self.resize(clauses, clause, 0);
        }
    }
}
