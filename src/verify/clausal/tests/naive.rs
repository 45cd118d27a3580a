//! Checkers and a prover that follow the definitions with no thought of speed, and share no code with the real ones.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::Rng;

pub type Clause = Vec<i32>;
type Clauses = BTreeMap<i64, Clause>;
type Truths = BTreeSet<i32>;

/// A step with all that either format needs. A deletion names one clause.
#[derive(Clone, Debug)]
pub struct Line {
    pub deletes: bool,
    pub id: i64,
    pub clause: Clause,
    pub hints: Vec<i64>,
}

fn numbered(formula: &[Clause]) -> Clauses {
    (1..).zip(formula.iter().cloned()).collect()
}

fn not_false(clause: &[i32], truths: &Truths) -> Vec<i32> {
    clause.iter().copied().filter(|lit| !truths.contains(&-lit)).collect::<Truths>().into_iter().collect()
}

fn is_contradictory(truths: &Truths) -> bool {
    truths.iter().any(|lit| truths.contains(&-lit))
}

/// `truths`, and the negations of `clause` but for `except`.
fn denying(truths: &Truths, clause: &[i32], except: i32) -> Truths {
    truths.iter().copied().chain(clause.iter().filter(|&&lit| lit != except).map(|lit| -lit)).collect()
}

/// Whether unit propagation meets a conflict. The clauses used are added to `used`.
fn propagate(clauses: &Clauses, truths: &mut Truths, used: &mut Vec<i64>) -> bool {
    while !is_contradictory(truths) {
        let mut open = clauses.iter().map(|(&id, clause)| (id, not_false(clause, truths)));
        let is_news = |open: &[i32]| open.len() < 2 && !open.iter().any(|lit| truths.contains(lit));
        let Some((id, open)) = open.find(|(_, open)| is_news(open)) else { return false };
        used.push(id);
        let Some(&unit) = open.first() else { break };
        truths.insert(unit);
    }
    true
}

pub fn is_satisfiable(formula: &[Clause]) -> bool {
    fn extends(clauses: &Clauses, mut truths: Truths) -> bool {
        if propagate(clauses, &mut truths, &mut Vec::new()) {
            return false;
        }
        let open = clauses.values().flatten().find(|&lit| !truths.contains(lit) && !truths.contains(&-lit));
        open.is_none_or(|&lit| [lit, -lit].iter().any(|&lit| extends(clauses, denying(&truths, &[lit], 0))))
    }
    extends(&numbered(formula), Truths::new())
}

/// The LRAT hints that give `lemma` by RUP, or by RAT on `pivot`.
fn hints_for(clauses: &Clauses, lemma: &[i32], pivot: Option<i32>) -> Option<Vec<i64>> {
    let (mut truths, mut hints) = (denying(&Truths::new(), lemma, 0), Vec::new());
    if propagate(clauses, &mut truths, &mut hints) {
        return Some(hints);
    }
    let negated = -pivot?;
    let mut candidates = clauses.iter().filter(|(_, clause)| clause.contains(&negated));
    let is_rat = candidates.all(|(id, clause)| {
        hints.push(-id);
        propagate(clauses, &mut denying(&truths, clause, negated), &mut hints)
    });
    is_rat.then_some(hints)
}

/// Whether propagation from the negation of `lemma` satisfies all its resolvents on some literal.
fn is_blocked(clauses: &Clauses, lemma: &[i32]) -> bool {
    let mut truths = denying(&Truths::new(), lemma, 0);
    propagate(clauses, &mut truths, &mut Vec::new());
    lemma.iter().any(|pivot| {
        let mut candidates = clauses.values().filter(|clause| clause.contains(&-pivot));
        candidates.all(|clause| clause.iter().any(|lit| *lit != -pivot && truths.contains(lit)))
    })
}

/// The lines (from 1) of a DRAT proof that are wrong, up to its first conflict; `None` if it has none.
pub fn wrong_drat_lines(formula: &[Clause], proof: &[Line]) -> Option<Vec<usize>> {
    let (mut clauses, mut fixed, mut wrong) = (numbered(formula), Truths::new(), Vec::new());
    for (line, step) in (1..).zip(proof) {
        if propagate(&clauses, &mut fixed, &mut Vec::new()) {
            return Some(wrong);
        }
        if step.deletes {
            let set = |clause: &Clause| clause.iter().copied().collect::<Truths>();
            let copy = clauses.iter().find(|(_, clause)| set(clause) == set(&step.clause)).map(|(&id, _)| id);
            clauses.retain(|&id, _| Some(id) != copy);
        }
        clauses.extend(fixed.iter().map(|&lit| (i64::from(lit) - (1 << 40), vec![lit])));
        if !step.deletes {
            let follows = hints_for(&clauses, &step.clause, step.clause.first().copied()).is_some();
            wrong.extend((!follows && !is_blocked(&clauses, &step.clause)).then_some(line));
            clauses.insert((formula.len() + line) as i64, step.clause.clone());
        }
    }
    propagate(&clauses, &mut fixed, &mut Vec::new()).then_some(wrong)
}

/// Accepts an LRAT proof, or gives its first wrong line, if it has one.
pub fn check_lrat(formula: &[Clause], proof: &[Line]) -> Result<(), Option<usize>> {
    let mut clauses = numbered(formula);
    if formula.iter().any(Vec::is_empty) {
        return Ok(());
    }
    for (line, step) in (1..).zip(proof) {
        if step.deletes {
            clauses.remove(&step.id);
        } else if is_lrat_step(&clauses, step) != Some(true)
            || clauses.insert(step.id, step.clause.clone()).is_some()
        {
            return Err(Some(line));
        } else if step.clause.is_empty() {
            return Ok(());
        }
    }
    Err(None)
}

fn is_lrat_step(clauses: &Clauses, step: &Line) -> Option<bool> {
    let follow = |truths: &mut Truths, hints: &[i64]| {
        for id in hints.iter().take_while(|&&id| id > 0) {
            match not_false(clauses.get(id)?, truths)[..] {
                [] => return Some(true),
                [unit] => truths.insert(unit),
                _ => return None,
            };
        }
        Some(false)
    };
    let mut truths = denying(&Truths::new(), &step.clause, 0);
    if is_contradictory(&truths) || follow(&mut truths, &step.hints)? {
        return Some(true);
    }
    let negated = -step.clause.first()?;
    Some(clauses.iter().filter(|(_, clause)| clause.contains(&negated)).all(|(id, clause)| {
        let mut truths = denying(&truths, clause, negated);
        let start = step.hints.iter().position(|&hint| hint == -id).map_or(step.hints.len(), |at| at + 1);
        is_contradictory(&truths) || follow(&mut truths, &step.hints[start..]) == Some(true)
    }))
}

pub fn random_literal(rng: &mut Rng, variables: &[i32]) -> i32 {
    variables[rng.below(variables.len())] * if rng.coin() { 1 } else { -1 }
}

/// A few variables, now and then with huge numbers.
pub fn random_variables(rng: &mut Rng) -> Vec<i32> {
    let scale = if rng.below(4) == 0 { 7_000_000 } else { 1 };
    (1..=3 + rng.below(6) as i32).map(|variable| variable * scale).collect()
}

/// Random clauses, with repeats of every kind, until no model is left.
pub fn random_contradiction(rng: &mut Rng, variables: &[i32]) -> Vec<Clause> {
    let mut formula: Vec<Clause> = Vec::new();
    while is_satisfiable(&formula) {
        for _ in 0..4 {
            let length = if rng.below(40) == 0 { 1 } else { 3 + rng.below(2) };
            formula.push((0..length).map(|_| random_literal(rng, variables)).collect());
        }
        formula.extend((rng.below(4) == 0).then(|| formula[rng.below(formula.len())].clone()));
    }
    formula
}

/// A refutation by splitting cases, amid random RUP and RAT lemmas and deletions.
pub fn random_proof(rng: &mut Rng, formula: &[Clause], variables: &[i32]) -> Vec<Line> {
    let mut variables = variables.to_vec();
    variables.extend([9, 10, 11, i32::MAX]);
    let mut prover =
        Prover { rng, variables, clauses: numbered(formula), id: formula.len() as i64, proof: Vec::new() };
    (0..prover.rng.below(30)).for_each(|_| prover.wander());
    prover.derive(Vec::new());
    prover.proof
}

struct Prover<'a> {
    rng: &'a mut Rng,
    variables: Vec<i32>,
    clauses: Clauses,
    id: i64,
    proof: Vec<Line>,
}

impl Prover<'_> {
    fn add(&mut self, clause: &[i32], pivot: Option<i32>) -> Option<i64> {
        let hints = hints_for(&self.clauses, clause, pivot)?;
        self.id += [1, 1, 1, 1, 1, 1, 3, 1 << 35][self.rng.below(8)];
        self.clauses.insert(self.id, clause.to_vec());
        self.proof.push(Line { deletes: false, id: self.id, clause: clause.to_vec(), hints });
        Some(self.id)
    }

    fn delete(&mut self, id: i64) {
        let mut clause = self.clauses.remove(&id).unwrap();
        self.rng.shuffle(&mut clause);
        self.proof.push(Line { deletes: true, id, clause, hints: Vec::new() });
    }

    fn wander(&mut self) {
        if self.rng.coin() {
            let length = 1 + self.rng.below(4);
            let clause: Clause = (0..length).map(|_| random_literal(self.rng, &self.variables)).collect();
            self.add(&clause, Some(clause[0]));
        } else {
            let mut rest: Vec<Clause> = self.clauses.values().cloned().collect();
            let at = self.rng.below(rest.len());
            rest.remove(at);
            if !is_satisfiable(&rest) {
                self.delete(*self.clauses.keys().nth(at).unwrap());
            }
        }
    }

    /// Splits on more variables than it must, which makes long lemmas.
    fn derive(&mut self, mut clause: Clause) -> i64 {
        let mut open = self.variables.clone();
        open.retain(|&variable| clause.iter().all(|lit| lit.abs() != variable));
        if (open.is_empty() || self.rng.below(8) > 0)
            && let Some(id) = self.add(&clause, None)
        {
            return id;
        }
        let split = random_literal(self.rng, &open);
        let cases = [split, -split].map(|lit| self.derive([&clause[..], &[lit]].concat()));
        self.rng.shuffle(&mut clause);
        let id = self.add(&clause, None).unwrap();
        cases.into_iter().for_each(|case| self.delete(case));
        id
    }
}
