//! Exact numbers, cell values, and tests on them as users write them.

use std::{cmp::Ordering, fmt};

use bigdecimal::BigDecimal;
use num_bigint::BigInt;
use num_traits::{One, Pow, Zero};

/// An exact share or weight.
pub type Fraction = num_rational::BigRational;

/// A decimal number, compared exactly.
#[derive(Clone, Debug)]
pub struct Number {
    /// Rounding is monotone, so numbers whose doubles differ are ordered by them.
    nearest: f64,
    text: Box<str>,
}

impl Number {
    /// Reads `-12`, `0.5` or `1e-7`. Not infinities, NaN, or exponents of more than three digits.
    pub fn parse(text: &str) -> Option<Self> {
        let nearest = text.parse::<f64>().ok().filter(|x| x.is_finite())?;
        let exponent = text.bytes().rposition(|b| b | 0x20 == b'e').map(|at| text[at + 1..].parse::<i32>());
        exponent
            .is_none_or(|e| e.is_ok_and(|e| (-999..=999).contains(&e)))
            .then(|| Self { nearest, text: text.into() })
    }

    fn exact(&self) -> BigDecimal {
        self.text.parse().expect("BigDecimal reads every finite number that f64 reads")
    }

    /// The nearest double.
    pub fn nearest(&self) -> f64 {
        self.nearest
    }

    /// Whether the nearest double, printed, is this same number.
    pub fn survives_double(&self) -> bool {
        Self::parse(&format!("{:e}", self.nearest)).is_some_and(|printed| printed == *self)
    }

    /// A threshold `t` with `self <= t < above`: halfway if a double can carry that, else `self`.
    #[must_use]
    pub fn threshold_below(&self, above: &Self) -> Self {
        let middle = (self.exact() + above.exact()).half().normalized().to_plain_string();
        Self::parse(&middle).filter(Self::survives_double).unwrap_or_else(|| self.clone())
    }

    /// The same number as a fraction.
    pub fn fraction(&self) -> Fraction {
        let (digits, scale) = self.exact().into_bigint_and_exponent();
        Fraction::from(digits) / Pow::pow(Fraction::from(BigInt::from(10)), scale)
    }
}

impl From<i64> for Number {
    fn from(integer: i64) -> Self {
        Self { nearest: integer as f64, text: integer.to_string().into() }
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Self) -> Ordering {
        match self.nearest.partial_cmp(&other.nearest) {
            Some(Ordering::Equal) if self.text != other.text => self.exact().cmp(&other.exact()),
            order => order.expect("numbers are finite"),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// Reads `0.1`, `1e-3` or `1/10` exactly.
pub fn parse_fraction(text: &str) -> Option<Fraction> {
    let part = |text: &str| Number::parse(text.trim()).map(|number| number.fraction());
    match text.split_once('/') {
        Some((above, below)) => Some(part(above)? / part(below).filter(|below| !below.is_zero())?),
        None => part(text),
    }
}

/// Writes a fraction as a decimal if that is exact, else as `a/b`.
pub fn show_fraction(fraction: &Fraction) -> String {
    let places = fraction.denom().bits();
    let shifted = fraction * Pow::pow(BigInt::from(10), places);
    if shifted.is_integer() {
        BigDecimal::new(shifted.to_integer(), places as i64).normalized().to_plain_string()
    } else {
        fraction.to_string()
    }
}

/// An exact number that is not negative, as options give it: `0.1` and `1/10` are the same.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Amount(Fraction);

impl Amount {
    /// `above / below`, where `below` is not 0.
    pub fn new(above: u64, below: u64) -> Self {
        Self(Fraction::new(above.into(), below.into()))
    }

    /// The product.
    #[must_use]
    pub fn times(&self, other: &Self) -> Self {
        Self(&self.0 * &other.0)
    }

    /// One more.
    #[must_use]
    pub fn plus_one(&self) -> Self {
        Self(&self.0 + Fraction::one())
    }

    /// Its value.
    pub fn fraction(&self) -> &Fraction {
        &self.0
    }

    /// Its value, if that is at most 1; `option` names it in the error.
    pub fn share(&self, option: &str) -> super::Result<&Fraction> {
        if self.0 > Fraction::one() {
            return Err(super::Error::invalid(format!("{option} is a share between 0 and 1, not {self}")));
        }
        Ok(&self.0)
    }

    /// This many times `whole`, rounded down, or `u64::MAX` if that is more.
    pub fn floor_of(&self, whole: u64) -> u64 {
        (&self.0 * BigInt::from(whole)).floor().to_integer().try_into().unwrap_or(u64::MAX)
    }

    /// This many times `whole`, rounded up, or `u64::MAX` if that is more.
    pub fn ceil_of(&self, whole: u64) -> u64 {
        (&self.0 * BigInt::from(whole)).ceil().to_integer().try_into().unwrap_or(u64::MAX)
    }
}

impl std::str::FromStr for Amount {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let fraction = parse_fraction(text).filter(|fraction| *fraction >= Fraction::zero());
        fraction.map(Self).ok_or_else(|| format!("{text:?} is not a number from 0 up, such as 0.1 or 1/10"))
    }
}

impl TryFrom<String> for Amount {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Amount> for String {
    fn from(amount: Amount) -> Self {
        amount.to_string()
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&show_fraction(&self.0))
    }
}

/// One spelling for all ways to type a label or a word: `Yes`, `TRUE` and `1.0` all give `1`.
pub fn canonical(text: &str) -> String {
    let lower = text.trim().to_lowercase();
    match lower.as_str() {
        "yes" | "true" => "1".into(),
        "no" | "false" => "0".into(),
        _ => Number::parse(&lower).map_or(lower, |number| number.exact().normalized().to_plain_string()),
    }
}

/// What a cell holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// A number.
    Number(Number),
    /// A category.
    Word(String),
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Word(word) => f.write_str(word),
        }
    }
}

/// A comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Op {
    /// `<=`
    #[serde(rename = "<=")]
    AtMost,
    /// `>`
    #[serde(rename = ">")]
    Above,
    /// `==`
    #[serde(rename = "==")]
    Is,
    /// `!=`
    #[serde(rename = "!=")]
    IsNot,
}

impl Op {
    /// The comparison that holds exactly when this one does not.
    #[must_use]
    pub fn negated(self) -> Self {
        match self {
            Self::AtMost => Self::Above,
            Self::Above => Self::AtMost,
            Self::Is => Self::IsNot,
            Self::IsNot => Self::Is,
        }
    }
}

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        serde::Serialize::serialize(self, f)
    }
}

/// A test by name and value, such as `age <= 41.5`, which applies to any table with that column.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Condition {
    /// The column's name.
    pub feature: String,
    /// The comparison.
    pub op: Op,
    /// What the cell is compared with.
    pub value: Value,
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {} {}", self.feature, self.op, self.value)
    }
}
