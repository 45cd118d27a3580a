//! Sets of small numbers, as slices of words.

/// Words needed for `count` bits.
pub fn words_for(count: usize) -> usize {
    count.div_ceil(64)
}

#[inline(always)]
pub fn insert(set: &mut [u64], at: usize) {
    set[at / 64] |= 1 << (at % 64);
}

#[inline(always)]
pub fn remove(set: &mut [u64], at: usize) {
    set[at / 64] &= !(1 << (at % 64));
}

#[inline(always)]
pub fn count(set: &[u64]) -> usize {
    set.iter().map(|word| word.count_ones() as usize).sum()
}

/// Makes `set` hold `0..count`, in as few words as possible.
pub fn fill(set: &mut Vec<u64>, count: usize) {
    set.clear();
    set.extend((0..count).step_by(64).map(|start| u64::MAX >> (64 - (count - start).min(64))));
}

/// The members of the word at `index` of a set.
#[inline(always)]
pub fn ones(index: usize, mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize)?;
        word &= word - 1;
        Some(64 * index + bit)
    })
}

/// The members of a set, in order.
#[inline(always)]
pub fn members(set: &[u64]) -> impl Iterator<Item = usize> {
    set.iter().enumerate().flat_map(|(index, &word)| ones(index, word))
}

/// Moves the bits under one mask to the low end of any word, in six shifts that vectorise
/// (Warren, Hacker's Delight, section 7-4).
pub struct Squeeze {
    mask: u64,
    moves: [u64; 6],
}

impl Squeeze {
    #[inline(always)]
    pub fn new(mask: u64) -> Self {
        let (mut moves, mut placed, mut gaps) = ([0; 6], mask, !mask << 1);
        for (step, moved) in moves.iter_mut().enumerate() {
            let odd = (0..6).fold(gaps, |parity, doubling| parity ^ parity << (1 << doubling));
            *moved = odd & placed;
            placed = placed ^ *moved | *moved >> (1 << step);
            gaps &= !odd;
        }
        Self { mask, moves }
    }

    #[inline(always)]
    pub fn apply(&self, word: u64) -> u64 {
        let mut word = word & self.mask;
        for (step, moved) in self.moves.iter().enumerate() {
            word = word & !moved | (word & moved) >> (1 << step);
        }
        word
    }
}
