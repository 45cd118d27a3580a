//! Checks LRAT proofs in one forward pass (Cruz-Filipe, Heule, Hunt, Kaufmann and Schneider-Kamp, 2017).
//!
//! Threads take turns at reading a batch. Each keeps its own copy of the live clauses: it checks the
//! batches that it read, and only applies those that others read. So every step is checked exactly once.

mod checker;
mod index;
mod store;

use std::sync::Mutex;

use self::checker::Checker;
use super::{ProofFormat, Reader, Renaming, Tally, in_parallel, lock, require_memory, unfinished};
use crate::{
    formats::dimacs::Batch,
    model::{Cnf, Control, Error, Result},
};

/// Reading is serial, so more threads than this would only wait.
const MOST_THREADS: usize = 4;

pub(super) fn check(cnf: &Cnf, reader: Reader, control: &Control) -> Result<Tally> {
    let mut renaming = Renaming::new(cnf);
    let (mut checker, mut clause) = (Checker::default(), Vec::new());
    for (given, id) in cnf.clauses().zip(1..) {
        if id % 4096 == 0 {
            control.proceed()?;
        }
        clause.clear();
        clause.extend(given.iter().map(|&lit| renaming.rename(lit)));
        checker.make_room(renaming.literals());
        checker.add(id, &clause)?;
    }
    let affordable = control.memory_limit() / (4 * checker.bytes()).max(1);
    let threads =
        if reader.has_ended() { 1 } else { control.threads().min(affordable).clamp(1, MOST_THREADS) };
    let feed = Mutex::new(Feed {
        reader,
        renaming,
        missed: vec![Vec::new(); threads],
        closed: false,
        refuted: false,
    });
    let results =
        in_parallel(vec![checker; threads].into_iter().enumerate().collect(), |(thread, checker)| {
            let mut worker = Worker { thread, checker, tally: Tally::default(), batch: Batch::default() };
            let outcome = worker.run(&feed, threads, control);
            lock(&feed).closed = true;
            outcome.map(|()| worker.tally)
        });
    // Every batch before a fault has been checked, so the earliest one is the same with any threads.
    let (tallies, faults): (Vec<_>, Vec<_>) = itertools::Itertools::partition_result(results.into_iter());
    if let Some(Fault { error, .. }) = faults.into_iter().min_by_key(|fault: &Fault| fault.place) {
        return Err(error);
    }
    let tally = tallies.into_iter().fold(Tally::default(), Tally::add);
    if lock(&feed).refuted { Ok(tally) } else { Err(unfinished(ProofFormat::Lrat, tally.lemmas)) }
}

/// An error, with the place of its step if it has one.
struct Fault {
    place: usize,
    error: Error,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { place: usize::MAX, error }
    }
}

/// The proof, as the threads share it.
struct Feed<'a> {
    reader: Reader<'a>,
    renaming: Renaming,
    /// For each thread, the batches that others have read since its last turn.
    missed: Vec<Vec<Batch>>,
    closed: bool,
    /// Whether a batch with the empty clause has been handed out.
    refuted: bool,
}

impl Feed<'_> {
    /// Reads the next batch for `thread`, and returns those that it missed, or `None` at the end.
    fn take_turn(&mut self, thread: usize, batch: &mut Batch) -> Result<Option<Vec<Batch>>> {
        if self.closed || self.refuted || !self.reader.read(batch)? {
            return Ok(None);
        }
        self.renaming.rename_all(batch.literals_mut());
        self.refuted = batch.steps().any(|step| !step.deletes && step.clause.is_empty());
        for (_, missed) in self.missed.iter_mut().enumerate().filter(|(other, _)| *other != thread) {
            missed.push(batch.without_hints());
        }
        Ok(Some(std::mem::take(&mut self.missed[thread])))
    }
}

struct Worker {
    thread: usize,
    checker: Checker,
    tally: Tally,
    batch: Batch,
}

impl Worker {
    fn run(&mut self, feed: &Mutex<Feed>, threads: usize, control: &Control) -> Result<(), Fault> {
        loop {
            control.proceed()?;
            require_memory(threads * self.checker.bytes(), control)?;
            let mut turn = lock(feed);
            let Some(missed) = turn.take_turn(self.thread, &mut self.batch)? else { return Ok(()) };
            let literals = turn.renaming.literals();
            drop(turn);
            self.checker.make_room(literals);
            for step in missed.iter().flat_map(Batch::steps) {
                self.checker.apply(step)?;
            }
            for step in self.batch.steps() {
                if !step.deletes {
                    let rule = self.checker.justify(step, control).map_err(|error| match error {
                        Error::Rejected(reason) => Fault {
                            place: step.place,
                            error: lock(feed).reader.rejection(step.place, &reason),
                        },
                        other => other.into(),
                    })?;
                    self.tally.lemmas += 1;
                    self.tally.count(rule);
                    if step.clause.is_empty() {
                        return Ok(());
                    }
                }
                self.checker.apply(step)?;
            }
        }
    }
}
