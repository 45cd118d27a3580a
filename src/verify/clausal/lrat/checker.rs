//! The rules of LRAT, for one step at a time.

use super::{index::Span, store::Store};
use crate::{
    formats::dimacs::Step,
    model::{Control, Error, Lit, Result},
    verify::clausal::Rule,
};

/// What a literal that is not false weighs, besides its own code.
const OPEN: u64 = 1 << 32;
/// A batch of hints no longer than this is checked too soon to look for a stop on the way.
const LONG: usize = 500;
/// The literals of the first variable. Adding to them is inlined, which `Lit::new` is not.
const FIRST: [Lit; 2] = [Lit::positive(0), Lit::negative(0)];

#[derive(Clone, Default)]
pub(super) struct Checker {
    store: Store,
    assignment: Assignment,
    /// The clauses that the current hints name.
    hinted: Vec<Span>,
}

impl Checker {
    pub fn make_room(&mut self, literals: usize) {
        let weights = &mut self.assignment.weights;
        weights.extend((weights.len()..literals).map(|code| OPEN + code as u64));
    }

    pub fn bytes(&self) -> usize {
        self.store.bytes() + 8 * self.assignment.weights.len()
    }

    /// Stores `clause` with each literal once.
    pub fn add(&mut self, id: i64, clause: &[Lit]) -> Result<()> {
        clause.iter().for_each(|&lit| self.assignment.falsify(lit));
        let added = self.store.add(id, &self.assignment.falsified);
        self.assignment.undo(0);
        added
    }

    /// Changes the live clauses as `step` says. Deleting a clause that is not there does no harm.
    pub fn apply(&mut self, step: Step) -> Result<()> {
        if !step.deletes {
            return self.add(step.id, step.clause);
        }
        step.ids.iter().for_each(|&id| self.store.delete(id));
        Ok(())
    }

    /// The rule by which `step` may add its clause.
    pub fn justify(&mut self, step: Step, control: &Control) -> Result<Rule> {
        if self.store.find(step.id).is_some() {
            return Err(Error::rejected(format!("there is a clause {} already", step.id)));
        }
        let is_tautology = self.assignment.assume_false(step.clause.iter().copied());
        let rule = if is_tautology || self.follow(step.ids, control)? {
            Rule::Rup
        } else {
            self.check_resolvents(step, control)?;
            Rule::Rat
        };
        self.assignment.undo(0);
        Ok(rule)
    }

    /// Propagates the hints before the first negative one, and says whether they reach a conflict.
    fn follow(&mut self, hints: &[i64], control: &Control) -> Result<bool> {
        // Looking all up first lets their cache misses overlap. No clause has a negative number.
        self.hinted.clear();
        for &id in hints {
            let Some(span) = self.store.find(id) else { break };
            self.hinted.push(span);
        }
        for (&span, id) in self.hinted.iter().zip(hints) {
            let clause = self.store.clause(span);
            if clause.len() > LONG {
                control.proceed()?;
            }
            match self.assignment.weigh(clause) {
                0 => return Ok(true),
                weight if weight < 2 * OPEN => {
                    self.assignment.falsify(!(FIRST[weight as usize & 1] + (weight as u32 >> 1)));
                }
                _ => return Err(Error::rejected(format!("the hint {id} is neither a unit nor a conflict"))),
            }
        }
        match hints.get(self.hinted.len()) {
            Some(&id) if id > 0 => {
                Err(Error::rejected(format!("the hint {id} is deleted, or was never added")))
            }
            _ => Ok(false),
        }
    }

    /// RAT on the first literal: every live clause with its negation must give a resolvent that is
    /// true already, or that the hints after that clause's negated number refute.
    fn check_resolvents(&mut self, step: Step, control: &Control) -> Result<()> {
        let no_conflict = || Error::rejected(format!("the hints of clause {} reach no conflict", step.id));
        let &pivot = step.clause.first().ok_or_else(no_conflict)?;
        let mut groups: Vec<&[i64]> =
            step.ids.chunk_by(|_, &id| id > 0).filter(|group| group[0] < 0).collect();
        groups.sort_by_key(|group| group[0]);
        let shared = self.assignment.falsified.len();
        for (id, span) in self.store.holding(!pivot) {
            control.proceed()?;
            let others = self.store.clause(span).iter().copied().filter(|&lit| lit != !pivot);
            if !self.assignment.assume_false(others) {
                let group = groups.binary_search_by_key(&-id, |group| group[0]);
                if !self.follow(group.map_or(&[], |at| &groups[at][1..]), control)? {
                    let rat =
                        format!("the hints do not refute the resolvent of clauses {} and {id}", step.id);
                    return Err(if groups.is_empty() { no_conflict() } else { Error::rejected(rat) });
                }
            }
            self.assignment.undo(shared);
        }
        Ok(())
    }
}

/// A set of false literals, kept so that one sum with no branch tells what a clause does under it.
#[derive(Clone, Default)]
struct Assignment {
    /// By literal: 0 if it is false, and otherwise `OPEN` plus its code.
    weights: Vec<u64>,
    falsified: Vec<Lit>,
}

impl Assignment {
    /// 0 for a conflict, `OPEN` plus the literal for a unit, and at least twice `OPEN` otherwise.
    /// The readers' limits keep clauses far too short to overflow this.
    #[inline]
    fn weigh(&self, clause: &[Lit]) -> u64 {
        clause.iter().map(|lit| self.weights[lit.lidx()]).sum()
    }

    #[inline]
    fn falsify(&mut self, lit: Lit) {
        if std::mem::take(&mut self.weights[lit.lidx()]) != 0 {
            self.falsified.push(lit);
        }
    }

    /// Makes `lits` false, or returns true on meeting one that is true.
    fn assume_false(&mut self, mut lits: impl Iterator<Item = Lit>) -> bool {
        lits.any(|lit| {
            self.falsify(lit);
            self.weights[(!lit).lidx()] == 0
        })
    }

    fn undo(&mut self, keep: usize) {
        self.falsified.drain(keep..).for_each(|lit| self.weights[lit.lidx()] = OPEN + lit.lidx() as u64);
    }
}
