//! Trees as JSON: `{"nodes": [...]}`, a flat list with the root first.

use std::io::Write;

use encoding_rs::UTF_8;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{Source, text};
use crate::model::{Condition, Error, NamedTree, Node, Number, Op, Result, Value};

/// The version of the files that [`write()`] makes.
const VERSION: u64 = 1;
/// Doubles hold every integer up to this.
const EXACT_INTEGERS: f64 = (1u64 << 53) as f64;

/// A test as `{"feature", "op", "value"}`. A number that a double cannot carry becomes a string.
pub fn condition_to_json(condition: &Condition) -> Json {
    let value = match &condition.value {
        Value::Number(number) if number.survives_double() => match number.nearest() {
            whole if whole.fract() == 0.0 && whole.abs() <= EXACT_INTEGERS => json!(whole as i64),
            other => json!(other),
        },
        other => json!(other.to_string()),
    };
    json!({"feature": condition.feature, "op": condition.op, "value": value})
}

fn field<'j>(object: &'j Json, key: &str) -> Result<&'j Json> {
    object.get(key).ok_or_else(|| Error::invalid(format!("{key:?} is missing")))
}

/// A field that is a string, a number or a boolean, as text.
fn scalar(object: &Json, key: &str) -> Result<String> {
    match field(object, key)? {
        Json::String(text) => Ok(text.clone()),
        plain @ (Json::Number(_) | Json::Bool(_)) => Ok(plain.to_string()),
        _ => Err(Error::invalid(format!("{key:?} must be a string, a number or a boolean"))),
    }
}

/// Reads what [`condition_to_json`] writes. After `<=` and `>`, a string must hold a number.
pub fn condition_from_json(json: &Json) -> Result<Condition> {
    let (feature, text) = (scalar(json, "feature")?, scalar(json, "value")?);
    let op =
        Op::deserialize(field(json, "op")?).map_err(|_| Error::invalid("\"op\" must be <=, >, == or !="))?;
    let value = match (op, &json["value"]) {
        (Op::Is | Op::IsNot, Json::String(_)) => Value::Word(text),
        (Op::Is | Op::IsNot, &Json::Bool(truth)) => Value::Number(i64::from(truth).into()),
        _ => Value::Number(
            Number::parse(text.trim())
                .ok_or_else(|| Error::invalid(format!("{op} needs a number, not {}", text::quote(&text))))?,
        ),
    };
    Ok(Condition { feature, op, value })
}

fn node_to_json(node: &Node<Condition, String>) -> Json {
    match node {
        Node::Leaf(label) => json!({"label": label}),
        Node::Split { test, yes, no } => {
            let mut object = condition_to_json(test);
            (object["yes"], object["no"]) = (json!(yes), json!(no));
            object
        }
    }
}

fn node_from_json(json: &Json) -> Result<Node<Condition, String>> {
    let child = |key: &str| {
        usize::deserialize(field(json, key)?)
            .map_err(|_| Error::invalid(format!("{key:?} must be a node's position")))
    };
    if ["feature", "yes", "no"].iter().all(|key| json[key].is_null()) {
        return scalar(json, "label").map(Node::Leaf);
    }
    Ok(Node::Split { test: condition_from_json(json)?, yes: child("yes")?, no: child("no")? })
}

/// The `tree` object of a report.
pub fn to_json(tree: &NamedTree) -> Json {
    Json::from_iter([("nodes", tree.nodes().iter().map(node_to_json).collect::<Json>())])
}

/// Reads a `tree` object. After the root, its nodes may be in any order.
pub fn from_json(json: &Json) -> Result<NamedTree> {
    if let Some(version) =
        json.get("version").filter(|version| !matches!(version.as_u64(), Some(1..=VERSION)))
    {
        return Err(Error::invalid(format!(
            "the tree has version {version}, but this release reads up to {VERSION}"
        )));
    }
    let nodes =
        json["nodes"].as_array().ok_or_else(|| Error::invalid("expected a tree: {\"nodes\": [...]}"))?;
    let node = |(at, json)| node_from_json(json).map_err(|why| Error::invalid(format!("node {at}: {why}")));
    NamedTree::from_nodes(nodes.iter().enumerate().map(node).try_collect()?)
}

/// Writes a tree file, with its version and a node a line.
pub fn write(out: &mut dyn Write, tree: &NamedTree) -> Result<()> {
    let nodes = tree.nodes().iter().map(node_to_json).format(",\n  ");
    Ok(writeln!(out, "{{\"version\": {VERSION}, \"nodes\": [\n  {nodes}\n]}}")?)
}

/// Reads a tree file, or a report that has a tree under `"tree"`.
pub fn read(source: &Source) -> Result<NamedTree> {
    let text = text::decode(source, UTF_8)?;
    if let Some(at) = text.find(text::UNDECODED) {
        return Err(source.fault(text::line_at(&text, at), "this line is not UTF-8"));
    }
    let json: Json =
        serde_json::from_str(&text).map_err(|e| source.fault(e.line(), format!("not JSON: {e}")))?;
    // The report of a gap has its tree under "tree" twice.
    let mut nested = std::iter::successors(Some(&json), |json| json.get("tree"));
    let tree = nested.find(|json| json["nodes"].is_array()).unwrap_or(&json);
    from_json(tree).map_err(|why| source.fault(None, why.to_string()))
}
