//! Tests that need other programs or a corpus. `.ci/run` provides them; a missing one is a failure.

use std::{collections::HashMap, path::PathBuf};

use crate::harness::Scratch;

#[test]
#[ignore = "needs the veripb program"]
fn tools_veripb_accepts_our_proofs_alone() {
    let scratch = Scratch::new();
    for arguments in [
        "gap tree instances/petersen.gr --k 5 --epsilon 1/200",
        "cover instances/cubic60.gr",
        "cover instances/dodecahedron.gr --solver varisat",
        "tree instances/weather.csv --max-errors 1 --max-depth 4",
        "explain instances/clinic.csv --positive ill --epsilon 0.1",
        "gap conjunction instances/random.cnf",
    ] {
        scratch.expect(&format!("gapcert {arguments} --engine sat --certificate c"), 0, "");
        let each = "for proof in c/*.pbp; do veripb ${proof%.pbp}.opb $proof > said && grep 's VERIFIED UNSAT' said && ! grep -i assum said || exit 1; done";
        scratch.expect(each, 0, "s VERIFIED UNSATISFIABLE");
    }
}

#[test]
#[ignore = "needs the cadical program"]
fn tools_cadicals_proofs_and_models_are_checked() {
    let scratch = Scratch::new();
    scratch.expect("gapcert generate csp -n 150 -m 750 --seed 3 -o u.cnf", 0, "");
    for (options, file) in [("", "p.drat"), ("--no-binary", "p.txt")] {
        scratch.expect(&format!("cadical -q {options} u.cnf {file}"), 20, "");
        scratch.expect(&format!("gapcert check u.cnf --proof {file}"), 0, "s VERIFIED");
        scratch.expect(&format!("gzip -k {file}; gapcert check u.cnf --proof {file}.gz"), 0, "s VERIFIED");
        scratch.expect(
            &format!("head -c 2000 {file} > cut; gapcert check u.cnf --proof cut"),
            1,
            "s NOT VERIFIED",
        );
    }
    for (problem, met, missed, value) in ROUND_TRIPS {
        let decoded = scratch
            .json(&format!("gapcert encode {problem} {met} | cadical | gapcert decode {problem} {met}"));
        assert_eq!(decoded["value"], value);
        scratch.expect(&format!("gapcert encode {problem} {missed} -o f.cnf; cadical -q f.cnf f.drat; gapcert check f.cnf --proof f.drat"), 0, "s VERIFIED");
    }
}

/// A problem, a bound that it meets, one that it misses, and its optimum.
pub const ROUND_TRIPS: [(&str, &str, &str, u64); 3] = [
    ("cover instances/petersen.gr", "--at-most 6", "--at-most 5", 6),
    ("tree instances/k4-gap.csv --max-errors 18", "--max-leaves 3", "--max-leaves 2", 3),
    ("explain instances/multiplexer.csv", "--mu 8/64", "--mu 9/64", 8),
];

#[test]
#[ignore = "needs RC2, from python-sat"]
fn tools_rc2_solves_our_wcnf() {
    let scratch = Scratch::new();
    for (problem, _, _, value) in ROUND_TRIPS {
        for style in ["", "--vnew"] {
            scratch.expect(&format!("gapcert encode {problem} --wcnf -o f.wcnf && python3 -m pysat.examples.rc2 -vv {style} f.wcnf > model"), 0, "");
            assert_eq!(
                scratch.json(&format!("gapcert decode {problem} --wcnf --model model"))["value"],
                value
            );
        }
    }
}

#[test]
#[ignore = "needs GNU parallel"]
fn tools_parallel_runs_the_shards() {
    let shards =
        "parallel 'gapcert regress instances/manifest.toml --shard {}/4 --json > {}.json' ::: 1 2 3 4";
    Scratch::new().expect(
        &format!("{shards} && gapcert regress instances/manifest.toml --merge [1-4].json"),
        0,
        "passed, 0 failed",
    );
}

/// The rows of a `.tsv` in the folder named by `GAPCERT_CORPUS`, each with its file's whole path.
fn corpus(folder: &str, answers: &str) -> Vec<HashMap<String, String>> {
    let folder =
        PathBuf::from(std::env::var("GAPCERT_CORPUS").expect("GAPCERT_CORPUS names the corpus")).join(folder);
    let mut reader =
        csv::ReaderBuilder::new().delimiter(b'\t').quoting(false).from_path(folder.join(answers)).unwrap();
    let mut rows: Vec<HashMap<String, String>> = reader.deserialize().map(Result::unwrap).collect();
    rows.iter_mut()
        .for_each(|row| _ = row.insert("path".into(), format!("'{}'", folder.join(&row["file"]).display())));
    assert!(!rows.is_empty());
    rows
}

fn certify(scratch: &Scratch, arguments: &str, value: &str) {
    scratch.expect(&format!("gapcert {arguments} --time-limit 120 --certificate c > /dev/null && gapcert verify c --expect {value}"), 0, "Verified");
}

fn quick(seconds: &str, most: f64) -> bool {
    seconds.parse().is_ok_and(|seconds: f64| seconds <= most)
}

#[test]
#[ignore = "needs the corpus"]
fn corpus_formulas_and_proofs() {
    let scratch = Scratch::new();
    for row in corpus("cnf", "status.tsv") {
        let (path, formula) = (&row["path"], row["path"].replace(".drat", ".cnf").replace(".lrat", ".cnf"));
        match row["status"].as_str() {
            "SAT" => scratch.expect(&format!("gapcert check {path} > model; gapcert check {path} --model model"), 0, "s VERIFIED"),
            "UNSAT" => scratch.expect(&format!("gapcert check {path} --write-proof p.lrat; [ $? = 20 ] && gapcert check {path} --proof p.lrat"), 0, "s VERIFIED"),
            _ => scratch.expect(&format!("gapcert check {formula} --proof {path}"), 0, "s VERIFIED"),
        };
    }
}

#[test]
#[ignore = "needs the corpus"]
fn corpus_covers_and_conjunctions() {
    let scratch = Scratch::new();
    for row in corpus("graphs", "optima.tsv").iter().filter(|row| quick(&row["wegotyoucovered_s"], 6.0)) {
        certify(&scratch, &format!("cover {}", row["path"]), &row["cover"]);
        if quick(&row["rc2_s"], 6.0) {
            certify(&scratch, &format!("cover {} --engine sat", row["path"]), &row["cover"]);
        }
    }
    for row in corpus("conjunctions", "optima.tsv") {
        for engine in if quick(&row["rc2_cpu_s"], 2.0) { &["auto", "sat"][..] } else { &["auto"] } {
            certify(&scratch, &format!("explain {} --engine {engine}", row["path"]), &row["optimum"]);
        }
    }
    for row in corpus("conjunctions/hard", "optima.tsv") {
        certify(&scratch, &format!("explain {}", row["path"]), &row["optimum"]);
    }
}

#[test]
#[ignore = "needs the corpus"]
fn corpus_trees() {
    let scratch = Scratch::new();
    for row in corpus("trees", "optima.tsv").iter().filter(|row| quick(&row["sketch_s"], 10.0)) {
        certify(&scratch, &format!("tree {}", row["path"]), &row["leaves"]);
    }
    for row in corpus("trees-depth", "optima.tsv") {
        certify(
            &scratch,
            &format!(
                "tree {} --format label-first --minimize errors --max-depth {}",
                row["path"], row["max_depth"]
            ),
            &row["errors"],
        );
    }
}
