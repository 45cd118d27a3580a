//! Regression runs.

use serde_json::json;

use crate::harness::Scratch;

const MANIFEST: &str = r#"# Kept as typed.
[[case]]
run = ["cover", "instances/petersen.gr"]
value = 7   # too large

[[case]]
name = "a <b> & \"c\""
run = ["cover", "instances/mobius.gr"]
value = 4

[[case]]
run = ["gap", "tree", "instances/k4.gr", "--k", "2"]
verdict = "yes"
tree.value = 226

# Nothing recorded yet.
[[case]]
run = ["tree", "instances/multiplexer.csv"]

[[case]]
run = ["tree", "instances/survey.csv", "--minimize", "errors"]
value = "3/4"
"#;

fn verdicts(scratch: &Scratch, line: &str, status: i32) -> serde_json::Value {
    let results: serde_json::Value =
        serde_json::from_str(&scratch.expect(&format!("{line} --json"), status, "").out).unwrap();
    results["cases"].as_array().unwrap().iter().map(|case| case["verdict"].clone()).collect()
}

#[test]
fn the_projects_own_manifest_passes_with_certificates() {
    let results = Scratch::new().json("gapcert regress instances/manifest.toml --verify");
    assert!(results["passed"].as_u64().unwrap() >= 40 && results["failed"] == 0);
}

#[test]
fn every_change_fails_and_update_keeps_comments_and_order() {
    let scratch = Scratch::new();
    scratch.write("m.toml", MANIFEST);
    assert_eq!(
        verdicts(&scratch, "gapcert regress m.toml --junit j.xml", 1),
        json!(["smaller", "larger", "changed", "unrecorded", "pass"])
    );
    let xml = scratch.read("j.xml");
    assert!(
        xml.contains(r#"tests="5" failures="4""#)
            && xml.contains("a &lt;b&gt; &amp; &quot;c&quot;")
            && xml.contains("value was 7, now 6")
    );
    scratch.expect("gapcert regress m.toml --update", 0, "5 passed, 0 failed");
    let updated = MANIFEST
        .replace("= 7", "= 6")
        .replace("= 4", "= 5")
        .replace("\"yes\"", "\"no\"")
        .replace("multiplexer.csv\"]\n", "multiplexer.csv\"]\nvalue = 8\n");
    assert_eq!(scratch.read("m.toml"), updated);
}

#[test]
fn no_answer_in_time_and_errors_fail_and_are_never_recorded() {
    let scratch = Scratch::new();
    let manifest = "[[case]]\nrun = ['cover', 'g.gr']\ntime_limit = 0.2\nvalue = 1\n[[case]]\nrun = ['cover', 'none.gr']\nvalue = 1\n[[case]]\nrun = ['cover', 'instances/k4.gr']\nvalu = 3\n";
    scratch.write("m.toml", manifest).expect("gapcert generate regular -n 1500 --degree 7 -o g.gr", 0, "");
    assert_eq!(
        verdicts(&scratch, "gapcert regress m.toml --update", 1),
        json!(["timeout", "error", "changed"])
    );
    assert_eq!(scratch.read("m.toml"), manifest);
    scratch.write("m.toml", "[[case]]\nvalue = 1\n").expect("gapcert regress m.toml", 2, "m.toml:1");
    scratch.write("m.toml", "\n[[case]]\nrun = [\n").expect("gapcert regress m.toml", 2, "m.toml:");
}

#[test]
fn shards_merge_into_one_report() {
    let scratch = Scratch::new();
    scratch
        .write("m.toml", MANIFEST)
        .run("for i in 1 2 3; do gapcert regress m.toml --shard $i/3 --json > $i.json; done");
    assert_eq!(
        verdicts(&scratch, "gapcert regress m.toml --merge 3.json 1.json 2.json", 1),
        verdicts(&scratch, "gapcert regress m.toml", 1)
    );
    assert_eq!(
        verdicts(&scratch, "gapcert regress m.toml --merge 1.json 3.json", 1),
        json!(["smaller", "missing", "changed", "unrecorded", "missing"])
    );
    scratch.expect("gapcert regress m.toml --merge 1.json 1.json", 2, "two results");
    scratch.expect("gapcert regress m.toml --shard 0/3", 2, "from 1");
}

#[test]
fn another_solver_is_held_to_the_optima() {
    let scratch = Scratch::new();
    scratch.write("it's $(a) table.csv", scratch.read("instances/multiplexer.csv"));
    scratch.write("m.toml", "[[case]]\nrun = ['tree', \"it's $(a) table.csv\"]\nvalue = 8\n[[case]]\nrun = ['check', 'x.cnf']\nstatus = 'satisfiable'\n");
    for (command, verdict) in [
        ("gapcert tree {input} {args} --json", "pass"),
        ("echo 8", "pass"),
        ("echo 9", "larger"),
        ("echo 7", "smaller"),
        ("gapcert tree {input} --epsilon 0.2 --json", "error"),
        ("echo many", "error"),
        ("false", "error"),
        ("sleep 30", "timeout"),
    ] {
        let line = format!(
            "gapcert regress m.toml --time-limit {} --command '{command}'",
            if verdict == "timeout" { 0.2 } else { 60.0 }
        );
        assert_eq!(
            verdicts(&scratch, &line, (verdict != "pass").into()),
            json!([verdict, "skipped"]),
            "{command}"
        );
    }
}
