//! Branch and reduce for a largest independent set, on bit matrices.
//!
//! A walk keeps its own stack, so it can pause at any node and hand an open branch to another thread.

mod bits;
mod bound;
mod node;
#[cfg(test)]
mod tests;

use multiversion::multiversion;

use self::{
    bits::Bits,
    bound::Bounder,
    node::{Mark, Node},
};
use super::{
    lists::Lists,
    proof::{Log, Step},
};

/// The most vertices that a walk takes.
pub const LARGEST: usize = 64 * 64;

/// Why a walk came back.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Pause {
    /// It has done the work asked for.
    Tired,
    /// The proof goes on with the branch that was given away under this number.
    Gap(usize),
    /// Its tree is complete.
    Done,
}

/// What a walk has to beat.
#[derive(Clone, Default)]
pub struct Record {
    /// Only larger sets are of interest.
    pub size: usize,
    /// The set with which the walk last raised `size`.
    pub set: Option<Vec<u32>>,
}

/// A depth-first walk of a branch tree, whatever the width of its sets.
pub trait Walk: Send {
    /// Goes on for about `work`.
    fn advance(&mut self, work: u64, record: &mut Record, log: &mut Log) -> Pause;

    /// Gives away the open branch nearest to the root, as `number`.
    fn split(&mut self, number: usize) -> Option<Box<dyn Walk>>;
}

/// A walk of all of `graph`, which has at most [`LARGEST`] vertices. Those of equal label form a clique.
pub fn walk(graph: &Lists, labels: &[u32]) -> Box<dyn Walk> {
    match graph.size() {
        0..=128 => Box::new(Walker::<2>::new(Node::new(graph, labels))),
        129..=256 => Box::new(Walker::<4>::new(Node::new(graph, labels))),
        257..=512 => Box::new(Walker::<8>::new(Node::new(graph, labels))),
        513..=1024 => Box::new(Walker::<16>::new(Node::new(graph, labels))),
        1025..=2048 => Box::new(Walker::<32>::new(Node::new(graph, labels))),
        _ => Box::new(Walker::<64>::new(Node::new(graph, labels))),
    }
}

/// The second side of a branch, on which `vertex` is in the set.
struct Open<const W: usize> {
    mark: Mark<W>,
    vertex: usize,
    given_away: Option<usize>,
}

/// A small piece of a disconnected graph, which is solved before the rest.
struct Piece {
    vertices: Vec<u32>,
    walk: Box<dyn Walk>,
    record: Record,
}

struct Walker<const W: usize> {
    node: Node<W>,
    bounder: Bounder<W>,
    open: Vec<Open<W>>,
    piece: Option<Piece>,
    /// Whether the node is closed, so that the next open branch comes next.
    closed: bool,
}

impl<const W: usize> Walker<W> {
    fn new(node: Node<W>) -> Self {
        Self { bounder: Bounder::new(node.rows.len()), node, open: Vec::new(), piece: None, closed: false }
    }

    /// Reduces the node, and then closes it, splits it or enters its first branch.
    #[inline(always)]
    fn visit(&mut self, record: &mut Record, log: &mut Log) {
        let node = &mut self.node;
        node.reduce(log);
        self.bounder.work += 200;
        if node.present.is_empty() && node.gained() > record.size {
            *record = Record { size: node.gained(), set: Some(node.set()) };
        }
        self.closed = self.bounder.proves(node, record.size.saturating_sub(node.gained()), log);
        if self.closed {
            return;
        }
        if let Some(component) = node.small_component() {
            return self.split_off(component, log);
        }
        let vertex = self.branching_vertex();
        let mirrors = self.node.mirrors(vertex);
        log.step(Step::Branch).number(vertex).number(mirrors.len());
        mirrors.into_iter().for_each(|mirror| _ = log.number(mirror));
        self.open.push(Open { mark: self.node.mark(), vertex, given_away: None });
        self.node.discard(mirrors.with(vertex));
    }

    /// A vertex of about the highest degree whose neighbours have low degrees, so that they soon fold.
    #[inline(always)]
    fn branching_vertex(&self) -> usize {
        let Bounder { order, degrees, decisive, .. } = &self.bounder;
        if let Some(v) = decisive.filter(|_| self.bounder.guided()) {
            return v;
        }
        let highest = degrees[usize::from(order[order.len() - 1])];
        let mut best = (i32::MIN, 0);
        for v in
            order.iter().rev().take(8).map(|&v| usize::from(v)).take_while(|&v| degrees[v] + 1 >= highest)
        {
            let (around, mut score) = (self.node.neighbours(v), 0);
            for u in around {
                score += 100 / i32::from(degrees[u]) - (self.node.rows[u] & around).len() as i32;
            }
            best = best.max((score, v));
        }
        best.1
    }

    fn split_off(&mut self, component: Bits<W>, log: &mut Log) {
        let vertices: Vec<u32> = component.into_iter().map(|v| v as u32).collect();
        log.step(Step::Part).list(&vertices);
        let name = |u| vertices.partition_point(|&v| (v as usize) < u) as u32;
        let graph =
            Lists::from_rows(component.into_iter().map(|v| self.node.neighbours(v).into_iter().map(name)));
        let labels: Vec<u32> = component.into_iter().map(|v| self.node.labels[v].into()).collect();
        let walk = walk(&graph, &labels);
        self.piece = Some(Piece { vertices, walk, record: Record::default() });
    }
}

/// Work for a piece between two looks at the budget.
const PIECE_WORK: u64 = 5000;

#[multiversion(targets("x86_64+avx2+bmi1+bmi2+popcnt+lzcnt"))]
fn advance<const W: usize>(walker: &mut Walker<W>, work: u64, record: &mut Record, log: &mut Log) -> Pause {
    let until = walker.bounder.work + work;
    while walker.bounder.work < until {
        if let Some(piece) = &mut walker.piece {
            walker.bounder.work += PIECE_WORK;
            if piece.walk.advance(PIECE_WORK, &mut piece.record, log) != Pause::Done {
                continue;
            }
            for &v in piece.record.set.iter().flatten() {
                walker.node.choose(piece.vertices[v as usize] as usize);
            }
            walker.node.discard(Bits::of(piece.vertices.iter().map(|&v| v as usize)));
            walker.piece = None;
        } else if walker.closed {
            let Some(open) = walker.open.pop() else { return Pause::Done };
            if let Some(number) = open.given_away {
                return Pause::Gap(number);
            }
            walker.node.restore(&open.mark);
            walker.node.choose(open.vertex);
        }
        walker.visit(record, log);
    }
    Pause::Tired
}

impl<const W: usize> Walk for Walker<W> {
    fn advance(&mut self, work: u64, record: &mut Record, log: &mut Log) -> Pause {
        advance(self, work, record, log)
    }

    fn split(&mut self, number: usize) -> Option<Box<dyn Walk>> {
        let open = self.open.iter_mut().find(|open| open.given_away.is_none())?;
        open.given_away = Some(number);
        let mut node = self.node.clone();
        node.restore(&open.mark);
        node.choose(open.vertex);
        Some(Box::new(Self::new(node)))
    }
}
