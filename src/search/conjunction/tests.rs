//! The search against brute force, and its proofs against the checker.

use std::{
    io::{self, Write},
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use itertools::Itertools;

use super::{
    best_conjunction,
    problem::{Problem, Tuning},
    solve,
};
use crate::{
    model::{Column, Conjunction, Control, Cut, Error, Found, Progress, Rng, Table, Tolerance, rows_where},
    oracle::{best_coverage, random_table},
    verify::conjunction_search::check,
};

const TENTH: Tolerance = Tolerance::Share { allowed: 1, of: 10 };

fn threads(count: usize) -> Control {
    Control::default().with_threads(count)
}

/// No optional rule, and no side job to find the answer that a wrong rule would lose.
fn bare() -> Tuning {
    let (costly, forced, repeated, side_jobs) = (false, false, false, false);
    Tuning { costly, forced, repeated, side_jobs, colours: Some(false), ..Tuning::default() }
}

/// All rules, with every walk halted as early as it can be.
fn restless() -> Tuning {
    Tuning { tick: 1, part_bytes: 8, depth: 2, ..Tuning::default() }
}

fn random_case(rng: &mut Rng) -> (Table, Tolerance) {
    let of = 1 + rng.below(10);
    let share = Tolerance::Share { allowed: rng.below(of / 2 + 2) as u64, of: of as u64 };
    let tolerance =
        [Tolerance::NONE, Tolerance::NONE, Tolerance::Weight(rng.below(6) as u64), share][rng.below(4)];
    (random_table(rng, 60, 5, 2), tolerance)
}

/// A table like the reduction's: each row is 0 in `zeros` columns, and its label is a coin's.
fn sparse_table(rng: &mut Rng, rows: usize, columns: usize, zeros: usize, heaviest: usize) -> Table {
    let mut order = (0..columns).collect_vec();
    let mut row = |_| {
        rng.shuffle(&mut order);
        order[..zeros].to_vec()
    };
    let cells = (0..rows).map(&mut row).collect_vec();
    let columns =
        (0..columns).map(|at| Column::binary("z", rows_where(rows, |row| !cells[row].contains(&at))));
    let labels = (0..rows).map(|_| rng.coin()).collect_vec();
    let weights = (0..rows).map(|_| 1 + rng.below(heaviest) as u64).collect();
    Table::two_class(columns.collect_vec(), &rows_where(rows, |row| labels[row]))
        .unwrap()
        .with_weights(weights, 1)
        .unwrap()
}

fn sparse_case(rng: &mut Rng) -> (Table, Tolerance) {
    let (rows, zeros, heaviest) = (10 + rng.below(50), 2 + rng.below(4), 1 + 4 * rng.below(2));
    (sparse_table(rng, rows, 9, zeros, heaviest), Tolerance::NONE)
}

/// Uniform numbers, labelled 1 where the first two are in the lower half, except for one row in `noise`.
fn numeric_table(rows: usize, columns: usize, noise: usize) -> Table {
    let mut rng = Rng::new(1);
    let mut column = |_| (0..rows).map(|_| rng.below(rows) as u32).collect_vec();
    let codes = (0..columns).map(&mut column).collect_vec();
    let labels =
        rows_where(rows, |row| (2 * codes[0][row].max(codes[1][row]) < rows as u32) != (row % noise == 1));
    let values = (0..rows as i64).map(Into::into).collect_vec();
    Table::two_class(
        codes.into_iter().map(|codes| Column::numeric("x", values.clone(), codes)).collect_vec(),
        &labels,
    )
    .unwrap()
}

fn prove(problem: &Problem) -> (Found<Conjunction>, Vec<u8>) {
    let mut proof = Vec::new();
    (solve(problem, Some(&mut proof)).unwrap(), proof)
}

/// The value found and the bound, once the answer and the proof have been checked.
fn certify(problem: &Problem, tolerance: Tolerance) -> (u64, u64) {
    let ((found, proof), table) = (prove(problem), problem.table);
    let value = found.best.as_ref().map_or(0, |best| tolerance.value(best.coverage(table)).unwrap());
    assert_eq!(found.best.is_some(), value > 0);
    assert!(found.best.iter().flat_map(|best| &best.0).all(|literal| table.tests().contains(&literal.test)));
    let control = threads(problem.control.threads());
    check(table, tolerance, found.bound, &proof[..], &control).unwrap();
    assert!(
        value == 0
            || matches!(check(table, tolerance, value - 1, &proof[..], &control), Err(Error::Rejected(_)))
    );
    (value, found.bound)
}

fn optimum(table: &Table, tolerance: Tolerance, control: &Control, tuning: Tuning) -> u64 {
    let (value, bound) = certify(&Problem::new(table, tolerance, None, control, tuning), tolerance);
    assert_eq!(value, bound);
    value
}

fn matches_brute_force_on(
    case: fn(&mut Rng) -> (Table, Tolerance),
    cases: u64,
    control: &Control,
    tunings: &[Tuning],
) {
    for seed in 0..cases {
        let (table, tolerance) = case(&mut Rng::new(seed));
        let expected = best_coverage(&table, tolerance);
        for &tuning in tunings {
            assert_eq!(optimum(&table, tolerance, control, tuning), expected, "seed {seed}, {tuning:?}");
        }
    }
}

fn matches_brute_force(tuning: Tuning) {
    matches_brute_force_on(random_case, 600, &threads(1), &[tuning]);
}

/// A rule is right without the others, and is really used: it shortens the proofs.
fn rule_holds_alone(tuning: Tuning) {
    matches_brute_force(tuning);
    matches_brute_force_on(sparse_case, 40, &threads(1), &[tuning]);
    let table = sparse_table(&mut Rng::new(0), 150, 16, 3, 1);
    let length = |tuning| prove(&Problem::new(&table, Tolerance::NONE, None, &threads(1), tuning)).1.len();
    assert_ne!(length(tuning), length(bare()));
}

#[test]
fn plain_branching() {
    matches_brute_force(bare());
}

#[test]
fn costly_literals_alone() {
    rule_holds_alone(Tuning { costly: true, ..bare() });
}

#[test]
fn forced_literals_alone() {
    rule_holds_alone(Tuning { forced: true, ..bare() });
}

#[test]
fn repeated_branches_alone() {
    rule_holds_alone(Tuning { repeated: true, ..bare() });
}

#[test]
fn colouring_alone() {
    rule_holds_alone(Tuning { colours: Some(true), ..bare() });
}

#[test]
fn rounded_thresholds_alone() {
    matches_brute_force(Tuning { thresholds: 1, ..bare() });
}

#[test]
fn omitted_rows_alone() {
    matches_brute_force(Tuning { frame_bytes: 20, ..bare() });
}

#[test]
fn all_rules_together() {
    let unaided = Tuning { side_jobs: false, ..Tuning::default() };
    let tunings = [
        Tuning::default(),
        Tuning { avx512: false, ..Tuning::default() },
        unaided,
        Tuning { colours: Some(true), avx512: false, ..unaided },
        Tuning { thresholds: 2, frame_bytes: 40, ..unaided },
        Tuning { thresholds: 1, ..restless() },
        Tuning { colours: Some(true), side_jobs: false, ..restless() },
    ];
    matches_brute_force_on(random_case, 1000, &threads(1), &tunings);
    matches_brute_force_on(sparse_case, 60, &threads(1), &tunings);
}

#[test]
fn threads_share_the_work() {
    matches_brute_force_on(random_case, 200, &threads(3), &[restless()]);
    let table = sparse_table(&mut Rng::new(0), 500, 36, 3, 1);
    let alone = optimum(&table, Tolerance::NONE, &threads(1), Tuning::default());
    assert_eq!(
        optimum(&table, Tolerance::NONE, &threads(4), Tuning { tick: 5000, ..Tuning::default() }),
        alone
    );
}

/// Too many rows for the oracle, so the methods and the checker test each other.
#[test]
fn methods_agree_on_larger_tables() {
    let mut rng = Rng::new(0);
    let cases = [
        (sparse_table(&mut rng, 700, 26, 3, 1), Tolerance::NONE),
        (sparse_table(&mut rng, 1500, 20, 4, 1000), Tolerance::NONE),
        (sparse_table(&mut rng, 2500, 16, 4, 1), Tolerance::NONE),
        (sparse_table(&mut rng, 5000, 12, 5, 1), Tolerance::NONE),
        (sparse_table(&mut rng, 1200, 12, 3, 3), TENTH),
        (sparse_table(&mut rng, 60, 150, 60, 1), Tolerance::Weight(1)),
        (numeric_table(1500, 3, 20), Tolerance::NONE),
        (numeric_table(400, 3, 6), Tolerance::Weight(4)),
        (numeric_table(300, 3, 6), TENTH),
    ];
    let unaided = Tuning { side_jobs: false, ..Tuning::default() };
    let tunings = [
        Tuning::default(),
        Tuning { colours: Some(true), thresholds: 16, ..unaided },
        Tuning { colours: Some(false), thresholds: usize::MAX, avx512: false, ..unaided },
    ];
    for (at, (table, tolerance)) in cases.iter().enumerate() {
        assert!(
            tunings.map(|tuning| optimum(table, *tolerance, &threads(1), tuning)).iter().all_equal(),
            "case {at}"
        );
    }
}

#[test]
fn the_largest_weights_do_not_overflow() {
    for seed in 0..200 {
        let (table, tolerance) = random_case(&mut Rng::new(seed));
        let scale = (1 << 60) / table.total_weight();
        let heavy = table
            .clone()
            .with_weights(table.weights().iter().map(|weight| weight * scale).collect(), 1)
            .unwrap();
        let scaled = match tolerance {
            Tolerance::Weight(most) => Tolerance::Weight(most * scale),
            Tolerance::Share { allowed, of } => Tolerance::Share { allowed: allowed << 60, of: of << 60 },
        };
        let tuning = Tuning { colours: Some(seed % 2 == 0), ..Tuning::default() };
        assert_eq!(
            optimum(&heavy, scaled, &threads(1), tuning),
            scale * best_coverage(&table, tolerance),
            "seed {seed}"
        );
    }
}

#[test]
fn a_table_may_have_no_columns() {
    let table = Table::two_class(Vec::new(), &rows_where(10, |row| row > 0)).unwrap();
    for (tolerance, expected) in [(Tolerance::NONE, 0), (Tolerance::Weight(u64::MAX), 9), (TENTH, 10)] {
        assert_eq!(optimum(&table, tolerance, &threads(1), Tuning::default()), expected);
    }
}

#[test]
fn one_word_left_is_shown_as_equality() {
    let words = ["a", "b", "c", "d"].map(String::from).into();
    let table = Table::two_class(
        vec![Column::categorical("x", words, vec![0, 1, 2, 3])],
        &rows_where(4, |row| row == 2),
    );
    let best =
        best_conjunction(&table.unwrap(), Tolerance::NONE, None, &threads(1), None).unwrap().best.unwrap();
    assert_eq!(
        best.0.iter().map(|literal| (literal.test.cut, literal.answer)).collect_vec(),
        [(Cut::Is(2), true)]
    );
}

#[test]
fn a_target_is_reached_or_refuted() {
    for seed in 0..400 {
        let (table, tolerance) = random_case(&mut Rng::new(seed));
        let expected = best_coverage(&table, tolerance);
        let tuning = Tuning { side_jobs: seed % 2 == 0, ..restless() };
        for target in [0, expected / 2, expected, expected + 1, u64::MAX] {
            let (value, bound) =
                certify(&Problem::new(&table, tolerance, Some(target), &threads(1), tuning), tolerance);
            assert!(bound >= expected && (value >= target || bound < target), "seed {seed}, target {target}");
        }
    }
}

/// Cancels a run once it has written this many times.
struct Stopper(Vec<u8>, usize, Control);

impl Write for Stopper {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1 = self.1.saturating_sub(1);
        if self.1 == 0 {
            self.2.cancel();
        }
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[test]
fn a_stopped_run_proves_its_bound() {
    let mut unfinished = 0;
    for seed in 0..600 {
        let (mut rng, control) = (Rng::new(seed), threads(1));
        let (table, tolerance) = if seed % 10 == 0 { sparse_case(&mut rng) } else { random_case(&mut rng) };
        let tuning = Tuning { colours: Some(rng.coin()), ..restless() };
        let mut proof = Stopper(Vec::new(), rng.below(16), control.clone());
        let problem = Problem::new(&table, tolerance, None, &control, tuning);
        let bound = solve(&problem, Some(&mut proof)).unwrap().bound;
        check(&table, tolerance, bound, &proof.0[..], &threads(1)).unwrap();
        assert!((problem.best()..=bound).contains(&best_coverage(&table, tolerance)), "seed {seed}");
        unfinished += usize::from(problem.best() < bound);
    }
    assert!(unfinished > 100);
}

#[test]
fn a_time_limit_ends_a_hard_run_with_the_bounds_that_were_reported() {
    let table = sparse_table(&mut Rng::new(0), 5000, 200, 3, 1);
    for tolerance in [Tolerance::NONE, TENTH] {
        let news = Arc::new(Mutex::new(Vec::<Progress>::new()));
        let (sink, began) = (news.clone(), Instant::now());
        let control = threads(2).with_time_limit(Duration::from_millis(150));
        let control = control.with_watcher(move |progress| sink.lock().unwrap().push(progress));
        let found = best_conjunction(&table, tolerance, None, &control, None).unwrap();
        assert!(began.elapsed() < Duration::from_secs(10));
        let value = found.best.map_or(0, |best| tolerance.value(best.coverage(&table)).unwrap());
        let news = news.lock().unwrap();
        assert_eq!(news.iter().filter_map(|news| news.lower).max().unwrap_or(0), value);
        assert!(
            value < found.bound
                && news.iter().filter_map(|news| news.upper).all(|upper| upper >= found.bound)
        );
    }
}

#[test]
fn many_rows_and_thresholds_fit_in_little_memory() {
    let table = numeric_table(30_000, 3, usize::MAX);
    let expected = table.labels().iter().filter(|label| label.0 == 1).count() as u64;
    let found = optimum(&table, Tolerance::NONE, &threads(1).with_memory_limit(1 << 20), Tuning::default());
    // Row 1 has the wrong label, which costs at most a slice of the box.
    assert!((expected / 2..=expected).contains(&found));
    assert_eq!(found, optimum(&table, Tolerance::NONE, &threads(1), Tuning::default()));
}

/// Each word needs its own literal, so the branch is far deeper than one part may be.
#[test]
fn a_deep_branch_is_split_into_parts() {
    let words = 400;
    let column = |code: fn(u32) -> u32| {
        Column::categorical(
            "x",
            (0..=words).map(|word| word.to_string()).collect(),
            (0..3 * words + 1).map(code).collect(),
        )
    };
    // Of each three rows, the first is of class 0 and shares a word with each of the others.
    let columns = vec![
        column(|row| if row % 3 == 2 { 400 } else { row / 3 }),
        column(|row| if row % 3 == 1 { 400 } else { row / 3 }),
    ];
    let table = Table::two_class(columns, &rows_where(1201, |row| row % 3 > 0 || row == 1200)).unwrap();
    let tuning = Tuning { side_jobs: false, colours: Some(false), ..Tuning::default() };
    let control = threads(1);
    let (value, bound) =
        certify(&Problem::new(&table, Tolerance::NONE, Some(401), &control, tuning), Tolerance::NONE);
    assert!(value == 401 && bound >= 401);
}

#[test]
fn one_thread_repeats_itself() {
    let table = sparse_table(&mut Rng::new(0), 600, 36, 3, 1);
    let run = || prove(&Problem::new(&table, Tolerance::NONE, None, &threads(1), Tuning::default()));
    let ((first, first_proof), (second, second_proof)) = (run(), run());
    assert!(first.best == second.best && first_proof == second_proof);
}

#[test]
fn a_failed_write_is_an_error() {
    let table = sparse_table(&mut Rng::new(0), 200, 20, 3, 1);
    for room in [0, 30, 100] {
        let result =
            best_conjunction(&table, Tolerance::NONE, None, &threads(1), Some(&mut &mut vec![0; room][..]));
        assert!(matches!(result, Err(Error::Io { .. })));
    }
}

#[test]
fn no_mutated_proof_shows_a_false_bound() {
    for seed in 0..300 {
        let mut rng = Rng::new(seed);
        let (table, tolerance) = if seed % 3 == 0 { sparse_case(&mut rng) } else { random_case(&mut rng) };
        let base = if rng.coin() { restless() } else { Tuning::default() };
        let tuning = Tuning { colours: Some(rng.coin()), side_jobs: false, ..base };
        let (found, proof) = prove(&Problem::new(&table, tolerance, None, &threads(1), tuning));
        let Some(false_bound) = found.bound.checked_sub(1) else { continue };
        for _ in 0..60 {
            let mut proof = proof.clone();
            for _ in 0..=rng.below(3) {
                let (at, from) = (rng.below(proof.len()), rng.below(proof.len()));
                match rng.below(8) {
                    0 => proof.insert(at, rng.bits() as u8),
                    1 => drop(proof.remove(at)),
                    2 | 3 => proof[at] = proof[from],
                    4 | 5 => proof[at] = rng.below(6) as u8,
                    _ => proof[at] ^= 1 << rng.below(8),
                }
            }
            let verdict = check(&table, tolerance, false_bound, &proof[..], &threads(1));
            assert!(matches!(verdict, Err(Error::Rejected(_))), "seed {seed}");
        }
    }
}
