//! The forward pass: records the proof up to its first conflict, and matches deletions with their clauses.

use rustc_hash::FxHashMap;

use super::propagator::{ClauseId, Code, Propagator};
use crate::{
    formats::dimacs::Batch,
    model::{Cnf, Control, Error, Lit, Result, Rng},
    verify::clausal::{ProofFormat, Reader, Renaming, require_memory, unfinished},
};

/// A clause of the formula or the proof.
struct Record {
    /// Where its literals end.
    end: usize,
    /// Its place in the proof.
    place: usize,
    /// The numbers of fixed literals and of deletions just before it came.
    fixed: u32,
    deletions: u32,
}

/// What happened up to the conflict. Clauses that were true when they came are left out: nothing needs them.
#[derive(Default)]
pub(super) struct History {
    literals: Vec<Code>,
    records: Vec<Record>,
    deleted: Vec<ClauseId>,
    /// The clauses before this one are the formula's.
    pub first_lemma: ClauseId,
    /// The clause that the fixed literals make false.
    pub conflict: ClauseId,
    pub lemmas: u64,
}

impl History {
    pub fn len(&self) -> ClauseId {
        self.records.len() as ClauseId
    }

    /// The distinct literals of a clause, in the order given.
    pub fn clause(&self, id: ClauseId) -> &[Code] {
        let start = id.checked_sub(1).map_or(0, |before| self.records[before as usize].end);
        &self.literals[start..self.records[id as usize].end]
    }

    pub fn place(&self, id: ClauseId) -> usize {
        self.records[id as usize].place
    }

    /// The number of literals fixed before a clause came.
    pub fn fixed_before(&self, id: ClauseId) -> usize {
        self.records[id as usize].fixed as usize
    }

    /// The clauses deleted between this one and the next.
    pub fn deleted_after(&self, id: ClauseId) -> &[ClauseId] {
        let end =
            self.records.get(id as usize + 1).map_or(self.deleted.len(), |next| next.deletions as usize);
        &self.deleted[self.records[id as usize].deletions as usize..end]
    }

    pub fn bytes(&self) -> usize {
        4 * (self.literals.len() + self.deleted.len()) + size_of::<Record>() * self.records.len()
    }
}

/// The history of the proof, and the state of propagation at its conflict.
pub(super) fn run(cnf: &Cnf, reader: &mut Reader, control: &Control) -> Result<(History, Propagator)> {
    let (mut pass, mut renaming, mut clause) = (Pass::default(), Renaming::new(cnf), Vec::new());
    for (index, given) in cnf.clauses().enumerate() {
        if index % 4096 == 0 {
            pass.proceed(control)?;
        }
        clause.clear();
        clause.extend(given.iter().map(|&lit| renaming.rename(lit)));
        pass.make_room(renaming.literals());
        let refuted = pass.add(&clause, 0)?;
        pass.history.first_lemma = pass.history.len();
        if refuted {
            return Ok((pass.history, pass.propagator));
        }
    }
    let mut batch = Batch::default();
    while reader.read(&mut batch)? {
        pass.proceed(control)?;
        renaming.rename_all(batch.literals_mut());
        pass.make_room(renaming.literals());
        for step in batch.steps() {
            if step.deletes {
                pass.delete(step.clause);
                continue;
            }
            pass.history.lemmas += 1;
            if pass.add(step.clause, step.place)? {
                return Ok((pass.history, pass.propagator));
            }
        }
    }
    Err(unfinished(ProofFormat::Drat, pass.history.lemmas))
}

#[derive(Default)]
struct Pass {
    history: History,
    propagator: Propagator,
    /// The latest live clause with each hash, and by clause the one before it.
    latest: FxHashMap<u64, ClauseId>,
    earlier: Vec<Option<ClauseId>>,
    /// The distinct literals of the current step, as a list and as a set.
    clause: Vec<Code>,
    in_clause: Vec<bool>,
}

impl Pass {
    fn proceed(&self, control: &Control) -> Result<()> {
        let index = 20 * self.latest.capacity() + 8 * self.earlier.len();
        require_memory(self.history.bytes() + self.propagator.bytes() + index, control)?;
        control.proceed()
    }

    fn make_room(&mut self, literals: usize) {
        self.in_clause.resize(literals, false);
        self.propagator.make_room(literals);
    }

    /// Makes `given` the current clause, and returns a hash that ignores order and repeats.
    fn load(&mut self, given: &[Lit]) -> u64 {
        self.clause.drain(..).for_each(|code| self.in_clause[code as usize] = false);
        let distinct = given.iter().filter(|lit| !std::mem::replace(&mut self.in_clause[lit.lidx()], true));
        self.clause.extend(distinct.map(|lit| lit.lidx() as Code));
        self.clause.iter().fold(0, |sum, &code| sum.wrapping_add(Rng::new(code.into()).bits()))
    }

    /// Adds a clause, and says whether propagation now meets a conflict.
    fn add(&mut self, given: &[Lit], place: usize) -> Result<bool> {
        let (hash, history) = (self.load(given), &mut self.history);
        if self.clause.iter().any(|&code| self.propagator.is_true(code) || self.in_clause[code as usize ^ 1])
        {
            return Ok(false);
        }
        if !self.propagator.has_room_for(history.len(), self.clause.len()) {
            return Err(Error::TooLarge(
                "the proof has too many clauses or literals for 32-bit indices".into(),
            ));
        }
        let (id, fixed, deletions) =
            (history.len(), self.propagator.assigned() as u32, history.deleted.len() as u32);
        history.literals.extend(&self.clause);
        history.records.push(Record { end: history.literals.len(), place, fixed, deletions });
        self.earlier.push(self.latest.insert(hash, id));
        let conflict = self.propagator.add(id, &self.clause);
        history.conflict = conflict.unwrap_or_default();
        Ok(conflict.is_some())
    }

    /// Deletes one copy of a clause. If there is none, the formula only stays stronger.
    fn delete(&mut self, given: &[Lit]) {
        let hash = self.load(given);
        let Some(&id) = self.latest.get(&hash) else { return };
        let stored = self.history.clause(id);
        if stored.len() == self.clause.len() && stored.iter().all(|&code| self.in_clause[code as usize]) {
            match self.earlier[id as usize] {
                Some(earlier) => self.latest.insert(hash, earlier),
                None => self.latest.remove(&hash),
            };
            self.history.deleted.push(id);
            self.propagator.detach(id);
        }
    }
}
