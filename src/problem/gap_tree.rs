//! The gap from vertex cover to decision trees.

use num_bigint::BigInt;
use num_traits::{One, Pow, Zero};
use serde::{Deserialize, Serialize};

use super::{Prover, TreeAnswer, TreeOptions, cover, tree};
use crate::{
    encode::miter,
    model::{Amount, Decision, Error, Graph, Outcome, Result, Status, Vertex},
    reductions::{IsEdge, TreeGap, xor},
};

/// An XOR with errors is solved exactly when it has at most this many bits.
const SMALL_XOR_BITS: usize = 12;

/// Which gap to certify.
#[derive(Clone, Debug, PartialEq, clap::Args, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GapTreeOptions {
    /// Yes instances have a cover of this size [default: both sides, at vc and vc - 1]
    #[arg(long)]
    pub k: Option<u64>,
    /// No instances need a cover of this size [default: K + 1]
    #[arg(long, value_name = "K'", requires = "k")]
    pub k_no: Option<u64>,
    /// The number of extra copies of each vertex [default: the least that opens the gap]
    #[arg(long, value_name = "L")]
    pub ell: Option<u64>,
    /// The error allowed under the hard distribution
    #[arg(long, value_name = "E", default_value = "0")]
    pub epsilon: Amount,
    /// Take the XOR of this many copies of the function
    #[arg(long, value_name = "R", default_value_t = 1)]
    pub xor: u32,
    /// The No bound must exceed the Yes bound by this factor
    #[arg(long, value_name = "A", default_value = "1")]
    pub factor: Amount,
}

impl Default for GapTreeOptions {
    fn default() -> Self {
        Self { k: None, k_no: None, ell: None, epsilon: Amount::default(), xor: 1, factor: Amount::new(1, 1) }
    }
}

impl GapTreeOptions {
    /// The gap at `k`, and the ℓ to use for it.
    pub fn gap_at(&self, graph: &Graph, k: u64) -> Result<(TreeGap, u64)> {
        let k_no = self.k_no.unwrap_or(k.saturating_add(1));
        let gap = TreeGap::new(graph, [k, k_no], &self.epsilon, self.xor, &self.factor)?;
        let ell = self.ell.map_or_else(|| gap.least_ell(), Ok)?;
        match IsEdge::new(graph, ell) {
            Err(Error::TooLarge(why)) => {
                Err(Error::TooLarge(format!("at ℓ = {ell}, {why}; give a smaller --ell, or raise --k-no")))
            }
            checked => checked.map(|_| (gap, ell)),
        }
    }
}

/// On which side of the gap a graph lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    /// It has a cover of size `k`.
    Yes,
    /// Every cover has at least size `k′`.
    No,
    /// Its minimum cover lies between the two.
    Neither,
    /// The run was stopped before that was known.
    Unknown,
}

/// What the lower bound on the tree's size rests on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Basis {
    /// Checked proofs and, for an XOR without error, the product rule.
    Certificate,
    /// Theorem 8, since the table is too large to solve.
    Theorem,
}

/// One side of the gap.
#[derive(Clone, Debug)]
pub struct GapSide {
    /// `k`, `k′` and the bounds.
    pub gap: TreeGap,
    /// The ℓ used.
    pub ell: u64,
    /// The side.
    pub verdict: Verdict,
    /// What `lower` rests on.
    pub basis: Basis,
    /// The tree problem that was solved: the whole one, or one copy without error.
    pub solved: TreeAnswer,
    /// The smallest tree for the whole problem has at least this many leaves.
    pub lower: BigInt,
    /// It has at most this many.
    pub upper: Option<BigInt>,
    /// On the Yes side, the leaves of Theorem 5's tree for one copy, once a miter shows it equal to ℓ-IsEdge.
    pub theorem_tree: Option<u64>,
}

impl GapSide {
    /// What is proved about the smallest tree.
    pub fn status(&self) -> Status {
        match self.solved.outcome.status {
            Status::Optimal if self.upper.as_ref() != Some(&self.lower) => Status::Feasible,
            status => status,
        }
    }

    /// Whether nothing was cut short.
    pub fn finished(&self) -> bool {
        let settled =
            self.verdict != Verdict::Unknown && (self.verdict == Verdict::Yes) == self.theorem_tree.is_some();
        settled && self.status() != Status::Limit
    }
}

/// The answer for a graph.
#[derive(Clone, Debug)]
pub struct GapTreeAnswer {
    /// The question.
    pub options: GapTreeOptions,
    /// The minimum cover.
    pub cover: Outcome<Vec<Vertex>>,
    /// The side at `k`; without `k`, the Yes side and the No side, once the cover is known.
    pub sides: Vec<GapSide>,
}

/// Solves or checks the gap for `graph`.
pub fn gap_tree(graph: &Graph, options: &GapTreeOptions, prover: &mut dyn Prover) -> Result<GapTreeAnswer> {
    // Refuse before the cover is searched for. The gap is widest at k = 0.
    IsEdge::new(graph, 0)?;
    options.gap_at(graph, options.k.unwrap_or(0))?;
    let cover = cover(graph, None, prover)?;
    let ks = match (options.k, cover.value) {
        (Some(k), _) => vec![k],
        (None, Some(size)) if cover.status == Status::Optimal => vec![size, size - 1],
        (None, _) => Vec::new(),
    };
    let mut sides: Vec<GapSide> = Vec::new();
    for k in ks {
        let (gap, ell) = options.gap_at(graph, k)?;
        let twin = sides.iter().find(|side| side.ell == ell).map(|side| side.solved.clone());
        sides.push(side(graph, options, &cover, (gap, ell), twin, prover)?);
    }
    Ok(GapTreeAnswer { options: options.clone(), cover, sides })
}

fn side(
    graph: &Graph,
    options: &GapTreeOptions,
    cover: &Outcome<Vec<Vertex>>,
    (gap, ell): (TreeGap, u64),
    solved: Option<TreeAnswer>,
    prover: &mut dyn Prover,
) -> Result<GapSide> {
    let function = IsEdge::new(graph, ell)?;
    let verdict = match (cover.lower.unwrap_or(0), cover.upper.unwrap_or(u64::MAX)) {
        (_, upper) if upper <= gap.k => Verdict::Yes,
        (lower, _) if lower >= gap.k_no => Verdict::No,
        (lower, upper) if lower > gap.k && upper < gap.k_no => Verdict::Neither,
        _ => Verdict::Unknown,
    };

    let exact = options.epsilon.fraction().is_zero();
    let whole = options.xor == 1 || !exact && function.bits() * options.xor as usize <= SMALL_XOR_BITS;
    let solved = solved.map(Ok).unwrap_or_else(|| {
        let table = xor::table(&function.hard_distribution()?, if whole { options.xor } else { 1 })?;
        tree(
            &table,
            &TreeOptions { epsilon: whole.then(|| options.epsilon.clone()), ..TreeOptions::default() },
            prover,
        )
    })?;
    // Theorem 6: without error, the optimum of an XOR is the product of the optima.
    let power = |leaves: u64| Pow::pow(BigInt::from(leaves), if whole { 1 } else { options.xor });
    let upper = solved.outcome.upper.map(power);
    let (basis, lower) = match verdict {
        _ if whole || exact => (Basis::Certificate, power(solved.outcome.lower.unwrap_or(1))),
        Verdict::No => (Basis::Theorem, gap.no_bound(ell).max(BigInt::one())),
        _ => (Basis::Theorem, BigInt::one()),
    };

    let mut theorem_tree = None;
    if let (Verdict::Yes, Some(vertices)) = (verdict, &cover.witness) {
        let tree = function.cover_tree(vertices);
        match prover.decide("miter", &miter::is_edge(graph, ell as u32, &tree))? {
            Decision::Unsatisfiable => theorem_tree = Some(tree.leaves()),
            Decision::Satisfiable(_) => {
                return Err(Error::Internal("Theorem 5's tree is not ℓ-IsEdge".into()));
            }
            Decision::Unknown => {}
        }
    }
    let against_yes = theorem_tree
        .is_some_and(|leaves| BigInt::from(leaves) > gap.yes_bound_of_one(ell) || lower > gap.yes_bound(ell));
    let against_no = verdict == Verdict::No && upper.as_ref().is_some_and(|upper| *upper < gap.no_bound(ell));
    if against_yes || against_no {
        return Err(Error::Internal("the tree's size contradicts the reduction's bound".into()));
    }
    Ok(GapSide { gap, ell, verdict, basis, solved, lower, upper, theorem_tree })
}
