//! Carrying answers between a graph and its kernel.

use petgraph::unionfind::UnionFind;

/// Each reduction's share of the independent set: `then` if the set has a witness, or else `otherwise`.
#[derive(Default)]
pub struct Choices {
    /// For each choice: its witnesses, `then` and `otherwise`.
    vertices: Vec<u32>,
    /// For each choice: the number of its witnesses, and the length of both `then` and `otherwise`.
    lengths: Vec<(u32, u32)>,
    /// The vertices that the choices add to a set.
    pub gained: usize,
}

impl Choices {
    pub fn push(&mut self, witnesses: &[u32], then: &[u32], otherwise: &[u32]) {
        [witnesses, then, otherwise].iter().for_each(|list| self.vertices.extend_from_slice(list));
        self.lengths.push((witnesses.len() as u32, then.len() as u32));
        self.gained += then.len();
    }

    /// The choices, latest first.
    fn backwards(&self) -> impl Iterator<Item = [&[u32]; 3]> {
        self.lengths.iter().rev().scan(&self.vertices[..], |rest, &(witnesses, each)| {
            let mut take = |length: u32| rest.split_off(rest.len() - length as usize..);
            let (otherwise, then) = (take(each)?, take(each)?);
            Some([take(witnesses)?, then, otherwise])
        })
    }

    pub fn last_witnesses(&self) -> &[u32] {
        self.backwards().next().map_or(&[], |[witnesses, ..]| witnesses)
    }

    /// Turns an independent set of the kernel into one of the graph.
    pub fn lift(&self, chosen: &mut [bool]) {
        for [witnesses, then, otherwise] in self.backwards() {
            let side = if witnesses.iter().any(|&v| chosen[v as usize]) { then } else { otherwise };
            side.iter().for_each(|&v| chosen[v as usize] = true);
        }
    }

    /// Turns the labels of a partition of the graph into cliques into likely ones for the kernel: when a
    /// funnel removes two vertices, what is left of their two cliques is one clique.
    pub fn lower(&self, labels: &mut [u32]) {
        let mut merged = UnionFind::new(labels.len());
        for choice in self.backwards() {
            if let [_, &[u], &[v]] = choice {
                merged.union(labels[u as usize], labels[v as usize]);
            }
        }
        labels.iter_mut().for_each(|label| *label = merged.find_mut(*label));
    }
}
