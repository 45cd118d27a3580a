//! A node's rows and literals as bit matrices of bounded size.
//!
//! A frame may *relax* its node. Of many thresholds it keeps a few, and lets a row of class 0 be
//! excluded by the last one kept at or before its own; of too many such rows it keeps the hardest to
//! exclude. Both only make the problem easier, so what is refuted in the frame is refuted in the
//! table. Where the frame seems solved, the table is consulted and a finer frame is made.

use std::ops::Range;

use itertools::Itertools;

use super::{
    bits,
    clauses::Clauses,
    literals::{LiteralId, Side},
    positives::Positives,
    problem::Problem,
    region::Region,
    survey::Choices,
};

/// A literal in a frame.
pub struct Slot {
    pub literal: LiteralId,
    /// The slots nested with this one, weakest first.
    pub chain: Range<usize>,
}

pub struct Frame {
    pub slots: Vec<Slot>,
    pub open: Vec<u64>,
    pub banned: Vec<u64>,
    pub positives: Positives,
    pub clauses: Clauses,
    /// The weight of the rows of class 0 that were left out.
    pub omitted: u64,
    /// Whether thresholds or rows were left out.
    pub relaxed: bool,
    /// Whether no two open literals are nested, and no row was left out.
    pub plain: bool,
}

impl Frame {
    /// `None` if the run is stopped.
    pub fn new(problem: &Problem, region: &Region, mut choices: Vec<Choices>) -> Option<Self> {
        let sides = &problem.literals.sides;
        let negatives = affordable(problem, region, &mut choices)?;
        let omitted = problem.weight_of(&region.negatives) - problem.weight_of(&negatives);
        let (mut slots, mut spans, mut open, mut relaxed) = (Vec::new(), Vec::new(), Vec::new(), omitted > 0);
        for (side, choices) in sides.iter().zip(&choices) {
            let (kept, thinned) = thin(problem, side, choices);
            let span = slots.len()..slots.len() + kept.len() + choices.watched.len();
            for &literal in kept.iter().merge(&choices.watched) {
                let chain = if side.nested() { span.clone() } else { slots.len()..slots.len() + 1 };
                open.push(choices.watched.binary_search(&literal).is_err());
                slots.push(Slot { literal, chain });
            }
            relaxed |= thinned;
            spans.push(span);
        }
        let words = bits::words_for(slots.len()).max(1);
        let weights = region.positives.iter().map(|&row| problem.weight(row)).collect_vec();
        let mut frame = Self {
            slots,
            open: vec![0; words],
            banned: vec![0; words],
            positives: Positives::new(64 * words, region.positives.clone(), &weights),
            clauses: Clauses::new(words, negatives.iter().map(|&row| (row, problem.weight(row)))),
            omitted,
            relaxed,
            plain: omitted == 0
                && sides.iter().zip(&choices).all(|(side, c)| !side.nested() || c.open.len() < 2),
        };
        for (slot, open) in open.into_iter().enumerate() {
            bits::insert(if open { &mut frame.open } else { &mut frame.banned }, slot);
        }
        for ((side, choices), span) in
            sides.iter().zip(&choices).zip(spans).filter(|(_, span)| !span.is_empty())
        {
            region.proceed(problem)?;
            let ranks = frame.slots[span.clone()].iter().map(|slot| side.rank(slot.literal)).collect_vec();
            frame.mark_positives(side, &region.positives, &ranks, span.start);
            frame.mark_negatives(side, &negatives, &ranks, span.start, choices);
        }
        Some(frame)
    }

    fn mark_positives(&mut self, side: &Side, rows: &[u32], ranks: &[usize], first: usize) {
        for (word, rows) in rows.chunks(64).enumerate() {
            let excluded = &mut self.positives.word_mut(word)[first..][..ranks.len()];
            if side.size() == 2 {
                let ones = rows.iter().rev().fold(0, |ones, &row| ones << 1 | side.own(row) as u64);
                excluded.iter_mut().zip(ranks).for_each(|(rows, &rank)| *rows = [!ones, ones][rank]);
                continue;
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
    }

    fn mark_negatives(
        &mut self,
        side: &Side,
        rows: &[u32],
        ranks: &[usize],
        first: usize,
        choices: &Choices,
    ) {
        let last_open = choices.open.last().map(|effect| side.rank(effect.literal));
        if let [0, 1] = ranks
            && !side.nested()
            && side.size() == 2
        {
            return rows
                .iter()
                .enumerate()
                .for_each(|(at, &row)| self.clauses.insert(at, first + side.own(row)));
        }
        for (clause, own) in rows.iter().map(|&row| side.own(row)).enumerate() {
            if let Some(at) = ranks.partition_point(|&rank| rank <= own).checked_sub(1)
                && (ranks[at] == own || side.nested() && Some(own) <= last_open)
            {
                self.clauses.insert(clause, first + at);
            }
        }
    }

    pub fn bytes(&self) -> usize {
        self.positives.bytes() + self.clauses.bytes() + size_of_val(self.slots.as_slice())
    }
}

/// The open literals that get slots, and whether any that matter were left out.
fn thin(problem: &Problem, side: &Side, choices: &Choices) -> (Vec<LiteralId>, bool) {
    let mut open = choices.open.clone();
    if side.nested() && !problem.goal.counts_errors() {
        // Whoever takes the first of these gets the others for free.
        open.dedup_by_key(|effect| effect.loss);
    }
    let kept = if side.nested() { open.len().min(problem.tuning.thresholds) } else { open.len() };
    ((0..kept).map(|at| open[at * open.len() / kept].literal).collect(), kept < open.len())
}

/// The rows of class 0 that fit a frame, with `choices` cut down to what these rows need.
fn affordable(problem: &Problem, region: &Region, choices: &mut [Choices]) -> Option<Vec<u32>> {
    let sides = &problem.literals.sides;
    let most_bits = 8 * problem.tuning.frame_bytes.min(problem.memory_share() / 4);
    let fits = |choices: &[Choices], negatives: usize| {
        let most = |side: &Side| if side.nested() { problem.tuning.thresholds } else { usize::MAX };
        let slots = sides.iter().zip(choices).map(|(side, c)| c.open.len().min(most(side)) + c.watched.len());
        slots.sum::<usize>().saturating_mul(region.positives.len() + negatives) <= most_bits
    };
    if fits(choices, region.negatives.len()) {
        return Some(region.negatives.clone());
    }
    let place = |side: &Side, choices: &Choices, row| {
        choices.open.binary_search_by_key(&side.literal(side.own(row)), |effect| effect.literal).ok()
    };
    let mut rows = region.negatives.iter().map(|&row| (0, row)).collect_vec();
    for (side, choices) in sides.iter().zip(&*choices) {
        region.proceed(problem)?;
        rows.iter_mut()
            .for_each(|(options, row)| *options += usize::from(place(side, choices, *row).is_some()));
    }
    rows.sort_unstable();
    // With all rows that cannot be excluded and one that can, the search either closes or branches.
    let fewest = rows.len().min(rows.partition_point(|&(options, _)| options == 0) + 1);
    while rows.len() > fewest && !fits(choices, rows.len()) {
        rows.truncate(fewest.max(rows.len() / 4));
        for (side, choices) in sides.iter().zip(&mut *choices) {
            region.proceed(problem)?;
            let places =
                rows.iter().filter_map(|&(_, row)| place(side, choices, row)).sorted_unstable().dedup();
            choices.open = places.map(|at| choices.open[at]).collect();
        }
    }
    Some(rows.into_iter().map(|(_, row)| row).collect())
}
