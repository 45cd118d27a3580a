//! Turns a subproblem with no root left into a core, as tight as the cores inside it allow.
//!
//! Each face of the box is shaved if the remaining cores still rule out every root. Nearly every shave
//! that fails does so on the most lopsided roots, whose lists are short, so only those are tried for
//! each. Picking the new core's parts then confirms all the shaves at once.

use super::{
    bits::{self, Rows},
    boxes::{Block, FEATURES, LANES, Rank},
    cores::Cores,
    frame::Frame,
    list::List,
    sample::Sample,
    scan::Scan,
};

/// What an explanation draws on.
pub struct Scene<'s, 'a, R: Rows, S> {
    pub scan: S,
    pub frame: &'s Frame<R>,
    pub cores: &'s Cores<R>,
    pub sample: &'s Sample<'a, R>,
}

impl<R: Rows, S: Scan> Scene<'_, '_, R, S> {
    /// A core within `room` that defeats `size`, and the largest size that it defeats.
    #[inline(always)]
    fn find(&self, size: usize, room: &R) -> Option<(usize, usize)> {
        for defeats in size..self.frame.total {
            if let Some(core) = self.frame.lists()[defeats].find(room, self.scan) {
                return Some((core, defeats));
            }
        }
        None
    }
}

/// One block of the box of some rows, and of where a leaf on them stops.
type Outline<K> = (Block<K>, Block<K>);

#[derive(Default)]
pub struct Explainer<R: Rows> {
    /// The parts of the last core: earlier cores, and pairs of rows with different labels.
    /// They are all there only if they were asked for.
    pub cores: Vec<usize>,
    pub pairs: Vec<[usize; 2]>,
    /// The lanes whose faces may yet be shaved, each after the number of sampled rows behind its face.
    faces: Vec<(u32, usize)>,
    /// For each shave made, the sampled rows that it keeps.
    shaves: Vec<R>,
    outline: Vec<Outline<R::Rank>>,
    shaved_outline: Vec<Outline<R::Rank>>,
    /// Stops as in [`Frame`], but not capped by the box: from all the cores left, and from the parts alone.
    possible: Vec<Block<R::Rank>>,
    picked: Vec<Block<R::Rank>>,
    scratch: List,
}

/// A part that is missing: it would defeat `size` and lie within `room`.
struct Need<R> {
    size: usize,
    room: R,
}

/// Faces times blocks that one explanation may try. It binds only with hundreds of features.
const MOST_TRIES: usize = 1 << 13;

/// The lanes that have a threshold within `hull` that neither side's stop rules out.
#[inline(always)]
fn open<K: Rank>(low: &Block<K>, high: &Block<K>, hull: &Block<K>) -> u64 {
    low.min(hull).above(&high.min(hull).starts())
}

impl<R: Rows> Explainer<R> {
    /// The rows of a core for the subproblem. With `all_parts`, its parts are enough for a proof.
    #[inline(always)]
    pub fn explain(&mut self, scene: &Scene<R, impl Scan>, all_parts: bool) -> R {
        let Scene { frame, sample, .. } = *scene;
        self.outline.clear();
        self.outline.extend(frame.stops(0).iter().copied().zip(frame.stops(1).iter().copied()));
        if self.possible.len() < frame.total * sample.blocks() {
            self.possible.resize(frame.total * sample.blocks(), Block::lowest());
        }
        let mut rows = self.shave(scene);
        while let Err(need) = self.pick_parts(scene, &rows, all_parts) {
            self.undo_shaves(scene, &need);
            rows = self.shaves.iter().fold(frame.rows.clone(), |rows, kept| rows.and(kept));
            for block in 0..sample.blocks() {
                self.outline[block] = sample.outline(&rows, block);
            }
        }
        rows
    }

    /// Shaves faces while that seems possible. Those nearest the edge of the sample go first, since
    /// they keep the core out of the most subproblems.
    #[inline(always)]
    fn shave(&mut self, scene: &Scene<R, impl Scan>) -> R {
        let Scene { frame, sample, .. } = *scene;
        let (mut rows, mut tries) = (frame.rows.clone(), MOST_TRIES / sample.blocks());
        // Rows that were alone on a face that had to stay.
        let mut needed = sample.none.clone();
        let note = |needed: &mut R, face: R| {
            if face.count() == 1 {
                *needed = needed.or(&face);
            }
        };
        self.faces.clear();
        self.shaves.clear();

        for (block, hull) in frame.stops(0).iter().enumerate() {
            for lane in bits::ones(hull.above(&hull.starts())).take(tries) {
                let kept = sample.under(&sample.all, LANES * block + lane, hull.0[lane]);
                if needed.within(&kept) {
                    tries -= 1;
                    if self.lopsided_closed(scene, &rows.and(&kept)) {
                        self.faces.push((kept.count(), LANES * block + lane));
                    } else {
                        note(&mut needed, rows.minus(&kept));
                    }
                }
            }
        }
        while let Some(at) = (0..self.faces.len()).max_by_key(|&at| self.faces[at].0) {
            let (_, lane) = self.faces.swap_remove(at);
            let hull = &self.outline[lane / LANES].0.0;
            let (start, end) = (!hull[(lane % LANES) ^ FEATURES], hull[lane % LANES]);
            if start == end {
                continue;
            }
            let kept = sample.under(&sample.all, lane, end);
            if !needed.within(&kept) {
                continue;
            }
            let (rest, face) = (rows.and(&kept), rows.minus(&kept));
            if self.may_shave(scene, &rest) {
                std::mem::swap(&mut self.outline, &mut self.shaved_outline);
                self.faces.push((kept.count().saturating_sub(face.count()), lane));
                self.shaves.push(kept);
                rows = rest;
            } else {
                note(&mut needed, face);
            }
        }
        rows
    }

    /// Undoes the shaves that cut into some core that meets `need`, or failing that the last one.
    #[inline(always)]
    fn undo_shaves(&mut self, scene: &Scene<R, impl Scan>, need: &Need<R>) {
        let mut room = need.room.and(&scene.frame.rows);
        let found = if need.size > 1 { scene.find(need.size, &room) } else { None };
        let Some((mut core, _)) = found else {
            self.shaves.pop().expect("the whole subproblem has no root left");
            return;
        };
        let mut at = 0;
        while let Some(kept) = self.shaves.get(at) {
            let narrower = room.and(kept);
            if !scene.cores.all[core].rows.within(kept) {
                let Some((other, _)) = scene.find(need.size, &narrower) else {
                    self.shaves.remove(at);
                    continue;
                };
                core = other;
            }
            (room, at) = (narrower, at + 1);
        }
    }

    /// Works out the possible stops for `size` on `rows`, given those for the next size up.
    #[inline(always)]
    fn absorb(&mut self, scene: &Scene<R, impl Scan>, rows: &R, size: usize) {
        let blocks = self.outline.len();
        self.scratch.select(&scene.frame.lists()[size], rows, scene.scan);
        for (block, hulls) in scene.cores.hulls.0.iter().enumerate() {
            let largest = size + 1 == scene.frame.total;
            let mut stop =
                if largest { Block::highest() } else { self.possible[(size + 1) * blocks + block] };
            stop.lower_to(hulls, self.scratch.cores());
            self.possible[size * blocks + block] = stop;
        }
    }

    /// Whether the most lopsided roots of `rest` are ruled out, if its small sides stop where they do now.
    #[inline(always)]
    fn lopsided_closed(&mut self, scene: &Scene<R, impl Scan>, rest: &R) -> bool {
        let (frame, blocks) = (scene.frame, self.outline.len());
        let most = frame.total - frame.least;
        if most == 1 {
            return true;
        }
        for size in (most..frame.total).rev() {
            self.absorb(scene, rest, size);
        }
        let mut lanes = 0;
        for (block, (hull, leaf)) in self.outline.iter().enumerate() {
            let low = if frame.least == 1 { leaf } else { &frame.stops(frame.least)[block] };
            lanes |= open(low, &self.possible[most * blocks + block], hull);
        }
        lanes == 0
    }

    /// Whether the lopsided roots of `rest` seem ruled out. For a low side of one leaf, this is exact.
    #[inline(always)]
    fn may_shave(&mut self, scene: &Scene<R, impl Scan>, rest: &R) -> bool {
        let Scene { frame, sample, .. } = *scene;
        let (blocks, least, most) = (sample.blocks(), frame.least, frame.total - frame.least);
        if !self.lopsided_closed(scene, rest) || sample.pure(rest).is_some() {
            return false;
        }
        self.shaved_outline.clear();
        for block in 0..blocks {
            let (hull, leaf) = sample.outline(rest, block);
            let high = if most == 1 { &leaf } else { &self.possible[most * blocks + block] };
            if least == 1 && open(&leaf, high, &hull) != 0 {
                return false;
            }
            self.shaved_outline.push((hull, leaf));
        }
        for low in least + 1..=(least + 2).min(frame.total / 2) {
            let high = frame.total - low;
            self.absorb(scene, rest, high);
            for (block, (hull, _)) in self.shaved_outline.iter().enumerate() {
                if open(&frame.stops(low)[block], &self.possible[high * blocks + block], hull) != 0 {
                    return false;
                }
            }
        }
        true
    }

    /// Picks parts that rule out every root of `rows`, if there are such.
    #[inline(always)]
    fn pick_parts(&mut self, scene: &Scene<R, impl Scan>, rows: &R, all_parts: bool) -> Result<(), Need<R>> {
        let (&Frame { total, least, .. }, blocks) = (scene.frame, self.outline.len());
        for size in (total.div_ceil(2).max(2)..total).rev() {
            self.absorb(scene, rows, size);
        }
        self.cores.clear();
        self.pairs.clear();
        self.picked.clear();
        self.picked.resize(total * blocks, Block::highest());
        for (block, &(_, leaf)) in self.outline.iter().enumerate() {
            self.possible[blocks + block] = leaf;
            if !all_parts {
                self.picked[blocks + block] = leaf;
            }
        }
        // Each small side must stop by where the large side can: that shows the rows to be a core.
        // A proof also needs the large side's parts, which must stop it by where the small side does.
        let sides = total / 2 + 1 - least;
        for step in 0..if all_parts { 2 * sides } else { sides } {
            let small = step < sides;
            let size = if small { total / 2 - step } else { total - least - (step - sides) };
            for block in 0..blocks {
                loop {
                    let facing = if small { &self.possible } else { &self.picked };
                    let (facing, hull) = (&facing[(total - size) * blocks + block], &self.outline[block].0);
                    let open = open(&self.picked[size * blocks + block], facing, hull);
                    let Some(lane) = bits::ones(open).next() else { break };
                    let end = !facing.0[lane ^ FEATURES].min(hull.0[lane ^ FEATURES]);
                    let room =
                        scene.sample.under(&scene.sample.all, LANES * block + lane, end + Rank::new(1));
                    self.pick(scene, size, &room.and(rows)).ok_or(Need { size, room })?;
                }
            }
        }
        Ok(())
    }

    /// Picks a part that defeats `size` and lies within `room`, if there is one.
    #[inline(always)]
    fn pick(&mut self, scene: &Scene<R, impl Scan>, size: usize, room: &R) -> Option<()> {
        let blocks = self.outline.len();
        if size == 1 {
            let a = room.first()?;
            let b = room.minus(&scene.sample.class(a).1).first()?;
            self.pairs.push([a, b]);
            for (block, points) in scene.sample.points.0.iter().enumerate() {
                self.picked[blocks + block].lower(&points[a].max(&points[b]));
            }
        } else {
            let (core, defeats) = scene.find(size, room)?;
            self.cores.push(core);
            for (block, hulls) in scene.cores.hulls.0.iter().enumerate() {
                for size in 1..=defeats {
                    self.picked[size * blocks + block].lower(&hulls[core]);
                }
            }
        }
        Some(())
    }
}
