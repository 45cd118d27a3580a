//! One set being solved: the root tests still open, and what is known about their sides.

use std::collections::VecDeque;

use super::{
    bits::{self, vectorised},
    data::{Data, TestId},
    fact::{Cost, Fact, Meter, Root, Shape, Step, cost},
    pool::Pool,
    scan,
};

/// Positions in `tests` whose passing sides are nested, and whether that side gets the larger shape.
#[derive(Clone, Copy)]
struct Span {
    first: u32,
    last: u32,
    flipped: bool,
}

/// One side of a candidate.
#[derive(Default)]
pub struct Side {
    pub set: Vec<u64>,
    pub shape: Shape,
    pub fact: Fact,
    pool: usize,
}

/// A root test that the bounds do not rule out, with the side that passes it first.
#[derive(Default)]
pub struct Candidate {
    pub test: TestId,
    /// The leaves allowed on the passing side.
    pub share: u32,
    pub sides: [Side; 2],
}

impl Candidate {
    pub fn bound(&self) -> Cost {
        self.sides[0].fact.cost + self.sides[1].fact.cost
    }
}

/// The state of the search at one set. At the top, all threads share it.
#[derive(Default)]
pub struct Frame {
    set: Vec<u64>,
    shape: Shape,
    /// Only trees that cost less than this are wanted.
    pub limit: Cost,
    /// The least bound of the roots that are closed, and the root if a tree meets it.
    pub fact: Fact,
    pub premises: Vec<u64>,
    tests: Vec<TestId>,
    chains: Vec<Span>,
    open: VecDeque<Span>,
    /// The leaves of the smaller subtree, and what is known for its shape and for the other's.
    share: u32,
    pools: [Pool; 2],
    sorted: Vec<u32>,
}

/// What is known of `set` at a glance.
#[inline(always)]
pub fn glance(data: &Data, set: &[u64], shape: Shape) -> Fact {
    if shape.depth == 0 {
        Fact::new(cost(data.leaf(set).1, 1), Root::Leaf)
    } else if data.is_pure(set) {
        Fact::new(1, Root::Leaf)
    } else {
        Fact::new(2, Root::Unknown)
    }
}

impl Frame {
    /// Starts on `set`, with the single leaf closed.
    pub fn start(
        &mut self,
        data: &Data,
        set: &[u64],
        shape: Shape,
        limit: Cost,
        meter: &mut Meter,
    ) -> Step<()> {
        set.clone_into(&mut self.set);
        self.shape = shape;
        self.fact = Fact::new(cost(data.leaf(set).1, 1), Root::Leaf);
        self.limit = limit.min(self.fact.cost);
        self.premises.clear();
        self.tests.clear();
        self.chains.clear();
        for (test, flag) in data.flag_sets() {
            meter.spend(set.len())?;
            if bits::splits(set, flag) {
                self.tests.push(test);
            }
        }
        self.chain_singly(0);
        let size = bits::count(set);
        for wide in &data.wides {
            meter.spend(16 * size)?;
            self.sorted.clear();
            wide.sort(set, size, &mut self.sorted);
            self.sorted.iter_mut().for_each(|point| *point = wide.tests.start + wide.ranks[*point as usize]);
            self.sorted.dedup();
            let (first, values) = (self.tests.len(), self.sorted.len());
            if values > 1 && wide.ordered {
                self.tests.extend(&self.sorted[..values - 1]);
                self.chains.push(Span {
                    first: first as u32,
                    last: self.tests.len() as u32 - 1,
                    flipped: false,
                });
            } else if values > 1 {
                self.tests.extend(&self.sorted);
                self.chain_singly(first);
            }
        }
        Ok(())
    }

    fn chain_singly(&mut self, from: usize) {
        self.chains.extend((from as u32..self.tests.len() as u32).map(|at| Span {
            first: at,
            last: at,
            flipped: false,
        }));
    }

    /// Puts the purest columns first, so that good trees come early.
    pub fn rank(&mut self, data: &Data, meter: &mut Meter) -> Step<()> {
        let purities = scan::purities(data, &self.set, meter)?;
        let purest =
            |span: &Span| purities[span.first as usize..=span.last as usize].iter().map(|test| test.0).max();
        self.chains.sort_by_cached_key(|span| std::cmp::Reverse(purest(span)));
        Ok(())
    }

    /// Opens every test, with `share` leaves on either side and the rest on the other.
    pub fn open(&mut self, share: u32) {
        self.share = share;
        self.pools.iter_mut().for_each(Pool::clear);
        self.open.clear();
        let [small, large] = self.shape.sides(share);
        for &span in &self.chains {
            self.open.push_back(span);
            if small != large {
                self.open.push_back(Span { flipped: true, ..span });
            }
        }
    }

    /// Bounds the smallest sides of `span`, and returns whether it stays open.
    #[inline(always)]
    fn load(&mut self, data: &Data, span: Span, candidate: &mut Candidate, meter: &mut Meter) -> Step<bool> {
        meter.spend(data.side_work() + self.pools[0].work() + self.pools[1].work())?;
        candidate.test = self.tests[span.first as usize];
        candidate.share = if span.flipped { self.shape.leaves - self.share } else { self.share };
        let shapes = self.shape.sides(candidate.share);
        for (at, (side, test)) in candidate.sides.iter_mut().zip([span.first, span.last]).enumerate() {
            data.side(&self.set, self.tests[test as usize], at == 0, &mut side.set);
            side.shape = shapes[at];
            side.pool = usize::from(shapes[0] != shapes[1] && span.flipped == (at == 0));
            side.fact = glance(data, &side.set, side.shape);
            if !side.fact.is_exact() {
                side.fact.cost = self.pools[side.pool].bound(data, &side.set, side.fact.cost);
            }
        }
        Ok(!self.rules_out(candidate))
    }

    /// Takes in a fact about one side of a candidate.
    pub fn learn(&mut self, side: &mut Side, fact: Fact) {
        if fact.cost > side.fact.cost {
            self.pools[side.pool].add(&side.set, fact.cost);
            self.premises.extend((fact.lemma != 0).then_some(fact.lemma));
        }
        if fact.cost >= side.fact.cost {
            side.fact = fact;
        }
    }

    /// Closes the candidate if it cannot cost less than the limit.
    pub fn rules_out(&mut self, candidate: &Candidate) -> bool {
        let bound = candidate.bound();
        if (self.limit..self.fact.cost).contains(&bound) {
            self.fact = Fact::new(bound, Root::Unknown);
        }
        bound >= self.limit
    }

    /// Closes a candidate that is not ruled out though both its sides are exact: it is the best so far.
    pub fn accept(&mut self, candidate: &Candidate) {
        self.fact = Fact::new(candidate.bound(), Root::Split(candidate.test, candidate.share));
        self.limit = self.fact.cost;
    }
}

vectorised! {
    /// Fills `candidate` with the next open test, or returns false.
    pub fn next(frame: &mut Frame, data: &Data, candidate: &mut Candidate, meter: &mut Meter) -> Step<bool> {
        while let Some(span) = frame.open.pop_front() {
            let middle = span.first.midpoint(span.last);
            // Every threshold of a span has sides that contain these two.
            if span.first < span.last && !frame.load(data, span, candidate, meter)? {
                continue;
            }
            if span.first < middle {
                frame.open.push_back(Span { last: middle - 1, ..span });
            }
            if middle < span.last {
                frame.open.push_back(Span { first: middle + 1, ..span });
            }
            if frame.load(data, Span { first: middle, last: middle, ..span }, candidate, meter)? {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
