//! All the inputs of a tree, in finitely many kinds that no tree worth having tells apart.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{TreeOptions, TreeProblem};
use crate::model::{
    Class, Column, Condition, Error, NamedTree, Number, Op, Result, RowSet, Table, Tree, Value, canonical,
    show_fraction,
};

/// A tree over codes, with a column for each feature that it tests.
///
/// A numeric feature has a code for each interval between the tree's thresholds. A feature compared only
/// with 0 and 1 is a bit. Any other has a code for each value named, and one for each leaf that stands
/// for a value not named: a smaller tree cannot test them all, so a smallest tests none.
pub struct Domain {
    /// The columns and classes, with no rows.
    pub table: Table,
    /// The tree.
    pub tree: Tree,
    /// For each feature, the values in the tree's own conditions.
    named_values: FxHashMap<String, Vec<Value>>,
}

impl Domain {
    /// The domain of `tree`. Refuses a feature that is tested both against thresholds and for equality.
    pub fn new(tree: &NamedTree) -> Result<Self> {
        let by_feature = tree.tests().into_group_map_by(|condition| condition.feature.as_str());
        let (mut columns, mut named_values) = (Vec::new(), FxHashMap::default());
        for name in tree.tests().map(|condition| condition.feature.as_str()).unique() {
            let tests = &by_feature[name];
            let threshold = |test: &&Condition| match (test.op, &test.value) {
                (Op::AtMost | Op::Above, Value::Number(number)) => Some(number.clone()),
                _ => None,
            };
            let mut thresholds: Vec<Number> = tests.iter().filter_map(threshold).collect();
            let values = tests
                .iter()
                .map(|test| test.value.clone())
                .unique_by(|value| canonical(&value.to_string()))
                .collect_vec();
            let mut words = values.iter().map(Value::to_string).collect_vec();
            columns.push(if thresholds.len() == tests.len() {
                thresholds = thresholds.into_iter().sorted().dedup().collect();
                let beyond = thresholds.last().and_then(|last| Number::parse(&show_fraction(&(last.fraction().floor() + num_bigint::BigInt::from(1)))));
                thresholds.push(beyond.ok_or_else(|| Error::invalid(format!("a threshold of {name:?} is too large")))?);
                Column::numeric(name, thresholds, Vec::new())
            } else if !thresholds.is_empty() {
                return Err(Error::invalid(format!("{name:?} is tested both with <= or > and with == or !=; give --on TABLE to say what it holds")));
            } else if words.iter().all(|word| matches!(canonical(word).as_str(), "0" | "1")) {
                Column::binary(name, RowSet::new())
            } else {
                words.extend((0..tree.leaves()).map(|other| format!("\0{other}")));
                Column::categorical(name, words, Vec::new())
            });
            named_values.insert(name.to_string(), values);
        }
        let table = Table::new(columns, tree.classes(), Vec::new())?;
        Ok(Self { tree: tree.bind(&table, table.classes())?, table, named_values })
    }

    /// The label that `tree` gives to `input`, a code for each column.
    pub fn label(tree: &Tree, input: &[u32]) -> Class {
        *tree.descend(|test| test.cut.holds(input[test.column.index()])).1
    }

    /// The problem of finding a tree smaller than the domain's own that agrees with it on `inputs`.
    pub fn sample(&self, inputs: &[Vec<u32>]) -> Result<TreeProblem> {
        let columns = self.table.columns();
        let valid = |input: &Vec<u32>| {
            input.len() == columns.len()
                && input.iter().zip(columns.iter()).all(|(&code, c)| (code as usize) < c.values().len())
        };
        if !inputs.iter().all(valid) {
            return Err(Error::rejected("an input is not one of the tree's"));
        }
        let columns = columns
            .iter()
            .enumerate()
            .map(|(at, column)| column.recoded(inputs.iter().map(|input| input[at]).collect()));
        let labels = inputs.iter().map(|input| Self::label(&self.tree, input)).collect();
        let table = Table::new(columns.collect_vec(), self.table.classes().to_vec(), labels)?;
        TreeProblem::new(
            &table,
            &TreeOptions { max_leaves: Some((self.tree.leaves() - 1).max(1)), ..TreeOptions::default() },
        )
    }

    /// `tree` in the original's own thresholds and values, unless it tests a value that is not named.
    pub fn name(&self, tree: &Tree) -> Option<NamedTree> {
        let mut nameable = true;
        let restate = |condition: &Condition| {
            let named = self.named_values[&condition.feature].iter();
            let value = match (condition.op, &condition.value) {
                (Op::AtMost, Value::Number(middle)) => {
                    let below = named
                        .filter_map(|value| if let Value::Number(n) = value { Some(n) } else { None })
                        .filter(|&n| n <= middle);
                    below.max().cloned().map(Value::Number)
                }
                (_, Value::Word(word)) => named.into_iter().find(|value| value.to_string() == *word).cloned(),
                (_, bit) => Some(bit.clone()),
            };
            nameable &= value.is_some();
            (Condition { value: value.unwrap_or_else(|| condition.value.clone()), ..condition.clone() }, true)
        };
        let named = tree.named(&self.table).map(restate, String::clone);
        nameable.then_some(named)
    }
}
