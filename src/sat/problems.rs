//! Covers and conjunctions by SAT.

use std::path::Path;

use super::{Backend, Strategy, Task, minimise};
use crate::{
    encode::{Model, conjunction::Encoding, cover},
    model::{Conjunction, Control, Found, Graph, Lit, Result, Table, Tolerance, Vertex},
};

/// How to look for a cover.
#[derive(Clone, Copy, Default)]
pub struct CoverTask<'a> {
    /// The solver.
    pub backend: Backend,
    /// A cover already found. It is checked before it is used.
    pub known: Option<&'a [Vertex]>,
    /// Stop once it is settled whether a cover this small exists.
    pub at_most: Option<u64>,
    /// Give up after this many conflicts.
    pub conflicts: Option<u64>,
    /// The stem of the proof's two files.
    pub proof: Option<&'a Path>,
}

/// A minimum vertex cover; there is always a best one so far.
pub fn minimum_cover(graph: &Graph, task: CoverTask, control: &Control) -> Result<Found<Vec<Vertex>>> {
    let formula = cover::formula(graph);
    let neighbours = graph.without_isolated().0.neighbours();
    let mut by_degree: Vec<Lit> = formula.objective.iter().map(|term| term.0).collect();
    by_degree.sort_by_key(|lit| neighbours[lit.vidx()].len());
    let mut drop_needless = |model: &mut Model, _: &mut _| {
        for &lit in &by_degree {
            if neighbours[lit.vidx()]
                .iter()
                .all(|other| other.index() != lit.vidx() && model.0[other.index()])
            {
                model.set(lit, false);
            }
        }
    };
    let known = task
        .known
        .filter(|known| graph.uncovered_edge(known).is_none())
        .map(<[Vertex]>::to_vec)
        .unwrap_or_else(|| {
            let mut everything = Model(vec![true; formula.cnf.variables() as usize]);
            drop_needless(&mut everything, &mut Default::default());
            cover::decode(graph, &everything)
        });
    let size = known.len() as u64;
    let cutoff = task.at_most.map_or(size, |most| if size <= most { 0 } else { most + 1 });
    let run = Task {
        backend: task.backend,
        strategy: Strategy::Cores,
        probe: false,
        cutoff: Some(cutoff),
        enough: task.at_most.unwrap_or(0),
        conflicts: task.conflicts,
        proof: task.proof,
        watcher: Some(&|lower, upper| control.report(Some(lower), Some(upper.unwrap_or(size)))),
    };
    let found = minimise(&formula, run, control, &mut drop_needless)?;
    Ok(Found {
        best: Some(found.best.map_or(known, |model| cover::decode(graph, &model))),
        bound: found.bound,
    })
}

/// The best conjunction and an upper bound, or just whether one reaches `target`.
pub fn best_conjunction(
    table: &Table,
    tolerance: Tolerance,
    target: Option<u64>,
    backend: Backend,
    control: &Control,
    proof: Option<&Path>,
) -> Result<Found<Conjunction>> {
    let encoding = Encoding::new(table, tolerance, control)?;
    let most = encoding.formula.worst_cost();
    let cutoff = target.map(|target| (most + 1).saturating_sub(target));
    let task = Task {
        backend,
        // With errors no two rows exclude each other, and cores are large and slow.
        strategy: if encoding.formula.budgets.is_empty() { Strategy::Cores } else { Strategy::Improve },
        cutoff,
        enough: cutoff.map_or(0, |cutoff| cutoff.saturating_sub(1)),
        probe: true,
        conflicts: None,
        proof,
        watcher: Some(&|lower, upper| {
            control.report(upper.map(|cost| most - cost), Some(most - lower.min(most)))
        }),
    };
    let found = minimise(&encoding.formula, task, control, &mut |_, _| {})?;
    Ok(Found {
        best: found.best.and_then(|model| encoding.decode(&model)),
        bound: most - found.bound.min(most),
    })
}
