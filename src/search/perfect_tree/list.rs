//! Lists of cores, laid out so that a scan takes eight of them in a step.

use super::{
    bits::Rows,
    scan::{STEP, Scan},
};

/// The rows and positions of some cores, oldest first.
#[derive(Default)]
pub struct List {
    len: usize,
    /// The length of `cores` and of each plane. It leaves a whole step to spare.
    room: usize,
    cores: Vec<u32>,
    /// From `start` on, which is on a cache line, a plane for each word of the rows.
    planes: Vec<u64>,
    start: usize,
}

impl List {
    #[inline(always)]
    pub fn cores(&self) -> &[u32] {
        &self.cores[..self.len]
    }

    /// Where a word of an entry is.
    #[inline(always)]
    fn place(&self, word: usize, at: usize) -> usize {
        self.start + word * self.room + at
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.cores[..]) + size_of_val(&self.planes[..])
    }

    #[inline(always)]
    fn reserve(&mut self, len: usize, words: usize) {
        if len + STEP > self.room {
            self.grow(len, words);
        }
    }

    #[cold]
    fn grow(&mut self, len: usize, words: usize) {
        let room = (len + len / 2 + 4 * STEP).next_multiple_of(STEP);
        let mut planes = vec![0; words * room + STEP];
        let start = planes.as_ptr().align_offset(64) % STEP;
        for word in 0..words {
            planes[start + word * room..][..self.len]
                .copy_from_slice(&self.planes[self.place(word, 0)..][..self.len]);
        }
        self.cores.resize(room, 0);
        (self.planes, self.room, self.start) = (planes, room, start);
    }

    #[inline(always)]
    pub fn push<R: Rows>(&mut self, core: usize, rows: &R) {
        self.reserve(self.len + 1, rows.as_ref().len());
        self.cores[self.len] = core as u32;
        for (word, &bits) in rows.as_ref().iter().enumerate() {
            let place = self.place(word, self.len);
            self.planes[place] = bits;
        }
        self.len += 1;
    }

    /// Becomes the list of those cores of `all` that lie within `rows`.
    #[inline(always)]
    pub fn select<R: Rows>(&mut self, all: &Self, rows: &R, scan: impl Scan) {
        self.len = 0;
        if all.len == 0 {
            return;
        }
        let rows = rows.as_ref();
        self.reserve(all.len, rows.len());
        assert!(self.has_planes(rows.len()) && all.has_planes(rows.len()));
        let (from, to) = (all.planes[all.start..].as_ptr(), self.planes[self.start..].as_mut_ptr());
        let (from_cores, to_cores) = (all.cores.as_ptr(), self.cores.as_mut_ptr());
        let (from_room, to_room, mut len, mut keep) = (all.room, self.room, 0, 0);
        for first in (0..all.len).step_by(STEP) {
            // SAFETY: `len <= first < all.len`, and both lists have a step to spare past that.
            // Checking each step's bounds would cost as much as the step.
            unsafe {
                keep = all.within(first, rows, scan);
                for word in 0..rows.len() {
                    let words = &*from.add(word * from_room + first).cast();
                    scan.pack_words(words, keep, &mut *to.add(word * to_room + len).cast());
                }
                scan.pack_cores(&*from_cores.add(first).cast(), keep, &mut *to_cores.add(len).cast());
            }
            len += keep.count_ones() as usize;
        }
        self.len = len - (keep & !all.last_step()).count_ones() as usize;
    }

    /// The latest core within `rows`.
    #[inline(always)]
    pub fn find<R: Rows>(&self, rows: &R, scan: impl Scan) -> Option<usize> {
        assert!(self.len == 0 || self.has_planes(rows.as_ref().len()));
        let mut entries = self.last_step();
        for first in (0..self.len.div_ceil(STEP)).rev().map(|step| step * STEP) {
            // SAFETY: `first < self.len`.
            if let Some(at) = (entries & unsafe { self.within(first, rows.as_ref(), scan) }).checked_ilog2() {
                return Some(self.cores[first + at as usize] as usize);
            }
            entries = u8::MAX;
        }
        None
    }

    #[inline(always)]
    fn has_planes(&self, words: usize) -> bool {
        self.place(words, 0) <= self.planes.len()
    }

    /// A bit for each entry that the last step has.
    #[inline(always)]
    fn last_step(&self) -> u8 {
        u8::MAX >> (self.len.wrapping_neg() % STEP)
    }

    /// A bit for each entry of the step at `first` that lies within `rows`.
    ///
    /// # Safety
    /// There must be a plane for each word of `rows`, and `first` be less than the length.
    #[inline(always)]
    unsafe fn within(&self, first: usize, rows: &[u64], scan: impl Scan) -> u8 {
        let mut outside = [0; STEP];
        for (word, &allowed) in rows.iter().enumerate() {
            // SAFETY: each plane has a step to spare.
            let words: &[u64; STEP] = unsafe { &*self.planes.as_ptr().add(self.place(word, first)).cast() };
            scan.gather(&mut outside, words, !allowed);
        }
        scan.zeros(&outside)
    }
}

#[cfg(test)]
mod tests {
    use super::{super::scan, *};
    use crate::model::Rng;

    struct Scans;

    impl scan::Job for Scans {
        type Output = ();

        fn run(self, scan: impl Scan) {
            let mut rng = Rng::new(1);
            for len in 0..200 {
                let mut sparse = || [(); 2].map(|()| rng.bits() & rng.bits() & rng.bits() & rng.bits());
                let sets: Vec<[u64; 2]> = (0..len).map(|_| sparse()).collect();
                let room = sparse().map(|word| !word);
                let [mut all, mut some] = <[List; 2]>::default();
                sets.iter().enumerate().for_each(|(core, rows)| all.push(core, rows));

                let inside: Vec<_> = (0..len).filter(|&at| sets[at].within(&room)).collect();
                assert_eq!(all.find(&room, scan), inside.last().copied());
                some.select(&all, &room, scan);
                assert!(some.cores().iter().map(|&core| core as usize).eq(inside.iter().copied()));
                let rows = |at| [0, 1].map(|word| some.planes[some.place(word, at)]);
                assert!((0..inside.len()).all(|at| rows(at) == sets[inside[at]]));
            }
        }
    }

    #[test]
    fn scans_agree_with_their_definitions_on_each_instruction_set() {
        (0..3).for_each(|skip| scan::run_below(skip, Scans));
    }
}
