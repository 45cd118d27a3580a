//! A fixed graph without loops, as sorted lists of neighbours.

use std::ops::Range;

use crate::model::Graph;

#[derive(Clone)]
pub struct Lists {
    starts: Vec<usize>,
    targets: Vec<u32>,
}

impl Lists {
    /// The graph on `0..size` with these edges, which are distinct and sorted, smaller end first.
    pub fn from_sorted_edges(size: usize, edges: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; size + 2];
        for (u, v) in edges.clone() {
            starts[u as usize + 2] += 1;
            starts[v as usize + 2] += 1;
        }
        (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut targets = vec![0; starts[size + 1]];
        for (from, to) in edges.flat_map(|(u, v)| [(u, v), (v, u)]) {
            targets[starts[from as usize + 1]] = to;
            starts[from as usize + 1] += 1;
        }
        starts.pop();
        Self { starts, targets }
    }

    /// The graph in which vertex `i` has the `i`-th of `rows` as its neighbours.
    pub fn from_rows(rows: impl Iterator<Item = impl Iterator<Item = u32>>) -> Self {
        let (mut starts, mut targets) = (vec![0], Vec::new());
        for row in rows {
            let start = targets.len();
            targets.extend(row);
            targets[start..].sort_unstable();
            starts.push(targets.len());
        }
        Self { starts, targets }
    }

    pub fn size(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn vertices(&self) -> Range<u32> {
        0..self.size() as u32
    }

    /// Twice the number of edges.
    pub fn arcs(&self) -> usize {
        self.targets.len()
    }

    /// The numbers, below [`Self::arcs`], of the arcs to the neighbours of `v`.
    #[inline]
    pub fn arcs_of(&self, v: u32) -> Range<usize> {
        self.starts[v as usize]..self.starts[v as usize + 1]
    }

    #[inline]
    pub fn of(&self, v: u32) -> &[u32] {
        &self.targets[self.arcs_of(v)]
    }

    pub fn degree(&self, v: u32) -> usize {
        self.arcs_of(v).len()
    }

    pub fn adjacent(&self, u: u32, v: u32) -> bool {
        self.of(u).binary_search(&v).is_ok()
    }

    /// Each edge once, in increasing order.
    pub fn edges(&self) -> impl Iterator<Item = (u32, u32)> {
        self.vertices().flat_map(move |u| self.of(u).iter().filter(move |&&v| u < v).map(move |&v| (u, v)))
    }

    pub fn to_graph(&self) -> Graph {
        Graph::new(self.size(), self.edges())
    }

    /// The vertices in increasing order of degree.
    pub fn by_degree(&self) -> Vec<u32> {
        let mut order: Vec<u32> = self.vertices().collect();
        order.sort_by_cached_key(|&v| self.degree(v) as u32);
        order
    }
}
