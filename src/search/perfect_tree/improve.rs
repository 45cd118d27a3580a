//! Good trees early: greedy growth, then look-ahead, with small subtrees solved exactly.
//!
//! Each sweep grows a tree from the top, and keeps for each set of rows the best tree ever met for it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::{
    budget::ANY,
    ladder::{Ladder, Means},
    plan::Plan,
    splitter::Splitter,
};
use crate::model::{Error, Literal, Result, Rng, Table, Test};

/// A leaf costs 1, and this much more if it lies too deep.
const TOO_DEEP: u64 = 1 << 32;
/// The work first allowed for solving a subtree exactly.
const EXACT_WORK: u64 = 150_000;
/// Bytes for what is remembered of a set of rows, its share of the trees included.
const ENTRY_BYTES: usize = 400;

/// The best tree met for some rows.
#[derive(Clone)]
struct Best {
    plan: Plan,
    cost: u64,
    optimal: bool,
    /// The work that an exact search had, in vain.
    tried: u64,
}

/// Some rows, as a range of [`Improver::rows`], and the levels left for them, that of the leaves included.
#[derive(Clone)]
struct Node {
    range: Range<usize>,
    levels: u32,
}

enum Task {
    Grow(Node),
    /// Puts the last two trees under this test.
    Join(Node, Test),
}

pub struct Improver<'a> {
    means: Means<'a>,
    depth: u32,
    splitter: Splitter<'a>,
    rng: Rng,
    sweeps: u64,
    rows: Vec<usize>,
    tasks: Vec<Task>,
    grown: Vec<Best>,
    known: FxHashMap<u128, Best>,
    greedy_costs: FxHashMap<u128, u64>,
    best: Option<Best>,
}

/// Names a set of rows with the levels left. A collision among 128 bits is out of reach.
fn key(rows: &[usize], levels: u32) -> u128 {
    let scatter = |&row: &usize| {
        let mut rng = Rng::new((row as u64) << 32 | u64::from(levels));
        u128::from(rng.bits()) << 64 | u128::from(rng.bits())
    };
    rows.iter().map(scatter).fold(0, u128::wrapping_add)
}

/// The levels left under a node.
fn below(levels: u32) -> u32 {
    if levels == ANY { ANY } else { levels.saturating_sub(1) }
}

/// The cost of `rows` as a leaf, if they have one class.
fn leaf_cost(table: &Table, rows: &[usize], levels: u32) -> Option<u64> {
    let pure = rows.iter().all(|&row| table.labels()[row] == table.labels()[rows[0]]);
    pure.then_some(if levels == 0 { 1 + TOO_DEEP } else { 1 })
}

/// Moves the rows that pass `test` to the front, keeping their order, and counts them.
fn part(table: &Table, rows: &mut [usize], test: Test) -> usize {
    let (mut yes, mut no) = (0, Vec::with_capacity(rows.len()));
    for at in 0..rows.len() {
        if table.answer(test, rows[at]) {
            rows[yes] = rows[at];
            yes += 1;
        } else {
            no.push(rows[at]);
        }
    }
    rows[yes..].copy_from_slice(&no);
    yes
}

impl<'a> Improver<'a> {
    pub fn new(means: Means<'a>, depth: u32) -> Self {
        Self {
            means: Means { log: None, threads: 1, memory: means.memory / 2, ..means },
            depth,
            splitter: Splitter::new(means.table, means.control),
            rng: Rng::new(0),
            sweeps: 0,
            rows: Vec::new(),
            tasks: Vec::new(),
            grown: Vec::new(),
            known: FxHashMap::default(),
            greedy_costs: FxHashMap::default(),
            best: None,
        }
    }

    /// The best tree so far that is not too deep.
    pub fn best(&self) -> Option<&Plan> {
        self.best.as_ref().filter(|best| best.cost < TOO_DEEP).map(|best| &best.plan)
    }

    /// Works until its work in all reaches `until`; but it always finishes the first, greedy tree.
    pub fn improve(&mut self, until: u64) -> Result<()> {
        while self.best.as_ref().is_none_or(|best| !best.optimal && self.splitter.work < until) {
            self.splitter.work += 200;
            match self.tasks.pop() {
                Some(Task::Grow(node)) => self.grow(node)?,
                Some(Task::Join(node, test)) => self.join(&node, test),
                None => {
                    self.means.control.proceed()?;
                    let grown = self.grown.pop();
                    self.sweeps += u64::from(grown.is_some());
                    self.best = [grown, self.best.take()].into_iter().flatten().min_by_key(|best| best.cost);
                    self.rows = (0..self.means.table.rows()).collect();
                    self.splitter.work += 10 * self.rows.len() as u64;
                    let levels = self.depth.saturating_add(1);
                    self.tasks.push(Task::Grow(Node { range: 0..self.rows.len(), levels }));
                }
            }
        }
        Ok(())
    }

    fn make_room(&mut self) {
        if (self.known.len() + self.greedy_costs.len() / 4) * ENTRY_BYTES > self.means.memory.min(1 << 27) {
            if self.greedy_costs.len() / 4 < self.known.len() {
                self.known.clear();
            }
            self.greedy_costs.clear();
        }
    }

    fn grow(&mut self, node: Node) -> Result<()> {
        let (table, mut rows) = (self.means.table, self.rows[node.range.clone()].to_vec());
        self.splitter.work += 10 * rows.len() as u64;
        if let Some(cost) = leaf_cost(table, &rows, node.levels) {
            self.grown.push(Best {
                plan: Plan::Leaf(table.labels()[rows[0]]),
                cost,
                optimal: true,
                tried: 0,
            });
            return Ok(());
        }
        let known = self.known.get(&key(&rows, node.levels));
        if let Some(known) = known.filter(|known| known.optimal) {
            self.grown.push(known.clone());
            return Ok(());
        }
        let test = match known.and_then(|known| known.plan.test()) {
            Some(test) if self.sweeps == 1 || self.rng.coin() => test,
            _ if self.sweeps == 0 => self.greedy_test(&rows)?,
            former => self.look_ahead(&rows, node.levels, former)?,
        };
        let middle = node.range.start + part(table, &mut rows, test);
        self.rows[node.range.clone()].copy_from_slice(&rows);
        let side = |range| Task::Grow(Node { range, levels: below(node.levels) });
        let sides = [side(middle..node.range.end), side(node.range.start..middle)];
        self.tasks.push(Task::Join(node, test));
        self.tasks.extend(sides);
        Ok(())
    }

    fn join(&mut self, node: &Node, test: Test) {
        let [no, yes] = [(); 2].map(|()| self.grown.pop().expect("both sides are grown"));
        let (cost, sides_optimal) = (yes.cost + no.cost, yes.optimal && no.optimal);
        let plan = Plan::split(Literal { test, answer: true }, yes.plan, no.plan);
        let mut best = Best { plan, cost, optimal: cost == 2, tried: 0 };
        let rows = &self.rows[node.range.clone()];
        self.splitter.work += 3 * rows.len() as u64;
        let key = key(rows, node.levels);
        if let Some(known) = self.known.remove(&key) {
            best = if known.cost < cost { known } else { Best { tried: known.tried, ..best } };
        }

        let work = EXACT_WORK * (self.sweeps + 1).isqrt() + 500 * rows.len() as u64;
        // The whole table is the main search's job.
        let proper = self.sweeps > 0 && rows.len() < self.rows.len() && node.levels > 1;
        if proper && sides_optimal && !best.optimal && 2 * best.tried <= work {
            let (first, most) = if best.cost < TOO_DEEP { (2, best.cost as u32 - 1) } else { (ANY, ANY) };
            let mut ladder = Ladder::new(self.means, rows.to_vec(), first, most, below(node.levels));
            self.splitter.work += ladder.climb(work, &mut || ANY) + 20_000;
            (best.optimal, best.tried) = (ladder.rung.finished(), work);
            if let Some(plan) = ladder.rung.tree {
                best = Best { cost: plan.leaves().into(), plan, optimal: first != ANY, tried: 0 };
            }
        }
        self.make_room();
        self.known.insert(key, best.clone());
        self.grown.push(best);
    }

    fn greedy_test(&mut self, rows: &[usize]) -> Result<Test> {
        let mut best = None;
        self.splitter.rate(rows, |test, gain| {
            if best.is_none_or(|(_, most)| gain > most) {
                best = Some((test, gain));
            }
        })?;
        best.map(|best| best.0).ok_or_else(|| Error::invalid("equal rows have different labels"))
    }

    /// Of a few tests drawn by their gain, the one under which greedy growth does best.
    fn look_ahead(&mut self, rows: &[usize], levels: u32, former: Option<Test>) -> Result<Test> {
        let (width, mut drawn) = (2 + 2 * self.sweeps.ilog2() as usize, Vec::new());
        self.splitter.rate(rows, |test, gain| {
            let luck = if Some(test) == former { 0 } else { 256 - self.rng.below(160) as i64 };
            let at = drawn.partition_point(|&(score, _)| score >= gain * luck);
            if at < width {
                drawn.truncate(width - 1);
                drawn.insert(at, (gain * luck, test));
            }
        })?;
        let mut best = (u64::MAX, drawn[0].1);
        for (_, test) in drawn.into_iter().filter(|drawn| Some(drawn.1) != former) {
            let cost = self.greedy_cost(rows.to_vec(), levels, test, best.0)?;
            if cost < best.0 {
                best = (cost, test);
            }
        }
        Ok(best.1)
    }

    /// The cost of the tree grown greedily under `root`, or some cost of at least `enough`.
    fn greedy_cost(&mut self, mut rows: Vec<usize>, levels: u32, root: Test, enough: u64) -> Result<u64> {
        enum Step {
            Grow(Node, Option<Test>),
            /// Notes what has been added to this cost since.
            Note(u128, u64),
        }
        let (table, mut cost) = (self.means.table, 0);
        let mut steps = vec![Step::Grow(Node { range: 0..rows.len(), levels }, Some(root))];
        while let Some(step) = steps.pop() {
            let (Node { range, levels }, test) = match step {
                Step::Grow(..) if cost >= enough => break,
                Step::Grow(node, test) => (node, test),
                Step::Note(key, before) => {
                    self.make_room();
                    self.greedy_costs.insert(key, cost - before);
                    continue;
                }
            };
            let rows = &mut rows[range.clone()];
            self.splitter.work += 50 + 10 * rows.len() as u64;
            let test = match test {
                Some(test) => test,
                None => {
                    let key = key(rows, levels);
                    if let Some(known) =
                        leaf_cost(table, rows, levels).or_else(|| self.greedy_costs.get(&key).copied())
                    {
                        cost += known;
                        continue;
                    }
                    steps.push(Step::Note(key, cost));
                    self.greedy_test(rows)?
                }
            };
            let middle = range.start + part(table, rows, test);
            let sides = [middle..range.end, range.start..middle];
            steps.extend(sides.map(|range| Step::Grow(Node { range, levels: below(levels) }, None)));
        }
        Ok(cost)
    }
}
