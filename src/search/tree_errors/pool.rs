//! Lower bounds from similar sets.
//!
//! A tree's regret on a known set is at most its regret on another, plus the stakes of the known
//! set's points that the other lacks.

use super::{
    bits::vectorised,
    data::Data,
    fact::{Cost, ERROR, regret_of},
    lanes::Vector,
};

const LANES: usize = 8;
/// The most sets in a pool, and the most words. Past that, each new set replaces the oldest.
const SETS: usize = 1024;
const WORDS: usize = 1 << 16;

/// Sets with lower bounds for one shape, stored so that a vector holds one word of several sets.
#[derive(Default)]
pub struct Pool {
    /// For each block of sets, their regrets and then their words.
    blocks: Vec<Vector<i64, LANES>>,
    costs: Vec<Cost>,
    added: usize,
    /// For the set asked about: a word, its missing points whose stake has some bit, and that bit.
    missing: Vec<(usize, i64, u32)>,
}

impl Pool {
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.costs.clear();
        self.added = 0;
    }

    #[inline]
    pub fn add(&mut self, set: &[u64], cost: Cost) {
        let (stride, mut at) = (set.len() + 1, self.added);
        self.added += 1;
        if at < LANES || at < SETS && at * stride < WORDS {
            self.costs.push(cost);
            self.blocks.resize((at / LANES + 1) * stride, Vector::splat(-1));
        } else {
            at %= self.costs.len();
            self.costs[at] = cost;
        }
        let block = &mut self.blocks[at / LANES * stride..][..stride];
        block[0].0[at % LANES] = regret_of(cost) as i64;
        block[1..].iter_mut().zip(set).for_each(|(words, &word)| words.0[at % LANES] = word as i64);
    }

    /// Operations in one call of [`bound`].
    pub fn work(&self) -> usize {
        self.blocks.len()
    }
}

vectorised! {
    /// The best lower bound for `set`, if it is above `least`. All sets are inside `parent`.
    pub fn bound(pool: &mut Pool, data: &Data, parent: &[u64], set: &[u64], least: Cost) -> Cost {
        pool.missing.clear();
        for (bit, having) in &data.stake_bits {
            for (at, ((parent, set), having)) in parent.iter().zip(set).zip(having).enumerate() {
                if parent & having != 0 {
                    pool.missing.push((at + 1, (having & !set) as i64, *bit));
                }
            }
        }
        let mut best = least;
        for (at, block) in pool.blocks.chunks_exact(set.len() + 1).enumerate() {
            let mut regrets = block[0];
            for &(word, missing, bit) in &pool.missing {
                regrets = regrets.zip(block[word], |left, word| left - (i64::from((word & missing).count_ones()) << bit));
            }
            let needed = regret_of(best) as i64;
            if regrets.0.into_iter().fold(-1, i64::max) >= needed {
                for (cost, regret) in pool.costs[at * LANES..].iter().zip(regrets.0) {
                    best = best.max(Cost::from(regret) * ERROR + (cost & (ERROR - 1)));
                }
            }
        }
        best
    }
}
