//! Trees that share their subtrees, so that putting two under a root costs nothing.

use std::sync::Arc;

use crate::model::{Class, Literal, Table, Test, Tree};

#[derive(Clone)]
pub enum Plan {
    Leaf(Class),
    Split(Arc<Split>),
}

pub struct Split {
    test: Test,
    /// The `no` side, then the `yes` side.
    sides: [Plan; 2],
    leaves: u32,
    depth: u32,
}

/// Without this, dropping a deep tree would recurse.
impl Drop for Split {
    fn drop(&mut self) {
        let take =
            |split: &mut Self| std::mem::replace(&mut split.sides, [0, 0].map(|n| Plan::Leaf(Class(n))));
        let mut deep = Vec::new();
        if self.depth > 64 {
            deep.extend(take(self));
        }
        while let Some(plan) = deep.pop() {
            if let Plan::Split(split) = plan {
                deep.extend(Arc::into_inner(split).as_mut().map(take).into_iter().flatten());
            }
        }
    }
}

impl Plan {
    /// The tree that sends rows on which `literal` is true to `passing`.
    pub fn split(literal: Literal, passing: Self, failing: Self) -> Self {
        let depth = 1 + passing.depth().max(failing.depth());
        let leaves = passing.leaves() + failing.leaves();
        let sides = if literal.answer { [failing, passing] } else { [passing, failing] };
        Self::Split(Arc::new(Split { test: literal.test, sides, leaves, depth }))
    }

    /// The test at the root.
    pub fn test(&self) -> Option<Test> {
        match self {
            Self::Leaf(_) => None,
            Self::Split(split) => Some(split.test),
        }
    }

    pub fn leaves(&self) -> u32 {
        match self {
            Self::Leaf(_) => 1,
            Self::Split(split) => split.leaves,
        }
    }

    pub fn depth(&self) -> u32 {
        match self {
            Self::Leaf(_) => 0,
            Self::Split(split) => split.depth,
        }
    }

    pub fn classifies(&self, table: &Table, row: usize) -> bool {
        let mut plan = self;
        loop {
            match plan {
                Self::Leaf(class) => return *class == table.labels()[row],
                Self::Split(split) => plan = &split.sides[usize::from(table.answer(split.test, row))],
            }
        }
    }

    pub fn to_tree(&self) -> Tree {
        Tree::grow(self, |plan| match plan {
            Self::Leaf(class) => Ok(*class),
            Self::Split(split) => Err((split.test, &split.sides[1], &split.sides[0])),
        })
    }
}
