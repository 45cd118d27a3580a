//! Replays the proof of a lower bound on vertex covers. `docs/cover-search.md` defines the format.
//!
//! Every step turns the graph into a smaller one and names a `gain` such that the old graph's minimum
//! cover is at least the new one's plus `gain`. A branch proves the lesser of what its two sides prove.

mod cliques;
mod graph;
mod rules;
#[cfg(test)]
mod tests;

use std::{
    fs::File,
    io::{BufReader, Read},
    path::Path,
};

use self::{cliques::Packing, graph::Shrinking};
use crate::{
    formats::varint,
    model::{Control, Error, Graph, Result},
};

const HEADER: &[u8] = b"gapcert cover proof 1\n";
/// The deepest nesting of parts.
const NESTING: usize = 100;

/// The lower bound on covers of `graph` that the files in the folder `proofs` prove.
///
/// `check_sat(part, bound, stem)` must confirm that the files at `stem` prove `bound` for `part`.
pub fn check(
    graph: &Graph,
    proofs: &Path,
    check_sat: &dyn Fn(&Graph, u64, &Path) -> Result<()>,
    control: &Control,
) -> Result<u64> {
    let file = File::open(proofs.join("cover.proof"))
        .map_err(|error| Error::rejected(format!("cover.proof cannot be opened: {error}")))?;
    let mut proof = Reader(BufReader::with_capacity(1 << 16, file));
    for &expected in HEADER {
        require(proof.byte()? == expected, "its header is not that of version 1")?;
    }
    let (rest, loops) = Shrinking::without_loops(graph);
    let mut replay = Replay { proof, proofs, check_sat, control, packing: Packing::default() };
    let bound = loops + replay.tree(rest, 0)?;
    require(replay.proof.0.read(&mut [0])? == 0, "it goes on after its end")?;
    Ok(bound)
}

fn require(holds: bool, fault: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(rejection(fault)) }
}

#[cold]
fn rejection(fault: &str) -> Error {
    Error::rejected(format!("the cover proof is wrong: {fault}"))
}

struct Reader(BufReader<File>);

impl Reader {
    #[inline]
    fn byte(&mut self) -> Result<u8> {
        varint::byte(&mut self.0)
    }

    #[inline]
    fn number(&mut self) -> Result<u32> {
        u32::try_from(varint::read(&mut self.0)?).map_err(|_| rejection("a number is too large"))
    }

    #[inline]
    fn vertex(&mut self, graph: &Shrinking) -> Result<u32> {
        let v = self.number()?;
        require(graph.has(v), "it names a vertex that is not in the graph")?;
        Ok(v)
    }

    fn vertices(&mut self, graph: &Shrinking) -> Result<Vec<u32>> {
        let count = self.number()? as usize;
        require(count <= graph.size(), "a list is longer than the graph")?;
        (0..count).map(|_| self.vertex(graph)).collect()
    }
}

/// A branch whose first side is being replayed.
struct Fork {
    vertex: u32,
    mark: graph::Mark,
    gained: u64,
}

struct Replay<'a> {
    proof: Reader,
    proofs: &'a Path,
    check_sat: &'a dyn Fn(&Graph, u64, &Path) -> Result<()>,
    control: &'a Control,
    packing: Packing,
}

impl Replay<'_> {
    /// The least bound over the leaves of the tree that comes next in the proof.
    fn tree(&mut self, mut graph: Shrinking, nesting: usize) -> Result<u64> {
        require(nesting <= NESTING, "its parts are nested too deeply")?;
        let (mut forks, mut gained, mut least) = (Vec::new(), 0, u64::MAX);
        for step in 0u64.. {
            if step % 256 == 0 {
                self.control.proceed()?;
            }
            let (proof, graph) = (&mut self.proof, &mut graph);
            let kind = proof.byte()?;
            gained += match kind {
                b'c' => rules::clique(&proof.vertices(graph)?, graph)?,
                b'u' => rules::unconfined(proof.vertex(graph)?, &proof.vertices(graph)?, graph)?,
                b'f' => rules::funnel(proof.vertex(graph)?, proof.vertex(graph)?, graph)?,
                b't' => rules::twins(&proof.vertices(graph)?, graph)?,
                b'd' => rules::desk(&proof.vertices(graph)?, graph)?,
                b'p' => {
                    let part = graph.split_off(&proof.vertices(graph)?)?;
                    self.tree(part, nesting + 1)?
                }
                b'b' => {
                    let (vertex, mirrors) = (proof.vertex(graph)?, proof.vertices(graph)?);
                    forks.push(Fork { vertex, mark: graph.mark(), gained });
                    rules::take_with_mirrors(vertex, &mirrors, graph)?
                }
                b'l' => self.packing.bound(proof, graph, self.control)?,
                b's' => {
                    let (bound, file) = (proof.number()?.into(), proof.number()?);
                    (self.check_sat)(&graph.remainder(), bound, &self.proofs.join(format!("cover-{file}")))?;
                    bound
                }
                _ => return Err(rejection("a step is of no known kind")),
            };
            if matches!(kind, b'l' | b's') {
                least = least.min(gained);
                let Some(fork) = forks.pop() else { break };
                graph.restore(fork.mark);
                gained = fork.gained + rules::leave_out(fork.vertex, graph);
            }
        }
        Ok(least)
    }
}
