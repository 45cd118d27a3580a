//! DT-Min by refinement: fit a sample of inputs, and let SAT find an input on which the fit is wrong.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::run::Run;
use crate::{
    encode::{Model, miter::TreeMiter},
    model::{Decision, Result, Rng, Tree},
    problem::{
        Domain,
        evidence::{Step, TreeEvidence},
    },
    sat,
};

/// A domain of at most this many inputs is listed whole.
const SMALL_DOMAIN: usize = 1 << 12;
/// Random inputs tried in each round. Those on which the trees differ join the sample.
const PROBES: usize = 1 << 10;
/// The most disagreements added in a round.
const PER_ROUND: usize = 16;

type Input = Vec<u32>;

impl Run<'_> {
    pub(super) fn refine_sample(&mut self, domain: &Domain) -> Result<(u64, Option<Tree>)> {
        let sizes = domain.table.columns().iter().map(|column| column.values().len()).collect_vec();
        let mut rng = Rng::new(0);
        let mut random = || sizes.iter().map(|&size| rng.below(size) as u32).collect::<Input>();
        let mut sample: BTreeSet<Input> =
            match sizes.iter().try_fold(1usize, |all, &size| all.checked_mul(size)) {
                Some(..=SMALL_DOMAIN) => {
                    sizes.iter().map(|&size| 0..size as u32).multi_cartesian_product().collect()
                }
                _ => (0..PER_ROUND).map(|_| random()).collect(),
            };
        let (mut lower, mut proved) = (0, (Vec::new(), TreeEvidence::default()));
        let equivalent = loop {
            let inputs = sample.iter().cloned().collect_vec();
            let problem = domain.sample(&inputs)?;
            let (known, evidence) = self.solve_trees(&problem)?;
            let (bound, mut unused) = (
                problem.bounds(&known).0.unwrap_or(1),
                (inputs, TreeEvidence { trees: Vec::new(), ..evidence }),
            );
            if bound > lower {
                lower = bound;
                std::mem::swap(&mut proved, &mut unused);
            }
            unused.1.bounds.iter().for_each(|bound| self.discard(bound.1, "tree"));
            let Some(fit) = known
                .smallest(problem.limits)
                .filter(|fit| fit.leaves == lower && lower < domain.tree.leaves())
            else {
                break None;
            };

            let differs =
                |input: &Input| Domain::label(&fit.tree, input) != Domain::label(&domain.tree, input);
            let mut wrong = (0..PROBES).map(|_| random()).filter(differs).take(PER_ROUND).collect_vec();
            if wrong.is_empty() {
                let miter = TreeMiter::new(&domain.table, [&domain.tree, &fit.tree]);
                match sat::decide(&miter.cnf, self.solver.backend, &self.solver.control, None)? {
                    Decision::Satisfiable(model) => {
                        wrong.push(miter.decode(&Model::of(&model, miter.cnf.variables())))
                    }
                    Decision::Unsatisfiable => break Some(fit.tree.clone()),
                    Decision::Unknown => break None,
                }
            }
            sample.extend(across_boundaries(domain, &wrong[0]));
            sample.extend(wrong);
        };
        self.steps.push(Step::SmallerTree {
            inputs: proved.0,
            evidence: proved.1,
            equivalent: equivalent.clone(),
        });
        Ok((lower, equivalent))
    }
}

/// Inputs that differ from `input` in one column and have another label: each forces a test on its path.
fn across_boundaries(domain: &Domain, input: &Input) -> Vec<Input> {
    let mut path = Vec::new();
    let (_, &label) = domain.tree.descend(|&test| {
        path.push(test);
        test.cut.holds(input[test.column.index()])
    });
    let across = path.into_iter().filter_map(|test| {
        let (at, codes) = (test.column.index(), 0..domain.table.column(test.column).values().len() as u32);
        let others = codes.filter(|&code| test.cut.holds(code) != test.cut.holds(input[at]));
        let mut neighbour = input.clone();
        neighbour[at] = others.min_by_key(|code| code.abs_diff(input[at]))?;
        (Domain::label(&domain.tree, &neighbour) != label).then_some(neighbour)
    });
    across.collect()
}
