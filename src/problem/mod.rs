//! Each job from its input to its answer, written once for both the solver and the checker.
//!
//! A job asks a [`Prover`] for witnesses and bounds. The solver searches for them and records
//! [`evidence`]; the checker replays that evidence. Either way every witness is evaluated here, and
//! every status, bound and verdict is worked out here.

mod cover;
mod domain;
pub mod evidence;
mod explain;
mod gap_conjunction;
mod gap_tree;
mod job;
mod json;
mod knowledge;
mod minimize;
mod score;
mod tree;

pub use cover::cover;
pub use domain::Domain;
pub use explain::{ExplainAnswer, ExplainOptions, ExplainProblem, explain};
pub use gap_conjunction::{GapConjunctionAnswer, GapConjunctionOptions, gap_conjunction};
pub use gap_tree::{Basis, GapSide, GapTreeAnswer, GapTreeOptions, Verdict, gap_tree};
pub use job::{Input, Job, Report};
pub use json::{integer_json, json_text, weight_json};
pub use knowledge::{Fact, Knowledge, Scored};
pub use minimize::{MinimizeAnswer, minimize, minimize_on};
pub use score::{predict, score_cover, score_tree};
pub use tree::{FrontierPoint, Objective, TreeAnswer, TreeOptions, TreeProblem, tree};

use crate::model::{Cnf, Conjunction, Decision, Found, Graph, Result, Tree, Vertex};

/// A source of witnesses and proved bounds.
pub trait Prover {
    /// Trees, and facts about all trees, towards `problem`.
    fn trees(&mut self, problem: &TreeProblem) -> Result<Knowledge>;

    /// A lower bound on the leaves of a tree equivalent to the domain's own, and perhaps a smaller
    /// tree than that one which is believed equivalent.
    fn smaller_tree(&mut self, domain: &Domain) -> Result<(u64, Option<Tree>)>;

    /// A cover and a lower bound, at least good enough to say whether one of size `at_most` exists.
    fn cover(&mut self, graph: &Graph, at_most: Option<u64>) -> Result<Found<Vec<Vertex>>>;

    /// A conjunction and an upper bound.
    fn conjunction(&mut self, problem: &ExplainProblem) -> Result<Found<Conjunction>>;

    /// Whether `cnf` has a model. `name` says what it is.
    fn decide(&mut self, name: &'static str, cnf: &Cnf) -> Result<Decision>;
}
