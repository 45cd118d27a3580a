//! Bounding boxes as vectors of ranks, so that one instruction compares many features.

use std::ops::{Add, Not, Sub};

/// A value's position among those that the sample has in one feature.
pub trait Rank:
    Copy + Ord + Default + Not<Output = Self> + Add<Output = Self> + Sub<Output = Self> + Send + Sync
{
    fn new(rank: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! impl_rank {
    ($($rank:ty),*) => {$(
        impl Rank for $rank {
            #[inline(always)]
            fn new(rank: usize) -> Self {
                rank as Self
            }

            #[inline(always)]
            fn index(self) -> usize {
                self as usize
            }
        }
    )*};
}
impl_rank!(u8, u32);

/// Lanes in a block.
pub const LANES: usize = 64;
/// Features in a block. Each has a lane for its rank and, this far on, one for the rank's complement.
pub const FEATURES: usize = LANES / 2;

/// One vector's worth of lanes. The lane-wise maximum over some rows is their bounding box.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Block<K>(pub [K; LANES]);

impl<K: Rank> Block<K> {
    /// The box of no rows.
    #[inline(always)]
    pub fn lowest() -> Self {
        Self([K::default(); LANES])
    }

    #[inline(always)]
    pub fn highest() -> Self {
        Self([!K::default(); LANES])
    }

    /// Rank 0 in every feature: the value of all rows in lanes that are not yet in use.
    pub fn origin() -> Self {
        let mut origin = Self::lowest();
        origin.0[FEATURES..].fill(!K::default());
        origin
    }

    pub fn set(&mut self, feature: usize, rank: K) {
        (self.0[feature], self.0[feature + FEATURES]) = (rank, !rank);
    }

    #[inline(always)]
    pub fn min(&self, other: &Self) -> Self {
        self.zip(other, K::min)
    }

    #[inline(always)]
    pub fn max(&self, other: &Self) -> Self {
        self.zip(other, K::max)
    }

    #[inline(always)]
    pub fn lower(&mut self, other: &Self) {
        *self = self.min(other);
    }

    #[inline(always)]
    pub fn raise(&mut self, other: &Self) {
        *self = self.max(other);
    }

    #[inline(always)]
    fn zip(mut self, other: &Self, pick: impl Fn(K, K) -> K) -> Self {
        for lane in 0..LANES {
            self.0[lane] = pick(self.0[lane], other.0[lane]);
        }
        self
    }

    /// Where each box starts, given where it ends: the complement of the opposite lane.
    #[inline(always)]
    pub fn starts(&self) -> Self {
        let mut starts = *self;
        for lane in 0..FEATURES {
            (starts.0[lane], starts.0[lane + FEATURES]) = (!self.0[lane + FEATURES], !self.0[lane]);
        }
        starts
    }

    /// A bit for each lane in which this block is the greater.
    #[inline(always)]
    pub fn above(&self, other: &Self) -> u64 {
        let mut flags = [0; LANES];
        for (lane, flag) in flags.iter_mut().enumerate() {
            *flag = if self.0[lane] > other.0[lane] { u8::MAX } else { 0 };
        }
        let mut lanes = 0;
        for (at, &flags) in flags.as_chunks().0.iter().enumerate() {
            lanes |= u64::from(top_bits(flags)) << (16 * at);
        }
        lanes
    }

    /// Lowers this block to each of `boxes` that `picks` names.
    #[inline(always)]
    pub fn lower_to(&mut self, boxes: &[Self], picks: &[u32]) {
        for first in (0..picks.len()).step_by(4) {
            // Repeating the last pick is harmless, and spares a second loop.
            let pick = |at: usize| &boxes[picks[(first + at).min(picks.len() - 1)] as usize];
            self.lower(&pick(0).min(pick(1)).min(&pick(2).min(pick(3))));
        }
    }
}

/// The top bit of each byte.
#[inline(always)]
fn top_bits(bytes: [u8; 16]) -> u16 {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::x86_64::{_mm_loadu_si128, _mm_movemask_epi8};
        // SAFETY: 16 bytes are read, and every x86-64 has SSE2. The compiler does not find this
        // instruction by itself, and the search is a fifth slower without it.
        unsafe { _mm_movemask_epi8(_mm_loadu_si128(bytes.as_ptr().cast())) as u16 }
    }
    #[cfg(not(target_arch = "x86_64"))]
    (0..16).fold(0, |bits, at| bits | u16::from(bytes[at] >> 7) << at)
}

/// The value in one lane of a run of blocks.
#[inline(always)]
pub fn at<K: Rank>(blocks: &[Block<K>], lane: usize) -> K {
    blocks[lane / LANES].0[lane % LANES]
}

/// Many boxes: for each block, that block of every box.
pub struct Boxes<K>(pub Vec<Vec<Block<K>>>);

impl<K: Rank> Boxes<K> {
    pub fn new() -> Self {
        Self(vec![Vec::new()])
    }

    /// Makes room for a new value in each feature, at the rank that `new` gives it.
    /// For a feature with no new value, that is the highest rank, which no box has yet.
    pub fn make_room(&mut self, new: &[Block<K>]) {
        while self.0.len() < new.len() {
            self.0.push(vec![Block::origin(); self.0[0].len()]);
        }
        for (boxes, new) in self.0.iter_mut().zip(new) {
            if new.0[..FEATURES] != Block::highest().0[..FEATURES] {
                shift(boxes, *new);
            }
        }
    }
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn shift<K: Rank>(boxes: &mut [Block<K>], new: Block<K>) {
    for Block(lanes) in boxes {
        for lane in 0..FEATURES {
            let (up, down) = (lanes[lane], lanes[lane + FEATURES]);
            lanes[lane] = up + K::new((up >= new.0[lane]).into());
            lanes[lane + FEATURES] = down - K::new((!down >= new.0[lane]).into());
        }
    }
}
