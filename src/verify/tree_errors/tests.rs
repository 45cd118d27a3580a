//! Small proofs written out, and one that breaks each rule.

use super::check;
use crate::model::{Class, Column, Control, Error, Table, TreeLimits, rows_where};

/// One column of `kind` with the values 0 to 5, whose labels alternate.
fn stripes(numeric: bool) -> Table {
    let column = if numeric {
        Column::numeric("x", (0..6).map(Into::into).collect(), (0..6).collect())
    } else {
        Column::categorical("x", (0..6).map(|code| format!("w{code}")).collect(), (0..6).collect())
    };
    Table::two_class([column], &rows_where(6, |row| row % 2 == 1)).unwrap()
}

/// The parity of three bits.
fn parity() -> Table {
    let columns =
        [0, 1, 2].map(|bit| Column::binary(format!("b{bit}"), rows_where(8, |row| row >> bit & 1 == 1)));
    Table::two_class(columns, &rows_where(8, |row| row.count_ones() % 2 == 1)).unwrap()
}

/// The verdict on a proof of these bytes, as the message if it is rejected.
fn verdict(table: &Table, refuted: &[TreeLimits], lemmas: &[u8]) -> Result<(), String> {
    let proof = [b"gapcert tree-errors 1\n", lemmas].concat();
    check(table, refuted, &proof[..], &Control::default()).map_err(|error| match error {
        Error::Rejected(why) => why,
        other => panic!("{other}"),
    })
}

fn limits(leaves: Option<u64>, depth: Option<u32>, errors: u64) -> [TreeLimits; 1] {
    [TreeLimits { leaves, depth, errors }]
}

/// A lemma about all points, with no premise.
fn about_all(depth: u8, leaves: u8, regret: u8, extra: u8) -> [u8; 6] {
    [depth + 1, leaves, regret, extra, 0, 0]
}

#[test]
fn a_bound_must_hold_for_the_leaf_and_each_kind_of_test() {
    // The table, a depth and leaves, and the cost of the best such tree.
    for (table, depth, leaves, regret, size) in [
        (parity(), 2, 0, 4, 1),
        (stripes(true), 2, 0, 1, 4),
        (stripes(true), 2, 3, 2, 2),
        (stripes(false), 2, 0, 1, 3),
    ] {
        assert_eq!(verdict(&table, &[], &about_all(depth, leaves, regret, size)), Ok(()));
        let false_lemma = about_all(depth, leaves, regret, size + 1);
        assert_eq!(verdict(&table, &[], &false_lemma), Err("lemma 1 does not follow".into()));
    }
}

/// Each half of the cube needs four leaves, so the cube needs eight.
fn halves(depth: u8, count: u8) -> Vec<u8> {
    let half = |at: u8| [depth + 1, 0, 0, 4, 2, at / 2, 2 + at % 2, 0];
    (0..count).flat_map(half).chain([4, 0, 0, 8, 0, count]).chain(0..count).collect()
}

#[test]
fn premises_must_cover_every_side_with_a_shape_as_large() {
    let seven = limits(Some(7), Some(3), 0);
    assert_eq!(verdict(&parity(), &seven, &halves(2, 6)), Ok(()));
    assert_eq!(verdict(&parity(), &seven, &halves(2, 5)), Err("lemma 6 does not follow".into()));
    assert_eq!(verdict(&parity(), &seven, &halves(1, 6)), Err("lemma 7 does not follow".into()));
}

#[test]
fn a_premise_loses_the_stakes_of_missing_points() {
    // At depth 2 the cube has a regret of 4, which leaves nothing for a half.
    let proof = [&about_all(2, 0, 4, 1)[..], &[4, 0, 1, 0, 0, 1, 0]].concat();
    assert_eq!(verdict(&parity(), &[], &proof), Err("lemma 2 does not follow".into()));
}

#[test]
fn a_claim_needs_a_lemma_of_its_shape_and_strength() {
    let (table, proof) = (stripes(true), about_all(2, 0, 1, 4));
    for implied in [limits(None, Some(2), 0), limits(Some(3), None, 1), limits(Some(2), None, 1)] {
        assert_eq!(verdict(&table, &implied, &proof), Ok(()));
    }
    for met in [
        limits(None, Some(2), 1),
        limits(None, Some(3), 0),
        limits(Some(4), None, 1),
        limits(Some(2), None, 2),
    ] {
        assert!(verdict(&table, &met, &proof).unwrap_err().starts_with("the proof does not rule out"));
    }
}

#[test]
fn equal_rows_set_a_floor() {
    let column = Column::binary("x", rows_where(3, |_| false));
    let table = Table::new([column], vec!["a".into(), "b".into()], [0, 0, 1].map(Class).into()).unwrap();
    assert_eq!(verdict(&table, &limits(None, None, 0), &[]), Ok(()));
    assert!(verdict(&table, &limits(None, None, 1), &[]).is_err());
}

#[test]
fn malformed_proofs_are_rejected() {
    let faults: [(&[u8], &str); 8] = [
        (&[3, 0, 0], "cut short"),
        (&[0xff; 12], "too long"),
        (&[99], "99 for a depth"),
        (&[3, 99], "99 for a number of leaves"),
        (&[3, 0, 0, 1, 2, 3], "3 for a column"),
        (&[3, 0, 0, 1, 2, 0, 4], "4 for a test"),
        (&[3, 0, 0, 1, 5, 7, 0], "0 for a point"),
        (&[3, 0, 0, 1, 0, 0, 3, 0, 0, 1, 0, 1, 1], "1 for a premise"),
    ];
    for (proof, fault) in faults {
        assert!(verdict(&parity(), &[], proof).unwrap_err().contains(fault), "{fault}");
    }
    assert!(matches!(check(&parity(), &[], &b""[..], &Control::default()), Err(Error::Rejected(_))));
}
