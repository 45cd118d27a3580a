//! Reductions on the whole graph, in about linear time. They are stated for independent sets.
//!
//! Local rules run wherever a vertex of small degree has changed. Sweeps with the costlier rules repeat
//! only while they shrink the graph by a fixed share, or while the graph is small.

mod crown;
mod graph;
mod lift;
#[cfg(test)]
mod tests;

use std::collections::BinaryHeap;

use itertools::Itertools;

use self::graph::LIGHT;
pub use self::{graph::Sparse, lift::Choices};
use super::{
    lists::Lists,
    meter::Meter,
    proof::{Log, Step},
};
use crate::model::Control;

/// The most vertices that the test for being unconfined supposes to be in the set.
const HELD: usize = 16;
/// Vertices that sweeps may visit in all before they have to pay their way.
const FREE_SWEEPS: usize = 100_000;

pub struct Reducer<'a> {
    pub graph: Sparse,
    pub choices: Choices,
    log: &'a mut Log,
    meter: Meter<'a>,
    /// Work space: zero for every vertex between two rules.
    marks: Vec<u8>,
}

impl<'a> Reducer<'a> {
    pub fn new(graph: &Lists, log: &'a mut Log, control: &'a Control) -> Self {
        let (marks, choices) = (vec![0; graph.size()], Choices::default());
        Self { graph: Sparse::new(graph), choices, log, meter: Meter::new(control), marks }
    }

    /// Applies the rules until they give no more. `None` tells of a stop.
    pub fn run(&mut self) -> Option<()> {
        self.local_rules()?;
        let (mut vertices, mut visited) = (self.graph.vertices().collect_vec(), 0);
        while !vertices.is_empty() {
            visited += vertices.len();
            for &v in &vertices {
                self.meter.spend(self.graph.degree(v))?;
                if self.graph.has(v) && self.sweep_rules(v) {
                    self.local_rules()?;
                }
            }
            let due = if visited < FREE_SWEEPS { 0 } else { vertices.len() / 32 };
            let paid = |graph: &Sparse| vertices.len() - graph.remaining > due;
            if !paid(&self.graph) {
                self.crowns()?;
                self.local_rules()?;
            }
            if !paid(&self.graph) {
                break;
            }
            vertices.retain(|&v| self.graph.has(v));
        }
        Some(())
    }

    /// A large set of what is left, by dropping a vertex of the highest degree whenever no vertex has a
    /// degree below 3 (Chang, Li and Zhang, 2017). This is a heuristic, so its log is no proof.
    pub fn peel(mut self) -> Option<Vec<u32>> {
        let mut highest: BinaryHeap<_> =
            self.graph.vertices().map(|v| (self.graph.degree(v) as u32, v)).collect();
        loop {
            while let Some(v) = self.graph.next_changed() {
                self.meter.spend(1)?;
                if self.graph.has(v) && self.graph.degree(v) <= 2 {
                    self.low_degree(v);
                    // A fold raises the degree of its witness.
                    highest.extend(
                        self.choices.last_witnesses().iter().map(|&u| (self.graph.degree(u) as u32, u)),
                    );
                }
            }
            match highest.pop() {
                None => break,
                Some((_, v)) if !self.graph.has(v) => {}
                Some((degree, v)) if degree as usize <= self.graph.degree(v) => self.graph.remove(v),
                Some((_, v)) => highest.push((self.graph.degree(v) as u32, v)),
            }
            self.meter.spend(1)?;
        }
        let mut chosen = vec![false; self.graph.size()];
        self.choices.lift(&mut chosen);
        Some((0..).zip(chosen).filter_map(|(v, chosen)| chosen.then_some(v)).collect())
    }

    fn local_rules(&mut self) -> Option<()> {
        while let Some(v) = self.graph.next_changed() {
            if self.graph.has(v) && self.graph.degree(v) <= LIGHT {
                self.meter.spend(self.graph.degree(v).pow(2))?;
                let _ = self.low_degree(v)
                    || self.dominated(v)
                    || self.funnel(v)
                    || self.twins(v)
                    || self.desk(v);
            }
        }
        Some(())
    }

    fn sweep_rules(&mut self, v: u32) -> bool {
        self.graph.degree(v) > LIGHT && self.dominated(v) || self.unconfined(v)
    }

    /// Puts the first vertex of `clique`, which has no other neighbours, into the set.
    fn pick(&mut self, clique: &[u32]) {
        if clique.len() > 1 {
            self.log.step(Step::Clique).list(clique);
        }
        self.choices.push(&[], &clique[..1], &clique[..1]);
        clique.iter().for_each(|&v| self.graph.remove(v));
    }

    /// A vertex whose neighbours are a clique can replace any of them. One with two other neighbours folds.
    fn low_degree(&mut self, v: u32) -> bool {
        let mut neighbours = self.graph.neighbours(v).fuse();
        let first_three = [(); 3].map(|()| neighbours.next());
        drop(neighbours);
        match first_three {
            [None, ..] => self.pick(&[v]),
            [Some(u), None, _] => self.pick(&[v, u]),
            [Some(u), Some(w), None] if self.graph.adjacent(u, w) => self.pick(&[v, u, w]),
            // The shorter list moves, so that a hub's does not move again and again.
            [Some(u), Some(w), None] if self.graph.degree(u) <= self.graph.degree(w) => self.fold(v, u, &[w]),
            [Some(u), Some(w), None] => self.fold(v, w, &[u]),
            _ => return false,
        }
        true
    }

    /// A neighbour that is adjacent to all other neighbours of `v` can always give way to `v`.
    fn dominated(&mut self, v: u32) -> bool {
        let graph = &self.graph;
        let covers = |u| graph.neighbours(v).all(|x| x == u || graph.adjacent(x, u));
        let Some(u) = graph.neighbours(v).find(|&u| graph.degree(u) >= graph.degree(v) && covers(u)) else {
            return false;
        };
        self.log.step(Step::Unconfined).number(u as usize).list(&[v]);
        self.graph.remove(u);

        true
    }

    /// If the neighbours of `v` but `u` are a clique, some largest set has `u` or `v`.
    fn funnel(&mut self, v: u32) -> bool {
        let graph = &self.graph;
        let gap_without = |u| {
            let others = graph.neighbours(v).filter(move |&x| Some(x) != u);
            others.array_combinations().find(|&[x, y]| !graph.adjacent(x, y))
        };
        let mut ends = gap_without(None).into_iter().flatten();
        let Some(u) = ends.find(|&u| gap_without(Some(u)).is_none()) else { return false };
        let near = graph.neighbours(v).filter(|&x| x != u).collect_vec();
        let (few, many) = (near.len(), graph.degree(u) - 1);
        // Funnels that add edges blur a graph's cliques. A common neighbour is a case for domination.
        if few * many > few + many || near.iter().any(|&x| graph.adjacent(x, u)) {
            return false;
        }
        self.fold(v, u, &near);
        true
    }

    /// Removes `v` and `u`, and lets the clique `near` inherit the neighbours of `u`.
    fn fold(&mut self, v: u32, u: u32, near: &[u32]) {
        self.log.step(Step::Funnel).number(v as usize).number(u as usize);
        self.choices.push(near, &[u], &[v]);
        self.graph.remove(v);
        let far = self.graph.neighbours(u).collect_vec();
        self.graph.remove(u);
        self.graph.join(near, &far);
    }

    /// If two vertices have the same three neighbours, some largest set has both, or all three.
    fn twins(&mut self, v: u32) -> bool {
        let graph = &self.graph;
        let Some(mut common) = graph.neighbours(v).collect_array::<3>() else { return false };
        common.sort_by_key(|&x| graph.degree(x));
        let [c, b, a] = common;
        let is_twin =
            |&u: &u32| u != v && graph.degree(u) == 3 && graph.adjacent(u, a) && graph.adjacent(u, b);
        let Some(u) = graph.neighbours(c).take(2 * LIGHT).find(is_twin) else { return false };
        if let Some([x, y, z]) =
            [[a, b, c], [a, c, b], [b, c, a]].into_iter().find(|t| graph.adjacent(t[0], t[1]))
        {
            self.pick(&[v, x, y]);
            self.pick(&[u, z]);
            return true;
        }
        self.log.step(Step::Twins).list(&[u, v, a, b, c]);
        self.choices.push(&[a], &[b, c], &[u, v]);
        [u, v].into_iter().for_each(|x| self.graph.remove(x));
        let far = self.graph.neighbours(b).chain(self.graph.neighbours(c)).collect_vec();
        [b, c].into_iter().for_each(|x| self.graph.remove(x));
        self.graph.join(&[a], &far);
        true
    }

    /// If each pair of opposite corners of a chordless 4-cycle has at most two outer neighbours, some
    /// largest set has one of the pairs.
    fn desk(&mut self, a: u32) -> bool {
        let graph = &self.graph;
        let fits = |&v: &u32| matches!(graph.degree(v), 3 | 4);
        if !fits(&a) {
            return false;
        }
        let outer = |pair: [u32; 2], other: [u32; 2]| {
            let all = pair.into_iter().flat_map(|v| graph.neighbours(v)).filter(|v| !other.contains(v));
            Some(all.sorted().dedup().collect_vec())
                .filter(|side| side.len() <= 2 && !side.contains(&pair[0]))
        };
        let desk = graph.neighbours(a).filter(fits).array_combinations().find_map(|[b, d]| {
            graph.neighbours(b).filter(|&c| c != a && fits(&c) && graph.adjacent(d, c)).find_map(|c| {
                let (near, far) = (outer([a, c], [b, d])?, outer([b, d], [a, c])?);
                near.iter().all(|v| !far.contains(v)).then_some(([a, b, c, d], near, far))
            })
        });
        let Some((cycle @ [a, b, c, d], near, far)) = desk else { return false };
        self.log.step(Step::Desk).list(&cycle);
        self.choices.push(&near, &[b, d], &[a, c]);
        cycle.into_iter().for_each(|v| self.graph.remove(v));
        self.graph.join(&near, &far);
        true
    }

    /// Removes `v` if it cannot be that every largest set has it (Xiao and Nagamochi, 2013).
    fn unconfined(&mut self, v: u32) -> bool {
        /// Marks count a vertex's held neighbours; a held vertex is never a pivot.
        const IS_HELD: u8 = 2;
        let (graph, marks) = (&self.graph, &mut self.marks);
        let (mut fringe, mut pivots, mut next) = (Vec::new(), Vec::new(), Some(v));
        let mut unconfined = false;
        while let Some(held) = next.take().filter(|_| !unconfined && pivots.len() < HELD) {
            marks[held as usize] = IS_HELD;
            fringe.push(held);
            for u in graph.neighbours(held) {
                marks[u as usize] += 1;
                fringe.push(u);
            }
            self.meter.spend(fringe.len());
            let mut step = None;
            for &pivot in
                fringe.iter().filter(|&&u| marks[u as usize] == 1 && graph.degree(u) <= fringe.len())
            {
                let mut outside = graph.neighbours(pivot).filter(|&u| marks[u as usize] == 0);
                match outside.next() {
                    None => (step, unconfined) = (Some(pivot), true),
                    // Holding a hub would cost its degree for each vertex near it.
                    Some(only)
                        if step.is_none() && graph.degree(only) <= 4 * LIGHT && outside.next().is_none() =>
                    {
                        (step, next) = (Some(pivot), Some(only));
                    }
                    Some(_) => {}
                }
                if unconfined {
                    break;
                }
            }
            pivots.extend(step);
        }
        fringe.into_iter().for_each(|u| marks[u as usize] = 0);
        if unconfined {
            self.log.step(Step::Unconfined).number(v as usize).list(&pivots);
            self.graph.remove(v);
        }
        unconfined
    }

    /// An independent set whose neighbours are matched into it can replace any of those neighbours.
    fn crowns(&mut self) -> Option<()> {
        let vertices = self.graph.vertices().collect_vec();
        let kernel = self.graph.extract(&vertices, &mut Vec::new(), &mut self.meter)?;
        let mates = crown::matching(&kernel, &mut self.meter)?;
        let mut inside = vec![false; kernel.size()];
        for mut set in crown::candidates(&kernel, &mates, &mut self.meter)? {
            let present = |graph: &Sparse, v: u32| graph.has(vertices[v as usize]);
            set.retain(|&v| present(&self.graph, v));
            set.iter().for_each(|&v| inside[v as usize] = true);
            let head = || set.iter().flat_map(|&v| kernel.of(v)).copied();
            let matched =
                |u: u32| !inside[u as usize] && inside.get(mates[u as usize] as usize) == Some(&true);
            if head().all(|u| !present(&self.graph, u) || matched(u)) {
                for u in head() {
                    self.meter.spend(4)?;
                    if present(&self.graph, u) {
                        self.pick(&[vertices[mates[u as usize] as usize], vertices[u as usize]]);
                    }
                }
            }
            set.iter().for_each(|&v| inside[v as usize] = false);
        }
        Some(())
    }
}
