//! The optimiser against brute force on random formulas, with every proof checked.

use super::*;
use crate::{
    encode::{Budget, Formula, Model},
    model::{Cnf, Control, Decision, Lit, Rng},
    verify::veripb::check_bound,
};

fn random_terms(rng: &mut Rng, variables: u32) -> Vec<(Lit, u64)> {
    // The last of these is too heavy for a totalizer, so it takes the adder.
    let heaviest = [1, 1, 4, 1_000_000_000][rng.below(4)];
    let terms = (0..variables).map(|var| (Lit::new(var, rng.below(6) == 0), rng.below(heaviest + 3) as u64));
    terms.filter(|term| term.1 > 0).map(|(lit, weight)| (lit, weight.min(heaviest as u64))).collect()
}

fn random_cnf(rng: &mut Rng, variables: u32) -> Cnf {
    let mut cnf = Cnf::new(variables);
    for _ in 0..rng.below(4 * variables as usize) {
        let length = if rng.below(30) == 0 { rng.below(2) } else { 2 + rng.below(2) };
        cnf.add((0..length).map(|_| Lit::new(rng.below(variables as usize) as u32, rng.below(4) == 0)));
    }
    cnf
}

fn cost(formula: &Formula, model: &Model) -> Option<u64> {
    let satisfied = formula.cnf.clauses().all(|clause| clause.iter().any(|&lit| model.holds(lit)));
    let within = formula.budgets.iter().all(|budget| model.weight(&budget.terms) <= budget.limit);
    (satisfied && within).then(|| model.weight(&formula.objective))
}

fn least_cost(formula: &Formula) -> Option<u64> {
    let variables = formula.cnf.variables();
    (0..1u32 << variables)
        .filter_map(|bits| cost(formula, &Model((0..variables).map(|var| bits >> var & 1 == 1).collect())))
        .min()
}

#[test]
fn both_strategies_find_and_prove_the_optimum_on_both_back_ends() {
    let (mut rng, control, folder) = (Rng::new(1), Control::default(), tempfile::tempdir().unwrap());
    let stem = folder.path().join("proof");
    for _ in 0..300 {
        let variables = 1 + rng.below(11) as u32;
        let mut formula = Formula::from(random_cnf(&mut rng, variables));
        formula.objective = random_terms(&mut rng, variables);
        for _ in 0..rng.below(3) {
            let terms = random_terms(&mut rng, variables);
            let total: u64 = terms.iter().map(|term| term.1).sum();
            formula
                .budgets
                .push(Budget { terms, limit: total / 3 + rng.below(total as usize + 1) as u64 * 2 / 3 });
        }
        let least = least_cost(&formula);
        let clausal = clausify(&formula, &control).unwrap();
        assert_eq!(
            decide(&clausal, Backend::Cadical, &control, None).unwrap() == Decision::Unsatisfiable,
            least.is_none()
        );
        for (backend, strategy) in
            itertools::iproduct!([Backend::Cadical, Backend::Varisat], [Strategy::Cores, Strategy::Improve])
        {
            let task = Task { backend, strategy, proof: Some(&stem), ..Task::default() };
            let found = minimise(&formula, task, &control, &mut |_, _| {}).unwrap();
            assert_eq!(found.best.map(|model| cost(&formula, &model).unwrap()), least, "{formula:?}");
            assert_eq!(found.bound.min(formula.worst_cost() + 1), least.unwrap_or(formula.worst_cost() + 1));
            check_bound(&formula, found.bound, &stem, &control)
                .unwrap_or_else(|e| panic!("{e} {backend:?} {strategy:?} {formula:?}"));
        }
    }
}

#[test]
fn a_run_out_of_conflicts_proves_the_bound_it_reached() {
    let (mut rng, control, folder) = (Rng::new(2), Control::default(), tempfile::tempdir().unwrap());
    let stem = folder.path().join("proof");
    let graph = crate::model::Graph::new(
        0,
        (0..1500).map(|_| (rng.below(150) as u32, 150 + rng.below(150) as u32 - 140)),
    );
    for backend in [Backend::Cadical, Backend::Varisat] {
        let task = CoverTask { backend, conflicts: Some(300), proof: Some(&stem), ..CoverTask::default() };
        let found = minimum_cover(&graph, task, &control).unwrap();
        assert!(found.bound > 0 && found.bound < found.best.unwrap().len() as u64);
        check_bound(&crate::encode::cover::formula(&graph), found.bound, &stem, &control).unwrap();
    }
}
