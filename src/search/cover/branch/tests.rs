//! The rules of a node, each alone, and whole walks from no known set.

use super::*;
use crate::{
    model::{Graph, Rng},
    search::cover::{
        meter::Meter,
        partition::Partition,
        testing::{
            assert_independent, checked, largest_set, lists, nearly_regular, one_thread, union, varied,
        },
    },
};

fn labels(graph: &Lists) -> Vec<u32> {
    Partition::grown(graph, &mut Meter::new(&one_thread())).unwrap().labels
}

/// A largest set of the present vertices.
fn rest(node: &Node<2>) -> Vec<u32> {
    let edges = node
        .present
        .into_iter()
        .flat_map(|u| node.neighbours(u).into_iter().map(move |v| (u as u32, v as u32)));
    let mut set = largest_set(&Graph::new(node.rows.len(), edges));
    set.retain(|&v| node.present.has(v as usize));
    set
}

fn for_random_nodes(mut test: impl FnMut(&Lists, Node<2>, usize)) {
    let mut rng = Rng::new(1);
    for _ in 0..600 {
        let graph = lists(&varied(&mut rng, 30));
        test(&graph, Node::new(&graph, &labels(&graph)), largest_set(&graph.to_graph()).len());
    }
}

#[test]
fn reductions_keep_the_optimum_and_can_be_undone() {
    for_random_nodes(|graph, mut node, optimum| {
        let (mark, mut log) = (node.mark(), Log::new(true));
        node.reduce(&mut log);
        let set = rest(&node);
        log.step(Step::Sat).number(node.present.len() - set.len()).number(0);
        assert_eq!(checked(graph, &log).unwrap() as usize, graph.size() - optimum);
        for (u, v) in itertools::iproduct!(node.present.into_iter().collect::<Vec<_>>(), 0..graph.size()) {
            assert!(
                u == v || !node.present.has(v) || node.labels[u] != node.labels[v] || node.rows[u].has(v)
            );
        }
        set.into_iter().for_each(|v| node.choose(v as usize));
        assert_independent(graph, &node.set());
        assert_eq!(node.set().len(), optimum);
        node.restore(&mark);
        assert!(
            graph
                .vertices()
                .all(|v| node.neighbours(v as usize).into_iter().eq(graph.of(v).iter().map(|&u| u as usize)))
        );
    });
}

#[test]
fn mirrors_lose_no_optimum() {
    let mut found = 0;
    for_random_nodes(|_, node, optimum| {
        let (mirrors, mut with, mut without) = (node.mirrors(0), node.clone(), node);
        with.choose(0);
        without.discard(mirrors.with(0));
        assert_eq!(rest(&without).len().max(1 + rest(&with).len()), optimum);
        found += usize::from(!mirrors.is_empty());
    });
    assert!(found > 100, "{found}");
}

#[test]
fn the_bound_is_true_and_checkable() {
    let mut tight = 0;
    for_random_nodes(|graph, node, optimum| {
        let (mut bounder, mut log) = (Bounder::new(graph.size()), Log::new(true));
        assert!(!bounder.proves(&node, optimum - 1, &mut log));
        let most = (optimum..).find(|&most| bounder.proves(&node, most, &mut log)).unwrap();
        assert!(
            (graph.size() - most..=graph.size() - optimum)
                .contains(&(checked(graph, &log).unwrap() as usize))
        );
        tight += usize::from(most == optimum);
    });
    assert!(tight > 300, "{tight}");
}

fn assert_walk_finds(graph: &Lists, optimum: usize) {
    let (mut walk, mut record, mut log) = (walk(graph, &labels(graph)), Record::default(), Log::new(true));
    while walk.advance(1000, &mut record, &mut log) != Pause::Done {}
    assert_independent(graph, &record.set.unwrap());
    assert_eq!((record.size, checked(graph, &log).unwrap() as usize), (optimum, graph.size() - optimum));
}

#[test]
fn walks_match_brute_force() {
    let mut rng = Rng::new(2);
    for _ in 0..300 {
        let graph = lists(&varied(&mut rng, 50));
        assert_walk_finds(&graph, largest_set(&graph.to_graph()).len());
    }
}

#[test]
fn every_width_splits_components() {
    let mut rng = Rng::new(3);
    for size in [128, 256, 512, 1024, 2048, LARGEST] {
        let pieces: Vec<Graph> = (0..size / 32).map(|_| nearly_regular(&mut rng, 32, 5)).collect();
        assert_walk_finds(&lists(&union(&pieces)), pieces.iter().map(|piece| largest_set(piece).len()).sum());
    }
}
