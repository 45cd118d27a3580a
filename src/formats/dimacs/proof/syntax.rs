//! The grammar of a proof step, and the two ways of spelling it.

use super::{Batch, Entry, ProofFormat};
use crate::formats::dimacs::tokens::{Token, Tokens, literal};

/// A proof may bring in variables of its own, up to what a 32-bit literal holds.
const VARIABLES: u64 = i32::MAX as u64;

/// Why no further step was read.
pub(super) enum Halt {
    /// The bytes ran out between two steps.
    Between,
    /// The bytes ran out inside a step.
    Inside,
    Malformed(String),
}

/// A spelling of steps.
pub(super) trait Syntax {
    /// Reads what comes before a step's lists.
    fn opening(&mut self, format: ProofFormat) -> Result<Entry, Halt>;
    fn number(&mut self) -> Result<i64, Halt>;
    fn end_step(&mut self) {}
    /// The number of bytes read.
    fn offset(&self) -> usize;
    /// The current line or step.
    fn place(&self) -> usize;
}

/// Appends one step to `batch`.
#[inline(always)]
pub(super) fn read_step(
    syntax: &mut impl Syntax,
    format: ProofFormat,
    batch: &mut Batch,
) -> Result<(), Halt> {
    let entry = syntax.opening(format)?;
    let is_lrat = format == ProofFormat::Lrat;
    if is_lrat && !entry.deletes && entry.id <= 0 {
        return Err(misplaced(entry.id, "a clause number"));
    }
    if !(is_lrat && entry.deletes) {
        while let number @ (..=-1 | 1..) = syntax.number()? {
            batch.literals.push(literal(number, VARIABLES).ok_or_else(|| misplaced(number, "a literal"))?);
        }
    }
    if is_lrat {
        while let id @ (..=-1 | 1..) = syntax.number()? {
            if id < 0 && entry.deletes {
                return Err(misplaced(id, "a clause number"));
            }
            batch.ids.push(id);
        }
    }
    syntax.end_step();
    batch.entries.push(Entry { literals: batch.literals.len(), ids: batch.ids.len(), ..entry });
    Ok(())
}

#[cold]
fn misplaced(found: impl std::fmt::Display, expected: &str) -> Halt {
    Halt::Malformed(format!("{found} is not {expected}"))
}

impl Syntax for Tokens<'_> {
    #[inline(always)]
    fn opening(&mut self, format: ProofFormat) -> Result<Entry, Halt> {
        let mut ahead = self.clone();
        let mut token = ahead.next().ok_or(Halt::Between)?;
        let mut entry = Entry { place: ahead.line, ..Entry::default() };
        if format == ProofFormat::Lrat {
            entry.id = self.number()?;
            token = ahead.next().ok_or(Halt::Inside)?;
        }
        if token == Token::Word(b"d") {
            (*self, entry.deletes) = (ahead, true);
        }
        Ok(entry)
    }

    #[inline(always)]
    fn number(&mut self) -> Result<i64, Halt> {
        match self.next().ok_or(Halt::Inside)? {
            Token::Number(number) => Ok(number),
            Token::Word(_) => Err(misplaced(self.clone().quoted(), "a number")),
        }
    }

    fn offset(&self) -> usize {
        self.offset()
    }

    fn place(&self) -> usize {
        self.line
    }
}

/// The binary form: `a` or `d`, then numbers as `2 * size + sign`, seven bits a byte, low bits first.
pub(super) struct Binary<'a> {
    bytes: &'a [u8],
    offset: usize,
    step: usize,
}

impl<'a> Binary<'a> {
    pub fn new(bytes: &'a [u8], step: usize) -> Self {
        Self { bytes, offset: 0, step }
    }
}

impl Syntax for Binary<'_> {
    #[inline(always)]
    fn opening(&mut self, format: ProofFormat) -> Result<Entry, Halt> {
        let deletes = match self.bytes.get(self.offset).ok_or(Halt::Between)? {
            b'a' => false,
            b'd' => true,
            other => {
                return Err(misplaced(format!("the byte {other:#04x}"), "the `a` or `d` that starts a step"));
            }
        };
        self.offset += 1;
        let id = if format == ProofFormat::Lrat && !deletes { self.number()? } else { 0 };
        Ok(Entry { place: self.step, deletes, id, ..Entry::default() })
    }

    #[inline(always)]
    fn number(&mut self) -> Result<i64, Halt> {
        let (code, length) = varint(&self.bytes[self.offset..])?;
        self.offset += length;
        if code == 1 {
            return Err(misplaced("-0", "a number"));
        }
        Ok(if code & 1 == 1 { -(code >> 1) } else { code >> 1 })
    }

    fn end_step(&mut self) {
        self.step += 1;
    }

    fn offset(&self) -> usize {
        self.offset
    }

    fn place(&self) -> usize {
        self.step
    }
}

/// The number that starts `bytes`, and its length. Up to four bytes take no branch on that length.
#[inline(always)]
fn varint(bytes: &[u8]) -> Result<(i64, usize), Halt> {
    if let Some(word) = bytes.first_chunk().map(|&four| u32::from_le_bytes(four))
        && let ends @ 1.. = !word & 0x8080_8080
    {
        let own = word & (ends ^ (ends - 1));
        let code = (own & 0x7f) | (own >> 1 & 0x7f << 7) | (own >> 2 & 0x7f << 14) | (own >> 3 & 0x7f << 21);
        return Ok((code.into(), ends.trailing_zeros() as usize / 8 + 1));
    }
    match bytes.iter().take(9).position(|&byte| byte < 0x80) {
        Some(last) => {
            Ok((bytes[..=last].iter().rfold(0, |code, &byte| code << 7 | i64::from(byte & 0x7f)), last + 1))
        }
        None if bytes.len() < 9 => Err(Halt::Inside),
        None => Err(Halt::Malformed("a number is longer than 63 bits".into())),
    }
}
