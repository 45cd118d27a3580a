//! Rows of class 0 as clauses: for each, the slots of its own literals.

use super::{
    bits,
    lanes::{LANES, Lanes},
};

/// Planes of equal length: one for each word of slots, then the row numbers, then the weights.
#[derive(Default)]
pub struct Clauses {
    count: usize,
    words: usize,
    stride: usize,
    planes: Vec<u64>,
}

impl Clauses {
    /// Empty clauses for `rows`, given with their weights.
    pub fn new(words: usize, rows: impl ExactSizeIterator<Item = (u32, u64)>) -> Self {
        let mut clauses = Self::default();
        clauses.reserve(words, rows.len());
        clauses.count = rows.len();
        for (at, (row, weight)) in rows.enumerate() {
            clauses.planes[words * clauses.stride + at] = row.into();
            clauses.planes[(words + 1) * clauses.stride + at] = weight;
        }
        clauses
    }

    #[inline(always)]
    fn reserve(&mut self, words: usize, count: usize) {
        (self.words, self.stride) = (words, count.next_multiple_of(LANES) + LANES);
        if self.planes.len() < (words + 2) * self.stride {
            self.planes.resize((words + 2) * self.stride, 0);
        }
    }

    #[inline]
    pub fn insert(&mut self, clause: usize, slot: Option<usize>) {
        let (at, bit) = (slot.unwrap_or(0), u64::from(slot.is_some()));
        self.planes[at / 64 * self.stride + clause] |= bit << (at % 64);
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.count
    }

    pub fn bytes(&self) -> usize {
        8 * self.planes.len()
    }

    #[inline(always)]
    pub fn row(&self, clause: usize) -> u32 {
        self.planes[self.words * self.stride + clause] as u32
    }

    #[inline(always)]
    pub fn weight(&self, clause: usize) -> u64 {
        self.planes[(self.words + 1) * self.stride + clause]
    }

    /// Calls `visit` with each slot of `clause` that is among `slots`.
    #[inline(always)]
    pub fn for_slots(&self, clause: usize, slots: &[u64], mut visit: impl FnMut(usize)) {
        for (word, slots) in slots.iter().enumerate() {
            for slot in bits::ones(word, self.planes[word * self.stride + clause] & slots) {
                visit(slot);
            }
        }
    }

    /// The first clause of each block, with a bit for each lane that holds a clause.
    #[inline(always)]
    pub fn blocks(&self) -> impl Iterator<Item = (usize, u8)> + use<> {
        let count = self.count;
        (0..count.div_ceil(LANES))
            .map(move |block| (LANES * block, ((1u32 << (count - LANES * block).min(LANES)) - 1) as u8))
    }

    /// The clauses of the block at `at` that have none of `slots`.
    #[inline(always)]
    pub fn missing<L: Lanes>(&self, lanes: L, at: usize, slots: &[u64]) -> u8 {
        let mut common = lanes.splat(0);
        for (word, &slots) in slots.iter().enumerate() {
            let clause = lanes.load(&self.planes, word * self.stride + at);
            common = lanes.or(common, lanes.and(clause, lanes.splat(slots)));
        }
        lanes.zeros(common)
    }

    /// How many of `slots` each clause of the block at `at` has.
    #[inline(always)]
    pub fn sizes<L: Lanes>(&self, lanes: L, at: usize, slots: &[u64]) -> L::Vector {
        let mut sizes = lanes.splat(0);
        for (word, &slots) in slots.iter().enumerate() {
            let clause = lanes.load(&self.planes, word * self.stride + at);
            sizes = lanes.add(sizes, lanes.count_ones(lanes.and(clause, lanes.splat(slots))));
        }
        sizes
    }

    /// How many of `slots` the clauses have in all.
    #[inline(always)]
    pub fn total_size<L: Lanes>(&self, lanes: L, slots: &[u64]) -> u64 {
        let mut sums = lanes.splat(0);
        for (at, held) in self.blocks() {
            sums = lanes.add(sums, lanes.select(held, self.sizes(lanes, at, slots), lanes.splat(0)));
        }
        lanes.unpack(sums).iter().sum()
    }

    /// A clause that has none of `slots`.
    #[inline(always)]
    pub fn find_without<L: Lanes>(&self, lanes: L, slots: &[u64]) -> Option<usize> {
        for (at, held) in self.blocks() {
            let missing = self.missing(lanes, at, slots) & held;
            if missing != 0 {
                return Some(at + missing.trailing_zeros() as usize);
            }
        }
        None
    }

    /// The weight of the clauses that have none of `slots`.
    #[inline(always)]
    pub fn weight_without<L: Lanes>(&self, lanes: L, slots: &[u64]) -> u64 {
        let mut sums = lanes.splat(0);
        for (at, held) in self.blocks() {
            let weights = lanes.load(&self.planes, (self.words + 1) * self.stride + at);
            sums =
                lanes.add(sums, lanes.select(self.missing(lanes, at, slots) & held, weights, lanes.splat(0)));
        }
        lanes.unpack(sums).iter().sum()
    }

    /// Becomes the clauses of `source` that have none of `slots`.
    #[inline(always)]
    pub fn gather<L: Lanes>(&mut self, lanes: L, source: &Self, slots: &[u64]) {
        self.reserve(source.words, source.count);
        let (planes, stride, mut count) = (self.planes.as_mut_slice(), self.stride, 0);
        for (at, held) in source.blocks() {
            let kept = source.missing(lanes, at, slots) & held;
            for plane in 0..slots.len() + 2 {
                let words = lanes.load(&source.planes, plane * source.stride + at);
                lanes.store(planes, plane * stride + count, lanes.compress(kept, words));
            }
            count += kept.count_ones() as usize;
        }
        self.count = count;
    }
}
