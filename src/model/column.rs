//! Columns, stored as codes, and the tests that can be made on them.

use std::ops::Not;

use serde::{Deserialize, Serialize};

use super::{Number, RowSet, Value};

/// A column's position in its table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct ColumnId(pub u32);

impl ColumnId {
    /// Its position in the list of columns.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Which tests a column allows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColumnKind {
    /// 0 and 1, tested with `==`.
    Binary,
    /// Numbers, tested against a threshold.
    Numeric,
    /// Words, tested with `==`.
    Categorical,
}

/// A yes/no question about a code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Cut {
    /// The code is less than this. Only for numeric columns and columns of two values.
    Below(u32),
    /// The code is this. Only for columns that are not numeric, and columns of two values.
    Is(u32),
}

impl Cut {
    /// The answer for `code`.
    #[inline]
    pub fn holds(self, code: u32) -> bool {
        match self {
            Self::Below(limit) => code < limit,
            Self::Is(value) => code == value,
        }
    }
}

/// A yes/no question about a row.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Test {
    /// The column asked about.
    pub column: ColumnId,
    /// The question.
    pub cut: Cut,
}

/// A test with the answer that it must give.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Literal {
    /// The test.
    pub test: Test,
    /// Its answer on the rows where the literal is true.
    pub answer: bool,
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        Self { answer: !self.answer, ..self }
    }
}

#[derive(Clone, Debug)]
enum Codes {
    /// For at most two values, the rows with code 1: gap tables have hundreds of millions of cells.
    Bits(RowSet),
    Wide(Vec<u32>),
}

/// A feature. A cell's code is the position of its value in [`Column::values`].
#[derive(Clone, Debug)]
pub struct Column {
    name: String,
    kind: ColumnKind,
    values: Vec<Value>,
    codes: Codes,
}

impl Column {
    /// A 0/1 column that is 1 on `ones`, whose length is the number of rows.
    pub fn binary(name: impl Into<String>, ones: RowSet) -> Self {
        let values = [0, 1].map(|bit| Value::Number(bit.into())).into();
        Self { name: name.into(), kind: ColumnKind::Binary, values, codes: Codes::Bits(ones) }
    }

    /// A numeric column, given its distinct values in increasing order and a code for each row.
    pub fn numeric(name: impl Into<String>, values: Vec<Number>, codes: Vec<u32>) -> Self {
        debug_assert!(values.is_sorted());
        Self::coded(name.into(), ColumnKind::Numeric, values.into_iter().map(Value::Number).collect(), codes)
    }

    /// A categorical column, given its distinct words and a code for each row.
    pub fn categorical(name: impl Into<String>, words: Vec<String>, codes: Vec<u32>) -> Self {
        Self::coded(name.into(), ColumnKind::Categorical, words.into_iter().map(Value::Word).collect(), codes)
    }

    fn coded(name: String, kind: ColumnKind, values: Vec<Value>, codes: Vec<u32>) -> Self {
        assert!(codes.iter().all(|&code| (code as usize) < values.len()), "a code of {name} has no value");
        let codes = match values.len() {
            ..=2 => Codes::Bits(rows_where(codes.len(), |row| codes[row] == 1)),
            _ => Codes::Wide(codes),
        };
        Self { name, kind, values, codes }
    }

    /// The column's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Which tests it allows.
    pub fn kind(&self) -> ColumnKind {
        self.kind
    }

    /// The value of each code. A code may occur in no row.
    pub fn values(&self) -> &[Value] {
        &self.values
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        match &self.codes {
            Codes::Bits(ones) => ones.len(),
            Codes::Wide(codes) => codes.len(),
        }
    }

    /// The code of a cell.
    #[inline]
    pub fn code(&self, row: usize) -> u32 {
        match &self.codes {
            Codes::Bits(ones) => ones.contains(row).into(),
            Codes::Wide(codes) => codes[row],
        }
    }

    /// The rows with code 1, if the column has at most two values.
    pub fn ones(&self) -> Option<&RowSet> {
        match &self.codes {
            Codes::Bits(ones) => Some(ones),
            Codes::Wide(_) => None,
        }
    }

    /// Every question that the column allows, without negations.
    pub fn cuts(&self) -> impl ExactSizeIterator<Item = Cut> + use<> {
        let (count, numeric) = (self.values.len() as u32, self.kind == ColumnKind::Numeric);
        (u32::from(numeric || count <= 2)..count).map(if numeric { Cut::Below } else { Cut::Is })
    }

    /// The rows on which `cut` holds.
    pub fn passing(&self, cut: Cut) -> RowSet {
        match &self.codes {
            Codes::Wide(codes) => rows_where(codes.len(), |row| cut.holds(codes[row])),
            Codes::Bits(ones) => {
                let mut rows = if cut.holds(0) == cut.holds(1) {
                    RowSet::with_capacity(ones.len())
                } else {
                    ones.clone()
                };
                if cut.holds(0) {
                    rows.toggle_range(..);
                }
                rows
            }
        }
    }

    /// The same column under another name.
    #[must_use]
    pub fn renamed(self, name: String) -> Self {
        Self { name, ..self }
    }

    /// A column of the same name and values, with other rows.
    #[must_use]
    pub fn recoded(&self, codes: Vec<u32>) -> Self {
        Self::coded(self.name.clone(), self.kind, self.values.clone(), codes)
    }

    /// The column on `rows` alone, in that order, with the same codes.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        let codes = match &self.codes {
            Codes::Bits(ones) => Codes::Bits(rows_where(rows.len(), |at| ones.contains(rows[at]))),
            Codes::Wide(codes) => Codes::Wide(rows.iter().map(|&row| codes[row]).collect()),
        };
        Self { name: self.name.clone(), kind: self.kind, values: self.values.clone(), codes }
    }
}

/// The rows below `count` that `keep` accepts.
pub fn rows_where(count: usize, keep: impl Fn(usize) -> bool) -> RowSet {
    const WORD: usize = usize::BITS as usize;
    let word = |start: usize| {
        (start..count.min(start + WORD)).fold(0, |w, r| w | usize::from(keep(r)) << (r - start))
    };
    RowSet::with_capacity_and_blocks(count, (0..count).step_by(WORD).map(word))
}
