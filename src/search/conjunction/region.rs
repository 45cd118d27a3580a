//! The rows that a node leaves, as lists, and what each literal would do to them.
//!
//! All here takes time linear in the cells of those rows, however many literals there are.

use fixedbitset::FixedBitSet;
use itertools::Itertools;

use super::{
    literals::{LiteralId, Side},
    problem::{Answer, Problem},
};
use crate::model::{Class, Coverage};

#[derive(Clone)]
pub struct Region {
    pub positives: Vec<u32>,
    pub negatives: Vec<u32>,
}

/// A literal, with the weight of each class that it excludes.
#[derive(Clone, Copy)]
pub struct Effect {
    pub literal: LiteralId,
    pub loss: u64,
    pub gain: u64,
    /// Whether it is the own literal of a row of class 0.
    pub useful: bool,
}

/// Reusable counters, which are all zero between uses.
#[derive(Default)]
pub struct Histogram {
    weights: Vec<[u64; 2]>,
    present: FixedBitSet,
}

/// Keeps the rows that `keep` accepts, with no branch to mispredict.
fn retain(rows: &mut Vec<u32>, keep: impl Fn(u32) -> bool) {
    let mut kept = 0;
    for at in 0..rows.len() {
        let row = rows[at];
        rows[kept] = row;
        kept += usize::from(keep(row));
    }
    rows.truncate(kept);
}

impl Region {
    pub fn whole(problem: &Problem) -> Self {
        let labels = problem.table.labels();
        let (positives, negatives) =
            (0..labels.len() as u32).partition(|&row| labels[row as usize] == Class(1));
        Self { positives, negatives }
    }

    pub fn rows(&self) -> usize {
        self.positives.len() + self.negatives.len()
    }

    pub fn coverage(&self, problem: &Problem) -> Coverage {
        Coverage {
            positive: problem.weight_of(&self.positives),
            negative: problem.weight_of(&self.negatives),
        }
    }

    /// The rows on which all `literals` are true, or `None` if the run is stopped.
    pub fn within(&self, problem: &Problem, literals: impl Iterator<Item = LiteralId>) -> Option<Self> {
        let mut region = self.clone();
        for (side, group) in problem.literals.grouped(literals) {
            region.proceed(problem)?;
            for rows in [&mut region.positives, &mut region.negatives] {
                let first = side.rank(group[0]);
                match group.len() {
                    _ if side.nested() => retain(rows, |row| side.own(row) > first),
                    1 => retain(rows, |row| side.own(row) != first),
                    _ => retain(rows, |row| group.binary_search(&side.literal(side.own(row))).is_err()),
                }
            }
        }
        Some(region)
    }

    /// `None` if the run is stopped. Small regions do not look.
    pub fn proceed(&self, problem: &Problem) -> Option<()> {
        (self.rows() * problem.literals.sides.len() < 1 << 18 || !problem.control.stopped()).then_some(())
    }

    /// Offers the conjunction of `literals`, which covers exactly this region.
    pub fn offer(&self, problem: &Problem, literals: impl Iterator<Item = LiteralId>) {
        problem.offer(self.coverage(problem), || Answer {
            literals: literals.collect(),
            covered: [&self.positives[..], &self.negatives].concat(),
        });
    }

    /// Applies the literals that exclude only rows of class 0, and returns those that excluded any.
    pub fn close(&mut self, problem: &Problem) -> Option<Vec<LiteralId>> {
        let (mut applied, mut held) = (Vec::new(), FixedBitSet::new());
        for side in problem.literals.sides.iter().filter(|_| !self.positives.is_empty()) {
            self.proceed(problem)?;
            let ranks = self.positives.iter().map(|&row| side.own(row));
            let others = self.negatives.iter().map(|&row| side.own(row));
            if side.nested() {
                let lowest = ranks.min().unwrap_or(0);
                applied.extend(others.filter(|&rank| rank < lowest).max().map(|rank| side.literal(rank)));
                retain(&mut self.negatives, |row| side.own(row) >= lowest);
            } else {
                held.grow(side.size());
                held.remove_range(..side.size());
                if ranks.filter(|&rank| !held.put(rank)).take(side.size()).count() < side.size() {
                    applied
                        .extend(others.filter(|&rank| !held[rank]).unique().map(|rank| side.literal(rank)));
                    retain(&mut self.negatives, |row| held[side.own(row)]);
                }
            }
        }
        Some(applied)
    }

    /// The own literals of the rows on `side`, in order.
    pub fn effects(&self, problem: &Problem, side: &Side, histogram: &mut Histogram) -> Vec<Effect> {
        let Histogram { weights, present } = histogram;
        weights.resize(weights.len().max(side.size()), [0; 2]);
        present.grow(side.size());
        let sparse = side.size() > self.rows();
        for (class, rows) in [&self.negatives, &self.positives].into_iter().enumerate() {
            if side.size() == 2 {
                let ones: u64 = rows.iter().map(|&row| side.own(row) as u64 * problem.weight(row)).sum();
                (weights[0][class], weights[1][class]) = (problem.weight_of(rows) - ones, ones);
                continue;
            }
            for &row in rows {
                let rank = side.own(row);
                weights[rank][class] += problem.weight(row);
                if sparse {
                    present.insert(rank);
                }
            }
        }
        if !sparse {
            present.extend((0..side.size()).filter(|&rank| weights[rank] != [0; 2]));
        }
        let (mut loss, mut gain) = (0, 0);
        let effect = |rank: usize| {
            let [negative, positive] = std::mem::take(&mut weights[rank]);
            (loss, gain) =
                if side.nested() { (loss + positive, gain + negative) } else { (positive, negative) };
            Effect { literal: side.literal(rank), loss, gain, useful: negative > 0 }
        };
        let effects = present.ones().map(effect).collect();
        present.remove_range(..side.size());
        effects
    }
}

/// Offers the narrowest conjunction that covers `positives`. `None` if the run is stopped first.
pub fn offer_closure(problem: &Problem, positives: Vec<u32>) -> Option<()> {
    let whole = Region::whole(problem);
    let literals = Region { positives, negatives: whole.negatives.clone() }.close(problem)?;
    whole.within(problem, literals.iter().copied())?.offer(problem, literals.into_iter());
    Some(())
}
