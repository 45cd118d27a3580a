//! Reports as JSON: what `--json` prints and a certificate claims.

use num_bigint::BigInt;
use serde_json::{Value as Json, json};

use super::{ExplainAnswer, GapSide, GapTreeAnswer, Input, Objective, Report, TreeAnswer};
use crate::{
    formats::{graph::GraphFile, tree_json},
    model::{Decision, Lit, Number, Outcome, Table, Vertex, show_fraction, whole_model},
};

/// A number if a double holds it exactly, else a string.
pub fn integer_json(integer: &BigInt) -> Json {
    u64::try_from(integer)
        .ok()
        .filter(|&small| small <= 1 << 53)
        .map_or_else(|| integer.to_string().into(), Json::from)
}

/// `units` of the table's weight: a number if a double prints as exactly that, else a string such as `1/3`.
pub fn weight_json(table: &Table, units: u64) -> Json {
    let weight = table.as_weight(units);
    if weight.is_integer() {
        return integer_json(weight.numer());
    }
    let text = show_fraction(&weight);
    Number::parse(&text).filter(Number::survives_double).map_or(text.into(), |number| number.nearest().into())
}

/// A JSON value as text, a string without its quotes: an exact number reads the same in either form.
pub fn json_text(value: &Json) -> String {
    value.as_str().map_or_else(|| value.to_string(), String::from)
}

fn shared<W>(outcome: &Outcome<W>, amount: impl Fn(u64) -> Json) -> Json {
    let [value, lower, upper] = [outcome.value, outcome.lower, outcome.upper].map(|bound| bound.map(&amount));
    json!({"status": outcome.status, "value": value, "lower": lower, "upper": upper})
}

fn with(mut object: Json, more: Json) -> Json {
    if let (Some(fields), Json::Object(more)) = (object.as_object_mut(), more) {
        fields.extend(more);
    }
    object
}

fn tree(answer: &TreeAnswer) -> Json {
    let (problem, best) = (&answer.problem, answer.outcome.witness.as_ref());
    let weight = |units| weight_json(&problem.table, units);
    let mut object = with(
        shared(&answer.outcome, |amount| {
            if problem.objective == Objective::Leaves { amount.into() } else { weight(amount) }
        }),
        json!({
            "leaves": best.map(|best| best.leaves),
            "depth": best.map(|best| best.depth),
            "errors": best.map(|best| weight(best.errors)),
        }),
    );
    object["tree"] = best.map(|best| tree_json::to_json(&best.tree.named(&problem.table))).into();
    if let Some(lines) = problem.conflict {
        object["conflict"] = json!({"lines": lines, "least_errors": weight(problem.unavoidable)});
    }
    if problem.frontier {
        let points = answer.frontier.iter().map(|point| {
            let unproved = (point.lower < point.errors).then(|| json!({"lower": weight(point.lower)}));
            with(json!({"leaves": point.leaves, "errors": weight(point.errors)}), unproved.into())
        });
        object["frontier"] = points.collect();
    }
    object
}

fn cover(file: &GraphFile, outcome: &Outcome<Vec<Vertex>>) -> Json {
    let mut object = shared(outcome, Json::from);
    object["cover"] = outcome
        .witness
        .as_ref()
        .map(|cover| cover.iter().map(|&vertex| file.name(vertex)).collect::<Json>())
        .into();
    object
}

fn explanation(answer: &ExplainAnswer) -> Json {
    let table = &answer.problem.table;
    let conjunction = match (&answer.outcome.witness, answer.outcome.value) {
        (Some(best), _) => {
            best.0.iter().map(|literal| tree_json::condition_to_json(&literal.named(table))).collect()
        }
        (None, Some(_)) => Json::Bool(false),
        (None, None) => Json::Null,
    };
    let errors = answer.outcome.value.map(|_| weight_json(table, answer.coverage.negative));
    with(
        shared(&answer.outcome, |units| weight_json(table, units)),
        json!({"errors": errors, "conjunction": conjunction}),
    )
}

fn gap_side(file: &GraphFile, answer: &GapTreeAnswer, side: &GapSide) -> Json {
    let upper = side.upper.as_ref().map(integer_json);
    json!({
        "verdict": side.verdict,
        "k": side.gap.k,
        "k_no": side.gap.k_no,
        "ell": side.ell,
        "yes_bound": integer_json(&side.gap.yes_bound(side.ell)),
        "no_bound": integer_json(&side.gap.no_bound(side.ell)),
        "gap_open": side.gap.is_open(side.ell),
        "basis": side.basis,
        "cover": cover(file, &answer.cover),
        "tree": {"status": side.status(), "value": upper, "lower": integer_json(&side.lower), "upper": upper},
        "theorem_tree_leaves": side.theorem_tree,
    })
}

impl Report {
    /// The report as one object, with the size of its `input`.
    pub fn json(&self, input: &Input) -> Json {
        let table = |table: &Table| json!({"rows": table.rows(), "columns": table.columns().len(), "classes": table.classes().len()});
        let size = match input {
            Input::Table(rows) => table(rows),
            Input::Tree(tree, rows) => {
                with(json!({"leaves": tree.leaves()}), rows.as_ref().map(table).into())
            }
            Input::Graph(file) => {
                json!({"vertices": file.graph.vertices(), "edges": file.graph.edges().len()})
            }
            Input::Csp(csp) => json!({"variables": csp.variables, "constraints": csp.constraints.len()}),
            Input::Cnf(cnf) => json!({"variables": cnf.variables(), "clauses": cnf.len()}),
        };
        let model = match (self, input) {
            (Self::Check(Decision::Satisfiable(model)), Input::Cnf(cnf)) => {
                json!({"model": whole_model(model, cnf.variables()).map(Lit::to_ipasir).collect::<Json>()})
            }
            _ => Json::Null,
        };
        with(with(self.answer_json(), model), json!({"input": size}))
    }

    fn answer_json(&self) -> Json {
        match self {
            Self::Check(Decision::Satisfiable(_)) => json!({"status": "satisfiable"}),
            Self::Check(Decision::Unsatisfiable) => json!({"status": "unsatisfiable"}),
            Self::Check(Decision::Unknown) => json!({"status": "limit"}),
            Self::Tree(answer) => tree(answer),
            Self::Cover(file, _, outcome) => cover(file, outcome),
            Self::Explain(answer) => explanation(answer),
            Self::Minimize(answer) => {
                let best = answer.outcome.witness.as_ref();
                let mut object = with(
                    shared(&answer.outcome, Json::from),
                    json!({
                        "original_leaves": answer.original_leaves,
                        "leaves": answer.outcome.value,
                        "depth": best.map(|best| best.depth()),
                        "errors": answer.on.as_ref().map_or(0.into(), |(errors, table)| weight_json(table, *errors)),
                    }),
                );
                object["tree"] = best.map(tree_json::to_json).into();
                object
            }
            Self::GapTree(file, answer) => match &answer.sides[..] {
                [side] => gap_side(file, answer, side),
                [yes, no] => json!({"yes": gap_side(file, answer, yes), "no": gap_side(file, answer, no)}),
                _ => json!({"yes": null, "no": null, "cover": cover(file, &answer.cover)}),
            },
            Self::GapConjunction(answer) => {
                let word = |known: Option<bool>, yes: &str| {
                    known.map_or("unknown".into(), |is| format!("{}{yes}", if is { "" } else { "un" }))
                };
                json!({
                    "verdict": word(answer.explainable, "explainable"),
                    "csp": word(answer.satisfiable, "satisfiable"),
                    "rows": answer.explanation.problem.table.rows(),
                    "mu_rows": answer.mu_rows,
                    "gap_open": answer.gap_open,
                    "witness_rows": answer.witness_rows,
                    "explanation": explanation(&answer.explanation),
                })
            }
        }
    }

    /// The proved optimum in the report's JSON, if it has one: for a gap, the tree's or the conjunction's.
    pub fn optimum(&self) -> Option<Json> {
        let object = self.answer_json();
        let part = match self {
            Self::GapTree(..) => &object.get("no").unwrap_or(&object)["tree"],
            Self::GapConjunction(_) => &object["explanation"],
            _ => &object,
        };
        (part["status"] == "optimal").then(|| part["value"].clone())
    }
}
