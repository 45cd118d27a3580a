//! The search against brute force.

use std::{
    io::{self, Write},
    time::{Duration, Instant},
};

use super::{fewest_errors, fewest_leaves, first_tree, frontier};
use crate::{
    model::{Class, Column, Control, Error, Rng, Table, Tree, TreeLimits, rows_where},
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
    for seed in 0..700 {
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
    for seed in 2000..2700 {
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
    for seed in 4000..4400 {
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

/// Numeric columns of `values` values, and labels that follow two of them but for one row in `noise`.
fn noisy_table(
    rng: &mut Rng,
    rows: usize,
    columns: usize,
    values: usize,
    classes: usize,
    noise: usize,
) -> Table {
    let codes: Vec<Vec<u32>> =
        (0..columns).map(|_| (0..rows).map(|_| rng.below(values) as u32).collect()).collect();
    let mut label = |row: usize| {
        let pattern = (codes[0][row] + codes[1][row]) as usize * classes / (2 * values - 1);
        Class(if rng.below(noise) == 0 { rng.below(classes) } else { pattern } as u32)
    };
    let labels = (0..rows).map(&mut label).collect();
    let column =
        |(at, codes)| Column::numeric(format!("c{at}"), (0..values as i64).map(Into::into).collect(), codes);
    let columns: Vec<_> = codes.into_iter().enumerate().map(column).collect();
    Table::new(columns, (0..classes).map(|class| class.to_string()).collect(), labels).unwrap()
}

/// These tables fill several vectors, and scaling their weights changes the solver and its integers.
#[test]
fn larger_tables_give_certified_answers_at_every_scale() {
    let control = Control::default().with_threads(2);
    for (seed, (columns, values, classes)) in
        (0..).zip([(70, 2, 2), (20, 2, 4), (8, 5, 3), (3, 90, 2), (2, 60, 3)])
    {
        let table = noisy_table(&mut Rng::new(seed), 150, columns, values, classes, 3);
        let answers = [1, 100, 1 << 22, 1 << 40].map(|weight| {
            let (table, mut proof) = (table.clone().with_weights(vec![weight; 150], 1).unwrap(), Vec::new());
            let found = fewest_errors(&table, None, Some(3), &control, Some(&mut proof)).unwrap();
            check(&table, &found.refuted, &proof[..], &control).unwrap();
            let tree = found.best.unwrap();
            assert_eq!(found.refuted[0].errors + 1, tree.errors(&table));
            (tree.errors(&table) / weight, tree.leaves())
        });
        assert_eq!(answers, [answers[0]; 4]);
    }
}

#[test]
fn a_deep_tree_does_not_overflow_the_stack() {
    let column = Column::numeric("x", (0..90).map(Into::into).collect(), (0..90).collect());
    let table = Table::two_class([column], &rows_where(90, |row| row % 2 == 0)).unwrap();
    let found = fewest_errors(&table, None, None, &Control::default(), None).unwrap();
    assert_eq!(found.best.unwrap().leaves(), 90);
    assert_eq!(found.refuted, [TreeLimits { leaves: Some(89), depth: None, errors: 0 }]);
}

#[test]
fn a_stopped_search_gives_a_tree_and_proves_its_bounds() {
    let table = noisy_table(&mut Rng::new(1), 400, 12, 50, 2, 2);
    for millis in [0, 30] {
        let (start, stop) =
            (Instant::now(), || Control::default().with_time_limit(Duration::from_millis(millis)));
        let mut proofs = [Vec::new(), Vec::new(), Vec::new()];
        let errors = fewest_errors(&table, None, Some(7), &stop(), Some(&mut proofs[0])).unwrap();
        assert!(errors.best.unwrap().depth() <= 7);
        let limits = TreeLimits { errors: 3, ..TreeLimits::default() };
        let leaves = fewest_leaves(&table, limits, &stop(), Some(&mut proofs[1])).unwrap();
        assert!(leaves.best.is_none_or(|tree| tree.errors(&table) <= 3));
        let (trees, refuted) = frontier(&table, None, None, &stop(), Some(&mut proofs[2])).unwrap();
        assert!(!trees.is_empty() && refuted.len() == trees.len());
        assert!(start.elapsed() < Duration::from_secs(20));
        for (refuted, proof) in [errors.refuted, leaves.refuted, refuted].iter().zip(proofs) {
            check(&table, refuted, &proof[..], &Control::default()).unwrap();
        }
    }
}

#[test]
fn a_failed_write_ends_the_search() {
    struct Full;
    impl Write for Full {
        fn write(&mut self, _: &[u8]) -> io::Result<usize> {
            Err(io::ErrorKind::StorageFull.into())
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }
    let table = noisy_table(&mut Rng::new(2), 200, 30, 2, 2, 1);
    for depth in [2, 7] {
        let outcome = fewest_errors(&table, None, Some(depth), &Control::default(), Some(&mut Full));
        assert!(matches!(outcome, Err(Error::Io { .. })));
    }
}

#[test]
fn the_first_tree_keeps_to_its_limits() {
    for seed in 6000..6200 {
        let case = Case::new(seed);
        let errors = case.least(None) + seed % 3;
        let (made, leaves) =
            case.measure(&first_tree(&case.table, case.limits(case.leaves, errors), &case.control));
        assert!(leaves <= case.leaves.unwrap_or(u64::MAX), "seed {seed}");
        let most = if case.leaves.is_none() && case.depth.is_none() {
            errors
        } else {
            errors.max(case.least(Some(1)))
        };
        assert!(made <= most, "seed {seed}");
    }
}

#[test]
fn no_damaged_proof_shows_a_false_claim() {
    for seed in 7000..7300 {
        let (case, mut proof, rng) = (Case::new(seed), Vec::new(), &mut Rng::new(!seed));
        let control = Control::default().with_threads(1);
        let found = fewest_errors(&case.table, case.leaves, case.depth, &control, Some(&mut proof)).unwrap();
        let (errors, leaves) = case.measure(&found.best.unwrap());
        for _ in 0..20 {
            let (mut damaged, header) = (proof.clone(), "gapcert tree-errors 1\n".len());
            for _ in 0..rng.below(3).min(proof.len() - header) {
                let at = damaged.len() - 1 - rng.below((proof.len() - header).min(40));
                damaged[at] = if rng.coin() { damaged[at].wrapping_add(1) } else { rng.bits() as u8 };
            }
            let met = case.limits(if rng.coin() { Some(leaves) } else { case.leaves }, errors);
            let outcome = check(&case.table, &[met], &damaged[..], &control);
            assert!(matches!(outcome, Err(Error::Rejected(_))), "seed {seed}");
        }
    }
}
