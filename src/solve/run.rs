//! The [`Prover`] that searches, and records its evidence.

use std::{
    fs::{self, File},
    io::{BufWriter, Write},
    path::{Path, PathBuf},
};

use super::{Engine, Solver};
use crate::{
    formats::dimacs,
    model::{Cnf, Conjunction, Decision, Error, Found, Graph, Result, Tree, Vertex},
    problem::{
        Domain, ExplainProblem, Knowledge, Prover, TreeProblem,
        evidence::{Bound, Method, PROOF_EXTENSIONS, ProofFile, Step},
    },
    sat::{self, CoverTask},
    search::{self, cover::RivalTask},
};

pub(super) struct Run<'a> {
    pub solver: &'a Solver,
    /// Where proofs go, if any are wanted.
    folder: Option<&'a Path>,
    pub steps: Vec<Step>,
    files: u32,
}

impl<'a> Run<'a> {
    pub(super) fn new(solver: &'a Solver, folder: Option<&'a Path>) -> Self {
        Self { solver, folder, steps: Vec::new(), files: 0 }
    }

    /// The next proof's number, and its stem if proofs are wanted.
    pub(super) fn next_proof(&mut self, name: &str) -> (ProofFile, Option<PathBuf>) {
        self.files += 1;
        (ProofFile(self.files), self.folder.map(|folder| ProofFile(self.files).stem(folder, name)))
    }

    /// Removes the files of a proof that the answer does not rest on.
    pub(super) fn discard(&self, file: ProofFile, name: &str) {
        for (folder, extension) in itertools::iproduct!(self.folder, PROOF_EXTENSIONS) {
            _ = fs::remove_file(file.stem(folder, name).with_extension(extension));
        }
    }
}

/// Runs a search that streams its proof, if one is wanted, to `STEM.extension`.
pub(super) fn logged<T>(
    stem: Option<PathBuf>,
    extension: &str,
    search: impl FnOnce(Option<&mut (dyn Write + Send)>) -> Result<T>,
) -> Result<T> {
    let Some(path) = stem.map(|stem| stem.with_extension(extension)) else { return search(None) };
    let mut out = BufWriter::with_capacity(1 << 16, File::create(&path).map_err(Error::io(&path))?);
    let found = search(Some(&mut out))?;
    out.flush().map_err(Error::io(&path)).map(|()| found)
}

impl Prover for Run<'_> {
    fn trees(&mut self, problem: &TreeProblem) -> Result<Knowledge> {
        let (known, evidence) = self.solve_trees(problem)?;
        self.steps.push(Step::Trees(evidence));
        Ok(known)
    }

    fn smaller_tree(&mut self, domain: &Domain) -> Result<(u64, Option<Tree>)> {
        self.refine_sample(domain)
    }

    fn cover(&mut self, graph: &Graph, at_most: Option<u64>) -> Result<Found<Vec<Vertex>>> {
        let (&Solver { engine, backend, ref control }, (file, stem)) =
            (self.solver, self.next_proof("cover"));
        let (method, found) = if engine == Engine::Sat {
            (
                Method::Sat,
                sat::minimum_cover(
                    graph,
                    CoverTask { backend, at_most, proof: stem.as_deref(), ..CoverTask::default() },
                    control,
                )?,
            )
        } else {
            let by_sat = |kernel: &Graph, task: RivalTask, control: &_| {
                let RivalTask { known, conflicts, proof } = task;
                sat::minimum_cover(
                    kernel,
                    CoverTask { backend, known: Some(known), at_most: None, conflicts, proof },
                    control,
                )
            };
            let rival = (engine == Engine::Auto).then_some(&by_sat as search::cover::Rival);
            (Method::Search, search::cover::minimum_cover(graph, at_most, rival, control, self.folder)?)
        };
        let bound = (found.bound > 0).then_some(Bound { value: found.bound, method, file });
        self.steps.push(Step::Cover { cover: found.best.clone().unwrap_or_default(), bound });
        Ok(found)
    }

    fn conjunction(&mut self, problem: &ExplainProblem) -> Result<Found<Conjunction>> {
        let (&Solver { engine, backend, ref control }, (file, stem)) =
            (self.solver, self.next_proof("conjunction"));
        let &ExplainProblem { ref table, tolerance, target } = problem;
        let (method, found) = if engine == Engine::Sat {
            (Method::Sat, sat::best_conjunction(table, tolerance, target, backend, control, stem.as_deref()))
        } else {
            (
                Method::Search,
                logged(stem, "branches", |proof| {
                    search::conjunction::best_conjunction(table, tolerance, target, control, proof)
                }),
            )
        };
        let found = match found {
            Err(Error::Interrupted) => Found { best: None, bound: u64::MAX },
            found => found?,
        };
        let bound =
            (found.bound < problem.obvious_bound()).then_some(Bound { value: found.bound, method, file });
        if bound.is_none() {
            self.discard(file, "conjunction");
        }
        self.steps.push(Step::Conjunction { best: found.best.clone(), bound });
        Ok(found)
    }

    fn decide(&mut self, name: &'static str, cnf: &Cnf) -> Result<Decision> {
        let (file, stem) = self.next_proof(name);
        let create = |extension| {
            let path = stem.as_ref().map(|stem| stem.with_extension(extension));
            path.map(|path| File::create(&path).map_err(Error::io(&path))).transpose()
        };
        let decision = sat::decide(cnf, self.solver.backend, &self.solver.control, create("lrat")?)?;
        if decision != Decision::Unsatisfiable {
            self.discard(file, name);
        } else if let Some(mut out) = create("cnf")? {
            // For other checkers. Ours rebuilds the formula.
            dimacs::write_cnf(&mut out, cnf, &[])?;
        }
        self.steps.push(match &decision {
            Decision::Satisfiable(model) => {
                Step::Satisfiable(model.iter().filter(|lit| lit.is_pos()).map(|lit| lit.vidx32()).collect())
            }
            Decision::Unsatisfiable => Step::Unsatisfiable(file),
            Decision::Unknown => Step::Undecided,
        });
        Ok(decision)
    }
}
