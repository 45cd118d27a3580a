//! The smallest decision tree for a table.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Fact, Knowledge, Prover, Scored};
use crate::model::{Amount, Error, Outcome, Result, Status, Table, TreeLimits};

/// What a tree is to have few of.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Objective {
    /// The fewest leaves within the error allowed
    #[default]
    Leaves,
    /// The fewest errors within the limits, and then the fewest leaves
    Errors,
}

/// Which tree is wanted. The default is the smallest that makes no error.
#[derive(Clone, Debug, Default, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TreeOptions {
    /// What to minimise
    #[arg(long, value_enum, default_value_t, value_name = "WHAT")]
    pub minimize: Objective,
    /// Allow this share of the total weight to be misclassified
    #[arg(long, value_name = "E", conflicts_with = "max_errors")]
    pub epsilon: Option<Amount>,
    /// Allow this much weight (with no weights, this many rows) to be misclassified
    #[arg(long, value_name = "WEIGHT")]
    pub max_errors: Option<Amount>,
    /// Allow at most this many leaves
    #[arg(long, value_name = "S")]
    pub max_leaves: Option<u64>,
    /// Allow at most this many tests on a path
    #[arg(long, value_name = "D")]
    pub max_depth: Option<u32>,
    /// Also find the least error at each size
    #[arg(long)]
    pub frontier: bool,
}

/// A table with the limits and the objective, in the table's units.
#[derive(Clone, Debug)]
pub struct TreeProblem {
    /// The rows that weigh something.
    pub table: Table,
    /// What to minimise.
    pub objective: Objective,
    /// What the tree must stay within.
    pub limits: TreeLimits,
    /// Whether the least error at each size is wanted too.
    pub frontier: bool,
    /// The error that equal rows with different labels force on every tree.
    pub unavoidable: u64,
    /// The lines of two such rows.
    pub conflict: Option<[usize; 2]>,
    /// If there are such rows, those that a tree with no other error must get right.
    forced: Option<Table>,
}

/// The least error at one size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrontierPoint {
    /// The most leaves.
    pub leaves: u64,
    /// The error of the best tree found, in units.
    pub errors: u64,
    /// No tree of this size errs less than this.
    pub lower: u64,
}

/// The answer to a [`TreeProblem`].
#[derive(Clone, Debug)]
pub struct TreeAnswer {
    /// The question.
    pub problem: TreeProblem,
    /// The tree, and bounds on the objective.
    pub outcome: Outcome<Scored>,
    /// An entry for each size, if the frontier was asked for.
    pub frontier: Vec<FrontierPoint>,
}

/// Solves or checks the tree problem for `table`.
pub fn tree(table: &Table, options: &TreeOptions, prover: &mut dyn Prover) -> Result<TreeAnswer> {
    let problem = TreeProblem::new(table, options)?;
    let known = prover.trees(&problem)?;
    problem.conclude(&known)
}

impl TreeProblem {
    /// Validates the options and counts the errors that no tree avoids.
    pub fn new(table: &Table, options: &TreeOptions) -> Result<Self> {
        let table = table.weighed_rows()?;
        if options.max_leaves == Some(0) {
            return Err(Error::invalid("--max-leaves must be at least 1: every tree has a leaf"));
        }
        let total = table.total_weight();
        let errors = match (&options.epsilon, &options.max_errors, options.minimize) {
            (Some(_), Some(_), _) => return Err(Error::invalid("give --epsilon or --max-errors, not both")),
            (Some(share), None, _) => share.share("--epsilon").map(|_| share.floor_of(total))?,
            (None, Some(weight), _) => weight.floor_of(table.units_per_one()).min(total),
            (None, None, Objective::Leaves) => 0,
            (None, None, Objective::Errors) => total,
        };
        let limits = TreeLimits { leaves: options.max_leaves, depth: options.max_depth, errors };
        let mut problem = Self {
            table,
            objective: options.minimize,
            limits,
            frontier: options.frontier,
            unavoidable: 0,
            conflict: None,
            forced: None,
        };
        problem.count_conflicts();
        Ok(problem)
    }

    fn count_conflicts(&mut self) {
        let (table, first) = (&self.table, self.table.first_equal_rows());
        let labels = table.labels();
        let Some(row) = (0..table.rows()).find(|&row| labels[row] != labels[first[row]]) else { return };
        self.conflict = Some([first[row], row].map(|row| table.line(row)));
        let mut weights = FxHashMap::default();
        (0..table.rows())
            .for_each(|row| *weights.entry((first[row], labels[row])).or_insert(0) += table.weights()[row]);
        // For each group of equal rows: the weight of its heaviest class, and how many classes weigh that.
        let mut heaviest = vec![(0, 0); table.rows()];
        for (&(group, _), &weight) in &weights {
            let (most, ties) = heaviest[group];
            heaviest[group] =
                (most.max(weight), if weight > most { 1 } else { ties + usize::from(weight == most) });
        }
        self.unavoidable = table.total_weight() - heaviest.iter().map(|group| group.0).sum::<u64>();
        let forced =
            (0..table.rows()).filter(|&row| heaviest[first[row]] == (weights[&(first[row], labels[row])], 1));
        self.forced = Some(table.select(&forced.collect::<Vec<_>>()));
    }

    /// The rows that every tree with only the unavoidable errors gets right: each group of equal rows
    /// must get its heaviest class. No two of them conflict. There may be none.
    pub fn forced_rows(&self) -> &Table {
        self.forced.as_ref().unwrap_or(&self.table)
    }

    /// What it means for the whole table that no perfect tree for the forced rows meets `refuted`.
    pub fn forced_facts(&self, refuted: &[TreeLimits]) -> Vec<Fact> {
        refuted
            .iter()
            .map(|&limits| Fact::NoTree(TreeLimits { errors: self.unavoidable, ..limits }))
            .collect()
    }

    /// What is known before any search.
    pub fn obvious(&self) -> Knowledge {
        Knowledge::new(&self.table, self.unavoidable)
    }

    fn best<'k>(&self, known: &'k Knowledge) -> Option<&'k Scored> {
        match self.objective {
            Objective::Leaves => known.smallest(self.limits),
            Objective::Errors => Some(known.most_accurate(self.limits.leaves, self.limits.depth))
                .filter(|best| best.errors <= self.limits.errors),
        }
    }

    /// The most accurate known tree at each size, up to the one that no larger known tree beats.
    fn frontier_trees<'k>(&self, known: &'k Knowledge) -> impl Iterator<Item = (u64, &'k Scored)> {
        let (depth, last) =
            (self.limits.depth, known.most_accurate(self.limits.leaves, self.limits.depth).leaves);
        (1..=if self.frontier { last } else { 0 })
            .map(move |leaves| (leaves, known.most_accurate(Some(leaves), depth)))
    }

    /// The trees that the answer shows or counts on.
    pub fn witnesses<'k>(&self, known: &'k Knowledge) -> Vec<&'k Scored> {
        let sizes = self.frontier_trees(known).filter(|(leaves, best)| best.leaves == *leaves);
        sizes.map(|size| size.1).chain(self.best(known)).collect()
    }

    /// Limits that are neither met nor refuted yet, and must be for the answer to be final.
    pub fn open_question(&self, known: &Knowledge) -> Option<TreeLimits> {
        let TreeLimits { leaves, depth, errors } = self.limits;
        let fewer_errors = |leaves: Option<u64>, most: u64| {
            let (lower, upper) =
                (known.least_errors(leaves, depth), known.most_accurate(leaves, depth).errors.min(most + 1));
            (lower < upper).then(|| TreeLimits { leaves, depth, errors: lower.midpoint(upper - 1) })
        };
        let fewer_leaves = |errors: u64| {
            let leaves = self.best(known).map(|best| best.leaves - 1).or(leaves);
            Some(TreeLimits { leaves, depth, errors }).filter(|&limits| !known.refutes(limits))
        };
        let main = match self.objective {
            Objective::Leaves => fewer_leaves(errors),
            Objective::Errors => {
                fewer_errors(leaves, errors).or_else(|| fewer_leaves(self.best(known)?.errors))
            }
        };
        let sizes =
            self.frontier_trees(known).map(|size| Some(size.0)).chain(self.frontier.then_some(leaves));
        main.or_else(|| sizes.into_iter().find_map(|leaves| fewer_errors(leaves, self.table.total_weight())))
    }

    /// Bounds on the objective. There is no lower one if no tree of any size will do.
    pub fn bounds(&self, known: &Knowledge) -> (Option<u64>, Option<u64>) {
        let (TreeLimits { leaves, depth, errors }, best) = (self.limits, self.best(known));
        match self.objective {
            Objective::Leaves => (known.least_leaves(depth, errors), best.map(|best| best.leaves)),
            Objective::Errors => (Some(known.least_errors(leaves, depth)), best.map(|best| best.errors)),
        }
    }

    fn conclude(self, known: &Knowledge) -> Result<TreeAnswer> {
        let (witness, (lower, upper)) = (self.best(known).cloned(), self.bounds(known));
        if upper.is_some_and(|upper| lower.is_none_or(|lower| lower > upper)) {
            return Err(Error::Internal("a tree was found that a bound rules out".into()));
        }
        let status = match (self.open_question(known), &witness) {
            (Some(_), _) => Status::Limit,
            (None, Some(_)) => Status::Optimal,
            (None, None) => Status::Infeasible,
        };
        let point = |(leaves, best): (u64, &Scored)| FrontierPoint {
            leaves,
            errors: best.errors,
            lower: known.least_errors(Some(leaves), self.limits.depth),
        };
        let frontier = self.frontier_trees(known).map(point).collect();
        Ok(TreeAnswer {
            problem: self,
            outcome: Outcome { status, value: upper, lower, upper, witness },
            frontier,
        })
    }
}
