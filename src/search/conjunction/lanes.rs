//! Eight words at a time, with instructions picked at run time.
//!
//! The compiler does not find AVX-512's masks and compression by itself, hence the intrinsics.

use std::array::from_fn;

pub const LANES: usize = 8;

/// A set of instructions. Holding a value shows that the processor has them.
pub trait Lanes: Copy {
    type Vector: Copy;

    /// Calls `work` with these instructions enabled in all that is inlined into it.
    fn enable<R>(self, work: impl FnOnce() -> R) -> R;
    fn pack(self, words: [u64; LANES]) -> Self::Vector;
    fn unpack(self, a: Self::Vector) -> [u64; LANES];
    fn and(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn or(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn without(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn add(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn min(self, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    fn shift(self, a: Self::Vector, left: u32) -> Self::Vector;
    fn count_ones(self, a: Self::Vector) -> Self::Vector;
    /// A bit for each lane in which `a <= b`.
    fn at_most(self, a: Self::Vector, b: Self::Vector) -> u8;
    /// `a` in the lanes of `mask`, and `b` in the others.
    fn select(self, mask: u8, a: Self::Vector, b: Self::Vector) -> Self::Vector;
    /// The lanes of `mask` moved to the front; the rest is unspecified.
    fn compress(self, mask: u8, a: Self::Vector) -> Self::Vector;

    #[inline(always)]
    fn splat(self, word: u64) -> Self::Vector {
        self.pack([word; LANES])
    }

    #[inline(always)]
    fn load(self, words: &[u64], at: usize) -> Self::Vector {
        self.pack(words[at..at + LANES].try_into().expect("the length is right"))
    }

    #[inline(always)]
    fn store(self, words: &mut [u64], at: usize, a: Self::Vector) {
        words[at..at + LANES].copy_from_slice(&self.unpack(a));
    }

    /// A bit for each lane that is not zero.
    #[inline(always)]
    fn nonzeros(self, a: Self::Vector) -> u8 {
        !self.zeros(a)
    }

    /// A bit for each lane that is zero.
    #[inline(always)]
    fn zeros(self, a: Self::Vector) -> u8 {
        self.at_most(a, self.splat(0))
    }
}

/// Plain arrays, for any processor.
#[derive(Clone, Copy)]
pub struct Portable;

#[multiversion::multiversion(targets("x86_64+avx2+bmi1+bmi2+lzcnt+popcnt", "x86_64+popcnt"))]
fn with_best_features<R, F: FnOnce() -> R>(work: F) -> R {
    work()
}

/// Defines methods that apply an expression to each pair of lanes.
macro_rules! lanewise {
    ($($name:ident($a:ident, $b:ident) = $result:expr;)*) => {$(
        #[inline(always)]
        fn $name(self, a: Self::Vector, b: Self::Vector) -> Self::Vector {
            from_fn(|lane| {
                let ($a, $b) = (a[lane], b[lane]);
                $result
            })
        }
    )*};
}

impl Lanes for Portable {
    type Vector = [u64; LANES];

    lanewise! {
        and(a, b) = a & b;
        or(a, b) = a | b;
        without(a, b) = a & !b;
        add(a, b) = a + b;
        min(a, b) = a.min(b);
    }

    #[inline(always)]
    fn enable<R>(self, work: impl FnOnce() -> R) -> R {
        with_best_features(work)
    }

    #[inline(always)]
    fn pack(self, words: [u64; LANES]) -> Self::Vector {
        words
    }

    #[inline(always)]
    fn unpack(self, a: Self::Vector) -> [u64; LANES] {
        a
    }

    #[inline(always)]
    fn shift(self, a: Self::Vector, left: u32) -> Self::Vector {
        from_fn(|lane| a[lane] << left)
    }

    #[inline(always)]
    fn count_ones(self, a: Self::Vector) -> Self::Vector {
        from_fn(|lane| a[lane].count_ones().into())
    }

    #[inline(always)]
    fn at_most(self, a: Self::Vector, b: Self::Vector) -> u8 {
        (0..LANES).fold(0, |mask, lane| mask | u8::from(a[lane] <= b[lane]) << lane)
    }

    #[inline(always)]
    fn select(self, mask: u8, a: Self::Vector, b: Self::Vector) -> Self::Vector {
        from_fn(|lane| if mask >> lane & 1 == 1 { a[lane] } else { b[lane] })
    }

    #[inline(always)]
    fn compress(self, mask: u8, a: Self::Vector) -> Self::Vector {
        let (mut front, mut count) = (a, 0);
        for (lane, word) in a.into_iter().enumerate() {
            front[count % LANES] = word;
            count += usize::from(mask >> lane & 1);
        }
        front
    }
}

#[cfg(target_arch = "x86_64")]
pub use x86::Avx512;

#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::{arch::x86_64::*, mem::transmute};

    use super::{LANES, Lanes};

    /// AVX-512 with its population count.
    #[derive(Clone, Copy)]
    pub struct Avx512(());

    impl Avx512 {
        pub fn detect() -> Option<Self> {
            let found = is_x86_feature_detected!("avx512vpopcntdq")
                && is_x86_feature_detected!("avx512vl")
                && is_x86_feature_detected!("avx512dq")
                && is_x86_feature_detected!("avx512bw")
                && is_x86_feature_detected!("bmi1")
                && is_x86_feature_detected!("bmi2")
                && is_x86_feature_detected!("popcnt");
            found.then_some(Self(()))
        }
    }

    #[target_feature(enable = "avx512vpopcntdq,avx512vl,avx512dq,avx512bw,bmi1,bmi2,popcnt")]
    fn enabled<R>(work: impl FnOnce() -> R) -> R {
        work()
    }

    /// Defines methods that are one intrinsic each.
    macro_rules! intrinsics {
        ($($name:ident($($argument:ident: $type:ty),*) -> $result:ty = $call:expr;)*) => {$(
            #[inline(always)]
            fn $name(self, $($argument: $type),*) -> $result {
                // SAFETY: `self` comes only from `detect`, and none of these touches memory.
                unsafe { $call }
            }
        )*};
    }

    impl Lanes for Avx512 {
        type Vector = __m512i;

        #[inline(always)]
        fn enable<R>(self, work: impl FnOnce() -> R) -> R {
            // SAFETY: `self` comes only from `detect`.
            unsafe { enabled(work) }
        }

        intrinsics! {
            pack(words: [u64; LANES]) -> __m512i = transmute::<[u64; LANES], __m512i>(words);
            unpack(a: __m512i) -> [u64; LANES] = transmute::<__m512i, [u64; LANES]>(a);
            splat(word: u64) -> __m512i = _mm512_set1_epi64(word as i64);
            and(a: __m512i, b: __m512i) -> __m512i = _mm512_and_si512(a, b);
            or(a: __m512i, b: __m512i) -> __m512i = _mm512_or_si512(a, b);
            without(a: __m512i, b: __m512i) -> __m512i = _mm512_andnot_si512(b, a);
            add(a: __m512i, b: __m512i) -> __m512i = _mm512_add_epi64(a, b);
            min(a: __m512i, b: __m512i) -> __m512i = _mm512_min_epu64(a, b);
            shift(a: __m512i, left: u32) -> __m512i = _mm512_sllv_epi64(a, _mm512_set1_epi64(left.into()));
            count_ones(a: __m512i) -> __m512i = _mm512_popcnt_epi64(a);
            nonzeros(a: __m512i) -> u8 = _mm512_test_epi64_mask(a, a);
            at_most(a: __m512i, b: __m512i) -> u8 = _mm512_cmple_epu64_mask(a, b);
            select(mask: u8, a: __m512i, b: __m512i) -> __m512i = _mm512_mask_blend_epi64(mask, b, a);
            compress(mask: u8, a: __m512i) -> __m512i = _mm512_mask_compress_epi64(a, mask, a);
        }
    }
}

/// Evaluates an expression with `$lanes` bound to AVX-512, if `$wide` and the processor allow it.
macro_rules! with_lanes {
    ($wide:expr, |$lanes:ident| $body:expr) => {
        match $wide {
            #[cfg(target_arch = "x86_64")]
            true if let Some($lanes) = $crate::search::conjunction::lanes::Avx512::detect() => $body,
            _ => {
                let $lanes = $crate::search::conjunction::lanes::Portable;
                $body
            }
        }
    };
}
pub(super) use with_lanes;
