//! Trees as JSON: `{"nodes": [...]}`, a flat list with the root first.

use std::io::Write;

use encoding_rs::UTF_8;
use itertools::Itertools;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::{Source, text};
use crate::model::{Condition, Error, NamedTree, Node, Number, Op, Result, Value};

/// The version of the files that [`write()`] makes.
const VERSION: u32 = 1;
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
    if json.get("version").is_some() && scalar(json, "version")?.parse() != Ok(f64::from(VERSION)) {
        let version = &json["version"];
        return Err(Error::invalid(format!(
            "the tree has version {version}, but this release reads {VERSION}"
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

#[cfg(test)]
mod tests {
    use super::*;

    fn at_most(number: &str) -> Condition {
        Condition {
            feature: "x".into(),
            op: Op::AtMost,
            value: Value::Number(Number::parse(number).unwrap()),
        }
    }

    fn parse(text: &str) -> Result<NamedTree> {
        read(&Source::new("t.json", text))
    }

    #[test]
    fn numbers_are_kept_exactly() {
        let cases = [
            ("41.50", "41.5"),
            ("1.0", "1"),
            ("1.90000005", "1.90000005"),
            ("9007199254740993", "\"9007199254740993\""),
        ];
        for (number, written) in cases {
            let json = condition_to_json(&at_most(number));
            assert_eq!(json.to_string(), format!(r#"{{"feature":"x","op":"<=","value":{written}}}"#));
            assert_eq!(condition_from_json(&json).unwrap(), at_most(number));
        }
    }

    #[test]
    fn a_deep_tree_reads_back_also_from_a_report() {
        let tree = NamedTree::grow(20_000, |left: u32| match left {
            0 => Ok("a\"b".into()),
            _ => Err((at_most(&left.to_string()), 0, left - 1)),
        });
        let mut out = Vec::new();
        write(&mut out, &tree).unwrap();
        assert!(out.starts_with(b"{\"version\": 1,"));
        assert!(read(&Source::new("t.json", out)).unwrap() == tree);
        assert!(parse(&json!({"status": "optimal", "tree": to_json(&tree)}).to_string()).unwrap() == tree);
    }

    #[test]
    fn labels_may_be_numbers_or_booleans() {
        assert_eq!(parse(r#"{"nodes": [{"label": 3}]}"#).unwrap(), NamedTree::leaf("3".into()));
        assert_eq!(parse(r#"{"nodes": [{"label": true}]}"#).unwrap(), NamedTree::leaf("true".into()));
    }

    #[test]
    fn broken_trees_are_refused() {
        let split = |rest: &str| {
            format!(r#"{{"nodes": [{{"feature": "x", {rest}}}, {{"label": 0}}, {{"label": 1}}]}}"#)
        };
        let cases = [
            (r#"{"version": 2, "nodes": [{"label": 1}]}"#.into(), "version 2"),
            (r#"{"nodes": []}"#.into(), "node 0 does not exist"),
            (r#"{"status": "infeasible"}"#.into(), "expected a tree"),
            ("[".repeat(100_000), "not JSON"),
            (split(r#""op": "<=", "value": "red", "yes": 1, "no": 2"#), "node 0: <= needs a number"),
            (split(r#""op": "<", "value": 1, "yes": 1, "no": 2"#), "\"op\" must be"),
            (split(r#""op": "==", "value": 1, "yes": 1"#), "\"no\" is missing"),
            (split(r#""op": "==", "value": 1, "yes": 1, "no": 0"#), "reached twice"),
        ];
        for (text, words) in cases {
            let message = parse(&text).unwrap_err().to_string();
            assert!(message.starts_with("t.json:") && message.contains(words), "{message}");
        }
    }
}
