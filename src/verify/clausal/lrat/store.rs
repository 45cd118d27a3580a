//! The live clauses of an LRAT proof, by number. Memory follows them, not the numbers.

use super::index::{Index, Span};
use crate::model::{Error, Lit, Result};

#[derive(Clone, Default)]
pub(super) struct Store {
    spans: Index,
    literals: Vec<Lit>,
    dead_literals: usize,
    /// For each literal, at least the live clauses that hold it. Empty until a RAT step asks.
    occurrences: Vec<Vec<i64>>,
}

impl Store {
    #[inline]
    pub fn find(&self, id: i64) -> Option<Span> {
        self.spans.get(id)
    }

    #[inline]
    pub fn clause(&self, span: Span) -> &[Lit] {
        &self.literals[span.range()]
    }

    pub fn bytes(&self) -> usize {
        let each = if self.occurrences.is_empty() { 4 } else { 12 };
        each * self.literals.capacity() + self.spans.bytes() + 24 * self.occurrences.len()
    }

    pub fn add(&mut self, id: i64, clause: &[Lit]) -> Result<()> {
        if self.dead_literals > (self.literals.len() + self.spans.slots()) / 2 {
            self.collect();
        }
        let end = u32::try_from(self.literals.len() + clause.len())
            .map_err(|_| Error::TooLarge("the proof's live clauses hold more than 2^32 literals".into()))?;
        self.spans.insert(id, Span { start: self.literals.len() as u32, end });
        self.literals.extend_from_slice(clause);
        if !self.occurrences.is_empty() {
            note(&mut self.occurrences, id, clause);
        }
        Ok(())
    }

    pub fn delete(&mut self, id: i64) {
        self.dead_literals += self.spans.remove(id).map_or(0, |span| span.range().len());
    }

    /// The live clauses that hold `lit`, in order of number.
    pub fn holding(&mut self, lit: Lit) -> Vec<(i64, Span)> {
        if self.occurrences.is_empty() {
            self.occurrences.push(Vec::new());
            for (id, span) in self.spans.iter_mut() {
                note(&mut self.occurrences, id, &self.literals[span.range()]);
            }
        }
        let listed = self.occurrences.get(lit.lidx()).into_iter().flatten();
        let mut found: Vec<_> = listed.filter_map(|&id| Some((id, self.find(id)?))).collect();
        // A number may have been deleted and used again.
        found.retain(|&(_, span)| self.clause(span).contains(&lit));
        found.sort_unstable_by_key(|&(id, _)| id);
        found
    }

    fn collect(&mut self) {
        let mut kept = Vec::with_capacity(2 * (self.literals.len() - self.dead_literals));
        for (_, span) in self.spans.iter_mut() {
            let start = kept.len() as u32;
            kept.extend_from_slice(&self.literals[span.range()]);
            *span = Span { start, end: kept.len() as u32 };
        }
        (self.literals, self.dead_literals, self.occurrences) = (kept, 0, Vec::new());
    }
}

fn note(occurrences: &mut Vec<Vec<i64>>, id: i64, clause: &[Lit]) {
    for lit in clause {
        if lit.lidx() >= occurrences.len() {
            occurrences.resize(lit.lidx() + 1, Vec::new());
        }
        occurrences[lit.lidx()].push(id);
    }
}
