//! What the optimiser needs from a SAT solver.

use std::{
    cell::RefCell,
    io::{self, Write},
    rc::Rc,
    time::{Duration, Instant},
};

use super::{cadical::Cadical, varisat::Varisat};
use crate::{
    encode::Model,
    model::{Control, Lit},
};

/// A SAT solver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Backend {
    /// CaDiCaL, the faster
    #[default]
    Cadical,
    /// Varisat, in pure Rust: a second opinion
    Varisat,
}

impl Backend {
    /// A solver that gives up after `conflicts` in all, and tells `log` what it learns.
    pub(super) fn solver<L: ClauseLog>(
        self,
        log: Option<Shared<L>>,
        conflicts: Option<u64>,
        control: &Control,
    ) -> Box<dyn Solver<L::Id>> {
        match self {
            Self::Cadical => Box::new(Cadical::new(log, conflicts, Brake::new(control))),
            Self::Varisat => Box::new(Varisat::new(log, conflicts, Brake::new(control))),
        }
    }
}

pub(super) type Shared<T> = Rc<RefCell<T>>;

/// Where a solver's learned clauses go.
pub(super) trait ClauseLog: 'static {
    /// How the proof refers to a clause.
    type Id: Copy + 'static;

    /// `clause` follows by unit propagation on `hints`, or on everything if there are none.
    fn derive(&mut self, clause: &[Lit], hints: &mut dyn Iterator<Item = Self::Id>) -> Self::Id;

    /// A derived clause is no longer needed.
    fn forget(&mut self, id: Self::Id);
}

pub(super) enum Reply {
    Satisfiable,
    /// These assumptions cannot all hold. Unit propagation on the logged clauses shows it.
    Core(Vec<Lit>),
    Unknown,
}

/// How hard to try.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Effort {
    Full,
    /// Worth only a quick refutation. A solver that cannot be limited does not try.
    Brief,
}

pub(super) trait Solver<Id> {
    /// Adds a clause that the proof knows as `id`.
    fn add(&mut self, clause: &[Lit], id: Id);

    /// A hint that `lit` will be used again, and is best true.
    fn prefer(&mut self, lit: Lit);

    fn solve(&mut self, assumptions: &[Lit], effort: Effort) -> Reply;

    /// The first `variables` values of the model just found.
    fn model(&mut self, variables: u32) -> Model;
}

/// Stops a solver when the run is stopped or has outgrown its memory. Solvers cannot forget their input.
pub(super) struct Brake {
    control: Control,
    next_look: Instant,
    first_size: Option<usize>,
    full: bool,
}

impl Brake {
    const LOOK_EVERY: Duration = Duration::from_millis(20);

    pub(super) fn new(control: &Control) -> Self {
        Self {
            control: control.clone(),
            next_look: Instant::now() + Self::LOOK_EVERY,
            first_size: None,
            full: false,
        }
    }

    pub(super) fn pulled(&mut self) -> bool {
        if !self.full && Instant::now() >= self.next_look {
            let size = memory_stats::memory_stats().map_or(0, |stats| stats.physical_mem);
            // Garbage collection copies the clauses, so a solver's peak is well above its size.
            self.full = size.saturating_sub(*self.first_size.get_or_insert(size))
                > self.control.memory_limit() / 3 * 2;
            self.next_look = Instant::now() + 5 * Self::LOOK_EVERY;
        }
        self.full || self.control.stopped()
    }
}

/// A writer for solver callbacks, which cannot fail: it keeps the first error and stops the run.
pub(super) struct Unfailing<W> {
    out: W,
    error: Shared<Option<io::Error>>,
    run: Control,
}

impl<W: Write> Unfailing<W> {
    /// The writer, and where its error will be.
    pub(super) fn new(out: W, run: &Control) -> (Self, Shared<Option<io::Error>>) {
        let error = Shared::default();
        (Self { out, error: Rc::clone(&error), run: run.clone() }, error)
    }

    fn keep(&mut self, result: io::Result<()>) {
        if let Err(error) = result {
            self.error.borrow_mut().get_or_insert(error);
            self.run.cancel();
        }
    }
}

impl<W: Write> Write for Unfailing<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let result = self.out.write_all(bytes);
        self.keep(result);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        let result = self.out.flush();
        self.keep(result);
        Ok(())
    }
}
