use super::{
    tokens::{Token, Tokens},
    *,
};
use crate::{
    formats::Source,
    model::{Cnf, Error, Lit, Rng},
};

fn source(text: impl Into<Vec<u8>>) -> Source {
    Source::new("f.cnf", text)
}

fn numbers(lits: &[Lit]) -> Vec<i32> {
    lits.iter().map(|lit| lit.to_ipasir()).collect()
}

fn lines(faults: &[Fault]) -> Vec<usize> {
    faults.iter().map(|fault| fault.line).collect()
}

#[track_caller]
fn assert_refused(error: Error, line: usize, cause: &str) {
    let message = error.to_string();
    assert!(message.starts_with(&format!("f.cnf:{line}: ")) && message.contains(cause), "{message}");
}

#[test]
fn tokens_agree_with_the_standard_library() {
    let mut rng = Rng::new(1);
    for _ in 0..20_000 {
        let alphabet: &[u8] =
            if rng.coin() { b"0123456789- " } else { b"0011223456789--+  \n\t/:\xb1\xff\0" };
        let text: Vec<u8> = (0..rng.below(40)).map(|_| alphabet[rng.below(alphabet.len())]).collect();
        let expected = text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).map(|word| {
            let number = String::from_utf8_lossy(word).parse().ok();
            number.filter(|&number| number != 0 || word[0] != b'-').map_or(Token::Word(word), Token::Number)
        });
        assert!(Tokens::new(&text).eq(expected), "{}", text.escape_ascii());
    }
}

#[test]
fn every_layout_gives_the_same_formula() {
    let clean = "p cnf 4 2\n1 -2 0\n2 3 0\n";
    let utf16 = |text: &str| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let layouts: [Vec<u8>; 11] = [
        format!("{clean}%\n0\n\n").into(),
        format!("\u{feff}{clean}\n\n").into(),
        format!("c {} 1 0 -1 0\n{clean}", "x".repeat(5000)).into(),
        format!("c old\n{clean}").replace('\n', "\r").into(),
        clean.replace('\n', "\r\n").into(),
        clean.replace(' ', "\t").into(),
        clean.trim_end().into(),
        utf16(clean),
        b"p cnf 4 2\n1\n-2\n0 2 3\n0".into(),
        b"c \xe9\xff\0\n  p  cnf 4 2 c two\n1 c inside\nc\n-2 0 c after\n2 +3 0\ncomment".into(),
        b"p cnf 4 2\n1 -2 0 2 3 0\n%".into(),
    ];
    for layout in layouts {
        let file = read_cnf(&source(layout.clone())).unwrap();
        assert_eq!(file.cnf.clauses().map(numbers).collect::<Vec<_>>(), [[1, -2], [2, 3]]);
        assert_eq!((file.cnf.variables(), file.warnings), (4, vec![]));
        let lint = lint_cnf(&source(layout));
        assert_eq!((lint.summary.as_str(), lint.faults), ("CNF, 4 variables, 2 clauses", vec![]));
    }
}

#[test]
fn a_header_that_says_too_little_is_a_warning() {
    for (text, variables, warned, linted) in [
        ("c\n1 2 0\n-3 0\n", 3, vec![2], vec![2]),
        ("p cnf 2 1\n1 0\n2 0\n-1 0\n", 2, vec![3], vec![3]),
        ("p cnf 1 3\n1 0\n5 0\n-4 0\n", 5, vec![3], vec![3, 4]),
    ] {
        let file = read_cnf(&source(text)).unwrap();
        assert_eq!((file.cnf.variables(), lines(&file.warnings)), (variables, warned));
        assert_eq!(lines(&lint_cnf(&source(text)).faults), linted);
    }
}

#[test]
fn doubtful_formulas_are_refused() {
    for (text, line, cause) in [
        ("c\np cnf 2 3\n1 0\n2 0\n", 2, "declares 3 clauses, but the file has 2"),
        ("p cnf 2 2\n1 0\n2\n\n", 3, "does not end with 0"),
        ("p cnf 2 1\n1 2\n%\n0\n", 2, "does not end with 0"),
        ("p cnf 2 1\n-2147483648 0\n", 2, "past the limit"),
        ("p cnf 2 1\n99999999999999999999999 0\n", 2, "past the limit"),
        ("p cnf 2000000000 1\n2000000000 0", 1, "more than the limit"),
        ("p cnf 2 1\n1 x2 0\n", 2, "`x2` is not a literal"),
        ("p cnf 2 1\n1 -0 0\n", 2, "`-0` is not a literal"),
        ("p cnf 2 1\n1 0\np cnf 2 1\n", 3, "second header"),
        ("1 0\np cnf 2 1\n", 2, "before the clauses"),
        ("p cnf 2\n1 0\n", 1, "expected the header"),
        ("p cnf -2 1\n1 0\n", 1, "expected the header"),
        ("p\n", 1, "expected the header"),
        ("p wcnf 2 1 5\n5 1 0\n", 1, "expected the header"),
        ("p cnf 1 1\n1 0\n%\n0\n-1 0\n", 5, "after the `%`"),
        ("", 1, "no header and no clauses"),
    ] {
        assert_refused(read_cnf(&source(text)).unwrap_err(), line, cause);
        let faults = lint_cnf(&source(text)).faults;
        assert!(faults.iter().any(|fault| fault.line == line && fault.message.contains(cause)), "{faults:?}");
    }
}

#[test]
fn a_lint_goes_on_after_a_fault_but_not_for_ever() {
    assert_eq!(lines(&lint_cnf(&source("p cnf 2 9\n1 a 0\n3 0\n1 0\n2")).faults), [1, 2, 3, 5]);
    let faults = lint_cnf(&source("x\n".repeat(200_000))).faults;
    assert!(faults.len() == 100_001 && faults[100_000].message.contains("not looked at"));
}

#[test]
fn clauses_are_found_by_their_first_line() {
    let file = source("c\np cnf 2 3\n1 0 2\n0\nc\n0\n");
    assert_eq!([0, 1, 2, 3].map(|index| clause_line(&file, index)), [3, 3, 6, 6]);
}

#[test]
fn both_weighted_formats_are_validated() {
    for text in ["p wcnf 3 3 9\n9 1 2 0\n4 -1 0\n1 3 0\n", "c new\nh 1 2 0\n4 -1 0\n1 3 0\n"] {
        let lint = lint_wcnf(&source(text));
        assert_eq!(lint.summary, "WCNF, 3 variables, 1 hard clause, 2 soft clauses");
        assert_eq!((lint.faults, kind(&source(text))), (vec![], Kind::Wcnf));
    }
    let huge = format!("{0} 1 0\n{0} 2 0\n1 3 0\n1 3 0\n{1} 1 0\n", i64::MAX, 1u64 << 63);
    for (text, faulty) in [
        ("p wcnf 1 1\n7 1 0\n", vec![]),
        ("p wcnf 2 5 9\n10 1 0\nh 1 0\n0 1 0\n-1 1 0\n1 3 0\n", vec![2, 3, 4, 5, 6]),
        ("h 1 0\n1.5 1 0\nh 2", vec![2, 3]),
        ("p wcnf 1 2 0\n", vec![1]),
        (&huge, vec![3, 5]),
    ] {
        assert_eq!(lines(&lint_wcnf(&source(text)).faults), faulty, "{text}");
    }
}

#[test]
fn contents_tell_the_kind_before_the_name_does() {
    for (name, text, expected) in [
        ("a.wcnf", "c p wcnf\np cnf 1 1\n", Kind::Cnf),
        ("a.cnf", "p edge 2 1\ne 1 2\n", Kind::Graph),
        ("a", "p col 2 1\n", Kind::Graph),
        ("a.cnf", "3 1 0\nh 1 0\n", Kind::Wcnf),
        ("a.wcnf.gz", "3 1 0\n", Kind::Wcnf),
        ("a.gr", "1 2\n", Kind::Graph),
        ("a", "1 2 0\n", Kind::Cnf),
    ] {
        assert_eq!(kind(&Source::new(name, text)), expected, "{name}");
    }
}

#[test]
fn answers_are_read_in_every_solvers_form() {
    for (text, expected) in [
        ("c solver\ns SATISFIABLE\nv 1 -2\nv 3 0\nc done\n", vec![1, -2, 3]),
        ("=== banner ===\n12 restarts\nv 1 -2 0\n", vec![1, -2]),
        ("SAT\r\n1 -2 0\r\n", vec![1, -2]),
        ("SAT 1 -2 0", vec![1, -2]),
        ("1\n-2\n", vec![1, -2]),
        ("10", vec![10]),
        ("s OPTIMUM FOUND\no 2\nv -1 2\n", vec![-1, 2]),
        ("o 5\nv 11\no 2\nv 011\no 2\ns OPTIMUM FOUND\n", vec![-1, 2, 3]),
        ("v 01\nv 0\n", vec![-1, 2, -3]),
        ("v 1\n", vec![1]),
        ("v 10\n", vec![1, -2]),
        ("v 10 0\n", vec![10]),
        ("v 1\nv 10\nv 0\n", vec![1, 10]),
        ("s SATISFIABLE\nv 0\n", vec![]),
        ("o 0\nv 0\n", vec![-1]),
    ] {
        let Answer::Model(model) = read_model(&source(text)).unwrap() else { panic!("{text}") };
        assert_eq!(numbers(&model), expected, "{text}");
    }
    for text in ["c\ns UNSATISFIABLE\n", "UNSAT\n", "| 12 conflicts |\nUNSATISFIABLE\n"] {
        assert_eq!(read_model(&source(text)).unwrap(), Answer::Unsatisfiable);
    }
}

#[test]
fn unclear_answers_are_refused() {
    for text in ["", "s UNKNOWN\n", "INDET\n", "s SATISFIABLE\n"] {
        assert!(read_model(&source(text)).unwrap_err().to_string().contains("no model"));
    }
    for (text, line, cause) in [
        ("v 1 0\ns UNSATISFIABLE\n", 2, "both"),
        ("v 1 0\nv -1 0\n", 2, "after the 0"),
        ("SAT\n1, 2\n", 2, "`1,` is not a literal"),
        ("v -2147483648 0\n", 1, "past the limit"),
    ] {
        assert_refused(read_model(&source(text)).unwrap_err(), line, cause);
    }
}

#[test]
fn what_is_written_reads_back() {
    let mut rng = Rng::new(2);
    for _ in 0..200 {
        let (mut cnf, most) = (Cnf::new(rng.below(5) as u32), 10usize.pow(rng.below(9) as u32));
        let mut lits = |count| -> Vec<Lit> {
            (0..rng.below(count)).map(|_| Lit::new(rng.below(most) as u32, rng.coin())).collect()
        };
        (0..lits(9).len()).for_each(|_| cnf.add(lits(5)));
        let (model, comments) = (lits(60), ["two\n1 0".to_string()]);
        let [mut plain, mut weighted, mut values] = [const { Vec::new() }; 3];
        write_cnf(&mut plain, &cnf, &comments).unwrap();
        assert_eq!(read_cnf(&source(plain)).unwrap().cnf, cnf);
        let soft: Vec<_> = model.iter().copied().zip(0..).collect();
        write_wcnf(&mut weighted, &cnf, &soft, &comments).unwrap();
        let lint = lint_wcnf(&source(weighted));
        assert!(lint.faults.is_empty() && lint.summary.contains(&format!(" {} hard", cnf.len())));
        write_model(&mut values, model.iter().copied()).unwrap();
        assert!(values.split(|&byte| byte == b'\n').all(|line| line.len() <= 78));
        assert_eq!(read_model(&source(values)).unwrap(), Answer::Model(model));
    }
}
