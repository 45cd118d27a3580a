//! The rule: a bound holds if it holds for a leaf and, for every root test, for the sum of its two sides.

use super::points::{ERROR, Points, Set};
use crate::model::{Control, Result};

/// Limits on depth and leaves, where a limit on leaves that the depth enforces is left out.
#[derive(Clone, Copy)]
pub struct Shape {
    depth: Option<u32>,
    leaves: Option<u32>,
}

impl Shape {
    /// `leaves` is not 0.
    pub fn new(depth: Option<u32>, leaves: Option<u32>) -> Self {
        let Some(most) = leaves else { return Self { depth, leaves } };
        let depth = depth.map_or(most - 1, |depth| depth.min(most - 1));
        Self { depth: Some(depth), leaves: leaves.filter(|most| most.ilog2() < depth) }
    }

    /// Whether every tree of shape `other` has this shape.
    pub fn includes(self, other: Self) -> bool {
        let full = |shape: Self| shape.leaves.or_else(|| 1u32.checked_shl(shape.depth?));
        let above =
            |mine: Option<u32>, theirs: Option<u32>| mine.is_none_or(|m| theirs.is_some_and(|t| t <= m));
        above(self.depth, other.depth) && above(self.leaves, full(other))
    }

    /// Pairs of shapes, one of which fits the subtrees of any tree of this shape that is not a leaf.
    fn sides(self) -> impl Iterator<Item = [Self; 2]> {
        let depth = self.depth.map(|depth| depth - 1);
        let full = depth.and_then(|depth| 1u32.checked_shl(depth)).unwrap_or(u32::MAX);
        let firsts = self.leaves.map_or(1..=1, |all| all.saturating_sub(full).max(1)..=full.min(all - 1));
        firsts.map(move |first| {
            [self.leaves.map(|_| first), self.leaves.map(|all| all - first)]
                .map(|leaves| Self::new(depth, leaves))
        })
    }
}

/// No tree of `shape` costs less than `cost` on `set`.
pub struct Bound {
    pub set: Set,
    pub shape: Shape,
    pub cost: i128,
}

/// A bound that needs no premise: a tree that is not a leaf costs at least 2, and past a stump at least 3.
pub fn unaided(points: &Points, set: &[u64], shape: Shape, control: &Control) -> Result<i128> {
    control.proceed()?;
    Ok(least(points, set, shape, &[], i128::MAX))
}

/// A lower bound for `shape` on `set`. It may stop rising once it is `enough`.
#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512dq+avx512vl+avx512vpopcntdq+popcnt",
    "x86_64+avx2+popcnt"
))]
fn least(points: &Points, set: &[u64], shape: Shape, premises: &[&Bound], enough: i128) -> i128 {
    let leaf = points.leaf(set);
    if shape.depth == Some(0) || leaf == 1 || enough <= 2 {
        return if shape.depth == Some(0) { leaf } else { leaf.min(2) };
    }
    if shape.depth == Some(1) {
        return points.stump(set);
    }
    let mut best = if premises.is_empty() { points.stump(set).min(3) } else { 2 };
    for premise in premises {
        // The points that `set` lacks add at most their stakes to a tree's regret.
        if best < enough && premise.cost > best {
            best = best.max(premise.cost - i128::from(points.stake_outside(&premise.set, set)) * ERROR);
        }
    }
    best
}

/// Whether `claim` follows from `premises`.
pub fn follows(points: &Points, claim: &Bound, premises: &[Bound], control: &Control) -> Result<bool> {
    if points.leaf(&claim.set) < claim.cost {
        return Ok(false);
    }
    if claim.shape.depth == Some(0) {
        return Ok(true);
    }
    let rest = |side: &Set| -> Set { claim.set.iter().zip(side).map(|(all, side)| all & !side).collect() };
    let mut work = 0;
    for shapes in claim.shape.sides() {
        let usable = shapes.map(|shape| Vec::from_iter(premises.iter().filter(|p| p.shape.includes(shape))));
        // Whether trees cost enough if their first side contains `yes` and their second `no`.
        let mut settled = |yes: &Set, no: &Set| -> Result<bool> {
            work += points.count() * (points.columns().len() + premises.len());
            if work > 1 << 20 {
                work = 0;
                control.proceed()?;
            }
            let first = least(points, yes, shapes[0], &usable[0], claim.cost - 1);
            Ok(first + least(points, no, shapes[1], &usable[1], claim.cost - first) >= claim.cost)
        };
        // A test with an empty side can be taken out of a tree, which only makes it cheaper.
        // The shapes come in both orders, so it does not matter which side is first.
        for side in points.flag_sides(&claim.set) {
            if side != claim.set && side.iter().any(|&word| word != 0) && !settled(&side, &rest(&side))? {
                return Ok(false);
            }
        }
        for wide in &points.wides {
            let sorted = wide.within(&claim.set);
            let values: Vec<_> = sorted.chunk_by(|a, b| a.0 == b.0).collect();
            let having = |values: &[&[(u32, u32)]]| {
                points.set_of(values.iter().copied().flatten().map(|entry| entry.1))
            };
            if values.len() < 2 {
                continue;
            }
            if !wide.numeric {
                for side in values.chunks(1).map(having) {
                    if !settled(&side, &rest(&side))? {
                        return Ok(false);
                    }
                }
                continue;
            }
            // More points never cost less, so the thresholds after values `low..=high` can be settled at once.
            let mut spans = vec![(0, values.len() - 2)];
            while let Some((low, high)) = spans.pop() {
                if !settled(&having(&values[..=low]), &having(&values[high + 1..]))? {
                    if low == high {
                        return Ok(false);
                    }
                    spans.extend([(low, low.midpoint(high)), (low.midpoint(high) + 1, high)]);
                }
            }
        }
    }
    control.proceed().map(|()| true)
}
