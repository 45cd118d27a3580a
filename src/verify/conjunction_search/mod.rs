//! Checks the branch trees that bound the value of every conjunction.
//!
//! `docs/conjunction-search.md` gives the format, and why each kind of leaf is sound.

mod branches;
mod claim;
mod conflicts;
mod format;
mod replay;
#[cfg(test)]
mod tests;
mod view;

use std::{
    io::{BufReader, Read},
    sync::{Arc, Mutex, mpsc},
    thread,
};

use self::{
    branches::Branches,
    claim::Claim,
    format::{Decision, Record},
    replay::Replay,
};
use crate::model::{Control, Error, Result, Table, Tolerance};

struct Part {
    /// The decisions that lead to it.
    path: Vec<Decision>,
    steps: Vec<u8>,
}

/// Steps that are checked before any thread is started.
const BYTES_ALONE: usize = 4096;

/// Accepts only if `proof` shows that no conjunction on `table` has a value above `bound`.
pub fn check(
    table: &Table,
    tolerance: Tolerance,
    bound: u64,
    proof: impl Read,
    control: &Control,
) -> Result<()> {
    let claim = Claim::new(table, tolerance, bound, control);
    let mut replay = Replay::new(&claim);
    let branches = check_parts(&claim, &mut replay, BufReader::new(proof))?;
    'trees: for (open, _) in
        branches.open().iter().zip(&branches.floors).filter(|&(_, &floor)| floor <= bound)
    {
        for &branch in open {
            replay.go_to(&branches.path_of(branch))?;
            if !replay.light() {
                continue 'trees;
            }
        }
        return Ok(());
    }
    Err(Error::rejected(format!("no tree of the proof is complete for the bound {bound}")))
}

/// Reads all records, and checks every part of the trees whose floor is at most the bound.
fn check_parts(claim: &Claim, replay: &mut Replay, mut proof: impl Read) -> Result<Branches> {
    format::header(&mut proof)?;
    let (mut branches, mut read) = (Branches::default(), 0);
    thread::scope(|scope| {
        let (sender, receiver) = mpsc::sync_channel::<Part>(64);
        let (mut receiver, mut workers) = (Some(Arc::new(Mutex::new(receiver))), Vec::new());
        loop {
            claim.control.proceed()?;
            let (branch, steps) = match format::record(&mut proof)? {
                Record::End => break,
                Record::Tree { floor } => {
                    branches.plant(floor);
                    continue;
                }
                Record::Part { branch, steps } => (branch, steps),
            };
            let (floor, path) = branches.expand(branch, &steps)?;
            if floor > claim.bound {
                continue;
            }
            read += steps.len();
            if let Some(receiver) = receiver.take_if(|_| read > BYTES_ALONE && claim.control.threads() > 1) {
                for receiver in vec![receiver; claim.control.threads()] {
                    workers
                        .extend(thread::Builder::new().spawn_scoped(scope, move || work(claim, &receiver)));
                }
            }
            if workers.is_empty() {
                check_part(replay, &Part { path, steps })?;
            } else if sender.send(Part { path, steps }).is_err() {
                // All workers have failed, and one is about to say why.
                break;
            }
        }
        drop(sender);
        workers.into_iter().try_for_each(|worker| worker.join().expect("no worker panics"))
    })?;
    Ok(branches)
}

fn work(claim: &Claim, parts: &Mutex<mpsc::Receiver<Part>>) -> Result<()> {
    let mut replay = Replay::new(claim);
    std::iter::from_fn(|| parts.lock().ok()?.recv().ok()).try_for_each(|part| check_part(&mut replay, &part))
}

#[multiversion::multiversion(targets(
    "x86_64+avx512vpopcntdq+avx512vl+avx512bw+avx512dq+bmi1+bmi2+popcnt",
    "x86_64+avx2+bmi1+bmi2+popcnt",
    "x86_64+popcnt"
))]
fn check_part(replay: &mut Replay<'_>, part: &Part) -> Result<()> {
    replay.go_to(&part.path)?;
    format::walk(&part.steps, replay)
}
