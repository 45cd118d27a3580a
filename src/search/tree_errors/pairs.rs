//! Depth two by population counts, for tables with few tests.
//!
//! Each point of the set becomes one bit, a *unit*, in each of its layers, so the work follows the set
//! and not the table.

use std::{iter::repeat, ops::Range};

use super::{
    answers::{Answers, STRIP},
    bits::{self, vectorised},
    data::{Data, TestId},
    fact::{Fact, Meter, Root, Step, cost},
    lanes::{Extremes, Quarters, Scores, Vector, by_turns},
};

const LANES: usize = 16;
/// Units in a word.
const WORD: usize = 32;
/// Second tests counted in one pass over the words.
const BLOCK: usize = 4;

type Words = Vector<i32, LANES>;

/// The words of one layer.
struct Segment {
    words: Range<usize>,
    class: u32,
    factor: i32,
    units: i32,
}

/// One thread's buffers.
#[derive(Default)]
pub struct Pairs {
    /// The point of each unit.
    units: Vec<u32>,
    segments: Vec<Segment>,
    /// For each word, the units of the second of two classes. Flipping them makes one count give the
    /// difference between the classes, plus `offset`, which is their weight.
    negative: Vec<i32>,
    offset: i32,
    /// For each vector of tests and each word, the units that pass: of all tests, then of those in `live`.
    packed: Vec<Words>,
    planes: Vec<Words>,
    /// The tests that split the set.
    live: Vec<TestId>,
    /// Each class in the set, as positions in `segments`.
    classes: Vec<Range<usize>>,
    /// For each vector of live tests and each class, the weight on the two sides.
    sides: Vec<[Words; 2]>,
}

vectorised! {
    /// The best tree of depth two on `set`, with at most three leaves if `three`, among those with a test.
    pub fn solve(pairs: &mut Pairs, answers: &Answers, data: &Data, set: &[u64], three: bool, meter: &mut Meter) -> Step<Fact> {
        let two = data.classes.len() == 2;
        let words = pairs.list_units(answers, set, data.points() as u32);
        pairs.pack(answers, words, meter)?;
        pairs.keep_live(words);
        pairs.weigh_sides(words);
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

impl Pairs {
    /// Lists the units of `set` and returns how many words they fill.
    #[inline(always)]
    fn list_units(&mut self, answers: &Answers, set: &[u64], blank: u32) -> usize {
        self.units.clear();
        self.segments.clear();
        self.negative.clear();
        self.classes.clear();
        self.offset = 0;
        for layer in &answers.layers {
            let (start, mut ends) = (self.units.len(), [0; 2]);
            for (points, end) in layer.points.iter().zip(&mut ends) {
                let first = self.units.len();
                *end = first + bits::count_common(set, points) as usize;
                self.units.resize(*end, 0);
                for (unit, point) in self.units[first..].iter_mut().zip(bits::common(set, points)) {
                    *unit = point as u32;
                }
            }
            if ends[1] == start {
                continue;
            }
            self.units.resize(ends[1].next_multiple_of(WORD), blank);
            let words = start / WORD..self.units.len() / WORD;
            let below =
                |end: usize, word: usize| ((1u64 << end.saturating_sub(word * WORD).min(WORD)) - 1) as i32;
            self.negative.extend(words.clone().map(|word| below(ends[1], word) ^ below(ends[0], word)));
            self.offset += layer.factor * (ends[1] - ends[0]) as i32;
            let at = self.segments.len();
            match self.classes.last_mut().filter(|class| self.segments[class.start].class == layer.class) {
                Some(class) => class.end += 1,
                None => self.classes.push(at..at + 1),
            }
            self.segments.push(Segment {
                words,
                class: layer.class,
                factor: layer.factor,
                units: (ends[1] - start) as i32,
            });
        }
        self.negative.len()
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
        let units: i32 = self.segments.iter().map(|segment| segment.units).sum();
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

    #[inline(always)]
    fn weigh_sides(&mut self, words: usize) {
        self.sides.clear();
        for tests in self.planes.chunks_exact(words) {
            for class in &self.classes {
                let (mut sum, mut all) = (Words::splat(-self.offset), -2 * self.offset);
                for Segment { words, factor, units, .. } in &self.segments[class.clone()] {
                    let count = count(&tests[words.clone()], self.negative[words.clone()].iter().copied());
                    (sum, all) = (sum.zip(count, |sum, count| sum + count * factor), all + units * factor);
                }
                self.sides.push([sum, Words::splat(all).minus(sum)]);
            }
        }
    }

    /// For `BLOCK` second tests from `lane` on, the weight in `segments` that passes both them and each root test.
    #[inline(always)]
    fn weigh_block(
        &self,
        segments: &[Segment],
        roots: &[Words],
        seconds: &[Words],
        lane: usize,
    ) -> [Words; BLOCK] {
        let mut sums = [Words::splat(-self.offset); BLOCK];
        for Segment { words, factor, .. } in segments {
            let mut counts = [Words::zero(); BLOCK];
            for ((root, second), flip) in
                roots[words.clone()].iter().zip(&seconds[words.clone()]).zip(&self.negative[words.clone()])
            {
                for (at, count) in counts.iter_mut().enumerate() {
                    by_turns();
                    let both = root.zip(Words::splat(second.0[(lane + at) % LANES]), |a, b| a & b ^ flip);
                    *count = count.plus(ones(both));
                }
            }
            for (sum, count) in sums.iter_mut().zip(counts) {
                by_turns();
                *sum = sum.zip(count, |sum, count| sum + count * factor);
            }
        }
        sums
    }

    #[inline(always)]
    fn score_two(&self, roots: &[Words], at: usize) -> Scores<i32, LANES> {
        let mut extremes = Extremes::new();
        for (block, (seconds, sides)) in self.planes.chunks_exact(roots.len()).zip(&self.sides).enumerate() {
            for lane in (0..LANES.min(self.live.len() - block * LANES)).step_by(BLOCK) {
                for (next, both) in
                    self.weigh_block(&self.segments, roots, seconds, lane).into_iter().enumerate()
                {
                    by_turns();
                    extremes.observe(both, sides[0].0[(lane + next) % LANES]);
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
                let mut quarters = [(); BLOCK].map(|()| Quarters::new());
                for ((class, sides), second) in self.classes.iter().zip(weights(at)).zip(weights(block)) {
                    let both = self.weigh_block(&self.segments[class.clone()], roots, seconds, lane);
                    for (next, quarters) in quarters.iter_mut().enumerate() {
                        by_turns();
                        quarters.observe(both[next], second[0].0[(lane + next) % LANES], sides);
                    }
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
