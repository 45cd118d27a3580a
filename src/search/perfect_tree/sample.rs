//! The rows that the search works on, ranked in each feature that varies among them.

use rustc_hash::FxHashSet;

use super::bits::{Block, FEATURES, LANES, Rank, Rows};
use crate::model::{Class, ColumnId, ColumnKind, Cut, Literal, Table, Test};

/// A sample. A feature is an ordered column, or one word of a categorical column against the rest.
pub struct Sample<R: Rows> {
    /// The table's row at each position.
    pub rows: Vec<usize>,
    pub none: R,
    pub all: R,
    /// Each class met, with its rows.
    pub classes: Vec<(Class, R)>,
    /// For each row, its class's position in `classes`.
    class_of: Vec<u32>,
    /// Blocks in a point or a box.
    pub blocks: usize,
    points: Vec<Block<R::Rank>>,
    /// For each feature, where its steps start.
    first_step: Vec<usize>,
    /// For each feature and rank: the rows of lower rank, and the literal that picks them.
    below: Vec<R>,
    literals: Vec<Literal>,
}

impl<R: Rows> Sample<R> {
    pub fn new(table: &Table, rows: &[usize], words: usize) -> Self {
        let mut sample = Self {
            rows: rows.to_vec(),
            none: R::none(words),
            all: R::none(words),
            classes: Vec::new(),
            class_of: Vec::new(),
            blocks: 0,
            points: Vec::new(),
            first_step: Vec::new(),
            below: Vec::new(),
            literals: Vec::new(),
        };
        for (at, &row) in rows.iter().enumerate() {
            let label = table.labels()[row];
            let class = sample.classes.iter().position(|class| class.0 == label).unwrap_or_else(|| {
                sample.classes.push((label, R::none(words)));
                sample.classes.len() - 1
            });
            sample.classes[class].1.insert(at);
            sample.class_of.push(class as u32);
            sample.all.insert(at);
        }
        sample.find_features(table);
        sample.place_points();
        sample
    }

    fn find_features(&mut self, table: &Table) {
        let (mut splits, mut sorted) = (FxHashSet::default(), Vec::new());
        let mut add_split = |sample: &mut Self, test, yes: R| {
            let no = sample.all.minus(&yes);
            // Tests that part the sample alike are one feature.
            if splits.insert(if yes.first() == Some(0) { no.clone() } else { yes.clone() })
                && yes != sample.none
                && no != sample.none
            {
                sample.first_step.push(sample.below.len());
                sample.below.extend([sample.none.clone(), yes]);
                sample.literals.extend([Literal { test, answer: true }; 2]);
            }
        };
        for (column, id) in table.columns().iter().zip((0..).map(ColumnId)) {
            if let Some(ones) = column.ones() {
                let mut yes = self.none.clone();
                for (word, rows) in yes.as_mut().iter_mut().zip(self.rows.chunks(64)) {
                    *word = rows.iter().rev().fold(0, |word, &row| word << 1 | u64::from(ones.contains(row)));
                }
                if let Some(cut) = column.cuts().next() {
                    let yes = if cut.holds(1) { yes } else { self.all.minus(&yes) };
                    add_split(self, Test { column: id, cut }, yes);
                }
                continue;
            }
            sorted.clear();
            sorted.extend(self.rows.iter().zip(0..).map(|(&row, at)| u64::from(column.code(row)) << 32 | at));
            sorted.sort_unstable();
            let code = |cell: u64| (cell >> 32) as u32;
            let numeric = column.kind() == ColumnKind::Numeric;
            if code(sorted[0]) == code(sorted[sorted.len() - 1]) {
                continue;
            } else if numeric {
                self.first_step.push(self.below.len());
            }
            let (mut seen, mut previous) = (self.none.clone(), 0);
            for cells in sorted.chunk_by(|&a, &b| code(a) == code(b)) {
                let code = code(cells[0]);
                if numeric {
                    // Cutting halfway finds a hidden threshold by bisection.
                    let test = Test { column: id, cut: Cut::Below(code - (code - previous) / 2) };
                    self.below.push(seen.clone());
                    self.literals.push(Literal { test, answer: true });
                    previous = code + 1;
                }
                cells.iter().for_each(|&cell| seen.insert(cell as u32 as usize));
                if !numeric {
                    let yes = std::mem::replace(&mut seen, self.none.clone());
                    add_split(self, Test { column: id, cut: Cut::Is(code) }, yes);
                }
            }
        }
    }

    fn place_points(&mut self) {
        self.blocks = self.first_step.len().div_ceil(FEATURES).max(1);
        let zero = R::Rank::default();
        let origin = Block(std::array::from_fn(|lane| if lane < FEATURES { zero } else { !zero }));
        self.points = vec![origin; self.rows.len() * self.blocks];
        for (feature, &start) in self.first_step.iter().enumerate() {
            let steps = &self.below[start..*self.first_step.get(feature + 1).unwrap_or(&self.below.len())];
            for (rank, below) in steps.iter().enumerate().skip(1) {
                steps.get(rank + 1).unwrap_or(&self.all).minus(below).for_each(|row| {
                    let lanes = &mut self.points[row * self.blocks + feature / FEATURES].0;
                    lanes[feature % FEATURES] = Rank::new(rank);
                    lanes[feature % FEATURES + FEATURES] = !R::Rank::new(rank);
                });
            }
        }
    }

    /// A row's value in each lane.
    #[inline(always)]
    pub fn point(&self, row: usize) -> &[Block<R::Rank>] {
        &self.points[row * self.blocks..][..self.blocks]
    }

    /// One block of the bounding box of `rows`.
    #[inline(always)]
    pub fn hull(&self, rows: &R, block: usize) -> Block<R::Rank> {
        let mut hull = Block::splat(R::Rank::default());
        rows.for_each(
            #[inline(always)]
            |row| hull.raise(&self.points[row * self.blocks + block]),
        );
        hull
    }

    /// The step that parts the values of `lane` under `limit` from the rest; both sides must have rows.
    #[inline(always)]
    fn step(&self, lane: usize, limit: R::Rank) -> usize {
        let rank = if lane & FEATURES == 0 { limit.index() } else { (!limit).index() + 1 };
        self.first_step[lane / LANES * FEATURES + lane % FEATURES] + rank
    }

    /// Those of `rows` whose value in `lane` is under `limit`.
    #[inline(always)]
    pub fn under(&self, rows: &R, lane: usize, limit: R::Rank) -> R {
        let flip = if lane & FEATURES == 0 { 0 } else { u64::MAX };
        rows.combine(&self.below[self.step(lane, limit)], |row, below| row & (below ^ flip))
    }

    /// The literal that is true on the rows that [`Self::under`] picks.
    pub fn literal(&self, lane: usize, limit: R::Rank) -> Literal {
        let literal = self.literals[self.step(lane, limit)];
        if lane & FEATURES == 0 { literal } else { !literal }
    }

    /// The class of a row, with all its rows.
    #[inline(always)]
    pub fn class(&self, row: usize) -> &(Class, R) {
        &self.classes[self.class_of[row] as usize]
    }
}
