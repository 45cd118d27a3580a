//! Solving the critical-feature relaxation, and rounding its optimum to a tree.

use std::path::Path;

use itertools::Itertools;

use super::{Backend, Task, minimise};
use crate::{
    encode::{
        Model,
        critical::{Critical, Relaxation},
    },
    model::{Class, Control, Result, RowSet, Table, Tree, rows_where},
};

/// What the relaxation gave.
pub struct CriticalBound {
    /// The relaxation costs at least this.
    pub cost: u64,
    /// Whether that is its optimum.
    pub solved: bool,
    /// A tree that shares the nodes that the best relaxed solution shares. It makes no avoidable error.
    pub tree: Option<Tree>,
}

/// Solves a relaxation of `table`, for at most `conflicts`, and rounds the result.
pub fn critical_bound(
    (table, critical, relaxation): (&Table, &Critical, &Relaxation),
    backend: Backend,
    conflicts: Option<u64>,
    control: &Control,
    proof: Option<&Path>,
) -> Result<CriticalBound> {
    let task = Task { backend, conflicts, proof, ..Task::default() };
    let found = minimise(&relaxation.formula, task, control, &mut |_, _| {})?;
    let solved =
        found.best.as_ref().is_some_and(|model| model.weight(&relaxation.formula.objective) == found.bound);
    let tree = found.best.map(|model| Rounding { table, critical, relaxation }.round(&model));
    Ok(CriticalBound { cost: found.bound, solved, tree })
}

struct Rounding<'a> {
    table: &'a Table,
    critical: &'a Critical<'a>,
    relaxation: &'a Relaxation,
}

/// The rows at a node, and the twins still to be tested there in a row.
type State<'a> = (RowSet, &'a [usize]);

impl<'a> Rounding<'a> {
    fn round(&self, model: &Model) -> Tree {
        let wishes = self
            .relaxation
            .shares
            .iter()
            .filter(|share| model.holds(share.0))
            .flat_map(|&(_, group, rows)| rows.map(|row| (group, row)))
            .unique()
            .collect_vec();
        let classes = (0..self.table.classes().len() as u32)
            .map(|class| self.table.rows_of(Class(class)))
            .collect_vec();
        Tree::grow((rows_where(self.table.rows(), |_| true), &[][..]), |(rows, twins): State| {
            let first = rows.minimum().expect("both sides of a split have rows");
            let label = self.table.labels()[first];
            let Some(rival) = rows.difference(&classes[label.index()]).next() else { return Ok(label) };
            let twins = self.still_critical(twins, &rows).or_else(|| self.most_wished(&wishes, &rows));
            let splits = |f: &usize| {
                let far = &self.critical.features[*f].far;
                far[first] != far[rival]
            };
            let any = || (0..self.critical.features.len()).find(splits).or_else(|| self.any_split(&rows));
            let Some(f) = twins.map(|twins| twins[0]).or_else(any) else {
                let weight = |class: &usize| self.table.weight_of(&(&rows & &classes[*class]));
                return Ok(Class((0..classes.len()).max_by_key(weight).unwrap_or(0) as u32));
            };
            let (feature, rest) = (&self.critical.features[f], twins.map_or(&[][..], |twins| &twins[1..]));
            let (mut far, mut near) = (rows.clone(), rows);
            far.intersect_with(&feature.far);
            near.difference_with(&feature.far);
            let (yes, no) = if self.table.answer(feature.test, 0) { (near, far) } else { (far, near) };
            Err((feature.test, (yes, rest), (no, rest)))
        })
    }

    /// `twins` from the first that is critical among `rows`.
    fn still_critical(&self, twins: &'a [usize], rows: &RowSet) -> Option<&'a [usize]> {
        let walkers =
            self.critical.pairs[*twins.first()?].iter().positions(|pair| rows[pair.0]).collect_vec();
        let needed = |&f: &usize| walkers.iter().any(|&at| rows[self.critical.pairs[f][at].1]);
        if walkers.is_empty() { None } else { twins.iter().position(needed).map(|at| &twins[at..]) }
    }

    /// The critical group that most of `rows` share in the relaxed solution. A row keeps its wish when its
    /// partner has gone another way, since other rows may have shared the node through that partner.
    fn most_wished(&self, wishes: &[(usize, usize)], rows: &RowSet) -> Option<&'a [usize]> {
        let mut votes = vec![0usize; self.relaxation.twins.len()];
        wishes.iter().filter(|wish| rows[wish.1]).for_each(|wish| votes[wish.0] += 1);
        let order = (0..votes.len()).sorted_by_key(|&group| std::cmp::Reverse(votes[group]));
        order.into_iter().find_map(|group| self.still_critical(&self.relaxation.twins[group], rows))
    }

    fn any_split(&self, rows: &RowSet) -> Option<usize> {
        self.critical
            .features
            .iter()
            .position(|feature| !rows.is_disjoint(&feature.far) && !rows.is_subset(&feature.far))
    }
}
