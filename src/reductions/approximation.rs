//! From a factor for trees to a factor for covers: Proposition 7.8, Lemmas 7.7 and 10.2.

use num_bigint::BigInt;
use num_traits::{One, Pow};

use super::TreeGap;
use crate::model::{Amount, Error, Fraction, Graph, Result, limits, show_fraction};

/// What a learner achieves, and the gap in cover size that it is to decide.
#[derive(Clone, Debug)]
pub struct Approximation {
    /// The learner's trees are at most this many times the smallest: `A`, or `1 + δ`.
    pub factor: Amount,
    /// Their error `ε`.
    pub epsilon: Amount,
    /// The number of copies `r` in the XOR.
    pub copies: u32,
    /// No instances need a cover of `(1 + δ′)k`.
    pub delta_prime: Amount,
    /// The bound `d` on degrees; by default the graph's greatest.
    pub degree: Option<u64>,
}

/// The reduction's parameters for one graph and one `k`.
#[derive(Clone, Debug)]
pub struct Parameters {
    /// The least ℓ that meets Proposition 7.8's condition.
    pub ell: u64,
    /// The gap between `k` and `⌈(1 + δ′)k⌉`, which that ℓ opens.
    pub gap: TreeGap,
}

/// The `r`-th root if it is a fraction, or else one that is above it by less than `2^-128`.
fn root_above(value: &Fraction, r: u32) -> Fraction {
    let below = value.denom() << 128u32;
    let power = (value * Pow::pow(&below, r)).to_integer();
    let root = power.nth_root(r);
    let exact = Pow::pow(&root, r) == power;
    Fraction::new(root + u8::from(!exact), below)
}

impl Approximation {
    /// The degree bound for `graph`.
    pub fn degree(&self, graph: &Graph) -> Result<u64> {
        let greatest = graph.without_isolated().0.neighbours().iter().map(Vec::len).max().unwrap_or(0) as u64;
        match self.degree {
            Some(d) if d < greatest => {
                Err(Error::invalid(format!("the graph has a vertex of degree {greatest}, above d = {d}")))
            }
            d => Ok(d.unwrap_or(greatest)),
        }
    }

    /// ℓ and the bounds. The error names the condition that fails.
    pub fn parameters(&self, graph: &Graph, k: u64) -> Result<Parameters> {
        let (m, n, d, r) = (graph.edges().len() as u64, graph.vertices(), self.degree(graph)?, self.copies);
        limits::require("copies", r, limits::XOR_COPIES)?;
        let k_no = k.saturating_add(self.delta_prime.ceil_of(k).max(1));
        let gap = TreeGap::new(graph, [k, k_no], &self.epsilon, r, &self.factor)?;
        if k == 0 || d.saturating_mul(k) < m {
            return Err(Error::invalid(format!(
                "Proposition 7.8 needs k >= 1 and m <= dk, with m = {m}, d = {d}, k = {k}; by Fact 4.1 no cover is that small"
            )));
        }
        let growth = root_above(self.factor.fraction(), r);
        let (delta, alpha) = (
            &growth - Fraction::one(),
            root_above(self.epsilon.fraction(), r) * BigInt::from(if r == 1 { 4 } else { 8 }),
        );
        let needed = (&delta + alpha) * BigInt::from(d) + delta;
        if *self.delta_prime.fraction() <= needed {
            let condition = if r == 1 {
                "Lemma 7.7 needs δ′ > (δ + 4ε)d + δ"
            } else {
                "Lemma 10.2 needs δ′ > (A^(1/r) - 1 + 8ε^(1/r))d + A^(1/r) - 1"
            };
            let million = BigInt::from(1_000_000);
            let needed = show_fraction(&((needed * &million).ceil() / million));
            return Err(Error::invalid(format!(
                "{condition}, which is {needed} at d = {d}, but δ′ = {}",
                self.delta_prime
            )));
        }
        let ell = (growth * BigInt::from(m) * BigInt::from(n)
            / ((self.delta_prime.fraction() - needed) * BigInt::from(k)))
        .floor();
        let ell = ell.to_integer().try_into().map_err(|_| Error::TooLarge(format!("ℓ would be {ell}")))?;
        Ok(Parameters { ell, gap })
    }
}
