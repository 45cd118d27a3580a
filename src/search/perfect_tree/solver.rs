//! Decides whether the sample has a tree within a budget, learning a core from each failure.

use super::{
    bits::Rows,
    budget::Budget,
    cores::{Core, Cores},
    explain::Parts,
    fits::{Fit, Fits, Plan},
    frame::Frame,
    proof::Log,
    sample::Sample,
};
use crate::model::{Control, Table};

pub enum Answer {
    Tree(Plan),
    /// The name of a core in the proof.
    Core(u64),
    Paused,
}

pub struct Solver<'a, R: Rows> {
    table: &'a Table,
    log: Option<&'a Log>,
    pub sample: Sample<R>,
    pub cores: Cores<R>,
    fits: Fits<R>,
    frames: Vec<Frame<R>>,
    parts: Parts<R>,
    pub work: u64,
}

impl<'a, R: Rows> Solver<'a, R> {
    pub fn new(table: &'a Table, rows: &[usize], words: usize, log: Option<&'a Log>) -> Self {
        let sample = Sample::new(table, rows, words);
        let mut cores = Cores::new();
        cores.rerank(&sample);
        Self {
            table,
            log,
            parts: Parts::new(&sample.none),
            sample,
            cores,
            fits: Fits::new(),
            frames: Vec::new(),
            work: 0,
        }
    }

    /// Moves to a sample that extends the present one.
    pub fn resample(&mut self, rows: &[usize]) {
        let first = self.sample.rows.len();
        self.sample = Sample::new(self.table, rows, self.sample.none.as_ref().len());
        self.fits.extend(self.table, &self.sample, first);
        rerank(&mut self.cores, &self.sample);
    }

    pub fn solve(&mut self, budget: Budget, control: &Control) -> Answer {
        solve(self, budget, control)
    }

    #[inline(always)]
    fn known_fit(&self, rows: &R, budget: Budget) -> Option<Fit<R>> {
        let (class, right) = self.sample.class(rows.first().expect("each side has rows"));
        if rows.within(right) {
            return Some(Fit { plan: Plan::Leaf(*class), right: right.clone() });
        }
        self.fits.find(rows, budget)
    }

    #[inline(always)]
    fn learn(&mut self, level: usize) -> u64 {
        let frame = &self.frames[level];
        self.parts.explain(frame, &self.cores, &self.sample);
        let name = self.log.map_or(0, |log| {
            let pairs = self.parts.pairs.iter().map(|pair| pair.map(|row| self.sample.rows[row]));
            log.union(
                frame.budget,
                self.parts.cores.iter().map(|&core| self.cores.names[core as usize]),
                pairs,
            )
        });
        super::stat(1, 1);
        super::stat(5, self.parts.rows.count() as usize);
        super::stat(6, frame.rows.count() as usize);
        super::stat(7, self.parts.cores.len());
        super::stat(20 + frame.total.min(19), 1);
        self.cores.push(Core { rows: self.parts.rows.clone(), budget: frame.budget, name }, &self.sample);
        name
    }
}

#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512bw+avx512vl+avx512dq+avx512vpopcntdq+bmi1+bmi2+popcnt+lzcnt"
))]
fn rerank<R: Rows>(cores: &mut Cores<R>, sample: &Sample<R>) {
    cores.rerank(sample);
}

#[multiversion::multiversion(targets(
    "x86_64+avx512f+avx512bw+avx512vl+avx512dq+avx512vpopcntdq+bmi1+bmi2+popcnt+lzcnt"
))]
fn solve<R: Rows>(solver: &mut Solver<'_, R>, budget: Budget, control: &Control) -> Answer {
    let mut asked = Some((solver.sample.all.clone(), budget));
    let (mut height, mut found, mut next_look) = (0, None::<Fit<R>>, 0);
    loop {
        if let Some((rows, budget)) = asked.take() {
            found = solver.known_fit(&rows, budget);
            super::stat(8, 1);
            if found.is_none() {
                if solver.work >= next_look {
                    next_look = solver.work + 50_000;
                    if control.stopped() {
                        return Answer::Paused;
                    }
                }
                if solver.frames.len() == height {
                    solver.frames.push(Frame::new(&solver.sample.none));
                }
                let (parents, frames) = solver.frames.split_at_mut(height);
                frames[0].open(rows, budget, &solver.sample);
                super::stat(0, 1);
                super::stat(40 + frames[0].total.min(19), 1);
                let looked = match parents.last() {
                    Some(parent) => frames[0].inherit(parent, &solver.cores),
                    None => 0,
                };
                solver.work += ((100 + looked) * solver.sample.blocks) as u64;
                height += 1;
            }
        }
        if height == 0 {
            return Answer::Tree(found.expect("the first subproblem ended with a tree").plan);
        }
        let (frame, sample) = (&mut solver.frames[height - 1], &solver.sample);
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
                found = Some(fit);
                height -= 1;
            }
            (Some(low), None) => {
                frame.low = Some(low);
                let rest = frame.rows.minus(&sample.under(&frame.rows, root.lane, root.limit));
                asked = Some((rest, frame.side(frame.total - root.size)));
            }
            (None, _) => {
                if let Some(root) = frame.next_root(sample) {
                    frame.root = root;
                    asked = Some((sample.under(&frame.rows, root.lane, root.limit), frame.side(root.size)));
                } else {
                    height -= 1;
                    let name = solver.learn(height);
                    if height == 0 {
                        return Answer::Core(name);
                    }
                }
            }
        }
    }
}
