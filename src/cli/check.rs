//! `gapcert check`

use std::path::{Path, PathBuf};

use gapcert::{
    Error, Result, Solver,
    formats::{
        Source, counted,
        dimacs::{self, Answer, Kind},
        graph,
    },
    model::{Cnf, Control, Decision, Lit, whole_model},
    problem::{Input, Job, Report},
    verify::clausal::{check_model, check_proof},
};
use serde_json::{Value as Json, json};

use super::{
    Exit,
    common::{Solving, read},
    output,
};

#[derive(clap::Args)]
#[command(about = "Validate or solve DIMACS files, or check another solver's answer", long_about = None, after_help = "\
Examples:
  gapcert check instances/random.cnf --write-proof random.lrat
  gapcert check instances/random.cnf --proof random.lrat
  gapcert check --lint instances/*.cnf instances/*.gr")]
#[command(group = clap::ArgGroup::new("mode").args(["lint", "model", "proof", "write_proof", "certificate"]))]
pub struct Args {
    /// CNF, WCNF or DIMACS graph files; WCNF and graphs are only validated
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Only validate, and list every fault with its line
    #[arg(long)]
    lint: bool,
    /// Check this model: `v` lines or MiniSat's form
    #[arg(long, value_name = "F")]
    model: Option<PathBuf>,
    /// Check this DRAT or LRAT proof, text or binary
    #[arg(long, value_name = "F")]
    proof: Option<PathBuf>,
    /// If the formula is unsatisfiable, write a proof of that
    #[arg(long, value_name = "F.lrat")]
    write_proof: Option<PathBuf>,
    /// What the files hold [default: from their contents]
    #[arg(long, value_parser = ["cnf", "wcnf", "graph"])]
    format: Option<String>,
    #[command(flatten)]
    solving: Solving,
}

/// What is said of one file.
struct Said {
    exit: Exit,
    /// The lines for a file on its own.
    full: String,
    /// The words after its name in a list, if `full` does not serve.
    brief: Option<&'static str>,
    json: Json,
    model: Option<(Vec<Lit>, u32)>,
}

pub fn status(decision: &Decision) -> &'static str {
    match decision {
        Decision::Satisfiable(_) => "SATISFIABLE",
        Decision::Unsatisfiable => "UNSATISFIABLE",
        Decision::Unknown => "UNKNOWN",
    }
}

impl Args {
    pub fn job(&self) -> Option<(Job, Vec<PathBuf>)> {
        let solves = !self.lint && self.model.is_none() && self.proof.is_none() && self.files.len() == 1;
        solves.then(|| (Job::Check, self.files.clone()))
    }

    fn is_about_one_formula(&self) -> bool {
        [&self.model, &self.proof, &self.write_proof, &self.solving.certificate]
            .iter()
            .any(|file| file.is_some())
    }

    pub fn run(self) -> Result<Exit> {
        let solver = self.solving.engines.solver();
        if let [path] = &self.files[..] {
            let said = self.examine(path, &solver)?;
            output::print(if self.solving.json { said.json.to_string() } else { said.full })?;
            if let Some((model, variables)) = said.model.filter(|_| !self.solving.json) {
                output::write(None, |out| Ok(dimacs::write_model(out, whole_model(&model, variables))?))?;
            }
            return Ok(said.exit);
        }
        if self.is_about_one_formula() {
            return Err(Error::invalid(
                "--model, --proof, --write-proof and --certificate are about one formula, but several were given",
            ));
        }
        let (mut worst, mut objects) = (Exit::Finished, Vec::new());
        for path in &self.files {
            let name = path.display().to_string();
            let said = self.examine(path, &solver).unwrap_or_else(|error| {
                log::error!("{error}");
                let json = json!({"status": "error", "message": error.to_string()});
                Said { exit: Exit::of(&error), full: String::new(), brief: Some("ERROR"), json, model: None }
            });
            if said.exit < Exit::Satisfiable && worst != Exit::BadInput {
                worst = if said.exit == Exit::BadInput { said.exit } else { worst.max(said.exit) };
            }
            if self.solving.json {
                objects.push(json!({"file": name, "result": said.json}));
            } else {
                output::print(said.brief.map_or(said.full, |brief| format!("{name}: {brief}")))?;
            }
        }
        if self.solving.json {
            output::print(json!({"files": objects}))?;
        }
        Ok(worst)
    }

    fn examine(&self, path: &Path, solver: &Solver) -> Result<Said> {
        let (source, control) = (read(path, &solver.control)?, &solver.control);
        let kind = self.format.as_deref().map_or_else(
            || dimacs::kind(&source),
            |format| {
                if format == "cnf" {
                    Kind::Cnf
                } else if format == "wcnf" {
                    Kind::Wcnf
                } else {
                    Kind::Graph
                }
            },
        );
        let wants_cnf = self.is_about_one_formula();
        if self.lint || !matches!(kind, Kind::Cnf) && !wants_cnf {
            return Ok(lint(&source, kind, control));
        }
        if let Some(folder) = &self.solving.certificate {
            let (input, checked) = solver.run(&Job::Check, &[source], Some(folder))?;
            let (Input::Cnf(cnf), Report::Check(decision)) = (input, checked.answer) else {
                unreachable!("the job is a check")
            };
            return Ok(self.solved(cnf, decision));
        }
        let cnf = dimacs::read_cnf(&source)?.warn(&source);
        let checked = match (&self.model, &self.proof) {
            (Some(path), _) => match dimacs::read_model(&read(path, control)?)? {
                Answer::Model(model) => {
                    check_model(&cnf, &model).map(|()| "the model satisfies every clause".into())
                }
                Answer::Unsatisfiable => Err(Error::rejected(
                    "the file says UNSATISFIABLE and holds no model; give its proof with --proof",
                )),
            },
            (_, Some(path)) => check_proof(&cnf, path, None, control).map(|proof| {
                format!(
                    "the {} proof of {} refutes the formula",
                    proof.format,
                    counted(proof.lemmas, "lemma", "lemmas")
                )
            }),
            _ => {
                return solver
                    .decide(&cnf, self.write_proof.as_deref())
                    .map(|decision| self.solved(cnf, decision));
            }
        };
        let (exit, verdict, reason) = match checked {
            Ok(reason) => (Exit::Finished, "VERIFIED", reason),
            Err(Error::Rejected(reason)) => (Exit::FalseClaim, "NOT VERIFIED", reason),
            Err(error) => return Err(error),
        };
        let json = json!({"status": verdict.to_lowercase(), "reason": reason});
        Ok(Said {
            exit,
            full: format!("{}\nc {reason}\ns {verdict}", was_read(&cnf)),
            brief: Some(verdict),
            json,
            model: None,
        })
    }

    fn solved(&self, cnf: Cnf, decision: Decision) -> Said {
        let (brief, variables) = (status(&decision), cnf.variables());
        let full = format!("{}\ns {brief}", was_read(&cnf));
        let json = self.solving.json.then(|| Report::Check(decision.clone()).json(&Input::Cnf(cnf))).into();
        let (exit, model) = match decision {
            Decision::Satisfiable(model) => (Exit::Satisfiable, Some((model, variables))),
            Decision::Unsatisfiable => (Exit::Unsatisfiable, None),
            Decision::Unknown => (Exit::Limit, None),
        };
        Said { exit, full, brief: Some(brief), json, model }
    }
}

fn was_read(cnf: &Cnf) -> String {
    format!("c read {}", dimacs::describe(cnf))
}

fn lint(source: &Source, kind: Kind, control: &Control) -> Said {
    let pairs = |lint: dimacs::Lint| {
        (lint.summary, lint.faults.into_iter().map(|fault| (fault.line, fault.message)).collect())
    };
    let (summary, faults): (String, Vec<(usize, String)>) = match kind {
        Kind::Cnf => pairs(dimacs::lint_cnf(source)),
        Kind::Wcnf => pairs(dimacs::lint_wcnf(source)),
        Kind::Graph => {
            let size = graph::read(source, &Default::default(), control)
                .map(|file| format!(", {}", file.describe()));
            (format!("graph{}", size.unwrap_or_default()), graph::lint(source))
        }
    };
    let mut lines: Vec<String> =
        faults.iter().map(|(line, message)| source.fault(*line, message).to_string()).collect();
    lines.push(format!(
        "{}: {} ({summary})",
        source.name,
        if faults.is_empty() { "OK".into() } else { counted(faults.len(), "fault", "faults") }
    ));
    let listed: Json =
        faults.iter().map(|(line, message)| json!({"line": line, "message": message})).collect();
    let (exit, status) =
        if faults.is_empty() { (Exit::Finished, "valid") } else { (Exit::FalseClaim, "invalid") };
    Said {
        exit,
        full: lines.join("\n"),
        brief: None,
        json: json!({"status": status, "summary": summary, "faults": listed}),
        model: None,
    }
}
