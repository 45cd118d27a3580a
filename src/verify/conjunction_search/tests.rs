//! Proofs written by hand: each rule is accepted where it holds, and rejected where it does not.

use super::check;
use crate::model::{Column, Control, Error, Table, Tolerance, rows_where};

const LIGHT: u8 = 0;
const ERRORS: u8 = 1;
const LATER: u8 = 2;
const COLOURS: u8 = 3;
const SORT: u8 = 4;
const CONFLICTS: u8 = 5;
const NONE: Tolerance = Tolerance::NONE;
const THIRD: Tolerance = Tolerance::Share { allowed: 1, of: 3 };

fn take(literal: u8) -> u8 {
    6 + 4 * literal
}

fn ban(literal: u8) -> u8 {
    7 + 4 * literal
}

fn repeated(literal: u8) -> u8 {
    8 + 4 * literal
}

fn stuck(row: u8) -> u8 {
    9 + 4 * row
}

/// Each row is its cells and then its label, one digit each. Columns with a digit above 1 are numeric.
fn table(rows: &str) -> Table {
    let rows: Vec<&[u8]> = rows.split(' ').map(str::as_bytes).collect();
    let last = rows[0].len() - 1;
    let column = |at: usize| {
        let codes: Vec<u32> = rows.iter().map(|row| u32::from(row[at] - b'0')).collect();
        Column::numeric(
            "x",
            (0..=codes.iter().fold(1, |a, &b| a.max(b.into()))).map(|v: i64| v.into()).collect(),
            codes,
        )
    };
    Table::two_class(
        (0..last).map(column).collect::<Vec<_>>(),
        &rows_where(rows.len(), |row| rows[row][last] == b'1'),
    )
    .unwrap()
}

/// Literals 0 and 2 each exclude the row of class 0 and two others, so the optimum is 2.
fn corners() -> Table {
    table("000 011 011 101 101")
}

fn accepts_records(table: &Table, tolerance: Tolerance, bound: u64, records: &[u8]) -> bool {
    let proof = [b"gapcert conjunction proof 1\n", records].concat();
    match check(table, tolerance, bound, &proof[..], &Control::default()) {
        Ok(()) => true,
        Err(Error::Rejected(_)) => false,
        Err(other) => panic!("{other}"),
    }
}

fn part(branch: u8, steps: &[u8]) -> Vec<u8> {
    let length = steps.len();
    [&[2, branch, length as u8 | 0x80, (length >> 7) as u8], steps].concat()
}

/// One tree of one part.
fn accepts(table: &Table, tolerance: Tolerance, bound: u64, steps: &[u8]) -> bool {
    accepts_records(table, tolerance, bound, &[&[1, 0], &part(0, steps)[..], &[0]].concat())
}

#[test]
fn light_needs_little_weight() {
    assert!(accepts(&corners(), NONE, 4, &[LIGHT]));
    assert!(!accepts(&corners(), NONE, 3, &[LIGHT]));
    assert!(accepts(&corners(), THIRD, 5, &[LIGHT]));
    assert!(!accepts(&corners(), THIRD, 4, &[LIGHT]), "errors add to the value of a share");
    let mixed = table("01 01 00 00 00");
    assert!(accepts(&mixed, THIRD, 3, &[LIGHT]));
    assert!(!accepts(&mixed, THIRD, 2, &[LIGHT]));
    assert!(!accepts(&corners().with_weights(vec![1, 1, 1, 1, 2], 1).unwrap(), NONE, 4, &[LIGHT]));
}

#[test]
fn stuck_needs_a_row_of_class_0_with_no_literal_left() {
    assert!(accepts(&corners(), NONE, 2, &[stuck(0)]));
    assert!(!accepts(&corners(), NONE, 1, &[stuck(0)]), "a literal leaves enough");
    assert!(!accepts(&corners(), NONE, 2, &[stuck(1)]), "the row is of class 1");
    assert!(!accepts(&corners(), NONE, 2, &[stuck(5)]), "there is no such row");
    assert!(!accepts(&corners(), Tolerance::Weight(1), 2, &[stuck(0)]), "an error is allowed");
    assert!(!accepts(&corners(), THIRD, 4, &[stuck(0)]));
}

#[test]
fn errors_must_exceed_the_tolerance() {
    let table = table("000 000 011 011 101 101");
    assert!(accepts(&table, Tolerance::Weight(1), 2, &[ERRORS]));
    assert!(!accepts(&table, Tolerance::Weight(2), 2, &[ERRORS]));
    assert!(!accepts(&table, Tolerance::Weight(1), 1, &[ERRORS]), "a literal can exclude them");
    assert!(accepts(&table, Tolerance::Share { allowed: 1, of: 4 }, 2, &[ERRORS]));
    assert!(!accepts(&table, THIRD, 3, &[ERRORS]));
}

#[test]
fn errors_respect_the_last_possible_threshold() {
    let table = table("01 10 10 21 31 31");
    assert!(accepts(&table, Tolerance::Weight(1), 3, &[ERRORS]));
    assert!(!accepts(&table, Tolerance::Weight(1), 2, &[ERRORS]));
}

#[test]
fn repeated_needs_a_banned_literal_that_is_true_on_all_rows_that_count() {
    // Literal 0 is true on all of class 1, but it also excludes the error that a share would count.
    let table = table("000 101 111 110");
    let steps = [take(0), stuck(3), repeated(0)];
    assert!(accepts(&table, NONE, 1, &steps));
    assert!(!accepts(&table, NONE, 1, &[repeated(0)]), "it is not banned");
    assert!(!accepts(&table, NONE, 1, &[take(2), LIGHT, repeated(2)]), "it excludes a row");
    assert!(!accepts(&table, NONE, 1, &[repeated(4)]), "there is no such literal");
    assert!(!accepts(&table, Tolerance::Share { allowed: 1, of: 2 }, 3, &[take(0), LIGHT, repeated(0)]));
}

#[test]
fn a_ban_holds_for_stronger_thresholds_and_only_in_its_branch() {
    // The optimum, 3, needs literal 1.
    let table = table("01 10 21 31 31");
    assert!(accepts(&table, NONE, 3, &[ban(0), stuck(1), LIGHT]));
    assert!(!accepts(&table, NONE, 2, &[ban(0), stuck(1), stuck(1)]));
    assert!(!accepts(&table, NONE, 2, &[take(2), LIGHT, stuck(1)]), "a weaker threshold is left");
    assert!(!accepts(&table, NONE, 3, &[take(8), LIGHT, stuck(1)]), "there is no such literal");
}

#[test]
fn colours_need_conflicts() {
    assert!(accepts(&corners(), NONE, 2, &[CONFLICTS, 0, COLOURS]));
    assert!(accepts(&corners(), NONE, 2, &[CONFLICTS, 0, SORT, COLOURS]));
    assert!(!accepts(&corners(), NONE, 1, &[CONFLICTS, 0, COLOURS]));
    assert!(!accepts(&corners(), NONE, 2, &[COLOURS]));
    assert!(!accepts(&corners(), NONE, 2, &[SORT, stuck(0)]));
    assert!(!accepts(&corners(), Tolerance::Weight(1), 2, &[CONFLICTS, 0, COLOURS]));
    assert!(!accepts(&corners(), NONE, 1, &[CONFLICTS, 3, COLOURS]), "it bans literals that leave enough");
    let heavy = corners().with_weights(vec![1, 1, 1, 1, 5], 1).unwrap();
    assert!(accepts(&heavy, NONE, 6, &[CONFLICTS, 0, COLOURS]));
    assert!(!accepts(&heavy, NONE, 5, &[CONFLICTS, 0, COLOURS]));
}

#[test]
fn conflicts_from_a_ban_end_with_its_branch() {
    // Any two rows of class 1 go together, until a ban shortens the clause.
    let table = table("0000 0111 1011 1101");
    assert!(accepts(&table, NONE, 2, &[CONFLICTS, 0, ban(0), COLOURS, COLOURS]));
    assert!(!accepts(&table, NONE, 2, &[CONFLICTS, 0, COLOURS]));
    assert!(!accepts(&table, NONE, 1, &[CONFLICTS, 0, ban(0), ban(2), COLOURS, COLOURS, COLOURS]));
}

#[test]
fn conflicts_are_refused_on_too_many_rows() {
    let table = |rows: usize| table(&format!("{}00", "01 ".repeat(rows)));
    assert!(accepts(&table(4096), NONE, 0, &[CONFLICTS, 0, COLOURS]));
    assert!(!accepts(&table(4097), NONE, 0, &[CONFLICTS, 0, COLOURS]));
}

#[test]
fn a_branch_that_is_put_off_must_be_expanded_once_or_be_light() {
    let accepts = |bound, parts: &[Vec<u8>]| {
        accepts_records(&corners(), NONE, bound, &[&[1, 0], &parts.concat()[..], &[0]].concat())
    };
    let (root, rest) = (part(0, &[take(0), LATER, LATER]), part(2, &[take(2), LIGHT, stuck(0)]));
    assert!(accepts(2, &[root.clone(), rest.clone()]));
    assert!(accepts(4, std::slice::from_ref(&root)));
    assert!(!accepts(2, std::slice::from_ref(&root)));
    assert!(!accepts(2, &[root.clone(), part(2, &[LIGHT])]), "a part starts from its own branch");
    assert!(!accepts(2, &[rest.clone(), root.clone()]));
    assert!(!accepts(2, &[root, rest.clone(), rest]));
}

#[test]
fn a_tree_counts_only_down_to_its_floor() {
    let accepts = |bound, trees: &[(u8, u8)]| {
        let tree = |(at, &(floor, leaf)): (usize, _)| [vec![1, floor], part(at as u8, &[leaf])].concat();
        accepts_records(
            &corners(),
            NONE,
            bound,
            &trees.iter().enumerate().flat_map(tree).chain([0]).collect::<Vec<_>>(),
        )
    };
    assert!(accepts(4, &[(4, LIGHT)]));
    assert!(!accepts(2, &[(4, LIGHT)]));
    assert!(accepts(2, &[(4, LIGHT), (0, stuck(0))]));
    assert!(accepts(2, &[(2, stuck(0)), (0, LATER)]));
    assert!(!accepts(2, &[(3, stuck(0)), (0, LATER)]));
    assert!(!accepts(4, &[]));
}

#[test]
fn malformed_proofs_are_rejected() {
    let (table, good) = (corners(), [&[1, 0], &part(0, &[stuck(0)])[..], &[0]].concat());
    assert!(accepts_records(&table, NONE, 2, &good));
    assert!((0..good.len()).all(|length| !accepts_records(&table, NONE, 2, &good[..length])));
    let huge_part = [1, 0, 2, 0, 255, 255, 255, 255, 255, 127];
    for records in [&[&good[..], &[0]].concat()[..], &[3], &[255; 12], &huge_part] {
        assert!(!accepts_records(&table, NONE, 5, records));
    }
    assert!(matches!(check(&table, NONE, 5, &[0u8; 64][..], &Control::default()), Err(Error::Rejected(_))));
    assert!(!accepts(&table, NONE, 2, &[stuck(0), LIGHT]));
    assert!(!accepts(&table, NONE, 2, &[take(0), LIGHT]));
    let nested = |depth| [vec![take(0); depth], vec![stuck(0); depth + 1]].concat();
    assert!(accepts(&table, NONE, 2, &nested(256)));
    assert!(!accepts(&table, NONE, 2, &nested(257)));
}

#[test]
fn a_false_leaf_is_found_by_any_thread() {
    let long = |last: u8| [[take(0), LIGHT].repeat(3000), vec![last]].concat();
    for (last, expected) in [(stuck(0), true), (LIGHT, false)] {
        let proof = [&b"gapcert conjunction proof 1\n\x01\x00"[..], &part(0, &long(last)), &[0]].concat();
        assert_eq!(
            check(&corners(), NONE, 2, &proof[..], &Control::default().with_threads(3)).is_ok(),
            expected
        );
    }
}

#[test]
fn a_stop_is_not_a_verdict() {
    let control = Control::default();
    control.cancel();
    let verdict = check(&corners(), NONE, 5, &b"gapcert conjunction proof 1\n\x00"[..], &control);
    assert!(matches!(verdict, Err(Error::Interrupted)));
}
