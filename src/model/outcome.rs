//! How a run ended.

/// What is proved about the answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// Nothing better exists.
    Optimal,
    /// The answer to a yes/no question is yes.
    Feasible,
    /// Nothing meets the requirements.
    Infeasible,
    /// A limit or a cancellation came first.
    Limit,
}

/// The answer to any of the three problems. Amounts are leaves, vertices, or units of weight.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Outcome<W> {
    /// What is proved.
    pub status: Status,
    /// The objective of `witness`.
    pub value: Option<u64>,
    /// The optimum is at least this.
    pub lower: Option<u64>,
    /// The optimum is at most this.
    pub upper: Option<u64>,
    /// The best answer found, evaluated on the input.
    pub witness: Option<W>,
}
