//! Unit propagation with two watched literals, which tries the core's clauses before any other.
//!
//! Invariant between checks: if a watched literal is false, then its clause has a true literal that
//! was fixed by the same lemma or an earlier one. So undoing lemmas in order needs no repair.

/// A literal as its `lidx`: the lowest bit is the sign.
pub(super) type Code = u32;
/// A clause's position in the history.
pub(super) type ClauseId = u32;

/// The reason of an assumed literal, and the home of a clause that is not attached.
const NONE: u32 = u32::MAX;
/// A clause in the arena is its id (`NONE` once detached), its length and tier, where the last
/// search for a watch ended, and its literals.
const HEADER: usize = 3;
/// Past this length a search goes on where the last one ended, or it would take quadratic time (Gent, 2013).
const LONG: usize = if cfg!(test) { 5 } else { 64 };
/// Detached clauses that are never worth a collection.
const SLACK: usize = if cfg!(test) { 2 } else { 256 };

/// Whether a clause is known to be needed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Tier {
    Core,
    Spare,
}

#[derive(Clone, Copy)]
struct Watch {
    /// Another literal of the clause: while it is true, the clause need not be looked at.
    blocker: Code,
    home: u32,
}

/// Why a scan of a watch list ended.
enum Scan {
    Done,
    /// A spare clause gave a unit; this many watches are still unseen.
    Unit(usize),
    Conflict(ClauseId),
}

#[derive(Clone, Default)]
pub(super) struct Propagator {
    /// By literal: 1 if true, -1 if false, else 0.
    values: Vec<i8>,
    /// By variable, while it has a value.
    reasons: Vec<ClauseId>,
    positions: Vec<u32>,
    /// The false literals in order, and how many of them have been propagated in each tier.
    trail: Vec<Code>,
    heads: [usize; 2],
    /// By tier and literal.
    watches: [Vec<Vec<Watch>>; 2],
    /// Copies of the attached clauses, close together. The first two literals are the watched ones.
    arena: Vec<u32>,
    /// By clause, its offset in the arena.
    homes: Vec<u32>,
    attached: usize,
    detached: usize,
}

impl Propagator {
    pub fn make_room(&mut self, literals: usize) {
        self.values.resize(literals, 0);
        self.reasons.resize(literals / 2, NONE);
        self.positions.resize(literals / 2, 0);
        self.watches.iter_mut().for_each(|lists| lists.resize(literals, Vec::new()));
    }

    /// Whether offsets still fit, with room for the arena to double between collections.
    pub fn has_room_for(&self, id: ClauseId, length: usize) -> bool {
        id < NONE && self.arena.len() + length < 1 << 30
    }

    pub fn bytes(&self) -> usize {
        4 * (self.arena.capacity() + self.homes.len())
            + 32 * (self.attached + self.detached)
            + 56 * self.values.len()
    }

    pub fn is_true(&self, code: Code) -> bool {
        self.values[code as usize] > 0
    }

    pub fn is_false(&self, code: Code) -> bool {
        self.values[code as usize] < 0
    }

    pub fn variables(&self) -> usize {
        self.reasons.len()
    }

    pub fn assigned(&self) -> usize {
        self.trail.len()
    }

    /// The clause that set this literal's variable, unless it was assumed.
    pub fn reason(&self, code: Code) -> Option<ClauseId> {
        Some(self.reasons[code as usize / 2]).filter(|&id| id != NONE)
    }

    /// Where on the trail this literal's variable was set.
    pub fn position(&self, code: Code) -> usize {
        self.positions[code as usize / 2] as usize
    }

    /// The tier and literals of a clause, if it is attached.
    pub fn find(&self, id: ClauseId) -> Option<(Tier, &[Code])> {
        let home = self.homes[id as usize];
        (home != NONE).then(|| stored(&self.arena, home as usize))
    }

    #[inline]
    fn falsify(&mut self, code: Code, reason: ClauseId) {
        (self.values[code as usize], self.values[code as usize ^ 1]) = (-1, 1);
        self.reasons[code as usize / 2] = reason;
        self.positions[code as usize / 2] = self.trail.len() as u32;
        self.trail.push(code);
    }

    /// Makes a literal false, unless it has a value.
    pub fn assume_false(&mut self, code: Code) {
        if self.values[code as usize] == 0 {
            self.falsify(code, NONE);
        }
    }

    /// Keeps the first `keep` values, which must have been propagated in full.
    pub fn undo(&mut self, keep: usize) {
        for code in self.trail.drain(keep..) {
            (self.values[code as usize], self.values[code as usize ^ 1]) = (0, 0);
        }
        self.heads = [keep; 2];
    }

    /// Adds the next clause, which has no true literal, and propagates. Returns any clause that is then false.
    pub fn add(&mut self, id: ClauseId, clause: &[Code]) -> Option<ClauseId> {
        self.homes.push(NONE);
        self.attach(id, clause, Tier::Spare);
        let mut open = clause.iter().filter(|&&code| !self.is_false(code));
        match (open.next(), open.next()) {
            (None, _) => Some(id),
            (Some(&unit), None) => {
                self.falsify(unit ^ 1, id);
                self.propagate()
            }
            _ => None,
        }
    }

    /// Watches the two literals of a clause that became false last, or not at all.
    pub fn attach(&mut self, id: ClauseId, clause: &[Code], tier: Tier) {
        if clause.len() < 2 {
            return;
        }
        let first = self.arena.len() + HEADER;
        self.arena.extend([id, (clause.len() as u32) << 1 | tier as u32, 0]);
        self.arena.extend_from_slice(clause);
        for watched in [first, first + 1] {
            if self.is_false(self.arena[watched]) {
                let lateness = |code| if self.is_false(code) { self.position(code) } else { usize::MAX };
                let best = (watched..self.arena.len()).max_by_key(|&at| lateness(self.arena[at]));
                self.arena.swap(watched, best.unwrap_or(watched));
            }
        }
        self.watch(first - HEADER);
        self.attached += 1;
    }

    fn watch(&mut self, home: usize) {
        let (tier, clause) = stored(&self.arena, home);
        for (watched, blocker) in [(clause[0], clause[1]), (clause[1], clause[0])] {
            self.watches[tier as usize][watched as usize].push(Watch { blocker, home: home as u32 });
        }
        self.homes[self.arena[home] as usize] = home as u32;
    }

    /// Takes a clause out of propagation. Its watches go when they are next met.
    pub fn detach(&mut self, id: ClauseId) {
        let home = std::mem::replace(&mut self.homes[id as usize], NONE);
        if home != NONE {
            self.arena[home as usize] = NONE;
            self.attached -= 1;
            self.detached += 1;
            if self.detached > self.attached / 2 + SLACK {
                self.collect();
            }
        }
    }

    /// Moves an attached spare clause to the core.
    pub fn promote(&mut self, id: ClauseId) {
        if let Some((Tier::Spare, clause)) = self.find(id) {
            let (old, new) = (self.homes[id as usize] as usize, self.arena.len());
            self.arena.extend_from_within(old..old + HEADER + clause.len());
            self.arena[old] = NONE;
            self.arena[new + 1] &= !1;
            self.detached += 1;
            self.watch(new);
        }
    }

    /// Closes the gaps in the arena, and watches its clauses afresh.
    fn collect(&mut self) {
        let (mut home, mut end) = (0, 0);
        while home < self.arena.len() {
            let (tier, clause) = stored(&self.arena, home);
            clause[..2].iter().for_each(|&code| self.watches[tier as usize][code as usize].clear());
            let size = HEADER + clause.len();
            if self.arena[home] != NONE {
                self.arena.copy_within(home..home + size, end);
                end += size;
            }
            home += size;
        }
        self.arena.truncate(end);
        (home, self.detached) = (0, 0);
        while home < end {
            self.watch(home);
            home += HEADER + stored(&self.arena, home).1.len();
        }
    }

    /// Propagates to a fixed point, or returns a false clause. A spare clause is used only when the
    /// core has nothing more to give, which keeps the core, and so the work, small.
    pub fn propagate(&mut self) -> Option<ClauseId> {
        let mut unseen = usize::MAX;
        loop {
            while let Some(&code) = self.trail.get(self.heads[0]) {
                self.heads[0] += 1;
                if let Scan::Conflict(id) = self.scan::<0>(code, usize::MAX) {
                    return Some(id);
                }
            }
            match self.scan::<1>(*self.trail.get(self.heads[1])?, unseen) {
                Scan::Conflict(id) => return Some(id),
                Scan::Unit(rest) => unseen = rest,
                Scan::Done => (unseen, self.heads[1]) = (usize::MAX, self.heads[1] + 1),
            }
        }
    }

    /// Visits the first `unseen` clauses of one tier that watch the false literal `code`, last first.
    #[inline(always)]
    fn scan<const TIER: usize>(&mut self, code: Code, unseen: usize) -> Scan {
        let mut list = std::mem::take(&mut self.watches[TIER][code as usize]);
        let (mut base, mut unblocked) = (unseen.min(list.len()), 0u64);
        let outcome = loop {
            if unblocked == 0 {
                if base == 0 {
                    break Scan::Done;
                }
                // Whether a blocker is true cannot be predicted, so a block of them is tested with no branch.
                let block = &list[base.saturating_sub(64)..base];
                base -= block.len();
                unblocked = block
                    .iter()
                    .rev()
                    .fold(0, |bits, watch| 2 * bits + u64::from(!self.is_true(watch.blocker)));
                continue;
            }
            let bit = unblocked.ilog2();
            unblocked ^= 1 << bit;
            let at = base + bit as usize;
            let home = list[at].home;
            let [id, size, cursor, first, second, rest @ ..] = &mut self.arena[home as usize..] else {
                unreachable!()
            };
            let (id, other) = (*id, *first ^ *second ^ code);
            if id == NONE {
                list.swap_remove(at);
                continue;
            }
            let value = self.values[other as usize];
            if value > 0 {
                list[at].blocker = other;
                continue;
            }
            let rest = &mut rest[..(*size >> 1) as usize - 2];
            let free = if rest.len() <= LONG {
                first_not_false(rest, &self.values)
            } else {
                next_not_false(rest, &self.values, cursor)
            };
            if let Some(free) = free {
                (*first, *second, rest[free]) = (other, rest[free], code);
                self.watches[TIER][*second as usize].push(Watch { blocker: other, home });
                list.swap_remove(at);
                continue;
            }
            if value < 0 {
                break Scan::Conflict(id);
            }
            self.falsify(other ^ 1, id);
            if TIER == Tier::Spare as usize {
                break Scan::Unit(at);
            }
        };
        self.watches[TIER][code as usize] = list;
        outcome
    }
}

fn stored(arena: &[u32], home: usize) -> (Tier, &[Code]) {
    let size = arena[home + 1];
    (if size & 1 == 0 { Tier::Core } else { Tier::Spare }, &arena[home + HEADER..][..size as usize >> 1])
}

/// Literals are tested four at a time, which spares most of the branches that cannot be predicted.
#[inline(always)]
fn first_not_false(literals: &[Code], values: &[i8]) -> Option<usize> {
    let is_free = |&code: &Code| values[code as usize] >= 0;
    let (fours, rest) = literals.as_chunks::<4>();
    for (at, four) in fours.iter().enumerate() {
        let free = four.iter().rev().fold(0, |bits, code| 2 * bits + u32::from(is_free(code)));
        if free != 0 {
            return Some(4 * at + free.trailing_zeros() as usize);
        }
    }
    rest.iter().position(is_free).map(|at| 4 * fours.len() + at)
}

/// Searches from `cursor` round to it again, and moves it to what is found.
#[inline(never)]
fn next_not_false(literals: &[Code], values: &[i8], cursor: &mut u32) -> Option<usize> {
    let (before, after) = literals.split_at(*cursor as usize);
    let found = first_not_false(after, values)
        .map(|at| before.len() + at)
        .or_else(|| first_not_false(before, values));
    found.inspect(|&at| *cursor = at as u32)
}
