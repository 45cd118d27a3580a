//! The names that a file gives to its vertices.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::model::{Number, Vertex};

/// Each vertex's name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Names {
    /// Consecutive numbers from this one.
    From(u64),
    /// Any numbers, in increasing order.
    Numbers(Vec<u64>),
    /// Any text.
    Words(Vec<String>),
}

impl Names {
    /// The name of `vertex`.
    pub fn of(&self, vertex: Vertex) -> String {
        match self {
            Self::From(first) => (first + u64::from(vertex.0)).to_string(),
            Self::Numbers(numbers) => numbers[vertex.index()].to_string(),
            Self::Words(words) => words[vertex.index()].clone(),
        }
    }

    /// A function that finds the vertex of a name, among `vertices` of them.
    pub fn finder(&self, vertices: usize) -> impl Fn(&str) -> Option<Vertex> + '_ {
        let words = if let Self::Words(words) = self { &words[..] } else { &[] };
        let positions: FxHashMap<&str, usize> = words.iter().map(|word| &**word).zip(0..).collect();
        move |name| {
            let at = match self {
                Self::From(first) => usize::try_from(name.parse::<u64>().ok()?.checked_sub(*first)?).ok()?,
                Self::Numbers(numbers) => numbers.binary_search(&name.parse().ok()?).ok()?,
                Self::Words(_) => *positions.get(name)?,
            };
            (at < vertices).then_some(Vertex(at as u32))
        }
    }
}

/// A name while a file is being read: a plain number is itself, and any other has [`WORD`] set.
pub type Id = u64;

/// Marks an [`Id`] that is a position in a list of words.
pub const WORD: Id = 1 << 63;

/// Gives each name an [`Id`].
#[derive(Debug, Default)]
pub struct Namer {
    ids: FxHashMap<String, Id>,
    words: Vec<String>,
}

impl Namer {
    /// The id of `name`.
    pub fn id(&mut self, name: &str) -> Id {
        let plain =
            name.parse().ok().filter(|&id| id < WORD && (name == "0" || !name.starts_with(['0', '+'])));
        plain.or_else(|| self.ids.get(name).copied()).unwrap_or_else(|| {
            let id = WORD | self.words.len() as Id;
            self.ids.insert(name.into(), id);
            self.words.push(name.into());
            id
        })
    }

    /// Numbers the ends of `edges` from 0: plain numbers in order, then words as they appeared.
    pub fn number(mut self, edges: &[[Id; 2]]) -> (Names, Vec<(u32, u32)>) {
        let mut vertices: FxHashMap<Id, u32> = edges.as_flattened().iter().map(|&id| (id, 0)).collect();
        let ids = vertices.keys().copied().sorted_unstable().collect_vec();
        vertices.extend(ids.iter().copied().zip(0..));
        let edges = edges.iter().map(|[u, v]| (vertices[u], vertices[v])).collect();
        if ids.last().is_none_or(|&last| last < WORD) {
            return (Names::Numbers(ids), edges);
        }
        let name = |id: Id| match id.checked_sub(WORD) {
            Some(at) => std::mem::take(&mut self.words[at as usize]),
            None => id.to_string(),
        };
        (Names::Words(ids.into_iter().map(name).collect()), edges)
    }
}

/// Two of `words` that are the same number, such as `1` and `1.0`.
pub fn same_number(words: &[String]) -> Option<(Number, Number)> {
    let numbers: Vec<Number> = words.iter().map(|word| Number::parse(word)).collect::<Option<_>>()?;
    numbers.into_iter().sorted().tuple_windows().find(|(a, b)| a == b)
}
