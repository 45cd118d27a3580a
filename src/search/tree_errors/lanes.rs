//! The best stumps on both sides of many root tests at once, a root test in each lane of a vector.
//!
//! The counting solvers show each second test to a tally, as its weights among the points that pass
//! each root test. A tally keeps only running extremes.

use num_traits::{AsPrimitive, PrimInt, Signed};

/// A signed integer that holds the weight of the set being solved.
pub trait Lane: PrimInt + Signed + AsPrimitive<i64> + Default {
    fn of(value: i64) -> Self;
}

impl<T: PrimInt + Signed + AsPrimitive<i64> + Default> Lane for T
where
    i64: AsPrimitive<T>,
{
    #[inline(always)]
    fn of(value: i64) -> Self {
        value.as_()
    }
}

/// Keeps the compiler from vectorising across the turns of a loop whose body already works on vectors.
/// It would do so with gathers, several times slower.
#[inline(always)]
pub fn by_turns() {
    std::hint::black_box(());
}

/// A number for each root test.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Vector<T, const N: usize>(pub [T; N]);

impl<T: Copy, const N: usize> Vector<T, N> {
    #[inline(always)]
    pub fn splat(value: T) -> Self {
        Self([value; N])
    }

    #[inline(always)]
    pub fn zip(mut self, other: Self, combine: impl Fn(T, T) -> T) -> Self {
        for lane in 0..N {
            self.0[lane] = combine(self.0[lane], other.0[lane]);
        }
        self
    }
}

impl<T: Lane, const N: usize> Vector<T, N> {
    #[inline(always)]
    pub fn zero() -> Self {
        Self::splat(T::zero())
    }

    #[inline(always)]
    pub fn plus(self, other: Self) -> Self {
        self.zip(other, |a, b| a + b)
    }

    #[inline(always)]
    pub fn minus(self, other: Self) -> Self {
        self.zip(other, |a, b| a - b)
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        self.zip(other, |a, b| if a > b { a } else { b })
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        self.zip(other, |a, b| if a < b { a } else { b })
    }
}

/// The scores of the best leaf and the best stump, on the side that passes the root test and on the other.
/// A side's regret is its stake less its score; with two classes, half of that.
pub struct Scores<T, const N: usize> {
    pub leaf: [Vector<T, N>; 2],
    pub stump: [Vector<T, N>; 2],
}

/// The tally for two classes, where the second class's weights are negative. A stump then scores
/// the difference between its leaves' sums, so only the highest and lowest sum matter.
pub struct Extremes<T, const N: usize> {
    high: [Vector<T, N>; 2],
    low: [Vector<T, N>; 2],
}

impl<T: Lane, const N: usize> Extremes<T, N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self { high: [Vector::zero(); 2], low: [Vector::zero(); 2] }
    }

    /// Takes in a second test: the sum of the points that pass both it and the root test, and it alone.
    #[inline(always)]
    pub fn observe(&mut self, both: Vector<T, N>, second: T) {
        let other = Vector::splat(second).minus(both);
        self.high = [self.high[0].max(both), self.high[1].max(other)];
        self.low = [self.low[0].min(both), self.low[1].min(other)];
    }

    /// The scores, given the sums on the two sides of the root tests.
    #[inline(always)]
    pub fn scores(&self, sums: [Vector<T, N>; 2]) -> Scores<T, N> {
        let mut scores = Scores { leaf: sums, stump: sums };
        for (side, sum) in sums.into_iter().enumerate() {
            let (high, low) = (self.high[side], self.low[side]);
            scores.leaf[side] = sum.max(Vector::zero().minus(sum));
            let stump = high.minus(sum.minus(high)).max(sum.minus(low).minus(low));
            scores.stump[side] = stump.max(scores.leaf[side]);
        }
        scores
    }
}

/// The heaviest class in each of the four leaves below a root test and a second test.
pub struct Quarters<T, const N: usize>([Vector<T, N>; 4]);

impl<T: Lane, const N: usize> Quarters<T, N> {
    #[inline(always)]
    pub fn new() -> Self {
        Self([Vector::zero(); 4])
    }

    /// Takes in a class: its weight that passes both tests, the second, and on each side of the root.
    #[inline(always)]
    pub fn observe(&mut self, both: Vector<T, N>, second: T, sides: &[Vector<T, N>; 2]) {
        let other = Vector::splat(second).minus(both);
        let [a, b, c, d] = self.0;
        self.0 = [a.max(both), b.max(sides[0].minus(both)), c.max(other), d.max(sides[1].minus(other))];
    }
}

/// The tally for any number of classes.
impl<T: Lane, const N: usize> Scores<T, N> {
    /// The scores of leaves alone, given each class's weight on the two sides of the root tests.
    #[inline(always)]
    pub fn of_leaves(classes: &[[Vector<T, N>; 2]]) -> Self {
        let mut leaf = [Vector::zero(); 2];
        for sides in classes {
            by_turns();
            leaf = [leaf[0].max(sides[0]), leaf[1].max(sides[1])];
        }
        Self { leaf, stump: leaf }
    }

    /// Takes in a second test.
    #[inline(always)]
    pub fn observe(&mut self, quarters: &Quarters<T, N>) {
        let [a, b, c, d] = quarters.0;
        self.stump = [self.stump[0].max(a.plus(b)), self.stump[1].max(c.plus(d))];
    }
}
