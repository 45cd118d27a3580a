//! Graphs and CSPs to reduce. A seed gives the same instance on every platform and in every release.

use std::collections::BTreeSet;

use crate::model::{Constraint, Csp, Error, Graph, Predicate, Result, Rng, Shifted, limits};

/// The most edges or CSP arguments generated.
const MOST_ITEMS: u64 = 100_000_000;

/// The families of [`named_graph`], as users type them.
pub const GRAPH_NAMES: &str =
    "petersen, dodecahedron, cube, mobius-N, prism-N, path-N, cycle-N, complete-N, star-N, grid-N";

/// The generalised Petersen graph: an outer cycle, spokes, and inner vertices joined `skip` apart.
fn wheel_in_wheel(n: u32, skip: u32) -> Graph {
    Graph::new(0, (0..n).flat_map(|i| [(i, (i + 1) % n), (i, n + i), (n + i, n + (i + skip) % n)]))
}

/// A graph by one of [`GRAPH_NAMES`], where `N` is the number of vertices (for a grid, along a side).
pub fn named_graph(name: &str) -> Result<Graph> {
    let lower = name.to_lowercase();
    let (family, size) =
        lower.rsplit_once('-').map_or((lower.as_str(), None), |(family, n)| (family, n.parse::<u32>().ok()));
    let items = u128::from(size.unwrap_or(0)).pow(if matches!(family, "complete" | "grid") { 2 } else { 1 });
    limits::require("vertices or edges", items, limits::VERTICES)?;
    Ok(match (family, size) {
        ("petersen", None) => wheel_in_wheel(5, 2),
        ("dodecahedron", None) => wheel_in_wheel(10, 2),
        ("cube", None) => wheel_in_wheel(4, 1),
        ("prism", Some(n @ 6..)) if n % 2 == 0 => wheel_in_wheel(n / 2, 1),
        ("mobius" | "möbius", Some(n @ 4..)) if n % 2 == 0 => {
            Graph::new(0, (0..n).flat_map(|i| [(i, (i + 1) % n), (i, (i + n / 2) % n)]))
        }
        ("path", Some(n @ 1..)) => Graph::new(n as usize, (1..n).map(|i| (i - 1, i))),
        ("cycle", Some(n @ 3..)) => Graph::new(0, (0..n).map(|i| (i, (i + 1) % n))),
        ("complete", Some(n @ 1..)) => {
            Graph::new(n as usize, (0..n).flat_map(|i| (0..i).map(move |j| (j, i))))
        }
        ("star", Some(n @ 1..)) => Graph::new(n as usize, (1..n).map(|i| (0, i))),
        ("grid", Some(n @ 2..)) => Graph::new(
            0,
            itertools::iproduct!(0..n, 1..n)
                .flat_map(|(i, j)| [(i * n + j - 1, i * n + j), ((j - 1) * n + i, j * n + i)]),
        ),
        _ => {
            return Err(Error::invalid(format!(
                "there is no graph {name:?}; there are {GRAPH_NAMES} (mobius and prism need an even N)"
            )));
        }
    })
}

/// A random simple graph in which every vertex has `degree`, by pairing stubs (Steger and Wormald, 1999).
pub fn regular_graph(vertices: u32, degree: u32, seed: u64) -> Result<Graph> {
    limits::require("vertices", vertices, limits::VERTICES)?;
    limits::require("edge ends", u64::from(vertices) * u64::from(degree), MOST_ITEMS)?;
    if degree >= vertices || vertices % 2 == 1 && degree % 2 == 1 {
        return Err(Error::invalid(
            "a regular graph needs a degree below the number of vertices, and one of the two even",
        ));
    }
    // Pairing rarely succeeds on dense graphs, so those are made as complements.
    let sparse = degree.min(vertices - 1 - degree);
    let (mut rng, mut edges, mut stubs) = (Rng::new(seed), BTreeSet::new(), Vec::new());
    while edges.len() < (vertices * sparse / 2) as usize {
        edges.clear();
        stubs.clear();
        stubs.extend((0..vertices * sparse).map(|stub| stub / sparse));
        for _ in 0..100 {
            rng.shuffle(&mut stubs);
            let unpaired = stubs.chunks(2).filter(|pair| {
                pair[0] == pair[1] || !edges.insert((pair[0].min(pair[1]), pair[0].max(pair[1])))
            });
            stubs = unpaired.flatten().copied().collect();
        }
    }
    if sparse < degree {
        edges = (0..vertices)
            .flat_map(|v| (0..v).map(move |u| (u, v)))
            .filter(|edge| !edges.contains(edge))
            .collect();
    }
    Ok(Graph::new(vertices as usize, edges))
}

/// A uniform constraint: distinct variables, each with a uniform shift.
pub(super) fn random_constraint(rng: &mut Rng, variables: u32, predicate: &Predicate) -> Constraint {
    let mut constraint = Constraint::new();
    while constraint.len() < predicate.arity() {
        let variable = rng.below(variables as usize) as u32;
        if constraint.iter().all(|argument| argument.variable != variable) {
            constraint.push(Shifted { variable, shift: rng.below(predicate.symbols() as usize) as u32 });
        }
    }
    constraint
}

/// Uniform constraints. If `planted`, they are uniform among those that a hidden assignment satisfies,
/// and that assignment is returned too.
pub fn csp(
    predicate: Predicate,
    variables: u32,
    constraints: u64,
    planted: bool,
    seed: u64,
) -> Result<(Csp, Option<Vec<u32>>)> {
    limits::require("variables", variables, limits::VARIABLES)?;
    limits::require("literals", u128::from(constraints) * predicate.arity() as u128, MOST_ITEMS)?;
    if (variables as usize) < predicate.arity() {
        return Err(Error::invalid(format!("a constraint needs {} distinct variables", predicate.arity())));
    }
    if planted && !predicate.is_satisfiable() {
        return Err(Error::invalid("nothing can be planted for a predicate that is never true"));
    }
    let (mut rng, symbols, true_on) = (Rng::new(seed), predicate.symbols(), predicate.strings_where(true));
    let hidden =
        planted.then(|| (0..variables).map(|_| rng.below(symbols as usize) as u32).collect::<Vec<_>>());
    let constraints = (0..constraints).map(|_| {
        let mut constraint = random_constraint(&mut rng, variables, &predicate);
        if let Some(hidden) = &hidden {
            for (argument, symbol) in constraint.iter_mut().zip(&true_on[rng.below(true_on.len())]) {
                argument.shift = (symbol + symbols - hidden[argument.variable as usize]) % symbols;
            }
        }
        constraint
    });
    let constraints = constraints.collect();
    Ok((Csp { variables, predicate, constraints }, hidden))
}
