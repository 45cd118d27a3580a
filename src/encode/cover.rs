//! Vertex cover: variable `i` says that the `i`-th vertex with an edge is in the cover.

use super::{Formula, Model};
use crate::model::{Cnf, Graph, Lit, Vertex};

/// A clause for each edge, and a cost of 1 for each vertex that has one.
pub fn formula(graph: &Graph) -> Formula {
    let (graph, _) = graph.without_isolated();
    let mut cnf = Cnf::new(graph.vertices() as u32);
    for &(u, v) in graph.edges() {
        cnf.add([u, v].into_iter().take(if u == v { 1 } else { 2 }).map(|end| Lit::positive(end.0)));
    }
    let objective = (0..cnf.variables()).map(|vertex| (Lit::positive(vertex), 1)).collect();
    Formula { cnf, budgets: Vec::new(), objective }
}

/// The cover in a model of the graph's formula.
pub fn decode(graph: &Graph, model: &Model) -> Vec<Vertex> {
    graph
        .without_isolated()
        .1
        .into_iter()
        .zip(&model.0)
        .filter(|vertex| *vertex.1)
        .map(|vertex| vertex.0)
        .collect()
}
