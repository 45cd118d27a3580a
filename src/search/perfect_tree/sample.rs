//! The rows that the search works on, ranked in each feature that varies among them.

use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{
    bits::Rows,
    boxes::{Block, Boxes, FEATURES, LANES, Rank},
};
use crate::model::{Class, Column, ColumnId, ColumnKind, Cut, Literal, Table, Test};

/// An ordered column, or whether a categorical column has one word.
struct Feature<R> {
    column: ColumnId,
    word: Option<u32>,
    /// The values on the sample in order, each with the rows of lower value.
    steps: Vec<(u32, R)>,
}

impl<R> Feature<R> {
    fn value(&self, table: &Table, row: usize) -> u32 {
        let code = table.column(self.column).code(row);
        self.word.map_or(code, |word| (code == word).into())
    }
}

pub struct Sample<'a, R: Rows> {
    pub table: &'a Table,
    /// The table's row at each position.
    pub rows: Vec<usize>,
    pub none: R,
    pub all: R,
    /// Each class met, with its rows.
    pub classes: Vec<(Class, R)>,
    /// For each row, its class's position in `classes`.
    class_of: Vec<usize>,
    pub points: Boxes<R::Rank>,
    features: Vec<Feature<R>>,
    /// Columns that may yet give a feature, each with the codes met in it.
    dormant: Vec<(ColumnId, Vec<u32>)>,
    /// The two-valued columns that are features, by a hash that ignores which value is which.
    two_valued: FxHashMap<u64, ColumnId>,
}

/// The words of a two-valued column, turned so that the first row is 0. Long columns are not compared.
fn pattern(column: &Column) -> Option<Vec<usize>> {
    let ones = column.ones().filter(|ones| ones.len() <= 1 << 14)?;
    Some(column.passing(Cut::Is((!ones.contains(0)).into())).as_slice().to_vec())
}

impl<'a, R: Rows> Sample<'a, R> {
    pub fn new(table: &'a Table, words: usize) -> Self {
        Self {
            table,
            rows: Vec::new(),
            none: R::none(words),
            all: R::none(words),
            classes: Vec::new(),
            class_of: Vec::new(),
            points: Boxes::new(),
            features: Vec::new(),
            dormant: (0..table.columns().len() as u32).map(|id| (ColumnId(id), Vec::new())).collect(),
            two_valued: FxHashMap::default(),
        }
    }

    /// Adds a row of the table. Returns the ranks of its new values, for [`Boxes::make_room`].
    pub fn add(&mut self, row: usize) -> Vec<Block<R::Rank>> {
        self.wake_features(row);
        let (at, blocks) = (self.rows.len(), self.features.len().div_ceil(FEATURES).max(1));
        let (mut point, mut new) = (vec![Block::origin(); blocks], vec![Block::highest(); blocks]);
        for (id, feature) in self.features.iter_mut().enumerate() {
            let (value, steps) = (feature.value(self.table, row), &mut feature.steps);
            let rank = steps.partition_point(|step| step.0 < value);
            if steps.get(rank).is_none_or(|step| step.0 != value) {
                steps.insert(rank, (value, steps.get(rank).map_or(&self.all, |step| &step.1).clone()));
                new[id / FEATURES].set(id % FEATURES, Rank::new(rank));
            }
            steps[rank + 1..].iter_mut().for_each(|step| step.1.insert(at));
            point[id / FEATURES].set(id % FEATURES, Rank::new(rank));
        }
        self.points.make_room(&new);
        self.points.0.iter_mut().zip(point).for_each(|(points, point)| points.push(point));

        let label = self.table.labels()[row];
        let class = self.classes.iter().position(|class| class.0 == label).unwrap_or_else(|| {
            self.classes.push((label, self.none.clone()));
            self.classes.len() - 1
        });
        self.classes[class].1.insert(at);
        self.class_of.push(class);
        self.all.insert(at);
        self.rows.push(row);
        new
    }

    /// Adds the features that `row` is the first to vary.
    fn wake_features(&mut self, row: usize) {
        let table = self.table;
        self.dormant.retain_mut(|&mut (id, ref mut met)| {
            let column = table.column(id);
            let code = column.code(row);
            if met.contains(&code) {
                return true;
            }
            met.push(code);
            let mut wake = |word, value| {
                self.features.push(Feature { column: id, word, steps: vec![(value, self.none.clone())] });
            };
            if met.len() == 1 {
                return true;
            } else if let Some(mine) = pattern(column) {
                // A column that parts the table as another does gives no new tree.
                let twin = *self.two_valued.entry(FxBuildHasher.hash_one(&mine)).or_insert(id);
                if twin != id && pattern(table.column(twin)) == Some(mine) {
                    return false;
                }
            } else if column.kind() != ColumnKind::Numeric && column.ones().is_none() {
                if met.len() == 2 {
                    wake(Some(met[0]), 1);
                }
                wake(Some(code), 0);
                return true;
            }
            wake(None, met[0]);
            false
        });
    }

    /// Blocks in a point or a box.
    #[inline(always)]
    pub fn blocks(&self) -> usize {
        self.points.0.len()
    }

    /// One block of the bounding box of `rows`.
    #[inline(always)]
    pub fn hull(&self, rows: &R, block: usize) -> Block<R::Rank> {
        let (mut hull, points) = (Block::lowest(), &self.points.0[block][..]);
        rows.for_each(
            #[inline(always)]
            |row| hull.raise(&points[row]),
        );
        hull
    }

    /// One block of the bounding box of `rows`, and of where a leaf stops: where the second class starts.
    #[inline(always)]
    pub fn outline(&self, rows: &R, block: usize) -> (Block<R::Rank>, Block<R::Rank>) {
        let (mut hull, mut second) = (Block::lowest(), Block::lowest());
        for (_, class) in &self.classes {
            let own = self.hull(&rows.and(class), block);
            second.raise(&own.min(&hull));
            hull.raise(&own);
        }
        (hull, second.starts())
    }

    /// The class of `rows` with all its rows, if they have only one. There must be a row.
    #[inline(always)]
    pub fn pure(&self, rows: &R) -> Option<&(Class, R)> {
        Some(self.class(rows.first()?)).filter(|class| rows.within(&class.1))
    }

    /// The feature of `lane`, and the rank at which it parts the lane's values under `limit` from the rest.
    #[inline(always)]
    fn step(&self, lane: usize, limit: R::Rank) -> (&Feature<R>, usize) {
        let rank = if lane & FEATURES == 0 { limit.index() } else { (!limit).index() + 1 };
        (&self.features[lane / LANES * FEATURES + lane % FEATURES], rank)
    }

    /// Those of `rows` whose value in `lane` is under `limit`. The sample must have rows on both sides.
    #[inline(always)]
    pub fn under(&self, rows: &R, lane: usize, limit: R::Rank) -> R {
        let (feature, rank) = self.step(lane, limit);
        let flip = if lane & FEATURES == 0 { 0 } else { u64::MAX };
        rows.combine(&feature.steps[rank].1, |row, below| row & (below ^ flip))
    }

    /// The literal that is true on the rows that [`Self::under`] picks.
    pub fn literal(&self, lane: usize, limit: R::Rank) -> Literal {
        let (feature, rank) = self.step(lane, limit);
        let (low, high) = (feature.steps[rank - 1].0, feature.steps[rank].0);
        let cut = match (feature.word, self.table.column(feature.column).kind()) {
            (Some(word), _) => Cut::Is(word),
            // Cutting halfway finds a hidden threshold by bisection.
            (None, ColumnKind::Numeric) => Cut::Below((low + high).div_ceil(2)),
            (None, _) => Cut::Is(1),
        };
        let low_passes = matches!(cut, Cut::Below(_));
        Literal { test: Test { column: feature.column, cut }, answer: low_passes == (lane & FEATURES == 0) }
    }

    /// The class of a row, with all its rows.
    #[inline(always)]
    pub fn class(&self, row: usize) -> &(Class, R) {
        &self.classes[self.class_of[row]]
    }
}
