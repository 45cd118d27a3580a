//! Splits DIMACS text into numbers and words, and drops its comments.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};

use crate::model::{Lit, limits};

/// `bytes` without a byte-order mark, and in UTF-8 if that mark says UTF-16.
pub(super) fn plain_text(bytes: &[u8]) -> Cow<'_, [u8]> {
    match Encoding::for_bom(bytes) {
        None => bytes.into(),
        Some((encoding, mark)) if encoding == UTF_8 => bytes[mark..].into(),
        Some((encoding, _)) => encoding.decode(bytes).0.into_owned().into_bytes().into(),
    }
}

/// The byte that ends the lines of `text`: a carriage return only if there is no line feed.
pub(super) fn line_end(text: &[u8]) -> u8 {
    if memchr::memchr(b'\n', text).is_some() { b'\n' } else { b'\r' }
}

/// The literal that DIMACS writes as `number`, unless that is 0 or past `most` variables.
#[inline]
pub(super) fn literal(number: i64, most: u64) -> Option<Lit> {
    let index = number.unsigned_abs().wrapping_sub(1);
    Lit::new_with_error(index as u32, number < 0).ok().filter(|_| index < most)
}

/// What stands between two blanks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Token<'a> {
    Number(i64),
    /// Anything else, which includes `-0` and numbers past 64 bits.
    Word(&'a [u8]),
}

/// The tokens of a text. A word that starts with `c` makes the rest of its line a comment.
#[derive(Clone)]
pub(super) struct Tokens<'a> {
    text: &'a [u8],
    line_end: u8,
    /// Where the last token starts, and where it ends.
    start: usize,
    end: usize,
    /// The line of the last token, from 1.
    pub line: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self::resume(text, line_end(text), 1)
    }

    /// The tokens of a piece of a longer text, which starts on `line`.
    pub fn resume(text: &'a [u8], line_end: u8, line: usize) -> Self {
        Self { text, line_end, start: 0, end: 0, line }
    }

    /// The number of bytes read so far.
    pub fn offset(&self) -> usize {
        self.end
    }

    /// The last token as it was written.
    pub fn written(&self) -> &'a [u8] {
        &self.text[self.start..self.end]
    }

    /// The last token, if it is a number from 0 to `u64::MAX`.
    pub fn unsigned(&self) -> Option<u64> {
        str::from_utf8(self.written()).ok()?.parse().ok()
    }

    /// The last token in a form that is safe and short enough for a message.
    pub fn quoted(&self) -> String {
        const SHOWN: usize = 30;
        let word = self.written();
        let dots = if word.len() > SHOWN { "..." } else { "" };
        format!("`{}{dots}`", word[..word.len().min(SHOWN)].escape_ascii())
    }

    /// Why the last token is no literal of a formula.
    pub fn not_a_literal(&self) -> String {
        let digits = self.written().strip_prefix(b"-").unwrap_or(self.written());
        if digits.iter().all(u8::is_ascii_digit) && digits.iter().any(|&digit| digit != b'0') {
            format!("the literal {} is past the limit of {} variables", self.quoted(), limits::VARIABLES)
        } else {
            format!("{} is not a literal: expected a whole number, or 0 at the end", self.quoted())
        }
    }

    /// Takes the rest of the line away, as tokens of their own.
    #[inline(always)]
    pub fn rest_of_line(&mut self) -> Self {
        let rest = &self.text[self.end..];
        let length = memchr::memchr(self.line_end, rest).unwrap_or(rest.len());
        self.end += length;
        Self::resume(&rest[..length], self.line_end, self.line)
    }

    /// The last token and the rest of its line, as tokens of their own.
    pub fn again(&self) -> Self {
        Self { end: self.start, ..*self }.rest_of_line()
    }

    /// Takes the rest of a `p` line away: the format's name, which is no comment, and its fields.
    pub fn header(&mut self) -> (Vec<u8>, Self) {
        let mut fields = self.rest_of_line();
        fields.start = fields.text.len() - fields.text.trim_ascii_start().len();
        fields.end = fields.start + any_token(&fields.text[fields.start..]).1;
        (fields.written().to_ascii_lowercase(), fields)
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = Token<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Token<'a>> {
        loop {
            let byte = *self.text.get(self.end)?;
            if byte == b' ' {
                self.end += 1;
            } else if byte.is_ascii_whitespace() {
                self.line += usize::from(byte == self.line_end);
                self.end += 1;
            } else if byte == b'c' {
                self.rest_of_line();
            } else {
                let rest = &self.text[self.end..];
                let short = short_number(rest).map(|(number, length)| (Token::Number(number), length));
                let (token, length) = short.unwrap_or_else(|| any_token(rest));
                (self.start, self.end) = (self.end, self.end + length);
                return Some(token);
            }
        }
    }
}

/// The token that starts `text`, and its length.
#[cold]
fn any_token(text: &[u8]) -> (Token<'_>, usize) {
    let word = &text[..text.iter().position(u8::is_ascii_whitespace).unwrap_or(text.len())];
    match str::from_utf8(word).ok().and_then(|word| word.parse().ok()) {
        Some(number) if number != 0 || word[0] != b'-' => (Token::Number(number), word.len()),
        _ => (Token::Word(word), word.len()),
    }
}

/// A one in each byte of a machine word.
const EACH: u64 = u64::MAX / 255;

/// A faster [`any_token`] for numbers of up to 15 bytes, which takes eight bytes at a time.
#[inline(always)]
fn short_number(text: &[u8]) -> Option<(i64, usize)> {
    let text: &[u8; 16] = text.first_chunk()?;
    let both = u128::from_le_bytes(*text);
    let (first, second, negative) = (both as u64, (both >> 64) as u64, text[0] == b'-');
    let before_blank = |word: u64| (word.wrapping_sub(EACH * 0x21) & (EACH * 0x80)).trailing_zeros() / 8;
    let unsigned = first ^ (u64::from(negative) * u64::from(b'-' ^ b'0'));
    let (size, length) = match (before_blank(first), before_blank(second)) {
        (length @ 1..8, _) => (decimal(unsigned, length)?, length),
        (8, 0) => (decimal(unsigned, 8)?, 8),
        (8, more @ 1..8) => (decimal(unsigned, 8)? * 10i64.pow(more) + decimal(second, more)?, 8 + more),
        _ => return None,
    };
    let is_number = text[length as usize].is_ascii_whitespace() && size >= i64::from(negative);
    is_number.then_some((if negative { -size } else { size }, length as usize))
}

/// The value of the first `length` bytes of `word`, from 1 to 8, if they are digits.
#[inline(always)]
fn decimal(word: u64, length: u32) -> Option<i64> {
    let digits = (word ^ (EACH * u64::from(b'0'))) << (64 - 8 * length);
    if (digits | digits.wrapping_add(EACH * 0x76)) & (EACH * 0x80) != 0 {
        return None;
    }
    // Digits join into pairs, pairs into fours, and fours into the number.
    let pairs = (digits.wrapping_mul(10 << 8 | 1) >> 8) & 0x00ff_00ff_00ff_00ff;
    let fours = (pairs.wrapping_mul(100 << 16 | 1) >> 16) & 0x0000_ffff_0000_ffff;
    Some((fours.wrapping_mul(10_000 << 32 | 1) >> 32) as i64)
}
