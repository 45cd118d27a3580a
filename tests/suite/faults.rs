//! Limits, interruptions and failing disks.

use gapcert::model::Rng;
use itertools::Itertools;
use serde_json::Value as Json;

use crate::harness::Scratch;

/// A table that no engine can finish.
fn noise(rows: usize, columns: usize) -> String {
    let mut rng = Rng::new(1);
    let header = (0..columns).map(|at| format!("c{at},")).join("") + "y";
    let mut row =
        || (0..columns).map(|_| format!("{},", rng.below(2))).join("") + if rng.coin() { "1" } else { "0" };
    std::iter::once(header).chain((0..rows).map(|_| row())).join("\n")
}

fn hopeless() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("t.csv", noise(3000, 120)).expect(
        "gapcert generate regular -n 1500 --degree 7 -o g.gr",
        0,
        "",
    );
    scratch
}

#[test]
fn a_time_limit_gives_the_best_answer_true_bounds_and_a_certificate() {
    let scratch = hopeless();
    let jobs = [
        "tree t.csv",
        "tree t.csv --epsilon 0.1",
        "tree t.csv --minimize errors --max-depth 7",
        "cover g.gr",
        "explain t.csv --epsilon 0.2",
    ];
    for (job, engine) in jobs.into_iter().cartesian_product(["auto", "sat", "sat --solver varisat"]) {
        // `timeout` only guards against a hang. How closely the limit holds is for the benchmark.
        let ran = scratch.expect(
            &format!("timeout 60 gapcert {job} --engine {engine} --time-limit 0.4 --json --certificate c"),
            3,
            "\"limit\"",
        );
        let answer: Json = serde_json::from_str(&ran.out).unwrap();
        assert!(
            answer["lower"].as_u64().unwrap() < answer["upper"].as_u64().unwrap_or(u64::MAX),
            "{job} {engine}"
        );
        scratch.expect("gapcert verify c", 0, "Stopped early");
    }
    scratch.expect("gapcert gap tree g.gr --ell 1 --k 700 --time-limit 0.5", 3, "Stopped early");
    scratch.expect("sleep 2 | gapcert cover - --time-limit 0.1 --json", 3, "\"limit\"");
    scratch.expect("gapcert generate csp -n 900 -m 4000 | gapcert check - --time-limit 0.2", 3, "s UNKNOWN");
}

#[test]
fn a_run_with_no_time_still_gives_bounds_for_a_small_input() {
    let scratch = Scratch::new();
    let jobs = [
        "tree instances/clinic.csv",
        "tree instances/clinic.csv --frontier --minimize errors",
        "minimize instances/bloated.json",
        "cover instances/cubic60.gr",
        "explain instances/multiplexer.csv",
        "gap tree instances/petersen.gr --k 5",
        "gap conjunction instances/random.cnf",
    ];
    for (job, engine) in jobs.into_iter().cartesian_product(["auto", "sat"]) {
        scratch.expect(
            &format!("gapcert {job} --engine {engine} --time-limit 0 --certificate c"),
            3,
            "Stopped early",
        );
        scratch.expect("gapcert verify c", 0, "Stopped early");
    }
}

#[test]
fn ctrl_c_gives_the_best_answer() {
    hopeless().expect("timeout --preserve-status -s INT 1.5 gapcert cover g.gr", 3, "The optimum is between");
}

#[test]
fn a_memory_limit_stops_sat_and_not_the_search() {
    let scratch = hopeless();
    scratch.expect("timeout 60 gapcert explain t.csv --engine sat --memory-limit 1MiB", 3, "Stopped early");
    scratch.expect("gapcert tree instances/clinic.csv --memory-limit 4MiB", 0, "Optimal");
}

#[test]
fn input_past_a_limit_is_refused_in_little_memory() {
    let scratch = Scratch::new();
    scratch
        .write("g.gr", "p td 4000000000 1\n1 2\n")
        .write("f.cnf", "p cnf 2000000000 1\n2000000000 0\n")
        .write("wide.cnf", "p cnf 90000000 1\n1 2 0\n");
    for arguments in [
        "cover g.gr",
        "check f.cnf",
        "gap conjunction wide.cnf",
        "gap tree instances/petersen.gr --ell 1000000000",
        "gap tree instances/petersen.gr --ell 18446744073709551615",
        "gap tree instances/petersen.gr --xor 4000000000",
        "generate tree-table instances/petersen.gr --ell 9 --xor 9",
        "generate tree-table instances/petersen.gr --ell 9 --all-inputs",
        "generate cover-tree instances/petersen.gr --ell 9 --xor 9",
        "generate graph complete-1000000",
        "generate csp -n 10 -m 99999999999",
        "generate csp -n 99 -m 9 -k 60",
        &format!("explain instances/multiplexer.csv --query '{}s0{}'", "(".repeat(5000), ")".repeat(5000)),
    ] {
        scratch.expect(&format!("ulimit -v 1048576; timeout 20 gapcert {arguments}"), 2, "limit");
    }
}

#[test]
fn vertices_and_variables_that_are_only_declared_cost_no_memory() {
    let scratch = Scratch::new();
    scratch
        .write("g.gr", "p td 50000000 2\n1 49999999\n7 49999999\n")
        .write("f.cnf", "p cnf 90000000 2\n90000000 0\n-90000000 0\n");
    for engine in ["auto", "sat", "sat --solver varisat"] {
        let line = format!(
            "ulimit -v 1048576; gapcert cover g.gr --engine {engine} --certificate c -q > /dev/null && gapcert verify c"
        );
        scratch.expect(&line, 0, "1 vertex.\n49999999");
    }
    scratch.expect("ulimit -v 1048576; gapcert parameters g.gr --k 1 --delta-prime 1", 0, "conditions hold");
    scratch.expect(
        "ulimit -v 1048576; gapcert check f.cnf --certificate c; gapcert verify c",
        0,
        "unsatisfiable",
    );
}

#[test]
fn a_full_disk_leaves_earlier_files_whole_and_no_new_ones() {
    let scratch = Scratch::new();
    scratch.expect("gapcert tree instances/weather.csv --certificate c --out t.json && gapcert check instances/random.cnf --write-proof r.lrat", 20, "");
    scratch.expect("gapcert generate csp -n 60 -m 400 -o u.cnf", 0, "");
    let (names, tree, proof) = (scratch.names(), scratch.read("t.json"), scratch.read("r.lrat"));
    for arguments in [
        "tree instances/clinic.csv --certificate c",
        "cover instances/cubic60.gr --engine sat --certificate c",
        "cover instances/cubic60.gr --engine sat --solver varisat --certificate new",
        "gap conjunction instances/random.cnf --certificate c",
        "tree instances/k4-gap.csv --out t.json",
        "check u.cnf --write-proof r.lrat",
    ] {
        // A limit on file size makes writes fail as a full disk does.
        scratch.expect(&format!("trap '' XFSZ; ulimit -f 1; gapcert {arguments}"), 2, "File too large");
    }
    assert_eq!((scratch.names(), scratch.read("t.json"), scratch.read("r.lrat")), (names, tree, proof));
    scratch.expect("gapcert verify c --input instances/weather.csv", 0, "Verified");
    scratch.expect("gapcert tree instances/weather.csv --out missing/t.json", 2, "missing/t.json");
    scratch.expect("gapcert tree instances/weather.csv --certificate t.json/c", 2, "t.json/c");
}

#[test]
fn a_kill_leaves_the_earlier_certificate() {
    let scratch = hopeless();
    scratch.expect("gapcert cover instances/petersen.gr --certificate c", 0, "");
    scratch.expect(
        "timeout -s KILL 0.5 gapcert cover g.gr --certificate c; gapcert verify c --expect 6",
        0,
        "Verified",
    );
}

#[test]
fn a_folder_with_anything_else_is_never_overwritten() {
    let scratch = Scratch::new();
    scratch.expect("gapcert cover instances/k4.gr --certificate instances", 2, "not overwritten");
    scratch.expect(
        "mkdir mine; echo 1 2 > mine/input.gr; gapcert cover mine/input.gr --certificate mine",
        2,
        "not overwritten",
    );
    scratch.expect("gapcert cover instances/k4.gr --certificate a/b && gapcert tree instances/weather.csv --certificate a/b && ls a/b", 0, "input.csv");
    for name in ["notes.txt", "input.bak", "tree-1.svg"] {
        scratch.expect(&format!("touch a/b/{name}; gapcert cover instances/k4.gr --certificate a/b; status=$?; rm a/b/{name} && exit $status"), 2, "not overwritten");
    }
}

#[test]
fn a_closed_pipe_ends_the_program_quietly() {
    let ran = Scratch::new().expect(
        "gapcert generate tree-table instances/petersen.gr --k 5 | head -c 4",
        0,
        "v1_0",
    );
    assert_eq!(ran.err, "");
}
