//! The crowns that the linear relaxation finds (Nemhauser and Trotter; Iwata, Oka and Yoshida).
//!
//! They come from a maximum matching between two copies of the vertices, *left* and *right*.

use std::collections::VecDeque;

use crate::search::cover::{lists::Lists, meter::Meter};

const NONE: u32 = u32::MAX;

/// For each right vertex, the left one that a maximum matching gives it, if any; `None` after a stop.
///
/// This is push-relabel: a free left vertex takes the neighbour that seems nearest to a free right one.
pub fn matching(graph: &Lists, meter: &mut Meter) -> Option<Vec<u32>> {
    let (mut mates, mut distances) = (vec![NONE; graph.size()], vec![0; graph.size()]);
    let mut free = VecDeque::from(graph.by_degree());
    let mut pushes = 0;
    while let Some(v) = free.pop_front() {
        meter.spend(graph.degree(v))?;
        let (mut nearest, mut second) = ((NONE, NONE), NONE);
        for option in graph.of(v).iter().map(|&u| (distances[u as usize], u)) {
            (nearest, second) = (nearest.min(option), second.min(nearest.max(option).0));
        }
        if (nearest.0 as usize) < graph.size() {
            let displaced = std::mem::replace(&mut mates[nearest.1 as usize], v);
            free.extend((displaced != NONE).then_some(displaced));
            distances[nearest.1 as usize] = second.saturating_add(1);
            pushes += 1 + graph.degree(v);
        }
        if pushes > graph.arcs() + graph.size() {
            (distances, pushes) = (true_distances(graph, &mates, meter)?, 0);
        }
    }
    Some(mates)
}

/// For each right vertex, the matched edges on a shortest alternating path to a free one.
fn true_distances(graph: &Lists, mates: &[u32], meter: &mut Meter) -> Option<Vec<u32>> {
    let (mut partners, mut distances) = (vec![NONE; graph.size()], vec![NONE; graph.size()]);
    let mut queue = VecDeque::new();
    for (right, &left) in (0..).zip(mates) {
        match partners.get_mut(left as usize) {
            Some(partner) => *partner = right,
            None => queue.push_back((right, 0)),
        }
    }
    while let Some((right, distance)) = queue.pop_front() {
        meter.spend(graph.degree(right))?;
        distances[right as usize] = distance;
        let next = graph.of(right).iter().map(|&left| std::mem::replace(&mut partners[left as usize], NONE));
        queue.extend(next.filter(|&partner| partner != NONE).map(|partner| (partner, distance + 1)));
    }
    Some(distances)
}

/// Sets that may be the independent side of a crown, once the crowns before them are gone: first what
/// alternating paths reach from the free left vertices, and then the strong components, sinks first.
pub fn candidates(graph: &Lists, mates: &[u32], meter: &mut Meter) -> Option<Vec<Vec<u32>>> {
    let mut done = vec![true; graph.size()];
    mates.iter().filter(|&&mate| mate != NONE).for_each(|&mate| done[mate as usize] = false);
    let (mut surplus, mut next) = (graph.vertices().filter(|&v| done[v as usize]).collect::<Vec<_>>(), 0);
    while let Some(&v) = surplus.get(next) {
        meter.spend(graph.degree(v))?;
        let successors = graph.of(v).iter().map(|&u| mates[u as usize]);
        surplus.extend(successors.filter(|&u| !std::mem::replace(&mut done[u as usize], true)));
        next += 1;
    }

    // The path-based method for strong components, which unlike a library's can be stopped.
    let (mut sets, mut places) = (vec![surplus], vec![NONE; graph.size()]);
    let (mut stack, mut starts, mut path) = (Vec::new(), Vec::new(), Vec::new());
    for root in graph.vertices() {
        path.extend((!done[root as usize]).then(|| (root, graph.of(root).iter())));
        while let Some(&mut (v, ref mut neighbours)) = path.last_mut() {
            meter.spend(1)?;
            if places[v as usize] == NONE {
                places[v as usize] = stack.len() as u32;
                starts.push(stack.len() as u32);
                stack.push(v);
            }
            match neighbours.map(|&u| mates[u as usize]).find(|&u| done.get(u as usize) == Some(&false)) {
                Some(u) if places[u as usize] == NONE => path.push((u, graph.of(u).iter())),
                Some(u) => while starts.pop_if(|start| *start > places[u as usize]).is_some() {},
                None => {
                    path.pop();
                    if let Some(start) = starts.pop_if(|start| *start == places[v as usize]) {
                        stack[start as usize..].iter().for_each(|&u| done[u as usize] = true);
                        sets.push(stack.drain(start as usize..).collect());
                    }
                }
            }
        }
    }
    Some(sets)
}
