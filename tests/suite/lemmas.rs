//! Each statement of the two papers, against exact values on random instances.

use gapcert::{
    Solver,
    encode::critical::{Critical, Prices},
    model::{
        Amount, Class, Column, Conjunction, Control, Fraction, Graph, Predicate, Rng, Table, Tolerance, Tree,
        rows_where,
    },
    problem::{ExplainOptions, TreeOptions},
    reductions::{
        Approximation, IsEdge, TreeGap, conjunction, generate, learners, sensitivity::PartialFunction, xor,
    },
    sat,
};
use itertools::{Itertools, iproduct};
use num_bigint::BigInt;

use crate::oracle;

/// A partial function on at most `bits` bits; now and then its last bit nearly copies its first.
fn random_function(rng: &mut Rng, bits: usize, most_rows: usize) -> PartialFunction {
    let (width, copied) = (1 + rng.below(bits), rng.coin());
    let inputs = (0..2 + rng.below(most_rows - 1)).map(|_| {
        let input = rng.below(1 << width);
        input | usize::from(copied && (input & 1 == 1) != (rng.below(4) == 0)) << width
    });
    let inputs = inputs.unique().collect_vec();
    let columns = (0..width + usize::from(copied)).map(|bit| {
        Column::binary(format!("b{bit}"), rows_where(inputs.len(), |row| inputs[row] >> bit & 1 == 1))
    });
    let labels = rng.bits() | 1;
    PartialFunction::new(
        &Table::two_class(columns.collect_vec(), &rows_where(inputs.len(), |row| labels >> row & 1 == 1))
            .unwrap(),
    )
    .unwrap()
}

pub fn random_tree(rng: &mut Rng, table: &Table, depth: u32) -> Tree {
    let tests = table.tests().collect_vec();
    Tree::grow(depth, |left| match left > 0 && !tests.is_empty() && rng.below(4) > 0 {
        true => Err((tests[rng.below(tests.len())], left - 1, left - 1)),
        false => Ok(Class(rng.below(table.classes().len()) as u32)),
    })
}

fn simple_graphs(seed: u64, vertices: usize) -> impl Iterator<Item = Graph> {
    let mut rng = Rng::new(seed);
    std::iter::repeat_with(move || oracle::random_graph(&mut rng, vertices))
        .filter(|graph| IsEdge::new(graph, 0).is_ok())
}

fn size(table: &Table) -> u64 {
    oracle::frontier(table, None).len() as u64
}

fn error(tree: &Tree, table: &Table) -> Fraction {
    Fraction::new(tree.errors(table).into(), table.total_weight().into())
}

#[test]
fn measures_are_exact_and_claim_5_1_and_lemmas_5_2_and_6_2_hold() {
    let (mut rng, mut bounded) = (Rng::new(1), 0);
    for round in 0..400 {
        let function = random_function(&mut rng, 4, 14);
        let table = function.table();
        let tree = random_tree(&mut rng, table, round % 4);
        let (measures, leaf) = (Solver::default().measure(&function, &tree).unwrap(), tree.route(table));
        let difference = |a: usize, b: usize| {
            table.columns().iter().rev().fold(0u32, |bits, c| 2 * bits + (c.code(a) ^ c.code(b)))
        };
        let rivals = |x: usize| (0..table.rows()).filter(move |&y| table.labels()[y] != table.labels()[x]);
        assert_eq!(
            Some(measures.sensitivity),
            (0..table.rows())
                .map(|x| rivals(x).filter(|&y| difference(x, y).is_power_of_two()).count())
                .max()
        );
        for input in &measures.inputs {
            let differences = rivals(input.row)
                .filter(|&y| leaf[y] == leaf[input.row])
                .map(|y| difference(input.row, y))
                .collect_vec();
            let fewest = (0..32u32)
                .filter(|bits| differences.iter().all(|d| d & bits != 0))
                .map(u32::count_ones)
                .min();
            assert_eq!(
                (Some(input.certificate.len() as u32), input.sensitivity),
                (fewest, differences.iter().filter(|d| d.is_power_of_two()).count())
            );
        }
        assert_eq!(measures.patched.errors(table), 0);
        assert!(
            size(table) <= measures.patched.leaves() && measures.patched.leaves() <= measures.patch_up_bound
        );
        if let Some(bound) = measures.error_bound {
            assert!(error(&tree, &function.hard_distribution().unwrap()) >= bound);
            bounded += 1;
        }
    }
    assert!(bounded > 50);
}

/// For each leaf of a tree on two copies and each copy, the rows of one copy that its path lets through.
fn paths_by_block(tree: &Tree, one: &Table) -> Vec<[Vec<usize>; 2]> {
    let (width, all) = (one.columns().len() as u32, (0..one.rows()).collect_vec());
    let mut leaves = Vec::new();
    Tree::grow((0, [all.clone(), all]), |(at, rows): (usize, [Vec<usize>; 2])| match tree.nodes()[at] {
        gapcert::model::Node::Leaf(_) => {
            leaves.push(rows);
            Ok(())
        }
        gapcert::model::Node::Split { test, yes, no } => {
            let side = |answer: bool| {
                let (mut rows, column) = (rows.clone(), &one.columns()[(test.column.0 % width) as usize]);
                rows[(test.column.0 / width) as usize]
                    .retain(|&row| test.cut.holds(column.code(row)) == answer);
                rows
            };
            Err(((), (yes, side(true)), (no, side(false))))
        }
    });
    leaves
}

#[test]
fn theorem_6_and_lemmas_8_1_and_9_1_hold_for_two_copies() {
    let (mut rng, solver, mut bounded) = (Rng::new(2), Solver::default(), 0);
    for _ in 0..150 {
        let function = random_function(&mut rng, 2, 6);
        let (one, ones) = (function.table(), function.one_inputs());
        let both = xor::table(one, 2).unwrap();
        let best = solver.tree(one, &TreeOptions::default()).unwrap().outcome.witness.unwrap().tree;
        let stacked = xor::stack(&best, one.columns().len(), 2).unwrap();
        assert_eq!(
            (size(&both), stacked.leaves(), stacked.errors(&both)),
            (size(one).pow(2), size(one).pow(2), 0)
        );

        let tree = random_tree(&mut rng, &both, 3);
        let (mut patch_up, mut sensitive) = (0, 0);
        for blocks in paths_by_block(&tree, one) {
            let inputs = |rows: &Vec<usize>| ones.iter().copied().filter(|x| rows.contains(x)).collect_vec();
            let certificates = |rows: &Vec<usize>| {
                inputs(rows)
                    .into_iter()
                    .map(|x| solver.certificate(&function, x, |y| rows.contains(&y)).unwrap().len())
                    .sum::<usize>()
            };
            patch_up += blocks.iter().map(|rows| 1 + certificates(rows) as u64).product::<u64>();
            let [first, second] = blocks.map(|rows| {
                inputs(&rows)
                    .into_iter()
                    .map(|x| function.sensitive_neighbours(x).iter().filter(|y| rows.contains(y)).count())
                    .collect_vec()
            });
            sensitive += iproduct!(first, second)
                .filter(|&pair| pair != (0, 0))
                .map(|(a, b)| a.max(1) * b.max(1))
                .sum::<usize>();
        }
        assert!(size(&both) <= patch_up);
        if ones.iter().all(|&x| !function.sensitive_neighbours(x).is_empty()) {
            let hard = xor::table(&function.hard_distribution().unwrap(), 2).unwrap();
            assert!(
                error(&tree, &hard)
                    >= Fraction::new(
                        sensitive.into(),
                        (2 * ones.len() * function.sensitivity()).pow(2).into()
                    )
            );
            bounded += 1;
        }
    }
    assert!(bounded > 30);
}

#[test]
fn the_critical_bound_never_exceeds_the_optimum() {
    let (mut rng, control) = (Rng::new(3), Control::default());
    for _ in 0..600 {
        let table = random_function(&mut rng, 4, 14).table().clone();
        let weights = (0..table.rows()).map(|_| 1 + rng.below(2) as u64).collect();
        let labels = table.labels().iter().map(|label| Class(label.0 * (1 + rng.below(2) as u32))).collect();
        let table = table
            .relabelled(table.columns().clone(), ["a", "b", "c"].map(String::from).into(), labels)
            .unwrap()
            .with_weights(weights, 1)
            .unwrap();
        let (frontier, critical) =
            (oracle::frontier(&table, None), Critical::new(&table, &control).unwrap().unwrap());
        for prices in [None, Some(Prices { leaf: 1 + rng.below(3) as u64, error: 1 + rng.below(3) as u64 })] {
            let relaxation = critical.relax(prices, usize::MAX, &control).unwrap().unwrap();
            let found = sat::critical_bound(
                (&table, &critical, &relaxation),
                Default::default(),
                None,
                &control,
                None,
            )
            .unwrap();
            let priced = |prices: Prices| {
                (0..)
                    .zip(&frontier)
                    .map(|(tests, errors)| prices.leaf * tests + prices.error * errors)
                    .min()
                    .unwrap()
            };
            assert!(found.solved && found.cost <= prices.map_or(frontier.len() as u64 - 1, priced));
            assert_eq!(found.tree.unwrap().errors(&table), 0);
        }
    }
}

#[test]
fn theorem_5_facts_4_1_and_lemmas_7_3_to_7_6_hold() {
    let mut rng = Rng::new(4);
    for graph in simple_graphs(4, 4).take(40) {
        let (ell, m, vc) = (rng.below(2) as u64, graph.edges().len() as u64, oracle::cover_size(&graph));
        let function = IsEdge::new(&graph, ell).unwrap();
        let (support, all) = (function.hard_distribution().unwrap(), function.truth_table().unwrap());
        let gap = |k, epsilon| TreeGap::new(&graph, [k, k + 1], &epsilon, 1, &Amount::new(1, 1)).unwrap();
        assert!(vc * graph.neighbours().iter().map(Vec::len).max().unwrap() as u64 >= m);

        let tree = function.cover_tree(&Solver::default().cover(&graph, None).unwrap().witness.unwrap());
        assert!(
            tree.errors(&all) == 0
                && tree.errors(&support) == 0
                && BigInt::from(tree.leaves()) <= gap(vc, Amount::default()).yes_bound(ell)
        );
        for (leaves, errors) in (1u64..).zip(oracle::frontier(&support, None)) {
            assert!(
                BigInt::from(leaves) >= gap(vc - 1, Amount::new(errors, 4 * m * (ell + 1))).no_bound(ell)
            );
        }

        let partial = PartialFunction::new(&support).unwrap();
        assert_eq!(partial.hard_distribution().unwrap().weights(), support.weights());
        assert!(
            partial
                .one_inputs()
                .iter()
                .all(|&x| partial.sensitive_neighbours(x).len() as u64 == 2 * (ell + 1))
        );
        let restricted = Solver::default().measure(&partial, &random_tree(&mut rng, &support, 4)).unwrap();
        assert!(restricted.inputs.iter().all(|x| x.sensitivity == x.certificate.len()));
    }
}

#[test]
fn the_miter_finds_a_tree_built_on_a_non_cover() {
    for graph in simple_graphs(5, 7).take(20) {
        let (function, cover) = (
            IsEdge::new(&graph, 2).unwrap(),
            Solver::default().cover(&graph, None).unwrap().witness.unwrap(),
        );
        let differs = |cover| {
            Solver::default()
                .decide(&gapcert::encode::miter::is_edge(&graph, 2, &function.cover_tree(cover)), None)
                .unwrap()
        };
        assert_eq!(differs(&cover), gapcert::model::Decision::Unsatisfiable);
        assert!(matches!(differs(&cover[1..]), gapcert::model::Decision::Satisfiable(_)));
    }
}

#[test]
fn theorem_8_holds_on_small_xors() {
    for (name, ell) in [("path-2", 0), ("path-2", 1), ("path-3", 0), ("cycle-3", 0)] {
        let graph = generate::named_graph(name).unwrap();
        let (vc, table) = (
            oracle::cover_size(&graph),
            xor::table(&IsEdge::new(&graph, ell).unwrap().hard_distribution().unwrap(), 2).unwrap(),
        );
        for (leaves, errors) in (1u64..).zip(oracle::frontier(&table, None)) {
            let gap = TreeGap::new(
                &graph,
                [vc - 1, vc],
                &Amount::new(errors, table.total_weight()),
                2,
                &Amount::new(1, 1),
            )
            .unwrap();
            assert!(BigInt::from(leaves) >= gap.no_bound(ell));
        }
    }
}

#[test]
fn proposition_7_8_and_lemmas_7_7_and_10_2_open_the_gap_or_name_the_condition() {
    let (mut rng, mut opened, mut refused) = (Rng::new(6), 0, 0);
    for graph in simple_graphs(6, 14).take(400) {
        let (copies, k) = (1 + rng.below(3) as u32, oracle::cover_size(&graph) + rng.below(2) as u64);
        let approximation = Approximation {
            factor: Amount::new(100 + rng.below(12) as u64, 100),
            epsilon: Amount::new(rng.below(3) as u64, 300u64.pow(copies)),
            copies,
            delta_prime: Amount::new(1 + rng.below(12) as u64, 10),
            degree: None,
        };
        match approximation.parameters(&graph, k) {
            Ok(parameters) => {
                assert!(parameters.gap.is_open(parameters.ell));
                let least = parameters.gap.least_ell().unwrap();
                assert!(least <= parameters.ell && (least == 0 || !parameters.gap.is_open(least - 1)));
                opened += 1;
            }
            Err(error) => {
                assert!(
                    error.to_string().starts_with(if copies == 1 {
                        "Lemma 7.7 needs"
                    } else {
                        "Lemma 10.2 needs"
                    }),
                    "{error}"
                );
                refused += 1;
            }
        }
    }
    assert!(opened > 50 && refused > 20);
}

#[test]
fn theorem_4_decides_gap_cover_with_the_exact_learner() {
    let approximation = Approximation {
        factor: Amount::new(1, 1),
        epsilon: Amount::default(),
        copies: 1,
        delta_prime: Amount::new(1, 4),
        degree: None,
    };
    for (name, k, answer) in [
        ("cycle-6", 3, true),
        ("cycle-7", 3, false),
        ("complete-4", 2, false),
        ("cube", 4, true),
        ("cycle-7", 1, false),
    ] {
        let graph = generate::named_graph(name).unwrap();
        let learner = |access: &mut learners::Access| {
            let sample = access.sample(60 * access.bits())?;
            let input = sample.columns().iter().map(|column| column.code(0) == 1).collect_vec();
            assert_eq!(access.query(&input), sample.labels()[0] == Class(1));
            Ok(Solver::default()
                .tree(PartialFunction::new(&sample)?.table(), &TreeOptions::default())?
                .outcome
                .witness
                .unwrap()
                .tree)
        };
        assert_eq!(
            learners::decide_gap_cover(&graph, k, &approximation, 1, learner).unwrap(),
            answer,
            "{name}"
        );
        assert!(
            !learners::decide_gap_cover(&graph, k, &approximation, 1, |_| Ok(Tree::leaf(Class(0)))).unwrap()
        );
    }
}

#[test]
fn claim_9s_witness_makes_no_error_for_any_allowed_predicate() {
    let tables = (1..255u32).map(|bits| (format!("{bits:08b}"), 3, 2));
    let named = [
        ("or", 4, 2),
        ("nae", 3, 2),
        ("xor", 3, 2),
        ("xor-maj", 5, 2),
        ("or", 2, 3),
        ("nae", 2, 4),
        ("111101111", 2, 3),
    ];
    let mut refused = 0;
    for (seed, (text, arity, symbols)) in
        (0..).zip(tables.chain(named.map(|(text, arity, symbols)| (text.into(), arity, symbols))))
    {
        let Ok(predicate) = Predicate::parse(&text, arity, symbols) else {
            assert!(text.starts_with('1') && text.ends_with('1'));
            refused += 1;
            continue;
        };
        let (csp, hidden) = generate::csp(predicate, 6, 4000, true, seed).unwrap();
        let hidden = hidden.unwrap();
        assert!(csp.constraints.iter().all(|constraint| csp.satisfies(&hidden, constraint)));
        let coverage = conjunction::witness(&csp, &hidden).coverage(&conjunction::table(&csp, seed).unwrap());
        let expected = 2000.0 / f64::from(symbols.pow(arity as u32));
        assert!(
            coverage.negative == 0 && (coverage.positive as f64 - expected).abs() < 5.0 * expected.sqrt(),
            "{text}"
        );
    }
    assert_eq!(refused, 63);
    let values = |name| Predicate::parse(name, 3, 2).unwrap();
    assert_eq!(
        ["or", "nae", "xor", "xor-maj"].map(values),
        ["01111111", "01111110", "01101001", "00011110"].map(values)
    );
}

#[test]
fn a_csps_clauses_agree_with_its_predicate() {
    let mut rng = Rng::new(8);
    for seed in 0..100 {
        let predicate = Predicate::parse(&format!("{:08b}", rng.below(128)), 3, 2).unwrap();
        let (csp, _) = generate::csp(predicate, 5, 1 + seed % 6, false, seed).unwrap();
        let satisfiable = (0..32).any(|bits| {
            csp.constraints.iter().all(|c| csp.satisfies(&[0, 1, 2, 3, 4].map(|at| bits >> at & 1), c))
        });
        assert_eq!(
            Solver::default().gap_conjunction(&csp, &Default::default()).unwrap().answer.satisfiable,
            Some(satisfiable)
        );
    }
}

fn explain(table: &Table, options: ExplainOptions) -> gapcert::Result<Option<Conjunction>> {
    Ok(Solver::default().explain(table, &options)?.outcome.witness)
}

#[test]
fn the_distinguisher_tells_planted_from_random() {
    for planted in [true, false] {
        let table = conjunction::table(
            &generate::csp(Predicate::parse("or", 3, 2).unwrap(), 8, 1500, planted, 1).unwrap().0,
            1,
        )
        .unwrap();
        let says = learners::distinguish(&table, &Amount::new(1, 22), 3000, 2, |sample| {
            explain(sample, ExplainOptions::default())
        });
        assert_eq!(says.unwrap(), planted);
    }
}

#[test]
fn theorem_12_holds_in_both_directions() {
    let mut rng = Rng::new(9);
    for _ in 0..100 {
        let (table, epsilon) =
            (oracle::random_table(&mut rng, 30, 4, 2), Amount::new(rng.below(10) as u64, 10));
        let (total, best) = (table.total_weight(), oracle::best_coverage(&table, Tolerance::NONE));
        let coverage =
            |found: Option<Conjunction>| found.map(|found| found.coverage(&table)).unwrap_or_default();

        let reliable = |table: &Table, epsilon: &Amount| {
            explain(table, ExplainOptions { reliable: true, epsilon: epsilon.clone(), ..Default::default() })
        };
        let abduced = coverage(
            learners::abduce_from_reliable(&table, &Amount::new(best, total), &epsilon, reliable).unwrap(),
        );
        assert!(
            abduced.positive >= best
                && abduced.negative <= epsilon.floor_of(abduced.positive + abduced.negative)
        );

        let abduce = |table: &Table, mu: &Amount, epsilon: &Amount| {
            explain(
                table,
                ExplainOptions { mu: Some(mu.clone()), epsilon: epsilon.clone(), ..Default::default() },
            )
        };
        let learned = coverage(learners::reliable_from_abduction(&table, &epsilon, abduce).unwrap());
        assert!(
            learned.negative <= epsilon.floor_of(total) && learned.positive + epsilon.floor_of(total) >= best
        );
    }
}
