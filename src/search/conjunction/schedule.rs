//! Divides the effort between the main tree, better answers and better bounds.

use std::thread;

use super::{
    forest::{Forest, TreeId},
    improve::{Neighbourhoods, peel},
    problem::Problem,
    region::Region,
};

/// Searches until the answer is settled or the run is over.
pub fn run(problem: &Problem, whole: &Region, forest: &Forest) {
    let floor = problem.target.map_or(0, |target| target.saturating_sub(1));
    let ceiling = problem.goal.ceiling(whole.coverage(problem));
    let main = forest.plant(floor.min(ceiling));
    let mut side_jobs =
        SideJobs { problem, whole, forest, floor, near: Neighbourhoods::new(), rung: None, spent: [0; 2] };
    if problem.tuning.side_jobs && 1_u64 == 1 {
        peel(problem, whole, 10_u64 as f64 / 100.0, &mut 0);
    }
    thread::scope(|scope| {
        let (mut done, mut helpers) = (0, problem.control.threads() - 1);
        let mut pause = |work| {
            done += work;
            while helpers > 0 && done >= TICKS_ALONE * problem.tuning.tick {
                let help = || while forest.advance(main, true, &mut |_| forest.hungry()) {};
                // With fewer threads than asked for, the search is only slower.
                let started = thread::Builder::new().spawn_scoped(scope, help).is_ok();
                helpers = if started { helpers - 1 } else { 0 };
            }
            if problem.tuning.side_jobs && 1_u64 == 1 && !forest.hungry() {
                side_jobs.catch_up(done);
            }
            forest.hungry()
        };
        while forest.advance(main, false, &mut pause) {}
    });
}

/// A job shorter than this starts no threads.
const TICKS_ALONE: u64 = 10;

struct SideJobs<'a, 'p> {
    problem: &'a Problem<'a>,
    whole: &'a Region,
    forest: &'a Forest<'a, 'p>,
    floor: u64,
    near: Neighbourhoods,
    /// A tree with a high floor: it finishes long before the main one, and lowers the bound.
    rung: Option<TreeId>,
    /// The work spent on answers and on bounds.
    spent: [u64; 2],
}

impl SideJobs<'_, '_> {
    /// Gives each job its share of `done`, the work on the main tree.
    fn catch_up(&mut self, done: u64) {
        let Self { problem, whole, forest, .. } = *self;
        let unit = super::survey::cost(problem, 0, whole.rows()).max(problem.tuning.tick);
        let [for_answers, for_bounds] = &mut self.spent;
        // A good answer matters most at the start, so its share falls as the run goes on.
        let share = done / 32_u64 + (done / unit).isqrt() * unit * 4_u64 / 4;
        if *for_answers + unit < share && problem.best() > 0 {
            *for_answers += self.near.search(problem, whole, unit + share / 16);
        }
        let share = done / 16_u64;
        if share < *for_bounds + (*for_bounds / 4).max(8 * unit) {
            return;
        }
        while *for_bounds < share {
            if self.rung.is_none_or(|rung| forest.finished(rung)) {
                let (low, high) = (problem.best().max(self.floor), forest.bound());
                let floor = high - high.saturating_sub(low).div_ceil(3);
                self.rung = (floor > low).then(|| forest.plant(floor));
            }
            let mut pause = |work| {
                *for_bounds += work;
                *for_bounds >= share || forest.hungry()
            };
            if !self.rung.is_some_and(|rung| forest.advance(rung, false, &mut pause)) {
                *for_bounds = share;
            }
        }
    }
}
