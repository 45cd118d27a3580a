//! A sparse graph that loses vertices and gains edges, each operation in time that ignores large degrees.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::search::cover::{lists::Lists, meter::Meter};

/// A vertex is *heavy* once its list has been longer than this. Only light lists are searched.
pub const LIGHT: usize = 32;

#[derive(Clone, Copy)]
struct State {
    degree: u32,
    present: bool,
    heavy: bool,
    queued: bool,
}

pub struct Sparse {
    /// Neighbours, among them removed ones.
    lists: Vec<Vec<u32>>,
    states: Vec<State>,
    /// The edges between heavy vertices, smaller end first.
    heavy_edges: FxHashSet<(u32, u32)>,
    /// Vertices whose degree was at most 2 when it last changed.
    low: Vec<u32>,
    /// Other vertices of small degree whose neighbours have changed.
    changed: VecDeque<u32>,
    /// The number of vertices present.
    pub remaining: usize,
}

impl Sparse {
    pub fn new(graph: &Lists) -> Self {
        let state = |degree| State { degree: degree as u32, present: true, heavy: false, queued: false };
        let mut sparse = Self {
            lists: graph.vertices().map(|v| graph.of(v).to_vec()).collect(),
            states: graph.vertices().map(|v| state(graph.degree(v))).collect(),
            heavy_edges: FxHashSet::default(),
            low: Vec::new(),
            changed: VecDeque::new(),
            remaining: graph.size(),
        };
        graph.vertices().for_each(|v| sparse.grew(v));
        sparse
    }

    /// The number of vertices, removed ones included.
    pub fn size(&self) -> usize {
        self.states.len()
    }

    pub fn vertices(&self) -> impl Iterator<Item = u32> {
        (0..self.size() as u32).filter(|&v| self.has(v))
    }

    pub fn has(&self, v: u32) -> bool {
        self.states[v as usize].present
    }

    pub fn degree(&self, v: u32) -> usize {
        self.states[v as usize].degree as usize
    }

    pub fn neighbours(&self, v: u32) -> impl Iterator<Item = u32> + Clone {
        self.lists[v as usize].iter().copied().filter(|&u| self.has(u))
    }

    /// Whether two vertices that are present share an edge.
    pub fn adjacent(&self, u: u32, v: u32) -> bool {
        match (self.states[u as usize].heavy, self.states[v as usize].heavy) {
            (false, _) => self.lists[u as usize].contains(&v),
            (_, false) => self.lists[v as usize].contains(&u),
            _ => self.heavy_edges.contains(&(u.min(v), u.max(v))),
        }
    }

    fn touch(&mut self, v: u32) {
        let state = &mut self.states[v as usize];
        if state.degree <= 2 {
            self.low.push(v);
        } else if state.degree as usize <= LIGHT && !state.queued {
            state.queued = true;
            self.changed.push_back(v);
        }
    }

    fn grew(&mut self, v: u32) {
        if !self.states[v as usize].heavy && self.lists[v as usize].len() > LIGHT {
            self.states[v as usize].heavy = true;
            let heavy = self.lists[v as usize].iter().filter(|&&u| self.states[u as usize].heavy);
            self.heavy_edges.extend(heavy.map(|&u| (u.min(v), u.max(v))));
        }
        self.touch(v);
    }

    /// A vertex of small degree whose neighbours have changed, those of degree at most 2 first.
    pub fn next_changed(&mut self) -> Option<u32> {
        self.low
            .pop()
            .or_else(|| self.changed.pop_front().inspect(|&v| self.states[v as usize].queued = false))
    }

    pub fn remove(&mut self, v: u32) {
        self.states[v as usize].present = false;
        self.remaining -= 1;
        for u in std::mem::take(&mut self.lists[v as usize]) {
            if self.has(u) {
                self.states[u as usize].degree -= 1;
                // At least half of a list is present, so a scan costs what the degree suggests.
                if self.lists[u as usize].len() > 2 * self.degree(u) + 4 {
                    self.lists[u as usize].retain(|&x| self.states[x as usize].present);
                }
                self.touch(u);
            }
        }
    }

    /// Adds every missing edge from `these` to `those`, which are disjoint.
    pub fn join(&mut self, these: &[u32], those: &[u32]) {
        for (&u, &v) in itertools::iproduct!(these, those) {
            if !self.adjacent(v, u) {
                if self.states[u as usize].heavy && self.states[v as usize].heavy {
                    self.heavy_edges.insert((u.min(v), u.max(v)));
                }
                for (from, to) in [(u, v), (v, u)] {
                    self.lists[from as usize].push(to);
                    self.states[from as usize].degree += 1;
                    self.grew(from);
                }
            }
        }
    }

    /// The connected components, each in increasing order.
    pub fn components(&self, meter: &mut Meter) -> Option<Vec<Vec<u32>>> {
        let mut seen: Vec<bool> = self.states.iter().map(|state| !state.present).collect();
        let mut first_visit = |v: u32| !std::mem::replace(&mut seen[v as usize], true);
        let mut components = Vec::new();
        for root in 0..self.size() as u32 {
            if first_visit(root) {
                let (mut component, mut next) = (vec![root], 0);
                while let Some(&v) = component.get(next) {
                    component.extend(self.lists[v as usize].iter().filter(|&&u| first_visit(u)));
                    meter.spend(self.degree(v))?;
                    next += 1;
                }
                component.sort_unstable();
                components.push(component);
            }
        }
        Some(components)
    }

    /// The graph on `vertices`, which hold all their neighbours, numbered by position. `names` is work space.
    pub fn extract(&self, vertices: &[u32], names: &mut Vec<u32>, meter: &mut Meter) -> Option<Lists> {
        names.resize(self.size(), 0);
        vertices.iter().zip(0..).for_each(|(&v, name)| names[v as usize] = name);
        let in_time = vertices.iter().take_while(|&&v| meter.spend(self.degree(v)).is_some());
        let graph = Lists::from_rows(in_time.map(|&v| self.neighbours(v).map(|u| names[u as usize])));
        (graph.size() == vertices.len()).then_some(graph)
    }
}
