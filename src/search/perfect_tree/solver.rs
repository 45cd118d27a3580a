//! Decides whether the sample has a tree within a budget, learning a core from each failure.

use super::{
    bits::Rows,
    budget::Budget,
    cores::{Core, Cores},
    exchange::Seat,
    explain::{Explainer, Scene},
    fits::{Fit, Fits},
    frame::Frame,
    list::List,
    plan::Plan,
    proof::Log,
    sample::Sample,
    scan::{self, Job, Scan},
};
use crate::model::{Control, Table};

/// The work of a subproblem apart from its scans, for each block. A unit is about a nanosecond.
const NODE_WORK: usize = 1200;
/// One subproblem in this many counts towards the idleness of the cores inside it.
const AUDIT: u64 = 16;
/// Blocks of boxes that are computed for the mail between two looks at the clock.
const MAIL_BLOCKS: usize = 100_000;

pub enum Answer {
    Tree(Plan),
    /// The name of a core in the proof.
    Core(u64),
}

/// Aligned so that two threads' solvers share no cache line.
#[repr(align(128))]
pub struct Solver<'a, R: Rows> {
    log: Option<&'a Log>,
    memory: usize,
    pub sample: Sample<'a, R>,
    cores: Cores<R>,
    /// Cores from other solvers. They wait here until the sample has their rows.
    pub mail: Vec<Core<R>>,
    fits: Fits<R>,
    /// The first `height` are the open subproblems, each a side of the one before.
    frames: Vec<Frame<R>>,
    height: usize,
    explainer: Explainer<R>,
    scratch: List,
    nodes: u64,
    pub work: u64,
    /// The number of cores at which some are next forgotten.
    crowded: usize,
}

impl<'a, R: Rows> Solver<'a, R> {
    pub fn new(table: &'a Table, words: usize, memory: usize, log: Option<&'a Log>) -> Self {
        let sample = Sample::new(table, words);
        Self {
            log,
            memory,
            explainer: Explainer::default(),
            sample,
            cores: Cores::new(),
            mail: Vec::new(),
            fits: Fits::new(),
            frames: Vec::new(),
            height: 0,
            scratch: List::default(),
            nodes: 0,
            work: 0,
            crowded: 0,
        }
    }

    /// Adds rows of the table to the sample. False if the run was stopped first.
    pub fn add_rows(&mut self, rows: &[usize], control: &Control) -> bool {
        for &row in rows {
            if control.stopped() {
                return false;
            }
            let blocks = self.sample.blocks();
            self.cores.hulls.make_room(&self.sample.add(row));
            self.fits.try_last_row(&self.sample);
            self.work += (self.sample.table.columns().len() * 50 + self.cores.all.len() * blocks) as u64;
            if blocks != self.sample.blocks() {
                self.crowded = 0;
            }
            self.height = 0;
        }
        true
    }

    /// Starts from what `other` knows.
    pub fn copy<Narrow: Rows>(&mut self, other: &Solver<Narrow>) {
        let words = self.sample.none.as_ref().len();
        let widen =
            |core: &Core<Narrow>| Core { rows: core.rows.widen(words), budget: core.budget, name: core.name };
        self.mail.extend(other.cores.all.iter().map(widen));
        self.nodes = other.nodes;
    }

    /// Works on the whole sample until there is an answer or `until` work is done. It can be resumed.
    pub fn solve(&mut self, budget: Budget, until: u64, seat: Option<&Seat<R>>) -> Option<Answer> {
        scan::run(Spell { solver: self, budget, until, seat })
    }

    /// Takes in the latest of the mail, and drops the subproblems that it settles.
    #[inline(always)]
    fn read_mail(&mut self) {
        let batch = MAIL_BLOCKS.div_ceil(self.sample.blocks());
        let (mut later, start) = (Vec::new(), self.mail.len().saturating_sub(batch));
        for core in self.mail.drain(start..) {
            if !core.rows.within(&self.sample.all) {
                later.push(core);
                continue;
            }
            for level in 1..self.height {
                let Frame { rows, budget, .. } = &self.frames[level];
                if !core.rows.within(rows) {
                    break;
                } else if core.budget.defeats(budget.depth) >= budget.leaves {
                    self.height = level;
                    break;
                }
            }
            self.cores.push(core, &self.sample);
        }
        self.mail.append(&mut later);
    }

    /// Returns a known tree for `rows`, or else opens a subproblem for them.
    #[inline(always)]
    fn ask(&mut self, rows: R, budget: Budget, scan: impl Scan) -> Option<Fit<R>> {
        if let Some((class, right)) = self.sample.pure(&rows) {
            return Some(Fit { plan: Plan::Leaf(*class), right: right.clone() });
        } else if let Some(fit) = self.fits.find(&rows, budget) {
            return Some(fit);
        }
        match self.frames.get_mut(self.height) {
            Some(frame) => (frame.rows, frame.budget, frame.low) = (rows, budget, None),
            None => self.frames.push(Frame::new(rows, budget)),
        }
        self.fill(self.height, scan);

        self.nodes += 1;

        if self.nodes.is_multiple_of(AUDIT) {
            for list in self.frames[self.height].lists() {
                list.cores().iter().for_each(|&core| self.cores.idle[core as usize] += 1);
            }
        }
        self.height += 1;
        None
    }

    /// Gives the frame at `level` the cores inside it.
    #[inline(always)]
    fn fill(&mut self, level: usize, scan: impl Scan) {
        let (parents, frames) = self.frames.split_at_mut(level);
        frames[0].open(&self.sample);
        let scans = match parents.last() {
            Some(parent) => frames[0].inherit(parent, &self.cores, &mut self.scratch, scan),
            None => 4 * self.cores.all.len(),
        };
        frames[0].catch_up(&self.cores);
        self.work += (NODE_WORK * self.sample.blocks() + 3 * scans) as u64;
    }

    /// Closes the last subproblem with a core, and returns the core's name.
    #[inline(always)]
    fn learn(&mut self, seat: Option<&Seat<R>>, scan: impl Scan) -> u64 {
        self.height -= 1;
        let (frame, parts) = (&self.frames[self.height], &mut self.explainer);
        // Listing all the parts now and then shows which cores are of use.
        let all_parts = self.log.is_some() || self.nodes.is_multiple_of(AUDIT);
        let rows = parts.explain(&Scene { frame, cores: &self.cores, sample: &self.sample, scan }, all_parts);
        parts.cores.iter().for_each(|&part| self.cores.note_use(part));
        let name = self.log.map_or(0, |log| {
            let pairs = parts.pairs.iter().map(|pair| pair.map(|row| self.sample.rows[row]));
            log.union(frame.budget, parts.cores.iter().map(|&part| self.cores.all[part].name), pairs)
        });
        let core = Core { rows, budget: frame.budget, name };
        if let Some(seat) = seat {
            seat.share(&core);
        }
        self.cores.push(core, &self.sample);
        name
    }

    /// Forgets cores that are often scanned and seldom used, and more if memory is short.
    #[inline(always)]
    fn forget(&mut self, scan: impl Scan) {
        let frame_bytes = |frames: &[Frame<R>]| frames.iter().map(Frame::bytes).sum::<usize>();
        if frame_bytes(&self.frames) > self.memory / 2 {
            self.frames.truncate(self.height);
        }
        let spare = self.memory.saturating_sub(frame_bytes(&self.frames)).max(self.memory / 4);
        let room = spare / Cores::bytes_each(&self.sample);
        let mut keep = self.cores.worth_keeping(room - room / 8);
        for frame in &mut self.frames[..self.height] {
            frame.catch_up(&self.cores);
            frame.protect(&self.cores, &mut keep);
        }
        self.cores.retain(&keep);
        for level in 0..self.height {
            self.fill(level, scan);
        }
        let count = self.cores.all.len();
        self.crowded = count + (count / 8).max(500).min(room / 8).max(16);
    }
}

/// The arguments of [`Solver::solve`].
struct Spell<'s, 'a, 'p, R: Rows> {
    solver: &'s mut Solver<'a, R>,
    budget: Budget,
    until: u64,
    seat: Option<&'s Seat<'p, R>>,
}

impl<R: Rows> Job for Spell<'_, '_, '_, R> {
    type Output = Option<Answer>;

    #[inline(always)]
    fn run(self, scan: impl Scan) -> Option<Answer> {
        let Self { solver, budget, until, seat } = self;
        solver.read_mail();
        let mut asked = None;
        if solver.height == 0 || solver.frames[0].budget != budget {
            solver.height = 0;
            asked = Some((solver.sample.all.clone(), budget));
        }
        // The tree for the side last asked about, if it has one.
        let mut found = None;
        loop {
            if let Some((rows, budget)) = asked.take() {
                found = solver.ask(rows, budget, scan);
            }
            let Some(level) = solver.height.checked_sub(1) else {
                return found.map(|fit| Answer::Tree(fit.plan));
            };
            if solver.cores.all.len() >= solver.crowded {
                solver.forget(scan);
            }
            let (frame, sample) = (&mut solver.frames[level], &solver.sample);
            frame.catch_up(&solver.cores);
            let root = frame.root;
            match (found.take(), frame.low.take()) {
                (Some(high), Some(low)) => {
                    let under = sample.under(&sample.all, root.lane, root.limit);
                    let fit = Fit {
                        plan: Plan::split(sample.literal(root.lane, root.limit), low.plan, high.plan),
                        right: low.right.and(&under).or(&high.right.minus(&under)),
                    };
                    solver.fits.insert(fit.clone(), frame.budget);
                    (found, solver.height) = (Some(fit), level);
                }
                (Some(low), None) => {
                    frame.low = Some(low);
                    let rest = frame.rows.minus(&sample.under(&frame.rows, root.lane, root.limit));
                    asked = Some((rest, frame.side(frame.total - root.size)));
                }
                (None, _) if solver.work >= until => return None,
                (None, _) => {
                    let claims = seat.and_then(|seat| seat.claims(level, &frame.rows, frame.budget));
                    let taken = |size, lane| claims.as_ref().is_some_and(|claims| claims.taken(size, lane));
                    if let Some(root) = frame.next_root(sample, taken) {
                        if let Some(claims) = claims {
                            claims.take(root.size, root.lane);
                        }
                        frame.root = root;
                        asked =
                            Some((sample.under(&frame.rows, root.lane, root.limit), frame.side(root.size)));
                    } else {
                        let name = solver.learn(seat, scan);
                        if level == 0 {
                            return Some(Answer::Core(name));
                        }
                    }
                }
            }
        }
    }
}
