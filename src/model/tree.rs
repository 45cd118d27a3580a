//! Decision trees. Gap trees are thousands of levels deep, so nothing here recurses.

use serde::{Deserialize, Serialize};

use super::{Class, Condition, Error, Result, RowSet, Table, Test, rows_where};

/// A node, with the positions of its children.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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

impl<T, L> Node<T, L> {
    /// Its answer, if it is a leaf.
    pub fn label(&self) -> Option<&L> {
        if let Self::Leaf(label) = self { Some(label) } else { None }
    }

    /// Its question, unless it is a leaf.
    pub fn test(&self) -> Option<&T> {
        if let Self::Split { test, .. } = self { Some(test) } else { None }
    }
}

/// A tree as a flat list in preorder, `yes` before `no`: the root is first and a subtree is a range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tree<T = Test, L = Class> {
    nodes: Vec<Node<T, L>>,
}

/// A tree by column names, values and labels, as it is saved and shown.
pub type NamedTree = Tree<Condition, String>;

/// What a tree must stay within.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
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

    /// Its tests, in preorder.
    pub fn tests(&self) -> impl Iterator<Item = &T> {
        self.nodes.iter().filter_map(Node::test)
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

    /// Given an amount at each leaf's position, the total under each node.
    pub fn summed(&self, mut amounts: Vec<u64>) -> Vec<u64> {
        for (at, node) in self.nodes.iter().enumerate().rev() {
            if let Node::Split { yes, no, .. } = *node {
                amounts[at] = amounts[yes] + amounts[no];
            }
        }
        amounts
    }

    /// The same shape with other tests and labels. Where `test` also returns false, the sides swap.
    pub fn map<U, M>(
        &self,
        mut test: impl FnMut(&T) -> (U, bool),
        mut label: impl FnMut(&L) -> M,
    ) -> Tree<U, M> {
        Tree::grow(0, |at: usize| match &self.nodes[at] {
            Node::Leaf(old) => Ok(label(old)),
            Node::Split { test: old, yes, no } => match test(old) {
                (new, true) => Err((new, *yes, *no)),
                (new, false) => Err((new, *no, *yes)),
            },
        })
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

impl<L> Tree<Test, L> {
    /// The position of the leaf that each row reaches.
    pub fn route(&self, table: &Table) -> Vec<usize> {
        const WORD: usize = usize::BITS as usize;
        fn bits(mut word: usize) -> impl Iterator<Item = usize> {
            std::iter::from_fn(move || {
                let bit = (word != 0).then_some(word.trailing_zeros() as usize);
                word &= word.wrapping_sub(1);
                bit
            })
        }
        // Rows travel a word at a time: one by one, a gap table takes twenty times as long.
        let everyone = rows_where(table.rows(), |_| true).as_slice().iter().copied().enumerate().collect();
        let (mut reached, mut open) = (vec![0; table.rows()], vec![(0, everyone)]);
        while let Some((at, words)) = open.pop() {
            let mut words: Vec<(usize, usize)> = words;
            let Node::Split { test, yes, no } = self.nodes[at] else {
                words.iter().for_each(|&(i, word)| bits(word).for_each(|bit| reached[i * WORD + bit] = at));
                continue;
            };
            let column = table.column(test.column);
            let [on_zero, on_one] = [0, 1].map(|code| if test.cut.holds(code) { !0 } else { 0 });
            let mut passing = Vec::new();
            words.retain_mut(|(i, word)| {
                let pass = *word
                    & match column.ones().map(|ones| ones.as_slice()[*i]) {
                        Some(ones) => ones & on_one | !ones & on_zero,
                        None => {
                            bits(*word).map(|b| usize::from(table.answer(test, *i * WORD + b)) << b).sum()
                        }
                    };
                passing.extend((pass != 0).then_some((*i, pass)));
                *word ^= pass;
                *word != 0
            });
            open.extend([(yes, passing), (no, words)].into_iter().filter(|side| !side.1.is_empty()));
        }
        reached
    }

    /// The label given to each row.
    pub fn predictions(&self, table: &Table) -> Vec<&L> {
        self.route(table).into_iter().filter_map(|at| self.nodes[at].label()).collect()
    }

    /// How many rows reach each node.
    pub fn counts(&self, table: &Table) -> Vec<u64> {
        let mut counts = vec![0; self.nodes.len()];
        self.route(table).into_iter().for_each(|at| counts[at] += 1);
        self.summed(counts)
    }
}

impl Tree {
    /// The single leaf that errs least on `table`.
    pub fn majority(table: &Table) -> Self {
        let heaviest = table.class_weights().into_iter().enumerate().rev().max_by_key(|class| class.1);
        Self::leaf(Class(heaviest.map_or(0, |class| class.0 as u32)))
    }

    /// Whether `table` allows all its tests and has all its classes.
    pub fn fits(&self, table: &Table) -> bool {
        self.nodes.iter().all(|node| match node {
            Node::Leaf(class) => class.index() < table.classes().len(),
            Node::Split { test, .. } => table.allows(*test),
        })
    }

    /// The class given to `row`.
    pub fn predict(&self, table: &Table, row: usize) -> Class {
        *self.descend(|&test| table.answer(test, row)).1
    }

    /// The misclassified rows.
    pub fn mistakes(&self, table: &Table) -> RowSet {
        let predictions = self.predictions(table);
        rows_where(table.rows(), |row| *predictions[row] != table.labels()[row])
    }

    /// The weight of the misclassified rows, in units.
    pub fn errors(&self, table: &Table) -> u64 {
        table.weight_of(&self.mistakes(table))
    }
}

impl Serialize for Tree {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.nodes.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Tree {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::from_nodes(Vec::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
