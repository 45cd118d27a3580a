//! The command-line contract: fields, exit statuses and saved files.

use serde_json::json;

use crate::harness::Scratch;

#[test]
fn a_saved_tree_predicts_and_scores_by_column_name() {
    let scratch = Scratch::new();
    let found = scratch.json("gapcert tree instances/weather.csv --out t.json --out t.dot --out t.svg");
    assert_eq!(
        [&found["status"], &found["errors"], &found["lower"]],
        [&json!("optimal"), &json!(0), &found["leaves"]]
    );
    assert!(
        scratch.read("t.json").contains("\"version\"")
            && scratch.read("t.dot").starts_with("digraph")
            && scratch.read("t.svg").contains("celsius")
    );
    scratch.write("new.csv", "windy,note,celsius,sky\nno,,20,clear\nYES,x,20,Rain\n");
    assert_eq!(scratch.run("gapcert predict t.json new.csv").out, "bike\ntram\n");
    scratch.write(
        "moved.csv",
        "commute,windy,celsius,sky\nbike,no,20,clear\nwalk,yes,20,rain\nwalk,no,2,clear\n",
    );
    assert_eq!(scratch.json("gapcert predict t.json moved.csv --score")["errors"], 1);
    scratch.write("short.csv", "windy,sky\nno,clear\n").expect(
        "gapcert predict t.json short.csv",
        2,
        "celsius",
    );
    scratch.expect("gapcert tree instances/weather.csv --out t.png", 2, ".json, .dot, .svg");
}

#[test]
fn a_saved_cover_is_scored() {
    let scratch = Scratch::new();
    scratch.expect("gapcert cover instances/petersen.gr --out p.vc && head -1 p.vc", 0, "s vc 10 6");
    assert_eq!(scratch.json("gapcert cover instances/petersen.gr --score p.vc")["value"], 6);
    scratch.write("bad.vc", "s vc 10 2\n1\n2\n").expect(
        "gapcert cover instances/petersen.gr --score bad.vc",
        1,
        "misses the edge 3 4",
    );
    assert_eq!(scratch.json("gapcert cover instances/petersen.gr --at-most 5")["status"], "infeasible");
    assert_eq!(scratch.json("gapcert cover instances/petersen.gr --at-most 6")["status"], "feasible");
}

#[test]
fn shares_and_weights_are_exact() {
    let scratch = Scratch::new();
    scratch.write("t.csv", format!("x,y\n{}1,0\n", "0,1\n".repeat(9)));
    for epsilon in ["0.1", "1/10", "1e-1"] {
        let answer = scratch.json(&format!("gapcert explain t.csv --epsilon {epsilon}"));
        assert_eq!([&answer["value"], &answer["conjunction"]], [&json!(10), &json!([])]);
    }
    assert_eq!(
        scratch.json("gapcert explain t.csv --epsilon 0.09999999999999999")["conjunction"],
        json!([{"feature": "x", "op": "==", "value": 0}])
    );
    assert_eq!(scratch.json("gapcert explain t.csv --epsilon 0.1 --reliable")["value"], 9);
    assert_eq!(scratch.json("gapcert tree instances/survey.csv --minimize errors")["value"], 0.75);
    scratch.write("w.csv", "x,w,y\n0,1/3,a\n0,1/2,b\n1,0,c\n");
    assert_eq!(scratch.json("gapcert tree w.csv --weight w --minimize errors")["value"], "1/3");
    scratch.expect("gapcert explain t.csv --epsilon 1.5", 2, "between 0 and 1");
}

#[test]
fn explain_takes_a_label_or_a_query() {
    let scratch = Scratch::new();
    scratch.expect("gapcert explain instances/clinic.csv", 2, "--positive: ill, well");
    let answer =
        scratch.json("gapcert explain instances/multiplexer.csv --query 'out & !s1' --alphabet s0,s1,d0");
    assert_eq!((&answer["value"], answer["conjunction"].as_array().unwrap().len()), (&json!(8), 3));
    let nothing = scratch.json("gapcert explain instances/multiplexer.csv --alphabet s0");
    assert_eq!([&nothing["value"], &nothing["conjunction"]], [&json!(0), &json!(false)]);
    scratch.expect("gapcert explain instances/multiplexer.csv --alphabet s9", 2, "\"s9\"");
    assert_eq!(scratch.json("gapcert explain instances/multiplexer.csv --mu 1/8")["status"], "feasible");
}

#[test]
fn check_solves_lints_and_verifies() {
    let scratch = Scratch::new();
    for solver in ["cadical", "varisat"] {
        scratch.expect(
            &format!("gapcert check instances/random.cnf --solver {solver} --write-proof r.lrat"),
            20,
            "s UNSATISFIABLE",
        );
        scratch.expect("gapcert check instances/random.cnf --proof r.lrat", 0, "s VERIFIED");
        scratch.expect(
            &format!("gapcert check instances/planted.cnf --solver {solver} --write-proof no.lrat > model"),
            10,
            "",
        );
        scratch.expect("gapcert check instances/planted.cnf --model model", 0, "s VERIFIED");
        for formula in ["p cnf 2 2\n0\n1 0\n", "p cnf 90000000 3\n90000000 -90000000 0\n7 7 0\n-7 0\n"] {
            scratch.write("u.cnf", formula).expect(
                &format!("gapcert check u.cnf --solver {solver} --write-proof u.lrat"),
                20,
                "",
            );
            scratch.expect("gapcert check u.cnf --proof u.lrat", 0, "s VERIFIED");
        }
    }
    assert!(!scratch.path("no.lrat").exists());
    scratch.expect("gapcert check instances/planted.cnf --proof r.lrat", 1, "s NOT VERIFIED");
    scratch.expect("gapcert check instances/random.cnf --model model", 1, "s NOT VERIFIED");
    scratch.expect(
        "head -n 3 r.lrat > cut.lrat; gapcert check instances/random.cnf --proof cut.lrat",
        1,
        "s NOT VERIFIED",
    );
    scratch.write("unused.cnf", "p cnf 3 1\n2 0\n").expect("gapcert check unused.cnf", 10, "v -1 2 -3 0");
    scratch.write("loose.cnf", "p cnf 1 1\n1 0\n2 0\n").expect(
        "gapcert check loose.cnf",
        10,
        "warning: loose.cnf:3",
    );
    scratch.expect("gapcert check --lint loose.cnf instances/petersen.gr", 1, "instances/petersen.gr: OK");
    scratch.write("cut.cnf", "p cnf 2 2\n1 0\n").expect("gapcert check cut.cnf", 2, "cut.cnf");
    let many = scratch.expect("gapcert check instances/planted.cnf instances/random.cnf", 0, "");
    assert_eq!(many.out, "instances/planted.cnf: SATISFIABLE\ninstances/random.cnf: UNSATISFIABLE\n");
    scratch.expect("gapcert check cut.cnf instances/random.cnf", 2, "instances/random.cnf: UNSATISFIABLE");
}

#[test]
fn encoded_problems_come_back_through_a_solver() {
    let scratch = Scratch::new();
    for (problem, met, missed, value) in crate::outside::ROUND_TRIPS {
        let best = scratch.json(&format!("gapcert {problem}"))["value"].clone();
        assert_eq!(best, value);
        scratch.expect(&format!("gapcert encode {problem} {met} | gapcert check - > model"), 10, "");
        assert_eq!(scratch.json(&format!("gapcert decode {problem} {met} --model model"))["value"], value);
        scratch.expect(&format!("gapcert encode {problem} {missed} | gapcert check - > none"), 20, "");
        scratch.expect(&format!("gapcert decode {problem} {missed} --model none"), 2, "no model");
        scratch.expect(&format!("gapcert decode {problem} {missed} --model model"), 1, "");
        scratch.expect(&format!("gapcert encode {problem} --wcnf | gapcert check --lint -"), 0, "OK (WCNF");
        scratch.expect(&format!("gapcert encode {problem}"), 2, "needs a bound");
    }
}

/// The files in `instances/` were made by these commands, so their bytes pin the generators.
#[test]
fn a_seed_gives_the_same_bytes_as_ever() {
    let scratch = Scratch::new();
    for (arguments, file) in [
        ("graph petersen", "petersen.gr"),
        ("graph mobius-10", "mobius.gr"),
        ("regular -n 60 --seed 1", "cubic60.gr"),
        ("csp -n 10 -m 750 --planted --seed 1", "planted.cnf"),
        ("csp -n 10 -m 750 --seed 1", "random.cnf"),
        ("csp -n 8 -m 600 --predicate xor-maj --planted --seed 1", "xor-maj.cnf"),
        ("tree-table instances/k4.gr --ell 1", "k4-gap.csv"),
    ] {
        scratch.expect(&format!("gapcert generate {arguments} | cmp - instances/{file}"), 0, "");
    }
    for (vertices, degree) in [(8, 7), (9, 4), (10, 0), (30, 21), (200, 3)] {
        let graph = gapcert::reductions::generate::regular_graph(vertices, degree, 5).unwrap();
        assert!(
            graph.neighbours().iter().all(|list| list.len() == degree as usize)
                && graph.edges().len() == (vertices * degree / 2) as usize
        );
    }
    scratch.expect("gapcert generate regular -n 5", 2, "even");
    scratch.expect(
        "gapcert generate csp -n 4 -m 300 -k 2 --symbols 3 --planted --table | gapcert explain -",
        0,
        "12 columns",
    );
}

#[test]
fn sweeps_frontiers_and_measures_write_their_files() {
    let scratch = Scratch::new();
    let tree =
        scratch.expect("gapcert sweep tree instances/petersen.gr --k 5 --ells 149..150 --plot s.svg", 0, "");
    assert!(
        tree.out.ends_with("149,3150,3150,3151,false,no,true\n150,3170,3171,3172,true,no,true\n"),
        "{tree:?}"
    );
    assert!(scratch.read("s.svg").contains("opens at ℓ = 150"));
    scratch.expect("gapcert sweep conjunction -n 6 -m 300,600 --seeds 2 --out s.csv --plot s.svg", 0, "");
    assert_eq!(scratch.read("s.csv").lines().count(), 9);
    let frontier =
        scratch.json("gapcert tree instances/k4-gap.csv --frontier --plot f.svg")["frontier"].clone();
    assert_eq!(
        (&frontier[0], &frontier[18]),
        (&json!({"leaves": 1, "errors": 24}), &json!({"leaves": 19, "errors": 0}))
    );
    assert!(scratch.read("f.svg").contains("least error"));
    scratch.expect(
        "gapcert tree instances/multiplexer.csv --max-leaves 3 --minimize errors --out rough.json",
        0,
        "",
    );
    assert_eq!(
        scratch.json("gapcert measure instances/multiplexer.csv --hard-distribution h.csv")["certificate_complexity"],
        3
    );
    scratch.expect(
        "gapcert measure instances/multiplexer.csv --tree rough.json --patch exact.json",
        0,
        "Lemma 6.2",
    );
    assert_eq!(scratch.json("gapcert predict exact.json h.csv --score")["errors"], 0);
}

#[test]
fn every_subcommand_has_an_example_in_its_help() {
    let (scratch, mut open) = (Scratch::new(), vec!["gapcert".to_string()]);
    while let Some(command) = open.pop() {
        let help = scratch.expect(&format!("{command} --help"), 0, "Example").out;
        let listed =
            help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
        let names =
            listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
        open.extend(names.filter(|name| *name != "help").map(|name| format!("{command} {name}")));
    }
    scratch.expect("gapcert completions zsh", 0, "#compdef gapcert");
    scratch.expect("gapcert man --out pages && cat pages/gapcert-gap-tree.1", 0, ".TH");
}

#[test]
fn one_thread_repeats_itself() {
    let scratch = Scratch::new();
    for arguments in [
        "tree instances/clinic.csv",
        "tree instances/clinic.csv --max-errors 2",
        "cover instances/cubic60.gr",
        "gap conjunction instances/random.cnf",
    ] {
        let line = format!("gapcert {arguments} --threads 1");
        assert_eq!(scratch.json(&line), scratch.json(&line));
    }
}
