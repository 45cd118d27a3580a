//! Varisat as a back end. It has no call to stop it, but gives up when its proof writer fails.

use std::io::{self, Write};

use rustc_hash::FxHashMap;
use varisat::{
    ExtendFormula, ProofFormat,
    checker::{CheckedProofStep, CheckerData, ProofProcessor},
};
use varisat_internal_proof::{ProofStep, binary_format::Parser};

use super::backend::{Brake, ClauseLog, Effort, Reply, Shared, Solver};
use crate::{encode::Model, model::Lit};

fn theirs(lits: &[Lit]) -> Vec<varisat::Lit> {
    lits.iter().map(|lit| varisat::Lit::from_index(lit.vidx(), lit.is_pos())).collect()
}

fn ours(lits: &[varisat::Lit]) -> Vec<Lit> {
    lits.iter().map(|lit| Lit::new(lit.index() as u32, lit.is_negative())).collect()
}

pub(super) struct Varisat<'a> {
    solver: varisat::Solver<'a>,
    stopped: bool,
}

impl<'a> Varisat<'a> {
    /// A solver whose learned clauses go to `log` without hints.
    pub(super) fn new<L: ClauseLog>(log: Option<Shared<L>>, conflicts: Option<u64>, brake: Brake) -> Self {
        let mut solver = varisat::Solver::new();
        let conflicts = conflicts.unwrap_or(u64::MAX);
        let steps = Steps {
            log,
            brake,
            conflicts,
            unread: Vec::new(),
            parser: Parser::default(),
            ids: FxHashMap::default(),
        };
        solver.write_proof(steps, ProofFormat::Varisat);
        Self { solver, stopped: false }
    }

    /// Also logs with hints. They come from Varisat's own checker, which panics on the solver's rare
    /// wrong cores, so this is only for solving without assumptions.
    pub(super) fn with_hints<L: ClauseLog>(mut self, hinted: &'a mut Hinted<L>) -> Self {
        self.solver.add_proof_processor(hinted);
        self
    }

    fn run(&mut self, assumptions: &[Lit]) -> Option<bool> {
        if self.stopped {
            return None;
        }
        self.solver.assume(&theirs(assumptions));
        let answer = self.solver.solve().ok();
        self.stopped = answer.is_none();
        answer
    }
}

impl<Id> Solver<Id> for Varisat<'_> {
    fn add(&mut self, clause: &[Lit], _: Id) {
        self.solver.add_clause(&theirs(clause));
    }

    fn prefer(&mut self, _: Lit) {}

    fn solve(&mut self, assumptions: &[Lit], effort: Effort) -> Reply {
        match (effort == Effort::Full).then(|| self.run(assumptions)).flatten() {
            None => return Reply::Unknown,
            Some(true) => return Reply::Satisfiable,
            Some(false) => {}
        }
        // `failed_core` is now and then satisfiable, so a core counts only once it is refuted itself.
        let mut suspect = ours(self.solver.failed_core().unwrap_or_default());
        suspect.sort_unstable();
        let core = assumptions.iter().copied().filter(|lit| suspect.binary_search(lit).is_ok()).collect();
        let refuted = [core, assumptions.to_vec()].into_iter().find(|core| self.run(core) == Some(false));
        refuted.map_or(Reply::Unknown, Reply::Core)
    }

    fn model(&mut self, variables: u32) -> Model {
        let mut values = vec![false; variables as usize];
        for lit in
            self.solver.model().unwrap_or_default().iter().filter(|lit| lit.index() < variables as usize)
        {
            values[lit.index()] = lit.is_positive();
        }
        Model(values)
    }
}

/// Reads Varisat's own proof format as it is written.
struct Steps<L: ClauseLog> {
    log: Option<Shared<L>>,
    brake: Brake,
    conflicts: u64,
    unread: Vec<u8>,
    parser: Parser,
    ids: FxHashMap<Vec<Lit>, L::Id>,
}

impl<L: ClauseLog> Write for Steps<L> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.unread.extend_from_slice(bytes);
        let mut rest = self.unread.as_slice();
        let mut left = rest.len();
        while let Ok(step) = self.parser.parse_step(&mut rest) {
            left = rest.len();
            self.conflicts = self.conflicts.saturating_sub(matches!(step, ProofStep::AtClause { .. }).into());
            let Some(mut log) = self.log.as_ref().map(|log| log.borrow_mut()) else { continue };
            match step {
                ProofStep::AtClause { clause, redundant, .. } => {
                    let id = log.derive(&ours(clause), &mut std::iter::empty());
                    if redundant {
                        self.ids.insert(itertools::sorted(ours(clause)).collect(), id);
                    }
                }
                ProofStep::UnitClauses { units } => {
                    units.iter().for_each(|unit| _ = log.derive(&ours(&[unit.0]), &mut std::iter::empty()));
                }
                ProofStep::DeleteClause { clause, .. } => {
                    self.ids
                        .remove(&itertools::sorted(ours(clause)).collect::<Vec<_>>())
                        .into_iter()
                        .for_each(|id| log.forget(id));
                }
                _ => {}
            }
        }
        self.unread.drain(..self.unread.len() - left);
        self.flush().map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        if self.conflicts == 0 || self.brake.pulled() { Err(io::Error::other("stopped")) } else { Ok(()) }
    }
}

/// Passes checked steps to a log, with their hints.
pub(super) struct Hinted<L: ClauseLog> {
    log: Shared<L>,
    /// The proof's names for the clauses still to be added, in order.
    originals: std::vec::IntoIter<L::Id>,
    ids: FxHashMap<u64, L::Id>,
}

impl<L: ClauseLog> Hinted<L> {
    pub(super) fn new(log: Shared<L>, originals: Vec<L::Id>) -> Self {
        Self { log, originals: originals.into_iter(), ids: FxHashMap::default() }
    }
}

impl<L: ClauseLog> ProofProcessor for Hinted<L> {
    fn process_step(&mut self, step: &CheckedProofStep, _: CheckerData) -> anyhow::Result<()> {
        use CheckedProofStep as Step;
        match *step {
            Step::AddClause { id, .. }
            | Step::DuplicatedClause { id, .. }
            | Step::TautologicalClause { id, .. } => {
                self.ids.extend(self.originals.next().map(|name| (id, name)));
            }
            Step::AtClause { id, clause, propagations, .. } => {
                let mut hints = propagations.iter().filter_map(|id| self.ids.get(id).copied());
                let name = self.log.borrow_mut().derive(&ours(clause), &mut hints);
                self.ids.insert(id, name);
            }
            Step::DeleteClause { id, .. } | Step::DeleteAtClause { id, keep_as_redundant: false, .. } => {
                self.ids.remove(&id).into_iter().for_each(|name| self.log.borrow_mut().forget(name));
            }
            _ => {}
        }
        Ok(())
    }
}
