//! Writing proofs, in the format of `docs/conjunction-search.md`.

use std::io::{self, Write};

use super::literals::LiteralId;
use crate::formats::varint;

const HEADER: &[u8] = b"gapcert conjunction proof 1\n";

/// A node of a branch tree.
#[derive(Clone, Copy)]
pub enum Step {
    /// The branch that takes the literal follows, then the one that bans it.
    Take(LiteralId),
    /// The same two branches in the other order.
    Ban(LiteralId),
    /// No literal can exclude this row of class 0, which alone is too much.
    Stuck(u32),
    /// This banned literal is true on all rows that count.
    Repeated(LiteralId),
    /// Too little weight is left.
    Light,
    /// The rows of class 0 that no literal can exclude weigh too much.
    Errors,
    /// Another part goes on from here.
    Later,
    /// Literals that leave less than this weight are banned, and conflicts are tracked from here.
    Conflicts(u64),
    /// The rows are put in a new order for colouring.
    Sort,
    /// The colouring of the conflicts weighs too little.
    Colours,
}

impl Step {
    #[inline]
    pub fn append_to(self, bytes: &mut Vec<u8>) {
        let with = |kind: u64, argument: usize| 6 + 4 * argument as u64 + kind;
        let code = match self {
            Self::Light => 0,
            Self::Errors => 1,
            Self::Later => 2,
            Self::Colours => 3,
            Self::Sort => 4,
            Self::Conflicts(need) => {
                bytes.push(5);
                need
            }
            Self::Take(literal) => with(0, literal.0),
            Self::Ban(literal) => with(1, literal.0),
            Self::Repeated(literal) => with(2, literal.0),
            Self::Stuck(row) => with(3, row as usize),
        };
        varint::push(bytes, code);
    }
}

/// The stream of records. After a write fails, nothing more is written.
pub struct Proof<'a> {
    out: &'a mut (dyn Write + Send),
    status: io::Result<()>,
}

impl<'a> Proof<'a> {
    pub fn new(out: &'a mut (dyn Write + Send)) -> Self {
        Self { status: out.write_all(HEADER), out }
    }

    fn record(&mut self, numbers: &[u64], body: &[u8]) {
        let mut head = Vec::new();
        numbers.iter().for_each(|&number| varint::push(&mut head, number));
        if !self.failed() {
            self.status = self.out.write_all(&head).and_then(|()| self.out.write_all(body));
        }
    }

    pub fn failed(&self) -> bool {
        self.status.is_err()
    }

    /// Opens the root of a tree whose steps hold for bounds of at least `floor`.
    pub fn tree(&mut self, floor: u64) {
        self.record(&[1, floor], &[]);
    }

    /// Expands an open branch.
    pub fn part(&mut self, branch: usize, steps: &[u8]) {
        self.record(&[2, branch as u64, steps.len() as u64], steps);
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.record(&[0], &[]);
        self.status.and_then(|()| self.out.flush())
    }
}
