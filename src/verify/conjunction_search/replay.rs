//! Checks the leaves of one part.
//!
//! Suppose that some conjunction is above the bound. Add to it every literal that is true on all the
//! rows that count towards its value: it stays within the tolerance and keeps its value. At each
//! split, follow the branch that agrees with it. Each leaf below shows that this walk cannot end there.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    claim::Claim,
    conflicts::{Conflicts, MOST_ROWS},
    format::{Decision, Leaf, Visitor},
    view::{Block, View},
};
use crate::model::{Class, Error, Result, Tolerance};

#[derive(Default)]
struct State {
    /// For each class, the rows on which all taken literals are true.
    live: [Vec<Block>; 2],
    /// How many views and bans are in force.
    views: usize,
    bans: usize,
    /// The work done when a literal was last taken.
    since: usize,
    conflicts: Option<Conflicts>,
}

pub struct Replay<'a> {
    claim: &'a Claim<'a>,
    /// The saved states, then the current one at `depth`.
    states: Vec<State>,
    depth: usize,
    /// Ever fewer rows, for speed. The last holds all live rows.
    views: Vec<[View; 2]>,
    /// The first banned literal of a nested side, at the side's start. Other literals have their own entry.
    first_banned: Vec<usize>,
    /// Entries of `first_banned` that were changed, with their old values.
    bans: Vec<(usize, usize)>,
    work: usize,
    next_look: usize,
}

impl<'a> Replay<'a> {
    pub fn new(claim: &'a Claim<'a>) -> Self {
        let rows = |class| claim.table.rows_of(Class(class)).ones().collect();
        // With no errors allowed, a leaf names the one row of class 0 that it needs.
        let negatives = if claim.tolerance == Tolerance::NONE { Vec::new() } else { rows(0) };
        let views = vec![[negatives, rows(1)].map(|rows| View::new(claim, rows))];
        let first_banned = vec![usize::MAX; claim.literals()];
        Self {
            claim,

            states: Vec::new(),
            depth: 0,
            views,
            first_banned,
            bans: Vec::new(),
            work: 0,
            next_look: 0,
        }
    }

    /// Goes to the node that `path` leads to from the root.
    pub fn go_to(&mut self, path: &[Decision]) -> Result<()> {
        let root = State {
            live: self.views[0].each_ref().map(View::all),
            views: 1,
            since: self.work,
            ..State::default()
        };
        (self.states, self.depth) = (vec![root], 0);
        self.restore();
        path.iter().try_for_each(|&decision| self.decide(decision))
    }

    #[inline(always)]
    fn restore(&mut self) {
        let state = &self.states[self.depth];
        self.views.truncate(state.views);
        for (entry, old) in self.bans.drain(state.bans..).rev() {
            self.first_banned[entry] = old;
        }
    }

    #[inline(always)]
    fn decide(&mut self, Decision { literal, taken }: Decision) -> Result<()> {
        self.claim.require_literal(literal)?;
        let state = &mut self.states[self.depth];
        if let Some(conflicts) = &mut state.conflicts {
            conflicts.decide(Decision { literal, taken });
        }
        if taken {
            for (view, live) in self.views[state.views - 1].iter_mut().zip(&mut state.live) {
                view.restrict(self.claim, live, literal);
            }
            state.since = self.work;
        } else {
            let entry = self.claim.side(literal).chain(literal);
            self.bans.push((entry, self.first_banned[entry]));
            self.first_banned[entry] = self.first_banned[entry].min(literal);
            state.bans += 1;
        }
        self.spend(1)
    }

    /// Counts `passes` over the live rows, and now and then looks at the clock.
    #[inline(always)]
    fn spend(&mut self, passes: usize) -> Result<()> {
        let state = &self.states[self.depth];
        for (view, live) in self.views[state.views - 1].iter_mut().zip(&state.live) {
            self.work += passes * live.len() + std::mem::take(&mut view.read);
        }
        if self.work >= self.next_look {
            self.next_look = self.work + 10_000;
            self.claim.control.proceed()?;
        }
        Ok(())
    }

    /// Drops the dead rows from view, once the work done at this node shows that it will pay.
    #[inline(always)]
    fn narrow(&mut self) {
        let state = &mut self.states[self.depth];
        let blocks: usize = state.live.iter().map(Vec::len).sum();
        if state.live.iter().all(|live| live.len() <= 1) || self.work - state.since < 512 * blocks {
            return;
        }
        let live = state
            .live
            .each_ref()
            .map(|live| live.as_flattened().iter().map(|word| word.count_ones() as usize).sum::<usize>());
        let cost = (live[0] + live[1]) * self.claim.sides.len() * 4;
        if 2 * (live[0].div_ceil(512) + live[1].div_ceil(512)) <= blocks && self.work - state.since > cost {
            let views = [0, 1].map(|class| {
                View::new(self.claim, self.views[state.views - 1][class].list(&state.live[class]))
            });
            (state.live, state.views, state.since) =
                (views.each_ref().map(View::all), state.views + 1, self.work);
            self.views.push(views);
        }
    }

    #[inline(always)]
    fn weight(&self, class: usize) -> u64 {
        let state = &self.states[self.depth];
        self.views[state.views - 1][class].weight(&state.live[class])
    }

    /// The live weight of `class` on which `literal` is true.
    #[inline(always)]
    fn weight_with(&mut self, class: usize, literal: usize) -> u64 {
        let state = &self.states[self.depth];
        self.views[state.views - 1][class].weight_with(self.claim, &state.live[class], literal)
    }

    /// Whether the conjunction cannot have `literal`, nor a later one of a nested side, which implies it.
    #[inline(always)]
    fn impossible(&mut self, chain: usize, literal: usize) -> bool {
        literal >= self.first_banned[chain] || self.claim.too_little(self.weight_with(1, literal))
    }

    /// Whether no part of the live rows is above the bound.
    #[inline(always)]
    pub fn light(&self) -> bool {
        let positive = self.weight(1);
        self.claim.too_little(positive)
            || self.claim.counts_errors() && positive + self.weight(0) <= self.claim.bound
    }

    /// Whether `row` is covered and is alone too much.
    #[inline(always)]
    fn stuck(&mut self, row: usize) -> bool {
        let claim = self.claim;
        if claim.tolerance != Tolerance::NONE || claim.table.labels().get(row) != Some(&Class(0)) {
            return false;
        }
        for side in &claim.sides {
            let own = side.own(row);
            // Rounder thresholds before the row's own are tried first, since their rows are likely known.
            let mut round = if side.nested { side.literals.len().ilog2() & !1 } else { 0 };
            let start = side.chain(own);
            while own < self.first_banned[start]
                && !self.impossible(start, start + ((own - start) >> round << round))
            {
                let Some(finer) = round.checked_sub(2) else { return false };
                round = finer;
            }
        }
        true
    }

    /// Whether the rows of class 0 that every possible literal leaves are too much.
    #[inline(always)]
    fn too_many_errors(&mut self) -> Result<bool> {
        let (claim, views) = (self.claim, self.states[self.depth].views);
        let mut covered = self.states[self.depth].live[0].clone();
        for side in &claim.sides {
            let mut candidates = side.literals.clone();
            if side.nested {
                // Only the last possible literal matters. What is past `end` is impossible.
                let (mut start, mut end) = (candidates.start, candidates.end);
                while start < end {
                    let middle = start.midpoint(end);
                    if self.impossible(side.chain(middle), middle) {
                        end = middle
                    } else {
                        start = middle + 1
                    }
                }
                candidates = end.saturating_sub(1).max(candidates.start)..end;
            }
            for literal in candidates {
                if !self.impossible(side.chain(literal), literal) {
                    self.views[views - 1][0].restrict(claim, &mut covered, literal);
                }
                self.spend(1)?;
            }
        }
        Ok(claim.too_much(self.weight(1), self.views[views - 1][0].weight(&covered)))
    }

    /// Whether `literal` is banned, though the conjunction must have it.
    #[inline(always)]
    fn repeated(&mut self, literal: usize) -> Result<bool> {
        self.claim.require_literal(literal)?;
        let mut counted = usize::from(!self.claim.counts_errors())..2;
        Ok(literal >= self.first_banned[self.claim.side(literal).chain(literal)]
            && counted.all(|class| self.weight_with(class, literal) == self.weight(class)))
    }
}

impl Visitor for Replay<'_> {
    #[inline(always)]
    fn first_branch(&mut self, decision: Decision) -> Result<()> {
        self.depth += 1;
        if self.states.len() == self.depth {
            self.states.push(State::default());
        }
        let [saved, state] = &mut self.states[self.depth - 1..=self.depth] else { unreachable!() };
        if decision.taken
            && let Some(conflicts) = &mut saved.conflicts
        {
            // Once here, rather than in each branch.
            conflicts.update();
        }
        state.conflicts.clone_from(&saved.conflicts);
        state.live.clone_from(&saved.live);
        (state.views, state.bans, state.since) = (saved.views, saved.bans, saved.since);
        self.decide(decision)
    }

    #[inline(always)]
    fn second_branch(&mut self, decision: Decision) -> Result<()> {
        self.states[self.depth].conflicts = None;
        self.depth -= 1;
        self.restore();
        self.narrow();
        self.decide(decision)
    }

    #[inline(always)]
    fn conflicts(&mut self, need: u64) -> Result<()> {
        let (claim, state) = (self.claim, &self.states[self.depth]);
        let rows = self.views[state.views - 1][1].list(&state.live[1]);
        if claim.tolerance != Tolerance::NONE
            || rows.len() > MOST_ROWS
            || need.saturating_sub(1) > self.claim.bound
        {
            return Err(Error::rejected("conflicts cannot be tracked where the proof says"));
        }
        let (mut negatives, weight) = (claim.table.rows_of(Class(0)).ones().collect_vec(), self.weight(1));
        // For each literal asked about, the weight that it leaves, unless it is banned.
        let mut leaves = FxHashMap::default();
        for side in &claim.sides {
            claim.control.proceed()?;
            for own in negatives.iter().map(|&row| side.own(row)).sorted_unstable().dedup() {
                if own < self.first_banned[side.chain(own)] {
                    leaves.insert(own, self.weight_with(1, own));
                }
            }
            // A clause with a literal that is true on all live rows gives no conflict among them.
            if side.literals.clone().any(|literal| leaves.get(&literal) == Some(&weight)) {
                negatives.retain(|&row| leaves.get(&side.own(row)) != Some(&weight));
            }
        }
        let numbers = leaves
            .iter()
            .filter(|&(_, &left)| left >= need)
            .map(|(&literal, _)| literal)
            .sorted_unstable()
            .collect_vec();
        let (mut clauses, mut excluded) = (vec![Vec::new(); negatives.len()], Vec::new());
        for (at, &literal) in numbers.iter().enumerate() {
            claim.control.proceed()?;
            let side = claim.side(literal);
            excluded.push(rows.iter().positions(|&row| side.excludes(literal, row)).collect());
            negatives
                .iter()
                .positions(|&row| side.own(row) == literal)
                .for_each(|clause| clauses[clause].push(at));
        }
        self.states[self.depth].conflicts = Some(Conflicts::new(claim, rows, numbers, excluded, clauses)?);
        self.sort()
    }

    #[inline(always)]
    fn sort(&mut self) -> Result<()> {
        let conflicts = self.states[self.depth].conflicts.as_mut();
        let conflicts =
            conflicts.ok_or_else(|| Error::rejected("the proof sorts rows before it tracks conflicts"))?;
        *conflicts = conflicts.sorted(self.claim)?;
        self.spend(1000)
    }

    #[inline(always)]
    fn leaf(&mut self, leaf: Leaf) -> Result<()> {
        let holds = match leaf {
            Leaf::Later => true,
            Leaf::Light => self.light(),
            Leaf::Errors => self.too_many_errors()?,
            Leaf::Colours => {
                self.spend(100)?;
                match &mut self.states[self.depth].conflicts {
                    Some(conflicts) => conflicts.colours_within(self.claim.bound),
                    None => false,
                }
            }
            Leaf::Repeated { literal } => self.repeated(literal)?,
            Leaf::Stuck { row } => self.spend(self.claim.sides.len()).map(|()| self.stuck(row))?,
        };
        if holds {
            Ok(())
        } else {
            Err(Error::rejected(format!("a leaf of the proof does not hold: {leaf:?}")))
        }
    }
}
