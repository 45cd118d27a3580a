//! Sorted lists of vertices, in one allocation. Mostly they are the neighbours in a graph without loops.

use std::ops::Range;

use crate::model::Graph;

pub struct Lists {
    starts: Vec<usize>,
    targets: Vec<u32>,
}

impl Lists {
    /// `size` lists; `(from, to)` appends `to` to list `from`.
    pub fn from_arcs(size: usize, arcs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; size + 2];
        arcs.clone().for_each(|(from, _)| starts[from as usize + 2] += 1);
        (2..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut targets = vec![0; starts[size + 1]];
        arcs.for_each(|(from, to)| {
            targets[starts[from as usize + 1]] = to;
            starts[from as usize + 1] += 1;
        });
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

    /// The vertices that are not among `vertices`.
    pub fn complement(&self, vertices: impl Iterator<Item = u32>) -> impl Iterator<Item = u32> {
        let mut listed = vec![false; self.size()];
        vertices.for_each(|v| listed[v as usize] = true);
        self.vertices().filter(move |&v| !listed[v as usize])
    }

    /// The vertices in increasing order of degree.
    pub fn by_degree(&self) -> Vec<u32> {
        Self::from_arcs(self.size(), self.vertices().map(|v| (self.degree(v) as u32, v))).targets
    }
}
