//! Branch and bound over sets of points.

use std::{sync::Mutex, thread};

use super::{
    Shared, bits,
    data::TestId,
    draft::Draft,
    fact::{Cost, Fact, Halt, Meter, Root, Shape, Step, UNBOUNDED, cost, regret_of},
    frame::{self, Candidate, Frame, glance},
    join, lock,
    pairs::{self, Pairs},
    proof::Scope,
    scan,
    sweep::{self, Sweep},
};
use crate::model::Tree;

/// Levels of recursion on one stack. Deeper ones go on in a fresh thread.
const LEVELS_PER_STACK: usize = 64;
/// Threads are started only for a search of about this many operations.
const WORK_FOR_THREADS: f64 = if cfg!(test) { 2e3 } else { 2e7 };

/// Called with each better tree for the whole table. It returns whether to go on.
pub type Watcher<'a> = &'a (dyn Fn(Draft) -> bool + Sync);

/// One thread of the search.
pub struct Worker<'a, 'w> {
    shared: &'a Shared<'a, 'w>,
    pub meter: Meter,
    /// The answers that lead to the set being solved.
    path: Vec<(TestId, bool)>,
    spare: Vec<(Mutex<Frame>, Candidate)>,
    pairs: Pairs,
    sweep: Sweep,
}

impl<'a, 'w> Worker<'a, 'w> {
    pub fn new(shared: &'a Shared<'a, 'w>, meter: Meter) -> Self {
        let (pairs, sweep) = Default::default();
        Self { shared, meter, path: Vec::new(), spare: Vec::new(), pairs, sweep }
    }

    /// Shows `watcher` ever better trees of `shape` that cost less than `limit`, until there is none.
    /// It halts if `watcher` has had enough.
    pub fn solve_table(&mut self, shape: Shape, limit: Cost, watcher: Watcher) -> Step<()> {
        let (data, set) = (self.shared.data, self.shared.data.all());
        self.path.clear();
        let mut fact = glance(data, &set, shape);
        if !fact.is_exact() && fact.cost < limit {
            fact = self.solve(&set, shape, limit, Some(watcher))?;
        }
        if fact.cost < limit {
            watcher(self.build(set, shape, fact)?);
        }
        Ok(())
    }

    /// The best tree of `shape` on `set`, which `path` leads to.
    pub fn best_subtree(&mut self, path: &[(TestId, bool)], set: &[u64], shape: Shape) -> Step<Draft> {
        path.clone_into(&mut self.path);
        let fact = self.exact(set, shape, UNBOUNDED)?;
        self.build(set.to_vec(), shape, fact)
    }

    /// An exact fact about an impure set, or a bound of at least `limit`.
    fn solve(&mut self, set: &[u64], shape: Shape, limit: Cost, watcher: Option<Watcher>) -> Step<Fact> {
        // A tree of four leaves costs at least 4, so below that depth two is all there is; likewise one.
        let reach = match limit {
            ..=3 => 1,
            4 => shape.depth.min(2),
            _ => shape.depth,
        };
        let fact = if reach <= 2 {
            let mut fact = match reach {
                1 => scan::stump(self.shared.data, set, &mut self.meter)?,
                _ => self.depth_two(set, shape.depth > 2 || shape.leaves == 3)?,
            };
            if reach < shape.depth && fact.cost >= Cost::from(reach) + 2 {
                fact = Fact::new(Cost::from(reach) + 2, Root::Unknown);
            }
            self.logged(shape, fact, &[])?
        } else if self.path.len() % LEVELS_PER_STACK == LEVELS_PER_STACK - 1 {
            thread::scope(|scope| join(scope.spawn(|| self.branch(set, shape, limit, watcher))))?
        } else {
            self.branch(set, shape, limit, watcher)?
        };
        self.shared.cache.put(set, shape, &fact);
        Ok(fact)
    }

    fn depth_two(&mut self, set: &[u64], three: bool) -> Step<Fact> {
        let data = self.shared.data;
        let fact = match &self.shared.answers {
            Some(answers) => pairs::solve(&mut self.pairs, answers, data, set, three, &mut self.meter)?,
            None => sweep::solve(&mut self.sweep, data, set, three, &mut self.meter)?,
        };
        // Only a single test can be of no use: with more, a smaller tree would have won.
        let useless = fact.cost as u32 == 2 && data.leaf(set).1 == regret_of(fact.cost);
        Ok(if useless { Fact::new(fact.cost - 1, Root::Leaf) } else { fact })
    }

    /// Puts a fact about the current set in the proof, unless it is one that the checker works out itself.
    fn logged(&self, shape: Shape, mut fact: Fact, premises: &[u64]) -> Step<Fact> {
        if let Some(log) = self.shared.log.filter(|_| shape.depth > 1) {
            fact.lemma =
                lock(log).lemma(self.shared.data, Scope::Path(&self.path), shape, fact.cost, premises)?;
        }
        Ok(fact)
    }

    fn branch(&mut self, set: &[u64], shape: Shape, limit: Cost, watcher: Option<Watcher>) -> Step<Fact> {
        let (data, mut buffers) = (self.shared.data, self.spare.pop().unwrap_or_default());
        let (frame, candidate) = &mut buffers;
        lock(frame).start(data, set, shape, limit, &mut self.meter)?;
        if shape.depth > 3 || watcher.is_some() {
            lock(frame).rank(data, &mut self.meter)?;
        }
        for share in shape.shares() {
            lock(frame).open(share);
            if watcher.is_some() && self.is_worth_threads(shape) {
                self.work_together(frame, set, shape, watcher)?;
            } else {
                self.work(frame, candidate, set, shape, watcher)?;
            }
        }
        let closed = lock(frame);
        let fact = self.logged(shape, closed.fact, &closed.premises);
        drop(closed);
        self.spare.push(buffers);
        fact
    }

    fn is_worth_threads(&self, shape: Shape) -> bool {
        let (tests, points) = (self.shared.data.literals.len() as f64, self.shared.data.points() as f64);
        self.shared.control.threads() > 1
            && tests.powi(shape.depth.min(8) as i32) * points / 64.0 > WORK_FOR_THREADS
    }

    /// All threads take tests from one frame. When one halts, so do the rest.
    fn work_together(
        &self,
        frame: &Mutex<Frame>,
        set: &[u64],
        shape: Shape,
        watcher: Option<Watcher>,
    ) -> Step<()> {
        let (shared, path, meter, team) = (self.shared, &self.path, &self.meter, self.shared.control.child());
        let work = || {
            let mut worker = Worker { path: path.clone(), ..Worker::new(shared, meter.clone()) };
            worker.meter.answer_to(&team);
            worker
                .work(frame, &mut Candidate::default(), set, shape, watcher)
                .inspect_err(|Halt| team.cancel())
        };
        thread::scope(|scope| {
            let others: Vec<_> = (1..shared.control.threads()).map(|_| scope.spawn(work)).collect();
            others.into_iter().fold(work(), |all, other| join(other).and(all))
        })
    }

    /// Closes tests of `frame` until none is open.
    fn work(
        &mut self,
        frame: &Mutex<Frame>,
        candidate: &mut Candidate,
        set: &[u64],
        shape: Shape,
        watcher: Option<Watcher>,
    ) -> Step<()> {
        while frame::next(&mut lock(frame), self.shared.data, candidate, &mut self.meter)? {
            if self.examine(frame, candidate)?
                && let Some(watcher) = watcher
            {
                let fact = Fact::new(candidate.bound(), Root::Split(candidate.test, candidate.share));
                if !watcher(self.build(set.to_vec(), shape, fact)?) {
                    return Err(Halt);
                }
            }
        }
        Ok(())
    }

    /// Closes a candidate, and returns whether it gave a better tree.
    fn examine(&mut self, frame: &Mutex<Frame>, candidate: &mut Candidate) -> Step<bool> {
        let cached = candidate.sides.each_ref().map(|side| {
            if side.fact.is_exact() { None } else { self.shared.cache.get(&side.set, side.shape) }
        });
        let mut state = lock(frame);
        for (side, fact) in candidate.sides.iter_mut().zip(cached) {
            if let Some(fact) = fact {
                state.learn(side, fact);
            }
        }
        // The smaller shape is quicker to solve. Of equal shapes, the larger set is likelier to settle it alone.
        let [yes, no] = candidate
            .sides
            .each_ref()
            .map(|side| (side.shape.depth, side.shape.leaves, std::cmp::Reverse(bits::count(&side.set))));
        for at in if yes <= no { [0, 1] } else { [1, 0] } {
            if state.rules_out(candidate) {
                return Ok(false);
            }
            let limit = state.limit - candidate.sides[1 - at].fact.cost;
            let side = &mut candidate.sides[at];
            if !side.fact.is_exact() {
                drop(state);
                self.path.push((candidate.test, at == 0));
                let fact = self.solve(&side.set, side.shape, limit, None)?;
                self.path.pop();
                state = lock(frame);
                state.learn(side, fact);
            }
        }
        let better = !state.rules_out(candidate);
        if better {
            state.accept(candidate);
        }
        Ok(better)
    }

    /// The tree behind an exact fact about the current set. Subtrees that were forgotten are solved again.
    fn build(&mut self, set: Vec<u64>, shape: Shape, top: Fact) -> Step<Draft> {
        let (data, base, mut outcome) = (self.shared.data, self.path.len(), Ok(()));
        let tree = Tree::grow((set, shape, base, None), |(set, shape, level, step)| {
            self.path.truncate(level);
            self.path.extend(step);
            let fact = if step.is_none() {
                Ok(top)
            } else {
                outcome.and_then(|()| self.exact(&set, shape, top.cost))
            };
            outcome = outcome.and(fact.map(drop));
            let Ok(Fact { root: Root::Split(test, share), .. }) = fact else {
                return Ok(data.leaf(&set).0);
            };
            let ([yes, no], shapes, level) = (data.sides(&set, test), shape.sides(share), self.path.len());
            Err((
                test,
                (yes, shapes[0], level, Some((test, true))),
                (no, shapes[1], level, Some((test, false))),
            ))
        });
        self.path.truncate(base);
        outcome?;
        debug_assert_eq!(cost(regret_of(top.cost), tree.leaves()), top.cost);
        Ok(Draft { tree, regret: regret_of(top.cost) })
    }

    /// The exact fact about a set on which some tree costs less than `limit`.
    fn exact(&mut self, set: &[u64], shape: Shape, limit: Cost) -> Step<Fact> {
        let known = Some(glance(self.shared.data, set, shape)).filter(Fact::is_exact);
        match known.or_else(|| self.shared.cache.get(set, shape).filter(Fact::is_exact)) {
            Some(fact) => Ok(fact),
            None => self.solve(set, shape, limit, None),
        }
    }
}
