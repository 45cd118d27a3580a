//! `gapcert minimize`

use std::path::PathBuf;

use gapcert::{
    Result,
    formats::{draw, table::TableOptions},
    model::{Amount, NamedTree},
    problem::{Job, MinimizeAnswer, Report},
};

use super::{
    Exit,
    common::Solving,
    output::{self, TreeFile},
    report::{self, leaves},
    tree::with_counts,
};

#[derive(clap::Args)]
#[command(about = "Find the smallest tree that agrees with a given one", long_about = None, after_help = "\
Examples:
  gapcert minimize instances/bloated.json --out small.json
  gapcert minimize tree.json --on data.csv --epsilon 0.01")]
pub struct Args {
    /// A tree, as `gapcert tree --out` saves it
    #[arg(value_name = "TREE.json")]
    tree: PathBuf,
    /// Agree only on these rows, not on all inputs
    #[arg(long, value_name = "TABLE")]
    on: Option<PathBuf>,
    /// Allow the trees to differ on this share of the rows' weight
    #[arg(long, value_name = "E", requires = "on")]
    epsilon: Option<Amount>,
    #[command(flatten)]
    read: TableOptions,
    /// Save the tree as .json, .dot, .svg or .txt; may be repeated
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    out: Vec<TreeFile>,
    #[command(flatten)]
    solving: Solving,
}

impl Args {
    pub fn job(&self) -> (Job, Vec<PathBuf>) {
        let job = Job::Minimize {
            on: self.on.as_ref().map(|_| self.read.clone()),
            epsilon: self.epsilon.clone().unwrap_or_default(),
        };
        (job, std::iter::once(&self.tree).chain(&self.on).cloned().collect())
    }

    pub fn run(self) -> Result<Exit> {
        self.solving.run(self.job(), |report| {
            output::save_tree(&self.out, || {
                if let Report::Minimize(answer) = report { shown(answer) } else { None }
            })
        })
    }
}

fn shown(answer: &MinimizeAnswer) -> Option<(NamedTree, Option<Vec<u64>>)> {
    Some(with_counts(answer.outcome.witness.clone()?, answer.on.as_ref().map(|on| &on.1)))
}

pub fn text(answer: &MinimizeAnswer) -> String {
    let agreement = match &answer.on {
        None => "on all inputs".into(),
        Some((0, _)) => "on every row".into(),
        Some((differing, table)) => format!("on all but {}", report::rows(table, *differing)),
    };
    let Some((tree, counts)) = shown(answer) else { return String::new() };
    format!(
        "{}: {}, from {}; the trees agree {agreement}.\n{}\n{}",
        report::heading(answer.outcome.status),
        leaves(tree.leaves()),
        answer.original_leaves,
        report::bounds(&answer.outcome, leaves),
        draw::text(&tree, counts.as_deref())
    )
}
