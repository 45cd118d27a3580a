//! What to do next at an open node of a frame: force literals, or pick those to branch on.

use super::{
    bits,
    branch::{Move, Node},
    clauses::Clauses,
    frame::Frame,
    lanes::{LANES, Lanes},
    proof::Step,
    walk::Walk,
};

pub struct Chooser {
    /// Slots that must be taken, each with the step that closes the branch that bans it.
    pub forced: Vec<(usize, Step)>,
    /// The open literals of each clause; the most possible for one that does not count.
    sizes: Vec<u64>,
    /// A number for each slot, zero between uses.
    scores: Vec<u64>,
}

impl Chooser {
    pub fn new(slots: usize) -> Self {
        Self { forced: Vec::new(), sizes: Vec::new(), scores: vec![0; slots] }
    }

    #[inline(always)]
    pub fn next<L: Lanes>(&mut self, lanes: L, walk: &mut Walk, frame: &Frame, node: &mut Node) -> Move {
        node.queue.clear();
        walk.work += (40 + (node.open.len() + 1) * node.clauses.count() / 4) as u64;
        if node.weight < walk.need {
            Move::Close(Step::Light)
        } else if walk.problem.goal.exact() {
            self.without_errors(lanes, walk, node)
        } else {
            self.with_errors(lanes, walk, frame, node)
        }
    }

    #[inline(always)]
    fn without_errors<L: Lanes>(&mut self, lanes: L, walk: &mut Walk, node: &mut Node) -> Move {
        let Node { clauses, open, queue, losses, .. } = node;
        if let Some(clause) = clauses.find_without(lanes, open) {
            return Move::Close(Step::Stuck(clauses.row(clause)));
        }
        let Some(least) = self.measure(lanes, clauses, open, &[]) else { return Move::Refine };
        if least == 1 && walk.problem.tuning.forced {
            // Only this literal can exclude the row.
            let Self { forced, sizes, scores } = self;
            for_short(lanes, sizes, 1, |clause| {
                clauses.for_slots(clause, open, |slot| {
                    if std::mem::replace(&mut scores[slot], 1) == 0 {
                        forced.push((slot, Step::Stuck(clauses.row(clause))));
                    }
                });
            });
            forced.iter().for_each(|&(slot, _)| scores[slot] = 0);
            return Move::Force;
        }
        // Of the shortest clauses, the one whose branches have the least room.
        let (slack, mut best) = (node.weight - walk.need, (f64::INFINITY, 0));
        for_short(lanes, &self.sizes, least, |clause| {
            walk.work += 2 * least;
            let mut cost = 0.0;
            clauses.for_slots(clause, open, |slot| {
                let room = (slack.saturating_sub(losses[slot]) + 1) as f64;
                cost += room * room;
            });
            if cost < best.0 {
                best = (cost, clause);
            }
        });
        clauses.for_slots(best.1, open, |slot| queue.push(slot));
        // The costliest comes first: its small branch is the one that has no bans to help it.
        queue.sort_unstable_by_key(|&slot| losses[slot]);
        Move::Branch
    }

    #[inline(always)]
    fn with_errors<L: Lanes>(&mut self, lanes: L, walk: &mut Walk, frame: &Frame, node: &mut Node) -> Move {
        let Node { clauses, open, free, queue, losses, .. } = node;
        let budget = walk.problem.goal.budget(node.weight);
        let Some(spare) = budget.checked_sub(clauses.weight_without(lanes, open)) else {
            return Move::Close(Step::Errors);
        };
        if clauses.weight_without(lanes, &[]) + frame.omitted <= budget {
            return Move::Refine;
        }
        // Free literals are decided last: until they suffice, they would only repeat the work.
        let any_free = free.iter().any(|&word| word != 0);
        let ignored = if any_free && clauses.weight_without(lanes, free) > budget { &free[..] } else { &[] };
        let Some(least) = self.measure(lanes, clauses, open, ignored) else { return Move::Refine };
        let Self { forced, sizes, scores } = self;
        if least == 1 && walk.problem.tuning.forced {
            for_short(lanes, sizes, 1, |clause| {
                clauses.for_slots(clause, open, |slot| scores[slot] += clauses.weight(clause));
            });
            // Without this literal, the rows that only it can exclude would be too many.
            for slot in bits::members(open) {
                if std::mem::take(&mut scores[slot]) > spare {
                    forced.push((slot, Step::Errors));
                }
            }
            if !forced.is_empty() {
                return Move::Force;
            }
        }
        let mut visits = 0;
        for_short(lanes, sizes, least + 1, |clause| {
            let score = if sizes[clause] == least { 8 } else { 1 };
            visits += sizes[clause];
            clauses.for_slots(clause, open, |slot| scores[slot] += score);
        });
        walk.work += 2 * visits;
        // The best literal is in many short clauses and excludes much, so both of its branches are small.
        let (mut best, only_free) = ((0.0, 0), any_free && ignored.is_empty());
        for slot in bits::members(open) {
            let loss = if only_free && losses[slot] == 0 { u64::MAX } else { losses[slot] + 1 } as f64;
            let merit = std::mem::take(&mut scores[slot]) as f64 * loss * loss.sqrt();
            if merit > best.0 {
                best = (merit, slot);
            }
        }
        queue.push(best.1);
        Move::Branch
    }

    /// Fills `sizes` for the clauses that have an open slot and no ignored one, and returns the least.
    #[inline(always)]
    fn measure<L: Lanes>(
        &mut self,
        lanes: L,
        clauses: &Clauses,
        open: &[u64],
        ignored: &[u64],
    ) -> Option<u64> {
        self.sizes.resize(clauses.count().next_multiple_of(LANES), 0);
        let mut least = lanes.splat(u64::MAX);
        for (at, held) in clauses.blocks() {
            let sizes = clauses.sizes(lanes, at, open);
            let counted = held & !lanes.zeros(sizes) & clauses.missing(lanes, at, ignored);
            let sizes = lanes.select(counted, sizes, lanes.splat(u64::MAX));
            lanes.store(&mut self.sizes, at, sizes);
            least = lanes.min(least, sizes);
        }
        lanes.unpack(least).into_iter().min().filter(|&least| least < u64::MAX)
    }
}

/// Calls `visit` with each clause whose size is at most `most`.
#[inline(always)]
fn for_short<L: Lanes>(lanes: L, sizes: &[u64], most: u64, mut visit: impl FnMut(usize)) {
    for (word, sizes) in sizes.chunks(64).enumerate() {
        let mut short = 0;
        for block in 0..sizes.len() / LANES {
            short |= u64::from(lanes.at_most(lanes.load(sizes, LANES * block), lanes.splat(most)))
                << (LANES * block);
        }
        for clause in bits::ones(word, short) {
            visit(clause);
        }
    }
}
