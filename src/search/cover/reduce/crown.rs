//! The crowns that the linear relaxation finds (Nemhauser and Trotter; Iwata, Oka and Yoshida).
//!
//! They come from a maximum matching between two copies of the vertices, *left* and *right*.

use petgraph::{algo::kosaraju_scc, graph::DiGraph};

use crate::{model::Control, search::cover::lists::Lists};

pub const NONE: u32 = u32::MAX;

/// For each right vertex, the left one that a maximum matching gives it; `None` after a stop.
///
/// This is Pothen and Fan's method: each phase searches depth first from every free left vertex.
pub fn matching(graph: &Lists, control: &Control) -> Option<Vec<u32>> {
    let mut mates = vec![NONE; graph.size()];
    let mut free = graph.by_degree();
    let (mut visited, mut looked) = (vec![0; graph.size()], vec![0; graph.size()]);
    // Left vertices, each with the number of neighbours tried and the last of them.
    let mut path: Vec<(u32, usize, u32)> = Vec::new();
    let mut steps = 0u32;
    for phase in 1u32.. {
        let mut still_free = Vec::new();
        for &root in &free {
            path.push((root, 0, NONE));
            while let Some((v, tried, last)) = path.last_mut() {
                steps = steps.wrapping_add(1);
                if steps.is_multiple_of(1 << 14) && control.stopped() {
                    return None;
                }
                let (list, looked) = (graph.of(*v), &mut looked[*v as usize]);
                *looked += list[*looked..].iter().take_while(|&&u| mates[u as usize] != NONE).count();
                if let Some(&unmatched) = list.get(*looked) {
                    *last = unmatched;
                    break;
                } else if *tried == list.len() {
                    path.pop();
                    continue;
                }
                // Turning the lists round in every other phase avoids long detours.
                *last = list[if phase % 2 == 0 { *tried } else { list.len() - 1 - *tried }];
                *tried += 1;
                if std::mem::replace(&mut visited[*last as usize], phase) != phase {
                    let next = mates[*last as usize];
                    path.push((next, 0, NONE));
                }
            }
            if path.is_empty() {
                still_free.push(root);
            }
            path.drain(..).for_each(|(left, _, right)| mates[right as usize] = left);
        }
        if still_free.len() == free.len() {
            break;
        }
        free = still_free;
    }
    Some(mates)
}

/// Sets that may be the independent side of a crown, once the crowns before them are gone: first what
/// alternating paths reach from the free left vertices, and then the strong components, sinks first.
pub fn candidates(graph: &Lists, mates: &[u32]) -> Vec<Vec<u32>> {
    let successors = |v| graph.of(v).iter().map(|&u| mates[u as usize]).filter(|&mate| mate != NONE);
    let mut reached = vec![true; graph.size()];
    mates.iter().filter(|&&mate| mate != NONE).for_each(|&mate| reached[mate as usize] = false);
    let (mut surplus, mut next): (Vec<u32>, _) =
        (graph.vertices().filter(|&v| reached[v as usize]).collect(), 0);
    while let Some(&v) = surplus.get(next) {
        surplus.extend(successors(v).filter(|&u| !std::mem::replace(&mut reached[u as usize], true)));
        next += 1;
    }
    let arcs = graph.vertices().flat_map(|v| successors(v).map(move |u| (v, u)));
    let strong = kosaraju_scc(&DiGraph::<(), ()>::from_edges(arcs));
    let strong = strong.into_iter().map(|set| set.into_iter().map(|v| v.index() as u32).collect());
    std::iter::once(surplus).chain(strong).collect()
}
