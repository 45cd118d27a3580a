//! A gap over many sizes or seeds, to see where it opens.

use super::{Checked, Solver};
use crate::{
    model::{Graph, Predicate, Result},
    problem::{GapConjunctionAnswer, GapConjunctionOptions, GapSide, GapTreeOptions},
    reductions::generate,
};

/// One run of a conjunction sweep.
#[derive(Clone, Debug)]
pub struct ConjunctionRun {
    /// The number of constraints.
    pub constraints: u64,
    /// The seed of both the CSP and algorithm A′.
    pub seed: u64,
    /// Whether the CSP was planted, not random.
    pub planted: bool,
    /// The certified gap.
    pub checked: Checked<GapConjunctionAnswer>,
}

impl Solver {
    /// The tree gap at `k`, certified at each of `ells` in turn until the run is stopped.
    pub fn sweep_tree<'a>(
        &'a self,
        graph: &'a Graph,
        (k, options): (u64, &'a GapTreeOptions),
        ells: impl IntoIterator<Item = u64> + 'a,
    ) -> impl Iterator<Item = Result<Checked<GapSide>>> + 'a {
        ells.into_iter().take_while(|_| !self.control.stopped()).map(move |ell| {
            let Checked { mut answer, verified } =
                self.gap_tree(graph, &GapTreeOptions { k: Some(k), ell: Some(ell), ..options.clone() })?;
            Ok(Checked { answer: answer.sides.remove(0), verified })
        })
    }

    /// The conjunction gap for a planted and a random CSP of each size, with `seeds` seeds from the
    /// options' own, until the run is stopped.
    pub fn sweep_conjunction<'a>(
        &'a self,
        (predicate, variables): (&'a Predicate, u32),
        sizes: impl IntoIterator<Item = u64> + 'a,
        seeds: u64,
        options: &'a GapConjunctionOptions,
    ) -> impl Iterator<Item = Result<ConjunctionRun>> + 'a {
        let runs = itertools::iproduct!(sizes, 0..seeds, [true, false]);
        runs.take_while(|_| !self.control.stopped()).map(move |(constraints, offset, planted)| {
            let seed = options.seed.wrapping_add(offset);
            crate::model::limits::require("constraints", constraints, crate::model::limits::CONSTRAINTS)?;
            let (csp, _) = generate::csp(predicate.clone(), variables, constraints, planted, seed)?;
            let checked = self.gap_conjunction(&csp, &GapConjunctionOptions { seed, ..options.clone() })?;
            Ok(ConjunctionRun { constraints, seed, planted, checked })
        })
    }
}
