use itertools::Itertools;

use super::{GraphFormat::*, *};
use crate::{formats::cover_file, model::Rng, oracle};

fn try_read(bytes: impl AsRef<[u8]>, format: impl Into<Option<GraphFormat>>) -> Result<GraphFile> {
    let options = GraphOptions { format: format.into(), index: None };
    read(&Source::new("g", bytes.as_ref()), &options, &Control::default())
}

/// The number of vertices, and the edges by name.
#[track_caller]
fn shown(bytes: impl AsRef<[u8]>, format: impl Into<Option<GraphFormat>>) -> String {
    let file = try_read(bytes, format).unwrap();
    let edges =
        file.graph.edges().iter().map(|&(u, v)| [u, v].map(|end| file.name(end)).iter().sorted().join("-"));
    format!("{}: {}", file.graph.vertices(), edges.sorted().join(" "))
}

#[track_caller]
fn refused(bytes: impl AsRef<[u8]>, line: usize, words: &str) {
    let message = try_read(bytes, None).unwrap_err().to_string();
    assert!(message.starts_with(&format!("g:{line}: ")) && message.contains(words), "{message}");
}

#[track_caller]
fn noted(text: &str, words: &str) {
    let notes = try_read(text, None).unwrap().notes;
    assert!(notes.iter().any(|note| note.contains(words)), "{notes:?}");
}

#[test]
fn headers_comments_and_spacing_make_no_difference() {
    let forms: [&[u8]; 15] = [
        b"p td 3 2\n1 2\n2 3\n",
        b"p tw 3 2\r\n1\t2\r\n\r\n 2  3",
        b"c caf\xe9\np edge 3 2\ne 1 2\n# note\n% note\ne 3 2\n",
        b"\xef\xbb\xbfp col 3 2\re 1 2\r2 3\r",
        b"p edge 3 4\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n",
        b"p edge 3 2\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n",
        b"1 2\n2 3",
        b"c a path\n1\t2\nc\n2 3 # last\n",
        b"1,2\n2, 3\n,\n",
        b"1 2\t0.5\n2 3\t1\n",
        b"1 2 {}\n2 3 {'a': 1, 'b': 2}\n",
        b"Id;Source;Target\n7;1;2\n8;2;3\n",
        b"u v\n1 2\n2 3\n",
        b"%%MatrixMarket matrix coordinate real symmetric\n% note\n3 3 2\n2 1 0.5\n3 2 1\n",
        b"% sym positive\n% 2 3 3\n1 2 1 1600000000\n2 3 5 1600000001\n",
    ];
    for form in forms {
        assert_eq!(shown(form, None), "3: 1-2 2-3", "{}", form.escape_ascii());
    }
}

#[test]
fn files_that_may_be_cut_short_are_refused() {
    refused("c x\np td 4 3\n1 2\n2 3\n", 2, "cut short");
    refused("p edge 4 3\ne 1 2\ne 2 1\ne 2 3\ne 3 2\n", 1, "cut short");
    refused("p td 4 2\n1 2\n2", 3, "two vertices");
    refused("%%MatrixMarket matrix coordinate pattern general\n3 3 2\n2 1\n", 2, "cut short");
    refused("# Nodes: 4 Edges: 5\n1 2\n2 3\n", 1, "cut short");
    refused("% sym unweighted\n% 5 4 4\n1 2\n2 3\n", 2, "cut short");
    refused("4 6\n1 2\n1 3\n1 4\n2 3\n", 1, "--format counted-edges");
    refused("IheA@GUA\n", 1, "needs 8 characters");
    noted("p td 3 1\n1 2\n2 3\n", "promises 1 edges, but there are 2");
}

#[test]
fn small_graphs_have_the_right_covers() {
    let cases =
        [("p td 3 2\n1 1\n2 3", 2), ("p td 2 1\n1 2", 1), ("0 1", 1), ("p td 5 0", 0), ("p td 0 0", 0)];
    for (text, size) in cases {
        assert_eq!(oracle::cover_size(&try_read(text, None).unwrap().graph), size, "{text}");
    }
    assert_eq!(try_read(cases[0].0, None).unwrap().describe(), "3 vertices, 2 edges (1 loop)");
}

#[test]
fn claimed_vertices_cost_nothing_up_to_the_limit() {
    assert_eq!(shown("p td 50000000 1\n1 50000000", None), "50000000: 1-50000000");
    refused("p td 4000000000 1\n1 2", 1, "limit");
    refused("~~~~~~~~\n", 1, "graph6 needs");
}

#[test]
fn vertices_keep_the_files_names() {
    assert_eq!(shown("0 10\n10 99999999999", None), "3: 0-10 10-99999999999");
    assert_eq!(shown("a b\nb c\nc d\np q\ne a", None), "7: a-b a-e b-c c-d p-q");
    assert_eq!(shown("New York\tOslo\nOslo\tRio", None), "3: New York-Oslo Oslo-Rio");
    assert_eq!(shown("from,to\n\"Paris, TX\",007\n", None), "2: 007-Paris, TX");
    assert_eq!(shown("p td 3 1\n0 2", None), "3: 0-2");
    let file = try_read("5 9\n9 x", None).unwrap();
    assert_eq!(file.vertices_named(&["x".into(), "5".into()]).unwrap(), [Vertex(2), Vertex(0)]);
    assert!(matches!(file.vertices_named(&["6".into()]), Err(Error::Rejected(_))));
}

#[test]
fn a_bare_header_needs_an_option() {
    let text = "4 2\n1 2\n2 3\n";
    refused(text, 1, "--format counted-edges");
    assert_eq!(shown(text, CountedEdges), "4: 1-2 2-3");
    assert_eq!(shown(text, Edges), "4: 1-2 2-3 2-4");
    assert_eq!(shown("2 2\n1 2\n2 3\n", None), "3: 1-2 2-2 2-3");
    assert!(try_read("4 3\n1 2\n", CountedEdges).is_err());
}

#[test]
fn what_may_be_something_else_is_refused() {
    refused("person,friend\nann,bob\nbob,cy\n", 1, "header or an edge");
    refused("source target\nsource a\na target\n", 1, "header or an edge");
    assert_eq!(shown("source target\nsource a\n", Edges), "3: a-source source-target");
    refused("1 2\nc 1\n2 3\n", 2, "comment or an edge");
    assert_eq!(shown("1 2\nc 1\n", Edges), "3: 1-2 1-c");
    refused("e 1 2\ne 2 3\n", 1, "before any header");
    refused("1 2 3\n2 1\n3 1 4\n", 3, "adjacency lists");
    refused("0 1 1\n1 0 1\n1 1 0\n", 2, "matrix");
    refused("a b\nNew York Oslo\n", 2, "two vertices");
    refused("% bip unweighted\n1 1\n", 1, "each side");
    refused("%%MatrixMarket matrix coordinate pattern general\n2 3 1\n1 3\n", 2, "square");
    refused("p cnf 2 1\n1 2 0\n", 1, "no kind of graph");
    refused("p td 2 1\n1 3\n", 2, "from 1 to 2");
    refused("p td 2 2\n0 1\n1 2\n", 2, "vertex 0");
    refused(b"a caf\xe9\na caf\xe8\n", 2, "UTF-8");
    refused(":Fa@x^\n", 1, "sparse6");
    for text in ["", "1 2\n2.0 3\n", "a\tNew York\na\tNew  York\n"] {
        assert!(try_read(text, None).is_err(), "{text}");
    }
}

#[test]
fn what_is_not_used_or_guessed_is_noted() {
    noted("p edge 2 1\nn 1 5\nn 2 7\ne 1 2\n", "vertex weights were not used");
    noted("1 2 0.5\n2 3 1.5\n", "not their weights");
    noted("u v\n1 2\n", "taken as a header");
    noted("person friend\nann bob\n", "taken as an edge");
    noted("1 2\n2 3\n3 n/a\n", "\"n/a\"");
    noted("a b\n#tag a\n", "line 2 was taken as a comment");
}

#[test]
fn graph6_files_say_when_they_hold_more() {
    for text in ["DQc", ">>graph6<<DQc\n", "DQc\r\n", ">>graph6<<\nDQc\n"] {
        assert_eq!(shown(text, None), "5: 0-2 0-4 1-3 3-4");
        assert!(try_read(text, None).unwrap().notes.is_empty());
    }
    noted("DQc\nA_\n", "holds 2 graphs");
    let nth = |n| {
        read(
            &Source::new("g", "DQc\nA_\n"),
            &GraphOptions { format: None, index: Some(n) },
            &Control::default(),
        )
    };
    assert_eq!(nth(2).unwrap().describe(), "2 vertices, 1 edge");
    assert!(nth(0).is_err() && nth(3).is_err());
}

#[test]
fn graph6_agrees_with_petgraph_and_pace_files_read_back() {
    let mut rng = Rng::new(6);
    for _ in 0..60 {
        let graph = oracle::random_graph(&mut rng, 80);
        let mut text = Vec::new();
        write(&mut text, &graph).unwrap();
        assert_eq!(try_read(text, None).unwrap().graph, graph);

        let mut simple = petgraph::graph::UnGraph::<(), ()>::default();
        let nodes = (0..graph.vertices()).map(|_| simple.add_node(())).collect_vec();
        simple.extend_with_edges(
            graph.edges().iter().filter(|(u, v)| u != v).map(|(u, v)| (nodes[u.index()], nodes[v.index()])),
        );
        let code = petgraph::graph6::ToGraph6::graph6_string(&simple);
        assert_eq!(try_read(code, None).unwrap().graph, Graph::from_petgraph(&simple));
    }
}

#[test]
fn lint_lists_every_fault() {
    let lines = |text: &str| lint(&Source::new("g", text)).into_iter().map(|(line, _)| line).collect_vec();
    assert_eq!(lines("c fine\np edge 3 2\ne 1 2\ne 2 1\n"), [0; 0]);
    assert_eq!(lines("p td 3 9\n1 4\n0 2\nx y z\n1\np td 1 1\n"), [1, 2, 3, 4, 5, 6]);
    assert_eq!(lines("p td 3 1\n1 2\n2 3\n"), [1]);
    assert_eq!(lines("1 2\n2 3\n"), [1]);
    assert_eq!(lines(""), [1]);
}

#[test]
fn cover_files_use_the_graphs_names_and_are_checked() {
    let file = try_read("a b\nb c\nc d\n", None).unwrap();
    let cover = file.vertices_named(&["c".into(), "a".into()]).unwrap();
    let mut text = Vec::new();
    cover_file::write(&mut text, &file, &cover).unwrap();
    assert_eq!(text, b"s vc 4 2\nc\na\n");
    let read = |text: &str| cover_file::read(&Source::new("c.vc", text), &file);
    assert_eq!(read("c found\r\ns vc 4 2\r\nc\r\nc note\r\n a").unwrap(), cover);
    for text in ["s vc 5 1\na", "s vc 4 2\na", "s vc 4 0\na", "s vc 4 1\nz", "s vc 4 2\na\na"] {
        assert!(matches!(read(text), Err(Error::Rejected(_))), "{text}");
    }
    assert!(matches!(read("a\nc\n"), Err(Error::Input { .. })));
}
