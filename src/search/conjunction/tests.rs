//! The search against brute force, and its proofs against the checker.

use super::{
    problem::{Problem, Tuning},
    solve,
};
use crate::{
    model::{Conjunction, Control, Found, Rng, Table, Tolerance},
    oracle::{best_coverage, random_table},
    verify::conjunction_search::check,
};

fn one_thread() -> Control {
    Control::default().with_threads(1)
}

fn random_tolerance(rng: &mut Rng) -> Tolerance {
    match rng.below(4) {
        0 => Tolerance::Weight(rng.below(6) as u64),
        1 => {
            let of = 1 + rng.below(10);
            Tolerance::Share { allowed: rng.below(of / 2 + 2) as u64, of: of as u64 }
        }
        _ => Tolerance::NONE,
    }
}

fn prove(problem: &Problem) -> (Found<Conjunction>, Vec<u8>) {
    let mut proof = Vec::new();
    (solve(problem, Some(&mut proof)).unwrap(), proof)
}

fn value(table: &Table, tolerance: Tolerance, found: &Found<Conjunction>) -> u64 {
    found.best.as_ref().map_or(0, |best| tolerance.value(best.coverage(table)).expect("within the tolerance"))
}

/// Solves random tables, and checks answers and proofs.
fn agrees_with_brute_force(tuning: Tuning, control: &Control, cases: u64) {
    for seed in 0..cases {
        let mut rng = Rng::new(seed);
        let (table, tolerance) = (random_table(&mut rng, 60, 5, 2), random_tolerance(&mut rng));
        let (found, proof) = prove(&Problem::new(&table, tolerance, None, control, tuning));
        let optimum = best_coverage(&table, tolerance);
        assert_eq!((value(&table, tolerance, &found), found.bound), (optimum, optimum), "seed {seed}");
        check(&table, tolerance, optimum, &proof[..], control)
            .unwrap_or_else(|error| panic!("seed {seed}: {error}"));
        assert!(
            optimum == 0 || check(&table, tolerance, optimum - 1, &proof[..], control).is_err(),
            "seed {seed}"
        );
    }
}

#[test]
fn all_rules_together() {
    agrees_with_brute_force(Tuning::default(), &one_thread(), 3000);
}

#[test]
fn relaxed_frames_and_parts() {
    let tuning =
        Tuning { thresholds: 1, frame_bytes: 30, tick: 1, part_bytes: 8, depth: 2, ..Tuning::default() };
    agrees_with_brute_force(tuning, &one_thread(), 2000);
    agrees_with_brute_force(tuning, &Control::default().with_threads(3), 500);
}

#[test]
fn colours() {
    agrees_with_brute_force(
        Tuning { colours: Some(true), side_jobs: false, ..Tuning::default() },
        &one_thread(),
        3000,
    );
}
