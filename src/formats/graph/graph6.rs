//! The graph6 format of nauty: a graph a line, as the upper triangle of its matrix in six-bit digits.

use super::{GraphFile, names::Names};
use crate::{
    formats::{Source, text::lines},
    model::{Control, Graph, Result},
};

const BANNER: &str = ">>graph6<<";
/// The characters of the digits 0 and 63.
const ZERO: u8 = b'?';
const LARGE: u8 = b'~';

fn graphs(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    let bare = lines(text).map(|(number, line)| (number, line.strip_prefix(BANNER).unwrap_or(line)));
    bare.filter(|(_, line)| !line.is_empty() && !line.starts_with(['#', '%']))
}

/// Whether `text` starts as a file of graph6 or one of its relatives does.
pub fn is_likely(text: &str) -> bool {
    let is_code =
        |line: &str| line.trim_start_matches([':', '&']).bytes().all(|b| (ZERO..=LARGE).contains(&b));
    text.starts_with(">>") || graphs(text).take(2).map(|(_, line)| is_code(line)).min() == Some(true)
}

/// The number of vertices, and the digits of the matrix.
fn split(code: &str) -> Result<(usize, &[u8]), String> {
    if code.starts_with([':', ';', '&', '>']) {
        return Err(
            "sparse6 and digraph6 are not read; convert the file to graph6 with nauty's copyg -g".into()
        );
    }
    if let Some(stray) = code.chars().find(|c| !(ZERO.into()..=LARGE.into()).contains(c)) {
        return Err(format!("{stray:?} is no character of graph6"));
    }
    let (size, matrix) = match code.as_bytes() {
        [LARGE, LARGE, rest @ ..] => rest.split_at_checked(6),
        [LARGE, rest @ ..] => rest.split_at_checked(3),
        all => all.split_at_checked(1),
    }
    .ok_or("this graph6 code is cut short")?;
    let vertices = size.iter().fold(0, |size, digit| size << 6 | u128::from(digit - ZERO));
    let needed = (vertices * vertices.saturating_sub(1) / 2).div_ceil(6);
    if needed != matrix.len() as u128 {
        let found = matrix.len();
        return Err(format!(
            "graph6 needs {needed} characters for the edges of {vertices} vertices, not {found}"
        ));
    }
    Ok((vertices as usize, matrix))
}

/// Reads graph number `index` (from 1), or else the first. Its vertices are named from 0, as in nauty.
pub fn read(source: &Source, text: &str, index: Option<usize>, control: &Control) -> Result<GraphFile> {
    let count = graphs(text).count();
    let chosen = index.unwrap_or(1);
    let Some((line, code)) = chosen.checked_sub(1).and_then(|at| graphs(text).nth(at)) else {
        return Err(source
            .fault(None, format!("there is no graph {chosen}: the file holds {count}, numbered from 1")));
    };
    let (vertices, matrix) = split(code).map_err(|message| source.fault(line, message))?;
    let mut bits =
        matrix.iter().flat_map(|digit| (0..6).rev().map(move |bit| (digit - ZERO) >> bit & 1 == 1));
    let mut edges = Vec::new();
    for v in 1..vertices as u32 {
        control.proceed()?;
        edges.extend((0..v).zip(&mut bits).filter(|&(_, joined)| joined).map(|(u, _)| (u, v)));
    }
    let note = format!("the file holds {count} graphs, and this is the first; choose another with --graph N");
    let notes = (count > 1 && index.is_none()).then_some(note).into_iter().collect();
    Ok(GraphFile { graph: Graph::new(vertices, edges), notes, names: Names::From(0) })
}
