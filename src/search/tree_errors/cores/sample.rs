//! The few points that the core search works on, and the tests on them.

use std::ops::{BitAnd, BitOr, BitOrAssign, Not};

use crate::search::tree_errors::{
    bits,
    data::{Data, TestId},
    fact::{Meter, Step},
    lanes::{Vector, by_turns},
};

/// The most points in a sample.
pub const CAPACITY: usize = 256;

/// A set of places in the sample.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Places(pub [u64; CAPACITY / 64]);

impl Places {
    #[inline(always)]
    pub fn one(place: usize) -> Self {
        Self(std::array::from_fn(|word| u64::from(word == place / 64) << (place % 64)))
    }

    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        bits::members(&self.0)
    }
}

impl BitAnd for Places {
    type Output = Self;

    #[inline(always)]
    fn bitand(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] & other.0[word]))
    }
}

impl BitOr for Places {
    type Output = Self;

    #[inline(always)]
    fn bitor(self, other: Self) -> Self {
        Self(std::array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitOrAssign for Places {
    #[inline(always)]
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl Not for Places {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(self.0.map(|word| !word))
    }
}

/// A number for each place, in binary: each bit with the places that have it.
#[derive(Clone, Default)]
pub struct Weights {
    bits: Vec<(u32, Places)>,
    numbers: Vec<u64>,
    /// The places whose number is not 0.
    pub positive: Places,
}

impl Weights {
    fn push(&mut self, number: u64) {
        let place = self.numbers.len();
        self.numbers.push(number);
        for bit in bits::bits_of(number).map(|bit| bit as u32) {
            self.positive |= Places::one(place);
            match self.bits.iter_mut().find(|(other, _)| *other == bit) {
                Some((_, places)) => *places |= Places::one(place),
                None => self.bits.push((bit, Places::one(place))),
            }
        }
    }

    #[inline(always)]
    pub fn of(&self, place: usize) -> u64 {
        self.numbers[place]
    }

    #[inline(always)]
    pub fn sum(&self, set: Places) -> u64 {
        let mut sum = 0;
        for (bit, places) in &self.bits {
            by_turns();
            sum += bits::count_common(&set.0, &places.0) << bit;
        }
        sum
    }
}

/// Tests that ever more places give the same answer to.
pub struct Chain {
    pub answer: bool,
    pub tests: Vec<TestId>,
    pub sides: Vec<Places>,
}

const STRIP: usize = 64;

/// For each chain, how many of its sides miss some set altogether.
#[derive(Clone, Default)]
pub struct Margins(Vec<Vector<u8, STRIP>>);

impl Margins {
    #[inline(always)]
    pub fn of(&self, chain: usize) -> usize {
        self.0[chain / STRIP].0[chain % STRIP].into()
    }

    #[inline(always)]
    pub fn copy(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
    }

    #[inline(always)]
    pub fn widen(&mut self, other: &Self) {
        for (mine, other) in self.0.iter_mut().zip(&other.0) {
            by_turns();
            *mine = mine.zip(*other, u8::max);
        }
    }
}

pub struct Sample {
    /// The point at each place.
    pub points: Vec<usize>,
    pub all: Places,
    pub stakes: Weights,
    /// The regrets of each class.
    pub regrets: Vec<Weights>,
    /// In pairs, for the two answers.
    pub chains: Vec<Chain>,
    /// For each strip of chains, the margins of each place.
    strips: Vec<Vec<Vector<u8, STRIP>>>,
}

impl Sample {
    pub fn new(data: &Data) -> Self {
        let (points, all, stakes, chains, strips) = Default::default();
        Self { points, all, stakes, regrets: vec![Weights::default(); data.classes.len()], chains, strips }
    }

    /// The sample with one more point, at the next place.
    pub fn with(&self, data: &Data, point: usize, meter: &mut Meter) -> Step<Self> {
        let (stakes, regrets, all) =
            (self.stakes.clone(), self.regrets.clone(), self.all | Places::one(self.points.len()));
        let points = self.points.iter().copied().chain([point]).collect();
        let mut larger = Self { points, all, stakes, regrets, chains: Vec::new(), strips: Vec::new() };
        larger.stakes.push(data.stakes[point]);
        (0..).zip(&mut larger.regrets).for_each(|(class, regrets)| regrets.push(data.regret(point, class)));
        larger.chains = larger.distinct_chains(data, meter)?;
        larger.measure_places(meter)?;
        Ok(larger)
    }

    fn distinct_chains(&self, data: &Data, meter: &mut Meter) -> Step<Vec<Chain>> {
        let mut chains = Vec::new();
        let mut seen = rustc_hash::FxHashSet::default();
        let mut add = |tests: Vec<TestId>, sides: Vec<Places>| {
            let others: Vec<_> = sides.iter().rev().map(|&side| self.all & !side).collect();
            if tests.len() > 1 || tests.len() == 1 && seen.insert(sides[0].0.min(others[0].0)) {
                let reversed =
                    Chain { answer: false, tests: tests.iter().rev().copied().collect(), sides: others };
                chains.extend([Chain { answer: true, tests, sides }, reversed]);
            }
        };
        let of = |places: &mut dyn Iterator<Item = usize>| {
            places.fold(Places::default(), |set, at| set | Places::one(at))
        };
        for (test, flag) in data.flag_sets() {
            meter.spend(4 * self.points.len() + 100)?;
            add(
                vec![test],
                vec![of(&mut self.all.iter().filter(|&at| bits::contains(flag, self.points[at])))],
            );
        }
        for wide in &data.wides {
            meter.spend(32 * self.points.len())?;
            let mut sorted: Vec<_> = self.points.iter().map(|&point| wide.ranks[point]).zip(0..).collect();
            sorted.sort_unstable();
            let values = sorted
                .chunk_by(|a, b| a.0 == b.0)
                .map(|value| (value[0].0, of(&mut value.iter().map(|v| v.1))));
            let values: Vec<_> = values.collect();
            if wide.ordered {
                // A threshold halfway between two sampled values is likeliest to suit the other points.
                let tests =
                    values.windows(2).map(|pair| wide.tests.start + pair[0].0.midpoint(pair[1].0 - 1));
                let sides = values.windows(2).scan(Places::default(), |below, pair| {
                    *below |= pair[0].1;
                    Some(*below)
                });
                add(tests.collect(), sides.collect());
            } else {
                values.into_iter().for_each(|(rank, side)| add(vec![wide.tests.start + rank], vec![side]));
            }
        }
        Ok(chains)
    }

    fn measure_places(&mut self, meter: &mut Meter) -> Step<()> {
        self.strips = vec![vec![Vector::splat(0); self.points.len()]; self.chains.len().div_ceil(STRIP)];
        for (at, chain) in self.chains.iter().enumerate() {
            meter.spend(4 * self.points.len())?;
            let mut before = Places::default();
            for (margin, &side) in chain.sides.iter().chain([&self.all]).enumerate() {
                (side & !before)
                    .iter()
                    .for_each(|place| self.strips[at / STRIP][place].0[at % STRIP] = margin as u8);
                before = side;
            }
        }
        Ok(())
    }

    /// How many sides of `chain` miss `set`.
    #[inline(always)]
    pub fn margin(&self, set: Places, chain: usize) -> usize {
        let (strip, mut least) = (&self.strips[chain / STRIP], u8::MAX);
        for place in set.iter() {
            least = least.min(strip[place].0[chain % STRIP]);
        }
        least.into()
    }

    /// Puts the margins of `set` in `out`.
    #[inline(always)]
    pub fn margins(&self, set: Places, out: &mut Margins) {
        out.0.clear();
        for strip in &self.strips {
            let mut least = Vector::splat(u8::MAX);
            for place in set.iter() {
                least = least.zip(strip[place], u8::min);
            }
            out.0.push(least);
        }
    }
}
