//! A table's tests as binary features, one for each way to split its rows.

use rustc_hash::FxHashSet;

use crate::model::{Class, ColumnId, ColumnKind, Control, Cut, Result, RowSet, Table, Test};

/// A test, and the rows that answer it differently from the first row.
pub struct Feature {
    /// The first test that splits the rows this way.
    pub test: Test,
    /// The rows on the other side from row 0.
    pub far: RowSet,
}

/// Every way in which a test splits the rows in two, once.
pub fn features(table: &Table, control: &Control) -> Result<Vec<Feature>> {
    let mut all = Vec::new();
    for (id, column) in (0..).zip(table.columns().iter()) {
        control.proceed()?;
        let cuts: Vec<Cut> = if column.ones().is_some() {
            column.cuts().collect()
        } else {
            let mut codes: Vec<u32> = (0..table.rows()).map(|row| column.code(row)).collect();
            codes.sort_unstable();
            codes.dedup();
            match column.kind() {
                // The middle of a gap suits the rows that a sample leaves out best.
                ColumnKind::Numeric => {
                    codes.windows(2).map(|pair| Cut::Below(pair[0].midpoint(pair[1]) + 1)).collect()
                }
                _ => codes.into_iter().map(Cut::Is).collect(),
            }
        };
        for cut in cuts {
            let mut far = column.passing(cut);
            if far.contains(0) {
                far.toggle_range(..);
            }
            all.push(Feature { test: Test { column: ColumnId(id), cut }, far });
        }
    }
    let mut seen = FxHashSet::default();
    let keep: Vec<bool> = all.iter().map(|f| !f.far.is_clear() && seen.insert(f.far.as_slice())).collect();
    Ok(all.into_iter().zip(keep).filter_map(|(feature, keep)| keep.then_some(feature)).collect())
}

/// The class with the most rows (the first, in a tie). Both tree encodings follow only the other rows.
pub fn default_class(table: &Table) -> Class {
    let mut counts = vec![0usize; table.classes().len()];
    table.labels().iter().for_each(|label| counts[label.index()] += 1);
    Class((0..counts.len()).rev().max_by_key(|&class| counts[class]).unwrap_or(0) as u32)
}
