//! The two objectives, both put in terms of the weight of class 1 that is covered.

use crate::model::{Coverage, Tolerance};

/// A tolerance in which a share of zero has become a weight of zero.
#[derive(Clone, Copy)]
pub struct Goal(pub Tolerance);

impl Goal {
    pub fn new(tolerance: Tolerance) -> Self {
        Self(if matches!(tolerance, Tolerance::Share { allowed: 0, .. }) {
            Tolerance::NONE
        } else {
            tolerance
        })
    }

    /// Whether no error is allowed.
    pub fn exact(self) -> bool {
        self.0 == Tolerance::NONE
    }

    /// Whether covered rows of class 0 add to the value, so that excluding them is not free.
    pub fn counts_errors(self) -> bool {
        matches!(self.0, Tolerance::Share { .. })
    }

    /// The most weight of class 0 that may be covered along with `positive`.
    #[inline]
    pub fn budget(self, positive: u64) -> u64 {
        match self.0 {
            Tolerance::Weight(most) => most,
            Tolerance::Share { allowed, of } => (u128::from(positive) * u128::from(allowed))
                .checked_div((of - allowed).into())
                .map_or(u64::MAX, |most| most.try_into().unwrap_or(u64::MAX)),
        }
    }

    /// No part of rows with this coverage has a higher value.
    pub fn ceiling(self, Coverage { positive, negative }: Coverage) -> u64 {
        positive + if self.counts_errors() { negative.min(self.budget(positive)) } else { 0 }
    }

    /// The least weight of class 1 in a conjunction whose value is above `cutoff`.
    pub fn need(self, cutoff: u64) -> u64 {
        let value = cutoff.saturating_add(1);
        match self.0 {
            Tolerance::Weight(_) => value,
            Tolerance::Share { allowed, of } => {
                (u128::from(value) * u128::from(of - allowed)).div_ceil(of.into()) as u64
            }
        }
    }
}
