//! The bound at a node: a partition into cliques, less the conflicts that propagation finds among them.
//!
//! An independent set has at most one vertex in each clique. The cliques lie in groups, and a group's
//! `slack` counts cliques of it that the set is known to miss. Suppose that it misses no more than those.
//! Then a clique with one vertex left forces that vertex, once its group's slack is used up by cliques
//! with none left. If this ends in a contradiction, the groups involved merge and gain one more slack.

use super::{bits::Bits, node::Node};
use crate::search::cover::proof::{Log, Step};

/// In `Event::vertex`: the clique has no vertex left.
const MISSED: u16 = u16::MAX;

/// The largest clique from which a refutation starts.
const LARGEST_ROOT: u16 = 5;
/// Nodes between two comparisons of the two kinds of partition.
const COMPARED_EVERY: u32 = 32;

/// A clique that propagation has settled.
#[derive(Clone, Copy, Default)]
struct Event {
    clique: u16,
    vertex: u16,
}

/// What each propagation starts afresh: a clique's vertices left, and the slack of the group that it leads.
#[derive(Clone, Copy, Default)]
struct Counts {
    left: u16,
    slack: u16,
}

#[derive(Clone, Copy, Default)]
struct Clique {
    /// Its place in `members`.
    start: u16,
    group: u16,
    /// The next clique of the group, in a ring.
    next: u16,
    /// The last refutation that needed this clique, and the last that needed the group that it leads.
    needed: u32,
    group_needed: u32,
}

#[derive(Clone)]
pub struct Bounder<const W: usize> {
    pub degrees: Vec<u16>,
    /// The present vertices in increasing order of degree.
    pub order: Vec<u16>,
    buckets: Vec<u16>,
    members: Vec<u16>,
    /// For each vertex: its clique, and the clique whose forced vertex ruled it out.
    owners: Vec<u16>,
    reasons: Vec<u16>,
    cliques: Vec<Clique>,
    initial: Vec<Counts>,
    counts: Vec<Counts>,
    open: Bits<W>,
    queue: Vec<u16>,
    events: Vec<Event>,
    refutations: u32,
    /// The cliques that the conflicts name, in the order of the proof.
    named: Vec<u16>,
    /// The cliques that following the node's labels has saved, as a moving average in 128ths.
    saving: i32,
    partitions: u32,
    /// After a bound that fell one short: a vertex of which one side of a branch closes at once.
    pub decisive: Option<usize>,
    pub work: u64,
}

impl<const W: usize> Bounder<W> {
    pub fn new(size: usize) -> Self {
        Self {
            degrees: vec![0; size],
            order: Vec::new(),
            buckets: Vec::new(),
            members: Vec::new(),
            owners: vec![0; size],
            reasons: vec![0; size],
            cliques: Vec::new(),
            initial: Vec::new(),
            counts: Vec::new(),
            open: Bits::EMPTY,
            queue: vec![0; 2 * size + 1],
            events: Vec::new(),
            refutations: 0,
            named: Vec::new(),
            saving: 0,
            partitions: 0,
            decisive: None,
            work: 0,
        }
    }

    /// Whether partitions follow the node's labels, as they do on graphs built from planted cliques.
    #[inline(always)]
    pub fn guided(&self) -> bool {
        self.saving > 64
    }

    /// Whether it can show that no independent set of the present vertices has more than `most`.
    /// If so, it logs the leaf.
    #[inline(always)]
    pub fn proves(&mut self, node: &Node<W>, most: usize, log: &mut Log) -> bool {
        self.sort(node);
        // Now and then both kinds of partition are made, to see which is smaller.
        let mut counts = [0; 2];
        let compare = self.partitions.is_multiple_of(COMPARED_EVERY);
        self.partitions = self.partitions.wrapping_add(1);
        for guided in [!self.guided(), self.guided()].into_iter().skip(usize::from(!compare)) {
            self.partition(node, guided);
            counts[usize::from(guided)] = self.cliques.len() as i32;
        }
        if compare {
            self.saving += 16 * (counts[0] - counts[1]) - self.saving / 8;
        }
        let wanted = self.cliques.len().saturating_sub(most);
        let proved = self.find_conflicts(node, wanted);
        if proved && log.wanted {
            log.step(Step::Leaf).number(self.cliques.len());
            for clique in 0..self.cliques.len() {
                log.number(self.members(clique).len());
                self.members(clique).iter().for_each(|&v| _ = log.number(v.into()));
            }
            log.number(wanted);
            self.named.iter().for_each(|&clique| _ = log.number(clique.into()));
        }
        proved
    }

    #[inline(always)]
    fn members(&self, clique: usize) -> &[u16] {
        &self.members[self.cliques[clique].start.into()..][..self.initial[clique].left.into()]
    }

    #[inline(always)]
    fn sort(&mut self, node: &Node<W>) {
        let (size, mut highest) = (node.present.len(), 0);
        self.buckets.clear();
        self.buckets.resize(size + 1, 0);
        self.members.clear();
        for v in node.present {
            let degree = node.neighbours(v).len();
            self.degrees[v] = degree as u16;
            self.buckets[degree + 1] += 1;
            self.members.push(v as u16);
            highest = highest.max(degree);
        }
        for degree in 1..highest + 1 {
            self.buckets[degree] += self.buckets[degree - 1];
        }
        self.order.resize(size, 0);
        for &v in &self.members {
            let place = &mut self.buckets[usize::from(self.degrees[usize::from(v)])];
            self.order[usize::from(*place)] = v;
            *place += 1;
        }
        self.work += (size * (8 + W)) as u64;
    }

    /// Grows cliques from the lowest degree up, which leaves alone the vertices that conflict most easily.
    #[inline(always)]
    fn partition(&mut self, node: &Node<W>, guided: bool) {
        self.members.clear();
        self.cliques.clear();
        self.initial.clear();
        self.refutations = 0;
        let (mut rest, mut rated) = (node.present, 0);
        for &seed in &self.order {
            let mut v = usize::from(seed);
            if !rest.has(v) {
                continue;
            }
            let (clique, start) = (self.cliques.len() as u16, self.members.len() as u16);
            let (mut candidates, label) = (rest, node.labels[v]);
            loop {
                self.members.push(v as u16);
                self.owners[v] = clique;
                rest = rest.without(v);
                candidates = candidates & node.rows[v];
                let mut best = 0;
                for u in candidates {
                    let kept = (candidates & node.rows[u]).len() as u64;
                    let mate = u64::from(guided & (node.labels[u] == label));
                    best = best.max(mate << 48 | kept << 32 | u64::from(!self.degrees[u]) << 16 | u as u64);
                    rated += 1;
                }
                if best == 0 {
                    break;
                }
                v = usize::from(best as u16);
            }
            self.cliques.push(Clique { start, group: clique, next: clique, ..Clique::default() });
            self.initial.push(Counts { left: self.members.len() as u16 - start, slack: 0 });
        }
        self.work += rated * (2 + W as u64 / 2);
    }

    #[inline(always)]
    fn find_conflicts(&mut self, node: &Node<W>, mut wanted: usize) -> bool {
        self.named.clear();
        self.decisive = None;
        // So many conflicts are hardly ever found.
        if wanted > 1 + self.cliques.len() / 6 {
            return false;
        }
        // Vertices that were forced without a contradiction; starting from them would find none either.
        let mut harmless = Bits::<W>::EMPTY;
        for size in 1..=LARGEST_ROOT {
            for clique in (0..self.cliques.len()).rev() {
                if wanted == 0 {
                    return true;
                }
                if self.initial[clique].left != size
                    || self.initial[usize::from(self.cliques[clique].group)].slack > 0
                {
                    continue;
                }
                if self.members(clique).iter().any(|&v| harmless.has(v.into())) {
                    continue;
                }
                if self.refute(node, clique, wanted) {
                    wanted -= 1;
                } else {
                    for event in self.events.iter().filter(|event| event.vertex != MISSED) {
                        harmless = harmless.with(event.vertex.into());
                    }
                }
            }
        }
        wanted == 0
    }

    /// Tries each vertex of `root`. If all end in contradictions, merges the groups that those need.
    #[inline(always)]
    fn refute(&mut self, node: &Node<W>, root: usize, wanted: usize) -> bool {
        let start = self.named.len();
        self.named.push(root as u16);
        for at in 0..self.members(root).len() {
            if !self.propagate(node, root, self.members(root)[at].into()) {
                self.named.truncate(start);
                if wanted == 1 && self.decisive.is_none() && (at > 0 || self.members(root).len() == 1) {
                    self.decisive = Some(self.members(root)[0].into());
                }
                return false;
            }
            self.explain();
        }
        let mut slack = 1;
        for at in start + 1..self.named.len() {
            let group = usize::from(self.cliques[usize::from(self.named[at])].group);
            if group != root {
                slack += self.initial[group].slack;
                let mut clique = group;
                while self.cliques[clique].group != root as u16 {
                    self.cliques[clique].group = root as u16;
                    clique = self.cliques[clique].next.into();
                }
                (self.cliques[root].next, self.cliques[group].next) =
                    (self.cliques[group].next, self.cliques[root].next);
            }
        }
        self.initial[root].slack = slack;
        true
    }

    /// Whether putting `v` of `root` into the set ends in a contradiction, which is then the last event.
    #[inline(always)]
    fn propagate(&mut self, node: &Node<W>, root: usize, mut v: usize) -> bool {
        self.counts.clone_from(&self.initial);
        self.counts[root].left = u16::MAX;
        self.events.clear();
        self.open = node.present;
        let (mut clique, mut head, mut tail) = (root as u16, 0, 0);
        loop {
            self.events.push(Event { clique, vertex: v as u16 });
            self.work += 30 + W as u64;
            let excluded = self.open & node.rows[v];
            self.open = self.open - excluded;
            for u in excluded {
                let owner = self.owners[u];
                self.reasons[u] = clique;
                self.counts[usize::from(owner)].left -= 1;
                let left = self.counts[usize::from(owner)].left;
                let group = usize::from(self.cliques[usize::from(owner)].group);
                let slack = self.counts[group].slack;
                self.queue[tail] = owner;
                tail += usize::from((left == 1) & (slack == 0));
                if left == 0 {
                    self.events.push(Event { clique: owner, vertex: MISSED });
                    if slack == 0 {
                        return true;
                    }
                    self.counts[group].slack -= 1;
                    if slack == 1 {
                        let mut other = self.cliques[usize::from(owner)].next;
                        while other != owner {
                            self.queue[tail] = other;
                            tail += usize::from(self.counts[usize::from(other)].left == 1);
                            other = self.cliques[usize::from(other)].next;
                        }
                    }
                }
            }
            if head == tail {
                return false;
            }
            clique = self.queue[head];
            head += 1;
            v = 0;
            for &u in self.members(clique.into()) {
                v |= usize::from(u) * usize::from(self.open.has(u.into()));
            }
        }
    }

    /// Names the events after the first that the contradiction rests on.
    #[inline(always)]
    fn explain(&mut self) {
        self.refutations += 1;
        let (stamp, first) = (self.refutations, self.named.len());
        for at in (1..self.events.len()).rev() {
            let Event { clique, vertex } = self.events[at];
            let Clique { group, needed, start, .. } = self.cliques[usize::from(clique)];
            let uses_slack = vertex == MISSED && self.cliques[usize::from(group)].group_needed == stamp;
            if needed == stamp || uses_slack || at + 1 == self.events.len() {
                self.named.push(clique);
                self.cliques[usize::from(group)].group_needed = stamp;
                for &u in &self.members[start.into()..][..self.initial[usize::from(clique)].left.into()] {
                    let reason = if u == vertex { clique } else { self.reasons[usize::from(u)] };
                    self.cliques[usize::from(reason)].needed = stamp;
                }
            }
        }
        self.named[first..].reverse();
    }
}
