//! Which branches of the proof's trees are still open, and the decisions that lead to each.

use std::iter::successors;

use super::format::{self, Decision, Leaf, Visitor};
use crate::model::{Error, Result};

struct Branch {
    tree: usize,
    /// The last edge on the way from the root.
    edge: Option<usize>,
    open: bool,
}

#[derive(Default)]
pub struct Branches {
    /// The floor of each tree.
    pub floors: Vec<u64>,
    branches: Vec<Branch>,
    /// Decisions that lead to branches, each with the edge before it.
    edges: Vec<(Decision, Option<usize>)>,
}

impl Branches {
    pub fn plant(&mut self, floor: u64) {
        self.branches.push(Branch { tree: self.floors.len(), edge: None, open: true });
        self.floors.push(floor);
    }

    fn path(&self, branch: &Branch) -> Vec<Decision> {
        let mut path: Vec<_> =
            successors(branch.edge, |&edge| self.edges[edge].1).map(|edge| self.edges[edge].0).collect();
        path.reverse();
        path
    }

    /// Replaces an open branch by those that `steps` put off. Returns its tree's floor and its path.
    pub fn expand(&mut self, number: usize, steps: &[u8]) -> Result<(u64, Vec<Decision>)> {
        let branch = self.branches.get_mut(number).filter(|branch| branch.open);
        let branch =
            branch.ok_or_else(|| Error::rejected(format!("branch {number} of the proof is not open")))?;
        branch.open = false;
        let (tree, root) = (branch.tree, branch.edge);
        let mut outline =
            Outline { all: self, tree, root, path: Vec::new(), saved: Vec::new(), kept: Vec::new() };
        format::walk(steps, &mut outline)?;
        Ok((self.floors[tree], self.path(&self.branches[number])))
    }

    /// For each tree, the numbers of its open branches.
    pub fn open(&self) -> Vec<Vec<usize>> {
        let mut open = vec![Vec::new(); self.floors.len()];
        for (number, branch) in self.branches.iter().enumerate().filter(|(_, branch)| branch.open) {
            open[branch.tree].push(number);
        }
        open
    }

    pub fn path_of(&self, number: usize) -> Vec<Decision> {
        self.path(&self.branches[number])
    }
}

/// Follows a part only to find the branches that it puts off.
struct Outline<'a> {
    all: &'a mut Branches,
    tree: usize,
    root: Option<usize>,
    path: Vec<Decision>,
    /// The length of `path` at each saved state.
    saved: Vec<usize>,
    /// The edges already made for the start of `path`.
    kept: Vec<usize>,
}

impl Visitor for Outline<'_> {
    fn first_branch(&mut self, decision: Decision) -> Result<()> {
        self.saved.push(self.path.len());
        self.path.push(decision);
        Ok(())
    }

    fn second_branch(&mut self, decision: Decision) -> Result<()> {
        let length = self.saved.pop().expect("a first branch came before");
        self.path.truncate(length);
        self.kept.truncate(length);
        self.path.push(decision);
        Ok(())
    }

    fn conflicts(&mut self, _need: u64) -> Result<()> {
        Ok(())
    }

    fn sort(&mut self) -> Result<()> {
        Ok(())
    }

    fn leaf(&mut self, leaf: Leaf) -> Result<()> {
        if leaf == Leaf::Later {
            let mut edge = self.kept.last().copied().or(self.root);
            for &decision in &self.path[self.kept.len()..] {
                self.all.edges.push((decision, edge.replace(self.all.edges.len())));
                self.kept.extend(edge);
            }
            self.all.branches.push(Branch { tree: self.tree, edge, open: true });
        }
        Ok(())
    }
}
