//! The gap from random CSPs to conjunctions.

use serde::{Deserialize, Serialize};

use super::{ExplainAnswer, ExplainOptions, ExplainProblem, Prover};
use crate::{
    encode,
    model::{Amount, Csp, Decision, Error, Result, Status},
    reductions::conjunction::{gap_is_open, mu_rows, table, witness},
};

/// How to reduce a CSP and judge its table.
#[derive(Clone, Debug, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GapConjunctionOptions {
    /// The seed of algorithm A′
    #[arg(long, value_name = "S", default_value_t = 0)]
    pub seed: u64,
    /// Ask for the coverage that a satisfiable CSP reaches with this probability
    #[arg(long, value_name = "C", default_value = "0.99")]
    pub confidence: Amount,
    /// Ask for this share of the rows instead
    #[arg(long, value_name = "M", conflicts_with = "confidence")]
    pub mu: Option<Amount>,
    /// Allow this share of the covered rows to be labelled 0
    #[arg(long, value_name = "E", default_value = "0")]
    pub epsilon: Amount,
}

impl Default for GapConjunctionOptions {
    fn default() -> Self {
        Self { seed: 0, confidence: Amount::new(99, 100), mu: None, epsilon: Amount::default() }
    }
}

/// The answer for a CSP.
#[derive(Clone, Debug)]
pub struct GapConjunctionAnswer {
    /// Whether some conjunction covers `mu_rows` rows; `None` if the run was stopped before that was known.
    pub explainable: Option<bool>,
    /// Whether the CSP itself is satisfiable, proved separately.
    pub satisfiable: Option<bool>,
    /// The rows that an explanation must cover, at least 1.
    pub mu_rows: u64,
    /// False if the instance is too small: chance alone would explain a random CSP's table.
    pub gap_open: bool,
    /// The rows that Claim 9's witness covers, if the CSP is satisfiable.
    pub witness_rows: Option<u64>,
    /// The best conjunction, and the table.
    pub explanation: ExplainAnswer,
}

impl GapConjunctionAnswer {
    /// Whether nothing was cut short.
    pub fn finished(&self) -> bool {
        self.satisfiable.is_some() && self.explanation.outcome.status == Status::Optimal
    }
}

/// Solves or checks the gap for a CSP on bits.
pub fn gap_conjunction(
    csp: &Csp,
    options: &GapConjunctionOptions,
    prover: &mut dyn Prover,
) -> Result<GapConjunctionAnswer> {
    if csp.predicate.symbols() != 2 {
        return Err(Error::invalid(
            "the gap is certified for CSPs on bits; for others, explain the reduced table",
        ));
    }
    let table = table(csp, options.seed)?;
    let problem = ExplainProblem::new(
        &table,
        &ExplainOptions { epsilon: options.epsilon.clone(), ..ExplainOptions::default() },
    )?;
    let mu_rows = match &options.mu {
        Some(mu) => mu.share("--mu").map(|_| mu.ceil_of(table.total_weight()))?,
        None => mu_rows(csp, options.confidence.share("--confidence")?),
    }
    .max(1);

    let (satisfiable, planted) = match prover.decide("csp", &encode::csp::clauses(csp)?)? {
        Decision::Satisfiable(model) => {
            let mut assignment = vec![0; csp.variables as usize];
            model.iter().filter(|lit| lit.is_pos()).for_each(|lit| assignment[lit.vidx()] = 1);
            (Some(true), Some(witness(csp, &assignment)))
        }
        Decision::Unsatisfiable => (Some(false), None),
        Decision::Unknown => (None, None),
    };
    let coverage = planted.as_ref().map(|planted| planted.coverage(&table));
    if coverage.is_some_and(|coverage| coverage.negative > 0) {
        return Err(Error::Internal("the witness of a satisfying assignment covers a row labelled 0".into()));
    }

    let found = prover.conjunction(&problem)?;
    let mut explanation = problem.clone().conclude(found.best, found.bound)?;
    let witness_rows = coverage.map(|coverage| coverage.positive);
    if witness_rows > explanation.outcome.value {
        explanation = problem.conclude(planted, found.bound)?;
    }
    let reaches = |rows: Option<u64>| rows >= Some(mu_rows);
    let explainable =
        Some(reaches(explanation.outcome.lower)).filter(|&sure| sure == reaches(explanation.outcome.upper));
    let gap_open = gap_is_open(table.columns().len(), mu_rows, options.epsilon.floor_of(mu_rows));
    Ok(GapConjunctionAnswer { explainable, satisfiable, mu_rows, gap_open, witness_rows, explanation })
}
