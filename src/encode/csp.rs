//! A CSP on bits as clauses over its own variables.

use crate::model::{Cnf, Csp, Lit, Result, limits};

/// Clauses that a predicate may expand to in all.
const MOST_CLAUSES: u64 = 20_000_000;

/// For each constraint, one clause against each string on which the predicate is false.
pub fn clauses(csp: &Csp) -> Result<Cnf> {
    let forbidden = csp.predicate.strings_where(false);
    limits::require("clauses for the CSP", (forbidden.len() * csp.constraints.len()) as u64, MOST_CLAUSES)?;
    let mut cnf = Cnf::new(csp.variables);
    for (constraint, string) in itertools::iproduct!(&csp.constraints, &forbidden) {
        cnf.add(
            constraint
                .iter()
                .zip(string)
                .map(|(argument, &bit)| Lit::new(argument.variable, argument.shift != bit)),
        );
    }
    Ok(cnf)
}
