//! DT-Min and DT-Dataset-Min.

use gapcert::{
    formats::{Source, tree_json},
    model::{Amount, Condition, NamedTree, Op, Rng, Status, Table, Tree, Value},
    problem::Job,
    verify::verify,
};
use itertools::Itertools;

use crate::{
    harness::{Scratch, solvers},
    lemmas::random_tree,
    oracle,
};

fn json(tree: &NamedTree) -> String {
    tree_json::to_json(tree).to_string()
}

/// Every combination of the columns' values, with five more words for each categorical one, as `tree` labels them.
fn all_inputs(table: &Table, tree: &NamedTree) -> Table {
    use gapcert::model::{Column, ColumnKind};
    let widened = table.columns().iter().map(|column| match column.kind() {
        ColumnKind::Categorical => {
            Column::categorical(column.name(), (0..10).map(|at| format!("w{at}")).collect(), Vec::new())
        }
        _ => column.clone(),
    });
    let columns = widened.collect_vec();
    let inputs =
        columns.iter().map(|column| 0..column.values().len() as u32).multi_cartesian_product().collect_vec();
    let columns = columns
        .iter()
        .enumerate()
        .map(|(at, column)| column.recoded(inputs.iter().map(|input| input[at]).collect()))
        .collect_vec();
    let blank =
        Table::new(columns, table.classes().to_vec(), vec![Default::default(); inputs.len()]).unwrap();
    let labels =
        tree.bind(&blank, table.classes()).unwrap().predictions(&blank).into_iter().copied().collect();
    blank.relabelled(blank.columns().clone(), table.classes().to_vec(), labels).unwrap()
}

#[test]
fn minimal_trees_agree_with_brute_force_on_all_inputs() {
    let (mut rng, mut cases) = (Rng::new(1), 0);
    while cases < 80 {
        let table = oracle::random_table(&mut rng, 3, 4, 3);
        // With two words, `== a` is written for `!= b` too, which on all inputs is another test.
        let tree = random_tree(&mut rng, &table, 3).named(&table);
        let inputs = all_inputs(&table, &tree);
        if inputs.rows() <= 60 && tree.leaves() <= 6 {
            let (folder, job) =
                (tempfile::tempdir().unwrap(), Job::Minimize { on: None, epsilon: Amount::default() });
            solvers()[cases % 4]
                .run(&job, &[Source::new("t.json", json(&tree))], Some(folder.path()))
                .unwrap();
            let gapcert::problem::Report::Minimize(answer) =
                verify(folder.path(), None, &Default::default()).unwrap().report
            else {
                panic!()
            };
            assert_eq!(
                (answer.outcome.status, answer.outcome.value),
                (Status::Optimal, Some(oracle::frontier(&inputs, None).len() as u64)),
                "{}",
                json(&tree)
            );
            assert_eq!(
                answer.outcome.witness.unwrap().bind(&inputs, inputs.classes()).unwrap().errors(&inputs),
                0
            );
            cases += 1;
        }
    }
}

#[test]
fn a_bloated_tree_over_60_variables_is_minimised() {
    let bit = |at: usize| Condition { feature: format!("x{at}"), op: Op::Is, value: Value::Number(1.into()) };
    // Fifty needless tests in a chain, each above a copy of the AND of ten others: random inputs almost never give 1.
    let bloated: NamedTree = Tree::grow((0, 50), |(needless, at): (usize, usize)| match (needless, at) {
        (..50, _) => Err((bit(needless), (50, 50), (needless + 1, 50))),
        (_, ..60) => Err((bit(at), (50, at + 1), (50, 61))),
        _ => Ok(u8::from(at == 60).to_string()),
    });
    let scratch = Scratch::new();
    let answer = scratch.write("t.json", json(&bloated)).json("gapcert minimize t.json --certificate c");
    assert_eq!([&answer["original_leaves"], &answer["value"], &answer["lower"]], [561, 11, 11]);
    scratch.expect("gapcert verify c --expect 11", 0, "agree on all inputs");
}

#[test]
fn theorem_10s_instance_minimises_to_the_gaps_optimum() {
    let scratch = Scratch::new();
    scratch.expect(
        "gapcert generate cover-tree instances/k4.gr --ell 1 --all-vertices -o t.json --table rows.csv",
        0,
        "",
    );
    assert_eq!(scratch.json("gapcert minimize t.json --on rows.csv --certificate c")["value"], 19);
    scratch.expect("gapcert verify c --expect 19", 0, "agree on every row");
    assert_eq!(scratch.json("gapcert minimize t.json --on rows.csv --epsilon 1/16")["value"], 16);
    assert_eq!(scratch.json("gapcert minimize t.json")["value"], 23);
    scratch.expect("gapcert generate cover-tree instances/p3.gr --ell 0 --xor 2 --all-vertices -o t.json --table rows.csv", 0, "");
    assert_eq!(scratch.json("gapcert predict t.json rows.csv --score")["errors"], 0);
    assert_eq!(scratch.json("gapcert minimize t.json --on rows.csv")["value"], 16);
}
