//! Boolean formulas over a table's 0/1 columns. From tightest to loosest: `!`, `&`, `^`, `|`.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::text::quote;
use crate::model::{ColumnId, ColumnKind, Error, Result, RowSet, Table, limits};

/// A formula's value on a table.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Query {
    /// The rows on which it is true.
    pub rows: RowSet,
    /// The columns that it names, in the table's order.
    pub columns: Vec<ColumnId>,
}

type Combine = fn(&mut RowSet, &RowSet);

/// The binary operators, loosest first.
const OPERATORS: [(char, Combine); 3] =
    [('|', RowSet::union_with), ('^', RowSet::symmetric_difference_with), ('&', RowSet::intersect_with)];
/// What may follow a name.
const AFTER_NAME: [char; 4] = ['|', '^', '&', ')'];

/// Evaluates `formula` on every row. A name may be bare, or stand in `"`, `'` or backticks; a bare one is
/// the longest column name that fits, so it may hold spaces and parentheses.
pub fn evaluate(formula: &str, table: &Table) -> Result<Query> {
    let ids = table.columns().iter().map(|column| column.name()).zip((0..).map(ColumnId)).collect();
    let longest = table.columns().iter().map(|column| column.name().len()).max().unwrap_or(0);
    let mut parser = Parser { formula, rest: formula, table, ids, longest, named: Vec::new() };
    let rows = parser.chain(0, 0)?;
    if !parser.rest.trim().is_empty() {
        return Err(parser.fault("expected &, | or ^"));
    }
    Ok(Query { rows, columns: parser.named.into_iter().sorted().dedup().collect() })
}

struct Parser<'a> {
    formula: &'a str,
    rest: &'a str,
    table: &'a Table,
    ids: FxHashMap<&'a str, ColumnId>,
    /// The length of the longest column name.
    longest: usize,
    named: Vec<ColumnId>,
}

impl<'a> Parser<'a> {
    fn fault(&self, message: &str) -> Error {
        let position = self.formula[..self.formula.len() - self.rest.len()].chars().count() + 1;
        Error::invalid(format!("in the query {}, at character {position}: {message}", quote(self.formula)))
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.rest = self.rest.trim_start();
        self.rest.strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    /// Operands joined by operator `level`, inside `depth` parentheses.
    fn chain(&mut self, level: usize, depth: u64) -> Result<RowSet> {
        let Some(&(symbol, combine)) = OPERATORS.get(level) else { return self.operand(depth) };
        let mut rows = self.chain(level + 1, depth)?;
        while self.eat(symbol) {
            if symbol != '^' {
                self.rest = self.rest.strip_prefix(symbol).unwrap_or(self.rest);
            }
            combine(&mut rows, &self.chain(level + 1, depth)?);
        }
        Ok(rows)
    }

    fn operand(&mut self, depth: u64) -> Result<RowSet> {
        let mut negated = false;
        while self.eat('!') {
            negated = !negated;
        }
        let mut rows = if let Some((name, rest)) = self.bare_name() {
            self.column(name, rest)?
        } else if self.eat('(') {
            limits::require("levels of parentheses", depth + 1, limits::QUERY_DEPTH)?;
            let rows = self.chain(0, depth + 1)?;
            self.eat(')').then_some(rows).ok_or_else(|| self.fault("expected &, |, ^ or )"))?
        } else if let Some(mark @ ('"' | '\'' | '`')) = self.rest.chars().next() {
            let (name, rest) =
                self.rest[1..].split_once(mark).ok_or_else(|| self.fault("this quote is not closed"))?;
            self.column(name, rest)?
        } else {
            let (name, rest) = self.rest.split_at(self.rest.find(AFTER_NAME).unwrap_or(self.rest.len()));
            self.column(name.trim_end(), rest)?
        };
        if negated {
            rows.toggle_range(..);
        }
        Ok(rows)
    }

    /// The longest column name that stands here before an operator or the end, and what follows it.
    fn bare_name(&self) -> Option<(&'a str, &'a str)> {
        let splits = (1..=self.longest).rev().filter_map(|end| self.rest.split_at_checked(end));
        let ends =
            |rest: &str| rest.trim_start().chars().next().is_none_or(|next| AFTER_NAME.contains(&next));
        splits.into_iter().find(|(name, rest)| ends(rest) && self.ids.contains_key(name))
    }

    /// The ones of column `name`, after which the formula goes on with `rest`.
    fn column(&mut self, name: &str, rest: &'a str) -> Result<RowSet> {
        let Some(&id) = self.ids.get(name) else {
            let unknown = format!("{} is no column", quote(name));
            return Err(self.fault(if name.is_empty() { "expected a column's name" } else { &unknown }));
        };
        let column = self.table.column(id);
        let ones = column.ones().filter(|_| column.kind() == ColumnKind::Binary);
        let ones = ones.ok_or_else(|| self.fault(&format!("{} is not a column of 0 and 1", quote(name))))?;
        self.named.push(id);
        self.rest = rest;
        Ok(ones.clone())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Column, rows_where};

    fn table() -> Table {
        let bit = |name, at: usize| Column::binary(name, rows_where(8, |row| row >> at & 1 == 1));
        let size = Column::numeric("size", vec![5.into()], vec![0; 8]);
        let columns =
            [bit("a", 0), bit("b", 1), bit("c", 2), bit("z(1,2)", 0), bit("a b", 1), bit("R&D", 2), size];
        Table::two_class(columns, &RowSet::with_capacity(8)).unwrap()
    }

    #[test]
    fn formulas_follow_precedence_and_find_odd_names() {
        type Truth = fn(bool, bool, bool) -> bool;
        let cases: [(&str, Truth); 6] = [
            ("a | b & !c", |a, b, c| a | b & !c),
            ("a ^ b & c", |a, b, c| a ^ (b & c)),
            ("a|b^c", |a, b, c| a | (b ^ c)),
            (" !(a || b) && !!c ", |a, b, c| !(a | b) & c),
            ("(z(1,2))&a b ^ R&D", |a, b, c| (a & b) ^ c),
            ("'a b' & !\"R&D\" | `a`", |a, b, c| b & !c | a),
        ];
        for (formula, truth) in cases {
            let expected = rows_where(8, |row| truth(row & 1 != 0, row & 2 != 0, row & 4 != 0));
            assert_eq!(evaluate(formula, &table()).unwrap().rows, expected, "{formula}");
        }
        assert_eq!(evaluate("c & a | c", &table()).unwrap().columns, [ColumnId(0), ColumnId(2)]);
    }

    #[test]
    fn faults_name_the_place() {
        let cases = [
            ("a & d", "character 5: \"d\" is no column"),
            ("a &", "expected a column's name"),
            ("(a | b", "or )"),
            ("a) ", "character 2"),
            ("'a", "not closed"),
            ("size", "not a column of 0 and 1"),
            (&"(".repeat(100_000), "limit of 200"),
        ];
        for (formula, words) in cases {
            let message = evaluate(formula, &table()).unwrap_err().to_string();
            assert!(message.contains(words), "{message}");
        }
        assert!(evaluate(&format!("{}a{}", "!".repeat(100_000), "&b".repeat(100_000)), &table()).is_ok());
    }
}
