//! Rows of class 1 that cannot be covered together when no error is allowed.
//!
//! A *clause* lists the literals that may still exclude one row of class 0, so the conjunction has one
//! of them. Two rows *conflict* if each literal of a clause is false on one of them.

use std::{array::from_fn, rc::Rc};

use itertools::Itertools;

use super::{
    claim::Claim,
    format::Decision,
    view::{Block, and, blocks, count, holds},
};
use crate::model::Result;

/// The most rows whose conflicts are tracked.
pub const MOST_ROWS: usize = 4096;
/// Longer clauses give no conflicts.
const LONGEST: usize = 4;

struct Literal {
    /// The rows on which it is false, as a list and as a set.
    rows: Vec<usize>,
    set: Vec<Block>,
    clauses: Vec<usize>,
}

/// What stays the same until the rows are sorted again. Rows and literals are positions in its lists.
struct Layout {
    rows: Vec<usize>,
    weights: Vec<u64>,
    /// The number of each literal, in increasing order.
    numbers: Vec<usize>,
    literals: Vec<Literal>,
    clauses: Vec<Vec<usize>>,
}

#[derive(Clone)]
pub struct Conflicts {
    layout: Rc<Layout>,
    /// For each literal, whether it was taken or banned.
    taken: Vec<Option<bool>>,
    /// Banned literals whose clauses have not been looked at again.
    pending: Vec<usize>,
    /// The rows that no taken literal excludes, and that do not conflict with themselves.
    live: Vec<Block>,
    /// For each row, the set of those that it conflicts with.
    matrix: Rc<Vec<Block>>,
}

impl Conflicts {
    /// `excluded` gives, for each of `numbers`, the positions in `rows` on which that literal is false.
    /// Clauses hold positions in `numbers`.
    #[inline(always)]
    pub fn new(
        claim: &Claim,
        rows: Vec<usize>,
        numbers: Vec<usize>,
        excluded: Vec<Vec<usize>>,
        clauses: Vec<Vec<usize>>,
    ) -> Result<Self> {
        let live = blocks(&rows, |_| true).collect_vec();
        let literal = |rows: Vec<usize>| {
            let mut set = vec![[0; 8]; live.len()];
            rows.iter().for_each(|row| set.as_flattened_mut()[row / 64] |= 1 << (row % 64));
            Literal { rows, set, clauses: Vec::new() }
        };
        let mut literals = excluded.into_iter().map(literal).collect_vec();
        for (at, clause) in clauses.iter().enumerate() {
            clause.iter().for_each(|&literal| literals[literal].clauses.push(at));
        }
        let weights = rows.iter().map(|&row| claim.table.weights()[row]).collect();
        let (matrix, taken) = (Rc::new(vec![[0; 8]; rows.len() * live.len()]), vec![None; numbers.len()]);
        let layout = Rc::new(Layout { rows, weights, numbers, literals, clauses });
        let mut conflicts = Self { layout: layout.clone(), taken, pending: Vec::new(), live, matrix };
        for clauses in layout.clauses.chunks(256) {
            claim.control.proceed()?;
            for clause in clauses {
                conflicts.add(clause);
            }
        }
        Ok(conflicts)
    }

    #[inline(always)]
    pub fn decide(&mut self, Decision { literal, taken }: Decision) {
        // To ignore a decision only weakens the bound.
        let Some(literal) =
            self.layout.numbers.binary_search(&literal).ok().filter(|&at| self.taken[at].is_none())
        else {
            return;
        };
        self.taken[literal] = Some(taken);
        if taken {
            for (live, gone) in self.live.iter_mut().zip(&self.layout.literals[literal].set) {
                *live = from_fn(|word| live[word] & !gone[word]);
            }
        } else {
            self.pending.push(literal);
        }
    }

    /// Adds the conflicts of the clauses that bans have shortened.
    #[inline(always)]
    pub fn update(&mut self) {
        while let Some(literal) = self.pending.pop() {
            let layout = self.layout.clone();
            for &clause in &layout.literals[literal].clauses {
                self.add(&layout.clauses[clause]);
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, clause: &[usize]) {
        let (mut open, mut size) = ([0; LONGEST], 0);
        for &literal in clause {
            match self.taken[literal] {
                Some(false) => {}
                None if size < LONGEST => (open[size], size) = (literal, size + 1),
                _ => return,
            }
        }
        let (literals, open, width) = (&self.layout.literals, &open[..size], self.live.len());
        let matrix = Rc::make_mut(&mut self.matrix).as_mut_slice();
        for (at, live) in self.live.iter_mut().enumerate() {
            // Entry `chosen` holds the rows on which the literals at the bits of `chosen` are all false.
            let mut common = [*live; 1 << LONGEST];
            for chosen in 1usize..1 << size {
                common[chosen] = and(
                    &common[chosen & (chosen - 1)],
                    &literals[open[chosen.trailing_zeros() as usize]].set[at],
                );
            }
            let all = (1 << size) - 1;
            *live = from_fn(|word| live[word] & !common[all][word]);
            for (bit, &literal) in open.iter().enumerate() {
                for &row in &literals[literal].rows {
                    let mut rest = all ^ 1 << bit;
                    // With two literals, a row on which both are false is no longer live.
                    for other in 0..if size > 2 { size } else { 0 } {
                        rest &= !(usize::from(holds(&literals[open[other]].set, row)) << other);
                    }
                    let known = &mut matrix[row * width + at];
                    *known = from_fn(|word| known[word] | common[rest][word]);
                }
            }
        }
    }

    #[inline(always)]
    fn of(&self, row: usize) -> &[Block] {
        &self.matrix[row * self.live.len()..][..self.live.len()]
    }

    /// The same conflicts on the live rows alone, those with the fewest conflicts first.
    #[inline(always)]
    pub fn sorted(&mut self, claim: &Claim) -> Result<Self> {
        self.update();
        let Layout { rows, numbers, literals, clauses, .. } = &*self.layout;
        let mut order = Vec::new();
        for row in (0..rows.len()).filter(|&row| holds(&self.live, row)) {
            order
                .push((self.of(row).iter().zip(&self.live).map(|(a, b)| count(and(a, b))).sum::<u64>(), row));
        }
        order.sort_unstable();
        let mut places = vec![None; rows.len()];
        order.iter().enumerate().for_each(|(place, &(_, row))| places[row] = Some(place));
        let excluded = literals
            .iter()
            .map(|literal| literal.rows.iter().filter_map(|&row| places[row]).collect_vec())
            .collect_vec();
        let open = |clause: &Vec<usize>| {
            clause.iter().copied().filter(|&at| self.taken[at] != Some(false)).collect_vec()
        };
        // A clause with a literal that is true on all live rows gives no conflict among them.
        let clauses = clauses
            .iter()
            .map(open)
            .filter(|clause| clause.iter().all(|&at| !excluded[at].is_empty()))
            .collect();
        Self::new(
            claim,
            order.iter().map(|&(_, row)| rows[row]).collect(),
            numbers.clone(),
            excluded,
            clauses,
        )
    }

    /// Whether greedy colouring shows that the rows covered together weigh at most `bound`.
    ///
    /// Each class conflicts pairwise, so at most one of its rows is covered, and the classes of a
    /// row weigh at least as much as it does.
    #[inline(always)]
    pub fn colours_within(&mut self, mut bound: u64) -> bool {
        self.update();
        let (mut unpaid, mut left, mut candidates) =
            (self.layout.weights.clone(), self.live.clone(), self.live.clone());
        while let Some(mut row) = first(&left, 0) {
            let weight = unpaid[row];
            let Some(rest) = bound.checked_sub(weight) else { return false };
            bound = rest;
            candidates.copy_from_slice(&left);
            loop {
                unpaid[row] = unpaid[row].saturating_sub(weight);
                left.as_flattened_mut()[row / 64] &= !(u64::from(unpaid[row] == 0) << (row % 64));
                // A live row does not conflict with itself, so this drops it too.
                candidates.iter_mut().zip(self.of(row)).for_each(|(a, b)| *a = and(a, b));
                let Some(next) = first(&candidates, row) else { break };
                row = next;
            }
        }
        true
    }
}

/// The first row of `set`, which has none before `from`.
#[inline(always)]
fn first(set: &[Block], from: usize) -> Option<usize> {
    let words = set.as_flattened();
    let word = (from / 64..words.len()).find(|&word| words[word] != 0)?;
    Some(64 * word + words[word].trailing_zeros() as usize)
}
