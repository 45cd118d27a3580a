//! One subproblem: which roots the known cores rule out.
//!
//! A root is a lane, a threshold and a number of leaves for each side. It is ruled out when a side
//! holds a whole core that defeats that many leaves. So all that matters about the cores inside the
//! subproblem is, for each size and lane, where the first of them ends.

use super::{
    bits::{self, Block, FEATURES, LANES, Rank, Rows},
    budget::{ANY, Budget, full},
    cores::Cores,
    fits::Fit,
    knob,
    sample::Sample,
};

/// A root whose low side takes the rows under `limit` in `lane`, and `size` leaves.
#[derive(Clone, Copy, Default)]
pub struct Root<K> {
    pub size: usize,
    pub lane: usize,
    pub limit: K,
}

pub struct Frame<R: Rows> {
    pub rows: R,
    pub budget: Budget,
    /// The sizes of the two sides add up to this. With no limit on leaves, size 2 stands for any number.
    pub total: usize,
    /// The least size worth giving a side: the other cannot use more.
    pub least: usize,
    pub blocks: usize,
    /// For each size and lane, the lowest value that a side of that size cannot reach. Size 0 holds
    /// the box of all the rows, whose end no side reaches.
    pub stops: Vec<Block<R::Rank>>,
    /// The cores inside `rows`, among the first `seen`. A side's cores are among these.
    inside: Vec<u32>,
    inside_rows: Vec<R>,
    seen: usize,
    /// The same cores, by the largest size that each defeats.
    pub by_size: Vec<Vec<u32>>,
    /// The root being tried, and the tree for its low side once there is one.
    pub root: Root<R::Rank>,
    pub low: Option<Fit<R>>,
}

impl<R: Rows> Frame<R> {
    pub fn new(none: &R) -> Self {
        Self {
            rows: none.clone(),
            budget: Budget::new(1, ANY),
            total: 0,
            least: 0,
            blocks: 0,
            stops: Vec::new(),
            inside: Vec::new(),
            inside_rows: Vec::new(),
            seen: 0,
            by_size: Vec::new(),
            root: Root::default(),
            low: None,
        }
    }

    /// Starts on `rows`, knowing only that a leaf cannot hold two classes.
    #[inline(always)]
    pub fn open(&mut self, rows: R, budget: Budget, sample: &Sample<R>) {
        (self.total, self.least) = match budget.leaves {
            ANY => (4, 2),
            leaves => (leaves as usize, leaves.saturating_sub(full(budget.side_depth())).max(1) as usize),
        };
        (self.rows, self.budget, self.blocks, self.seen, self.low) = (rows, budget, sample.blocks, 0, None);
        self.inside.clear();
        self.inside_rows.clear();
        if self.by_size.len() < self.total {
            self.by_size.resize(self.total, Vec::new());
        }
        self.by_size[..self.total].iter_mut().for_each(Vec::clear);

        let (zero, blocks) = (Block::splat(R::Rank::default()), self.blocks);
        self.stops.resize(self.total * blocks, zero);
        for block in 0..blocks {
            // A leaf stops where the second class starts.
            let (mut hull, mut second) = (zero, zero);
            for (_, class) in &sample.classes {
                let mut own = sample.hull(&self.rows.and(class), block);
                let class_hull = own;
                own.lower(&hull);
                second.raise(&own);
                hull.raise(&class_hull);
            }
            for size in 0..self.total {
                self.stops[size * blocks + block] = hull;
            }
            self.stops[blocks + block] = second.starts();
        }
    }

    #[inline(always)]
    pub fn stops(&self, size: usize) -> &[Block<R::Rank>] {
        &self.stops[size * self.blocks..][..self.blocks]
    }

    /// What a side of this size may spend.
    #[inline(always)]
    pub fn side(&self, size: usize) -> Budget {
        Budget::new(if self.budget.leaves == ANY { ANY } else { size as u32 }, self.budget.side_depth())
    }

    /// Takes its share of the cores that `parent` holds.
    #[inline(always)]
    pub fn inherit(&mut self, parent: &Self, cores: &Cores<R>) -> usize {
        self.seen = parent.seen;
        if self.total <= 2 {
            return 0;
        }
        for (chunk, sets) in parent.inside_rows.chunks(64).enumerate() {
            for at in bits::ones(self.holds(sets)) {
                self.inside.push(parent.inside[64 * chunk + at]);
                self.inside_rows.push(sets[at].clone());
            }
        }
        self.absorb(0, cores);
        super::stat(2, parent.inside.len());
        super::stat(3, self.inside.len());
        parent.inside.len() / 8 + self.inside.len()
    }

    /// Takes its share of the cores learned since it last looked.
    #[inline(always)]
    pub fn catch_up(&mut self, cores: &Cores<R>) {
        let first = self.inside.len();
        for (chunk, sets) in cores.rows[self.seen..].chunks(64).enumerate() {
            for at in bits::ones(self.holds(sets)) {
                self.inside.push((self.seen + 64 * chunk + at) as u32);
                self.inside_rows.push(sets[at].clone());
            }
        }
        self.seen = cores.len();
        self.absorb(first, cores);
    }

    #[inline(always)]
    fn holds(&self, sets: &[R]) -> u64 {
        let mut hits = 0;
        for (at, set) in sets.iter().enumerate() {
            hits |= u64::from(set.within(&self.rows)) << at;
        }
        hits
    }

    #[inline(always)]
    fn absorb(&mut self, first: usize, cores: &Cores<R>) {
        let (depth, blocks, mut largest) = (self.budget.side_depth(), self.blocks, 0);
        for &core in &self.inside[first..] {
            let size = match cores.budgets[core as usize].defeats(depth) {
                ANY => self.total - 1,
                _ if self.budget.leaves == ANY => 1,
                leaves => (leaves as usize).min(self.total - 1),
            };
            largest = largest.max(size);
            self.by_size[size].push(core);
            for (stop, end) in self.stops[size * blocks..][..blocks].iter_mut().zip(cores.hull(core)) {
                stop.lower(end);
            }
        }
        for at in (2 * blocks..largest * blocks).rev() {
            let larger = self.stops[at + blocks];
            self.stops[at].lower(&larger);
        }
    }

    /// The lanes of `block` with a threshold still open for a low side of `size`.
    #[inline(always)]
    pub fn open_lanes(&self, size: usize, block: usize) -> u64 {
        self.stops(size)[block].above(&self.stops(self.total - size)[block].starts())
    }

    /// A root that is not ruled out. Its low side is the smaller, and takes all the rows that it might.
    #[inline(always)]
    pub fn next_root(&self, sample: &Sample<R>) -> Option<Root<R::Rank>> {
        let mut best: Option<(i64, Root<R::Rank>)> = None;
        for step in self.least..=self.total / 2 {
            let size = if knob(1, 0) == 0 { self.total / 2 + self.least - step } else { step };
            for block in 0..self.blocks {
                let mut lanes = self.open_lanes(size, block);
                if 2 * size == self.total {
                    lanes &= (1 << FEATURES) - 1;
                }
                for lane in bits::ones(lanes).map(|lane| LANES * block + lane) {
                    let root = Root { size, lane, limit: bits::at(self.stops(size), lane) };
                    let low = sample.under(&self.rows, lane, root.limit).count() as i64;
                    let start = !bits::at(self.stops(self.total - size), lane ^ FEATURES);
                    let gap =
                        || low - sample.under(&self.rows, lane, Rank::new(start.index() + 1)).count() as i64;
                    let score = match knob(2, 0) {
                        0 => return Some(root),
                        1 => low,
                        2 => -low,
                        3 => gap(),
                        _ => -gap(),
                    };
                    if best.is_none_or(|best| score > best.0) {
                        best = Some((score, root));
                    }
                }
            }
            if best.is_some() {
                break;
            }
        }
        best.map(|best| best.1)
    }
}
