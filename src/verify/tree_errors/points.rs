//! The table as points, which are its groups of equal rows, and the costs of leaves and stumps on them.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use crate::model::{Column, ColumnKind, Control, Cut, Result, Table};

/// A tree costs its leaves, plus this for each unit of error above the floor.
pub const ERROR: i128 = 1 << 32;

/// A set of points, 64 to a word.
pub type Set = Vec<u64>;

/// The points of one word whose number has one bit.
struct Digit {
    word: usize,
    points: u64,
    bit: u32,
}

/// A column of more than two values.
pub struct Wide {
    pub numeric: bool,
    /// Each point after its code, in order.
    sorted: Vec<(u32, u32)>,
}

pub struct Points<'a> {
    table: &'a Table,
    /// The first row of each point.
    rows: Vec<usize>,
    /// The error that no tree avoids.
    pub floor: u64,
    /// Each point's weight in each class, less the weight that it has in all of them.
    gains: Vec<Vec<(usize, u64)>>,
    classes: usize,
    /// The gains of each class, and the largest gain of each point, in binary.
    gain_digits: Vec<Vec<Digit>>,
    stake_digits: Vec<Digit>,
    /// The distinct splits that two-valued columns make: `flags[word][split]`.
    flags: Vec<Vec<u64>>,
    /// For each two-valued column, the points with code 1.
    ones: Vec<Option<Set>>,
    pub wides: Vec<Wide>,
}

fn has(set: &[u64], point: usize) -> bool {
    set[point / 64] >> (point % 64) & 1 == 1
}

fn digits(numbers: impl Iterator<Item = (usize, u64)>) -> Vec<Digit> {
    let mut words = BTreeMap::new();
    for (point, number) in numbers {
        for bit in (0..u64::BITS - number.leading_zeros()).filter(|bit| number >> bit & 1 == 1) {
            *words.entry((point / 64, bit)).or_insert(0) |= 1 << (point % 64);
        }
    }
    words.into_iter().map(|((word, bit), points)| Digit { word, points, bit }).collect()
}

/// The sum of the numbers of the points that `set` gives for each word.
#[inline(always)]
fn sum(digits: &[Digit], set: impl Fn(usize) -> u64) -> u64 {
    digits.iter().map(|digit| u64::from((digit.points & set(digit.word)).count_ones()) << digit.bit).sum()
}

impl<'a> Points<'a> {
    pub fn new(table: &'a Table, control: &Control) -> Result<Self> {
        let first_equal = table.first_equal_rows();
        let classes: Vec<_> = BTreeSet::from_iter(table.labels()).into_iter().collect();
        let mut groups: BTreeMap<usize, BTreeMap<usize, u64>> = BTreeMap::new();
        for (row, label) in table.labels().iter().enumerate() {
            let class = classes.partition_point(|&class| class < label);
            *groups.entry(first_equal[row]).or_default().entry(class).or_default() += table.weights()[row];
        }
        let (mut rows, mut gains, mut floor) = (Vec::new(), Vec::<Vec<_>>::new(), 0);
        for (row, weights) in groups {
            let most = weights.values().copied().max().unwrap_or(0);
            let shared =
                weights.values().copied().min().filter(|_| weights.len() == classes.len()).unwrap_or(0);
            floor += weights.values().sum::<u64>() - most;
            if most > shared {
                rows.push(row);
                gains.push(weights.into_iter().map(|(class, weight)| (class, weight - shared)).collect());
            }
        }
        let mut by_class = vec![Vec::new(); classes.len()];
        for (point, gains) in gains.iter().enumerate() {
            gains.iter().for_each(|&(class, gain)| by_class[class].push((point, gain)));
        }
        let stakes = gains.iter().map(|gains| gains.iter().map(|&(_, gain)| gain).max().unwrap_or(0));
        let mut points = Self {
            table,
            floor,
            classes: classes.len(),
            gain_digits: by_class.into_iter().map(|gains| digits(gains.into_iter())).collect(),
            stake_digits: digits(stakes.enumerate()),
            flags: vec![Vec::new(); rows.len().div_ceil(64)],
            ones: Vec::new(),
            wides: Vec::new(),
            gains,
            rows,
        };
        points.add_columns(control)?;
        Ok(points)
    }

    fn add_columns(&mut self, control: &Control) -> Result<()> {
        let (mut seen, all) = (FxHashSet::default(), self.all());
        for column in self.table.columns().iter() {
            control.proceed()?;
            let ones = (column.values().len() <= 2).then(|| self.filter(&all, |row| column.code(row) == 1));
            if let Some(ones) = &ones {
                let flip = if ones.first().is_some_and(|word| word & 1 == 1) { u64::MAX } else { 0 };
                let split: Set = ones.iter().zip(&all).map(|(ones, all)| (ones ^ flip) & all).collect();
                if seen.insert(split.clone()) {
                    self.flags.iter_mut().zip(split).for_each(|(words, word)| words.push(word));
                }
            } else {
                let mut sorted: Vec<_> = self.rows.iter().map(|&row| column.code(row)).zip(0..).collect();
                sorted.sort_unstable();
                self.wides.push(Wide { numeric: column.kind() == ColumnKind::Numeric, sorted });
            }
            self.ones.push(ones);
        }
        Ok(())
    }

    pub fn count(&self) -> usize {
        self.rows.len()
    }

    pub fn columns(&self) -> &[Column] {
        self.table.columns()
    }

    pub fn all(&self) -> Set {
        self.rows.chunks(64).map(|rows| u64::MAX >> (64 - rows.len())).collect()
    }

    pub fn set_of(&self, points: impl Iterator<Item = u32>) -> Set {
        let mut set = vec![0; self.flags.len()];
        points.for_each(|point| set[point as usize / 64] |= 1 << (point % 64));
        set
    }

    /// The points of `set` whose first row `keep` accepts.
    fn filter(&self, set: &[u64], keep: impl Fn(usize) -> bool) -> Set {
        let word = |(&word, rows): (&u64, &[usize])| {
            word & rows.iter().rev().fold(0, |kept, &row| kept << 1 | u64::from(keep(row)))
        };
        set.iter().zip(self.rows.chunks(64)).map(word).collect()
    }

    /// The points of `set` that give `answer` to the column's test for `code`.
    pub fn answering(&self, set: &[u64], at: usize, code: u32, answer: bool) -> Set {
        let column = &self.columns()[at];
        let cut = if column.kind() == ColumnKind::Numeric { Cut::Below(code) } else { Cut::Is(code) };
        let Some(ones) = &self.ones[at] else {
            return self.filter(set, |row| cut.holds(column.code(row)) == answer);
        };
        let [zero, one] = [0, 1].map(|code| if cut.holds(code) == answer { u64::MAX } else { 0 });
        set.iter().zip(ones).map(|(set, ones)| set & (ones & one | !ones & zero)).collect()
    }

    /// One side of each split that two-valued columns make, within `set`.
    pub fn flag_sides(&self, set: &[u64]) -> impl Iterator<Item = Set> {
        let side = move |at: usize| set.iter().zip(&self.flags).map(|(set, words)| set & words[at]).collect();
        (0..self.flags.first().map_or(0, Vec::len)).map(side)
    }

    /// The stakes of the points that are in `set` and not in `other`.
    #[inline(always)]
    pub fn stake_outside(&self, set: &[u64], other: &[u64]) -> u64 {
        sum(&self.stake_digits, |word| set[word] & !other[word])
    }

    /// The cost of the best leaf.
    #[inline(always)]
    pub fn leaf(&self, set: &[u64]) -> i128 {
        let best = self.gain_digits.iter().map(|digits| sum(digits, |word| set[word])).max();
        i128::from(sum(&self.stake_digits, |word| set[word]) - best.unwrap_or(0)) * ERROR + 1
    }

    /// The cost of the best tree with at most one test.
    #[inline(always)]
    pub fn stump(&self, set: &[u64]) -> i128 {
        let totals: Vec<u64> = self.gain_digits.iter().map(|digits| sum(digits, |word| set[word])).collect();
        let best = self.best_flag(set, &totals).max(self.best_wide(set, &totals));
        self.leaf(set).min(i128::from(sum(&self.stake_digits, |word| set[word]) - best) * ERROR + 2)
    }

    /// The most that two leaves gain below a two-valued column.
    #[inline(always)]
    fn best_flag(&self, set: &[u64], totals: &[u64]) -> u64 {
        let count = self.flags.first().map_or(0, Vec::len);
        let mut numbers = vec![0; 3 * count];
        let (passing, best) = numbers.split_at_mut(count);
        let (yes, no) = best.split_at_mut(count);
        for (digits, total) in self.gain_digits.iter().zip(totals) {
            for digit in digits.iter().filter(|digit| digit.points & set[digit.word] != 0) {
                let points = digit.points & set[digit.word];
                for (passing, flag) in passing.iter_mut().zip(&self.flags[digit.word]) {
                    *passing += u64::from((points & flag).count_ones()) << digit.bit;
                }
            }
            for ((passing, yes), no) in passing.iter_mut().zip(&mut *yes).zip(&mut *no) {
                (*yes, *no, *passing) = (*passing.max(yes), (total - *passing).max(*no), 0);
            }
        }
        yes.iter().zip(no).map(|(yes, no)| *yes + *no).fold(0, u64::max)
    }

    /// The most that two leaves gain below another column.
    #[inline(always)]
    fn best_wide(&self, set: &[u64], totals: &[u64]) -> u64 {
        let mut best = 0;
        for wide in &self.wides {
            let mut passing = vec![0; self.classes];
            for value in wide.within(set).chunk_by(|a, b| a.0 == b.0) {
                if !wide.numeric {
                    passing.fill(0);
                }
                for &(class, gain) in value.iter().flat_map(|&(_, point)| &self.gains[point as usize]) {
                    passing[class] += gain;
                }
                let sides = passing.iter().zip(totals).map(|(&passing, total)| (passing, total - passing));
                let (yes, no) = sides.fold((0, 0), |most, side| (side.0.max(most.0), side.1.max(most.1)));
                best = best.max(yes + no);
            }
        }
        best
    }
}

impl Wide {
    /// Each point of `set` after its code, in order.
    #[inline(always)]
    pub fn within(&self, set: &[u64]) -> Vec<(u32, u32)> {
        let (mut kept, mut count) = (self.sorted.clone(), 0);
        for &entry in &self.sorted {
            kept[count] = entry;
            count += usize::from(has(set, entry.1 as usize));
        }
        kept.truncate(count);
        kept
    }
}
