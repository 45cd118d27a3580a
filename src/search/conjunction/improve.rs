//! Finding good answers early: greedy peeling, then exact search near the best answer.

use itertools::Itertools;

use super::{
    problem::Problem,
    region::{Effect, Histogram, Region},
    survey,
    walk::{Decision, Walk},
};
use crate::model::{Coverage, Rng};

/// Takes, again and again, the literal that shrinks class 0 fastest for what it costs in class 1.
/// A larger `haste` prefers fewer and larger steps. Returns `None` if there is no answer that way.
pub fn peel(problem: &Problem, whole: &Region, haste: f64, work: &mut u64) -> Option<()> {
    let (mut region, mut literals, mut histogram) = (whole.clone(), Vec::new(), Histogram::default());
    for step in 0.. {
        *work += survey::cost(problem, 0, region.rows()) / 2;
        region.offer(problem, literals.iter().copied());
        literals.extend(region.close(problem)?);
        region.offer(problem, literals.iter().copied());
        let coverage @ Coverage { positive, negative } = region.coverage(problem);
        if problem.goal.ceiling(coverage) <= problem.best() || problem.over() || step == MOST_STEPS {
            break;
        }
        // Counting one row more keeps the logarithm finite.
        let row = negative as f64 / region.negatives.len() as f64;
        let merit = |effect: &Effect| {
            let rate =
                |all: u64, gone: u64, extra: f64| ((all as f64 + extra) / ((all - gone) as f64 + extra)).ln();
            rate(negative, effect.gain, row) / (rate(positive, effect.loss, 0.0) + haste)
        };
        let mut best = (0.0, None);
        for side in &problem.literals.sides {
            region.proceed(problem)?;
            let effects = region.effects(problem, side, &mut histogram);
            let useful = effects.iter().filter(|effect| effect.useful && effect.loss < positive);
            for effect in useful.step_by(if side.nested() { effects.len() / 256 + 1 } else { 1 }) {
                if merit(effect) > best.0 {
                    best = (merit(effect), Some(effect.literal));
                }
            }
        }
        literals.push(best.1?);
        region = region.within(problem, best.1.into_iter())?;
    }
    Some(())
}

/// Each step reads the whole region, so a longer run is left to the exact search.
const MOST_STEPS: usize = 500;

/// Keeps some literals of the best answer and searches the rest exactly.
pub struct Neighbourhoods {
    rng: Rng,
    /// The percentage of literals dropped, adjusted so that about half of the searches finish.
    dropped: usize,
}

impl Neighbourhoods {
    pub fn new() -> Self {
        Self { rng: Rng::new(0), dropped: 40 }
    }

    /// Searches one neighbourhood, and returns the work done.
    pub fn search(&mut self, problem: &Problem, whole: &Region, budget: u64) -> u64 {
        let groups = problem.literals.grouped(problem.answer().literals.into_iter());
        let mut kept = groups.into_iter().flat_map(|(_, group)| group).collect_vec();
        self.rng.shuffle(&mut kept);
        kept.truncate(kept.len() * (100 - self.dropped) / 100);
        let mut spent = 0;
        let mut pause = |work| {
            spent += work;
            spent >= budget
        };
        let mut walk =
            Walk::new(problem, kept.into_iter().map(Decision::Take).collect(), 0, false, &mut pause);
        survey::explore(&mut walk, whole, 0);
        let change = self.dropped / 8 + 1;
        self.dropped =
            if walk.deferred.is_empty() { self.dropped + change } else { self.dropped - change }.clamp(1, 90);
        walk.work
    }
}
