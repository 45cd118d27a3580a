//! Reduces a tree of any size to the boxes that a picture shows.

use std::{cmp::Reverse, collections::BinaryHeap};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::canvas::printable;
use crate::{
    formats::text::counted,
    model::{Condition, NamedTree, Node, Tree},
};

/// How much of a tree a picture has room for.
#[derive(Clone, Copy, Debug)]
pub struct Room {
    /// A tree with at most this many leaves is shown as it is.
    pub whole: u64,
    /// In a larger one, chains of at least this many tests are folded.
    pub chain: usize,
    /// The most boxes with children.
    pub splits: usize,
    /// The most of those on a path.
    pub depth: usize,
}

impl Room {
    /// For DOT and SVG, within the sizes that viewers render.
    pub const PICTURE: Self = Self { whole: 24, chain: 6, splits: 800, depth: 100 };
}

/// What a box stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// One test.
    Test,
    /// Tests in a row that each lead to a leaf of one label. Its `yes` side is all those leaves.
    Chain,
    /// Leaves with the label of this rank.
    Leaf(usize),
    /// A subtree that is left out.
    Omitted,
}

/// A box. Its text is safe to print, but not yet escaped for any format.
#[derive(Clone, Debug)]
pub struct Shown {
    /// What it stands for.
    pub kind: Kind,
    /// Its test, label or summary.
    pub title: String,
    /// For a chain, its first and last tests.
    pub tests: Vec<String>,
    /// Its counts; may be empty.
    pub note: String,
}

/// The boxes of a picture.
pub struct Outline {
    /// The boxes, as a tree.
    pub tree: Tree<Shown, Shown>,
    /// What is not shown, if anything.
    pub caption: Option<String>,
}

impl Outline {
    /// The boxes in preorder, each with its `yes` and `no` children.
    pub fn boxes(&self) -> impl DoubleEndedIterator<Item = (&Shown, Option<[usize; 2]>)> + ExactSizeIterator {
        self.tree.nodes().iter().map(|node| match node {
            Node::Leaf(shown) => (shown, None),
            Node::Split { test, yes, no } => (test, Some([*yes, *no])),
        })
    }
}

/// A test of a chain, with the answer that leaves the chain, the leaf that it reaches, and its other child.
#[derive(Clone, Copy)]
struct Link<'t> {
    test: &'t Condition,
    exit: bool,
    leaf: usize,
    next: usize,
}

/// What a box is made from.
enum Part<'t> {
    Subtree(usize),
    Exits(Box<[Link<'t>]>),
}

struct Folder<'t> {
    nodes: &'t [Node<Condition, String>],
    counts: Option<&'t [u64]>,
    /// The leaves and depth of each subtree.
    sizes: Vec<(u64, u32)>,
    shortest_chain: usize,
}

impl<'t> Folder<'t> {
    fn label(&self, at: usize) -> Option<&'t str> {
        if let Node::Leaf(label) = &self.nodes[at] { Some(label) } else { None }
    }

    /// The link at node `at`, if it has a leaf with `label`, or with any label if that is `None`.
    fn link(&self, at: usize, label: Option<&str>) -> Option<Link<'t>> {
        let Node::Split { ref test, yes, no } = self.nodes[at] else { return None };
        let links =
            [(true, yes, no), (false, no, yes)].map(|(exit, leaf, next)| Link { test, exit, leaf, next });
        links.into_iter().find(|link| self.label(link.leaf).is_some_and(|own| label.is_none_or(|l| l == own)))
    }

    /// The chain that starts at node `at`, if it is long enough to fold.
    fn chain(&self, at: usize) -> Option<Vec<Link<'t>>> {
        let next = |link: &Link| self.link(link.next, self.label(link.leaf));
        let links = std::iter::successors(self.link(at, None), next).collect_vec();
        (links.len() >= self.shortest_chain).then_some(links)
    }

    /// Which nodes get boxes with children. The largest subtrees are opened first.
    fn open(&self, room: Room) -> Vec<bool> {
        let (mut open, mut left) = (vec![false; self.nodes.len()], room.splits);
        let mut closed = BinaryHeap::from([(self.sizes[0].0, Reverse(0), 0)]);
        while let Some((_, Reverse(at), depth)) = closed.pop().filter(|_| left > 0) {
            let Node::Split { yes, no, .. } = self.nodes[at] else { continue };
            if depth < room.depth {
                (open[at], left) = (true, left - 1);
                let children =
                    self.chain(at).map_or(vec![yes, no], |links| vec![links[links.len() - 1].next]);
                closed.extend(
                    children.into_iter().map(|child| (self.sizes[child].0, Reverse(child), depth + 1)),
                );
            }
        }
        open
    }

    /// The rows that reach any of `nodes`, in words.
    fn rows(&self, nodes: impl IntoIterator<Item = usize>) -> Option<String> {
        let counts = nodes.into_iter().map(|at| self.counts?.get(at).copied().map(u128::from));
        counts.sum::<Option<u128>>().map(|rows| counted(rows, "row", "rows"))
    }

    fn shown(&self, kind: Kind, title: String, at: usize) -> Shown {
        Shown { kind, title, tests: Vec::new(), note: self.rows([at]).unwrap_or_default() }
    }
}

fn show(test: &Condition, answer: bool) -> String {
    let op = if answer { test.op } else { test.op.negated() };
    format!("{} {op} {}", printable(&test.feature), printable(&test.value.to_string()))
}

/// The boxes that show `tree` in `room`.
pub fn outline(tree: &NamedTree, counts: Option<&[u64]>, room: Room) -> Outline {
    let nodes = tree.nodes();
    let mut sizes = vec![(1, 0); nodes.len()];
    for (at, node) in nodes.iter().enumerate().rev() {
        if let Node::Split { yes, no, .. } = *node {
            sizes[at] = (sizes[yes].0 + sizes[no].0, 1 + u32::max(sizes[yes].1, sizes[no].1));
        }
    }
    let shortest_chain = if tree.leaves() <= room.whole { usize::MAX } else { room.chain };
    let folder = Folder { nodes, counts, sizes, shortest_chain };
    let labels = (0..nodes.len()).filter_map(|at| folder.label(at)).unique().sorted();
    let ranks: FxHashMap<&str, usize> = labels.zip(0..).collect();
    let leaf = |at: usize| {
        let label = folder.label(at).unwrap_or_default();
        folder.shown(Kind::Leaf(ranks[label]), printable(label), at)
    };

    let open = folder.open(room);
    let (mut chains, mut folded, mut subtrees, mut omitted) = (0, 0, 0, 0);
    let boxes = Tree::grow(Part::Subtree(0), |part| match part {
        Part::Exits(links) => {
            let parts =
                [Some(format!("{} leaves", links.len())), folder.rows(links.iter().map(|link| link.leaf))];
            Ok(Shown { note: parts.into_iter().flatten().join(", "), ..leaf(links[0].leaf) })
        }
        Part::Subtree(at) => match (&nodes[at], open[at].then(|| folder.chain(at))) {
            (Node::Leaf(_), _) => Ok(leaf(at)),
            (_, None) => {
                let (leaves, depth) = folder.sizes[at];
                (subtrees, omitted) = (subtrees + 1, omitted + leaves);
                Ok(folder.shown(Kind::Omitted, format!("{leaves} leaves, depth {depth}"), at))
            }
            (&Node::Split { ref test, yes, no }, Some(None)) => {
                Err((folder.shown(Kind::Test, show(test, true), at), Part::Subtree(yes), Part::Subtree(no)))
            }
            (_, Some(Some(links))) => {
                (chains, folded) = (chains + 1, folded + links.len());
                let (first, last) = (links[0], links[links.len() - 1]);
                let tests = vec![show(first.test, first.exit), "…".into(), show(last.test, last.exit)];
                let shown = folder.shown(Kind::Chain, format!("any of {} tests", links.len()), at);
                Err((Shown { tests, ..shown }, Part::Exits(links.into()), Part::Subtree(last.next)))
            }
        },
    });
    let hidden = [
        (chains > 0)
            .then(|| format!("{folded} tests are folded into {}", counted(chains, "chain", "chains"))),
        (subtrees > 0).then(|| {
            format!("{omitted} leaves in {} are left out", counted(subtrees, "subtree", "subtrees"))
        }),
    ];
    let hidden = hidden.into_iter().flatten().join(", and ");
    let caption =
        (!hidden.is_empty()).then(|| format!("{} leaves, depth {}; {hidden}", tree.leaves(), tree.depth()));
    Outline { tree: boxes, caption }
}
