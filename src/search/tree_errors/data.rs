//! The table as the search sees it.
//!
//! Rows that no test tells apart form a *point*. Every tree errs on all but the heaviest class of a
//! point; the sum of that is the *floor*, and what a tree loses beyond it is its *regret*.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::{
    bits::{self, members, vectorised},
    fact::{Meter, Step},
};
use crate::model::{Class, Column, ColumnId, ColumnKind, Cut, Literal, Table, Test};

/// A position in [`Data::literals`].
pub type TestId = u32;

/// The label of a point that has weight in several classes.
pub const MIXED: u32 = u32::MAX;
/// The most words spent on the sets that pass the tests of wide columns.
const TABULATED_WORDS: usize = 1 << 20;

/// Past this many sets, adding up points one by one is quicker than counting them.
const GAIN_BITS: usize = 32;

/// A column of more than two values. Its test of rank `r` is `rank <= r` if it is ordered, else `rank == r`.
pub struct Wide {
    pub tests: Range<TestId>,
    pub ordered: bool,
    /// The rank of each point's value.
    pub ranks: Vec<u32>,
    /// The points by rank.
    order: Vec<u32>,
}

impl Wide {
    #[inline]
    fn passes(&self, test: TestId, point: usize) -> bool {
        let rank = test - self.tests.start;
        if self.ordered { self.ranks[point] <= rank } else { self.ranks[point] == rank }
    }

    /// Appends the `size` points of `set` to `out`, by rank.
    #[inline]
    pub fn sort(&self, set: &[u64], size: usize, out: &mut Vec<u32>) {
        let start = out.len();
        if size * 16 < self.order.len() {
            out.extend(members(set).map(|point| point as u32));
            out[start..].sort_unstable_by_key(|&point| self.ranks[point as usize]);
        } else {
            out.resize(start + size + 1, 0);
            let mut end = start;
            for &point in &self.order {
                out[end] = point;
                end += usize::from(bits::contains(set, point as usize));
            }
            out.pop();
        }
    }
}

/// Points, tests and weights.
#[derive(Default)]
pub struct Data {
    /// A row of each point. Points on which all classes tie are left out.
    pub rows: Vec<usize>,
    /// Words in a set of points.
    pub words: usize,
    pub floor: u64,
    /// The classes that have rows; the search numbers them by their position here.
    pub classes: Vec<Class>,
    /// Each point's only class, or [`MIXED`].
    pub labels: Vec<u32>,
    /// The most regret that each point can cause.
    pub stakes: Vec<u64>,
    /// The least stake.
    pub lightest: u64,
    /// For each bit that some stake has, its position and the points that have it.
    pub stake_bits: Vec<(u32, Vec<u64>)>,
    /// The same for each class's gains, unless that takes more than [`GAIN_BITS`] sets.
    gain_bits: Vec<(usize, u32, Vec<u64>)>,
    /// In that case, for each class the points on which it has no regret.
    spared: Vec<Vec<u64>>,
    gains: Vec<(u32, u64)>,
    gain_starts: Vec<usize>,
    /// What each test asks of the table. The first `flags` are the distinct two-valued columns.
    pub literals: Vec<Literal>,
    pub flags: TestId,
    pub wides: Vec<Wide>,
    /// The points that pass each flag, and each other test too if there is room.
    passing: Vec<u64>,
}

impl Data {
    pub fn new(table: &Table, meter: &mut Meter) -> Step<Self> {
        let mut data = Self::default();
        data.add_points(table, meter)?;
        let columns = || (0..).map(ColumnId).zip(table.columns().iter());
        let mut seen = FxHashSet::default();
        for (id, column) in columns().filter(|(_, column)| column.values().len() == 2) {
            meter.spend(data.points())?;
            data.add_flag(id, column, &mut seen);
        }
        data.flags = data.literals.len() as TestId;
        for (id, column) in columns().filter(|(_, column)| column.values().len() > 2) {
            data.add_wide(id, column, meter)?;
        }
        if (data.literals.len() - data.flags as usize) * data.words <= TABULATED_WORDS {
            data.tabulate();
        }
        Ok(data)
    }

    fn add_points(&mut self, table: &Table, meter: &mut Meter) -> Step<()> {
        let mut numbers = vec![None; table.classes().len()];
        table.labels().iter().for_each(|class| numbers[class.index()] = Some(0));
        for (class, number) in (0..).zip(&mut numbers).filter(|(_, number)| number.is_some()) {
            *number = Some(self.classes.len() as u32);
            self.classes.push(Class(class));
        }
        // For each row, another that is equal to it, or 0.
        let (firsts, mut next) = (table.first_equal_rows(), vec![0; table.rows()]);
        for (row, &first) in firsts.iter().enumerate().filter(|&(row, &first)| row != first) {
            next[row] = std::mem::replace(&mut next[first], row);
        }
        let mut weights = Vec::new();
        self.gain_starts.push(0);
        for first in (0..table.rows()).filter(|&row| firsts[row] == row) {
            meter.spend(32)?;
            for row in std::iter::successors(Some(first), |&row| (next[row] != 0).then_some(next[row])) {
                weights
                    .extend(numbers[table.labels()[row].index()].map(|class| (class, table.weights()[row])));
            }
            self.add_point(first, &mut weights);
            weights.clear();
        }
        self.words = self.points().div_ceil(64);
        self.lightest = self.stakes.iter().copied().min().unwrap_or(1);
        for bit in bits::bits_of(self.stakes.iter().fold(0, |all, stake| all | stake)) {
            meter.spend(self.points())?;
            let having = (0..self.points()).filter(|&point| self.stakes[point] >> bit & 1 == 1);
            self.stake_bits.push((bit as u32, bits::collect(self.points(), having)));
        }
        let mut used = vec![0; self.classes.len()];
        self.gains.iter().for_each(|&(class, gain)| used[class as usize] |= gain);
        if bits::count(&used).max(used.len()) <= GAIN_BITS {
            for class in 0..used.len() as u32 {
                meter.spend(self.points())?;
                let spared = (0..self.points()).filter(|&point| self.regret(point, class) == 0);
                self.spared.push(bits::collect(self.points(), spared));
            }
            for (class, bit) in members(&used).map(|at| (at / 64, at as u32 % 64)) {
                meter.spend(self.points())?;
                let has = |&(other, gain): &(u32, u64)| other as usize == class && gain >> bit & 1 == 1;
                let having = (0..self.points()).filter(|&point| self.gains(point).iter().any(has));
                self.gain_bits.push((class, bit, bits::collect(self.points(), having)));
            }
        }
        Ok(())
    }

    fn add_point(&mut self, row: usize, weights: &mut Vec<(u32, u64)>) {
        weights.sort_unstable();
        weights.dedup_by(|next, kept| (next.0 == kept.0).then(|| kept.1 += next.1).is_some());
        let each = || weights.iter().map(|&(_, weight)| weight);
        let most = each().max().unwrap_or(0);
        // Weight that all classes have changes no regret.
        let shared = if weights.len() == self.classes.len() { each().min().unwrap_or(0) } else { 0 };
        self.floor += each().sum::<u64>() - most;
        weights.retain(|&(_, weight)| weight > shared);
        if let Some(&(class, _)) = weights.first() {
            self.rows.push(row);
            self.labels.push(if weights.len() == 1 { class } else { MIXED });
            self.stakes.push(most - shared);
            self.gains.extend(weights.iter().map(|&(class, weight)| (class, weight - shared)));
            self.gain_starts.push(self.gains.len());
        }
    }

    /// Adds the rarer side of a two-valued column, unless an earlier column splits the points alike.
    fn add_flag(&mut self, id: ColumnId, column: &Column, seen: &mut FxHashSet<Vec<u64>>) {
        let Some(cut) = column.cuts().next() else { return };
        let passing = column.passing(cut);
        let word = |rows: &[usize]| rows.iter().rev().fold(0, |w, &row| w << 1 | u64::from(passing[row]));
        let mut set: Vec<u64> = self.rows.chunks(64).map(word).collect();
        let twice = 2 * bits::count(&set);
        let answer =
            twice < self.points() || twice == self.points() && set.first().is_some_and(|w| w & 1 == 1);
        if !answer {
            set.iter_mut().zip(self.all()).for_each(|(word, all)| *word ^= all);
        }
        if bits::count(&set) > 0 && seen.insert(set.clone()) {
            self.passing.extend(set);
            self.literals.push(Literal { test: Test { column: id, cut }, answer });
        }
    }

    fn add_wide(&mut self, id: ColumnId, column: &Column, meter: &mut Meter) -> Step<()> {
        let (ordered, first) = (column.kind() == ColumnKind::Numeric, self.literals.len() as TestId);
        let mut starts = vec![0; column.values().len() + 1];
        self.rows.iter().for_each(|&row| starts[column.code(row) as usize + 1] += 1);
        let (mut codes, mut rank_of) = (Vec::new(), Vec::new());
        for code in 0..column.values().len() {
            rank_of.push(codes.len() as u32);
            codes.extend((starts[code + 1] > 0).then_some(code as u32));
            starts[code + 1] += starts[code];
        }
        let (mut ranks, mut order) = (Vec::with_capacity(self.points()), vec![0; self.points()]);
        for (point, &row) in (0..).zip(&self.rows) {
            meter.spend(8)?;
            let code = column.code(row) as usize;
            ranks.push(rank_of[code]);
            order[starts[code]] = point;
            starts[code] += 1;
        }
        if codes.len() > 1 {
            for &code in &codes[..codes.len() - usize::from(ordered)] {
                let cut = if ordered { Cut::Below(code + 1) } else { Cut::Is(code) };
                self.literals.push(Literal { test: Test { column: id, cut }, answer: true });
            }
            self.wides.push(Wide { tests: first..self.literals.len() as TestId, ordered, ranks, order });
        }
        Ok(())
    }

    fn tabulate(&mut self) {
        for wide in &self.wides {
            let mut set = vec![0; self.words];
            let values = wide.order.chunk_by(|&a, &b| wide.ranks[a as usize] == wide.ranks[b as usize]);
            for points in values.take(wide.tests.len()) {
                if !wide.ordered {
                    set.fill(0);
                }
                points.iter().for_each(|&point| bits::insert(&mut set, point as usize));
                self.passing.extend(&set);
            }
        }
    }

    #[inline]
    pub fn points(&self) -> usize {
        self.rows.len()
    }

    /// The set of all points.
    pub fn all(&self) -> Vec<u64> {
        self.rows.chunks(64).map(|rows| u64::MAX >> (64 - rows.len())).collect()
    }

    /// By how much each class's regret on `point` is less than the point's stake, where it is less.
    #[inline]
    pub fn gains(&self, point: usize) -> &[(u32, u64)] {
        &self.gains[self.gain_starts[point]..self.gain_starts[point + 1]]
    }

    /// The regret of giving `class` to `point`.
    #[inline]
    pub fn regret(&self, point: usize, class: u32) -> u64 {
        self.stakes[point] - self.gains(point).iter().find(|gain| gain.0 == class).map_or(0, |gain| gain.1)
    }

    /// About how many tests tell two points apart.
    pub fn distance(&self, a: usize, b: usize) -> u64 {
        let flags = self.flag_sets().filter(|(_, flag)| bits::contains(flag, a) != bits::contains(flag, b));
        let apart =
            |wide: &Wide| wide.ranks[a].abs_diff(wide.ranks[b]).min(if wide.ordered { u32::MAX } else { 1 });
        flags.count() as u64 + self.wides.iter().map(apart).map(u64::from).sum::<u64>()
    }

    fn wide_of(&self, test: TestId) -> &Wide {
        &self.wides[self.wides.partition_point(|wide| wide.tests.end <= test)]
    }

    #[inline]
    pub fn passes(&self, test: TestId, point: usize) -> bool {
        self.passing(test)
            .map_or_else(|| self.wide_of(test).passes(test, point), |set| bits::contains(set, point))
    }

    /// The points that pass `test`, if they are stored, as they are for every flag.
    #[inline(always)]
    pub fn passing(&self, test: TestId) -> Option<&[u64]> {
        self.passing.get(test as usize * self.words..(test as usize + 1) * self.words)
    }

    /// Each flag with the points that pass it.
    #[inline(always)]
    pub fn flag_sets(&self) -> impl Iterator<Item = (TestId, &[u64])> {
        (0..self.flags).zip(self.passing.chunks_exact(self.words.max(1)))
    }

    /// Puts in `out` the points of `set` that give `answer` to `test`.
    #[inline(always)]
    pub fn side(&self, set: &[u64], test: TestId, answer: bool, out: &mut Vec<u64>) {
        out.clear();
        if let Some(passing) = self.passing(test) {
            let flip = if answer { 0 } else { u64::MAX };
            out.extend(set.iter().zip(passing).map(|(set, passing)| set & (passing ^ flip)));
        } else {
            let wide = self.wide_of(test);
            out.extend(set.iter().enumerate().map(|(at, &word)| {
                let kept = |bit| u64::from(wide.passes(test, at * 64 + bit) == answer) << bit;
                bits::bits_of(word).map(kept).sum::<u64>()
            }));
        }
    }

    /// About the work of a call of [`Self::side`].
    pub fn side_work(&self) -> usize {
        if self.passing.len() == self.literals.len() * self.words { 32 + self.words } else { self.points() }
    }

    /// The points of `set` that pass `test`, and the others.
    pub fn sides(&self, set: &[u64], test: TestId) -> [Vec<u64>; 2] {
        [true, false].map(|answer| {
            let mut side = Vec::new();
            self.side(set, test, answer, &mut side);
            side
        })
    }

    /// The sum of the stakes of `set`.
    #[inline(always)]
    pub fn stake(&self, set: &[u64]) -> u64 {
        let mut sum = 0;
        for (bit, having) in &self.stake_bits {
            sum += bits::count_common(set, having) << bit;
        }
        sum
    }

    /// Adds the gains of `point` to `gains`, which has an entry for each class.
    #[inline(always)]
    pub fn add_gains(&self, point: usize, gains: &mut [u64]) {
        self.gains(point).iter().for_each(|&(class, gain)| gains[class as usize] += gain);
    }

    /// Sets `gains` to those of the points in both `set` and `mask`.
    #[inline(always)]
    pub fn weigh(&self, set: &[u64], mask: &[u64], gains: &mut [u64]) {
        gains.fill(0);
        if self.gain_bits.is_empty() {
            bits::common(set, mask).for_each(|point| self.add_gains(point, gains));
        }
        for (class, bit, having) in &self.gain_bits {
            let words = set.iter().zip(mask).zip(having);
            gains[*class] += words.map(|((a, b), c)| u64::from((a & b & c).count_ones())).sum::<u64>() << bit;
        }
    }

    /// The best class for `set`, and its regret.
    pub fn leaf(&self, set: &[u64]) -> (u32, u64) {
        best_leaf(self, set)
    }

    /// Whether a leaf has no regret on `set`.
    #[inline(always)]
    pub fn is_pure(&self, set: &[u64]) -> bool {
        let Some(first) = members(set).next() else { return true };
        match self.spared.get(self.labels[first] as usize) {
            Some(spared) => {
                set.iter().zip(spared).fold(0, |outside, (set, spared)| outside | set & !spared) == 0
            }
            None => self.leaf(set).1 == 0,
        }
    }
}

vectorised! {
    fn best_leaf(data: &Data, set: &[u64]) -> (u32, u64) {
        let mut gains = vec![0; data.classes.len()];
        data.weigh(set, set, &mut gains);
        let best = gains.iter().position_min_by_key(|&gain| !gain).unwrap_or(0);
        (best as u32, data.stake(set) - gains[best])
    }
}
