//! Rows that are equal, or differ in one binary feature.

use rustc_hash::FxHashMap;

use super::{Rng, RowSet, Table, row_bits::RowBits};

const WORD: usize = usize::BITS as usize;

/// Finds the rows at distance 0 or 1 from a row, by a hash that one flipped bit changes cheaply.
pub struct Neighbours {
    bits: RowBits,
    hashes: Vec<u64>,
    /// The last row with each hash, and for each row the one before it.
    last: FxHashMap<u64, usize>,
    before: Vec<Option<usize>>,
}

fn word_hash(at: usize, word: usize) -> u64 {
    Rng::new(Rng::new(at as u64).bits() ^ word as u64).bits()
}

impl Neighbours {
    /// Indexes `rows` rows whose feature `f` is 1 on `features[f]`.
    pub fn new(rows: usize, features: &[&RowSet]) -> Self {
        let bits = RowBits::new(rows, features);
        let hash =
            |row| bits.row(row).iter().enumerate().fold(0, |hash, (at, &word)| hash ^ word_hash(at, word));
        let hashes: Vec<u64> = (0..rows).map(hash).collect();
        let mut last = FxHashMap::default();
        let before = hashes.iter().enumerate().map(|(row, &hash)| last.insert(hash, row)).collect();
        Self { bits, hashes, last, before }
    }

    /// The rows that are `row` with `feature` flipped, last first.
    pub fn flipping(&self, row: usize, feature: usize) -> impl Iterator<Item = usize> {
        let (at, words) = (feature / WORD, self.bits.row(row));
        let flipped = words[at] ^ 1 << (feature % WORD);
        let hash = self.hashes[row] ^ word_hash(at, words[at]) ^ word_hash(at, flipped);
        std::iter::successors(self.last.get(&hash).copied(), |&other| self.before[other]).filter(
            move |&other| {
                let theirs = self.bits.row(other);
                theirs[at] == flipped && theirs[..at] == words[..at] && theirs[at + 1..] == words[at + 1..]
            },
        )
    }
}

impl Table {
    /// For each row, the first row that is equal to it in every column.
    pub fn first_equal_rows(&self) -> Vec<usize> {
        let narrow: Vec<&RowSet> = self.columns().iter().filter_map(|column| column.ones()).collect();
        let (bits, mut seen) = (RowBits::new(self.rows(), &narrow), FxHashMap::default());
        let mut first: Vec<usize> =
            (0..self.rows()).map(|row| *seen.entry(bits.row(row)).or_insert(row)).collect();
        let mut groups = seen.len();
        for column in self.columns().iter().filter(|column| column.ones().is_none()) {
            if groups == self.rows() {
                break;
            }
            let mut seen = FxHashMap::default();
            for (row, first) in first.iter_mut().enumerate() {
                *first = *seen.entry((*first, column.code(row))).or_insert(row);
            }
            groups = seen.len();
        }
        first
    }
}
