//! Every engine and back end, with every option, against brute force; each with its certificate.

use gapcert::{
    Solver,
    formats::{Source, table::TableOptions},
    model::{Amount, Rng},
    problem::{ExplainOptions, Job, Objective, TreeOptions},
    verify::verify,
};

use crate::{
    harness::{csv, pace, solvers},
    oracle::{random_graph, random_table},
    truth::assert_true,
};

fn sometimes<T>(rng: &mut Rng, make: impl FnOnce(&mut Rng) -> T) -> Option<T> {
    (rng.below(3) == 0).then(|| make(rng))
}

fn share(rng: &mut Rng) -> Amount {
    Amount::new(rng.below(11) as u64, [10, 20, 33][rng.below(3)])
}

fn with_header() -> TableOptions {
    TableOptions { header: Some(true), ..TableOptions::default() }
}

pub fn random_tree_job(rng: &mut Rng) -> (Job, Source) {
    let epsilon = sometimes(rng, share);
    let options = TreeOptions {
        minimize: if rng.below(3) == 0 { Objective::Errors } else { Objective::Leaves },
        max_errors: sometimes(rng, |rng| Amount::new(rng.below(9) as u64, 2)).filter(|_| epsilon.is_none()),
        epsilon,
        max_leaves: sometimes(rng, |rng| 1 + rng.below(6) as u64),
        max_depth: sometimes(rng, |rng| rng.below(4) as u32),
        frontier: rng.below(5) == 0,
    };
    let classes = 2 + rng.below(2);
    (Job::Tree { read: with_header(), options }, csv(&random_table(rng, 12, 5, classes)))
}

pub fn random_cover_job(rng: &mut Rng) -> (Job, Source) {
    (
        Job::Cover { read: Default::default(), at_most: sometimes(rng, |rng| rng.below(12) as u64) },
        pace(&random_graph(rng, 20)),
    )
}

pub fn random_explain_job(rng: &mut Rng) -> (Job, Source) {
    let options = ExplainOptions {
        epsilon: if rng.coin() { share(rng) } else { Amount::default() },
        mu: sometimes(rng, share),
        reliable: rng.below(4) == 0,
        alphabet: sometimes(rng, |_| "c0".into()).into_iter().collect(),
        ..ExplainOptions::default()
    };
    (Job::Explain { read: with_header(), options }, csv(&random_table(rng, 24, 5, 2)))
}

/// Solves with and without a certificate, and checks both answers and the certificate.
pub fn solve_and_verify(solver: &Solver, job: &Job, source: &Source) -> bool {
    let (folder, sources) = (tempfile::tempdir().unwrap(), std::slice::from_ref(source));
    let context = format!(
        "{:?} {:?} {job:?}\n{}",
        solver.engine,
        solver.backend,
        String::from_utf8_lossy(&source.bytes)
    );
    println!("{context}");
    let plain = solver.run(job, sources, None).unwrap().1.answer;
    let (input, certified) = solver.run(job, sources, Some(folder.path())).unwrap();
    let verified = verify(folder.path(), None, &Default::default()).unwrap();
    assert_eq!(verified.report.json(&input), certified.answer.json(&input));
    assert_true(&plain);
    assert_true(&verified.report);
    plain.finished() && verified.report.finished()
}

fn agree_with_brute_force(cases: u64, make: fn(&mut Rng) -> (Job, Source)) {
    for seed in 0..cases {
        let (job, source) = make(&mut Rng::new(seed));
        assert!(solvers().iter().all(|solver| solve_and_verify(solver, &job, &source)));
    }
}

#[test]
fn trees_agree_with_brute_force() {
    agree_with_brute_force(250, random_tree_job);
}

#[test]
fn trees_agree_with_brute_force_when_rows_are_added_lazily() {
    agree_with_brute_force(25, |rng| {
        let table =
            std::iter::repeat_with(|| random_table(rng, 60, 4, 2)).find(|table| table.rows() > 30).unwrap();
        // Labels from a small tree with a few flipped, so that the optimum stays within SAT's reach.
        let tests: Vec<_> = table.tests().collect();
        let ask =
            |at: usize, row| tests.get(at * tests.len() / 3).is_some_and(|&test| table.answer(test, row));
        let label = |row| {
            gapcert::model::Class((if ask(0, row) { ask(1, row) } else { !ask(2, row) } ^ (row < 2)).into())
        };
        let table = table.relabelled(
            table.columns().clone(),
            table.classes().to_vec(),
            (0..table.rows()).map(label).collect(),
        );
        let options = TreeOptions {
            max_errors: Some(Amount::new(rng.below(6) as u64, 1)),
            max_depth: sometimes(rng, |_| 3),
            ..TreeOptions::default()
        };
        (Job::Tree { read: with_header(), options }, csv(&table.unwrap()))
    });
}

#[test]
fn covers_agree_with_brute_force() {
    agree_with_brute_force(150, random_cover_job);
}

#[test]
fn conjunctions_agree_with_brute_force() {
    agree_with_brute_force(200, random_explain_job);
}

#[test]
fn a_run_cancelled_at_any_bound_gives_true_bounds_and_a_certificate() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    let mut cut_short = 0;
    for (seed, make) in itertools::iproduct!(0..40, [random_tree_job, random_cover_job, random_explain_job]) {
        let (job, source) = make(&mut Rng::new(1000 + seed));
        for mut solver in solvers() {
            let (remote, reports, folder) =
                (solver.control.clone(), AtomicUsize::new(0), tempfile::tempdir().unwrap());
            solver.control = solver.control.with_watcher(move |_| {
                if reports.fetch_add(1, Relaxed) == seed as usize % 5 {
                    remote.cancel();
                }
            });
            solver.run(&job, std::slice::from_ref(&source), Some(folder.path())).unwrap();
            let report = verify(folder.path(), None, &Default::default()).unwrap().report;
            assert_true(&report);
            cut_short += usize::from(!report.finished());
        }
    }
    assert!(cut_short > 20, "only {cut_short} runs were cut short");
}
