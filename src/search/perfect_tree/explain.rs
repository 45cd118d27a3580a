//! Turns a subproblem with no root left into a core, as tight as the cores inside it allow.

use super::{
    bits::{self, Block, FEATURES, LANES, Rank, Rows},
    cores::Cores,
    frame::Frame,
    knob,
    sample::Sample,
};

/// The parts of a new core.
pub struct Parts<R: Rows> {
    pub rows: R,
    pub cores: Vec<u32>,
    /// Pairs of rows with different labels.
    pub pairs: Vec<[usize; 2]>,
    /// As in [`Frame`], from the parts alone.
    stops: Vec<Block<R::Rank>>,
    hull: Vec<Block<R::Rank>>,
}

impl<R: Rows> Parts<R> {
    pub fn new(none: &R) -> Self {
        Self { rows: none.clone(), cores: Vec::new(), pairs: Vec::new(), stops: Vec::new(), hull: Vec::new() }
    }

    /// Picks parts until they rule out every root that parts their own rows.
    #[inline(always)]
    pub fn explain(&mut self, frame: &Frame<R>, cores: &Cores<R>, sample: &Sample<R>) {
        let (blocks, total, zero) = (frame.blocks, frame.total, R::Rank::default());
        self.rows = sample.none.clone();
        self.cores.clear();
        self.pairs.clear();
        self.hull.clear();
        self.hull.resize(blocks, Block::splat(zero));
        self.stops.clear();
        self.stops.resize(total * blocks, Block::splat(!zero));
        if let Some(size) = (2..total).rev().find(|&size| !frame.by_size[size].is_empty()) {
            self.add_part(frame, cores, sample, size, 0, bits::at(frame.stops(0), 0));
        } else {
            self.add_part(frame, cores, sample, 1, 0, bits::at(frame.stops(0), 0));
        }
        loop {
            let before = self.cores.len() + self.pairs.len();
            for step in frame.least..=total / 2 {
                let size = if knob(3, 0) == 1 { total / 2 + frame.least - step } else { step };
                for block in 0..blocks {
                    loop {
                        let (low, high) = (self.stop(size, block), self.stop(total - size, block).starts());
                        let Some(lane) = bits::ones(low.above(&high)).next() else { break };
                        let (low, high, lane) = (low.0[lane], high.0[lane], LANES * block + lane);
                        // One of the two sides must be stopped sooner than it is.
                        let need = bits::at(frame.stops(size), lane);
                        let (size, lane, end) = if high < need {
                            let can = !bits::at(frame.stops(total - size), lane ^ FEATURES);
                            (
                                total - size,
                                lane ^ FEATURES,
                                if knob(5, 0) == 1 && low <= can { !low } else { !need },
                            )
                        } else {
                            (size, lane, high)
                        };
                        self.add_part(frame, cores, sample, size, lane, end);
                    }
                }
            }
            if before == self.cores.len() + self.pairs.len() {
                return;
            }
        }
    }

    #[inline(always)]
    fn stop(&self, size: usize, block: usize) -> Block<R::Rank> {
        let mut stop = self.stops[size * self.hull.len() + block];
        stop.lower(&self.hull[block]);
        stop
    }

    /// Adds a part that defeats `size` and ends by `end` in `lane`, with as few new rows as it can.
    #[inline(always)]
    fn add_part(
        &mut self,
        frame: &Frame<R>,
        cores: &Cores<R>,
        sample: &Sample<R>,
        size: usize,
        lane: usize,
        end: R::Rank,
    ) {
        let blocks = frame.blocks;
        let room = if end < bits::at(frame.stops(0), lane) {
            sample.under(&frame.rows, lane, Rank::new(end.index() + 1))
        } else {
            frame.rows.clone()
        };
        if size == 1 {
            let cheapest =
                |rows: &R| rows.and(&self.rows).first().or(rows.first()).expect("a leaf stops by here");
            let a = cheapest(&room);
            let b = cheapest(&room.minus(&sample.class(a).1));
            self.pairs.push([a, b]);
            self.rows.insert(a);
            self.rows.insert(b);
            for block in 0..blocks {
                let mut ends = sample.point(a)[block];
                ends.raise(&sample.point(b)[block]);
                self.hull[block].raise(&ends);
                self.stops[blocks + block].lower(&ends);
            }
            return;
        }
        let mut best = (u32::MAX, 0, 0);
        'scan: for size in (size..frame.total).rev() {
            for &core in frame.by_size[size].iter().rev() {
                let rows = &cores.rows[core as usize];
                super::stat(4, 1);
                if rows.within(&room) {
                    let cost = if knob(4, 0) == 1 { 0 } else { rows.minus(&self.rows).count() };
                    if cost < best.0 {
                        best = (cost, core, size);
                        if cost == 0 {
                            break 'scan;
                        }
                    }
                }
            }
        }
        let (_, core, size) = best;
        assert!(size > 0, "a core stops this side");
        self.cores.push(core);
        self.rows = self.rows.or(&cores.rows[core as usize]);
        for (block, ends) in cores.hull(core).iter().enumerate() {
            self.hull[block].raise(ends);
            for size in 1..=size {
                self.stops[size * blocks + block].lower(ends);
            }
        }
    }
}
