//! Branch and bound within a frame.

use std::mem::swap;

use super::{
    bits,
    choose::Chooser,
    clauses::Clauses,
    colour::{self, handover},
    frame::Frame,
    lanes::{Lanes, with_lanes},
    matrix::{Matrix, Term},
    proof::Step,
    region::Region,
    survey,
    walk::{Decision, Walk},
};

/// After this much work on a clause's branches, it pays to look for a better clause.
const RECHOOSE: u64 = 20_000;
/// A node gets a frame of its own once its search has cost this many times as much.
const PATIENCE: u64 = 12;

/// Searches below the walk's node, whose rows are `region`.
pub fn search(walk: &mut Walk, region: &Region, frame: &Frame) {
    let mut root = Node::default();
    bits::fill(&mut root.live, region.positives.len());
    root.open.clone_from(&frame.open);
    root.banned.clone_from(&frame.banned);
    root.applied.resize(frame.open.len(), 0);
    let (known, mark) = (walk.path.len(), walk.enter(frame.bytes() + 4 * region.rows()));
    with_lanes!(walk.problem.tuning.avx512, |lanes| {
        let chooser = Chooser::new(64 * frame.open.len());
        let mut search =
            Search { lanes, walk, region, known, frame, chooser, terms: Vec::new(), pool: Vec::new() };
        search.visit(&mut root, &frame.positives, &frame.clauses);
    });
    walk.leave(mark);
}

/// The state of a node. Sets of slots and of rows are bitsets.
#[derive(Default)]
pub struct Node {
    /// The rows of class 1 that are left.
    pub live: Vec<u64>,
    /// Their weight.
    pub weight: u64,
    /// Literals that leave less than this were dropped as too costly.
    pub need: u64,
    /// The slots that are neither banned nor too costly.
    pub open: Vec<u64>,
    banned: Vec<u64>,
    /// The slots whose clauses are gone.
    applied: Vec<u64>,
    /// The open slots that exclude no live row.
    pub free: Vec<u64>,
    /// The live weight that each slot excludes.
    pub losses: Vec<u64>,
    /// The rows of class 0 that are left.
    pub clauses: Clauses,
    spare: Clauses,
    /// The live rows alone, once that is worth the copy.
    packed: Matrix,
    /// The slots to branch on next, last first.
    pub queue: Vec<usize>,
}

/// What to do at a node that stays open.
pub enum Move {
    /// Branch on the node's queue.
    Branch,
    /// Take the chooser's forced slots.
    Force,
    /// Consult the table.
    Refine,
    /// Close the node.
    Close(Step),
}

struct Search<'a, 'w, L> {
    lanes: L,
    walk: &'a mut Walk<'w>,
    region: &'a Region,
    /// The length of the path at the frame's root.
    known: usize,
    frame: &'a Frame,
    chooser: Chooser,
    terms: Vec<Term>,
    /// Nodes to use again.
    #[expect(clippy::vec_box, reason = "a node is large, and is moved in and out at every call")]
    pool: Vec<Box<Node>>,
}

impl<L: Lanes> Search<'_, '_, L> {
    fn visit(&mut self, node: &mut Node, positives: &Matrix, clauses: &Clauses) {
        self.lanes.enable(
            #[inline(always)]
            || self.expand(node, positives, clauses),
        );
    }

    /// Branches that take a literal are calls; those that ban one go round the loop.
    #[inline(always)]
    fn expand(&mut self, node: &mut Node, inherited: &Matrix, clauses: &Clauses) {
        let (began, at_root, mut packed) = (self.walk.work, self.walk.path.len() == self.known, false);
        if let Some(step) = self.tighten(node, inherited, Some(clauses)) {
            return self.walk.log(step);
        }
        loop {
            if self.walk.halted() {
                return self.walk.defer(node.weight);
            }
            let spent = self.walk.work - began;
            let next = if self.outgrown(node, spent) {
                Move::Refine
            } else {
                self.chooser.next(self.lanes, self.walk, self.frame, node)
            };
            match next {
                Move::Close(step) => return self.walk.log(step),
                Move::Refine => return survey::explore(self.walk, self.region, self.known),
                Move::Force => {
                    let own = std::mem::take(&mut node.packed);
                    let positives = if packed { &own } else { inherited };
                    // In order, so that no literal is banned after one that implies it.
                    for at in 0..self.chooser.forced.len() {
                        let (slot, reason) = self.chooser.forced[at];
                        self.walk.log(Step::Ban(self.frame.slots[slot].literal));
                        self.walk.log(reason);
                        self.take(node, positives, slot);
                    }
                    self.chooser.forced.clear();
                    let closed = self.tighten(node, positives, None);
                    node.packed = own;
                    if let Some(step) = closed {
                        return self.walk.log(step);
                    }
                }
                Move::Branch
                    if handover::suits(self.lanes, self.walk.problem, self.frame, node, spent, at_root) =>
                {
                    node.queue = handover::heavy(node).collect();
                    if node.queue.is_empty() {
                        let layout =
                            handover::layout(self.frame, node, if packed { &node.packed } else { inherited });
                        return colour::search(self.lanes, self.walk, &layout, node.need);
                    }
                    self.branch(node, (!packed).then_some(inherited));
                }
                Move::Branch => {
                    let rows = bits::count(&node.live);
                    if !packed
                        && bits::words_for(rows) < node.live.len()
                        && self.worth_packing(node, rows, spent)
                    {
                        node.packed.gather(inherited, &node.live);
                        self.walk.work += (inherited.bytes() / 16) as u64;
                        bits::fill(&mut node.live, rows);
                        packed = true;
                    }
                    self.branch(node, (!packed).then_some(inherited));
                }
            }
        }
    }

    /// Whether a copy of the live rows would save a third of the words, for long enough.
    #[inline(always)]
    fn worth_packing(&self, node: &Node, rows: usize, spent: u64) -> bool {
        let saved = node.live.len() - bits::words_for(rows);
        let expected = spent + 100 * node.queue.len() as u64;
        3 * saved >= node.live.len() && expected >= 100 * (node.live.len() * node.open.len()) as u64
    }

    /// Whether a frame made for this node would be finer or narrower, and has been paid for.
    #[inline(always)]
    fn outgrown(&self, node: &Node, spent: u64) -> bool {
        (self.frame.relaxed || node.open.len() > 2)
            && spent
                > PATIENCE
                    * survey::cost(
                        self.walk.problem,
                        self.region.rows(),
                        bits::count(&node.live) + node.clauses.count(),
                    )
            && 2 * (bits::count(&node.open) + bits::count(&node.banned)) <= self.frame.slots.count()
            && self.walk.path.len() > self.known
    }

    /// Searches with each slot of the queue taken, and bans it afterwards.
    #[inline(always)]
    fn branch(&mut self, node: &mut Node, inherited: Option<&Matrix>) {
        let positives = inherited.unwrap_or(&node.packed);
        let bytes = node.clauses.bytes() + node.spare.bytes() + node.packed.bytes() + 8 * node.losses.len();
        let (mut child, began) = (self.pool.pop().unwrap_or_default(), self.walk.work);
        while let Some(slot) = node.queue.pop() {
            let literal = self.frame.slots[slot].literal;
            self.walk.log(Step::Take(literal));
            copy(&mut child.live, &node.live);
            copy(&mut child.open, &node.open);
            copy(&mut child.banned, &node.banned);
            copy(&mut child.applied, &node.applied);
            let mark = self.walk.enter(bytes);
            self.take(&mut child, positives, slot);
            self.visit(&mut child, positives, &node.clauses);
            self.walk.leave(mark);
            self.walk.path.push(Decision::Ban(literal));
            bits::insert(&mut node.banned, slot);
            (slot..self.frame.slots[slot].chain.end)
                .for_each(|stronger| bits::remove(&mut node.open, stronger));
            if self.walk.halted() || self.walk.work - began > RECHOOSE {
                break;
            }
        }
        self.pool.push(child);
    }

    #[inline(always)]
    fn take(&mut self, node: &mut Node, positives: &Matrix, slot: usize) {
        self.walk.path.push(Decision::Take(self.frame.slots[slot].literal));
        positives.apply(slot, &mut node.live);
        (self.frame.slots[slot].chain.start..=slot)
            .for_each(|weaker| bits::insert(&mut node.applied, weaker));
    }

    /// Brings `node` up to date after literals were taken, from its own or its parent's clauses.
    /// Returns the step that closes it, if there is one.
    #[inline(always)]
    fn tighten(&mut self, node: &mut Node, positives: &Matrix, inherited: Option<&Clauses>) -> Option<Step> {
        let (lanes, problem, words) = (self.lanes, self.walk.problem, node.open.len());
        node.weight = positives.weigh(&node.live, &mut self.terms);
        // Taking literals never adds weight.
        let Some(slack) = node.weight.checked_sub(self.walk.need) else { return Some(Step::Light) };
        let slack = if problem.tuning.costly { slack } else { u64::MAX };
        node.need = node.weight.saturating_sub(slack);
        if node.free.len() != words {
            (node.losses, node.free) = (vec![0; 64 * words], vec![0; words]);
        }
        if inherited.is_none() {
            swap(&mut node.clauses, &mut node.spare);
        }
        let clauses = inherited.unwrap_or(&node.spare);
        self.walk.work += (20 + words * (2 * self.terms.len() + clauses.count() / 8)) as u64;
        let mut repeated = None;
        for word in 0..words {
            let [cheap, free] = positives.losses(lanes, &self.terms, word, slack, &mut node.losses);
            // A literal that alone leaves too little is in no better conjunction.
            node.open[word] &= cheap;
            node.banned[word] &= cheap;
            node.free[word] = free & node.open[word];
            repeated = repeated.or(bits::ones(word, free & node.banned[word]).next());
        }
        // The conjunctions below were all met in the branch that took this literal.
        let repeated = repeated.filter(|_| problem.tuning.repeated);
        if let Some(slot) = repeated.filter(|_| !problem.goal.counts_errors()) {
            return Some(Step::Repeated(self.frame.slots[slot].literal));
        }
        // A row with no open literal is covered by every better conjunction.
        if problem.goal.exact() {
            if let Some(clause) = clauses.find_without(lanes, &node.open) {
                return Some(Step::Stuck(clauses.row(clause)));
            }
        } else if clauses.weight_without(lanes, &node.open) > problem.goal.budget(node.weight) {
            return Some(Step::Errors);
        }
        for word in 0..words {
            // Where errors add no value, a literal that excludes only errors does no harm.
            node.applied[word] |= if problem.goal.counts_errors() { 0 } else { node.free[word] };
            node.open[word] &= !node.applied[word];
            node.free[word] &= node.open[word];
        }
        node.clauses.gather(lanes, clauses, &node.applied);
        repeated.filter(|_| !self.frame.relaxed).and_then(|_| self.repeated_on_both_classes(node))
    }

    /// Where errors add value, a banned literal must exclude no row of either class.
    #[inline(always)]
    fn repeated_on_both_classes(&mut self, node: &Node) -> Option<Step> {
        let mut weaker = vec![0; node.open.len()];
        for slot in bits::members(&node.banned).filter(|&slot| node.losses[slot] == 0) {
            weaker.fill(0);
            (self.frame.slots[slot].chain.start..=slot).for_each(|slot| bits::insert(&mut weaker, slot));
            if node
                .clauses
                .blocks()
                .all(|(at, held)| !node.clauses.missing(self.lanes, at, &weaker) & held == 0)
            {
                return Some(Step::Repeated(self.frame.slots[slot].literal));
            }
        }
        None
    }
}

/// For a few words this is much faster than a call to `memcpy`.
#[inline(always)]
fn copy(target: &mut Vec<u64>, source: &[u64]) {
    target.clear();
    match *source {
        [a] => target.push(a),
        [a, b] => target.extend([a, b]),
        _ => target.extend_from_slice(source),
    }
}
