//! Graphs and references that the tests of this module share.

use super::{
    lists::Lists,
    proof::{Log, Proof},
    without_loops,
};
use crate::{
    model::{Control, Error, Graph, Result, Rng},
    verify::cover_search::check,
};

/// The union of `degree` random matchings, which reductions hardly shrink.
pub fn nearly_regular(rng: &mut Rng, size: usize, degree: usize) -> Graph {
    let (mut order, mut edges): (Vec<u32>, _) = ((0..size as u32).collect(), Vec::new());
    for _ in 0..degree {
        rng.shuffle(&mut order);
        edges.extend(order.chunks_exact(2).map(|pair| (pair[0], pair[1])));
    }
    Graph::new(size, edges)
}

/// `count` cliques of `size` vertices, and `extra` random edges.
pub fn cliques(rng: &mut Rng, count: u32, size: u32, extra: usize) -> Graph {
    let total = count * size;
    let inner = (0..total).flat_map(|v| (v - v % size..v).map(move |u| (u, v)));
    let outer = (0..extra).map(|_| [(); 2].map(|()| rng.below(total as usize) as u32).into());
    Graph::new(total as usize, inner.chain(outer).filter(|(u, v)| u != v))
}

/// One of several kinds of graph, with at most `most` vertices.
pub fn varied(rng: &mut Rng, most: usize) -> Graph {
    let (size, kind, degree) = (most / 2 + rng.below(most / 2), rng.below(4), 2 + rng.below(5));
    let extra = size * (1 + rng.below(4)) / 2;
    match kind {
        0 => cliques(rng, (size / degree) as u32, degree as u32, extra),
        1 => cliques(rng, size as u32, 1, 2 * extra),
        _ => nearly_regular(rng, size, degree),
    }
}

/// The graphs side by side.
pub fn union(graphs: &[Graph]) -> Graph {
    let (mut size, mut edges) = (0, Vec::new());
    for graph in graphs {
        edges.extend(graph.edges().iter().map(|(u, v)| (size + u.0, size + v.0)));
        size += graph.vertices() as u32;
    }
    Graph::new(size as usize, edges)
}

/// The graph as proofs number it: without loops or isolated vertices.
pub fn lists(graph: &Graph) -> Lists {
    without_loops(graph).2
}

/// A largest independent set of a graph with at most 128 vertices, by plain branching.
pub fn largest_set(graph: &Graph) -> Vec<u32> {
    fn best(rows: &[u128], rest: u128) -> u128 {
        let present = (0..rows.len()).filter(|v| rest >> v & 1 == 1);
        let Some(v) = present.max_by_key(|&v| (rows[v] & rest).count_ones()) else { return 0 };
        let with = 1 << v | best(rows, rest & !(1 << v) & !rows[v]);
        let without = if (rows[v] & rest).count_ones() > 1 { best(rows, rest & !(1 << v)) } else { 0 };
        std::cmp::max_by_key(with, without, |set| set.count_ones())
    }
    let rows: Vec<u128> = graph.neighbours().iter().map(|row| row.iter().map(|v| 1 << v.0).sum()).collect();
    let set = best(&rows, (0..rows.len()).map(|v| 1 << v).sum());
    (0..rows.len() as u32).filter(|v| set >> v & 1 == 1).collect()
}

pub fn cover_size(graph: &Graph) -> u64 {
    (graph.vertices() - largest_set(graph).len()) as u64
}

#[track_caller]
pub fn assert_independent(graph: &Lists, set: &[u32]) {
    assert_eq!(graph.complement(set.iter().copied()).count() + set.len(), graph.size());
    assert!(set.iter().all(|&u| set.iter().all(|&v| !graph.adjacent(u, v))));
}

/// What the checker makes of `log`, with brute force in the place of a rival's proof.
pub fn checked(graph: &Lists, log: &Log) -> Result<u64> {
    let folder = tempfile::tempdir().unwrap();
    let mut proof = Proof::create(Some(folder.path()))?;
    proof.log.bytes.extend(&log.bytes);
    proof.finish()?;
    let brute_force = |rest: &Graph, bound, _: &_| {
        if bound <= cover_size(rest) { Ok(()) } else { Err(Error::rejected("too high")) }
    };
    check(&graph.to_graph(), folder.path(), &brute_force, &one_thread())
}

pub fn one_thread() -> Control {
    static CORES_COUNTED_ONCE: std::sync::LazyLock<Control> = std::sync::LazyLock::new(Control::default);
    CORES_COUNTED_ONCE.child().with_threads(1)
}
