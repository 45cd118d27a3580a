//! Each rule of the checker, with a proof that breaks it.

use super::*;
use crate::model::{Class, Column, rows_where};

/// One numeric column on which the labels alternate: 4 leaves.
fn line() -> Table {
    let column = Column::numeric("x", (0..4).map(Into::into).collect(), vec![0, 1, 2, 3]);
    Table::two_class([column], &rows_where(4, |row| row % 2 == 1)).unwrap()
}

const PAIRS: [u8; 12] = [0, 0, 0, 1, 1, 0, 1, 2, 2, 0, 2, 3];
/// The first three rows and the last three each need 3 leaves.
const TRIPLES: [u8; 12] = [3, 2, 2, 0, 2, 1, 4, 2, 2, 0, 2, 1];
const ALL: [u8; 8] = [5, 4, 3, 0, 1, 1, 1, 2];

fn verdict(table: &Table, leaves: Option<u64>, depth: Option<u32>, records: &[&[u8]]) -> String {
    let (limits, proof) = (TreeLimits { leaves, depth, errors: 0 }, [HEADER, &records.concat()].concat());
    match check(table, &[limits], &proof[..], &Control::default()) {
        Ok(()) => "accepted".into(),
        Err(Error::Rejected(reason)) => reason,
        Err(other) => panic!("{other}"),
    }
}

#[track_caller]
fn rejects(records: &[&[u8]], reason: &str) {
    let verdict = verdict(&line(), Some(0), None, records);
    assert!(verdict.contains(reason), "{verdict}");
}

#[test]
fn accepts_exactly_the_claims_that_the_cores_show() {
    let accepts = |leaves, depth, records: &[&[u8]]| verdict(&line(), leaves, depth, records) == "accepted";
    assert!(accepts(Some(0), None, &[]) && !accepts(Some(1), None, &[]));
    assert!(accepts(None, Some(0), &[&PAIRS]) && !accepts(None, Some(1), &[&PAIRS]));
    assert!(accepts(None, Some(1), &[&PAIRS, &TRIPLES]) && !accepts(Some(3), None, &[&PAIRS, &TRIPLES]));
    let whole: &[&[u8]] = &[&PAIRS, &TRIPLES, &ALL];
    assert!(
        accepts(Some(3), None, whole) && !accepts(Some(4), None, whole) && !accepts(None, Some(2), whole)
    );

    let shallow: &[&[u8]] = &[&PAIRS, &[3, 2, 0, 1, 2, 1]];
    assert!(accepts(Some(9), Some(1), shallow) && accepts(Some(2), None, shallow));
    assert!(!accepts(Some(3), Some(2), shallow));
}

#[test]
fn rejects_a_claim_that_allows_errors() {
    let (limits, proof) = (TreeLimits { leaves: Some(1), depth: None, errors: 2 }, [HEADER, &PAIRS].concat());
    assert!(matches!(check(&line(), &[limits], &proof[..], &Control::default()), Err(Error::Rejected(_))));
}

#[test]
fn rejects_malformed_proofs() {
    assert!(matches!(check(&line(), &[], &b""[..], &Control::default()), Err(Error::Rejected(_))));
    rejects(&[&PAIRS[..11]], "cut short");
    rejects(&[&[0xff; 10]], "too long");
    rejects(&[&PAIRS, &[2, 0, 0, 1]], "one name");
    rejects(&[&PAIRS, &[3, 2, 2, 0, 2, 0]], "out of order");
    rejects(&[&PAIRS, &[3, 2, 2, 0, 2, 2]], "out of order");
    rejects(&[&PAIRS, &[9, 1, 2, 0, 1]], "unknown part");
}

#[test]
fn rejects_false_pairs() {
    rejects(&[&[0, 0, 0, 4]], "does not exist");
    rejects(&[&[0, 0, 0, 2]], "same label");
    let table = line().with_weights(vec![0, 1, 1, 1], 1).unwrap();
    assert!(verdict(&table, Some(1), None, &[&PAIRS]).contains("no weight"));
}

#[test]
fn rejects_a_union_with_an_open_root() {
    // One pair; too many leaves; too deep; and each side's pair left out.
    rejects(&[&PAIRS, &[3, 1, 2, 0, 1]], "leaves a root");
    rejects(&[&PAIRS, &TRIPLES, &[5, 5, 4, 0, 1, 1, 1, 1, 1]], "leaves a root");
    rejects(&[&PAIRS, &TRIPLES, &[5, 5, 0, 2, 1, 1, 1, 1, 1]], "leaves a root");
    rejects(&[&PAIRS, &TRIPLES, &[5, 3, 3, 0, 2, 1, 2]], "leaves a root");
    rejects(&[&PAIRS, &TRIPLES, &[5, 3, 3, 0, 1, 2, 2]], "leaves a root");
}

#[test]
fn tests_each_word_against_the_rest() {
    // As a line these rows would need 3 leaves, but the middle word can be cut out.
    let words = Column::categorical("w", ["a", "b", "c"].map(Into::into).into(), vec![0, 1, 2]);
    let table = Table::new([words], vec!["0".into(), "1".into()], [0, 1, 0].map(Class).into()).unwrap();
    assert!(verdict(&table, Some(2), None, &[&PAIRS[..8], &TRIPLES[..6]]).contains("leaves a root"));
}

#[test]
fn honours_the_limits_of_the_run() {
    let run = |control| check(&line(), &[], &[HEADER, &PAIRS].concat()[..], &control);
    assert!(matches!(run(Control::default().with_memory_limit(100)), Err(Error::TooLarge(_))));
    assert!(matches!(run(Control::default().with_time_limit(Default::default())), Err(Error::Interrupted)));
}
