//! Which tree engines run, in which order. Each adds to one body of knowledge until no question is open.

use super::{
    Engine,
    dropping::Dropping,
    run::{Run, logged},
};
use crate::{
    encode::critical::{Critical, Prices},
    model::{Control, Error, Result, Tree, TreeLimits, TreeSearch},
    problem::{
        Fact, Knowledge, Objective, TreeProblem,
        evidence::{ProofFile, TreeBound, TreeEvidence},
    },
    sat,
    search::{perfect_tree, tree_errors},
};

/// The searches rarely finish above this many leaves, so there the critical bound gets all the time it needs.
const BEYOND_SEARCH: u64 = 40;
/// On fewer rows than this, the search is done before a SAT solver has started.
const FEW_ROWS: usize = 20;
/// The most nodes, over all sizes, in the trees that rounding gives for a frontier.
const FRONTIER_NODES: u64 = 1 << 20;
/// Conflicts for the critical bound before it has to show that the table is beyond the searches.
const FIRST_LOOK: u64 = 2_000;
/// The searches for perfect trees and for trees with errors are about as fast at this depth.
const SHALLOW: u32 = 5;
/// A greedy tree that errs on at most one part in this many suggests that a perfect one fits the limits.
const NEARLY_PERFECT: u64 = 10;

struct Trees<'r, 'a> {
    run: &'r mut Run<'a>,
    problem: &'r TreeProblem,
    known: Knowledge,
    bounds: Vec<(TreeBound, ProofFile)>,
}

impl Run<'_> {
    pub(super) fn solve_trees(&mut self, problem: &TreeProblem) -> Result<(Knowledge, TreeEvidence)> {
        let engine = self.solver.engine;
        let mut trees = Trees { run: self, problem, known: problem.obvious(), bounds: Vec::new() };
        match trees
            .by_critical_features()
            .and_then(|()| if engine == Engine::Sat { trees.by_paths() } else { trees.by_search() })
        {
            Ok(()) | Err(Error::Interrupted) => {}
            Err(error) => return Err(error),
        }
        let witnesses = problem.witnesses(&trees.known).into_iter().map(|best| best.tree.clone()).collect();
        Ok((trees.known, TreeEvidence { trees: witnesses, bounds: trees.bounds }))
    }
}

impl Trees<'_, '_> {
    fn open(&self) -> Option<TreeLimits> {
        let (lower, upper) = self.problem.bounds(&self.known);
        self.run.solver.control.report(lower, upper);
        self.problem.open_question(&self.known)
    }

    fn add_trees(&mut self, trees: impl IntoIterator<Item = Tree>) -> Result<()> {
        trees.into_iter().try_for_each(|tree| self.known.add_tree(&self.problem.table, tree))
    }

    /// Keeps a proof if it shows anything.
    fn add_bound(&mut self, facts: impl IntoIterator<Item = Fact>, bound: TreeBound, file: ProofFile) {
        match facts.into_iter().map(|fact| self.known.add_fact(fact)).count() {
            0 => self.run.discard(file, "tree"),
            _ => self.bounds.push((bound, file)),
        }
    }

    /// The run's control; silent unless the engine's own objective is the problem's.
    fn control_for(&self, objective: Objective) -> Control {
        let control = self.run.solver.control.clone();
        if objective == self.problem.objective && !self.problem.frontier {
            control
        } else {
            control.with_watcher(|_| ())
        }
    }

    fn by_critical_features(&mut self) -> Result<()> {
        let (problem, solver) = (self.problem, self.run.solver);
        let (table, limits, control) = (&problem.table, problem.limits, &solver.control);
        // A shallow tree cannot have the leaves that this bound is good for.
        let few_leaves = limits.depth.is_some_and(|depth| depth <= SHALLOW) || table.rows() < FEW_ROWS;
        if self.open().is_none() || few_leaves && solver.engine != Engine::Sat {
            return Ok(());
        }
        let Some(critical) = Critical::new(table, control)? else { return Ok(()) };
        let neighbours = critical.pairs.iter().flatten().map(|pair| table.weights()[pair.1]);
        // One leaf saves the lightest neighbour, which makes the bound tight on gap tables.
        let Some(leaf) = neighbours.clone().min() else { return Ok(()) };
        if 2 * neighbours.count() < table.rows() && solver.engine != Engine::Sat {
            return Ok(());
        }
        let needs_prices = problem.frontier
            || limits.errors > 0 && (problem.objective == Objective::Leaves || limits.leaves.is_some());
        for prices in
            [needs_prices.then_some(Some(Prices { leaf, error: 1 })), Some(None)].into_iter().flatten()
        {
            if self.open().is_none_or(|question| prices.is_none() && needs_prices && question.errors > 0) {
                break;
            }
            let Some(relaxation) = critical.relax(prices, 200 * table.rows() + 10_000, control)? else {
                continue;
            };
            for conflicts in [Some(FIRST_LOOK), None] {
                let (file, stem) = self.run.next_proof("tree");
                let found = sat::critical_bound(
                    (table, &critical, &relaxation),
                    solver.backend,
                    conflicts,
                    control,
                    stem.as_deref(),
                )?;
                self.add_bound(
                    [Fact::critical(prices, found.cost)],
                    TreeBound::Critical { prices, cost: found.cost },
                    file,
                );
                self.add_rounded(found.tree)?;
                let leaves = found.cost / prices.map_or(1, |prices| prices.leaf);
                if found.solved || leaves < BEYOND_SEARCH || self.open().is_none() {
                    break;
                }
            }
        }
        Ok(())
    }

    /// Adds a tree with no avoidable error, cut down to each size that the problem may ask for.
    fn add_rounded(&mut self, tree: Option<Tree>) -> Result<()> {
        let (Some(tree), problem) = (tree, self.problem) else { return Ok(()) };
        let dropping = Dropping::new(&tree, &problem.table);
        let largest = problem.limits.leaves.unwrap_or(u64::MAX).min(tree.leaves());
        let wanted = if problem.objective == Objective::Leaves {
            dropping.size_within(problem.limits.errors)
        } else {
            largest
        };
        // A tree for every size takes quadratic memory, so a long frontier gets them at intervals.
        let step = (largest * largest).div_ceil(FRONTIER_NODES) as usize;
        let sizes = (1..=if problem.frontier { largest } else { 0 }).rev().step_by(step);
        for size in std::iter::once(wanted).chain(sizes) {
            self.add_trees([dropping.keep(size)])?;
            self.run.solver.control.proceed()?;
        }
        Ok(())
    }

    /// A first tree, for the engines that find theirs late.
    fn add_greedy(&mut self) -> Result<()> {
        if self.open().is_none() {
            return Ok(());
        }
        let TreeProblem { table, objective, limits, .. } = self.problem;
        let errors = if *objective == Objective::Leaves { limits.errors } else { 0 };
        self.add_trees([tree_errors::first_tree(
            table,
            TreeLimits { errors, ..*limits },
            &self.run.solver.control,
        )])
    }

    fn by_paths(&mut self) -> Result<()> {
        let (table, backend, control) =
            (&self.problem.table, self.run.solver.backend, self.control_for(Objective::Leaves));
        self.add_greedy()?;
        while let Some(question) = self.open() {
            let (file, stem) = self.run.next_proof("tree");
            let (tree, bound) = sat::smallest_tree(table, question, backend, &control, stem.as_deref())?;
            let sat::PathsBound { rows, triples, tests, refuted } = bound;
            self.add_trees(tree)?;
            self.add_bound(
                refuted.map(Fact::NoTree),
                TreeBound::Paths { rows, triples, depth: question.depth, errors: question.errors, tests },
                file,
            );
            if self.open() == Some(question) {
                break;
            }
        }
        Ok(())
    }

    fn by_search(&mut self) -> Result<()> {
        let TreeProblem { table, objective, limits, frontier, unavoidable, .. } = self.problem;
        let deep = limits.depth.is_none_or(|depth| depth >= SHALLOW);
        if *frontier || *objective == Objective::Errors && deep {
            self.add_greedy()?;
        }
        if *frontier && self.open().is_some() {
            self.with_errors(Objective::Errors, |control, proof| {
                tree_errors::frontier(table, limits.leaves, limits.depth, control, proof)
            })?;
        }
        let lightest = table.weights().iter().copied().min().unwrap_or(0);
        let may_be_perfect = match objective {
            Objective::Leaves => limits.errors <= *unavoidable || limits.errors < lightest,
            // Where the greedy tree errs a lot, refuting a perfect one would only delay the real search.
            Objective::Errors => {
                let avoidable = self.known.most_accurate(limits.leaves, limits.depth).errors - unavoidable;
                deep && avoidable <= table.total_weight() / NEARLY_PERFECT
                    && !self.known.refutes(TreeLimits { errors: *unavoidable, ..*limits })
            }
        };
        if may_be_perfect && self.problem.forced_rows().rows() > 0 && self.open().is_some() {
            self.without_errors()?;
        }
        if self.open().is_some() {
            let parts = |found: TreeSearch| (Vec::from_iter(found.best), found.refuted);
            self.with_errors(*objective, |control, proof| match objective {
                Objective::Leaves => tree_errors::fewest_leaves(table, *limits, control, proof).map(parts),
                Objective::Errors => {
                    tree_errors::fewest_errors(table, limits.leaves, limits.depth, control, proof).map(parts)
                }
            })?;
        }
        Ok(())
    }

    fn without_errors(&mut self) -> Result<()> {
        let (problem, control, (file, stem)) =
            (self.problem, self.control_for(Objective::Leaves), self.run.next_proof("tree"));
        let limits = TreeLimits { errors: 0, ..problem.limits };
        let found = logged(stem, "cores", |proof| {
            perfect_tree::fewest_leaves(problem.forced_rows(), limits, &control, proof)
        })?;
        self.add_trees(found.best)?;
        self.add_bound(problem.forced_facts(&found.refuted), TreeBound::Cores(found.refuted), file);
        // Stopped with a tree in hand, there is nothing for the search with errors to add.
        if self.problem.bounds(&self.known).1.is_some() && problem.objective == Objective::Leaves {
            control.proceed()
        } else {
            Ok(())
        }
    }

    fn with_errors(
        &mut self,
        objective: Objective,
        search: impl FnOnce(
            &Control,
            Option<&mut (dyn std::io::Write + Send)>,
        ) -> Result<(Vec<Tree>, Vec<TreeLimits>)>,
    ) -> Result<()> {
        let (control, (file, stem)) = (self.control_for(objective), self.run.next_proof("tree"));
        let (trees, refuted) = logged(stem, "steps", |proof| search(&control, proof))?;
        self.add_trees(trees)?;
        self.add_bound(refuted.clone().into_iter().map(Fact::NoTree), TreeBound::Errors(refuted), file);
        Ok(())
    }
}
