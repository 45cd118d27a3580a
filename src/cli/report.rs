//! Reports for people: what was read, the verdict, and the few numbers behind it.

use gapcert::{
    formats::{counted, draw},
    model::{Outcome, Status, Table, show_fraction},
    problem::{Input, Report},
};

use super::{check, cover, explain, gap, minimize, tree};

pub fn text(input: &Input, report: &Report) -> String {
    let body = match report {
        Report::Tree(answer) => tree::text(answer),
        Report::Minimize(answer) => minimize::text(answer),
        Report::Cover(file, at_most, outcome) => cover::text(file, *at_most, outcome),
        Report::Explain(answer) => explain::text(answer),
        Report::GapTree(_, answer) => gap::tree_text(answer),
        Report::GapConjunction(answer) => gap::conjunction_text(answer),
        Report::Check(decision) => format!("The formula is {}.", check::status(decision).to_lowercase()),
    };
    draw::printable_lines(&format!("Read {}.\n{}", input.describe(), body.trim_end()))
}

pub fn leaves(count: impl std::fmt::Display) -> String {
    counted(count, "leaf", "leaves")
}

pub fn vertices(count: u64) -> String {
    counted(count, "vertex", "vertices")
}

fn is_weighted(table: &Table) -> bool {
    table.weights().iter().any(|&weight| weight != table.units_per_one())
}

pub fn amount(table: &Table, units: u64) -> String {
    show_fraction(&table.as_weight(units))
}

/// `3 rows`, or `weight 1.5`.
pub fn rows(table: &Table, units: u64) -> String {
    if is_weighted(table) {
        format!("weight {}", amount(table, units))
    } else {
        counted(amount(table, units), "row", "rows")
    }
}

/// `no errors`, `3 errors`, or `errors of weight 1.5`.
pub fn errors(table: &Table, units: u64) -> String {
    match units {
        0 => "no errors".into(),
        _ if is_weighted(table) => format!("errors of {}", rows(table, units)),
        _ => counted(amount(table, units), "error", "errors"),
    }
}

/// The word that opens a report with a witness.
pub fn heading(status: Status) -> &'static str {
    match status {
        Status::Optimal => "Optimal",
        Status::Feasible => "Feasible",
        Status::Infeasible => "Infeasible",
        Status::Limit => "Stopped early; best so far",
    }
}

/// For a run that was cut short, a line with both bounds.
pub fn bounds<W>(outcome: &Outcome<W>, show: impl Fn(u64) -> String) -> String {
    match (outcome.status, outcome.lower.map(&show), outcome.upper.map(&show)) {
        (Status::Limit, Some(lower), Some(upper)) if lower == upper => {
            format!("The optimum is {upper}, but the rest of the answer is not final.\n")
        }
        (Status::Limit, Some(lower), Some(upper)) => format!("The optimum is between {lower} and {upper}.\n"),
        (Status::Limit, Some(lower), None) => format!("The optimum, if there is one, is at least {lower}.\n"),
        _ => String::new(),
    }
}
