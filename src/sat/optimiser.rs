//! The one optimiser: minimises a [`Formula`] on one incremental solver, and can be stopped at any time.

use std::{fs::File, path::Path, rc::Rc};

use super::{
    backend::{Backend, Effort, Reply, Shared, Solver},
    cliques::Pairs,
    cores::Cores,
    counter::Counter,
    probing::implied_pairs,
    proof::{Id, Proof, Sum},
    session::{Call, Session},
};
use crate::{
    encode::{Formula, Model},
    model::{Cnf, Control, Error, Found, Lit, Result},
};

/// Which bound drives the search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// Raise the lower bound with cores.
    #[default]
    Cores,
    /// Ask for ever better models.
    Improve,
}

/// How to run the optimiser.
#[derive(Clone, Copy, Default)]
pub struct Task<'a> {
    /// The solver.
    pub backend: Backend,
    /// The search.
    pub strategy: Strategy,
    /// Look for pairs of costs that exclude each other before the first core.
    pub probe: bool,
    /// Only costs below this matter: stop when the lower bound reaches it.
    pub cutoff: Option<u64>,
    /// Stop at a model that costs no more than this.
    pub enough: u64,
    /// Give up after this many conflicts.
    pub conflicts: Option<u64>,
    /// Write `STEM.opb` and its refutation `STEM.pbp`, which prove the bound returned.
    pub proof: Option<&'a Path>,
    /// Told each new lower bound and the best cost so far.
    pub watcher: Option<&'a dyn Fn(u64, Option<u64>)>,
}

/// Minimises `formula`. The bound is above [`Formula::worst_cost`] if there is no model.
///
/// `inspect` sees each model. It may improve the model in place, or refuse it by adding clauses that
/// it breaks. A proof is about `formula` alone, so with a proof nothing may be added.
pub fn minimise(
    formula: &Formula,
    task: Task,
    control: &Control,
    inspect: &mut dyn FnMut(&mut Model, &mut Cnf),
) -> Result<Found<Model>> {
    let control = control.child();
    let proof_path = task.proof.map(|stem| stem.with_extension("pbp"));
    let proof =
        proof_path.as_ref().map(|path| Proof::create(path, formula.constraints(), &control)).transpose()?;
    let proof = Shared::new(proof.unwrap_or_default().into());
    let mut solver = task.backend.solver(task.proof.map(|_| Rc::clone(&proof)), task.conflicts, &control);
    let mut session = Session::new(&mut *solver, proof, formula.cnf.variables());
    let cutoff = task.cutoff.unwrap_or(u64::MAX).min(formula.worst_cost() + 1);
    let loaded = load(&mut session, formula, &control);
    let mut search = Search { session, formula, task, cutoff, best: None, inspect };
    // The last constraint of the written formula says that the cost is below the bound.
    let too_cheap = Id::new(formula.constraints());
    let (bound, contradiction) = match task.strategy {
        _ if !loaded || cutoff == 0 => (0, vec![too_cheap]),
        Strategy::Cores => search.raise_lower_bound(too_cheap, &control),
        Strategy::Improve => search.improve(too_cheap),
    };
    if let Some((stem, proof_path)) = task.proof.zip(proof_path) {
        search.session.proof().conclude(&contradiction).map_err(Error::io(&proof_path))?;
        let path = stem.with_extension("opb");
        File::create(&path)
            .and_then(|mut file| formula.write_opb(bound, &mut file))
            .map_err(Error::io(&path))?;
    }
    Ok(Found { best: search.best, bound })
}

/// Gives the solver the formula; false if it is too large, or the run was stopped first.
fn load(session: &mut Session, formula: &Formula, control: &Control) -> bool {
    if formula.proceed(control).is_err() {
        return false;
    }
    for (clause, id) in formula.cnf.clauses().zip(1..) {
        if id % 4096 == 0 && control.stopped() {
            return false;
        }
        session.solver.add(clause, Id::new(id));
    }
    formula.objective.iter().for_each(|term| session.solver.prefer(!term.0));
    formula.budgets.iter().zip(formula.cnf.len() + 1..).all(|(budget, id)| {
        Counter::new(&budget.terms, budget.limit).enforce(session, budget.limit, None, Id::new(id));
        !control.stopped()
    })
}

/// The clauses of `formula` and of its budgets, for another solver. Its variables keep their numbers.
pub fn clausify(formula: &Formula, control: &Control) -> Result<Cnf> {
    struct Collector(Cnf);
    impl Solver<Id> for Collector {
        fn add(&mut self, clause: &[Lit], _: Id) {
            self.0.add(clause.iter().copied());
        }
        fn prefer(&mut self, _: Lit) {}
        fn solve(&mut self, _: &[Lit], _: Effort) -> Reply {
            Reply::Unknown
        }
        fn model(&mut self, _: u32) -> Model {
            Model::default()
        }
    }
    let mut collector = Collector(Cnf::new(formula.cnf.variables()));
    let loaded =
        load(&mut Session::new(&mut collector, Shared::default(), formula.cnf.variables()), formula, control);
    if loaded { Ok(collector.0) } else { Err(Error::Interrupted) }
}

struct Search<'a> {
    session: Session<'a>,
    formula: &'a Formula,
    task: Task<'a>,
    /// The cost of `best`, or the task's cutoff until there is one.
    cutoff: u64,
    best: Option<Model>,
    inspect: &'a mut dyn FnMut(&mut Model, &mut Cnf),
}

impl Search<'_> {
    /// Solves until there is a core, or a model that `inspect` accepts.
    fn solve(&mut self, assumptions: &[Lit]) -> Call {
        loop {
            let call = self.session.solve(assumptions, Effort::Full);
            if !matches!(call, Call::Satisfiable) {
                return call;
            }
            let mut model = self.session.solver.model(self.formula.cnf.variables());
            let mut more = Cnf::new(self.session.variables());
            (self.inspect)(&mut model, &mut more);
            if more.is_empty() {
                let cost = model.weight(&self.formula.objective);
                if cost < self.cutoff {
                    (self.cutoff, self.best) = (cost, Some(model));
                }
                return call;
            }
            assert!(self.task.proof.is_none(), "a proof cannot follow clauses that are added later");
            self.session.reserve(more.variables());
            more.clauses().for_each(|clause| self.session.solver.add(clause, Id::default()));
        }
    }

    fn goes_on(&self, lower: u64) -> bool {
        let upper = self.best.as_ref().map(|_| self.cutoff);
        self.task.watcher.inspect(|watcher| watcher(lower.min(self.cutoff), upper));
        lower < self.cutoff && upper.is_none_or(|cost| cost > self.task.enough)
    }

    /// Returns the bound, and constraints that contradict `too_cheap` by propagation.
    fn raise_lower_bound(&mut self, too_cheap: Id, control: &Control) -> (u64, Vec<Id>) {
        let implied = if self.task.probe { implied_pairs(self.formula, control) } else { Vec::new() };
        let implied: Vec<_> = implied
            .into_iter()
            .take_while(|_| !control.stopped())
            .map(|pair| (pair, self.session.add_implied(&pair, &[])))
            .collect();
        let mut cores =
            Cores::new(&mut self.session, self.formula, &Pairs::new(self.formula, &implied), control);
        log::debug!("{} implied pairs; cliques give a bound of {}", implied.len(), cores.lower);
        while self.goes_on(cores.lower) {
            match self.solve(&cores.assumptions()) {
                Call::Core(core, id) if core.is_empty() => return (self.formula.worst_cost() + 1, vec![id]),
                Call::Core(core, id) => cores.add_core(&mut self.session, core, id),
                Call::Satisfiable if self.goes_on(cores.lower) && cores.advance(&mut self.session) => {}
                Call::Satisfiable | Call::Unknown => break,
            }
        }
        (cores.lower, vec![self.session.proof().compute(|| cores.bound(Sum::from(too_cheap)))])
    }

    /// As [`Search::raise_lower_bound`]. Each limit holds under an assumption, so no model is logged.
    fn improve(&mut self, too_cheap: Id) -> (u64, Vec<Id>) {
        let (objective, worst, mut counter) = (&self.formula.objective, self.formula.worst_cost(), None);
        while self.goes_on(0) {
            let (limit, mut guard) = (self.cutoff - 1, None);
            if limit < worst {
                let within = self.session.fresh();
                let saved = objective.iter().map(|&(lit, weight)| (!lit, weight));
                let defined = self.session.proof().define(within, saved, worst - limit);
                let counter = counter.get_or_insert_with(|| Counter::new(objective, limit));
                counter.enforce(&mut self.session, limit, Some(!within), defined.only_if);
                guard = Some((within, defined.when));
            }
            match (self.solve(guard.map(|guard| guard.0).as_slice()), guard) {
                (Call::Satisfiable, _) => {}
                (Call::Unknown, _) => break,
                (Call::Core(_, id), None) => return (self.cutoff, vec![id]),
                (Call::Core(_, id), Some((_, when))) => {
                    return (
                        self.cutoff,
                        vec![id, self.session.proof().compute(|| Sum::from(when) + too_cheap)],
                    );
                }
            }
        }
        (0, vec![too_cheap])
    }
}
