//! The conjunction of highest value, by branch and bound on bitsets.
//!
//! `docs/conjunction-search.md` gives the method, why it is sound, and the format of its proofs.

mod bits;
mod branch;
mod choose;
mod clauses;
mod colour;
mod forest;
mod frame;
mod goal;
mod lanes;
mod literals;
mod matrix;
mod neighbourhoods;
mod problem;
mod proof;
mod region;
mod schedule;
mod slots;
mod survey;
mod swaps;
#[cfg(test)]
mod tests;
mod walk;

use std::io::Write;

use self::{
    forest::Forest,
    problem::{Problem, Tuning},
    proof::Proof,
    region::Region,
};
use crate::model::{Conjunction, Control, Found, Result, Table, Tolerance};

/// Finds the conjunction of highest value on a table of two classes, in which class 1 is to be explained.
///
/// `best` is the best conjunction of positive value that was met, and no value is above `bound`.
/// With a `target`, the search ends once `best` reaches it or `bound` is below it.
/// [`check`](crate::verify::conjunction_search::check) accepts `proof` for `bound`, also after a stop.
///
/// ```
/// use gapcert::model::{Column, Control, Table, Tolerance, rows_where};
/// use gapcert::search::conjunction::best_conjunction;
///
/// let column = Column::binary("x", rows_where(4, |row| row < 2));
/// let table = Table::two_class(vec![column], &rows_where(4, |row| row < 3))?;
/// let found = best_conjunction(&table, Tolerance::NONE, None, &Control::default(), None)?;
/// assert_eq!((found.best.unwrap().coverage(&table).positive, found.bound), (2, 2));
/// # Ok::<(), gapcert::model::Error>(())
/// ```
pub fn best_conjunction(
    table: &Table,
    tolerance: Tolerance,
    target: Option<u64>,
    control: &Control,
    proof: Option<&mut (dyn Write + Send)>,
) -> Result<Found<Conjunction>> {
    solve(&Problem::new(table, tolerance, target, control, Tuning::default()), proof)
}

fn solve(problem: &Problem, proof: Option<&mut (dyn Write + Send)>) -> Result<Found<Conjunction>> {
    let whole = Region::whole(problem);
    whole.offer(problem, std::iter::empty());
    let forest = Forest::new(problem, &whole, proof.map(Proof::new));
    schedule::run(problem, &whole, &forest);
    let (bound, answer) = (forest.bound(), problem.answer());
    forest.into_proof().map(Proof::finish).transpose()?;
    let best = (problem.best() > 0).then(|| problem.literals.conjunction(&answer.literals, &answer.covered));
    Ok(Found { best, bound })
}
