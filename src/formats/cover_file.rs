//! PACE's files of vertex covers: a line `s vc VERTICES SIZE`, then a vertex a line.

use std::io::{self, Write};

use encoding_rs::UTF_8;
use rustc_hash::FxHashSet;

use super::{
    Source,
    graph::GraphFile,
    text::{self, quote},
};
use crate::model::{Error, Result, Vertex};

/// Writes `cover` in the graph file's own names.
pub fn write(out: &mut dyn Write, file: &GraphFile, cover: &[Vertex]) -> io::Result<()> {
    writeln!(out, "s vc {} {}", file.graph.vertices(), cover.len())?;
    cover.iter().try_for_each(|&vertex| writeln!(out, "{}", file.name(vertex)))
}

fn is_comment(line: &str) -> bool {
    line.starts_with(['#', '%']) || line.split_whitespace().next() == Some("c")
}

/// Reads a set of vertices of `file`, without checking that they cover it. A wrong count, or an unknown
/// or repeated vertex, is [`Error::Rejected`].
pub fn read(source: &Source, file: &GraphFile) -> Result<Vec<Vertex>> {
    let text = text::decode(source, UTF_8)?;
    let reject = |line: usize, message: String| Error::rejected(source.fault(line, message).to_string());
    let mut lines = text::lines(&text);
    let (top, header) = lines.find(|(_, line)| !is_comment(line)).unwrap_or((1, ""));
    let sizes = match header.split_whitespace().collect::<Vec<_>>()[..] {
        ["s", "vc", vertices, size] => vertices.parse::<usize>().ok().zip(size.parse::<usize>().ok()),
        _ => None,
    };
    let expected = || format!("expected a header such as \"s vc 10 6\", found {}", quote(header));
    let (vertices, size) = sizes.ok_or_else(|| source.fault(top, expected()))?;
    if vertices != file.graph.vertices() {
        return Err(reject(top, format!("the graph has {} vertices, not {vertices}", file.graph.vertices())));
    }
    let (find, mut cover, mut seen) = (file.finder(), Vec::new(), FxHashSet::default());
    for (line, name) in lines {
        // Names come before comments, since a vertex may be called `c`.
        match find(name) {
            Some(vertex) if seen.insert(vertex) => cover.push(vertex),
            Some(_) => return Err(reject(line, format!("vertex {} is listed twice", quote(name)))),
            None if is_comment(name) => {}
            None => return Err(reject(line, format!("the graph has no vertex {}", quote(name)))),
        }
    }
    if cover.len() != size {
        return Err(reject(top, format!("the header promises {size} vertices, but {} follow", cover.len())));
    }
    Ok(cover)
}
