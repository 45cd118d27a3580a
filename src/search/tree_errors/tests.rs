//! The search against brute force.

use super::{fewest_errors, fewest_leaves, frontier};
use crate::{
    model::{Control, Rng, Table, Tree, TreeLimits},
    oracle,
    verify::tree_errors::check,
};

/// A table, limits on leaves and depth, and the least error at each size.
struct Case {
    table: Table,
    leaves: Option<u64>,
    depth: Option<u32>,
    least: Vec<u64>,
    control: Control,
}

impl Case {
    fn new(seed: u64) -> Self {
        let rng = &mut Rng::new(seed);
        let classes = [1, 2, 2, 2, 2, 3, 3, 5][rng.below(8)];
        let depth = (rng.below(3) > 0).then(|| rng.below(6) as u32);
        let mut table =
            oracle::random_table(rng, if depth.is_some_and(|d| d < 4) { 100 } else { 22 }, 5, classes);
        if rng.below(3) == 0 {
            let heaviest = [30, 1 << 20, 1 << 50][rng.below(3)];
            let weights = (0..table.rows()).map(|_| 1 + rng.bits() % heaviest).collect();
            table = table.with_weights(weights, 1).unwrap();
        }
        let leaves = rng.coin().then(|| 1 + rng.below(9) as u64);
        let memory = if rng.below(4) == 0 { 20_000 } else { 1 << 30 };
        let control = Control::default().with_threads(1 + rng.below(2)).with_memory_limit(memory);
        Self { least: oracle::frontier(&table, depth), table, leaves, depth, control }
    }

    fn least(&self, leaves: Option<u64>) -> u64 {
        self.least[leaves.unwrap_or(u64::MAX).min(self.least.len() as u64) as usize - 1]
    }

    fn smallest(&self, errors: u64) -> Option<u64> {
        self.least.iter().position(|&least| least <= errors).map(|at| at as u64 + 1)
    }

    fn limits(&self, leaves: Option<u64>, errors: u64) -> TreeLimits {
        TreeLimits { leaves, depth: self.depth, errors }
    }

    fn measure(&self, tree: &Tree) -> (u64, u64) {
        assert!(self.depth.is_none_or(|depth| tree.depth() <= depth));
        (tree.errors(&self.table), tree.leaves())
    }

    fn confirm(&self, refuted: &[TreeLimits], proof: &[u8]) {
        check(&self.table, refuted, proof, &Control::default()).unwrap();
        for limits in refuted {
            assert!(limits.depth == self.depth && self.least(limits.leaves) > limits.errors);
        }
    }
}

#[test]
fn fewest_errors_matches_brute_force() {
    for seed in 0..1500 {
        let (case, mut proof) = (Case::new(seed), Vec::new());
        let found =
            fewest_errors(&case.table, case.leaves, case.depth, &case.control, Some(&mut proof)).unwrap();
        let errors = case.least(case.leaves);
        let leaves = case.smallest(errors).unwrap();
        assert_eq!(case.measure(&found.best.unwrap()), (errors, leaves), "seed {seed}");
        let fewer = errors.checked_sub(1).map(|errors| case.limits(case.leaves, errors));
        let smaller = (leaves > 1).then(|| case.limits(Some(leaves - 1), errors));
        assert_eq!(found.refuted, Vec::from_iter(fewer.into_iter().chain(smaller)), "seed {seed}");
        case.confirm(&found.refuted, &proof);
    }
}

#[test]
fn fewest_leaves_matches_brute_force() {
    for seed in 2000..3500 {
        let (case, mut proof, rng) = (Case::new(seed), Vec::new(), &mut Rng::new(!seed));
        let errors = (case.least[rng.below(case.least.len())] + rng.below(3) as u64).saturating_sub(1);
        let limits = case.limits(case.leaves, errors);
        let found = fewest_leaves(&case.table, limits, &case.control, Some(&mut proof)).unwrap();
        let smallest = case.smallest(errors).filter(|&size| case.leaves.is_none_or(|most| size <= most));
        let measured = found.best.map(|tree| case.measure(&tree));
        assert_eq!(measured.map(|(_, leaves)| leaves), smallest, "seed {seed}");
        assert!(measured.is_none_or(|(made, _)| made <= errors), "seed {seed}");
        let needed = smallest.map_or(limits, |size| case.limits(Some(size - 1), errors));
        assert!(
            smallest == Some(1) || found.refuted.iter().any(|&other| needed.within(other)),
            "seed {seed}"
        );
        assert!(found.refuted.iter().all(|other| other.errors == errors), "seed {seed}");
        case.confirm(&found.refuted, &proof);
    }
}

#[test]
fn frontier_matches_brute_force() {
    for seed in 4000..5000 {
        let (case, mut proof) = (Case::new(seed), Vec::new());
        let (trees, refuted) =
            frontier(&case.table, case.leaves, case.depth, &case.control, Some(&mut proof)).unwrap();
        let sizes = case.leaves.unwrap_or(u64::MAX).min(case.least.len() as u64);
        assert_eq!(trees.len() as u64, sizes, "seed {seed}");
        for (size, tree) in (1..).zip(&trees) {
            let (errors, leaves) = case.measure(tree);
            assert!(errors == case.least(Some(size)) && leaves <= size, "seed {seed}");
            assert!(errors == 0 || refuted.contains(&case.limits(Some(size), errors - 1)), "seed {seed}");
        }
        let last = case.least(case.leaves);
        assert!(last == 0 || refuted.contains(&case.limits(case.leaves, last - 1)), "seed {seed}");
        case.confirm(&refuted, &proof);
    }
}
