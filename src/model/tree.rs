//! Decision trees. Gap trees are thousands of levels deep, so nothing here recurses.

use super::{Class, Condition, Error, Result, Table, Test};

/// A node, with the positions of its children.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Node<T = Test, L = Class> {
    /// An answer.
    Leaf(L),
    /// A question.
    Split {
        /// What is asked.
        test: T,
        /// Where rows that pass go.
        yes: usize,
        /// Where the others go.
        no: usize,
    },
}

/// A tree as a flat list in preorder, `yes` before `no`: the root is first and a subtree is a range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree<T = Test, L = Class> {
    nodes: Vec<Node<T, L>>,
}

/// A tree by column names, values and labels, as it is saved and shown.
pub type NamedTree = Tree<Condition, String>;

/// What a tree must stay within.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct TreeLimits {
    /// The most leaves.
    pub leaves: Option<u64>,
    /// The most tests on a path.
    pub depth: Option<u32>,
    /// The most weight misclassified, in the table's units.
    pub errors: u64,
}

impl TreeLimits {
    /// Whether every tree within these limits is also within `other`.
    pub fn within(self, other: Self) -> bool {
        fn below<T: Ord>(mine: Option<T>, theirs: Option<T>) -> bool {
            theirs.is_none_or(|theirs| mine.is_some_and(|mine| mine <= theirs))
        }
        below(self.leaves, other.leaves) && below(self.depth, other.depth) && self.errors <= other.errors
    }
}

/// What a tree engine knows when it returns, whether it finished or was stopped.
#[derive(Clone, Debug, Default)]
pub struct TreeSearch {
    /// The best tree that it met.
    pub best: Option<Tree>,
    /// Limits that no tree meets. If a proof was asked for, it shows each of them.
    pub refuted: Vec<TreeLimits>,
}

impl<T, L> Tree<T, L> {
    /// The tree that always answers `label`.
    pub fn leaf(label: L) -> Self {
        Self { nodes: vec![Node::Leaf(label)] }
    }

    /// Builds a tree top down: `expand` turns a state into a label, or a test and the states of its
    /// `yes` and `no` sides. States are expanded in preorder.
    pub fn grow<S>(root: S, mut expand: impl FnMut(S) -> Result<L, (T, S, S)>) -> Self {
        let (mut nodes, mut open) = (Vec::new(), vec![(root, None)]);
        while let Some((state, parent)) = open.pop() {
            let at = nodes.len();
            if let Some(Node::Split { no, .. }) = parent.map(|parent: usize| &mut nodes[parent]) {
                *no = at;
            }
            nodes.push(match expand(state) {
                Ok(label) => Node::Leaf(label),
                Err((test, yes, no)) => {
                    open.extend([(no, Some(at)), (yes, None)]);
                    Node::Split { test, yes: at + 1, no: 0 }
                }
            });
        }
        Self { nodes }
    }

    /// The tree whose root is `nodes[0]`, with the rest in any order. Each must be reached exactly once.
    pub fn from_nodes(nodes: Vec<Node<T, L>>) -> Result<Self> {
        let (count, mut nodes) = (nodes.len(), nodes.into_iter().map(Some).collect::<Vec<_>>());
        let mut fault = None;
        let tree = Tree::grow(0, |at: usize| match nodes.get_mut(at).and_then(Option::take) {
            Some(Node::Leaf(label)) => Ok(Some(label)),
            Some(Node::Split { test, yes, no }) => Err((test, yes, no)),
            None => {
                let why = if at < count { "is reached twice" } else { "does not exist" };
                fault.get_or_insert(format!("node {at} {why}"));
                Ok(None)
            }
        });
        let unreached =
            || nodes.iter().position(Option::is_some).map(|at| format!("node {at} is never reached"));
        if let Some(fault) = fault.or_else(unreached) {
            return Err(Error::Invalid(fault));
        }
        let whole = tree.nodes.into_iter().filter_map(|node| match node {
            Node::Leaf(label) => label.map(Node::Leaf),
            Node::Split { test, yes, no } => Some(Node::Split { test, yes, no }),
        });
        Ok(Self { nodes: whole.collect() })
    }

    /// The nodes in preorder.
    pub fn nodes(&self) -> &[Node<T, L>] {
        &self.nodes
    }

    /// The tree's size.
    pub fn leaves(&self) -> u64 {
        self.nodes.len().div_ceil(2) as u64
    }

    /// The most tests on a path.
    pub fn depth(&self) -> u32 {
        let mut height = vec![0; self.nodes.len()];
        for (at, node) in self.nodes.iter().enumerate().rev() {
            if let Node::Split { yes, no, .. } = *node {
                height[at] = 1 + u32::max(height[yes], height[no]);
            }
        }
        height[0]
    }

    /// The position and label of the leaf reached when each test gets the answer `passes`.
    pub fn descend(&self, mut passes: impl FnMut(&T) -> bool) -> (usize, &L) {
        let mut at = 0;
        loop {
            match &self.nodes[at] {
                Node::Leaf(label) => return (at, label),
                Node::Split { test, yes, no } => at = if passes(test) { *yes } else { *no },
            }
        }
    }
}

impl Tree {
    /// The class given to `row`.
    pub fn predict(&self, table: &Table, row: usize) -> Class {
        *self.descend(|&test| table.answer(test, row)).1
    }

    /// The weight of the misclassified rows, in units.
    pub fn errors(&self, table: &Table) -> u64 {
        let wrong = (0..table.rows()).filter(|&row| self.predict(table, row) != table.labels()[row]);
        wrong.map(|row| table.weights()[row]).sum()
    }
}
