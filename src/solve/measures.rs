//! Certificate complexity, which is a minimum hitting set, and the lemmas that rest on it.

use itertools::Itertools;

use super::Solver;
use crate::{
    encode::Formula,
    model::{Class, Cnf, ColumnId, Cut, Error, Fraction, Lit, Node, Result, Test, Tree},
    reductions::sensitivity::PartialFunction,
    sat::{self, Task},
};

/// The measures of a function at its 1-inputs, each restricted to the leaf of a tree that it reaches.
#[derive(Clone, Debug)]
pub struct Measures {
    /// For each 1-input, in order.
    pub inputs: Vec<InputMeasures>,
    /// `Sens(f)`, without any restriction.
    pub sensitivity: usize,
    /// Lemma 5.2: `size(T) + Σ Cert(f_π(x), x)` bounds the smallest tree. For a single leaf, this is Claim 5.1.
    pub patch_up_bound: u64,
    /// Lemma 6.2: the tree errs at least this much under the hard distribution.
    /// `None` unless every 1-input has a sensitive neighbour.
    pub error_bound: Option<Fraction>,
    /// The tree, made right by testing each 1-input's certificate at its leaf.
    pub patched: Tree,
}

/// The measures at one 1-input `x`.
#[derive(Clone, Debug)]
pub struct InputMeasures {
    /// Its row in the function's table.
    pub row: usize,
    /// `#Sens(f_π(x), x)`.
    pub sensitivity: usize,
    /// A smallest certificate: `Cert(f_π(x), x)` is its length.
    pub certificate: Vec<ColumnId>,
}

impl Solver {
    /// The fewest columns of `row` that force its label among the rows that `within` accepts.
    pub fn certificate(
        &self,
        function: &PartialFunction,
        row: usize,
        within: impl Fn(usize) -> bool,
    ) -> Result<Vec<ColumnId>> {
        let table = function.table();
        let differing = |other: usize| {
            table.columns().iter().positions(move |column| column.code(other) != column.code(row))
        };
        // A sensitive bit is in every certificate, and on gap tables those bits settle all the rows.
        let sensitive = function.sensitive_neighbours(row).into_iter().filter(|&other| within(other));
        let mut certificate = sensitive.flat_map(differing).collect_vec();
        let mut rivals = crate::model::rows_where(table.rows(), |other| {
            within(other) && table.labels()[other] != table.labels()[row]
        });
        for column in certificate.iter().map(|&at| &table.columns()[at]) {
            rivals.intersect_with(&column.passing(Cut::Is(column.code(row))));
        }
        if !rivals.is_clear() {
            let mut formula = Formula::from(Cnf::new(table.columns().len() as u32));
            rivals
                .ones()
                .for_each(|other| formula.cnf.add(differing(other).map(|at| Lit::positive(at as u32))));
            formula.objective = (0..formula.cnf.variables()).map(|at| (Lit::positive(at), 1)).collect();
            let found = sat::minimise(
                &formula,
                Task { backend: self.backend, ..Task::default() },
                &self.control,
                &mut |_, _| {},
            )?;
            let best = found
                .best
                .filter(|model| model.weight(&formula.objective) == found.bound)
                .ok_or(Error::Interrupted)?;
            certificate.extend(best.0.iter().positions(|&chosen| chosen));
        }
        Ok(certificate.into_iter().sorted().map(|at| ColumnId(at as u32)).collect())
    }

    /// Measures `function` under `tree`, and patches the tree up. With a single leaf, nothing is restricted.
    ///
    /// ```
    /// use gapcert::{Solver, model::{Class, Tree}, reductions::{IsEdge, generate, sensitivity::PartialFunction}};
    ///
    /// let graph = generate::named_graph("cycle-3")?;
    /// let function = PartialFunction::new(&IsEdge::new(&graph, 2)?.hard_distribution()?)?;
    /// let measures = Solver::default().measure(&function, &Tree::leaf(Class(0)))?;
    /// assert!(measures.inputs.iter().all(|x| x.sensitivity == 6 && x.certificate.len() == 6));
    /// assert_eq!(measures.patched.errors(function.table()), 0);
    /// # Ok::<(), gapcert::Error>(())
    /// ```
    pub fn measure(&self, function: &PartialFunction, tree: &Tree) -> Result<Measures> {
        let (reached, mut all_sensitive, mut inputs) = (tree.route(function.table()), true, Vec::new());
        for row in function.one_inputs() {
            self.control.proceed()?;
            let (same_leaf, neighbours) =
                (|other: usize| reached[other] == reached[row], function.sensitive_neighbours(row));
            all_sensitive &= !neighbours.is_empty();
            let sensitivity = neighbours.into_iter().filter(|&other| same_leaf(other)).count();
            inputs.push(InputMeasures {
                row,
                sensitivity,
                certificate: self.certificate(function, row, same_leaf)?,
            });
        }
        let (sensitivity, left) =
            (function.sensitivity(), inputs.iter().map(|input| input.sensitivity).sum::<usize>());
        Ok(Measures {
            sensitivity,
            patch_up_bound: tree.leaves()
                + inputs.iter().map(|input| input.certificate.len() as u64).sum::<u64>(),
            error_bound: (all_sensitive && sensitivity > 0)
                .then(|| Fraction::new(left.into(), (2 * inputs.len() * sensitivity).into())),
            patched: patch_up(function, tree, &inputs),
            inputs,
        })
    }
}

/// Below each leaf, follows the certificate of the first 1-input that is still among 0-inputs.
fn patch_up(function: &PartialFunction, tree: &Tree, inputs: &[InputMeasures]) -> Tree {
    let table = function.table();
    Tree::grow((0, (0..table.rows()).collect_vec()), |(at, rows): (usize, Vec<usize>)| {
        let (test, yes, no) = match tree.nodes()[at] {
            Node::Split { test, yes, no } => (test, yes, no),
            Node::Leaf(_) => {
                let Some(&row) = rows.iter().find(|&&row| table.labels()[row] == Class(1)) else {
                    return Ok(Class(0));
                };
                let Some(&rival) = rows.iter().find(|&&row| table.labels()[row] == Class(0)) else {
                    return Ok(Class(1));
                };
                let certificate = &inputs[inputs.partition_point(|input| input.row < row)].certificate;
                let column = certificate
                    .iter()
                    .find(|&&id| table.column(id).code(row) != table.column(id).code(rival));
                (
                    Test {
                        column: *column.expect("a certificate tells its row from every rival"),
                        cut: Cut::Is(1),
                    },
                    at,
                    at,
                )
            }
        };
        let (passing, failing) = rows.into_iter().partition(|&row| table.answer(test, row));
        Err((test, (yes, passing), (no, failing)))
    })
}
