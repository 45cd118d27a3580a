//! One subproblem: which roots the known cores rule out.
//!
//! A root is a lane, a threshold and a number of leaves for each side. It is ruled out when a side
//! holds a whole core that defeats that many leaves. So all that matters about the cores inside the
//! subproblem is, for each size and lane, where the first of them ends.

use super::{
    bits::{self, Rows},
    boxes::{self, Block, FEATURES, LANES, Rank},
    budget::{ANY, Budget, full},
    cores::Cores,
    fits::Fit,
    list::List,
    sample::Sample,
    scan::Scan,
};

/// Rows for each leaf of a low side past which its threshold is found by bisection.
const DENSE: usize = 10;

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
    blocks: usize,
    /// For each size and lane, the lowest value that a side of that size cannot reach. Size 0 holds
    /// the box of all the rows, whose end no side reaches.
    stops: Vec<Block<R::Rank>>,
    /// The cores inside `rows` among the first `seen`, by the largest size that each defeats.
    /// The cores inside a side are among these.
    lists: Vec<List>,
    seen: usize,
    /// The root being tried, and the tree for its low side once there is one.
    pub root: Root<R::Rank>,
    pub low: Option<Fit<R>>,
}

impl<R: Rows> Frame<R> {
    pub fn new(rows: R, budget: Budget) -> Self {
        let (stops, lists) = (Vec::new(), Vec::new());
        Self {
            rows,
            budget,
            total: 0,
            least: 0,
            blocks: 0,
            stops,
            lists,
            seen: 0,
            root: Root::default(),
            low: None,
        }
    }

    /// Starts afresh, knowing only that a leaf cannot hold two classes.
    #[inline(always)]
    pub fn open(&mut self, sample: &Sample<R>) {
        (self.total, self.least) = match self.budget.leaves {
            ANY => (4, 2),
            leaves => {
                (leaves as usize, leaves.saturating_sub(full(self.budget.side_depth())).max(1) as usize)
            }
        };
        (self.blocks, self.seen) = (sample.blocks(), 0);
        if self.lists.len() < self.total {
            self.lists.resize_with(self.total, List::default);
        }
        self.lists[..self.total].iter_mut().for_each(List::clear);
        if self.stops.len() < self.total * self.blocks {
            self.stops.resize(self.total * self.blocks, Block::lowest());
        }
        for block in 0..self.blocks {
            let (hull, leaf) = sample.outline(&self.rows, block);
            for size in 0..self.total {
                self.stops[size * self.blocks + block] = hull;
            }
            self.stops[self.blocks + block] = leaf;
        }
    }

    #[inline(always)]
    pub fn stops(&self, size: usize) -> &[Block<R::Rank>] {
        &self.stops[size * self.blocks..][..self.blocks]
    }

    #[inline(always)]
    pub fn lists(&self) -> &[List] {
        &self.lists[..self.total]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.stops[..]) + self.lists.iter().map(List::bytes).sum::<usize>()
    }

    /// What a side of this size may spend.
    #[inline(always)]
    pub fn side(&self, size: usize) -> Budget {
        Budget::new(if self.budget.leaves == ANY { ANY } else { size as u32 }, self.budget.side_depth())
    }

    /// Takes its share of the cores that `parent` holds. Returns a measure of the work.
    #[inline(always)]
    pub fn inherit(&mut self, parent: &Self, cores: &Cores<R>, scratch: &mut List, scan: impl Scan) -> usize {
        self.seen = parent.seen;
        let mut work = 0;
        if parent.budget.depth == ANY {
            for size in 2..self.total {
                self.lists[size].select(&parent.lists[size], &self.rows, scan);
                work += parent.lists[size].cores().len() / 4;
            }
        } else if self.total > 2 {
            // A level further down, a core may defeat more leaves.
            for list in parent.lists() {
                scratch.select(list, &self.rows, scan);
                scratch.cores().iter().for_each(|&core| _ = self.enlist(core as usize, cores));
                work += list.cores().len() / 4 + scratch.cores().len();
            }
        }
        for (block, hulls) in cores.hulls.0.iter().enumerate() {
            let mut stop = self.stops[block];
            for size in (2..self.total).rev() {
                stop.lower_to(hulls, self.lists[size].cores());
                self.stops[size * self.blocks + block] = stop;
                work += self.lists[size].cores().len();
            }
        }
        work
    }

    /// Takes its share of the cores learned since it last looked.
    #[inline(always)]
    pub fn catch_up(&mut self, cores: &Cores<R>) {
        let (blocks, mut largest) = (self.blocks, 0);
        for core in std::mem::replace(&mut self.seen, cores.all.len())..cores.all.len() {
            if cores.all[core].rows.within(&self.rows) {
                let size = self.enlist(core, cores);
                largest = largest.max(size);
                for (stop, hulls) in self.stops[size * blocks..].iter_mut().zip(&cores.hulls.0) {
                    stop.lower(&hulls[core]);
                }
            }
        }
        for at in (2 * blocks..largest * blocks).rev() {
            let larger = self.stops[at + blocks];
            self.stops[at].lower(&larger);
        }
    }

    /// Lists a core under the largest size that it defeats, and returns that size.
    #[inline(always)]
    fn enlist(&mut self, at: usize, cores: &Cores<R>) -> usize {
        let core = &cores.all[at];
        let size = match core.budget.defeats(self.budget.side_depth()) {
            ANY => self.total - 1,
            _ if self.budget.leaves == ANY => 1,
            leaves => (leaves as usize).min(self.total - 1),
        };
        self.lists[size].push(at, &core.rows);
        size
    }

    /// Marks enough cores to give the same stops again, so that forgetting undoes no progress here.
    #[inline(always)]
    pub fn protect(&self, cores: &Cores<R>, keep: &mut [bool]) {
        for (block, hulls) in cores.hulls.0.iter().enumerate() {
            let mut larger = self.stops[block];
            for size in (2..self.total).rev() {
                let stop = self.stops(size)[block];
                let mut owed = larger.above(&stop);
                for &core in self.lists[size].cores().iter().rev() {
                    if owed == 0 {
                        break;
                    }
                    let still = owed & hulls[core as usize].above(&stop);
                    keep[core as usize] |= still != owed;
                    owed = still;
                }
                larger = stop;
            }
        }
    }

    /// A root that is not ruled out. Its low side is the smaller, and takes all the rows that it might.
    /// The best takes many rows with few leaves, as a failure there rules out the most other roots.
    /// Those that are `taken` come last.
    #[inline(always)]
    pub fn next_root(
        &self,
        sample: &Sample<R>,
        taken: impl Fn(usize, usize) -> bool,
    ) -> Option<Root<R::Rank>> {
        let (mut best, mut most, rows) = (None, 0, self.rows.count() as usize);
        for size in (self.least..=self.total / 2).rev() {
            // With equal sizes, a feature's two lanes give the same roots.
            let wanted = if 2 * size == self.total { (1 << FEATURES) - 1 } else { u64::MAX };
            for (block, (low, high)) in self.stops(size).iter().zip(self.stops(self.total - size)).enumerate()
            {
                for lane in bits::ones(low.above(&high.starts()) & wanted).map(|lane| LANES * block + lane) {
                    let limit = boxes::at(self.stops(size), lane);
                    let low_rows = sample.under(&self.rows, lane, limit).count() as usize;
                    let mut score = 2 * low_rows * self.total + (self.total - size) * rows;
                    if score > most && taken(size, lane) {
                        score = 1;
                    }
                    if score > most {
                        (best, most) = (Some(Root { size, lane, limit }), score);
                    }
                }
            }
        }
        best.map(|mut root| {
            // With far more rows than its leaves could fit, a low side would creep down a few rows at a time.
            if root.size > 1
                && sample.under(&self.rows, root.lane, root.limit).count() as usize > DENSE * root.size
            {
                let start = !boxes::at(self.stops(self.total - root.size), root.lane ^ FEATURES);
                root.limit = Rank::new((start.index() + root.limit.index()) / 2 + 1);
            }
            root
        })
    }
}
