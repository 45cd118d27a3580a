//! `gapcert measure`

use std::path::PathBuf;

use gapcert::{
    Error, Result,
    formats::{
        table::{self, TableOptions},
        tree_json,
    },
    model::{Class, Tree, show_fraction},
    reductions::sensitivity::PartialFunction,
};
use serde_json::json;

use super::{
    Exit,
    common::{Engines, read},
    output::{self, TreeFile},
    report::leaves,
    tree::with_counts,
};

#[derive(clap::Args)]
#[command(about = "Sensitivity and certificate complexity of a table of bits, alone or under a tree", long_about = None, after_help = "\
The 1-inputs are the rows of the second class: 1, yes or true.

Examples:
  gapcert measure instances/multiplexer.csv --hard-distribution hard.csv
  gapcert measure instances/multiplexer.csv --tree rough.json --patch exact.json")]
pub struct Args {
    /// A table of two-valued columns and two classes
    table: PathBuf,
    /// Restrict each 1-input to the leaf of this tree that it reaches
    #[arg(long, value_name = "TREE.json")]
    tree: Option<PathBuf>,
    /// Save the tree, patched up to make no error, as .json, .dot, .svg or .txt
    #[arg(long, value_name = "FILE")]
    patch: Vec<TreeFile>,
    /// Save the table's canonical hard distribution
    #[arg(long, value_name = "F.csv", value_parser = output::writable)]
    hard_distribution: Option<PathBuf>,
    /// Print one JSON object, with every 1-input
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: TableOptions,
    #[command(flatten)]
    engines: Engines,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let solver = self.engines.solver();
        let read_table = table::read(&read(&self.table, &solver.control)?, &self.read, &solver.control)?;
        let function = PartialFunction::new(&read_table)?;
        let (table, bind) = (function.table(), |path| {
            tree_json::read(&read(path, &solver.control)?)?.bind(function.table(), function.table().classes())
        });
        let tree = self.tree.as_deref().map_or(Ok(Tree::leaf(Class(0))), bind)?;
        if !tree.fits(table) {
            return Err(Error::invalid(
                "the tree makes a test that cannot split this table, or gives a label that it lacks",
            ));
        }
        let measures = solver.measure(&function, &tree)?;
        let (inputs, error_bound) = (&measures.inputs, measures.error_bound.as_ref().map(show_fraction));
        let sizes = || inputs.iter().map(|input| input.certificate.len());
        let (largest, sum, sensitive) = (
            sizes().max().unwrap_or(0),
            sizes().sum::<usize>(),
            inputs.iter().map(|input| input.sensitivity).sum::<usize>(),
        );
        output::print(if self.json {
            let each = inputs.iter().map(|input| {
                let columns: Vec<&str> = input.certificate.iter().map(|&id| table.column(id).name()).collect();
                json!({"line": table.line(input.row), "sensitivity": input.sensitivity, "certificate": columns})
            });
            json!({
                "sensitivity": measures.sensitivity, "sensitivity_sum": sensitive, "certificate_complexity": largest, "certificate_sum": sum,
                "patch_up_bound": measures.patch_up_bound, "patched_leaves": measures.patched.leaves(), "error_bound": error_bound,
                "one_inputs": each.collect::<Vec<_>>(),
            })
            .to_string()
        } else {
            let (under, lemma) =
                if self.tree.is_some() { (", each at its leaf", "Lemma 5.2") } else { ("", "Claim 5.1") };
            [
                format!("Read {}.", table::describe(&read_table)),
                format!("Sensitivity: {}.", measures.sensitivity),
                format!("Over the {} 1-inputs (label {}){under}:", inputs.len(), table.classes()[1]),
                format!("  sensitive neighbours    {sensitive} in all"),
                format!("  certificate complexity  at most {largest}, {sum} in all"),
                format!("  {lemma}               at most {} suffice; patching up gives {}", leaves(measures.patch_up_bound), measures.patched.leaves()),
                error_bound.filter(|_| self.tree.is_some()).map_or(String::new(), |bound| format!("  Lemma 6.2               the tree errs by at least {bound} under the hard distribution")),
            ]
            .join("\n")
        })?;
        output::save_tree(&self.patch, || Some(with_counts(measures.patched.named(table), Some(table))))?;
        self.hard_distribution.iter().try_for_each(|path| {
            output::write(Some(path), |out| table::write_csv(out, &function.hard_distribution()?))
        })?;
        Ok(Exit::Finished)
    }
}
