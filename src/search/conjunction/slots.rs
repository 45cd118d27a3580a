//! The literals that a bit matrix has room for.

use std::ops::{Index, Range};

use itertools::Itertools;

use super::{
    bits,
    literals::{LiteralId, Side},
    matrix::Matrix,
    problem::Problem,
};

/// A literal in a matrix.
pub struct Slot {
    pub literal: LiteralId,
    /// The slots nested with this one, weakest first.
    pub chain: Range<usize>,
}

/// Some literals of each side, numbered from 0.
#[derive(Default)]
pub struct Slots {
    slots: Vec<Slot>,
    /// For each side, its first slot and the ranks of its literals.
    pub by_side: Vec<(usize, Vec<usize>)>,
}

impl Index<usize> for Slots {
    type Output = Slot;

    #[inline(always)]
    fn index(&self, slot: usize) -> &Slot {
        &self.slots[slot]
    }
}

impl Slots {
    /// Adds the literals of the next side, in order.
    pub fn push(&mut self, side: &Side, literals: &[LiteralId]) {
        let first = self.slots.len();
        self.by_side.push((first, literals.iter().map(|&literal| side.rank(literal)).collect()));
        self.slots.extend((first..).zip(literals).map(|(slot, &literal)| Slot {
            literal,
            chain: if side.nested() { first..first + literals.len() } else { slot..slot + 1 },
        }));
    }

    pub fn count(&self) -> usize {
        self.slots.len()
    }

    /// Words in a set of slots.
    pub fn words(&self) -> usize {
        bits::words_for(self.count()).max(1)
    }

    /// Which of `rows` each slot excludes, or `None` if the run is stopped.
    pub fn matrix(&self, problem: &Problem, rows: &[u32]) -> Option<Matrix> {
        let weights = rows.iter().map(|&row| problem.weight(row)).collect_vec();
        let mut matrix = Matrix::new(64 * self.words(), rows.to_vec(), &weights);
        for (side, (first, ranks)) in problem.literals.sides.iter().zip(&self.by_side) {
            problem.proceed(rows.len())?;
            for (word, rows) in rows.chunks(64).enumerate().filter(|_| !ranks.is_empty()) {
                mark(side, rows, ranks, &mut matrix.word_mut(word)[*first..][..ranks.len()]);
            }
        }
        Some(matrix)
    }
}

/// Sets, for each of `ranks`, a bit for each of at most 64 `rows` that it excludes.
fn mark(side: &Side, rows: &[u32], ranks: &[usize], excluded: &mut [u64]) {
    if side.size() == 2 {
        let ones = rows.iter().rev().fold(0, |ones, &row| ones << 1 | side.own(row) as u64);
        return excluded.iter_mut().zip(ranks).for_each(|(rows, &rank)| *rows = [!ones, ones][rank]);
    }
    for (bit, own) in rows.iter().map(|&row| side.own(row)).enumerate() {
        let at = ranks.partition_point(|&rank| rank < own);
        if ranks.get(at).is_some_and(|&rank| side.nested() || rank == own) {
            excluded[at] |= 1 << bit;
        }
    }
    if side.nested() {
        (1..ranks.len()).for_each(|at| excluded[at] |= excluded[at - 1]);
    }
}

/// At most `most` of `items`, evenly spaced from the first.
pub fn spaced<T>(items: &[T], most: usize) -> impl Iterator<Item = &T> {
    let kept = items.len().min(most);
    (0..kept).map(move |at| &items[at * items.len() / kept])
}
