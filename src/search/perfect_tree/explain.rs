//! Turns a subproblem with no root left into a core, as tight as the cores inside it allow.

use super::{
    bits::{self, Rows},
    boxes::{self, Block, FEATURES, LANES, Rank},
    cores::Cores,
    frame::Frame,
    knob,
    sample::Sample,
};

/// The parts of a new core.
pub struct Parts<R: Rows> {
    /// Their rows, and others in the box around those.
    pub rows: R,
    pub cores: Vec<usize>,
    /// Pairs of rows with different labels.
    pub pairs: Vec<[usize; 2]>,
    /// As in [`Frame`], from the parts alone. They may lie beyond `hull`.
    stops: Vec<Block<R::Rank>>,
    hull: Vec<Block<R::Rank>>,
}

impl<R: Rows> Parts<R> {
    pub fn new(none: &R) -> Self {
        Self { rows: none.clone(), cores: Vec::new(), pairs: Vec::new(), stops: Vec::new(), hull: Vec::new() }
    }

    /// Picks parts until they rule out every root that parts their own rows.
    #[inline(always)]
    pub fn explain(&mut self, frame: &Frame<R>, cores: &Cores<R>, sample: &Sample<R>, complete: bool) {
        let (blocks, total) = (sample.blocks(), frame.total);
        self.rows = sample.none.clone();
        self.cores.clear();
        self.pairs.clear();
        self.hull.clear();
        self.hull.resize(blocks, Block::lowest());
        self.stops.clear();
        self.stops.resize(total * blocks, Block::highest());
        let largest = (2..total).rev().find(|&size| !frame.lists()[size].cores().is_empty());
        self.add_part(frame, cores, sample, largest.unwrap_or(1), &frame.rows);

        // A part can widen the box, which opens more roots.
        let mut explained = 0;
        while explained < self.cores.len() + self.pairs.len() {
            explained = self.cores.len() + self.pairs.len();
            for size in frame.least..=total / 2 {
                for block in 0..blocks {
                    loop {
                        let (low, high) = (self.stop(size, block), self.stop(total - size, block).starts());
                        let Some(lane) = bits::ones(low.above(&high)).next() else { break };
                        let (high, lane) = (high.0[lane], LANES * block + lane);
                        // The high side must be stopped by where the low side can be; then the low side.
                        let reach = boxes::at(frame.stops(size), lane);
                        let (size, lane, end) = if high < reach {
                            (total - size, lane ^ FEATURES, !reach)
                        } else {
                            (size, lane, high)
                        };
                        let room = sample.under(&frame.rows, lane, end + Rank::new(1));
                        self.add_part(frame, cores, sample, size, &room);
                        if !complete && (frame.rows.minus(&self.rows).count() as usize) < knob(18, 1) {
                            self.rows = frame.rows.clone();
                            return;
                        }
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn stop(&self, size: usize, block: usize) -> Block<R::Rank> {
        let mut stop = self.stops[size * self.hull.len() + block];
        stop.lower(&self.hull[block]);
        stop
    }

    /// Adds a part that defeats `size` and lies within `room`, with as few new rows as it can.
    #[inline(always)]
    fn add_part(&mut self, frame: &Frame<R>, cores: &Cores<R>, sample: &Sample<R>, size: usize, room: &R) {
        let (blocks, before) = (self.hull.len(), self.rows.clone());
        if size == 1 {
            let cheapest =
                |rows: &R| rows.and(&before).first().or(rows.first()).expect("the room has two classes");
            let a = cheapest(room);
            let b = cheapest(&room.minus(&sample.class(a).1));
            self.pairs.push([a, b]);
            self.rows.insert(a);
            self.rows.insert(b);
            for (block, points) in sample.points.0.iter().enumerate() {
                let mut ends = points[a];
                ends.raise(&points[b]);
                self.hull[block].raise(&ends);
                self.stops[blocks + block].lower(&ends);
            }
        } else {
            let (mut best, mut defeats) = (u64::MAX, 0);
            for size in (size..frame.total).rev() {
                let cheapest = frame.lists()[size].cheapest(room, &before);
                super::stat(4, frame.lists()[size].cores().len());
                if cheapest >> 32 < best >> 32 {
                    (best, defeats) = (cheapest, size);
                    if best >> 32 == 0 {
                        break;
                    }
                }
            }
            let core = !(best as u32) as usize;
            self.cores.push(core);
            self.rows = before.or(&cores.all[core].rows);
            for (block, hulls) in cores.hulls.0.iter().enumerate() {
                let ends = hulls[core];
                self.hull[block].raise(&ends);
                for size in 1..=defeats {
                    self.stops[size * blocks + block].lower(&ends);
                }
            }
        }
        if self.rows != before && knob(14, 1) == 1 {
            // Subproblems are boxes, so rows inside the box cost nothing.
            let mut outside = sample.none.clone();
            for (points, hull) in sample.points.0.iter().zip(&self.hull) {
                frame.rows.minus(&self.rows).minus(&outside).for_each(
                    #[inline(always)]
                    |row| outside.as_mut()[row / 64] |= u64::from(points[row].above(hull) != 0) << (row % 64),
                );
            }
            self.rows = frame.rows.minus(&outside);
        }
    }
}
