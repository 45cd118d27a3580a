//! A minimum vertex cover.

use super::Prover;
use crate::model::{Error, Graph, Outcome, Result, Status, Vertex};

/// Solves or checks the cover problem; with `at_most`, only whether a cover that small exists.
pub fn cover(graph: &Graph, at_most: Option<u64>, prover: &mut dyn Prover) -> Result<Outcome<Vec<Vertex>>> {
    let found = prover.cover(graph, at_most)?;
    let mut cover = found.best.ok_or_else(|| Error::rejected("there is no cover"))?;
    cover.sort_unstable();
    cover.dedup();
    if cover.last().is_some_and(|last| last.index() >= graph.vertices())
        || graph.uncovered_edge(&cover).is_some()
    {
        return Err(Error::rejected("the cover misses an edge, or holds a vertex that is not in the graph"));
    }
    let (size, lower) = (cover.len() as u64, found.bound);
    let status = match at_most {
        _ if lower > size => return Err(Error::Internal("a cover was found that a bound rules out".into())),
        Some(most) if size <= most => Status::Feasible,
        Some(most) if lower > most => Status::Infeasible,
        None if lower == size => Status::Optimal,
        _ => Status::Limit,
    };
    let witness = (status != Status::Infeasible).then_some(cover);
    Ok(Outcome {
        status,
        value: witness.as_ref().map(|_| size),
        lower: Some(lower),
        upper: Some(size),
        witness,
    })
}
