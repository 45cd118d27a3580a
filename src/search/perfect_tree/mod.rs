//! The smallest tree that classifies every row, by learning cores. See `docs/tree-search.md`.
#![allow(missing_docs, static_mut_refs)]

mod bits;
mod budget;
mod cores;
mod explain;
mod fits;
mod frame;
mod proof;
mod sample;
mod solver;

use std::io::Write;

use self::{
    bits::Rows,
    budget::{ANY, Budget},
    proof::Log,
    solver::{Answer, Solver},
};
use crate::model::{Control, Error, Result, Table, Tree, TreeLimits, TreeSearch};

pub static mut KNOBS: [usize; 32] = [usize::MAX; 32];
pub static mut STATS: [usize; 64] = [0; 64];
#[inline(always)]
fn knob(at: usize, default: usize) -> usize {
    let value = unsafe { KNOBS[at] };
    if value == usize::MAX { default } else { value }
}
#[inline(always)]
fn stat(at: usize, add: usize) {
    unsafe { STATS[at] += add }
}

/// Finds the tree with the fewest leaves that classifies every row within `limits`.
pub fn fewest_leaves(
    table: &Table,
    limits: TreeLimits,
    control: &Control,
    mut proof: Option<&mut (dyn Write + Send)>,
) -> Result<TreeSearch> {
    if let Some(out) = &mut proof {
        out.write_all(proof::HEADER)?;
    }
    let log = proof.is_some().then(|| Log::new(control.memory_limit() / 8));
    let mut run = Run {
        table,
        limits,
        control,
        proof,
        log: log.as_ref(),
        found: TreeSearch::default(),
        rows: vec![0],
        leaves: 1,
    };
    let mut outcome = run.climb::<[u64; 2]>(2);
    let mut words = 4;
    while let Ok(false) = outcome {
        outcome = run.climb::<Box<[u64]>>(words);
        words *= 2;
    }
    stat(9, run.rows.len());
    match outcome {
        Ok(_) | Err(Error::Interrupted) => Ok(run.found),
        Err(error) => Err(error),
    }
}

struct Run<'a, 'w> {
    table: &'a Table,
    limits: TreeLimits,
    control: &'a Control,
    proof: Option<&'w mut (dyn Write + Send)>,
    log: Option<&'a Log>,
    found: TreeSearch,
    rows: Vec<usize>,
    leaves: u32,
}

impl Run<'_, '_> {
    fn refute(&mut self, budget: Budget, name: u64) -> Result<bool> {
        if let (Some(log), Some(out)) = (self.log, &mut self.proof) {
            log.conclude(name, out, self.control)?;
        }
        let leaves = budget.defeats(self.limits.depth.unwrap_or(ANY));
        self.found.refuted =
            vec![TreeLimits { leaves: (leaves != ANY).then_some(leaves.into()), ..self.limits }];
        self.leaves = leaves.saturating_add(1);
        Ok(leaves == ANY || self.limits.leaves == Some(leaves.into()))
    }

    fn climb<R: Rows>(&mut self, words: usize) -> Result<bool> {
        let table = self.table;
        if self.limits.leaves == Some(0) {
            self.found.refuted = vec![self.limits];
            return Ok(true);
        }
        if self.leaves == 1 {
            let Some(other) = table.labels().iter().position(|&l| l != table.labels()[0]) else {
                self.found.best = Some(Tree::leaf(table.labels()[0]));
                return Ok(true);
            };
            self.rows.push(other);
            if knob(6, 0) == 1 && table.rows() <= 128 {
                self.rows = (0..table.rows()).collect();
            }
            if self.refute(Budget::new(1, ANY), self.log.map_or(0, |log| log.pair([0, other])))? {
                return Ok(true);
            }
        }
        let mut solver = Solver::<R>::new(table, &self.rows, words, self.log);
        loop {
            let budget = Budget::new(self.leaves, self.limits.depth.unwrap_or(ANY));
            match solver.solve(budget, self.control) {
                Answer::Paused => return Err(Error::Interrupted),
                Answer::Core(name) => {
                    if knob(31, 0) == 1 {
                        eprintln!(
                            "refuted {} rows {} core {} nodes {}",
                            self.leaves,
                            self.rows.len(),
                            solver.cores.rows.last().unwrap().count(),
                            unsafe { STATS[0] }
                        );
                    }
                    if self.refute(budget, name)? {
                        return Ok(true);
                    }
                }
                Answer::Tree(plan) => {
                    let tree = plan.to_tree();
                    let wrong =
                        (0..table.rows()).filter(|&row| tree.predict(table, row) != table.labels()[row]);
                    let distance = |a: usize, b: usize| -> u64 {
                        table
                            .columns()
                            .iter()
                            .map(|c| {
                                u64::from(c.code(a).abs_diff(c.code(b)))
                                    * if knob(7, 0) == 1 { 10000 / c.values().len() as u64 } else { 1 }
                            })
                            .sum()
                    };
                    let nearest = |&row: &usize| {
                        self.rows
                            .iter()
                            .filter(|&&s| table.labels()[s] != table.labels()[row])
                            .map(|&s| distance(row, s))
                            .min()
                    };
                    let Some(row) = wrong.take(256).min_by_key(nearest) else {
                        self.found.best = Some(tree);
                        return Ok(true);
                    };
                    self.rows.push(row);
                    if self.rows.len() > 64 * words {
                        return Ok(false);
                    }
                    solver.resample(&self.rows);
                }
            }
        }
    }
}
