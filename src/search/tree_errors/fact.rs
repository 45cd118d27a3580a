//! What is asked and known about a set of points.

use super::data::TestId;
use crate::model::Control;

/// A tree's regret times [`ERROR`], plus its leaves: it orders trees by errors first, and adds up over subtrees.
pub type Cost = i128;

/// The cost of one unit of regret, which is more than any tree has leaves.
pub const ERROR: Cost = 1 << 32;
/// More than any tree costs.
pub const UNBOUNDED: Cost = 1 << 100;

#[inline]
pub fn cost(regret: u64, leaves: u64) -> Cost {
    Cost::from(regret) * ERROR + Cost::from(leaves)
}

#[inline]
pub fn regret_of(cost: Cost) -> u64 {
    (cost >> 32) as u64
}

/// Limits on depth and leaves, in one form for all limits that allow the same trees.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shape {
    pub depth: u32,
    pub leaves: u32,
}

impl Shape {
    /// No limit.
    pub const FREE: u32 = u32::MAX;

    #[inline]
    pub fn new(depth: u32, leaves: u32) -> Self {
        if leaves == Self::FREE {
            return Self { depth, leaves };
        }
        let depth = depth.min(leaves - 1);
        Self { depth, leaves: if leaves.ilog2() >= depth { Self::FREE } else { leaves } }
    }

    /// The shapes of the two subtrees when the first may have `first` leaves.
    #[inline]
    pub fn sides(self, first: u32) -> [Self; 2] {
        let depth = if self.depth == Self::FREE { self.depth } else { self.depth - 1 };
        match self.leaves {
            Self::FREE => [Self::new(depth, Self::FREE); 2],
            leaves => [first, leaves - first].map(|leaves| Self::new(depth, leaves)),
        }
    }

    /// The leaves that the smaller subtree may be given. Fewer would be more than the other could use.
    pub fn shares(self) -> std::ops::RangeInclusive<u32> {
        match self.leaves {
            Self::FREE => 1..=1,
            leaves => leaves.saturating_sub(1 << (self.depth - 1).min(31)).max(1)..=leaves / 2,
        }
    }
}

/// The root of a best tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Root {
    /// No best tree is known.
    #[default]
    Unknown,
    Leaf,
    /// A test, and the leaves allowed on the side that passes it.
    Split(TestId, u32),
}

/// No tree of some shape costs less than `cost` on some set; if `root` is known, one costs just that.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fact {
    pub cost: Cost,
    pub root: Root,
    /// Its number in the proof, from 1; 0 if it is not there.
    pub lemma: u64,
}

impl Fact {
    #[inline]
    pub fn new(cost: Cost, root: Root) -> Self {
        Self { cost, root, lemma: 0 }
    }

    #[inline]
    pub fn is_exact(&self) -> bool {
        self.root != Root::Unknown
    }
}

/// The search must return now.
#[derive(Clone, Copy, Debug)]
pub struct Halt;

/// The result of a step that may be cut short.
pub type Step<T> = Result<T, Halt>;

/// Looks at the clock only after enough work.
pub struct Meter {
    control: Control,
    work: usize,
}

impl Meter {
    /// Simple operations between two looks.
    const PERIOD: usize = 200_000;

    pub fn new(control: &Control) -> Self {
        Self { control: control.clone(), work: 0 }
    }

    /// Counts about `work` simple operations.
    #[inline]
    pub fn spend(&mut self, work: usize) -> Step<()> {
        self.work = self.work.saturating_add(work);
        if self.work >= Self::PERIOD {
            if self.control.stopped() {
                return Err(Halt);
            }
            self.work = 0;
        }
        Ok(())
    }
}
