//! The bound at a leaf: disjoint cliques, and conflicts among them.
//!
//! A cover has all of a clique but at most one vertex; call the clique *full* if it has that one too. The
//! cliques lie in disjoint groups, each known to have at least `full` full cliques. A conflict refutes
//! that the groups it names all have exactly that many, so their union has one more than their sum.

use super::{Reader, graph::Shrinking, require};
use crate::model::{Control, Result};

/// What a refutation assumes on its way down.
#[derive(Clone, Copy)]
enum Assumed {
    /// The vertices of the clique that come before this place in `members` have been tried.
    Trying { clique: usize, next: usize },
    /// The clique is full, as each of its vertices has a neighbour outside the cover.
    Full { clique: usize },
}

/// Work space, kept from leaf to leaf.
#[derive(Default)]
pub struct Packing {
    /// Clique `i` is `members[starts[i]..starts[i + 1]]`.
    members: Vec<u32>,
    starts: Vec<usize>,
    /// A union-find forest of the groups.
    parent: Vec<usize>,
    /// At a group's root: its `full`, less the cliques that the path has shown to be full.
    spare: Vec<u32>,
    counted: Vec<bool>,
    path: Vec<Assumed>,
    /// The vertices that the path assumes to be outside the cover.
    outside: Vec<u32>,
    named: Vec<usize>,
    is_named: Vec<bool>,
}

impl Packing {
    /// Reads a leaf and returns its bound. The graph loses the cliques.
    pub fn bound(&mut self, proof: &mut Reader, graph: &mut Shrinking, control: &Control) -> Result<u64> {
        self.members.clear();
        self.starts.clear();
        self.starts.push(0);
        let cliques = proof.number()? as usize;
        for _ in 0..cliques {
            let start = self.members.len();
            for _ in 0..proof.number()? {
                let v = proof.vertex(graph)?;
                require(
                    self.members[start..].iter().all(|&u| graph.adjacent(u, v)),
                    "a clique lacks an edge",
                )?;
                graph.remove(&[v]);
                self.members.push(v);
            }
            require(self.members.len() > start, "a clique is empty")?;
            self.starts.push(self.members.len());
        }
        self.parent.clear();
        self.parent.extend(0..cliques);
        self.spare.clear();
        self.spare.resize(cliques, 0);
        // Every conflict leaves these two all false.
        self.counted.resize(cliques, false);
        self.is_named.resize(cliques, false);
        let conflicts = proof.number()?;
        for _ in 0..conflicts {
            self.refute(proof, graph, control)?;
            self.merge_named();
        }
        Ok((self.members.len() - cliques) as u64 + u64::from(conflicts))
    }

    fn group(&mut self, mut clique: usize) -> usize {
        while self.parent[clique] != clique {
            self.parent[clique] = self.parent[self.parent[clique]];
            clique = self.parent[clique];
        }
        clique
    }

    /// The first place from `from` on of a vertex of `clique` that could be outside the cover.
    fn open_place(&self, clique: usize, from: usize, graph: &Shrinking) -> Option<usize> {
        (from..self.starts[clique + 1])
            .find(|&at| !self.outside.iter().rev().any(|&u| graph.adjacent(self.members[at], u)))
    }

    fn refute(&mut self, proof: &mut Reader, graph: &Shrinking, control: &Control) -> Result<()> {
        for step in 1u64.. {
            if step % 1024 == 0 {
                control.proceed()?;
            }
            let clique = proof.number()? as usize;
            require(self.counted.get(clique) == Some(&false), "a conflict names a clique that it cannot")?;
            let group = self.group(clique);
            if !std::mem::replace(&mut self.is_named[group], true) {
                self.named.push(group);
            }
            if let Some(at) = self.open_place(clique, self.starts[clique], graph) {
                require(self.spare[group] == 0, "a conflict branches on a clique that may be full")?;
                self.try_place(clique, at);
            } else if self.spare[group] > 0 {
                self.spare[group] -= 1;
                self.counted[clique] = true;
                self.path.push(Assumed::Full { clique });
            } else if !self.next_case(graph) {
                break;
            }
        }
        Ok(())
    }

    fn try_place(&mut self, clique: usize, at: usize) {
        self.counted[clique] = true;
        self.outside.push(self.members[at]);
        self.path.push(Assumed::Trying { clique, next: at + 1 });
    }

    /// Backs up to the latest clique with a vertex yet to try, if there is one.
    fn next_case(&mut self, graph: &Shrinking) -> bool {
        while let Some(assumed) = self.path.pop() {
            match assumed {
                Assumed::Full { clique } => {
                    let group = self.group(clique);
                    self.spare[group] += 1;
                    self.counted[clique] = false;
                }
                Assumed::Trying { clique, next } => {
                    self.outside.pop();
                    self.counted[clique] = false;
                    if let Some(at) = self.open_place(clique, next, graph) {
                        self.try_place(clique, at);
                        return true;
                    }
                }
            }
        }
        false
    }

    fn merge_named(&mut self) {
        let root = self.named[0];
        self.spare[root] = 1 + self.named.iter().map(|&group| self.spare[group]).sum::<u32>();
        for group in self.named.drain(..) {
            self.parent[group] = root;
            self.is_named[group] = false;
        }
    }
}
