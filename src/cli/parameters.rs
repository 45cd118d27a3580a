//! `gapcert parameters`

use std::path::PathBuf;

use gapcert::{
    Result,
    formats::graph::{self, GraphOptions},
    model::{Amount, Control},
    problem::integer_json,
    reductions::{Approximation, Parameters},
};
use serde_json::json;

use super::{Exit, common::read, output, report::leaves};

#[derive(clap::Args)]
#[command(about = "From δ, δ′, d, ε, r and A to ℓ and the bounds (Prop. 7.8, Lemmas 7.7 and 10.2)", long_about = None, after_help = "\
Example:
  gapcert parameters instances/petersen.gr --k 5 --delta 0.01 --delta-prime 0.2")]
pub struct Args {
    /// A graph: PACE, DIMACS, an edge list or graph6
    #[arg(id = "file", value_name = "GRAPH")]
    graph: PathBuf,
    /// Yes instances have a cover of this size
    #[arg(long)]
    k: u64,
    /// δ′: No instances need a cover of (1 + δ′)k
    #[arg(long, value_name = "D'")]
    delta_prime: Amount,
    /// δ: the learner's trees are at most 1 + δ times the smallest
    #[arg(long, value_name = "D", default_value = "0")]
    delta: Amount,
    /// A: the same as a factor
    #[arg(long, value_name = "A", conflicts_with = "delta")]
    factor: Option<Amount>,
    /// ε: the learner's error
    #[arg(long, value_name = "E", default_value = "0")]
    epsilon: Amount,
    /// r: the number of copies in the XOR
    #[arg(long, value_name = "R", default_value_t = 1)]
    xor: u32,
    /// d: the bound on degrees [default: the graph's greatest]
    #[arg(long, value_name = "D")]
    degree: Option<u64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    read: GraphOptions,
}

impl Args {
    pub fn run(self) -> Result<Exit> {
        let control = Control::default();
        let file = graph::read(&read(&self.graph, &control)?, &self.read, &control)?;
        let factor = self.factor.unwrap_or(self.delta.plus_one());
        let approximation = Approximation {
            factor,
            epsilon: self.epsilon,
            copies: self.xor,
            delta_prime: self.delta_prime,
            degree: self.degree,
        };
        let Parameters { ell, gap } = approximation.parameters(&file.graph, self.k)?;
        let (yes, no, k, k_no) = (gap.yes_bound(ell), gap.no_bound(ell), gap.k, gap.k_no);
        output::print(if self.json {
            json!({"ell": ell, "k": k, "k_no": k_no, "yes_bound": integer_json(&yes), "no_bound": integer_json(&no), "gap_open": gap.is_open(ell)}).to_string()
        } else {
            format!(
                "Read {}.\nThe conditions hold, with ℓ = {ell}.\n  Yes bound  at most {} if a cover of {k} exists\n  No bound   at least {} if a cover needs {k_no}",
                file.describe(),
                leaves(yes),
                leaves(no)
            )
        })?;
        Ok(Exit::Finished)
    }
}
