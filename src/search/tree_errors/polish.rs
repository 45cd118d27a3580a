//! Better trees soon: small subtrees are replaced by the best that could stand in their place.

use std::rc::Rc;

use super::{
    data::Data,
    draft::{Draft, Grown},
    fact::{Shape, Step},
    worker::Worker,
};
use crate::model::Node;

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
