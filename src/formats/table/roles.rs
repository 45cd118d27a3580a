//! Decides what each column of a file is for.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{TableFormat, TableOptions, WEIGHT_COLUMN, layout::Layout};
use crate::{
    formats::{
        Source,
        text::{loose, quote},
    },
    model::{Condition, Error, Result, Value},
};

/// Why a table is read.
#[derive(Clone, Copy, Debug)]
pub enum Purpose<'t> {
    /// For its features and labels.
    Learn,
    /// For its features alone.
    Query,
    /// For the columns that these tests name.
    Predict(&'t [&'t Condition]),
}

/// What a feature's cells must be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Expect {
    /// Whatever they plainly are.
    Anything,
    /// Numbers.
    Numbers,
    /// Words, even those that look like numbers.
    Words,
}

/// What a column is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A feature.
    Feature(Expect),
    /// The labels.
    Label(Expect),
    /// The weights.
    Weight,
    /// Nothing.
    Ignored,
    /// It has no name, so it must be empty.
    Unnamed,
}

impl Role {
    /// Whether the column's cells are kept.
    pub fn is_read(self) -> bool {
        !matches!(self, Self::Ignored | Self::Unnamed)
    }
}

struct Names<'a> {
    source: &'a Source,
    layout: &'a Layout<'a>,
    positions: FxHashMap<&'a str, usize>,
}

impl Names<'_> {
    /// The column of this name, or else the only one that differs from it just in letter case or spacing.
    fn named(&self, name: &str) -> Option<usize> {
        let alike =
            || self.layout.names.iter().positions(|other| !other.is_empty() && loose(other).eq(loose(name)));
        self.positions.get(name.trim()).copied().or_else(|| alike().exactly_one().ok())
    }

    fn unknown(&self, who: &str, name: &str) -> Error {
        let names = &self.layout.names;
        let shown = names.iter().take(12).map(|name| quote(name)).join(", ");
        let more = if names.len() > 12 { format!(" and {} more", names.len() - 12) } else { String::new() };
        let message = format!("{who} {}, which is no column; the columns are {shown}{more}", quote(name));
        self.source.fault(self.layout.line, message)
    }

    /// The column that an option names, by name or by position.
    fn find(&self, option: &str, name: &str) -> Result<usize> {
        let position =
            || name.parse::<usize>().ok()?.checked_sub(1).filter(|&at| at < self.layout.names.len());
        self.named(name).or_else(position).ok_or_else(|| self.unknown(&format!("{option} names"), name))
    }

    /// The columns of a list that was split at commas, also inside names such as `z(1,2)`.
    fn find_all(&self, option: &str, mut pieces: &[String]) -> Result<Vec<usize>> {
        let mut found = Vec::new();
        while let Some(first) = pieces.first() {
            let joined = |count: usize| Some((*self.positions.get(pieces[..count].join(",").trim())?, count));
            let (at, count) = match (2..=pieces.len().min(8)).rev().find_map(joined) {
                Some(several) => several,
                None => (self.find(option, first)?, 1),
            };
            found.push(at);
            pieces = &pieces[count..];
        }
        Ok(found)
    }
}

/// The role of each column of `layout`.
pub fn assign(
    source: &Source,
    layout: &Layout,
    options: &TableOptions,
    purpose: Purpose,
) -> Result<Vec<Role>> {
    let fault = |message: String| source.fault(layout.line, message);
    let mut names = Names { source, layout, positions: FxHashMap::default() };
    for (at, name) in layout.names.iter().enumerate().filter(|(_, name)| !name.is_empty()) {
        if let Some(earlier) = names.positions.insert(name, at) {
            let both = format!("columns {} and {} are both named {}", earlier + 1, at + 1, quote(name));
            return Err(fault(format!("{both}; rename one, or add --header no if this row is data")));
        }
    }
    if let Purpose::Predict(tests) = purpose {
        return tested(&names, tests);
    }

    let feature =
        |name: &String| if name.is_empty() { Role::Unnamed } else { Role::Feature(Expect::Anything) };
    let mut roles: Vec<Role> = layout.names.iter().map(feature).collect();
    for at in names.find_all("--categorical", &options.categorical)? {
        roles[at] = Role::Feature(Expect::Words);
    }
    for at in names.find_all("--ignore", &options.ignore)? {
        roles[at] = Role::Ignored;
    }
    let find = |option, name: &Option<String>| name.as_ref().map(|name| names.find(option, name)).transpose();
    let label =
        find("--label", &options.label)?.or((options.format == Some(TableFormat::LabelFirst)).then_some(0));
    let weight = find("--weight", &options.weight)?;
    if let Some(at) =
        [label, weight].into_iter().flatten().find(|&at| roles[at] == Role::Ignored || label == weight)
    {
        let name = quote(&layout.names[at]);
        return Err(fault(format!("column {name} can be only one of the label, the weight and ignored")));
    }
    let usual_weight =
        names.named(WEIGHT_COLUMN).filter(|&at| roles[at] != Role::Ignored && label != Some(at));
    if let Some(at) = weight.or(usual_weight) {
        roles[at] = Role::Weight;
    }
    if let Purpose::Query = purpose {
        label.into_iter().for_each(|at| roles[at] = Role::Ignored);
        return Ok(roles);
    }
    let label = label.or_else(|| roles.iter().rposition(|role| matches!(role, Role::Feature(_))));
    let label = label.ok_or_else(|| fault("no column is left to be the label".into()))?;
    roles[label] =
        Role::Label(if let Role::Feature(expect) = roles[label] { expect } else { Expect::Anything });
    Ok(roles)
}

/// The roles for a tree. A column that it compares only with numbers must hold numbers: words would
/// silently fail every test.
fn tested(names: &Names, tests: &[&Condition]) -> Result<Vec<Role>> {
    let mut roles = vec![Role::Ignored; names.layout.names.len()];
    for Condition { feature, value, .. } in tests {
        let at = names.named(feature).ok_or_else(|| names.unknown("the tree tests", feature))?;
        roles[at] = match (roles[at], value) {
            (Role::Feature(Expect::Words), _) | (_, Value::Word(_)) => Role::Feature(Expect::Words),
            (_, Value::Number(_)) => Role::Feature(Expect::Numbers),
        };
    }
    Ok(roles)
}
