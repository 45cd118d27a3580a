//! Some rows of one class, with a bitset for each literal that is asked about.

use std::array::from_fn;

use rustc_hash::FxHashMap;

use super::claim::Claim;

/// 512 rows. Whole blocks let the compiler use vector instructions.
pub type Block = [u64; 8];

#[inline(always)]
pub fn and(a: &Block, b: &Block) -> Block {
    from_fn(|word| a[word] & b[word])
}

#[inline(always)]
pub fn holds(set: &[Block], at: usize) -> bool {
    set.as_flattened()[at / 64] >> (at % 64) & 1 == 1
}

#[inline(always)]
pub fn count(block: Block) -> u64 {
    block.iter().map(|word| u64::from(word.count_ones())).sum()
}

/// The positions in `rows` that `keep` accepts.
#[inline(always)]
pub fn blocks(rows: &[usize], keep: impl Fn(usize) -> bool) -> impl Iterator<Item = Block> {
    rows.chunks(512).map(move |rows| {
        let mut block = [0; 8];
        for (word, rows) in block.iter_mut().zip(rows.chunks(64)) {
            *word = rows.iter().rev().fold(0, |word, &row| word << 1 | u64::from(keep(row)));
        }
        block
    })
}

pub struct View {
    pub rows: Vec<usize>,
    /// For each binary digit in use, the rows whose weight has it.
    digits: Vec<(u32, Vec<Block>)>,
    /// Where the rows of each literal start in `cache`: in a list for the first literals, which is faster.
    listed: Vec<Option<usize>>,
    hashed: FxHashMap<usize, usize>,
    /// Cells read from the table since this was last reset.
    pub read: usize,
    cache: Vec<Block>,
}

impl View {
    pub fn new(claim: &Claim, rows: Vec<usize>) -> Self {
        let weights = claim.table.weights();
        let used = rows.iter().fold(0, |used, &row| used | weights[row]);
        let digits = (0..64).filter(|digit| used >> digit & 1 == 1);
        let digits = digits
            .map(|digit| (digit, blocks(&rows, |row| weights[row] >> digit & 1 == 1).collect()))
            .collect();
        let listed = vec![None; claim.literals().min(2048)];
        Self { rows, digits, listed, hashed: FxHashMap::default(), read: 0, cache: Vec::new() }
    }

    pub fn all(&self) -> Vec<Block> {
        blocks(&self.rows, |_| true).collect()
    }

    /// The rows of `set`.
    pub fn list(&self, set: &[Block]) -> Vec<usize> {
        (0..self.rows.len()).filter(|&at| holds(set, at)).map(|at| self.rows[at]).collect()
    }

    /// Where the rows on which `literal` is true start in the cache.
    #[inline(always)]
    fn start(&mut self, claim: &Claim, literal: usize) -> usize {
        let known = self.listed.get(literal).copied().unwrap_or_else(|| self.hashed.get(&literal).copied());
        known.unwrap_or_else(|| self.compute(claim, literal))
    }

    fn compute(&mut self, claim: &Claim, literal: usize) -> usize {
        if size_of_val(self.cache.as_slice()) > claim.memory_share() / 32 {
            self.cache.clear();
            self.listed.fill(None);
            self.hashed.clear();
        }
        let (start, side) = (self.cache.len(), claim.side(literal));
        match self.listed.get_mut(literal) {
            Some(entry) => *entry = Some(start),
            None => drop(self.hashed.insert(literal, start)),
        }
        self.read += self.rows.len();
        self.cache.extend(blocks(&self.rows, |row| !side.excludes(literal, row)));
        start
    }

    /// Removes from `set` the rows on which `literal` is false.
    #[inline(always)]
    pub fn restrict(&mut self, claim: &Claim, set: &mut [Block], literal: usize) {
        let start = self.start(claim, literal);
        set.iter_mut().zip(&self.cache[start..]).for_each(|(block, passing)| *block = and(block, passing));
    }

    #[inline(always)]
    pub fn weight(&self, set: &[Block]) -> u64 {
        self.weight_of_both(set, set)
    }

    /// The weight of the rows of `set` on which `literal` is true.
    #[inline(always)]
    pub fn weight_with(&mut self, claim: &Claim, set: &[Block], literal: usize) -> u64 {
        let start = self.start(claim, literal);
        self.weight_of_both(set, &self.cache[start..])
    }

    #[inline(always)]
    fn weight_of_both(&self, a: &[Block], b: &[Block]) -> u64 {
        let mut total = 0;
        for (digit, rows) in &self.digits {
            for ((a, b), rows) in a.iter().zip(b).zip(rows) {
                total += count(and(&and(a, b), rows)) << digit;
            }
        }
        total
    }
}
