//! Checks DRAT proofs backwards and core first (Heule, Hunt and Wetzler, 2013).
//!
//! A forward pass trusts the lemmas until unit propagation meets a conflict. A backward pass then checks
//! those that the conflict needs. A literal that propagation has fixed stays fixed, as if it were a
//! unit lemma: so deleting a unit clause, or the reason for a fixed literal, has no effect.

mod backward;
mod forward;
mod propagator;

use std::borrow::Cow;

use self::backward::Candidates;
use super::{Reader, Tally};
use crate::model::{Cnf, Control, Result};

/// Lemmas that make another thread worth its start.
const LEMMAS_A_THREAD: u64 = if cfg!(test) { 2 } else { 2000 };
/// Each thread replays every step, so more than this gain little.
const MOST_THREADS: usize = 8;

pub(super) fn check(cnf: &Cnf, mut reader: Reader, control: &Control) -> Result<Tally> {
    let (history, propagator) = forward::run(cnf, &mut reader, control)?;
    let affordable = control.memory_limit().saturating_sub(history.bytes()) / (2 * propagator.bytes()).max(1);
    let threads =
        control.threads().min(affordable).min((history.lemmas / LEMMAS_A_THREAD) as usize).min(MOST_THREADS);
    // One thread may yet need a clause that another takes to be outside the core, so threads test RAT
    // against all clauses. If they reject, one thread alone has the last word.
    let mut verdict = None;
    if threads > 1 {
        verdict =
            backward::run(&history, vec![Cow::Borrowed(&propagator); threads], Candidates::All, control)?
                .ok();
    }
    let verdict = match verdict {
        Some(tally) => Ok(tally),
        None => backward::run(&history, vec![Cow::Owned(propagator)], Candidates::Core, control)?,
    };
    verdict.map(|tally| Tally { lemmas: history.lemmas, ..tally }).map_err(|lemma| {
        let reason = match history.clause(lemma) {
            [] => "unit propagation does not reach the empty clause",
            _ => "the clause follows neither by unit propagation nor by RAT",
        };
        reader.rejection(history.place(lemma), reason)
    })
}
