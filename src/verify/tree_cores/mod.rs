//! Replays the cores behind a lower bound on perfect trees. `docs/tree-search.md` gives the format.
//!
//! A core is a set of rows that no tree within some limits classifies. It is either two rows with
//! different labels, or a union of earlier cores such that every root leaves one of them whole on a
//! side too small for it. That depends only on the range of each feature, so only ranges are kept.

use std::io::{BufRead, BufReader, Read};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    formats::varint,
    model::{ColumnKind, Control, Error, Result, Table, TreeLimits},
};

const HEADER: &[u8] = b"gapcert tree cores 1\n";
/// Stands for no limit: no table has this many rows.
const ANY: u64 = u64::MAX;

/// Accepts only if `proof` shows that no tree within any of `refuted` classifies every row of `table`.
pub fn check(table: &Table, refuted: &[TreeLimits], proof: impl Read, control: &Control) -> Result<()> {
    let mut proof = BufReader::with_capacity(1 << 16, proof);
    let mut header = Vec::new();
    proof.by_ref().take(HEADER.len() as u64).read_to_end(&mut header)?;
    require(header == HEADER, "this is not a proof made of tree cores")?;

    let mut replay = Replay { table, features: Vec::new(), known: FxHashSet::default(), first_row: None };
    let (mut cores, mut bytes) = (FxHashMap::default(), 0);
    while !proof.fill_buf()?.is_empty() {
        control.proceed()?;
        let name = varint::read(&mut proof)?;
        let core = match varint::read(&mut proof)? {
            0 => replay.pair([varint::read(&mut proof)?, varint::read(&mut proof)?])?,
            count => {
                let mut limit = || varint::read(&mut proof).map(|n| if n == 0 { ANY } else { n });
                let (leaves, depth) = (limit()?, limit()?);
                let (mut parts, mut part) = (Vec::new(), name);
                for _ in 0..count {
                    let step = varint::read(&mut proof)?;
                    require((1..=part).contains(&step), "the parts of a core are out of order")?;
                    part -= step;
                    parts
                        .push(cores.get(&part).ok_or_else(|| Error::rejected("a core has an unknown part"))?);
                }
                union(leaves, depth, parts)?
            }
        };
        bytes += 2 * size_of::<(u64, Core)>() + size_of_val(&*core.ends);
        if bytes > control.memory_limit() {
            return Err(Error::TooLarge("checking this proof needs a higher memory limit".into()));
        }
        require(cores.insert(name, core).is_none(), "two cores have one name")?;
    }

    for limits in refuted {
        let (leaves, depth) = (limits.leaves.unwrap_or(ANY), limits.depth.map_or(ANY, u64::from));
        let shown = limits.errors == 0 && cores.values().any(|core| core.defeats(depth) >= leaves);
        require(leaves == 0 || shown, "no core in the proof shows the bound claimed")?;
    }
    Ok(())
}

fn require(holds: bool, otherwise: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::rejected(otherwise)) }
}

/// Rows that no tree within `leaves` and `depth` classifies.
struct Core {
    leaves: u64,
    depth: u64,
    /// For each feature, its greatest value on the rows and the negated least, both relative to the
    /// proof's first row. Features found after this core was made are missing: they are 0 on it.
    ends: Box<[i32]>,
}

impl Core {
    /// The most leaves that are too few for these rows, in a tree of at most `depth` levels.
    fn defeats(&self, depth: u64) -> u64 {
        if self.depth < depth {
            // A tree with this few leaves is no deeper than the core's own limit.
            self.leaves.min(self.depth + 1)
        } else if depth < 64 && self.leaves >= 1 << depth {
            ANY
        } else {
            self.leaves
        }
    }

    /// Merges this core's ends into `ends`.
    #[inline(always)]
    fn merge_into(&self, ends: &mut [i32], pick: impl Fn(i32, i32) -> i32) {
        let (held, missing) = ends.split_at_mut(self.ends.len());
        held.iter_mut().zip(&self.ends).for_each(|(end, &mine)| *end = pick(*end, mine));
        missing.iter_mut().for_each(|end| *end = pick(*end, 0));
    }
}

/// A column's codes, or with a code given, whether the column has it. Each test is a threshold on one.
type Feature = (usize, Option<u32>);

/// The features that are not constant on the rows named so far. No other test can part those rows.
struct Replay<'a> {
    table: &'a Table,
    features: Vec<Feature>,
    known: FxHashSet<Feature>,
    first_row: Option<usize>,
}

impl Replay<'_> {
    /// One leaf cannot serve two rows with different labels.
    fn pair(&mut self, rows: [u64; 2]) -> Result<Core> {
        let table = self.table;
        require(rows.iter().all(|&row| row < table.rows() as u64), "a core names a row that does not exist")?;
        let [a, b] = rows.map(|row| row as usize);
        require(table.labels()[a] != table.labels()[b], "the two rows of a core have the same label")?;
        require(table.weights()[a].min(table.weights()[b]) > 0, "a core names a row with no weight")?;

        let first = *self.first_row.get_or_insert(a);
        for (at, column) in table.columns().iter().enumerate() {
            let ordered = column.kind() == ColumnKind::Numeric || column.values().len() <= 2;
            let codes = [first, a, b].map(|row| column.code(row));
            if codes != [codes[0]; 3] {
                let features = codes.map(|code| (at, (!ordered).then_some(code)));
                self.features.extend(features.into_iter().filter(|&feature| self.known.insert(feature)));
            }
        }
        let ends = self.features.iter().flat_map(|&(at, word)| {
            let codes = [first, a, b].map(|row| table.columns()[at].code(row));
            let [zero, a, b] = codes.map(|code| word.map_or(code as i32, |word| (code == word).into()));
            [a.max(b) - zero, zero - a.min(b)]
        });
        Ok(Core { leaves: 1, depth: ANY, ends: ends.collect() })
    }
}

/// Checks that no tree within the limits classifies the union of `parts`, of which there is at least one.
///
/// A smallest such tree is no leaf, since any part has two labels, and its root sends rows both ways.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn union(leaves: u64, depth: u64, parts: Vec<&Core>) -> Result<Core> {
    let width = parts.iter().map(|part| part.ends.len()).max().unwrap_or(0);
    let mut ends = vec![i32::MIN; width];
    for part in &parts {
        part.merge_into(&mut ends, i32::max);
    }

    // Each entry: a side with at most this many leaves must stop short of these ends, or it holds a
    // part that defeats it, or all the rows.
    let mut parts: Vec<_> = parts.into_iter().map(|part| (part.defeats(depth - 1), part)).collect();
    parts.sort_unstable_by_key(|&(defeats, _)| std::cmp::Reverse(defeats));
    let (mut sizes, mut stops) = (vec![ANY], ends.clone());
    for (defeats, part) in parts {
        if sizes.last() != Some(&defeats) {
            sizes.push(defeats);
            stops.extend_from_within(stops.len() - width..);
        }
        part.merge_into(&mut stops[(sizes.len() - 1) * width..], i32::min);
    }
    let stops_of = |size: u64| &stops[(sizes.partition_point(|&most| most >= size) - 1) * width..][..width];

    // Between these sizes the low side gains nothing, and the high side only loses.
    for low in sizes[1..].iter().map(|size| size + 1).chain([1]).filter(|&low| low < leaves) {
        let sides = stops_of(low).as_chunks::<2>().0.iter().zip(stops_of(leaves - low).as_chunks::<2>().0);
        let open = sides.fold(false, |open, (low, high)| open | (low[0] > -high[1]));
        require(!open, "a core leaves a root that its parts do not rule out")?;
    }
    Ok(Core { leaves, depth, ends: ends.into() })
}

#[cfg(test)]
mod tests;
