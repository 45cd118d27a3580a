//! The whole search against brute force, with its proofs checked.

use std::{
    fs,
    sync::{Arc, Mutex},
    time::Duration,
};

use super::{
    local::LocalSearch,
    pool::Pool,
    testing::{assert_independent, cliques, cover_size, lists, nearly_regular, one_thread, union, varied},
    transversal::Transversal,
    *,
};
use crate::{
    encode,
    model::{Error, Rng},
    oracle, sat,
    verify::{cover_search::check, veripb},
};

fn verify(graph: &Graph, folder: &Path) -> Result<u64> {
    let control = one_thread();
    let check_sat = |part: &Graph, bound, stem: &Path| {
        veripb::check_bound(&encode::cover::formula(part), bound, stem, &control)
    };
    check(graph, folder, &check_sat, &control)
}

/// The two bounds of a run, once its cover and its proof have been checked.
#[track_caller]
fn certified(graph: &Graph, at_most: Option<u64>, control: &Control) -> (u64, u64) {
    let folder = tempfile::tempdir().unwrap();
    let found = minimum_cover(graph, at_most, None, control, Some(folder.path())).unwrap();
    let cover = found.best.unwrap();
    assert!(graph.uncovered_edge(&cover).is_none() && cover.is_sorted_by(|u, v| u < v));
    assert!((found.bound..=cover.len() as u64).contains(&verify(graph, folder.path()).unwrap()));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    (found.bound, cover.len() as u64)
}

fn generalised_petersen(size: u32, step: u32) -> Graph {
    Graph::new(
        0,
        (0..size).flat_map(|v| [(v, (v + 1) % size), (v, size + v), (size + v, size + (v + step) % size)]),
    )
}

#[test]
fn small_graphs_match_brute_force() {
    let mut rng = Rng::new(1);
    for _ in 0..1500 {
        let graph = oracle::random_graph(&mut rng, 18);
        let size = oracle::cover_size(&graph);
        assert_eq!(certified(&graph, None, &one_thread()), (size, size));
    }
}

#[test]
fn components_and_questions_match_brute_force() {
    let mut rng = Rng::new(2);
    for _ in 0..120 {
        let pieces: Vec<Graph> = (0..1 + rng.below(3)).map(|_| varied(&mut rng, 48)).collect();
        let (graph, size) = (union(&pieces), pieces.iter().map(cover_size).sum());
        assert_eq!(certified(&graph, None, &one_thread()), (size, size));
        for at_most in [0, size - 2, size - 1, size, size + 1, u64::MAX] {
            let (lower, upper) = certified(&graph, Some(at_most), &one_thread());
            assert!(lower <= size && size <= upper && (upper <= at_most || lower > at_most));
        }
    }
}

#[test]
fn threads_agree_and_one_thread_repeats_itself() {
    let mut rng = Rng::new(3);
    for (size, degree) in [(200, 3), (130, 4), (110, 6), (100, 12)] {
        let graph = nearly_regular(&mut rng, size, degree);
        let [first, second] =
            [(); 2].map(|()| minimum_cover(&graph, None, None, &one_thread(), None).unwrap());
        assert_eq!(first.best, second.best);
        assert_eq!(certified(&graph, None, &one_thread().with_threads(4)), (first.bound, first.bound));
    }
}

#[test]
fn a_shared_tree_is_proved_in_order_from_disk() {
    let (graph, folder) = (lists(&nearly_regular(&mut Rng::new(4), 170, 8)), tempfile::tempdir().unwrap());
    let mut proof = Proof::create(Some(folder.path())).unwrap();
    let walk = branch::walk(&graph, &graph.vertices().collect::<Vec<_>>());
    let pool = Pool::new(walk, 0, usize::MAX, proof.spool(), one_thread());
    std::thread::scope(|scope| (0..3).for_each(|_| _ = scope.spawn(|| pool.serve())));
    let mut set = Vec::new();
    pool.exchange(&mut set);
    let (most, spool) = pool.outcome().unwrap().unwrap();
    proof.append(spool.unwrap()).unwrap();
    proof.finish().unwrap();
    assert!(folder.path().join("cover.proof").metadata().unwrap().len() > proof::HELD as u64);
    assert_independent(&graph, &set);
    assert_eq!(
        (set.len(), verify(&graph.to_graph(), folder.path()).unwrap() as usize),
        (most, graph.size() - most)
    );
}

#[test]
fn a_stop_at_any_report_leaves_proved_bounds() {
    let mut rng = Rng::new(5);
    let graph = union(&[nearly_regular(&mut rng, 60, 5), nearly_regular(&mut rng, 120, 6)]);
    let (size, _) = certified(&graph, None, &one_thread());
    for reports in 1.. {
        let (control, seen) = (one_thread(), Arc::new(Mutex::new(Vec::new())));
        let (stop, record) = (control.clone(), seen.clone());
        let watched = control.clone().with_watcher(move |news| {
            let mut seen = record.lock().unwrap();
            seen.push((news.lower.unwrap(), news.upper.unwrap()));
            if seen.len() == reports {
                stop.cancel();
            }
        });
        let (lower, upper) = certified(&graph, None, &watched);
        let seen = seen.lock().unwrap();
        assert!(lower <= size && size <= upper && seen.last() == Some(&(lower, upper)));
        assert!(seen.is_sorted_by(|earlier, later| earlier.0 <= later.0 && earlier.1 >= later.1));
        if !control.stopped() {
            break;
        }
    }
}

#[test]
fn hard_graphs_stop_with_bounds() {
    let mut rng = Rng::new(6);
    for (size, milliseconds) in [(400, 0), (400, 60), (20_000, 0), (20_000, 20), (20_000, 200)] {
        let graph = nearly_regular(&mut rng, size, 8);
        let control = one_thread().with_threads(2).with_time_limit(Duration::from_millis(milliseconds));
        let (lower, upper) = certified(&graph, None, &control);
        assert!(size as u64 / 3 < lower && lower < upper && upper < size as u64 * 4 / 5);
    }
}

#[test]
fn only_the_rivals_best_proof_is_kept() {
    let (graph, folder) = (generalised_petersen(300, 4), tempfile::tempdir().unwrap());
    let (control, bounds) = (one_thread(), Mutex::new(Vec::new()));
    // The second turn gets no budget, so that its bound is the worse one.
    let rival = |part: &Graph, task: RivalTask, turn: &Control| {
        let mut bounds = bounds.lock().unwrap();
        let conflicts = Some(if bounds.is_empty() { 3000 } else { 0 });
        let task =
            sat::CoverTask { known: Some(task.known), conflicts, proof: task.proof, ..Default::default() };
        let found = sat::minimum_cover(part, task, turn)?;
        bounds.push(found.bound);
        if bounds.len() == 2 {
            control.cancel();
        }
        Ok(found)
    };
    let found = minimum_cover(&graph, None, Some(&rival), &control, Some(folder.path())).unwrap();
    assert_eq!([found.bound, verify(&graph, folder.path()).unwrap()], [bounds.lock().unwrap()[0]; 2]);
    let files = fs::read_dir(folder.path()).unwrap().map(|file| file.unwrap().file_name());
    assert_eq!(itertools::sorted(files).collect::<Vec<_>>(), ["cover-1.opb", "cover-1.pbp", "cover.proof"]);
}

#[test]
fn errors_are_returned() {
    let (graph, folder) = (generalised_petersen(300, 4), tempfile::tempdir().unwrap());
    let missing = minimum_cover(&graph, None, None, &one_thread(), Some(&folder.path().join("missing")));
    assert!(matches!(missing, Err(Error::Io { .. })));
    let rival = |_: &Graph, _: RivalTask, _: &Control| Err(Error::invalid("no"));
    let failed = minimum_cover(&graph, None, Some(&rival), &one_thread().with_threads(2), None);
    assert!(matches!(failed, Err(Error::Invalid(_))));
}

/// Quadratic time or recursion would show at these sizes.
#[test]
fn large_sparse_graphs_are_reduced() {
    const N: u32 = 60_000;
    let cycle = |length: u32| (0..length).map(move |v| (v, (v + 1) % length));
    let torus = (0..10_000).flat_map(|v| [(v, v / 100 * 100 + (v + 1) % 100), (v, (v + 100) % 10_000)]);
    for (graph, size) in [
        (Graph::new(0, cycle(N + 1)), N / 2 + 1),
        (Graph::new(0, cycle(N).chain((0..N).map(|v| (v, N)))), N / 2 + 1),
        (Graph::new(0, (0..N).flat_map(|v| (0..5).map(move |hub| (v, N + hub)))), 5),
        (Graph::new(0, (0..N / 2).flat_map(|v| [(N, v), (v, N / 2 + v), (N / 2 + v, N + 1)])), N / 2 + 1),
        (Graph::new(0, torus), 5000),
        (union(&vec![generalised_petersen(5, 2); 2000]), 12_000),
    ] {
        assert_eq!(certified(&graph, None, &one_thread()), (size.into(), size.into()));
    }
}

#[test]
fn local_search_finds_largest_sets() {
    let mut rng = Rng::new(7);
    for _ in 0..100 {
        let graph = lists(&varied(&mut rng, 40));
        let set = LocalSearch::new(&graph, &[]).run(400_000, 0).unwrap();
        assert_independent(&graph, &set);
        assert_eq!((graph.size() - set.len()) as u64, cover_size(&graph.to_graph()));
    }
}

#[test]
fn a_transversal_is_found_exactly_when_there_is_one() {
    let (mut rng, control, mut outcomes) = (Rng::new(8), one_thread(), [0; 2]);
    for _ in 0..400 {
        let graph = lists(&varied(&mut rng, 36));
        let mut partition = Partition::grown(&graph, &mut Meter::new(&control)).unwrap();
        let before = partition.count;
        partition.improve(&graph, &mut rng, &mut Meter::new(&control));
        let exists = testing::largest_set(&graph.to_graph()).len() == partition.count;
        let set = Transversal::new(&graph, &partition).run(1 << 40);
        assert!(partition.count <= before);
        assert_eq!(set.as_ref().map(Vec::len), exists.then_some(partition.count));
        assert_independent(&graph, &set.unwrap_or_default());
        outcomes[usize::from(exists)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 50), "{outcomes:?}");
}

#[test]
fn no_changed_proof_or_graph_gets_a_false_bound_accepted() {
    let (mut rng, folder, mut rejected) = (Rng::new(9), tempfile::tempdir().unwrap(), 0);
    let path = folder.path().join("cover.proof");
    for round in 0..150 {
        let graph = if round % 3 == 0 { cliques(&mut rng, 34, 1, 150) } else { varied(&mut rng, 36) };
        let size = minimum_cover(&graph, None, None, &one_thread(), Some(folder.path())).unwrap().bound;
        for _ in 0..10 {
            let mut edges: Vec<_> = graph.edges().iter().map(|(u, v)| (u.0, v.0)).collect();
            edges.swap_remove(rng.below(edges.len()));
            let sparser = Graph::new(0, edges);
            assert!(!verify(&sparser, folder.path()).is_ok_and(|bound| bound > cover_size(&sparser)));
        }
        let honest = fs::read(&path).unwrap();
        for _ in 0..40 {
            let (mut bytes, at) = (honest.clone(), 22 + rng.below(honest.len() - 22));
            match rng.below(4) {
                0 => _ = bytes.remove(at),
                1 => bytes.insert(at, honest[rng.below(honest.len())]),
                2 => bytes[at] = bytes[at].wrapping_add(1),
                _ => bytes[at] = honest[rng.below(honest.len())],
            }
            fs::write(&path, bytes).unwrap();
            match check(&graph, folder.path(), &|_, _, _| Err(Error::rejected("no files")), &one_thread()) {
                Ok(bound) => assert!(bound <= size),
                Err(Error::Rejected(_)) => rejected += 1,
                Err(other) => panic!("{other}"),
            }
        }
    }
    assert!(rejected > 4000, "{rejected}");
}
