//! What a tree may spend, and what a core rules out.

/// No limit.
pub const ANY: u32 = u32::MAX;

/// Limits on a tree. A limit that the other implies is [`ANY`], so that cores say as much as they can.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Budget {
    pub leaves: u32,
    pub depth: u32,
}

/// The most leaves at `depth`.
#[inline(always)]
pub fn full(depth: u32) -> u32 {
    1u32.checked_shl(depth).unwrap_or(ANY)
}

impl Budget {
    #[inline(always)]
    pub fn new(leaves: u32, depth: u32) -> Self {
        let leaves = leaves.min(full(depth));
        if leaves <= depth.saturating_add(1) {
            Self { leaves, depth: ANY }
        } else {
            Self { leaves: if leaves == full(depth) { ANY } else { leaves }, depth }
        }
    }

    /// The depth left to the sides of the root.
    #[inline(always)]
    pub fn side_depth(self) -> u32 {
        if self.depth == ANY { ANY } else { self.depth - 1 }
    }

    /// For rows that need more than this budget: the most leaves that are too few at `depth`.
    #[inline(always)]
    pub fn defeats(self, depth: u32) -> u32 {
        if self.depth < depth {
            self.leaves.min(self.depth + 1)
        } else if self.leaves >= full(depth) {
            ANY
        } else {
            self.leaves
        }
    }
}
