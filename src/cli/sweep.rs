//! `gapcert sweep`

use std::{path::PathBuf, str::FromStr};

use gapcert::{
    Error, Result, Solver,
    formats::{
        draw::{self, Plot, Series, Style},
        graph::{self, GraphOptions},
        table,
    },
    problem::{GapConjunctionOptions, GapTreeOptions, json_text},
};
use serde_json::{Value as Json, json};

use super::{
    Exit,
    common::{Engines, read},
    generate::CspShape,
    output,
};

/// The most sizes in one sweep.
const MOST_SIZES: u64 = 100_000;

/// A list such as `1,2,4` or `100..800:50`.
#[derive(Clone)]
struct Sizes(Vec<u64>);

impl FromStr for Sizes {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let range = |item: &str| {
            let (span, step) = item.split_once(':').unwrap_or((item, "1"));
            let (from, to) = span.split_once("..").unwrap_or((span, span));
            let [from, to, step] = [from, to, step].map(|number| number.trim().parse::<u64>().ok());
            let (from, to, step) = (from?, to?, step.filter(|&step| step > 0)?);
            (to.checked_sub(from)? / step < MOST_SIZES).then(|| (from..=to).step_by(step as usize))
        };
        let ranges: Option<Vec<_>> = text.split(',').map(range).collect();
        let sizes = ranges.map(|ranges| Self(ranges.into_iter().flatten().collect()));
        sizes.ok_or_else(|| format!("give up to {MOST_SIZES} numbers as 1,2,4 or as FROM..TO:STEP"))
    }
}

#[derive(clap::Args)]
#[command(about = "Run a gap over sizes or seeds; write CSV and a plot of where it opens", long_about = None, after_help = "\
Examples:
  gapcert sweep tree instances/petersen.gr --k 5 --ells 0..300:25 --plot tree.svg
  gapcert sweep conjunction -n 10 --constraints 100..1000:100 --seeds 5 --plot csp.svg")]
pub struct Args {
    #[command(subcommand)]
    gap: Gap,
    /// Write the CSV to this file, not to standard output
    #[arg(long, short, global = true, value_name = "F.csv", value_parser = output::writable)]
    out: Option<PathBuf>,
    /// Draw the sweep as SVG
    #[arg(long, global = true, value_name = "F.svg", value_parser = output::writable)]
    plot: Option<PathBuf>,
    #[command(flatten)]
    engines: Engines,
}

#[derive(clap::Subcommand)]
enum Gap {
    #[command(about = "The Yes bound, the No bound and the optimum against ℓ", long_about = None, after_help = "\
Example:\n  gapcert sweep tree instances/petersen.gr --k 5 --ells 0..300:25 --plot tree.svg")]
    Tree {
        /// A graph: PACE, DIMACS, an edge list or graph6
        #[arg(id = "file", value_name = "GRAPH")]
        graph: PathBuf,
        /// The values of ℓ, as 1,2,4 or FROM..TO:STEP [default: up to twice the least that opens the gap]
        #[arg(long, value_name = "LIST", conflicts_with = "ell")]
        ells: Option<Sizes>,
        #[command(flatten)]
        options: GapTreeOptions,
        #[command(flatten)]
        read: GraphOptions,
    },
    #[command(about = "Planted and random optima and μ against the number of constraints", long_about = None, after_help = "\
Example:\n  gapcert sweep conjunction -n 10 --constraints 100..1000:100 --seeds 5 --plot csp.svg")]
    Conjunction {
        #[command(flatten)]
        shape: CspShape,
        /// The numbers of constraints, as 100,200 or FROM..TO:STEP
        #[arg(long, short = 'm', value_name = "LIST")]
        constraints: Sizes,
        /// How many seeds to run at each size, counting up from --seed
        #[arg(long, value_name = "N", default_value_t = 3)]
        seeds: u64,
        #[command(flatten)]
        options: GapConjunctionOptions,
    },
}

/// The rows of a sweep, as objects with the same fields, and their plot.
type Swept = (Vec<Json>, Plot);

fn cell(value: &Json) -> String {
    if value.is_null() { String::new() } else { json_text(value) }
}

fn series<'r>(
    name: &str,
    style: Style,
    rows: impl IntoIterator<Item = &'r Json>,
    [x, y]: [&str; 2],
) -> Series {
    let point = |row: &Json| Some((cell(&row[x]).parse().ok()?, cell(&row[y]).parse().ok()?));
    Series { name: name.into(), points: rows.into_iter().filter_map(point).collect(), style }
}

impl Gap {
    fn sweep(self, solver: &Solver) -> Result<Swept> {
        match self {
            Self::Tree { graph, ells, options, read: how } => {
                let graph = graph::read(&read(&graph, &solver.control)?, &how, &solver.control)?.graph;
                let k = options.k.ok_or_else(|| Error::invalid("a sweep needs --k"))?;
                let around = || {
                    options
                        .gap_at(&graph, k)
                        .map(|(_, ell)| (0..=2 * ell).step_by(ell.div_ceil(8).max(1) as usize).collect())
                };
                let rows = solver.sweep_tree(&graph, (k, &options), ells.map_or_else(around, |ells| Ok(ells.0))?).map(|checked| {
                    let (side, verified) = checked.map(|checked| (checked.answer, checked.verified))?;
                    let [yes, no, lower] = [side.gap.yes_bound(side.ell), side.gap.no_bound(side.ell), side.lower.clone()].map(|n| n.to_string());
                    let optimum = (side.upper.as_ref() == Some(&side.lower)).then_some(lower);
                    Ok(json!({"ell": side.ell, "yes_bound": yes, "no_bound": no, "optimum": optimum, "gap_open": side.gap.is_open(side.ell), "verdict": side.verdict, "verified": verified}))
                });
                let rows = rows.collect::<Result<Vec<Json>>>()?;
                let lines = [
                    ("Yes bound", Style::Line, "yes_bound"),
                    ("No bound", Style::Line, "no_bound"),
                    ("optimum", Style::Dots, "optimum"),
                ];
                let series = lines.map(|(name, style, y)| series(name, style, &rows, ["ell", y])).into();
                let opens = options.gap_at(&graph, k).ok().and_then(|(gap, _)| gap.least_ell().ok());
                let title = format!(
                    "The tree gap at k = {k} {}",
                    opens.map_or("does not open".into(), |ell| format!("opens at ℓ = {ell}"))
                );
                Ok((
                    rows,
                    Plot { title, x_label: "ℓ".into(), y_label: "leaves".into(), log_x: false, series },
                ))
            }
            Self::Conjunction { shape, constraints, seeds, options } => {
                let predicate = shape.predicate(2)?;
                let rows = solver.sweep_conjunction((&predicate, shape.variables), constraints.0, seeds, &options).map(|run| {
                    let run = run?;
                    let answer = &run.checked.answer;
                    Ok(json!({
                        "constraints": run.constraints, "seed": run.seed, "kind": if run.planted { "planted" } else { "random" },
                        "optimum": answer.explanation.outcome.value.filter(|_| answer.finished()), "mu_rows": answer.mu_rows,
                        "explainable": answer.explainable, "satisfiable": answer.satisfiable, "gap_open": answer.gap_open, "verified": run.checked.verified,
                    }))
                });
                let rows = rows.collect::<Result<Vec<Json>>>()?;
                let optima = |kind: &str| {
                    series(
                        &format!("{kind} optimum"),
                        Style::Dots,
                        rows.iter().filter(|row| row["kind"] == kind),
                        ["constraints", "optimum"],
                    )
                };
                let series = vec![
                    optima("planted"),
                    optima("random"),
                    series("μ", Style::Line, &rows, ["constraints", "mu_rows"]),
                ];
                let title = format!("The conjunction gap at n = {}", shape.variables);
                Ok((
                    rows,
                    Plot {
                        title,
                        x_label: "constraints m".into(),
                        y_label: "rows covered".into(),
                        log_x: false,
                        series,
                    },
                ))
            }
        }
    }
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let solver = self.engines.solver();
        let (rows, plot) = self.gap.sweep(&solver)?;
        let objects = || rows.iter().filter_map(Json::as_object);
        let header = objects().take(1).map(|row| row.keys().cloned().collect::<Vec<_>>());
        output::write(self.out.as_deref(), |out| {
            table::write_records(out, header.chain(objects().map(|row| row.values().map(cell).collect())))
        })?;
        self.plot.iter().try_for_each(|path| output::write_text(Some(path), draw::plot(&plot)))?;
        Ok(Exit::finished_if(!solver.control.stopped()))
    }
}
