//! `gapcert regress`

use std::{path::PathBuf, time::Duration};

use clap::ValueEnum;
use gapcert::{
    Error, Result,
    regress::{self, Manifest, Plan, Results, Shard, Subject, Verdict},
};

use super::{
    Exit,
    common::{Engines, read},
    output,
};

/// The limit for a case, unless it or the command line sets one.
const CASE_LIMIT: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
#[command(about = "Run a manifest's cases and compare them with their recorded answers", long_about = None, after_help = "\
--time-limit is for each case here, and is 60 s by default.

Examples:
  gapcert regress instances/manifest.toml --verify --junit report.xml
  gapcert regress instances/manifest.toml --command './my-learner {input}'
  parallel 'gapcert regress m.toml --shard {}/4 --json > {}.json' ::: 1 2 3 4
  gapcert regress m.toml --merge 1.json 2.json 3.json 4.json")]
pub struct Args {
    /// A TOML file of [[case]] entries
    manifest: PathBuf,
    /// Run only the I-th of N parts, from 1
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Run nothing, but join these shards' --json results into one report
    #[arg(long, value_name = "F.json", num_args = 1.., conflicts_with_all = ["shard", "verify", "update", "command"])]
    merge: Vec<PathBuf>,
    /// Write and check a certificate for each case
    #[arg(long)]
    verify: bool,
    /// Record changed answers in the manifest, once they are certified
    #[arg(long, conflicts_with = "shard")]
    update: bool,
    /// Test this program instead; it prints a tree as JSON or a bare size. {args} is the case's options
    #[arg(long, value_name = "'PROGRAM {input}'", conflicts_with_all = ["verify", "update"])]
    command: Option<String>,
    /// Write JUnit XML
    #[arg(long, value_name = "F", value_parser = output::writable)]
    junit: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    engines: Engines,
}

impl Args {
    pub fn run(mut self) -> Result<Exit> {
        let time_limit = self.engines.limits.time_limit.take().unwrap_or(CASE_LIMIT);
        let control = self.engines.limits.control();
        let manifest = Manifest::read(&self.manifest, &control)?;
        let results = if self.merge.is_empty() {
            let program = std::env::current_exe().map_err(Error::io("gapcert".as_ref()))?;
            let named = [
                ("--engine", self.engines.engine.to_possible_value()),
                ("--solver", self.engines.solver.to_possible_value()),
            ];
            let defaults: Vec<_> = named
                .into_iter()
                .filter_map(|(option, value)| Some([option.into(), value?.get_name().into()]))
                .collect();
            let subject = self.command.as_deref().map_or(Subject::Gapcert(&program), Subject::Command);
            let plan = Plan {
                subject,
                parser: &super::job_of,
                defaults: &defaults,
                time_limit,
                shard: self.shard,
                verify: self.verify,
                update: self.update,
            };
            regress::run(&manifest, plan, &control)?
        } else {
            let shard = |path: &PathBuf| {
                let source = read(path, &control)?;
                serde_json::from_slice(&source.bytes)
                    .map_err(|error| source.fault(None, format!("not the --json output of regress: {error}")))
            };
            Results::merge(&manifest, self.merge.iter().map(shard).collect::<Result<_>>()?)?
        };
        self.junit
            .iter()
            .try_for_each(|path| output::write(Some(path), |out| Ok(results.write_junit(out)?)))?;
        output::print(if self.json { serde_json::json!(results).to_string() } else { text(&results) })?;
        Ok(match results.failed {
            0 => Exit::Finished,
            _ if control.stopped() => Exit::Limit,
            _ => Exit::FalseClaim,
        })
    }
}

fn text(results: &Results) -> String {
    let notable =
        results.cases.iter().filter(|result| !matches!(result.verdict, Verdict::Pass | Verdict::Skipped));
    let mut lines: Vec<String> = notable
        .map(|result| format!("{:<10} {}: {}", result.verdict.word(), result.name, result.detail()))
        .collect();
    let skipped = results.cases.iter().filter(|result| result.verdict == Verdict::Skipped).count();
    let skips = if skipped > 0 { format!(", {skipped} skipped") } else { String::new() };
    lines.push(format!("{} passed, {} failed{skips}", results.passed - skipped, results.failed));
    lines.join("\n")
}
