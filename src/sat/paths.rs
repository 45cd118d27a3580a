//! Smallest trees by the path encoding, adding rows and clauses only as models call for them.

use std::path::Path;

use itertools::Itertools;

use super::{Backend, Task, minimise};
use crate::{
    encode::paths::{Paths, Triple},
    model::{Control, Error, Found, Result, Table, Tree, TreeLimits},
};

/// Tables of at most this many rows are encoded whole at once.
const SMALL: usize = 24;

/// A lower bound, with the part of the encoding that it rests on.
#[derive(Clone, Debug, Default)]
pub struct PathsBound {
    /// The rows used, in order.
    pub rows: Vec<usize>,
    /// The groups of clauses used.
    pub triples: Vec<Triple>,
    /// Every tree has at least this many tests; more than the formula can cost means that none exists.
    pub tests: u64,
    /// The limits that this refutes.
    pub refuted: Option<TreeLimits>,
}

/// The smallest tree within `limits` if there is one, and the best bound reached.
/// `proof` is the stem of that bound's files.
pub fn smallest_tree(
    table: &Table,
    limits: TreeLimits,
    backend: Backend,
    control: &Control,
    proof: Option<&Path>,
) -> Result<(Option<Tree>, PathsBound)> {
    let mut rows = if table.rows() <= SMALL { (0..table.rows()).collect() } else { vec![0] };
    let mut bound = PathsBound::default();
    loop {
        let sample = table.select(&rows);
        let (paths, mut formula) = match Paths::new(&sample, limits.depth, limits.errors, control) {
            Err(Error::Interrupted) => return Ok((None, bound)),
            encoded => encoded?,
        };
        let (mut triples, known) = (Vec::new(), bound.tests);
        let watcher = |tests: u64, _| control.report(Some(tests.max(known) + 1), None);
        let task = Task {
            backend,
            cutoff: limits.leaves,
            enough: known,
            watcher: Some(&watcher),
            ..Task::default()
        };
        let Found { best, bound: tests } = minimise(&formula, task, control, &mut |model, more| {
            for triple in paths.broken(model).into_iter().take(4 * rows.len()) {
                paths.nest(triple, more);
                triples.push(triple);
            }
        })?;
        log::debug!("{} rows and {} triples need {tests} tests", rows.len(), triples.len());
        if tests > known {
            triples.iter().for_each(|&triple| paths.nest(triple, &mut formula.cnf));
            let proved =
                proof.map_or(Ok(Some(tests)), |stem| prove(&formula, tests, backend, control, stem))?;
            if let Some(tests) = proved {
                let leaves = (tests <= formula.worst_cost()).then_some(tests);
                bound = PathsBound {
                    rows: rows.clone(),
                    triples,
                    tests,
                    refuted: Some(TreeLimits { leaves, ..limits }),
                };
            }
        }
        let Some(tree) = best.map(|model| paths.decode(&model)) else { return Ok((None, bound)) };
        let mistakes = tree.mistakes(table);
        if table.weight_of(&mistakes) <= limits.errors {
            return Ok((Some(tree), bound));
        }
        // Each round starts a new solver, so the sample grows by a share.
        let unseen = mistakes.ones().filter(|row| !rows.contains(row)).collect_vec();
        let wanted = unseen.len().min(1 + rows.len() / 4 + if limits.errors > 0 { 4 } else { 0 });
        rows.extend((0..wanted).map(|at| unseen[at * unseen.len() / wanted]));
        rows.sort_unstable();
        if wanted == 0 {
            return Err(Error::Internal("a decoded tree breaks its own error budget".into()));
        }
    }
}

/// Solves the final formula again with logging. The earlier proof at `stem` stays unless this one finishes.
fn prove(
    formula: &crate::encode::Formula,
    tests: u64,
    backend: Backend,
    control: &Control,
    stem: &Path,
) -> Result<Option<u64>> {
    let draft = stem.with_file_name("draft");
    let task = Task { backend, cutoff: Some(tests), proof: Some(&draft), ..Task::default() };
    let proved = minimise(formula, task, control, &mut |_, _| {})?.bound;
    for extension in ["opb", "pbp"] {
        let (from, to) = (draft.with_extension(extension), stem.with_extension(extension));
        if proved >= tests { std::fs::rename(from, &to) } else { std::fs::remove_file(from) }
            .map_err(Error::io(&to))?;
    }
    Ok((proved >= tests).then_some(proved))
}
