//! One pass over the tests, with the gain of each class on each side.

use super::{
    bits::{self, vectorised},
    data::{Data, TestId},
    fact::{Fact, Meter, Root, Step, cost},
};

/// Calls `visit` with each test that splits `set`, the gains of the classes among the points that pass
/// it, and their gains in all of `set`. Of equal thresholds only the first is visited.
#[inline(always)]
fn scan(
    data: &Data,
    set: &[u64],
    meter: &mut Meter,
    mut visit: impl FnMut(TestId, &[u64], &[u64]),
) -> Step<()> {
    let (size, mut gains) = (bits::count(set), vec![0; 2 * data.classes.len()]);
    let (passing, all) = gains.split_at_mut(data.classes.len());
    data.weigh(set, set, all);
    for (test, flag) in data.flag_sets() {
        meter.spend(size + set.len() + all.len())?;
        if bits::splits(set, flag) {
            data.weigh(set, flag, passing);
            visit(test, passing, all);
        }
    }
    let mut sorted = Vec::new();
    for wide in &data.wides {
        sorted.clear();
        wide.sort(set, size, &mut sorted);
        passing.fill(0);
        let mut passed = 0;
        for points in sorted.chunk_by(|&a, &b| wide.ranks[a as usize] == wide.ranks[b as usize]) {
            meter.spend(16 * points.len() + all.len())?;
            if !wide.ordered {
                passing.fill(0);
                passed = 0;
            }
            points.iter().for_each(|&point| data.add_gains(point as usize, passing));
            passed += points.len();
            if passed < size {
                visit(wide.tests.start + wide.ranks[points[0] as usize], passing, all);
            }
        }
    }
    Ok(())
}

vectorised! {
    /// The best tree with at most one test.
    pub fn stump(data: &Data, set: &[u64], meter: &mut Meter) -> Step<Fact> {
        let (stake, (_, mut least), mut root) = (data.stake(set), data.leaf(set), Root::Leaf);
        scan(data, set, meter, |test, passing, all| {
            let most = |(yes, no): (u64, u64), (&some, &all): (&u64, &u64)| (yes.max(some), no.max(all - some));
            let (yes, no) = passing.iter().zip(all).fold((0, 0), most);
            if stake - yes - no < least {
                (least, root) = (stake - yes - no, Root::Split(test, 1));
            }
        })?;
        Ok(Fact::new(cost(least, if root == Root::Leaf { 1 } else { 2 }), root))
    }
}

vectorised! {
    /// Each test that splits `set`, in order, with a key that rises with its Gini purity. It only guides choices.
    pub fn purities(data: &Data, set: &[u64], meter: &mut Meter) -> Step<Vec<(u64, TestId)>> {
        let mut purities = Vec::new();
        scan(data, set, meter, |test, passing, all| {
            let (mut sums, mut squares) = ([0.0; 2], [0.0; 2]);
            for (&some, &all) in passing.iter().zip(all) {
                for (side, gain) in [some as f64, (all - some) as f64].into_iter().enumerate() {
                    sums[side] += gain;
                    squares[side] += gain * gain;
                }
            }
            purities.push(((squares[0] / sums[0] + squares[1] / sums[1]).to_bits(), test));
        })?;
        Ok(purities)
    }
}
