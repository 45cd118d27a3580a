//! Raises a lower bound one leaf at a time, growing the sample whenever a tree fits it.

use std::{
    sync::{
        Mutex, MutexGuard,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
    thread,
};

use super::{
    bits::Rows,
    budget::{ANY, Budget},
    exchange::{Post, Seat},
    plan::Plan,
    pool::Pool,
    proof::Log,
    solver::{Answer, Solver},
};
use crate::model::{Control, Table};

/// What a ladder may use.
#[derive(Clone, Copy)]
pub struct Means<'a> {
    pub table: &'a Table,
    pub control: &'a Control,
    pub log: Option<&'a Log>,
    pub threads: usize,
    pub memory: usize,
}

/// The question being asked, and the answers so far.
pub struct Rung<'a> {
    pool: Pool<'a>,
    sample: Vec<usize>,
    depth: u32,
    /// The leaves being tried, and the most worth trying.
    leaves: u32,
    pub most: u32,
    /// The most leaves shown to be too few, and the name of the core that shows it.
    pub refuted: Option<(u32, u64)>,
    /// A tree for the whole pool, with no more leaves than were being tried.
    pub tree: Option<Plan>,
}

impl Rung<'_> {
    pub fn finished(&self) -> bool {
        self.tree.is_some() || self.refuted.map_or(0, |refuted| refuted.0) >= self.most
    }

    fn record(&mut self, answer: Answer) {
        match answer {
            Answer::Tree(plan) => match self.pool.counterexample(&plan) {
                Some(row) => self.sample.push(row),
                None => self.tree = Some(plan),
            },
            Answer::Core(name) => {
                let leaves = Budget::new(self.leaves, self.depth).defeats(self.depth);
                self.refuted = Some((leaves, name));
                // No tree needs more leaves than rows, so only the depth can be at fault.
                self.leaves = if leaves as usize > self.sample.len() { ANY } else { leaves + 1 };
            }
        }
    }
}

pub struct Ladder<'a> {
    pub rung: Rung<'a>,
    crew: Box<dyn Climb<'a> + 'a>,
}

impl<'a> Ladder<'a> {
    /// A ladder for trees on `rows` that tries from `leaves` to `most` leaves. From [`ANY`], it finds any tree.
    pub fn new(means: Means<'a>, rows: Vec<usize>, leaves: u32, most: u32, depth: u32) -> Self {
        let (mut pool, labels) = (Pool::new(means.table, rows), means.table.labels());
        let leaf = |row: usize| Plan::Leaf(labels[row]);
        let (mut sample, mut refuted, mut tree) = (Vec::new(), None, None);
        if let Some(first) = pool.counterexample(&leaf(pool.rows[0])) {
            let second = pool.counterexample(&leaf(first)).expect("the first row differs");
            let name = means.log.map_or(0, |log| log.pair([first, second]));
            (sample, refuted) = (vec![first, second], Some((Budget::new(1, ANY).defeats(depth), name)));
            sample.extend(pool.head_start().filter(|&row| row != first && row != second));
        } else if most > 0 {
            tree = Some(leaf(pool.rows[0]));
        }
        let rung = Rung { pool, sample, depth, leaves: leaves.max(2), most, refuted, tree };
        Self { rung, crew: Box::new(Crew::<[u64; 1]>::new(means, 1)) }
    }

    /// Does about `work` on each thread, unless it finishes or is stopped first, and returns the work done
    /// on this one. That starts with `errand`, which may lower the most leaves worth trying.
    pub fn climb(&mut self, work: u64, errand: &mut dyn FnMut() -> u32) -> u64 {
        let mut done = self.crew.climb(&mut self.rung, work, errand);
        while self.rung.sample.len() > self.crew.capacity() {
            self.crew = self.crew.widen();
            done += self.crew.climb(&mut self.rung, work.saturating_sub(done), &mut || ANY);
        }
        done
    }
}

/// A [`Crew`] of any width.
trait Climb<'a> {
    fn capacity(&self) -> usize;
    fn widen(&self) -> Box<dyn Climb<'a> + 'a>;
    fn climb(&mut self, rung: &mut Rung<'a>, work: u64, errand: &mut dyn FnMut() -> u32) -> u64;
}

/// A solver for each thread.
struct Crew<'a, R: Rows> {
    means: Means<'a>,
    words: usize,
    solvers: Vec<Solver<'a, R>>,
}

/// A turn gets a thread for each so much work, which keeps the cost of starting them small.
const WORK_PER_THREAD: u64 = 250_000;

impl<'a, R: Rows + 'a> Crew<'a, R> {
    fn new(means: Means<'a>, words: usize) -> Self {
        Self { means, words, solvers: vec![Self::recruit(means, words)] }
    }

    fn recruit(means: Means<'a>, words: usize) -> Solver<'a, R> {
        Solver::new(means.table, words, means.memory / means.threads, means.log)
    }

    fn widened<Wide: Rows + 'a>(&self) -> Box<dyn Climb<'a> + 'a> {
        let mut crew = Crew::<Wide>::new(self.means, 2 * self.words);
        crew.solvers[0].copy(&self.solvers[0]);
        Box::new(crew)
    }
}

impl<'a, R: Rows + 'a> Climb<'a> for Crew<'a, R> {
    fn capacity(&self) -> usize {
        64 * self.words
    }

    fn widen(&self) -> Box<dyn Climb<'a> + 'a> {
        match self.words {
            1 => self.widened::<[u64; 2]>(),
            2 => self.widened::<[u64; 4]>(),
            _ => self.widened::<Box<[u64]>>(),
        }
    }

    fn climb(&mut self, rung: &mut Rung<'a>, work: u64, errand: &mut dyn FnMut() -> u32) -> u64 {
        let threads = self.means.threads.min((work / WORK_PER_THREAD) as usize);
        while self.solvers.len() < threads {
            let mut solver = Self::recruit(self.means, self.words);
            solver.copy(&self.solvers[0]);
            self.solvers.push(solver);
        }
        let count = if self.solvers.len() == 1 { 0 } else { self.solvers.len() };
        let posts: Vec<Post<R>> = (0..count).map(|_| Post::default()).collect();
        let turn = Turn {
            control: self.means.control,
            capacity: self.capacity(),
            rung: Mutex::new(rung),
            question: AtomicU64::new(0),
        };
        let (first, helpers) = self.solvers.split_first_mut().expect("a crew has a solver");
        let done = thread::scope(|scope| {
            for (solver, me) in helpers.iter_mut().zip(1..) {
                let (turn, posts) = (&turn, &posts);
                // If the system has no thread to give, the others do the work.
                _ = thread::Builder::new()
                    .spawn_scoped(scope, move || turn.work(solver, u64::MAX, Some(Seat::new(posts, me))));
            }
            let _end = EndOfTurn(&turn.question);
            let most = errand();
            let mut rung = turn.rung();
            rung.most = rung.most.min(most);
            drop(rung);
            turn.work(first, work, (count > 0).then(|| Seat::new(&posts, 0)))
        });
        for (solver, post) in self.solvers.iter_mut().zip(posts) {
            solver.mail.append(&mut post.inbox());
        }
        done
    }
}

/// One spell of work by a crew.
struct Turn<'t, 'a> {
    control: &'t Control,
    capacity: usize,
    rung: Mutex<&'t mut Rung<'a>>,
    /// Goes up with each answer, so that threads still on that question can leave it.
    question: AtomicU64,
}

/// Work between two looks at the clock, and between two trades with other threads.
const LOOK_WORK: u64 = 500_000;
const TRADE_WORK: u64 = 20_000;
/// Added to the question's number when the turn is over.
const OVER: u64 = 1 << 62;

/// Calls the other threads back, also on a panic.
struct EndOfTurn<'t>(&'t AtomicU64);

impl Drop for EndOfTurn<'_> {
    fn drop(&mut self) {
        self.0.fetch_add(OVER, Relaxed);
    }
}

impl<'t, 'a> Turn<'t, 'a> {
    fn rung(&self) -> MutexGuard<'_, &'t mut Rung<'a>> {
        self.rung.lock().expect("no thread panics while recording")
    }

    /// One thread's share. Returns the work that it did.
    fn work<R: Rows>(&self, solver: &mut Solver<'a, R>, work: u64, seat: Option<Seat<R>>) -> u64 {
        let (start, until) = (solver.work, solver.work.saturating_add(work));
        let stride = if seat.is_some() { TRADE_WORK } else { LOOK_WORK };
        loop {
            let rung = self.rung();
            let question = self.question.load(Relaxed);
            if question >= OVER
                || rung.finished()
                || rung.sample.len() > self.capacity
                || solver.work >= until
            {
                break;
            }
            let (budget, rows) =
                (Budget::new(rung.leaves, rung.depth), rung.sample[solver.sample.rows.len()..].to_vec());
            drop(rung);
            if !solver.add_rows(&rows, self.control) {
                break;
            }
            while solver.work < until && self.question.load(Relaxed) == question {
                if self.control.stopped() {
                    return solver.work - start;
                }
                let answer = solver.solve(budget, until.min(solver.work + stride), seat.as_ref());
                if let Some(seat) = &seat {
                    seat.trade(&mut solver.mail);
                }
                if let Some(answer) = answer {
                    let mut rung = self.rung();
                    if self.question.load(Relaxed) % OVER == question {
                        rung.record(answer);
                        solver.work += std::mem::take(&mut rung.pool.work);
                        self.question.fetch_add(1, Relaxed);
                    }
                    break;
                }
            }
        }
        solver.work - start
    }
}
