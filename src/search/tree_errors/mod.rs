//! Decision trees that may err: the least error within limits, the fewest leaves within an error, and the
//! frontier between the two. `docs/tree-errors.md` describes the method and the proofs.

mod answers;
mod bits;
mod cache;
mod cores;
mod data;
mod draft;
mod fact;
mod first;
mod frame;
mod goals;
mod lanes;
mod pairs;
mod polish;
mod pool;
mod proof;
mod scan;
mod sweep;
#[cfg(test)]
mod tests;
mod worker;

use std::{
    io::Write,
    sync::{Mutex, PoisonError},
    thread::ScopedJoinHandle,
};

pub use self::first::first_tree;
use self::{
    answers::Answers,
    cache::Cache,
    data::Data,
    fact::{Meter, Step},
    goals::{Objective, Run},
    proof::Log,
};
use crate::model::{Control, Error, Result, Table, Tree, TreeLimits, TreeSearch, lock};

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
    let (mut trees, refuted) =
        search(table, depth, Objective::Errors, control, proof, |run| run.fewest_errors(leaves))?;
    Ok(TreeSearch { best: trees.pop().or_else(|| Some(Tree::majority(table))), refuted })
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
    let (mut trees, refuted) =
        search(table, limits.depth, Objective::Leaves, control, proof, |run| run.fewest_leaves(limits))?;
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
    let (mut trees, mut refuted) =
        search(table, depth, Objective::Errors, control, proof, |run| run.frontier(leaves))?;
    if trees.is_empty() {
        trees.push(Tree::majority(table));
        let fewer = trees[0].errors(table).checked_sub(1);
        refuted.extend(fewer.map(|errors| TreeLimits { leaves: Some(1), depth, errors }));
    }
    Ok((trees, refuted))
}

/// What all threads of a run share.
struct Shared<'a, 'w> {
    data: &'a Data,
    answers: Option<Answers>,
    cache: Cache,
    log: Option<&'a Mutex<Log<'w>>>,
    control: &'a Control,
}

impl Shared<'_, '_> {
    /// Whether a halt ends the run, and not just a turn.
    fn must_end(&self) -> bool {
        self.control.stopped() || self.log.is_some_and(|log| lock(log).has_failed())
    }
}

fn require_a_leaf(leaves: Option<u64>) -> Result<()> {
    if leaves == Some(0) { Err(Error::invalid("a tree has at least one leaf")) } else { Ok(()) }
}

/// Prepares the table and the proof, and pursues `goal` until it is reached or halted.
fn search(
    table: &Table,
    depth: Option<u32>,
    objective: Objective,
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
        let mut run = Run::new(&shared, depth, objective);
        // A halted run keeps what it has found.
        goal(&mut run).ok();
        found = run.finish();
    }
    log.map_or(Ok(()), |log| log.into_inner().unwrap_or_else(PoisonError::into_inner).finish())?;
    Ok(found)
}

/// A thread's result, passing on its panic.
fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}
