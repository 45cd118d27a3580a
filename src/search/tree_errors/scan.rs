//! One pass over the tests, with the weight of each class on each side.

use super::{
    bits::{self, for_common, members},
    data::{Data, TestId},
    fact::{Fact, Meter, Root, Step, cost},
};

/// Calls `visit` with each test that splits `set`, the gains of the classes among the points that pass
/// it, and their gains in all of `set`. Of equal thresholds only the first is visited.
fn scan(
    data: &Data,
    set: &[u64],
    meter: &mut Meter,
    mut visit: impl FnMut(TestId, &[u64], &[u64]),
) -> Step<()> {
    let add = |gains: &mut [u64], point: usize| {
        data.gains(point).iter().for_each(|&(class, gain)| gains[class as usize] += gain);
    };
    let (size, mut gains) = (bits::count(set), vec![0; 2 * data.classes.len()]);
    let (passing, all) = gains.split_at_mut(data.classes.len());
    members(set).for_each(|point| add(all, point));
    for (test, flag) in data.flag_sets() {
        meter.spend(size + set.len() + all.len())?;
        passing.fill(0);
        for_common(set, flag, |point| add(passing, point));
        if passing != all && passing.iter().any(|&gain| gain > 0) {
            visit(test, passing, all);
        }
    }
    let mut sorted = Vec::new();
    for wide in &data.wides {
        sorted.clear();
        wide.sort(set, size, &mut sorted);
        passing.fill(0);
        for points in sorted.chunk_by(|&a, &b| wide.ranks[a as usize] == wide.ranks[b as usize]) {
            meter.spend(16 * points.len() + all.len())?;
            if !wide.ordered {
                passing.fill(0);
            }
            points.iter().for_each(|&point| add(passing, point as usize));
            if passing != all {
                visit(wide.tests.start + wide.ranks[points[0] as usize], passing, all);
            }
        }
    }
    Ok(())
}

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

/// Calls `visit` with each test that splits `set` and its Gini purity, which only ever guides a choice.
pub fn purities(data: &Data, set: &[u64], meter: &mut Meter, mut visit: impl FnMut(TestId, f64)) -> Step<()> {
    scan(data, set, meter, |test, passing, all| {
        let (mut sums, mut squares) = ([0.0; 2], [0.0; 2]);
        for (&some, &all) in passing.iter().zip(all) {
            for (side, gain) in [some as f64, (all - some) as f64].into_iter().enumerate() {
                sums[side] += gain;
                squares[side] += gain * gain;
            }
        }
        visit(test, squares[0] / sums[0] + squares[1] / sums[1]);
    })
}
