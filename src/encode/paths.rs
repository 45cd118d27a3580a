//! The exact tree encoding: a smallest tree is the union of the paths of its rows outside one class.
//!
//! The cost is the number of tests, one less than the leaves. Any subset of the rows, and any
//! subset of the clauses over three rows, gives a lower bound. See `docs/soundness.md`.

use itertools::Itertools;

use super::{
    Budget, Formula, Model,
    features::{Feature, default_class, features},
};
use crate::model::{Class, Cnf, Control, Lit, Result, RowSet, Table, Tree, rows_where};

/// Three paths `[x, y, z]` with `y < z`, whose clauses are added together.
pub type Triple = [u32; 3];

/// The formula for a table, without the clauses over three rows.
pub struct Paths<'a> {
    table: &'a Table,
    features: Vec<Feature>,
    default: Class,
    /// The rows that have paths.
    walkers: Vec<usize>,
    /// For each row that may be misclassified, the literal that releases it.
    released: Vec<Option<Lit>>,
}

impl<'a> Paths<'a> {
    /// Encodes trees of at most `depth` that misclassify at most `errors` units of weight.
    pub fn new(
        table: &'a Table,
        depth: Option<u32>,
        errors: u64,
        control: &Control,
    ) -> Result<(Self, Formula)> {
        let default = default_class(table);
        let walkers: Vec<usize> = (0..table.rows()).filter(|&row| table.labels()[row] != default).collect();
        let features = features(table, control)?;
        let variables = walkers.len().saturating_mul(walkers.len() + 1).saturating_mul(features.len()) / 2;
        Formula::require_room(variables.saturating_mul(4), control)?;
        let mut formula = Formula::from(Cnf::new(variables as u32));
        let released =
            table.weights().iter().map(|&weight| (weight <= errors).then(|| formula.cnf.fresh())).collect();
        let paths = Self { table, features, default, walkers, released };
        for x in 0..paths.walkers.len() {
            formula.proceed(control)?;
            paths.separate(x, &mut formula.cnf);
            (0..x).for_each(|y| paths.part(y, x, &mut formula.cnf));
            if let Some(depth) = depth.filter(|&depth| (depth as usize) < paths.features.len()) {
                let terms = (0..paths.features.len()).map(|f| (paths.tests(x, f), 1)).collect();
                formula.budgets.push(Budget { terms, limit: depth.into() });
            }
        }
        for f in 0..paths.features.len() {
            formula.proceed(control)?;
            paths.charge(f, &mut formula);
        }
        let terms =
            paths.released.iter().zip(table.weights()).filter_map(|(lit, &weight)| Some(((*lit)?, weight)));
        formula.budgets.push(Budget { terms: terms.collect(), limit: errors });
        Ok((paths, formula))
    }

    /// Paths `x` and `y` meet one node that tests `f`.
    fn share(&self, x: usize, y: usize, f: usize) -> Lit {
        let (low, high) = (x.min(y), x.max(y));
        Lit::positive(((high * (high + 1) / 2 + low) * self.features.len() + f) as u32)
    }

    /// Path `x` tests `f`.
    fn tests(&self, x: usize, f: usize) -> Lit {
        self.share(x, x, f)
    }

    fn differing(&self, a: usize, b: usize) -> impl Iterator<Item = usize> {
        self.features.iter().positions(move |feature| feature.far[a] != feature.far[b])
    }

    fn releases(&self, a: usize, b: usize) -> impl Iterator<Item = Lit> {
        [self.released[a], self.released[b]].into_iter().flatten()
    }

    /// A path tests something that tells its row from each row of the default class.
    fn separate(&self, x: usize, cnf: &mut Cnf) {
        let row = self.walkers[x];
        for other in self.table.labels().iter().positions(|&label| label == self.default) {
            cnf.add(self.differing(row, other).map(|f| self.tests(x, f)).chain(self.releases(row, other)));
        }
    }

    /// Two paths end in one leaf, or share exactly one feature on which their rows differ.
    fn part(&self, x: usize, y: usize, cnf: &mut Cnf) {
        let (a, b) = (self.walkers[x], self.walkers[y]);
        let same_leaf = (self.table.labels()[a] == self.table.labels()[b]).then(|| cnf.fresh());
        let ways: Vec<Lit> = self.differing(a, b).map(|f| self.share(x, y, f)).chain(same_leaf).collect();
        cnf.add(ways.iter().copied().chain(self.releases(a, b)));
        at_most_one(&ways, cnf);
        for (f, path) in (0..self.features.len()).cartesian_product([x, y]) {
            cnf.add([!self.share(x, y, f), self.tests(path, f)]);
            if let Some(same_leaf) = same_leaf {
                cnf.add([!same_leaf, !self.tests(path, f), self.share(x, y, f)]);
            }
        }
    }

    /// A node costs 1, charged to the first path that meets it.
    fn charge(&self, f: usize, formula: &mut Formula) {
        // Rows that `f` alone tells from another class come first: their cores are then small.
        let must_test = |&x: &usize| {
            let (row, far) = (self.walkers[x], &self.features[f].far);
            let rivals =
                (0..far.len()).filter(|&r| far[r] != far[row] && self.table.labels()[r] == self.default);
            rivals.into_iter().any(|other| self.differing(row, other).all(|g| g == f))
        };
        let (first, rest): (Vec<usize>, Vec<usize>) = (0..self.walkers.len()).partition(must_test);
        let order = [first, rest].concat();
        for (at, &x) in order.iter().enumerate() {
            let new = formula.cnf.fresh();
            formula.cnf.add(order[..at].iter().map(|&y| self.share(x, y, f)).chain([!self.tests(x, f), new]));
            formula.objective.push((new, 1));
        }
    }

    /// Whether `triple` names three paths of this encoding.
    pub fn has(&self, [x, y, z]: Triple) -> bool {
        x != y && x != z && y < z && (x.max(z) as usize) < self.walkers.len()
    }

    /// Fails if the clauses of all the triples would not fit the run's memory.
    pub fn room_for_all_triples(&self, control: &Control) -> Result<()> {
        Formula::require_room(
            self.walkers.len().saturating_pow(3).saturating_mul(5 * self.features.len()),
            control,
        )
    }

    /// All the triples, for a formula that stands alone.
    pub fn triples(&self) -> impl Iterator<Item = Triple> {
        let paths = 0..self.walkers.len() as u32;
        itertools::iproduct!(paths.clone(), paths.clone(), paths)
            .map(Triple::from)
            .filter(|&triple| self.has(triple))
    }

    /// Sharing is transitive, and what `x` shares with `y` and with `z` are nested sets.
    pub fn nest(&self, triple: Triple, cnf: &mut Cnf) {
        let ([x, y, z], y_leaves_first) = (triple.map(|path| path as usize), cnf.fresh());
        for f in 0..self.features.len() {
            let (with_y, with_z) = (self.share(x, y, f), self.share(x, z, f));
            cnf.add([!y_leaves_first, !with_y, with_z]);
            cnf.add([y_leaves_first, !with_z, with_y]);
            cnf.add([!with_y, !with_z, self.share(y, z, f)]);
        }
    }

    fn shared(&self, model: &Model, x: usize, y: usize) -> RowSet {
        rows_where(self.features.len(), |f| model.holds(self.share(x, y, f)))
    }

    /// The triples whose clauses `model` breaks.
    pub fn broken(&self, model: &Model) -> Vec<Triple> {
        let count = self.walkers.len();
        let shared: Vec<RowSet> =
            (0..count * count).map(|at| self.shared(model, at / count, at % count)).collect();
        let breaks = |triple: &Triple| {
            let [x, y, z] = triple.map(|path| path as usize);
            let (a, b, across) = (&shared[x * count + y], &shared[x * count + z], &shared[y * count + z]);
            !(a.is_subset(b) && a.is_subset(across) || b.is_subset(a) && b.is_subset(across))
        };
        self.triples().filter(breaks).collect()
    }

    /// The tree in a model that breaks no triple.
    pub fn decode(&self, model: &Model) -> Tree {
        let kept = |&x: &usize| self.released[self.walkers[x]].is_none_or(|released| !model.holds(released));
        let root: (Vec<usize>, _) =
            ((0..self.walkers.len()).filter(kept).collect(), RowSet::with_capacity(self.features.len()));
        Tree::grow(root, |(paths, mut asked)| {
            let Some(&first) = paths.first() else { return Ok(self.default) };
            let answer = |x: usize, f: usize| self.table.answer(self.features[f].test, self.walkers[x]);
            let common =
                asked.zeroes().filter(|&f| paths.iter().all(|&x| model.holds(self.share(first, x, f))));
            // At most one common feature parts the paths, and it comes last.
            let Some(f) = common.min_by_key(|&f| paths.iter().any(|&x| answer(x, f) != answer(first, f)))
            else {
                return Ok(self.table.labels()[self.walkers[first]]);
            };
            asked.insert(f);
            let (yes, no) = paths.iter().partition(|&&x| answer(x, f));
            Err((self.features[f].test, (yes, asked.clone()), (no, asked)))
        })
    }
}

/// Pairwise in groups of four, each group passing on one literal that says "one so far".
fn at_most_one(lits: &[Lit], cnf: &mut Cnf) {
    let (mut rest, mut so_far) = (lits, None);
    while !rest.is_empty() {
        let (now, later) = rest.split_at(if rest.len() <= 6 { rest.len() } else { 3 });
        let group: Vec<Lit> = now.iter().copied().chain(so_far).collect();
        (0..group.len()).for_each(|at| group[..at].iter().for_each(|&other| cnf.add([!other, !group[at]])));
        so_far = (!later.is_empty()).then(|| cnf.fresh());
        so_far.into_iter().for_each(|any| group.iter().for_each(|&lit| cnf.add([!lit, any])));
        rest = later;
    }
}
