//! A lower bound from critical features: if flipping one feature of a row gives a row of another
//! class, the row's path must test it. Only those nodes are counted. See `docs/soundness.md`.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{
    Formula,
    features::{Feature, default_class, features},
};
use crate::model::{Control, Lit, Neighbours, Result, RowSet, Table};

/// What a leaf and a unit of error cost in the objective.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Prices {
    /// The cost of a leaf.
    pub leaf: u64,
    /// The cost of a unit of misclassified weight.
    pub error: u64,
}

/// Which features are critical for which rows.
pub struct Critical<'a> {
    table: &'a Table,
    /// The table's distinct features.
    pub features: Vec<Feature>,
    /// The rows outside the default class.
    pub walkers: Vec<usize>,
    /// For each feature, each `(row, neighbour)` for which it is critical, by increasing row.
    pub pairs: Vec<Vec<(usize, usize)>>,
}

/// The relaxed problem for one choice of prices.
pub struct Relaxation {
    /// Its least cost is at most `leaf · (leaves − 1) + error · errors` for every tree.
    pub formula: Formula,
    /// Features that are interchangeable. The first of each group stands for all.
    pub twins: Vec<Vec<usize>>,
    /// For each literal "these two rows meet one node that tests this group": it, the group and the rows.
    pub shares: Vec<(Lit, usize, [usize; 2])>,
}

impl<'a> Critical<'a> {
    /// Finds the critical features of a table whose columns all have at most two values.
    pub fn new(table: &'a Table, control: &Control) -> Result<Option<Self>> {
        if table.columns().iter().any(|column| column.ones().is_none()) {
            return Ok(None);
        }
        let (features, default, labels) = (features(table, control)?, default_class(table), table.labels());
        let walkers: Vec<usize> = labels.iter().positions(|&label| label != default).collect();
        let index = Neighbours::new(table.rows(), &features.iter().map(|feature| &feature.far).collect_vec());
        let pairs = (0..features.len()).map(|f| {
            control.proceed()?;
            let rival = |row: usize| index.flipping(row, f).find(|&other| labels[other] != labels[row]);
            Ok(walkers.iter().filter_map(|&row| Some((row, rival(row)?))).collect())
        });
        let pairs = pairs.collect::<Result<_>>()?;
        Ok(Some(Self { table, features, walkers, pairs }))
    }

    /// Groups features that are critical for the same rows and split the walkers alike. With errors,
    /// their neighbours must also weigh the same and have no other part in the formula.
    fn twins(&self, with_errors: bool) -> Vec<Vec<usize>> {
        let mut uses = vec![0usize; self.table.rows()];
        self.pairs
            .iter()
            .flatten()
            .map(|pair| pair.1)
            .chain(self.walkers.iter().copied())
            .for_each(|row| uses[row] += 1);
        let (mut twins, mut groups) = (Vec::<Vec<usize>>::new(), FxHashMap::default());
        for (f, pairs) in self.pairs.iter().enumerate().filter(|(_, pairs)| !pairs.is_empty()) {
            let far = &self.features[f].far;
            let split: RowSet = self.walkers.iter().positions(|&row| far[row] != far[pairs[0].0]).collect();
            let weight = |neighbour: usize| if with_errors { self.table.weights()[neighbour] } else { 0 };
            let alone = (with_errors && pairs.iter().any(|pair| uses[pair.1] > 1)).then_some(f);
            let key =
                (pairs.iter().map(|&(row, neighbour)| (row, weight(neighbour))).collect_vec(), split, alone);
            let group = *groups.entry(key).or_insert(twins.len());
            twins.resize_with(twins.len().max(group + 1), Vec::new);
            twins[group].push(f);
        }
        twins
    }

    /// The relaxation; without `prices`, for perfect trees at 1 a leaf.
    /// `None` if it would need more than `most_clauses`, or its costs would overflow.
    pub fn relax(
        &self,
        prices: Option<Prices>,
        most_clauses: usize,
        control: &Control,
    ) -> Result<Option<Relaxation>> {
        let twins = self.twins(prices.is_some());
        let Prices { leaf, error } = prices.unwrap_or(Prices { leaf: 1, error: 0 });
        let mut partners = vec![0usize; self.table.rows()];
        for pairs in twins.iter().map(|group| &self.pairs[group[0]]) {
            pairs.iter().for_each(|pair| partners[pair.0] += pairs.len());
        }
        let nodes = self.pairs.iter().map(Vec::len).sum::<usize>() as u128;
        let worst = nodes * u128::from(leaf) + u128::from(self.table.total_weight()) * u128::from(error);
        let clauses =
            partners.iter().fold(0usize, |sum, &count| sum.saturating_add(count.saturating_mul(count) / 2));
        if clauses > most_clauses || worst >= 1 << 62 || leaf == 0 || prices.is_some() && error == 0 {
            return Ok(None);
        }

        let (mut formula, mut shares, mut wrong) = (Formula::default(), Vec::new(), FxHashMap::default());
        for (at, group) in twins.iter().enumerate() {
            formula.proceed(control)?;
            let (pairs, copies) = (&self.pairs[group[0]], group.len() as u64);
            for (place, &(row, neighbour)) in pairs.iter().enumerate() {
                let mut clause = vec![formula.cnf.fresh()];
                formula.objective.push((clause[0], leaf * copies));
                for &(earlier, _) in &pairs[..place] {
                    clause.push(formula.cnf.fresh());
                    shares.push((clause[clause.len() - 1], at, [earlier, row]));
                }
                for (row, copies) in [(row, 1), (neighbour, copies)].into_iter().filter(|_| prices.is_some())
                {
                    clause.push(*wrong.entry(row).or_insert_with(|| {
                        let lit = formula.cnf.fresh();
                        formula.objective.push((lit, error * self.table.weights()[row] * copies));
                        lit
                    }));
                }
                formula.cnf.add(clause);
            }
        }

        // Of two nodes on a path, the partner at the lower one passed the upper one the same way.
        let mut by_row = vec![Vec::new(); self.table.rows()];
        for &(lit, group, [a, b]) in &shares {
            by_row[a].push((lit, twins[group][0], b));
            by_row[b].push((lit, twins[group][0], a));
        }
        for (row, partners) in by_row.iter().enumerate().filter(|(_, partners)| !partners.is_empty()) {
            formula.proceed(control)?;
            let differs = |other: usize, f: usize| self.features[f].far[other] != self.features[f].far[row];
            for (at, &(with_y, g, y)) in partners.iter().enumerate() {
                for &(with_z, h, z) in &partners[..at] {
                    if g != h && differs(z, g) && differs(y, h) {
                        formula.cnf.add([!with_y, !with_z]);
                    }
                }
            }
        }
        Ok(Some(Relaxation { formula, twins, shares }))
    }
}
