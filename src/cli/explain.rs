//! `gapcert explain`

use std::path::PathBuf;

use gapcert::{
    Result,
    formats::table::TableOptions,
    model::Status,
    problem::{ExplainAnswer, ExplainOptions, Job},
};

use super::{
    Exit,
    common::Solving,
    report::{self, rows},
};

#[derive(clap::Args)]
pub struct Question {
    /// A CSV file, with the label last
    table: PathBuf,
    #[command(flatten)]
    options: ExplainOptions,
    #[command(flatten)]
    read: TableOptions,
}

impl Question {
    pub fn job(&self) -> (Job, Vec<PathBuf>) {
        (Job::Explain { read: self.read.clone(), options: self.options.clone() }, vec![self.table.clone()])
    }
}

#[derive(clap::Args)]
#[command(about = "Find the conjunction that covers the most rows of one label", long_about = None, after_help = "\
Examples:
  gapcert explain instances/clinic.csv --positive ill --epsilon 0.1
  gapcert explain instances/multiplexer.csv --query 'out & !s1' --alphabet s0,d0,d1")]
pub struct Args {
    #[command(flatten)]
    pub question: Question,
    #[command(flatten)]
    solving: Solving,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        self.solving.run(self.question.job(), |_| Ok(()))
    }
}

pub fn text(answer: &ExplainAnswer) -> String {
    let (table, outcome, coverage) = (&answer.problem.table, &answer.outcome, answer.coverage);
    if outcome.status == Status::Infeasible {
        return format!(
            "Infeasible: no conjunction within the error covers {}.",
            rows(table, answer.problem.target.unwrap_or(0))
        );
    }
    let tests = match &outcome.witness {
        None => "false".into(),
        Some(best) if best.0.is_empty() => "true".into(),
        Some(best) => {
            best.0.iter().map(|literal| literal.named(table).to_string()).collect::<Vec<_>>().join("\nand ")
        }
    };
    let (covered, total) = (coverage.positive + coverage.negative, table.total_weight());
    let counted = outcome
        .value
        .filter(|&value| value != covered)
        .map(|value| format!("; {} with the label", report::amount(table, value)));
    format!(
        "{}: covers {} of {} ({:.1}%), {}{}.\n{}\n    {tests}",
        report::heading(outcome.status),
        rows(table, covered),
        report::amount(table, total),
        100.0 * covered as f64 / total as f64,
        report::errors(table, coverage.negative),
        counted.unwrap_or_default(),
        report::bounds(outcome, |bound| rows(table, bound)),
    )
}
