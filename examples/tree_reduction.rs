//! Theorem 4 of Koch, Strassle and Tan: deciding gap vertex cover with a tree learner.
//!
//! The exact learner is always right. A greedy one may overshoot the Yes bound, and then says No wrongly.

use gapcert::{
    Result, Solver,
    model::{Amount, Table, Tree, TreeLimits},
    problem::TreeOptions,
    reductions::{
        Approximation,
        generate::named_graph,
        learners::{Access, decide_gap_cover},
        sensitivity::PartialFunction,
    },
    search::tree_errors::first_tree,
};

/// Enough samples to see the whole support, each once.
fn examples(access: &mut Access) -> Result<Table> {
    Ok(PartialFunction::new(&access.sample(100 * access.bits())?)?.table().clone())
}

fn main() -> Result<()> {
    let solver = Solver::default();
    let exact = |access: &mut Access| -> Result<Tree> {
        let answer = solver.tree(&examples(access)?, &TreeOptions::default())?;
        Ok(answer.outcome.witness.expect("the examples are consistent").tree)
    };
    let greedy =
        |access: &mut Access| Ok(first_tree(&examples(access)?, TreeLimits::default(), &solver.control));
    let approximation = Approximation {
        factor: Amount::new(1, 1),
        epsilon: Amount::default(),
        copies: 1,
        delta_prime: Amount::new(1, 5),
        degree: None,
    };
    for (name, k) in [("mobius-10", 5), ("petersen", 5), ("cube", 4)] {
        let graph = named_graph(name)?;
        let truth = solver.cover(&graph, None)?.value <= Some(k);
        let (by_exact, by_greedy) = (
            decide_gap_cover(&graph, k, &approximation, 1, exact)?,
            decide_gap_cover(&graph, k, &approximation, 1, greedy)?,
        );
        println!(
            "{name} has a cover of {k}: {truth}; the exact learner says {by_exact}, the greedy one {by_greedy}"
        );
        assert_eq!(by_exact, truth);
    }
    Ok(())
}
