//! Depth two by population counts, for tables with few tests and light weights.
//!
//! Each unit of weight in the set becomes one bit, so the work follows the set and not the table.

use std::iter::repeat;

use super::{
    bits::{self, members, vectorised},
    data::{Data, TestId},
    fact::{Fact, Meter, Root, Step, cost},
    lanes::{Extremes, Quarters, Scores, Vector, by_turns},
};

const LANES: usize = 16;
/// Tests whose answers are packed at a time, and units in a word.
const STRIP: usize = 64;
const WORD: usize = 32;
/// Second tests counted in one pass over the words.
const BLOCK: usize = 4;

type Words = Vector<i32, LANES>;

/// The table by points: the answers to all tests, and the weights of the classes.
pub struct Answers {
    /// For each strip of tests, the 0/1 answers of each point and then of a blank one for padding.
    strips: Vec<Vec<Vector<u8, STRIP>>>,
    /// Each class with the points that have at least one unit of it, at least two, and so on.
    layers: Vec<Vec<Vec<u64>>>,
}

impl Answers {
    /// `None` unless counting bits beats sweeping on this table.
    pub fn new(data: &Data, memory: usize, meter: &mut Meter) -> Step<Option<Self>> {
        let (tests, points) = (data.literals.len(), data.points());
        let gains = || (0..points).flat_map(|point| data.gains(point).iter().map(move |gain| (point, gain)));
        let (mut units, mut heaviest) = (0, vec![0; data.classes.len()]);
        for (_, &(class, gain)) in gains() {
            units += gain;
            heaviest[class as usize] = gain.max(heaviest[class as usize]);
        }
        let columns = data.flags as usize + data.wides.len();
        let suits = (1..=4096.min(6 * columns)).contains(&tests)
            && units <= (6 * points as u64).min(1 << 26)
            && heaviest.iter().sum::<u64>() <= 256
            && points * tests.next_multiple_of(STRIP) <= memory / 8;
        if !suits {
            return Ok(None);
        }
        let mut layers: Vec<_> =
            heaviest.iter().map(|&most| vec![vec![0; data.words]; most as usize]).collect();
        for (point, &(class, gain)) in gains() {
            layers[class as usize][..gain as usize].iter_mut().for_each(|layer| bits::insert(layer, point));
        }
        let (all, mut passing, mut strips) = (data.all(), Vec::new(), Vec::new());
        for test in 0..tests {
            meter.spend(points)?;
            if test % STRIP == 0 {
                strips.push(vec![Vector::splat(0); points + 1]);
            }
            data.side(&all, test as TestId, true, &mut passing);
            members(&passing).for_each(|point| strips[test / STRIP][point].0[test % STRIP] = 1);
        }
        Ok(Some(Self { strips, layers }))
    }
}

/// One thread's buffers.
#[derive(Default)]
pub struct Pairs {
    /// The point of each unit, by class.
    units: Vec<u32>,
    /// For each class in the set, where its words end and how many units it has. Two classes share words.
    classes: Vec<(usize, i32)>,
    /// For each word, the units of the second of two classes.
    negative: Vec<i32>,
    /// For each vector of tests and each word, the units that pass: of all tests, then of those in `live`.
    packed: Vec<Words>,
    planes: Vec<Words>,
    /// The tests that split the set.
    live: Vec<TestId>,
    /// For each vector of live tests and each class, the weight on the two sides.
    sides: Vec<[Words; 2]>,
}

vectorised! {
    /// The best tree of depth two on `set`, with at most three leaves if `three`, among those with a test.
    pub fn solve(pairs: &mut Pairs, answers: &Answers, data: &Data, set: &[u64], three: bool, meter: &mut Meter) -> Step<Fact> {
        let two = data.classes.len() == 2;
        let words = pairs.list_units(answers, set, two, data.points() as u32);
        pairs.pack(answers, words, meter)?;
        pairs.keep_live(words);
        if two { pairs.weigh_two(words) } else { pairs.weigh_many(words) }
        // The key of a tree is its score and then its unused leaves.
        let (mut best, mut best_at, mut first) = (Words::zero(), Words::zero(), Words::zero());
        for (at, roots) in pairs.planes.chunks_exact(words).enumerate() {
            meter.spend(pairs.live.len() * (words + 4))?;
            let scores = if two { pairs.score_two(roots, at) } else { pairs.score_many(roots, at) };
            for lane in 0..LANES {
                let leaf = |side: usize| scores.leaf[side].0[lane] * 4 + 1;
                let stump = |side: usize| leaf(side).max(scores.stump[side].0[lane] * 4);
                let (left, right) = (stump(0) + leaf(1), leaf(0) + stump(1));
                let key = if three { left.max(right) } else { stump(0) + stump(1) };
                let better = key > best.0[lane];
                best.0[lane] = if better { key } else { best.0[lane] };
                best_at.0[lane] = if better { at as i32 } else { best_at.0[lane] };
                first.0[lane] = if better { 1 + i32::from(left > right) } else { first.0[lane] };
            }
        }
        let key = best.0.into_iter().fold(0, i32::max);
        // A blank lane never wins: it is a stump with a spare leaf, and the stump's own lane beats that.
        let lane = best.0.iter().position(|&other| other == key).unwrap_or(0);
        let test = pairs.live[best_at.0[lane] as usize * LANES + lane];
        let regret = (data.stake(set) - (key >> 2) as u64) >> u32::from(two);
        let fact = Fact::new(cost(regret, 4 - (key & 3) as u64), Root::Split(test, first.0[lane] as u32));
        Ok(fact)
    }
}

#[inline(always)]
fn ones(words: Words) -> Words {
    words.zip(words, |word, _| word.count_ones() as i32)
}

/// The units that pass each test, after flipping those in `flips`.
#[inline(always)]
fn count(tests: &[Words], flips: impl Iterator<Item = i32>) -> Words {
    let mut sum = Words::zero();
    for (word, flip) in tests.iter().zip(flips) {
        by_turns();
        sum = sum.plus(ones(word.zip(Words::splat(flip), |a, b| a ^ b)));
    }
    sum
}

/// For `BLOCK` second tests from `lane` on, the units that pass both them and each root test,
/// after flipping those in `flips`.
#[inline(always)]
fn count_block(
    roots: &[Words],
    seconds: &[Words],
    lane: usize,
    flips: impl Iterator<Item = i32>,
) -> [Words; BLOCK] {
    let mut counts = [Words::zero(); BLOCK];
    for ((root, second), flip) in roots.iter().zip(seconds).zip(flips) {
        for (at, count) in counts.iter_mut().enumerate() {
            by_turns();
            let both = root.zip(Words::splat(second.0[(lane + at) % LANES]), |a, b| a & b ^ flip);
            *count = count.plus(ones(both));
        }
    }
    counts
}

impl Pairs {
    /// Lists the units of `set` and returns how many words they fill.
    #[inline(always)]
    fn list_units(&mut self, answers: &Answers, set: &[u64], two: bool, blank: u32) -> usize {
        self.units.clear();
        self.classes.clear();
        for (class, layers) in answers.layers.iter().enumerate() {
            let start = self.units.len();
            for layer in layers {
                let end = self.units.len();
                self.units.resize(end + bits::count_common(set, layer) as usize, 0);
                self.units[end..]
                    .iter_mut()
                    .zip(bits::common(set, layer))
                    .for_each(|(unit, point)| *unit = point as u32);
            }
            let count = self.units.len() - start;
            if !two || class == 1 {
                self.units.resize(self.units.len().next_multiple_of(WORD), blank);
            }
            if two || count > 0 {
                self.classes.push((self.units.len() / WORD, count as i32));
            }
        }
        self.units.len() / WORD
    }

    #[inline(always)]
    fn pack(&mut self, answers: &Answers, words: usize, meter: &mut Meter) -> Step<()> {
        self.packed.resize(answers.strips.len() * STRIP / LANES * words, Words::zero());
        for (strip, packed) in answers.strips.iter().zip(self.packed.chunks_exact_mut(STRIP / LANES * words))
        {
            meter.spend(self.units.len())?;
            for (word, units) in self.units.as_chunks::<WORD>().0.iter().enumerate() {
                let mut bytes = [Vector::<u8, STRIP>::splat(0); 4];
                for (byte, units) in bytes.iter_mut().zip(units.as_chunks::<8>().0) {
                    for &point in units.iter().rev() {
                        *byte = byte.zip(strip[point as usize], |bits, bit| bits.wrapping_add(bits) | bit);
                    }
                }
                for at in 0..STRIP / LANES {
                    let mut out = Words::zero();
                    for lane in 0..LANES {
                        let byte = |index: usize| i32::from(bytes[index].0[at * LANES + lane]) << (8 * index);
                        out.0[lane] = byte(0) | byte(1) | byte(2) | byte(3);
                    }
                    packed[at * words + word] = out;
                }
            }
        }
        Ok(())
    }

    /// Drops the tests that do not split the set, which shortens both loops over tests.
    #[inline(always)]
    fn keep_live(&mut self, words: usize) {
        let units: i32 = self.classes.iter().map(|&(_, count)| count).sum();
        self.live.resize(self.packed.len() / words * LANES, 0);
        let mut live = 0;
        for (at, tests) in self.packed.chunks_exact(words).enumerate() {
            let passing = count(tests, repeat(0));
            for lane in 0..LANES {
                self.live[live] = (at * LANES + lane) as TestId;
                live += usize::from((passing.0[lane] != 0) & (passing.0[lane] != units));
            }
        }
        self.live.truncate(live);
        self.planes.clear();
        self.planes.resize(live.div_ceil(LANES) * words, Words::zero());
        for (planes, tests) in self.planes.chunks_exact_mut(words).zip(self.live.chunks(LANES)) {
            for (lane, &test) in tests.iter().enumerate() {
                let packed = &self.packed[test as usize / LANES * words..][..words];
                for (plane, packed) in planes.iter_mut().zip(packed) {
                    by_turns();
                    plane.0[lane % LANES] = packed.0[test as usize % LANES];
                }
            }
        }
    }

    /// Flipping the negative units makes one count give the signed sum, plus their number.
    #[inline(always)]
    fn weigh_two(&mut self, words: usize) {
        let (positive, negative) = (self.classes[0].1, self.classes[1].1);
        let below = |end: i32, word: usize| ((1u64 << (end - (word * WORD) as i32).clamp(0, 32)) - 1) as i32;
        self.negative.clear();
        self.negative.extend((0..words).map(|word| below(positive + negative, word) ^ below(positive, word)));
        self.sides.clear();
        for tests in self.planes.chunks_exact(words) {
            let sum = count(tests, self.negative.iter().copied()).minus(Words::splat(negative));
            self.sides.push([sum, Words::splat(positive - negative).minus(sum)]);
        }
    }

    #[inline(always)]
    fn weigh_many(&mut self, words: usize) {
        self.sides.clear();
        for tests in self.planes.chunks_exact(words) {
            let mut start = 0;
            for &(end, units) in &self.classes {
                let sum = count(&tests[start..end], repeat(0));
                self.sides.push([sum, Words::splat(units).minus(sum)]);
                start = end;
            }
        }
    }

    #[inline(always)]
    fn score_two(&self, roots: &[Words], at: usize) -> Scores<i32, LANES> {
        let (mut extremes, offset) = (Extremes::new(), Words::splat(self.classes[1].1));
        for (block, (seconds, sides)) in self.planes.chunks_exact(roots.len()).zip(&self.sides).enumerate() {
            for lane in (0..LANES.min(self.live.len() - block * LANES)).step_by(BLOCK) {
                let counts = count_block(roots, seconds, lane, self.negative.iter().copied());
                for (next, count) in counts.into_iter().enumerate() {
                    by_turns();
                    extremes.observe(count.minus(offset), sides[0].0[(lane + next) % LANES]);
                }
            }
        }
        extremes.scores(self.sides[at])
    }

    #[inline(always)]
    fn score_many(&self, roots: &[Words], at: usize) -> Scores<i32, LANES> {
        let weights = |block: usize| &self.sides[block * self.classes.len()..][..self.classes.len()];
        let mut scores = Scores::of_leaves(weights(at));
        for (block, seconds) in self.planes.chunks_exact(roots.len()).enumerate() {
            for lane in (0..LANES.min(self.live.len() - block * LANES)).step_by(BLOCK) {
                let (mut quarters, mut start) = ([(); BLOCK].map(|()| Quarters::new()), 0);
                for ((&(end, _), sides), second) in self.classes.iter().zip(weights(at)).zip(weights(block)) {
                    let counts = count_block(&roots[start..end], &seconds[start..end], lane, repeat(0));
                    for (next, quarters) in quarters.iter_mut().enumerate() {
                        by_turns();
                        quarters.observe(counts[next], second[0].0[(lane + next) % LANES], sides);
                    }
                    start = end;
                }
                for quarters in &quarters {
                    by_turns();
                    scores.observe(quarters);
                }
            }
        }
        scores
    }
}
