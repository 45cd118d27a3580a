//! Runs gapcert and peer commands in turn on the same instances, checks that they agree, and prints ratios.

use std::{error::Error, fs, path::PathBuf, process::ExitCode, time::Duration};

use clap::Parser;
use gapcert::{
    formats::draw::{self, Plot, Series, Style},
    model::Control,
    regress::process,
};
use serde_json::Value as Json;

#[derive(Parser)]
#[command(after_help = "\
In a command, {input} is the instance and {stem} is its path without the extension. A command answers with JSON
(a `cpu_s` field replaces its measured time), an `s` line, or a last line that starts with the value.

Example:
  cargo bench --bench side_by_side -- graphs/ --ours 'cover {input} --threads 1 --json' --peer 'other=./other {input}'")]
struct Args {
    /// Instances, or folders of them
    #[arg(default_value = "instances")]
    paths: Vec<PathBuf>,
    /// From folders, take only files that end in this
    #[arg(long, default_value = "")]
    suffix: String,
    /// gapcert's arguments
    #[arg(long, default_value = "cover {input} --json")]
    ours: String,
    /// A peer, as NAME=COMMAND; may be repeated
    #[arg(long)]
    peer: Vec<String>,
    /// The JSON fields that may hold an answer, in order
    #[arg(long, value_delimiter = ',', default_value = "/value,/leaves,/tree/value,/explanation/value")]
    field: Vec<String>,
    /// Seconds for each run
    #[arg(long, default_value_t = 10.0)]
    time_limit: f64,
    /// Leave out of the mean the instances that the best peer solves in fewer seconds than this
    #[arg(long, default_value_t = 0.0)]
    floor: f64,
    /// Keep the best of this many runs, for those that take under a second
    #[arg(long, default_value_t = 1)]
    runs: usize,
    /// Draw the instances solved over time as SVG
    #[arg(long)]
    plot: Option<PathBuf>,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

/// An answer and the seconds that it took, unless there was none in time.
type Timed = Option<(String, f64)>;

impl Args {
    fn answer(&self, ended: &process::Ended) -> Timed {
        let last = ended.output.lines().last()?;
        if ended.stopped || !matches!(ended.status, Some(0 | 10 | 20)) {
            return None;
        }
        if let Ok(json @ Json::Object(_)) = serde_json::from_str(last) {
            let value =
                self.field.iter().find_map(|field| json.pointer(field).filter(|value| value.is_number()))?;
            let finished = json["status"].is_null() || json["status"] == "optimal";
            return finished.then(|| (value.to_string(), json["cpu_s"].as_f64().unwrap_or(ended.seconds)));
        }
        let verdict = ended.output.lines().find_map(|line| line.trim().strip_prefix("s "));
        Some((verdict.or(last.split_whitespace().next())?.into(), ended.seconds))
    }

    fn time(&self, template: &str, input: &std::path::Path) -> gapcert::Result<Timed> {
        let stem = input.with_extension("");
        let template =
            template.replace("{stem}", &shlex::try_quote(&stem.to_string_lossy()).unwrap_or_default());
        let mut best: Timed = None;
        for _ in 0..self.runs {
            let control = Control::default().with_time_limit(Duration::from_secs_f64(self.time_limit));
            let ended =
                process::run(&mut process::command(&template, &input.to_string_lossy(), &[])?, &control)?;
            best = best.into_iter().chain(self.answer(&ended)).min_by(|a, b| a.1.total_cmp(&b.1));
            if ended.seconds > 1.0 {
                break;
            }
        }
        Ok(best)
    }

    fn instances(&self) -> std::io::Result<Vec<PathBuf>> {
        let mut instances = Vec::new();
        for path in &self.paths {
            if path.is_file() {
                instances.push(path.clone());
                continue;
            }
            // With no arguments at all, the project's own graphs are timed.
            let suffix = if self.suffix.is_empty() && self.peer.is_empty() { ".gr" } else { &self.suffix };
            let files = path.read_dir()?.map(|file| Ok(file?.path())).collect::<std::io::Result<Vec<_>>>()?;
            let wanted = |file: &PathBuf| {
                file.is_file()
                    && file.to_string_lossy().ends_with(suffix)
                    && file.extension().is_none_or(|e| e != "tsv")
            };
            instances.extend(itertools::sorted(files.into_iter().filter(wanted)));
        }
        Ok(instances)
    }
}

fn solved_over_time(name: &str, mut times: Vec<f64>) -> Series {
    times.sort_by(f64::total_cmp);
    Series {
        name: name.into(),
        points: times.into_iter().zip((1..).map(f64::from)).collect(),
        style: Style::Steps,
    }
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let args = Args::parse();
    let ours = format!("{} {}", shlex::try_quote(env!("CARGO_BIN_EXE_gapcert"))?, args.ours);
    let peers = args.peer.iter().map(|peer| peer.split_once('=').ok_or("a peer is NAME=COMMAND"));
    let commands =
        std::iter::once(Ok(("gapcert", ours.as_str()))).chain(peers).collect::<Result<Vec<_>, _>>()?;
    println!(
        "instance\tanswer\t{}\tratio",
        commands.iter().map(|command| command.0).collect::<Vec<_>>().join("\t")
    );

    let (mut times, mut ratios, mut disagreements) = (vec![Vec::new(); commands.len()], Vec::new(), 0);
    let instances = args.instances()?;
    for input in &instances {
        let results =
            commands.iter().map(|command| args.time(command.1, input)).collect::<Result<Vec<_>, _>>()?;
        let mut answers: Vec<&str> = results.iter().flatten().map(|result| result.0.as_str()).collect();
        answers.dedup();
        disagreements += usize::from(answers.len() > 1);
        let seconds: Vec<Option<f64>> =
            results.iter().map(|result| result.as_ref().map(|result| result.1)).collect();
        times.iter_mut().zip(&seconds).for_each(|(times, seconds)| times.extend(seconds));
        // Where no peer finishes there is no ratio; where only gapcert fails, it is charged the limit.
        let best_peer = seconds[1..].iter().flatten().copied().min_by(f64::total_cmp);
        let ratio = best_peer.map(|peer| peer / seconds[0].unwrap_or(args.time_limit));
        ratios.extend(ratio.filter(|_| best_peer >= Some(args.floor)));
        let cells =
            seconds.iter().map(|seconds| seconds.map_or("-".into(), |seconds| format!("{seconds:.4}")));
        let (name, ratio) = (
            input.file_name().unwrap_or_default().display(),
            ratio.map_or("-".into(), |ratio| format!("{ratio:.2}")),
        );
        println!(
            "{name}\t{}\t{}\t{ratio}",
            answers.join(" DIFFERS FROM "),
            cells.collect::<Vec<_>>().join("\t")
        );
    }

    commands
        .iter()
        .zip(&times)
        .for_each(|(command, times)| println!("{} solved {} of {}", command.0, times.len(), instances.len()));
    if let Some(least) = ratios.iter().copied().min_by(f64::total_cmp) {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!(
            "best peer's time over gapcert's on {} instances: geometric mean {mean:.2}, least {least:.2}",
            ratios.len()
        );
    }
    if let Some(path) = &args.plot {
        let series =
            commands.iter().zip(times).map(|(command, times)| solved_over_time(command.0, times)).collect();
        let plot = Plot {
            title: "Instances solved over time".into(),
            x_label: "seconds".into(),
            y_label: "solved".into(),
            log_x: true,
            series,
        };
        fs::write(path, draw::plot(&plot))?;
    }
    println!("{disagreements} disagreements");
    Ok(if disagreements == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
