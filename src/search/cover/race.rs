//! One component of the kernel, on which local search, branching and the rival take turns.
//!
//! Turns are measured in work, of which a unit is about a nanosecond, and never by the clock. Each round is
//! twice as long as the one before. Further threads only branch.

use std::thread;

use super::{
    Rival, RivalTask, branch,
    lists::Lists,
    local::{self, LocalSearch},
    meter::Meter,
    partition::Partition,
    pool::Pool,
    proof::{Log, Proof, Spool, Step},
    reduce::Reducer,
    transversal::Transversal,
};
use crate::model::{Control, Error, Result, Rng, Vertex};

/// Work between two looks at the stop flag.
const SLICE: u64 = 1_000_000;
/// The size from which peeling finds a good set sooner than local search does.
const PEELED_FROM: usize = 200;
/// The length of the round from which other threads join in.
const THREADS_FROM: u64 = 400_000;
/// The length of the round from which probes are made.
const PROBES_FROM: u64 = 2_000_000;
/// The length of the round from which the rival takes part.
const RIVAL_FROM: u64 = 32_000_000;
/// What one conflict of the rival is taken to cost, besides a share of a pass over the graph.
const CONFLICT_WORK: u64 = 10_000;
/// Rounds without a larger set after which a component that no exact method takes is given up.
const PATIENCE: u32 = 6;

/// A connected graph, with bounds on its largest independent set.
pub struct Component {
    /// The largest set known.
    pub set: Vec<u32>,
    pub partition: Partition,
    /// No set is larger.
    pub most: usize,
}

impl Component {
    pub fn new(graph: &Lists, partition: Partition) -> Self {
        Self { set: local::greedy(graph), most: partition.count, partition }
    }

    /// Tries for a better first set.
    pub fn peel(&mut self, graph: &Lists, control: &Control) {
        if graph.size() >= PEELED_FROM
            && self.set.len() < self.most
            && !control.stopped()
            && let Some(set) = Reducer::new(graph, &mut Log::new(false), control).peel()
            && set.len() > self.set.len()
        {
            self.set = set;
        }
    }
}

/// When a component needs no more work, short of being solved.
#[derive(Clone, Copy)]
pub struct Goal {
    /// A set of this size is large enough.
    pub enough: usize,
    /// That no set is larger than this is enough to know.
    pub too_few: usize,
}

pub struct Race<'a, 'p> {
    pub graph: &'a Lists,
    pub component: &'a mut Component,
    pub goal: Goal,
    pub rival: Option<Rival<'a>>,
    pub control: &'a Control,
    pub proof: &'a mut Proof<'p>,
    /// Hears of progress.
    pub report: &'a dyn Fn(&Component),
}

/// What the turns carry from round to round.
struct Turns<'a> {
    search: LocalSearch<'a>,
    transversal: Option<Transversal<'a>>,
    rng: Rng,
    /// The work of one pass over the graph, and the length of the round.
    pass: u64,
    work: u64,
    /// Rounds since the set last grew.
    stale: u32,
    /// The length of the round in which the rival runs next.
    rival_due: u64,
}

/// What proves the component's `most`.
enum Basis<'p> {
    Partition,
    /// The rival's files of this number.
    Rival(usize),
    Tree(Option<Spool<'p>>),
}

impl<'a, 'p> Race<'a, 'p> {
    /// Tightens the component's bounds until they meet the goal or the run is stopped, and logs the proof
    /// of its `most`.
    pub fn run(mut self) -> Result<()> {
        let mut basis = Basis::Partition;
        if !self.over(self.control) {
            let pass = 8 * self.graph.arcs() as u64 + 60 * self.graph.size() as u64;
            let search = LocalSearch::new(self.graph, &self.component.set);
            let rival_due = RIVAL_FROM.max(64 * pass);
            let mut turns = Turns {
                search,
                transversal: None,
                rng: Rng::new(0),
                pass,
                work: 2 * pass,
                stale: 0,
                rival_due,
            };
            let hopeless = self.rival.is_none() && self.graph.size() > branch::LARGEST;
            while !(self.over(self.control) || hopeless && turns.stale > PATIENCE) {
                self.attempt(&mut turns, &mut basis)?;
            }
        }
        match basis {
            Basis::Partition => self.component.partition.log(&mut self.proof.log),
            Basis::Rival(run) => {
                self.proof.log.step(Step::Sat).number(self.graph.size() - self.component.most).number(run);
            }
            Basis::Tree(spool) => spool.map_or(Ok(()), |spool| self.proof.append(spool))?,
        }
        Ok(())
    }

    fn over(&self, control: &Control) -> bool {
        let Component { set, most, .. } = &*self.component;
        set.len() >= self.goal.enough.min(*most) || *most <= self.goal.too_few || control.stopped()
    }

    /// Lowers `most` if `new` proves less.
    fn offer(&mut self, most: usize, mut new: Basis<'p>, basis: &mut Basis<'p>) -> Result<()> {
        if most < self.component.most {
            self.component.most = most;
            std::mem::swap(&mut new, basis);
        }
        if let Basis::Rival(unused) = new { self.proof.forget_rival(unused) } else { Ok(()) }
    }

    /// Plays rounds with one branch tree. A partition that has closed half of the gap is worth a new tree.
    fn attempt(&mut self, turns: &mut Turns<'a>, basis: &mut Basis<'p>) -> Result<()> {
        let control = self.control.child().with_watcher(|_| ());
        self.local_turn(turns, basis, &control)?;
        if self.graph.size() > branch::LARGEST || self.over(&control) {
            self.rival_turn(turns, basis, &control)?;
            turns.work = turns.work.saturating_mul(2);
            return Ok(());
        }
        let cliques = self.component.partition.count;
        let pool = self.pool(self.goal.too_few, self.goal.enough.min(self.component.most), control.clone());
        let mut probe = None;
        thread::scope(|scope| -> Result<()> {
            let (_end, mut threads) = (pool.ending(), 1);
            loop {
                while turns.work >= THREADS_FROM && threads < control.threads() {
                    threads += 1;
                    // A thread that cannot start is only a loss of speed.
                    let _ = thread::Builder::new().spawn_scoped(scope, || pool.serve());
                }
                pool.exchange(&mut self.component.set);
                pool.work(turns.work);
                pool.exchange(&mut self.component.set);
                self.probe_turn(&mut probe, turns, basis, &control)?;
                self.rival_turn(turns, basis, &control)?;
                turns.work = turns.work.saturating_mul(2);
                let Component { set, partition, .. } = &*self.component;
                if self.over(&control) || 2 * partition.count < cliques + set.len() {
                    return Ok(());
                }
                self.local_turn(turns, basis, &control)?;
            }
        })?;
        self.collect(pool, basis)
    }

    /// A branch tree that looks for sets larger than `to_beat`, until it has one of `enough` vertices.
    fn pool(&self, to_beat: usize, enough: usize, control: Control) -> Pool<'p> {
        let walk = branch::walk(self.graph, &self.component.partition.labels);
        Pool::new(walk, to_beat, enough, self.proof.spool(), control)
    }

    fn collect(&mut self, pool: Pool<'p>, basis: &mut Basis<'p>) -> Result<()> {
        pool.exchange(&mut self.component.set);
        pool.outcome()?.map_or(Ok(()), |(most, spool)| self.offer(most, Basis::Tree(spool), basis))
    }

    /// The share of a round for looking for a larger set. Where the set all but meets the bound, one may
    /// end the search at once.
    fn hopeful_work(&self, turns: &Turns) -> u64 {
        let tight = self.component.most - self.component.set.len() <= 2 + self.component.most / 50;
        if tight || self.graph.size() > branch::LARGEST { turns.work } else { turns.work / 16 }
    }

    /// Asks only for sets near the bound, which prunes far more. Failing to find one lowers the bound.
    fn probe_turn(
        &mut self,
        probe: &mut Option<(usize, Pool<'p>)>,
        turns: &Turns,
        basis: &mut Basis<'p>,
        control: &Control,
    ) -> Result<()> {
        let mut work = if turns.work < PROBES_FROM { 0 } else { self.hopeful_work(turns) };
        while work > 0 && !self.over(control) {
            let (least, most) = (self.component.set.len().max(self.goal.too_few), self.component.most);
            probe.take_if(|&mut (to_beat, _)| to_beat <= least || to_beat >= most);
            let to_beat = most - (most - least).div_ceil(8);
            if to_beat == least {
                break;
            }
            let (_, pool) =
                probe.get_or_insert_with(|| (to_beat, self.pool(to_beat, to_beat + 1, control.child())));
            work = pool.work(work);
            if let Some((_, pool)) = probe.take_if(|(_, pool)| pool.ended()) {
                self.collect(pool, basis)?;
            }
        }
        Ok(())
    }

    /// Looks for a larger set and for a smaller partition.
    fn local_turn(&mut self, turns: &mut Turns<'a>, basis: &mut Basis<'p>, control: &Control) -> Result<()> {
        let work = turns.work.min(self.hopeful_work(turns) + 16 * turns.pass);
        let mut spent = 0;
        turns.stale += 1;
        while spent < work && !self.over(control) {
            let slice = (spent / 8).max(turns.pass / 4).min(SLICE);
            if let Some(set) = turns.search.run(slice, self.component.set.len()) {
                (self.component.set, turns.stale) = (set, 0);
                (self.report)(self.component);
            }
            spent += slice;
        }
        for _ in 0..(work / 4 / turns.pass).min(256) {
            if !self.over(control) {
                self.component.partition.improve(self.graph, &mut turns.rng, &mut Meter::new(control));
                self.offer(self.component.partition.count, Basis::Partition, basis)?;
            }
        }
        self.transversal_turn(turns, control);
        (self.report)(self.component);
        Ok(())
    }

    /// While the partition is the best bound, looks for a set that meets it.
    fn transversal_turn(&mut self, turns: &mut Turns<'a>, control: &Control) {
        let partition = &self.component.partition;
        if self.component.most < partition.count || turns.work < 8 * turns.pass || self.over(control) {
            return;
        }
        turns.transversal.take_if(|search| search.size() > partition.count);
        let mut work = self.hopeful_work(turns).saturating_mul(2);
        let search = turns.transversal.get_or_insert_with(|| Transversal::new(self.graph, partition));
        while work > 0 && !search.exhausted() && !self.over(control) {
            if let Some(set) = search.run(work.min(SLICE)) {
                self.component.set = set;
            }
            work = work.saturating_sub(SLICE);
        }
    }

    /// The rival starts afresh each time, so it runs only in every other round. While its bound is the
    /// best, it gets most of the time.
    fn rival_turn(&mut self, turns: &mut Turns<'a>, basis: &mut Basis<'p>, control: &Control) -> Result<()> {
        let due = turns.work >= turns.rival_due && !self.over(control);
        let Some(rival) = self.rival.filter(|_| due) else { return Ok(()) };
        turns.rival_due = turns.work.saturating_mul(4);
        let known: Vec<_> = self.graph.complement(self.component.set.iter().copied()).map(Vertex).collect();
        let work =
            if matches!(basis, Basis::Rival(_)) { turns.work.saturating_mul(8) } else { turns.work / 2 };
        let conflicts = Some(work / (CONFLICT_WORK + turns.pass / 8));
        let (run, stem) = self.proof.next_rival();
        let task = RivalTask { known: &known, conflicts, proof: stem.as_deref() };
        let found = match rival(&self.graph.to_graph(), task, &control.child().with_threads(1)) {
            Err(Error::Interrupted) => return self.proof.forget_rival(run),
            other => other?,
        };
        if let Some(cover) = found.best.filter(|cover| cover.len() < known.len()) {
            self.component.set = self.graph.complement(cover.iter().map(|v| v.0)).collect();
        }
        self.offer(self.graph.size().saturating_sub(found.bound as usize), Basis::Rival(run), basis)?;
        (self.report)(self.component);
        Ok(())
    }
}
