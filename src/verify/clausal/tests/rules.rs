//! One small case for each rule.

use std::io::Write;

use super::*;
use crate::formats::dimacs::read_cnf;

/// Every clause over two variables.
const SQUARE: &str = "1 2 0 1 -2 0 -1 2 0 -1 -2 0";

fn formula(text: &str) -> Cnf {
    read_cnf(&Source::new("f.cnf", text)).unwrap().cnf
}

#[track_caller]
fn accepts(format: ProofFormat, cnf: &str, proof: impl AsRef<[u8]>) -> ProofSummary {
    judge(&formula(cnf), proof.as_ref(), Some(format), 2).unwrap();
    judge(&formula(cnf), proof.as_ref(), Some(format), 1).unwrap()
}

#[track_caller]
fn rejects(format: ProofFormat, cnf: &str, proof: impl AsRef<[u8]>, cause: &str) {
    for threads in [1, 2] {
        let reason = judge(&formula(cnf), proof.as_ref(), Some(format), threads).unwrap_err();
        assert!(reason.contains(cause), "{reason}");
    }
}

#[test]
fn a_model_must_be_consistent_and_reach_every_clause() {
    let check = |model: &str| check_model(&formula("1 2 0 -2 99999999 0"), formula(model).clause(0));
    assert!(check("1 -2 0").is_ok() && check("2 99999999 2 7 0").is_ok());
    assert_eq!(
        check("1 0").unwrap_err().to_string(),
        "the model makes no literal of clause 2 true: -2 99999999 0"
    );
    assert_eq!(check("1 -2 7 -7 0").unwrap_err().to_string(), "the model sets variable 7 both ways");
    assert!(check_model(&formula("0"), &[]).is_err() && check_model(&Cnf::new(3), &[]).is_ok());
}

#[test]
fn a_proof_must_reach_a_contradiction_if_the_formula_needs_one() {
    for format in [Drat, Lrat] {
        rejects(format, SQUARE, "", "adds no clause");
        rejects(format, SQUARE, "c nothing\n", "adds no clause");
        rejects(format, SQUARE, "\n5 1", "line 2 of the");
        rejects(format, SQUARE, b"a\x0a\x82", "cut short inside a step");
        accepts(format, "1 0 0", "");
    }
    rejects(Drat, SQUARE, "1 2 3 0\n", "ends after lemma 1");
    rejects(Lrat, SQUARE, "5 1 0 1 2 0\n", "ends after lemma 1");
    rejects(Lrat, "1 0 -1 0", "", "adds no clause");
    accepts(Drat, "1 0 -1 0", "");
    accepts(Drat, SQUARE, "1 0\n");
    accepts(Drat, SQUARE, "\u{feff}c \u{e9}\r\n1\t0\r\n0\r\ns UNSATISFIABLE\r\n");
    accepts(Lrat, SQUARE, "5 1 0 1 2 0\n6 0 5 3 4 0\n7 0 9 0\nrubbish");
}

#[test]
fn malformed_steps_are_rejected_with_their_place() {
    rejects(Drat, SQUARE, "c\n1 x 0\n", "line 2 of the DRAT proof: `x` is not a number");
    rejects(Drat, SQUARE, "-2147483648 0\n", "is not a literal");
    rejects(Drat, SQUARE, "a\x02\x04\0x", "step 2 of the DRAT proof: the byte 0x78");
    rejects(Drat, SQUARE, "a\x01\0", "-0 is not a number");
    rejects(Drat, SQUARE, [&b"a"[..], &[0xff; 9], b"\0"].concat(), "longer than 63 bits");
    rejects(Drat, SQUARE, "1 ".repeat(1 << 20), "no step ends within");
    rejects(Lrat, SQUARE, "-5 1 0 1 2 0\n", "-5 is not a clause number");
    rejects(Lrat, SQUARE, "4 d -1 0\n", "-1 is not a clause number");
}

#[test]
fn drat_lemmas_must_follow() {
    rejects(Drat, SQUARE, "0\n", "line 1 of the DRAT proof: unit propagation does not reach");
    rejects(Drat, "1 2 0 -1 2 0 -1 -2 0", "c\n1 0\n", "line 2 of the DRAT proof: the clause follows neither");
    // The lemma's only literal is fixed false, and the unit that says so is no longer listed.
    rejects(Drat, "-1 0", "d -1 0\n1 0\n", "line 2");
    rejects(Drat, "2 0 -2 -1 0", "d -2 -1 0\n1 0\n", "line 2");
}

#[test]
fn drat_deletions_take_one_copy_and_leave_units() {
    rejects(Drat, SQUARE, "d 2 1 2 0\n1 0\n", "line 2");
    accepts(Drat, &format!("{SQUARE} 2 1 1 0"), "d 1 2 0\nd 7 8 0\n1 0\n");
    rejects(Drat, &format!("{SQUARE} 2 1 1 0"), "d 1 2 0\nd 1 2 0\n1 0\n", "line 3");
    accepts(Drat, "3 0 -3 4 0 -4 1 2 0 1 -2 0 -1 2 0 -1 -2 0", "d 3 0\nd -3 4 0\n1 0\n");
}

#[test]
fn drat_resolves_on_the_first_or_a_blocking_literal_with_the_needed_clauses() {
    assert_eq!(accepts(Drat, SQUARE, "-2147483647 1 0\n2147483647 0\n").rat_lemmas, 1);
    let cube: String = (0..8)
        .map(|bits| {
            format!("{} 0 ", (1..=3).map(|v| if bits >> (v - 1) & 1 == 1 { v } else { -v }).join(" "))
        })
        .collect();
    let cnf = format!("{cube} -7 0 -4 8 9 0");
    // `4 7` is RAT only because nothing needs the clause `-4 8 9`.
    let summary = accepts(Drat, &cnf, "-4 1 2 0\n4 7 0\n1 0\n2 0\n");
    assert_eq!((summary.checked, summary.rat_lemmas), (4, 1));
    rejects(Drat, &cnf, "-4 1 2 0\n7 4 0\n1 0\n2 0\n", "line 2");
    assert_eq!(accepts(Drat, &cnf, "7 5 0\n-5 1 2 0\n1 0\n2 0\n").checked, 4);
}

#[test]
fn lrat_hints_must_be_live_units_that_end_in_a_conflict() {
    accepts(
        Lrat,
        SQUARE,
        "4 d 77 0\n9000000000000000000 1 1 0 1 1 2 0\n2 d 2 0\n2 0 9000000000000000000 3 4 0\n",
    );
    rejects(
        Lrat,
        SQUARE,
        "5 0 1 2 0\n",
        "line 1 of the LRAT proof: the hint 1 is neither a unit nor a conflict",
    );
    rejects(Lrat, SQUARE, "5 1 0 1 0\n", "the hints of clause 5 reach no conflict");
    rejects(Lrat, SQUARE, "5 0 0\n", "the hints of clause 5 reach no conflict");
    rejects(Lrat, SQUARE, "5 1 0 5 0\n", "the hint 5 is deleted, or was never added");
    rejects(Lrat, SQUARE, "4 d 2 0\n5 1 0 1 2 0\n", "line 2 of the LRAT proof: the hint 2 is deleted");
    rejects(Lrat, SQUARE, "4 1 0 1 2 0\n", "there is a clause 4 already");
}

#[test]
fn lrat_must_resolve_with_every_live_clause() {
    let end = "7 0 6 5 3 4 0\n";
    assert_eq!(accepts(Lrat, SQUARE, format!("5 -3 1 0 1 2 0\n6 3 0 -5 1 2 0\n{end}")).rat_lemmas, 1);
    rejects(Lrat, SQUARE, format!("5 -3 1 0 1 2 0\n6 3 0 -5 1 0\n{end}"), "resolvent of clauses 6 and 5");
    rejects(Lrat, SQUARE, "5 -3 1 0 0\n6 -3 2 0 0\n7 3 0 -5 1 2 0\n", "resolvent of clauses 7 and 6");
    rejects(Lrat, "-1 0", "2 1 0 0\n3 0 1 2 0\n", "line 1");
}

#[test]
fn binary_proofs_are_known_by_their_contents() {
    // Deletions of the literals 16, 24 and -24, which are the bytes of a space, a 0 and a 1.
    assert!(accepts(Drat, SQUARE, "d 1 0 1 0 1 0 1 0\0a\x02\0").binary);
    assert!(!accepts(Drat, SQUARE, "d 7 0 c \u{e9}\n1 0\n").binary);
    let proof = [b"d".as_slice(), &b"\x80\x01".repeat(5000), b"\0a\x0a\x02\0\x02\x04\0a\x0c\0\x0a\x06\x08\0"]
        .concat();
    assert_eq!(judge(&formula(SQUARE), &proof, None, 1).unwrap().format, Lrat);
}

#[test]
fn files_may_be_compressed_misnamed_or_cut_short() {
    let (folder, cnf) = (tempfile::tempdir().unwrap(), formula(SQUARE));
    let check = |name: &str, bytes: &[u8]| {
        std::fs::write(folder.path().join(name), bytes).unwrap();
        check_proof(&cnf, &folder.path().join(name), None, &Control::default())
    };
    let (lrat, mut zipped) = (b"5 1 0 1 2 0\n6 0 5 3 4 0\n", Vec::new());
    flate2::write::GzEncoder::new(&mut zipped, flate2::Compression::none()).write_all(lrat).unwrap();
    assert_eq!(check("p.lrat.gz", &zipped).unwrap().format, Lrat);
    assert_eq!(check("p.txt", lrat).unwrap().format, Lrat);
    assert_eq!(check("p", b"1 0\n0\n").unwrap().format, Drat);
    assert!(matches!(check("p.lrat", b"1 0\n0\n"), Err(Error::Rejected(_))));
    assert!(matches!(check("p.lrat.gz", &zipped[..zipped.len() - 12]), Err(Error::Rejected(_))));
    assert!(matches!(check("plain.gz", lrat), Err(Error::Io { file, .. }) if file.ends_with("plain.gz")));
}

#[test]
fn limits_end_a_check_with_no_verdict() {
    let (stopped, small) = (Control::default(), Control::default().with_memory_limit(20_000));
    stopped.cancel();
    let lemmas = |step: fn(u64) -> String| (5..5000).map(step).collect::<String>();
    for (format, proof) in
        [(Drat, lemmas(|_| "1 2 0\n".into())), (Lrat, lemmas(|id| format!("{id} 1 2 0 1 0\n")))]
    {
        let check =
            |control| check_stream(&formula(SQUARE), Box::new(proof.as_bytes()), Some(format), control);
        assert!(matches!(check(&stopped), Err(Error::Interrupted)));
        assert!(matches!(check(&small), Err(Error::TooLarge(_))));
    }
    // With deletions, the same number of LRAT lemmas fits.
    let proof =
        lemmas(|id| format!("{id} 1 2 0 1 0\n{id} d {id} 0\n")) + "5000 1 0 1 2 0\n5001 0 5000 3 4 0\n";
    assert_eq!(check_lrat(&formula(SQUARE), proof.as_bytes(), &small).unwrap().lemmas, 4997);
}
