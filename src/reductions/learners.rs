//! The reductions as algorithms that call any learner.

use num_bigint::BigInt;

use super::{Approximation, IsEdge, xor};
use crate::model::{Amount, Conjunction, Error, Fraction, Graph, Result, Rng, Table, Tree, least};

/// Draws rows of a table in proportion to their weights.
struct Sampler {
    totals: Vec<u64>,
    rng: Rng,
}

impl Sampler {
    fn new(table: &Table, seed: u64) -> Self {
        let totals = table.weights().iter().scan(0, |total, weight| {
            *total += weight;
            Some(*total)
        });
        Self { totals: totals.collect(), rng: Rng::new(seed) }
    }

    fn draw(&mut self, table: &Table, count: usize) -> Result<Table> {
        let whole =
            u128::from(*self.totals.last().ok_or_else(|| Error::invalid("there are no rows to draw"))?);
        let mut row = || {
            let point = ((u128::from(self.rng.bits()) * whole) >> 64) as u64;
            self.totals.partition_point(|&total| total <= point)
        };
        table.select(&(0..count).map(|_| row()).collect::<Vec<_>>()).with_weights(vec![1; count], 1)
    }
}

/// What a tree learner is given: queries to the target function, and samples of the hard distribution.
pub struct Access<'a> {
    function: IsEdge<'a>,
    support: &'a Table,
    sampler: Sampler,
}

impl Access<'_> {
    /// The number of input bits. A tree's column `i` is bit `i`.
    pub fn bits(&self) -> usize {
        self.support.columns().len()
    }

    /// The function's value on any `input` of [`Access::bits`] bits.
    pub fn query(&self, input: &[bool]) -> bool {
        input.chunks(self.function.bits()).fold(false, |parity, copy| parity ^ self.function.value(copy))
    }

    /// `count` labelled rows, drawn independently.
    pub fn sample(&mut self, count: usize) -> Result<Table> {
        self.sampler.draw(self.support, count)
    }
}

/// Theorems 4 and 7: whether `graph` has a cover of size `k` (true) or needs `(1 + δ′)k` (false).
///
/// A true answer always rules out the second. A false answer rules out the first if `learner` keeps
/// to the factor and error of `approximation`.
pub fn decide_gap_cover(
    graph: &Graph,
    k: u64,
    approximation: &Approximation,
    seed: u64,
    learner: impl FnOnce(&mut Access) -> Result<Tree>,
) -> Result<bool> {
    let edges = graph.edges().len() as u64;
    if edges == 0 || approximation.degree(graph)?.saturating_mul(k) < edges {
        return Ok(edges == 0);
    }
    let parameters = approximation.parameters(graph, k)?;
    let function = IsEdge::new(graph, parameters.ell)?;
    let support = xor::table(&function.hard_distribution()?, approximation.copies)?;
    let tree = learner(&mut Access { function, support: &support, sampler: Sampler::new(&support, seed) })?;
    if !tree.fits(&support) {
        return Err(Error::invalid("the learner's tree tests a bit or gives a label that does not exist"));
    }
    let small = Fraction::from(BigInt::from(tree.leaves()))
        <= approximation.factor.fraction() * parameters.gap.yes_bound(parameters.ell);
    Ok(small && tree.errors(&support) <= approximation.epsilon.floor_of(support.total_weight()))
}

/// The distinguisher L′ (Theorem 7 of Durgin and Juba): gives `learner` that many `samples` of `table`, and says
/// "explainable" if its conjunction has coverage at least `threshold` and error below 1/4 on the whole table.
pub fn distinguish(
    table: &Table,
    threshold: &Amount,
    samples: usize,
    seed: u64,
    learner: impl FnOnce(&Table) -> Result<Option<Conjunction>>,
) -> Result<bool> {
    let conjunction = learner(&Sampler::new(table, seed).draw(table, samples)?)?;
    Ok(conjunction.map(|conjunction| conjunction.coverage(table)).is_some_and(|coverage| {
        let covered = coverage.positive + coverage.negative;
        covered >= threshold.ceil_of(table.total_weight()) && 4 * coverage.negative < covered
    }))
}

/// Theorem 12, one way: abduction at (`mu`, `epsilon`) from a positive-reliable learner, which is run at `εμ/2`.
///
/// If an error-free conjunction has coverage `mu`, the result has coverage at least `(1 - ε/2)μ` and
/// error at most `epsilon`. `None` is the always-false rule.
pub fn abduce_from_reliable(
    table: &Table,
    mu: &Amount,
    epsilon: &Amount,
    reliable: impl FnOnce(&Table, &Amount) -> Result<Option<Conjunction>>,
) -> Result<Option<Conjunction>> {
    reliable(table, &mu.times(epsilon).times(&Amount::new(1, 2)))
}

/// Theorem 12, the other way: positive-reliable learning at `epsilon` by bisection on μ.
///
/// `abduce(table, mu, epsilon)` is run at `ε/2`, and returns `None` if it finds no explanation. The result has false
/// positives at most `epsilon`, and misses at most `epsilon` more than the best error-free conjunction.
pub fn reliable_from_abduction(
    table: &Table,
    epsilon: &Amount,
    mut abduce: impl FnMut(&Table, &Amount, &Amount) -> Result<Option<Conjunction>>,
) -> Result<Option<Conjunction>> {
    let (total, half) = (table.total_weight(), epsilon.times(&Amount::new(1, 2)));
    let mut best = Ok(None);
    least(1..total + 1, |covered| {
        let found = if best.is_ok() { abduce(table, &Amount::new(covered, total), &half) } else { Ok(None) };
        let failed = !matches!(found, Ok(Some(_)));
        if !matches!(found, Ok(None)) {
            best = found;
        }
        failed
    });
    best
}
