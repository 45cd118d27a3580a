//! One branch tree shared among threads. A thread with a walk gives a branch to any that has none.

use std::{
    path::Path,
    sync::{Condvar, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use super::{
    branch::{Pause, Record, Walk},
    proof::{Log, Spool},
};
use crate::model::{Control, Error};

/// Work between two looks at the shared state: about a tenth of a millisecond.
const SLICE: u64 = 100_000;
/// Bytes that a thread gathers before it hands them to the spool.
const GATHERED: usize = 1 << 16;

pub struct Shared<'a> {
    /// The size to beat, and a set that no one has collected yet.
    pub record: Record,
    /// Numbered walks that no thread is on.
    waiting: Vec<(usize, Box<dyn Walk>)>,
    started: usize,
    finished: usize,
    idle: usize,
    pub spool: Option<Spool<'a>>,
    pub error: Option<Error>,
}

impl Shared<'_> {
    /// Whether the tree is complete, so that no set is larger than the record.
    pub fn complete(&self) -> bool {
        self.started > 0 && self.finished == self.started
    }
}

pub struct Pool<'a> {
    shared: Mutex<Shared<'a>>,
    news: Condvar,
    /// A set of this size ends the search.
    enough: usize,
    /// Cancelled when the search ends.
    control: &'a Control,
}

impl<'a> Pool<'a> {
    pub fn new(to_beat: usize, enough: usize, proofs: Option<&'a Path>, control: &'a Control) -> Self {
        let (record, spool) = (Record { size: to_beat, set: None }, proofs.map(Spool::new));
        let shared =
            Shared { record, waiting: Vec::new(), started: 0, finished: 0, idle: 0, spool, error: None };
        Self { shared: Mutex::new(shared), news: Condvar::new(), enough, control }
    }

    pub fn lock(&self) -> MutexGuard<'_, Shared<'a>> {
        self.shared.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Adds the walk of the whole tree.
    pub fn start(&self, walk: Box<dyn Walk>) {
        let mut shared = self.lock();
        shared.waiting.push((0, walk));
        shared.started = 1;
    }

    /// Ends the search for all threads.
    pub fn end(&self) {
        self.control.cancel();
        self.news.notify_all();
    }

    /// Takes part in the search for about `budget`, or until it ends.
    pub fn work(&self, mut budget: u64) {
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
                if shared.complete() || shared.record.size >= self.enough || shared.error.is_some() {
                    self.end();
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
    }

    fn hand_over(shared: &mut Shared, number: usize, log: &mut Log, pause: Pause) {
        let Some(spool) = &mut shared.spool else { return };
        if let Err(error) = spool.append(number, &log.bytes) {
            shared.error = Some(error);
        }
        if let Pause::Gap(other) = pause {
            spool.append_thread(number, other);
        }
        log.bytes.clear();
    }
}
