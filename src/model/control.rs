//! How every engine is limited, stopped and watched.

use std::{
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use super::{Error, Result};

/// What an engine knows when it returns, whether it finished or was stopped.
#[derive(Clone, Debug)]
pub struct Found<W> {
    /// The best witness that it met.
    pub best: Option<W>,
    /// No witness is better than this. If a proof was asked for, it shows this bound.
    pub bound: u64,
}

/// Bounds on the objective during a run; `None` means no news.
#[derive(Clone, Copy, Debug, Default)]
pub struct Progress {
    /// The optimum is at least this.
    pub lower: Option<u64>,
    /// The optimum is at most this.
    pub upper: Option<u64>,
}

/// Limits on a run. Clones share one cancellation flag, so any thread can stop the run.
#[derive(Clone)]
pub struct Control {
    /// This run's flag, after those of the runs that it is part of.
    flags: Vec<Arc<AtomicBool>>,
    deadline: Option<Instant>,
    threads: usize,
    memory: usize,
    watcher: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Default for Control {
    /// No time limit, all cores and 2 GiB.
    fn default() -> Self {
        Self {
            flags: vec![Arc::default()],
            deadline: None,
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            memory: 2 << 30,
            watcher: None,
        }
    }
}

impl Control {
    /// Stops the run `limit` from now, unless an earlier deadline is set.
    #[must_use]
    pub fn with_time_limit(mut self, limit: Duration) -> Self {
        self.deadline = self.deadline.into_iter().chain(Instant::now().checked_add(limit)).min();
        self
    }

    /// Uses at most `threads` threads.
    #[must_use]
    pub fn with_threads(mut self, threads: usize) -> Self {
        self.threads = threads.max(1);
        self
    }

    /// Keeps the engines' memory under `bytes`.
    #[must_use]
    pub fn with_memory_limit(mut self, bytes: usize) -> Self {
        self.memory = bytes;
        self
    }

    /// Calls `watcher` whenever a bound moves.
    #[must_use]
    pub fn with_watcher(mut self, watcher: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.watcher = Some(Arc::new(watcher));
        self
    }

    /// A part of this run: it stops when this does, and can also be cancelled alone.
    #[must_use]
    pub fn child(&self) -> Self {
        let mut child = self.clone();
        child.flags.push(Arc::default());
        child
    }

    /// The same threads and memory, for a short step that is finished even if the run is stopped.
    #[must_use]
    pub fn unstoppable(&self) -> Self {
        Self { flags: vec![Arc::default()], deadline: None, ..self.clone() }
    }

    /// Asks the run to return its best answer now.
    pub fn cancel(&self) {
        self.flags[self.flags.len() - 1].store(true, Relaxed);
    }

    /// Whether to return now. It may read the clock: ask about once a millisecond in hot loops.
    pub fn stopped(&self) -> bool {
        self.flags.iter().any(|flag| flag.load(Relaxed)) || self.deadline.is_some_and(|d| Instant::now() >= d)
    }

    /// [`Error::Interrupted`] if the run is stopped, for steps that have no partial answer.
    pub fn proceed(&self) -> Result<()> {
        if self.stopped() { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Threads that the run may use.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// Bytes that the engines may hold.
    pub fn memory_limit(&self) -> usize {
        self.memory
    }

    /// Tells the watcher of new bounds.
    pub fn report(&self, lower: Option<u64>, upper: Option<u64>) {
        if let Some(watcher) = &self.watcher {
            watcher(Progress { lower, upper });
        }
    }
}

/// Locks state that a run's threads share. A panic in one is passed on when it is joined, so the others may ignore it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
