//! Pairs of rows of class 1 that no conjunction covers together, and the bound that they give.
//!
//! The checker repeats the colouring, so `docs/conjunction-search.md` fixes every choice made here.

use super::{layout::Lists, set::Set};
use crate::search::conjunction::{bits, lanes::Lanes};

/// Longer clauses give too few conflicts to pay for finding them.
pub const LONGEST: usize = 4;

/// The rows that each literal excludes, in two forms.
pub struct Excluded<'a, const B: usize> {
    pub sets: Vec<Set<B>>,
    lists: &'a Lists,
}

impl<'a, const B: usize> Excluded<'a, B> {
    pub fn new(lists: &'a Lists) -> Self {
        Self { sets: (0..lists.count()).map(|literal| Set::of(lists.get(literal))).collect(), lists }
    }

    /// Records that two rows conflict if each literal of `clause` excludes one of them: a conjunction
    /// needs one of these literals. A row that they all exclude is removed from `live`.
    #[inline(always)]
    pub fn add_clause<L: Lanes>(
        &self,
        lanes: L,
        clause: &[usize],
        conflicts: &mut [Set<B>],
        live: &mut Set<B>,
    ) {
        if let [a, b] = *clause {
            self.mark(lanes, a, self.sets[b], conflicts);
            self.mark(lanes, b, self.sets[a], conflicts);
            *live = live.without(lanes, &self.sets[a].and(lanes, &self.sets[b]));
            return;
        }
        let all = (1 << clause.len()) - 1;
        *live = live.without(lanes, &self.common(lanes, clause, all, live));
        for chosen in 1..=all / 2 {
            // The first half has no more literals than the second, so it likely has more rows.
            let chosen = if 2 * chosen.count_ones() as usize > clause.len() { all ^ chosen } else { chosen };
            let (many, few) =
                (self.common(lanes, clause, chosen, live), self.common(lanes, clause, all ^ chosen, live));
            if few.is_empty(lanes) {
                continue;
            }
            few.for_each(
                lanes,
                #[inline(always)]
                |row| conflicts[row] = many.or(lanes, &conflicts[row]),
            );
            if chosen.is_power_of_two() {
                self.mark(lanes, clause[chosen.trailing_zeros() as usize], few, conflicts);
            } else {
                many.for_each(
                    lanes,
                    #[inline(always)]
                    |row| conflicts[row] = few.or(lanes, &conflicts[row]),
                );
            }
        }
    }

    /// Makes the rows that `literal` excludes conflict with `others`. Its list is faster than its set.
    #[inline(always)]
    fn mark<L: Lanes>(&self, lanes: L, literal: usize, others: Set<B>, conflicts: &mut [Set<B>]) {
        for row in self.lists.get(literal) {
            conflicts[row] = others.or(lanes, &conflicts[row]);
        }
    }

    /// The live rows that all the `chosen` positions of `clause` exclude.
    #[inline(always)]
    fn common<L: Lanes>(&self, lanes: L, clause: &[usize], chosen: u64, live: &Set<B>) -> Set<B> {
        let mut common = *live;
        for at in bits::ones(0, chosen) {
            common = common.and(lanes, &self.sets[clause[at]]);
        }
        common
    }
}

/// Covers `live` greedily with classes of rows that conflict pairwise, until their weights would add
/// up to more than `cutoff`. Returns the number of rows left over. If there are none, no value is
/// above `cutoff`, since a conjunction covers at most one row of a class.
///
/// `unpaid` holds the rows' weights and is used up; if it is empty, each row weighs 1.
#[inline(always)]
pub fn colour<L: Lanes, const B: usize>(
    lanes: L,
    conflicts: &[Set<B>],
    live: &Set<B>,
    unpaid: &mut [u64],
    mut cutoff: u64,
) -> usize {
    let mut left = *live;
    while let Some(first) = left.first(lanes) {
        let weight = unpaid.get(first).copied().unwrap_or(1);
        let Some(rest) = cutoff.checked_sub(weight) else { break };
        cutoff = rest;
        let mut candidates = left.and(lanes, &conflicts[first]);
        left.remove(lanes, first);
        while let Some(row) = candidates.first(lanes) {
            candidates = candidates.and(lanes, &conflicts[row]);
            match unpaid.get_mut(row) {
                Some(unpaid) if *unpaid > weight => *unpaid -= weight,
                _ => left.remove(lanes, row),
            }
        }
    }
    left.count(lanes)
}
