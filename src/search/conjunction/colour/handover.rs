//! When a node of a frame is searched by colouring, and what that search is given.

use itertools::Itertools;

use super::{
    MOST_ROWS,
    layout::{Layout, positions},
};
use crate::search::conjunction::{
    bits, branch::Node, frame::Frame, lanes::Lanes, matrix::Matrix, problem::Problem,
};

/// The open slots that exclude most rows. They are in most clauses and are soon refuted, so they are
/// branched on before colouring starts.
pub fn heavy(node: &Node) -> impl Iterator<Item = usize> {
    bits::members(&node.open).filter(|&slot| 2 * node.losses[slot] > node.weight)
}

/// Whether the clauses are short without the heavy slots, and the work `spent` here has paid for the set-up.
#[inline(always)]
pub fn suits<L: Lanes>(
    lanes: L,
    problem: &Problem,
    frame: &Frame,
    node: &Node,
    spent: u64,
    at_root: bool,
) -> bool {
    let count = node.clauses.count() as u64;
    // A frame has already cost as much as the set-up; far from a refutation, its root need not wait.
    let paid = spent > 10_000 + 50 * count || at_root && node.weight / 4 > node.need;
    let due = problem.tuning.colours.unwrap_or(paid);
    if !due || !problem.goal.exact() || !frame.plain || bits::count(&node.live) > MOST_ROWS {
        return false;
    }
    let mut light = node.open.clone();
    heavy(node).for_each(|slot| bits::remove(&mut light, slot));
    problem.tuning.colours.is_some() || node.clauses.total_size(lanes, &light) <= 5 * count
}

/// The live rows, open literals and clauses of `node`, whose rows are those of `positives`.
pub fn layout(frame: &Frame, node: &Node, positives: &Matrix) -> Layout {
    let [live, open] = [&node.live, &node.open].map(|set| bits::members(set).collect_vec());
    let (rows, slots) = (positions(&live, positives.rows.len()), positions(&open, frame.slots.count()));
    let mut layout =
        Layout { positives: live.iter().map(|&row| positives.rows[row]).collect(), ..Layout::default() };
    for &slot in &open {
        layout.literals.push(frame.slots[slot].literal);
        layout.excluded.push(positives.excluded_by(slot, &node.live).filter_map(|row| rows[row]));
    }
    let mut literals = Vec::new();
    for clause in 0..node.clauses.count() {
        node.clauses.for_slots(clause, &node.open, |slot| literals.extend(slots[slot]));
        layout.negatives.push(node.clauses.row(clause));
        layout.clauses.push(literals.drain(..));
    }
    layout
}
