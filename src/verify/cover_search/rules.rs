//! The steps that shrink a graph. Each checks its precondition, applies itself and returns its gain.
//!
//! The reasons speak of the vertices outside a cover, which form an independent set.

use itertools::{Itertools, iproduct};

use super::{graph::Shrinking, rejection, require};
use crate::model::Result;

/// A cover misses at most one vertex of a clique.
pub fn clique(vertices: &[u32], graph: &mut Shrinking) -> Result<u64> {
    require(graph.is_clique(vertices), "a clique lacks an edge")?;
    Ok(graph.remove(vertices).saturating_sub(1))
}

/// Suppose that every largest independent set holds `held`, at first `v` alone. A pivot with one neighbour
/// in `held` could replace that neighbour, unless the set holds another neighbour of the pivot. If only
/// one can be that, it is held too; if none can, the supposition is false, and `v` may be taken.
pub fn unconfined(v: u32, pivots: &[u32], graph: &mut Shrinking) -> Result<u64> {
    let mut held = vec![v];
    for (at, &pivot) in pivots.iter().enumerate() {
        let (inside, mut outside): (Vec<_>, Vec<_>) =
            graph.neighbours(pivot).into_iter().partition(|u| held.contains(u));
        require(inside.len() == 1, "a pivot has not exactly one held neighbour")?;
        outside.retain(|&u| !held.iter().any(|&other| graph.adjacent(u, other)));
        match outside[..] {
            [] if at + 1 == pivots.len() => return Ok(graph.remove(&[v])),
            [only] => held.push(only),
            _ => break,
        }
    }
    Err(rejection("a vertex is not shown to be unconfined"))
}

/// The neighbours of `v` other than `u` form a clique. An independent set stays one in the new graph if
/// it loses `u`, or else `v`, or else its one vertex in that clique.
pub fn funnel(v: u32, u: u32, graph: &mut Shrinking) -> Result<u64> {
    require(graph.adjacent(v, u), "a funnel's two vertices are not adjacent")?;
    graph.remove(&[v, u]);
    let mut near = graph.neighbours(v);
    require(graph.is_clique(&near), "a funnel's other neighbours are no clique")?;
    let common = near.extract_if(.., |&mut x| graph.adjacent(x, u)).collect_vec();
    let gain = 1 + graph.remove(&common);
    for y in graph.neighbours(u) {
        near.iter().try_for_each(|&x| graph.join(x, y))?;
    }
    Ok(gain)
}

/// `u` and `v` are adjacent to `a`, `b` and `c`, and `a` comes to stand for those three. An independent
/// set holds all three, and then keeps `a`, or holds at most two of the five.
pub fn twins(vertices: &[u32], graph: &mut Shrinking) -> Result<u64> {
    let &[u, v, a, b, c] = vertices else { return Err(rejection("twins need five vertices")) };
    let complete = iproduct!([u, v], [a, b, c]).all(|(x, y)| graph.adjacent(x, y));
    require(complete && vertices.iter().all_unique(), "twins lack three common neighbours")?;
    graph.remove(&[u, v, b, c]);
    for y in [graph.neighbours(b), graph.neighbours(c)].concat().into_iter().filter(|&y| y != a) {
        graph.join(a, y)?;
    }
    Ok(2)
}

/// Each pair of opposite corners of a 4-cycle has at most two outer neighbours, and each corner has one.
/// An independent set stays one if it loses the cycle and the outer neighbours of a pair that it meets, or
/// of either pair if it meets none. That is at most two vertices.
pub fn desk(vertices: &[u32], graph: &mut Shrinking) -> Result<u64> {
    let &[a, b, c, d] = vertices else { return Err(rejection("a desk needs four vertices")) };
    let cycle = iproduct!([a, c], [b, d]).all(|(x, y)| graph.adjacent(x, y));
    require(cycle && graph.remove(vertices) == 4, "a desk is no 4-cycle")?;
    let mut outer = |corners: [u32; 2]| {
        let lists = corners.map(|corner| graph.neighbours(corner));
        let side = lists.concat().into_iter().unique().collect_vec();
        let fits = side.len() <= 2 && lists.iter().all(|list| !list.is_empty());
        require(fits, "a desk has too many or too few outer neighbours").map(|()| side)
    };
    for (x, y) in iproduct!(outer([a, c])?, outer([b, d])?) {
        require(x != y, "a desk's two sides share a neighbour")?;
        graph.join(x, y)?;
    }
    Ok(2)
}

/// The first side of a branch. If no largest independent set holds `v`, each holds two neighbours of `v`,
/// and so no mirror: the neighbours of `v` that a mirror leaves free form a clique.
pub fn take_with_mirrors(v: u32, mirrors: &[u32], graph: &mut Shrinking) -> Result<u64> {
    for &mirror in mirrors {
        let mut free = graph.neighbours(v);
        free.retain(|&u| !graph.adjacent(u, mirror));
        require(!graph.adjacent(v, mirror) && graph.is_clique(&free), "a vertex is no mirror")?;
    }
    Ok(graph.remove(&[v]) + graph.remove(mirrors))
}

/// The second side of a branch: a cover without `v` has all its neighbours.
pub fn leave_out(v: u32, graph: &mut Shrinking) -> u64 {
    let neighbours = graph.neighbours(v);
    graph.remove(&[v]);
    graph.remove(&neighbours)
}
