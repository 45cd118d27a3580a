//! Branch and bound by colouring, for short clauses and no errors: the tables of the reduction.

mod conflicts;
mod formula;
pub mod handover;
mod layout;
mod set;

use itertools::Itertools;

use self::{
    conflicts::{Excluded, LONGEST, colour},
    formula::Formula,
    layout::{Layout, Lists},
    set::Set,
};
use super::{
    lanes::Lanes,
    proof::Step,
    region::offer_closure,
    walk::{Decision, Walk},
};

/// The most rows of class 1 whose conflicts are tracked.
const MOST_ROWS: usize = 4096;

/// Searches below the walk's node. `layout` has its rows in the table's order, and all literals that
/// are not banned and leave at least `need`, as the checker will find them.
pub fn search<L: Lanes>(lanes: L, walk: &mut Walk, layout: &Layout, need: u64) {
    let weight = walk.problem.weight_of(&layout.positives);
    walk.log(Step::Conflicts(need));
    start(lanes, walk, layout, weight, false);
}

/// `weight` bounds the live rows, those that conflict with themselves included.
fn start<L: Lanes>(lanes: L, walk: &mut Walk, layout: &Layout, weight: u64, sorted: bool) {
    match layout.positives.len().div_ceil(512) {
        0 | 1 => Search::<L, 1>::run(lanes, walk, layout, weight, sorted),
        2 => Search::<L, 2>::run(lanes, walk, layout, weight, sorted),
        3 | 4 => Search::<L, 4>::run(lanes, walk, layout, weight, sorted),
        _ => Search::<L, 8>::run(lanes, walk, layout, weight, sorted),
    }
}

/// What a call owns, and lends to the calls below it.
#[derive(Default)]
struct Level<const B: usize> {
    /// For each row, those that it conflicts with. Filled at the first ban.
    conflicts: Vec<Set<B>>,
    formula: Formula,
}

struct Search<'a, 'w, L, const B: usize> {
    lanes: L,
    walk: &'a mut Walk<'w>,
    layout: &'a Layout,
    weight: u64,
    excluded: Excluded<'a, B>,
    /// For each literal, the clauses that hold it.
    occurrences: Lists,
    /// The rows' weights, or nothing if they are all 1.
    weights: Vec<u64>,
    unpaid: Vec<u64>,
    shrunk: Vec<usize>,
    pool: Vec<Level<B>>,
}

impl<L: Lanes, const B: usize> Search<'_, '_, L, B> {
    fn run(lanes: L, walk: &mut Walk, layout: &Layout, weight: u64, sorted: bool) {
        let rows = layout.positives.len();
        let mut weights = layout.positives.iter().map(|&row| walk.problem.weight(row)).collect_vec();
        if weights.iter().all(|&weight| weight == 1) {
            weights.clear();
        }
        walk.work += (100 * B * layout.negatives.len()) as u64;
        let mark = walk.enter(2 * rows * size_of::<Set<B>>());
        let excluded = Excluded::new(&layout.excluded);
        let occurrences = layout.clauses.transposed(layout.literals.len());
        let (unpaid, shrunk, pool) = (weights.clone(), Vec::new(), Vec::new());
        let mut search = Search::<L, B> {
            lanes,
            walk,
            layout,
            weight,
            excluded,
            occurrences,
            weights,
            unpaid,
            shrunk,
            pool,
        };
        let formula = Formula::new(&layout.clauses, layout.literals.len());
        let (mut level, mut live) = (Level { conflicts: vec![Set::EMPTY; rows], formula }, Set::of(0..rows));
        let stopped = lanes.enable(
            #[inline(always)]
            || {
                for clause in 0..layout.negatives.len() {
                    if clause % 256 == 255 && search.walk.problem.control.stopped() {
                        return true;
                    }
                    search.add_clause(&mut level, &mut live, clause);
                }
                false
            },
        );
        if stopped {
            search.walk.defer(weight);
        } else if sorted {
            search.visit(live, &level.conflicts, &level.formula, None);
        } else {
            search.sort(&live, &level.conflicts, &level.formula);
        }
        walk.leave(mark);
    }

    /// Starts afresh with the live rows alone, those with the fewest conflicts first.
    fn sort(&mut self, live: &Set<B>, conflicts: &[Set<B>], formula: &Formula) {
        let (lanes, mut rows) = (self.lanes, Vec::new());
        lanes.enable(
            #[inline(always)]
            || {
                live.for_each(
                    lanes,
                    #[inline(always)]
                    |row| rows.push(conflicts[row].and(lanes, live).count(lanes) * MOST_ROWS + row),
                );
            },
        );
        rows.sort_unstable();
        rows.iter_mut().for_each(|row| *row %= MOST_ROWS);
        let negatives = formula.sizes.iter().positions(|&size| size > 0).collect_vec();
        let literals =
            (0..formula.open.len()).filter(|&at| formula.open[at] && formula.scores[at] > 0).collect_vec();
        start(lanes, self.walk, &self.layout.select(&rows, &negatives, &literals), self.weight, true);
    }

    /// `taken` is not yet applied to `formula`.
    fn visit(&mut self, live: Set<B>, conflicts: &[Set<B>], formula: &Formula, taken: Option<usize>) {
        let mut level = self.pool.pop().unwrap_or_default();
        self.lanes.enable(
            #[inline(always)]
            || self.expand(&mut level, live, conflicts, formula, taken),
        );
        self.pool.push(level);
    }

    #[inline(always)]
    fn expand(
        &mut self,
        level: &mut Level<B>,
        mut live: Set<B>,
        inherited: &[Set<B>],
        formula: &Formula,
        taken: Option<usize>,
    ) {
        let (lanes, mut bans) = (self.lanes, 0);
        loop {
            let conflicts = if bans == 0 { inherited } else { &level.conflicts };
            let rows = live.count(lanes);
            self.walk.work += (10 * rows + 500) as u64;
            self.unpaid.copy_from_slice(&self.weights);
            let excess = colour(lanes, conflicts, &live, &mut self.unpaid, self.walk.cutoff);
            if excess == 0 {
                return self.walk.log(Step::Colours);
            }
            if self.walk.halted() {
                return self.walk.defer(self.weight);
            }
            if bans == 0 {
                level.formula.copy_from(formula);
                if let Some(taken) = taken {
                    level.formula.satisfy(&self.layout.clauses, &self.occurrences, taken);
                }
            }
            if self.worth_sorting(rows, excess) {
                self.walk.log(Step::Sort);
                return self.sort(&live, conflicts, &level.formula);
            }
            let Some(literal) = self.choose(&mut level.formula, &live) else {
                // No clause is left, so the live rows can be covered together.
                let mut rows = Vec::new();
                live.for_each(lanes, |row| rows.push(self.layout.positives[row]));
                let offered = offer_closure(self.walk.problem, rows);
                self.walk.refresh();
                return if offered.is_some() {
                    self.walk.log(Step::Colours)
                } else {
                    self.walk.defer(self.weight)
                };
            };
            let id = self.layout.literals[literal];
            self.walk.log(Step::Take(id));
            let mark =
                self.walk.enter(size_of_val(level.conflicts.as_slice()) + 4 * level.formula.sizes.len());
            self.walk.path.push(Decision::Take(id));
            self.visit(
                live.without(lanes, &self.excluded.sets[literal]),
                conflicts,
                &level.formula,
                Some(literal),
            );
            self.walk.leave(mark);
            self.walk.path.push(Decision::Ban(id));
            if bans == 0 {
                level.conflicts.clear();
                level.conflicts.extend_from_slice(inherited);
            }
            bans += 1;
            self.ban(level, &mut live, literal);
        }
    }

    /// Whether enough rows have gone since the last sort, and enough search is still to come.
    #[inline(always)]
    fn worth_sorting(&self, rows: usize, excess: usize) -> bool {
        let sorted = self.layout.positives.len();
        let narrower = B > 1 && rows <= 256 * B;
        narrower && 10 * excess > rows || 10 * rows < 7 * sorted && 10 * excess > 3 * rows
    }

    /// The literal that both excludes many rows and shortens many clauses, after taking the free ones.
    #[inline(always)]
    fn choose(&mut self, formula: &mut Formula, live: &Set<B>) -> Option<usize> {
        loop {
            let mut best = (0.0, None);
            for literal in 0..formula.open.len() {
                if formula.open[literal] {
                    let loss = live.and(self.lanes, &self.excluded.sets[literal]).count(self.lanes) as f32;
                    let score = formula.scores[literal] as f32;
                    let merit = loss * loss * loss * score * score;
                    if loss == 0.0 {
                        formula.satisfy(&self.layout.clauses, &self.occurrences, literal);
                    } else if merit > best.0 {
                        best = (merit, Some(literal));
                    }
                }
            }
            if best.1.is_none_or(|literal| formula.scores[literal] > 0) {
                return best.1;
            }
        }
    }

    /// Shortens the clauses of `literal`, takes the literals that this forces, and adds the new conflicts.
    #[inline(always)]
    fn ban(&mut self, level: &mut Level<B>, live: &mut Set<B>, literal: usize) {
        let (clauses, formula) = (&self.layout.clauses, &mut level.formula);
        formula.open[literal] = false;
        self.shrunk.clear();
        for clause in self.occurrences.get(literal) {
            match formula.sizes[clause] {
                0 => {}
                2 => {
                    let last =
                        clauses.get(clause).find(|&other| formula.open[other]).expect("one literal is left");
                    self.walk.log(Step::Ban(self.layout.literals[last]));
                    self.walk.log(Step::Stuck(self.layout.negatives[clause]));
                    self.walk.path.push(Decision::Take(self.layout.literals[last]));
                    formula.satisfy(clauses, &self.occurrences, last);
                    *live = live.without(self.lanes, &self.excluded.sets[last]);
                }
                size => {
                    formula.resize(clauses, clause, size - 1);
                    self.shrunk.push(clause);
                }
            }
        }
        for at in 0..self.shrunk.len() {
            self.add_clause(level, live, self.shrunk[at]);
        }
    }

    #[inline(always)]
    fn add_clause(&self, level: &mut Level<B>, live: &mut Set<B>, clause: usize) {
        if (1..=LONGEST).contains(&(level.formula.sizes[clause] as usize)) {
            let (mut open, mut size) = ([0; LONGEST + 1], 0);
            for literal in self.layout.clauses.get(clause) {
                open[size] = literal;
                size += usize::from(level.formula.open[literal]);
            }
            self.excluded.add_clause(self.lanes, &open[..size], &mut level.conflicts, live);
        }
    }
}
