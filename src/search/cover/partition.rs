//! Partitions into cliques. An independent set has at most one vertex in each.

use std::cmp::Reverse;

use super::{
    lists::Lists,
    meter::Meter,
    proof::{Log, Step},
};
use crate::model::Rng;

const NONE: u32 = u32::MAX;
/// A vertex that could join a clique is rated by its edges to this many of the others that could.
const SAMPLE: usize = 64;
/// The highest degree of a seed in the first pass.
const CHOOSY: usize = 8;

pub struct Partition {
    /// Each vertex's clique.
    pub labels: Vec<u32>,
    pub count: usize,
}

impl Partition {
    /// Grows a clique around each vertex that has none yet, from the lowest degree up. A first pass keeps
    /// only cliques with most of their seed's free neighbours, as those are seldom a mistake.
    pub fn grown(graph: &Lists, meter: &mut Meter) -> Option<Self> {
        let (mut labels, mut count) = (vec![NONE; graph.size()], 0);
        let (mut free, mut rated, mut clique) = (Vec::new(), Vec::new(), Vec::new());
        let order = graph.by_degree();
        for (choosy, &seed) in itertools::iproduct!([true, false], &order) {
            if labels[seed as usize] != NONE || choosy && graph.degree(seed) > CHOOSY {
                continue;
            }
            free.clear();
            free.extend(graph.of(seed).iter().filter(|&&v| labels[v as usize] == NONE));
            let sample = &free[..free.len().min(SAMPLE)];
            meter.spend(graph.degree(seed) + free.len() * sample.len())?;
            rated.extend(free.iter().map(|&v| {
                (Reverse(sample.iter().filter(|&&u| graph.adjacent(v, u)).count()), graph.degree(v), v)
            }));
            rated.sort_unstable();
            for (_, _, v) in rated.drain(..) {
                if clique.iter().all(|&u| graph.adjacent(v, u)) {
                    clique.push(v);
                }
            }
            if !choosy || 2 * clique.len() > free.len() {
                clique.iter().chain([&seed]).for_each(|&v| labels[v as usize] = count);
                count += 1;
            }
            clique.clear();
        }
        Some(Self { labels, count: count as usize })
    }

    /// Takes the vertices in order of `rank` and puts each in the first clique that it fits. If the
    /// vertices of each rank form a clique, there are at most as many cliques as ranks.
    pub fn first_fit(graph: &Lists, rank: impl Fn(u32) -> u32, meter: &mut Meter) -> Option<Self> {
        let mut order: Vec<u64> = graph.vertices().map(|v| u64::from(rank(v)) << 32 | u64::from(v)).collect();
        order.sort_unstable();
        let mut labels = vec![NONE; graph.size()];
        // For each clique: its size, the last vertex to meet it, and that vertex's edges to it.
        let mut cliques: Vec<[u32; 3]> = Vec::new();
        for v in order.into_iter().map(|key| key as u32) {
            meter.spend(graph.degree(v))?;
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
        Some(Self { labels, count: cliques.len() })
    }

    /// One round of Culberson's iterated greedy method, which never adds a clique.
    pub fn improve(&mut self, graph: &Lists, rng: &mut Rng, meter: &mut Meter) {
        let mut ranks: Vec<u32> = (0..self.count as u32).rev().collect();
        if rng.below(3) == 0 {
            rng.shuffle(&mut ranks);
        }
        if let Some(next) = Self::first_fit(graph, |v| ranks[self.labels[v as usize] as usize], meter) {
            *self = next;
        }
    }

    /// Row `i` lists clique `i`.
    pub fn cliques(&self) -> Lists {
        Lists::from_arcs(self.count, self.labels.iter().copied().zip(0..))
    }

    /// Writes the leaf that proves this bound.
    pub fn log(&self, log: &mut Log) {
        if log.wanted {
            let cliques = self.cliques();
            log.step(Step::Leaf).number(self.count);
            cliques.vertices().for_each(|clique| log.list(cliques.of(clique)));
            log.number(0);
        }
    }
}
