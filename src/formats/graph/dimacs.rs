//! PACE and DIMACS graphs: a line `p KIND VERTICES EDGES`, then an edge a line.

use super::{GraphFile, LINES_PER_LOOK, cut_short, names::Names};
use crate::{
    formats::text::{lines, quote},
    model::{Control, Graph, Result, limits},
};

/// The problems whose files hold a plain graph.
const KINDS: [&str; 10] = ["td", "tw", "edge", "edges", "col", "clq", "vc", "ds", "cep", "sp"];

/// Something wrong with a file.
#[derive(Debug)]
pub struct Fault {
    /// Where.
    pub line: usize,
    /// What.
    pub message: String,
    /// Whether the graph is in doubt because of it.
    pub fatal: bool,
}

fn is_comment(line: &str) -> bool {
    line.starts_with(['c', 'C', '#', '%'])
}

/// Whether the first lines hold a header, or start with an edge that lacks one.
pub fn is_likely(text: &str) -> bool {
    let mut head = lines(text).filter(|(_, line)| !is_comment(line)).take(20).enumerate();
    head.any(|(at, (_, line))| match line.split_whitespace().take(5).collect::<Vec<_>>()[..] {
        ["p" | "P", kind, _, ..] if KINDS.contains(&kind) => true,
        ["p" | "P", _, a, b, ..] | ["e" | "p", a, b] => {
            at == 0 && [a, b].iter().all(|n| n.parse::<u64>().is_ok())
        }
        _ => false,
    })
}

#[derive(Clone, Copy)]
struct Header {
    line: usize,
    vertices: u64,
    edges: u64,
}

#[derive(Default)]
struct Parser {
    header: Option<Header>,
    /// As the file numbers them.
    edges: Vec<(u32, u32)>,
    /// Lines that are meant as edges, sound or not.
    edge_lines: u64,
    /// The first line that has a vertex 0.
    zero: Option<usize>,
    vertex_weights: bool,
    edge_weights: bool,
}

impl Parser {
    fn line(&mut self, line: usize, text: &str) -> Result<(), String> {
        let mut words = text.split_ascii_whitespace().take_while(|word| !word.starts_with(['#', '%']));
        match [(); 5].map(|()| words.next().unwrap_or("")) {
            ["p" | "P", ..] if self.header.is_some() => Err("a second header; a file holds one graph".into()),
            ["p" | "P", kind, vertices, edges, more] => {
                let (Ok(vertices), Ok(edges), "") = (vertices.parse(), edges.parse(), more) else {
                    return Err(format!("expected a header such as \"p td 10 15\", found {}", quote(text)));
                };
                self.header = Some(Header { line, vertices, edges });
                if !KINDS.iter().any(|known| known.eq_ignore_ascii_case(kind)) {
                    return Err(format!("{} is no kind of graph; expected td, tw, edge or col", quote(kind)));
                }
                limits::require("vertices", vertices, limits::VERTICES).map_err(|error| error.to_string())
            }
            ["n" | "v", vertex, weight, "", _] if weight.parse::<f64>().is_ok() => {
                self.vertex_weights = true;
                self.vertex(line, vertex).map(drop)
            }
            ["e" | "E" | "a", u, v, weight, ""] if weight.parse::<f64>().is_ok() => {
                self.edge_weights = true;
                self.edge(line, u, v)
            }
            ["e" | "E" | "a", u, v, "", _] | [u, v, "", ..] if !v.is_empty() => self.edge(line, u, v),
            _ => {
                self.edge_lines += u64::from(text.starts_with(|c: char| c == 'e' || c.is_ascii_digit()));
                Err(format!("expected an edge of two vertices, found {}", quote(text)))
            }
        }
    }

    fn edge(&mut self, line: usize, u: &str, v: &str) -> Result<(), String> {
        self.edge_lines += 1;
        let edge = (self.vertex(line, u)?, self.vertex(line, v)?);
        self.edges.push(edge);
        if self.header.is_none() && self.edges.len() == 1 {
            return Err(
                "an edge before any header such as \"p td 10 15\"; a plain list is --format edges".into()
            );
        }
        Ok(())
    }

    fn vertex(&mut self, line: usize, word: &str) -> Result<u32, String> {
        let last = self.header.map_or(limits::VERTICES, |header| header.vertices.min(limits::VERTICES));
        match word.parse::<u64>() {
            Ok(vertex) if vertex <= last => {
                self.zero = self.zero.or((vertex == 0).then_some(line));
                Ok(vertex as u32)
            }
            _ => Err(format!("expected a vertex from 1 to {last}, found {}", quote(word))),
        }
    }
}

/// The graph, which means nothing if a fault is fatal, and the faults. Unless `thorough`, the first
/// fatal one ends the reading.
pub fn parse(text: &str, thorough: bool, control: &Control) -> Result<(GraphFile, Vec<Fault>)> {
    let (mut parser, mut faults) = (Parser::default(), Vec::new());
    for (count, (line, text)) in lines(text).enumerate() {
        if count % LINES_PER_LOOK == 0 {
            control.proceed()?;
        }
        if !is_comment(text)
            && let Err(message) = parser.line(line, text)
        {
            faults.push(Fault { line, message, fatal: true });
            if !thorough {
                break;
            }
        }
    }
    let Some(Header { line, vertices, edges: promised }) = parser.header else {
        if faults.is_empty() {
            faults.push(Fault {
                line: 1,
                message: "there is no header such as \"p td 10 15\"".into(),
                fatal: true,
            });
        }
        return Ok((Graph::default().into(), faults));
    };

    let all_read = faults.is_empty();
    if let Some(line) = parser.zero {
        let fatal = vertices == 0 || parser.edges.iter().any(|&(u, v)| u64::from(u.max(v)) == vertices);
        faults.push(Fault {
            line,
            message: "there is a vertex 0, but this format numbers from 1".into(),
            fatal,
        });
    }
    let first = u32::from(parser.zero.is_none());
    let edges = parser.edges.iter().map(|(u, v)| (u - first, v - first));
    let graph = Graph::new(vertices.min(limits::VERTICES) as usize, edges);
    let distinct = if all_read { graph.edges().len() as u64 } else { parser.edge_lines };
    if let Some(message) = cut_short(promised, parser.edge_lines, distinct) {
        faults.push(Fault { line, message, fatal: true });
    } else if distinct > promised {
        let message = format!("the header promises {promised} edges, but there are {distinct}");
        faults.push(Fault { line, message, fatal: false });
    }
    let unused = [
        (parser.vertex_weights, "the vertex weights were not used: a cover counts vertices"),
        (parser.edge_weights, "the edge weights were not used"),
    ];
    let notes = unused.iter().filter(|(present, _)| *present).map(|(_, note)| (*note).into()).collect();
    Ok((GraphFile { graph, notes, names: Names::From(first.into()) }, faults))
}
