//! Minimum vertex covers. `docs/cover-search.md` describes the method and its proofs.
//!
//! Inside this module the goal is a cover's complement, a largest independent set: *the set*.

mod branch;
mod lists;
mod local;
mod meter;
mod partition;
mod pool;
mod proof;
mod race;
mod reduce;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod transversal;

use std::path::Path;

use self::{
    lists::Lists,
    meter::Meter,
    partition::Partition,
    proof::{Log, Proof, Step},
    race::{Component, Goal, Race},
    reduce::{Choices, Reducer, Sparse},
};
use crate::model::{Control, Found, Graph, Result, Vertex};

/// Another exact method, which takes turns with the branching on each component that reductions leave.
pub type Rival<'a> = &'a (dyn Fn(&Graph, RivalTask, &Control) -> Result<Found<Vec<Vertex>>> + Sync);

/// One turn of a [`Rival`].
#[derive(Clone, Copy, Debug)]
pub struct RivalTask<'a> {
    /// A cover already found.
    pub known: &'a [Vertex],
    /// The effort after which to return, in a measure that does not depend on the clock.
    pub conflicts: Option<u64>,
    /// Where to prove the bound returned: in this stem's `.opb` and `.pbp` files.
    pub proof: Option<&'a Path>,
}

/// A minimum vertex cover of `graph`, in increasing order, or after a stop the best one found.
///
/// Without a `rival`, it also returns with bounds that differ if reductions leave a component of more
/// than 4,096 vertices on which local search stalls.
///
/// With `at_most`, it returns once it has a cover that small or a bound above it. With `proofs`, an
/// existing folder, it writes files there whose names begin with `cover`; from them
/// [`check`](crate::verify::cover_search::check) derives at least the bound returned.
///
/// ```
/// use gapcert::{model::{Control, Graph}, search::cover::minimum_cover};
///
/// let pentagon = Graph::new(5, (0..5).map(|v| (v, (v + 1) % 5)));
/// let found = minimum_cover(&pentagon, None, None, &Control::default(), None)?;
/// assert_eq!((found.best.unwrap().len(), found.bound), (3, 3));
/// # Ok::<(), gapcert::model::Error>(())
/// ```
pub fn minimum_cover(
    graph: &Graph,
    at_most: Option<u64>,
    rival: Option<Rival>,
    control: &Control,
    proofs: Option<&Path>,
) -> Result<Found<Vec<Vertex>>> {
    let mut proof = Proof::create(proofs)?;
    let (mut cover, names, rest) = without_loops(graph);
    let (chosen, most) = largest_set(&rest, cover.len(), at_most, rival, control, &mut proof)?;
    proof.finish()?;
    let bound = (cover.len() + rest.size() - most) as u64;
    cover.extend(names.iter().zip(chosen).filter(|(_, chosen)| !chosen).map(|(&v, _)| v));
    cover.sort();
    Ok(Found { best: Some(cover), bound })
}

/// The vertices with loops; the ends of the edges that those leave uncovered; and the graph on these ends.
fn without_loops(graph: &Graph) -> (Vec<Vertex>, Vec<Vertex>, Lists) {
    const LOOPED: u32 = u32::MAX;
    let looped: Vec<Vertex> = graph.edges().iter().filter(|(u, v)| u == v).map(|edge| edge.0).collect();
    let mut numbers = vec![0; graph.vertices()];
    looped.iter().for_each(|v| numbers[v.index()] = LOOPED);
    for (u, v) in graph.edges() {
        if numbers[u.index()] != LOOPED && numbers[v.index()] != LOOPED {
            (numbers[u.index()], numbers[v.index()]) = (1, 1);
        }
    }
    let names: Vec<Vertex> =
        (0..).zip(&numbers).filter(|&(_, &mark)| mark == 1).map(|(v, _)| Vertex(v)).collect();
    names.iter().zip(0..).for_each(|(v, number)| numbers[v.index()] = number);
    let edges = graph.edges().iter().map(|(u, v)| (numbers[u.index()], numbers[v.index()]));
    let arcs = edges.filter(|&(u, v)| u != LOOPED && v != LOOPED).flat_map(|(u, v)| [(u, v), (v, u)]);
    let rest = Lists::from_arcs(names.len(), arcs);
    (looped, names, rest)
}

/// The members of a large set of `graph`, and a size that no set exceeds. The cover has `forced` vertices
/// besides those of `graph`.
fn largest_set(
    graph: &Lists,
    forced: usize,
    at_most: Option<u64>,
    rival: Option<Rival>,
    control: &Control,
    proof: &mut Proof,
) -> Result<(Vec<bool>, usize)> {
    let mut reducer = Reducer::new(graph, &mut proof.log, control);
    let finished = reducer.run();
    let Reducer { graph: kernel, choices, .. } = reducer;
    let mut chosen = vec![false; graph.size()];
    let Some(mut parts) = finished.and_then(|()| split(graph, &kernel, &choices, &mut Meter::new(control)))
    else {
        let most = choices.gained + hurried(&kernel, &mut chosen, &mut proof.log);
        choices.lift(&mut chosen);
        return Ok((chosen, most));
    };
    drop(kernel);
    parts.iter_mut().for_each(|part| part.component.peel(&part.graph, control));

    let total = forced + graph.size();
    let wanted = at_most.map(|size| total.saturating_sub(size.try_into().unwrap_or(usize::MAX)));
    let mut found = choices.gained + parts.iter().map(|part| part.component.set.len()).sum::<usize>();
    let mut most = choices.gained + parts.iter().map(|part| part.component.most).sum::<usize>();
    let report =
        |found: usize, most: usize| control.report(Some((total - most) as u64), Some((total - found) as u64));
    report(found, most);
    for Part { vertices, graph, component } in &mut parts {
        (found, most) = (found - component.set.len(), most - component.most);
        let goal = match wanted {
            Some(wanted) => {
                Goal { enough: wanted.saturating_sub(found), too_few: wanted.saturating_sub(most + 1) }
            }
            None => Goal { enough: usize::MAX, too_few: 0 },
        };
        proof.log.step(Step::Part).list(vertices);
        let report_part = |part: &Component| report(found + part.set.len(), most + part.most);
        Race { graph, component, goal, rival, control, proof, report: &report_part }.run()?;
        proof.drain()?;
        (found, most) = (found + component.set.len(), most + component.most);
        report(found, most);
        component.set.iter().for_each(|&v| chosen[vertices[v as usize] as usize] = true);
    }
    proof.log.step(Step::Leaf).number(0).number(0);
    choices.lift(&mut chosen);
    Ok((chosen, most))
}

/// A connected component of the kernel.
struct Part {
    /// Its vertices in the whole graph; `graph` numbers them by position.
    vertices: Vec<u32>,
    graph: Lists,
    component: Component,
}

/// The components of `kernel`, smallest first, with first bounds; `None` after a stop.
fn split(whole: &Lists, kernel: &Sparse, choices: &Choices, meter: &mut Meter) -> Option<Vec<Part>> {
    if kernel.remaining == 0 {
        return Some(Vec::new());
    }
    // Cliques are easier to recognise before folds have merged them.
    let mut labels = Partition::grown(whole, meter)?.labels;
    choices.lower(&mut labels);
    let (mut components, mut names) = (kernel.components(meter)?, Vec::new());
    components.sort_by_key(Vec::len);
    let part = |vertices: Vec<u32>| {
        let graph = kernel.extract(&vertices, &mut names, meter)?;
        let partition = Partition::first_fit(&graph, |v| labels[vertices[v as usize] as usize], meter)?;
        Some(Part { component: Component::new(&graph, partition), vertices, graph })
    };
    components.into_iter().map(part).collect()
}

/// After a stop: in one pass, chooses a maximal set of `kernel` and logs the bound of a maximal matching.
fn hurried(kernel: &Sparse, chosen: &mut [bool], log: &mut Log) -> usize {
    let (mut matched, mut most) = (vec![false; kernel.size()], kernel.remaining);
    for v in kernel.vertices() {
        chosen[v as usize] = !kernel.neighbours(v).any(|u| chosen[u as usize]);
        if !matched[v as usize]
            && let Some(u) = kernel.neighbours(v).find(|&u| !matched[u as usize])
        {
            (matched[v as usize], matched[u as usize], most) = (true, true, most - 1);
            log.step(Step::Clique).list(&[v, u]);
        }
    }
    log.step(Step::Leaf).number(0).number(0);
    most
}
