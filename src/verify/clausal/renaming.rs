//! Dense numbers for variables, so that tables grow with the input and not with its largest index.

use rustc_hash::FxHashMap;

use crate::model::{Cnf, Lit};

/// A one-to-one renaming. Variables below the formula's size, which are nearly always all, keep their number.
#[derive(Clone)]
pub(super) struct Renaming {
    kept: u32,
    others: FxHashMap<u32, u32>,
}

impl Renaming {
    pub fn new(cnf: &Cnf) -> Self {
        Self { kept: cnf.size().min(cnf.variables() as usize) as u32, others: FxHashMap::default() }
    }

    #[inline]
    pub fn rename(&mut self, lit: Lit) -> Lit {
        if lit.vidx32() < self.kept {
            return lit;
        }
        let next = self.kept + self.others.len() as u32;
        Lit::new(*self.others.entry(lit.vidx32()).or_insert(next), lit.is_neg())
    }

    pub fn rename_all(&mut self, lits: &mut [Lit]) {
        lits.iter_mut().for_each(|lit| *lit = self.rename(*lit));
    }

    /// A bound on [`Lit::lidx`] for everything renamed so far.
    pub fn literals(&self) -> usize {
        2 * (self.kept as usize + self.others.len())
    }
}
