//! The options that many commands share, and the one way that a solving command runs.

use std::{
    path::{Path, PathBuf},
    sync::mpsc,
    time::Duration,
};

use gapcert::{
    Error, Result, Solver,
    formats::Source,
    model::Control,
    problem::{Input, Job, Report},
    sat::Backend,
    solve::Engine,
};

use super::{Exit, output, progress::LiveLine, report};

pub fn seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    seconds.ok_or_else(|| "give a number of seconds, such as 10 or 0.5".into())
}

#[derive(clap::Args, Default)]
#[command(next_help_heading = "Limits", about = None, long_about = None)]
pub struct Limits {
    /// Stop after this long, with the best answer so far and both bounds
    #[arg(long, global = true, value_name = "SECONDS", value_parser = seconds)]
    pub time_limit: Option<Duration>,
    /// Keep the engines' memory under this, such as 512MiB or 8G [default: 2GiB]
    #[arg(long, global = true, value_name = "SIZE")]
    memory_limit: Option<bytesize::ByteSize>,
    /// Use this many threads; with 1, a run that finishes is repeatable [default: all cores]
    #[arg(long, global = true, value_name = "N")]
    threads: Option<std::num::NonZeroUsize>,
}

impl Limits {
    /// The run's control. The clock starts now; Ctrl-C stops the run, and a second one the program.
    pub fn control(&self) -> Control {
        let mut control = Control::default();
        if let Some(limit) = self.time_limit {
            control = control.with_time_limit(limit);
        }
        if let Some(size) = self.memory_limit {
            control = control.with_memory_limit(size.as_u64().try_into().unwrap_or(usize::MAX));
        }
        if let Some(threads) = self.threads {
            control = control.with_threads(threads.get().min(1024));
        }
        let (remote, mut asked) = (control.clone(), false);
        _ = ctrlc::set_handler(move || {
            if std::mem::replace(&mut asked, true) {
                std::process::exit(Exit::Limit as i32);
            }
            remote.cancel();
        });
        control
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Engines", about = None, long_about = None)]
pub struct Engines {
    /// Which engines may run
    #[arg(long, global = true, value_enum, default_value_t)]
    pub engine: Engine,
    /// The SAT solver
    #[arg(long, global = true, value_enum, default_value_t)]
    pub solver: Backend,
    #[command(flatten)]
    pub limits: Limits,
}

impl Engines {
    pub fn solver(&self) -> Solver {
        Solver { engine: self.engine, backend: self.solver, control: self.limits.control() }
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Output", about = None, long_about = None)]
pub struct Solving {
    /// Print one JSON object
    #[arg(long)]
    pub json: bool,
    /// Keep a certificate in this folder, for `gapcert verify`
    #[arg(long, value_name = "DIR")]
    pub certificate: Option<PathBuf>,
    #[command(flatten)]
    pub engines: Engines,
}

/// Reads a file. A pipe may never deliver, so it is read aside while the limits are watched.
pub fn read(path: &Path, control: &Control) -> Result<Source> {
    if path.is_file() && path != Path::new("-") {
        return Source::read(path, control);
    }
    let ((done, waiting), path, reader) = (mpsc::channel(), path.to_owned(), control.clone());
    std::thread::spawn(move || done.send(Source::read(path, &reader)));
    loop {
        match waiting.recv_timeout(Duration::from_millis(20)) {
            Ok(source) => return source,
            Err(_) => control.proceed()?,
        }
    }
}

/// Reads a job's files.
pub fn read_input((job, paths): &(Job, Vec<PathBuf>), control: &Control) -> Result<Input> {
    job.read(&paths.iter().map(|path| read(path, control)).collect::<Result<Vec<_>>>()?, control)
}

impl Solving {
    /// Answers a job and prints its report; then `save` writes any files.
    pub fn run(
        &self,
        (job, paths): (Job, Vec<PathBuf>),
        save: impl FnOnce(&Report) -> Result<()>,
    ) -> Result<Exit> {
        let mut solver = self.engines.solver();
        let answered =
            paths.iter().map(|path| read(path, &solver.control)).collect::<Result<Vec<_>>>().and_then(
                |sources| {
                    let _line = LiveLine::watch(&mut solver.control);
                    solver.run(&job, &sources, self.certificate.as_deref())
                },
            );
        if self.json && matches!(answered, Err(Error::Interrupted)) {
            output::print(
                serde_json::json!({"status": "limit", "value": null, "lower": null, "upper": null}),
            )?;
        }
        let (input, checked) = answered?;
        let printed = if self.json {
            output::print(checked.answer.json(&input))
        } else {
            let mut lines = vec![report::text(&input, &checked.answer)];
            lines.extend(checked.verified.then(|| "Certificate checked.".into()));
            lines.extend(
                self.certificate.as_ref().map(|folder| format!("Certificate kept in {}.", folder.display())),
            );
            output::print(lines.join("\n"))
        };
        save(&checked.answer).and(printed)?;
        let unchecked = job.is_gap() && !checked.verified;
        if unchecked {
            log::warn!("the run was stopped before its certificate was checked");
        }
        Ok(Exit::finished_if(checked.answer.finished() && !unchecked))
    }
}
