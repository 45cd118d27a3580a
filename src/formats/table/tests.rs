use itertools::Itertools;

use super::*;
use crate::{
    formats::{fuzz::meaning, tree_json},
    model::{Rng, Value, rows_where},
    oracle,
};

/// Options as they are typed.
fn options(flags: &str) -> TableOptions {
    use clap::{Args, Command, FromArgMatches};
    let command = TableOptions::augment_args(Command::new("test").no_binary_name(true));
    TableOptions::from_arg_matches(&command.try_get_matches_from(flags.split_whitespace()).unwrap()).unwrap()
}

fn try_read(bytes: impl AsRef<[u8]>, flags: &str) -> Result<Table> {
    read(&Source::new("t.csv", bytes.as_ref()), &options(flags), &Control::default())
}

#[track_caller]
fn table(bytes: impl AsRef<[u8]>, flags: &str) -> Table {
    try_read(bytes, flags).unwrap()
}

#[track_caller]
fn refused(bytes: impl AsRef<[u8]>, flags: &str, line: usize, words: &str) {
    let message = try_read(bytes, flags).map(|table| meaning(&table)).unwrap_err().to_string();
    assert!(message.starts_with(&format!("t.csv:{line}: ")) && message.contains(words), "{message}");
}

fn values(table: &Table, column: usize) -> String {
    table.columns()[column].values().iter().join(" ")
}

const CLEAN: &str = "size,town,wet,kind\n1.5,Köln,1,a\n-20,New York,0,b\n1234.25,Köln,0,a\n";

#[test]
fn spreadsheet_forms_read_as_the_clean_file() {
    let forms = [
        CLEAN.replace(',', ";"),
        CLEAN.replace(',', "\t"),
        CLEAN.replace(',', "|"),
        CLEAN.replace(',', ";").replace('.', ","),
        CLEAN.replace(',', "\t").replace('.', ","),
        CLEAN.replace(',', ";").replace("1234.25", "1.234,25").replace("1.5", "1,5"),
        CLEAN.replace("1234.25", "\"1,234.25\"").replace('-', "−"),
        CLEAN.replace("1234.25", "\"1234,25\"").replace("1.5", "\"1,5\""),
        CLEAN.replace('\n', "\r\n"),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', ",,\n"),
        CLEAN.replace('\n', "\n\n , ,,\n"),
        CLEAN.replace(',', " \u{a0}, "),
        CLEAN.replace("New York", "\"New York\"").replace(',', "   "),
        CLEAN.replacen('ö', "o\u{308}", 1),
        CLEAN.replace(",1,", ",YES,").replacen(",0,", ",false,", 1).replace(",0,", ",0.0,"),
        CLEAN.replace("0,a", "0,A"),
        CLEAN.trim_end().into(),
        CLEAN.lines().map(|line| format!("\"{}\"\n", line.replace(',', "\" , \""))).collect(),
        format!("\u{feff}{CLEAN}"),
        format!("Survey\n\n{CLEAN}"),
        format!("Survey,,,\nMay,2020\n,,,\n{CLEAN}"),
        format!("# made by a script, version 2\n{CLEAN}"),
        format!("sep=;\n{}", CLEAN.replace(',', ";")),
    ];
    let clean = table(CLEAN, "");
    assert_eq!(
        describe(&clean),
        r#"3 rows, 3 columns (1 numeric, 1 binary, 1 categorical), 2 classes in "kind""#
    );
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for form in forms.map(String::into_bytes).into_iter().chain([utf16]) {
        let read = try_read(&form, "").unwrap_or_else(|error| panic!("{error} in {}", form.escape_ascii()));
        assert_eq!((meaning(&read), describe(&read)), (meaning(&clean), describe(&clean)));
    }
}

#[test]
fn compressed_files_are_read() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("t.csv.gz");
    let mut packer = flate2::write::GzEncoder::new(std::fs::File::create(&path).unwrap(), Default::default());
    std::io::Write::write_all(&mut packer, CLEAN.as_bytes()).unwrap();
    packer.finish().unwrap();
    let source = Source::read(&path, &Control::default()).unwrap();
    assert_eq!(meaning(&table(source.bytes, "")), meaning(&table(CLEAN, "")));
}

#[test]
fn undecodable_bytes_merge_no_words() {
    let latin = b"w,y\ncaf\xe9,a\ncaf\xe8,b\n";
    refused(latin, "", 2, "--encoding windows-1252");
    assert_eq!(values(&table(latin, "--encoding windows-1252"), 0), "cafè café");
    refused(b"PK\x03\x04\0\0", "", 1, "not plain text");
}

#[test]
fn words_and_classes_are_merged_and_sorted() {
    let read = table("w,y\nRed,10\nblue,Yes\nRED,9\nblue,1.0\nred,abc\nred,FALSE\n", "");
    assert_eq!(read.classes(), ["FALSE", "Yes", "9", "10", "abc"]);
    assert_eq!(read.labels().iter().map(|class| class.0).collect_vec(), [3, 1, 2, 1, 4, 0]);
    assert_eq!((read.columns()[0].kind(), &*values(&read, 0)), (ColumnKind::Categorical, "blue Red"));
    refused("x,y\n1,>50K\n2,>50K.\n", "", 3, "looks like \">50K\"");
    refused("w,y\nNew York,0\nNew\u{a0}York,1\n", "", 3, "--categorical \"w\"");
    assert_eq!(table("x,y\n1,>50K\n2,>50K.\n", "--categorical y").classes().len(), 2);
}

#[test]
fn close_numbers_stay_apart_and_equal_ones_merge() {
    for [low, high] in
        [["0", "1e-7"], ["9007199254740992", "9007199254740993"], ["1.9", "1.9000001"], ["0", "1e-400"]]
    {
        let read = table(format!("x,y\n{high},b\n{low},a\n"), "");
        assert_eq!((values(&read, 0), oracle::frontier(&read, None)), (format!("{low} {high}"), vec![1, 0]));
    }
    assert_eq!(
        values(&table("x,y\n2.0,a\n-0.0,a\n+2,b\n0,a\n-1e-400,a\n-3,a\n", ""), 0),
        "-3 -1e-400 -0.0 2.0"
    );
}

#[test]
fn gaps_among_numbers_need_an_option() {
    for gap in ["n/a", "?", "", "NaN", "NA"] {
        let text = format!("x,y\n3,a\n{gap},b\n5,b\n");
        refused(&text, "", 3, "--missing drop-rows");
        let dropped = table(&text, "--missing drop-rows");
        assert_eq!((values(&dropped, 0), dropped.line(1)), ("3 5".into(), 4));
        assert_eq!(values(&table(&text, "--missing category"), 0), "3 5 ?");
        assert_eq!(table(&text, "--ignore x").rows(), 3);
    }
    refused("x,y\nyes,a\n?,b\nno,b\n", "", 3, "--missing");
    refused("x,y\n1,a\n2,\n", "", 3, "--missing");
    refused("w,y\nred,0\n,1\n", "", 3, "--missing");
    assert_eq!(values(&table("w,y\nEU,0\nNA,1\n", ""), 0), "EU NA");
}

#[test]
fn spoilt_numbers_are_never_silently_words() {
    for cells in ["1,2,3x", "1,2,inf", "4,unknown,unknown", "1,2,#DIV/0!", "$4,$5,$6", "5%,6%,7%", "1,2,yes"]
    {
        let text = format!("x,y\n{}", cells.split(',').map(|cell| format!("{cell},0\n")).join(""));
        let message = try_read(&text, "").unwrap_err().to_string();
        assert!(message.contains("--categorical \"x\""), "{message}");
        assert_eq!(table(&text, "--categorical x").columns()[0].kind(), ColumnKind::Categorical);
    }
    assert_eq!(values(&table("x,y\nA,0\nB,1\n7,1\n", ""), 0), "7 A B");
    refused("x,y\n1,a\n2,b\nx,y\n3,a\n", "", 1, "--header");
}

#[test]
fn a_doubtful_comma_needs_an_option() {
    let text = "x\ty\n1,234\ta\n950\tb\n";
    refused(text, "", 2, "--decimal");
    assert_eq!(values(&table(text, "--decimal comma"), 0), "1.234 950");
    assert_eq!(values(&table(text, "--decimal point"), 0), "950 1234");
    assert_eq!(values(&table(text.replace('\t', ";"), ""), 0), "1.234 950");
    refused("x;z;y\n1,234;0.5;a\n950;1.5;b\n", "", 2, "--decimal");
    refused("x;y\n1,5;a\n2.5;b\n", "", 2, "no plain number");
}

#[test]
fn the_first_row_is_never_silently_lost() {
    for text in ["0,1,1\n1,0,0\n1,1,0", "5.1,3,a\n4.9,2,b\n4.7,3,a", "yes,no,yes\nno,no,no\nno,no,no"] {
        let read = table(text, "");
        assert_eq!((read.rows(), read.columns()[0].name(), read.line(0)), (3, "x1", 1));
    }
    for text in [
        "0,1,2\n1,0,0\n1,1,0",
        "3,4,a\n5,6,b\n7,8,b",
        "sun,hot,no\nrain,cold,yes\nfog,mild,yes",
        "p,q\nr,s\np,t",
    ] {
        refused(text, "", 1, "--header no");
        assert_eq!([table(text, "--header no").rows(), table(text, "--header yes").rows()], [3, 2]);
    }
    assert_eq!(table("2,1,x\n0.5,1,0\n", "").columns()[0].name(), "2");
    assert_eq!(table("No,y\n1,a\n2,b\n", "").columns()[0].name(), "No");
    refused("short\n0,1,1\n1,0,0\n", "", 1, "--skip 1");
    assert_eq!(table("short\n0,1,1\n1,0,0\n", "--skip 1").rows(), 2);
    refused("a,y\n1,2,p\n3,4,q\n5,6,p\n", "", 2, "has 3 cells");
}

#[test]
fn a_bare_matrix_needs_the_place_of_its_label() {
    let text = "1 0 0 \n0 1 0 \n2 0 1\n";
    refused(text, "", 1, "--format label-first");
    assert_eq!(meaning(&table(text, "--format label-first"))[3], ["0", "1", "1", "2"]);
    assert_eq!(meaning(&table(text, "--header no"))[3], ["2", "0", "1", "1"]);
}

#[test]
fn small_and_conflicting_tables_are_read() {
    assert_eq!(describe(&table("x,y\n5,a\n", "")), r#"1 row, 1 column (1 numeric), 1 class in "y""#);
    assert_eq!(describe(&table("y\na\nb\n", "")), r#"2 rows, 0 columns, 2 classes in "y""#);
    let clash = table("w,y\r\n\r\n\"p\r\nq\",0\r\n\"p\r\nq\",1\r\n", "");
    assert_eq!((clash.line(0), clash.line(1), oracle::frontier(&clash, None)), (3, 5, vec![1]));
}

#[test]
fn broken_tables_are_refused_with_the_place() {
    refused("x,y\n", "", 1, "no rows");
    refused("x,z,y\n1,2,a\n1,b\n", "", 3, "has 2 cells, but line 1 has 3");
    refused("x,y\n1,a\n1,5,b\n", "", 3, "has 3 cells");
    refused("x,x,y\n1,2,a\n", "", 1, "both named \"x\"");
    refused("x,sample_weight,y\n1,1,a\n2,-1,b\n", "", 3, "at least 0");
    refused("x,y\n1,a\n", "--label class", 1, "--label names \"class\"");
    refused("x,y\n1,a\n", "--label x --weight x", 1, "only one of");
    refused("x,y\n1,\"a\n2,b\n3,a\n", "", 2, "quote");
    refused("x,y\n1,\"a\n2,\"b\n3,a\n", "", 2, "quote");
    refused(",x,y\n0,5,a\n1,6,b\n", "", 2, "--ignore 1");
    refused(",x,y\n0,5,a\n1,6,b\n", "--label 1", 1, "needs a name");
    refused(",".repeat(1_000_001), "--separator ,", 1, "limit");
    assert!(try_read("", "").is_err());
}

#[test]
fn options_choose_the_columns() {
    let text = "id,\"z(1,2)\",y,x,Sample Weight\n1,0,a,5,2\n2,1,b,6,3\n";
    assert_eq!(
        meaning(&table(text, "--ignore z(1,2),1 --label Y")),
        [&["x"][..], &["5", "2", "a"], &["6", "3", "b"]]
    );
    assert_eq!(table(text, "--ignore x").label_name(), "y");
    assert_eq!(table(text, "--weight id").label_name(), "Sample Weight");
    let features =
        |flags| read_features(&Source::new("t", text), &options(flags), &Control::default()).unwrap();
    assert_eq!(meaning(&features(""))[0], ["id", "z(1,2)", "y", "x"]);
    assert_eq!(describe(&features("--label y")), "2 rows of total weight 5, 3 columns (2 numeric, 1 binary)");
}

#[test]
fn options_are_stored_without_what_is_unset() {
    let set = options("--format label-first --header no --missing drop-rows --ignore a,b");
    let json = r#"{"format":"label-first","ignore":["a","b"],"header":false,"missing":"drop-rows"}"#;
    assert_eq!(
        (&*serde_json::to_string(&set).unwrap(), serde_json::from_str(json).unwrap()),
        (json, set.clone())
    );
}

#[test]
fn weights_are_exact() {
    let read = table("x,sample_weight,y\n1,0.1,a\n2,1/3,b\n3,0,a\n4,2e0,a\n", "");
    assert_eq!((read.weights(), read.units_per_one()), (&[3, 10, 0, 60][..], 30));
    for weights in ["1e-30", "1e30", "0"] {
        assert!(try_read(format!("x,sample_weight,y\n1,{weights},a\n"), "").is_err());
    }
}

#[test]
fn only_a_trees_columns_are_read_for_it() {
    let json = r#"{"nodes": [{"feature": "x", "op": "<=", "value": 2, "yes": 1, "no": 2}, {"label": "a"},
        {"feature": "w", "op": "==", "value": "7b", "yes": 3, "no": 4}, {"label": "a"}, {"label": "b"}]}"#;
    let tree = tree_json::read(&Source::new("tree", json)).unwrap();
    let read = |text: &str| read_for_tree(&Source::new("t", text), &options(""), &tree, &Control::default());
    let rows = read("w,junk,x\n7,,3\n7b,n/a,1.5\n").unwrap();
    assert_eq!(meaning(&rows), [&["w", "x"][..], &["7", "3", "1", "0"], &["7b", "1.5", "1", "0"]]);
    assert_eq!(rows.columns()[0].values()[0], Value::Word("7".into()));
    assert_eq!(read("X,W\n3,7b\n").unwrap().columns().len(), 2);
    assert!(read("w,z\n7,3\n").unwrap_err().to_string().contains("the tree tests \"x\""));
    assert!(read("w,x\n7,big\n").unwrap_err().to_string().contains("t:2: column \"x\""));
}

fn written(table: &Table) -> String {
    let mut out = Vec::new();
    write_csv(&mut out, table).unwrap();
    String::from_utf8(out).unwrap()
}

#[test]
fn written_tables_read_back() {
    let mut rng = Rng::new(8);
    for _ in 0..300 {
        let original = oracle::random_table(&mut rng, 200, 40, 3);
        assert_eq!(meaning(&table(written(&original), "")), meaning(&original));
    }
}

#[test]
fn formulas_stay_text() {
    let columns = [
        Column::binary("=1+1", rows_where(2, |row| row == 1)),
        Column::binary("a\"b<script>", rows_where(2, |_| true)),
    ];
    let original = Table::new(columns, vec!["-1".into(), "'@x".into()], vec![Class(0), Class(1)]).unwrap();
    assert_eq!(written(&original), "'=1+1,\"a\"\"b<script>\",label\n0,1,-1\n1,1,''@x\n");
    assert_eq!(meaning(&table(written(&original), "")), meaning(&original));
}

#[test]
fn threads_change_nothing_and_a_stop_is_honoured() {
    let row = |row: usize| (0..8).map(|at| row * (at + 2) % 1009).join(",");
    let source = Source::new("t", format!("a,b,c,d,e,f,g,y\n{}", (0..40_000).map(row).join("\n")));
    let read = |control: &Control| read(&source, &options(""), control).map(|table| written(&table));
    let [one, many] = [1, 3].map(|threads| Control::default().with_threads(threads));
    assert!(read(&one).unwrap() == read(&many).unwrap());
    many.cancel();
    assert!(matches!(read(&many), Err(Error::Interrupted)));
}
