//! `gapcert gap tree` and `gapcert gap conjunction`

use std::path::PathBuf;

use gapcert::{
    Result,
    formats::{graph::GraphOptions, table},
    model::Status,
    problem::{
        Basis, GapConjunctionAnswer, GapConjunctionOptions, GapSide, GapTreeAnswer, GapTreeOptions, Job,
        Report, Verdict,
    },
};

use super::{
    Exit,
    common::Solving,
    output::{self, TreeFile},
    report::{leaves, vertices},
    tree,
};

/// Certify the Yes/No gap of a hardness reduction
#[derive(clap::Subcommand)]
#[command(
    after_help = "Examples:\n  gapcert gap tree instances/petersen.gr\n  gapcert gap conjunction instances/planted.cnf"
)]
pub enum Args {
    #[command(about = "Vertex cover to decision trees (Koch, Strassle and Tan)", long_about = None, after_help = "\
Examples:
  gapcert gap tree instances/petersen.gr --k 5
  gapcert gap tree instances/petersen.gr --k 5 --xor 20 --factor 2")]
    Tree {
        /// A graph: PACE, DIMACS, an edge list or graph6
        #[arg(id = "file", value_name = "GRAPH")]
        graph: PathBuf,
        #[command(flatten)]
        options: GapTreeOptions,
        #[command(flatten)]
        read: GraphOptions,
        /// Save the smallest tree (of an XOR, one copy's) as .json, .dot, .svg or .txt; may be repeated
        #[arg(long, value_name = "FILE", help_heading = "Output")]
        out: Vec<TreeFile>,
        #[command(flatten)]
        solving: Solving,
    },
    #[command(about = "Random CSPs to conjunctions (Durgin and Juba)", long_about = None, after_help = "\
Example:
  gapcert gap conjunction instances/random.cnf --seed 1")]
    Conjunction {
        /// A DIMACS file; each line holds the arguments of one constraint
        csp: PathBuf,
        /// or, nae, xor, xor-maj, or a truth table of 2^k digits
        #[arg(long, value_name = "P", default_value = "or")]
        predicate: String,
        #[command(flatten)]
        options: GapConjunctionOptions,
        /// Keep the reduced table
        #[arg(long, value_name = "F.csv", value_parser = output::writable, help_heading = "Output")]
        table: Option<PathBuf>,
        #[command(flatten)]
        solving: Solving,
    },
}

impl Args {
    pub fn job(&self) -> (Job, Vec<PathBuf>) {
        match self {
            Self::Tree { graph, options, read, .. } => {
                (Job::GapTree { read: read.clone(), options: options.clone() }, vec![graph.clone()])
            }
            Self::Conjunction { csp, predicate, options, .. } => (
                Job::GapConjunction { predicate: predicate.clone(), options: options.clone() },
                vec![csp.clone()],
            ),
        }
    }

    pub fn run(self) -> Result<Exit> {
        let (Self::Tree { solving, .. } | Self::Conjunction { solving, .. }) = &self;
        solving.run(self.job(), |report| match (&self, report) {
            (Self::Tree { out, .. }, Report::GapTree(_, answer)) => {
                output::save_tree(out, || tree::shown(&answer.sides.last()?.solved))
            }
            (Self::Conjunction { table: Some(path), .. }, Report::GapConjunction(answer)) => {
                output::write(Some(path), |out| table::write_csv(out, &answer.explanation.problem.table))
            }
            _ => Ok(()),
        })
    }
}

/// One value, or both bounds if they differ.
fn between<T: std::fmt::Display + PartialEq>(
    lower: T,
    upper: Option<T>,
    show: impl Fn(T) -> String,
) -> String {
    match upper {
        Some(upper) if upper == lower => show(upper),
        Some(upper) => format!("between {lower} and {}", show(upper)),
        None => format!("at least {}", show(lower)),
    }
}

fn cover_size(answer: &GapTreeAnswer) -> String {
    between(answer.cover.lower.unwrap_or(0), answer.cover.upper, vertices)
}

fn side_text(answer: &GapTreeAnswer, side: &GapSide) -> String {
    let (gap, ell, options, table) = (&side.gap, side.ell, &answer.options, &side.solved.problem.table);
    let (k, k_no, optimum) = (gap.k, gap.k_no, between(&side.lower, side.upper.as_ref(), leaves));
    let verdict = match side.verdict {
        Verdict::Yes => format!("Yes at k = {k}: a cover that small exists"),
        Verdict::No => format!("No at k = {k}: every cover has at least {}", vertices(k_no)),
        Verdict::Neither => {
            format!("Neither at k = {k}: the minimum cover lies strictly between {k} and {k_no}")
        }
        Verdict::Unknown => format!("Stopped early at k = {k}: the cover's side is not known"),
    };
    let mut lines = vec![
        format!("{verdict}, and the smallest tree has {optimum}."),
        format!("  minimum cover  {}", cover_size(answer)),
        format!(
            "  function       ℓ-IsEdge at ℓ = {ell}{}, error ε = {}",
            if options.xor > 1 { format!(", XOR of {}", options.xor) } else { String::new() },
            options.epsilon
        ),
        format!("  table solved   {} rows, {} columns", table.rows(), table.columns().len()),
        format!("  Yes bound      at most {} if a cover of {k} exists", leaves(gap.yes_bound(ell))),
        format!("  No bound       at least {} if a cover needs {k_no}", leaves(gap.no_bound(ell))),
    ];
    lines.extend(
        side.theorem_tree.map(|size| {
            format!("  Theorem 5      its tree of {} equals ℓ-IsEdge on all inputs", leaves(size))
        }),
    );
    let factor = if options.factor.to_string() == "1" {
        String::new()
    } else {
        format!(" by a factor of {}", options.factor)
    };
    lines.push(match gap.is_open(ell) {
        true => format!("  gap            open{factor}"),
        false => format!(
            "  gap            not open{factor} at this ℓ{}",
            gap.least_ell().map(|least| format!("; it opens at ℓ = {least}")).unwrap_or_default()
        ),
    });
    match (side.basis, &side.solved.outcome) {
        (Basis::Theorem, _) => lines.push("The table is too large to solve with errors: the lower bound rests on Theorem 8, not on a certificate.".into()),
        (_, one) if options.xor > 1 && one.status == Status::Optimal && side.upper != one.value.map(Into::into) => {
            lines.push(format!("  product rule   one copy needs {}", leaves(one.value.unwrap_or(0))));
        }
        _ => {}
    }
    if !side.finished() {
        lines.push("Stopped early: these bounds are true, but not final.".into());
    }
    lines.join("\n")
}

pub fn tree_text(answer: &GapTreeAnswer) -> String {
    if answer.sides.is_empty() {
        return format!("Stopped early: the minimum cover has {}.", cover_size(answer));
    }
    answer.sides.iter().map(|side| side_text(answer, side)).collect::<Vec<_>>().join("\n")
}

pub fn conjunction_text(answer: &GapConjunctionAnswer) -> String {
    let (outcome, table) = (&answer.explanation.outcome, &answer.explanation.problem.table);
    let verdict =
        answer.explainable.map_or("Stopped early", |yes| if yes { "Explainable" } else { "Unexplainable" });
    let best = between(outcome.lower.unwrap_or(0), outcome.upper, |rows| super::report::rows(table, rows));
    let mut lines = vec![
        format!("{verdict}: the best conjunction covers {best}, and μ asks for {}.", answer.mu_rows),
        format!("  table    {} rows, {} columns", table.rows(), table.columns().len()),
        format!(
            "  the CSP  {}",
            answer.satisfiable.map_or("not decided", |yes| if yes { "satisfiable" } else { "unsatisfiable" })
        ),
    ];
    lines.extend(answer.witness_rows.map(|rows| {
        format!("  witness  covers {} from a satisfying assignment", super::report::rows(table, rows))
    }));
    if !answer.gap_open {
        lines.push("This instance is too small for a gap: chance alone may explain a random CSP's table. Use more constraints for each variable.".into());
    }
    lines.join("\n")
}
