//! What all threads share: the table, the objective and the best answer so far.

use std::sync::{
    Mutex,
    atomic::{AtomicU64, Ordering::Relaxed},
};

use super::{
    goal::Goal,
    literals::{LiteralId, Literals, Side},
};
use crate::model::{Control, Coverage, Table, Tolerance};

/// The optional rules and the sizes at which methods change. Only tests use other than the default.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// Drop literals that leave too little weight.
    pub costly: bool,
    /// Take literals without which too many errors remain.
    pub forced: bool,
    /// Close a branch in which a banned literal has become true on all rows.
    pub repeated: bool,
    /// Bound by colouring conflicts: always, never, or (`None`) where it should pay.
    pub colours: Option<bool>,
    /// Look for good answers and for weaker bounds beside the main search.
    pub side_jobs: bool,
    /// Use AVX-512 where the processor has it.
    pub avx512: bool,
    /// The most thresholds of one side that a frame holds.
    pub thresholds: usize,
    /// The most bytes of a frame.
    pub frame_bytes: usize,
    /// Work between two looks at the other threads and the clock.
    pub tick: u64,
    /// Bytes after which a part of the proof is ended.
    pub part_bytes: usize,
    /// Nested calls after which branches are put off. Proofs allow 256.
    pub depth: usize,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            costly: true,
            forced: true,
            repeated: true,
            colours: None,
            side_jobs: true,
            avx512: true,
            thresholds: 64,
            frame_bytes: 64 << 20,
            tick: 100_000,
            part_bytes: 1 << 20,
            depth: 128,
        }
    }
}

/// A conjunction within the tolerance.
#[derive(Clone, Default)]
pub struct Answer {
    pub literals: Vec<LiteralId>,
    pub covered: Vec<u32>,
}

pub struct Problem<'a> {
    pub table: &'a Table,
    pub literals: Literals<'a>,
    pub goal: Goal,
    pub control: &'a Control,
    pub tuning: Tuning,
    pub target: Option<u64>,
    value: AtomicU64,
    answer: Mutex<Answer>,
}

impl<'a> Problem<'a> {
    pub fn new(
        table: &'a Table,
        tolerance: Tolerance,
        target: Option<u64>,
        control: &'a Control,
        tuning: Tuning,
    ) -> Self {
        let (literals, goal) = (Literals::new(table), Goal::new(tolerance));
        Self { table, literals, goal, control, tuning, target, value: 0.into(), answer: Mutex::default() }
    }

    #[inline]
    pub fn weight(&self, row: u32) -> u64 {
        self.table.weights()[row as usize]
    }

    pub fn weight_of(&self, rows: &[u32]) -> u64 {
        rows.iter().map(|&row| self.weight(row)).sum()
    }

    /// The value of the best answer, or 0.
    pub fn best(&self) -> u64 {
        self.value.load(Relaxed)
    }

    pub fn answer(&self) -> Answer {
        self.answer.lock().expect("no thread panics").clone()
    }

    /// Keeps `answer` if `coverage` is within the tolerance and the best so far.
    pub fn offer(&self, coverage: Coverage, answer: impl FnOnce() -> Answer) {
        let Some(value) = self.goal.0.value(coverage).filter(|&value| value > self.best()) else { return };
        let mut best = self.answer.lock().expect("no thread panics");
        if self.value.fetch_max(value, Relaxed) < value {
            *best = answer();
            self.control.report(Some(value), None);
        }
    }

    /// Values up to this do not reach the target, and need not be found.
    pub fn floor(&self) -> u64 {
        self.target.map_or(0, |target| target.saturating_sub(1))
    }

    /// Whether the run is stopped or has reached its target.
    pub fn over(&self) -> bool {
        self.target.is_some_and(|target| self.best() >= target.max(1)) || self.control.stopped()
    }

    /// Before a pass over one side of `rows` rows: `None` if the run is stopped. Short jobs do not look.
    pub fn proceed(&self, rows: usize) -> Option<()> {
        (rows * self.literals.sides.len() < 1 << 18 || !self.control.stopped()).then_some(())
    }

    /// The literals of each side that a matrix of `rows` rows has room for.
    pub fn room_per_side(&self, rows: usize) -> usize {
        (4 * self.frame_bytes() / (rows * self.literals.sides.len()).max(1)).max(4)
    }

    /// The most literals of `side` in a frame of `rows` rows. Only thresholds can stand in for each other.
    pub fn most_slots(&self, side: &Side, rows: usize) -> usize {
        if side.nested() { self.room_per_side(rows).min(self.tuning.thresholds) } else { usize::MAX }
    }

    /// The most bytes in the matrices of one node.
    pub fn frame_bytes(&self) -> usize {
        self.tuning.frame_bytes.min(self.memory_share() / 4)
    }

    /// Bytes that one walk may hold. A thread has two while it does a side job.
    pub fn memory_share(&self) -> usize {
        self.control.memory_limit() / (2 * (self.control.threads() + 1))
    }
}
