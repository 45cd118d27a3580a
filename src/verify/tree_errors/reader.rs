//! Reading lemmas. Nothing is allocated ahead of the bytes that fill it.

use std::io::{BufRead, BufReader, Read};

use super::{
    points::{ERROR, Points},
    rule::{Bound, Shape},
};
use crate::{
    formats::varint,
    model::{Error, Result, limits},
};

const HEADER: &[u8] = b"gapcert tree-errors 1\n";

/// How a lemma names its points.
enum Scope {
    /// Those that give each answer: a column, and twice a code plus the answer.
    Path(Box<[(u32, u32)]>),
    Listed(Box<[u64]>),
}

/// A [`Bound`] as it is kept.
pub struct Lemma {
    scope: Scope,
    pub shape: Shape,
    pub cost: i128,
}

impl Lemma {
    pub fn bound(&self, points: &Points) -> Bound {
        let set = match &self.scope {
            Scope::Listed(set) => set.to_vec(),
            Scope::Path(path) => path.iter().fold(points.all(), |set, &(column, test)| {
                points.answering(&set, column as usize, test / 2, test % 2 == 1)
            }),
        };
        Bound { set, shape: self.shape, cost: self.cost }
    }
}

pub struct Reader<R>(BufReader<R>);

impl<R: Read> Reader<R> {
    pub fn new(proof: R) -> Result<Self> {
        let (mut input, mut header) = (BufReader::new(proof), Vec::new());
        input.by_ref().take(HEADER.len() as u64).read_to_end(&mut header)?;
        if header != HEADER {
            return Err(Error::rejected("the proof does not start with \"gapcert tree-errors 1\""));
        }
        Ok(Self(input))
    }

    /// A number below `end`.
    fn below(&mut self, end: u64, what: &str) -> Result<u64> {
        let number = varint::read(&mut self.0)?;
        if number < end {
            Ok(number)
        } else {
            Err(Error::rejected(format!("the proof has {number} for {what}")))
        }
    }

    /// The next lemma and the positions of its premises, after `earlier` lemmas.
    pub fn lemma(&mut self, points: &Points, earlier: usize) -> Result<Option<(Lemma, Vec<usize>)>> {
        if self.0.fill_buf()?.is_empty() {
            return Ok(None);
        }
        let count = points.count() as u64;
        let depth = self.below(count + 1, "a depth")?.checked_sub(1).map(|depth| depth as u32);
        let leaves = Some(self.below(count + 1, "a number of leaves")? as u32).filter(|&leaves| leaves > 0);
        let regret = self.below(limits::TOTAL_WEIGHT + 1, "a regret")?;
        let cost = i128::from(regret) * ERROR + i128::from(self.below(ERROR as u64, "a cost")?);
        let length = self.below(2 * count + 2, "the length of a set")?;
        let scope = if length % 2 == 0 {
            let mut step = || -> Result<_> {
                let column = self.below(points.columns().len() as u64, "a column")?;
                let codes = points.columns()[column as usize].values().len() as u64;
                Ok((column as u32, self.below(2 * codes, "a test")? as u32))
            };
            Scope::Path((0..length / 2).map(|_| step()).collect::<Result<_>>()?)
        } else {
            let mut next = 0;
            let mut point = || -> Result<_> {
                next += self.below(count - next, "a point")? + 1;
                Ok(next as u32 - 1)
            };
            let listed = (0..length / 2).map(|_| point()).collect::<Result<Vec<_>>>()?;
            Scope::Listed(points.set_of(listed.into_iter()).into())
        };
        let premises = (0..self.below(earlier as u64 + 1, "a number of premises")?)
            .map(|_| Ok(earlier - 1 - self.below(earlier as u64, "a premise")? as usize))
            .collect::<Result<_>>()?;
        Ok(Some((Lemma { scope, shape: Shape::new(depth, leaves), cost }, premises)))
    }
}
