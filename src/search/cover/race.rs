//! One component of the kernel, on which local search, branching and the rival take turns.
//!
//! Turns are measured in work, of which a unit is about a nanosecond, and never by the clock. Each round is
//! twice as long as the one before. Further threads only branch.

use std::{
    fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    thread,
};

use super::{
    Rival, RivalTask, branch, complement,
    lists::Lists,
    local::{self, LocalSearch},
    partition::Partition,
    pool::Pool,
    proof::{Log, ProofFile, Step},
};
use crate::model::{Control, Error, Result, Rng, Vertex};

/// Work between two looks at the stop flag.
const SLICE: u64 = 1_000_000;
/// The length of the round from which other threads join in.
const THREADS_FROM: u64 = 400_000;
/// The length of the round from which the rival takes part.
const RIVAL_FROM: u64 = 16_000_000;
/// What one conflict of the rival is taken to cost.
const CONFLICT_WORK: u64 = 20_000;
/// Rounds of local search on a component that no exact method takes.
const HOPELESS_ROUNDS: u32 = 8;

/// A connected graph, with bounds on its largest independent set.
pub struct Component {
    pub graph: Lists,
    /// The largest set known.
    pub set: Vec<u32>,
    pub partition: Partition,
    /// No set is larger.
    pub most: usize,
}

impl Component {
    pub fn new(graph: Lists, partition: Partition) -> Self {
        Self { set: local::greedy(&graph), most: partition.count, graph, partition }
    }

    /// A turn of local search, and of improving the partition.
    fn search_locally(&mut self, search: &mut LocalSearch, work: u64, enough: usize, control: &Control) {
        let mut spent = 0;
        while spent < work && self.set.len() < enough.min(self.most) && !control.stopped() {
            let slice = (work - spent).min((spent / 8).clamp(2000, SLICE));
            if let Some(set) = search.run(slice, self.set.len()) {
                self.set = set;
            }
            spent += slice;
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

/// What the races on all components share.
pub struct Race<'a> {
    pub rival: Option<Rival<'a>>,
    pub control: &'a Control,
    pub proofs: Option<&'a Path>,
    pub file: Option<ProofFile>,
    /// The steps that have not reached `file` yet.
    pub log: Log,
    /// The rival's runs so far, which number its files.
    pub rival_runs: usize,
}

impl Race<'_> {
    /// Tightens the bounds of `component` until they meet `goal` or the run is stopped, and logs the proof
    /// of its `most`. `report` hears of progress.
    pub fn run(&mut self, component: &mut Component, goal: Goal, report: &dyn Fn(&Component)) -> Result<()> {
        if settled(component, goal) || self.control.stopped() {
            component.partition.log(&mut self.log);
            return Ok(());
        }
        let control = self.control.child().with_watcher(|_| ());
        let pool = Pool::new(goal.too_few, goal.enough.min(component.most), self.proofs, &control);
        let mut rival_proof = None;
        thread::scope(|scope| {
            let _end = EndOnDrop(&pool);
            let spawn = || {
                for _ in 1..control.threads() {
                    // A thread that cannot start is only a loss of speed.
                    let _ = thread::Builder::new().spawn_scoped(scope, || {
                        let _end = EndOnDrop(&pool);
                        pool.work(u64::MAX);
                    });
                }
            };
            self.rounds(component, goal, &pool, &control, &spawn, &mut rival_proof, report)
        })?;
        exchange(component, &pool);
        let mut shared = pool.lock();
        if let Some(error) = shared.error.take() {
            return Err(error);
        }
        if shared.complete() && shared.record.size < component.most {
            component.most = shared.record.size;
            self.flush()?;
            if let (Some(spool), Some(file)) = (shared.spool.take(), &mut self.file) {
                spool.unwind(file)?;
            }
        } else if let Some(run) = rival_proof.take_if(|_| component.most < component.partition.count) {
            self.log.step(Step::Sat).number(component.graph.size() - component.most).number(run);
        } else {
            component.partition.log(&mut self.log);
        }
        self.forget_rival_proof(rival_proof)
    }

    #[expect(clippy::too_many_arguments)]
    fn rounds(
        &mut self,
        component: &mut Component,
        goal: Goal,
        pool: &Pool,
        control: &Control,
        spawn: &dyn Fn(),
        rival_proof: &mut Option<usize>,
        report: &dyn Fn(&Component),
    ) -> Result<()> {
        let graph = component.graph.clone();
        let mut search = LocalSearch::new(&graph, &component.set);
        let mut rng = Rng::new(0);
        let pass = 8 * graph.arcs() as u64 + 60 * graph.size() as u64;
        let mut work = pass * super::knob(10, 2) as u64;
        let mut walk = branch::walk(&graph);
        let branches = walk.is_some();
        let mut spawned = false;
        for round in 0.. {
            let over = |component: &Component| settled(component, goal) || control.stopped();
            let share = super::knob(11, 4) as u64;
            let local =
                if branches { work.min(work / share + pass * super::knob(12, 8) as u64) } else { work };
            component.search_locally(&mut search, local, goal.enough, control);
            for _ in 0..(local / 8 / pass).min(64) {
                if !over(component) {
                    component.partition.improve(&graph, &mut rng);
                    component.most = component.most.min(component.partition.count);
                }
            }
            exchange(component, pool);
            report(component);
            if super::knob(20, 0) == 1 {
                eprintln!(
                    "n {} m {} round {round} work {work} set {} most {}",
                    graph.size(),
                    graph.arcs() / 2,
                    component.set.len(),
                    component.most
                );
            }
            if !over(component) && work >= RIVAL_FROM && round % 2 == 0 {
                self.rival_turn(component, work / 2 / CONFLICT_WORK, control, rival_proof)?;
                exchange(component, pool);
            }
            if over(component) || !branches && self.rival.is_none() && round >= HOPELESS_ROUNDS {
                break;
            }
            if let Some(walk) = walk.take() {
                pool.start(walk);
            }
            if branches {
                if work >= THREADS_FROM && !std::mem::replace(&mut spawned, true) {
                    spawn();
                }
                pool.work(work);
                exchange(component, pool);
            }
            if over(component) {
                break;
            }
            work = work.saturating_mul(2);
        }
        Ok(())
    }

    fn rival_turn(
        &mut self,
        component: &mut Component,
        conflicts: u64,
        control: &Control,
        kept: &mut Option<usize>,
    ) -> Result<()> {
        let Some(rival) = self.rival else { return Ok(()) };
        let (graph, run) = (component.graph.to_graph(), self.rival_runs);
        self.rival_runs += 1;
        let known: Vec<_> = complement(graph.vertices(), component.set.iter().copied()).map(Vertex).collect();
        let stem = self.stem(run);
        let task = RivalTask { known: &known, conflicts: Some(conflicts), proof: stem.as_deref() };
        let found = match rival(&graph, task, &control.child().with_threads(1)) {
            Err(Error::Interrupted) => return self.forget_rival_proof(Some(run)),
            other => other?,
        };
        if let Some(cover) = found.best.filter(|cover| cover.len() < known.len()) {
            component.set = complement(graph.vertices(), cover.iter().map(|v| v.0)).collect();
        }
        let most = graph.vertices().saturating_sub(found.bound as usize);
        let unused = if most < component.most { kept.replace(run) } else { Some(run) };
        component.most = component.most.min(most);
        self.forget_rival_proof(unused)
    }

    fn stem(&self, run: usize) -> Option<PathBuf> {
        Some(self.proofs?.join(format!("cover-{run}")))
    }

    fn forget_rival_proof(&self, run: Option<usize>) -> Result<()> {
        let Some(stem) = run.and_then(|run| self.stem(run)) else { return Ok(()) };
        for path in ["opb", "pbp"].map(|extension| stem.with_extension(extension)) {
            match fs::remove_file(&path) {
                Err(error) if error.kind() != ErrorKind::NotFound => return Err(Error::io(&path)(error)),
                _ => {}
            }
        }
        Ok(())
    }

    /// Moves the log to the file.
    pub fn flush(&mut self) -> Result<()> {
        self.file.as_mut().map_or(Ok(()), |file| file.write(&self.log.bytes))?;
        self.log.bytes.clear();
        Ok(())
    }
}

fn settled(component: &Component, goal: Goal) -> bool {
    component.set.len() >= goal.enough.min(component.most) || component.most <= goal.too_few
}

/// Lets the component and the branching know each other's best set.
fn exchange(component: &mut Component, pool: &Pool) {
    let record = &mut pool.lock().record;
    if let Some(set) = record.set.take().filter(|set| set.len() > component.set.len()) {
        component.set = set;
    }
    record.size = record.size.max(component.set.len());
}

/// Ends the search when a thread leaves it, also by an error or a panic, so that no other waits for ever.
struct EndOnDrop<'a, 'b>(&'a Pool<'b>);

impl Drop for EndOnDrop<'_, '_> {
    fn drop(&mut self) {
        self.0.end();
    }
}
