//! Damaged and forged certificates never get a false claim accepted.

use std::{fs, path::Path};

use gapcert::{Error, model::Rng, verify::verify};
use serde_json::{Value as Json, json};

use crate::{
    harness::{ROOT, Scratch, copy_folder, solvers},
    solvers::{random_cover_job, random_explain_job, random_tree_job},
    truth::assert_true,
};

fn mutate(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let digits: Vec<usize> = (0..bytes.len()).filter(|&at| bytes[at].is_ascii_digit()).collect();
    let mut lines: Vec<Vec<u8>> = bytes.split_inclusive(|&byte| byte == b'\n').map(Vec::from).collect();
    let (at, line, other) = (rng.below(bytes.len()), rng.below(lines.len()), rng.below(lines.len()));
    match rng.below(8) {
        _ if bytes.is_empty() => {}
        0 => bytes.truncate(at),
        1 => bytes[at] = rng.bits() as u8,
        2 => *bytes = [&lines[..line], &lines[line + 1..]].concat().concat(),
        3 => *bytes = (lines.swap(line, other), lines.concat()).1,
        4 if !digits.is_empty() => bytes.insert(digits[rng.below(digits.len())], b'9'),
        _ if !digits.is_empty() => bytes[digits[rng.below(digits.len())]] = b'0' + rng.below(10) as u8,
        _ => bytes[at] ^= 1,
    }
}

#[test]
fn no_mutation_gets_a_false_claim_accepted() {
    let (mut rejected, control) = (0, Default::default());
    for (seed, make) in itertools::iproduct!(0..24, [random_tree_job, random_cover_job, random_explain_job]) {
        let (mut rng, folder) = (Rng::new(seed), tempfile::tempdir().unwrap());
        let (job, source) = make(&mut rng);
        solvers()[seed as usize % 4].run(&job, &[source], Some(folder.path())).unwrap();
        let files = itertools::sorted(folder.path().read_dir().unwrap().map(|file| file.unwrap().path()));
        for (path, _) in itertools::iproduct!(files, 0..12) {
            let original = fs::read(&path).unwrap();
            let mut bytes = original.clone();
            mutate(&mut bytes, &mut rng);
            fs::write(&path, bytes).unwrap();
            match verify(folder.path(), None, &control) {
                Ok(verified) => assert_true(&verified.report),
                Err(Error::Rejected(_)) => rejected += 1,
                Err(other) => panic!("{other}"),
            }
            fs::write(&path, original).unwrap();
        }
    }
    assert!(rejected > 1500, "only {rejected} mutants were rejected");
}

fn edit(scratch: &Scratch, name: &str, change: impl FnOnce(&mut Json)) {
    let mut json = serde_json::from_str(&scratch.read(name)).unwrap();
    change(&mut json);
    scratch.write(name, json.to_string());
}

/// Moves the value and both bounds of a claim.
fn claim(scratch: &Scratch, value: u64, more: impl FnOnce(&mut Json)) {
    edit(scratch, "c/claim.json", |claim| {
        ["value", "lower", "upper"].into_iter().for_each(|field| claim[field] = value.into());
        more(claim);
    });
}

fn certified(arguments: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.expect(
        &format!("gapcert {arguments} --threads 1 --certificate c && gapcert verify c"),
        0,
        "Verified",
    );
    scratch
}

#[test]
fn a_worse_cover_with_matching_bounds_is_rejected() {
    for (engine, reason) in [("sat", "not a valid proof"), ("search", "needs 6 vertices, not 7")] {
        let scratch = certified(&format!("cover instances/petersen.gr --engine {engine}"));
        let mut names = Json::Null;
        edit(&scratch, "c/evidence.json", |steps| {
            let step = &mut steps[0]["cover"];
            let mut cover: Vec<u64> = serde_json::from_value(step["cover"].take()).unwrap();
            cover.push((0..10).find(|vertex| !cover.contains(vertex)).unwrap());
            cover.sort_unstable();
            names = cover.iter().map(|vertex| (vertex + 1).to_string()).collect();
            (step["cover"], step["bound"]["value"]) = (cover.into(), 7.into());
        });
        claim(&scratch, 7, |claim| claim["cover"] = names);
        if engine == "sat" {
            scratch.expect("gapcert verify c", 1, "is not the formula");
            scratch.write("c/cover-1.opb", scratch.read("c/cover-1.opb").replace(">= 5 ;", ">= 4 ;"));
        }
        scratch.expect("gapcert verify c", 1, reason);
    }
}

/// Grafts the witness of a narrower question onto the proof of the real one, and moves the bound to match.
#[test]
fn a_worse_tree_or_conjunction_with_matching_bounds_is_rejected() {
    for engine in ["sat", "search"] {
        let scratch = certified(&format!("explain instances/clinic.csv --positive ill --engine {engine}"));
        let worse = scratch
            .json("gapcert explain instances/clinic.csv --positive ill --alphabet age --certificate w");
        let steps: Json = serde_json::from_str(&scratch.read("w/evidence.json")).unwrap();
        edit(&scratch, "c/evidence.json", |own| {
            own[0]["conjunction"]["best"] = steps[0]["conjunction"]["best"].clone();
            own[0]["conjunction"]["bound"]["value"] = worse["value"].clone();
        });
        claim(&scratch, worse["value"].as_u64().unwrap(), |claim| {
            claim["conjunction"] = worse["conjunction"].clone()
        });
        assert!(!scratch.expect("gapcert verify c", 1, "Rejected").out.contains("claim.json has"));

        let scratch = Scratch::new();
        scratch.write("t.csv", "a,b,c,y\n0,0,0,0\n0,1,0,1\n1,0,1,1\n1,1,1,0\n1,1,0,1\n0,0,1,0\n");
        let best = scratch.json(&format!("gapcert tree t.csv --engine {engine} --certificate c"))["value"]
            .as_u64()
            .unwrap();
        edit(&scratch, "c/evidence.json", |steps| {
            let trees = &mut steps[0]["trees"];
            let nodes = trees["trees"][0].as_array_mut().unwrap();
            let (at, end) = (nodes.iter().position(|node| node.get("leaf").is_some()).unwrap(), nodes.len());
            nodes.extend([nodes[at].clone(), nodes[at].clone()]);
            nodes[at] =
                json!({"split": {"test": {"column": 0, "cut": {"is": 1}}, "yes": end, "no": end + 1}});
            for bound in trees["bounds"].as_array_mut().unwrap() {
                for field in ["/0/paths/tests", "/0/critical/cost", "/0/cores/0/leaves"] {
                    bound.pointer_mut(field).into_iter().for_each(|value| *value = best.into());
                }
            }
        });
        claim(&scratch, best + 1, |claim| claim["leaves"] = (best + 1).into());
        assert!(!scratch.expect("gapcert verify c", 1, "Rejected").out.contains("claim.json has"));
    }
}

#[test]
fn proofs_that_conclude_nothing_or_assume_are_rejected() {
    let scratch = certified("cover instances/petersen.gr --engine sat");
    let proof =
        |steps: &str| format!("pseudo-Boolean proof version 2.0\nf 16\n{steps}end pseudo-Boolean proof\n");
    for (steps, reason) in [
        ("output NONE\nconclusion NONE\n", "not accepted"),
        ("a >= 1 ;\noutput NONE\nconclusion UNSAT\n", "not accepted"),
        ("soli x1\noutput NONE\nconclusion UNSAT\n", "not accepted"),
        ("rup >= 1 ;\noutput NONE\nconclusion UNSAT\n", "not a valid proof"),
        ("output NONE\nconclusion UNSAT\n", "not a valid proof"),
        ("red >= 1 ; ; begin\noutput NONE\nconclusion UNSAT\n", "not a valid proof"),
        ("pol 99999999999 1 +\n", "not a valid proof"),
        ("", "not a valid proof"),
    ] {
        scratch.write("c/cover-1.pbp", proof(steps)).expect("gapcert verify c", 1, reason);
    }
    scratch.write("c/cover-1.pbp", "").expect("gapcert verify c", 1, "cut short");
    scratch.expect("rm c/cover-1.pbp; gapcert verify c", 1, "not a valid proof");
}

#[test]
fn each_rule_of_the_replay_rejects() {
    let cover = "cover instances/petersen.gr";
    let paths = "tree instances/weather.csv --engine sat";
    let gap = "gap tree instances/mobius.gr --k 5 --ell 2";
    for (arguments, file, field, value, reason) in [
        (cover, "claim", "/version", json!(2), "format version"),
        (cover, "claim", "/problem/command", json!("fly"), "does not state a problem"),
        (cover, "claim", "/value", json!(5), "value = 5, but the evidence shows 6"),
        (cover, "claim", "/problem/at_most", json!(5), "status"),
        (cover, "evidence", "/0/cover/cover", json!([0, 1, 2, 3, 4, 5]), "misses an edge"),
        (cover, "evidence", "/0/cover/cover/5", json!(77), "not in the graph"),
        (cover, "evidence", "/0/cover/bound", json!(null), "status"),
        (cover, "evidence", "/0", json!("undecided"), "not for this job"),
        (paths, "evidence", "/0/trees/trees/0/0/split/test/column", json!(9), "does not allow"),
        (
            paths,
            "evidence",
            "/0/trees/trees/0/0/split/test",
            json!({"column": 1, "cut": {"is": 3}}),
            "does not allow",
        ),
        (paths, "evidence", "/0/trees/trees/0/0/split/yes", json!(0), "reached twice"),
        (paths, "evidence", "/0/trees/bounds/0/0/paths/rows", json!([1, 1]), "distinct rows"),
        (paths, "evidence", "/0/trees/bounds/0/0/paths/triples", json!([[0, 1, 99]]), "three paths"),
        (paths, "evidence", "/0/trees/bounds/0/0/paths/errors", json!(1), "is not the formula"),
        (
            paths,
            "evidence",
            "/0/trees/bounds/0/0",
            json!({"critical": {"prices": null, "cost": 9}}),
            "not for this job",
        ),
        (
            "explain instances/clinic.csv --positive ill",
            "evidence",
            "/0/conjunction/best",
            json!([]),
            "more errors than allowed",
        ),
        (
            "explain instances/clinic.csv --positive ill",
            "evidence",
            "/0/conjunction/best/0/test/column",
            json!(9),
            "does not allow",
        ),
        (gap, "claim", "/verdict", json!("no"), "verdict"),
        (gap, "claim", "/yes_bound", json!(1), "yes_bound"),
        (gap, "claim", "/gap_open", json!(true), "gap_open"),
        (gap, "claim", "/problem/options/ell", json!(3), "is not the formula"),
        (gap, "evidence", "/2", json!("undecided"), "theorem_tree_leaves"),
        (gap, "evidence", "/2", json!({"satisfiable": []}), "clause"),
        ("gap conjunction instances/planted.cnf", "evidence", "/0/satisfiable", json!([]), "clause"),
        (
            "gap conjunction instances/planted.cnf",
            "evidence",
            "/0",
            json!({"unsatisfiable": 1}),
            "csp-1.lrat",
        ),
        ("gap conjunction instances/random.cnf", "claim", "/mu_rows", json!(3), "mu_rows"),
        (
            "minimize instances/bloated.json",
            "evidence",
            "/0/smaller_tree/inputs/0/0",
            json!(2),
            "not one of the tree's",
        ),
        (
            "minimize instances/bloated.json",
            "evidence",
            "/0/smaller_tree/equivalent",
            json!([{"leaf": 0}]),
            "Rejected",
        ),
    ] {
        let scratch = certified(arguments);
        edit(&scratch, &format!("c/{file}.json"), |json| {
            *json.pointer_mut(field).unwrap_or_else(|| panic!("no {field}")) = value
        });
        scratch.expect("gapcert verify c", 1, reason);
    }
    let scratch = certified(cover);
    scratch.expect("cp c/input.gr c/input.txt; gapcert verify c", 1, "more than one input");
    scratch.expect("rm c/input.*; gapcert verify c", 1, "input is missing");
    scratch.expect("gapcert verify nowhere", 2, "nowhere");
}

#[test]
fn verify_holds_a_certificate_to_a_file_and_a_value() {
    let scratch = certified("cover instances/petersen.gr");
    scratch.expect(
        "gapcert verify c --input instances/petersen.gr --expect 6",
        0,
        "Optimal: a cover of 6 vertices",
    );
    scratch.expect(
        "(echo c renamed; cat instances/petersen.gr) > same.gr; gapcert verify c --input same.gr",
        0,
        "Verified",
    );
    scratch.expect("gapcert verify c --input instances/mobius.gr", 1, "not about instances/mobius.gr");
    scratch.expect("gapcert verify c --expect 5", 1, "optimum of 6, not 5");
    certified("cover instances/petersen.gr --at-most 7").expect(
        "gapcert verify c --expect 6",
        1,
        "no optimum",
    );
    certified("tree instances/clinic.csv --max-errors 3 --ignore age").expect(
        "gapcert verify c",
        0,
        "--ignore age --max-errors 3",
    );
}

#[test]
fn certificates_stored_by_earlier_releases_still_verify() {
    let stored = Path::new(ROOT).join("tests/stored");
    let folders: Vec<_> = stored.read_dir().unwrap().map(|folder| folder.unwrap().path()).collect();
    assert!(folders.len() >= 10);
    for folder in folders {
        let copy = tempfile::tempdir().unwrap();
        copy_folder(&folder, copy.path());
        assert!(
            verify(copy.path(), None, &Default::default())
                .unwrap_or_else(|error| panic!("{folder:?}: {error}"))
                .report
                .finished()
        );
    }
}
