//! Seeded mutations of small files. No reader may panic, and what is read must survive being written.

use super::{
    Source, cover_file, draw,
    graph::{self, GraphFile, GraphFormat, GraphOptions},
    query,
    table::{self, Decimal, Missing, TableFormat, TableOptions},
    tree_json,
};
use crate::model::{Control, Rng, Table, Vertex, canonical};

const PIECES: &str = "0~1~1~7~-~+~.~,~,~;~\t~ ~ ~\n~\n~\r~\"~'~#~%~c ~p td 3 1\n~e ~n/a~yes~1e400~1e-999~/~\
    4294967296~18446744073709551615~é~\u{feff}~\u{a0}~\u{301}~=~!~(~)~&~|~{~}~[~]~:~null~sep=~?~\u{1b}";

/// Calls `read` on mutations of `seeds`, and checks that it accepts some and refuses some.
/// `GAPCERT_FUZZ_ROUNDS` makes the run longer.
fn mutate(seeds: &[&str], mut read: impl FnMut(&Source, &mut Rng) -> bool) {
    let rounds = std::env::var("GAPCERT_FUZZ_ROUNDS").map_or(5000, |rounds| rounds.parse().unwrap());
    let (pieces, mut rng, mut accepted) = (PIECES.split('~').collect::<Vec<_>>(), Rng::new(1), 0);
    for _ in 0..rounds {
        let mut bytes = seeds[rng.below(seeds.len())].as_bytes().to_vec();
        for _ in 0..=rng.below(4) {
            let start = rng.below(bytes.len() + 1);
            let end = bytes.len().min(start + [0, 0, 1, 1, 3, 40][rng.below(6)]);
            let patch = match rng.below(8) {
                0 => vec![rng.bits() as u8],
                1 => bytes[start..end].repeat(2),
                2 | 3 => Vec::new(),
                _ => pieces[rng.below(pieces.len())].into(),
            };
            bytes.splice(start..end, patch);
        }
        let source = Source::new("mutant", bytes);
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| read(&source, &mut rng)));
        accepted += usize::from(outcome.unwrap_or_else(|_| panic!("{}", source.bytes.escape_ascii())));
    }
    assert!(rounds / 100 < accepted && accepted < rounds, "{accepted} of {rounds} were accepted");
}

fn sometimes<T: Copy>(rng: &mut Rng, choices: &[T]) -> Option<T> {
    choices.get(rng.below(5 * choices.len())).copied()
}

/// A table's names, cells, weights and labels, whatever their spelling.
pub fn meaning(table: &Table) -> Vec<Vec<String>> {
    let names = table.columns().iter().map(|column| column.name().into()).collect();
    let row = |row: usize| {
        let cells = table.columns().iter().map(|c| canonical(&c.values()[c.code(row) as usize].to_string()));
        let label = canonical(&table.classes()[table.labels()[row].index()]);
        cells.chain([table.as_weight(table.weights()[row]).to_string(), label]).collect()
    };
    std::iter::once(names).chain((0..table.rows()).map(row)).collect()
}

#[test]
fn tables() {
    let seeds = [
        "a,b,sample_weight,y\n0,1.5,1,yes\n1,-2e3,1/3,No\n1,.5,0.25,no\n",
        "Title\n\nx;w;y\r\n1,5;\"a;\"\"b\";p\r\n2.000,25; '=c ;q\r\n",
        "1 0 1\n0 1 1\n1 0 0\n",
        "1,2,x\n0,1,1\n1,0,0\n",
    ];
    let control = Control::default();
    mutate(&seeds, |source, rng| {
        let options = TableOptions {
            format: sometimes(rng, &[TableFormat::LabelFirst]),
            header: sometimes(rng, &[true, false]),
            missing: sometimes(rng, &[Missing::DropRows, Missing::Category]),
            decimal: sometimes(rng, &[Decimal::Point, Decimal::Comma]),
            skip: sometimes(rng, &[1, usize::MAX]),
            ..Default::default()
        };
        let features = table::read_features(source, &options, &control);
        let Ok(table) = table::read(source, &options, &control) else { return false };
        assert!(features.map_or(true, |features| features.rows() >= table.rows()));
        let mut written = Vec::new();
        table::write_csv(&mut written, &table).unwrap();
        let names = table.columns().iter().map(|column| column.name()).chain([table.label_name()]);
        let plain = TableOptions {
            header: Some(true),
            label: Some(table.label_name().into()),
            separator: Some(','),
            skip: Some(0),
            decimal: Some(Decimal::Point),
            categorical: names.map(String::from).collect(),
            ..Default::default()
        };
        let again = table::read(&Source::new("again", written), &plain, &control).unwrap();
        assert_eq!(meaning(&again), meaning(&table));
        true
    });
}

#[test]
fn graphs() {
    let seeds = [
        "c note\np edge 4 3\nn 1 5\ne 1 2\ne 2 3\ne 3 4\n",
        "0 1\n1 2\n2 9\n",
        "4 2\n1 2\n3 4\n",
        "source,target,w\na b,c,1\nc,\"d,e\",2\n",
        "a b {}\nb c {'w': 1}\nc d {}\n",
        "%%MatrixMarket matrix coordinate pattern symmetric\n3 3 2\n2 1\n3 2\n",
        "% sym unweighted\n% 2 3 3\n1 2\n2 3\n",
        ">>graph6<<IheA@GUAo\n~??CF\n",
    ];
    let control = Control::default();
    mutate(&seeds, |source, rng| {
        let formats =
            [GraphFormat::Dimacs, GraphFormat::Edges, GraphFormat::CountedEdges, GraphFormat::Graph6];
        let options = GraphOptions { format: sometimes(rng, &formats), index: sometimes(rng, &[0, 2]) };
        let dimacs = GraphOptions { format: Some(GraphFormat::Dimacs), index: None };
        assert!(!graph::lint(source).is_empty() || graph::read(source, &dimacs, &control).is_ok());
        let Ok(file) = graph::read(source, &options, &control) else { return false };
        let (mut written, mut cover) = (Vec::new(), Vec::new());
        graph::write(&mut written, &file.graph).unwrap();
        assert_eq!(graph::read(&Source::new("again", written), &dimacs, &control).unwrap().graph, file.graph);
        let vertices: Vec<Vertex> = (0..file.graph.vertices().min(20) as u32).map(Vertex).collect();
        cover_file::write(&mut cover, &file, &vertices).unwrap();
        assert_eq!(cover_file::read(&Source::new("cover", cover), &file).unwrap(), vertices);
        true
    });
}

#[test]
fn covers() {
    let file = GraphFile::from(crate::model::Graph::new(9, []));
    mutate(&["c note\ns vc 9 3\n1\n4\n9\n"], |source, _| {
        cover_file::read(source, &file).inspect(|cover| assert!(cover.iter().all(|v| v.index() < 9))).is_ok()
    });
}

#[test]
fn queries() {
    let source = Source::new("t", "a,é b,\"z(1,2)\"\n0,1,1\n1,0,1\n");
    let table = table::read_features(&source, &Default::default(), &Control::default()).unwrap();
    mutate(&["!a & (é b | z(1,2)) ^ 'a'"], |source, _| {
        let query = query::evaluate(&String::from_utf8_lossy(&source.bytes), &table);
        query.inspect(|query| assert_eq!(query.rows.len(), 2)).is_ok()
    });
}

#[test]
fn trees() {
    let seed = r#"{"version": 1, "nodes": [{"feature": "x", "op": "<=", "value": 1.5, "yes": 2, "no": 1},
        {"feature": "w", "op": "==", "value": "red", "yes": 3, "no": 4}, {"label": 1}, {"label": "a"}, {"label": true}]}"#;
    mutate(&[seed], |source, _| {
        let Ok(tree) = tree_json::read(source) else { return false };
        assert_eq!(tree_json::from_json(&tree_json::to_json(&tree)).unwrap(), tree);
        assert_eq!(draw::text(&tree, None).lines().count(), tree.nodes().len());
        true
    });
}
