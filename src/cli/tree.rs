//! `gapcert tree`

use std::{fmt::Write, path::PathBuf};

use gapcert::{
    Result,
    formats::{
        draw::{self, Plot, Series, Style},
        table::TableOptions,
    },
    model::{NamedTree, Status, Table},
    problem::{Job, Objective, Report, TreeAnswer, TreeOptions},
};
use num_traits::ToPrimitive;

use super::{
    Exit,
    common::Solving,
    output::{self, TreeFile},
    report::{self, amount, errors, leaves},
};

#[derive(clap::Args)]
pub struct Question {
    /// A CSV file, with the label last
    table: PathBuf,
    #[command(flatten)]
    options: TreeOptions,
    #[command(flatten)]
    read: TableOptions,
}

impl Question {
    pub fn job(&self) -> (Job, Vec<PathBuf>) {
        (Job::Tree { read: self.read.clone(), options: self.options.clone() }, vec![self.table.clone()])
    }
}

#[derive(clap::Args)]
#[command(about = "Find the smallest decision tree for a table", long_about = None, after_help = "\
Examples:
  gapcert tree instances/weather.csv --out tree.svg
  gapcert tree instances/clinic.csv --minimize errors --max-depth 2")]
pub struct Args {
    #[command(flatten)]
    pub question: Question,
    /// Save the tree as .json, .dot, .svg or .txt; may be repeated
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Vec<TreeFile>,
    /// Draw the frontier as SVG
    #[arg(long, value_name = "F.svg", requires = "frontier", value_parser = output::writable, help_heading = "Output")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    solving: Solving,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        self.solving.run(self.question.job(), |report| {
            let Report::Tree(answer) = report else { return Ok(()) };
            output::save_tree(&self.out, || shown(answer))?;
            self.plot
                .iter()
                .try_for_each(|path| output::write_text(Some(path), draw::plot(&frontier_plot(answer))))
        })
    }
}

/// A tree, and how many rows of `table` reach each of its nodes.
pub fn with_counts(tree: NamedTree, table: Option<&Table>) -> (NamedTree, Option<Vec<u64>>) {
    let counts = table.and_then(|table| Some(tree.bind(table, &[]).ok()?.counts(table)));
    (tree, counts)
}

pub fn shown(answer: &TreeAnswer) -> Option<(NamedTree, Option<Vec<u64>>)> {
    let table = &answer.problem.table;
    Some(with_counts(answer.outcome.witness.as_ref()?.tree.named(table), Some(table)))
}

fn frontier_plot(answer: &TreeAnswer) -> Plot {
    let weight = |units| answer.problem.table.as_weight(units).to_f64().unwrap_or(f64::NAN);
    let series = |name: &str, lower: bool| Series {
        name: name.into(),
        points: answer
            .frontier
            .iter()
            .map(|p| (p.leaves as f64, weight(if lower { p.lower } else { p.errors })))
            .collect(),
        style: Style::Steps,
    };
    let proved = answer.frontier.iter().all(|point| point.lower == point.errors);
    let series = if proved {
        vec![series("least error", false)]
    } else {
        vec![series("best found", false), series("lower bound", true)]
    };
    Plot {
        title: "The least error at each size".into(),
        x_label: "leaves".into(),
        y_label: "errors".into(),
        log_x: false,
        series,
    }
}

fn infeasible(answer: &TreeAnswer) -> String {
    let (problem, limits) = (&answer.problem, answer.problem.limits);
    let size = [
        limits.leaves.map(|most| format!("at most {}", leaves(most))),
        limits.depth.map(|most| format!("depth at most {most}")),
    ];
    let size = size.into_iter().flatten().collect::<Vec<_>>().join(" and ");
    let allowed = if limits.errors == 0 {
        "no errors".into()
    } else {
        format!("at most {}", errors(&problem.table, limits.errors))
    };
    let mut text = format!(
        "Infeasible: no tree{}{size} makes {allowed}.\n",
        if size.is_empty() { "" } else { " with " }
    );
    if limits.errors == 0 {
        text = text.replace("makes no errors", "gets every row right");
    }
    if let Some([first, second]) = problem.conflict {
        let least = errors(&problem.table, problem.unavoidable);
        _ = writeln!(
            text,
            "Lines {first} and {second} are equal rows with different labels; the least possible is {least}."
        );
    }
    if problem.objective == Objective::Leaves {
        text += "For the tree that errs least, use --minimize errors.\n";
    }
    text
}

pub fn text(answer: &TreeAnswer) -> String {
    let (table, outcome) = (&answer.problem.table, &answer.outcome);
    let mut text = match &outcome.witness {
        Some(best) => format!(
            "{}: {}, depth {}, {}.\n",
            report::heading(outcome.status),
            leaves(best.leaves),
            best.depth,
            errors(table, best.errors)
        ),
        None if outcome.status == Status::Infeasible => infeasible(answer),
        None => "Stopped early, with no tree within the limits yet.\n".into(),
    };
    text += &report::bounds(outcome, |bound| {
        if answer.problem.objective == Objective::Leaves { leaves(bound) } else { errors(table, bound) }
    });
    if let Some((tree, counts)) = shown(answer) {
        _ = write!(text, "\n{}", draw::text(&tree, counts.as_deref()));
    }
    if !answer.frontier.is_empty() {
        text += "\nleaves  errors\n";
    }
    // A long frontier is sampled evenly; the JSON and the plot have every size.
    let step = answer.frontier.len().div_ceil(40);
    for point in answer.frontier.iter().filter(|point| {
        (point.leaves as usize - 1).is_multiple_of(step) || point.leaves == answer.frontier.len() as u64
    }) {
        let unproved = if point.lower < point.errors {
            format!("  (at least {})", amount(table, point.lower))
        } else {
            String::new()
        };
        _ = writeln!(text, "{:>6}  {:>6}{unproved}", point.leaves, amount(table, point.errors));
    }
    text
}
