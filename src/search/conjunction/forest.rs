//! The branch trees of a run, their open branches, and the threads' work on them.
//!
//! Each tree looks only for values above its *floor*. A finished tree shows that the optimum is at
//! most its floor or the best value known, whichever is higher.

use std::{
    collections::VecDeque,
    sync::{
        Condvar, Mutex, MutexGuard,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
};

use super::{
    problem::Problem,
    proof::Proof,
    region::Region,
    survey,
    walk::{Decision, Walk},
};

/// A tree's position in the forest.
#[derive(Clone, Copy)]
pub struct TreeId(usize);

/// A root, or a branch that was put off. Its position is its number in the proof.
struct Branch {
    parent: Option<usize>,
    decisions: Vec<Decision>,
    ceiling: u64,
}

struct Tree {
    floor: u64,
    /// Branches that wait for a thread, in depth-first order from the back.
    waiting: VecDeque<usize>,
    running: Vec<usize>,
}

struct State<'a> {
    branches: Vec<Branch>,
    trees: Vec<Tree>,
    proof: Option<Proof<'a>>,
    /// The last bound that was reported.
    bound: u64,
}

pub struct Forest<'a, 'p> {
    problem: &'a Problem<'a>,
    whole: &'a Region,
    state: Mutex<State<'p>>,
    changed: Condvar,
    /// Whether a thread waits for a branch.
    hungry: AtomicBool,
    /// Whether the optimum is known, or the proof cannot be written.
    ended: AtomicBool,
}

impl<'a, 'p> Forest<'a, 'p> {
    pub fn new(problem: &'a Problem<'a>, whole: &'a Region, proof: Option<Proof<'p>>) -> Self {
        let state = Mutex::new(State {
            branches: Vec::new(),
            trees: Vec::new(),
            proof,
            bound: problem.goal.ceiling(whole.coverage(problem)),
        });
        Self { problem, whole, state, changed: Condvar::new(), hungry: false.into(), ended: false.into() }
    }

    fn lock(&self) -> MutexGuard<'_, State<'p>> {
        crate::model::lock(&self.state)
    }

    pub fn plant(&self, floor: u64) -> TreeId {
        let state = &mut *self.lock();
        let ceiling = self.problem.goal.ceiling(self.whole.coverage(self.problem));
        state.trees.push(Tree { floor, waiting: [state.branches.len()].into(), running: Vec::new() });
        state.branches.push(Branch { parent: None, decisions: Vec::new(), ceiling });
        state.proof.iter_mut().for_each(|proof| proof.tree(floor));
        self.update(state);
        TreeId(state.trees.len() - 1)
    }

    /// The best upper bound that is proved.
    pub fn bound(&self) -> u64 {
        self.lock().bound.max(self.problem.best())
    }

    pub fn finished(&self, tree: TreeId) -> bool {
        let tree = &self.lock().trees[tree.0];
        tree.waiting.is_empty() && tree.running.is_empty()
    }

    /// Whether there is no reason to search on.
    fn ended(&self) -> bool {
        self.ended.load(Relaxed) || self.problem.over()
    }

    /// Whether a thread waits for a branch.
    pub fn hungry(&self) -> bool {
        self.hungry.load(Relaxed)
    }

    fn update(&self, state: &mut State) {
        let open = |tree: &Tree| {
            let ceilings =
                tree.waiting.iter().chain(&tree.running).map(|&branch| state.branches[branch].ceiling);
            ceilings.fold(tree.floor, u64::max)
        };
        let best = self.problem.best();
        let bound = state.trees.iter().map(open).fold(state.bound, u64::min).max(best);
        if bound < state.bound {
            state.bound = bound;
            self.problem.control.report(None, Some(bound));
        }
        let settled = bound == best || self.problem.target.is_some_and(|target| bound < target);
        self.ended.fetch_or(settled || state.proof.as_ref().is_some_and(Proof::failed), Relaxed);
        // Threads that still find nothing will say so again.
        if self.hungry.swap(false, Relaxed) {
            self.changed.notify_all();
        }
    }

    /// Walks the next branch of `tree`, waiting for one while others run. A helper starts from the
    /// branches nearest the root. Returns false when there is nothing more to do.
    pub fn advance(&self, tree: TreeId, helper: bool, pause: &mut dyn FnMut(u64) -> bool) -> bool {
        let mut state = self.lock();
        let branch = loop {
            let Tree { waiting, running, .. } = &mut state.trees[tree.0];
            if self.ended() || waiting.is_empty() && running.is_empty() {
                return false;
            }
            if let Some(branch) = if helper { waiting.pop_front() } else { waiting.pop_back() } {
                running.push(branch);
                break branch;
            }
            self.hungry.store(true, Relaxed);
            state = self.changed.wait(state).expect("no thread panics");
        };
        let ancestors: Vec<usize> =
            std::iter::successors(Some(branch), |&at| state.branches[at].parent).collect();
        let path = ancestors.iter().rev().flat_map(|&at| &state.branches[at].decisions).copied().collect();
        let (floor, logged) = (state.trees[tree.0].floor, state.proof.is_some());
        drop(state);

        let _release = ReleaseOnPanic(self);
        let mut pause = |work| self.ended.load(Relaxed) || pause(work);
        let mut walk = Walk::new(self.problem, path, floor, logged, &mut pause);
        survey::explore(&mut walk, self.whole, 0);
        let (steps, deferred) = (walk.steps.take(), std::mem::take(&mut walk.deferred));

        let mut guard = self.lock();
        let state = &mut *guard;
        if let (Some(proof), Some(steps)) = (&mut state.proof, steps) {
            proof.part(branch, &steps);
        }
        let (first, most) = (state.branches.len(), state.branches[branch].ceiling);
        state.branches.extend(deferred.into_iter().map(|deferred| Branch {
            parent: Some(branch),
            decisions: deferred.decisions,
            ceiling: deferred.ceiling.min(most),
        }));
        state.trees[tree.0].waiting.extend((first..state.branches.len()).rev());
        state.trees[tree.0].running.retain(|&other| other != branch);
        self.update(state);
        drop(guard);
        walk.report();
        true
    }

    pub fn into_proof(self) -> Option<Proof<'p>> {
        self.state.into_inner().expect("no thread panics").proof
    }
}

/// Keeps the other threads from waiting for ever on one that has panicked.
struct ReleaseOnPanic<'a, 'b, 'p>(&'a Forest<'b, 'p>);

impl Drop for ReleaseOnPanic<'_, '_, '_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            let _state = self.0.state.lock();
            self.0.ended.store(true, Relaxed);
            self.0.changed.notify_all();
        }
    }
}
