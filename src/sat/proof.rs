//! The optimiser's VeriPB log. With no file behind it, every step is free and every id is a dummy.

use std::{
    fs::File,
    io::{self, BufWriter, Write},
    path::Path,
};

use pigeons::{Axiom, Conclusion, ConstraintId, ConstraintLike, OperationSequence, OutputGuarantee, VarLike};

use super::backend::{ClauseLog, Shared, Unfailing};
use crate::model::{Control, Error, Lit, Result, Var};

pub(super) type Id = pigeons::AbsConstraintId;
pub(super) type Writer = pigeons::Proof<BufWriter<Unfailing<File>>>;
/// A cutting-planes expression.
pub(super) type Sum = OperationSequence<Var>;

/// The two halves of `lit ⇔ Σ terms >= degree`.
#[derive(Clone, Copy, Default)]
pub(super) struct Definition {
    /// If the literal is true, the sum is reached.
    pub only_if: Id,
    /// If the sum is reached, the literal is true.
    pub when: Id,
}

#[derive(Default)]
pub(super) struct Proof {
    pub writer: Option<Writer>,
    error: Shared<Option<io::Error>>,
    forgotten: Vec<ConstraintId>,
}

struct AtLeast<I>(I, u64);

impl<I: Iterator<Item = (Lit, u64)> + Clone> ConstraintLike<Var> for AtLeast<I> {
    fn rhs(&self) -> isize {
        self.1 as isize
    }

    fn sum_iter(&self) -> impl Iterator<Item = (isize, Axiom<Var>)> {
        self.0.clone().map(|(lit, weight)| (weight as isize, lit.into()))
    }
}

impl Proof {
    /// Starts a proof about a formula of `constraints` constraints. A failed write cancels `run`.
    pub(super) fn create(path: &Path, constraints: usize, run: &Control) -> Result<Self> {
        let (out, error) = Unfailing::new(File::create(path).map_err(Error::io(path))?, run);
        let writer = pigeons::Proof::new(BufWriter::with_capacity(1 << 16, out), constraints, false)?;
        Ok(Self { writer: Some(writer), error, forgotten: Vec::new() })
    }

    fn step<T: Default>(&mut self, write: impl FnOnce(&mut Writer) -> io::Result<T>) -> T {
        self.writer.as_mut().and_then(|writer| write(writer).ok()).unwrap_or_default()
    }

    /// A clause that follows by unit propagation on `hints`.
    pub(super) fn implied(&mut self, clause: &[Lit], hints: &[Id]) -> Id {
        self.derive(clause, &mut hints.iter().copied())
    }

    pub(super) fn compute(&mut self, sum: impl FnOnce() -> Sum) -> Id {
        self.step(|writer| writer.operations(&sum()))
    }

    /// Defines the fresh `lit` as `Σ terms >= degree`, for a degree from 1 to the terms' total.
    pub(super) fn define(
        &mut self,
        lit: Lit,
        terms: impl Iterator<Item = (Lit, u64)> + Clone,
        degree: u64,
    ) -> Definition {
        self.step(|writer| {
            let short = terms.clone().map(|term| term.1).sum::<u64>() - degree + 1;
            let set = |value: bool| [lit.var().substitute_fixed(value == lit.is_pos())];
            let only_if =
                writer.redundant(&AtLeast(terms.clone().chain([(!lit, degree)]), degree), set(false), [])?;
            let negated = terms.map(|(term, weight)| (!term, weight));
            let when = writer.redundant(&AtLeast(negated.chain([(lit, short)]), short), set(true), [])?;
            Ok(Definition { only_if, when })
        })
    }

    /// Ends the proof with the contradiction that propagation on `hints` gives.
    pub(super) fn conclude(&mut self, hints: &[Id]) -> io::Result<()> {
        let conclusion = Conclusion::<Var>::Unsat(Some(self.implied(&[], hints).into()));
        if let Some(writer) = self.writer.take() {
            writer.conclude(OutputGuarantee::None, &conclusion)?.flush()?;
        }
        self.error.take().map_or(Ok(()), Err)
    }
}

impl ClauseLog for Proof {
    type Id = Id;

    fn derive(&mut self, clause: &[Lit], hints: &mut dyn Iterator<Item = Id>) -> Id {
        let clause = AtLeast(clause.iter().map(|&lit| (lit, 1)), 1);
        self.step(|writer| writer.reverse_unit_prop(&clause, hints.map(ConstraintId::from)))
    }

    fn forget(&mut self, id: Id) {
        self.forgotten.push(id.into());
        if self.forgotten.len() == 256 {
            let ids = std::mem::take(&mut self.forgotten);
            self.step(|writer| writer.delete_derived_ids(ids));
        }
    }
}
