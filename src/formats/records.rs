//! Separated text as records of cells.
//!
//! Plain cells are borrowed from the text, and quoted ones are decoded by `csv_core`. Driving it a cell
//! at a time allows spaces before a quote, and shows up a stray quote that would swallow later rows.

use std::{borrow::Cow, cmp::Reverse};

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::{
    Source,
    text::{line_at, split_line, trim},
};
use crate::model::{Error, limits};

/// One row of a file.
#[derive(Clone, Debug, Default)]
pub struct Record<'t> {
    /// The line on which it starts.
    pub line: usize,
    /// Its leading `0` and `1` cells, each with its separator. Most of a 0/1 table is never split.
    pub bits: &'t [[u8; 2]],
    /// The cells after those, trimmed.
    pub rest: Vec<Cow<'t, str>>,
}

impl Record<'_> {
    /// The number of cells.
    pub fn width(&self) -> usize {
        self.bits.len() + self.rest.len()
    }

    /// The number of cells up to the last that is not empty.
    pub fn used_width(&self) -> usize {
        self.bits.len() + self.rest.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }

    /// The number of cells that are not empty.
    pub fn filled(&self) -> usize {
        self.bits.len() + self.rest.iter().filter(|cell| !cell.is_empty()).count()
    }

    /// A cell, which is empty past the end.
    pub fn cell(&self, at: usize) -> &str {
        match self.bits.get(at) {
            Some([b'0', _]) => "0",
            Some(_) => "1",
            None => self.rest.get(at - self.bits.len()).map_or("", |cell| cell),
        }
    }

    /// The cells up to the last that is not empty.
    pub fn cells(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.used_width()).map(|at| self.cell(at))
    }
}

/// Why a record cannot be read.
#[derive(Clone, Copy, Debug)]
pub struct Malformed {
    line: usize,
    message: &'static str,
}

impl Malformed {
    /// This as a fault of `source`.
    pub fn of(self, source: &Source) -> Error {
        source.fault(self.line, self.message)
    }
}

/// Reads records. With a space as the separator, any run of spaces and tabs separates.
#[derive(Debug)]
pub struct Records<'t> {
    text: &'t str,
    line: usize,
    separator: u8,
    unquoter: Option<Box<Reader>>,
}

impl<'t> Records<'t> {
    /// The records of `text`, which starts on `line`. The separator is an ASCII character.
    pub fn new(text: &'t str, line: usize, separator: u8) -> Self {
        Self { text, line, separator, unquoter: None }
    }

    /// Goes on with another text.
    pub fn restart(&mut self, text: &'t str, line: usize) {
        (self.text, self.line) = (text, line);
    }

    /// Reads the next record that is not blank into `record`, if there is one.
    pub fn read(&mut self, record: &mut Record<'t>) -> Result<bool, Malformed> {
        while !self.text.is_empty() {
            record.line = self.line;
            record.bits = self.leading_bits();
            record.rest.clear();
            loop {
                record.rest.push(self.cell()?);
                if record.width() as u64 > limits::COLUMNS {
                    return Err(Malformed {
                        line: record.line,
                        message: "this row is past the limit on columns",
                    });
                }
                if !self.text.bytes().next().is_some_and(|next| self.separates(next)) {
                    break;
                }
                self.text = &self.text[1..];
            }
            if self.separator == b' ' {
                record.rest.pop_if(|cell| cell.is_empty());
            }
            self.restart(split_line(self.text).1.unwrap_or(""), self.line + 1);
            if record.used_width() > 0 {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn separates(&self, byte: u8) -> bool {
        byte == self.separator || (byte == b'\t' && self.separator == b' ')
    }

    fn leading_bits(&mut self) -> &'t [[u8; 2]] {
        let pairs = self.text.as_bytes().as_chunks::<2>().0;
        let one = u16::from_le_bytes([b'1', self.separator]);
        let is_bit = |pair: &[u8; 2]| u16::from_le_bytes(*pair) | 1 == one;
        // Blocks are tested without branches, which lets the compiler use vector instructions.
        let blocks = pairs.as_chunks::<16>().0.iter();
        let whole = 16 * blocks.take_while(|block| block.iter().fold(true, |all, p| all & is_bit(p))).count();
        let count = whole + pairs[whole..].iter().take_while(|pair| is_bit(pair)).count();
        self.text = &self.text[2 * count..];
        &pairs[..count]
    }

    /// Reads up to the next separator or line end.
    #[inline]
    fn cell(&mut self) -> Result<Cow<'t, str>, Malformed> {
        let is_padding = |&byte: &u8| byte == b' ' || (byte == b'\t' && self.separator != b'\t');
        self.text = &self.text[self.text.bytes().take_while(is_padding).count()..];
        if self.text.starts_with('"') {
            return self.quoted_cell().map(Cow::Owned);
        }
        let end = self.text.bytes().position(|byte| self.separates(byte) || byte == b'\n' || byte == b'\r');
        let cell;
        (cell, self.text) = self.text.split_at(end.unwrap_or(self.text.len()));
        Ok(Cow::Borrowed(trim(cell)))
    }

    fn quoted_cell(&mut self) -> Result<String, Malformed> {
        let build = || Box::new(ReaderBuilder::new().delimiter(self.separator).build());
        let unquoter = self.unquoter.get_or_insert_with(build);
        unquoter.reset();
        let (mut cell, mut end, mut piece) = (Vec::new(), 0, [0; 64]);
        loop {
            let (state, read, written) = unquoter.read_field(&self.text.as_bytes()[end..], &mut piece);
            cell.extend_from_slice(&piece[..written]);
            end += read;
            match state {
                ReadFieldResult::OutputFull => continue,
                ReadFieldResult::Field { .. } if read > 0 => end -= 1,
                _ => {}
            }
            break;
        }
        let (raw, rest) = self.text.split_at(end);
        if !trim(raw).ends_with('"') || raw.matches('"').count() % 2 == 1 {
            return Err(Malformed {
                line: self.line,
                message: "a cell starts with a quote and does not end with one",
            });
        }
        self.restart(rest, self.line + line_at(raw, end) - 1);
        Ok(trim(&String::from_utf8_lossy(&cell)).into())
    }
}

/// The most frequent of `values`, the earliest on a tie, and how often it occurs.
pub fn mode(values: impl Iterator<Item = usize> + Clone) -> (usize, usize) {
    let counted = values.clone().map(|value| (value, values.clone().filter(|&other| other == value).count()));
    counted.min_by_key(|&(_, count)| Reverse(count)).unwrap_or_default()
}

/// The separator that splits most of the first `lines`, and then most evenly. Commas lose a tie, since
/// they may be decimal marks, and spaces are a last resort.
pub fn likeliest_separator<'t>(lines: impl Iterator<Item = &'t str>) -> u8 {
    let head: Vec<&str> = lines.take(24).collect();
    let score = |separator: u8| {
        let (mut records, mut record) = (Records::new("", 1, separator), Record::default());
        let mut widths = Vec::new();
        for line in head.iter().filter(|line| memchr::memchr(separator, line.as_bytes()).is_some()) {
            records.restart(line, 1);
            if matches!(records.read(&mut record), Ok(true)) && record.width() > 1 {
                widths.push(record.width());
            }
        }
        (widths.len(), mode(widths.into_iter()).1)
    };
    let scores = [b'\t', b';', b',', b'|'].map(|separator| (separator, score(separator)));
    let (best, (split, _)) = scores.into_iter().min_by_key(|&(_, score)| Reverse(score)).expect("not empty");
    match split {
        _ if 4 * split < head.len() && 2 * score(b' ').0 > head.len() => b' ',
        0 => b',',
        _ => best,
    }
}
