//! Gathers a table's rows into columns of text, at one bit for each `0` or `1`.

use itertools::Itertools;

use super::{
    CELLS_PER_LOOK, Missing, TableOptions,
    layout::Layout,
    roles::Role,
    spelling::{is_missing, unguarded},
};
use crate::{
    formats::{
        Source,
        records::Record,
        text::{counted, quote},
    },
    model::{Control, Result, RowSet, limits},
};

const WORD: usize = usize::BITS as usize;

/// Ends each cell in [`Cells::text`]. Decoded text never holds it.
const END: u8 = 0;
/// Stands in [`Cells::text`] for a cell that is kept as a bit. No trimmed cell equals it.
const BIT: &str = " ";

/// The cells of one column.
#[derive(Clone, Debug, Default)]
pub struct Cells {
    /// The rows that say `1`.
    ones: Vec<usize>,
    /// The cells up to the last that is not `0` or `1`.
    text: String,
    /// How many those are.
    spelled: usize,
}

impl Cells {
    fn push(&mut self, row: usize, cell: &str) {
        for cell in std::iter::repeat_n(BIT, row - self.spelled).chain([unguarded(cell)]) {
            self.text.push_str(cell);
            self.text.push(END.into());
        }
        self.spelled = row + 1;
    }

    /// The rows that say `1`, if all the others say `0`.
    pub fn bits(&self, rows: usize) -> Option<RowSet> {
        (self.spelled == 0).then(|| RowSet::with_capacity_and_blocks(rows, self.ones.iter().copied()))
    }

    /// How many cells are kept as text.
    pub fn spelled(&self) -> usize {
        self.spelled
    }

    /// Whether any cell holds `mark`.
    pub fn contains(&self, mark: char) -> bool {
        self.text.contains(mark)
    }

    /// The first `rows` cells.
    pub fn iter(&self, rows: usize) -> impl Iterator<Item = &str> {
        let (mut ends, mut start) = (memchr::memchr_iter(END, self.text.as_bytes()), 0);
        (0..rows).map(move |row| {
            match ends.next().map(|end| &self.text[std::mem::replace(&mut start, end + 1)..end]) {
                None | Some(BIT) => ["0", "1"][self.ones[row / WORD] >> (row % WORD) & 1],
                Some(cell) => cell,
            }
        })
    }
}

/// Every column's cells, of which only those with a role are filled, and each row's line.
pub fn gather(
    source: &Source,
    layout: &mut Layout,
    roles: &[Role],
    options: &TableOptions,
    control: &Control,
) -> Result<(Vec<Cells>, Vec<usize>)> {
    let (mut columns, mut lines) = (vec![Cells::default(); roles.len()], Vec::new());
    // The ones of the latest rows, a word a column.
    let mut block = vec![0; roles.len()];
    let flush = |columns: &mut [Cells], block: &mut [usize]| {
        columns.iter_mut().zip(block).for_each(|(column, word)| column.ones.push(std::mem::take(word)));
    };
    let unnamed: Vec<usize> = roles.iter().positions(|&role| role == Role::Unnamed).collect();
    let (mut record, mut dropped, mut unwatched) = (Record::default(), 0, 0);
    while layout.rows.read(&mut record).map_err(|malformed| malformed.of(source))? {
        unwatched += record.width();
        if unwatched > CELLS_PER_LOOK {
            unwatched = 0;
            control.proceed()?;
        }
        if let Some(message) = misfit(&record, layout, &unnamed) {
            return Err(source.fault(record.line, message));
        }
        let rest =
            || (record.bits.len()..roles.len()).zip(&record.rest).filter(|&(at, _)| roles[at].is_read());
        if options.missing == Some(Missing::DropRows) && rest().any(|(_, cell)| is_missing(cell)) {
            dropped += 1;
            continue;
        }
        let (row, shift) = (lines.len(), lines.len() % WORD);
        limits::require("rows", row as u64 + 1, limits::ROWS)?;
        for (word, pair) in block.iter_mut().zip(record.bits) {
            *word |= usize::from(u16::from_le_bytes(*pair) & 1) << shift;
        }
        for (at, cell) in rest() {
            match *cell.as_bytes() {
                [digit @ (b'0' | b'1')] => block[at] |= usize::from(digit & 1) << shift,
                _ => columns[at].push(row, cell),
            }
        }
        lines.push(record.line);
        if shift == WORD - 1 {
            flush(&mut columns, &mut block);
        }
    }
    flush(&mut columns, &mut block);
    match (lines.len(), dropped) {
        (0, 0) => return Err(source.fault(layout.line, "the table has a header and no rows")),
        (0, _) => {
            return Err(source.fault(None, "every row has a missing cell; --ignore the columns at fault"));
        }
        (_, 0) => {}
        _ => log::warn!("{}: left out {} with missing cells", source.name, counted(dropped, "row", "rows")),
    }
    Ok((columns, lines))
}

/// Why `record` does not fit under the first row.
fn misfit(record: &Record, layout: &Layout, unnamed: &[usize]) -> Option<String> {
    let (width, first, separator) = (layout.names.len(), layout.line, char::from(layout.separator));
    if record.width() < width || record.used_width() > width {
        let found = counted(record.width(), "cell", "cells");
        return Some(format!(
            "this row has {found}, but line {first} has {width} (the separator is {separator:?})"
        ));
    }
    let at = *unnamed.iter().find(|&&at| !record.cell(at).is_empty())?;
    let (position, cell) = (at + 1, quote(record.cell(at)));
    Some(format!("column {position} holds {cell} but has no name; name it, or add --ignore {position}"))
}
