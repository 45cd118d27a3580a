//! Trading a tree's cheapest leaves for errors. On gap tables each leaf costs one row, and this is optimal.

use crate::model::{Node, Table, Tree};

/// A tree's leaves, ordered by the weight that each gets right.
pub(super) struct Dropping<'a> {
    tree: &'a Tree,
    /// Each leaf's gain and position, least gain first.
    leaves: Vec<(u64, usize)>,
    errors: u64,
}

impl<'a> Dropping<'a> {
    pub(super) fn new(tree: &'a Tree, table: &Table) -> Self {
        let mut gains = vec![0; tree.nodes().len()];
        for (row, at) in tree.route(table).into_iter().enumerate() {
            gains[at] +=
                if tree.nodes()[at].label() == Some(&table.labels()[row]) { table.weights()[row] } else { 0 };
        }
        let errors = table.total_weight() - gains.iter().sum::<u64>();
        let mut leaves: Vec<_> =
            gains.into_iter().zip(0usize..).filter(|leaf| tree.nodes()[leaf.1].label().is_some()).collect();
        leaves.sort_unstable();
        Self { tree, leaves, errors }
    }

    /// The fewest leaves that can be kept for at most `errors`.
    pub(super) fn size_within(&self, errors: u64) -> u64 {
        let mut total = self.errors;
        let dropped = self.leaves.iter().take_while(|leaf| {
            total += leaf.0;
            total <= errors
        });
        (self.leaves.len() - dropped.count()).max(1) as u64
    }

    /// The tree with its best `count` leaves. A dropped leaf's rows go to its sibling; no other row moves.
    pub(super) fn keep(&self, count: u64) -> Tree {
        let mut kept = vec![0; self.tree.nodes().len()];
        self.leaves.iter().rev().take(count as usize).for_each(|leaf| kept[leaf.1] = 1);
        let kept = self.tree.summed(kept);
        Tree::grow(0, |mut at: usize| {
            loop {
                match self.tree.nodes()[at] {
                    Node::Leaf(label) => return Ok(label),
                    Node::Split { test, yes, no } if kept[yes] > 0 && kept[no] > 0 => {
                        return Err((test, yes, no));
                    }
                    Node::Split { yes, no, .. } => at = if kept[yes] > 0 { yes } else { no },
                }
            }
        })
    }
}
