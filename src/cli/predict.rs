//! `gapcert predict`

use std::path::PathBuf;

use gapcert::{
    Result,
    formats::{
        table::{self, TableOptions},
        tree_json,
    },
    model::Control,
    problem::{predict, score_tree, weight_json},
};
use serde_json::json;

use super::{Exit, common::read, output, report};

#[derive(clap::Args)]
#[command(about = "Apply a saved tree to the rows of a table", long_about = None, after_help = "\
Examples:
  gapcert predict tree.json new-rows.csv
  gapcert predict tree.json instances/weather.csv --score")]
pub struct Args {
    /// A tree, as `gapcert tree --out` saves it
    #[arg(value_name = "TREE.json")]
    tree: PathBuf,
    /// The rows; columns are matched by name
    table: PathBuf,
    /// Report the tree's leaves, depth and errors against the table's labels
    #[arg(long)]
    score: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: TableOptions,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let control = Control::default();
        let (tree, source) = (tree_json::read(&read(&self.tree, &control)?)?, read(&self.table, &control)?);
        if self.score {
            let table = table::read_for_score(&source, &self.read, &tree, &control)?;
            let scored = score_tree(&tree, &table)?;
            output::print(if self.json {
                json!({"leaves": scored.leaves, "depth": scored.depth, "errors": weight_json(&table, scored.errors), "rows": table.rows()}).to_string()
            } else {
                let (size, errors) = (report::leaves(scored.leaves), report::errors(&table, scored.errors));
                format!(
                    "Read {}.\nThe tree has {size}, depth {}, and makes {errors}.",
                    table::describe(&table),
                    scored.depth
                )
            })?;
        } else {
            let labels = predict(&tree, &table::read_for_tree(&source, &self.read, &tree, &control)?)?;
            if self.json {
                output::print(json!({"labels": labels}))?;
            } else {
                output::write(None, |out| table::write_records(out, labels.iter().map(|label| [label])))?;
            }
        }
        Ok(Exit::Finished)
    }
}
