//! Holds a report to brute force, whether it is final or cut short.

use gapcert::{
    model::{Conjunction, Outcome, Status},
    problem::{ExplainAnswer, Objective, Report, TreeAnswer},
};

use crate::oracle;

/// `best` is the optimum without the yes/no requirement or the size limit, and `met` whether those can be met.
fn assert_outcome<W: std::fmt::Debug>(outcome: &Outcome<W>, best: Option<u64>, met: bool) {
    let within = best.map_or(outcome.upper.is_none(), |best| {
        outcome.lower.is_some_and(|l| l <= best) && outcome.upper.is_none_or(|u| best <= u)
    });
    let status = match outcome.status {
        Status::Optimal => met && outcome.value == best,
        Status::Feasible => met,
        Status::Infeasible => !met,
        Status::Limit => true,
    };
    assert!(within && status, "the truth is {best:?}, met: {met}; {outcome:?}");
}

fn assert_tree(answer: &TreeAnswer) {
    let (table, limits) = (&answer.problem.table, answer.problem.limits);
    let frontier = oracle::frontier(table, limits.depth);
    let sizes = frontier.len().min(limits.leaves.map_or(usize::MAX, |most| most as usize));
    let least_error = frontier[sizes - 1];
    let smallest = |errors: u64| frontier.iter().position(|&least| least <= errors).map(|at| at as u64 + 1);
    let best = if answer.problem.objective == Objective::Leaves {
        smallest(limits.errors)
    } else {
        Some(least_error)
    };
    assert_outcome(&answer.outcome, best, least_error <= limits.errors);
    if let Some(shown) = &answer.outcome.witness {
        let wrong = (0..table.rows()).filter(|&row| shown.tree.predict(table, row) != table.labels()[row]);
        assert_eq!(wrong.map(|row| table.weights()[row]).sum::<u64>(), shown.errors);
        assert!(shown.meets(limits));
        assert!(answer.outcome.status != Status::Optimal || Some(shown.leaves) == smallest(shown.errors));
    }
    for point in &answer.frontier {
        assert!(
            (point.lower..=point.errors).contains(&frontier[frontier.len().min(point.leaves as usize) - 1])
        );
    }
    if answer.problem.frontier && answer.outcome.status != Status::Limit {
        let found: Vec<u64> = answer.frontier.iter().map(|point| point.errors).collect();
        assert_eq!(found, frontier[..smallest(least_error).unwrap() as usize]);
    }
}

fn assert_explanation(answer: &ExplainAnswer) {
    let (table, tolerance) = (&answer.problem.table, answer.problem.tolerance);
    let best = oracle::best_coverage(table, tolerance);
    assert_outcome(&answer.outcome, Some(best), answer.problem.target.is_none_or(|target| best >= target));
    if let Some(shown) = &answer.outcome.witness {
        assert_eq!(tolerance.value(shown.coverage(table)), answer.outcome.value);
        for at in 0..shown.0.len() {
            let shorter = Conjunction([&shown.0[..at], &shown.0[at + 1..]].concat());
            assert_ne!(shorter.rows(table), shown.rows(table), "a needless literal");
        }
    }
}

/// Panics unless everything that `report` says is true.
pub fn assert_true(report: &Report) {
    match report {
        Report::Tree(answer) => assert_tree(answer),
        Report::Explain(answer) => assert_explanation(answer),
        Report::Cover(file, at_most, outcome) => {
            let best = oracle::cover_size(&file.graph);
            assert_outcome(outcome, Some(best), at_most.is_none_or(|most| best <= most));
            assert!(
                outcome.witness.iter().all(|cover| file
                    .graph
                    .edges()
                    .iter()
                    .all(|(u, v)| cover.contains(u) || cover.contains(v)))
            );
        }
        Report::GapConjunction(answer) => assert_explanation(&answer.explanation),
        Report::GapTree(file, answer) => {
            assert_outcome(&answer.cover, Some(oracle::cover_size(&file.graph)), true);
            answer.sides.iter().for_each(|side| assert_tree(&side.solved));
        }
        Report::Minimize(_) | Report::Check(_) => panic!("no brute force for this job"),
    }
}
