//! Looks for an independent set with a vertex in every clique of a partition, which is then a largest one.
//!
//! Graphs that encode a satisfiable formula or CSP have such a set, and local search is poor at finding it.
//! This is backtracking with unit propagation. It only ever finds sets, so it needs no proof.

use std::cmp::Reverse;

use super::{lists::Lists, partition::Partition};

/// A vertex with at most this many neighbours in other cliques is watched for losing them all.
const WATCHED: usize = 4;

pub struct Transversal<'a> {
    graph: &'a Lists,
    /// Each vertex's neighbours in other cliques, and those of them that are watched.
    outer: Lists,
    watchers: Lists,
    labels: Vec<u32>,
    /// The vertices of each clique, and how many of them are open.
    cliques: Lists,
    left: Vec<u32>,
    open: Vec<bool>,
    /// The vertices that are not open, in order.
    trail: Vec<u32>,
    /// Vertices tried in the set, each with the trail's length before.
    decisions: Vec<(u32, usize)>,
    /// Vertices that are in the set and whose neighbours may still be open.
    forced: Vec<u32>,
    /// Vertices that may have no open neighbour in other cliques. Such a vertex can stand for its clique.
    free: Vec<u32>,
    /// Whether some clique has no open vertex.
    failed: bool,
    work: u64,
}

impl<'a> Transversal<'a> {
    pub fn new(graph: &'a Lists, partition: &Partition) -> Self {
        let (cliques, label) = (partition.cliques(), |v: u32| partition.labels[v as usize]);
        let outer = Lists::from_rows(
            graph.vertices().map(|v| graph.of(v).iter().copied().filter(move |&u| label(u) != label(v))),
        );
        let watchers = Lists::from_rows(
            graph.vertices().map(|v| outer.of(v).iter().copied().filter(|&u| outer.degree(u) <= WATCHED)),
        );
        Self {
            graph,
            outer,
            watchers,
            free: Vec::new(),
            labels: partition.labels.clone(),
            left: cliques.vertices().map(|clique| cliques.degree(clique) as u32).collect(),
            forced: graph.vertices().filter(|&v| cliques.degree(label(v)) == 1).collect(),
            cliques,
            open: vec![true; graph.size()],
            trail: Vec::new(),
            decisions: Vec::new(),
            failed: false,
            work: 0,
        }
    }

    /// The size of the set sought.
    pub fn size(&self) -> usize {
        self.cliques.size()
    }

    /// Whether it is known that there is no such set.
    pub fn exhausted(&self) -> bool {
        self.failed && self.decisions.is_empty()
    }

    /// Goes on for about `work`.
    pub fn run(&mut self, work: u64) -> Option<Vec<u32>> {
        let until = self.work + work;
        while self.work < until && !self.exhausted() {
            if self.failed {
                self.backtrack();
            } else if let Some(v) = self.forced.pop() {
                self.work += 10 + 4 * self.graph.degree(v) as u64;
                self.graph.of(v).iter().for_each(|&u| self.close(u));
            } else if let Some(v) = self.free.pop() {
                self.work += 10;
                let undecided = self.open[v as usize] && self.left[self.labels[v as usize] as usize] > 1;
                self.forced.extend((undecided && self.pressure(v) == 0).then_some(v));
            } else if let Some(v) = self.decision() {
                if self.pressure(v) > 0 {
                    self.decisions.push((v, self.trail.len()));
                }
                self.forced.push(v);
            } else {
                return Some(self.graph.vertices().filter(|&v| self.open[v as usize]).collect());
            }
        }
        None
    }

    fn open_members(&self, clique: usize) -> impl Iterator<Item = u32> {
        self.cliques.of(clique as u32).iter().copied().filter(|&v| self.open[v as usize])
    }

    fn close(&mut self, v: u32) {
        if std::mem::take(&mut self.open[v as usize]) {
            let clique = self.labels[v as usize] as usize;
            self.trail.push(v);
            self.free.extend(self.watchers.of(v));
            self.left[clique] -= 1;
            self.failed |= self.left[clique] == 0;
            if self.left[clique] == 1 {
                let last = self.open_members(clique).next();
                self.forced.extend(last);
            }
        }
    }

    fn backtrack(&mut self) {
        let Some((tried, length)) = self.decisions.pop() else { return };
        for v in self.trail.drain(length..) {
            self.open[v as usize] = true;
            self.left[self.labels[v as usize] as usize] += 1;
        }
        self.forced.clear();
        self.free.clear();
        self.failed = false;
        self.close(tried);
    }

    /// How much putting `v` into the set would narrow the other cliques; most of all those with two left.
    fn pressure(&self, v: u32) -> u64 {
        let weight = |&u: &u32| {
            u64::from(self.open[u as usize])
                * if self.left[self.labels[u as usize] as usize] == 2 { 5 } else { 1 }
        };
        self.outer.of(v).iter().map(weight).sum()
    }

    /// The mildest vertex of a smallest undecided clique: of the one whose vertices all press hardest.
    fn decision(&mut self) -> Option<u32> {
        let fewest = self.left.iter().copied().filter(|&left| left > 1).min()?;
        let mut work = 2 * self.left.len();
        let rated = (0..self.left.len()).filter(|&clique| self.left[clique] == fewest).map(|clique| {
            let (mut mildest, mut total) = ((u64::MAX, 0), 0);
            for v in self.open_members(clique) {
                let pressure = self.pressure(v);
                (mildest, total) = (mildest.min((pressure, v)), total + pressure);
                work += 8 + 2 * self.graph.degree(v);
            }
            (Reverse((mildest.0 + 1).saturating_mul(total - mildest.0 + 1)), mildest.1)
        });
        let best = rated.min();
        self.work += work as u64;
        best.map(|(_, v)| v)
    }
}
