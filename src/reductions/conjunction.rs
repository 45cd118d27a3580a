//! Random CSPs to conjunctions: the encoding, algorithm A′, Claim 9's witness and the choice of μ.

use num_bigint::BigInt;
use num_traits::{One, Pow, Zero};

use super::{generate::random_constraint, require_table};
use crate::model::{
    Column, ColumnId, Conjunction, Csp, Cut, Fraction, Literal, Result, Rng, RowSet, Table, Test, rows_where,
};

/// Algorithm A′: each constraint is labelled 0, or with probability 1/2 replaced by a random one labelled 1.
///
/// Column `z(i,s)` is 0 where variable `i` appears with a shift other than `s - 1`. On bits, `z(i,1)` is 0
/// where `¬x_i` appears and `z(i,2)` where `x_i` does.
pub fn table(csp: &Csp, seed: u64) -> Result<Table> {
    let (symbols, rows) = (csp.predicate.symbols(), csp.constraints.len());
    require_table(rows as u128, u128::from(csp.variables) * u128::from(symbols))?;
    // Its own stream, so that a CSP generated from the same seed is independent of it.
    let mut rng = Rng::new(Rng::new(!seed).bits());
    let mut ones = vec![rows_where(rows, |_| true); (csp.variables * symbols) as usize];
    let mut replaced = RowSet::with_capacity(rows);
    for (row, constraint) in csp.constraints.iter().enumerate() {
        let random = rng.coin().then(|| random_constraint(&mut rng, csp.variables, &csp.predicate));
        replaced.set(row, random.is_some());
        for (argument, shift) in itertools::iproduct!(random.as_ref().unwrap_or(constraint), 0..symbols) {
            ones[(argument.variable * symbols + shift) as usize].set(row, shift == argument.shift);
        }
    }
    let column =
        |(at, ones): (u32, _)| Column::binary(format!("z({},{})", at / symbols + 1, at % symbols + 1), ones);
    Table::two_class((0..).zip(ones).map(column).collect::<Vec<_>>(), &replaced)
}

/// Claim 9: true only on constraints whose arguments, under `assignment`, form the constant string
/// that the predicate rejects. If `assignment` satisfies the CSP, it covers no row labelled 0.
pub fn witness(csp: &Csp, assignment: &[u32]) -> Conjunction {
    let symbols = csp.predicate.symbols();
    let require = |(variable, &symbol): (u32, &u32)| {
        let column = ColumnId(variable * symbols + (csp.predicate.false_on() + symbols - symbol) % symbols);
        Literal { test: Test { column, cut: Cut::Is(1) }, answer: true }
    };
    Conjunction((0..).zip(assignment).map(require).collect())
}

/// The terms of `(1 + odds)^trials` in order: how many of that many outcomes have 0, 1, … successes.
fn binomial_terms(trials: u64, odds: u64) -> impl Iterator<Item = BigInt> {
    let first = (0, Pow::pow(BigInt::from(odds), trials));
    let next = move |(t, term): &(u64, BigInt)| {
        (*t < trials).then(|| (t + 1, term * (trials - t) / ((t + 1) * odds)))
    };
    std::iter::successors(Some(first), next).map(|(_, term)| term)
}

/// The most rows that the witness reaches with probability at least `confidence`.
/// It covers Binomial(`m`, `1 / (2q^k)`) rows.
pub fn mu_rows(csp: &Csp, confidence: &Fraction) -> u64 {
    let (m, outcomes) = (
        csp.constraints.len() as u64,
        2 * u64::from(csp.predicate.symbols()).pow(csp.predicate.arity() as u32),
    );
    let misses = Fraction::one() - confidence;
    let mut spare = misses.numer() * Pow::pow(BigInt::from(outcomes), m) / misses.denom();
    let affordable = binomial_terms(m, outcomes - 1).take_while(|term| {
        spare -= term;
        spare >= BigInt::zero()
    });
    m.min(affordable.count() as u64)
}

/// Whether a random CSP's table is expected to have no explanation of `rows` rows with `errors` errors.
///
/// There, labels are fair coins that say nothing of the rows. The test is that fewer than one of the
/// `2^columns` conjunctions that require ones is expected to pass. It agrees with measured optima.
pub fn gap_is_open(columns: usize, rows: u64, errors: u64) -> bool {
    let lucky: BigInt = binomial_terms(rows, 1).take(errors as usize + 1).sum();
    lucky.bits() + columns as u64 <= rows
}
