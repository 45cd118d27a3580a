//! Undirected graphs.

use serde::{Deserialize, Serialize};

use petgraph::visit::{EdgeRef, IntoEdgeReferences, NodeIndexable};

/// A vertex, numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Vertex(pub u32);

impl Vertex {
    /// Its position in a list of all vertices.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A graph with distinct edges, which may be loops.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Graph {
    vertices: usize,
    edges: Vec<(Vertex, Vertex)>,
}

impl Graph {
    /// A graph on `0..vertices`, or on more if an edge needs them. Repeated edges count once.
    pub fn new(vertices: usize, edges: impl IntoIterator<Item = (u32, u32)>) -> Self {
        let mut edges: Vec<_> =
            edges.into_iter().map(|(u, v)| (Vertex(u.min(v)), Vertex(u.max(v)))).collect();
        edges.sort_unstable();
        edges.dedup();
        let vertices = edges.iter().map(|edge| edge.1.index() + 1).fold(vertices, usize::max);
        Self { vertices, edges }
    }

    /// Any petgraph graph. Directions and weights are ignored; vertex `i` is its node of index `i`.
    pub fn from_petgraph(graph: impl IntoEdgeReferences + NodeIndexable) -> Self {
        let index = |node| graph.to_index(node) as u32;
        Self::new(graph.node_bound(), graph.edge_references().map(|e| (index(e.source()), index(e.target()))))
    }

    /// The number of vertices.
    pub fn vertices(&self) -> usize {
        self.vertices
    }

    /// The edges in increasing order, each with its smaller end first.
    pub fn edges(&self) -> &[(Vertex, Vertex)] {
        &self.edges
    }

    /// The graph on only the vertices that have an edge, in order, and what each is in this one.
    /// A header may declare millions more than are used.
    pub fn without_isolated(&self) -> (Self, Vec<Vertex>) {
        let mut used = fixedbitset::FixedBitSet::with_capacity(self.vertices);
        self.edges.iter().flat_map(|&(u, v)| [u, v]).for_each(|end| used.insert(end.index()));
        let kept: Vec<Vertex> = used.ones().map(|vertex| Vertex(vertex as u32)).collect();
        let place = |end: Vertex| {
            if kept.len() == self.vertices { end } else { Vertex(kept.partition_point(|&v| v < end) as u32) }
        };
        (
            Self {
                vertices: kept.len(),
                edges: self.edges.iter().map(|&(u, v)| (place(u), place(v))).collect(),
            },
            kept,
        )
    }

    /// Each vertex's neighbours in increasing order. A vertex with a loop is its own neighbour.
    pub fn neighbours(&self) -> Vec<Vec<Vertex>> {
        let mut lists = vec![Vec::new(); self.vertices];
        for &(u, v) in &self.edges {
            lists[u.index()].push(v);
            if u != v {
                lists[v.index()].push(u);
            }
        }
        lists
    }

    /// The first edge with no end in `cover`.
    pub fn uncovered_edge(&self, cover: &[Vertex]) -> Option<(Vertex, Vertex)> {
        let mut chosen = vec![false; self.vertices];
        cover.iter().filter(|v| v.index() < self.vertices).for_each(|v| chosen[v.index()] = true);
        self.edges.iter().copied().find(|(u, v)| !chosen[u.index()] && !chosen[v.index()])
    }
}
