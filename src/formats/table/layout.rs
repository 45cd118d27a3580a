//! Finds a table's separator, titles and header from its first rows.

use itertools::Itertools;

use super::{
    TableFormat, TableOptions,
    spelling::{is_missing, is_number, resembles_number, truth, unguarded},
};
use crate::{
    formats::{
        Source,
        records::{Malformed, Record, Records, likeliest_separator, mode},
        text::{lines, split_line},
    },
    model::{Error, Number, Result},
};

/// Rows are sampled until there are this many, or half as many that hold [`SAMPLE_CELLS`].
const SAMPLE_ROWS: usize = 24;
const SAMPLE_CELLS: usize = 1000;

/// The end of the message for a first row that may be either.
pub const HEADER_CURE: &str = "say whether it names the columns with --header yes or --header no";

/// What the first row is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FirstRow {
    /// Names.
    Header,
    /// Words above words: names, unless one of them turns up again in its column.
    LikelyHeader,
    /// Data.
    Data,
}

/// Where the cells of a table are.
#[derive(Debug)]
pub struct Layout<'t> {
    /// The character between cells.
    pub separator: u8,
    /// The line of the first row.
    pub line: usize,
    /// What the first row is.
    pub first_row: FirstRow,
    /// Each column's name, which may be empty.
    pub names: Vec<String>,
    /// The rows of data.
    pub rows: Records<'t>,
}

impl<'t> Layout<'t> {
    /// Lays out `text`. A first row that holds all of `expected` is a header.
    pub fn of(source: &Source, text: &'t str, options: &TableOptions, expected: &[&str]) -> Result<Self> {
        let (skip, separator) = start(text, options)?;
        let records = Records::new(after_lines(text, skip), skip.saturating_add(1), separator);
        let sample = sample(records).map_err(|malformed| malformed.of(source))?;
        let titles = if options.skip.is_some() { 0 } else { count_titles(&sample) };
        let Some((first, below)) = sample[titles..].split_first() else {
            return Err(source.fault(None, "the file holds no table"));
        };

        let label_first = options.format == Some(TableFormat::LabelFirst);
        let stated = options.header.or(label_first.then_some(false));
        let first_row = match stated {
            Some(true) => Some(FirstRow::Header),
            Some(false) => Some(FirstRow::Data),
            None => judge_first_row(first, below, expected),
        };
        if titles > 0 && first_row == Some(FirstRow::Data) && !sample[0].cell(0).starts_with('#') {
            let cure = format!("if the table starts on line {}, add --skip {}", first.line, first.line - 1);
            return Err(
                source.fault(sample[0].line, format!("this is neither a header nor a full row; {cure}"))
            );
        }
        let headless = matches!(first_row, None | Some(FirstRow::Data));
        if separator == b' ' && headless && stated.is_none() && first.width() > 1 {
            let message = "with spaces and no header, the label may be first or last: add --format label-first, \
                           or --header no if it is last (or --header yes if this row names the columns)";
            return Err(source.fault(first.line, message));
        }
        let first_row = first_row
            .ok_or_else(|| source.fault(first.line, format!("this row may be data; {HEADER_CURE}")))?;
        if titles > 0 {
            log::warn!("{}: what stands above line {} is taken as a title", source.name, first.line);
        }
        if headless && stated.is_none() {
            log::warn!("{}: the first row is taken as data, since it does not look like names", source.name);
        }

        let width =
            below.iter().map(Record::used_width).fold(first.used_width(), usize::max).min(first.width());
        let name = |at: usize| match (headless, label_first) {
            (false, _) => unguarded(first.cell(at)).into(),
            (true, true) if at == 0 => "label".into(),
            (true, _) => format!("x{}", at + usize::from(!label_first)),
        };
        let mut rows = Records::new(after_lines(text, first.line - 1), first.line, separator);
        if !headless {
            rows.read(&mut Record::default()).expect("the sample holds this record");
        }
        Ok(Self { separator, line: first.line, first_row, names: (0..width).map(name).collect(), rows })
    }
}

/// The lines to skip and the separator, as the options, Excel's `sep=` line or the first rows give them.
fn start(text: &str, options: &TableOptions) -> Result<(usize, u8)> {
    let mut skip = options.skip.unwrap_or(0);
    let mut separator = options.separator.or((options.format == Some(TableFormat::Tsv)).then_some('\t'));
    if let Some((line, hint)) = lines(text).next()
        && let Some(Ok(hint)) = hint.strip_prefix("sep=").map(str::parse::<char>)
    {
        (skip, separator) = (skip.max(line), separator.or(Some(hint)));
    }
    let rows = lines(after_lines(text, skip)).map(|(_, line)| line).filter(|line| !line.starts_with('#'));
    match separator {
        None => Ok((skip, likeliest_separator(rows))),
        Some(c) if c == '\t' || c == ' ' || (c.is_ascii_punctuation() && c != '"') => Ok((skip, c as u8)),
        Some(c) => Err(Error::invalid(format!("{c:?} cannot separate cells"))),
    }
}

fn after_lines(text: &str, count: usize) -> &str {
    (0..count).try_fold(text, |text, _| split_line(text).1).unwrap_or("")
}

fn sample(mut records: Records) -> Result<Vec<Record>, Malformed> {
    let (mut sample, mut record, mut cells, mut rows) = (Vec::new(), Record::default(), 0, 0);
    while rows < SAMPLE_ROWS / if cells < SAMPLE_CELLS { 1 } else { 2 }
        && sample.len() < SAMPLE_CELLS
        && records.read(&mut record)?
    {
        // Lone cells may be a long preamble, so they are not counted as rows.
        (cells, rows) = (cells + record.width(), rows + usize::from(record.filled() > 1));
        sample.push(std::mem::take(&mut record));
    }
    Ok(sample)
}

/// How many records stand above the table: lone cells, and others only above an unmistakable header.
fn count_titles(sample: &[Record]) -> usize {
    let rows = || sample.iter().filter(|record| record.filled() > 1);
    let (width, used) = (mode(rows().map(Record::width)).0, mode(rows().map(Record::used_width)).0);
    let is_shaped =
        |record: &Record| record.width() == width && record.used_width() >= used && record.filled() > 1;
    let is_lone = |record: &Record| match record.cells().last() {
        Some(cell) if record.filled() == 1 => !is_number(cell) && (record.used_width() == 1 || used > 2),
        _ => record.cell(0).starts_with('#') && !is_shaped(record),
    };
    let Some(shaped) = sample.iter().position(is_shaped) else { return 0 };
    let lone = sample.iter().take_while(|record| is_lone(record)).count();
    let header = &sample[shaped];
    let unmistakable =
        || !header.cells().any(is_number) && has_word_above_numbers(header, &sample[shaped + 1..]);
    if shaped > lone && unmistakable() { shaped } else { lone }
}

fn is_value(cell: &str) -> bool {
    truth(cell).is_some() || resembles_number(cell)
}

fn has_word_above_numbers(first: &Record, below: &[Record]) -> bool {
    first.cells().enumerate().any(|(at, name)| {
        let column = || below.iter().map(|row| row.cell(at)).filter(|cell| !is_missing(cell));
        let all_values = || column().next().is_some() && column().all(is_value);
        // `No` is a name above 1, 2, 3, and a value above 0 and 1.
        let is_word = || match truth(name) {
            Some(_) => column().any(|cell| Number::parse(cell).is_some_and(|number| number.nearest() > 1.0)),
            None => !is_missing(name) && !is_value(name),
        };
        is_word() && all_values()
    })
}

/// What `first` is, unless both readings fit.
fn judge_first_row(first: &Record, below: &[Record], expected: &[&str]) -> Option<FirstRow> {
    let values = || first.cells().filter(|cell| is_number(cell) || truth(cell).is_some());
    let is_name = |cell: &str| cell.parse::<u64>().is_ok() || truth(cell).is_some();
    let may_be_names = values().all(is_name) && values().all_unique();
    let is_expected = || {
        let cells: rustc_hash::FxHashSet<&str> = first.cells().map(unguarded).collect();
        !expected.is_empty() && expected.iter().all(|name| cells.contains(name))
    };
    if has_word_above_numbers(first, below) || (may_be_names && is_expected()) {
        return may_be_names.then_some(FirstRow::Header);
    }
    if !first.cells().any(is_value) {
        return Some(FirstRow::LikelyHeader);
    }
    let fits_column = |(at, cell): (usize, &str)| {
        is_value(cell) || below.iter().any(|row| row.cell(at).eq_ignore_ascii_case(cell))
    };
    (!may_be_names && first.cells().enumerate().all(fits_column)).then_some(FirstRow::Data)
}
