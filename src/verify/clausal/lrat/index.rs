//! A map from clause numbers, which mostly count up but may be any, in memory that follows its entries.

use std::ops::Range;

use rustc_hash::FxHashMap;

/// Free slots that are always affordable, and more for each entry.
const SPARE_SLOTS: usize = if cfg!(test) { 4 } else { 1 << 18 };
const SLOTS_AN_ENTRY: usize = if cfg!(test) { 1 } else { 16 };
/// The widest gap between two numbers that is filled with free slots.
const WIDEST_GAP: usize = 1024;

/// Where a clause lies in its store.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

const FREE: Span = Span { start: 1, end: 0 };

/// Numbers from `first` on index an array. When that grows too sparse, its entries move to a hash table.
#[derive(Clone, Default)]
pub(super) struct Index {
    first: i64,
    recent: Vec<Span>,
    older: FxHashMap<i64, Span>,
    entries: usize,
}

impl Index {
    /// The slot for `id`, which is past the array if there is none.
    #[inline]
    fn slot(&self, id: i64) -> usize {
        usize::try_from(id.wrapping_sub(self.first)).unwrap_or(usize::MAX)
    }

    #[inline]
    pub fn get(&self, id: i64) -> Option<Span> {
        match self.recent.get(self.slot(id)) {
            Some(&span) => (span != FREE).then_some(span),
            None => self.older.get(&id).copied(),
        }
    }

    /// Adds a positive `id`.
    pub fn insert(&mut self, id: i64, span: Span) {
        self.entries += 1;
        let slot = self.slot(id);
        if id < self.first {
            self.older.insert(id, span);
        } else if slot < self.recent.len() {
            self.recent[slot] = span;
        } else {
            if slot > (self.recent.len() + WIDEST_GAP).min(SLOTS_AN_ENTRY * self.entries + SPARE_SLOTS) {
                let numbered = (self.first..=i64::MAX).zip(self.recent.drain(..));
                self.older.extend(numbered.filter(|&(_, span)| span != FREE));
                self.first = id;
            }
            self.recent.resize(self.slot(id), FREE);
            self.recent.push(span);
        }
    }

    pub fn remove(&mut self, id: i64) -> Option<Span> {
        let slot = self.slot(id);
        let span = match self.recent.get_mut(slot) {
            Some(span) => Some(std::mem::replace(span, FREE)).filter(|&span| span != FREE),
            None => self.older.remove(&id),
        };
        span.inspect(|_| self.entries -= 1)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = (i64, &mut Span)> {
        let recent = (self.first..=i64::MAX).zip(&mut self.recent).filter(|(_, span)| **span != FREE);
        self.older.iter_mut().map(|(&id, span)| (id, span)).chain(recent)
    }

    /// The slots that a pass over the entries looks at.
    pub fn slots(&self) -> usize {
        self.recent.len() + self.older.capacity()
    }

    pub fn bytes(&self) -> usize {
        8 * self.recent.capacity() + 20 * self.older.capacity()
    }
}
