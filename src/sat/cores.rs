//! Core-guided search: OLL (Morgado, Dodaro and Marques-Silva, 2014) with stratified weights,
//! disjoint cores first, core minimisation and exhaustion, logged as Berg et al. (2023) describe.
//!
//! Invariant: the objective is at least `lower` plus the weights of the true literals in `costs`.
//! The weighted sum of every group's constraint is the proof of that.

use rustc_hash::FxHashMap;
use rustsat::encodings::card::{self, BoundUpper, Totalizer};

use super::{
    backend::Effort,
    cliques::Pairs,
    proof::{Id, Sum},
    session::{Call, Session},
};
use crate::{
    encode::Formula,
    model::{Control, Lit},
};

struct Cost {
    lit: Lit,
    weight: u64,
    /// The group whose highest output this is.
    output_of: Option<usize>,
}

/// Literals that each gave up `weight`, of which at least some are true.
struct Group {
    inputs: Vec<Lit>,
    totalizer: Option<Totalizer>,
    weight: u64,
    /// Those known to be true, plus the outputs made so far.
    level: usize,
    /// `Σ inputs >= those known + Σ outputs`.
    id: Id,
}

impl Group {
    /// Extends the constraint by the next output, given that it implies `Σ inputs >= level + 1`.
    fn absorb(&mut self, session: &mut Session, implies: impl FnOnce() -> Id) {
        self.id =
            session.proof().compute(|| (Sum::from(self.id) * self.level + implies()) / (self.level + 1));
        self.level += 1;
    }
}

pub(super) struct Cores {
    pub lower: u64,
    costs: Vec<Cost>,
    places: FxHashMap<Lit, usize>,
    groups: Vec<Group>,
    /// Groups whose next output is due, once the disjoint cores run out.
    due: Vec<usize>,
    stratum: u64,
}

impl Cores {
    pub(super) fn new(session: &mut Session, formula: &Formula, control: &Control) -> Self {
        let mut cores = Self {
            lower: 0,
            costs: Vec::new(),
            places: FxHashMap::default(),
            groups: Vec::new(),
            due: Vec::new(),
            stratum: u64::MAX,
        };
        formula
            .objective
            .iter()
            .for_each(|&(lit, weight)| cores.charge(Cost { lit, weight, output_of: None }));
        let pairs = Pairs::new(formula);
        pairs.cliques(control).iter().for_each(|clique| cores.add_clique(session, &pairs, clique));
        cores.next_stratum();
        cores
    }

    fn charge(&mut self, cost: Cost) {
        self.places.insert(cost.lit, self.costs.len());
        self.costs.push(cost);
    }

    /// Takes the least weight among `inputs` from each of them, and returns it.
    fn discount(&mut self, inputs: &[Lit]) -> u64 {
        let weight = inputs.iter().map(|lit| self.costs[self.places[lit]].weight).min().unwrap_or(0);
        for lit in inputs {
            let cost = &mut self.costs[self.places[lit]];
            cost.weight -= weight;
            self.due.extend(cost.output_of.take());
        }
        weight
    }

    /// All but one of a clique are true, and a new literal pays if all are.
    fn add_clique(&mut self, session: &mut Session, pairs: &Pairs, clique: &[usize]) {
        let inputs: Vec<Lit> = clique.iter().map(|&term| self.costs[term].lit).collect();
        let id = session.proof().compute(|| {
            let clause =
                |a: usize, b: usize| Id::new(pairs.clause(clique[a], clique[b]).expect("a clique") + 1);
            let grow = |sum: Sum, size: usize| {
                (0..size).fold(sum * (size - 1), |sum, at| sum + clause(at, size)) / size
            };
            (2..clique.len()).fold(Sum::from(clause(0, 1)), grow)
        });
        let (weight, all) = (self.discount(&inputs), session.fresh());
        let defined = session.proof().define(all, inputs.iter().map(|&lit| (lit, 1)), inputs.len() as u64);
        session
            .add_implied(&inputs.iter().map(|&lit| !lit).chain([all]).collect::<Vec<_>>(), &[defined.when]);
        session.solver.prefer(!all);
        let mut group = Group { level: inputs.len() - 1, inputs, totalizer: None, weight, id };
        self.lower += weight * group.level as u64;
        group.absorb(session, || defined.only_if);
        self.groups.push(group);
        self.charge(Cost { lit: all, weight, output_of: None });
    }

    /// That every literal of the present stratum is false.
    pub(super) fn assumptions(&self) -> Vec<Lit> {
        self.costs.iter().filter(|cost| cost.weight >= self.stratum).map(|cost| !cost.lit).collect()
    }

    /// Lowers the stratum to take in lighter literals, if there are any.
    fn next_stratum(&mut self) -> bool {
        let heaviest = self
            .costs
            .iter()
            .map(|cost| cost.weight)
            .filter(|&weight| 0 < weight && weight < self.stratum)
            .max();
        heaviest.map(|weight| self.stratum = weight.div_ceil(2)).is_some()
    }

    /// Raises the bound by a core that is not empty, after dropping what it can do without.
    pub(super) fn add_core(&mut self, session: &mut Session, mut core: Vec<Lit>, mut id: Id) {
        core.sort_by_key(|lit| self.costs[self.places[lit]].weight);
        let mut needed = 0;
        while needed < core.len() && core.len() > 2 {
            let others = core.iter().enumerate().filter(|&(at, _)| at != needed).map(|(_, &lit)| !lit);
            match session.solve(&others.collect::<Vec<_>>(), Effort::Brief) {
                Call::Core(smaller, proof) if !smaller.is_empty() => {
                    needed = core[..needed].iter().filter(|lit| smaller.contains(lit)).count();
                    (core, id) = (smaller, proof);
                }
                _ => needed += 1,
            }
        }
        let weight = self.discount(&core);
        self.lower += weight;
        self.due.push(self.groups.len());
        self.groups.push(Group { inputs: core, totalizer: None, weight, level: 1, id });
    }

    /// After a model of the assumptions, finds more to assume. If there is none, that model is optimal.
    pub(super) fn advance(&mut self, session: &mut Session) -> bool {
        let before = self.costs.len();
        while let Some(at) = self.due.pop() {
            let group = &mut self.groups[at];
            let level = group.level;
            if level == group.inputs.len() {
                continue;
            }
            let mut totalizer =
                group.totalizer.take().unwrap_or_else(|| group.inputs.iter().copied().collect());
            session.encode(|clauses, variables, writer| match writer {
                Some(writer) => card::cert::BoundUpperIncremental::encode_ub_change_cert(
                    &mut totalizer,
                    level..=level,
                    clauses,
                    variables,
                    writer,
                )
                .is_ok(),
                None => card::BoundUpperIncremental::encode_ub_change(
                    &mut totalizer,
                    level..=level,
                    clauses,
                    variables,
                )
                .is_ok(),
            });
            let output = !totalizer.enforce_ub(level).expect("the bound was just encoded")[0];
            group.absorb(session, || {
                let defined =
                    totalizer.output_proof_details(level + 1).ok().and_then(|output| output.1.only_if_def);
                defined.expect("the output was just defined")
            });
            group.totalizer = Some(totalizer);
            let weight = group.weight;
            session.solver.prefer(!output);
            self.charge(Cost { lit: output, weight, output_of: Some(at) });
            if let Call::Core(core, id) = session.solve(&[!output], Effort::Brief)
                && !core.is_empty()
            {
                self.add_core(session, core, id);
            }
        }
        self.costs.len() > before || self.next_stratum()
    }

    /// The constraint that the objective is at least `lower`, added to `sum`.
    pub(super) fn bound(&self, sum: Sum) -> Sum {
        self.groups.iter().fold(sum, |sum, group| sum + Sum::from(group.id) * group.weight as usize)
    }
}
