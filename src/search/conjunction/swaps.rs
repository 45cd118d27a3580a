//! Tabu search for good answers: literals are added while too many errors are covered, and dropped
//! while too little is covered to beat the best answer.

use itertools::Itertools;

use super::{
    bits,
    lanes::{Lanes, with_lanes},
    matrix::{Matrix, Term},
    problem::{Answer, Problem},
    region::{Histogram, Region},
    slots::{Slots, spaced},
};
use crate::model::{Coverage, Rng};

/// Steps between fresh starts.
const RESTART: usize = 2000;

/// The rows of one class.
struct Half {
    matrix: Matrix,
    /// The rows that no chosen literal excludes, and those that exactly one does.
    sets: [Vec<u64>; 2],
    /// For each slot, the weight that adding or dropping it would move.
    changes: Vec<u64>,
}

pub struct Swaps {
    /// Whether useful literals were left out.
    pub thinned: bool,
    slots: Slots,
    /// Class 0, then class 1.
    halves: [Half; 2],
    chosen: Vec<usize>,
    /// The step before which each slot must stay as it is.
    frozen: Vec<usize>,
    step: usize,
    rng: Rng,
    terms: Vec<Term>,
}

impl Swaps {
    /// `None` if the run is stopped.
    pub fn new(problem: &Problem, whole: &Region) -> Option<Self> {
        let (mut slots, mut histogram, mut thinned) = (Slots::default(), Histogram::default(), false);
        for side in &problem.literals.sides {
            problem.proceed(whole.rows())?;
            let mut effects = whole.effects(problem, side, &mut histogram);
            effects.retain(|effect| effect.useful);
            let most = problem.most_slots(side, whole.rows()).min(problem.room_per_side(whole.rows()));
            thinned |= effects.len() > most;
            slots.push(side, &spaced(&effects, most).map(|effect| effect.literal).collect_vec());
        }
        let half = |rows| {
            let changes = vec![0; 64 * slots.words()];
            Some(Half { matrix: slots.matrix(problem, rows)?, sets: Default::default(), changes })
        };
        let (halves, frozen) = ([half(&whole.negatives)?, half(&whole.positives)?], vec![0; slots.count()]);
        Some(Self {
            thinned,
            slots,
            halves,
            chosen: Vec::new(),
            frozen,
            step: 0,
            rng: Rng::new(0),
            terms: Vec::new(),
        })
    }

    /// The work of one step.
    pub fn step_cost(&self) -> u64 {
        let weighing: usize = self.halves.iter().map(|half| half.matrix.weighing_cost()).sum();
        (100 + 2 * self.slots.count() + weighing) as u64
    }

    /// Makes `steps` more steps, and offers the answers met.
    pub fn run(&mut self, problem: &Problem, steps: u64) {
        let between_looks = problem.tuning.tick / self.step_cost() + 1;
        with_lanes!(problem.tuning.avx512, |lanes| self.run_with(lanes, problem, steps, between_looks));
    }

    fn run_with<L: Lanes>(&mut self, lanes: L, problem: &Problem, steps: u64, between_looks: u64) {
        lanes.enable(
            #[inline(always)]
            || {
                for _ in (1..=steps).take_while(|step| step % between_looks != 0 || !problem.over()) {
                    let coverage = self.cover();
                    problem.offer(coverage, || self.answer());
                    // Some way below the best answer, so that the search can cross from one answer to another.
                    let too_little = problem.goal.ceiling(coverage) <= problem.best() - problem.best() / 7;
                    self.flip(lanes, too_little || problem.goal.0.value(coverage).is_some(), coverage);
                }
            },
        );
    }

    fn answer(&self) -> Answer {
        let covered =
            self.halves.iter().flat_map(|half| bits::members(&half.sets[0]).map(|at| half.matrix.rows[at]));
        Answer {
            literals: self.chosen.iter().map(|&slot| self.slots[slot].literal).collect(),
            covered: covered.collect(),
        }
    }

    #[inline(always)]
    fn cover(&mut self) -> Coverage {
        let mut weights = [0; 2];
        for (Half { matrix, sets: [covered, once], .. }, weight) in self.halves.iter_mut().zip(&mut weights) {
            bits::fill(covered, matrix.rows.len());
            once.resize(covered.len(), 0);
            for (word, (covered, once)) in covered.iter_mut().zip(once).enumerate() {
                let excluded = matrix.word_mut(word);
                (*covered, *once) = self.chosen.iter().fold((*covered, 0), |(none, one), &slot| {
                    (none & !excluded[slot], one & !excluded[slot] | none & excluded[slot])
                });
            }
            *weight = matrix.weigh(covered, &mut self.terms);
        }
        Coverage { negative: weights[0], positive: weights[1] }
    }

    /// Drops or adds the literal that gains most for what it loses.
    #[inline(always)]
    fn flip<L: Lanes>(&mut self, lanes: L, dropping: bool, coverage: Coverage) {
        for Half { matrix, sets, changes } in &mut self.halves {
            matrix.weigh(&sets[usize::from(dropping)], &mut self.terms);
            for group in 0..self.slots.words() {
                matrix.losses(lanes, &self.terms, group, 0, changes);
            }
        }
        self.step += 1;
        let [negatives, positives] = self.halves.each_ref().map(|half| &half.changes);
        let unit = (coverage.positive + 1) as f32 / 500.0;
        let (mut best, noise) = ((-1.0, None), self.rng.bits());
        let mut consider = |slot: usize, gain: u64, loss: u64| {
            let jitter = 1.0 + (noise.wrapping_mul(2 * slot as u64 + 1) >> 56) as f32 / 640.0;
            let merit = jitter * (gain as f32 + if dropping { unit } else { 0.0 }) / (loss as f32 + unit);
            if merit > best.0 && self.frozen[slot] <= self.step {
                best = (merit, Some(slot));
            }
        };
        if dropping {
            self.chosen.iter().for_each(|&slot| consider(slot, positives[slot], negatives[slot]));
        } else {
            (0..self.slots.count())
                .filter(|&slot| negatives[slot] > 0)
                .for_each(|slot| consider(slot, negatives[slot], positives[slot]));
        }
        if self.step.is_multiple_of(RESTART) {
            self.chosen.clear();
        } else if let Some(slot) = best.1 {
            self.frozen[slot] = self.step + 4 + self.rng.below(6);
            if dropping { self.chosen.retain(|&other| other != slot) } else { self.chosen.push(slot) }
        }
    }
}
