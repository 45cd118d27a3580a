//! Partitions into cliques. An independent set has at most one vertex in each.

use std::cmp::Reverse;

use super::{
    lists::Lists,
    proof::{Log, Step},
};
use crate::model::{Control, Rng};

const NONE: u32 = u32::MAX;
/// A vertex that could join a clique is rated by its edges to this many of the others that could.
const SAMPLE: usize = 64;

pub struct Partition {
    /// Each vertex's clique.
    pub labels: Vec<u32>,
    pub count: usize,
}

impl Partition {
    /// Grows a clique around each vertex that has none yet, from the lowest degree up.
    pub fn grown(graph: &Lists, control: &Control) -> Self {
        let (mut labels, mut count) = (vec![NONE; graph.size()], 0);
        let (mut free, mut rated, mut clique) = (Vec::new(), Vec::new(), Vec::new());
        let (mut work, mut stopped) = (0, control.stopped());
        for seed in if stopped { graph.vertices().collect() } else { graph.by_degree() } {
            if labels[seed as usize] != NONE {
                continue;
            }
            free.clear();
            free.extend(graph.of(seed).iter().filter(|&&v| labels[v as usize] == NONE));
            let sample = &free[..if stopped { 0 } else { free.len().min(SAMPLE) }];
            rated.extend(free.iter().map(|&v| {
                (Reverse(sample.iter().filter(|&&u| graph.adjacent(v, u)).count()), graph.degree(v), v)
            }));
            rated.sort_unstable();
            for (_, _, v) in rated.drain(..) {
                if clique.iter().all(|&u| graph.adjacent(v, u)) {
                    clique.push(v);
                }
            }
            clique.drain(..).chain([seed]).for_each(|v| labels[v as usize] = count);
            count += 1;
            work += 1 + free.len() * sample.len();
            if work > 1 << 14 {
                (work, stopped) = (0, control.stopped());
            }
        }
        Self { labels, count: count as usize }
    }

    /// Takes the vertices in order of `rank` and puts each in the first clique that it fits. If the
    /// vertices of each rank form a clique, there are at most as many cliques as ranks.
    pub fn first_fit(graph: &Lists, rank: impl Fn(u32) -> u32) -> Self {
        let mut order: Vec<u64> = graph.vertices().map(|v| u64::from(rank(v)) << 32 | u64::from(v)).collect();
        order.sort_unstable();
        let mut labels = vec![NONE; graph.size()];
        // For each clique: its size, the last vertex to meet it, and that vertex's edges to it.
        let mut cliques: Vec<[u32; 3]> = Vec::new();
        for v in order.into_iter().map(|key| key as u32) {
            let mut first = cliques.len() as u32;
            for label in graph.of(v).iter().map(|&u| labels[u as usize]) {
                if let Some([size, visitor, edges]) = cliques.get_mut(label as usize) {
                    (*edges, *visitor) = (if *visitor == v { *edges + 1 } else { 1 }, v);
                    first = if edges == size { first.min(label) } else { first };
                }
            }
            match cliques.get_mut(first as usize) {
                Some([size, ..]) => *size += 1,
                None => cliques.push([1, NONE, 0]),
            }
            labels[v as usize] = first;
        }
        Self { labels, count: cliques.len() }
    }

    /// One round of Culberson's iterated greedy method, which never adds a clique.
    pub fn improve(&mut self, graph: &Lists, rng: &mut Rng) {
        let mut ranks: Vec<u32> = (0..self.count as u32).rev().collect();
        if rng.below(3) == 0 {
            rng.shuffle(&mut ranks);
        }
        *self = Self::first_fit(graph, |v| ranks[self.labels[v as usize] as usize]);
    }

    /// Writes the leaf that proves this bound.
    pub fn log(&self, log: &mut Log) {
        if log.wanted {
            let mut order: Vec<u32> = (0..self.labels.len() as u32).collect();
            order.sort_by_key(|&v| self.labels[v as usize]);
            log.step(Step::Leaf).number(self.count);
            order
                .chunk_by(|&u, &v| self.labels[u as usize] == self.labels[v as usize])
                .for_each(|c| log.list(c));
            log.number(0);
        }
    }
}
