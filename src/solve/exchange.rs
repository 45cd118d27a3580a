//! The three problems as files for other solvers, and those solvers' models back as answers.

use crate::{
    encode::{self, Budget, Formula, Model, conjunction::Encoding, paths::Paths},
    model::{Cnf, Conjunction, Control, Decision, Error, Found, Graph, Lit, Result, Status, Tree, Vertex},
    problem::{Domain, ExplainProblem, Input, Job, Knowledge, Objective, Prover, Report, TreeProblem},
    sat::clausify,
    verify::clausal::check_model,
};

/// A problem as clauses.
#[derive(Clone, Debug, Default)]
pub struct Exported {
    /// The hard clauses.
    pub hard: Cnf,
    /// Literals that should be true, and the cost of each that is not. Empty for a formula with a bound.
    pub soft: Vec<(Lit, u64)>,
    /// What a model or its cost means.
    pub meaning: String,
}

/// Encodes `job` as MaxSAT if `weighted`, else as CNF that is satisfiable exactly when the job's bound
/// (`--max-leaves`, `--at-most` or `--mu`) can be met.
pub fn encode(job: &Job, input: &Input, weighted: bool, control: &Control) -> Result<Exported> {
    let mut exchange = Exchange { weighted, model: None, exported: Exported::default(), control };
    job.answer(input, &mut exchange)?;
    Ok(exchange.exported)
}

/// The answer in a model of what [`encode()`] gives for the same arguments, evaluated on the input.
/// A model proves no optimality, so the bounds are only those that counting gives.
pub fn decode(job: &Job, input: &Input, weighted: bool, model: &[Lit], control: &Control) -> Result<Report> {
    let mut report = job.answer(
        input,
        &mut Exchange { weighted, model: Some(model), exported: Exported::default(), control },
    )?;
    let (status, has_value) = match &mut report {
        Report::Tree(answer) => (&mut answer.outcome.status, answer.outcome.value.is_some()),
        Report::Cover(.., outcome) => (&mut outcome.status, outcome.value.is_some()),
        Report::Explain(answer) => (&mut answer.outcome.status, answer.outcome.value.is_some()),
        _ => return unsupported(),
    };
    if *status == Status::Limit && has_value {
        *status = Status::Feasible;
    }
    Ok(report)
}

/// A [`Prover`] whose witnesses come from outside.
struct Exchange<'a> {
    weighted: bool,
    model: Option<&'a [Lit]>,
    exported: Exported,
    control: &'a Control,
}

impl Exchange<'_> {
    /// Exports `formula`, whose cost may be at most `most`, and checks the model against that.
    fn export(
        &mut self,
        mut formula: Formula,
        (most, option): (Option<u64>, &str),
        meaning: String,
    ) -> Result<Option<Model>> {
        let mut soft = formula.objective.iter().map(|&(lit, weight)| (!lit, weight)).collect();
        if !self.weighted {
            let limit =
                most.ok_or_else(|| Error::invalid(format!("CNF needs a bound: give {option}, or --wcnf")))?;
            formula.budgets.push(Budget { terms: formula.objective.clone(), limit });
            soft = Vec::new();
        }
        self.exported = Exported { hard: clausify(&formula, self.control)?, soft, meaning };
        let check = |lits: &[Lit]| {
            check_model(&self.exported.hard, lits).map(|()| Model::of(lits, formula.cnf.variables()))
        };
        self.model.map(check).transpose()
    }
}

fn unsupported<T>() -> Result<T> {
    Err(Error::invalid("only the fewest leaves of a tree, a cover or a conjunction can be encoded"))
}

impl Prover for Exchange<'_> {
    fn trees(&mut self, problem: &TreeProblem) -> Result<Knowledge> {
        if problem.objective != Objective::Leaves || problem.frontier {
            return unsupported();
        }
        let too_large = |error| match error {
            Error::Interrupted if !self.control.stopped() => Error::TooLarge(
                "the whole tree encoding of this table is larger than the memory limit".into(),
            ),
            other => other,
        };
        let (paths, mut formula) =
            Paths::new(&problem.table, problem.limits.depth, problem.limits.errors, self.control)
                .map_err(too_large)?;
        paths.room_for_all_triples(self.control).map_err(too_large)?;
        paths.triples().for_each(|triple| paths.nest(triple, &mut formula.cnf));
        let most = problem.limits.leaves.map(|leaves| leaves - 1);
        let mut known = problem.obvious();
        if let Some(model) = self.export(
            formula,
            (most, "--max-leaves"),
            "a model is a tree; its cost is its leaves less one".into(),
        )? {
            known.add_tree(&problem.table, paths.decode(&model))?;
        }
        Ok(known)
    }

    fn cover(&mut self, graph: &Graph, at_most: Option<u64>) -> Result<Found<Vec<Vertex>>> {
        let formula = encode::cover::formula(graph);
        let model = self.export(
            formula.clone(),
            (at_most, "--at-most"),
            "a model is a vertex cover; its cost is its size".into(),
        )?;
        let model = model.unwrap_or_else(|| Model(vec![true; formula.cnf.variables() as usize]));
        Ok(Found { best: Some(encode::cover::decode(graph, &model)), bound: 0 })
    }

    fn conjunction(&mut self, problem: &ExplainProblem) -> Result<Found<Conjunction>> {
        let encoding = Encoding::new(&problem.table, problem.tolerance, self.control)?;
        let (mut formula, worst) = (encoding.formula.clone(), encoding.formula.worst_cost());
        if !self.weighted && problem.target > Some(worst) {
            formula.cnf.add([]);
        }
        let meaning = format!("a model is a conjunction; it covers {worst} units of weight less its cost");
        let model = self.export(
            formula,
            (problem.target.map(|target| worst.saturating_sub(target)), "--mu"),
            meaning,
        )?;
        Ok(Found { best: model.and_then(|model| encoding.decode(&model)), bound: u64::MAX })
    }

    fn smaller_tree(&mut self, _: &Domain) -> Result<(u64, Option<Tree>)> {
        unsupported()
    }

    fn decide(&mut self, _: &'static str, _: &Cnf) -> Result<Decision> {
        unsupported()
    }
}
