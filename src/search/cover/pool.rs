//! One branch tree shared among threads. A thread with a walk gives a branch to any that has none.

use std::{
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use super::{
    branch::{Pause, Record, Walk},
    proof::{Log, Spool},
};
use crate::model::{Control, Error, Result};

/// Work between two looks at the shared state: about a tenth of a millisecond.
const SLICE: u64 = 100_000;
/// Bytes that a thread gathers before it hands them to the spool.
const GATHERED: usize = 1 << 16;

struct Shared<'p> {
    /// The size to beat, and a set that has not been collected yet.
    record: Record,
    /// Numbered walks that no thread is on.
    waiting: Vec<(usize, Box<dyn Walk>)>,
    started: usize,
    finished: usize,
    idle: usize,
    spool: Option<Spool<'p>>,
    error: Option<Error>,
}

pub struct Pool<'p> {
    shared: Mutex<Shared<'p>>,
    news: Condvar,
    /// A set of this size ends the search.
    enough: usize,
    /// Cancelled when the search ends.
    control: Control,
}

/// Ends the search when it is dropped, also by an error or a panic, so that no thread waits for ever.
pub struct Ending<'a>(&'a Control, &'a Condvar);

impl Drop for Ending<'_> {
    fn drop(&mut self) {
        self.0.cancel();
        self.1.notify_all();
    }
}

impl<'p> Pool<'p> {
    pub fn new(
        walk: Box<dyn Walk>,
        to_beat: usize,
        enough: usize,
        spool: Option<Spool<'p>>,
        control: Control,
    ) -> Self {
        let (record, waiting) = (Record { size: to_beat, set: None }, vec![(0, walk)]);
        let shared = Shared { record, waiting, started: 1, finished: 0, idle: 0, spool, error: None };
        Self { shared: Mutex::new(shared), news: Condvar::new(), enough, control }
    }

    fn lock(&self) -> MutexGuard<'_, Shared<'p>> {
        crate::model::lock(&self.shared)
    }

    pub fn ended(&self) -> bool {
        self.control.stopped()
    }

    pub fn ending(&self) -> Ending<'_> {
        Ending(&self.control, &self.news)
    }

    /// Leaves the larger of `set` and the walks' best set in `set`, and has the walks beat it.
    pub fn exchange(&self, set: &mut Vec<u32>) {
        let record = &mut self.lock().record;
        if let Some(larger) = record.set.take().filter(|found| found.len() > set.len()) {
            *set = larger;
        }
        record.size = record.size.max(set.len());
    }

    /// If the tree is complete: the size that it shows no set to exceed, and its proof.
    pub fn outcome(self) -> Result<Option<(usize, Option<Spool<'p>>)>> {
        let shared = self.shared.into_inner().unwrap_or_else(PoisonError::into_inner);
        let tree = (shared.finished == shared.started).then_some((shared.record.size, shared.spool));
        shared.error.map_or(Ok(tree), Err)
    }

    /// Takes part in the search until it ends.
    pub fn serve(&self) {
        let _end = self.ending();
        self.work(u64::MAX);
    }

    /// Takes part in the search for about `budget`, or until it ends, and returns what is left of that.
    pub fn work(&self, mut budget: u64) -> u64 {
        let mut shared = self.lock();
        let mut log = Log::new(shared.spool.is_some());
        while budget > 0 && !self.control.stopped() {
            let Some((number, mut walk)) = shared.waiting.pop() else {
                shared.idle += 1;
                shared = self
                    .news
                    .wait_timeout(shared, Duration::from_millis(5))
                    .unwrap_or_else(PoisonError::into_inner)
                    .0;
                shared.idle -= 1;
                continue;
            };
            loop {
                let (mut record, slice) = (Record { size: shared.record.size, set: None }, budget.min(SLICE));
                drop(shared);
                let pause = walk.advance(slice, &mut record, &mut log);
                budget -= slice;
                shared = self.lock();
                if record.size > shared.record.size {
                    shared.record = record;
                }
                let leaving = pause == Pause::Done || budget == 0 || self.control.stopped();
                if leaving || pause != Pause::Tired || log.bytes.len() > GATHERED {
                    Self::hand_over(&mut shared, number, &mut log, pause);
                }
                shared.finished += usize::from(pause == Pause::Done);
                if shared.finished == shared.started
                    || shared.record.size >= self.enough
                    || shared.error.is_some()
                {
                    drop(self.ending());
                }
                if leaving {
                    shared.waiting.extend((pause != Pause::Done).then_some((number, walk)));
                    self.news.notify_one();
                    break;
                }
                if shared.idle > shared.waiting.len()
                    && let Some(branch) = walk.split(shared.started)
                {
                    let number = shared.started;
                    shared.waiting.push((number, branch));
                    shared.started += 1;
                    self.news.notify_one();
                }
            }
        }
        budget
    }

    fn hand_over(shared: &mut Shared, number: usize, log: &mut Log, pause: Pause) {
        let Some(spool) = &mut shared.spool else { return };
        if let Err(error) = spool.append(number, &log.bytes) {
            shared.error = Some(error);
        }
        if let Pause::Gap(other) = pause {
            spool.append_strand(number, other);
        }
        log.bytes.clear();
    }
}
