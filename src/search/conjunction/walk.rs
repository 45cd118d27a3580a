//! One depth-first walk below an open branch.
//!
//! A walk that must end early is *halted*: every branch that it has not finished is put off, for any
//! thread to resume from its decisions alone. That one device serves stopping, sharing work,
//! streaming the proof, and the limits on memory and depth.

use super::{literals::LiteralId, problem::Problem, proof::Step};
use crate::model::Coverage;

/// One edge of a branch tree.
#[derive(Clone, Copy, Debug)]
pub enum Decision {
    /// The conjunction has this literal.
    Take(LiteralId),
    /// The conjunction covers a row on which this literal is false.
    Ban(LiteralId),
}

/// The literals that `path` takes.
pub fn taken(path: &[Decision]) -> impl Iterator<Item = LiteralId> {
    path.iter()
        .filter_map(|&decision| if let Decision::Take(literal) = decision { Some(literal) } else { None })
}

/// The literals that `path` bans.
pub fn banned(path: &[Decision]) -> impl Iterator<Item = LiteralId> {
    path.iter()
        .filter_map(|&decision| if let Decision::Ban(literal) = decision { Some(literal) } else { None })
}

/// A branch that was put off.
pub struct Deferred {
    /// Its decisions after those that the walk began with.
    pub decisions: Vec<Decision>,
    /// No value in it is higher.
    pub ceiling: u64,
}

pub struct Walk<'a> {
    pub problem: &'a Problem<'a>,
    /// The decisions from the root to the current node.
    pub path: Vec<Decision>,
    /// Only values above this are looked for.
    pub cutoff: u64,
    /// The weight of class 1 that such a value needs.
    pub need: u64,
    /// Work done, in units of roughly a nanosecond.
    pub work: u64,
    /// The proof's steps, if one is wanted.
    pub steps: Option<Vec<u8>>,
    pub deferred: Vec<Deferred>,
    start: usize,
    reported: u64,
    depth: usize,
    bytes: usize,
    halted: bool,
    /// Is told of work done, and says whether to halt.
    pause: &'a mut dyn FnMut(u64) -> bool,
}

impl<'a> Walk<'a> {
    pub fn new(
        problem: &'a Problem<'a>,
        path: Vec<Decision>,
        floor: u64,
        logged: bool,
        pause: &'a mut dyn FnMut(u64) -> bool,
    ) -> Self {
        let mut walk = Self {
            problem,
            start: path.len(),
            path,
            cutoff: floor,
            need: 0,
            work: 0,
            steps: logged.then(Vec::new),
            deferred: Vec::new(),
            reported: 0,
            depth: 0,
            bytes: 0,
            halted: false,
            pause,
        };
        walk.refresh();
        walk
    }

    /// Raises the cutoff to the best value known.
    pub fn refresh(&mut self) {
        self.cutoff = self.cutoff.max(self.problem.best());
        self.need = self.problem.goal.need(self.cutoff);
    }

    #[inline]
    pub fn log(&mut self, step: Step) {
        if let Some(steps) = &mut self.steps {
            step.append_to(steps);
        }
    }

    /// Whether to put off the current node. Never before a first decision, so that each walk gains.
    #[inline]
    pub fn halted(&mut self) -> bool {
        if self.work - self.reported >= self.problem.tuning.tick && self.path.len() > self.start {
            self.report();
        }
        self.halted
    }

    /// Passes on the work done since the last call, and takes in the news.
    #[cold]
    pub fn report(&mut self) {
        let full = self.steps.as_ref().is_some_and(|steps| steps.len() >= self.problem.tuning.part_bytes);
        self.halted |= (self.pause)(self.work - self.reported) || full || self.problem.over();
        self.reported = self.work;
        self.refresh();
    }

    /// Puts off the current node, whose rows of class 1 weigh at most `positive`, and all after it.
    #[cold]
    pub fn defer(&mut self, positive: u64) {
        self.halted = true;
        self.log(Step::Later);
        let ceiling = self.problem.goal.ceiling(Coverage { positive, negative: u64::MAX / 2 });
        self.deferred.push(Deferred { decisions: self.path[self.start..].to_vec(), ceiling });
    }

    /// Begins a nested call while its caller holds `bytes`; the result is for [`Self::leave`].
    #[inline]
    pub fn enter(&mut self, bytes: usize) -> (usize, usize) {
        let mark = (self.path.len(), self.bytes);
        self.depth += 1;
        self.bytes += bytes;
        if self.depth > self.problem.tuning.depth || self.bytes > MEMORY_FLOOR {
            let heavy = self.depth > self.problem.tuning.depth || self.bytes > self.problem.memory_share();
            self.halted |= heavy && self.path.len() > self.start;
        }
        mark
    }

    #[inline]
    pub fn leave(&mut self, (length, bytes): (usize, usize)) {
        self.path.truncate(length);
        self.depth -= 1;
        self.bytes = bytes;
    }
}

/// Less than this is not worth forgetting.
const MEMORY_FLOOR: usize = 1 << 16;
