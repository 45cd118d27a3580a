//! What a solver records so that a checker can follow it: witnesses, and where each bound is proved.
//! This is the stored format of `evidence.json`; see `docs/certificates.md`.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::{
    encode::{critical::Prices, paths::Triple},
    model::{Conjunction, Tree, TreeLimits, Vertex},
};

/// The version of the certificate format.
pub const VERSION: u64 = 1;
/// The file with the claim and the options.
pub const CLAIM_FILE: &str = "claim.json";
/// The file with the steps.
pub const EVIDENCE_FILE: &str = "evidence.json";
/// The stems of the copies of a job's inputs, in order.
pub const INPUT_STEMS: [&str; 2] = ["input", "table"];

/// The extensions of the files that hold proofs and their formulas.
pub const PROOF_EXTENSIONS: [&str; 8] = ["opb", "pbp", "cnf", "lrat", "cores", "steps", "branches", "proof"];

/// The number in the names of one proof's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ProofFile(pub u32);

impl ProofFile {
    /// The files' path without an extension, such as `FOLDER/tree-1`.
    pub fn stem(self, folder: &Path, name: &str) -> PathBuf {
        folder.join(format!("{name}-{}", self.0))
    }
}

/// The reply to one call of a [`Prover`](super::Prover).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[allow(missing_docs, reason = "the fields are those of the call")]
pub enum Step {
    Trees(TreeEvidence),
    SmallerTree {
        inputs: Vec<Vec<u32>>,
        evidence: TreeEvidence,
        equivalent: Option<Tree>,
    },
    Cover {
        cover: Vec<Vertex>,
        bound: Option<Bound>,
    },
    Conjunction {
        best: Option<Conjunction>,
        bound: Option<Bound>,
    },
    /// The true variables of a model, from 0.
    Satisfiable(Vec<u32>),
    /// An LRAT refutation.
    Unsatisfiable(ProofFile),
    Undecided,
}

/// A bound on a cover or a conjunction.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Bound {
    /// The bound.
    pub value: u64,
    /// Which kind of proof it has.
    pub method: Method,
    /// Where that is.
    pub file: ProofFile,
}

/// A kind of proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Method {
    /// VeriPB, on the problem's encoding.
    Sat,
    /// The search's own log.
    Search,
}

/// Trees, and bounds on all trees.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TreeEvidence {
    /// The witnesses.
    pub trees: Vec<Tree>,
    /// The bounds, each with its proof.
    pub bounds: Vec<(TreeBound, ProofFile)>,
}

/// A bound on all trees, with what a checker needs to rebuild its formula.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
#[allow(missing_docs, reason = "the fields are the encodings' arguments")]
pub enum TreeBound {
    /// The critical-feature relaxation costs at least `cost`.
    Critical { prices: Option<Prices>, cost: u64 },
    /// The path encoding of `rows` needs at least `tests` tests.
    Paths { rows: Vec<usize>, triples: Vec<Triple>, depth: Option<u32>, errors: u64, tests: u64 },
    /// Cores show that no perfect tree for the forced rows meets these limits.
    Cores(Vec<TreeLimits>),
    /// The search with errors shows that no tree meets these limits.
    Errors(Vec<TreeLimits>),
}
