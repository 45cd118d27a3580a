//! A tree in Graphviz's language.

use itertools::{Itertools, chain};

use super::{
    canvas::{FAINT, INK, LINE, colours},
    outline::{Kind, Room, outline},
};
use crate::model::NamedTree;

/// Graphviz reads backslashes and HTML entities even in quoted strings.
fn escape(text: &str) -> String {
    text.replace('\\', r"\\").replace('"', r#"\""#).replace('&', "&amp;")
}

/// The tree as a DOT graph.
pub fn dot(tree: &NamedTree, counts: Option<&[u64]>) -> String {
    let outline = outline(tree, counts, Room::PICTURE);
    let direction = if outline.tree.leaves() > Room::PICTURE.whole { "LR" } else { "TB" };
    let font =
        |size: u32, colour: &str| format!(r#"fontname="Helvetica", fontsize={size}, fontcolor="{colour}""#);
    let mut lines = vec![
        format!(
            "graph [rankdir={direction}, ordering=out, ranksep=0.35, nodesep=0.2, pad=0.2, {}];",
            font(11, FAINT)
        ),
        format!(
            r#"node [shape=box, style="rounded,filled", height=0.3, margin="0.14,0.06", {}];"#,
            font(11, INK)
        ),
        format!(r#"edge [color="{LINE}", arrowsize=0.6, {}];"#, font(9, FAINT)),
    ];
    lines.extend(outline.caption.iter().map(|caption| format!(r#"label="{caption}";"#)));
    for (at, (shown, children)) in outline.boxes().enumerate() {
        let texts = chain!([&shown.title], &shown.tests, [&shown.note]).filter(|text| !text.is_empty());
        let (label, [fill, line]) = (texts.map(|text| escape(text)).join(r"\n"), colours(shown.kind));
        let style = match shown.kind {
            Kind::Chain => ", peripheries=2",
            Kind::Omitted => r#", style="rounded,dashed""#,
            Kind::Test | Kind::Leaf(_) => "",
        };
        lines.push(format!(r#"n{at} [label="{label}", fillcolor="{fill}", color="{line}"{style}];"#));
        for (child, answer) in children.into_iter().flatten().zip(["yes", "no"]) {
            lines.push(format!(r#"n{at} -> n{child} [label=" {answer} "];"#));
        }
    }
    format!("digraph tree {{\n  {}\n}}\n", lines.join("\n  "))
}
