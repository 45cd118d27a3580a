//! Rows against literals, as a bit matrix in which many literals are weighed at once.

use super::{
    bits::{self, Squeeze},
    lanes::{LANES, Lanes},
};

#[derive(Default)]
pub struct Matrix {
    /// The rows' numbers in the table.
    pub rows: Vec<u32>,
    /// Slots for literals, a multiple of 64.
    slots: usize,
    /// Word `w` of the rows that slot `s` excludes is at `w * slots + s`.
    excluded: Vec<u64>,
    /// Binary digits in a weight.
    digits: usize,
    /// Word `w` of the rows whose weight has digit `d` is at `w * digits + d`.
    weights: Vec<u64>,
}

/// Live rows that share a word and a binary digit of their weights.
#[derive(Clone, Copy)]
pub struct Term {
    offset: usize,
    rows: u64,
    digit: u32,
}

impl Matrix {
    /// Rows of these weights, none of them excluded yet.
    pub fn new(slots: usize, rows: Vec<u32>, row_weights: &[u64]) -> Self {
        let words = bits::words_for(row_weights.len());
        let digits = row_weights.iter().max().map_or(0, |most| most.ilog2() as usize + 1);
        let mut weights = vec![0; words * digits];
        for (row, &weight) in row_weights.iter().enumerate() {
            bits::ones(0, weight).for_each(|digit| weights[row / 64 * digits + digit] |= 1 << (row % 64));
        }
        Self { rows, slots, excluded: vec![0; words * slots], digits, weights }
    }

    /// For each slot, the rows that it excludes among those of one word.
    pub fn word_mut(&mut self, word: usize) -> &mut [u64] {
        &mut self.excluded[word * self.slots..][..self.slots]
    }

    /// The `live` rows that `slot` excludes.
    pub fn excluded_by(&self, slot: usize, live: &[u64]) -> impl Iterator<Item = usize> {
        let words = live.iter().enumerate();
        words.flat_map(move |(word, live)| bits::ones(word, live & self.excluded[word * self.slots + slot]))
    }

    /// The work of weighing all slots on all rows.
    pub fn weighing_cost(&self) -> usize {
        self.excluded.len() * self.digits / 16 + 10 * self.weights.len()
    }

    pub fn bytes(&self) -> usize {
        8 * (self.excluded.len() + self.weights.len())
    }

    /// Removes from `live` the rows that `slot` excludes.
    #[inline(always)]
    pub fn apply(&self, slot: usize, live: &mut [u64]) {
        for (word, live) in live.iter_mut().enumerate() {
            *live &= !self.excluded[word * self.slots + slot];
        }
    }

    /// Splits `live` into `terms`, and returns its weight.
    #[inline(always)]
    pub fn weigh(&self, live: &[u64], terms: &mut Vec<Term>) -> u64 {
        terms.clear();
        let mut total = 0;
        for (word, &live) in live.iter().enumerate() {
            for digit in 0..self.digits {
                let rows = live & self.weights[word * self.digits + digit];
                total += u64::from(rows.count_ones()) << digit;
                if rows != 0 {
                    terms.push(Term { offset: word * self.slots, rows, digit: digit as u32 });
                }
            }
        }
        total
    }

    /// Writes the weight that each slot of word `group` excludes. Returns the slots that exclude at
    /// most `slack`, and those that exclude nothing.
    #[inline(always)]
    pub fn losses<L: Lanes>(
        &self,
        lanes: L,
        terms: &[Term],
        group: usize,
        slack: u64,
        out: &mut [u64],
    ) -> [u64; 2] {
        let mut sums = [lanes.splat(0); 64 / LANES];
        for term in terms {
            let (excluded, rows) = (&self.excluded[term.offset + 64 * group..][..64], lanes.splat(term.rows));
            for (block, sum) in sums.iter_mut().enumerate() {
                let count = lanes.count_ones(lanes.and(lanes.load(excluded, LANES * block), rows));
                *sum = lanes.add(*sum, if self.digits == 1 { count } else { lanes.shift(count, term.digit) });
            }
        }
        let (out, mut cheap, mut free) = (&mut out[64 * group..][..64], 0, 0);
        for (block, sum) in sums.into_iter().enumerate() {
            lanes.store(out, LANES * block, sum);
            cheap |= u64::from(lanes.at_most(sum, lanes.splat(slack))) << (LANES * block);
            free |= u64::from(lanes.zeros(sum)) << (LANES * block);
        }
        [cheap, free]
    }

    /// Becomes the `live` rows of `source`, with no gaps between them.
    #[inline(always)]
    pub fn gather(&mut self, source: &Self, live: &[u64]) {
        (self.slots, self.digits) = (source.slots, source.digits);
        self.rows.clear();
        for (word, &mask) in live.iter().enumerate() {
            self.rows.extend(bits::ones(word, mask).map(|row| source.rows[row]));
        }
        gather_columns(&mut self.excluded, &source.excluded, source.slots, live);
        gather_columns(&mut self.weights, &source.weights, source.digits, live);
    }
}

#[inline(always)]
fn gather_columns(target: &mut Vec<u64>, source: &[u64], columns: usize, live: &[u64]) {
    target.clear();
    target.resize((bits::count(live) / 64 + 2) * columns, 0);
    let mut filled = 0;
    for (word, &mask) in live.iter().enumerate().filter(|&(_, &mask)| mask != 0) {
        let (squeeze, offset) = (Squeeze::new(mask), filled % 64);
        let (low, high) = target[filled / 64 * columns..].split_at_mut(columns);
        for ((low, high), &bits) in low.iter_mut().zip(high).zip(&source[word * columns..]) {
            let bits = squeeze.apply(bits);
            *low |= bits << offset;
            *high = bits >> 1 >> (63 - offset);
        }
        filled += mask.count_ones() as usize;
    }
}
