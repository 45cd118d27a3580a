//! Deciding whether a tree of some shape fits a set within a budget, and learning from each answer.

use std::{
    ops::Range,
    sync::{Arc, Mutex},
};

use super::{
    memory::{Answer, Branch, Core, Fit, Kind, Memory},
    reasons::Reasons,
    sample::{Places, Sample},
};
use crate::search::tree_errors::{
    Shared,
    bits::{self, vectorised},
    fact::{Meter, Shape, Step, cost},
    lock,
    proof::Scope,
};

/// Threads trade what they have learnt after each search of at least this depth.
const TRADING_DEPTH: u32 = 4;

/// For each thread, the answers that the others have found since it last looked.
pub type Inboxes = [Mutex<Vec<(Shape, Answer)>>];

/// One thread of the core search.
pub struct Learner<'a, 'w> {
    shared: &'a Shared<'a, 'w>,
    pub meter: Meter,
    pub memory: Memory,
    /// In a team, the inboxes and this thread's place among them.
    pub team: Option<(Arc<Inboxes>, usize)>,
    outbox: Vec<(Shape, Answer)>,
    spare: Vec<Reasons>,
}

impl<'a, 'w> Learner<'a, 'w> {
    pub fn new(shared: &'a Shared<'a, 'w>, meter: Meter, memory: Memory) -> Self {
        Self { shared, meter, memory, team: None, outbox: Vec::new(), spare: Vec::new() }
    }

    /// A tree whose root is a test of a chain, with the smaller kind on the chain's side; else adds to `reasons`.
    ///
    /// For each budget of that side, only the most points that it can take need be tried, since that
    /// leaves the fewest to the other side.
    #[inline(always)]
    fn try_chain(
        &mut self,
        sample: &Sample,
        at: usize,
        kinds: [Kind; 2],
        reasons: &mut Reasons,
    ) -> Step<Option<Fit>> {
        let (set, budget) = (reasons.set, reasons.budget);
        let (chain, equal) = (&sample.chains[at], kinds[0].shape == kinds[1].shape);
        let length = chain.sides.len();
        // The sides from `end` on hold the whole set, or a core for `allowed`.
        let (mut end, mut allowed) = (length - reasons.margins.of(at ^ 1), budget);
        // The core that last moved `end`. It makes those before it needless.
        let mut blocker = None;
        while end > reasons.margins.of(at) {
            let Some(spare) = budget.checked_sub(reasons.large.regret_outside(at, end - 1)) else { break };
            if spare < allowed {
                if let Some(core) = blocker.take() {
                    reasons.adopt(sample, core, equal);
                }
                allowed = spare;
            }
            let blocked = length - reasons.small.margin(at ^ 1, allowed);
            if blocked < end {
                (end, blocker) = (blocked, None);
                continue;
            }
            let side = chain.sides[end - 1];
            // A known core in the rest saves solving the side.
            if kinds[0].shape.depth > 0
                && let Some(core) = self.memory.core(sample, set & !side, kinds[1], budget)
            {
                reasons.adopt(sample, core, true);
                continue;
            }
            let first = match fit(self, sample, set & side, kinds[0], allowed, reasons.places)? {
                Ok(first) => first,
                Err(core) => {
                    end = length - sample.margin(core.places, at ^ 1);
                    blocker = Some(core);
                    continue;
                }
            };
            if let Some(core) = blocker.take() {
                reasons.adopt(sample, core, equal);
            }
            match fit(self, sample, set & !side, kinds[1], budget - first.regret, reasons.places)? {
                Ok(second) => {
                    let (wrong, regret) =
                        (first.wrong & side | second.wrong & !side, first.regret + second.regret);
                    let sides =
                        if chain.answer { [first.tree, second.tree] } else { [second.tree, first.tree] };
                    return Ok(Some(Fit {
                        tree: Branch::Split(Arc::new((chain.tests[end - 1], sides))),
                        wrong,
                        regret,
                    }));
                }
                Err(core) => reasons.adopt(sample, core, true),
            }
        }
        if let Some(core) = blocker {
            reasons.adopt(sample, core, equal);
        }
        Ok(None)
    }

    /// Keeps the answer for a set: the tree found, or else the core that `reasons` make.
    pub fn conclude(
        &mut self,
        sample: &Sample,
        kind: Kind,
        fit: Option<Fit>,
        reasons: &Reasons,
    ) -> Step<Answer> {
        let mut core = Core { places: reasons.places, budget: reasons.budget, lemma: 0 };
        if let Some(log) = self.shared.log.filter(|_| fit.is_none() && kind.shape.depth > 1) {
            let (data, least) = (self.shared.data, cost(core.budget + 1, 0));
            let set = bits::collect(data.points(), core.places.iter().map(|place| sample.points[place]));
            core.lemma = lock(log).lemma(data, Scope::Points(&set), kind.shape, least, &reasons.lemmas)?;
        }
        let answer = fit.ok_or(core);
        self.memory.keep(kind, answer.clone());
        if self.team.is_some() {
            self.outbox.push((kind.shape, answer.clone()));
            if kind.shape.depth >= TRADING_DEPTH {
                self.trade();
            }
        }
        Ok(answer)
    }

    /// Sends the new answers to the rest of the team, and takes in theirs.
    pub fn trade(&mut self) {
        let Some((inboxes, own)) = &self.team else { return };
        for (_, inbox) in inboxes.iter().enumerate().filter(|(at, _)| at != own) {
            lock(inbox).extend_from_slice(&self.outbox);
        }
        self.outbox.clear();
        let news = std::mem::take(&mut *lock(&inboxes[*own]));
        for (shape, answer) in news {
            let kind = self.memory.kind(shape);
            self.memory.keep(kind, answer);
        }
    }
}

/// The best leaf.
#[inline(always)]
fn leaf(sample: &Sample, set: Places) -> Fit {
    let (mut best, mut least) = (0, u64::MAX);
    for (class, regrets) in sample.regrets.iter().enumerate() {
        let regret = regrets.sum(set);
        if regret < least {
            (best, least) = (class, regret);
        }
    }
    Fit { tree: Branch::Leaf(best as u32), wrong: sample.regrets[best].positive, regret: least }
}

/// Places of `set` on which every class has more than `budget`, as far as possible from `preferred`.
#[inline(always)]
pub fn leaf_core(sample: &Sample, set: Places, budget: u64, preferred: Places) -> Places {
    let mut places = Places::default();
    for regrets in &sample.regrets {
        let mut regret = regrets.sum(places);
        for choice in [preferred, !preferred] {
            let choice = set & regrets.positive & !places & choice;
            let mut choice = choice.iter();
            while regret <= budget
                && let Some(place) = choice.next()
            {
                places |= Places::one(place);
                regret += regrets.of(place);
            }
        }
    }
    places
}

/// The number of roots to try: each chain with each way to share out the leaves, the most even first.
pub fn roots(sample: &Sample, shape: Shape) -> usize {
    shape.shares().count() * sample.chains.len()
}

vectorised! {
    /// A tree with one of `roots` for the set of `reasons`; else adds to `reasons`. Roots come in rising order.
    pub fn try_roots(learner: &mut Learner, sample: &Sample, shape: Shape, roots: Range<usize>, reasons: &mut Reasons) -> Step<Option<Fit>> {
        let (chains, mut root) = (sample.chains.len(), roots.start);
        while root < roots.end {
            let (round, first) = (root / chains, root % chains);
            let last = chains.min(first + roots.end - root);
            let kinds = shape.sides(shape.shares().end() - round as u32).map(|shape| learner.memory.kind(shape));
            reasons.enter(round);
            learner.meter.spend(8 * (last - first))?;
            for chain in first..last {
                // With equal shapes, a test's other answer gives the same trees.
                if (chain % 2 == 0 || kinds[0].shape != kinds[1].shape)
                    && let Some(fit) = learner.try_chain(sample, chain, kinds, reasons)?
                {
                    return Ok(Some(fit));
                }
            }
            root += last - first;
        }
        Ok(None)
    }
}

/// The answer, if it takes no search.
#[inline(always)]
pub fn recall(
    memory: &Memory,
    sample: &Sample,
    set: Places,
    kind: Kind,
    budget: u64,
    preferred: Places,
) -> Option<Answer> {
    let leaf = leaf(sample, set);
    if leaf.regret <= budget {
        Some(Ok(leaf))
    } else if kind.shape.depth == 0 {
        Some(Err(Core { places: leaf_core(sample, set, budget, preferred), budget, lemma: 0 }))
    } else if let Some(core) = memory.core(sample, set, kind, budget) {
        Some(Err(core))
    } else {
        memory.tree(sample, set, kind, budget).map(Ok)
    }
}

vectorised! {
    /// A tree of the kind with at most `budget` on `set`, or a core inside `set`.
    fn fit(learner: &mut Learner, sample: &Sample, set: Places, kind: Kind, budget: u64, preferred: Places) -> Step<Answer> {
        learner.meter.spend(learner.memory.work(kind))?;
        if let Some(answer) = recall(&learner.memory, sample, set, kind, budget, preferred) {
            return Ok(answer);
        }
        let mut reasons = learner.spare.pop().unwrap_or_default();
        reasons.start(sample, set, budget, leaf_core(sample, set, budget, preferred));
        let fit = try_roots(learner, sample, kind.shape, 0..roots(sample, kind.shape), &mut reasons)?;
        let answer = learner.conclude(sample, kind, fit, &reasons);
        learner.spare.push(reasons);
        answer
    }
}
