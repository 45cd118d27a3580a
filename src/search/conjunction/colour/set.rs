//! Sets of rows whose size is fixed when compiling, so that they stay in registers.

use crate::search::conjunction::{
    bits,
    lanes::{LANES, Lanes},
};

/// At most `512 * B` rows, with `B <= 8`.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Set<const B: usize>([[u64; LANES]; B]);

/// Defines methods that combine two sets as the method of that name combines two vectors.
macro_rules! blockwise {
    ($($name:ident),*) => {$(
        #[inline(always)]
        pub fn $name<L: Lanes>(mut self, lanes: L, other: &Self) -> Self {
            for (a, b) in self.0.iter_mut().zip(&other.0) {
                *a = lanes.unpack(lanes.$name(lanes.pack(*a), lanes.pack(*b)));
            }
            self
        }
    )*};
}

impl<const B: usize> Set<B> {
    pub const EMPTY: Self = Self([[0; LANES]; B]);

    blockwise!(and, or, without);

    pub fn of(rows: impl Iterator<Item = usize>) -> Self {
        let mut set = Self::EMPTY;
        rows.for_each(|row| bits::insert(set.0.as_flattened_mut(), row));
        set
    }

    #[inline(always)]
    fn word(&self, word: usize) -> u64 {
        self.0.as_flattened()[word]
    }

    /// Removes `row` without a trip through memory, which would stall the next load of the set.
    #[inline(always)]
    pub fn remove<L: Lanes>(&mut self, lanes: L, row: usize) {
        for (at, block) in self.0.iter_mut().enumerate() {
            let lane = (1u64 << (row / 64) >> (LANES * at)) as u8;
            let words = lanes.pack(*block);
            *block =
                lanes.unpack(lanes.select(lane, lanes.without(words, lanes.splat(1 << (row % 64))), words));
        }
    }

    /// A bit for each word that is not zero.
    #[inline(always)]
    fn occupied<L: Lanes>(&self, lanes: L) -> u64 {
        let mut occupied = 0;
        for (at, block) in self.0.iter().enumerate() {
            occupied |= u64::from(lanes.nonzeros(lanes.pack(*block))) << (LANES * at);
        }
        occupied
    }

    #[inline(always)]
    pub fn is_empty<L: Lanes>(&self, lanes: L) -> bool {
        self.occupied(lanes) == 0
    }

    #[inline(always)]
    pub fn count<L: Lanes>(&self, lanes: L) -> usize {
        let mut sums = lanes.splat(0);
        for block in self.0 {
            sums = lanes.add(sums, lanes.count_ones(lanes.pack(block)));
        }
        lanes.unpack(sums).iter().sum::<u64>() as usize
    }

    #[inline(always)]
    pub fn first<L: Lanes>(self, lanes: L) -> Option<usize> {
        let word = bits::ones(0, self.occupied(lanes)).next()?;
        Some(64 * word + self.word(word).trailing_zeros() as usize)
    }

    #[inline(always)]
    pub fn for_each<L: Lanes>(&self, lanes: L, mut visit: impl FnMut(usize)) {
        for word in bits::ones(0, self.occupied(lanes)) {
            for row in bits::ones(word, self.word(word)) {
                visit(row);
            }
        }
    }
}
