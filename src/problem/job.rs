//! A command with the options that define its problem, as a certificate stores it, and its report.

use serde::{Deserialize, Serialize};

use super::{
    ExplainAnswer, ExplainOptions, GapConjunctionAnswer, GapConjunctionOptions, GapSide, GapTreeAnswer,
    GapTreeOptions, MinimizeAnswer, Prover, TreeAnswer, TreeOptions,
};
use crate::{
    formats::{
        Source, counted, dimacs,
        graph::{self, GraphFile, GraphOptions},
        table::{self, TableOptions},
        tree_json,
    },
    model::{Amount, Cnf, Control, Csp, Decision, Error, NamedTree, Outcome, Result, Status, Table, Vertex},
};

/// A question about one input file (`minimize` may take a table as a second).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "command", rename_all = "kebab-case", deny_unknown_fields)]
#[allow(missing_docs, reason = "`read` says how to read the input, and the rest are the command's options")]
pub enum Job {
    Tree { read: TableOptions, options: TreeOptions },
    Minimize { on: Option<TableOptions>, epsilon: Amount },
    Cover { read: GraphOptions, at_most: Option<u64> },
    Explain { read: TableOptions, options: ExplainOptions },
    GapTree { read: GraphOptions, options: GapTreeOptions },
    GapConjunction { predicate: String, options: GapConjunctionOptions },
    Check,
}

/// The input of a [`Job`], once it is read.
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "one variant for each kind of input")]
pub enum Input {
    Table(Table),
    Tree(NamedTree, Option<Table>),
    Graph(GraphFile),
    Csp(Csp),
    Cnf(Cnf),
}

/// The answer to a [`Job`].
#[derive(Clone, Debug)]
#[allow(missing_docs, reason = "one variant for each job")]
pub enum Report {
    Tree(TreeAnswer),
    Minimize(MinimizeAnswer),
    Cover(GraphFile, Option<u64>, Outcome<Vec<Vertex>>),
    Explain(ExplainAnswer),
    GapTree(GraphFile, GapTreeAnswer),
    GapConjunction(GapConjunctionAnswer),
    Check(Decision),
}

impl Job {
    /// Reads the job's files.
    pub fn read(&self, sources: &[Source], control: &Control) -> Result<Input> {
        let source = |at: usize| sources.get(at).ok_or_else(|| Error::invalid("an input is missing"));
        let first = source(0)?;
        Ok(match self {
            Self::Explain { read, options } if options.query.is_some() => {
                Input::Table(table::read_features(first, read, control)?)
            }
            Self::Tree { read, .. } | Self::Explain { read, .. } => {
                Input::Table(table::read(first, read, control)?)
            }
            Self::Cover { read, .. } | Self::GapTree { read, .. } => {
                Input::Graph(graph::read(first, read, control)?)
            }
            Self::Check => Input::Cnf(dimacs::read_cnf(first)?.warn(first)),
            Self::Minimize { on, .. } => {
                let tree = tree_json::read(first)?;
                let table = on.as_ref().map(|read| rows_for(&tree, source(1)?, read, control)).transpose()?;
                Input::Tree(tree, table)
            }
            Self::GapConjunction { predicate, .. } => {
                let cnf = dimacs::read_cnf(first)?.warn(first);
                let fault = |clause: Option<usize>, why| {
                    first.fault(clause.map(|at| dimacs::clause_line(first, at)), why)
                };
                Input::Csp(Csp::from_cnf(&cnf, predicate, fault)?)
            }
        })
    }

    /// Solves or checks the job on what [`Job::read`] gave.
    pub fn answer(&self, input: &Input, prover: &mut dyn Prover) -> Result<Report> {
        Ok(match (self, input) {
            (Self::Tree { options, .. }, Input::Table(table)) => {
                Report::Tree(super::tree(table, options, prover)?)
            }
            (Self::Explain { options, .. }, Input::Table(table)) => {
                Report::Explain(super::explain(table, options, prover)?)
            }
            (Self::Minimize { .. }, Input::Tree(tree, None)) => {
                Report::Minimize(super::minimize(tree, prover)?)
            }
            (Self::Minimize { epsilon, .. }, Input::Tree(tree, Some(table))) => {
                Report::Minimize(super::minimize_on(tree, table, epsilon, prover)?)
            }
            (Self::Cover { at_most, .. }, Input::Graph(file)) => {
                Report::Cover(file.clone(), *at_most, super::cover(&file.graph, *at_most, prover)?)
            }
            (Self::GapTree { options, .. }, Input::Graph(file)) => {
                Report::GapTree(file.clone(), super::gap_tree(&file.graph, options, prover)?)
            }
            (Self::GapConjunction { options, .. }, Input::Csp(csp)) => {
                Report::GapConjunction(super::gap_conjunction(csp, options, prover)?)
            }
            (Self::Check, Input::Cnf(cnf)) => Report::Check(prover.decide("formula", cnf)?),
            _ => return Err(Error::invalid("the input is not of the kind that this job reads")),
        })
    }

    /// Whether its certificate is always built and checked.
    pub fn is_gap(&self) -> bool {
        matches!(self, Self::GapTree { .. } | Self::GapConjunction { .. })
    }
}

/// The table for `minimize --on`. Its last column is a label, to be left out, unless the tree tests it.
fn rows_for(tree: &NamedTree, source: &Source, read: &TableOptions, control: &Control) -> Result<Table> {
    let table = table::read_features(source, read, control)?;
    match table.columns().split_last() {
        Some((last, rest)) if read.label.is_none() && !tree.tests_feature(last.name()) => {
            table.relabelled(rest, table.classes().to_vec(), table.labels().to_vec())
        }
        _ => Ok(table),
    }
}

impl Input {
    /// What was read, in a line, so that a misread file is plain to see.
    pub fn describe(&self) -> String {
        match self {
            Self::Table(table) => table::describe(table),
            Self::Tree(tree, table) => {
                let on = table
                    .as_ref()
                    .map(|table| format!("; on {}", table::describe(table)))
                    .unwrap_or_default();
                format!("a tree of {}, depth {}{on}", counted(tree.leaves(), "leaf", "leaves"), tree.depth())
            }
            Self::Graph(file) => std::iter::once(file.describe())
                .chain(file.notes.iter().cloned())
                .collect::<Vec<_>>()
                .join("; "),
            Self::Cnf(cnf) => dimacs::describe(cnf),
            Self::Csp(csp) => format!(
                "{}, {} of {}",
                counted(csp.variables, "variable", "variables"),
                counted(csp.constraints.len(), "constraint", "constraints"),
                counted(csp.predicate.arity(), "literal", "literals")
            ),
        }
    }
}

impl Report {
    /// Whether nothing was cut short.
    pub fn finished(&self) -> bool {
        match self {
            Self::Tree(answer) => answer.outcome.status != Status::Limit,
            Self::Minimize(answer) => answer.outcome.status != Status::Limit,
            Self::Cover(.., outcome) => outcome.status != Status::Limit,
            Self::Explain(answer) => answer.outcome.status != Status::Limit,
            Self::GapTree(_, answer) => {
                answer.cover.status != Status::Limit && answer.sides.iter().all(GapSide::finished)
            }
            Self::GapConjunction(answer) => answer.finished(),
            Self::Check(decision) => *decision != Decision::Unknown,
        }
    }
}
