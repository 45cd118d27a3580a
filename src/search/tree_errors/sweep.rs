//! Depth two for any table: one sweep along every column scores a batch of root tests.
//!
//! Thresholds are sampled first. A side's cost only grows with the side, so the thresholds between two
//! samples cost at least the passing side of the lower plus the failing side of the upper.

use std::{collections::VecDeque, ops::Range};

use super::{
    bits::{self, members, vectorised},
    data::{Data, MIXED, TestId},
    fact::{Fact, Meter, Root, Step, cost},
    lanes::{Extremes, Lane, Quarters, Scores, Vector, by_turns},
};

const LANES: usize = 32;
/// Thresholds sampled from a span at a time.
const SAMPLES: usize = 8;

/// The costs of the best leaf and the best stump on one side, as eight times the regret plus the leaves.
type SideCosts = [u64; 2];

/// A test that splits the set.
#[derive(Clone, Copy)]
struct Candidate {
    test: TestId,
    /// For a wide column, where its points start in `sorted`, and which of them pass.
    column: usize,
    passing: (u32, u32),
    stake: u64,
}

/// Candidates whose passing sides are nested, and the least that their two sides can cost.
struct Span {
    candidates: Range<usize>,
    least: [SideCosts; 2],
}

/// Points of `sorted` to add up before the next second test, from zero if `fresh`.
struct Stretch {
    points: Range<usize>,
    fresh: bool,
}

/// The set being solved, column by column.
#[derive(Default)]
struct Plan {
    points: Vec<u32>,
    sorted: Vec<u32>,
    candidates: Vec<Candidate>,
    /// How many of the candidates, at the start, are flags.
    flags: usize,
    stretches: Vec<Stretch>,
    spans: VecDeque<Span>,
    /// The candidates in the lanes, and the spans that they were sampled from with their last lanes.
    batch: Vec<usize>,
    sampled: Vec<(Span, usize)>,
}

/// The weight of some points: of those that pass each lane's test, and of all.
#[derive(Clone, Copy)]
struct Sum<T> {
    lanes: Vector<T, LANES>,
    all: T,
}

impl<T: Lane> Sum<T> {
    #[inline(always)]
    fn zero() -> Self {
        Self { lanes: Vector::zero(), all: T::zero() }
    }

    #[inline(always)]
    fn sides(self) -> [Vector<T, LANES>; 2] {
        [self.lanes, Vector::splat(self.all).minus(self.lanes)]
    }
}

#[derive(Default)]
struct Buffers<T> {
    /// Each point's signed stake, or just -1 with more than two classes, in the lanes that it passes.
    passing: Vec<Vector<T, LANES>>,
    signed: Vec<T>,
    /// For each class, its weight on the two sides of the root tests, and among the points swept.
    sides: Vec<[Vector<T, LANES>; 2]>,
    swept: Vec<Sum<T>>,
}

/// One thread's buffers.
#[derive(Default)]
pub struct Sweep {
    plan: Plan,
    short: Buffers<i16>,
    medium: Buffers<i32>,
    long: Buffers<i64>,
}

vectorised! {
    /// The best tree of depth two on `set`, with at most three leaves if `three`, among those with a test.
    pub fn solve(sweep: &mut Sweep, data: &Data, set: &[u64], three: bool, meter: &mut Meter) -> Step<Fact> {
        sweep.plan.prepare(data, set, meter)?;
        match data.stake(set) {
            ..0x8000 => sweep.short.solve(&mut sweep.plan, data, set, three, meter),
            0x8000..0x8000_0000 => sweep.medium.solve(&mut sweep.plan, data, set, three, meter),
            _ => sweep.long.solve(&mut sweep.plan, data, set, three, meter),
        }
    }
}

/// The cost of the best tree with these sides, and the leaves of its passing side.
#[inline(always)]
fn join([yes, no]: [SideCosts; 2], three: bool) -> (u64, u32) {
    if three { (yes[0] + no[1], 1).min((yes[1] + no[0], 2)) } else { (yes[1] + no[1], 2) }
}

impl Plan {
    #[inline(always)]
    fn prepare(&mut self, data: &Data, set: &[u64], meter: &mut Meter) -> Step<()> {
        self.points.clear();
        self.points.extend(members(set).map(|point| point as u32));
        self.sorted.clear();
        self.candidates.clear();
        self.stretches.clear();
        self.spans.clear();
        let size = self.points.len();
        for (test, flag) in data.flag_sets() {
            meter.spend(set.len())?;
            if bits::splits(set, flag) {
                self.candidates.push(Candidate { test, column: 0, passing: (0, 0), stake: 0 });
            }
        }
        self.flags = self.candidates.len();
        (0..self.flags).for_each(|at| self.open(at..at + 1));
        for wide in &data.wides {
            meter.spend(16 * size)?;
            let (column, first) = (self.sorted.len(), self.candidates.len());
            wide.sort(set, size, &mut self.sorted);
            let (mut start, mut swept, mut stake, mut before) = (0, 0, 0, MIXED);
            for points in
                self.sorted[column..].chunk_by(|&a, &b| wide.ranks[a as usize] == wide.ranks[b as usize])
            {
                let (end, mut label) = (start + points.len(), data.labels[points[0] as usize]);
                for &point in points {
                    stake += data.stakes[point as usize];
                    label = if data.labels[point as usize] == label { label } else { MIXED };
                }
                let test = wide.tests.start + wide.ranks[points[0] as usize];
                if wide.ordered {
                    // Inside a run of one class a stump's score is convex, so it is best at an end.
                    if start > 0 && (label != before || label == MIXED) {
                        self.stretches
                            .push(Stretch { points: column + swept..column + start, fresh: swept == 0 });
                        swept = start;
                    }
                    if end < size {
                        self.candidates.push(Candidate { test, column, passing: (0, end as u32), stake });
                    }
                } else if points.len() < size {
                    self.stretches.push(Stretch { points: column + start..column + end, fresh: true });
                    self.candidates.push(Candidate {
                        test,
                        column,
                        passing: (start as u32, end as u32),
                        stake,
                    });
                }
                (start, before) = (end, label);
            }
            if wide.ordered {
                self.open(first..self.candidates.len());
            } else {
                (first..self.candidates.len()).for_each(|at| self.open(at..at + 1));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn open(&mut self, candidates: Range<usize>) {
        if !candidates.is_empty() {
            self.spans.push_back(Span { candidates, least: [[1; 2]; 2] });
        }
    }

    /// Fills the lanes from the spans that could cost less than `best`.
    #[inline(always)]
    fn sample(&mut self, best: u64, three: bool) {
        self.batch.clear();
        while self.batch.len() < LANES
            && let Some(span) = self.spans.pop_front()
        {
            if join(span.least, three).0 < best {
                let (room, length) = (LANES - self.batch.len(), span.candidates.len());
                let count = length.min(room).min(SAMPLES.max(room / (self.spans.len() + 1)));
                let step = ((length as u64 + 1) << 16) / (count as u64 + 1);
                self.batch.extend(
                    (1..=count as u64).map(|i| span.candidates.start + ((i * step) >> 16) as usize - 1),
                );
                self.sampled.push((span, self.batch.len()));
            }
        }
    }
}

impl<T: Lane> Buffers<T> {
    #[inline(always)]
    fn solve(
        &mut self,
        plan: &mut Plan,
        data: &Data,
        set: &[u64],
        three: bool,
        meter: &mut Meter,
    ) -> Step<Fact> {
        let (two, total) = (data.classes.len() == 2, data.stake(set));
        self.passing.resize(data.points(), Vector::zero());
        self.signed.resize(data.points(), T::zero());
        for point in plan.points.iter().map(|&point| point as usize) {
            let stake = data.stakes[point] as i64;
            self.signed[point] =
                T::of(if two { stake * (1 - 2 * i64::from(data.labels[point])) } else { -1 });
        }
        let (mut best, mut root) = (u64::MAX, Root::Unknown);
        plan.sampled.clear();
        loop {
            plan.sample(best, three);
            if plan.batch.is_empty() {
                return Ok(Fact::new(cost(best >> 3, best & 7), root));
            }
            self.fill(plan, data, set, meter)?;
            let scores = if two {
                self.score_two(plan, data, set, meter)?
            } else {
                self.score_many(plan, data, set, meter)?
            };
            let mut lane = 0;
            for (span, end) in plan.sampled.drain(..) {
                let (mut start, mut below) = (span.candidates.start, span.least[0]);
                while lane < end {
                    let (at, candidate) = (plan.batch[lane], plan.candidates[plan.batch[lane]]);
                    // Only thresholds need the regret of each side: elsewhere their sum is enough.
                    let alone = span.candidates.len() == 1;
                    let side = |side: usize, stake: u64| {
                        let key = |score: T| stake.wrapping_sub(score.as_() as u64) << (3 - u32::from(two));
                        let leaf = key(scores.leaf[side].0[lane]) + 1;
                        [leaf, leaf.min(key(scores.stump[side].0[lane]) + 2)]
                    };
                    let stake = if alone { scores.stump[0].0[lane].as_() as u64 } else { candidate.stake };
                    let sides = [side(0, stake), side(1, total - stake)];
                    let (key, first) = join(sides, three);
                    if key < best {
                        (best, root) = (key, Root::Split(candidate.test, first));
                    }
                    if start < at {
                        plan.spans.push_back(Span { candidates: start..at, least: [below, sides[1]] });
                    }
                    (start, below, lane) = (at + 1, sides[0], lane + 1);
                }
                if start < span.candidates.end {
                    plan.spans.push_back(Span {
                        candidates: start..span.candidates.end,
                        least: [below, span.least[1]],
                    });
                }
            }
        }
    }

    /// Marks the lanes that each point passes.
    #[inline(always)]
    fn fill(&mut self, plan: &Plan, data: &Data, set: &[u64], meter: &mut Meter) -> Step<()> {
        plan.points.iter().for_each(|&point| self.passing[point as usize] = Vector::zero());
        let mut lane = 0;
        while lane < plan.batch.len() {
            meter.spend(plan.points.len())?;
            let first = plan.candidates[plan.batch[lane]];
            if let Some(flag) = data.passing(first.test).filter(|_| first.test < data.flags) {
                bits::common(set, flag).for_each(|point| self.passing[point].0[lane] = self.signed[point]);
                lane += 1;
                continue;
            }
            let (mut starts, mut ends) = (Vector::<T, LANES>::zero(), Vector::<T, LANES>::zero());
            while let Some(next) = plan.batch.get(lane).map(|&at| &plan.candidates[at])
                && next.test >= data.flags
                && next.column == first.column
            {
                (starts.0[lane], ends.0[lane]) = (T::of(next.passing.0.into()), T::of(next.passing.1.into()));
                lane += 1;
            }
            for (place, &point) in plan.sorted[first.column..][..plan.points.len()].iter().enumerate() {
                let (place, signed) = (T::of(place as i64), self.signed[point as usize]);
                let inside =
                    starts.zip(
                        ends,
                        |start, end| if (start <= place) & (place < end) { signed } else { T::zero() },
                    );
                self.passing[point as usize] = self.passing[point as usize].zip(inside, |a, b| a | b);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn score_two(&self, plan: &Plan, data: &Data, set: &[u64], meter: &mut Meter) -> Step<Scores<T, LANES>> {
        let (mut sum, mut extremes) = (Sum::zero(), Extremes::new());
        for flag in plan.candidates[..plan.flags].iter().filter_map(|candidate| data.passing(candidate.test))
        {
            meter.spend(plan.points.len())?;
            let sum = self.sum(Sum::zero(), bits::common(set, flag));
            extremes.observe(sum.lanes, sum.all);
        }
        for stretches in plan.stretches.chunks(1 << 14) {
            meter.spend(stretches[stretches.len() - 1].points.end - stretches[0].points.start)?;
            for stretch in stretches {
                let points = plan.sorted[stretch.points.clone()].iter().map(|&point| point as usize);
                sum = self.sum(if stretch.fresh { Sum::zero() } else { sum }, points);
                extremes.observe(sum.lanes, sum.all);
            }
        }
        Ok(extremes.scores(self.sum(Sum::zero(), plan.points.iter().map(|&point| point as usize)).sides()))
    }

    /// Adds the signed stakes of `points` to `sum`.
    #[inline(always)]
    fn sum(&self, mut sum: Sum<T>, points: impl Iterator<Item = usize>) -> Sum<T> {
        let (passing, signed) = (&self.passing[..], &self.signed[..self.passing.len()]);
        for point in points {
            by_turns();
            sum = Sum { lanes: sum.lanes.plus(passing[point]), all: sum.all + signed[point] };
        }
        sum
    }

    #[inline(always)]
    fn score_many(
        &mut self,
        plan: &Plan,
        data: &Data,
        set: &[u64],
        meter: &mut Meter,
    ) -> Step<Scores<T, LANES>> {
        self.swept.clear();
        self.swept.resize(data.classes.len(), Sum::zero());
        self.add(data, plan.points.iter().map(|&point| point as usize));
        self.sides.clear();
        for sum in &self.swept {
            self.sides.push(sum.sides());
        }
        let mut scores = Scores::of_leaves(&self.sides);
        for flag in plan.candidates[..plan.flags].iter().filter_map(|candidate| data.passing(candidate.test))
        {
            meter.spend(plan.points.len() + 8 * self.swept.len())?;
            self.swept.fill(Sum::zero());
            self.add(data, bits::common(set, flag));
            scores.observe(&self.quarters());
        }
        for stretch in &plan.stretches {
            meter.spend(stretch.points.len() + 8 * self.swept.len())?;
            if stretch.fresh {
                self.swept.fill(Sum::zero());
            }
            self.add(data, plan.sorted[stretch.points.clone()].iter().map(|&point| point as usize));
            scores.observe(&self.quarters());
        }
        Ok(scores)
    }

    /// Adds the gains of `points` to their classes' sums.
    #[inline(always)]
    fn add(&mut self, data: &Data, points: impl Iterator<Item = usize>) {
        for point in points {
            for &(class, gain) in data.gains(point) {
                let (gain, sum) = (T::of(gain as i64), &mut self.swept[class as usize]);
                sum.lanes = sum.lanes.zip(self.passing[point], |sum, mask| sum + (mask & gain));
                sum.all = sum.all + gain;
            }
        }
    }

    #[inline(always)]
    fn quarters(&self) -> Quarters<T, LANES> {
        let mut quarters = Quarters::new();
        for (sum, sides) in self.swept.iter().zip(&self.sides) {
            by_turns();
            quarters.observe(sum.lanes, sum.all, sides);
        }
        quarters
    }
}
