//! A bit matrix turned from columns to rows, so that rows can be compared a word at a time.

use super::RowSet;

const WORD: usize = usize::BITS as usize;

/// For each row, one bit for each of some sets of rows.
pub struct RowBits {
    width: usize,
    words: Vec<usize>,
}

impl RowBits {
    /// Bit `f` of row `r` says whether `sets[f]` holds `r`.
    pub fn new(rows: usize, sets: &[&RowSet]) -> Self {
        let width = sets.len().div_ceil(WORD);
        let mut words = vec![0; rows * width];
        for (at, sets) in sets.chunks(WORD).enumerate() {
            for start in (0..rows).step_by(WORD) {
                let mut block = [0; WORD];
                block.iter_mut().zip(sets).for_each(|(word, set)| *word = set.as_slice()[start / WORD]);
                if block != [0; WORD] {
                    transpose(&mut block);
                    (start..rows).zip(block).for_each(|(row, word)| words[row * width + at] = word);
                }
            }
        }
        Self { width, words }
    }

    /// The bits of one row.
    pub fn row(&self, row: usize) -> &[usize] {
        &self.words[row * self.width..][..self.width]
    }
}

/// Swaps ever smaller off-diagonal blocks.
fn transpose(block: &mut [usize; WORD]) {
    let (mut step, mut mask) = (WORD / 2, usize::MAX >> (WORD / 2));
    while step > 0 {
        for pair in block.chunks_exact_mut(2 * step) {
            let (upper, lower) = pair.split_at_mut(step);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let swap = (*upper >> step ^ *lower) & mask;
                *upper ^= swap << step;
                *lower ^= swap;
            }
        }
        step /= 2;
        mask ^= mask << step;
    }
}
