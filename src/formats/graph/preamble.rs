//! What the comments and the header row of an edge list say about it.

use crate::{
    formats::{
        Source,
        records::Record,
        text::{lines, loose},
    },
    model::Result,
};

/// Usual names for the two ends of an edge.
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

/// The columns that a header row names as the ends of the edges.
pub fn named_ends(record: &Record) -> Option<[usize; 2]> {
    let cells: Vec<String> = record.cells().map(|cell| loose(cell).collect()).collect();
    let find = |name: &str| cells.iter().position(|cell| cell == name);
    END_NAMES.iter().find_map(|[from, to]| Some([find(from)?, find(to)?]))
}

/// Whether `line` is a comment in any edge list.
pub fn is_comment(line: &str) -> bool {
    line.starts_with(['#', '%']) || line.starts_with("//")
}

/// A collection whose files say that they are edge lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Banner {
    /// The first row holds the sizes of a matrix.
    MatrixMarket,
    /// Every row is an edge, perhaps with a weight and a time.
    Konect,
    /// Every row is an edge.
    Snap,
}

/// What the comments at the top say.
#[derive(Clone, Copy, Debug, Default)]
pub struct Preamble {
    /// Where the file is from.
    pub banner: Option<Banner>,
    /// The line that gives the number of edges, and that number.
    pub promise: Option<(usize, u64)>,
}

impl Preamble {
    /// Reads the comments at the top of `text`.
    pub fn of(source: &Source, text: &str) -> Result<Self> {
        let mut preamble = Self::default();
        for (at, (line, text)) in lines(text).take_while(|(_, text)| is_comment(text)).take(20).enumerate() {
            let lower = text.trim_start_matches(['%', '#']).to_lowercase();
            let promise = |edges: &str| edges.parse().ok().map(|edges| (line, edges));
            let is_first = at == 0 && text.starts_with('%');
            match lower.split_whitespace().take(5).collect::<Vec<_>>()[..] {
                ["matrixmarket", _, "coordinate", ..] => preamble.banner = Some(Banner::MatrixMarket),
                ["matrixmarket", ..] if is_first => {
                    return Err(source.fault(line, "only Matrix Market's coordinate form is read"));
                }
                ["bip", ..] if is_first => {
                    let cure = "give one side other ids, and remove this line";
                    return Err(
                        source.fault(line, format!("each side of this graph is numbered from 1; {cure}"))
                    );
                }
                ["sym" | "asym", ..] if is_first => preamble.banner = Some(Banner::Konect),
                [edges, _, _] if at == 1 && preamble.banner == Some(Banner::Konect) => {
                    preamble.promise = promise(edges)
                }
                ["nodes:", _, "edges:", edges] => {
                    preamble = Self { banner: Some(Banner::Snap), promise: promise(edges) }
                }
                _ => {}
            }
        }
        Ok(preamble)
    }
}
