//! The Yes and No bounds on tree size (Theorem 5, Lemma 7.3, Theorem 8), and when they part.

use num_bigint::BigInt;
use num_traits::{One, Pow, Zero};

use crate::model::{Amount, Error, Fraction, Graph, Result, limits};

/// A gap between graphs with a cover of size `k` and those that need `k_no`.
#[derive(Clone, Debug)]
pub struct TreeGap {
    vertices: BigInt,
    edges: BigInt,
    /// On the Yes side, a cover of this size exists.
    pub k: u64,
    /// On the No side, every cover has at least this size.
    pub k_no: u64,
    epsilon: Amount,
    copies: u32,
    factor: Amount,
}

impl TreeGap {
    /// The gap of `factor` for the XOR of `copies` copies, at error `epsilon`.
    pub fn new(
        graph: &Graph,
        [k, k_no]: [u64; 2],
        epsilon: &Amount,
        copies: u32,
        factor: &Amount,
    ) -> Result<Self> {
        epsilon.share("--epsilon")?;
        limits::require("copies", copies, limits::XOR_COPIES)?;
        if k_no <= k {
            return Err(Error::invalid(format!("--k-no ({k_no}) must be above --k ({k})")));
        }
        if copies == 0 || *factor.fraction() < Fraction::one() {
            return Err(Error::invalid("--xor and --factor must be at least 1"));
        }
        let (vertices, edges) = (graph.vertices().into(), graph.edges().len().into());
        Ok(Self { vertices, edges, k, k_no, epsilon: epsilon.clone(), copies, factor: factor.clone() })
    }

    /// Theorem 5: `(ℓ+1)(k+m) + mn` leaves suffice for one copy, on all inputs.
    pub fn yes_bound_of_one(&self, ell: u64) -> BigInt {
        (BigInt::from(ell) + 1) * (&self.edges + self.k) + &self.edges * &self.vertices
    }

    /// On the Yes side, this many leaves suffice.
    pub fn yes_bound(&self, ell: u64) -> BigInt {
        Pow::pow(self.yes_bound_of_one(ell), self.copies)
    }

    /// The No bound at `ℓ = 0`; it grows as `(ℓ+1)^r`.
    fn no_rate(&self) -> Fraction {
        let lost = if self.copies == 1 { &self.edges * 4 } else { Pow::pow(&self.edges * 8, self.copies) };
        Fraction::from(Pow::pow(&self.edges + self.k_no, self.copies)) - self.epsilon.fraction() * lost
    }

    fn exact_no_bound(&self, ell: u64) -> Fraction {
        self.no_rate() * Pow::pow(BigInt::from(ell) + 1u8, self.copies)
    }

    /// Lemma 7.3 and Theorem 8: on the No side, a tree within the error has at least this many leaves.
    pub fn no_bound(&self, ell: u64) -> BigInt {
        self.exact_no_bound(ell).ceil().to_integer().max(BigInt::zero())
    }

    /// Whether the Yes bound, times the factor, is below the No bound.
    pub fn is_open(&self, ell: u64) -> bool {
        self.factor.fraction() * self.yes_bound(ell) < self.exact_no_bound(ell)
    }

    /// The least ℓ that opens the gap. The error says why none does.
    pub fn least_ell(&self) -> Result<u64> {
        if self.factor.fraction() * Pow::pow(&self.edges + self.k, self.copies) >= self.no_rate() {
            let Self { edges: m, k, k_no, epsilon, copies: r, factor, .. } = self;
            let (needs, cure) = match (r, factor.fraction().is_one()) {
                (1, true) => (
                    format!("4εm < k' - k, with ε = {epsilon}, m = {m}, k' - k = {}", k_no - k),
                    "lower --epsilon or raise --k-no",
                ),
                (1, false) => (
                    format!(
                        "A(k+m) < k' + (1-4ε)m, with A = {factor}, k = {k}, k' = {k_no}, m = {m}, ε = {epsilon}"
                    ),
                    "lower --factor or --epsilon, or raise --xor",
                ),
                _ => (
                    format!(
                        "A(k+m)^r < (k'+m)^r - ε(8m)^r, with A = {factor}, r = {r}, k = {k}, k' = {k_no}, m = {m}, ε = {epsilon}"
                    ),
                    "lower --factor or --epsilon, or change --xor",
                ),
            };
            return Err(Error::invalid(format!(
                "no ℓ opens the gap: that needs {needs}; {cure}, or give --ell"
            )));
        }
        if !self.is_open(u64::MAX) {
            return Err(Error::TooLarge(format!("the least ℓ that opens the gap is above {}", u64::MAX)));
        }
        Ok(crate::model::least(0..u64::MAX, |ell| self.is_open(ell)))
    }
}
