//! Formulas that are satisfiable exactly when two functions differ on some input.

use super::Model;
use crate::model::{Class, Cnf, ColumnKind, Cut, Graph, Lit, Node, Table, Test, Tree};

/// Adds a literal for each node that is true exactly when the input reaches it; returns the leaves'.
fn reached_leaves(tree: &Tree, passes: impl Fn(Test) -> Lit, cnf: &mut Cnf) -> Vec<(Lit, Class)> {
    let reached: Vec<Lit> = tree.nodes().iter().map(|_| cnf.fresh()).collect();
    cnf.add([reached[0]]);
    for (node, &here) in tree.nodes().iter().zip(&reached) {
        if let Node::Split { test, yes, no } = *node {
            define_and(reached[yes], &[here, passes(test)], cnf);
            define_and(reached[no], &[here, !passes(test)], cnf);
        }
    }
    tree.nodes().iter().zip(reached).filter_map(|(node, here)| Some((here, *node.label()?))).collect()
}

fn define_and(all: Lit, parts: &[Lit], cnf: &mut Cnf) {
    parts.iter().for_each(|&part| cnf.add([!all, part]));
    cnf.add(parts.iter().map(|&part| !part).chain([all]));
}

fn and(parts: &[Lit], cnf: &mut Cnf) -> Lit {
    let all = cnf.fresh();
    define_and(all, parts, cnf);
    all
}

/// Satisfiable when `tree` differs from ℓ-IsEdge. Its tests ask whether bit `block · n + vertex` is 1.
pub fn is_edge(graph: &Graph, ell: u32, tree: &Tree) -> Cnf {
    let n = graph.vertices() as u32;
    let bit = |block: u32, vertex: u32| Lit::positive(block * n + vertex);
    let mut cnf = Cnf::new(n * (ell + 1));
    let all_copies: Vec<Lit> =
        (0..n).map(|v| and(&(0..=ell).map(|block| bit(block, v)).collect::<Vec<_>>(), &mut cnf)).collect();
    let no_edge = graph.edges().iter().map(|&(u, v)| {
        let wanted = |w: u32| if w == u.0 || w == v.0 { all_copies[w as usize] } else { !bit(0, w) };
        !and(&(0..n).map(wanted).collect::<Vec<_>>(), &mut cnf)
    });
    let function_is_zero = and(&no_edge.collect::<Vec<_>>(), &mut cnf);
    let leaves = reached_leaves(tree, |test| Lit::new(test.column.0, !test.cut.holds(1)), &mut cnf);
    let no_one: Vec<Lit> = leaves.iter().filter(|leaf| leaf.1 == Class(1)).map(|leaf| !leaf.0).collect();
    let tree_is_zero = and(&no_one, &mut cnf);
    cnf.add([function_is_zero, tree_is_zero]);
    cnf.add([!function_is_zero, !tree_is_zero]);
    cnf
}

/// Two trees compared on every combination of the codes of a table's columns.
pub struct TreeMiter {
    /// Satisfiable when the trees differ.
    pub cnf: Cnf,
    /// For each column, "the code is at least `c`" for `c` from 1.
    at_least: Vec<Vec<Lit>>,
}

impl TreeMiter {
    /// Compares trees whose tests `domain` [allows](Table::allows). Its rows are not used.
    pub fn new(domain: &Table, trees: [&Tree; 2]) -> Self {
        let mut cnf = Cnf::default();
        let (mut at_least, mut is) = (Vec::new(), Vec::new());
        for column in domain.columns().iter() {
            let steps: Vec<Lit> = (1..column.values().len()).map(|_| cnf.fresh()).collect();
            steps.windows(2).for_each(|pair| cnf.add([!pair[1], pair[0]]));
            let codes =
                if column.kind() == ColumnKind::Numeric && steps.len() > 1 { 0 } else { steps.len() + 1 };
            let exactly = (0..codes).map(|code| {
                let ends = code
                    .checked_sub(1)
                    .map(|below| steps[below])
                    .into_iter()
                    .chain(steps.get(code).map(|&step| !step));
                and(&ends.collect::<Vec<_>>(), &mut cnf)
            });
            is.push(exactly.collect::<Vec<_>>());
            at_least.push(steps);
        }
        let passes = |test: Test| match test.cut {
            Cut::Below(limit) => !at_least[test.column.index()][limit as usize - 1],
            Cut::Is(code) => is[test.column.index()][code as usize],
        };
        let [first, second] = trees.map(|tree| reached_leaves(tree, passes, &mut cnf));
        let first_says: Vec<Lit> = domain.classes().iter().map(|_| cnf.fresh()).collect();
        first.into_iter().for_each(|(leaf, class)| cnf.add([!leaf, first_says[class.index()]]));
        second.into_iter().for_each(|(leaf, class)| cnf.add([!leaf, !first_says[class.index()]]));
        Self { cnf, at_least }
    }

    /// The input in a model, as a code for each column.
    pub fn decode(&self, model: &Model) -> Vec<u32> {
        self.at_least
            .iter()
            .map(|steps| steps.iter().filter(|&&step| model.holds(step)).count() as u32)
            .collect()
    }
}
