//! `gapcert encode` and `gapcert decode`

use std::path::PathBuf;

use gapcert::{
    Error, Result,
    formats::{
        cover_file,
        dimacs::{self, Answer},
    },
    model::Outcome,
    problem::{Job, Report},
    solve::exchange::{decode, encode},
};

use super::{
    Exit,
    common::{Limits, read, read_input},
    cover, explain, output, report, tree,
};

#[derive(clap::Subcommand)]
enum Problem {
    #[command(about = "A smallest tree; CNF needs --max-leaves", long_about = None, after_help = "\
Example:\n  gapcert encode tree instances/weather.csv --max-leaves 7 --out tree.cnf")]
    Tree(tree::Question),
    #[command(about = "A vertex cover; CNF needs --at-most", long_about = None, after_help = "\
Example:\n  gapcert encode cover instances/petersen.gr --at-most 6 --out cover.cnf")]
    Cover(cover::Question),
    #[command(about = "A conjunction; CNF needs --mu", long_about = None, after_help = "\
Example:\n  gapcert encode explain instances/multiplexer.csv --wcnf --out explain.wcnf")]
    Explain(explain::Question),
}

#[derive(clap::Args)]
struct Shared {
    #[command(subcommand)]
    problem: Problem,
    /// The formula is MaxSAT, in the WCNF format of 2022, and not CNF with a bound
    #[arg(long, global = true)]
    wcnf: bool,
    #[command(flatten)]
    limits: Limits,
}

impl Shared {
    fn job(&self) -> (Job, Vec<PathBuf>) {
        match &self.problem {
            Problem::Tree(question) => question.job(),
            Problem::Cover(question) => question.job(),
            Problem::Explain(question) => question.job(),
        }
    }
}

#[derive(clap::Args)]
#[command(about = "Write a problem as CNF or WCNF for another solver", long_about = None, after_help = "\
Example:
  gapcert encode cover instances/petersen.gr --at-most 5 --out five.cnf
  cadical five.cnf five.drat; gapcert check five.cnf --proof five.drat")]
pub struct EncodeArgs {
    /// Write to this file, not to standard output
    #[arg(long, short, global = true, value_name = "FILE")]
    out: Option<PathBuf>,
    #[command(flatten)]
    shared: Shared,
}

impl EncodeArgs {
    pub fn run(self) -> Result<Exit> {
        let (job, control) = (self.shared.job(), self.shared.limits.control());
        let input = read_input(&job, &control)?;
        let exported = encode(&job.0, &input, self.shared.wcnf, &control)?;
        let comments = [exported.meaning];
        output::write(self.out.as_deref(), |out| match self.shared.wcnf {
            true => Ok(dimacs::write_wcnf(out, &exported.hard, &exported.soft, &comments)?),
            false => Ok(dimacs::write_cnf(out, &exported.hard, &comments)?),
        })?;
        Ok(Exit::Finished)
    }
}

#[derive(clap::Args)]
#[command(about = "Read another solver's model back as a tree, cover or conjunction", long_about = None, after_help = "\
Give the same problem and options as to `encode`.

Example:
  gapcert encode cover instances/petersen.gr --at-most 6 | cadical > model.txt
  gapcert decode cover instances/petersen.gr --at-most 6 --model model.txt")]
pub struct DecodeArgs {
    /// The solver's output
    #[arg(long, global = true, value_name = "F", default_value = "-")]
    model: PathBuf,
    /// Save the tree (.json, .dot, .svg, .txt) or the cover
    #[arg(long, global = true, value_name = "FILE")]
    out: Option<String>,
    /// Print one JSON object
    #[arg(long, global = true)]
    json: bool,
    #[command(flatten)]
    shared: Shared,
}

impl DecodeArgs {
    pub fn run(self) -> Result<Exit> {
        let (job, control) = (self.shared.job(), self.shared.limits.control());
        let (input, source) = (read_input(&job, &control)?, read(&self.model, &control)?);
        let Answer::Model(model) = dimacs::read_model(&source)? else {
            return Err(source
                .fault(None, "the solver found no model; `gapcert check --proof` checks its refutation"));
        };
        let report = decode(&job.0, &input, self.shared.wcnf, &model, &control)?;
        output::print(if self.json {
            report.json(&input).to_string()
        } else {
            report::text(&input, &report)
        })?;
        match (self.out, &report) {
            (None, _) => {}
            (Some(name), Report::Tree(answer)) => {
                output::save_tree(&[name.parse()?], || tree::shown(answer))?
            }
            (Some(name), Report::Cover(file, _, Outcome { witness: Some(cover), .. })) => {
                output::write(Some(name.as_ref()), |out| Ok(cover_file::write(out, file, cover)?))?
            }
            (Some(_), _) => {
                return Err(Error::invalid("--out saves a tree or a cover; use --json for a conjunction"));
            }
        }
        Ok(Exit::Finished)
    }
}
