//! Replays proofs that no tree is within given limits on leaves, depth and errors.
//!
//! A proof is a list of lemmas, each a lower bound on the cost of the trees of some shape on some points.
//! `docs/tree-errors.md` gives the format and says why the rules are sound.

mod points;
mod reader;
mod rule;
#[cfg(test)]
mod tests;

use std::{
    io::Read,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    thread,
};

use self::{
    points::{ERROR, Points},
    reader::{Lemma, Reader},
    rule::{Bound, Shape},
};
use crate::model::{Control, Error, Result, Table, TreeLimits};

/// Lemmas read before they are checked, and the fewest that are worth a thread.
const BATCH: usize = 4096;
const PER_THREAD: usize = 64;

/// Accepts only if `proof` shows that no tree for `table` is within any of `refuted`.
pub fn check(table: &Table, refuted: &[TreeLimits], proof: impl Read, control: &Control) -> Result<()> {
    let points = Points::new(table, control)?;
    let (mut reader, mut lemmas, mut premises) = (Reader::new(proof)?, Vec::new(), Vec::new());
    loop {
        while premises.len() < BATCH
            && let Some((lemma, used)) = reader.lemma(&points, lemmas.len())?
        {
            lemmas.push(lemma);
            premises.push(used);
        }
        if premises.is_empty() {
            return refuted.iter().try_for_each(|&limits| conclude(&points, &lemmas, limits, control));
        }
        check_batch(&points, &lemmas, &premises, control)?;
        premises.clear();
    }
}

/// Checks the last lemmas, one for each list of premises. Premises come earlier, so any order will do.
fn check_batch(points: &Points, lemmas: &[Lemma], premises: &[Vec<usize>], control: &Control) -> Result<()> {
    let (first, next) = (lemmas.len() - premises.len(), AtomicUsize::new(0));
    let work = || loop {
        let at = next.fetch_add(1, Relaxed);
        let Some(used) = premises.get(at) else { return Ok(()) };
        if used.len().saturating_mul(points.count() / 8) > control.memory_limit() {
            return Err(Error::TooLarge(format!("lemma {} needs more memory to check", first + at + 1)));
        }
        let used: Vec<Bound> = used.iter().map(|&premise| lemmas[premise].bound(points)).collect();
        if !rule::follows(points, &lemmas[first + at].bound(points), &used, control)? {
            return Err(Error::rejected(format!("lemma {} does not follow", first + at + 1)));
        }
    };
    thread::scope(|scope| {
        let threads = control.threads().min(premises.len() / PER_THREAD);
        let others: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
        let results =
            others.into_iter().map(|other| other.join().unwrap_or_else(|p| std::panic::resume_unwind(p)));
        results.fold(work(), Result::and)
    })
}

/// Requires that every tree of the shape of `limits` costs more than one within `limits` could.
fn conclude(points: &Points, lemmas: &[Lemma], limits: TreeLimits, control: &Control) -> Result<()> {
    let Some(regret) = limits.errors.checked_sub(points.floor).filter(|_| limits.leaves != Some(0)) else {
        return Ok(());
    };
    // Without its empty leaves, a tree has no more leaves than there are points.
    let count = points.count().max(1) as u64;
    let binding = |limit: Option<u64>| limit.filter(|&limit| limit < count).map(|limit| limit as u32);
    let shape = Shape::new(binding(limits.depth.map(u64::from)), binding(limits.leaves));
    let most =
        i128::from(regret) * ERROR + i128::from(limits.leaves.map_or(count, |leaves| leaves.min(count)));
    if lemmas.iter().any(|lemma| lemma.shape.includes(shape) && lemma.cost > most)
        || rule::unaided(points, &points.all(), shape, control)? > most
    {
        // A lemma about some of the points holds for all of them: more points never cost less.
        return Ok(());
    }
    let show = |limit: Option<u64>| limit.map_or("any".into(), |limit| limit.to_string());
    let (leaves, depth) = (show(limits.leaves), show(limits.depth.map(u64::from)));
    Err(Error::rejected(format!(
        "the proof does not rule out a tree (leaves: {leaves}, depth: {depth}) that errs by {} units",
        limits.errors
    )))
}
