//! Clauses, weight budgets and an objective.

use std::io::{self, Write};

use crate::model::{Cnf, Control, Error, Lit, Result};

/// The true literals among `terms`, which are on distinct variables, weigh at most `limit`.
#[derive(Clone, Debug, Default)]
pub struct Budget {
    /// Literals and their weights.
    pub terms: Vec<(Lit, u64)>,
    /// The most that they may weigh.
    pub limit: u64,
}

/// Minimise the weight of the true literals of `objective`, within the clauses and budgets.
#[derive(Clone, Debug, Default)]
pub struct Formula {
    /// The clauses, which also own all the variables.
    pub cnf: Cnf,
    /// Linear constraints.
    pub budgets: Vec<Budget>,
    /// Literals on distinct variables, and what each costs when true.
    pub objective: Vec<(Lit, u64)>,
}

/// What a back end holds for each literal of a clause, with its share of watches and totalizers.
const BYTES_PER_LITERAL: usize = 64;

impl Formula {
    /// The most that any assignment costs. A lower bound above this says that there is no model.
    pub fn worst_cost(&self) -> u64 {
        self.objective.iter().map(|term| term.1).sum()
    }

    /// Fails if the run is stopped, or the formula has outgrown its memory.
    pub fn proceed(&self, control: &Control) -> Result<()> {
        // A variable costs a back end about as much as four literals.
        Self::require_room(self.cnf.size() + 4 * self.cnf.variables() as usize, control)
    }

    /// Fails if the run is stopped, or a formula of so many `literals` would not fit its memory.
    pub fn require_room(literals: usize, control: &Control) -> Result<()> {
        if literals > (control.memory_limit() / BYTES_PER_LITERAL).min(1 << 30) {
            log::info!("the formula does not fit the memory limit");
            return Err(Error::Interrupted);
        }
        control.proceed()
    }

    /// The number of constraints that [`Formula::write_opb`] writes.
    pub fn constraints(&self) -> usize {
        self.cnf.len() + self.budgets.len() + 1
    }

    /// Writes, in OPB, the clauses, the budgets, and last "the cost is below `bound`".
    /// A refutation of these proves that `bound` is a lower bound.
    pub fn write_opb(&self, bound: u64, out: &mut dyn Write) -> io::Result<()> {
        let mut out = io::BufWriter::with_capacity(1 << 16, out);
        writeln!(out, "* #variable= {} #constraint= {}", self.cnf.variables(), self.constraints())?;
        let mut line = |terms: &mut dyn Iterator<Item = (Lit, u64)>, degree: i128| {
            let mut digits = itoa::Buffer::new();
            for (lit, weight) in terms {
                out.write_all(digits.format(weight).as_bytes())?;
                out.write_all(if lit.is_neg() { b" ~x" } else { b" x" })?;
                out.write_all(digits.format(lit.vidx32() + 1).as_bytes())?;
                out.write_all(b" ")?;
            }
            [">= ", digits.format(degree), " ;\n"].iter().try_for_each(|part| out.write_all(part.as_bytes()))
        };
        for clause in self.cnf.clauses() {
            line(&mut clause.iter().map(|&lit| (lit, 1)), 1)?;
        }
        let budgets = self.budgets.iter().map(|budget| (&budget.terms, i128::from(budget.limit)));
        for (terms, limit) in budgets.chain([(&self.objective, i128::from(bound) - 1)]) {
            let total: i128 = terms.iter().map(|term| i128::from(term.1)).sum();
            line(&mut terms.iter().map(|&(lit, weight)| (!lit, weight)), (total - limit).max(0))?;
        }
        out.flush()
    }
}

impl From<Cnf> for Formula {
    fn from(cnf: Cnf) -> Self {
        Self { cnf, ..Self::default() }
    }
}

/// A value for each variable. Those past its end are false.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Model(pub Vec<bool>);

impl Model {
    /// The first `variables` variables, true where `lits` has them so.
    pub fn of(lits: &[Lit], variables: u32) -> Self {
        let mut model = Self(vec![false; variables as usize]);
        lits.iter().filter(|lit| lit.vidx32() < variables).for_each(|&lit| model.set(lit, true));
        model
    }

    /// Whether `lit` is true.
    pub fn holds(&self, lit: Lit) -> bool {
        self.0.get(lit.vidx()).is_some_and(|&value| value) == lit.is_pos()
    }

    /// Makes `lit` true if `value`, else false.
    pub fn set(&mut self, lit: Lit, value: bool) {
        self.0[lit.vidx()] = value == lit.is_pos();
    }

    /// The weight of the true literals among `terms`.
    pub fn weight(&self, terms: &[(Lit, u64)]) -> u64 {
        terms.iter().filter(|term| self.holds(term.0)).map(|term| term.1).sum()
    }
}
