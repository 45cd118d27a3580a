//! Formulas in conjunctive normal form.

pub use rustsat::types::{Lit, Var};

/// Clauses stored end to end, exactly as given: repeated literals and tautologies stay.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Cnf {
    variables: u32,
    literals: Vec<Lit>,
    ends: Vec<usize>,
}

impl Cnf {
    /// A formula over `variables` variables, with no clauses yet.
    pub fn new(variables: u32) -> Self {
        Self { variables, ..Self::default() }
    }

    /// Adds a clause, and any variables that it needs.
    pub fn add(&mut self, clause: impl IntoIterator<Item = Lit>) {
        for lit in clause {
            self.variables = self.variables.max(lit.vidx32() + 1);
            self.literals.push(lit);
        }
        self.ends.push(self.literals.len());
    }

    /// The positive literal of a new variable.
    pub fn fresh(&mut self) -> Lit {
        self.variables += 1;
        Lit::positive(self.variables - 1)
    }

    /// The number of variables, used or not.
    pub fn variables(&self) -> u32 {
        self.variables
    }

    /// The variables that some clause uses, in order.
    pub fn used_variables(&self) -> Vec<Var> {
        let mut used = fixedbitset::FixedBitSet::with_capacity(self.variables as usize);
        self.literals.iter().for_each(|lit| used.insert(lit.vidx()));
        used.ones().map(|var| Var::new(var as u32)).collect()
    }

    /// The number of clauses.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    /// Whether there are no clauses.
    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// The number of literals in all clauses.
    pub fn size(&self) -> usize {
        self.literals.len()
    }

    /// The clause at `index`.
    pub fn clause(&self, index: usize) -> &[Lit] {
        &self.literals[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    /// The clauses in order.
    pub fn clauses(&self) -> impl ExactSizeIterator<Item = &[Lit]> + Clone {
        (0..self.len()).map(|index| self.clause(index))
    }
}

/// Whether a formula has a model.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Decision {
    /// The true literals of a model, in order, on the variables that the clauses use.
    Satisfiable(Vec<Lit>),
    /// There is none.
    Unsatisfiable,
    /// The run was stopped.
    Unknown,
}

/// A literal for each of `variables` variables: as in `model`, which is in order, or else false.
pub fn whole_model(model: &[Lit], variables: u32) -> impl Iterator<Item = Lit> {
    let mut given = model.iter().copied().peekable();
    (0..variables).map(move |var| given.next_if(|lit| lit.vidx32() == var).unwrap_or(Lit::negative(var)))
}
