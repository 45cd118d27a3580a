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
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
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

    /// The most leaves that both limits allow.
    pub fn most_leaves(self) -> u32 {
        self.leaves.min(1u32.checked_shl(self.depth).unwrap_or(Self::FREE))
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

/// Counts work, to end a turn and to look at the clock only now and then. A unit takes about a nanosecond.
#[derive(Clone)]
pub struct Meter {
    control: Control,
    spent: u64,
    /// When to look at the clock and the turn next, and when the turn ends.
    next_look: u64,
    end: u64,
}

impl Meter {
    /// Work between two looks.
    const PERIOD: u64 = 200_000;

    pub fn new(control: &Control) -> Self {
        Self { control: control.clone(), spent: 0, next_look: Self::PERIOD, end: u64::MAX }
    }

    /// From now on, `control` is the one that stops it.
    pub fn answer_to(&mut self, control: &Control) {
        self.control = control.clone();
    }

    /// Starts a turn of `work`.
    pub fn allow(&mut self, work: u64) {
        self.end = self.spent.saturating_add(work);
        self.next_look = self.next_look.min(self.end);
    }

    pub fn spent(&self) -> u64 {
        self.spent
    }

    #[inline]
    pub fn spend(&mut self, work: usize) -> Step<()> {
        self.spent += work as u64;
        if self.spent >= self.next_look {
            if self.spent >= self.end || self.control.stopped() {
                return Err(Halt);
            }
            self.next_look = self.end.min(self.spent + Self::PERIOD);
        }
        Ok(())
    }
}
