//! Holds the search to brute force, and the checker to the search.

use std::{io, time::Duration};

use super::*;
use crate::{
    model::{Class, Column, Rng, rows_where},
    oracle,
    verify::tree_cores::check,
};

fn one_thread() -> Control {
    Control::default().with_threads(1)
}

/// A random table in which equal rows have equal labels.
fn consistent_table(rng: &mut Rng, rows: usize, columns: usize) -> Table {
    let classes = 2 + rng.below(3) / 2 * rng.below(4);
    let table = oracle::random_table(rng, rows, columns, classes);
    let equal = |a, b| table.columns().iter().all(|column| column.code(a) == column.code(b));
    let label = |row| table.labels()[(0..=row).find(|&first| equal(first, row)).unwrap()];
    let labels = (0..table.rows()).map(label).collect();
    Table::new(table.columns().clone(), table.classes().to_vec(), labels).unwrap()
}

fn numeric(values: u32, codes: impl IntoIterator<Item = u32>) -> Column {
    Column::numeric("x", (0..values.into()).map(Into::into).collect(), codes.into_iter().collect())
}

/// Columns of `values` random numbers, and labels that `label` gives from a row's codes.
fn labelled(rows: usize, columns: usize, values: u32, mut label: impl FnMut(&[u32]) -> bool) -> Table {
    let mut rng = Rng::new(rows as u64);
    let mut row = || (0..columns).map(|_| rng.below(values as usize) as u32).collect::<Vec<_>>();
    let cells: std::collections::BTreeSet<_> = (0..rows).map(|_| row()).collect();
    let columns: Vec<_> = (0..columns).map(|at| numeric(values, cells.iter().map(|row| row[at]))).collect();
    let labels = cells.iter().map(|row| Class(label(row).into())).collect();
    Table::new(columns, vec!["a".into(), "b".into()], labels).unwrap()
}

fn noise(rows: usize, columns: usize, values: u32) -> Table {
    let mut rng = Rng::new(7);
    labelled(rows, columns, values, |_| rng.coin())
}

fn brute_force(table: &Table, depth: Option<u32>) -> Option<u64> {
    oracle::frontier(table, depth).iter().position(|&errors| errors == 0).map(|at| at as u64 + 1)
}

/// Runs the search, and checks its tree and its proof.
fn certified(table: &Table, limits: TreeLimits, control: &Control) -> (TreeSearch, Vec<u8>) {
    let mut proof = Vec::new();
    let found = fewest_leaves(table, limits, control, Some(&mut proof)).unwrap();
    check(table, &found.refuted, &proof[..], &Control::default()).unwrap();
    if let Some(tree) = &found.best {
        let own =
            TreeLimits { leaves: Some(tree.leaves()), depth: Some(tree.depth()), errors: tree.errors(table) };
        assert!(own.within(limits));
    }
    (found, proof)
}

/// The optimum that a finished run shows.
fn settled(found: &TreeSearch, limits: TreeLimits) -> Option<u64> {
    let leaves = found.best.as_ref().map(|tree| tree.leaves());
    let smaller = TreeLimits { leaves: leaves.map(|leaves| leaves - 1).or(limits.leaves), ..limits };
    assert!(found.refuted.iter().any(|&refuted| smaller.within(refuted)), "unfinished");
    leaves
}

/// The certified optimum, which the search must also find without a proof.
fn optimum(table: &Table, limits: TreeLimits, control: &Control) -> Option<u64> {
    let leaves = settled(&certified(table, limits, control).0, limits);
    let plain = fewest_leaves(table, limits, control, None).unwrap();
    assert!(plain.best.iter().all(|tree| tree.errors(table) == 0));
    assert_eq!(settled(&plain, limits), leaves);
    leaves
}

fn random_limits(rng: &mut Rng) -> TreeLimits {
    let leaves = (rng.below(4) == 0).then(|| rng.below(14) as u64);
    TreeLimits { leaves, depth: rng.coin().then(|| rng.below(7) as u32), errors: 0 }
}

#[test]
fn matches_brute_force() {
    for seed in 0..600 {
        let mut rng = Rng::new(seed);
        let (table, limits) = (consistent_table(&mut rng, 30, 6), random_limits(&mut rng));
        let expected =
            brute_force(&table, limits.depth).filter(|&n| limits.leaves.is_none_or(|most| n <= most));
        assert_eq!(optimum(&table, limits, &one_thread()), expected, "seed {seed}");
    }
}

#[test]
fn the_ladder_alone_matches_brute_force_while_forgetting() {
    for seed in 0..300 {
        let mut rng = Rng::new(seed);
        let (table, depth) = (consistent_table(&mut rng, 30, 6), random_limits(&mut rng).depth);
        let means = Means { table: &table, control: &one_thread(), log: None, threads: 1, memory: 30_000 };
        let expected = brute_force(&table, depth);
        for first in if depth.is_some() { &[2, ANY][..] } else { &[2] } {
            let mut ladder =
                Ladder::new(means, (0..table.rows()).collect(), *first, ANY, depth.unwrap_or(ANY));
            while !ladder.rung.finished() {
                ladder.climb(5_000, &mut || ANY);
            }
            let leaves = ladder.rung.tree.map(|plan| plan.leaves().into());
            assert_eq!(leaves.is_some(), expected.is_some(), "seed {seed}");
            assert!(*first == ANY || leaves == expected, "seed {seed}");
        }
    }
}

#[test]
fn the_improver_gives_perfect_trees_that_only_get_smaller() {
    let (table, control) = (noise(150, 5, 8), one_thread());
    for depth in [ANY, 9] {
        let means = Means { table: &table, control: &control, log: None, threads: 1, memory: 1 << 20 };
        let (mut improver, mut sizes) = (Improver::new(means, depth), Vec::new());
        for until in [0, 1 << 22, 1 << 25] {
            improver.improve(until).unwrap();
            let Some(tree) = improver.best().map(Plan::to_tree) else { continue };
            assert!(tree.errors(&table) == 0 && tree.depth() <= depth);
            sizes.push(tree.leaves());
        }
        assert!(!sizes.is_empty() && sizes.is_sorted_by(|a, b| a >= b), "{sizes:?}");
        assert!(depth != ANY || sizes[2] < sizes[0], "{sizes:?}");
    }
}

#[test]
fn threads_and_little_memory_change_no_answer() {
    for (table, depth) in [(noise(44, 5, 9), None), (noise(50, 40, 2), None), (noise(40, 6, 9), Some(4))] {
        let limits = TreeLimits { depth, ..TreeLimits::default() };
        let expected = optimum(&table, limits, &one_thread());
        for control in [one_thread().with_threads(3), one_thread().with_threads(2).with_memory_limit(1 << 20)]
        {
            assert_eq!(optimum(&table, limits, &control), expected);
        }
    }
}

#[test]
fn one_thread_repeats_itself() {
    let run = || certified(&noise(40, 5, 9), TreeLimits::default(), &one_thread());
    let (first, second) = (run(), run());
    assert!(first.0.best == second.0.best && first.1 == second.1);
}

#[test]
fn samples_grow_past_every_width() {
    // Each row has a word of its own, so a leaf is needed for each row of the rarer class.
    let words = Column::categorical("w", (0..70).map(|word| word.to_string()).collect(), (0..70).collect());
    let table = Table::two_class([words], &rows_where(70, |row| row % 12 == 0)).unwrap();
    assert_eq!(optimum(&table, TreeLimits::default(), &one_thread()), Some(7));

    // Each change of label along a line needs a test, and both rows beside it are in the sample.
    let line = Table::two_class([numeric(700, 0..700)], &rows_where(700, |row| row / 2 % 2 == 0)).unwrap();
    let means = Means { table: &line, control: &one_thread(), log: None, threads: 1, memory: 1 << 30 };
    let mut ladder = Ladder::new(means, (0..700).collect(), ANY, ANY, 9);
    while !ladder.rung.finished() {
        ladder.climb(1 << 30, &mut || ANY);
    }
    assert_eq!(ladder.rung.tree.unwrap().to_tree().errors(&line), 0);
    let limits = TreeLimits { depth: Some(8), ..TreeLimits::default() };
    assert_eq!(optimum(&line, limits, &one_thread()), None);
}

#[test]
fn finds_a_hidden_tree_that_greed_misses() {
    let table = labelled(10_000, 5, 1_000, |x| (x[0] < 500) ^ (x[1] < 500) ^ (x[2] < 500));
    assert_eq!(optimum(&table, TreeLimits::default(), &one_thread()), Some(8));
}

#[test]
fn solves_a_large_table_with_a_plain_rule() {
    let table = labelled(20_000, 8, 500, |x| if x[0] < 200 { x[1] < 100 } else { x[2] < 400 && x[3] >= 90 });
    assert_eq!(optimum(&table, TreeLimits::default(), &one_thread()), Some(5));
}

#[test]
fn bisects_thresholds_without_losing_a_tree() {
    for seed in 0..40 {
        // Few changes of label among many rows make the low sides dense.
        let mut rng = Rng::new(seed);
        let cuts = [(); 4].map(|()| rng.below(12) as u32);
        let rule = |x: &[u32]| (x[0] < cuts[0] && x[1] < cuts[1]) ^ (x[0] >= cuts[2] && x[1] >= cuts[3]);
        let table = labelled(128 - seed as usize, 2, 12, rule);
        let copies: Vec<usize> = (0..4_500).map(|_| rng.below(table.rows())).chain(0..table.rows()).collect();
        let found = optimum(&table.select(&copies), TreeLimits::default(), &one_thread());
        assert_eq!(found, brute_force(&table, None), "seed {seed}");
    }
}

#[test]
fn a_stopped_run_has_a_tree_and_a_proved_bound() {
    let (table, control) = (noise(400, 10, 50), one_thread().with_threads(2));
    let stopper = control.clone();
    let control = control.with_watcher(move |progress| {
        if progress.lower >= Some(11) {
            stopper.cancel();
        }
    });
    let (found, _) = certified(&table, TreeLimits::default(), &control);
    let refuted = found.refuted[0].leaves.unwrap();
    assert!(refuted >= 10 && found.best.unwrap().leaves() > refuted + 1);

    let (found, _) = certified(&table, TreeLimits::default(), &one_thread().with_time_limit(Duration::ZERO));
    assert_eq!(found.refuted[0].leaves, Some(1));
}

#[test]
fn a_write_error_is_returned() {
    for room in [0, 40] {
        let mut full = io::Cursor::new(vec![0; room].into_boxed_slice());
        let result = fewest_leaves(&noise(20, 4, 5), TreeLimits::default(), &one_thread(), Some(&mut full));
        assert!(matches!(result, Err(Error::Io { .. })));
    }
}

#[test]
fn a_deep_tree_is_dropped_without_recursion() {
    let literal = crate::model::Literal { test: noise(9, 1, 9).tests().next().unwrap(), answer: true };
    let leaf = || Plan::Leaf(Class(0));
    let plan = (0..300_000).fold(leaf(), |plan, _| Plan::split(literal, plan, leaf()));
    assert_eq!(plan.to_tree().depth(), 300_000);
}

#[test]
fn no_mutation_gets_a_false_claim_accepted() {
    let control = one_thread();
    for seed in 0..150 {
        let mut rng = Rng::new(seed);
        let table = consistent_table(&mut rng, 14, 4);
        let limits = TreeLimits { leaves: None, ..random_limits(&mut rng) };
        let (found, proof) = certified(&table, limits, &control);
        let Some(tree) = found.best else { continue };
        let untrue = [TreeLimits { leaves: Some(tree.leaves()), depth: Some(tree.depth()), errors: 0 }];
        for changes in (0..150).map(|round| round % 4) {
            let mut proof = proof.clone();
            for _ in 0..changes {
                let at = rng.below(proof.len());
                match rng.below(8) {
                    0 => drop(proof.remove(at)),
                    1 => proof[at] = rng.bits() as u8,
                    2..5 => proof[at] = proof[at].wrapping_add(1),
                    _ => proof[at] = proof[at].wrapping_sub(1),
                }
            }
            assert!(
                matches!(check(&table, &untrue, &proof[..], &control), Err(Error::Rejected(_))),
                "seed {seed}"
            );
        }
    }
}
