//! Reading the records and steps of a proof.

use std::io::Read;

use crate::{
    formats::varint,
    model::{Error, Result},
};

const HEADER: &[u8] = b"gapcert conjunction proof 1\n";
/// Splits of one part whose second branch has not begun.
const MOST_PENDING: usize = 256;
const MOST_PART_BYTES: u64 = 1 << 28;

pub enum Record {
    End,
    Tree { floor: u64 },
    Part { branch: usize, steps: Vec<u8> },
}

/// One branch of a split.
#[derive(Clone, Copy)]
pub struct Decision {
    pub literal: usize,
    pub taken: bool,
}

/// Why a branch needs no more steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaf {
    Light,
    Errors,
    Later,
    Colours,
    Repeated { literal: usize },
    Stuck { row: usize },
}

/// A state that follows a part's steps.
pub trait Visitor {
    /// Saves the state, and makes `decision`.
    fn first_branch(&mut self, decision: Decision) -> Result<()>;
    /// Returns to the last state saved, and makes `decision`.
    fn second_branch(&mut self, decision: Decision) -> Result<()>;
    /// Bans the literals that leave less than `need`, and starts to track conflicts.
    fn conflicts(&mut self, need: u64) -> Result<()>;
    fn sort(&mut self) -> Result<()>;
    fn leaf(&mut self, leaf: Leaf) -> Result<()>;
}

fn cut_short() -> Error {
    Error::rejected("the proof is cut short")
}

/// A number too large for an index becomes one that nothing has.
fn index(number: u64) -> usize {
    number.try_into().unwrap_or(usize::MAX)
}

fn bytes(proof: &mut impl Read, count: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    proof.take(count).read_to_end(&mut bytes)?;
    if (bytes.len() as u64) < count { Err(cut_short()) } else { Ok(bytes) }
}

pub fn header(proof: &mut impl Read) -> Result<()> {
    if bytes(proof, HEADER.len() as u64)? != HEADER {
        return Err(Error::rejected("this is not a conjunction proof of version 1"));
    }
    Ok(())
}

pub fn record(proof: &mut impl Read) -> Result<Record> {
    let mut next = || varint::number(|| Ok(bytes(proof, 1)?[0]));
    match next()? {
        0 => match proof.read(&mut [0])? {
            0 => Ok(Record::End),
            _ => Err(Error::rejected("the proof goes on after its end")),
        },
        1 => Ok(Record::Tree { floor: next()? }),
        2 => match (index(next()?), next()?) {
            (branch, length @ ..=MOST_PART_BYTES) => {
                Ok(Record::Part { branch, steps: bytes(proof, length)? })
            }
            _ => Err(Error::rejected("a part of the proof is too long")),
        },
        kind => Err(Error::rejected(format!("the proof has a record of unknown kind {kind}"))),
    }
}

/// Leads `visitor` through a part, which must be exactly one tree.
#[inline(always)]
pub fn walk(steps: &[u8], visitor: &mut impl Visitor) -> Result<()> {
    let (mut steps, mut pending) = (steps.iter(), Vec::new());
    loop {
        let mut next = || varint::number(|| steps.next().copied().ok_or_else(cut_short));
        let leaf = match next()? {
            0 => Leaf::Light,
            1 => Leaf::Errors,
            2 => Leaf::Later,
            3 => Leaf::Colours,
            4 => {
                visitor.sort()?;
                continue;
            }
            5 => {
                visitor.conflicts(next()?)?;
                continue;
            }
            code => match ((code - 6) % 4, index((code - 6) / 4)) {
                (2, literal) => Leaf::Repeated { literal },
                (3, row) => Leaf::Stuck { row },
                _ if pending.len() == MOST_PENDING => {
                    return Err(Error::rejected("a part is nested too deeply"));
                }
                (kind, literal) => {
                    pending.push(Decision { literal, taken: kind != 0 });
                    visitor.first_branch(Decision { literal, taken: kind == 0 })?;
                    continue;
                }
            },
        };
        visitor.leaf(leaf)?;
        match pending.pop() {
            Some(decision) => visitor.second_branch(decision)?,
            None if steps.len() == 0 => return Ok(()),
            None => return Err(Error::rejected("a part goes on after its last leaf")),
        }
    }
}
