//! Rates the tests that part some rows by the entropy that they remove.

use crate::model::{Class, ColumnId, ColumnKind, Control, Cut, Result, Table, Test};

/// Work between two looks at the clock.
const STRIDE: u64 = 500_000;
/// Rows on which columns are tried first, and a gain on them that is too large to be chance: 32 bits.
const TRIAL_ROWS: usize = 2_048;
const CLEAR_GAIN: i64 = 32 << 16;

pub struct Splitter<'a> {
    table: &'a Table,
    control: &'a Control,
    /// `n log n` for each count so far needed.
    n_log_n: Vec<i64>,
    /// Each class's rows: in all, and on the `yes` side of the test being rated.
    totals: Vec<u32>,
    counts: Vec<u32>,
    /// The classes that the rows have.
    present: Vec<Class>,
    /// The rows as pieces of bitsets: a class, a word's position, and bits.
    words: Vec<(Class, usize, usize)>,
    /// The rows' cells in one column: the code in the high half, and the class in the low.
    cells: Vec<u64>,
    pub work: u64,
    next_look: u64,
}

/// `n log2 n` in units of 1/65536, to within a hundredth of `n`. Integers give the same tree everywhere.
fn n_log_n(n: usize) -> i64 {
    let Some(whole) = n.checked_ilog2() else { return 0 };
    let fraction = ((n as i64) << 16 >> whole) - (1 << 16);
    // A parabola through both ends of the octave.
    let bulge = (fraction * ((1 << 16) - fraction) * 22_713) >> 32;
    n as i64 * ((i64::from(whole) << 16) + fraction + bulge)
}

impl<'a> Splitter<'a> {
    pub fn new(table: &'a Table, control: &'a Control) -> Self {
        let zeros = vec![0; table.classes().len()];
        let (n_log_n, present, words, cells) = Default::default();
        Self {
            table,
            control,
            n_log_n,
            totals: zeros.clone(),
            counts: zeros,
            present,
            words,
            cells,
            work: 0,
            next_look: 0,
        }
    }

    /// Shows `rate` tests that part `rows`, with their gains: all, or on many rows those of promising columns.
    pub fn rate(&mut self, rows: &[usize], rate: impl FnMut(Test, i64)) -> Result<()> {
        let mut gains = Vec::new();
        if rows.len() >= 4 * TRIAL_ROWS {
            let trial: Vec<usize> = rows.iter().copied().step_by(rows.len() / TRIAL_ROWS).collect();
            gains.resize(self.table.columns().len(), 0);
            self.rate_some(
                &trial,
                |_| true,
                |test, gain| gains[test.column.index()] = gain.max(gains[test.column.index()]),
            )?;
        }
        let best = gains.iter().copied().max().unwrap_or(0);
        self.rate_some(rows, |column| best < CLEAR_GAIN || 4 * gains[column.index()] >= best, rate)
    }

    fn rate_some(
        &mut self,
        rows: &[usize],
        wanted: impl Fn(ColumnId) -> bool,
        rate: impl FnMut(Test, i64),
    ) -> Result<()> {
        const WORD: usize = usize::BITS as usize;
        self.n_log_n.extend((self.n_log_n.len()..=rows.len()).map(n_log_n));
        self.present.drain(..).for_each(|class| self.totals[class.index()] = 0);
        self.words.clear();
        for piece in rows.chunk_by(|a, b| a / WORD == b / WORD) {
            let start = self.words.len();
            for &row in piece {
                let class = self.table.labels()[row];
                if self.totals[class.index()] == 0 {
                    self.present.push(class);
                }
                self.totals[class.index()] += 1;
                match self.words[start..].iter_mut().find(|word| word.0 == class) {
                    Some(word) => word.2 |= 1 << (row % WORD),
                    None => self.words.push((class, row / WORD, 1 << (row % WORD))),
                }
            }
        }
        self.words.sort_by_key(|word| word.0);
        self.work += 100 + 8 * rows.len() as u64;
        rate_columns(self, rows, wanted, rate)
    }

    /// How much the entropy within the classes rises when `count` more rows of `class` answer yes.
    #[inline(always)]
    fn shift(&mut self, class: usize, count: u32) -> i64 {
        let (total, before) = (self.totals[class] as usize, self.counts[class] as usize);
        self.counts[class] += count;
        self.parted(total, before + count as usize) - self.parted(total, before)
    }

    /// The information in choosing `some` of `all`.
    #[inline(always)]
    fn parted(&self, all: usize, some: usize) -> i64 {
        self.n_log_n[all] - self.n_log_n[some] - self.n_log_n[all - some]
    }

    #[inline(always)]
    fn reset(&mut self) {
        self.present.iter().for_each(|class| self.counts[class.index()] = 0);
    }
}

#[multiversion::multiversion(targets("x86_64+popcnt"))]
fn rate_columns(
    splitter: &mut Splitter,
    rows: &[usize],
    wanted: impl Fn(ColumnId) -> bool,
    mut rate: impl FnMut(Test, i64),
) -> Result<()> {
    let (table, mut cells) = (splitter.table, std::mem::take(&mut splitter.cells));
    for (column, id) in table.columns().iter().zip((0..).map(ColumnId)).filter(|&(_, id)| wanted(id)) {
        if splitter.work >= splitter.next_look {
            splitter.control.proceed()?;
            splitter.next_look = splitter.work + STRIDE;
        }
        let mut offer = |splitter: &Splitter, cut, yes, within: i64| {
            if 0 < yes && yes < rows.len() {
                rate(Test { column: id, cut }, splitter.parted(rows.len(), yes) - within);
            }
        };
        let (mut yes, mut within) = (0, 0);
        if let Some(ones) = column.ones() {
            for words in splitter.words.chunk_by(|a, b| a.0 == b.0) {
                let count =
                    words.iter().map(|word| (ones.as_slice()[word.1] & word.2).count_ones() as usize).sum();
                within += splitter.parted(splitter.totals[words[0].0.index()] as usize, count);
                yes += count;
            }
            offer(
                splitter,
                if column.kind() == ColumnKind::Numeric { Cut::Below(1) } else { Cut::Is(1) },
                yes,
                within,
            );
            splitter.work += 15 + splitter.words.len() as u64;
            continue;
        }
        cells.clear();
        cells.extend(
            rows.iter().map(|&row| u64::from(column.code(row)) << 32 | u64::from(table.labels()[row].0)),
        );
        cells.sort_unstable();
        splitter.work += 20 + rows.len() as u64 * u64::from(8 + rows.len().ilog2());
        for (at, &cell) in cells.iter().enumerate() {
            within += splitter.shift(cell as u32 as usize, 1);
            yes += 1;
            let (code, next) = ((cell >> 32) as u32, cells.get(at + 1).map(|next| (next >> 32) as u32));
            if column.kind() == ColumnKind::Numeric {
                if let Some(next) = next.filter(|&next| next != code) {
                    offer(splitter, Cut::Below((code + next).div_ceil(2)), yes, within);
                }
            } else if next != Some(code) {
                offer(splitter, Cut::Is(code), yes, within);
                cells[at + 1 - yes..=at].iter().for_each(|&cell| splitter.counts[cell as u32 as usize] = 0);
                (yes, within) = (0, 0);
            }
        }
        splitter.reset();
    }
    splitter.cells = cells;
    Ok(())
}
