//! The graph at a node of the search: a bit matrix that is reduced in place and restored from a trail.

use super::bits::Bits;
use crate::search::cover::{
    lists::Lists,
    proof::{Log, Step},
};

/// The most edges that a funnel may add beyond those that it removes.
const FUNNEL_GROWTH: usize = 2;

/// A funnel's share of the set: `u` if the set meets `near`, or else `v`.
#[derive(Clone, Copy)]
struct Fold<const W: usize> {
    near: Bits<W>,
    u: usize,
    v: usize,
}

/// A state to go back to.
#[derive(Clone, Copy)]
pub struct Mark<const W: usize> {
    present: Bits<W>,
    chosen: Bits<W>,
    saved: usize,
    folds: usize,
}

#[derive(Clone)]
pub struct Node<const W: usize> {
    /// Neighbours, among them removed ones.
    pub rows: Vec<Bits<W>>,
    /// Present vertices of equal label form a clique. The labels come from the best partition of the root.
    pub labels: Vec<u16>,
    pub present: Bits<W>,
    chosen: Bits<W>,
    /// Vertices whose neighbours have changed since the rules last looked at them.
    changed: Bits<W>,
    /// Earlier rows and labels.
    saved: Vec<(u16, u16, Bits<W>)>,
    folds: Vec<Fold<W>>,
}

impl<const W: usize> Node<W> {
    pub fn new(graph: &Lists, labels: &[u32]) -> Self {
        let rows = graph.vertices().map(|v| Bits::of(graph.of(v).iter().map(|&u| u as usize))).collect();
        let (labels, all) = (labels.iter().map(|&label| label as u16).collect(), Bits::of(0..graph.size()));
        Self {
            rows,
            labels,
            present: all,
            chosen: Bits::EMPTY,
            changed: all,
            saved: Vec::new(),
            folds: Vec::new(),
        }
    }

    /// The vertices that the steps so far add to any set of the present ones.
    #[inline(always)]
    pub fn gained(&self) -> usize {
        self.chosen.len() + self.folds.len()
    }

    /// Those vertices, for the empty set.
    pub fn set(&self) -> Vec<u32> {
        let lift = |set: Bits<W>, fold: &Fold<W>| {
            set.with(if (set & fold.near).is_empty() { fold.v } else { fold.u })
        };
        self.folds.iter().rev().fold(self.chosen, lift).into_iter().map(|v| v as u32).collect()
    }

    #[inline(always)]
    pub fn neighbours(&self, v: usize) -> Bits<W> {
        self.rows[v] & self.present
    }

    #[inline(always)]
    pub fn mark(&self) -> Mark<W> {
        Mark { present: self.present, chosen: self.chosen, saved: self.saved.len(), folds: self.folds.len() }
    }

    #[inline(always)]
    pub fn restore(&mut self, mark: &Mark<W>) {
        (self.present, self.chosen, self.changed) = (mark.present, mark.chosen, Bits::EMPTY);
        for &(v, label, row) in self.saved[mark.saved..].iter().rev() {
            (self.labels[usize::from(v)], self.rows[usize::from(v)]) = (label, row);
        }
        self.saved.truncate(mark.saved);
        self.folds.truncate(mark.folds);
    }

    /// Leaves `vertices` out of the set.
    #[inline(always)]
    pub fn discard(&mut self, vertices: Bits<W>) {
        self.present = self.present - vertices;
        for v in vertices {
            self.changed = self.changed | self.rows[v];
        }
    }

    /// Puts `v` into the set.
    #[inline(always)]
    pub fn choose(&mut self, v: usize) {
        self.chosen = self.chosen.with(v);
        self.present = self.present.without(v);
        self.discard(self.neighbours(v));
    }

    #[inline(always)]
    fn is_clique(&self, vertices: Bits<W>) -> bool {
        for v in vertices {
            if !(vertices.without(v) - self.rows[v]).is_empty() {
                return false;
            }
        }
        true
    }

    /// Applies the rules for isolated vertices, domination and funnels until none applies.
    #[inline(always)]
    pub fn reduce(&mut self, log: &mut Log) {
        loop {
            let pending = self.changed & self.present;
            if pending.is_empty() {
                return;
            }
            for v in pending {
                self.changed = self.changed.without(v);
                if self.present.has(v) {
                    self.reduce_at(v, log);
                }
            }
        }
    }

    #[inline(always)]
    fn reduce_at(&mut self, v: usize, log: &mut Log) {
        let around = self.neighbours(v);
        let mut neighbours = around.into_iter();
        let Some(first) = neighbours.next() else { return self.choose(v) };
        let Some(second) = neighbours.next() else { return self.funnel(v, first, log) };
        let Some(third) = neighbours.next() else { return self.funnel(v, first, log) };
        // Neighbours that are adjacent to all those seen so far, and to all but one of them.
        let (mut all, mut most) = (around, around);
        for x in [first, second, third] {
            let closed = self.rows[x].with(x);
            (all, most) = (all & closed, most & closed | all);
        }
        for x in neighbours {
            if most.is_empty() {
                return;
            }
            let closed = self.rows[x].with(x);
            (all, most) = (all & closed, most & closed | all);
        }
        if let Some(u) = all.first() {
            // `u` can always give way to `v`.
            log.step(Step::Unconfined).number(u).number(1).number(v);
            self.discard(Bits::single(u));
        } else if let Some(u) = (around - most).first()
            && (around - most).len() == 1
            && (around.len() - 2) * self.neighbours(u).len().saturating_sub(2) <= FUNNEL_GROWTH + 2
            && self.is_clique(around.without(u))
        {
            self.funnel(v, u, log);
        }
    }

    /// The neighbours of `v` but `u` are a clique, so some largest set has `u` or `v`.
    #[inline(always)]
    fn funnel(&mut self, v: usize, u: usize, log: &mut Log) {
        log.step(Step::Funnel).number(v).number(u);
        let (of_v, of_u) = (self.neighbours(v).without(u), self.neighbours(u).without(v));
        let (near, far) = (of_v - of_u, of_u - of_v);
        self.present = self.present.without(u).without(v);
        self.discard(of_v & of_u);
        self.changed = self.changed | near | far;
        self.folds.push(Fold { near, u, v });
        if !near.is_empty() {
            for (these, those) in [(near, far), (far, near)] {
                for x in these {
                    self.saved.push((x as u16, self.labels[x], self.rows[x]));
                    // What is left of the cliques of `u` and `v` becomes one.
                    self.labels[x] = self.labels[if self.labels[x] == self.labels[u] { v } else { x }];
                    self.rows[x] = self.rows[x] | those;
                }
            }
        }
    }

    /// The vertices that no largest set has if none has `v` (Fomin, Grandoni and Kratsch, 2009).
    #[inline(always)]
    pub fn mirrors(&self, v: usize) -> Bits<W> {
        let around = self.neighbours(v);
        let mut mirrors = self.present.without(v) - around;
        // A mirror is adjacent to one end of every missing edge among the neighbours.
        for x in around {
            for y in around.without(x) - self.rows[x] {
                mirrors = mirrors & (self.rows[x] | self.rows[y]);
            }
            if mirrors.is_empty() {
                break;
            }
        }
        mirrors
    }

    /// A connected component with at most half of the vertices, if there is one.
    #[inline(always)]
    pub fn small_component(&self) -> Option<Bits<W>> {
        let mut reached = Bits::single(self.present.first()?);
        let mut frontier = reached;
        while !frontier.is_empty() {
            let before = reached;
            for v in frontier {
                reached = reached | self.neighbours(v);
            }
            if (self.present - reached).is_empty() {
                return None;
            }
            frontier = reached - before;
        }
        Some(if 2 * reached.len() <= self.present.len() { reached } else { self.present - reached })
    }
}
