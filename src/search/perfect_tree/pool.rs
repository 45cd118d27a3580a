//! The rows that a tree must classify, and the choice of which to add to the sample.

use rustc_hash::FxHashMap;

use super::plan::Plan;
use crate::model::{ColumnKind, Table};

/// Misclassified rows that are compared before one is picked.
const CANDIDATES: usize = 64;
/// Rows, spread evenly, that stand for the whole pool when distances are measured.
const LANDMARKS: usize = 400;
/// The nearest rows of other classes that count towards a row's remoteness.
const NEIGHBOURS: usize = 5;
/// A pool of more rows than this starts its sample with nearly all that ranks of one byte allow.
const LARGE: usize = 4_000;
const HEAD_START: usize = 224;
/// Columns that count towards a distance.
const AXES: usize = 512;

pub struct Pool<'a> {
    table: &'a Table,
    pub rows: Vec<usize>,
    /// Where the next look for mistakes starts.
    cursor: usize,
    landmarks: Vec<(usize, Vec<u8>)>,
    remoteness: FxHashMap<usize, u64>,
    pub work: u64,
}

impl<'a> Pool<'a> {
    pub fn new(table: &'a Table, rows: Vec<usize>) -> Self {
        let mut pool =
            Self { table, rows, cursor: 0, landmarks: Vec::new(), remoteness: FxHashMap::default(), work: 0 };
        let spread = pool.rows.iter().step_by(pool.rows.len().div_ceil(LANDMARKS));
        pool.landmarks = spread.map(|&row| (row, pool.position(row))).collect();
        pool
    }

    /// Rows to sample at once. A large pool has a small tree only by a plain rule, and a sample with
    /// rows to spare shows sooner that the other features are of no use.
    pub fn head_start(&self) -> impl Iterator<Item = usize> {
        let count = if self.rows.len() > LARGE { HEAD_START } else { 0 };
        (0..count).map(move |at| self.rows[self.rows.len() / count * at])
    }

    /// A row's codes, each scaled to a byte.
    fn position(&self, row: usize) -> Vec<u8> {
        let columns = self.table.columns();
        let mut position = Vec::new();
        for column in columns.iter().step_by(columns.len().div_ceil(AXES).max(1)) {
            let (code, count) = (column.code(row) as usize, column.values().len());
            if column.kind() == ColumnKind::Categorical && count > 2 {
                position.extend((0..count.min(8)).map(|word| if code % 8 == word { 64 } else { 0 }));
            } else {
                position.push((code * if count == 2 { 128 } else { 255 } / (count - 1).max(1)) as u8);
            }
        }
        position.resize(position.len().next_multiple_of(32), 0);
        position
    }

    /// How far `row` is from rows of other classes. Rows deep in the confusion make the tightest cores.
    fn remoteness(&mut self, row: usize) -> u64 {
        if let Some(&known) = self.remoteness.get(&row) {
            return known;
        }
        let (labels, position) = (self.table.labels(), self.position(row));
        let distance = |other: &[u8]| {
            let pieces = position.as_chunks::<32>().0.iter().zip(other.as_chunks::<32>().0);
            pieces.map(|(a, b)| (0..32).map(|at| u32::from(a[at].abs_diff(b[at]))).sum::<u32>()).sum::<u32>()
        };
        let others = self.landmarks.iter().filter(|other| labels[other.0] != labels[row]);
        let mut distances: Vec<u32> = others.map(|other| distance(&other.1)).collect();
        if distances.len() > NEIGHBOURS {
            distances.select_nth_unstable(NEIGHBOURS);
        }
        let remoteness = distances.iter().take(NEIGHBOURS).map(|&distance| u64::from(distance)).sum();
        self.work += (self.landmarks.len() * (4 + position.len() / 16)) as u64;
        self.remoteness.insert(row, remoteness);
        remoteness
    }

    /// A row that `plan` gets wrong, if there is one.
    pub fn counterexample(&mut self, plan: &Plan) -> Option<usize> {
        let mut wrong = Vec::new();
        for _ in 0..self.rows.len() {
            let row = self.rows[self.cursor];
            self.cursor = if self.cursor + 1 == self.rows.len() { 0 } else { self.cursor + 1 };
            self.work += 20;
            if !plan.classifies(self.table, row) {
                wrong.push(row);
                if wrong.len() == CANDIDATES {
                    break;
                }
            }
        }
        wrong.into_iter().min_by_key(|&row| self.remoteness(row))
    }
}
