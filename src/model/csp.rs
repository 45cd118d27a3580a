//! Constraint satisfaction problems in which every constraint applies one predicate.

use super::{Cnf, Error, Lit, Result, limits};

/// A function from `arity` symbols to true or false, which is false on some constant string.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Predicate {
    symbols: u32,
    arity: usize,
    /// Entry `i` is the value on `i` written in base `symbols`, first argument highest.
    table: Vec<bool>,
    false_on: u32,
}

impl Predicate {
    /// `or`, `nae`, `xor`, `xor-maj`, or a truth table of `symbols^arity` digits.
    ///
    /// Over more than two symbols, `or` asks for a symbol other than 0, `nae` for two different
    /// symbols, and `xor` for a sum other than 0.
    pub fn parse(text: &str, arity: usize, symbols: u32) -> Result<Self> {
        if arity == 0 || symbols < 2 {
            return Err(Error::invalid("a predicate needs at least one argument and two symbols"));
        }
        let size = u128::from(symbols).saturating_pow(arity.try_into().unwrap_or(u32::MAX));
        limits::require("entries of the predicate's truth table", size, limits::PREDICATE_ENTRIES)?;
        let tabulate = |value: &dyn Fn(&[u32]) -> bool| strings(arity, symbols).map(|s| value(&s)).collect();
        let sum = |string: &[u32]| string.iter().sum::<u32>();
        let table: Vec<bool> = match text.to_lowercase().as_str() {
            "or" => tabulate(&|string| sum(string) > 0),
            "nae" => tabulate(&|string| string.iter().any(|&symbol| symbol != string[0])),
            "xor" => tabulate(&|string| sum(string) % symbols != 0),
            "xor-maj" if symbols == 2 => tabulate(&|string| {
                let (parity, votes) = string.split_at(arity / 2);
                (sum(parity) % 2 == 1) != (2 * sum(votes) as usize > votes.len())
            }),
            digits if digits.len() as u128 == size && digits.bytes().all(|d| matches!(d, b'0' | b'1')) => {
                digits.bytes().map(|digit| digit == b'1').collect()
            }
            _ => {
                return Err(Error::invalid(format!(
                    "{text:?} is not a predicate of {arity} arguments: give or, nae, xor, xor-maj (on bits), \
                     or a truth table of {size} digits 0 and 1"
                )));
            }
        };
        let predicate = Self { symbols, arity, table, false_on: 0 };
        let false_on = (0..symbols).find(|&c| !predicate.holds(std::iter::repeat_n(c, arity))).ok_or_else(|| {
            Error::invalid(format!(
                "predicate {text} is true on all zeros and on all ones (every constant string), but the reduction \
                 needs it false on one: otherwise the witness also covers rows labelled 0"
            ))
        })?;
        Ok(Self { false_on, ..predicate })
    }

    /// The size of the alphabet.
    pub fn symbols(&self) -> u32 {
        self.symbols
    }

    /// The number of arguments.
    pub fn arity(&self) -> usize {
        self.arity
    }

    /// The least symbol `c` such that the predicate is false on `c…c`.
    pub fn false_on(&self) -> u32 {
        self.false_on
    }

    /// Whether it is true on anything.
    pub fn is_satisfiable(&self) -> bool {
        self.table.contains(&true)
    }

    /// Its value on `string`.
    pub fn holds(&self, string: impl Iterator<Item = u32>) -> bool {
        self.table[string.fold(0, |index, symbol| index * self.symbols + symbol) as usize]
    }

    /// The strings on which it has the value `value`, in increasing order.
    pub fn strings_where(&self, value: bool) -> Vec<Vec<u32>> {
        strings(self.arity, self.symbols)
            .filter(|string| self.holds(string.iter().copied()) == value)
            .collect()
    }
}

fn strings(length: usize, symbols: u32) -> impl Iterator<Item = Vec<u32>> {
    itertools::Itertools::multi_cartesian_product((0..length).map(move |_| 0..symbols))
}

/// A shift literal: a variable's symbol plus a constant. On bits, shift 1 is negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shifted {
    /// The variable, from 0.
    pub variable: u32,
    /// What is added, modulo the alphabet's size.
    pub shift: u32,
}

/// A P-constraint: the predicate's arguments, on distinct variables.
pub type Constraint = Vec<Shifted>;

/// Constraints that all apply one predicate.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Csp {
    /// The number of variables.
    pub variables: u32,
    /// The predicate.
    pub predicate: Predicate,
    /// The constraints.
    pub constraints: Vec<Constraint>,
}

impl Csp {
    /// Reads each clause of `cnf` as the arguments of `predicate`. `fault` places an error at a clause.
    pub fn from_cnf(
        cnf: &Cnf,
        predicate: &str,
        fault: impl Fn(Option<usize>, String) -> Error,
    ) -> Result<Self> {
        let arity =
            cnf.clauses().next().ok_or_else(|| fault(None, "the CSP has no constraints".into()))?.len();
        limits::require("constraints", cnf.len() as u64, limits::CONSTRAINTS)?;
        for (at, clause) in cnf.clauses().enumerate() {
            if clause.len() != arity || arity == 0 {
                let length = clause.len();
                let why = format!(
                    "this constraint has {length} literals; all need the same number as the first ({arity}), and at least 1"
                );
                return Err(fault(Some(at), why));
            }
            if !itertools::Itertools::all_unique(&mut clause.iter().map(|lit| lit.var())) {
                return Err(fault(Some(at), "this constraint repeats a variable".into()));
            }
        }
        let shifted = |lit: &Lit| Shifted { variable: lit.vidx32(), shift: lit.is_neg().into() };
        let constraints = cnf.clauses().map(|clause| clause.iter().map(shifted).collect()).collect();
        Ok(Self {
            variables: cnf.variables(),
            predicate: Predicate::parse(predicate, arity, 2)?,
            constraints,
        })
    }

    /// For a CSP on bits, each constraint's arguments as a clause: the form that is written to DIMACS.
    pub fn arguments(&self) -> Cnf {
        let mut cnf = Cnf::new(self.variables);
        self.constraints.iter().for_each(|c| cnf.add(c.iter().map(|s| Lit::new(s.variable, s.shift == 1))));
        cnf
    }

    /// Whether `assignment`, a symbol for each variable, satisfies `constraint`.
    pub fn satisfies(&self, assignment: &[u32], constraint: &Constraint) -> bool {
        let symbols = self.predicate.symbols;
        self.predicate.holds(constraint.iter().map(|s| (assignment[s.variable as usize] + s.shift) % symbols))
    }
}
