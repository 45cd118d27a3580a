//! The backward pass: undoes the proof lemma by lemma, and checks each one that a later check used.
//!
//! Every thread walks the whole history with its own propagator, and the first to reach a needed lemma
//! checks it. None is missed: the thread that marks a lemma has yet to pass it.

use std::{
    borrow::Cow,
    sync::{
        Mutex, OnceLock,
        atomic::{AtomicU8, Ordering::Relaxed},
    },
};

use super::{
    forward::History,
    propagator::{ClauseId, Code, Propagator, Tier},
};
use crate::{
    model::{Control, Result},
    verify::clausal::{Rule, Tally, in_parallel, lock},
};

/// Bits of a clause's state.
const NEEDED: u8 = 1;
const CLAIMED: u8 = 2;

/// The clauses that a RAT step must be resolved with.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Candidates {
    All,
    /// Those that later steps use. The others could have been deleted just before it.
    Core,
}

/// Checks the needed lemmas with a thread for each propagator. The inner error is a wrong lemma.
pub(super) fn run(
    history: &History,
    propagators: Vec<Cow<Propagator>>,
    candidates: Candidates,
    control: &Control,
) -> Result<Result<Tally, ClauseId>> {
    let shared = Shared {
        history,
        candidates,
        control: control.child(),
        states: (0..history.len()).map(|_| AtomicU8::new(0)).collect(),
        core: Mutex::default(),
        occurrences: OnceLock::new(),
        wrong: OnceLock::new(),
    };
    let tallies = in_parallel(propagators, |propagator| Walker::new(&shared, propagator.into_owned()).walk());
    if let Some(&lemma) = shared.wrong.get() {
        return Ok(Err(lemma));
    }
    tallies.into_iter().try_fold(Tally::default(), |sum, tally| Ok(sum.add(tally?))).map(Ok)
}

struct Shared<'a> {
    history: &'a History,
    candidates: Candidates,
    control: Control,
    states: Vec<AtomicU8>,
    /// The needed clauses in the order found, from which each thread learns what the others need.
    core: Mutex<Vec<ClauseId>>,
    /// By literal, the clauses of the history that hold it, in order. Only RAT steps ask for them.
    occurrences: OnceLock<Vec<Vec<ClauseId>>>,
    wrong: OnceLock<ClauseId>,
}

impl Shared<'_> {
    fn is_needed(&self, id: ClauseId) -> bool {
        self.states[id as usize].load(Relaxed) & NEEDED != 0
    }

    /// Sets a bit of a clause's state, and says whether this thread was the first to.
    fn is_first_to_set(&self, id: ClauseId, bit: u8) -> bool {
        let state = &self.states[id as usize];
        state.load(Relaxed) & bit == 0 && state.fetch_or(bit, Relaxed) & bit == 0
    }

    fn holding(&self, code: Code) -> Result<&[ClauseId]> {
        let lists = self.occurrences.get_or_init(|| {
            let mut lists = Vec::new();
            for id in (0..self.history.len()).take_while(|id| id % 4096 != 0 || !self.control.stopped()) {
                for &code in self.history.clause(id) {
                    lists.resize(lists.len().max(code as usize + 1), Vec::new());
                    lists[code as usize].push(id);
                }
            }
            lists
        });
        // A stop leaves the lists unfinished.
        self.control.proceed()?;
        Ok(lists.get(code as usize).map_or(&[], Vec::as_slice))
    }
}

struct Walker<'a> {
    shared: &'a Shared<'a>,
    propagator: Propagator,
    /// The number of literals that are fixed, and not only assumed or propagated for a check.
    fixed: usize,
    /// By position on the trail, whether the clauses behind that value are marked, or queued to be.
    explained: Vec<bool>,
    queue: Vec<Code>,
    /// Clauses that this thread was the first to need, and has yet to tell of.
    news: Vec<ClauseId>,
    /// How much of the shared core it has heard of.
    heard: usize,
}

impl<'a> Walker<'a> {
    fn new(shared: &'a Shared, propagator: Propagator) -> Self {
        let (fixed, explained) = (propagator.assigned(), vec![false; propagator.variables()]);
        Self { shared, propagator, fixed, explained, queue: Vec::new(), news: Vec::new(), heard: 0 }
    }

    fn walk(mut self) -> Result<Tally> {
        let (shared, history, mut tally) = (self.shared, self.shared.history, Tally::default());
        self.mark_conflict(history.conflict);
        for lemma in (history.first_lemma..history.len()).rev() {
            if lemma % 256 == 0 {
                shared.control.proceed()?;
            }
            self.explained[history.fixed_before(lemma)..self.fixed].fill(false);
            self.fixed = history.fixed_before(lemma);
            self.propagator.undo(self.fixed);
            for &id in history.deleted_after(lemma) {
                let tier = if shared.is_needed(id) { Tier::Core } else { Tier::Spare };
                self.propagator.attach(id, history.clause(id), tier);
            }
            self.propagator.detach(lemma);
            if shared.is_needed(lemma) && shared.is_first_to_set(lemma, CLAIMED) {
                shared.control.proceed()?;
                self.share_core();
                let Some(rule) = self.justify(lemma)? else {
                    shared.wrong.get_or_init(|| lemma);
                    shared.control.cancel();
                    break;
                };
                tally.count(rule);
            }
        }
        Ok(tally)
    }

    /// Tells the other threads of the clauses newly needed here, and moves theirs and ours to the core.
    fn share_core(&mut self) {
        let mut core = lock(&self.shared.core);
        core.append(&mut self.news);
        self.news.extend(&core[self.heard..]);
        self.heard = core.len();
        drop(core);
        self.news.drain(..).for_each(|id| self.propagator.promote(id));
    }

    /// The rule by which `lemma` follows from the clauses before it, if any does.
    fn justify(&mut self, lemma: ClauseId) -> Result<Option<Rule>> {
        let clause = self.shared.history.clause(lemma);
        // Solvers write their earliest decisions last, and starting from those is a little faster.
        if self.refute(clause.iter().rev().copied()) {
            return Ok(Some(Rule::Rup));
        }
        for &pivot in clause {
            // A pivot that is fixed false has a unit against it, and the resolvent with that is the lemma.
            if self.propagator.position(pivot) >= self.fixed && self.refute_resolvents(lemma, pivot)? {
                return Ok(Some(Rule::Rat));
            }
        }
        Ok(None)
    }

    /// With `lemma` assumed false, whether propagation refutes each of its resolvents on `pivot`.
    /// The format makes the first literal the pivot. As in drat-trim, another serves if it blocks the
    /// lemma: each resolvent then has a literal that is true already.
    fn refute_resolvents(&mut self, lemma: ClauseId, pivot: Code) -> Result<bool> {
        let (shared, assumed) = (self.shared, self.propagator.assigned());
        let is_first = pivot == shared.history.clause(lemma)[0];
        for &id in shared.holding(pivot ^ 1)?.iter().take_while(|&&id| id < lemma) {
            let counts = shared.candidates == Candidates::All || shared.is_needed(id);
            if !counts || self.propagator.find(id).is_none() {
                continue;
            }
            shared.control.proceed()?;
            let others = shared.history.clause(id).iter().copied().filter(|&code| code != pivot ^ 1);
            let refuted = self.has_true_literal(others.clone()) || (is_first && self.refute(others));
            self.propagator.undo(assumed);
            if !refuted {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// If a literal of `clause` is true, marks the clauses behind the earliest such and returns true.
    fn has_true_literal(&mut self, clause: impl Iterator<Item = Code>) -> bool {
        let true_literals = clause.filter(|&code| self.propagator.is_true(code));
        let earliest = true_literals.min_by_key(|&code| self.propagator.position(code));
        self.queue.extend(earliest);
        self.mark_reasons();
        earliest.is_some()
    }

    /// Assumes `clause` false; no literal of it is true. On a conflict, marks what it used and returns true.
    fn refute(&mut self, clause: impl Iterator<Item = Code>) -> bool {
        clause.for_each(|code| self.propagator.assume_false(code));
        self.propagator.propagate().map(|conflict| self.mark_conflict(conflict)).is_some()
    }

    fn mark_conflict(&mut self, conflict: ClauseId) {
        self.mark(conflict);
        self.mark_reasons();
    }

    /// Marks a clause as needed, and queues the variables in it that are not yet explained.
    fn mark(&mut self, id: ClauseId) {
        let found = self.propagator.find(id);
        if !matches!(found, Some((Tier::Core, _))) && self.shared.is_first_to_set(id, NEEDED) {
            self.news.push(id);
        }
        let clause = found.map_or_else(|| self.shared.history.clause(id), |(_, clause)| clause);
        let new = clause
            .iter()
            .filter(|&&code| !std::mem::replace(&mut self.explained[self.propagator.position(code)], true));
        self.queue.extend(new);
    }

    /// Marks the clauses behind the queued variables. A fixed one keeps its reason, so it stays explained.
    fn mark_reasons(&mut self) {
        let mut next = 0;
        while let Some(&code) = self.queue.get(next) {
            self.propagator.reason(code).into_iter().for_each(|id| self.mark(id));
            next += 1;
        }
        for code in self.queue.drain(..) {
            let position = self.propagator.position(code);
            self.explained[position] = position < self.fixed;
        }
    }
}
