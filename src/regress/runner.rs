//! Running a manifest's cases, each in its own process so that no case can harm another.

use std::{
    path::{Path, PathBuf},
    process::Command,
    str::FromStr,
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
    time::Duration,
};

use serde_json::{Value as Json, json};

use super::{Case, CaseResult, Manifest, Results, Verdict, compare::compare, process};
use crate::{
    formats::{Source, tree_json},
    model::{Control, Error, Number, Result},
    problem::{Input, Job, TreeProblem, weight_json},
    verify::verify,
};

/// Time for a case that is past its limit to stop by itself.
const GRACE: Duration = Duration::from_secs(2);

/// Part `index` (from 1) of `count`. Cases are dealt out in turn, so hard neighbours are spread.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl FromStr for Shard {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text
            .split_once('/')
            .and_then(|(index, count)| Some(Self { index: index.parse().ok()?, count: count.parse().ok()? }));
        parts
            .filter(|shard| (1..=shard.count).contains(&shard.index))
            .ok_or_else(|| "a shard is I/N with I from 1 to N, such as 2/8".into())
    }
}

/// Turns a case's arguments into its job and its input files, if it is a solving command.
pub type Parser<'a> = &'a (dyn Fn(&[String]) -> Option<(Job, Vec<PathBuf>)> + Sync);

/// What is tested.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// The gapcert program at this path.
    Gapcert(&'a Path),
    /// Another solver: a command with `{input}`, which prints a tree as JSON or a bare size.
    Command(&'a str),
}

/// How to run a manifest.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    /// What is tested.
    pub subject: Subject<'a>,
    /// Reads a case's arguments.
    pub parser: Parser<'a>,
    /// Arguments for each solving command that does not set them itself, as pairs such as `--engine`, `sat`.
    pub defaults: &'a [[String; 2]],
    /// The limit for a case that has none of its own.
    pub time_limit: Duration,
    /// Run only this part.
    pub shard: Option<Shard>,
    /// Write and check a certificate for each case.
    pub verify: bool,
    /// Write changed answers to the manifest, once their certificates are checked.
    pub update: bool,
}

/// Runs the cases of `manifest`, one for each of the control's threads at a time.
pub fn run(manifest: &Manifest, plan: Plan, control: &Control) -> Result<Results> {
    let Shard { index, count } = plan.shard.unwrap_or(Shard { index: 1, count: 1 });
    let chosen: Vec<usize> = (index - 1..manifest.cases.len()).step_by(count).collect();
    let (next, workers) = (AtomicUsize::new(0), control.threads().min(chosen.len()));
    let each = control.clone().with_threads(1).with_memory_limit(control.memory_limit() / workers.max(1));
    let work = || {
        let cases = std::iter::from_fn(|| chosen.get(next.fetch_add(1, Relaxed)));
        cases.map(|&at| run_case(manifest, at, plan, &each)).collect::<Vec<_>>()
    };
    let mut results: Vec<CaseResult> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..workers).map(|_| scope.spawn(work)).collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
            .collect()
    });
    if results.iter().any(|result| result.verdict == Verdict::Updated) {
        let mut updated = manifest.clone();
        for result in results.iter_mut().filter(|result| result.verdict == Verdict::Updated) {
            result
                .changes
                .iter()
                .for_each(|change| updated.record(result.case - 1, &change.field, &change.found));
        }
        updated.save()?;
    }
    Ok(Results::new(results))
}

fn run_case(manifest: &Manifest, at: usize, plan: Plan, control: &Control) -> CaseResult {
    let (case, start) = (&manifest.cases[at], std::time::Instant::now());
    let limit = case.time_limit.map_or(plan.time_limit, Duration::from_secs_f64);
    let runner =
        Runner { case, folder: manifest.folder(), job: (plan.parser)(&case.run), plan, limit, control };
    let judged = control.proceed().and_then(|()| match plan.subject {
        Subject::Gapcert(program) => runner.gapcert(program),
        Subject::Command(template) => runner.other(template),
    });
    let result = CaseResult {
        seconds: start.elapsed().as_secs_f64(),
        ..CaseResult::new(at, manifest, Verdict::Timeout)
    };
    match judged {
        Ok((verdict, changes)) => CaseResult { verdict, changes, ..result },
        Err(Error::Interrupted) => CaseResult { message: "no answer in time".into(), ..result },
        Err(error) => CaseResult { verdict: Verdict::Error, message: error.to_string(), ..result },
    }
}

struct Runner<'a> {
    case: &'a Case,
    folder: &'a Path,
    job: Option<(Job, Vec<PathBuf>)>,
    plan: Plan<'a>,
    limit: Duration,
    control: &'a Control,
}

type Judged = Result<(Verdict, Vec<super::Change>)>;

fn failure(ended: &process::Ended) -> Error {
    let status = ended.status.map_or("a signal".into(), |status| format!("status {status}"));
    let said = ended
        .errors
        .lines()
        .find(|line| line.contains("error"))
        .or(ended.errors.lines().last())
        .unwrap_or_default();
    Error::rejected(format!("ended with {status}: {said}"))
}

impl Runner<'_> {
    fn gapcert(&self, program: &Path) -> Judged {
        let scratch = tempfile::tempdir().map_err(Error::io(&std::env::temp_dir()))?;
        let certificate = (self.job.is_some() && (self.plan.verify || self.plan.update))
            .then(|| scratch.path().join("certificate"));
        let mut command = Command::new(program);
        command.current_dir(self.folder).args(&self.case.run).arg("--json");
        let limits = [
            ("--threads", "1".into()),
            ("--time-limit", self.limit.as_secs_f64().to_string()),
            ("--memory-limit", self.control.memory_limit().to_string()),
        ];
        for [option, value] in
            limits.map(|(option, value)| [option.into(), value]).iter().chain(self.plan.defaults)
        {
            if self.job.is_some() && !self.case.run.iter().any(|word| word.split('=').next() == Some(option))
            {
                command.args([option, value]);
            }
        }
        command.args(certificate.iter().flat_map(|folder| ["--certificate".as_ref(), folder.as_os_str()]));
        let ended = process::run(
            &mut command,
            &self.control.clone().with_time_limit(self.limit.saturating_add(GRACE)),
        )?;
        let answer: Json = match ended.status {
            _ if ended.stopped => return Err(Error::Interrupted),
            Some(3) => return Err(Error::Interrupted),
            Some(0 | 10 | 20) => serde_json::from_str(&ended.output).map_err(|_| failure(&ended))?,
            _ => return Err(failure(&ended)),
        };
        if let Some(folder) = &certificate {
            let verified = verify(folder, None, &self.control.clone().with_time_limit(self.limit))?;
            if verified.report.json(&verified.input) != answer {
                return Err(Error::rejected("the certificate proves another answer than the one printed"));
            }
        }
        let (verdict, changes) = compare(self.case, &answer);
        // A field that the answer lacks is a slip in the manifest, not a value to record.
        let known =
            |change: &super::Change| answer.pointer(&format!("/{}", change.field.join("/"))).is_some();
        let updated =
            self.plan.update && certificate.is_some() && verdict.fails() && changes.iter().all(known);
        Ok((if updated { Verdict::Updated } else { verdict }, changes))
    }

    fn other(&self, template: &str) -> Judged {
        let optimum = Case {
            expected: self.case.expected.iter().filter(|(field, _)| *field == ["value"]).cloned().collect(),
            ..self.case.clone()
        };
        let Some((job, inputs)) = self.job.as_ref().filter(|_| !optimum.expected.is_empty()) else {
            return Ok((Verdict::Skipped, Vec::new()));
        };
        let input = self.folder.join(&inputs[0]);
        let options: Vec<String> =
            self.case.run[1..].iter().filter(|word| Path::new(word) != inputs[0]).cloned().collect();
        let mut command = process::command(template, &input.to_string_lossy(), &options)?;
        let ended = process::run(&mut command, &self.control.clone().with_time_limit(self.limit))?;
        let output = match ended.status {
            _ if ended.stopped => return Err(Error::Interrupted),
            Some(0) => ended.output.trim(),
            _ => return Err(failure(&ended)),
        };
        let value = match job {
            _ if Number::parse(output).is_some() => serde_json::from_str(output).unwrap_or(output.into()),
            Job::Tree { .. } => self.evaluate(job, &input, output)?,
            _ => match serde_json::from_str::<Json>(output) {
                Ok(object) if !object["value"].is_null() => object["value"].clone(),
                _ => return Err(Error::rejected("the program did not print a size")),
            },
        };
        Ok(compare(&optimum, &json!({"value": value})))
    }

    /// The objective of another program's tree, which must be within the case's limits.
    fn evaluate(&self, job: &Job, input: &Path, output: &str) -> Result<Json> {
        let tree = tree_json::read(&Source::new("the program's output", output))?;
        let (Job::Tree { options, .. }, Input::Table(table)) =
            (job, job.read(&[Source::read(input, self.control)?], self.control)?)
        else {
            return Err(Error::invalid("the case is not about a tree"));
        };
        let problem = TreeProblem::new(&table, options)?;
        let scored = crate::problem::Scored::new(tree.bind(&problem.table, table.classes())?, &problem.table);
        let errors = weight_json(&table, scored.errors);
        if !scored.meets(problem.limits) {
            return Err(Error::rejected(format!(
                "the tree has {} leaves, depth {} and error {errors}, which the case does not allow",
                scored.leaves, scored.depth
            )));
        }
        Ok(if problem.objective == crate::problem::Objective::Leaves { scored.leaves.into() } else { errors })
    }
}
