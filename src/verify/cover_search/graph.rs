//! A graph without loops that loses vertices and gains edges, and can go back to an earlier state.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::require;
use crate::model::{Graph, Result};

/// The most vertices for which edges are looked up in a matrix.
const MATRIX: usize = 1024;

enum Edges {
    Matrix(Vec<bool>),
    Hashed(FxHashSet<(u32, u32)>),
}

/// A state to go back to.
pub struct Mark {
    removed: usize,
    added: usize,
}

pub struct Shrinking {
    present: Vec<bool>,
    /// Neighbours, among them removed ones.
    lists: Vec<Vec<u32>>,
    edges: Edges,
    removed: Vec<u32>,
    added: Vec<(u32, u32)>,
    marks: usize,
    /// How many more edges may be stored.
    pub room: usize,
}

impl Shrinking {
    fn new(size: usize, edges: &[(u32, u32)]) -> Self {
        let mut graph = Self {
            present: vec![true; size],
            lists: vec![Vec::new(); size],
            edges: if size <= MATRIX {
                Edges::Matrix(vec![false; size * size])
            } else {
                Edges::Hashed(FxHashSet::with_capacity_and_hasher(edges.len(), Default::default()))
            },
            removed: Vec::new(),
            added: Vec::new(),
            marks: 0,
            room: edges.len().saturating_mul(64).saturating_add(1 << 23),
        };
        edges.iter().for_each(|&(u, v)| graph.add_edge(u, v));
        graph
    }

    /// What is left to cover once the vertices with loops are taken, and the number of those.
    pub fn without_loops(graph: &Graph) -> (Self, u64) {
        let mut looped = vec![false; graph.vertices()];
        graph.edges().iter().filter(|(u, v)| u == v).for_each(|(v, _)| looped[v.index()] = true);
        let open = || graph.edges().iter().filter(|(u, v)| !looped[u.index()] && !looped[v.index()]);
        let (mut names, mut size) = (vec![0; graph.vertices()], 0);
        open().for_each(|(u, v)| (names[u.index()], names[v.index()]) = (1, 1));
        for name in names.iter_mut().filter(|name| **name == 1) {
            (*name, size) = (size, size + 1);
        }
        let edges = open().map(|(u, v)| (names[u.index()], names[v.index()])).collect_vec();
        (Self::new(size as usize, &edges), looped.iter().filter(|&&looped| looped).count() as u64)
    }

    /// The number of vertices, removed ones included.
    pub fn size(&self) -> usize {
        self.present.len()
    }

    pub fn has(&self, v: u32) -> bool {
        self.present.get(v as usize) == Some(&true)
    }

    #[inline]
    pub fn adjacent(&self, u: u32, v: u32) -> bool {
        match &self.edges {
            Edges::Matrix(cells) => cells[u as usize * self.size() + v as usize],
            Edges::Hashed(pairs) => pairs.contains(&(u.min(v), u.max(v))),
        }
    }

    /// Whether all are adjacent, and so distinct.
    pub fn is_clique(&self, vertices: &[u32]) -> bool {
        vertices.iter().enumerate().all(|(at, &u)| vertices[..at].iter().all(|&v| self.adjacent(u, v)))
    }

    pub fn neighbours(&mut self, v: u32) -> Vec<u32> {
        let mut list = self.lists[v as usize].clone();
        list.retain(|&u| self.present[u as usize]);
        // With no state to go back to, removed vertices need never be scanned again.
        if self.marks == 0 {
            self.lists[v as usize].clone_from(&list);
        }
        list
    }

    /// Removes those of `vertices` that are present, and counts them.
    pub fn remove(&mut self, vertices: &[u32]) -> u64 {
        let before = self.removed.len();
        for &v in vertices {
            if std::mem::take(&mut self.present[v as usize]) {
                self.removed.push(v);
            }
        }
        (self.removed.len() - before) as u64
    }

    /// Adds an edge between two different vertices, unless it is there.
    pub fn join(&mut self, u: u32, v: u32) -> Result<()> {
        if !self.adjacent(u, v) {
            require(self.room > 0, "it adds too many edges")?;
            self.room -= 1;
            self.add_edge(u, v);
            self.added.extend((self.marks > 0).then_some((u, v)));
        }
        Ok(())
    }

    fn add_edge(&mut self, u: u32, v: u32) {
        self.set_edge(u, v, true);
        self.lists[u as usize].push(v);
        self.lists[v as usize].push(u);
    }

    fn set_edge(&mut self, u: u32, v: u32, there: bool) {
        let (size, pair) = (self.size(), (u.min(v), u.max(v)));
        match &mut self.edges {
            Edges::Matrix(cells) => {
                cells[u as usize * size + v as usize] = there;
                cells[v as usize * size + u as usize] = there;
            }
            Edges::Hashed(pairs) if there => drop(pairs.insert(pair)),
            Edges::Hashed(pairs) => drop(pairs.remove(&pair)),
        }
    }

    pub fn mark(&mut self) -> Mark {
        self.marks += 1;
        Mark { removed: self.removed.len(), added: self.added.len() }
    }

    /// Goes back to the latest mark.
    pub fn restore(&mut self, mark: Mark) {
        self.marks -= 1;
        self.removed.drain(mark.removed..).for_each(|v| self.present[v as usize] = true);
        for (u, v) in self.added.split_off(mark.added) {
            self.room += 1;
            self.set_edge(u, v, false);
            self.lists[u as usize].pop();
            self.lists[v as usize].pop();
        }
    }

    /// The edges among the increasing `vertices`, which are numbered by position.
    fn induced(&mut self, vertices: &[u32]) -> Vec<(u32, u32)> {
        let mut edges = Vec::new();
        for (at, &v) in vertices.iter().enumerate() {
            let earlier =
                self.neighbours(v).into_iter().filter_map(|u| vertices[..at].binary_search(&u).ok());
            edges.extend(earlier.map(|other| (other as u32, at as u32)));
        }
        edges
    }

    /// Moves `vertices` into a graph of their own. A cover of the whole covers both pieces.
    pub fn split_off(&mut self, vertices: &[u32]) -> Result<Self> {
        require(vertices.is_sorted_by(|u, v| u < v), "a part's vertices are not in increasing order")?;
        let part = Self::new(vertices.len(), &self.induced(vertices));
        self.remove(vertices);
        Ok(part)
    }

    /// The vertices that are present, numbered in order.
    pub fn remainder(&mut self) -> Graph {
        let vertices = (0..self.size() as u32).filter(|&v| self.has(v)).collect_vec();
        Graph::new(vertices.len(), self.induced(&vertices))
    }
}
