//! Decision trees that may err: the least error within limits, the fewest leaves within an error, and the
//! frontier between the two. `docs/tree-errors.md` describes the method and the proofs.

mod bits;
mod cache;
mod data;
mod draft;
mod fact;
mod first;
mod frame;
mod goals;
mod lanes;
mod pairs;
mod pool;
mod proof;
mod scan;
mod sweep;
#[cfg(test)]
mod tests;
mod worker;

use std::{
    io::Write,
    sync::{Mutex, MutexGuard, PoisonError},
};

pub use self::first::first_tree;
use self::{
    cache::Cache,
    data::Data,
    fact::{Meter, Step},
    goals::Run,
    pairs::Answers,
    proof::Log,
    worker::Shared,
};
use crate::model::{Class, Control, Error, Result, Table, Tree, TreeLimits, TreeSearch};

/// The tree with the least error weight within the limits, and among those the fewest leaves.
///
/// There is always a `best`. If it errs by `e` with `l` leaves and the search finished, `refuted` holds the
/// given limits with `e - 1` errors (if `e > 0`), and `l - 1` leaves with `e` errors (if `l > 1`). After a stop
/// it holds the strongest such limits that are proved. Progress is reported in error weight.
pub fn fewest_errors(
    table: &Table,
    leaves: Option<u64>,
    depth: Option<u32>,
    control: &Control,
    proof: Option<&mut (dyn Write + Send)>,
) -> Result<TreeSearch> {
    require_a_leaf(leaves)?;
    let (mut trees, refuted) = search(table, depth, control, proof, |run| run.fewest_errors(leaves))?;
    Ok(TreeSearch { best: trees.pop().or_else(|| Some(best_leaf(table))), refuted })
}

/// The tree with the fewest leaves within `limits`.
///
/// `refuted` holds `limits` with the most leaves that are proved too few, or `None` if no size will do.
/// Progress is reported in leaves.
pub fn fewest_leaves(
    table: &Table,
    limits: TreeLimits,
    control: &Control,
    proof: Option<&mut (dyn Write + Send)>,
) -> Result<TreeSearch> {
    let (mut trees, refuted) = search(table, limits.depth, control, proof, |run| run.fewest_leaves(limits))?;
    Ok(TreeSearch { best: trees.pop(), refuted })
}

/// A least-error tree with at most 1, 2, 3, … leaves, up to `leaves` or the first size that no larger one beats.
///
/// For each size `s` with error `e > 0`, `s` leaves with `e - 1` errors are refuted; so are `leaves` with one
/// error fewer than the last tree's, if the search finished. After a stop it gives the sizes settled so far.
/// Progress is reported in error weight.
pub fn frontier(
    table: &Table,
    leaves: Option<u64>,
    depth: Option<u32>,
    control: &Control,
    proof: Option<&mut (dyn Write + Send)>,
) -> Result<(Vec<Tree>, Vec<TreeLimits>)> {
    require_a_leaf(leaves)?;
    let (mut trees, mut refuted) = search(table, depth, control, proof, |run| run.frontier(leaves))?;
    if trees.is_empty() {
        trees.push(best_leaf(table));
        let fewer = trees[0].errors(table).checked_sub(1);
        refuted.extend(fewer.map(|errors| TreeLimits { leaves: Some(1), depth, errors }));
    }
    Ok((trees, refuted))
}

fn require_a_leaf(leaves: Option<u64>) -> Result<()> {
    if leaves == Some(0) { Err(Error::invalid("a tree has at least one leaf")) } else { Ok(()) }
}

/// The answer when a stop comes before the table is prepared.
fn best_leaf(table: &Table) -> Tree {
    let mut weights = vec![0; table.classes().len()];
    table.labels().iter().zip(table.weights()).for_each(|(class, weight)| weights[class.index()] += weight);
    Tree::leaf(Class((0..).zip(weights).max_by_key(|&(_, weight)| weight).map_or(0, |(class, _)| class)))
}

/// Prepares the table and the proof, and pursues `goal` until it is reached or halted.
fn search(
    table: &Table,
    depth: Option<u32>,
    control: &Control,
    proof: Option<&mut (dyn Write + Send)>,
    goal: impl FnOnce(&mut Run) -> Step<()>,
) -> Result<(Vec<Tree>, Vec<TreeLimits>)> {
    let log = proof.map(|out| Log::new(out).map(Mutex::new)).transpose()?;
    let (mut meter, mut found) = (Meter::new(control), Default::default());
    if let Ok(data) = Data::new(table, &mut meter) {
        let answers = Answers::new(&data, control.memory_limit(), &mut meter).unwrap_or(None);
        let cache = Cache::new(data.words, control.memory_limit() / 2);
        let shared = Shared { data: &data, answers, cache, log: log.as_ref(), control };
        let mut run = Run::new(&shared, depth);
        // A halted run keeps what it has found.
        goal(&mut run).ok();
        found = run.finish();
    }
    log.map_or(Ok(()), |log| log.into_inner().unwrap_or_else(PoisonError::into_inner).finish())?;
    Ok(found)
}

/// A panic in one thread is passed on when it is joined, so the others may ignore it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
