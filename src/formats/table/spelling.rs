//! What a single cell says: a number, a truth value, a word or nothing.

use std::borrow::Cow;

use super::Decimal;
use crate::model::Number;

/// The word that missing cells become when they are a category.
pub const MISSING: &str = "?";

/// Whether `cell` is a usual way to say that there is no value.
pub fn is_missing(cell: &str) -> bool {
    const MARKS: [&str; 9] = ["", MISSING, "n/a", "na", "n.a.", "nan", "null", "#n/a", "<na>"];
    MARKS.iter().any(|mark| cell.eq_ignore_ascii_case(mark))
}

/// The value of `yes`, `no`, `true` or `false`, in any letter case.
pub fn truth(cell: &str) -> Option<bool> {
    let says = |words: [&str; 2]| words.iter().any(|word| cell.eq_ignore_ascii_case(word));
    (says(["yes", "true"]) || says(["no", "false"])).then(|| says(["yes", "true"]))
}

/// Whether `cell` holds a digit.
pub fn has_digit(cell: &str) -> bool {
    cell.bytes().any(|byte| byte.is_ascii_digit())
}

/// The number in `cell`, whose thousands may be grouped.
pub fn number(cell: &str, decimal: Decimal) -> Option<Number> {
    let (mark, group) = match decimal {
        Decimal::Point => ('.', ','),
        Decimal::Comma => (',', '.'),
    };
    if let Some(plain) = (mark == '.').then(|| Number::parse(cell)).flatten() {
        return Some(plain);
    }
    if !has_digit(cell) {
        return None;
    }
    let cell = cell.replace('−', "-");
    let (whole, decimals) = cell.split_at(cell.find(mark).unwrap_or(cell.len()));
    let groups: Vec<&str> = whole.split([group, ' ', '\u{a0}', '\u{202f}', '\'', '’']).collect();
    if let [first, later @ ..] = &groups[..]
        && !later.is_empty()
    {
        let first = first.trim_start_matches(['-', '+']);
        let digits = |group: &&str| group.bytes().all(|byte| byte.is_ascii_digit());
        let leads = matches!(first.len(), 1..=3) && digits(&first) && !first.starts_with('0');
        if !leads || !later.iter().all(|group| group.len() == 3 && digits(group)) {
            return None;
        }
    }
    Number::parse(&(groups.concat() + decimals.replacen(mark, ".", 1).as_str()))
}

/// Whether `cell` is a number with either decimal mark.
pub fn is_number(cell: &str) -> bool {
    [Decimal::Point, Decimal::Comma].into_iter().any(|decimal| number(cell, decimal).is_some())
}

/// Whether `cell` is a number, or one in a dress such as `$5`, `12%`, `(3.5)` or `1,23,456`.
pub fn resembles_number(cell: &str) -> bool {
    let bare = || cell.replace(|c: char| c.is_whitespace() || "$€£¥₹%(),.'’".contains(c), "");
    has_digit(cell) && (is_number(cell) || is_number(&bare()))
}

fn starts_formula(text: &str) -> bool {
    text.trim_start_matches('\'').starts_with(['=', '+', '-', '@', '\t', '\r'])
}

/// `text` as a CSV cell that no spreadsheet takes for a formula: `=1+1` becomes `'=1+1`, and numbers
/// stay as they are. The table readers remove that apostrophe again.
pub fn text_cell(text: &str) -> Cow<'_, str> {
    if starts_formula(text) && Number::parse(text).is_none() {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// Undoes [`text_cell`].
pub fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| starts_formula(text)).unwrap_or(cell)
}
