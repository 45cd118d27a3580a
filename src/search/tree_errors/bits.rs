//! Sets of points as bare words, and the choice of vector instructions.

/// Compiles a function once for each level of vector instructions, and picks one at run time.
macro_rules! vectorised {
    ($function:item) => {
        #[multiversion::multiversion(targets(
            "x86_64+avx512f+avx512bw+avx512dq+avx512vl+avx512vpopcntdq+bmi1+bmi2+popcnt",
            "x86_64+avx2+bmi1+bmi2+popcnt",
        ))]
        $function
    };
}
pub(super) use vectorised;

/// The positions of the bits of `word`.
#[inline(always)]
pub fn bits_of(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (word != 0).then(|| word.trailing_zeros() as usize);
        word &= word.wrapping_sub(1);
        bit
    })
}

/// The members of `set`, in increasing order.
#[inline(always)]
pub fn members(set: &[u64]) -> impl Iterator<Item = usize> {
    set.iter().enumerate().flat_map(|(at, &word)| bits_of(word).map(move |bit| at * 64 + bit))
}

/// Visits the members of both sets.
#[inline(always)]
pub fn for_common(a: &[u64], b: &[u64], mut visit: impl FnMut(usize)) {
    for (at, (a, b)) in a.iter().zip(b).enumerate() {
        for bit in bits_of(a & b) {
            visit(at * 64 + bit);
        }
    }
}

/// The number of members.
#[inline(always)]
pub fn count(set: &[u64]) -> usize {
    set.iter().map(|word| word.count_ones() as usize).sum()
}

#[inline(always)]
pub fn contains(set: &[u64], point: usize) -> bool {
    set[point / 64] >> (point % 64) & 1 == 1
}

#[inline(always)]
pub fn insert(set: &mut [u64], point: usize) {
    set[point / 64] |= 1 << (point % 64);
}

/// The set of `points`, all of which are below `universe`.
pub fn collect(universe: usize, points: impl IntoIterator<Item = usize>) -> Vec<u64> {
    let mut set = vec![0; universe.div_ceil(64)];
    points.into_iter().for_each(|point| insert(&mut set, point));
    set
}
