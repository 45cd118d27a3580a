//! The cores learned so far.

use super::{
    bits::Rows,
    boxes::{Block, Boxes},
    budget::Budget,
    sample::Sample,
};

/// Rows that no tree within `budget` classifies.
#[derive(Clone)]
pub struct Core<R> {
    pub rows: R,
    pub budget: Budget,
    /// Its name in the proof.
    pub name: u64,
}

/// The idleness past which a core costs more to scan than to find again.
const PATIENCE: u32 = 64;

/// Cores by position, oldest first.
pub struct Cores<R: Rows> {
    pub all: Vec<Core<R>>,
    pub hulls: Boxes<R::Rank>,
    /// How many of the audited subproblems each has been inside since it was last of use.
    pub idle: Vec<u32>,
    /// When each was last of use, counted in cores learned.
    used: Vec<u64>,
    now: u64,
}

impl<R: Rows> Cores<R> {
    pub fn new() -> Self {
        Self { all: Vec::new(), hulls: Boxes::new(), idle: Vec::new(), used: Vec::new(), now: 0 }
    }

    /// Bytes for each core, with the slack of growing vectors.
    pub fn bytes_each(sample: &Sample<R>) -> usize {
        let fixed = size_of::<Core<R>>() + size_of_val(sample.none.as_ref()) + 20;
        (fixed + sample.blocks() * size_of::<Block<R::Rank>>()) * 3 / 2
    }

    #[inline(always)]
    pub fn push(&mut self, core: Core<R>, sample: &Sample<R>) {
        for (block, hulls) in self.hulls.0.iter_mut().enumerate() {
            hulls.push(sample.hull(&core.rows, block));
        }
        self.now += 1;
        self.used.push(self.now);
        self.idle.push(0);
        self.all.push(core);
    }

    #[inline(always)]
    pub fn note_use(&mut self, core: usize) {
        (self.idle[core], self.used[core]) = (0, self.now);
    }

    /// Which cores to keep: not the idle ones, and at most `room` of the rest.
    pub fn worth_keeping(&self, room: usize) -> Vec<bool> {
        let mut keep: Vec<bool> = self.idle.iter().map(|&idle| idle <= PATIENCE).collect();
        if keep.len() > room {
            // A core for more leaves costs more to find again, so it may wait longer to be used.
            let staleness =
                |at: usize| (self.now - self.used[at]) / u64::from(self.all[at].budget.leaves.min(64)).pow(2);
            let mut order: Vec<_> =
                (0..keep.len()).filter(|&at| keep[at]).map(|at| (staleness(at), at)).collect();
            if order.len() > room {
                order.select_nth_unstable(room);
                order[room..].iter().for_each(|&(_, at)| keep[at] = false);
            }
        }
        keep
    }

    /// Forgets the cores whose entry in `keep` is false.
    pub fn retain(&mut self, keep: &[bool]) {
        fn retain<T>(items: &mut Vec<T>, keep: &[bool]) {
            let mut keep = keep.iter();
            items.retain(|_| keep.next() == Some(&true));
        }
        retain(&mut self.all, keep);
        retain(&mut self.idle, keep);
        retain(&mut self.used, keep);
        self.hulls.0.iter_mut().for_each(|hulls| retain(hulls, keep));
    }
}
