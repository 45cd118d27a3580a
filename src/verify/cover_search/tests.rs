//! Each rule accepts a step that meets its precondition and rejects one that does not.

use super::*;

const TRIANGLE: &[(u32, u32)] = &[(0, 1), (1, 2), (0, 2)];
const PATH: &[(u32, u32)] = &[(0, 1), (1, 2), (2, 3)];
const SQUARE: &[(u32, u32)] = &[(0, 1), (1, 2), (2, 3), (0, 3)];
const PENTAGON: &[(u32, u32)] = &[(0, 1), (1, 2), (2, 3), (3, 4), (0, 4)];
const CLAW: &[(u32, u32)] = &[(0, 1), (0, 2), (0, 3)];
const TWINS: &[(u32, u32)] = &[(0, 2), (0, 3), (0, 4), (1, 2), (1, 3), (1, 4)];

fn check_bytes(edges: &[(u32, u32)], bytes: &[u8]) -> Result<u64> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("cover.proof"), bytes).unwrap();
    let check_sat = |graph: &Graph, bound, stem: &Path| {
        require(stem.ends_with("cover-7") && bound == crate::oracle::cover_size(graph), "the rival is wrong")
    };
    check(&Graph::new(0, edges.iter().copied()), folder.path(), &check_sat, &Control::default())
}

/// Checks a proof written as letters and numbers below 256, each of which is one byte.
fn run(edges: &[(u32, u32)], text: &str) -> Result<u64> {
    let bytes = text.split_whitespace().map(|word| word.parse().unwrap_or(word.as_bytes()[0]));
    check_bytes(edges, &HEADER.iter().copied().chain(bytes).collect::<Vec<_>>())
}

#[track_caller]
fn proves(edges: &[(u32, u32)], text: &str, bound: u64) {
    assert_eq!(run(edges, text).unwrap(), bound);
}

#[track_caller]
fn rejects(edges: &[(u32, u32)], text: &str, fault: &str) {
    let result = run(edges, text);
    assert!(matches!(&result, Err(Error::Rejected(reason)) if reason.contains(fault)), "{result:?}");
}

#[test]
fn framing() {
    proves(PATH, "l 0 0", 0);
    rejects(PATH, "", "cut short");
    rejects(PATH, "l 0", "cut short");
    rejects(PATH, "l 0 0 0", "after its end");
    rejects(PATH, "x", "no known kind");
    rejects(PATH, "l 255 255 255 255 127", "too large");
    rejects(PATH, "l 128 128 128 128 128 128 128 128 128 0", "too long");
    rejects(PATH, "c 255 255 255 127", "longer than the graph");
    rejects(PATH, "c 1 4", "not in the graph");
    assert!(matches!(check_bytes(PATH, b"gapcert cover proof 2\nl\0\0"), Err(Error::Rejected(_))));
    let empty = tempfile::tempdir().unwrap();
    let missing = check(&Graph::default(), empty.path(), &|_, _, _| Ok(()), &Control::default());
    assert!(matches!(missing, Err(Error::Rejected(_))));
}

#[test]
fn loops_are_taken_and_the_rest_is_renumbered() {
    proves(&[(1, 1), (1, 2), (4, 7)], "c 2 0 1 l 0 0", 2);
    rejects(&[(1, 1), (1, 2), (4, 7)], "c 2 1 2 l 0 0", "not in the graph");
}

#[test]
fn clique() {
    proves(TRIANGLE, "c 3 0 1 2 l 0 0", 2);
    rejects(PATH, "c 3 0 1 2", "lacks an edge");
    rejects(PATH, "c 2 1 1", "lacks an edge");
    rejects(PATH, "c 2 0 1 c 2 1 2", "not in the graph");
}

#[test]
fn unconfined() {
    proves(PATH, "u 1 1 0 l 0 0", 1);
    proves(PENTAGON, "u 0 2 1 4 l 0 0", 1);
    rejects(PATH, "u 0 0", "not shown");
    rejects(PATH, "u 0 1 1", "not shown");
    rejects(CLAW, "u 1 2 0 0", "not shown");
    rejects(PATH, "u 0 1 3", "exactly one");
    rejects(SQUARE, "u 0 2 1 3", "exactly one");
}

#[test]
fn funnel() {
    proves(PENTAGON, "f 0 1 c 3 2 3 4 l 0 0", 3);
    proves(TRIANGLE, "f 0 1 l 0 0", 2);
    rejects(PATH, "f 0 2", "not adjacent");
    rejects(CLAW, "f 0 1", "no clique");
}

#[test]
fn twins() {
    proves(&[TWINS, &[(4, 5)]].concat(), "t 5 0 1 2 3 4 c 2 2 5 l 0 0", 3);
    rejects(&TWINS[1..], "t 5 0 1 2 3 4", "three common");
    rejects(TWINS, "t 5 0 0 2 3 4", "three common");
    rejects(TWINS, "t 4 0 1 2 3", "five vertices");
}

#[test]
fn desk() {
    let desk = |legs: &[(u32, u32)]| [SQUARE, legs].concat();
    proves(&desk(&[(0, 4), (2, 4), (1, 5), (3, 5)]), "d 4 0 1 2 3 c 2 4 5 l 0 0", 3);
    rejects(&desk(&[(0, 4), (1, 5), (3, 5)]), "d 4 0 1 2 3", "too few");
    rejects(&desk(&[(0, 4), (2, 6), (2, 7), (1, 5), (3, 5)]), "d 4 0 1 2 3", "too many");
    rejects(&desk(&[(0, 4), (2, 4), (1, 4), (3, 4)]), "d 4 0 1 2 3", "share a neighbour");
    rejects(PATH, "d 4 0 1 2 3", "no 4-cycle");
    rejects(SQUARE, "d 4 0 1 0 3", "no 4-cycle");
    rejects(SQUARE, "d 3 0 1 2", "four vertices");
}

#[test]
fn part() {
    proves(PATH, "p 2 2 3 c 2 0 1 l 0 0 c 2 0 1 l 0 0", 2);
    rejects(PATH, "p 2 2 3 l 0 0 c 2 1 2", "not in the graph");
    rejects(PATH, "p 2 0 2 c 2 0 1", "lacks an edge");
    rejects(PATH, "p 2 1 1", "increasing");
    rejects(PATH, &"p 0 ".repeat(NESTING + 1), "too deeply");
}

#[test]
fn branch() {
    proves(CLAW, "b 0 0 l 0 0 l 0 0", 1);
    proves(CLAW, "b 1 0 c 2 0 2 l 0 0 l 0 0", 1);
    proves(SQUARE, "b 0 1 2 l 0 0 l 0 0", 2);
    rejects(CLAW, "b 0 0 l 0 0", "cut short");
    rejects(PATH, "b 0 1 1", "no mirror");
    rejects(&[CLAW, &[(3, 4)]].concat(), "b 0 1 4", "no mirror");
    // The edge that the first side's funnel adds is gone on the second side.
    rejects(&[PENTAGON, &[(5, 6)]].concat(), "b 5 0 f 0 1 l 0 0 c 2 2 4", "lacks an edge");
}

#[test]
fn leaf() {
    let cliques = "l 3 1 0 2 1 2 2 3 4";
    proves(PENTAGON, &format!("{cliques} 0"), 2);
    proves(PENTAGON, &format!("{cliques} 1 0 1 2"), 3);
    proves(PENTAGON, &format!("{cliques} 1 1 0 2 0"), 3);
    rejects(PENTAGON, &format!("{cliques} 1 1 0"), "cut short");
    rejects(PENTAGON, &format!("{cliques} 2 0 1 2 0 1 2"), "may be full");
    rejects(PENTAGON, &format!("{cliques} 1 0 0"), "cannot");
    rejects(PENTAGON, &format!("{cliques} 1 3"), "cannot");
    rejects(PATH, "l 1 2 0 2 0", "lacks an edge");
    rejects(PATH, "l 2 2 0 1 2 1 2 0", "not in the graph");
    rejects(PATH, "l 1 0 0", "empty");
}

#[test]
fn a_full_clique_unlocks_its_group_only_once() {
    let singles = "l 3 1 0 1 1 1 2";
    proves(TRIANGLE, &format!("{singles} 2 0 1 2 0 1"), 2);
    rejects(TRIANGLE, &format!("{singles} 2 0 1 2 0"), "cut short");
    rejects(&[(0, 1), (0, 2)], &format!("{singles} 2 0 1 2 0 0"), "cannot");
}

#[test]
fn rival() {
    proves(PENTAGON, "c 2 0 1 s 1 7", 2);
    rejects(PENTAGON, "c 2 0 1 s 3 7", "rival is wrong");
}

#[test]
fn added_edges_are_limited() {
    // Each fold along a path moves all the leaves of a hub at its end.
    let (leaves, folds) = (1000, 500);
    let edges = (1..=2 * folds).map(|v| (v - 1, v)).chain((1..=leaves).map(|leaf| (0, 2 * folds + leaf)));
    let (mut graph, _) = Shrinking::without_loops(&Graph::new(0, edges));
    graph.room = 5 * leaves as usize;
    let accepted = (0..folds).take_while(|fold| rules::funnel(2 * fold + 1, 2 * fold, &mut graph).is_ok());
    assert_eq!(accepted.count(), 5);
}
