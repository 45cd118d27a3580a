//! Picks and runs engines, and keeps their proofs.

mod certificate;
mod check;
mod dropping;
pub mod exchange;
pub mod measures;
mod minimize;
mod run;
pub mod sweep;
mod trees;

use std::path::Path;

use petgraph::visit::{IntoEdgeReferences, NodeIndexable};

use self::{certificate::Draft, run::Run};
use crate::{
    formats::Source,
    model::{Amount, Control, Csp, Error, Graph, NamedTree, Outcome, Result, Table, Vertex},
    problem::{
        self, ExplainAnswer, ExplainOptions, GapConjunctionAnswer, GapConjunctionOptions, GapTreeAnswer,
        GapTreeOptions, Input, Job, MinimizeAnswer, Prover, Report, TreeAnswer, TreeOptions,
    },
    sat::Backend,
    verify::Replay,
};

/// Bytes of input that are read whatever the limits.
const SMALL_INPUT: usize = 1 << 20;

/// Which engines may run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Engine {
    /// Whichever is faster on this input
    #[default]
    Auto,
    /// SAT alone; its proofs are VeriPB
    Sat,
    /// The specialised searches
    Search,
}

/// The way in to every job. The default uses all cores and has no time limit.
///
/// A run that is stopped, by a limit or from another thread, returns its best answer and both bounds:
///
/// ```
/// use gapcert::{Solver, model::Status, reductions::generate::regular_graph};
///
/// let solver = Solver::default();
/// let remote = solver.control.clone();
/// std::thread::spawn(move || remote.cancel());
/// let outcome = solver.cover(&regular_graph(2000, 5, 1)?, None)?;
/// assert_eq!(outcome.status, Status::Limit);
/// assert!(outcome.lower < outcome.upper);
/// # Ok::<(), gapcert::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Solver {
    /// Which engines may run.
    pub engine: Engine,
    /// The SAT solver.
    pub backend: Backend,
    /// Limits, threads, cancellation and progress.
    pub control: Control,
}

/// An answer, and whether its proofs were checked.
#[derive(Clone, Debug)]
pub struct Checked<T> {
    /// The answer.
    pub answer: T,
    /// False if no check was due, or the run was stopped before it ended.
    pub verified: bool,
}

impl Solver {
    /// The smallest decision tree for `table`, or the one that errs least.
    ///
    /// ```
    /// use gapcert::{Solver, formats::{Source, table}, problem::TreeOptions};
    ///
    /// let solver = Solver::default();
    /// let csv = Source::new("xor.csv", "a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n");
    /// let table = table::read(&csv, &Default::default(), &solver.control)?;
    /// assert_eq!(solver.tree(&table, &TreeOptions::default())?.outcome.value, Some(4));
    ///
    /// let one_error = TreeOptions { epsilon: "1/4".parse().ok(), ..TreeOptions::default() };
    /// assert_eq!(solver.tree(&table, &one_error)?.outcome.value, Some(3));
    /// # Ok::<(), gapcert::Error>(())
    /// ```
    pub fn tree(&self, table: &Table, options: &TreeOptions) -> Result<TreeAnswer> {
        problem::tree(table, options, &mut Run::new(self, None))
    }

    /// DT-Min: the smallest tree that agrees with `tree` on all inputs.
    ///
    /// ```
    /// use gapcert::{Solver, formats::{Source, tree_json}};
    ///
    /// let json = r#"{"nodes": [{"feature": "x", "op": "<=", "value": 1, "yes": 1, "no": 2},
    ///     {"label": "low"}, {"feature": "x", "op": "<=", "value": 2, "yes": 3, "no": 4},
    ///     {"label": "low"}, {"label": "high"}]}"#;
    /// let tree = tree_json::read(&Source::new("tree.json", json))?;
    /// assert_eq!(Solver::default().minimize(&tree)?.outcome.value, Some(2));
    /// # Ok::<(), gapcert::Error>(())
    /// ```
    pub fn minimize(&self, tree: &NamedTree) -> Result<MinimizeAnswer> {
        problem::minimize(tree, &mut Run::new(self, None))
    }

    /// DT-Dataset-Min: the smallest tree that agrees with `tree` on `table`, but for a share `epsilon`.
    ///
    /// ```
    /// use gapcert::{Solver, model::Vertex, reductions::{IsEdge, generate::named_graph}};
    ///
    /// let triangle = named_graph("cycle-3")?;
    /// let function = IsEdge::new(&triangle, 1)?;
    /// let rows = function.hard_distribution()?;
    /// let bloated = function.cover_tree(&[0, 1, 2].map(Vertex)).named(&rows);
    /// assert_eq!(Solver::default().minimize_on(&bloated, &rows, &Default::default())?.outcome.value, Some(11));
    /// # Ok::<(), gapcert::Error>(())
    /// ```
    pub fn minimize_on(&self, tree: &NamedTree, table: &Table, epsilon: &Amount) -> Result<MinimizeAnswer> {
        problem::minimize_on(tree, table, epsilon, &mut Run::new(self, None))
    }

    /// A minimum vertex cover; with `at_most`, only whether one that small exists.
    pub fn cover(&self, graph: &Graph, at_most: Option<u64>) -> Result<Outcome<Vec<Vertex>>> {
        problem::cover(graph, at_most, &mut Run::new(self, None))
    }

    /// A minimum vertex cover of any petgraph graph, in its own node ids.
    ///
    /// ```
    /// use petgraph::graphmap::UnGraphMap;
    ///
    /// let star = UnGraphMap::<_, ()>::from_edges([("a", "hub"), ("b", "hub"), ("c", "hub")]);
    /// assert_eq!(gapcert::Solver::default().cover_petgraph(&star)?.witness, Some(vec!["hub"]));
    /// # Ok::<(), gapcert::Error>(())
    /// ```
    pub fn cover_petgraph<G: IntoEdgeReferences + NodeIndexable>(
        &self,
        graph: G,
    ) -> Result<Outcome<Vec<G::NodeId>>> {
        let Outcome { status, value, lower, upper, witness } =
            self.cover(&Graph::from_petgraph(graph), None)?;
        let witness =
            witness.map(|cover| cover.iter().map(|vertex| graph.from_index(vertex.index())).collect());
        Ok(Outcome { status, value, lower, upper, witness })
    }

    /// The conjunction that best explains a label or a query.
    ///
    /// ```
    /// use gapcert::{Solver, formats::{Source, table}};
    ///
    /// let solver = Solver::default();
    /// let csv = Source::new("t.csv", "age,ill\n30,no\n50,yes\n60,yes\n70,no\n80,yes\n");
    /// let answer = solver.explain(&table::read(&csv, &Default::default(), &solver.control)?, &Default::default())?;
    /// let conjunction = answer.outcome.witness.unwrap();
    /// let tests: Vec<_> = conjunction.0.iter().map(|l| l.named(&answer.problem.table).to_string()).collect();
    /// assert_eq!(tests, ["age > 40", "age <= 65"]);
    /// # Ok::<(), gapcert::Error>(())
    /// ```
    pub fn explain(&self, table: &Table, options: &ExplainOptions) -> Result<ExplainAnswer> {
        problem::explain(table, options, &mut Run::new(self, None))
    }

    /// Certifies the tree gap for `graph`.
    ///
    /// ```
    /// use gapcert::{Solver, problem::{GapTreeOptions, Verdict}, reductions::generate::named_graph};
    ///
    /// let options = GapTreeOptions { k: Some(5), ..GapTreeOptions::default() };
    /// let checked = Solver::default().gap_tree(&named_graph("petersen")?, &options)?;
    /// let side = &checked.answer.sides[0];
    /// assert!(checked.verified);
    /// assert_eq!((side.verdict, side.gap.yes_bound(side.ell), &side.lower), (Verdict::No, 3170.into(), &3172.into()));
    /// # Ok::<(), gapcert::Error>(())
    /// ```
    pub fn gap_tree(&self, graph: &Graph, options: &GapTreeOptions) -> Result<Checked<GapTreeAnswer>> {
        self.prove(&Draft::temporary()?, true, |prover| problem::gap_tree(graph, options, prover))
    }

    /// Certifies the conjunction gap for `csp`.
    ///
    /// ```
    /// use gapcert::{Solver, model::Predicate, reductions::generate};
    ///
    /// let (planted, _) = generate::csp(Predicate::parse("or", 3, 2)?, 10, 750, true, 1)?;
    /// let answer = Solver::default().gap_conjunction(&planted, &Default::default())?.answer;
    /// assert_eq!((answer.explainable, answer.satisfiable, answer.mu_rows), (Some(true), Some(true), 32));
    /// # Ok::<(), gapcert::Error>(())
    /// ```
    pub fn gap_conjunction(
        &self,
        csp: &Csp,
        options: &GapConjunctionOptions,
    ) -> Result<Checked<GapConjunctionAnswer>> {
        self.prove(&Draft::temporary()?, true, |prover| problem::gap_conjunction(csp, options, prover))
    }

    /// Reads and answers any job, and writes its certificate to the folder `certificate`, whole or not at all.
    ///
    /// ```
    /// use gapcert::{Solver, formats::Source, problem::Job, verify::verify};
    ///
    /// let (solver, folder) = (Solver::default(), tempfile::tempdir()?);
    /// let job = Job::Cover { read: Default::default(), at_most: None };
    /// solver.run(&job, &[Source::new("triangle.gr", "p td 3 3\n1 2\n2 3\n1 3\n")], Some(folder.path()))?;
    /// assert_eq!(verify(folder.path(), None, &solver.control)?.report.optimum(), Some(2.into()));
    /// # Ok::<(), gapcert::Error>(())
    /// ```
    pub fn run(
        &self,
        job: &Job,
        sources: &[Source],
        certificate: Option<&Path>,
    ) -> Result<(Input, Checked<Report>)> {
        let draft =
            certificate.map(Draft::beside).or_else(|| job.is_gap().then(Draft::temporary)).transpose()?;
        // A small input is read in a moment, and then even a run with no time has bounds to give.
        let small = sources.iter().all(|source| source.bytes.len() <= SMALL_INPUT);
        let input =
            job.read(sources, &if small { self.control.unstoppable() } else { self.control.clone() })?;
        let Some(draft) = draft else {
            let answer = job.answer(&input, &mut Run::new(self, None))?;
            return Ok((input, Checked { answer, verified: false }));
        };
        let checked = self.prove(&draft, job.is_gap(), |prover| job.answer(&input, prover))?;
        if let Some(folder) = certificate {
            draft.keep(folder, job, sources, checked.answer.json(&input))?;
        }
        Ok((input, checked))
    }

    /// Runs `job` with proofs and, if `check`, once more on those proofs alone.
    fn prove<T>(
        &self,
        draft: &Draft,
        check: bool,
        job: impl Fn(&mut dyn Prover) -> Result<T>,
    ) -> Result<Checked<T>> {
        let mut run = Run::new(self, Some(draft.path()));
        let answer = job(&mut run)?;
        draft.write_evidence(&run.steps)?;
        if check && !self.control.stopped() {
            match Replay::run(run.steps, draft.path(), &self.control, job) {
                Ok(answer) => return Ok(Checked { answer, verified: true }),
                Err(Error::Interrupted) => {}
                Err(error) => return Err(Error::Internal(format!("a proof failed its check: {error}"))),
            }
        }
        Ok(Checked { answer, verified: false })
    }
}
