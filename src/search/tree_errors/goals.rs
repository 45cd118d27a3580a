//! The three questions, as series of searches on the whole table.
//!
//! Where it is not clear which engine is quicker, they take turns of doubling length. Both keep what they
//! have learnt from turn to turn, and turns are measured in work, so that a run is repeatable.

use std::sync::Mutex;

use super::{
    Shared,
    cores::Cores,
    draft::{Aim, Draft, Grown},
    fact::{Cost, Halt, Meter, Shape, Step, UNBOUNDED, cost},
    lock,
    polish::{polish, regrow},
    worker::Worker,
};
use crate::model::{Rng, Tree, TreeLimits};

/// The work of the shortest turn.
const FIRST_TURN: u64 = if cfg!(test) { 200 } else { 200_000 };
/// From this size on, the core search is mostly the quicker.
const LEAVES_FOR_CORES: u32 = 6;
/// How much longer the turns of the engine that is likely to be quicker are.
const FAVOUR: u64 = 6;
/// The most depth at which it is practical to look at trees of all sizes at once.
const SHALLOW: u32 = 6;

/// Turns at least this long come with some polishing of the best tree.
const TURN_FOR_POLISH: u64 = 32 * FIRST_TURN;
/// The size of the first subtrees that polishing solves.
const FIRST_SUBTREE: u32 = 3;
/// Past this many points, a sample saves so much that the core search gets equal turns at small sizes too.
const MANY_POINTS: usize = 2000;

/// What progress is reported in.
#[derive(Clone, Copy, PartialEq)]
pub enum Objective {
    Errors,
    Leaves,
}

/// A run, with what it has found and proved so far.
pub struct Run<'a, 'w> {
    shared: &'a Shared<'a, 'w>,
    worker: Worker<'a, 'w>,
    cores: Cores<'a, 'w>,
    depth: Option<u32>,
    objective: Objective,
    best: Option<Draft>,
    /// What to polish the best tree for, if it is free to change, and the size of the subtrees to solve next.
    aim: Option<Aim>,
    subtree: u32,
    rng: Rng,
    /// The settled entries of a frontier.
    settled: Vec<Draft>,
    refuted: Vec<TreeLimits>,
}

fn report_tree(shared: &Shared, objective: Objective, draft: &Draft) {
    let value =
        if objective == Objective::Errors { shared.data.floor + draft.regret } else { draft.tree.leaves() };
    shared.control.report(None, Some(value));
}

impl<'a, 'w> Run<'a, 'w> {
    pub fn new(shared: &'a Shared<'a, 'w>, depth: Option<u32>, objective: Objective) -> Self {
        let (worker, cores) = (Worker::new(shared, Meter::new(shared.control)), Cores::new(shared));
        Self {
            shared,
            worker,
            cores,
            depth,
            objective,
            best: None,
            aim: None,
            subtree: FIRST_SUBTREE,
            rng: Rng::new(0),
            settled: Vec::new(),
            refuted: Vec::new(),
        }
    }

    /// The frontier, or the best tree alone; and what is refuted.
    pub fn finish(self) -> (Vec<Tree>, Vec<TreeLimits>) {
        let trees = if self.settled.is_empty() { Vec::from_iter(self.best) } else { self.settled };
        (trees.iter().map(|draft| draft.export(self.shared.data)).collect(), self.refuted)
    }

    /// A limit that the number of points already enforces is no limit.
    fn shape(&self, leaves: Option<u64>) -> Shape {
        let points = self.shared.data.points() as u64;
        let binding =
            |limit: Option<u64>| limit.filter(|&limit| limit < points).map_or(Shape::FREE, |l| l as u32);
        Shape::new(binding(self.depth.map(u64::from)), binding(leaves))
    }

    fn greedy(&self, leaves: Option<u64>) -> Grown {
        Grown::greedily(self.shared.data, self.shape(leaves).depth, &mut Meter::new(self.shared.control))
    }

    fn adopt(&mut self, draft: Draft) {
        report_tree(self.shared, self.objective, &draft);
        self.best = Some(draft);
    }

    /// The regret and leaves of the best tree.
    fn record(&self) -> (u64, u64) {
        self.best.as_ref().map_or((u64::MAX, u64::MAX), |best| (best.regret, best.tree.leaves()))
    }

    /// Notes that no tree of at most `leaves` leaves errs by at most `errors`, in place of the same for fewer.
    fn refute_size(&mut self, leaves: Option<u64>, errors: u64) {
        self.refuted.retain(|old| old.errors != errors);
        self.refuted.push(TreeLimits { leaves, depth: self.depth, errors });
        if self.objective == Objective::Leaves {
            self.shared.control.report(leaves.map(|leaves| leaves.saturating_add(1)), None);
        }
    }

    /// Notes that no tree of at most `leaves` leaves has less than `regret`, in place of the same for less.
    fn refute_below(&mut self, leaves: Option<u64>, regret: u64) {
        let errors = (self.shared.data.floor + regret).checked_sub(1);
        self.refuted.retain(|old| old.leaves != leaves);
        self.refuted.extend(errors.map(|errors| TreeLimits { leaves, depth: self.depth, errors }));
    }

    /// Gives turns to both steps until one finishes. `shape` says what they are about.
    fn race<T>(
        &mut self,
        shape: Shape,
        mut by_bounds: impl FnMut(&mut Self) -> Step<T>,
        mut by_cores: impl FnMut(&mut Self) -> Step<T>,
    ) -> Step<T> {
        let favours = match shape.most_leaves() {
            ..LEAVES_FOR_CORES if self.shared.data.points() > MANY_POINTS => [1, 1],
            ..LEAVES_FOR_CORES => [FAVOUR, 1],
            leaves if shape.depth < SHALLOW.min(leaves - 1) => [1, 1],
            _ => [1, FAVOUR],
        };
        let (mut turn, mut cores_able) = (FIRST_TURN, true);
        loop {
            let alone = if self.aim.is_some() { FAVOUR } else { u64::MAX };
            self.worker.meter.allow(turn.saturating_mul(if cores_able { favours[0] } else { alone }));
            let mut outcome = by_bounds(self);
            self.worker.meter.allow(u64::MAX);
            if outcome.is_err() && !self.shared.must_end() && cores_able {
                self.cores.meter().allow(turn.saturating_mul(favours[1]));
                outcome = by_cores(self);
                cores_able = self.cores.is_able();
            }
            if outcome.is_ok() || self.shared.must_end() {
                return outcome;
            }
            if turn >= TURN_FOR_POLISH {
                self.polish_for(turn);
            }
            turn = turn.saturating_mul(2);
        }
    }

    /// Adopts the best pruning of `grown` unless it is worse, and returns whether the best tree changed in cost.
    fn consider(&mut self, grown: &Grown) -> bool {
        let before = self.record();
        let rival = self.best.as_ref().zip(self.aim).and_then(|(best, aim)| grown.rival_of(best, aim));
        match rival {
            Some(draft) if (draft.regret, draft.tree.leaves()) != before => self.adopt(draft),
            Some(draft) => self.best = Some(draft),
            None => {}
        }
        self.record() != before
    }

    /// Polishes the subtrees of the best tree for which `wanted` names a shape, and returns whether that helped.
    fn polish(&mut self, wanted: impl Fn(u32, u32) -> Option<Shape>) -> Step<bool> {
        let (grown, outcome) =
            polish(&mut self.worker, self.shared.data, self.best.as_ref().ok_or(Halt)?, wanted);
        let helped = self.consider(&grown);
        outcome.map(|()| helped)
    }

    /// Spends half of `work` on growing subtrees afresh, and half on solving ever larger ones within their size.
    fn polish_for(&mut self, work: u64) {
        let (data, limit) = (self.shared.data, self.shape(None).depth);
        self.worker.meter.allow(work / 2);
        while let Some(best) = self.best.as_ref().filter(|_| self.aim.is_some())
            && self.worker.meter.spend(data.points()).is_ok()
            && let Ok(grown) = regrow(data, best, limit, &mut self.rng, &mut self.worker.meter)
        {
            if self.consider(&grown) {
                self.subtree = FIRST_SUBTREE;
            }
        }
        self.worker.meter.allow(work / 2);
        while self.aim.is_some() && u64::from(self.subtree) < self.record().1 {
            let size = self.subtree;
            let Ok(helped) =
                self.polish(|depth, leaves| (leaves <= size).then(|| Shape::new(limit - depth, leaves)))
            else {
                break;
            };
            self.subtree += u32::from(!helped);
        }
        self.worker.meter.allow(u64::MAX);
    }

    /// Polishes ever more of the lowest levels, each time at a small part of the work of the next.
    fn polish_by_depth(&mut self, limit: u32) -> Step<()> {
        for height in 2..limit {
            if self.record().0 == 0 {
                break;
            }
            let shape = Shape::new(height, Shape::FREE);
            self.polish(|depth, leaves| (depth == limit - height || leaves == 1).then_some(shape))?;
        }
        Ok(())
    }

    /// Adopts ever better trees that cost less than `limit`, until there is none or one costs less than `enough`.
    /// Returns whether it found any.
    fn improve(&mut self, shape: Shape, limit: Cost, enough: Cost) -> Step<bool> {
        let (shared, objective, found) = (self.shared, self.objective, Mutex::new(None::<Draft>));
        let outcome = self.worker.solve_table(shape, limit, &|draft| {
            let (mut found, cost) = (lock(&found), draft.cost());
            if found.as_ref().is_none_or(|old| cost < old.cost()) {
                report_tree(shared, objective, &draft);
                *found = Some(draft);
            }
            cost >= enough
        });
        let Some(found) = lock(&found).take() else { return outcome.map(|()| false) };
        let satisfied = self.best.insert(found).cost() < enough;
        if satisfied { Ok(true) } else { outcome.map(|()| true) }
    }

    /// Adopts a tree of at most `leaves` leaves and `regret`, and returns whether there is one.
    fn find(&mut self, leaves: Option<u64>, regret: u64) -> Step<bool> {
        let shape = self.shape(leaves);
        // With no regret to spend the cost counts the leaves, so they need not be shared out.
        let (wider, limit) = match leaves {
            Some(leaves) if regret == 0 && shape.leaves != Shape::FREE => {
                (self.shape(None), cost(0, leaves + 1))
            }
            _ => (shape, cost(regret + 1, 0)),
        };
        // Polishing may come upon such a tree between turns.
        let met =
            |run: &Self| run.record().0 <= regret && leaves.is_none_or(|leaves| run.record().1 <= leaves);
        self.race(
            shape,
            |run| Ok(met(run) || run.improve(wider, limit, limit)?),
            |run| run.find_by_cores(shape, regret),
        )
    }

    fn find_by_cores(&mut self, shape: Shape, regret: u64) -> Step<bool> {
        Ok(self.cores.decide(shape, regret)?.map(|draft| self.adopt(draft)).is_some())
    }

    /// Makes the best tree the smallest with at most `regret`, which the caller knows as `errors`.
    fn shrink(&mut self, regret: u64, errors: u64) -> Step<()> {
        self.aim = Some(Aim::Small(regret));
        let (free, mut leaves) = (self.shape(None), 1);
        let mut ascend = |run: &mut Self, find: &dyn Fn(&mut Self, u64) -> Step<bool>| {
            while leaves < run.record().1 && !find(run, leaves)? {
                run.refute_size(Some(leaves), errors);
                leaves += 1;
            }
            Ok(())
        };
        if regret > 0 || free.depth > SHALLOW {
            return ascend(self, &|run, leaves| run.find(Some(leaves), regret));
        }
        // Here one search from above does the work of all those from below.
        let descend = |run: &mut Self| run.improve(free, cost(0, run.record().1), 0).map(drop);
        self.race(free, descend, |run| {
            ascend(run, &|run, leaves| run.find_by_cores(run.shape(Some(leaves)), 0))
        })?;
        self.refute_smaller(errors);
        Ok(())
    }

    fn refute_smaller(&mut self, errors: u64) {
        if let (_, leaves @ 2..) = self.record() {
            self.refute_size(Some(leaves - 1), errors);
        }
    }

    /// Makes the best tree one of least regret within `leaves`, raising `lower` on the way if it can.
    /// Returns whether it has also shown that no better tree costs less than `limit` of the run.
    fn least_regret(
        &mut self,
        leaves: Option<u64>,
        limit: impl Fn(&Self) -> Cost,
        lower: &mut u64,
    ) -> Step<bool> {
        let (shape, step) = (self.shape(leaves), self.shared.data.lightest);
        let by_bounds = |run: &mut Self| match run.record().0 {
            0 => Ok(false),
            _ => run.improve(shape, limit(run), cost(1, 0)).map(|_| run.record().0 > 0),
        };
        if shape.leaves == Shape::FREE {
            return by_bounds(self);
        }
        self.race(shape, by_bounds, |run| {
            while *lower < run.record().0 {
                let budget = (*lower + step).min(run.record().0) - 1;
                if !run.find_by_cores(shape, budget)? {
                    *lower = budget + 1;
                }
            }
            Ok(false)
        })
    }

    pub fn fewest_errors(&mut self, leaves: Option<u64>) -> Step<()> {
        let (floor, mut lower) = (self.shared.data.floor, 0);
        self.adopt(self.greedy(leaves).most_accurate(leaves.unwrap_or(u64::MAX)));
        self.shared.control.report(Some(floor), None);
        self.aim = Some(Aim::Accurate(leaves.unwrap_or(u64::MAX)));
        let shape = self.shape(leaves);
        let polished = if shape.leaves == Shape::FREE { self.polish_by_depth(shape.depth) } else { Ok(()) };
        let smallest = polished
            .and_then(|()| self.least_regret(leaves, |run| cost(run.record().0, run.record().1), &mut lower));
        let regret = if smallest.is_ok() { self.record().0 } else { lower };
        self.refute_below(leaves, regret);
        self.shared.control.report(Some(floor + regret), None);
        if smallest? {
            self.refute_smaller(floor + regret);
            return Ok(());
        }
        self.shrink(regret, floor + regret)
    }

    pub fn fewest_leaves(&mut self, limits: TreeLimits) -> Step<()> {
        let data = self.shared.data;
        let Some(regret) = limits.errors.checked_sub(data.floor).filter(|_| limits.leaves != Some(0)) else {
            self.refute_size(limits.leaves.filter(|_| limits.errors >= data.floor), limits.errors);
            return Ok(());
        };
        // A leaf has less regret than the stakes come to.
        let regret = regret.min(data.stake(&data.all()));
        if let Some(draft) = self.greedy(limits.leaves).smallest(limits.leaves.unwrap_or(u64::MAX), regret) {
            self.adopt(draft);
        } else if !self.find(limits.leaves, regret)? {
            let any_size = self.shape(limits.leaves) == self.shape(None);
            self.refute_size(limits.leaves.filter(|_| !any_size), limits.errors);
            return Ok(());
        }
        self.shrink(regret, limits.errors)
    }

    pub fn frontier(&mut self, leaves: Option<u64>) -> Step<()> {
        // The least regret seen at any size.
        let mut seen = u64::MAX;
        for size in 1..=leaves.unwrap_or(u64::MAX) {
            let before = self.record().0;
            let limit = |run: &Self| run.best.as_ref().map_or(UNBOUNDED, |best| cost(best.regret, 0));
            self.least_regret(Some(size), limit, &mut 0)?;
            let best = self.best.clone().ok_or(Halt)?;
            let regret = best.regret;
            self.settled.push(best);
            self.refute_below(Some(size), regret);
            let mut last = regret == 0 || self.shape(Some(size)) == self.shape(None);
            // A size that gains nothing is on a plateau or past the end, which only a depth limit brings early.
            if !last && regret == before && regret <= seen && self.depth.is_some() {
                let better = self.greedy(None).smallest(u64::MAX, regret - 1);
                last = better.is_none() && !self.find(None, regret - 1)?;
                seen = better.map_or(self.record().0, |draft| draft.regret);
                self.best = self.settled.last().cloned();
            }
            if last {
                let sizes = 1 + self.settled.partition_point(|draft| draft.regret > regret);
                self.settled.truncate(sizes);
                self.refuted.retain(|limits| limits.leaves <= Some(sizes as u64));
                self.refute_below(leaves, regret);
                break;
            }
        }
        Ok(())
    }
}
