//! Running another program for a limited time.

use std::{
    io::{Read, Seek},
    process::{Child, Command, Stdio},
    time::{Duration, Instant},
};

use wait_timeout::ChildExt;

use crate::model::{Control, Error, Result};

/// How a program ended.
#[derive(Clone, Debug)]
pub struct Ended {
    /// Whether it was killed because the run was stopped.
    pub stopped: bool,
    /// Its exit status, unless a signal ended it.
    pub status: Option<i32>,
    /// Its standard output.
    pub output: String,
    /// Its standard error.
    pub errors: String,
    /// The time that it took.
    pub seconds: f64,
}

/// Runs `command` until it ends or `control` is stopped; then it and all its children are killed.
pub fn run(command: &mut Command, control: &Control) -> Result<Ended> {
    let program = std::path::PathBuf::from(command.get_program());
    let mut ended = || -> std::io::Result<Ended> {
        let [mut output, mut errors] = [tempfile::tempfile()?, tempfile::tempfile()?];
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        let start = Instant::now();
        let mut child =
            command.stdin(Stdio::null()).stdout(output.try_clone()?).stderr(errors.try_clone()?).spawn()?;
        let status = loop {
            match child.wait_timeout(Duration::from_millis(20))? {
                None if !control.stopped() => {}
                None => break kill(&mut child).map(|()| None)?,
                status => break status,
            }
        };
        let seconds = start.elapsed().as_secs_f64();
        let text = |file: &mut std::fs::File| {
            let mut bytes = Vec::new();
            file.rewind()
                .and_then(|()| file.take(1 << 30).read_to_end(&mut bytes))
                .map(|_| String::from_utf8_lossy(&bytes).into_owned())
        };
        Ok(Ended {
            stopped: status.is_none(),
            status: status.and_then(|s| s.code()),
            output: text(&mut output)?,
            errors: text(&mut errors)?,
            seconds,
        })
    };
    ended().map_err(Error::io(&program))
}

fn kill(child: &mut Child) -> std::io::Result<()> {
    #[cfg(unix)]
    let _ =
        nix::sys::signal::killpg(nix::unistd::Pid::from_raw(child.id() as i32), nix::sys::signal::SIGKILL);
    child.kill().and_then(|()| child.wait()).map(drop)
}

/// The command that `template` describes, split into words as a shell would but run without one.
/// `{input}` is replaced within each word, and the word `{args}` by `arguments`; both stay text.
pub fn command(template: &str, input: &str, arguments: &[String]) -> Result<Command> {
    let words = shlex::split(template).unwrap_or_default();
    let mut words = words.into_iter().flat_map(|word| {
        if word == "{args}" { arguments.to_vec() } else { vec![word.replace("{input}", input)] }
    });
    let mut command = Command::new(words.next().ok_or_else(|| {
        Error::invalid(format!("{template:?} is not a command: it is empty or has an open quote"))
    })?);
    command.args(words);
    Ok(command)
}
