//! The rows, literals and clauses of a node, as short lists with their own numbering.

use crate::search::conjunction::literals::LiteralId;

/// Lists of numbers, stored end to end.
#[derive(Default)]
pub struct Lists {
    items: Vec<u32>,
    ends: Vec<usize>,
}

impl Lists {
    pub fn push(&mut self, list: impl Iterator<Item = u32>) {
        self.items.extend(list);
        self.ends.push(self.items.len());
    }

    pub fn count(&self) -> usize {
        self.ends.len()
    }

    #[inline(always)]
    pub fn get(&self, at: usize) -> impl ExactSizeIterator<Item = usize> {
        let start = if at == 0 { 0 } else { self.ends[at - 1] };
        self.items[start..self.ends[at]].iter().map(|&item| item as usize)
    }

    /// For each number below `count`, the lists that hold it.
    pub fn transposed(&self, count: usize) -> Self {
        let mut ends = vec![0; count];
        self.items.iter().for_each(|&item| ends[item as usize] += 1);
        // Each entry starts as the list's start, and has become its end once the list is filled.
        ends.iter_mut().fold(0, |start, entry| start + std::mem::replace(entry, start));
        let mut items = vec![0; self.items.len()];
        for list in 0..self.count() {
            for item in self.get(list) {
                items[ends[item]] = list as u32;
                ends[item] += 1;
            }
        }
        Self { items, ends }
    }

    /// The lists at `kept`, with each item replaced by its entry in `numbers`, or dropped if it has none.
    pub fn renumbered(&self, kept: &[usize], numbers: &[Option<u32>]) -> Self {
        let mut lists = Self::default();
        lists.items.reserve(self.items.len());
        kept.iter().for_each(|&at| lists.push(self.get(at).filter_map(|item| numbers[item])));
        lists
    }
}

/// For each number below `count`, its position in `kept`.
pub fn positions(kept: &[usize], count: usize) -> Vec<Option<u32>> {
    let mut positions = vec![None; count];
    (0..).zip(kept).for_each(|(position, &number)| positions[number] = Some(position));
    positions
}

/// A node with no errors allowed.
#[derive(Default)]
pub struct Layout {
    /// The live rows of class 1, in the order in which they are coloured.
    pub positives: Vec<u32>,
    pub negatives: Vec<u32>,
    /// The open literals.
    pub literals: Vec<LiteralId>,
    /// For each literal, the positions in `positives` that it excludes.
    pub excluded: Lists,
    /// For each of `negatives`, the positions in `literals` that exclude it.
    pub clauses: Lists,
}

impl Layout {
    /// The layout with only the entries at these positions, in their order.
    pub fn select(&self, positives: &[usize], negatives: &[usize], literals: &[usize]) -> Self {
        Self {
            positives: positives.iter().map(|&at| self.positives[at]).collect(),
            negatives: negatives.iter().map(|&at| self.negatives[at]).collect(),
            literals: literals.iter().map(|&at| self.literals[at]).collect(),
            excluded: self.excluded.renumbered(literals, &positions(positives, self.positives.len())),
            clauses: self.clauses.renumbered(negatives, &positions(literals, self.literals.len())),
        }
    }
}
