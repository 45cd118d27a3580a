//! Sets of places, stored so that one vector operation asks about a place in 512 of them.

use std::collections::VecDeque;

use super::sample::{CAPACITY, Places};
use crate::search::tree_errors::{
    bits,
    lanes::{Vector, by_turns},
};

const BLOCK: usize = 512;

type Slice = Vector<u64, 8>;

#[derive(Clone)]
struct Block<T> {
    /// For each place, the entries that hold it.
    slices: Vec<Slice>,
    entries: Vec<(Places, T)>,
}

/// Sets with values, the newest first.
#[derive(Clone)]
pub struct Index<T> {
    blocks: VecDeque<Block<T>>,
}

impl<T> Default for Index<T> {
    fn default() -> Self {
        Self { blocks: VecDeque::new() }
    }
}

impl<T> Block<T> {
    fn mark(&mut self, entry: usize, place: usize) {
        if self.slices.len() <= place {
            self.slices.resize((place + 16).min(CAPACITY), Slice::splat(0));
        }
        bits::insert(&mut self.slices[place].0, entry);
    }
}

impl<T> Index<T> {
    pub fn insert(&mut self, set: Places, value: T) {
        if self.blocks.front().is_none_or(|block| block.entries.len() == BLOCK) {
            self.blocks.push_front(Block { slices: Vec::new(), entries: Vec::new() });
        }
        let block = &mut self.blocks[0];
        set.iter().for_each(|place| block.mark(block.entries.len(), place));
        block.entries.push((set, value));
    }

    /// Forgets at least the older half, and returns the number of entries left.
    pub fn halve(&mut self) -> usize {
        self.blocks.truncate(self.blocks.len() / 2);
        self.blocks.iter().map(|block| block.entries.len()).sum()
    }

    /// Adds `place` to the sets whose values `holds` accepts.
    pub fn extend_sets(&mut self, place: usize, holds: impl Fn(&T) -> bool) {
        for block in &mut self.blocks {
            for entry in 0..block.entries.len() {
                if holds(&block.entries[entry].1) {
                    block.entries[entry].0 |= Places::one(place);
                    block.mark(entry, place);
                }
            }
        }
    }

    /// A recent entry that has fewer than `LEVELS` of `places`, which are in increasing order, and that `suits`.
    #[inline(always)]
    pub fn find<const LEVELS: usize>(
        &self,
        places: &[u8],
        mut suits: impl FnMut(&(Places, T)) -> bool,
    ) -> Option<&(Places, T)> {
        'blocks: for block in &self.blocks {
            // The entries that have more than 0, 1, … of the places.
            let mut above = [Slice::splat(0); LEVELS];
            for places in places.chunks(16) {
                for &place in places {
                    by_turns();
                    let Some(&slice) = block.slices.get(usize::from(place)) else { break };
                    for level in (1..LEVELS).rev() {
                        by_turns();
                        above[level] =
                            above[level].zip(above[level - 1].zip(slice, |a, b| a & b), |a, b| a | b);
                    }
                    above[0] = above[0].zip(slice, |a, b| a | b);
                }
                if above[LEVELS - 1].0.iter().fold(u64::MAX, |all, word| all & word) == u64::MAX {
                    continue 'blocks;
                }
            }
            let few = above[LEVELS - 1].0.map(|word| !word);
            for entry in bits::members(&few) {
                let Some(entry) = block.entries.get(entry) else { break };
                if suits(entry) {
                    return Some(entry);
                }
            }
        }
        None
    }
}
