//! CaDiCaL as a back end.

use std::{cell::Cell, rc::Rc};

use cadical_sys::{CaDiCal, ProofTracer, Status, Terminator};
use rustc_hash::FxHashMap;

use super::backend::{Brake, ClauseLog, Effort, Reply, Shared, Solver};
use crate::{encode::Model, model::Lit};

pub(super) struct Cadical<Id> {
    solver: CaDiCal,
    /// The proof's name for the clause being added.
    adding: Rc<Cell<Option<Id>>>,
    conflicts: Option<u64>,
    brake: Shared<Brake>,
    buffer: Vec<i32>,
}

impl<Id: Copy + 'static> Cadical<Id> {
    pub(super) fn new<L: ClauseLog<Id = Id>>(
        log: Option<Shared<L>>,
        conflicts: Option<u64>,
        brake: Brake,
    ) -> Self {
        let (mut solver, adding, brake) = (CaDiCal::new(), Rc::default(), Shared::new(brake.into()));
        // These need more than unit propagation to check, and CADICAL_* variables could turn them on.
        for option in ["factor", "block", "condition", "cover"] {
            solver.set(option, 0);
        }
        // Lucky phases cost a pass over the formula in each of thousands of calls.
        solver.set("lucky", 0);
        solver.set("ilb", 1);
        if let Some(log) = log {
            let tracer =
                Tracer { log, adding: Rc::clone(&adding), ids: FxHashMap::default(), buffer: Vec::new() };
            solver.connect_proof_tracer1(tracer, true, false);
        }
        solver.connect_terminator(Rc::clone(&brake));
        Self { solver, adding, conflicts, brake, buffer: Vec::new() }
    }
}

impl Terminator for Brake {
    fn terminated(&mut self) -> bool {
        self.pulled()
    }
}

impl<Id> Solver<Id> for Cadical<Id> {
    fn add(&mut self, clause: &[Lit], id: Id) {
        self.adding.set(Some(id));
        self.buffer.clear();
        self.buffer.extend(clause.iter().map(|lit| lit.to_ipasir()));
        self.solver.clause6(&self.buffer);
    }

    fn prefer(&mut self, lit: Lit) {
        self.solver.freeze(lit.to_ipasir());
        self.solver.phase(lit.to_ipasir());
    }

    fn solve(&mut self, assumptions: &[Lit], effort: Effort) -> Reply {
        let spent = self.solver.get_statistic_value("conflicts") as u64;
        let left = self.conflicts.map(|most| most.saturating_sub(spent));
        if left == Some(0) || self.brake.borrow_mut().pulled() {
            return Reply::Unknown;
        }
        if effort == Effort::Brief {
            self.solver.limit("decisions", 2000);
        }
        if let Some(left) = left {
            self.solver.limit("conflicts", left.try_into().unwrap_or(i32::MAX));
        }
        assumptions.iter().for_each(|lit| self.solver.assume(lit.to_ipasir()));
        match self.solver.solve() {
            Status::SATISFIABLE => Reply::Satisfiable,
            Status::UNSATISFIABLE => Reply::Core(
                assumptions.iter().copied().filter(|lit| self.solver.failed(lit.to_ipasir())).collect(),
            ),
            Status::UNKNOWN => Reply::Unknown,
        }
    }

    fn model(&mut self, variables: u32) -> Model {
        let known = self.solver.vars();
        Model((1..=variables as i32).map(|var| var <= known && self.solver.val(var) > 0).collect())
    }
}

struct Tracer<L: ClauseLog> {
    log: Shared<L>,
    adding: Rc<Cell<Option<L::Id>>>,
    /// For each of the solver's clauses, its name in the proof and whether the solver derived it.
    ids: FxHashMap<i64, (L::Id, bool)>,
    buffer: Vec<Lit>,
}

impl<L: ClauseLog> ProofTracer for Tracer<L> {
    fn add_original_clause(&mut self, id: i64, _: bool, _: &[i32], restored: bool) {
        if !restored && let Some(name) = self.adding.get() {
            self.ids.insert(id, (name, false));
        }
    }

    fn add_derived_clause(&mut self, id: i64, _: bool, _: i32, clause: &[i32], antecedents: &[i64]) {
        self.buffer.clear();
        self.buffer.extend(clause.iter().map(|&lit| Lit::new(lit.unsigned_abs() - 1, lit < 0)));
        let mut hints = antecedents.iter().filter_map(|id| Some(self.ids.get(id)?.0));
        let name = self.log.borrow_mut().derive(&self.buffer, &mut hints);
        self.ids.insert(id, (name, true));
    }

    /// Only redundant clauses go for good: the others may come back when a variable is used again.
    fn delete_clause(&mut self, id: i64, redundant: bool, _: &[i32]) {
        if redundant && let Some((name, true)) = self.ids.remove(&id) {
            self.log.borrow_mut().forget(name);
        }
    }

    fn weaken_minus(&mut self, _: i64, _: &[i32]) {}
    fn strengthen(&mut self, _: i64) {}
    fn finalize_clause(&mut self, _: i64, _: &[i32]) {}
    fn add_assumption(&mut self, _: i32) {}
    fn add_constraint(&mut self, _: &[i32]) {}
    fn reset_assumptions(&mut self) {}
    fn add_assumption_clause(&mut self, _: i64, _: &[i32], _: &[i64]) {}
    fn conclude_sat(&mut self, _: i32, _: &[i32]) {}
    fn conclude_unsat(&mut self, _: i32, _: &[i64]) {}
    fn conclude_unknown(&mut self, _: &[i32]) {}
}
