//! DT-Min and DT-Dataset-Min: the smallest tree that agrees with a given one.

use super::{Domain, Prover, TreeOptions, TreeProblem};
use crate::{
    encode::miter::TreeMiter,
    model::{Amount, Decision, Error, NamedTree, Outcome, Result, Status, Table},
};

/// A smallest equivalent tree.
#[derive(Clone, Debug)]
pub struct MinimizeAnswer {
    /// The size of the tree given.
    pub original_leaves: u64,
    /// The smallest tree known to agree with it. There always is one.
    pub outcome: Outcome<NamedTree>,
    /// With a table: the weight on which the two differ, and the table as the original labels it.
    pub on: Option<(u64, Table)>,
}

/// DT-Min: agreement on all inputs.
pub fn minimize(original: &NamedTree, prover: &mut dyn Prover) -> Result<MinimizeAnswer> {
    let domain = Domain::new(original)?;
    let (lower, smaller) = prover.smaller_tree(&domain)?;
    let mut best = original.clone();
    if let Some(tree) = smaller {
        let named = tree.fits(&domain.table).then(|| domain.name(&tree)).flatten();
        let named = named.ok_or_else(|| {
            Error::rejected("the smaller tree makes a test that the original does not allow")
        })?;
        match prover.decide("miter", &TreeMiter::new(&domain.table, [&domain.tree, &tree]).cnf)? {
            Decision::Unsatisfiable => best = named,
            Decision::Satisfiable(_) => {
                return Err(Error::rejected("the smaller tree differs from the original"));
            }
            Decision::Unknown => {}
        }
    }
    let (upper, status) =
        (Some(best.leaves()), if lower == best.leaves() { Status::Optimal } else { Status::Limit });
    let outcome = Outcome { status, value: upper, lower: Some(lower), upper, witness: Some(best) };
    Ok(MinimizeAnswer { original_leaves: original.leaves(), outcome, on: None })
}

/// DT-Dataset-Min: agreement on the rows of `table`, but for a share `epsilon` of their weight.
/// The table's own labels are not used.
pub fn minimize_on(
    original: &NamedTree,
    table: &Table,
    epsilon: &Amount,
    prover: &mut dyn Prover,
) -> Result<MinimizeAnswer> {
    let classes = original.classes();
    let labels = original.bind(table, &classes)?.predictions(table).into_iter().copied().collect();
    let table = table.relabelled(table.columns().clone(), classes, labels)?;
    let problem =
        TreeProblem::new(&table, &TreeOptions { epsilon: Some(epsilon.clone()), ..TreeOptions::default() })?;
    let known = prover.trees(&problem)?;
    let lower = problem.bounds(&known).0;
    let found = known
        .smallest(problem.limits)
        .filter(|best| best.leaves <= original.leaves() || Some(best.leaves) == lower);
    let (best, errors) = found.map_or((original.clone(), 0), |best| (best.tree.named(&table), best.errors));
    let upper = Some(best.leaves());
    let outcome = Outcome {
        status: if lower == upper { Status::Optimal } else { Status::Limit },
        value: upper,
        lower,
        upper,
        witness: Some(best),
    };
    Ok(MinimizeAnswer { original_leaves: original.leaves(), outcome, on: Some((errors, table)) })
}
