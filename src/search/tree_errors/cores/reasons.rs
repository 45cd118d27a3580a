//! What the cores met at one set say about all of its root tests at once.

use super::{
    memory::Core,
    sample::{Margins, Places, Sample},
};

/// The widest margins of the cores of one budget.
#[derive(Clone, Default)]
struct Level {
    budget: u64,
    margins: Margins,
}

/// The cores for one side's shape.
#[derive(Clone, Default)]
pub struct Levels {
    levels: Vec<Level>,
    used: usize,
}

impl Levels {
    pub fn clear(&mut self) {
        self.used = 0;
    }

    #[inline(always)]
    fn add(&mut self, budget: u64, margins: &Margins) {
        if let Some(level) = self.levels[..self.used].iter_mut().find(|level| level.budget == budget) {
            return level.margins.widen(margins);
        }
        if self.used == self.levels.len() {
            self.levels.push(Level::default());
        }
        self.levels[self.used].budget = budget;
        self.levels[self.used].margins.copy(margins);
        self.used += 1;
    }

    /// How many sides of `chain` leave out a core with at least `budget`.
    #[inline(always)]
    pub fn margin(&self, chain: usize, budget: u64) -> usize {
        let margin = |level: &Level| if level.budget >= budget { level.margins.of(chain) } else { 0 };
        self.levels[..self.used].iter().fold(0, |most, level| most.max(margin(level)))
    }

    /// The least regret of the points outside side `at` of `chain`.
    #[inline(always)]
    pub fn regret_outside(&self, chain: usize, at: usize) -> u64 {
        let regret = |level: &Level| if level.margins.of(chain) > at { level.budget + 1 } else { 0 };
        self.levels[..self.used].iter().fold(0, |most, level| most.max(regret(level)))
    }
}

/// The cores that rule out the roots tried so far at one set.
#[derive(Clone, Default)]
pub struct Reasons {
    pub set: Places,
    pub budget: u64,
    /// The margins of the set itself.
    pub margins: Margins,
    /// Which way to share out the leaves is being tried.
    round: usize,
    /// The union of the cores, and their lemmas.
    pub places: Places,
    pub lemmas: Vec<u64>,
    /// The cores for the smaller subtree and for the larger.
    pub small: Levels,
    pub large: Levels,
    scratch: Margins,
}

impl Reasons {
    /// Starts on `set`, given the core that rules out a leaf.
    #[inline(always)]
    pub fn start(&mut self, sample: &Sample, set: Places, budget: u64, leaf: Places) {
        sample.margins(set, &mut self.margins);
        (self.set, self.budget, self.round, self.places) = (set, budget, 0, leaf);
        self.lemmas.clear();
        self.small.clear();
        self.large.clear();
    }

    /// From round to round the smaller shape shrinks, so its cores still hold; those of the larger do not.
    #[inline(always)]
    pub fn enter(&mut self, round: usize) {
        if std::mem::replace(&mut self.round, round) != round {
            self.large.clear();
        }
    }

    /// Takes in a core for the smaller subtree, or if `large` for both.
    #[inline(always)]
    pub fn adopt(&mut self, sample: &Sample, core: Core, large: bool) {
        self.places |= core.places;
        self.lemmas.extend((core.lemma != 0).then_some(core.lemma));
        sample.margins(core.places, &mut self.scratch);
        self.small.add(core.budget, &self.scratch);
        if large {
            self.large.add(core.budget, &self.scratch);
        }
    }
}
