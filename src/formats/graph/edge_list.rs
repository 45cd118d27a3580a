//! Edge lists: two names a line, perhaps under a header row, a bare `n m` or Matrix Market's sizes.

use std::borrow::Cow;

use super::{
    GraphFile, GraphFormat, LINES_PER_LOOK, cut_short,
    names::{Id, Namer, Names, WORD, same_number},
};
use crate::{
    formats::{
        Source,
        records::{Record, Records, StrayQuote},
        text::{UNDECODED, counted, lines, quote},
    },
    model::{Control, Graph, Result, limits},
};

/// Usual names for the two ends of an edge, in lower case and without punctuation.
const END_NAMES: [[&str; 2]; 16] = [
    ["source", "target"],
    ["source", "destination"],
    ["sourceid", "targetid"],
    ["src", "dst"],
    ["src", "dest"],
    ["src", "tgt"],
    ["from", "to"],
    ["fromid", "toid"],
    ["fromnode", "tonode"],
    ["fromnodeid", "tonodeid"],
    ["node1", "node2"],
    ["nodea", "nodeb"],
    ["vertex1", "vertex2"],
    ["id1", "id2"],
    ["name1", "name2"],
    ["tail", "head"],
];

fn is_number(cell: &str) -> bool {
    cell.bytes().any(|byte| byte.is_ascii_digit()) && cell.replace(',', ".").parse::<f64>().is_ok()
}

fn is_comment(line: &str) -> bool {
    line.starts_with(['#', '%']) || line.starts_with("//")
}

/// What follows a leading `c`, which marks a comment or is a vertex.
fn after_c(line: &str) -> Option<&str> {
    line.strip_prefix('c').filter(|rest| rest.is_empty() || rest.starts_with([' ', '\t']))
}

/// The separator of `line`. Tabs count as spaces unless they stand between names that hold spaces.
fn separator(line: &str) -> u8 {
    let mut words = line.split_ascii_whitespace();
    let starts_with_numbers = [(); 2].map(|()| words.next().is_some_and(|word| word.parse::<f64>().is_ok()));
    let ends = line.split('{').next().unwrap_or(line);
    let found = [b'\t', b';', b',', b'|'].into_iter().find(|separator| ends.as_bytes().contains(separator));
    found.filter(|_| starts_with_numbers != [true; 2]).unwrap_or(b' ')
}

/// The columns that a header row names as the ends of the edges.
fn named_ends(record: &Record) -> Option<[usize; 2]> {
    let plain = |cell: &str| cell.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    let cells: Vec<String> = record.cells().map(plain).collect();
    let find = |name: &str| cells.iter().position(|cell| cell == name);
    END_NAMES.iter().find_map(|[from, to]| Some([find(from)?, find(to)?]))
}

/// A list in the course of being read.
struct List<'t> {
    source: &'t Source,
    /// Whether the user said that this is an edge list.
    stated: bool,
    separator: u8,
    records: Records<'t>,
    record: Record<'t>,
    /// The columns of an edge's ends.
    ends: [usize; 2],
    /// The line and the number of cells of the first edge.
    shape: Option<(usize, usize)>,
    namer: Namer,
    edges: Vec<[Id; 2]>,
    notes: Vec<String>,
}

impl<'t> List<'t> {
    /// Splits a line into `self.record`, without any comment or networkx attributes after the ends.
    fn split(&mut self, (line, text): (usize, &'t str)) -> Result<()> {
        self.records.restart(text, line);
        if !self.records.read(&mut self.record).map_err(|_| self.source.fault(line, StrayQuote::MESSAGE))? {
            self.record = Record::default();
        }
        let ends = 2usize.saturating_sub(self.record.bits.len());
        let is_tail = |cell: &Cow<str>| cell.starts_with(['#', '%', '{']);
        if let Some(tail) = self.record.rest.iter().skip(ends).position(is_tail) {
            if self.record.rest[ends + tail].starts_with("{'") && self.edges.is_empty() {
                self.notes.push("the edges' attributes were not used".into());
            }
            self.record.rest.truncate(ends + tail);
        }
        Ok(())
    }

    /// Whether `self.record` has two ends and nothing that suggests names with spaces in them.
    fn is_edge(&self) -> bool {
        self.ends.iter().all(|&at| !self.record.cell(at).is_empty())
            && (self.separator != b' ' || self.stated || self.record.cells().skip(2).all(is_number))
    }

    /// Adds the edge on a line.
    fn add(&mut self, (line, text): (usize, &'t str)) -> Result<()> {
        self.split((line, text))?;
        let fault = |message: String| Err(self.source.fault(line, message));
        let width = if self.separator == b' ' { self.record.width() } else { self.record.width().max(2) };
        if self.record.used_width() == 0 {
            return Ok(());
        } else if !self.is_edge() {
            return fault(format!("expected an edge of two vertices, found {}", quote(text)));
        }
        let (first, expected) = *self.shape.get_or_insert((line, width));
        if width != expected && self.record.used_width() != expected && !self.stated {
            let cure = "if every line starts with an edge, add --format edges (adjacency lists are not read)";
            return fault(format!("this line has {width} cells, but line {first} has {expected}; {cure}"));
        }
        let ends = self.ends.map(|at| self.record.cell(at));
        let edge = ends.map(|name| self.namer.id(name));
        if edge[0] | edge[1] >= WORD && ends.iter().any(|name| name.contains(UNDECODED)) {
            return fault("this line is not UTF-8; save the file as UTF-8".into());
        }
        self.edges.push(edge);
        Ok(())
    }

    fn all_numbers(&self) -> bool {
        !self.edges.is_empty() && self.edges.as_flattened().iter().all(|&id| id < WORD)
    }

    /// Reads a line that starts with `c` as an edge if it fits among the others, else as a comment.
    fn add_unless_comment(&mut self, line: (usize, &'t str), among_numbers: bool) -> Result<()> {
        if self.split(line).is_err() || self.record.cell(0) != "c" && among_numbers || !self.is_edge() {
            return Ok(());
        }
        match (among_numbers, is_number(self.record.cell(1))) {
            (true, false) => Ok(()),
            (true, true) if !self.stated => {
                let cure = "start a comment with #, or add --format edges if c is a vertex";
                Err(self.source.fault(line.0, format!("this may be a comment or an edge; {cure}")))
            }
            _ => self.add(line),
        }
    }

    /// The graph, if the edges so far fit a header that promises these numbers of vertices and edges.
    fn counted(&self, [vertices, promised]: [u64; 2]) -> Result<(Graph, u64), String> {
        let ids = || self.edges.as_flattened().iter().copied();
        let first = ids().min().map_or(1, |least| least.min(1));
        limits::require("vertices", vertices, limits::VERTICES).map_err(|error| error.to_string())?;
        if ids().any(|id| id - first >= vertices) {
            return Err(format!(
                "the header promises {vertices} vertices, numbered from 0 or 1, but there are others"
            ));
        }
        let edges = self.edges.iter().map(|[u, v]| ((u - first) as u32, (v - first) as u32));
        let graph = Graph::new(vertices as usize, edges);
        let (listed, distinct) = (self.edges.len() as u64, graph.edges().len() as u64);
        match cut_short(promised, listed, distinct) {
            None if distinct > promised => {
                Err(format!("the header promises {promised} edges, not {distinct}"))
            }
            None => Ok((graph, first)),
            Some(message) => Err(message),
        }
    }

    fn finish(mut self, graph: Graph, names: Names) -> GraphFile {
        if self.shape.is_some_and(|(_, width)| width > 2) {
            self.notes.push("only the two ends of each edge were used, not the other columns".into());
        }
        GraphFile { graph, notes: self.notes, names }
    }

    /// Whether the first line, which is in `self.record`, is a header row. All other lines have been read.
    fn first_is_header(&mut self, others_numeric: bool) -> Result<bool> {
        let (line, ends) = (self.record.line, [0, 1].map(|at| self.record.cell(at)));
        let ids = ends.map(|name| self.namer.id(name));
        let recurs = self.edges.as_flattened().iter().any(|id| ids.contains(id));
        if self.stated || recurs || self.edges.is_empty() || ends.iter().any(|end| is_number(end)) {
            return Ok(false);
        }
        let cure = "start it with # if it is a header, or add --format edges if it is an edge";
        if ends[0].is_empty() || (!others_numeric && self.separator != b' ') {
            return Err(self.source.fault(line, format!("this line may be a header or an edge; {cure}")));
        }
        if others_numeric {
            self.notes
                .push(format!("line {line} was taken as a header; add --format edges if it is an edge"));
        }
        Ok(others_numeric)
    }

    fn finish_named(mut self) -> Result<GraphFile> {
        let (names, edges) = std::mem::take(&mut self.namer).number(&self.edges);
        if let Names::Words(words) = &names
            && let Some((a, b)) = same_number(words).filter(|_| !self.stated)
        {
            let cure = "spell them alike, or add --format edges if they are two";
            return Err(self.source.fault(None, format!("{a} and {b} may be one vertex; {cure}")));
        }
        let graph = Graph::new(0, edges);
        limits::require("vertices", graph.vertices() as u64, limits::VERTICES)?;
        Ok(self.finish(graph, names))
    }
}

/// What the first comment says of the file.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Banner {
    None,
    MatrixMarket,
    Konect,
}

fn banner(source: &Source, text: &str) -> Result<Banner> {
    let Some((line, text)) = lines(text).next().filter(|(_, text)| text.starts_with('%')) else {
        return Ok(Banner::None);
    };
    match text.trim_start_matches('%').to_lowercase().split_whitespace().take(3).collect::<Vec<_>>()[..] {
        ["matrixmarket", _, "coordinate"] => Ok(Banner::MatrixMarket),
        ["matrixmarket", ..] => Err(source.fault(line, "only Matrix Market's coordinate form is read")),
        ["bip", ..] => {
            Err(source.fault(line, "the two sides of this bipartite graph share their ids; rename one"))
        }
        ["sym" | "asym", ..] => Ok(Banner::Konect),
        _ => Ok(Banner::None),
    }
}

/// Reads an edge list; `format` is what the user said of it.
pub fn read(
    source: &Source,
    text: &str,
    format: Option<GraphFormat>,
    control: &Control,
) -> Result<GraphFile> {
    let banner = banner(source, text)?;
    let mut rows =
        lines(text).filter(|(_, line)| !is_comment(line) && !line.bytes().all(|b| b",;".contains(&b)));
    let plain = rows.clone().filter(|(_, line)| after_c(line).is_none());
    let separator =
        plain.take(2).last().or_else(|| rows.clone().next()).map_or(b' ', |(_, line)| separator(line));
    let mut list = List {
        source,
        stated: format == Some(GraphFormat::Edges),
        separator,
        records: Records::new("", 1, separator),
        record: Record::default(),
        ends: [0, 1],
        shape: None,
        namer: Namer::default(),
        edges: Vec::new(),
        notes: Vec::new(),
    };
    // What the first line and those that start with `c` are depends on all the others.
    let mut with_c = Vec::new();
    let mut rows = rows.by_ref().filter(|&line| after_c(line.1).inspect(|_| with_c.push(line)).is_none());
    let mut first = rows.next();
    if let Some(line) = first {
        list.split(line)?;
        if let Some(ends) = named_ends(&list.record) {
            (list.ends, first) = (ends, None);
            list.shape = Some((line.0, list.record.width()));
        }
    }
    let has_header = list.shape.is_some();
    for (count, line) in rows.enumerate() {
        if count % LINES_PER_LOOK == 0 {
            control.proceed()?;
        }
        list.add(line)?;
    }
    let numbers = |(_, text): (usize, &str)| -> Option<Vec<u64>> {
        text.split([' ', '\t', separator.into()])
            .filter(|word| !word.is_empty())
            .map(|w| w.parse().ok())
            .collect()
    };
    let sizes = first.and_then(numbers);
    let among_numbers = list.all_numbers() || (list.edges.is_empty() && sizes.is_some());
    with_c.into_iter().try_for_each(|line| list.add_unless_comment(line, among_numbers))?;

    let line = first.map(|(line, _)| line);
    let fault = |message: String| source.fault(line, message);
    let header = match (banner, format, sizes.as_deref()) {
        (Banner::MatrixMarket, _, Some(&[rows, columns, entries])) if rows == columns => {
            Some([rows, entries])
        }
        (Banner::MatrixMarket, ..) => return Err(fault("expected the sizes of a square matrix".into())),
        (_, Some(GraphFormat::CountedEdges), Some(&[vertices, edges])) => Some([vertices, edges]),
        (_, Some(GraphFormat::CountedEdges), _) => {
            return Err(fault("expected a header such as \"10 15\"".into()));
        }
        (Banner::None, None, Some(&[vertices, edges])) if edges <= list.edges.len() as u64 => {
            if list.counted([vertices, edges]).is_ok() {
                let cure = "add --format counted-edges if it is a header, or --format edges if it is an edge";
                return Err(fault(format!(
                    "this line may count the vertices and edges, or be an edge; {cure}"
                )));
            }
            None
        }
        _ => None,
    };
    if let Some(header) = header {
        let (graph, first) = list.counted(header).map_err(fault)?;
        return Ok(list.finish(graph, Names::From(first)));
    }
    if let Some(first) = first {
        list.split(first)?;
        if list.first_is_header(list.all_numbers())? {
            return list.finish_named();
        }
        list.add(first)?;
    }
    match list.shape {
        None if !list.stated => {
            Err(source.fault(None, "the file holds no graph; one with no edges is \"p td 1 0\""))
        }
        Some((_, width)) if !list.stated && !has_header && banner == Banner::None => {
            let is_matrix = width == list.edges.len() && list.edges.as_flattened().iter().all(|&id| id <= 1);
            if width > 3 || (width == 3 && is_matrix) {
                let cure = "if every line starts with an edge, add --format edges";
                return Err(fault(format!(
                    "{} a line suggest a matrix or adjacency lists, which are not read; {cure}",
                    counted(width, "cell", "cells")
                )));
            }
            list.finish_named()
        }
        _ => list.finish_named(),
    }
}
