//! Sets of sampled rows, in the narrowest form that holds the sample.

use std::hash::Hash;

use super::boxes::Rank;

/// A set of positions in the sample.
pub trait Rows: Clone + Default + Eq + Hash + AsRef<[u64]> + AsMut<[u64]> + Send + Sync {
    /// Wide enough for as many values as the set has room for.
    type Rank: Rank;

    /// The empty set of `words` words.
    fn none(words: usize) -> Self;

    #[inline(always)]
    fn insert(&mut self, row: usize) {
        self.as_mut()[row / 64] |= 1 << (row % 64);
    }

    #[inline(always)]
    fn combine(&self, other: &Self, with: impl Fn(u64, u64) -> u64) -> Self {
        let mut result = self.clone();
        result.as_mut().iter_mut().zip(other.as_ref()).for_each(|(a, &b)| *a = with(*a, b));
        result
    }

    #[inline(always)]
    fn and(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & b)
    }

    #[inline(always)]
    fn or(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a | b)
    }

    #[inline(always)]
    fn minus(&self, other: &Self) -> Self {
        self.combine(other, |a, b| a & !b)
    }

    #[inline(always)]
    fn within(&self, other: &Self) -> bool {
        self.as_ref().iter().zip(other.as_ref()).fold(0, |outside, (a, b)| outside | a & !b) == 0
    }

    #[inline(always)]
    fn count(&self) -> u32 {
        self.as_ref().iter().map(|word| word.count_ones()).sum()
    }

    #[inline(always)]
    fn first(&self) -> Option<usize> {
        let at = self.as_ref().iter().position(|&word| word != 0)?;
        Some(64 * at + self.as_ref()[at].trailing_zeros() as usize)
    }

    #[inline(always)]
    fn for_each(&self, mut visit: impl FnMut(usize)) {
        for (at, &word) in self.as_ref().iter().enumerate() {
            for bit in ones(word) {
                visit(64 * at + bit);
            }
        }
    }

    /// The same rows in a set of `words` words.
    fn widen<Wide: Rows>(&self, words: usize) -> Wide {
        let mut wide = Wide::none(words);
        wide.as_mut()[..self.as_ref().len()].copy_from_slice(self.as_ref());
        wide
    }
}

/// For samples of up to 256 rows.
impl<const WORDS: usize> Rows for [u64; WORDS]
where
    Self: Default,
{
    type Rank = u8;

    fn none(_: usize) -> Self {
        [0; WORDS]
    }
}

/// For samples of any size.
impl Rows for Box<[u64]> {
    type Rank = u32;

    fn none(words: usize) -> Self {
        vec![0; words].into()
    }
}

/// The positions of the bits set in `word`.
#[inline(always)]
pub fn ones(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}
