//! Writing lemmas. `docs/tree-errors.md` gives the format.

use std::io::{self, BufWriter, Write};

use itertools::Itertools;

use super::{
    bits,
    data::{Data, TestId},
    fact::{Cost, ERROR, Halt, Shape, Step, regret_of},
};
use crate::{
    formats::varint,
    model::{Cut, Result},
};

const HEADER: &[u8] = b"gapcert tree-errors 1\n";

/// How a lemma names its set.
#[derive(Clone, Copy)]
pub enum Scope<'a> {
    /// The points that give these answers.
    Path(&'a [(TestId, bool)]),
    /// These points.
    Points(&'a [u64]),
}

/// A proof being written.
pub struct Log<'a> {
    out: BufWriter<&'a mut (dyn Write + Send)>,
    lemmas: u64,
    record: Vec<u8>,
    failure: Option<io::Error>,
}

impl<'a> Log<'a> {
    pub fn new(out: &'a mut (dyn Write + Send)) -> Result<Self> {
        let mut out = BufWriter::with_capacity(1 << 16, out);
        out.write_all(HEADER)?;
        Ok(Self { out, lemmas: 0, record: Vec::new(), failure: None })
    }

    fn number(&mut self, number: u64) {
        varint::push(&mut self.record, number);
    }

    /// Writes that no tree of `shape` costs less than `cost` on the set, and returns the lemma's number.
    pub fn lemma(
        &mut self,
        data: &Data,
        scope: Scope,
        shape: Shape,
        cost: Cost,
        premises: &[u64],
    ) -> Step<u64> {
        self.record.clear();
        self.number(shape.depth.wrapping_add(1).into());
        self.number(if shape.leaves == Shape::FREE { 0 } else { shape.leaves.into() });
        self.number(regret_of(cost));
        self.number((cost % ERROR) as u64);
        match scope {
            Scope::Path(path) => {
                self.number(2 * path.len() as u64);
                for &(test, answer) in path {
                    let literal = data.literals[test as usize];
                    let (Cut::Below(code) | Cut::Is(code)) = literal.test.cut;
                    self.number(literal.test.column.0.into());
                    self.number(2 * u64::from(code) + u64::from(answer == literal.answer));
                }
            }
            Scope::Points(set) => {
                self.number(2 * bits::count(set) as u64 + 1);
                let mut next = 0;
                for point in bits::members(set) {
                    self.number((point - next) as u64);
                    next = point + 1;
                }
            }
        }
        self.lemmas += 1;
        let premises = Vec::from_iter(premises.iter().sorted_unstable().dedup());
        self.number(premises.len() as u64);
        premises.into_iter().for_each(|premise| self.number(self.lemmas - 1 - premise));
        if self.failure.is_none() {
            self.failure = self.out.write_all(&self.record).err();
        }
        if self.failure.is_some() { Err(Halt) } else { Ok(self.lemmas) }
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    /// Flushes the proof, or returns the failure that halted the search.
    pub fn finish(mut self) -> Result<()> {
        Ok(self.failure.take().map_or_else(|| self.out.flush(), Err)?)
    }
}
