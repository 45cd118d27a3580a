//! A [`Prover`] that searches for nothing: it checks recorded steps against the input.

use std::{fs::File, path::Path};

use super::{clausal, conjunction_search, cover_search, tree_cores, tree_errors, veripb::check_bound};
use crate::{
    encode::{self, conjunction::Encoding, critical::Critical, paths::Paths},
    model::{
        Cnf, Conjunction, Control, Decision, Error, Found, Graph, Lit, Result, Tree, TreeLimits, Vertex,
    },
    problem::{
        Domain, ExplainProblem, Fact, Knowledge, Prover, TreeProblem,
        evidence::{Bound, Method, Step, TreeBound, TreeEvidence},
    },
};

pub(crate) struct Replay<'a> {
    steps: std::vec::IntoIter<Step>,
    folder: &'a Path,
    control: &'a Control,
}

fn out_of_step<T>() -> Result<T> {
    Err(Error::rejected("the evidence is not for this job"))
}

fn open(stem: &Path, extension: &str) -> Result<File> {
    let path = stem.with_extension(extension);
    File::open(&path).map_err(|error| Error::rejected(format!("{}: {error}", path.display())))
}

impl<'a> Replay<'a> {
    /// Runs `job` on `steps`, whose proofs are in `folder`. It must use them all.
    pub(crate) fn run<T>(
        steps: Vec<Step>,
        folder: &'a Path,
        control: &'a Control,
        job: impl FnOnce(&mut dyn Prover) -> Result<T>,
    ) -> Result<T> {
        let mut replay = Self { steps: steps.into_iter(), folder, control };
        let answer = job(&mut replay)?;
        if replay.steps.next().is_some() { out_of_step() } else { Ok(answer) }
    }

    fn check_trees(&self, problem: &TreeProblem, evidence: TreeEvidence) -> Result<Knowledge> {
        let mut known = problem.obvious();
        evidence.trees.into_iter().try_for_each(|tree| known.add_tree(&problem.table, tree))?;
        for (bound, file) in evidence.bounds {
            let facts = self.check_tree_bound(problem, bound, &file.stem(self.folder, "tree"))?;
            facts.into_iter().for_each(|fact| known.add_fact(fact));
        }
        Ok(known)
    }

    fn check_tree_bound(&self, problem: &TreeProblem, bound: TreeBound, stem: &Path) -> Result<Vec<Fact>> {
        let (table, control) = (&problem.table, self.control);
        match bound {
            TreeBound::Critical { prices, cost } => {
                let critical = Critical::new(table, control)?;
                let relaxation = critical
                    .map(|critical| critical.relax(prices, usize::MAX, control))
                    .transpose()?
                    .flatten();
                let Some(relaxation) = relaxation else { return out_of_step() };
                check_bound(&relaxation.formula, cost, stem, control)?;
                Ok(vec![Fact::critical(prices, cost)])
            }
            TreeBound::Paths { rows, triples, depth, errors, tests } => {
                // A row listed twice would have its error counted twice.
                if !rows.is_sorted_by(|a, b| a < b) || rows.last().is_none_or(|&last| last >= table.rows()) {
                    return Err(Error::rejected("the rows listed are not distinct rows of the table"));
                }
                let sample = table.select(&rows);
                let (paths, mut formula) = Paths::new(&sample, depth, errors, control)?;
                for triple in triples {
                    if !paths.has(triple) {
                        return Err(Error::rejected("a triple listed is not three paths"));
                    }
                    paths.nest(triple, &mut formula.cnf);
                    formula.proceed(control)?;
                }
                check_bound(&formula, tests, stem, control)?;
                let leaves = (tests <= formula.worst_cost()).then_some(tests);
                Ok(vec![Fact::NoTree(TreeLimits { leaves, depth, errors })])
            }
            TreeBound::Cores(refuted) => {
                if problem.forced_rows().rows() == 0 {
                    return out_of_step();
                }
                tree_cores::check(problem.forced_rows(), &refuted, open(stem, "cores")?, control)?;
                Ok(problem.forced_facts(&refuted))
            }
            TreeBound::Errors(refuted) => {
                tree_errors::check(table, &refuted, open(stem, "steps")?, control)?;
                Ok(refuted.into_iter().map(Fact::NoTree).collect())
            }
        }
    }
}

impl Prover for Replay<'_> {
    fn trees(&mut self, problem: &TreeProblem) -> Result<Knowledge> {
        let Some(Step::Trees(evidence)) = self.steps.next() else { return out_of_step() };
        self.check_trees(problem, evidence)
    }

    fn smaller_tree(&mut self, domain: &Domain) -> Result<(u64, Option<Tree>)> {
        let Some(Step::SmallerTree { inputs, evidence, equivalent }) = self.steps.next() else {
            return out_of_step();
        };
        let problem = domain.sample(&inputs)?;
        Ok((problem.bounds(&self.check_trees(&problem, evidence)?).0.unwrap_or(1), equivalent))
    }

    fn cover(&mut self, graph: &Graph, _: Option<u64>) -> Result<Found<Vec<Vertex>>> {
        let Some(Step::Cover { cover, bound }) = self.steps.next() else { return out_of_step() };
        let by_sat = |graph: &Graph, bound, stem: &Path| {
            check_bound(&encode::cover::formula(graph), bound, stem, self.control)
        };
        match bound {
            Some(Bound { value, method: Method::Sat, file }) => {
                by_sat(graph, value, &file.stem(self.folder, "cover"))?
            }
            Some(Bound { value, method: Method::Search, .. }) => {
                let proved = cover_search::check(graph, self.folder, &by_sat, self.control)?;
                if proved < value {
                    return Err(Error::rejected(format!(
                        "the proof shows that a cover needs {proved} vertices, not {value}"
                    )));
                }
            }
            None => {}
        }
        Ok(Found { best: Some(cover), bound: bound.map_or(0, |bound| bound.value) })
    }

    fn conjunction(&mut self, problem: &ExplainProblem) -> Result<Found<Conjunction>> {
        let Some(Step::Conjunction { best, bound }) = self.steps.next() else { return out_of_step() };
        let Some(Bound { value, method, file }) = bound else { return Ok(Found { best, bound: u64::MAX }) };
        let (stem, ExplainProblem { table, tolerance, .. }) =
            (file.stem(self.folder, "conjunction"), problem);
        match method {
            Method::Sat => {
                let formula = Encoding::new(table, *tolerance, self.control)?.formula;
                check_bound(&formula, formula.worst_cost().saturating_sub(value), &stem, self.control)?;
            }
            Method::Search => {
                conjunction_search::check(table, *tolerance, value, open(&stem, "branches")?, self.control)?
            }
        }
        Ok(Found { best, bound: value })
    }

    fn decide(&mut self, name: &'static str, cnf: &Cnf) -> Result<Decision> {
        match self.steps.next() {
            Some(Step::Satisfiable(ones)) => {
                let model: Vec<Lit> = cnf
                    .used_variables()
                    .into_iter()
                    .map(|var| var.lit(ones.binary_search(&var.idx32()).is_err()))
                    .collect();
                clausal::check_model(cnf, &model).map(|()| Decision::Satisfiable(model))
            }
            Some(Step::Unsatisfiable(file)) => {
                clausal::check_lrat(cnf, open(&file.stem(self.folder, name), "lrat")?, self.control)
                    .map(|_| Decision::Unsatisfiable)
            }
            Some(Step::Undecided) => Ok(Decision::Unknown),
            _ => out_of_step(),
        }
    }
}
