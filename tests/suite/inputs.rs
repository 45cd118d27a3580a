//! Files as users bring them, through every command that reads them. The readers' own tests go deeper.

use crate::harness::Scratch;

#[test]
fn a_table_saved_another_way_gives_the_same_answers() {
    let scratch = Scratch::new();
    let clean = "dose,smoker,ward,ill\n1.5,0,a,0\n2.5,1,b,1\n3.5,0,a,1\n0.5,1,c,0\n4.5,0,c,0\n";
    scratch.write("t.csv", clean).expect("gapcert tree t.csv --out t.json --threads 1", 0, "");
    let answers = |file: &str| {
        let commands =
            ["tree", "explain", "predict t.json", "predict t.json --score", "minimize t.json --on"];
        commands.map(|command| {
            let answer = scratch.json(&format!("gapcert {command} {file}"));
            ["value", "errors", "labels", "input"].map(|field| answer[field].clone())
        })
    };
    let expected = answers("t.csv");
    let utf16: Vec<u8> =
        format!("\u{feff}{}", clean.replace(',', "\t")).encode_utf16().flat_map(u16::to_le_bytes).collect();
    for variant in [
        clean.replace(',', ";").replace('.', ",").into_bytes(),
        format!("\u{feff}{}", clean.replace('\n', "\r\n")).into(),
        format!("Ward survey\n\n{}\n,,,\n", clean.replace(',', " , ")).into(),
        clean
            .replace(",1\n", ",Yes\n")
            .replacen(",0\n", ",NO\n", 1)
            .replace(",0\n", ",no\n")
            .replacen(",a,", ",\"A\",", 1)
            .into(),
        utf16,
    ] {
        scratch.write("v.csv", &variant);
        assert_eq!(answers("v.csv"), expected, "{}", String::from_utf8_lossy(&variant));
    }
    scratch.expect(
        "gzip -k t.csv && gapcert tree t.csv.gz --certificate c && gapcert verify c --input t.csv",
        0,
        "Verified",
    );
}

#[test]
fn close_numbers_stay_apart_and_survive_saving() {
    let scratch = Scratch::new();
    for (low, high) in [
        ("0", "1e-7"),
        ("9007199254740992", "9007199254740993"),
        ("1.9", "1.9000001"),
        ("0.1", "0.10000000000000000001"),
    ] {
        scratch.write("t.csv", format!("x,y\n{low},a\n{high},b\n"));
        assert_eq!(scratch.json("gapcert tree t.csv --out t.json --certificate c")["value"], 2);
        assert_eq!(scratch.run("gapcert predict t.json t.csv").out, "a\nb\n");
        scratch.expect(
            "gapcert verify c && gapcert minimize t.json --out m.json && gapcert predict m.json t.csv",
            0,
            "a\nb\n",
        );
    }
}

#[test]
fn odd_tables_get_their_stated_result() {
    let scratch = Scratch::new();
    for (table, status, words) in [
        (
            "x,y\n1,a\n2,b\n1,b\n",
            0,
            "Lines 2 and 4 are equal rows with different labels; the least possible is 1 error",
        ),
        ("x,y\n1,a\n2,b\n1,b\n", 0, "--minimize errors"),
        ("x,y\n1,a\n2,a\n", 0, "1 leaf"),
        ("x,y\n1,a\n", 0, "1 leaf"),
        ("pet,y\ncat,a\ndog,b\nfox,b\n", 0, "pet == cat"),
        ("x,y\n1,a\nn/a,b\n3,b\n", 2, "t.csv:3"),
        ("x,y\n", 2, "t.csv"),
        ("x,z,y\n1,2,a\n1,b\n", 2, "t.csv:3"),
        ("x,x,y\n1,2,a\n", 2, "t.csv:1"),
        ("x,sample_weight,y\n1,-1,a\n", 2, "t.csv:2"),
        ("x,sample_weight,y\n1,0,a\n", 2, "weight"),
    ] {
        scratch.write("t.csv", table).expect("gapcert tree t.csv", status, words);
    }
    scratch.expect("gapcert tree instances/weather.csv --label nope", 2, "nope");
    scratch.write("t.txt", "1 0 1\n0 1 0\n0 1 1\n").expect(
        "gapcert tree t.txt --format label-first",
        0,
        "3 rows",
    );
}

#[test]
fn users_text_stays_text() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "\"a\"\"b<script>\",y\n0,=1+1\n1,\u{1b}[31m\n");
    let report = scratch.expect("gapcert tree t.csv --out t.svg --out t.dot --out t.json", 0, "2 leaves");
    assert!(
        !report.out.contains('\u{1b}')
            && !scratch.read("t.svg").contains("<script>")
            && scratch.read("t.dot").contains(r#"a\"b"#)
    );
    assert!(scratch.run("gapcert predict t.json t.csv").out.starts_with("'=1+1\n"));
}

#[test]
fn graphs_in_every_form_give_the_same_cover_and_gap() {
    let scratch = Scratch::new();
    for graph in [
        "p td 3 2\n1 2\n2 3",
        "c x\r\np edge 3 4\r\ne 1 2\r\ne 2 1\r\ne 2\t3\r\ne 3 2\r\n",
        "# ids\n0 10\n10 20\n",
        ">>graph6<<Bg\r\n",
    ] {
        scratch.write("g", graph);
        assert_eq!(scratch.json("gapcert cover g")["value"], 1);
        assert_eq!(scratch.json("gapcert gap tree - --k 0 --certificate c < g")["yes_bound"], 20);
        scratch.expect("gapcert verify c", 0, "2 edges");
    }
    for (graph, status, words) in [
        ("ann bob\nbob cy\n", 0, "\nbob"),
        ("p td 3 2\n1 1\n2 3\n", 0, "2 vertices"),
        ("p td 4 0\n", 0, "0 vertices"),
        ("p edge 2 1\nn 1 5\ne 1 2\n", 0, "weights"),
        ("p td 3 3\n1 2\n", 2, "cut short"),
    ] {
        scratch.write("g", graph).expect("gapcert cover g", status, words);
    }
    scratch.write("g", "p td 3 2\n1 1\n2 3\n").expect("gapcert gap tree g", 2, "loop");
}
