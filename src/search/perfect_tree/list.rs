//! Lists of cores, laid out so that a scan takes eight of them in a step.

use super::bits::Rows;

const STEP: usize = 8;

/// The rows and positions of some cores.
#[derive(Clone, Default)]
pub struct List {
    len: usize,
    /// The length of a plane. It leaves a whole step to spare.
    room: usize,
    /// A plane of positions, then a plane for each word of the rows.
    planes: Vec<u64>,
}

impl List {
    #[inline(always)]
    pub fn cores(&self) -> &[u64] {
        &self.planes[..self.len]
    }

    #[inline(always)]
    pub fn clear(&mut self) {
        self.len = 0;
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.planes[..])
    }

    #[inline(always)]
    fn reserve(&mut self, len: usize, words: usize) {
        if len + STEP > self.room {
            self.grow(len, words);
        }
    }

    #[cold]
    fn grow(&mut self, len: usize, words: usize) {
        let room = (len + len / 2 + 2 * STEP).next_multiple_of(STEP);
        let mut planes = vec![0; (1 + words) * room];
        for plane in 0..=words {
            planes[plane * room..][..self.len].copy_from_slice(&self.planes[plane * self.room..][..self.len]);
        }
        (self.planes, self.room) = (planes, room);
    }

    #[inline(always)]
    pub fn push<R: Rows>(&mut self, core: usize, rows: &R) {
        self.reserve(self.len + 1, rows.as_ref().len());
        self.planes[self.len] = core as u64;
        for (word, &bits) in rows.as_ref().iter().enumerate() {
            self.planes[(1 + word) * self.room + self.len] = bits;
        }
        self.len += 1;
    }

    /// Becomes the list of those cores of `all` that lie within `rows`.
    #[inline(always)]
    pub fn select<R: Rows>(&mut self, all: &Self, rows: &R) {
        self.len = 0;
        if all.len == 0 {
            return;
        }
        self.reserve(all.len, rows.as_ref().len());
        #[cfg(target_arch = "x86_64")]
        if avx512::detected() {
            // SAFETY: the processor has these instructions, and the room is reserved.
            return unsafe { avx512::select(self, all, rows) };
        }
        self.select_portably(all, rows);
    }

    #[inline(always)]
    fn select_portably<R: Rows>(&mut self, all: &Self, rows: &R) {
        for start in (0..all.len).step_by(64) {
            let mut outside = [0; 64];
            let outside = &mut outside[..(all.len - start).min(64)];
            for (word, &allowed) in rows.as_ref().iter().enumerate() {
                let plane = &all.planes[(1 + word) * all.room + start..];
                outside.iter_mut().zip(plane).for_each(|(outside, bits)| *outside |= bits & !allowed);
            }
            let hits =
                outside.iter().enumerate().fold(0, |hits, (at, &bits)| hits | u64::from(bits == 0) << at);
            for at in super::bits::ones(hits) {
                for plane in 0..=rows.as_ref().len() {
                    self.planes[plane * self.room + self.len] = all.planes[plane * all.room + start + at];
                }
                self.len += 1;
            }
        }
    }

    /// Of the cores within `room`, the latest with the fewest rows outside `free`: that count in the high
    /// half of the result, and the complement of its position in the low. With none, [`u64::MAX`].
    #[inline(always)]
    pub fn cheapest<R: Rows>(&self, room: &R, free: &R) -> u64 {
        if self.len == 0 {
            return u64::MAX;
        }
        #[cfg(target_arch = "x86_64")]
        if avx512::detected() {
            // SAFETY: the processor has these instructions, and the list holds sets of this width.
            return unsafe { avx512::cheapest(self, room, free) };
        }
        self.cheapest_portably(room, free)
    }

    #[inline(always)]
    fn cheapest_portably<R: Rows>(&self, room: &R, free: &R) -> u64 {
        let mut best = u64::MAX;
        for (at, &core) in self.cores().iter().enumerate() {
            let (mut outside, mut cost) = (0, 0);
            for (word, (room, free)) in room.as_ref().iter().zip(free.as_ref()).enumerate() {
                let bits = self.planes[(1 + word) * self.room + at];
                outside |= bits & !room;
                cost += u64::from((bits & !free).count_ones());
            }
            best = best.min(if outside == 0 { cost << 32 | u64::from(!(core as u32)) } else { u64::MAX });
        }
        best
    }
}

/// The compiler finds neither the compressing moves nor the masked tails by itself.
#[cfg(target_arch = "x86_64")]
mod avx512 {
    use std::arch::x86_64::*;

    use super::{List, Rows, STEP};

    #[inline(always)]
    pub fn detected() -> bool {
        is_x86_feature_detected!("avx512vpopcntdq") && super::super::knob(20, 1) == 1
    }

    /// A bit for each entry of the step at `start`.
    #[inline(always)]
    fn valid(list: &List, start: usize) -> u8 {
        (0xff_u32 >> STEP.saturating_sub(list.len - start)) as u8
    }

    /// # Safety
    /// `list` must have the plane, and `start` be at most its length.
    #[inline]
    #[target_feature(enable = "avx512f")]
    unsafe fn load(list: &List, plane: usize, start: usize) -> __m512i {
        debug_assert!(plane * list.room + start + STEP <= list.planes.len());
        // SAFETY: each plane has a step to spare.
        unsafe { _mm512_loadu_si512(list.planes.as_ptr().add(plane * list.room + start).cast()) }
    }

    /// # Safety
    /// Both lists must hold sets as wide as `rows`, and `some` have room for all of `all`.
    #[inline]
    #[target_feature(enable = "avx512f,popcnt")]
    pub unsafe fn select<R: Rows>(some: &mut List, all: &List, rows: &R) {
        let (out, room, mut len) = (some.planes.as_mut_ptr(), some.room, 0);
        for start in (0..all.len).step_by(STEP) {
            let mut keep = valid(all, start);
            // SAFETY: `len <= start < all.len`, and the planes of both have a step to spare past that.
            unsafe {
                for (word, &allowed) in rows.as_ref().iter().enumerate() {
                    let outside = _mm512_set1_epi64(!allowed as i64);
                    keep = _mm512_mask_testn_epi64_mask(keep, load(all, 1 + word, start), outside);
                }
                for plane in 0..=rows.as_ref().len() {
                    let entries = load(all, plane, start);
                    let kept = _mm512_mask_compress_epi64(entries, keep, entries);
                    _mm512_storeu_si512(out.add(plane * room + len).cast(), kept);
                }
            }
            len += keep.count_ones() as usize;
        }
        some.len = len;
    }

    /// # Safety
    /// `list` must hold sets as wide as `room`.
    #[inline]
    #[target_feature(enable = "avx512f,avx512vpopcntdq")]
    pub unsafe fn cheapest<R: Rows>(list: &List, room: &R, free: &R) -> u64 {
        let mut best = _mm512_set1_epi64(-1);
        for start in (0..list.len).step_by(STEP) {
            let (mut fits, mut cost) = (valid(list, start), _mm512_setzero_si512());
            for (word, (&room, &free)) in room.as_ref().iter().zip(free.as_ref()).enumerate() {
                // SAFETY: `start < list.len`.
                let bits = unsafe { load(list, 1 + word, start) };
                fits = _mm512_mask_testn_epi64_mask(fits, bits, _mm512_set1_epi64(!room as i64));
                let new = _mm512_and_si512(bits, _mm512_set1_epi64(!free as i64));
                cost = _mm512_add_epi64(cost, _mm512_popcnt_epi64(new));
            }
            // SAFETY: as above.
            let age = _mm512_xor_si512(unsafe { load(list, 0, start) }, _mm512_set1_epi64(u32::MAX.into()));
            best =
                _mm512_mask_min_epu64(best, fits, best, _mm512_or_si512(_mm512_slli_epi64::<32>(cost), age));
        }
        _mm512_reduce_min_epu64(best)
    }
}
