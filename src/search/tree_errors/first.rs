//! The greedy tree on its own: a first answer for other engines, and a learner that proves nothing.

use super::{data::Data, draft::Greedy, fact::Meter};
use crate::model::{Control, Tree, TreeLimits};

/// A greedy tree within the depth limit: its smallest pruning within the limits if there is one, and else
/// its most accurate pruning within the leaf limit.
pub fn first_tree(table: &crate::model::Table, limits: TreeLimits, control: &Control) -> Tree {
    let mut meter = Meter::new(control);
    let Ok(data) = Data::new(table, &mut meter) else { return Tree::majority(table) };
    let greedy = Greedy::new(&data, limits.depth.unwrap_or(u32::MAX), &mut meter);
    let leaves = limits.leaves.unwrap_or(u64::MAX).max(1);
    let within = greedy.smallest(leaves, limits.errors.saturating_sub(data.floor));
    within.unwrap_or_else(|| greedy.most_accurate(leaves)).export(&data)
}
