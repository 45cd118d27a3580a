//! Small budgets, by learning *cores*: small sets of points on which a shape already has too much regret.
//!
//! The search runs on a sample. A core of the sample holds for the table; a tree that fits the sample
//! but not the table shows which point to add.

mod index;
mod learner;
mod memory;
mod reasons;
mod sample;

use std::{
    sync::{
        Arc, Mutex,
        atomic::{AtomicUsize, Ordering::Relaxed},
    },
    thread,
};

use self::{
    learner::{Inboxes, Learner},
    memory::{Answer, Branch, Fit, GRADES, Memory},
    reasons::Reasons,
    sample::{CAPACITY, Places, Sample},
};
use super::{
    Shared,
    draft::Draft,
    fact::{Halt, Meter, Shape, Step},
    join,
};
use crate::model::Tree;

/// The most leaves, which bounds the recursion, and the most classes.
const MOST_LEAVES: u32 = 64;
const MOST_CLASSES: usize = 64;
/// Work done alone on the whole sample before threads start, and more for each entry that they must copy.
const WORK_ALONE: u64 = if cfg!(test) { 2000 } else { 500_000 };
const WORK_PER_ENTRY: u64 = 30;
/// Misclassified points looked at when the sample needs another.
const CONTENDERS: usize = 64;

/// The search, with all that it has learnt.
pub struct Cores<'a, 'w> {
    shared: &'a Shared<'a, 'w>,
    sample: Sample,
    learner: Learner<'a, 'w>,
    /// The sample needed more points than it can hold.
    overflowed: bool,
    /// The last question was one that this search can handle.
    able: bool,
}

impl<'a, 'w> Cores<'a, 'w> {
    pub fn new(shared: &'a Shared<'a, 'w>) -> Self {
        let memory = Memory::new(shared.data, shared.control.memory_limit() / 4 / shared.control.threads());
        let learner = Learner::new(shared, Meter::new(shared.control), memory);
        Self { shared, sample: Sample::new(shared.data), learner, overflowed: false, able: true }
    }

    /// Whether more work could answer the last question.
    pub fn is_able(&self) -> bool {
        self.able && !self.overflowed
    }

    pub fn meter(&mut self) -> &mut Meter {
        &mut self.learner.meter
    }

    /// A tree of `shape` with a regret of at most `budget`, if there is one. It halts on what it cannot handle.
    pub fn decide(&mut self, shape: Shape, budget: u64) -> Step<Option<Draft>> {
        let data = self.shared.data;
        let small = shape.most_leaves() <= MOST_LEAVES && data.classes.len() <= MOST_CLASSES;
        self.able = small && budget / data.lightest < GRADES as u64;
        if !self.is_able() {
            return Err(Halt);
        }
        loop {
            let Ok(Fit { tree, .. }) = self.fit_sample(shape, budget)? else { return Ok(None) };
            let (mut regret, mut wrong) = (0, Vec::new());
            for point in 0..data.points() {
                self.meter().spend(16)?;
                let lost = tree.regret(data, point);
                regret += lost;
                wrong.extend((lost > 0).then_some(point));
            }
            if regret <= budget {
                let tree = Tree::grow(&tree, |branch| match branch {
                    Branch::Leaf(class) => Ok(*class),
                    Branch::Split(split) => Err((split.0, &split.1[0], &split.1[1])),
                });
                return Ok(Some(Draft { tree, regret }));
            }
            if self.sample.points.len() == CAPACITY {
                self.overflowed = true;
                return Err(Halt);
            }
            for point in &self.sample.points {
                wrong.binary_search(point).map(|at| wrong.remove(at)).ok();
            }
            let point = self.hardest(&wrong)?;
            let larger = self.sample.with(data, point, &mut self.learner.meter)?;
            self.learner.memory.meet(data, self.sample.points.len(), point);
            self.sample = larger;
        }
    }

    /// Of some of `points`, the nearest to a sampled point of another class.
    fn hardest(&mut self, points: &[usize]) -> Step<usize> {
        let (data, mut best) = (self.shared.data, (u64::MAX, points[0]));
        for &point in points.iter().step_by(points.len().div_ceil(CONTENDERS)) {
            for &other in self.sample.points.iter().filter(|&&other| data.labels[other] != data.labels[point])
            {
                self.learner.meter.spend(data.flags as usize + data.wides.len())?;
                best = best.min((data.distance(point, other), point));
            }
        }
        Ok(best.1)
    }

    fn fit_sample(&mut self, shape: Shape, budget: u64) -> Step<Answer> {
        let (sample, kind, nothing) = (&self.sample, self.learner.memory.kind(shape), Places::default());
        if let Some(answer) = learner::recall(&self.learner.memory, sample, sample.all, kind, budget, nothing)
        {
            return Ok(answer);
        }
        let (mut reasons, mut fit) = (Reasons::default(), None);
        reasons.start(sample, sample.all, budget, learner::leaf_core(sample, sample.all, budget, nothing));
        let alone =
            self.learner.meter.spent() + WORK_ALONE + WORK_PER_ENTRY * self.learner.memory.entries as u64;
        for root in 0..learner::roots(sample, shape) {
            if self.shared.control.threads() > 1 && self.learner.meter.spent() > alone {
                fit = self.finish_together(shape, root, &mut reasons)?;
                break;
            }
            fit = learner::try_roots(&mut self.learner, &self.sample, shape, root..root + 1, &mut reasons)?;
            if fit.is_some() {
                break;
            }
        }
        self.learner.conclude(&self.sample, kind, fit, &reasons)
    }

    /// Tries the roots from `first` on in all threads, each with its own copy of the memory.
    fn finish_together(&mut self, shape: Shape, first: usize, reasons: &mut Reasons) -> Step<Option<Fit>> {
        let (shared, sample, team) = (self.shared, &self.sample, self.shared.control.child());
        let inboxes: Arc<Inboxes> = (0..shared.control.threads()).map(|_| Mutex::default()).collect();
        let next = AtomicUsize::new(first);
        let work = |learner: &mut Learner, reasons: &mut Reasons, place: usize| {
            learner.team = Some((Arc::clone(&inboxes), place));
            let roots = std::iter::repeat_with(|| next.fetch_add(1, Relaxed));
            let outcome = (roots.take_while(|&root| root < learner::roots(sample, shape))).find_map(|root| {
                learner::try_roots(learner, sample, shape, root..root + 1, reasons).transpose()
            });
            outcome.iter().for_each(|_| team.cancel());
            learner.trade();
            outcome.transpose()
        };
        self.learner.meter.answer_to(&team);
        let outcome = thread::scope(|scope| {
            let spawn = |place| {
                let mut learner =
                    Learner::new(shared, self.learner.meter.clone(), self.learner.memory.clone());
                let (mut reasons, work) = (reasons.clone(), &work);
                scope.spawn(move || (work(&mut learner, &mut reasons, place), reasons))
            };
            let others: Vec<_> = (1..inboxes.len()).map(spawn).collect();
            others.into_iter().fold(work(&mut self.learner, reasons, 0), |outcome, other| {
                let (theirs, found) = join(other);
                reasons.places |= found.places;
                reasons.lemmas.extend(found.lemmas);
                if matches!(outcome, Ok(Some(_))) || matches!(theirs, Ok(None)) { outcome } else { theirs }
            })
        });
        self.learner.trade();
        self.learner.team = None;
        self.learner.meter.answer_to(shared.control);
        outcome
    }
}
