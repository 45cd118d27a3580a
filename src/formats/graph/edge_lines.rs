//! Collects the edges of an edge list, a line at a time.

use std::borrow::Cow;

use super::{
    GraphFile, cut_short,
    names::{Id, Namer, Names, WORD, doubtful_pair},
};
use crate::{
    formats::{
        Source,
        records::{Record, Records},
        text::{UNDECODED, quote},
    },
    model::{Graph, Number, Result, limits},
};

/// A line's number and text.
pub type Line<'t> = (usize, &'t str);

/// The cure for a list that is less regular than expected.
pub const IF_ALL_ARE_EDGES: &str = "if every line starts with an edge, add --format edges";

/// Whether `cell` is a number with either decimal mark.
pub fn is_number(cell: &str) -> bool {
    cell.contains(|c: char| c.is_ascii_digit())
        && (cell.parse::<f64>().is_ok() || cell.replace(',', ".").parse::<f64>().is_ok())
}

/// An edge list in the course of being read.
pub struct EdgeLines<'t> {
    /// The file.
    pub source: &'t Source,
    /// Whether the user said that every line is an edge.
    pub stated: bool,
    /// The character between cells.
    pub separator: u8,
    /// The line that was split last.
    pub record: Record<'t>,
    /// The columns of an edge's ends.
    pub ends: [usize; 2],
    /// The line and the number of cells of the header row or the first edge.
    pub shape: Option<(usize, usize)>,
    /// The edges so far.
    pub edges: Vec<[Id; 2]>,
    /// What the user should know.
    pub notes: Vec<String>,
    records: Records<'t>,
    namer: Namer,
    has_attributes: bool,
}

impl<'t> EdgeLines<'t> {
    /// A list with no edges yet.
    pub fn new(source: &'t Source, separator: u8, stated: bool) -> Self {
        Self {
            source,
            stated,
            separator,
            record: Record::default(),
            ends: [0, 1],
            shape: None,
            edges: Vec::new(),
            notes: Vec::new(),
            records: Records::new("", 1, separator),
            namer: Namer::default(),
            has_attributes: false,
        }
    }

    /// Splits a line into `self.record`, without any comment or networkx attributes after the ends.
    pub fn split(&mut self, (line, text): Line<'t>) -> Result<()> {
        self.records.restart(text, line);
        self.records.read(&mut self.record).map_err(|malformed| malformed.of(self.source))?;
        let ends = 2usize.saturating_sub(self.record.bits.len());
        let is_tail = |cell: &Cow<str>| cell.starts_with(['#', '%', '{']);
        if self.separator.is_ascii_whitespace()
            && let Some(tail) = self.record.rest.iter().skip(ends).position(is_tail)
        {
            self.has_attributes |= self.record.rest[ends + tail].starts_with("{'");
            self.record.rest.truncate(ends + tail);
        }
        Ok(())
    }

    /// Whether `self.record` has two ends, and nothing that suggests names with spaces in them.
    pub fn is_edge(&self) -> bool {
        self.ends.iter().all(|&at| !self.record.cell(at).is_empty())
            && (self.separator != b' ' || self.stated || self.record.cells().skip(2).all(is_number))
    }

    /// Adds the edge on a line.
    pub fn add(&mut self, (line, text): Line<'t>) -> Result<()> {
        self.split((line, text))?;
        let fault = |message: String| Err(self.source.fault(line, message));
        if self.record.used_width() == 0 {
            return Ok(());
        } else if !self.is_edge() {
            return fault(format!("expected an edge of two vertices, found {}", quote(text)));
        }
        let width = self.record.width();
        let (first, expected) = *self.shape.get_or_insert((line, width));
        if width != expected && self.record.used_width() != expected && !self.stated {
            let odd = format!("this line has {width} cells, but line {first} has {expected}");
            return fault(format!("{odd}, and adjacency lists are not read; {IF_ALL_ARE_EDGES}"));
        }
        let ends = self.ends.map(|at| self.record.cell(at));
        let edge = ends.map(|name| self.namer.id(name));
        if edge[0] | edge[1] >= WORD && ends.iter().any(|name| name.contains(UNDECODED)) {
            return fault("this line is not UTF-8; save the file as UTF-8".into());
        }
        self.edges.push(edge);
        Ok(())
    }

    /// The largest name, if there are edges and all their ends are plain numbers.
    pub fn largest_number(&self) -> Option<Id> {
        self.edges.as_flattened().iter().copied().max().filter(|&id| id < WORD)
    }

    /// Whether an end in `self.record` is also an end of an edge.
    pub fn recurs(&mut self) -> bool {
        let ids = self.ends.map(|at| self.namer.id(self.record.cell(at)));
        self.edges.as_flattened().iter().any(|id| ids.contains(id))
    }

    fn file(&self, graph: Graph, names: Names) -> GraphFile {
        let more = self.has_attributes || self.shape.is_some_and(|(_, width)| width > 2);
        let unused =
            more.then(|| "only the ends of the edges were used, not their weights or other columns".into());
        GraphFile { graph, notes: self.notes.iter().cloned().chain(unused).collect(), names }
    }

    /// The graph under a header that promises these numbers of vertices and edges, or why it does not fit.
    pub fn counted(&self, vertices: u64, promised: u64) -> Result<GraphFile, String> {
        let ids = || self.edges.as_flattened().iter().copied();
        let first = ids().min().map_or(1, |least| least.min(1));
        limits::require("vertices", vertices, limits::VERTICES).map_err(|error| error.to_string())?;
        if ids().any(|id| id - first >= vertices) {
            return Err(format!(
                "the header promises {vertices} vertices from 0 or 1, but the edges have others"
            ));
        }
        let edges = self.edges.iter().map(|[u, v]| ((u - first) as u32, (v - first) as u32));
        let graph = Graph::new(vertices as usize, edges);
        let distinct = graph.edges().len() as u64;
        match cut_short(promised, self.edges.len() as u64, distinct) {
            None if distinct > promised => {
                Err(format!("the header promises {promised} edges, not {distinct}"))
            }
            None => Ok(self.file(graph, Names::From(first))),
            Some(message) => Err(message),
        }
    }

    /// The graph on the names that the edges use.
    pub fn named(mut self) -> Result<GraphFile> {
        let (names, edges) = std::mem::take(&mut self.namer).number(&self.edges);
        if let Names::Words(words) = &names
            && !self.stated
        {
            if let Some([a, b]) = doubtful_pair(words).map(|pair| pair.map(|word| quote(word))) {
                let cure = "spell them alike, or add --format edges if they are two";
                return Err(self.source.fault(None, format!("{a} and {b} may be one vertex; {cure}")));
            }
            let others = || words.iter().filter(|word| Number::parse(word).is_none());
            if let Some(word) = others().next().filter(|_| 2 * others().count() < words.len()) {
                self.notes
                    .push(format!("most vertices are numbers, but {} was read as one too", quote(word)));
            }
        }
        let graph = Graph::new(0, edges);
        limits::require("vertices", graph.vertices() as u64, limits::VERTICES)?;
        Ok(self.file(graph, names))
    }
}
