//! The best conjunction. The cost is the weight that could count towards its value and does not.
//!
//! Each variable *excludes* some codes of a column: one value, or a numeric column's values up to
//! or from one. A conjunction is, row for row, the set of codes that it excludes, so nothing is lost.

use super::{Budget, Formula, Model};
use crate::model::{
    Class, ColumnId, ColumnKind, Conjunction, Control, Cut, Error, Lit, Literal, Result, Table, Test,
    Tolerance, limits,
};

/// The formula for a table and a tolerance, with what is needed to read its models.
pub struct Encoding {
    /// The formula.
    pub formula: Formula,
    /// Each excluding variable, and the literal that it adds to the conjunction.
    literals: Vec<(Lit, Literal)>,
    /// Excludes every row, even in a table with no columns.
    never: Lit,
}

impl Encoding {
    /// Encodes a two-class table. The value of a model is `formula.worst_cost()` less its cost.
    pub fn new(table: &Table, tolerance: Tolerance, control: &Control) -> Result<Self> {
        let mut formula = Formula::default();
        let never = formula.cnf.fresh();
        let mut encoding = Self { formula, literals: Vec::new(), never };
        let excluders: Vec<_> =
            (0..table.columns().len()).map(|id| encoding.add_column(table, ColumnId(id as u32))).collect();
        let (formula, mut budget) = (&mut encoding.formula, Budget::default());
        // Σ class 0 covered · (of − allowed) + Σ class 1 not covered · allowed <= Σ class 1 · allowed.
        let (allowed, of) = match tolerance {
            Tolerance::Share { allowed, of } if allowed > 0 => (allowed, of),
            Tolerance::Share { .. } => (0, 1),
            Tolerance::Weight(most) => {
                budget.limit = most;
                (0, 1)
            }
        };
        if u128::from(of) * u128::from(table.total_weight()) > u128::from(limits::TOTAL_WEIGHT) {
            return Err(Error::TooLarge(
                "the weights and --epsilon together have too many digits for SAT".into(),
            ));
        }
        for (row, &weight) in table.weights().iter().enumerate() {
            formula.proceed(control)?;
            let by_column = table
                .columns()
                .iter()
                .zip(&excluders)
                .map(|(column, by_code)| &by_code[column.code(row) as usize]);
            let excluded: Vec<Lit> = by_column.flatten().copied().chain([never]).collect();
            let positive = table.labels()[row] == Class(1);
            if !positive && allowed == 0 && weight > budget.limit {
                formula.cnf.add(excluded);
                continue;
            }
            let covered = formula.cnf.fresh();
            if positive || allowed > 0 {
                excluded.iter().for_each(|&lit| formula.cnf.add([!covered, !lit]));
                formula.objective.push((!covered, weight));
            }
            if positive {
                budget.terms.push((!covered, weight * allowed));
                budget.limit += weight * allowed;
            } else {
                formula.cnf.add(excluded.into_iter().chain([covered]));
                budget.terms.push((covered, weight * (of - allowed)));
            }
        }
        budget.terms.retain(|term| term.1 > 0);
        formula.budgets.extend((!budget.terms.is_empty()).then_some(budget));
        Ok(encoding)
    }

    /// Makes a column's variables, and returns those that exclude each code.
    fn add_column(&mut self, table: &Table, id: ColumnId) -> Vec<Vec<Lit>> {
        let (column, cnf) = (table.column(id), &mut self.formula.cnf);
        let count = column.values().len();
        let mut excluders = vec![Vec::new(); count];
        if column.kind() == ColumnKind::Numeric {
            let mut previous: Option<[Lit; 2]> = None;
            for limit in 1..count {
                let test = Test { column: id, cut: Cut::Below(limit as u32) };
                let [below, from] = [cnf.fresh(), cnf.fresh()];
                self.literals.extend([
                    (below, Literal { test, answer: false }),
                    (from, Literal { test, answer: true }),
                ]);
                excluders[limit - 1].push(below);
                excluders[limit].push(from);
                if let Some([fewer, more]) = previous.replace([below, from]) {
                    cnf.add([!below, fewer]);
                    cnf.add([!more, from]);
                }
            }
        } else if count > 1 {
            for (code, excluders) in (0..).zip(&mut excluders) {
                excluders.push(cnf.fresh());
                self.literals.push((
                    excluders[0],
                    Literal { test: Test { column: id, cut: Cut::Is(code) }, answer: false },
                ));
            }
        }
        excluders
    }

    /// The conjunction in a model, or `None` for the one that is always false.
    pub fn decode(&self, model: &Model) -> Option<Conjunction> {
        let mut chosen: Vec<Literal> =
            self.literals.iter().filter(|(lit, _)| model.holds(*lit)).map(|pair| pair.1).collect();
        // Of a numeric column's nested tests in one direction, the tightest says it all.
        chosen.sort_by_key(|literal| {
            let looseness = if let Cut::Below(limit) = literal.test.cut { i64::from(limit) } else { 0 };
            (literal.test.column, literal.answer, if literal.answer { looseness } else { -looseness })
        });
        chosen.dedup_by(|a, b| {
            matches!(a.test.cut, Cut::Below(_)) && (a.test.column, a.answer) == (b.test.column, b.answer)
        });
        (!model.holds(self.never)).then_some(Conjunction(chosen))
    }
}
