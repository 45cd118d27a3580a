//! Both gaps at the papers' own parameters, and the values that brute force gave for small ones.

use gapcert::{
    Solver,
    model::{Amount, Class, Column, Graph, Predicate, Rng, Table},
    problem::{GapTreeOptions, TreeOptions},
    reductions::{IsEdge, conjunction, generate, xor},
};
use serde_json::json;

use crate::harness::{Scratch, csv, solvers};

fn named(name: &str) -> Graph {
    generate::named_graph(name).unwrap()
}

fn hard(name: &str, ell: u64, copies: u32) -> Table {
    xor::table(&IsEdge::new(&named(name), ell).unwrap().hard_distribution().unwrap(), copies).unwrap()
}

fn optimum(table: &Table) -> u64 {
    Solver::default().tree(table, &TreeOptions::default()).unwrap().outcome.value.unwrap()
}

#[test]
fn frontiers_are_those_of_brute_force() {
    let frontiers: [(_, _, _, _, &[u64]); 9] = [
        ("path-3", 1, 1, 16, &[8, 6, 4, 4, 2, 1, 0]),
        ("cycle-3", 0, 1, 12, &[6, 4, 4, 2, 2, 0]),
        ("cycle-3", 1, 1, 24, &[12, 10, 8, 8, 6, 5, 4, 3, 2, 1, 0]),
        ("cycle-3", 2, 1, 36, &[18, 16, 14, 12, 12, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]),
        ("cycle-4", 1, 1, 32, &[16, 14, 12, 10, 8, 8, 6, 5, 4, 3, 2, 1, 0]),
        ("complete-4", 0, 1, 24, &[12, 9, 8, 7, 5, 5, 3, 2, 2, 0]),
        ("complete-4", 1, 1, 48, &[24, 21, 18, 17, 15, 14, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]),
        ("cycle-5", 1, 1, 40, &[20, 18, 16, 14, 12, 12, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0]),
        ("path-2", 0, 2, 16, &[8, 8, 7, 6, 4, 3, 2, 1, 0]),
    ];
    for ((name, ell, copies, weight, frontier), solver) in itertools::iproduct!(frontiers, solvers()) {
        // SAT takes many seconds over the middle of the largest frontiers.
        if solver.engine == gapcert::solve::Engine::Sat && weight > 32 {
            continue;
        }
        let table = hard(name, ell, copies);
        let answer = solver.tree(&table, &TreeOptions { frontier: true, ..TreeOptions::default() }).unwrap();
        assert_eq!(table.total_weight(), weight);
        assert_eq!(
            answer.frontier.iter().map(|point| (point.lower, point.errors)).collect::<Vec<_>>(),
            frontier.iter().map(|&e| (e, e)).collect::<Vec<_>>(),
            "{name} {ell}"
        );
    }
}

#[test]
fn optima_on_all_inputs_and_of_xors_are_those_of_brute_force() {
    for (name, optima) in [
        ("path-2", &[3, 5][..]),
        ("path-3", &[5, 8]),
        ("cycle-3", &[7, 12, 17]),
        ("complete-4", &[14, 23]),
        ("cycle-5", &[15, 23]),
    ] {
        for (ell, &leaves) in (0..).zip(optima) {
            assert_eq!(
                optimum(&IsEdge::new(&named(name), ell).unwrap().truth_table().unwrap()),
                leaves,
                "{name} {ell}"
            );
        }
    }
    for (name, ell, leaves) in [("path-2", 1, 25), ("path-3", 0, 16), ("path-3", 1, 49), ("cycle-3", 0, 36)] {
        assert_eq!(optimum(&hard(name, ell, 2)), leaves, "{name} {ell}");
    }
}

#[test]
fn the_tree_gap_at_the_papers_parameters() {
    let scratch = Scratch::new();
    let gap = |arguments: &str| {
        let answer = scratch.json(&format!("gapcert gap tree instances/{arguments}"));
        assert_eq!(answer["tree"]["status"], "optimal");
        json!([
            answer["verdict"],
            answer["ell"],
            answer["yes_bound"],
            answer["no_bound"],
            answer["gap_open"],
            answer["tree"]["value"]
        ])
    };
    assert_eq!(gap("petersen.gr --k 5"), json!(["no", 150, 3170, 3171, true, 3172]));
    assert_eq!(
        gap("petersen.gr --k 5 --engine sat --solver varisat"),
        json!(["no", 150, 3170, 3171, true, 3172])
    );
    assert_eq!(gap("mobius.gr --k 5"), json!(["yes", 150, 3170, 3171, true, 3021]));
    assert_eq!(gap("mobius.gr --k 5 --ell 3 --solver varisat"), json!(["yes", 3, 230, 84, false, 81]));
    // 215 · 21 + 1 leaves, less one for each of the 64 units of error.
    assert_eq!(gap("petersen.gr --k 5 --epsilon 1/200"), json!(["no", 214, 4450, 4451, true, 4452]));
    assert_eq!(gap("petersen.gr --k 4 --k-no 7"), json!(["neither", 50, 1119, 1122, true, 1072]));
    assert_eq!(
        gap("dodecahedron.gr --k 11 --memory-limit 1GiB"),
        json!(["no", 600, 25241, 25242, true, 25243])
    );
    let amplified = gap("petersen.gr --k 5 --xor 20 --factor 2");
    assert_eq!((&amplified[0], &amplified[1], &amplified[4]), (&json!("no"), &json!(526), &json!(true)));
    assert_eq!(amplified[5], num_bigint::BigInt::from(527 * 21 + 1).pow(20).to_string());

    let both = scratch.json("gapcert gap tree instances/petersen.gr");
    assert_eq!(
        [&both["yes"]["verdict"], &both["yes"]["k"], &both["no"]["verdict"], &both["no"]["k"]],
        [&json!("yes"), &json!(6), &json!("no"), &json!(5)]
    );
    scratch.expect(
        "gapcert gap tree instances/petersen.gr --k 5 --epsilon 1/60",
        2,
        "no ℓ opens the gap: that needs 4εm < k' - k",
    );
    scratch.expect("gapcert gap tree instances/petersen.gr --k 5 --factor 2", 2, "raise --xor");
    scratch.expect("gapcert gap tree instances/petersen.gr --k 5 --k-no 5", 2, "must be above");
}

#[test]
fn an_xor_with_errors_is_solved_if_small_and_else_rests_on_the_theorem() {
    let scratch = Scratch::new();
    let small = scratch
        .json("gapcert generate graph path-2 | gapcert gap tree - --k 0 --ell 0 --xor 2 --epsilon 1/4");
    assert_eq!((&small["basis"], &small["tree"]["value"]), (&json!("certificate"), &json!(5)));
    let line = "gapcert gap tree instances/petersen.gr --k 5 --xor 2 --epsilon 1/1000";
    let large = scratch.json(line);
    assert_eq!((&large["basis"], &large["tree"]["lower"]), (&json!("theorem"), &large["no_bound"]));
    scratch.expect(line, 0, "rests on Theorem 8");
}

#[test]
fn the_tree_solver_sees_only_the_table() {
    let (table, mut rng) = (hard("petersen", 150, 1), Rng::new(7));
    let mut rows: Vec<usize> = (0..table.rows()).collect();
    rng.shuffle(&mut rows);
    let table = table.select(&rows);
    let mut columns = table.columns().to_vec();
    rng.shuffle(&mut columns);
    let disguise = |(at, column): (usize, &Column)| {
        Column::binary(format!("f{at}"), column.passing(gapcert::model::Cut::Is(rng.coin().into())))
    };
    let columns: Vec<Column> = columns.iter().enumerate().map(disguise).collect();
    let labels = table.labels().iter().map(|label| Class(1 - label.0)).collect();
    let scratch = Scratch::new();
    scratch.write("t.csv", csv(&table.relabelled(columns, table.classes().to_vec(), labels).unwrap()).bytes);
    assert_eq!(scratch.json("gapcert tree t.csv")["value"], 3172);
    assert_eq!(scratch.json("gapcert tree t.csv --max-errors 100 --engine sat")["value"], 3072);
    assert_eq!(scratch.json("gapcert tree t.csv --minimize errors --max-leaves 3100")["value"], 72);
    assert_eq!(
        scratch.json("gapcert generate tree-table instances/mobius.gr --k 5 | gapcert tree -")["value"],
        3021
    );
}

#[test]
fn small_gaps_match_the_closed_form_on_random_graphs() {
    let mut rng = Rng::new(3);
    for round in 0..120 {
        let graph = crate::oracle::random_graph(&mut rng, 9);
        let (m, ell) = (graph.edges().len() as u64, 1 + rng.below(4) as u64);
        if IsEdge::new(&graph, ell).is_ok() {
            let spare = rng.below((m * ell) as usize + 1) as u64;
            let options = GapTreeOptions {
                ell: Some(ell),
                epsilon: Amount::new(spare, 4 * m * (ell + 1)),
                ..GapTreeOptions::default()
            };
            let checked = solvers()[round % 4].gap_tree(&graph, &options).unwrap();
            assert!(checked.verified && checked.answer.sides[0].theorem_tree.is_some());
            assert_eq!(
                checked.answer.sides[1].lower,
                ((ell + 1) * (crate::oracle::cover_size(&graph) + m) + 1 - spare).into()
            );
        }
    }
}

#[test]
fn planted_3sat_is_explainable_and_random_is_not() {
    for (seed, planted) in itertools::iproduct!(0..6, [true, false]) {
        let (csp, _) = generate::csp(Predicate::parse("or", 3, 2).unwrap(), 10, 750, planted, seed).unwrap();
        let checked =
            solvers()[if seed == 0 { 2 } else { 0 }].gap_conjunction(&csp, &Default::default()).unwrap();
        assert!(checked.verified && checked.answer.gap_open);
        assert_eq!((checked.answer.explainable, checked.answer.satisfiable), (Some(planted), Some(planted)));
    }
    Scratch::new().expect(
        "gapcert generate csp -n 20 -m 400 | gapcert gap conjunction -",
        0,
        "too small for a gap",
    );
}

#[test]
fn mu_is_the_exact_binomial_quantile() {
    for (n, m, at_three_quarters, at_99, open) in [
        (20, 400, 22, 14, false),
        (6, 600, 33, 24, true),
        (10, 750, 42, 32, true),
        (20, 1000, 57, 45, true),
        (30, 1500, 87, 73, true),
    ] {
        let (csp, _) = generate::csp(Predicate::parse("or", 3, 2).unwrap(), n, m, false, 0).unwrap();
        assert_eq!(
            [75, 99].map(|percent| conjunction::mu_rows(&csp, Amount::new(percent, 100).fraction())),
            [at_three_quarters, at_99]
        );
        assert_eq!(conjunction::gap_is_open(2 * n as usize, at_99, 0), open);
    }
}

#[test]
fn the_reduced_table_follows_the_papers_encoding() {
    let scratch = Scratch::new();
    scratch.write("c.cnf", format!("p cnf 3 8\n{}", "1 -3 0\n".repeat(8))).expect(
        "gapcert gap conjunction c.cnf --table t.csv",
        0,
        "",
    );
    let table = scratch.read("t.csv");
    assert!(table.starts_with("\"z(1,1)\",\"z(1,2)\",\"z(2,1)\",\"z(2,2)\",\"z(3,1)\",\"z(3,2)\",label\n"));
    let kept: Vec<&str> = table.lines().filter(|row| row.ends_with(",0")).collect();
    assert!(!kept.is_empty() && kept.iter().all(|&row| row == "1,0,1,1,0,1,0"));
    assert_eq!(scratch.run("gapcert generate conjunction-table c.cnf").out, table);
    scratch.expect("gapcert explain t.csv --alphabet 'z(1,1),z(3,2)'", 0, "Optimal");

    scratch.expect("gapcert gap conjunction c.cnf --predicate 1001", 2, "true on all zeros and on all ones");
    scratch.expect("gapcert gap conjunction c.cnf --predicate 011", 2, "4 digits");
    scratch.write("c.cnf", "p cnf 3 2\n1 2 0\n1 2 3 0\n").expect(
        "gapcert gap conjunction c.cnf",
        2,
        "c.cnf:3",
    );
    scratch.write("c.cnf", "p cnf 3 2\n1 2 0\n1 -1 0\n").expect(
        "gapcert gap conjunction c.cnf",
        2,
        "c.cnf:3: this constraint repeats",
    );
}
