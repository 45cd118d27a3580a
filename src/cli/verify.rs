//! `gapcert verify`

use std::path::PathBuf;

use gapcert::{
    Error, Result,
    model::parse_fraction,
    problem::{Job, json_text},
    verify::{Verified, verify},
};
use serde_json::{Value as Json, json};

use super::{
    Exit,
    common::{Limits, read},
    output, report,
};

#[derive(clap::Args)]
#[command(about = "Check a certificate with no solver, and say what it proves", long_about = None, after_help = "\
Example:
  gapcert cover instances/petersen.gr --certificate proof
  gapcert verify proof --input instances/petersen.gr --expect 6")]
pub struct Args {
    /// A folder written by --certificate
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Require that the claim is proved for this file
    #[arg(long, value_name = "FILE")]
    input: Option<PathBuf>,
    /// Require that the optimum is proved to be this
    #[arg(long, value_name = "VALUE")]
    expect: Option<gapcert::model::Amount>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    limits: Limits,
}

impl Args {
    fn check(&self) -> Result<Verified> {
        let control = self.limits.control();
        let mut verified = verify(&self.folder, None, &control)?;
        if let Some(path) = &self.input {
            let source = read(path, &control)?;
            if source.bytes != verified.source.bytes || source.extension != verified.source.extension {
                let other = |error| {
                    if let Error::Rejected(why) = error {
                        Error::Rejected(format!("it is not about {}: {why}", path.display()))
                    } else {
                        error
                    }
                };
                verified = verify(&self.folder, Some(source), &control).map_err(other)?;
            }
        }
        if let Some(expected) = &self.expect {
            let optimum =
                json_text(&verified.report.optimum().ok_or_else(|| Error::rejected("it proves no optimum"))?);
            if parse_fraction(&optimum).as_ref() != Some(expected.fraction()) {
                return Err(Error::rejected(format!("it proves an optimum of {optimum}, not {expected}")));
            }
        }
        Ok(verified)
    }

    pub fn run(self) -> Result<Exit> {
        match self.check() {
            Ok(Verified { job, input, report, .. }) => output::print(if self.json {
                json!({"verified": true, "problem": job, "claim": report.json(&input)}).to_string()
            } else {
                format!(
                    "Verified. The certificate proves this answer to `gapcert {}`:\n{}",
                    command_line(&job),
                    report::text(&input, &report)
                )
            })
            .map(|()| Exit::Finished),
            Err(Error::Rejected(reason)) => {
                let said = if self.json {
                    json!({"verified": false, "reason": reason}).to_string()
                } else {
                    format!("Rejected: {reason}.")
                };
                output::print(said).map(|()| Exit::FalseClaim)
            }
            Err(error) => Err(error),
        }
    }
}

/// The command with every option that defines its problem, so that no condition of the claim is hidden.
fn command_line(job: &Job) -> String {
    fn words(key: &str, value: &Json) -> Vec<String> {
        let option = format!("--{}", if key == "index" { "graph".into() } else { key.replace('_', "-") });
        match (key, value) {
            ("command", _) => json_text(value).split('-').map(String::from).collect(),
            ("on", Json::Object(_)) => [vec![option, "TABLE".into()], words("", value)].concat(),
            (_, Json::Object(fields)) => fields.iter().flat_map(|(key, value)| words(key, value)).collect(),
            ("header", Json::Bool(has)) => vec![option, if *has { "yes" } else { "no" }.into()],
            (_, Json::Null | Json::Bool(false)) => Vec::new(),
            (_, Json::Bool(true)) => vec![option],
            (_, Json::Array(items)) => items.iter().flat_map(|item| words(key, item)).collect(),
            _ if matches!(
                (key, json_text(value).as_str()),
                ("epsilon", "0") | ("xor" | "factor", "1") | ("minimize", "leaves")
            ) =>
            {
                Vec::new()
            }
            _ => vec![option, json_text(value).escape_debug().to_string()],
        }
    }
    words("", &json!(job)).join(" ")
}
