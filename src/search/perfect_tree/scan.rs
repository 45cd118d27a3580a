//! The vector instructions that the compiler does not find by itself, picked at run time.
//!
//! A [`Job`] is compiled once for each instruction set, so all that it inlines is vectorised for that set.

/// Entries that a scan takes at once.
pub const STEP: usize = 8;

/// An instruction set that this processor has. The defaults work anywhere.
pub trait Scan: Copy {
    /// Adds to each of `sums` the bits that its word has of `mask`.
    #[inline(always)]
    fn gather(self, sums: &mut [u64; STEP], words: &[u64; STEP], mask: u64) {
        *sums = std::array::from_fn(|at| sums[at] | words[at] & mask);
    }

    /// A bit for each word that is zero.
    #[inline(always)]
    fn zeros(self, words: &[u64; STEP]) -> u8 {
        (0..STEP).fold(0, |bits, at| bits | u8::from(words[at] == 0) << at)
    }

    /// Copies the words that `keep` has a bit for to the start of `out`, and anything after them.
    #[inline(always)]
    fn pack_words(self, words: &[u64; STEP], keep: u8, out: &mut [u64; STEP]) {
        *out = PACKED[usize::from(keep)].map(|at| words[at as usize % STEP]);
    }

    /// As [`Self::pack_words`].
    #[inline(always)]
    fn pack_cores(self, cores: &[u32; STEP], keep: u8, out: &mut [u32; STEP]) {
        *out = PACKED[usize::from(keep)].map(|at| cores[at as usize % STEP]);
    }
}

/// For each byte, the positions of its bits.
static PACKED: [[u32; STEP]; 256] = {
    let (mut packed, mut entry) = ([[0; STEP]; 256], 0);
    while entry < 256 * STEP {
        let (byte, bit) = (entry / STEP, entry % STEP);
        packed[byte][(byte % (1 << bit)).count_ones() as usize] = bit as u32;
        entry += 1;
    }
    packed
};

#[derive(Clone, Copy)]
struct Portable;

impl Scan for Portable {}

/// Work whose `run`, and all that is hot in it, is `#[inline(always)]`.
pub trait Job {
    type Output;
    fn run(self, scan: impl Scan) -> Self::Output;
}

/// Runs `job` with the best instructions that this processor has.
pub fn run<J: Job>(job: J) -> J::Output {
    run_below(0, job)
}

/// Runs `job` without the `skip` best instruction sets.
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables))]
pub fn run_below<J: Job>(skip: usize, job: J) -> J::Output {
    #[cfg(target_arch = "x86_64")]
    {
        use std::arch::is_x86_feature_detected as has;
        if has!("avx2") && has!("bmi1") && has!("bmi2") && has!("popcnt") {
            if skip == 0 && has!("avx512bw") && has!("avx512vl") {
                // SAFETY: detected just now.
                return unsafe { x86::with_avx512(job) };
            } else if skip <= 1 {
                // SAFETY: detected just now.
                return unsafe { x86::with_avx2(job) };
            }
        }
    }
    job.run(Portable)
}

/// SAFETY: each type is made only where its instructions are enabled, and vectors are transmuted only
/// to and from arrays of integers.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::{arch::x86_64::*, mem::transmute};

    use super::{Job, PACKED, STEP, Scan};

    #[target_feature(enable = "avx512bw,avx512vl,bmi1,bmi2,popcnt")]
    pub fn with_avx512<J: Job>(job: J) -> J::Output {
        job.run(Avx512)
    }

    #[target_feature(enable = "avx2,bmi1,bmi2,popcnt")]
    pub fn with_avx2<J: Job>(job: J) -> J::Output {
        job.run(Avx2)
    }

    #[derive(Clone, Copy)]
    struct Avx512;

    #[expect(clippy::missing_transmute_annotations, reason = "the intrinsics name the types")]
    impl Scan for Avx512 {
        #[inline(always)]
        fn gather(self, sums: &mut [u64; STEP], words: &[u64; STEP], mask: u64) {
            unsafe {
                let bits = _mm512_and_si512(transmute(*words), _mm512_set1_epi64(mask as i64));
                *sums = transmute(_mm512_or_si512(transmute(*sums), bits));
            }
        }

        #[inline(always)]
        fn zeros(self, words: &[u64; STEP]) -> u8 {
            unsafe { _mm512_cmpeq_epi64_mask(transmute(*words), _mm512_setzero_si512()) }
        }

        #[inline(always)]
        fn pack_words(self, words: &[u64; STEP], keep: u8, out: &mut [u64; STEP]) {
            *out =
                unsafe { transmute(_mm512_mask_compress_epi64(transmute(*words), keep, transmute(*words))) };
        }

        #[inline(always)]
        fn pack_cores(self, cores: &[u32; STEP], keep: u8, out: &mut [u32; STEP]) {
            *out =
                unsafe { transmute(_mm256_mask_compress_epi32(transmute(*cores), keep, transmute(*cores))) };
        }
    }

    #[derive(Clone, Copy)]
    struct Avx2;

    /// Each bit of a half byte twice, so that words can be packed as pairs of halves.
    const DOUBLED: [u8; 16] = [0, 3, 12, 15, 48, 51, 60, 63, 192, 195, 204, 207, 240, 243, 252, 255];

    #[expect(clippy::missing_transmute_annotations, reason = "the intrinsics name the types")]
    impl Scan for Avx2 {
        #[inline(always)]
        fn gather(self, sums: &mut [u64; STEP], words: &[u64; STEP], mask: u64) {
            for (sums, words) in sums.as_chunks_mut::<4>().0.iter_mut().zip(words.as_chunks::<4>().0) {
                unsafe {
                    let bits = _mm256_and_si256(transmute(*words), _mm256_set1_epi64x(mask as i64));
                    *sums = transmute(_mm256_or_si256(transmute(*sums), bits));
                }
            }
        }

        #[inline(always)]
        fn zeros(self, words: &[u64; STEP]) -> u8 {
            let mut bits = 0;
            for (half, words) in words.as_chunks::<4>().0.iter().enumerate() {
                let zero = unsafe { _mm256_cmpeq_epi64(transmute(*words), _mm256_setzero_si256()) };
                bits |= unsafe { _mm256_movemask_pd(_mm256_castsi256_pd(zero)) } << (4 * half);
            }
            bits as u8
        }

        #[inline(always)]
        fn pack_words(self, words: &[u64; STEP], keep: u8, out: &mut [u64; STEP]) {
            let halves = [(0, keep & 15), ((keep & 15).count_ones() as usize, keep >> 4)];
            for (words, (start, keep)) in words.as_chunks::<4>().0.iter().zip(halves) {
                let order = PACKED[usize::from(DOUBLED[usize::from(keep)])];
                let packed: [u64; 4] =
                    unsafe { transmute(_mm256_permutevar8x32_epi32(transmute(*words), transmute(order))) };
                out[start..][..4].copy_from_slice(&packed);
            }
        }

        #[inline(always)]
        fn pack_cores(self, cores: &[u32; STEP], keep: u8, out: &mut [u32; STEP]) {
            let order = PACKED[usize::from(keep)];
            *out = unsafe { transmute(_mm256_permutevar8x32_epi32(transmute(*cores), transmute(order))) };
        }
    }
}
