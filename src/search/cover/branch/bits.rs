//! Sets of vertices in a fixed number of words.

use std::ops::{BitAnd, BitOr, Sub};

#[derive(Clone, Copy)]
pub struct Bits<const W: usize>([u64; W]);

impl<const W: usize> Bits<W> {
    pub const EMPTY: Self = Self([0; W]);

    pub fn of(vertices: impl IntoIterator<Item = usize>) -> Self {
        let mut set = Self::EMPTY;
        vertices.into_iter().for_each(|v| set.0[v / 64] |= 1 << (v % 64));
        set
    }

    /// Built word by word, so that the set can stay in a vector register.
    #[inline(always)]
    pub fn single(v: usize) -> Self {
        let mut set = Self::EMPTY;
        for (at, word) in set.0.iter_mut().enumerate() {
            *word = 1u64.unbounded_shl(v.wrapping_sub(64 * at) as u32);
        }
        set
    }

    #[inline(always)]
    pub fn with(self, v: usize) -> Self {
        self | Self::single(v)
    }

    #[inline(always)]
    pub fn without(self, v: usize) -> Self {
        self - Self::single(v)
    }

    #[inline(always)]
    pub fn has(&self, v: usize) -> bool {
        self.0[v / 64 % W] >> (v % 64) & 1 == 1
    }

    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0.iter().fold(0, |any, word| any | word) == 0
    }

    #[inline(always)]
    pub fn len(self) -> usize {
        self.0.iter().map(|word| word.count_ones() as usize).sum()
    }

    #[inline(always)]
    pub fn first(self) -> Option<usize> {
        self.into_iter().next()
    }

    #[inline(always)]
    fn zip(mut self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        for at in 0..W {
            self.0[at] = combine(self.0[at], other.0[at]);
        }
        self
    }
}

macro_rules! operator {
    ($name:ident, $method:ident, $combine:expr) => {
        impl<const W: usize> $name for Bits<W> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                self.zip(other, $combine)
            }
        }
    };
}
operator!(BitAnd, bitand, |a, b| a & b);
operator!(BitOr, bitor, |a, b| a | b);
operator!(Sub, sub, |a, b| a & !b);

/// The vertices in increasing order. A mask of the words that are not zero spares a branch for each word.
pub struct Ones<const W: usize> {
    words: [u64; W],
    occupied: u64,
}

impl<const W: usize> IntoIterator for Bits<W> {
    type Item = usize;
    type IntoIter = Ones<W>;

    #[inline(always)]
    fn into_iter(self) -> Ones<W> {
        let mut occupied = 0;
        for at in 0..W {
            occupied |= u64::from(self.0[at] != 0) << at;
        }
        Ones { words: self.0, occupied }
    }
}

impl<const W: usize> Iterator for Ones<W> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.occupied == 0 {
            return None;
        }
        let at = self.occupied.trailing_zeros() as usize % W;
        let word = self.words[at];
        self.words[at] = word & word.wrapping_sub(1);
        self.occupied &= self.occupied - u64::from(self.words[at] == 0);
        Some(64 * at + word.trailing_zeros() as usize % 64)
    }
}
