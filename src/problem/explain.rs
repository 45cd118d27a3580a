//! The conjunction that best explains a label or a query.

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::Prover;
use crate::{
    formats::query,
    model::{
        Amount, Class, Column, ColumnKind, Conjunction, Coverage, Cut, Error, Literal, Outcome, Result,
        RowSet, Status, Table, Test, Tolerance, canonical,
    },
};

/// What is to be explained, and how well. The default is label 1, with no error.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ExplainOptions {
    /// The label to explain [default: 1, yes or true]
    #[arg(long, value_name = "VALUE", conflicts_with = "query", allow_negative_numbers = true)]
    pub positive: Option<String>,
    /// Explain this formula over 0/1 columns instead of a label: names with ! & | ^ and parentheses
    #[arg(long, value_name = "FORMULA")]
    pub query: Option<String>,
    /// The only columns that the conjunction may test [default: all but the query's]
    #[arg(long, value_name = "COLS", value_delimiter = ',')]
    pub alphabet: Vec<String>,
    /// Allow this share of the covered rows to have another label
    #[arg(long, value_name = "E", default_value = "0")]
    pub epsilon: Amount,
    /// Only ask whether this share of all rows can be covered
    #[arg(long, value_name = "M")]
    pub mu: Option<Amount>,
    /// Take --epsilon as a share of all rows, and count only the rows with the label
    #[arg(long)]
    pub reliable: bool,
}

/// A two-class table whose class 1 is to be explained.
#[derive(Clone, Debug)]
pub struct ExplainProblem {
    /// The rows that weigh something, and the columns that may be tested.
    pub table: Table,
    /// The error allowed.
    pub tolerance: Tolerance,
    /// If set, the only question is whether this value, at least 1, is reached.
    pub target: Option<u64>,
}

/// The answer to an [`ExplainProblem`].
#[derive(Clone, Debug)]
pub struct ExplainAnswer {
    /// The question.
    pub problem: ExplainProblem,
    /// The conjunction, with no needless literal. A value of 0 with no witness is the always-false rule.
    pub outcome: Outcome<Conjunction>,
    /// What the witness covers.
    pub coverage: Coverage,
}

impl ExplainProblem {
    /// Works out the rows to explain and the columns to do it with.
    pub fn new(table: &Table, options: &ExplainOptions) -> Result<Self> {
        let query = options.query.as_ref().map(|formula| query::evaluate(formula, table)).transpose()?;
        let mut allowed = vec![options.alphabet.is_empty(); table.columns().len()];
        query.iter().flat_map(|query| &query.columns).for_each(|id| allowed[id.index()] = false);
        for at in alphabet_columns(table, &options.alphabet)? {
            allowed[at] = true;
        }
        let positive =
            query.map_or_else(|| labelled(table, options.positive.as_deref()), |query| Ok(query.rows))?;
        let labels = (0..table.rows()).map(|row| Class(positive[row].into())).collect();
        let columns = if allowed.contains(&false) {
            table
                .columns()
                .iter()
                .zip(allowed)
                .filter(|column| column.1)
                .map(|column| column.0.clone())
                .collect()
        } else {
            table.columns().clone()
        };
        let table = table.relabelled(columns, vec!["0".into(), "1".into()], labels)?.weighed_rows()?;

        let (epsilon, total) = (options.epsilon.share("--epsilon")?, table.total_weight());
        let tolerance = match (u64::try_from(epsilon.numer()), u64::try_from(epsilon.denom())) {
            _ if options.reliable => Tolerance::Weight(options.epsilon.floor_of(total)),
            _ if options.epsilon.floor_of(total) == 0 => Tolerance::NONE,
            (Ok(allowed), Ok(of)) => Tolerance::Share { allowed, of },
            _ => return Err(Error::TooLarge("--epsilon has more than 19 digits".into())),
        };
        let target =
            options.mu.as_ref().map(|mu| mu.share("--mu").map(|_| mu.ceil_of(total).max(1))).transpose()?;
        Ok(Self { table, tolerance, target })
    }

    /// No conjunction has a value above this, by counting alone.
    pub fn obvious_bound(&self) -> u64 {
        let (positive, total) = (self.table.class_weights()[1], self.table.total_weight());
        match self.tolerance {
            Tolerance::Weight(_) => positive,
            Tolerance::Share { allowed, of } => {
                let most = (u128::from(positive) * u128::from(of)).checked_div((of - allowed).into());
                most.map_or(total, |most| most.min(total.into()) as u64)
            }
        }
    }

    /// Evaluates a conjunction against an upper bound.
    pub fn conclude(self, best: Option<Conjunction>, bound: u64) -> Result<ExplainAnswer> {
        if best.iter().flat_map(|best| &best.0).any(|literal| !self.table.allows(literal.test)) {
            return Err(Error::rejected("the conjunction makes a test that the table does not allow"));
        }
        let coverage = best.as_ref().map(|best| best.coverage(&self.table)).unwrap_or_default();
        let value = self
            .tolerance
            .value(coverage)
            .ok_or_else(|| Error::rejected("the conjunction makes more errors than allowed"))?;
        let upper = bound.min(self.obvious_bound());
        let status = match self.target {
            _ if value > upper => {
                return Err(Error::Internal("a conjunction was found that a bound rules out".into()));
            }
            Some(target) if value >= target => Status::Feasible,
            Some(target) if upper < target => Status::Infeasible,
            None if value == upper => Status::Optimal,
            _ => Status::Limit,
        };
        let shown = status != Status::Infeasible;
        let witness = best.filter(|_| shown && value > 0).map(|best| tidy(&self.table, &best));
        let coverage = witness.as_ref().map_or_else(Coverage::default, |_| coverage);
        let outcome = Outcome {
            status,
            value: shown.then_some(value),
            lower: Some(value),
            upper: Some(upper),
            witness,
        };
        Ok(ExplainAnswer { problem: self, outcome, coverage })
    }
}

/// Solves or checks the explanation problem for `table`.
pub fn explain(table: &Table, options: &ExplainOptions, prover: &mut dyn Prover) -> Result<ExplainAnswer> {
    let problem = ExplainProblem::new(table, options)?;
    let found = prover.conjunction(&problem)?;
    problem.conclude(found.best, found.bound)
}

/// The columns named in a comma-separated list. A name such as `z(1,2)` spans several of its items.
fn alphabet_columns(table: &Table, mut items: &[String]) -> Result<Vec<usize>> {
    let find = |name: &str| {
        let names = || table.columns().iter().map(Column::name);
        names()
            .position(|own| own == name)
            .or_else(|| names().positions(|own| own.eq_ignore_ascii_case(name)).exactly_one().ok())
    };
    let mut found = Vec::new();
    while let Some(first) = items.first() {
        let named = (1..=items.len()).find_map(|count| Some((find(items[..count].join(",").trim())?, count)));
        let (at, count) = named.ok_or_else(|| {
            Error::invalid(format!("--alphabet names {first:?}, which is not a feature of the table"))
        })?;
        found.push(at);
        items = &items[count..];
    }
    Ok(found)
}

/// The rows with the label to explain.
fn labelled(table: &Table, positive: Option<&str>) -> Result<RowSet> {
    let (wanted, classes) = (canonical(positive.unwrap_or("1")), table.classes());
    match classes.iter().position(|class| canonical(class) == wanted) {
        Some(class) => Ok(table.rows_of(Class(class as u32))),
        None if wanted == "1" && classes.iter().all(|class| canonical(class) == "0") => {
            Ok(RowSet::with_capacity(table.rows()))
        }
        None => Err(Error::invalid(format!(
            "no row has the label {:?}; name one with --positive: {}",
            positive.unwrap_or("1"),
            classes.iter().take(12).join(", ")
        ))),
    }
}

/// A conjunction for the same rows, at least one, that needs every literal.
fn tidy(table: &Table, conjunction: &Conjunction) -> Conjunction {
    let rows = conjunction.rows(table);
    let plain = |&literal: &Literal| {
        let column = table.column(literal.test.column);
        match rows.ones().map(|row| column.code(row)).all_equal_value() {
            Ok(code) if column.kind() != ColumnKind::Numeric => {
                Literal { test: Test { cut: Cut::Is(code), ..literal.test }, answer: true }
            }
            _ => literal,
        }
    };
    let mut literals = conjunction.0.iter().map(plain).sorted().dedup().collect_vec();
    let mut excluded = vec![0u32; table.rows()];
    literals.iter().for_each(|&literal| table.passing(!literal).ones().for_each(|row| excluded[row] += 1));
    literals.retain(|&literal| {
        let fails = table.passing(!literal);
        let needed = fails.ones().any(|row| excluded[row] == 1);
        fails.ones().filter(|_| !needed).for_each(|row| excluded[row] -= 1);
        needed
    });
    Conjunction(literals)
}
