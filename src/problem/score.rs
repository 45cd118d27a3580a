//! Judging an answer that came from elsewhere.

use super::Scored;
use crate::model::{Error, Graph, NamedTree, Result, Table, Vertex};

/// The label that `tree` gives to each row. Columns are matched by name.
pub fn predict(tree: &NamedTree, table: &Table) -> Result<Vec<String>> {
    let classes = tree.classes();
    Ok(tree
        .bind(table, &classes)?
        .predictions(table)
        .into_iter()
        .map(|class| classes[class.index()].clone())
        .collect())
}

/// The size, depth and error of `tree` on a labelled table.
pub fn score_tree(tree: &NamedTree, table: &Table) -> Result<Scored> {
    Ok(Scored::new(tree.bind(table, table.classes())?, table))
}

/// The size of `cover`, or [`Error::Rejected`] with an edge that it misses, its ends shown by `name`.
pub fn score_cover(graph: &Graph, cover: &[Vertex], name: impl Fn(Vertex) -> String) -> Result<u64> {
    match graph.uncovered_edge(cover) {
        Some((u, v)) => {
            Err(Error::rejected(format!("not a vertex cover: it misses the edge {} {}", name(u), name(v))))
        }
        None => Ok(cover.len() as u64),
    }
}
