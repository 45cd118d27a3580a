//! Solving one CNF formula, with an LRAT proof on request.

use std::{
    fs::File,
    io::{BufWriter, Write},
    rc::Rc,
};

use rustc_hash::FxHashMap;

use super::{
    backend::{Backend, Brake, ClauseLog, Effort, Reply, Shared, Solver, Unfailing},
    varisat::{Hinted, Varisat},
};
use crate::model::{Cnf, Control, Decision, Lit, Result, Var};

/// Solves `cnf`. If it is unsatisfiable, `proof` then holds a refutation in text LRAT.
pub fn decide(cnf: &Cnf, backend: Backend, control: &Control, proof: Option<File>) -> Result<Decision> {
    // Solvers allocate for every variable up to the largest, so unused ones are left out.
    let variables = cnf.used_variables();
    let dense: FxHashMap<Var, u32> = variables.iter().copied().zip(0..).collect();
    let control = control.child();
    let (out, error) = proof.map(|file| Unfailing::new(file, &control)).unzip();
    let log = out.map(|out| {
        let (variables, last) = (variables.clone(), cnf.len() as u64);
        Shared::new(
            Lrat { out: BufWriter::with_capacity(1 << 16, out), variables, last, refuted: false }.into(),
        )
    });
    let mut hinted = log.as_ref().map(|log| Hinted::new(Rc::clone(log), (1..=cnf.len() as u64).collect()));
    let mut solver: Box<dyn Solver<u64>> = match (backend, &mut hinted) {
        (Backend::Varisat, Some(hinted)) => {
            Box::new(Varisat::new::<Lrat>(None, None, Brake::new(&control)).with_hints(hinted))
        }
        _ => backend.solver(log.clone(), None, &control),
    };
    for (clause, id) in cnf.clauses().zip(1..) {
        if id % 4096 == 0 && control.stopped() {
            return Ok(Decision::Unknown);
        }
        solver
            .add(&clause.iter().map(|lit| Lit::new(dense[&lit.var()], lit.is_neg())).collect::<Vec<_>>(), id);
    }
    let decision = match solver.solve(&[], Effort::Full) {
        Reply::Satisfiable => {
            let values = solver.model(variables.len() as u32).0;
            Decision::Satisfiable(variables.iter().zip(values).map(|(var, value)| var.lit(!value)).collect())
        }
        Reply::Core(_) => Decision::Unsatisfiable,
        Reply::Unknown => Decision::Unknown,
    };
    drop(solver);
    if let Some(log) = log {
        let mut log = log.borrow_mut();
        if let Some(empty) = cnf.clauses().position(<[Lit]>::is_empty) {
            log.derive(&[], &mut [empty as u64 + 1].into_iter());
        }
        log.out.flush()?;
    }
    error.and_then(|error| error.take()).map_or(Ok(decision), |error| Err(error.into()))
}

struct Lrat {
    out: BufWriter<Unfailing<File>>,
    /// The file's variable for each of the solver's.
    variables: Vec<Var>,
    last: u64,
    refuted: bool,
}

impl Lrat {
    fn word(&mut self, number: impl itoa::Integer, end: &[u8]) {
        // The writer underneath keeps any error.
        _ = self
            .out
            .write_all(itoa::Buffer::new().format(number).as_bytes())
            .and_then(|()| self.out.write_all(end));
    }
}

impl ClauseLog for Lrat {
    type Id = u64;

    fn derive(&mut self, clause: &[Lit], hints: &mut dyn Iterator<Item = u64>) -> u64 {
        if !self.refuted {
            self.last += 1;
            self.word(self.last, b" ");
            clause
                .iter()
                .for_each(|lit| self.word(self.variables[lit.vidx()].lit(lit.is_neg()).to_ipasir(), b" "));
            self.word(0, b" ");
            hints.for_each(|id| self.word(id, b" "));
            self.word(0, b"\n");
            self.refuted = clause.is_empty();
        }
        self.last
    }

    fn forget(&mut self, id: u64) {
        if !self.refuted {
            self.word(self.last, b" d ");
            self.word(id, b" 0\n");
        }
    }
}
