//! The smallest tree that classifies every row, by learning cores. See `docs/tree-search.md`.

mod bits;
mod boxes;
mod budget;
mod cores;
mod exchange;
mod explain;
mod fits;
mod frame;
mod improve;
mod ladder;
mod list;
mod plan;
mod pool;
mod proof;
mod sample;
mod scan;
mod solver;
mod splitter;

use std::io::Write;

use self::{
    budget::ANY,
    improve::Improver,
    ladder::{Ladder, Means, Rung},
    plan::Plan,
    proof::Log,
};
use crate::model::{Control, Error, Result, Table, TreeLimits, TreeSearch};

/// Work in the first turn. It doubles with each turn, so a small table never starts a thread.
const FIRST_TURN: u64 = 250_000;
const LONGEST_TURN: u64 = 32_000_000;

/// Finds the tree with the fewest leaves that classifies every row, within `limits`.
///
/// The table must have a row, and no equal rows with different labels. If `proof` is given, it receives
/// the cores behind the bound, for [`crate::verify::tree_cores::check`]. A run that is stopped returns
/// the best tree met and the bound proved so far.
pub fn fewest_leaves(
    table: &Table,
    limits: TreeLimits,
    control: &Control,
    mut proof: Option<&mut (dyn Write + Send)>,
) -> Result<TreeSearch> {
    if let Some(out) = &mut proof {
        out.write_all(proof::HEADER)?;
    }
    let log = proof.is_some().then(|| Log::new(control.memory_limit() / 16));
    let mut bounds = Bounds { limits, control, proof: log.as_ref().zip(proof), best: None, refuted: 0 };
    let means = Means {
        table,
        control,
        log: log.as_ref(),
        threads: control.threads(),
        memory: control.memory_limit(),
    };
    match search(means, &mut bounds) {
        Ok(()) | Err(Error::Interrupted) => bounds.finish(),
        Err(error) => Err(error),
    }
}

/// Takes turns at raising the lower bound, improving the tree and, if need be, testing the depth limit.
fn search(means: Means, bounds: &mut Bounds) -> Result<()> {
    let depth = bounds.limits.depth.unwrap_or(ANY);
    let share = |parts: usize| Means { memory: means.memory / parts, ..means };
    let all_rows = || (0..means.table.rows()).collect();
    let mut ladder = Ladder::new(share(2), all_rows(), 2, bounds.most(), depth);
    let mut improver = Improver::new(share(8), depth);
    let mut any_size = None;
    let (mut work, mut allowance) = (FIRST_TURN, 0);
    bounds.note(&ladder.rung)?;
    if !bounds.met() {
        ladder.climb(work, &mut || ANY);
        bounds.note(&ladder.rung)?;
    }
    while !bounds.met() {
        means.control.proceed()?;
        work = LONGEST_TURN.min(2 * work);
        // While the bounds are far apart, a better tree is worth as much as a better bound.
        let far = bounds.best.as_ref().is_none_or(|best| bounds.refuted < best.leaves() / 3 * 2);
        allowance += work / if far { 2 } else { 20 };
        let mut improved = Ok(());
        ladder.climb(work, &mut || {
            improved = improver.improve(allowance);
            bounds.offer(improver.best());
            bounds.most()
        });
        bounds.note(&ladder.rung)?;
        improved?;

        // With no limit on leaves to divide between the sides, a depth is far quicker to refute.
        if bounds.best.is_none() && improver.best().is_none() && depth != ANY && !bounds.met() {
            let any_size = any_size.get_or_insert_with(|| Ladder::new(share(4), all_rows(), ANY, ANY, depth));
            if !any_size.rung.finished() {
                any_size.climb(work, &mut || ANY);
                bounds.note(&any_size.rung)?;
            }
        }
    }
    Ok(())
}

/// The best tree and the best bound, with the proof of the bound written as it rises.
struct Bounds<'a, 'w> {
    limits: TreeLimits,
    control: &'a Control,
    proof: Option<(&'a Log, &'w mut (dyn Write + Send))>,
    best: Option<Plan>,
    /// The most leaves shown to be too few.
    refuted: u32,
}

impl Bounds<'_, '_> {
    /// The most leaves that a tree worth finding can have.
    fn most(&self) -> u32 {
        let limit = self.limits.leaves.map_or(ANY, |leaves| leaves.try_into().unwrap_or(ANY));
        self.best.as_ref().map_or(limit, |best| best.leaves() - 1)
    }

    fn met(&self) -> bool {
        self.refuted >= self.most()
    }

    fn offer(&mut self, plan: Option<&Plan>) {
        if let Some(plan) = plan.filter(|plan| plan.leaves() <= self.most()) {
            self.control.report(None, Some(plan.leaves().into()));
            self.best = Some(plan.clone());
        }
    }

    fn note(&mut self, rung: &Rung) -> Result<()> {
        self.offer(rung.tree.as_ref());
        if let Some((leaves, name)) = rung.refuted.filter(|refuted| refuted.0 > self.refuted) {
            if let Some((log, out)) = &mut self.proof {
                log.conclude(name, out, self.control)?;
            }
            self.refuted = leaves;
            self.control.report((leaves != ANY).then(|| u64::from(leaves) + 1), None);
        }
        Ok(())
    }

    fn finish(self) -> Result<TreeSearch> {
        if let Some((_, out)) = self.proof {
            out.flush()?;
        }
        let leaves = (self.refuted != ANY).then_some(self.refuted.into());
        let refuted = vec![TreeLimits { leaves, errors: 0, ..self.limits }];
        Ok(TreeSearch { best: self.best.as_ref().map(Plan::to_tree), refuted })
    }
}

#[cfg(test)]
mod tests;
