//! The three questions, as series of searches on the whole table.

use std::sync::Mutex;

use super::{
    draft::{Draft, Greedy},
    fact::{Cost, Halt, Meter, Shape, Step, UNBOUNDED, cost, regret_of},
    lock,
    worker::{Shared, Worker},
};
use crate::model::{Tree, TreeLimits};

/// A run, with what it has found and proved so far.
pub struct Run<'a, 'w> {
    shared: &'a Shared<'a, 'w>,
    worker: Worker<'a, 'w>,
    depth: Option<u32>,
    /// The settled entries of a frontier, or the best tree alone.
    trees: Vec<Draft>,
    refuted: Vec<TreeLimits>,
}

impl<'a, 'w> Run<'a, 'w> {
    pub fn new(shared: &'a Shared<'a, 'w>, depth: Option<u32>) -> Self {
        Self {
            shared,
            worker: Worker::new(shared, shared.control),
            depth,
            trees: Vec::new(),
            refuted: Vec::new(),
        }
    }

    pub fn finish(self) -> (Vec<Tree>, Vec<TreeLimits>) {
        (self.trees.iter().map(|draft| draft.export(self.shared.data)).collect(), self.refuted)
    }

    /// A limit that the number of points already enforces is no limit.
    fn shape(&self, leaves: Option<u64>) -> Shape {
        let points = self.shared.data.points() as u64;
        let binding =
            |limit: Option<u64>| limit.filter(|&limit| limit < points).map_or(Shape::FREE, |l| l as u32);
        Shape::new(binding(self.depth.map(u64::from)), binding(leaves))
    }

    fn greedy(&self, leaves: Option<u64>) -> Greedy {
        Greedy::new(self.shared.data, self.shape(leaves).depth, &mut Meter::new(self.shared.control))
    }

    /// Records that no tree of at most `leaves` leaves errs by at most `errors`, in place of what that implies.
    fn refute(&mut self, leaves: Option<u64>, errors: u64) {
        let limits = TreeLimits { leaves, depth: self.depth, errors };
        self.refuted.retain(|old| old.errors != errors || !old.within(limits));
        self.refuted.push(limits);
    }

    /// Records that no tree of at most `leaves` leaves has less than `regret`.
    fn refute_below(&mut self, leaves: Option<u64>, regret: u64) {
        if let Some(errors) = (self.shared.data.floor + regret).checked_sub(1) {
            self.refuted.push(TreeLimits { leaves, depth: self.depth, errors });
        }
    }

    /// Looks for a tree that costs less than `limit`, and then for better ones until one costs less than
    /// `enough`. The best replaces `best`, also after a halt.
    fn improve(
        &mut self,
        best: &mut Option<Draft>,
        shape: Shape,
        limit: Cost,
        enough: Cost,
        report: bool,
    ) -> Step<()> {
        let (shared, found) = (self.shared, Mutex::new(None::<Draft>));
        let outcome = self.worker.solve_table(shape, limit, &|draft| {
            let (mut found, cost) = (lock(&found), draft.cost());
            if found.as_ref().is_none_or(|old| cost < old.cost()) {
                if report {
                    shared.control.report(None, Some(shared.data.floor + draft.regret));
                }
                *found = Some(draft);
            }
            cost >= enough
        });
        let found = lock(&found).take();
        let satisfied = found.as_ref().is_some_and(|draft| draft.cost() < enough);
        *best = found.or(best.take());
        if satisfied { Ok(()) } else { outcome.map(drop) }
    }

    /// Any tree of at most `leaves` leaves and `regret`.
    fn find(&mut self, leaves: Option<u64>, regret: u64) -> Step<Option<Draft>> {
        // With no regret to spend, the cost counts the leaves, and they need not be shared out.
        let (shape, limit) = match leaves {
            Some(leaves) if regret == 0 && leaves < 1 << 31 => (self.shape(None), cost(0, leaves + 1)),
            _ => (self.shape(leaves), cost(regret + 1, 0)),
        };
        let mut found = None;
        self.improve(&mut found, shape, limit, limit, false)?;
        Ok(found)
    }

    /// Tries ever more leaves, until a tree has at most `regret` or the best tree's size is reached.
    fn shrink(&mut self, regret: u64, errors: u64, report: bool) -> Step<()> {
        for leaves in 1..self.trees[0].tree.leaves() {
            if let Some(draft) = self.find(Some(leaves), regret)? {
                self.trees[0] = draft;
                break;
            }
            self.refute(Some(leaves), errors);
            if report {
                self.shared.control.report(Some(leaves + 1), None);
            }
        }
        Ok(())
    }

    pub fn fewest_errors(&mut self, leaves: Option<u64>) -> Step<()> {
        let (floor, control) = (self.shared.data.floor, self.shared.control);
        let mut best = Some(self.greedy(leaves).most_accurate(leaves.unwrap_or(u64::MAX)));
        let start = best.as_ref().map_or(UNBOUNDED, Draft::cost);
        control.report(Some(floor), Some(floor + regret_of(start)));
        self.refute_below(leaves, 0);
        let outcome = match regret_of(start) {
            0 => Ok(()),
            _ => self.improve(&mut best, self.shape(leaves), start, cost(1, 0), true),
        };
        self.trees.extend(best);
        outcome?;
        let (regret, size) = (self.trees[0].regret, self.trees[0].tree.leaves());
        control.report(Some(floor + regret), None);
        if regret == 0 {
            return self.shrink(0, floor, false);
        }
        self.refuted.clear();
        self.refute_below(leaves, regret);
        if size > 1 {
            self.refute(Some(size - 1), floor + regret);
        }
        Ok(())
    }

    pub fn fewest_leaves(&mut self, limits: TreeLimits) -> Step<()> {
        let data = self.shared.data;
        let Some(regret) = limits.errors.checked_sub(data.floor) else {
            self.refute(None, limits.errors);
            return Ok(());
        };
        if limits.leaves == Some(0) {
            self.refute(Some(0), limits.errors);
            return Ok(());
        }
        let regret = regret.min(data.stake(&data.all()));
        let greedy = self.greedy(limits.leaves).smallest(limits.leaves.unwrap_or(u64::MAX), regret);
        let first = if greedy.is_some() { greedy } else { self.find(limits.leaves, regret)? };
        let Some(first) = first else {
            let unlimited = self.shape(limits.leaves).leaves == Shape::FREE
                && self.shape(limits.leaves) == self.shape(None);
            self.refute(limits.leaves.filter(|_| !unlimited || regret == 0), limits.errors);
            return Ok(());
        };
        self.shared.control.report(Some(1), Some(first.tree.leaves()));
        self.trees.push(first);
        self.shrink(regret, limits.errors, true)?;
        self.shared.control.report(None, Some(self.trees[0].tree.leaves()));
        Ok(())
    }

    pub fn frontier(&mut self, leaves: Option<u64>) -> Step<()> {
        let (unlimited, mut least) = (self.shape(None), None);
        for size in 1..=leaves.unwrap_or(u64::MAX) {
            let (shape, mut best) = (self.shape(Some(size)), self.trees.last().cloned());
            let before = best.as_ref().map(|draft| draft.regret);
            self.improve(
                &mut best,
                shape,
                before.map_or(UNBOUNDED, |regret| cost(regret, 0)),
                cost(1, 0),
                true,
            )?;
            let best = best.ok_or(Halt)?;
            let regret = best.regret;
            self.trees.push(best);
            self.refute_below(Some(size), regret);
            // A size that gains nothing is on a plateau or past the end, which only a depth limit can bring.
            if before == Some(regret) && least.is_none_or(|least| least >= regret) && self.depth.is_some() {
                let mut better = self.greedy(None).smallest(u64::MAX, regret - 1);
                if better.is_none() {
                    better = self.find(None, regret - 1)?;
                }
                least = Some(better.map_or(regret, |draft| draft.regret));
                if least < Some(regret) {
                    continue;
                }
            } else if regret > 0 && shape != unlimited {
                continue;
            }
            let sizes = self.trees.iter().position(|draft| draft.regret == regret).map_or(0, |at| at + 1);
            self.trees.truncate(sizes);
            self.refuted.retain(|limits| limits.leaves <= Some(sizes as u64));
            if leaves != Some(sizes as u64) {
                self.refute_below(leaves, regret);
            }
            break;
        }
        Ok(())
    }
}
