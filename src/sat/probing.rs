//! Pairs of costs that cannot both be avoided, though no clause says so. In a conjunction these are two
//! rows whose common tests let a wrong row through. The cliques that they form are most of the bound.

use fixedbitset::FixedBitSet;

use crate::{
    encode::Formula,
    model::{Control, Lit},
};

/// Above these, the pairs cost more to find and to hold than they save.
const MOST_COSTS: usize = 2_500;
const MOST_BITS: usize = 1 << 30;

/// Pairs of objective literals whose negations, by binary clauses alone, falsify a longer clause.
/// Each pair is a clause that follows by unit propagation.
pub(super) fn implied_pairs(formula: &Formula, control: &Control) -> Vec<[Lit; 2]> {
    let (costs, literals) = (formula.objective.len(), 2 * formula.cnf.variables() as usize);
    if costs > MOST_COSTS || costs * literals > MOST_BITS {
        return Vec::new();
    }
    let mut forces = vec![Vec::new(); literals];
    for clause in formula.cnf.clauses() {
        if let &[a, b] = clause {
            forces[a.lidx()].push(!b);
            forces[b.lidx()].push(!a);
        }
    }
    // For each literal, the costs whose avoidance makes it false.
    let mut falsified_by = vec![FixedBitSet::with_capacity(costs); literals];
    for (cost, term) in formula.objective.iter().enumerate() {
        let mut open = vec![term.0];
        while let Some(lit) = open.pop() {
            if !falsified_by[lit.lidx()].put(cost) {
                open.extend(&forces[lit.lidx()]);
            }
        }
    }
    let reachable =
        |clause: &&[Lit]| clause.len() > 2 && clause.iter().all(|lit| !falsified_by[lit.lidx()].is_clear());
    let long: Vec<&[Lit]> = formula.cnf.clauses().filter(reachable).collect();
    let (mut pairs, mut partners) = (Vec::new(), FixedBitSet::new());
    for cost in (0..costs).take_while(|_| !control.stopped()) {
        let mut compatible = FixedBitSet::with_capacity(costs);
        compatible.insert_range(..cost);
        for clause in &long {
            partners.clone_from(&compatible);
            let mut left = clause.iter().map(|lit| &falsified_by[lit.lidx()]).filter(|by| !by[cost]);
            if left.all(|by| {
                partners.intersect_with(by);
                !partners.is_clear()
            }) {
                pairs.extend(partners.ones().map(|other| [cost, other].map(|at| formula.objective[at].0)));
                compatible.difference_with(&partners);
            }
        }
    }
    pairs
}
