//! The whole search against brute force, with its proofs checked.

use super::*;
use crate::{model::Rng, oracle, verify::cover_search::check};

#[test]
fn small_graphs_match_brute_force() {
    let (mut rng, folder) = (Rng::new(1), tempfile::tempdir().unwrap());
    let control = Control::default().with_threads(1);
    for _ in 0..2000 {
        let graph = oracle::random_graph(&mut rng, 22);
        let found = minimum_cover(&graph, None, None, &control, Some(folder.path())).unwrap();
        let (cover, size) = (found.best.unwrap(), oracle::cover_size(&graph));
        assert_eq!((graph.uncovered_edge(&cover), cover.len() as u64, found.bound), (None, size, size));
        assert_eq!(check(&graph, folder.path(), &|_, _, _| unreachable!(), &control).unwrap(), size);
    }
}
