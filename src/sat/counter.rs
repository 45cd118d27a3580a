//! Weight budgets as clauses, each derived in the proof from the linear constraint.
//!
//! A generalised totalizer (Joshi, Martins and Manquinho, 2015) propagates fully, but grows with the
//! weights. Past a size, an adder network (Eén and Sörensson, 2006) takes over.

use std::collections::VecDeque;

use itertools::Itertools;
use pigeons::Axiom;
use rustsat::encodings::pb::{self, BoundUpper, Encode, GeneralizedTotalizer};

use super::{
    proof::{Id, Sum},
    session::Session,
};
use crate::model::Lit;

/// The most clauses that a totalizer is expected to need.
const LARGEST_TOTALIZER: u128 = 1_000_000;

/// Enforces ever lower limits on one weighted sum.
pub(super) struct Counter {
    /// Terms that exceed the first limit by themselves.
    heavy: Vec<(Lit, u64)>,
    /// The others, with their weights divided by `unit`.
    light: Vec<(Lit, u64)>,
    unit: u64,
    circuit: Option<Circuit>,
}

enum Circuit {
    Totalizer(Box<GeneralizedTotalizer>),
    /// The sum's binary digits, and the constraint that the terms weigh at least that much.
    Adder(Vec<Option<Lit>>, Option<Id>),
}

impl Counter {
    pub(super) fn new(terms: &[(Lit, u64)], first_limit: u64) -> Self {
        let (heavy, mut light): (Vec<_>, Vec<_>) = terms.iter().partition(|term| term.1 > first_limit);
        let unit = light.iter().fold(0, |unit, term: &(Lit, u64)| num_integer::gcd(unit, term.1)).max(1);
        light.iter_mut().for_each(|term| term.1 /= unit);
        Self { heavy, light, unit, circuit: None }
    }

    /// Adds clauses for constraint `id`: the sum is at most `limit`, or else `unless` is true.
    pub(super) fn enforce(&mut self, session: &mut Session, limit: u64, unless: Option<Lit>, id: Id) {
        let forbid = |session: &mut Session, lits: &[Lit], reason: Id| {
            session.add_implied(&lits.iter().map(|&lit| !lit).chain(unless).collect_vec(), &[reason]);
        };
        self.heavy.iter().for_each(|term| forbid(session, &[term.0], id));
        let (limit, total) = (limit / self.unit, self.light.iter().map(|term| term.1).sum::<u64>());
        if total <= limit {
            return;
        }
        let id = session.proof().compute(|| {
            let weakened =
                self.heavy.iter().fold(Sum::from(id), |sum, &(lit, w)| sum + Axiom::from(lit) * w as usize);
            weakened / self.unit as usize
        });
        let circuit = self.circuit.get_or_insert_with(|| Circuit::new(session, &self.light, limit, total));
        match circuit {
            Circuit::Totalizer(totalizer) => {
                let mut value = limit as usize;
                session.encode(|clauses, variables, writer| match writer {
                    Some(writer) => pb::cert::BoundUpperIncremental::encode_ub_change_cert(
                        &mut **totalizer,
                        value..=value,
                        clauses,
                        variables,
                        writer,
                    )
                    .is_ok(),
                    None => pb::BoundUpperIncremental::encode_ub_change(
                        &mut **totalizer,
                        value..=value,
                        clauses,
                        variables,
                    )
                    .is_ok(),
                });
                for within in totalizer.enforce_ub(value).expect("the bound was just encoded") {
                    value = totalizer.next_higher(value);
                    let reason = session.proof().compute(|| {
                        let defined = totalizer
                            .output_proof_details(value)
                            .ok()
                            .and_then(|output| output.1.only_if_def);
                        Sum::from(id) + defined.expect("the output was just defined")
                    });
                    forbid(session, &[!within], reason);
                }
            }
            Circuit::Adder(digits, link) => {
                let reason = link.map_or(id, |link| session.proof().compute(|| Sum::from(id) + link));
                let is_set = |place: &usize| *place < 64 && limit >> place & 1 == 1;
                for place in (0..digits.len()).filter(|place| !is_set(place)) {
                    let places = (place + 1..64).filter(is_set).chain([place]);
                    if let Some(excess) = places.map(|at| *digits.get(at)?).collect::<Option<Vec<Lit>>>() {
                        forbid(session, &excess, reason);
                    }
                }
            }
        }
    }
}

impl Circuit {
    fn new(session: &mut Session, terms: &[(Lit, u64)], limit: u64, total: u64) -> Self {
        let (weights, heaviest) =
            (terms.iter().map(|term| term.1).unique().count(), terms.iter().map(|term| term.1).max());
        let span = u128::from(limit.min(total - limit) + heaviest.unwrap_or(0));
        let merging = (weights as u128 - 1) * span.min(1 << 30).pow(2);
        if terms.len() as u128 * span.min(terms.len() as u128) + merging <= LARGEST_TOTALIZER {
            return Self::Totalizer(Box::new(
                terms.iter().map(|&(lit, weight)| (lit, weight as usize)).collect(),
            ));
        }
        let (mut digits, mut links, mut column) = (Vec::new(), Vec::new(), VecDeque::new());
        for place in 0..u64::BITS - total.leading_zeros() {
            column.extend(terms.iter().filter(|term| term.1 >> place & 1 == 1).map(|term| term.0));
            let mut carries = VecDeque::new();
            while column.len() > 1 {
                let (sum, carry, link) =
                    add_bits(session, &column.drain(..column.len().min(3)).collect_vec());
                column.push_back(sum);
                carries.push_back(carry);
                links.push((link, 1usize << place));
            }
            digits.push(std::mem::replace(&mut column, carries).pop_front());
        }
        // Carries out of the top digit exceed the total, so they are false and may be dropped.
        let link = (!links.is_empty()).then(|| {
            let sum = || links.iter().fold(Sum::empty(), |sum, &(link, times)| sum + Sum::from(link) * times);
            let top = 1usize << digits.len();
            session
                .proof()
                .compute(|| column.iter().fold(sum(), |sum, &carry| sum + Axiom::from(carry) * top))
        });
        Self::Adder(digits, link)
    }
}

/// A full or half adder: its sum, its carry, and the constraint `Σ inputs >= sum + 2 · carry`.
fn add_bits(session: &mut Session, inputs: &[Lit]) -> (Lit, Lit, Id) {
    let (sum, carry, ones) = (session.fresh(), session.fresh(), inputs.iter().map(|&lit| (lit, 1)));
    let two = session.proof().define(carry, ones.clone(), 2);
    let odd = session.proof().define(sum, ones.chain([(!carry, 2)]), 3);
    for signs in 0..1u32 << inputs.len() {
        let differs = (0..).zip(inputs).map(|(at, &lit)| if signs >> at & 1 == 1 { !lit } else { lit });
        let clause = differs.chain([if signs.count_ones() % 2 == 1 { sum } else { !sum }]).collect_vec();
        session.add_implied(&clause, &[two.when, two.only_if, odd.when, odd.only_if]);
    }
    for at in 0..inputs.len() {
        inputs[..at]
            .iter()
            .for_each(|&other| session.add_implied(&[!other, !inputs[at], carry], &[two.when]));
        let others = inputs.iter().copied().filter(|&lit| lit != inputs[at]);
        session.add_implied(&others.chain([!carry]).collect_vec(), &[two.only_if]);
    }
    let link = session.proof().compute(|| (Sum::from(two.only_if) * 2 + odd.only_if) / 3);
    (sum, carry, link)
}
