//! The cores learned so far.

use super::{
    bits::{Block, Rows},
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

/// Cores by position, oldest first, each with its bounding box.
pub struct Cores<R: Rows> {
    pub rows: Vec<R>,
    pub budgets: Vec<Budget>,
    pub names: Vec<u64>,
    hulls: Vec<Block<R::Rank>>,
    blocks: usize,
}

impl<R: Rows> Cores<R> {
    pub fn new() -> Self {
        Self { rows: Vec::new(), budgets: Vec::new(), names: Vec::new(), hulls: Vec::new(), blocks: 0 }
    }

    pub fn len(&self) -> usize {
        self.rows.len()
    }

    #[inline(always)]
    pub fn hull(&self, core: u32) -> &[Block<R::Rank>] {
        &self.hulls[core as usize * self.blocks..][..self.blocks]
    }

    pub fn get(&self, core: usize) -> Core<R> {
        Core { rows: self.rows[core].clone(), budget: self.budgets[core], name: self.names[core] }
    }

    #[inline(always)]
    pub fn push(&mut self, core: Core<R>, sample: &Sample<R>) {
        for block in 0..self.blocks {
            self.hulls.push(sample.hull(&core.rows, block));
        }
        self.rows.push(core.rows);
        self.budgets.push(core.budget);
        self.names.push(core.name);
    }

    /// Recomputes the boxes after the sample's ranks have changed.
    #[inline(always)]
    pub fn rerank(&mut self, sample: &Sample<R>) {
        self.blocks = sample.blocks;
        self.hulls.clear();
        for rows in &self.rows {
            for block in 0..self.blocks {
                self.hulls.push(sample.hull(rows, block));
            }
        }
    }
}
