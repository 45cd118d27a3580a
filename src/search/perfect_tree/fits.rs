//! Trees found on the way, kept because one often fits the next set of rows too.

use super::{
    bits::Rows,
    budget::{ANY, Budget},
    plan::Plan,
    sample::Sample,
};

/// Trees kept for each number of leaves.
const RING: usize = 256;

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
        if ring.plans.len() < RING {
            ring.right.push(fit.right);
            ring.plans.push(fit.plan);
        } else {
            (ring.right[ring.next], ring.plans[ring.next]) = (fit.right, fit.plan);
            ring.next = (ring.next + 1) % ring.plans.len();
        }
    }

    /// Tries each tree on the row last added to the sample.
    pub fn try_last_row(&mut self, sample: &Sample<R>) {
        let at = sample.rows.len() - 1;
        for ring in &mut self.rings {
            for (plan, right) in ring.plans.iter().zip(&mut ring.right) {
                if plan.classifies(sample.table, sample.rows[at]) {
                    right.insert(at);
                }
            }
        }
    }
}
