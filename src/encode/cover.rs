//! Vertex cover: variable `v` says that vertex `v` is in the cover.

use super::{Formula, Model};
use crate::model::{Cnf, Graph, Lit, Vertex};

/// A clause for each edge, and a cost of 1 for each vertex that has one.
pub fn formula(graph: &Graph) -> Formula {
    let mut cnf = Cnf::new(graph.edges().iter().map(|edge| edge.1.0 + 1).max().unwrap_or(0));
    let mut used = vec![false; cnf.variables() as usize];
    for &(u, v) in graph.edges() {
        cnf.add([u, v].into_iter().take(if u == v { 1 } else { 2 }).map(|end| Lit::positive(end.0)));
        (used[u.index()], used[v.index()]) = (true, true);
    }
    let objective = (0..).zip(used).filter(|vertex| vertex.1).map(|(v, _)| (Lit::positive(v), 1)).collect();
    Formula { cnf, budgets: Vec::new(), objective }
}

/// The cover in a model of `formula`.
pub fn decode(formula: &Formula, model: &Model) -> Vec<Vertex> {
    formula.objective.iter().filter(|term| model.holds(term.0)).map(|term| Vertex(term.0.vidx32())).collect()
}
