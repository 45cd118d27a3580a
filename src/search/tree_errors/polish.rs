//! Better trees soon: subtrees are grown afresh, or replaced by the best that could stand in their place.

use std::{cmp::Reverse, rc::Rc};

use super::{
    data::Data,
    draft::{Draft, Grown},
    fact::{Meter, Shape, Step},
    scan,
    worker::Worker,
};
use crate::model::{Node, Rng};

/// About the work of copying and pruning a node.
const NODE_WORK: usize = 500;

/// Replaces each highest subtree for which `wanted`, given its depth in the tree and its leaves, names a shape.
/// After a halt the rest is copied as it is.
pub fn polish(
    worker: &mut Worker,
    data: &Data,
    draft: &Draft,
    wanted: impl Fn(u32, u32) -> Option<Shape>,
) -> (Grown, Step<()>) {
    let mut sizes = vec![1; draft.tree.nodes().len()];
    for (at, node) in draft.tree.nodes().iter().enumerate().rev() {
        if let Node::Split { yes, no, .. } = *node {
            sizes[at] = sizes[yes] + sizes[no];
        }
    }
    let mut outcome = Ok(());
    // A state is the new subtree that it is in, if any, its node there or in `draft`, and its path.
    let grown = Grown::new(data, (None::<Rc<Draft>>, 0, Vec::new()), |set, _, (mut new, mut at, path)| {
        if new.is_none()
            && outcome.is_ok()
            && let Some(shape) = wanted(path.len() as u32, sizes[at])
        {
            match worker.best_subtree(&path, set, shape) {
                Ok(best) => (new, at) = (Some(Rc::new(best)), 0),
                Err(halt) => outcome = Err(halt),
            }
        }
        let Node::Split { test, yes, no } = new.as_deref().unwrap_or(draft).tree.nodes()[at] else {
            return None;
        };
        let side = |at, answer| (new.clone(), at, [&path[..], &[(test, answer)]].concat());
        Some((test, side(yes, true), side(no, false)))
    });
    (grown, outcome)
}

/// Grows the subtree at a random node afresh: from a random one of the purer tests, and greedily below that.
pub fn regrow(data: &Data, draft: &Draft, depth: u32, rng: &mut Rng, meter: &mut Meter) -> Step<Grown> {
    let (chosen, mut outcome) = (rng.below(draft.tree.nodes().len()), Ok(()));
    // A state is a node of `draft`, unless it is below the chosen one, and the depth left.
    let grown = Grown::new(data, (Some(0), depth), |set, regret, (at, depth)| {
        let below = depth.checked_sub(1).filter(|_| regret > 0 && outcome.is_ok())?;
        outcome = meter.spend(NODE_WORK + 4 * set.len());
        if let Some(at) = at.filter(|&at| at != chosen) {
            let Node::Split { test, yes, no } = draft.tree.nodes()[at] else { return None };
            return Some((test, (Some(yes), below), (Some(no), below)));
        }
        let mut tests = scan::purities(data, set, meter).inspect_err(|&halt| outcome = Err(halt)).ok()?;
        let reach = if at.is_some() { tests.len() >> rng.below(6) } else { rng.below(3) };
        let rank = rng.below(reach.clamp(1, tests.len()));
        let (_, test) = *tests.select_nth_unstable_by_key(rank, |&test| Reverse(test)).1;
        Some((test, (None, below), (None, below)))
    });
    outcome.map(|()| grown)
}
