//! Bytes as text, and text as lines.

use std::borrow::Cow;

use encoding_rs::Encoding;

use super::Source;
use crate::model::Result;

/// What stands for bytes that could not be decoded. Two words that hold it may have differed, so
/// readers allow it only in comments.
pub const UNDECODED: char = char::REPLACEMENT_CHARACTER;

/// The text of `source`, which holds no NUL. A byte-order mark overrides `encoding`.
pub fn decode<'s>(source: &'s Source, encoding: &'static Encoding) -> Result<Cow<'s, str>> {
    let text = encoding.decode(&source.bytes).0;
    match memchr::memchr(0, text.as_bytes()) {
        Some(at) => Err(source.fault(line_at(&text, at), "this is not plain text; save it as UTF-8 text")),
        None => Ok(text),
    }
}

/// `text` without the spaces and invisible marks around it.
#[inline]
pub fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] => text,
        _ => {
            text.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}'))
        }
    }
}

/// The first line of `text`, and what follows its LF, CRLF or CR, if it has one.
#[inline]
pub fn split_line(text: &str) -> (&str, Option<&str>) {
    match memchr::memchr2(b'\n', b'\r', text.as_bytes()) {
        Some(end) => (&text[..end], Some(&text[end + 1 + usize::from(text[end..].starts_with("\r\n"))..])),
        None => (text, None),
    }
}

fn all_lines(text: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::successors(Some(split_line(text)), |(_, rest)| rest.map(split_line)).map(|(line, _)| line)
}

/// The lines that are not blank, trimmed, each with its number.
pub fn lines(text: &str) -> impl Iterator<Item = (usize, &str)> + Clone {
    (1..).zip(all_lines(text).map(trim)).filter(|(_, line)| !line.is_empty())
}

/// The number of the line that holds byte `at`.
pub fn line_at(text: &str, at: usize) -> usize {
    all_lines(&text[..at]).count()
}

/// The start of `text` in quotes, for a message.
pub fn quote(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// `1 row` or `2 rows`.
pub fn counted<N: std::fmt::Display>(count: N, one: &str, many: &str) -> String {
    let count = count.to_string();
    format!("{count} {}", if count == "1" { one } else { many })
}
