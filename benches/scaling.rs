//! Times each library call at a usual size and at ten times that, to show how its cost grows.

use std::time::Instant;

use gapcert::{
    Result, Solver,
    formats::{Source, dimacs, draw, graph, table},
    model::{Graph, Predicate, Rng},
    problem::{ExplainOptions, GapTreeOptions, Job, Objective, TreeOptions, predict},
    reductions::{IsEdge, generate, sensitivity::PartialFunction},
    solve::exchange,
    verify::verify,
};
use itertools::Itertools;

/// Rows of 8 numbers, labelled by a hidden tree of 10 leaves.
fn hidden_tree_table(rows: usize) -> Source {
    let mut rng = Rng::new(1);
    let mut text = (0..8).map(|at| format!("x{at},")).join("") + "y\n";
    for _ in 0..rows {
        let x: [usize; 8] = std::array::from_fn(|_| rng.below(1_000_000));
        let above = |at: usize, percent: usize| x[at] > percent * 10_000;
        let label = match (above(0, 45), above(1, 60), above(2, 35)) {
            (true, true, _) => above(3, 50) && above(6, 20),
            (true, false, _) => above(4, 70),
            (false, _, true) => !above(5, 40) || above(7, 80),
            (false, _, false) => above(1, 25),
        };
        text += &format!("{},{}\n", x.iter().map(|value| format!("0.{value:06}")).join(","), u8::from(label));
    }
    Source::new("table.csv", text)
}

/// A sparse random graph, which the reductions solve.
fn sparse_graph(edges: usize) -> Result<Source> {
    let (mut rng, mut bytes) = (Rng::new(2), Vec::new());
    graph::write(
        &mut bytes,
        &Graph::new(edges, (0..edges).map(|_| (rng.below(edges) as u32, rng.below(edges) as u32))),
    )?;
    Ok(Source::new("graph.gr", bytes))
}

struct Timings(Vec<(String, f64)>);

impl Timings {
    fn of<T>(&mut self, name: &str, call: impl FnOnce() -> Result<T>) -> Result<T> {
        let (start, result) = (Instant::now(), call()?);
        self.0.push((name.into(), start.elapsed().as_secs_f64()));
        Ok(result)
    }

    fn certificate(&mut self, name: &str, solver: &Solver, job: &Job, source: Source) -> Result<()> {
        let folder = tempfile::tempdir()?;
        self.of(&format!("{name}: read, solve, certify"), || {
            solver.run(job, &[source], Some(folder.path()))
        })?;
        self.of(&format!("{name}: read, verify"), || verify(folder.path(), None, &solver.control)).map(drop)
    }
}

fn measure(scale: usize) -> Result<Timings> {
    let (mut time, solver) = (Timings(Vec::new()), Solver::default());
    let (control, source) = (&solver.control, hidden_tree_table(10_000 * scale));
    let rows = time.of("table, 10,000 rows: read", || table::read(&source, &Default::default(), control))?;
    let found = time.of("table: smallest tree", || solver.tree(&rows, &TreeOptions::default()))?;
    let shallow = TreeOptions { minimize: Objective::Errors, max_depth: Some(2), ..TreeOptions::default() };
    time.of("table: fewest errors at depth 2", || solver.tree(&rows, &shallow))?;
    time.of("table: explain", || solver.explain(&rows, &ExplainOptions::default()))?;
    let tree = found.outcome.witness.expect("the hidden tree fits").tree.named(&rows);
    time.of("table: predict", || predict(&tree, &rows))?;
    time.of("table: minimize the tree", || solver.minimize(&tree))?;
    time.certificate(
        "table",
        &solver,
        &Job::Tree { read: Default::default(), options: TreeOptions::default() },
        source,
    )?;

    let (source, job) =
        (sparse_graph(100_000 * scale)?, Job::Cover { read: Default::default(), at_most: None });
    let file =
        time.of("graph, 100,000 edges: read", || graph::read(&source, &Default::default(), control))?;
    time.of("graph: cover", || solver.cover(&file.graph, None))?;
    time.of("graph: encode", || {
        exchange::encode(&job, &gapcert::problem::Input::Graph(file), true, control)
    })?;
    time.certificate("graph", &solver, &job, source)?;

    // A gap table grows in both directions, so ten times the cells is √10 times ℓ.
    let (petersen, ell) = (generate::named_graph("petersen")?, (150.0 * (scale as f64).sqrt()) as u64);
    let options = GapTreeOptions { ell: Some(ell), ..GapTreeOptions::default() };
    let gap = time.of("tree gap, 7 million cells: both sides", || solver.gap_tree(&petersen, &options))?;
    let solved = &gap.answer.sides[0].solved;
    let tree = solved.outcome.witness.as_ref().expect("the gap was solved").tree.named(&solved.problem.table);
    time.of("tree gap: draw as text, DOT and SVG", || {
        Ok([draw::text, draw::dot, draw::svg].map(|draw| draw(&tree, None)))
    })?;
    let function = PartialFunction::new(&IsEdge::new(&petersen, ell)?.hard_distribution()?)?;
    time.of("tree gap: measure", || {
        solver.measure(&function, &gapcert::model::Tree::majority(function.table()))
    })?;

    let three_sat = || Predicate::parse("or", 3, 2);
    let (csp, _) = generate::csp(three_sat()?, 10, 750 * scale as u64, false, 3)?;
    time.of("conjunction gap, 750 constraints", || solver.gap_conjunction(&csp, &Default::default()))?;
    let (csp, mut bytes) =
        (generate::csp(three_sat()?, 50_000 * scale as u32, 100_000 * scale as u64, false, 4)?.0, Vec::new());
    dimacs::write_cnf(&mut bytes, &csp.arguments(), &[])?;
    let file = time.of("CNF, 100,000 clauses: read", || dimacs::read_cnf(&Source::new("f.cnf", bytes)))?;
    time.of("CNF: solve", || solver.decide(&file.cnf, None))?;
    Ok(time)
}

fn main() -> Result<()> {
    println!("{:<42}{:>10}{:>10}{:>8}", "call", "ms", "at 10x", "growth");
    for ((name, usual), (_, large)) in measure(1)?.0.into_iter().zip(measure(10)?.0) {
        println!("{name:<42}{:>10.1}{:>10.1}{:>8.1}", usual * 1e3, large * 1e3, large / usual);
    }
    Ok(())
}
