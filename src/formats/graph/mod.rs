//! Graph files: PACE, DIMACS, edge lists and graph6. Where a file can be read in two ways, it is refused
//! with the option that settles it.

mod dimacs;
mod edge_lines;
mod edge_list;
mod graph6;
mod names;
mod preamble;
#[cfg(test)]
mod tests;

use std::io::{self, Write};

use clap::{Args, ValueEnum};
use encoding_rs::UTF_8;
use serde::{Deserialize, Serialize};

use self::names::Names;
use super::{
    Source,
    text::{self, counted, quote},
};
use crate::model::{Control, Error, Graph, Result, Vertex};

/// Lines read between two looks at the clock.
const LINES_PER_LOOK: usize = 1 << 14;

/// A kind of graph file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GraphFormat {
    /// PACE or DIMACS, with a header such as "p td 10 15"
    #[value(aliases = ["pace", "gr", "col"])]
    Dimacs,
    /// Two names a line
    #[value(alias = "edgelist")]
    Edges,
    /// The numbers of vertices and edges, then an edge a line
    CountedEdges,
    /// The graph6 code of nauty
    #[value(alias = "g6")]
    Graph6,
}

/// How to read a graph.
#[derive(Clone, Debug, Default, PartialEq, Eq, Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[command(about = None, long_about = None)]
pub struct GraphOptions {
    /// The kind of graph file [default: from its contents]
    #[arg(long, help_heading = "Reading the graph")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub format: Option<GraphFormat>,
    /// Which graph of a graph6 file to read, from 1 [default: the first]
    #[arg(long = "graph", value_name = "N", help_heading = "Reading the graph")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub index: Option<usize>,
}

/// A graph with the names that its file gives to the vertices.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct GraphFile {
    /// The graph.
    pub graph: Graph,
    /// What the user should know of how it was read, such as that weights were not used.
    pub notes: Vec<String>,
    names: Names,
}

/// Names the vertices from 1, as [`write()`] does.
impl From<Graph> for GraphFile {
    fn from(graph: Graph) -> Self {
        Self { graph, notes: Vec::new(), names: Names::From(1) }
    }
}

impl GraphFile {
    /// The file's name for a vertex of the graph.
    pub fn name(&self, vertex: Vertex) -> String {
        self.names.of(vertex)
    }

    /// A function that finds the vertex of a name.
    pub(super) fn finder(&self) -> impl Fn(&str) -> Option<Vertex> + '_ {
        self.names.finder(self.graph.vertices())
    }

    /// The vertices of these names, in the same order. An unknown name is [`Error::Rejected`].
    pub fn vertices_named(&self, names: &[String]) -> Result<Vec<Vertex>> {
        let find = self.finder();
        let unknown = |name: &str| Error::rejected(format!("the graph has no vertex {}", quote(name)));
        names.iter().map(|name| find(name).ok_or_else(|| unknown(name))).collect()
    }

    /// One line on what was read, such as `10 vertices, 15 edges`.
    pub fn describe(&self) -> String {
        let (vertices, edges) = (self.graph.vertices(), self.graph.edges());
        let sizes =
            format!("{}, {}", counted(vertices, "vertex", "vertices"), counted(edges.len(), "edge", "edges"));
        match edges.iter().filter(|(u, v)| u == v).count() {
            0 => sizes,
            loops => format!("{sizes} ({})", counted(loops, "loop", "loops")),
        }
    }
}

/// Reads a graph.
///
/// ```
/// use gapcert::{formats::{Source, graph}, model::{Control, Vertex}};
///
/// let source = Source::new("roads.csv", "from,to\nOslo,Bergen\nBergen,Oslo\n");
/// let file = graph::read(&source, &Default::default(), &Control::default())?;
/// assert_eq!((file.describe(), file.name(Vertex(1))), ("2 vertices, 1 edge".into(), "Bergen".into()));
/// # Ok::<(), gapcert::model::Error>(())
/// ```
pub fn read(source: &Source, options: &GraphOptions, control: &Control) -> Result<GraphFile> {
    let text = text::decode(source, UTF_8)?;
    let format = options.format.or_else(|| match &*source.extension {
        _ if dimacs::is_likely(&text) => Some(GraphFormat::Dimacs),
        "g6" | "graph6" => Some(GraphFormat::Graph6),
        _ => graph6::is_likely(&text).then_some(GraphFormat::Graph6),
    });
    match (format, options.index) {
        (Some(GraphFormat::Graph6), index) => graph6::read(source, &text, index, control),
        (_, Some(index)) if index != 1 => {
            Err(source.fault(None, format!("there is no graph {index}: only graph6 files hold several")))
        }
        (Some(GraphFormat::Dimacs), _) => {
            let (mut file, faults) = dimacs::parse(&text, false, control)?;
            for fault in faults {
                if fault.fatal {
                    return Err(source.fault(fault.line, fault.message));
                }
                file.notes.push(format!("line {}: {}", fault.line, fault.message));
            }
            Ok(file)
        }
        _ => edge_list::read(source, &text, format, control),
    }
}

/// Every fault of a PACE or DIMACS graph, with its line, in order.
pub fn lint(source: &Source) -> Vec<(usize, String)> {
    let parsed = text::decode(source, UTF_8).and_then(|text| dimacs::parse(&text, true, &Control::default()));
    let mut faults = match parsed {
        Ok((_, faults)) => faults.into_iter().map(|fault| (fault.line, fault.message)).collect(),
        Err(Error::Input { line, message, .. }) => vec![(line.unwrap_or(1), message)],
        Err(other) => vec![(1, other.to_string())],
    };
    faults.sort();
    faults
}

/// Writes `graph` in PACE's form.
pub fn write(out: &mut dyn Write, graph: &Graph) -> io::Result<()> {
    writeln!(out, "p td {} {}", graph.vertices(), graph.edges().len())?;
    graph.edges().iter().try_for_each(|(u, v)| writeln!(out, "{} {}", u.index() + 1, v.index() + 1))
}

/// The complaint, if a header promises more edges than there are. It may count lines or distinct edges.
fn cut_short(promised: u64, lines: u64, distinct: u64) -> Option<String> {
    (lines != promised && distinct < promised).then(|| {
        let found =
            if lines == distinct { format!("{lines}") } else { format!("{distinct} on {lines} lines") };
        format!("the header promises {promised} edges, but the file has {found}; it may be cut short")
    })
}
