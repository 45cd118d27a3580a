//! Exact search near the best answer. Unlike the tabu search, it can move thresholds by any amount.

use itertools::Itertools;

use super::{
    problem::Problem,
    region::Region,
    survey,
    walk::{Decision, Walk},
};
use crate::model::Rng;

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
