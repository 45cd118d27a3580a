//! What is known about the trees for one table: some that exist, and bounds on all.

use crate::{
    encode::critical::Prices,
    model::{Error, Result, Table, Tree, TreeLimits, least},
};

/// A tree with its measures on the table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Scored {
    /// The tree.
    pub tree: Tree,
    /// Its size.
    pub leaves: u64,
    /// Its depth.
    pub depth: u32,
    /// The weight that it misclassifies, in units.
    pub errors: u64,
}

impl Scored {
    /// Evaluates `tree` on `table`.
    pub fn new(tree: Tree, table: &Table) -> Self {
        Self { leaves: tree.leaves(), depth: tree.depth(), errors: tree.errors(table), tree }
    }

    /// Whether it is within `limits`.
    pub fn meets(&self, limits: TreeLimits) -> bool {
        TreeLimits { leaves: Some(self.leaves), depth: Some(self.depth), errors: self.errors }.within(limits)
    }
}

/// A proved statement about every tree.
#[derive(Clone, Copy, Debug)]
pub enum Fact {
    /// No tree meets these limits.
    NoTree(TreeLimits),
    /// `leaf · (leaves − 1) + error · errors` is at least this.
    Priced(Prices, u64),
}

impl Fact {
    /// What it means that the critical-feature relaxation costs at least `cost`.
    pub fn critical(prices: Option<Prices>, cost: u64) -> Self {
        prices.map_or(Self::NoTree(TreeLimits { leaves: Some(cost), depth: None, errors: 0 }), |prices| {
            Self::Priced(prices, cost)
        })
    }
}

/// Trees and facts, together with what counting alone shows.
#[derive(Clone, Debug)]
pub struct Knowledge {
    trees: Vec<Scored>,
    facts: Vec<Fact>,
    rows: u64,
    lightest_row: u64,
    /// Entry `i` is the weight outside the `i` heaviest classes.
    outside: Vec<u64>,
}

impl Knowledge {
    /// The best single leaf, and that equal rows with different labels cost `unavoidable` errors.
    pub fn new(table: &Table, unavoidable: u64) -> Self {
        let mut classes = table.class_weights();
        classes.sort_unstable();
        let outside: Vec<u64> = (0..=classes.len())
            .rev()
            .scan(table.total_weight(), |left, count| {
                Some(std::mem::replace(
                    left,
                    *left - count.checked_sub(1).map_or(0, |heaviest| classes[heaviest]),
                ))
            })
            .collect();
        let leaf = Scored { tree: Tree::majority(table), leaves: 1, depth: 0, errors: outside[1] };
        let floor = unavoidable
            .checked_sub(1)
            .map(|errors| Fact::NoTree(TreeLimits { leaves: None, depth: None, errors }));
        let lightest_row = table.weights().iter().copied().min().unwrap_or(0);
        Self {
            trees: vec![leaf],
            facts: floor.into_iter().collect(),
            rows: table.rows() as u64,
            lightest_row,
            outside,
        }
    }

    /// Evaluates `tree` on `table` and keeps it.
    pub fn add_tree(&mut self, table: &Table, tree: Tree) -> Result<()> {
        if !tree.fits(table) {
            return Err(Error::rejected(
                "a tree makes a test or gives a label that the table does not allow",
            ));
        }
        self.trees.push(Scored::new(tree, table));
        Ok(())
    }

    /// Takes `fact` as proved.
    pub fn add_fact(&mut self, fact: Fact) {
        self.facts.push(fact);
    }

    /// The smallest known tree within `limits`.
    pub fn smallest(&self, limits: TreeLimits) -> Option<&Scored> {
        self.trees.iter().filter(|tree| tree.meets(limits)).min_by_key(|tree| (tree.leaves, tree.errors))
    }

    /// The known tree with fewest errors, and then fewest leaves, among those with at least one leaf allowed.
    pub fn most_accurate(&self, leaves: Option<u64>, depth: Option<u32>) -> &Scored {
        let within =
            self.trees.iter().filter(|tree| tree.meets(TreeLimits { leaves, depth, errors: u64::MAX }));
        within.min_by_key(|tree| (tree.errors, tree.leaves)).unwrap_or(&self.trees[0])
    }

    /// Every tree within these limits errs by at least this; `u64::MAX` if it may have no leaf.
    pub fn least_errors(&self, leaves: Option<u64>, depth: Option<u32>) -> u64 {
        // No tree needs a leaf that no row reaches, nor more depth than it has tests.
        let fit = depth.and_then(|depth| 1u64.checked_shl(depth));
        let leaves = [leaves, fit].into_iter().flatten().fold(self.rows, u64::min);
        let Some(tests) = leaves.checked_sub(1) else { return u64::MAX };
        let depth = Some(depth.unwrap_or(u32::MAX).min(tests.try_into().unwrap_or(u32::MAX)));
        let by_fact = self.facts.iter().map(|fact| match *fact {
            Fact::NoTree(refuted)
                if (TreeLimits { leaves: Some(leaves), depth, errors: 0 }).within(refuted) =>
            {
                refuted.errors.saturating_add(1)
            }
            Fact::NoTree(_) => 0,
            Fact::Priced(prices, cost) => {
                cost.saturating_sub(prices.leaf.saturating_mul(tests)).div_ceil(prices.error)
            }
        });
        let errors = by_fact.fold(self.outside.get(leaves as usize).copied().unwrap_or(0), u64::max);
        if errors > 0 { errors.max(self.lightest_row) } else { 0 }
    }

    /// Whether no tree meets `limits`.
    pub fn refutes(&self, limits: TreeLimits) -> bool {
        limits.leaves == Some(0) || self.least_errors(limits.leaves, limits.depth) > limits.errors
    }

    /// Every tree within this depth and error has at least this many leaves; `None` if there is no such tree.
    pub fn least_leaves(&self, depth: Option<u32>, errors: u64) -> Option<u64> {
        let leaves = least(1..self.rows + 1, |leaves| self.least_errors(Some(leaves), depth) <= errors);
        (leaves <= self.rows).then_some(leaves)
    }
}
