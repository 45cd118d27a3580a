//! Between a table's codes, which engines use, and the names and values that users see.

use rustc_hash::FxHashMap;

use super::{
    Class, Column, ColumnId, ColumnKind, Condition, Cut, Error, Literal, NamedTree, Op, Result, Table, Test,
    Tree, Value, canonical,
};

impl Literal {
    /// The literal by name and value. The table must [allow](Table::allows) its test.
    pub fn named(self, table: &Table) -> Condition {
        let column = table.column(self.test.column);
        let (op, value) = match (column.values(), column.kind(), self.test.cut) {
            (values, ColumnKind::Numeric, cut) => {
                let above = if let Cut::Below(limit) = cut { limit as usize } else { 1 };
                let [Value::Number(low), Value::Number(high)] = &values[above - 1..=above] else {
                    unreachable!("numeric columns hold numbers")
                };
                let op = if cut.holds(0) == self.answer { Op::AtMost } else { Op::Above };
                (op, Value::Number(low.threshold_below(high)))
            }
            (values @ [_, _], _, cut) => (Op::Is, values[usize::from(cut.holds(1) == self.answer)].clone()),
            (values, _, Cut::Is(code) | Cut::Below(code)) => {
                (if self.answer { Op::Is } else { Op::IsNot }, values[code as usize].clone())
            }
        };
        Condition { feature: column.name().into(), op, value }
    }
}

impl Condition {
    /// The literal that is true on the same cells of `column`.
    fn bind(&self, id: ColumnId, column: &Column) -> Result<Literal> {
        let values = column.values();
        let cut = match (self.op, &self.value) {
            (Op::Is | Op::IsNot, value) => {
                let wanted = canonical(&value.to_string());
                let code =
                    values.iter().position(|cell| cell == value || canonical(&cell.to_string()) == wanted);
                Cut::Is(code.unwrap_or(values.len()) as u32)
            }
            (_, Value::Number(limit)) if column.kind() != ColumnKind::Categorical => Cut::Below(
                values.partition_point(|cell| matches!(cell, Value::Number(n) if n <= limit)) as u32,
            ),
            _ => return Err(Error::invalid(format!("the tree tests `{self}`, but that column holds words"))),
        };
        Ok(Literal { test: Test { column: id, cut }, answer: matches!(self.op, Op::AtMost | Op::Is) })
    }
}

impl Tree {
    /// The tree by names and values, asking only `<=` and `==`. The table must [allow](Table::allows) its tests.
    pub fn named(&self, table: &Table) -> NamedTree {
        let name = |&test: &Test| {
            let column = table.column(test.column);
            let answer = match (column.kind(), column.values().len()) {
                (ColumnKind::Numeric, _) => test.cut.holds(0),
                (_, 2) => test.cut.holds(1),
                _ => true,
            };
            (Literal { test, answer }.named(table), answer)
        };
        self.map(name, |class| table.classes()[class.index()].clone())
    }
}

impl NamedTree {
    /// Whether it tests a column of this name, in any letter case.
    pub fn tests_feature(&self, name: &str) -> bool {
        self.tests().any(|test| test.feature.eq_ignore_ascii_case(name))
    }

    /// Its distinct labels, each as first spelled.
    pub fn classes(&self) -> Vec<String> {
        let labels = itertools::Itertools::unique(self.nodes().iter().filter_map(|node| node.label()));
        itertools::Itertools::unique_by(labels, |label| canonical(label)).cloned().collect()
    }

    /// The tree on `table`, with columns matched by name and labels looked up in `classes`.
    /// A label that is not among them becomes `Class(classes.len())`.
    pub fn bind(&self, table: &Table, classes: &[String]) -> Result<Tree> {
        let ids: FxHashMap<&str, ColumnId> =
            table.columns().iter().map(Column::name).zip((0..).map(ColumnId)).collect();
        let loose: FxHashMap<String, ColumnId> =
            ids.iter().map(|(name, &id)| (name.to_lowercase(), id)).collect();
        let literal = |condition: &Condition| {
            let name = condition.feature.as_str();
            // Letter case is forgiven only where it tells no two columns apart.
            let id = ids
                .get(name)
                .or_else(|| loose.get(&name.to_lowercase()).filter(|_| loose.len() == ids.len()));
            let id = *id.ok_or_else(|| {
                Error::invalid(format!("the tree tests {name:?}, which is not a feature of the table"))
            })?;
            condition.bind(id, table.column(id))
        };
        let mut literals = self.tests().map(literal).collect::<Result<Vec<_>>>()?.into_iter();
        let known: FxHashMap<String, Class> =
            classes.iter().map(|name| canonical(name)).zip((0..).map(Class)).collect();
        let class =
            |label: &String| known.get(&canonical(label)).copied().unwrap_or(Class(classes.len() as u32));
        let in_order = self.map(|_| (literals.next().expect("one literal a test"), true), class);
        Ok(in_order.map(|literal| (literal.test, literal.answer), |&class| class))
    }
}
