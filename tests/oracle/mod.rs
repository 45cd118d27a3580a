//! Seeded random instances and brute-force answers, shared by the unit and integration tests.
#![allow(dead_code, reason = "each test binary uses a part")]

use std::collections::{BTreeSet, HashMap};

use gapcert::model::{Class, Column, Graph, Rng, Table, Tolerance, rows_where};

/// A table of 1 to `rows` rows and 1 to `columns` columns of mixed kinds, weighted half of the time.
pub fn random_table(rng: &mut Rng, rows: usize, columns: usize, classes: usize) -> Table {
    let (rows, only_binary) = (1 + rng.below(rows), rng.below(3) == 0);
    let columns: Vec<Column> = (0..1 + rng.below(columns))
        .map(|at| {
            let (name, kind) = (format!("c{at}"), if only_binary { 0 } else { rng.below(3) });
            let count = if kind == 0 { 2 } else { 1 + rng.below(5) };
            let codes: Vec<u32> = (0..rows).map(|_| rng.below(count) as u32).collect();
            match kind {
                0 => Column::binary(name, rows_where(rows, |row| codes[row] == 1)),
                1 => Column::numeric(name, (0..count as i64).map(|v| (3 * v - 4).into()).collect(), codes),
                _ => Column::categorical(name, (0..count).map(|v| format!("w{v}")).collect(), codes),
            }
        })
        .collect();
    let labels = (0..rows).map(|_| Class(rng.below(classes) as u32)).collect();
    let heaviest = if rng.coin() { 1 } else { 4 };
    let weights = (0..rows).map(|_| 1 + rng.below(heaviest) as u64).collect();
    let classes = (0..classes).map(|class| class.to_string()).collect();
    Table::new(columns, classes, labels).unwrap().with_weights(weights, 1).unwrap()
}

/// A graph of 1 to `vertices` vertices and any density, now and then with loops.
pub fn random_graph(rng: &mut Rng, vertices: usize) -> Graph {
    let (n, loops) = (1 + rng.below(vertices), rng.below(5) == 0);
    let most = if rng.coin() { 2 * n } else { n * n };
    let edges = (0..rng.below(most + 1)).map(|_| (rng.below(n) as u32, rng.below(n) as u32));
    Graph::new(n, edges.filter(|(u, v)| loops || u != v))
}

/// The size of a minimum cover of a graph with at most 64 vertices.
pub fn cover_size(graph: &Graph) -> u64 {
    fn least(graph: &Graph, taken: u64, left_out: u64) -> u64 {
        let open =
            graph.edges().iter().map(|(u, v)| (1 << u.0, 1 << v.0)).find(|(u, v)| taken & (u | v) == 0);
        let Some((u, v)) = open else { return taken.count_ones().into() };
        let take = |w: u64, out: u64| if out & w == 0 { least(graph, taken | w, out) } else { u64::MAX };
        take(u, left_out).min(take(v, left_out | u))
    }
    least(graph, 0, 0)
}

/// The rows that pass each test, for a table of at most 128 rows.
fn test_masks(table: &Table) -> Vec<u128> {
    let mask = |test| (0..table.rows()).filter(|&row| table.answer(test, row)).map(|row| 1 << row).sum();
    table.tests().map(mask).collect()
}

fn class_weights(table: &Table, rows: u128) -> Vec<u64> {
    let mut weights = vec![0; table.classes().len()];
    for row in (0..table.rows()).filter(|row| rows >> row & 1 == 1) {
        weights[table.labels()[row].index()] += table.weights()[row];
    }
    weights
}

/// Entry `i` is the least error with at most `i + 1` leaves, up to the size past which it stays the same.
pub fn frontier(table: &Table, depth: Option<u32>) -> Vec<u64> {
    type Memo = HashMap<(u128, Option<u32>), Vec<u64>>;
    fn best(table: &Table, tests: &[u128], rows: u128, depth: Option<u32>, memo: &mut Memo) -> Vec<u64> {
        if let Some(known) = memo.get(&(rows, depth)) {
            return known.clone();
        }
        let weights = class_weights(table, rows);
        let leaf = weights.iter().sum::<u64>() - weights.iter().max().unwrap();
        let mut errors = vec![leaf; rows.count_ones().max(1) as usize];
        for yes in tests.iter().map(|test| test & rows).filter(|&yes| yes != 0 && yes != rows) {
            if leaf > 0 && depth != Some(0) {
                let [a, b] =
                    [yes, rows ^ yes].map(|side| best(table, tests, side, depth.map(|d| d - 1), memo));
                for ((i, x), (j, y)) in itertools::iproduct!(a.iter().enumerate(), b.iter().enumerate()) {
                    errors[i + j + 1..].iter_mut().for_each(|e| *e = (x + y).min(*e));
                }
            }
        }
        errors.truncate(errors.iter().position(|e| Some(e) == errors.last()).unwrap() + 1);
        memo.insert((rows, depth), errors.clone());
        errors
    }
    best(table, &test_masks(table), u128::MAX >> (128 - table.rows()), depth, &mut Memo::new())
}

/// The best value of any conjunction, by listing every set of rows that one can cover.
pub fn best_coverage(table: &Table, tolerance: Tolerance) -> u64 {
    let mut sets = BTreeSet::from([u128::MAX >> (128 - table.rows()), 0]);
    for test in test_masks(table) {
        sets = sets.iter().flat_map(|&rows| [rows, rows & test, rows & !test]).collect();
    }
    let value = |rows| match (class_weights(table, rows).as_slice(), tolerance) {
        (&[no, yes], Tolerance::Share { allowed, of }) if no * of <= (no + yes) * allowed => no + yes,
        (&[no, yes], Tolerance::Weight(most)) if no <= most => yes,
        _ => 0,
    };
    sets.into_iter().map(value).max().unwrap()
}
