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
            for (one, other) in [(a, self.sets[b]), (b, self.sets[a])] {
                for row in self.lists.get(one) {
                    conflicts[row] = other.or(lanes, &conflicts[row]);
                }
            }
            *live = live.without(lanes, &self.sets[a].and(lanes, &self.sets[b]));
            return;
        }
        let all = (1 << clause.len()) - 1;
        *live = live.without(lanes, &self.common(lanes, clause, all, live));
        for chosen in 1..=all / 2 {
            let halves =
                [self.common(lanes, clause, chosen, live), self.common(lanes, clause, all ^ chosen, live)];
            if !halves[0].is_empty(lanes) & !halves[1].is_empty(lanes) {
                for (one, other) in [(&halves[0], halves[1]), (&halves[1], halves[0])] {
                    one.for_each(
                        lanes,
                        #[inline(always)]
                        |row| conflicts[row] = other.or(lanes, &conflicts[row]),
                    );
                }
            }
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
