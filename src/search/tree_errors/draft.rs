//! Trees in the search's own terms: greedy growth, pruning, and the way back to the table.

use super::{
    data::{Data, TestId},
    fact::{Cost, Meter, cost},
    scan,
};
use crate::model::{Node, Tree};

/// The most sizes kept for a subtree. Pruning is optimal while no subtree has more that are of use.
const SIZES_KEPT: usize = 64;

/// A tree with its regret. Leaves hold positions in [`Data::classes`].
#[derive(Clone)]
pub struct Draft {
    pub tree: Tree<TestId, u32>,
    pub regret: u64,
}

/// What makes one tree better than another.
#[derive(Clone, Copy)]
pub enum Aim {
    /// Less regret, with at most these leaves.
    Accurate(u64),
    /// Fewer leaves, with at most this regret.
    Small(u64),
}

/// A way to prune a subtree, and for a test the ways taken on its two sides.
#[derive(Clone, Copy)]
struct Pruning {
    leaves: u64,
    regret: u64,
    sides: Option<(usize, usize)>,
}

impl Draft {
    pub fn cost(&self) -> Cost {
        cost(self.regret, self.tree.leaves())
    }

    /// The same tree in the table's terms.
    pub fn export(&self, data: &Data) -> Tree {
        Tree::grow(0, |at: usize| match self.tree.nodes()[at] {
            Node::Leaf(class) => Ok(data.classes[class as usize]),
            Node::Split { test, yes, no } => {
                let literal = data.literals[test as usize];
                Err(if literal.answer { (literal.test, yes, no) } else { (literal.test, no, yes) })
            }
        })
    }
}

/// A tree ready for pruning, with the best class and its regret at every node.
pub struct Grown {
    tree: Tree<TestId, ()>,
    as_leaves: Vec<(u32, u64)>,
}

impl Grown {
    /// Grows a tree top down. `expand` gets a node's points, its regret as a leaf and its state, and gives
    /// a test with the states of its sides, or `None` for a leaf.
    pub fn new<S>(
        data: &Data,
        root: S,
        mut expand: impl FnMut(&[u64], u64, S) -> Option<(TestId, S, S)>,
    ) -> Self {
        let mut as_leaves = Vec::new();
        let tree = Tree::grow((data.all(), root), |(set, state)| {
            let leaf = data.leaf(&set);
            as_leaves.push(leaf);
            let Some((test, first, second)) = expand(&set, leaf.1, state) else { return Ok(()) };
            let [yes, no] = data.sides(&set, test);
            Err((test, (yes, first), (no, second)))
        });
        Self { tree, as_leaves }
    }

    /// Grows to `depth` by Gini purity. After a stop the open nodes become leaves.
    pub fn greedily(data: &Data, depth: u32, meter: &mut Meter) -> Self {
        Self::new(data, depth, |set, regret, depth| {
            let below = depth.checked_sub(1).filter(|_| regret > 0)?;
            let (_, test) = scan::purities(data, set, meter).ok()?.into_iter().max()?;
            Some((test, below, below))
        })
    }

    /// The pruning with the least regret among those of at most `leaves` leaves, which is at least 1.
    pub fn most_accurate(&self, leaves: u64) -> Draft {
        let ways = self.prunings(leaves, u64::MAX);
        self.pruned(&ways, ways[0].len() - 1)
    }

    /// The smallest pruning within both limits.
    pub fn smallest(&self, leaves: u64, regret: u64) -> Option<Draft> {
        let ways = self.prunings(leaves, regret);
        (!ways[0].is_empty()).then(|| self.pruned(&ways, 0))
    }

    /// The best pruning for `aim`, unless it is worse than `old`.
    pub fn rival_of(&self, old: &Draft, aim: Aim) -> Option<Draft> {
        let size_first = |draft: &Draft| (draft.tree.leaves(), draft.regret);
        match aim {
            Aim::Accurate(leaves) => Some(self.most_accurate(leaves)).filter(|new| new.cost() <= old.cost()),
            Aim::Small(regret) => {
                self.smallest(old.tree.leaves(), regret).filter(|new| size_first(new) <= size_first(old))
            }
        }
    }

    /// For each node its prunings within the limits, by rising size and falling regret.
    fn prunings(&self, leaves: u64, regret: u64) -> Vec<Vec<Pruning>> {
        let mut ways: Vec<Vec<Pruning>> = vec![Vec::new(); self.as_leaves.len()];
        for (at, node) in self.tree.nodes().iter().enumerate().rev() {
            let mut all = vec![Pruning { leaves: 1, regret: self.as_leaves[at].1, sides: None }];
            if let Node::Split { yes, no, .. } = *node {
                for ((i, a), (j, b)) in
                    itertools::iproduct!(ways[yes].iter().enumerate(), ways[no].iter().enumerate())
                {
                    all.push(Pruning {
                        leaves: a.leaves + b.leaves,
                        regret: a.regret + b.regret,
                        sides: Some((i, j)),
                    });
                }
            }
            all.retain(|way| way.leaves <= leaves && way.regret <= regret);
            all.sort_unstable_by_key(|way| (way.leaves, way.regret));
            all.dedup_by(|next, kept| next.regret >= kept.regret);
            let kept = all.len().min(SIZES_KEPT);
            ways[at] = (0..kept).map(|i| all[i * (all.len() - 1) / (kept - 1).max(1)]).collect();
        }
        ways
    }

    fn pruned(&self, ways: &[Vec<Pruning>], way: usize) -> Draft {
        let tree = Tree::grow((0, way), |(at, way): (usize, usize)| {
            match (&self.tree.nodes()[at], ways[at][way].sides) {
                (&Node::Split { test, yes, no }, Some((i, j))) => Err((test, (yes, i), (no, j))),
                _ => Ok(self.as_leaves[at].0),
            }
        });
        Draft { tree, regret: ways[0][way].regret }
    }
}
