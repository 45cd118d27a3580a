//! Bytes as text, and text as lines.

use std::borrow::Cow;

use encoding_rs::Encoding;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::Source;
use crate::model::Result;

/// What stands for bytes that could not be decoded. Two words that hold it may have differed, so
/// readers allow it only in comments.
pub const UNDECODED: char = char::REPLACEMENT_CHARACTER;

/// The text of `source`, with no NUL and with its accents composed, so that words which are the same
/// compare equal. A byte-order mark overrides `encoding`.
pub fn decode<'s>(source: &'s Source, encoding: &'static Encoding) -> Result<Cow<'s, str>> {
    let text = encoding.decode(&source.bytes).0;
    match memchr::memchr(0, text.as_bytes()) {
        Some(at) => Err(source.fault(line_at(&text, at), "this is not plain text; save it as UTF-8 text")),
        None if text.is_ascii() || is_nfc(&text) => Ok(text),
        None => Ok(text.nfc().collect()),
    }
}

/// `text` without the spaces and invisible marks around it.
#[inline]
pub fn trim(text: &str) -> &str {
    match text.as_bytes() {
        [b'!'..=b'~', .., b'!'..=b'~'] | [b'!'..=b'~'] => text,
        _ => text.trim_matches(|c: char| c.is_whitespace() || is_invisible(c)),
    }
}

/// A byte-order mark, a zero-width space or DOS's end of file.
fn is_invisible(c: char) -> bool {
    matches!(c, '\u{feff}' | '\u{200b}' | '\u{1a}')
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

/// `name` in lower case and without spacing, so that `Sample Weight` matches `sample_weight`.
pub fn loose(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|&c| c != '_' && !c.is_whitespace()).flat_map(char::to_lowercase)
}

/// The positions of two of these distinct `words` that differ only in their spaces, a last full stop or the
/// width of their letters, which is more likely a slip than a difference.
pub fn look_alikes<'w>(words: impl IntoIterator<Item = &'w str>) -> Option<[usize; 2]> {
    let look = |word: &'w str| -> Cow<'w, str> {
        let word = word.strip_suffix('.').filter(|stem| stem.ends_with(char::is_alphabetic)).unwrap_or(word);
        if word.bytes().all(|byte| byte.is_ascii_graphic()) {
            return word.into();
        }
        word.nfkc().filter(|&c| !is_invisible(c)).collect::<String>().split_whitespace().join(" ").into()
    };
    let mut seen = FxHashMap::default();
    words.into_iter().enumerate().find_map(|(at, word)| Some([seen.insert(look(word), at)?, at]))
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
