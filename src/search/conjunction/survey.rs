//! A node seen on the table itself: its answers are offered, and it is closed or handed to an engine.

use itertools::Itertools;

use super::{
    branch,
    frame::Frame,
    literals::LiteralId,
    problem::Problem,
    proof::Step,
    region::{Effect, Histogram, Region, offer_closure},
    walk::{Walk, banned, taken},
};

/// What one side offers at a node.
pub struct Choices {
    /// The literals that are useful, not banned and not too costly, in order.
    pub open: Vec<Effect>,
    /// Banned literals that may yet become true on all rows, in order.
    pub watched: Vec<LiteralId>,
}

/// Searches below the walk's node. `outer` holds the rows left by the first `known` decisions.
pub fn explore(walk: &mut Walk, outer: &Region, known: usize) {
    if settle(walk, outer, known).is_none() {
        walk.defer(walk.problem.weight_of(&outer.positives));
    }
}

/// `None` if the run was stopped before anything was logged.
fn settle(walk: &mut Walk, outer: &Region, known: usize) -> Option<()> {
    let problem = walk.problem;
    let mut region = outer.within(problem, taken(&walk.path[known..]))?;
    walk.work += cost(problem, outer.rows(), region.rows());
    let mut closed = region.clone();
    let free = closed.close(problem)?;
    if problem.goal.counts_errors() {
        region.offer(problem, taken(&walk.path));
        closed.offer(problem, taken(&walk.path).chain(free));
    } else {
        region = closed;
        if problem.goal.0.value(region.coverage(problem)) > Some(problem.best()) {
            offer_closure(problem, region.positives.clone())?;
        }
    }
    walk.refresh();
    if problem.goal.ceiling(region.coverage(problem)) <= walk.cutoff {
        walk.log(Step::Light);
        return Some(());
    }
    match choices(walk, &region)? {
        Err(literal) => walk.log(Step::Repeated(literal)),
        Ok(choices) => {
            let frame = Frame::new(problem, &region, choices)?;
            branch::search(walk, &region, &frame);
        }
    }
    Some(())
}

/// The work of exploring a node that has `inner` of `outer` rows.
pub fn cost(problem: &Problem, outer: usize, inner: usize) -> u64 {
    (2000 + 4 * outer + (6 * inner + 100) * problem.literals.sides.len()) as u64
}

/// The choices on each side, or a banned literal that is true on all rows that count.
fn choices(walk: &Walk, region: &Region) -> Option<Result<Vec<Choices>, LiteralId>> {
    let problem = walk.problem;
    let bans = banned(&walk.path).sorted_unstable().dedup().collect_vec();
    let positive = problem.weight_of(&region.positives);
    let slack = if problem.tuning.costly { positive - walk.need } else { positive };
    let (mut all, mut histogram) = (Vec::new(), Histogram::default());
    for side in &problem.literals.sides {
        region.proceed(problem)?;
        let mut open = region.effects(problem, side, &mut histogram);
        let bans = side.among(&bans);
        // On a nested side, the first ban implies those after it.
        let bans = if side.nested() { &bans[..bans.len().min(1)] } else { bans };
        let mut watched = Vec::new();
        for &ban in bans.iter().filter(|_| problem.tuning.repeated) {
            let effect = open[..open.partition_point(|effect| effect.literal <= ban)].last();
            match effect.filter(|effect| side.nested() || effect.literal == ban) {
                Some(effect) if effect.loss > slack => {}
                Some(effect) if effect.loss > 0 || problem.goal.counts_errors() => watched.push(ban),
                _ => return Some(Err(ban)),
            }
        }
        let is_banned = |literal| match bans {
            [first] if side.nested() => literal >= *first,
            _ => bans.binary_search(&literal).is_ok(),
        };
        open.retain(|effect| effect.useful && effect.loss <= slack && !is_banned(effect.literal));
        all.push(Choices { open, watched });
    }
    Some(Ok(all))
}
