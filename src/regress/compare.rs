//! Holding an answer to what a case records.

use std::cmp::Ordering;

use serde_json::Value as Json;

use super::{Case, Change, Verdict};
use crate::{
    model::{Fraction, parse_fraction},
    problem::json_text,
};

/// What `--update` records for a case that has nothing yet, where the answer has them.
const MAIN_FIELDS: [&str; 9] = [
    "status",
    "value",
    "verdict",
    "csp",
    "tree.value",
    "explanation.value",
    "yes.tree.value",
    "no.tree.value",
    "no.cover.value",
];

fn at<'j>(json: &'j Json, field: &[String]) -> &'j Json {
    field.iter().fold(json, |json, key| &json[key])
}

/// Numbers may be written as strings: those too large for a double, and fractions.
fn number(json: &Json) -> Option<Fraction> {
    parse_fraction(&json_text(json))
}

fn order(change: &Change) -> Option<Ordering> {
    match (number(&change.found), number(&change.expected)) {
        (Some(found), Some(expected)) => Some(found.cmp(&expected)),
        _ => (change.found == change.expected).then_some(Ordering::Equal),
    }
}

/// The verdict on `answer`, and the fields in which it differs from `case`.
pub(super) fn compare(case: &Case, answer: &Json) -> (Verdict, Vec<Change>) {
    let change =
        |field: Vec<String>, expected: Json| Change { found: at(answer, &field).clone(), field, expected };
    if case.expected.is_empty() {
        let main =
            MAIN_FIELDS.iter().map(|field| change(field.split('.').map(String::from).collect(), Json::Null));
        return (
            Verdict::Unrecorded,
            main.filter(|change| !change.found.is_null() && change.found != "optimal").collect(),
        );
    }
    let all = case.expected.iter().map(|(field, expected)| change(field.clone(), expected.clone()));
    let mut changes: Vec<Change> = all.filter(|change| order(change) != Some(Ordering::Equal)).collect();
    // A value that is gone is explained by the status, which is then worth recording too.
    if changes.iter().any(|change| change.field == ["value"] && change.found.is_null())
        && !changes.iter().any(|c| c.field == ["status"])
    {
        changes.push(change(vec!["status".into()], "optimal".into()));
    }
    let verdict = match changes.iter().map(order).min() {
        None => Verdict::Pass,
        Some(None) => Verdict::Changed,
        Some(Some(Ordering::Less)) => Verdict::Smaller,
        Some(Some(_)) => Verdict::Larger,
    };
    (verdict, changes)
}
