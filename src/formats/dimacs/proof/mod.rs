//! Streams DRAT and LRAT proofs, in text or binary, as batches of steps.

mod syntax;

use std::{
    fmt,
    io::{ErrorKind, Read},
};

use self::syntax::{Binary, Halt, Syntax, read_step};
use super::tokens::{Token, Tokens, line_end};
use crate::model::{Error, Lit, Result};

/// Bytes read at a time: a batch then fits in a core's own cache.
const PIECE: usize = if cfg!(test) { 1 << 8 } else { 1 << 17 };
/// The most bytes in one step, which is held whole.
const LONGEST_STEP: usize = if cfg!(test) { 1 << 20 } else { 1 << 28 };

/// The kinds of clausal proof. Each has a text form and a binary one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ProofFormat {
    /// Clauses added and deleted.
    Drat,
    /// Numbered clauses, each with the numbers of those that it follows from.
    Lrat,
}

impl fmt::Display for ProofFormat {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(if *self == Self::Drat { "DRAT" } else { "LRAT" })
    }
}

/// One addition or deletion.
#[derive(Clone, Copy, Debug)]
pub struct Step<'a> {
    /// Its line in a text proof, or its position in a binary one, from 1.
    pub place: usize,
    /// Whether it deletes.
    pub deletes: bool,
    /// The number of the clause that an LRAT step adds.
    pub id: i64,
    /// The clause added, or in DRAT deleted.
    pub clause: &'a [Lit],
    /// In LRAT, the hints or the clauses deleted.
    pub ids: &'a [i64],
}

/// A step, with the ends of its lists in place of the lists.
#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    place: usize,
    deletes: bool,
    id: i64,
    literals: usize,
    ids: usize,
}

/// Consecutive steps, stored end to end.
#[derive(Clone, Debug, Default)]
pub struct Batch {
    entries: Vec<Entry>,
    literals: Vec<Lit>,
    ids: Vec<i64>,
}

impl Batch {
    /// The steps in order.
    pub fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        self.entries.iter().scan(Entry::default(), |before, &entry| {
            let before = std::mem::replace(before, entry);
            Some(Step {
                place: entry.place,
                deletes: entry.deletes,
                id: entry.id,
                clause: &self.literals[before.literals..entry.literals],
                ids: &self.ids[before.ids..entry.ids],
            })
        })
    }

    /// The literals of all steps, for renaming.
    pub fn literals_mut(&mut self) -> &mut [Lit] {
        &mut self.literals
    }

    /// The same steps without their hints, which are most of an LRAT proof.
    #[must_use]
    pub fn without_hints(&self) -> Self {
        let mut copy =
            Self { entries: self.entries.clone(), literals: self.literals.clone(), ids: Vec::new() };
        for (step, entry) in self.steps().zip(&mut copy.entries) {
            copy.ids.extend(if step.deletes { step.ids } else { &[] });
            entry.ids = copy.ids.len();
        }
        copy
    }

    /// Drops what was read of an unfinished step.
    fn trim(&mut self) {
        let last = self.entries.last().copied().unwrap_or_default();
        self.literals.truncate(last.literals);
        self.ids.truncate(last.ids);
    }
}

/// Reads a proof piece by piece, holding no more of it than a piece or its longest step.
pub struct ProofReader<R> {
    input: R,
    format: ProofFormat,
    binary: bool,
    line_end: u8,
    /// Bytes not yet parsed. They start between two steps.
    pending: Vec<u8>,
    /// The line or step at which they start.
    place: usize,
    ended: bool,
}

impl<R: Read> ProofReader<R> {
    /// Starts reading. The first bytes tell text from binary, and DRAT from LRAT if `format` does not.
    pub fn new(input: R, format: Option<ProofFormat>) -> Result<Self> {
        let mut reader = Self {
            input,
            format: ProofFormat::Drat,
            binary: false,
            line_end: b'\n',
            pending: Vec::new(),
            place: 1,
            ended: false,
        };
        reader.fill(PIECE)?;
        if reader.pending.starts_with("\u{feff}".as_bytes()) {
            reader.pending.drain(..3);
        }
        let head = reader.pending.as_slice();
        reader.binary = is_binary(head);
        reader.line_end = if head.trim_ascii_end().contains(&b'\r') { line_end(head) } else { b'\n' };
        reader.format = format.map_or_else(|| reader.guess_format(), Ok)?;
        Ok(reader)
    }

    /// The format being read.
    pub fn format(&self) -> ProofFormat {
        self.format
    }

    /// Whether the proof is binary, so that places in it are steps and not lines.
    pub fn is_binary(&self) -> bool {
        self.binary
    }

    /// Whether the input has been read to its end, though some steps may be still to come.
    pub fn has_ended(&self) -> bool {
        self.ended
    }

    /// A fault at a [`Step::place`].
    pub fn rejection(&self, place: usize, reason: &str) -> Error {
        let unit = if self.binary { "step" } else { "line" };
        Error::rejected(format!("{unit} {place} of the {} proof: {reason}", self.format))
    }

    /// Replaces `batch` with the next steps, or returns false at the end.
    /// A malformed step is [`Error::Rejected`], once all the steps before it have been given.
    pub fn read(&mut self, batch: &mut Batch) -> Result<bool> {
        batch.entries.clear();
        batch.trim();
        self.fill(PIECE)?;
        loop {
            let Parsed { bytes, next_place, halt, halt_place } = if self.binary {
                self.parse(batch, Binary::new(&self.pending, self.place))
            } else {
                // The last word may go on in the next piece.
                let blank = self.pending.iter().rposition(u8::is_ascii_whitespace).unwrap_or(0);
                let whole = if self.ended { &self.pending } else { &self.pending[..blank] };
                self.parse(batch, Tokens::resume(whole, self.line_end, self.place))
            };
            self.pending.drain(..bytes);
            self.place = next_place;
            let reason = match halt {
                _ if !batch.entries.is_empty() => return Ok(true),
                Halt::Malformed(reason) => reason,
                Halt::Between if self.ended => return Ok(false),
                Halt::Inside if self.ended => "it is cut short inside a step".into(),
                _ if self.pending.len() >= LONGEST_STEP => {
                    format!("no step ends within {LONGEST_STEP} bytes")
                }
                _ => {
                    self.fill(2 * self.pending.len())?;
                    continue;
                }
            };
            return Err(self.rejection(halt_place, &reason));
        }
    }

    fn parse(&self, batch: &mut Batch, mut syntax: impl Syntax) -> Parsed {
        loop {
            let (bytes, next_place) = (syntax.offset(), syntax.place());
            if let Err(halt) = read_step(&mut syntax, self.format, batch) {
                batch.trim();
                return Parsed { bytes, next_place, halt, halt_place: syntax.place() };
            }
        }
    }

    /// Reads until `size` bytes are pending. A compressed stream that is cut short just ends.
    fn fill(&mut self, size: usize) -> Result<()> {
        if !self.ended {
            let wanted = size.saturating_sub(self.pending.len());
            self.ended = match self.input.by_ref().take(wanted as u64).read_to_end(&mut self.pending) {
                Err(error) if error.kind() == ErrorKind::UnexpectedEof => true,
                read => read? < wanted,
            };
        }
        Ok(())
    }

    /// Only in LRAT does a step go on after its first zero, or have a number before its `d`.
    fn guess_format(&mut self) -> Result<ProofFormat> {
        let is_lrat = if self.binary {
            // A trimmed proof may open with one very long deletion, which looks the same in both.
            let has_few_lists = |bytes: &[u8]| memchr::memchr_iter(0, bytes).nth(8).is_none();
            while !self.ended && self.pending.len() < LONGEST_STEP && has_few_lists(&self.pending) {
                self.fill(2 * self.pending.len())?;
            }
            self.pending.windows(2).any(|pair| pair[0] == 0 && !b"ad".contains(&pair[1]))
        } else {
            let mut tokens = Tokens::resume(&self.pending, self.line_end, 1);
            let numbered = matches!(tokens.next(), Some(Token::Number(1..)));
            let mut rest = tokens.rest_of_line();
            numbered
                && rest.any(|token| matches!(token, Token::Number(0) | Token::Word(b"d")))
                && rest.next().is_some()
        };
        Ok(if is_lrat { ProofFormat::Lrat } else { ProofFormat::Drat })
    }
}

/// Text never starts with `a`. A binary deletion may well be printable, but it ends with a zero byte;
/// and if that is beyond `head`, then its many numbers soon leave ASCII, as text does only in a comment.
fn is_binary(head: &[u8]) -> bool {
    let is_plain = |line: &[u8]| line.iter().take_while(|&&byte| byte != b'c').all(u8::is_ascii);
    match head.first() {
        Some(b'd') => head.contains(&0) || !head.split(|&byte| byte == b'\n').all(is_plain),
        first => first == Some(&b'a'),
    }
}

/// How far the whole steps of a piece reach, and what came after them.
struct Parsed {
    bytes: usize,
    next_place: usize,
    halt: Halt,
    halt_place: usize,
}
