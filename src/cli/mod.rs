//! The command line: flags in, one library call, a report out.

mod check;
mod common;
mod cover;
mod exchange;
mod explain;
mod gap;
mod generate;
mod measure;
mod minimize;
mod output;
mod parameters;
mod predict;
mod progress;
mod regress;
mod report;
mod sweep;
mod tree;
mod verify;

use std::path::PathBuf;

use clap::{CommandFactory, Parser, Subcommand};
use gapcert::{Error, Result, problem::Job};

/// The exit statuses that scripts rely on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Finished = 0,
    FalseClaim = 1,
    BadInput = 2,
    Limit = 3,
    Satisfiable = 10,
    Unsatisfiable = 20,
}

impl Exit {
    fn finished_if(finished: bool) -> Self {
        if finished { Self::Finished } else { Self::Limit }
    }

    fn of(error: &Error) -> Self {
        match error {
            Error::Rejected(_) | Error::Internal(_) => Self::FalseClaim,
            Error::Interrupted => Self::Limit,
            _ => Self::BadInput,
        }
    }
}

/// Exact, certified solver for smallest decision trees, minimum vertex covers and explaining conjunctions
#[derive(Parser)]
#[command(
    name = "gapcert",
    version,
    max_term_width = 110,
    after_help = "\
Example:
  gapcert generate graph petersen | gapcert gap tree - --k 5

Exit status: 0 finished, 1 a claim is false, 2 bad input or usage, 3 a limit came first,
10 and 20 `check` found a formula satisfiable or unsatisfiable. `-` is standard input."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Log what the engines do; twice for more
    #[arg(short, long, global = true, action = clap::ArgAction::Count, help_heading = "Messages")]
    verbose: u8,
    /// Show no progress and no warnings
    #[arg(short, long, global = true, conflicts_with = "verbose", help_heading = "Messages")]
    quiet: bool,
}

#[derive(Subcommand)]
enum Command {
    Tree(tree::Args),
    Minimize(minimize::Args),
    Predict(predict::Args),
    Cover(cover::Args),
    Explain(explain::Args),
    #[command(subcommand)]
    Gap(gap::Args),
    Check(check::Args),
    Verify(verify::Args),
    Regress(regress::Args),
    Generate(generate::Args),
    Encode(exchange::EncodeArgs),
    Decode(exchange::DecodeArgs),
    Measure(measure::Args),
    Parameters(parameters::Args),
    Sweep(sweep::Args),
    /// Print a completion script for a shell
    #[command(
        after_help = "Example:\n  gapcert completions bash > ~/.local/share/bash-completion/completions/gapcert"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the man page
    #[command(after_help = "Example:\n  gapcert man | man -l -")]
    Man {
        /// Write a page for each subcommand into this folder instead
        #[arg(long, value_name = "DIR")]
        out: Option<PathBuf>,
    },
}

impl Command {
    fn run(self) -> Result<Exit> {
        match self {
            Self::Tree(args) => args.run(),
            Self::Minimize(args) => args.run(),
            Self::Predict(args) => args.run(),
            Self::Cover(args) => args.run(),
            Self::Explain(args) => args.run(),
            Self::Gap(args) => args.run(),
            Self::Check(args) => args.run(),
            Self::Verify(args) => args.run(),
            Self::Regress(args) => args.run(),
            Self::Generate(args) => args.run(),
            Self::Encode(args) => args.run(),
            Self::Decode(args) => args.run(),
            Self::Measure(args) => args.run(),
            Self::Parameters(args) => args.run(),
            Self::Sweep(args) => args.run(),
            Self::Completions { shell } => {
                let mut script = Vec::new();
                clap_complete::generate(shell, &mut Cli::command(), "gapcert", &mut script);
                output::write(None, |out| Ok(out.write_all(&script)?)).map(|()| Exit::Finished)
            }
            Self::Man { out: Some(folder) } => {
                let written = std::fs::create_dir_all(&folder)
                    .and_then(|()| clap_mangen::generate_to(Cli::command(), &folder));
                written.map(|()| Exit::Finished).map_err(Error::io(&folder))
            }
            Self::Man { out: None } => {
                output::write(None, |out| Ok(clap_mangen::Man::new(Cli::command()).render(out)?))
                    .map(|()| Exit::Finished)
            }
        }
    }
}

/// The job that a solving command's arguments describe, and its input files.
fn job_of(arguments: &[String]) -> Option<(Job, Vec<PathBuf>)> {
    match Cli::try_parse_from(std::iter::once("gapcert").chain(arguments.iter().map(String::as_str)))
        .ok()?
        .command
    {
        Command::Tree(args) => Some(args.question.job()),
        Command::Minimize(args) => Some(args.job()),
        Command::Cover(args) if args.score.is_none() => Some(args.question.job()),
        Command::Explain(args) => Some(args.question.job()),
        Command::Gap(args) => Some(args.job()),
        Command::Check(args) => args.job(),
        _ => None,
    }
}

/// Runs the command line.
pub fn run() -> Exit {
    let cli = Cli::parse();
    let level = [log::LevelFilter::Warn, log::LevelFilter::Info, log::LevelFilter::Debug]
        [usize::from(cli.verbose.min(2))];
    env_logger::Builder::new()
        .filter_module("gapcert", if cli.quiet { log::LevelFilter::Error } else { level })
        .parse_env("GAPCERT_LOG")
        .format(|out, record| {
            let level = if record.level() == log::Level::Warn {
                "warning".into()
            } else {
                record.level().as_str().to_lowercase()
            };
            std::io::Write::write_fmt(out, format_args!("{level}: {}\n", record.args()))
        })
        .init();
    cli.command.run().unwrap_or_else(|error| {
        log::error!("{error}");
        Exit::of(&error)
    })
}
