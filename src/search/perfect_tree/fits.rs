//! Trees found on the way, kept because one often fits the next set of rows too.

use std::sync::Arc;

use super::{
    bits::Rows,
    budget::{ANY, Budget},
    sample::Sample,
};
use crate::model::{Class, Literal, Table, Test, Tree};

/// A tree that shares its subtrees with others.
#[derive(Clone)]
pub enum Plan {
    Leaf(Class),
    Split(Arc<Split>),
}

pub struct Split {
    test: Test,
    /// The `no` side, then the `yes` side.
    sides: [Plan; 2],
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
        let sides = if literal.answer { [failing, passing] } else { [passing, failing] };
        Self::Split(Arc::new(Split { test: literal.test, sides, depth }))
    }

    fn depth(&self) -> u32 {
        match self {
            Self::Leaf(_) => 0,
            Self::Split(split) => split.depth,
        }
    }

    fn classifies(&self, table: &Table, row: usize) -> bool {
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

/// A tree, with all the sampled rows that it classifies.
#[derive(Clone)]
pub struct Fit<R> {
    pub plan: Plan,
    pub right: R,
}

/// The latest trees for one number of leaves.
struct Ring<R> {
    right: Vec<R>,
    plans: Vec<Plan>,
    next: usize,
}

/// The latest trees for each number of leaves.
pub struct Fits<R> {
    rings: Vec<Ring<R>>,
}

fn slot(budget: Budget) -> usize {
    if budget.leaves == ANY { 0 } else { budget.leaves as usize }
}

impl<R: Rows> Fits<R> {
    pub fn new() -> Self {
        Self { rings: Vec::new() }
    }

    /// A known tree within `budget` that classifies `rows`.
    #[inline(always)]
    pub fn find(&self, rows: &R, budget: Budget) -> Option<Fit<R>> {
        let ring = self.rings.get(slot(budget))?;
        for (chunk, sets) in ring.right.chunks(64).enumerate() {
            let mut hits = 0;
            for (at, right) in sets.iter().enumerate() {
                hits |= u64::from(rows.within(right)) << at;
            }
            for at in super::bits::ones(hits).map(|at| 64 * chunk + at) {
                if budget.depth == ANY || ring.plans[at].depth() <= budget.depth {
                    return Some(Fit { plan: ring.plans[at].clone(), right: ring.right[at].clone() });
                }
            }
        }
        None
    }

    pub fn insert(&mut self, fit: Fit<R>, budget: Budget) {
        while self.rings.len() <= slot(budget) {
            self.rings.push(Ring { right: Vec::new(), plans: Vec::new(), next: 0 });
        }
        let ring = &mut self.rings[slot(budget)];
        if ring.plans.len() < super::knob(0, 256) {
            ring.right.push(fit.right);
            ring.plans.push(fit.plan);
        } else {
            (ring.right[ring.next], ring.plans[ring.next]) = (fit.right, fit.plan);
            ring.next = (ring.next + 1) % ring.plans.len();
        }
    }

    /// Tries each tree on the sample's rows from position `first` on.
    pub fn extend(&mut self, table: &Table, sample: &Sample<R>, first: usize) {
        for ring in &mut self.rings {
            for (plan, right) in ring.plans.iter().zip(&mut ring.right) {
                let new = (first..sample.rows.len()).filter(|&at| plan.classifies(table, sample.rows[at]));
                new.for_each(|at| right.insert(at));
            }
        }
    }
}
