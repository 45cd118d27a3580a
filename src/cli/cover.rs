//! `gapcert cover`

use std::path::{Path, PathBuf};

use gapcert::{
    Result,
    formats::{
        cover_file,
        graph::{self, GraphFile, GraphOptions},
    },
    model::{Outcome, Status, Vertex},
    problem::{Job, Report, score_cover},
};

use super::{
    Exit,
    common::{Solving, read},
    output,
    report::{self, vertices},
};

/// Vertices listed in a report; `--out` and `--json` have them all.
const LISTED: usize = 200;

#[derive(clap::Args)]
pub struct Question {
    /// A graph: PACE, DIMACS, an edge list or graph6
    #[arg(id = "file", value_name = "GRAPH")]
    graph: PathBuf,
    /// Only ask whether a cover this small exists
    #[arg(long, value_name = "K")]
    at_most: Option<u64>,
    #[command(flatten)]
    read: GraphOptions,
}

impl Question {
    pub fn job(&self) -> (Job, Vec<PathBuf>) {
        (Job::Cover { read: self.read.clone(), at_most: self.at_most }, vec![self.graph.clone()])
    }
}

#[derive(clap::Args)]
#[command(about = "Find a minimum vertex cover of a graph", long_about = None, after_help = "\
Examples:
  gapcert cover instances/petersen.gr --out petersen.vc
  gapcert cover instances/petersen.gr --score petersen.vc")]
pub struct Args {
    #[command(flatten)]
    pub question: Question,
    /// Save the cover in PACE's format
    #[arg(long, value_name = "F.vc", value_parser = output::writable, help_heading = "Output")]
    out: Option<PathBuf>,
    /// Check the cover in this file instead of finding one
    #[arg(long, value_name = "F.vc", conflicts_with_all = ["out", "certificate", "at_most"], help_heading = "Output")]
    pub score: Option<PathBuf>,
    #[command(flatten)]
    solving: Solving,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        if let Some(path) = &self.score {
            return self.score(path);
        }
        self.solving.run(self.question.job(), |report| match (report, &self.out) {
            (Report::Cover(file, _, Outcome { witness: Some(cover), .. }), Some(path)) => {
                output::write(Some(path), |out| Ok(cover_file::write(out, file, cover)?))
            }
            _ => Ok(()),
        })
    }

    fn score(&self, path: &Path) -> Result<Exit> {
        let control = self.solving.engines.limits.control();
        let file = graph::read(&read(&self.question.graph, &control)?, &self.question.read, &control)?;
        let size = score_cover(&file.graph, &cover_file::read(&read(path, &control)?, &file)?, |vertex| {
            file.name(vertex)
        })?;
        output::print(if self.solving.json {
            serde_json::json!({"status": Status::Feasible, "value": size}).to_string()
        } else {
            format!("Read {}.\nValid: a vertex cover of {}.", file.describe(), vertices(size))
        })?;
        Ok(Exit::Finished)
    }
}

pub fn text(file: &GraphFile, at_most: Option<u64>, outcome: &Outcome<Vec<Vertex>>) -> String {
    let Some(cover) = &outcome.witness else {
        return format!("Infeasible: there is no cover of at most {}.", vertices(at_most.unwrap_or(0)));
    };
    let mut names: Vec<String> = cover.iter().take(LISTED).map(|&vertex| file.name(vertex)).collect();
    names.extend(
        (cover.len() > LISTED).then(|| format!("… and {} more (--out saves them all)", cover.len() - LISTED)),
    );
    let (heading, bounds) = (report::heading(outcome.status), report::bounds(outcome, vertices));
    format!("{heading}: a cover of {}.\n{bounds}{}", vertices(cover.len() as u64), names.join(" "))
}
