//! Divides the effort between the main tree, better answers and better bounds.

use std::thread;

use super::{
    forest::{Forest, TreeId},
    neighbourhoods::Neighbourhoods,
    problem::Problem,
    region::Region,
    survey,
    swaps::Swaps,
};

/// A search that takes less than this many ticks starts no threads.
const TICKS_ALONE: u64 = 10;
/// The most tabu steps before the main tree.
const FIRST_STEPS: u64 = 300;

/// Searches the main tree with all threads, until the answer is settled or the run is over. The calling
/// thread also does the side jobs.
pub fn run(problem: &Problem, whole: &Region, forest: &Forest) {
    let mut side_jobs = SideJobs::new(problem, whole, forest);
    let tree = forest.plant(problem.floor().min(forest.bound()));
    thread::scope(|scope| {
        let mut helpers = problem.control.threads() - 1;
        let mut pause = |work| {
            side_jobs.done += work;
            while helpers > 0 && side_jobs.done >= TICKS_ALONE * problem.tuning.tick {
                let help = || while forest.advance(tree, true, &mut |_| forest.hungry()) {};
                // With fewer threads than asked for, the search is only slower.
                let started = thread::Builder::new().spawn_scoped(scope, help).is_ok();
                helpers = if started { helpers - 1 } else { 0 };
            }
            if problem.tuning.side_jobs && !forest.hungry() {
                side_jobs.swap_literals();
                side_jobs.search_nearby();
                side_jobs.lower_bound();
            }
            forest.hungry()
        };
        while forest.advance(tree, false, &mut pause) {}
    });
}

/// Each job gets a share of the work that the calling thread does on the main tree.
struct SideJobs<'a, 'p> {
    problem: &'a Problem<'a>,
    whole: &'a Region,
    forest: &'a Forest<'a, 'p>,
    done: u64,
    /// The work of looking at the whole table once.
    unit: u64,
    swaps: Option<Swaps>,
    on_swaps: u64,
    nearby: Option<Neighbourhoods>,
    on_nearby: u64,
    /// A tree with a high floor: it finishes long before the main one, and lowers the bound.
    rung: Option<TreeId>,
    on_rungs: u64,
}

impl<'a, 'p> SideJobs<'a, 'p> {
    fn new(problem: &'a Problem<'a>, whole: &'a Region, forest: &'a Forest<'a, 'p>) -> Self {
        let unit = survey::cost(problem, 0, whole.rows());
        let mut swaps = problem.tuning.side_jobs.then(|| Swaps::new(problem, whole)).flatten();
        if let Some(swaps) = &mut swaps {
            swaps.run(problem, FIRST_STEPS.min(unit / swaps.step_cost()));
        }
        // The tabu search does better wherever it has all the literals.
        let nearby = swaps.as_ref().is_some_and(|swaps| swaps.thinned).then(Neighbourhoods::new);
        Self {
            problem,
            whole,
            forest,
            done: 0,
            unit,
            swaps,
            on_swaps: 0,
            nearby,
            on_nearby: 0,
            rung: None,
            on_rungs: 0,
        }
    }

    /// A good answer matters most at the start, so this share falls as the run goes on.
    fn share_for_answers(&self) -> u64 {
        self.done / 64 + self.done.isqrt() * self.unit.max(self.problem.tuning.tick).isqrt() / 2
    }

    fn swap_literals(&mut self) {
        let due = self.share_for_answers().saturating_sub(self.on_swaps);
        if let Some(swaps) = self.swaps.as_mut().filter(|swaps| due >= 50 * swaps.step_cost()) {
            swaps.run(self.problem, due / swaps.step_cost());
            self.on_swaps += due;
        }
    }

    fn search_nearby(&mut self) {
        let share = self.share_for_answers();
        if let Some(nearby) = self.nearby.as_mut().filter(|_| self.on_nearby + self.unit < share) {
            self.on_nearby += nearby.search(self.problem, self.whole, self.unit + share / 16);
        }
    }

    fn lower_bound(&mut self) {
        let Self { problem, forest, .. } = *self;
        let share = self.done / 16;
        // Resuming a tree costs some surveys, so it is done ever more rarely.
        let due = self.on_rungs + (self.on_rungs / 4).max(4 * self.unit).max(10 * problem.tuning.tick);
        while share >= due && self.on_rungs < share {
            if self.rung.is_none_or(|rung| forest.finished(rung)) {
                let (low, high) = (problem.best().max(problem.floor()), forest.bound());
                let floor = high - high.saturating_sub(low).div_ceil(3);
                self.rung = (floor > low).then(|| forest.plant(floor));
            }
            let mut pause = |work| {
                self.on_rungs += work;
                self.on_rungs >= share || forest.hungry()
            };
            if !self.rung.is_some_and(|rung| forest.advance(rung, false, &mut pause)) {
                self.on_rungs = share;
            }
        }
    }
}
