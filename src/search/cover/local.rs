//! Large independent sets by local search with edge weights, after NuMVC (Cai, Su, Luo and Sattar, 2013).
//!
//! The set has one vertex more than the best one so far, and so some edges inside. Each step adds the
//! vertex that brings the least weight of such edges, drops an end of one, and makes the rest heavier.

use multiversion::multiversion;

use super::lists::Lists;
use crate::model::Rng;

/// A vertex's key orders the candidates to add: this flag for members, then its edges' weight to members,
/// and in the low bits the step at which it last moved.
const MEMBER: u64 = 1 << 63;
/// On the vertex dropped last, which may not come straight back.
const TABU: u64 = 1 << 62;
const AGE_BITS: u32 = 28;
const AGE: u64 = (1 << AGE_BITS) - 1;
/// Keys whose minimum is kept together.
const BLOCK: usize = 64;
/// Blocks searched for the vertex to add, so that a step's cost does not grow with the graph.
const WINDOW: usize = 128;
/// Stands for a block's minimum that has to be found again.
const STALE: u64 = u64::MAX;
/// The most inside edges that gain weight in one step.
const WEIGHED: usize = 64;

/// A maximal independent set that favours low degrees.
pub fn greedy(graph: &Lists) -> Vec<u32> {
    let mut blocked = vec![false; graph.size()];
    let mut set = graph.by_degree();
    set.retain(|&v| {
        let free = !blocked[v as usize];
        if free {
            graph.of(v).iter().for_each(|&u| blocked[u as usize] = true);
        }
        free
    });
    set
}

/// An edge between two members, with its two arcs.
#[derive(Clone, Copy)]
struct Inside {
    ends: [u32; 2],
    arcs: [usize; 2],
}

pub struct LocalSearch<'a> {
    graph: &'a Lists,
    keys: Vec<u64>,
    minima: Vec<u64>,
    /// By arc.
    weights: Vec<u32>,
    total_weight: u64,
    inside: Vec<Inside>,
    /// Whether no neighbour has moved since the vertex was added. Dropping it would only undo that step.
    undisturbed: Vec<bool>,
    tabu: usize,
    size: usize,
    /// The vertices moved since the best set of this call, from which that set is rebuilt at the end.
    moves: Vec<u32>,
    step: u64,
    rng: Rng,
    work: u64,
}

impl<'a> LocalSearch<'a> {
    /// Starts from the independent set `start`.
    pub fn new(graph: &'a Lists, start: &[u32]) -> Self {
        let mut keys = vec![0; graph.size()];
        keys.resize(graph.size().next_multiple_of(BLOCK), MEMBER);
        let mut search = Self {
            graph,
            minima: vec![STALE; keys.len() / BLOCK],
            keys,
            weights: vec![1; graph.arcs()],
            total_weight: graph.arcs() as u64,
            inside: Vec::new(),
            undisturbed: vec![false; graph.size()],
            tabu: 0,
            size: 0,
            moves: Vec::new(),
            step: 0,
            rng: Rng::new(0),
            work: 0,
        };
        start.iter().for_each(|&v| search.add(v));
        search
    }

    /// Spends about `work`, and returns the last independent set met if that is larger than `known`.
    pub fn run(&mut self, work: u64, known: usize) -> Option<Vec<u32>> {
        run(self, work, known)
    }

    fn set_before_moves(&self) -> Vec<u32> {
        let mut members: Vec<bool> = self.keys.iter().map(|&key| key >= MEMBER).collect();
        self.moves.iter().for_each(|&v| members[v as usize] ^= true);
        self.graph.vertices().filter(|&v| members[v as usize]).collect()
    }

    #[inline(always)]
    fn moved(&mut self, v: u32) {
        self.keys[v as usize] = (self.keys[v as usize] ^ MEMBER) & !AGE | self.step & AGE;
        self.minima[v as usize / BLOCK] = STALE;
        self.undisturbed[v as usize] = true;
        self.moves.push(v);
        self.work += 20 + 2 * self.graph.degree(v) as u64;
    }

    #[inline(always)]
    fn add(&mut self, v: u32) {
        self.moved(v);
        self.size += 1;
        for (arc, &u) in self.graph.arcs_of(v).zip(self.graph.of(v)) {
            self.keys[u as usize] += u64::from(self.weights[arc]) << AGE_BITS;
            self.undisturbed[u as usize] = false;
            self.minima[u as usize / BLOCK] = STALE;
            if self.keys[u as usize] >= MEMBER {
                let back = self.graph.arcs_of(u).start + self.graph.of(u).partition_point(|&x| x < v);
                self.inside.push(Inside { ends: [v, u], arcs: [arc, back] });
            }
        }
    }

    #[inline(always)]
    fn drop(&mut self, v: u32) {
        self.moved(v);
        self.size -= 1;
        for (&weight, &u) in self.weights[self.graph.arcs_of(v)].iter().zip(self.graph.of(v)) {
            self.keys[u as usize] -= u64::from(weight) << AGE_BITS;
            self.undisturbed[u as usize] = false;
            self.minima[u as usize / BLOCK] = STALE;
        }
        self.work += self.inside.len() as u64;
        self.inside.retain(|edge| !edge.ends.contains(&v));
    }

    /// The vertex outside that is cheapest to add, the longest unmoved among equals.
    #[inline(always)]
    fn cheapest(&mut self) -> Option<u32> {
        let blocks = self.minima.len();
        let first = if blocks > WINDOW { self.rng.below(blocks + WINDOW).saturating_sub(WINDOW) } else { 0 };
        let first = first.min(blocks.saturating_sub(WINDOW));
        let keys = self.keys.as_chunks::<BLOCK>().0;
        let mut best = (MEMBER, 0);
        for (block, minimum) in self.minima.iter_mut().enumerate().skip(first).take(WINDOW) {
            if *minimum == STALE {
                *minimum = keys[block].iter().fold(MEMBER, |least, &key| least.min(key));
                self.work += 10;
            }
            best = if *minimum < best.0 { (*minimum, block) } else { best };
        }
        self.work += 20 + blocks.min(WINDOW) as u64;
        let at = keys[best.1].iter().position(|&key| key == best.0 && key < MEMBER)?;
        Some((best.1 * BLOCK + at) as u32)
    }

    /// Drops the end of a random inside edge that frees more weight.
    #[inline(always)]
    fn repair(&mut self) {
        let [u, v] = self.inside[self.rng.below(self.inside.len())].ends;
        let merit = |x: u32| (!self.undisturbed[x as usize], self.keys[x as usize] ^ AGE);
        let dropped = if merit(u) > merit(v) { u } else { v };
        self.drop(dropped);
        self.tabu = dropped as usize;
        self.keys[self.tabu] |= TABU;
    }

    #[inline(always)]
    fn weigh(&mut self) {
        for edge in self.inside.iter().take(WEIGHED) {
            edge.arcs.iter().for_each(|&arc| self.weights[arc] += 1);
            edge.ends.iter().for_each(|&v| self.keys[v as usize] += 1 << AGE_BITS);
            self.total_weight += 2;
        }
        // Old weights fade. The cap keeps every sum of weights within its field of a key.
        let average = (self.graph.size() as u64 / 2).max(2);
        if self.total_weight > (self.graph.arcs() as u64 * average).min(self.graph.arcs() as u64 + (1 << 31))
        {
            self.forget();
        }
    }

    fn forget(&mut self) {
        self.weights.iter_mut().for_each(|weight| *weight = 1 + *weight / 4);
        self.total_weight = self.weights.iter().map(|&weight| u64::from(weight)).sum();
        for v in self.graph.vertices() {
            let arcs = self.graph.arcs_of(v).zip(self.graph.of(v));
            let to_members = arcs.filter(|&(_, &u)| self.keys[u as usize] >= MEMBER);
            let weight: u64 = to_members.map(|(arc, _)| u64::from(self.weights[arc])).sum();
            self.keys[v as usize] = self.keys[v as usize] & (MEMBER | TABU | AGE) | weight << AGE_BITS;
        }
        self.minima.fill(STALE);
    }
}

#[multiversion(targets("x86_64+avx512f+avx512vl", "x86_64+avx2"))]
fn run(search: &mut LocalSearch, work: u64, mut known: usize) -> Option<Vec<u32>> {
    let (until, mut improved) = (search.work + work, false);
    search.moves.clear();
    while search.work < until {
        search.step += 1;
        let grow = search.inside.is_empty();
        if grow && search.size > known {
            (improved, known) = (true, search.size);
            search.moves.clear();
        }
        let cheapest = search.cheapest();
        search.keys[search.tabu] &= !TABU;
        search.minima[search.tabu / BLOCK] = STALE;
        if let Some(v) = cheapest {
            search.add(v);
        }
        if !grow {
            search.repair();
            search.weigh();
        }
    }
    improved.then(|| search.set_before_moves())
}
