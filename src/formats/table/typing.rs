//! Turns columns of text into features, labels and weights.

use itertools::Itertools;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, ToPrimitive};
use rustc_hash::FxHashMap;

use super::{
    CELLS_PER_LOOK, Decimal, Missing,
    cells::Cells,
    roles::Expect,
    spelling::{MISSING, has_digit, is_missing, number, resembles_number, truth},
};
use crate::{
    formats::{
        Source,
        text::{look_alikes, quote},
    },
    model::{Class, Column, Control, Error, Number, Result, canonical, limits, parse_fraction, rows_where},
};

/// What the columns of one table share.
pub struct Typing<'a> {
    /// The file.
    pub source: &'a Source,
    /// Each row's line.
    pub lines: &'a [usize],
    /// The decimal mark.
    pub decimal: Decimal,
    /// What to do with missing cells.
    pub missing: Option<Missing>,
    /// When to stop.
    pub control: &'a Control,
}

/// A column as its distinct cells, in order of appearance, and each row's position among them.
struct Spellings<'c> {
    name: &'c str,
    distinct: Vec<&'c str>,
    codes: Vec<u32>,
}

impl Spellings<'_> {
    /// Merges the spellings whose keys are equal, given in increasing order of key and then of position.
    /// Returns the first key of each run, and each row's position among those.
    fn merge<K: PartialEq>(mut self, sorted: impl Iterator<Item = (K, usize)>) -> (Vec<K>, Vec<u32>) {
        let (mut keys, mut ranks) = (Vec::with_capacity(self.distinct.len()), vec![0; self.distinct.len()]);
        for (key, at) in sorted {
            if keys.last() != Some(&key) {
                keys.push(key);
            }
            ranks[at] = keys.len() as u32 - 1;
        }
        self.codes.iter_mut().for_each(|code| *code = ranks[*code as usize]);
        (keys, self.codes)
    }
}

impl Typing<'_> {
    /// Maps `items`, looking at the clock now and then.
    fn watched<T, U>(&self, items: impl Iterator<Item = T>, mut map: impl FnMut(T) -> U) -> Result<Vec<U>> {
        let mut mapped = Vec::with_capacity(items.size_hint().0);
        for item in items {
            if mapped.len() % CELLS_PER_LOOK == 0 {
                self.control.proceed()?;
            }
            mapped.push(map(item));
        }
        Ok(mapped)
    }

    fn spellings<'c>(&self, name: &'c str, cells: &'c Cells) -> Result<Spellings<'c>> {
        let (mut distinct, mut known) = (Vec::new(), FxHashMap::default());
        let codes = self.watched(cells.iter(self.lines.len()), |cell| {
            let cell =
                if self.missing == Some(Missing::Category) && is_missing(cell) { MISSING } else { cell };
            *known.entry(cell).or_insert_with(|| {
                distinct.push(cell);
                distinct.len() as u32 - 1
            })
        })?;
        Ok(Spellings { name, distinct, codes })
    }

    /// A fault in the first cell that holds spelling `at`.
    fn fault(&self, column: &Spellings, at: usize, why: &str) -> Error {
        let line = column.codes.iter().position(|&code| code as usize == at).map(|row| self.lines[row]);
        let cell = match column.distinct[at] {
            "" => "an empty cell".into(),
            cell => quote(cell),
        };
        self.source.fault(line, format!("column {} has {cell}{why}", quote(column.name)))
    }

    /// Refuses the first cell that `is_gap` accepts, unless missing cells are a category.
    fn refuse_gaps(&self, column: &Spellings, is_gap: impl Fn(&str) -> bool, or: &str) -> Result<()> {
        let why =
            format!(", a missing value; fill it in, or add --missing drop-rows, --missing category or {or}");
        match column.distinct.iter().position(|cell| is_gap(cell)) {
            Some(at) if self.missing != Some(Missing::Category) => Err(self.fault(column, at, &why)),
            _ => Ok(()),
        }
    }

    /// A feature of the kind that its cells show.
    pub fn feature(&self, name: &str, cells: &Cells, expect: Expect) -> Result<Column> {
        if let Some(ones) = cells.bits(self.lines.len()) {
            return Ok(Column::binary(name, ones));
        }
        let column = self.spellings(name, cells)?;
        let ignore = format!("--ignore {}", quote(name));
        if expect != Expect::Words {
            let numbers = self.watched(column.distinct.iter(), |cell| number(cell, self.decimal))?;
            let digits = [0, 1].map(Number::from);
            let bit = |(cell, number): (&&str, &Option<Number>)| match number {
                Some(number) => digits.iter().position(|digit| digit == number).map(|digit| digit == 1),
                None => truth(cell),
            };
            if let Some(bits) = column.distinct.iter().zip(&numbers).map(bit).collect::<Option<Vec<bool>>>() {
                let ones = rows_where(self.lines.len(), |row| bits[column.codes[row] as usize]);
                return Ok(Column::binary(name, ones));
            }
            match numbers.iter().position(Option::is_none) {
                None => return Ok(numeric(column, numbers)),
                Some(at) if expect == Expect::Numbers => {
                    return Err(self.fault(&column, at, ", but the tree compares it with a number"));
                }
                Some(_) => self.refuse_spoilt_numbers(&column, &numbers, &ignore)?,
            }
        }
        self.refuse_gaps(&column, str::is_empty, &ignore)?;
        let (words, codes) = self.words(column, expect)?;
        Ok(Column::categorical(name, words, codes))
    }

    /// Refuses a column that is not plainly one of words: as categories, numbers would lose their order.
    fn refuse_spoilt_numbers(
        &self,
        column: &Spellings,
        numbers: &[Option<Number>],
        ignore: &str,
    ) -> Result<()> {
        let cells = &column.distinct;
        let numeric = self.watched(cells.iter(), |cell| resembles_number(cell))?;
        let is_word = |cell: &&str| !is_missing(cell) && !has_digit(cell);
        let words: Vec<bool> = cells.iter().map(is_word).collect();
        let word_rows = column.codes.iter().filter(|&&code| words[code as usize]).count();
        let only_truths = cells.iter().all(|cell| is_missing(cell) || truth(cell).is_some());
        let [word_kinds, number_kinds] =
            [&words, &numeric].map(|flags| flags.iter().filter(|&&is| is).count());
        let mostly_words = 2 * word_rows > self.lines.len() && word_kinds > number_kinds;
        if !only_truths && (number_kinds == 0 || mostly_words) {
            return Ok(());
        }
        self.refuse_gaps(column, is_missing, ignore)?;
        match (0..cells.len()).find(|&at| numbers[at].is_none() && !is_missing(cells[at])) {
            Some(at) if !only_truths => {
                let cure = format!("correct it, or add --categorical {} or {ignore}", quote(column.name));
                let why =
                    format!(", which is no plain number, in what looks like a column of numbers; {cure}");
                Err(self.fault(column, at, &why))
            }
            _ => Ok(()),
        }
    }

    /// The first spelling of each word, numbers first and in order, and each row's word.
    fn words(&self, column: Spellings, expect: Expect) -> Result<(Vec<String>, Vec<u32>)> {
        let plain = |cell: &&str| match self.decimal {
            Decimal::Comma if cell.contains(',') => {
                number(cell, self.decimal).map(|number| number.to_string())
            }
            _ => None,
        };
        let mut shown =
            self.watched(column.distinct.iter(), |cell| plain(cell).unwrap_or_else(|| (*cell).into()))?;
        let mut keys = self.watched(shown.iter().enumerate(), |(at, word)| {
            let key = canonical(word);
            (Number::parse(&key).ok_or(key), at)
        })?;
        keys.sort_unstable();
        let firsts = keys.iter().dedup_by(|a, b| a.0 == b.0).collect_vec();
        let texts = firsts.iter().filter_map(|(key, at)| Some((&**key.as_ref().err()?, *at))).collect_vec();
        if expect != Expect::Words
            && let Some(pair) = look_alikes(texts.iter().map(|&(text, _)| text))
        {
            let [a, b] = pair.map(|at| texts[at].1);
            let (other, name) = (quote(column.distinct[a.min(b)]), quote(column.name));
            let why = format!(
                ", which looks like {other}; spell them alike, or add --categorical {name} if they differ"
            );
            return Err(self.fault(&column, a.max(b), &why));
        }
        let words = firsts.iter().map(|(_, at)| std::mem::take(&mut shown[*at])).collect();
        Ok((words, column.merge(keys.into_iter()).1))
    }

    /// The classes and each row's class.
    pub fn labels(&self, name: &str, cells: &Cells, expect: Expect) -> Result<(Vec<String>, Vec<Class>)> {
        let column = self.spellings(name, cells)?;
        self.refuse_gaps(&column, str::is_empty, "another --label")?;
        if expect != Expect::Words {
            self.refuse_gaps(&column, is_missing, &format!("--categorical {}", quote(name)))?;
        }
        let (classes, codes) = self.words(column, expect)?;
        Ok((classes, codes.into_iter().map(Class).collect()))
    }

    /// Each row's weight in units, and the number of units in 1.
    pub fn weights(&self, name: &str, cells: &Cells) -> Result<(Vec<u64>, u64)> {
        let column = self.spellings(name, cells)?;
        let read = |cell: &&str| match number(cell, self.decimal) {
            None if cell.contains('/') => parse_fraction(cell),
            number => number.as_ref().map(Number::fraction),
        };
        let too_fine = || {
            let what = format!("the weights in {} are too large or too fine to add up exactly", quote(name));
            self.source.fault(None, format!("{what}; scale or round them, or write fractions such as 1/3"))
        };
        let (mut weights, mut unit) = (Vec::new(), BigInt::one());
        for (at, weight) in self.watched(column.distinct.iter(), read)?.into_iter().enumerate() {
            let why = ", but a weight is a number or fraction of at least 0";
            let weight = weight.filter(|w| !w.is_negative()).ok_or_else(|| self.fault(&column, at, why))?;
            unit = Some(unit.lcm(weight.denom())).filter(|unit| unit.bits() <= 64).ok_or_else(too_fine)?;
            weights.push(weight);
        }
        let units =
            self.watched(weights.iter(), |weight| (weight.numer() * (&unit / weight.denom())).to_u64())?;
        let rows = column.codes.iter().map(|&code| units[code as usize]);
        let rows = rows.collect::<Option<Vec<u64>>>().ok_or_else(too_fine)?;
        match rows.iter().fold(0, |total: u64, &weight| total.saturating_add(weight)) {
            0 => Err(self.source.fault(None, format!("every weight in {} is 0", quote(name)))),
            1..=limits::TOTAL_WEIGHT => Ok((rows, unit.to_u64().ok_or_else(too_fine)?)),
            _ => Err(too_fine()),
        }
    }
}

/// A numeric column, given the number that each spelling stands for.
fn numeric(column: Spellings, mut numbers: Vec<Option<Number>>) -> Column {
    // Sorting by an integer that is monotone in the nearest double leaves only ties to exact comparison.
    let key = |number: &Number| {
        let bits = (number.nearest() + 0.0).to_bits();
        if bits >> 63 == 1 { !bits } else { bits | 1 << 63 }
    };
    let mut order: Vec<(u64, usize)> = numbers.iter().flatten().map(key).zip(0..).collect();
    order.sort_unstable_by_key(|&(key, _)| key);
    for tie in order.chunk_by_mut(|a, b| a.0 == b.0) {
        tie.sort_unstable_by_key(|&(_, at)| (&numbers[at], at));
    }
    let name = column.name;
    let (values, codes) =
        column.merge(order.into_iter().filter_map(|(_, at)| Some((numbers[at].take()?, at))));
    Column::numeric(name, values, codes)
}
