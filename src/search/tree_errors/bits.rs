//! Sets of points as bare words, and the choice of vector instructions.

use std::{iter::Zip, slice::Iter};

/// Compiles a function once for each level of vector instructions, and picks one at run time.
macro_rules! vectorised {
    ($function:item) => {
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512bw+avx512dq+avx512vl+avx512vpopcntdq+bmi1+bmi2+popcnt",
            "x86_64+avx2+bmi1+bmi2+popcnt",
        ))]
        $function
    };
}
pub(super) use vectorised;

/// The positions of the bits of `word`.
#[inline(always)]
pub fn bits_of(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}

/// The members of `set`, in increasing order.
#[inline(always)]
pub fn members(set: &[u64]) -> impl Iterator<Item = usize> {
    common(set, set)
}

/// The members of both sets, in increasing order.
#[inline(always)]
pub fn common(a: &[u64], b: &[u64]) -> impl Iterator<Item = usize> {
    Common { words: a.iter().zip(b), word: 0, end: 0 }
}

/// Written out so that it is always inlined, and so compiled for the caller's instructions.
struct Common<'a, 'b> {
    words: Zip<Iter<'a, u64>, Iter<'b, u64>>,
    word: u64,
    end: usize,
}

impl Iterator for Common<'_, '_> {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        while self.word == 0 {
            let (a, b) = self.words.next()?;
            (self.word, self.end) = (a & b, self.end + 64);
        }
        let bit = self.word.trailing_zeros() as usize;
        self.word &= self.word - 1;
        Some(self.end - 64 + bit)
    }
}

/// Whether `set` has members both in and out of `mask`.
#[inline(always)]
pub fn splits(set: &[u64], mask: &[u64]) -> bool {
    let (inside, outside) = set.iter().zip(mask).fold((0, 0), |(i, o), (s, m)| (i | s & m, o | s & !m));
    inside != 0 && outside != 0
}

/// The number of members of both sets.
#[inline(always)]
pub fn count_common(a: &[u64], b: &[u64]) -> u64 {
    a.iter().zip(b).map(|(a, b)| u64::from((a & b).count_ones())).sum()
}

/// The number of members.
#[inline(always)]
pub fn count(set: &[u64]) -> usize {
    set.iter().map(|word| word.count_ones() as usize).sum()
}

#[inline(always)]
pub fn contains(set: &[u64], point: usize) -> bool {
    set[point / 64] >> (point % 64) & 1 == 1
}

#[inline(always)]
pub fn insert(set: &mut [u64], point: usize) {
    set[point / 64] |= 1 << (point % 64);
}

/// The set of `points`, all of which are below `universe`.
pub fn collect(universe: usize, points: impl IntoIterator<Item = usize>) -> Vec<u64> {
    let mut set = vec![0; universe.div_ceil(64)];
    points.into_iter().for_each(|point| insert(&mut set, point));
    set
}
