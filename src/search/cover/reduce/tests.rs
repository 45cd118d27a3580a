//! Each rule alone keeps the optimum, lifts a set correctly and is accepted by the checker.

use super::*;
use crate::{
    model::{Graph, Rng},
    oracle,
    search::cover::testing::{self, assert_independent, checked, largest_set, lists, one_thread, varied},
};

/// Applies `rule` at every vertex of many small graphs.
fn alone(rule: impl Fn(&mut Reducer, u32) -> bool) {
    let (mut rng, control, mut applied) = (Rng::new(1), one_thread(), 0);
    for _ in 0..20_000 {
        let (graph, mut log) = (lists(&varied(&mut rng, 14)), Log::new(true));
        let mut reducer = Reducer::new(&graph, &mut log, &control);
        if graph.vertices().filter(|&v| reducer.graph.has(v) && rule(&mut reducer, v)).count() == 0 {
            continue;
        }
        let vertices = reducer.graph.vertices().collect_vec();
        let kernel =
            reducer.graph.extract(&vertices, &mut Vec::new(), &mut reducer.meter).unwrap().to_graph();
        let mut chosen = vec![false; graph.size()];
        largest_set(&kernel).into_iter().for_each(|v| chosen[vertices[v as usize] as usize] = true);
        reducer.choices.lift(&mut chosen);
        let set = graph.vertices().filter(|&v| chosen[v as usize]).collect_vec();
        let optimum = oracle::cover_size(&graph.to_graph());
        assert_independent(&graph, &set);
        assert_eq!((graph.size() - set.len()) as u64, optimum);
        log.step(Step::Sat).number(testing::cover_size(&kernel) as usize).number(0);
        assert_eq!(checked(&graph, &log).unwrap(), optimum);
        applied += 1;
        if applied == 300 {
            return;
        }
    }
    panic!("the rule applied to only {applied} graphs");
}

#[test]
fn low_degree() {
    alone(|reducer, v| reducer.low_degree(v));
}

#[test]
fn domination() {
    alone(|reducer, v| reducer.dominated(v));
}

#[test]
fn funnel() {
    alone(|reducer, v| reducer.graph.degree(v) > 2 && reducer.funnel(v));
}

#[test]
fn twins() {
    alone(|reducer, v| reducer.twins(v));
}

#[test]
fn desk() {
    alone(|reducer, v| reducer.desk(v));
}

#[test]
fn unconfined() {
    alone(|reducer, v| reducer.unconfined(v));
}

#[test]
fn crowns() {
    alone(|reducer, v| {
        v == 0 && reducer.crowns().is_some() && reducer.graph.remaining < reducer.graph.size()
    });
}

#[test]
fn crowns_leave_no_edge_of_a_bipartite_graph() {
    let (mut rng, control) = (Rng::new(2), one_thread());
    for _ in 0..300 {
        let (left, right) = (1 + rng.below(60), 1 + rng.below(60));
        let edges = (0..rng.below(300)).map(|_| (rng.below(left) as u32, (left + rng.below(right)) as u32));
        let (graph, mut log) = (lists(&Graph::new(0, edges)), Log::new(false));
        let mut reducer = Reducer::new(&graph, &mut log, &control);
        reducer.crowns().unwrap();
        assert!(reducer.graph.vertices().all(|v| reducer.graph.degree(v) == 0));
    }
}

#[test]
fn heavy_vertices_keep_their_edges() {
    let mut rng = Rng::new(3);
    for _ in 0..20 {
        let start = lists(&testing::cliques(&mut rng, 60, 1, 1100));
        let (mut graph, mut edges) =
            (Sparse::new(&start), start.edges().collect::<rustc_hash::FxHashSet<_>>());
        while graph.remaining > 8 {
            let mut order = graph.vertices().collect_vec();
            rng.shuffle(&mut order);
            graph.remove(order[0]);
            graph.join(&order[1..3], &order[3..8]);
            edges.extend(
                itertools::iproduct!(&order[1..3], &order[3..8]).map(|(&u, &v)| (u.min(v), u.max(v))),
            );
            for u in graph.vertices() {
                let expected =
                    graph.vertices().filter(|&v| edges.contains(&(u.min(v), u.max(v)))).collect_vec();
                assert_eq!(graph.vertices().filter(|&v| graph.adjacent(u, v)).collect_vec(), expected);
                assert_eq!(
                    (graph.degree(u), graph.neighbours(u).sorted().collect()),
                    (expected.len(), expected)
                );
            }
        }
    }
}

#[test]
fn peeling_gives_a_nearly_largest_set() {
    let (mut rng, mut lost) = (Rng::new(4), 0);
    for _ in 0..200 {
        let graph = lists(&varied(&mut rng, 30));
        let set = Reducer::new(&graph, &mut Log::new(false), &one_thread()).peel().unwrap();
        assert_independent(&graph, &set);
        lost += largest_set(&graph.to_graph()).len() - set.len();
    }
    assert!(lost < 50, "{lost}");
}
