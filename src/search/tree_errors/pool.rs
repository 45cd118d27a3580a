//! Lower bounds from similar sets.
//!
//! A tree's regret on a known set is at most its regret on another, plus the stakes of the known
//! set's points that the other lacks.

use super::{
    data::Data,
    fact::{Cost, ERROR, cost, regret_of},
    lanes::{Vector, by_turns},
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
    /// The leaves in their costs.
    leaves: Vec<Vector<i64, LANES>>,
    next: usize,
    /// The regret that each set proves for the one asked about.
    regrets: Vec<Vector<i64, LANES>>,
}

impl Pool {
    pub fn clear(&mut self) {
        self.blocks.clear();
        self.leaves.clear();
        self.next = 0;
    }

    #[inline]
    pub fn add(&mut self, set: &[u64], cost: Cost) {
        let stride = set.len() + 1;
        let at =
            if self.next < LANES || self.next < SETS && self.next * stride < WORDS { self.next } else { 0 };
        self.next = at + 1;
        if at / LANES == self.leaves.len() {
            self.leaves.push(Vector::splat(0));
            self.blocks.resize(self.leaves.len() * stride, Vector::splat(-1));
        }
        self.leaves[at / LANES].0[at % LANES] = (cost % ERROR) as i64;
        let block = &mut self.blocks[at / LANES * stride..][..stride];
        block[0].0[at % LANES] = regret_of(cost) as i64;
        block[1..].iter_mut().zip(set).for_each(|(words, &word)| words.0[at % LANES] = word as i64);
    }

    /// Operations in one call of [`Self::bound`].
    pub fn work(&self) -> usize {
        self.blocks.len()
    }

    /// The best lower bound for `set`, if it is above `least`.
    #[inline(always)]
    pub fn bound(&mut self, data: &Data, set: &[u64], least: Cost) -> Cost {
        self.regrets.clear();
        let mut most = Vector::splat(-1);
        for block in self.blocks.chunks_exact(set.len() + 1) {
            let mut regrets = block[0];
            for (bit, having) in &data.stake_bits {
                let mut missing = Vector::splat(0);
                for ((words, set), having) in block[1..].iter().zip(set).zip(having) {
                    by_turns();
                    missing = missing
                        .zip(*words, |sum, word| sum + i64::from((word as u64 & having & !set).count_ones()));
                }
                regrets = regrets.zip(missing, |left, missing| left - (missing << bit));
            }
            most = most.zip(regrets, i64::max);
            self.regrets.push(regrets);
        }
        let most = most.0.into_iter().fold(-1, i64::max);
        if most < regret_of(least) as i64 {
            return least;
        }
        let mut leaves = Vector::splat(0);
        for (regrets, theirs) in self.regrets.iter().zip(&self.leaves) {
            by_turns();
            leaves = leaves.zip(
                regrets.zip(*theirs, |regret, leaves| if regret == most { leaves } else { 0 }),
                i64::max,
            );
        }
        least.max(cost(most as u64, leaves.0.into_iter().fold(0, i64::max) as u64))
    }
}
