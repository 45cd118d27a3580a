//! Solving a CNF formula as it stands.

use std::path::Path;

use super::Solver;
use crate::{
    formats::source::Draft,
    model::{Cnf, Decision, Error, Result},
    sat,
    verify::clausal::check_model,
};

impl Solver {
    /// Whether `cnf` has a model, which is checked before it is returned. If it has none, a refutation
    /// in LRAT is written to `proof`.
    pub fn decide(&self, cnf: &Cnf, proof: Option<&Path>) -> Result<Decision> {
        let draft = proof.map(Draft::new).transpose()?;
        let decision =
            sat::decide(cnf, self.backend, &self.control, draft.as_ref().map(Draft::file).transpose()?)?;
        match (&decision, draft) {
            (Decision::Satisfiable(model), _) => {
                check_model(cnf, model).map_err(|error| Error::Internal(error.to_string()))?
            }
            (Decision::Unsatisfiable, Some(draft)) => draft.keep()?,
            _ => {}
        }
        Ok(decision)
    }
}
