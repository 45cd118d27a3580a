//! One solver with its proof and its supply of variables.

use std::cell::RefMut;

use rustsat::{
    OutOfMemory,
    encodings::{self, cert},
    instances::{BasicVarManager, ManageVars},
    types::Clause,
};

use super::{
    backend::{Effort, Reply, Shared, Solver},
    proof::{Id, Proof, Writer},
};
use crate::model::{Lit, Var};

/// Where encodings put their clauses.
pub(super) struct Session<'a> {
    pub solver: &'a mut dyn Solver<Id>,
    proof: Shared<Proof>,
    variables: BasicVarManager,
}

/// The result of a call, with any core already in the proof.
pub(super) enum Call {
    Satisfiable,
    /// One of these literals, the negated assumptions, is true.
    Core(Vec<Lit>, Id),
    Unknown,
}

impl<'a> Session<'a> {
    pub(super) fn new(solver: &'a mut dyn Solver<Id>, proof: Shared<Proof>, variables: u32) -> Self {
        Self { solver, proof, variables: BasicVarManager::from_next_free(Var::new(variables)) }
    }

    pub(super) fn proof(&self) -> RefMut<'_, Proof> {
        self.proof.borrow_mut()
    }

    pub(super) fn fresh(&mut self) -> Lit {
        self.variables.new_lit()
    }

    pub(super) fn variables(&self) -> u32 {
        self.variables.n_used()
    }

    pub(super) fn reserve(&mut self, variables: u32) {
        self.variables.increase_next_free(Var::new(variables));
    }

    /// Adds a clause that follows by unit propagation on `hints`.
    pub(super) fn add_implied(&mut self, clause: &[Lit], hints: &[Id]) {
        let id = self.proof().implied(clause, hints);
        self.solver.add(clause, id);
    }

    pub(super) fn solve(&mut self, assumptions: &[Lit], effort: Effort) -> Call {
        match self.solver.solve(assumptions, effort) {
            Reply::Satisfiable => Call::Satisfiable,
            Reply::Unknown => Call::Unknown,
            Reply::Core(failed) => {
                let core: Vec<Lit> = failed.into_iter().map(|lit| !lit).collect();
                let id = self.proof().implied(&core, &[]);
                Call::Core(core, id)
            }
        }
    }

    /// Runs one of rustsat's encoders, which logs to the writer if there is one, and adds its clauses.
    pub(super) fn encode(
        &mut self,
        encoder: impl FnOnce(&mut Clauses, &mut BasicVarManager, Option<&mut Writer>) -> bool,
    ) {
        let mut clauses = Clauses::default();
        let done = encoder(&mut clauses, &mut self.variables, self.proof.borrow_mut().writer.as_mut());
        assert!(done, "neither the collector nor the writer can fail");
        clauses.0.into_iter().for_each(|(clause, id)| self.solver.add(clause.as_ref(), id));
    }
}

#[derive(Default)]
pub(super) struct Clauses(Vec<(Clause, Id)>);

impl encodings::CollectClauses for Clauses {
    fn n_clauses(&self) -> usize {
        self.0.len()
    }

    fn extend_clauses<I: IntoIterator<Item = Clause>>(&mut self, clauses: I) -> Result<(), OutOfMemory> {
        cert::CollectClauses::extend_cert_clauses(
            self,
            clauses.into_iter().map(|clause| (clause, Id::default())),
        )
    }
}

impl cert::CollectClauses for Clauses {
    fn extend_cert_clauses<I: IntoIterator<Item = (Clause, Id)>>(
        &mut self,
        clauses: I,
    ) -> Result<(), OutOfMemory> {
        self.0.extend(clauses);
        Ok(())
    }
}
