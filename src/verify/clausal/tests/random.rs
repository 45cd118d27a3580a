//! Seeded tests against the naive checkers. `GAPCERT_FUZZ=N` makes them N times as long.

use super::*;
use crate::{
    formats::dimacs::{self, Answer},
    model::Rng,
};

/// Runs `test` on formulas with their refutations.
fn for_random_proofs(rounds: u64, mut test: impl FnMut(&mut Rng, &[i32], &[Clause], &[Line])) {
    let factor = std::env::var("GAPCERT_FUZZ").map_or(1, |factor| factor.parse().unwrap());
    for seed in 0..rounds * factor {
        let mut rng = Rng::new(seed);
        let variables = naive::random_variables(&mut rng);
        let formula = naive::random_contradiction(&mut rng, &variables);
        let proof = naive::random_proof(&mut rng, &formula, &variables);
        test(&mut rng, &variables, &formula, &proof);
    }
}

/// The line or step that a rejection names.
fn place(reason: &str) -> Option<usize> {
    reason.split(' ').nth(1)?.parse().ok()
}

/// Holds both checkers to the naive ones, in a random spelling and with any threads.
fn compare(rng: &mut Rng, formula: &[Clause], proof: &[Line]) -> [Option<ProofSummary>; 2] {
    let (cnf, binary, threads) = (cnf_of(formula), rng.coin(), 1 + rng.below(3));
    let [drat, lrat] =
        [Drat, Lrat].map(|format| judge(&cnf, &spell(proof, format, binary), Some(format), threads));
    let case = || format!("{formula:?}\n{}{drat:?} {lrat:?}", spell(proof, Lrat, false).escape_ascii());
    assert!((drat.is_err() && lrat.is_err()) || !naive::is_satisfiable(formula), "{}", case());
    let expected = naive::check_lrat(formula, proof);
    assert_eq!(lrat.as_ref().map(drop).map_err(|reason| place(reason)), expected, "{}", case());
    // A wrong lemma may go unchecked if nothing needs it, but a right one is never blamed.
    let agrees = match (&drat, naive::wrong_drat_lines(formula, proof)) {
        (Ok(_), wrong) => wrong.is_some(),
        (Err(reason), None) => place(reason).is_none(),
        (Err(reason), Some(wrong)) => place(reason).is_some_and(|line| wrong.contains(&line)),
    };
    assert!(agrees, "{}", case());
    [drat.ok(), lrat.ok()]
}

#[test]
fn right_proofs_are_accepted() {
    let mut rat_lemmas = [0, 0];
    for_random_proofs(200, |rng, _, formula, proof| {
        let summaries = compare(rng, formula, proof);
        assert!(summaries[1].is_some());
        for (count, summary) in rat_lemmas.iter_mut().zip(summaries) {
            *count += summary.map_or(0, |summary| summary.rat_lemmas);
        }
        for (format, binary) in itertools::iproduct!([Drat, Lrat], [false, true]) {
            let reader = ProofReader::new(std::io::Cursor::new(spell(proof, format, binary)), None).unwrap();
            // Binary LRAT reads as DRAT too if all its hints open with clause 50, whose byte is `d`.
            let is_both = binary && proof.iter().all(|line| line.deletes || line.hints.first() == Some(&50));
            assert!(reader.is_binary() == binary && (reader.format() == format || is_both), "{proof:?}");
        }
    });
    assert!(rat_lemmas.iter().all(|&count| count > 20), "{rat_lemmas:?}");
}

fn change_clause(rng: &mut Rng, clause: &mut Clause, variables: &[i32]) {
    rng.shuffle(clause);
    clause.truncate(clause.len().saturating_sub(rng.below(2)));
    clause.extend(rng.coin().then(|| naive::random_literal(rng, variables)));
}

fn change_proof(rng: &mut Rng, proof: &mut Vec<Line>, formula: &[Clause], variables: &[i32]) {
    let [at, other] = [(); 2].map(|()| rng.below(proof.len()));
    let given = rng.below(formula.len());
    let any_id = if rng.coin() { proof[other].id } else { given as i64 + 1 };
    let hint = rng.below(proof[at].hints.len());
    match rng.below(9) {
        0 if proof.len() > 1 => drop(proof.remove(at)),
        1 => proof.truncate(at + 1),
        2 => proof.swap(at, other),
        3 => proof.insert(at, Line { deletes: rng.coin(), ..proof[other].clone() }),
        4 => proof.insert(
            at,
            Line { deletes: true, id: given as i64 + 1, clause: formula[given].clone(), hints: vec![] },
        ),
        5 => proof[at].id = any_id,
        6 if hint < proof[at].hints.len() => drop(proof[at].hints.remove(hint)),
        7 => proof[at].hints.insert(hint, any_id),
        _ => change_clause(rng, &mut proof[at].clause, variables),
    }
}

#[test]
fn changed_proofs_and_formulas_are_judged_as_by_the_naive_checkers() {
    let (mut verdicts, mut false_claims) = ([[0; 2]; 2], 0);
    for_random_proofs(100, |rng, variables, formula, proof| {
        for _ in 0..8 {
            let (mut formula, mut proof) = (formula.to_vec(), proof.to_vec());
            (0..rng.below(4)).for_each(|_| change_proof(rng, &mut proof, &formula, variables));
            // The last clauses are those that made the formula unsatisfiable.
            for clause in formula.iter_mut().rev().take(5 * rng.below(2)) {
                change_clause(rng, clause, variables);
            }
            false_claims += usize::from(naive::is_satisfiable(&formula));
            for (counts, summary) in verdicts.iter_mut().zip(compare(rng, &formula, &proof)) {
                counts[usize::from(summary.is_some())] += 1;
            }
        }
    });
    assert!(false_claims > 50 && verdicts.iter().flatten().all(|&count| count > 50), "{verdicts:?}");
}

fn change_bytes(rng: &mut Rng, bytes: &[u8]) -> Vec<u8> {
    const WORDS: &[u8] = b"0| 0 |-|\n|\r|\0|\x01|c |d |a|h |%|v |o 1\n|s UNSAT\n|p cnf |p wcnf 1 1 |2147483648|\
        -9223372036854775808 |18446744073709551615 |\xff\xfe|\xef\xbb\xbf|\xff\xff\xff\xff\xff\xff\xff\xff\x7f";
    let words: Vec<&[u8]> = WORDS.split(|&byte| byte == b'|').collect();
    let mut bytes = bytes.to_vec();
    for _ in 0..rng.below(4) {
        let start = if rng.below(8) == 0 { 0 } else { rng.below(bytes.len() + 1) };
        let end = bytes.len().min(start + [0, 1, 5, 1 << 20][rng.below(4)]);
        let new = match rng.below(4) {
            0 => Vec::new(),
            1 => vec![rng.bits() as u8],
            2 => bytes.iter().skip(rng.below(bytes.len())).take(20).copied().collect(),
            _ => words[rng.below(words.len())].to_vec(),
        };
        bytes.splice(start..end, new);
    }
    bytes
}

#[test]
fn changed_bytes_never_panic_nor_prove_what_is_false() {
    for_random_proofs(60, |rng, variables, formula, proof| {
        let mut weakened = formula.to_vec();
        for at in (0..formula.len()).rev() {
            weakened[at] = vec![variables[0], -variables[0]];
            if naive::is_satisfiable(&weakened) {
                break;
            }
        }
        let (cnf, satisfiable) = (cnf_of(formula), cnf_of(&weakened));
        let [mut text, mut model] = [const { Vec::new() }; 2];
        dimacs::write_cnf(&mut text, &cnf, &[]).unwrap();
        dimacs::write_model(&mut model, cnf.clause(0).iter().copied()).unwrap();
        for (format, binary) in itertools::iproduct!([Drat, Lrat], [false, true]) {
            let spelt = spell(proof, format, binary);
            for _ in 0..25 {
                let (bytes, format) = (change_bytes(rng, &spelt), rng.coin().then_some(format));
                assert!(
                    judge(&satisfiable, &bytes, format, 1 + rng.below(5) / 4).is_err(),
                    "{}",
                    bytes.escape_ascii()
                );
                let source = Source::new("f", change_bytes(rng, &text));
                let (file, faults) = (dimacs::read_cnf(&source), dimacs::lint_cnf(&source).faults);
                assert_eq!(file.is_ok_and(|file| file.warnings.is_empty()), faults.is_empty());
                let _ = (dimacs::kind(&source), dimacs::lint_wcnf(&source), dimacs::clause_line(&source, 5));
                if let Ok(Answer::Model(model)) =
                    dimacs::read_model(&Source::new("f", change_bytes(rng, &model)))
                {
                    assert!(check_model(&cnf, &model).is_err());
                }
            }
        }
    });
}
