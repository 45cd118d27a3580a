//! The cores and trees learnt so far, by shape.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{
    index::Index,
    sample::{CAPACITY, Places, Sample},
};
use crate::search::tree_errors::{
    data::{Data, TestId},
    fact::Shape,
};

/// Cores are filed by how many of the lightest points their budget pays for, which is less than this.
pub const GRADES: usize = 16;
/// Bytes for an entry, with its share of the index and a tree's root.
const ENTRY_BYTES: usize = 256;

/// A tree whose subtrees are shared with others.
#[derive(Clone)]
pub enum Branch {
    Leaf(u32),
    /// A test, and the subtrees for the points that pass and for the rest.
    Split(Arc<(TestId, [Branch; 2])>),
}

impl Branch {
    pub fn regret(&self, data: &Data, point: usize) -> u64 {
        let mut branch = self;
        loop {
            match branch {
                Self::Leaf(class) => return data.regret(point, *class),
                Self::Split(split) => branch = &split.1[usize::from(!data.passes(split.0, point))],
            }
        }
    }
}

/// A tree within the budget.
#[derive(Clone)]
pub struct Fit {
    pub tree: Branch,
    /// All places of the sample where it has regret.
    pub wrong: Places,
    /// Its regret on the set asked about is at most this.
    pub regret: u64,
}

/// Places on which every tree of some shape has a regret of more than `budget`.
#[derive(Clone, Copy)]
pub struct Core {
    pub places: Places,
    pub budget: u64,
    pub lemma: u64,
}

pub type Answer = Result<Fit, Core>;

/// A shape, and where what is known about it is kept.
#[derive(Clone, Copy)]
pub struct Kind {
    pub shape: Shape,
    slot: usize,
}

#[derive(Clone, Default)]
struct Known {
    /// By grade, each core's budget and lemma.
    cores: Vec<Index<(u64, u64)>>,
    /// Trees, filed under the places that they get wrong.
    trees: Index<Branch>,
    entries: usize,
}

#[derive(Clone)]
pub struct Memory {
    slots: FxHashMap<Shape, usize>,
    known: Vec<Known>,
    lightest: u64,
    pub entries: usize,
    most_entries: usize,
}

/// The members of `set`, written into `buffer`.
#[inline(always)]
fn list(set: Places, buffer: &mut [u8; CAPACITY]) -> &[u8] {
    let mut count = 0;
    for place in set.iter() {
        buffer[count % CAPACITY] = place as u8;
        count += 1;
    }
    &buffer[..count]
}

impl Memory {
    pub fn new(data: &Data, bytes: usize) -> Self {
        let (slots, known, entries) = Default::default();
        Self { slots, known, lightest: data.lightest, entries, most_entries: bytes / ENTRY_BYTES }
    }

    #[inline]
    pub fn kind(&mut self, shape: Shape) -> Kind {
        let slot = *self.slots.entry(shape).or_insert(self.known.len());
        if slot == self.known.len() {
            self.known.push(Known::default());
        }
        Kind { shape, slot }
    }

    /// Takes note of the sample's new `point` at `place`.
    pub fn meet(&mut self, data: &Data, place: usize, point: usize) {
        for known in &mut self.known {
            known.trees.extend_sets(place, |tree| tree.regret(data, point) > 0);
        }
    }

    #[inline(always)]
    fn grade(&self, budget: u64) -> usize {
        (if self.lightest == 1 { budget } else { budget / self.lightest }) as usize
    }

    /// Operations in a look-up.
    #[inline(always)]
    pub fn work(&self, kind: Kind) -> usize {
        100 + self.known[kind.slot].entries / 32
    }

    /// A core inside `set` with at least `budget`.
    #[inline(always)]
    pub fn core(&self, sample: &Sample, set: Places, kind: Kind, budget: u64) -> Option<Core> {
        let (mut buffer, grades) = ([0; CAPACITY], self.known[kind.slot].cores.get(self.grade(budget)..)?);
        let outside = list(sample.all & !set, &mut buffer);
        for cores in grades {
            if let Some(&(places, (budget, lemma))) = cores.find::<1>(outside, |(_, core)| core.0 >= budget) {
                return Some(Core { places, budget, lemma });
            }
        }
        None
    }

    /// A tree with at most `budget` on `set`, among those that get at most three of its places wrong.
    #[inline(always)]
    pub fn tree(&self, sample: &Sample, set: Places, kind: Kind, budget: u64) -> Option<Fit> {
        let (mut buffer, trees) = ([0; CAPACITY], &self.known[kind.slot].trees);
        let (inside, suits) =
            (list(set, &mut buffer), |tree: &(Places, _)| sample.stakes.sum(tree.0 & set) <= budget);
        let (wrong, tree) = match self.grade(budget) {
            0 => trees.find::<1>(inside, suits),
            1 => trees.find::<2>(inside, suits),
            2 => trees.find::<3>(inside, suits),
            _ => trees.find::<4>(inside, suits),
        }?;
        Some(Fit { tree: tree.clone(), wrong: *wrong, regret: sample.stakes.sum(*wrong & set) })
    }

    pub fn keep(&mut self, kind: Kind, answer: Answer) {
        if self.entries >= self.most_entries {
            for known in &mut self.known {
                known.entries = known.trees.halve() + known.cores.iter_mut().map(Index::halve).sum::<usize>();
            }
            self.entries = self.known.iter().map(|known| known.entries).sum();
        }
        let grade = answer.as_ref().err().map_or(0, |core| self.grade(core.budget));
        let known = &mut self.known[kind.slot];
        (known.entries, self.entries) = (known.entries + 1, self.entries + 1);
        match answer {
            Ok(fit) => known.trees.insert(fit.wrong, fit.tree),
            Err(core) => {
                known.cores.resize_with(known.cores.len().max(grade + 1), Index::default);
                known.cores[grade].insert(core.places, (core.budget, core.lemma));
            }
        }
    }
}
