//! Minimum vertex covers. `docs/cover-search.md` describes the method and its proofs.
//!
//! Inside this module the goal is a cover's complement, a largest independent set: *the set*.

mod branch;
mod lists;
mod local;
mod partition;
mod pool;
mod proof;
mod race;
mod reduce;
#[cfg(test)]
mod tests;

use std::path::Path;

use self::{
    lists::Lists,
    partition::Partition,
    proof::{Log, ProofFile, Step},
    race::{Component, Goal, Race},
    reduce::Reducer,
};
use crate::model::{Control, Found, Graph, Result, Vertex};

#[doc(hidden)]
pub static NODES: std::sync::atomic::AtomicU64 = std::sync::atomic::AtomicU64::new(0);
#[doc(hidden)]
pub static KNOBS: [std::sync::atomic::AtomicUsize; 32] =
    [const { std::sync::atomic::AtomicUsize::new(usize::MAX) }; 32];
#[inline(always)]
fn knob(at: usize, default: usize) -> usize {
    let value = KNOBS[at].load(std::sync::atomic::Ordering::Relaxed);
    if value == usize::MAX { default } else { value }
}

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
    let (file, log) = (proofs.map(ProofFile::create).transpose()?, Log::new(proofs.is_some()));
    let mut race = Race { rival, control, proofs, file, log, rival_runs: 0 };
    let (mut cover, names, rest) = without_loops(graph);
    let (chosen, most) = largest_set(&rest, cover.len(), at_most, &mut race)?;
    race.flush()?;
    race.file.map(ProofFile::finish).transpose()?;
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
    let rest = Lists::from_sorted_edges(names.len(), edges.filter(|&(u, v)| u != LOOPED && v != LOOPED));
    (looped, names, rest)
}

/// The members of a large set of `graph`, and a size that no set exceeds. The cover has `forced` vertices
/// besides those of `graph`.
fn largest_set(
    graph: &Lists,
    forced: usize,
    at_most: Option<u64>,
    race: &mut Race,
) -> Result<(Vec<bool>, usize)> {
    let control = race.control;
    let mut reducer = Reducer::new(graph, &mut race.log, control);
    reducer.run();
    let Reducer { graph: kernel, choices, .. } = reducer;
    let mut parts = kernel.components();
    parts.sort_by_key(Vec::len);
    let mut labels = Vec::new();
    if !parts.is_empty() {
        labels = Partition::grown(graph, control).labels;
        choices.lower(&mut labels);
    }
    let mut names = Vec::new();
    let mut components: Vec<Component> = parts
        .iter()
        .map(|part| {
            let graph = kernel.extract(part, &mut names);
            let inherited = Partition::first_fit(&graph, |v| labels[part[v as usize] as usize]);
            Component::new(graph, inherited)
        })
        .collect();
    drop(kernel);

    let total = forced + graph.size();
    let wanted = at_most.map(|size| total.saturating_sub(size.try_into().unwrap_or(usize::MAX)));
    let mut found = choices.gained + components.iter().map(|component| component.set.len()).sum::<usize>();
    let mut most = choices.gained + components.iter().map(|component| component.most).sum::<usize>();
    let mut chosen = vec![false; graph.size()];
    let report =
        |found: usize, most: usize| control.report(Some((total - most) as u64), Some((total - found) as u64));
    report(found, most);
    for (part, component) in parts.iter().zip(&mut components) {
        (found, most) = (found - component.set.len(), most - component.most);
        let goal = match wanted {
            Some(wanted) => {
                Goal { enough: wanted.saturating_sub(found), too_few: wanted.saturating_sub(most + 1) }
            }
            None => Goal { enough: usize::MAX, too_few: 0 },
        };
        race.log.step(Step::Part).list(part);
        race.run(component, goal, &|component| report(found + component.set.len(), most + component.most))?;
        race.flush()?;
        (found, most) = (found + component.set.len(), most + component.most);
        report(found, most);
        component.set.iter().for_each(|&v| chosen[part[v as usize] as usize] = true);
    }
    race.log.step(Step::Leaf).number(0).number(0);
    choices.lift(&mut chosen);
    Ok((chosen, most))
}

/// The vertices below `size` that are not among `vertices`.
fn complement(size: usize, vertices: impl Iterator<Item = u32>) -> impl Iterator<Item = u32> {
    let mut listed = vec![false; size];
    vertices.for_each(|v| listed[v as usize] = true);
    (0..size as u32).filter(move |&v| !listed[v as usize])
}
