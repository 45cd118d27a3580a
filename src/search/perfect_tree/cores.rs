//! The cores learned so far.

use super::{bits::Rows, boxes::Boxes, budget::Budget, sample::Sample};

/// Rows that no tree within `budget` classifies.
#[derive(Clone)]
pub struct Core<R> {
    pub rows: R,
    pub budget: Budget,
    /// Its name in the proof.
    pub name: u64,
}

/// Cores by position, oldest first.
pub struct Cores<R: Rows> {
    pub all: Vec<Core<R>>,
    pub hulls: Boxes<R::Rank>,
    /// How many of the audited subproblems each has been inside since it was last of use.
    pub idle: Vec<u32>,
}

impl<R: Rows> Cores<R> {
    pub fn new() -> Self {
        Self { all: Vec::new(), hulls: Boxes::new(), idle: Vec::new() }
    }

    #[inline(always)]
    pub fn push(&mut self, core: Core<R>, sample: &Sample<R>) {
        for (block, hulls) in self.hulls.0.iter_mut().enumerate() {
            hulls.push(sample.hull(&core.rows, block));
        }
        self.idle.push(0);
        self.all.push(core);
    }

    /// Forgets the cores whose entry in `keep` is false.
    pub fn retain(&mut self, keep: &[bool]) {
        fn retain<T>(items: &mut Vec<T>, keep: &[bool]) {
            let mut keep = keep.iter();
            items.retain(|_| keep.next() == Some(&true));
        }
        retain(&mut self.all, keep);
        retain(&mut self.idle, keep);
        self.hulls.0.iter_mut().for_each(|hulls| retain(hulls, keep));
    }
}
