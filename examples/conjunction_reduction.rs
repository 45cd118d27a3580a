//! Durgin and Juba's distinguisher L′: telling planted 3-SAT from random 3-SAT with a conjunction learner.

use gapcert::{
    Result, Solver,
    model::{Amount, Conjunction, Literal, Predicate, Table},
    problem::ExplainOptions,
    reductions::{conjunction, generate, learners::distinguish},
};

/// Adds the literal that leaves the purest rows, until no row labelled 0 is left.
fn greedy(table: &Table) -> Result<Option<Conjunction>> {
    let mut chosen = Conjunction::default();
    while chosen.coverage(table).negative > 0 {
        let literals = table.tests().flat_map(|test| [true, false].map(|answer| Literal { test, answer }));
        let longer = literals.map(|literal| Conjunction([&chosen.0[..], &[literal]].concat()));
        let helpful = longer.filter(|next| next.coverage(table).negative < chosen.coverage(table).negative);
        let purity = |next: &Conjunction| {
            Amount::new(next.coverage(table).positive, next.coverage(table).negative + 5)
        };
        let Some(next) = helpful.max_by_key(purity) else { return Ok(None) };
        chosen = next;
    }
    Ok(Some(chosen))
}

fn main() -> Result<()> {
    let exact =
        |table: &Table| Ok(Solver::default().explain(table, &ExplainOptions::default())?.outcome.witness);
    for (seed, planted) in [(1, true), (1, false), (2, true), (2, false)] {
        let (csp, _) = generate::csp(Predicate::parse("or", 3, 2)?, 12, 1200, planted, seed)?;
        let table = conjunction::table(&csp, seed)?;
        let threshold = Amount::new(conjunction::mu_rows(&csp, Amount::new(99, 100).fraction()), 1200);
        let (by_exact, by_greedy) = (
            distinguish(&table, &threshold, 5000, seed, exact)?,
            distinguish(&table, &threshold, 5000, seed, greedy)?,
        );
        println!(
            "planted: {planted}; explainable by the exact learner: {by_exact}, by the greedy one: {by_greedy}"
        );
        assert_eq!(by_exact, planted);
    }
    Ok(())
}
