//! The names that a file gives to its vertices.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::{
    formats::text::look_alikes,
    model::{Number, Vertex},
};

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
        // Most files use small numbers, which a plain table maps several times faster than hashing does.
        let (ends, words) = (edges.as_flattened(), self.words.len());
        let numbers = ends.iter().filter(|&&id| id < WORD).max().map_or(0, |largest| largest + 1);
        let (ids, edges) = if numbers <= 4 * ends.len() as u64 {
            let slot = |id: Id| id.checked_sub(WORD).map_or(id, |at| numbers + at) as usize;
            let mut vertices = vec![0; numbers as usize + words];
            ends.iter().for_each(|&id| vertices[slot(id)] = 1);
            let ids =
                (0..numbers).chain((WORD..).take(words)).filter(|&id| vertices[slot(id)] == 1).collect_vec();
            (0..).zip(&ids).for_each(|(vertex, &id)| vertices[slot(id)] = vertex);
            (ids, edges.iter().map(|&[u, v]| (vertices[slot(u)], vertices[slot(v)])).collect())
        } else {
            let ids = ends.iter().copied().sorted_unstable().dedup().collect_vec();
            let vertices: FxHashMap<Id, u32> = ids.iter().copied().zip(0..).collect();
            (ids, edges.iter().map(|[u, v]| (vertices[u], vertices[v])).collect())
        };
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

/// Two of `words` that may be meant as one name, such as `1` and `1.0`.
pub fn doubtful_pair(words: &[String]) -> Option<[&String; 2]> {
    let numbers = words.iter().map(|word| Some((Number::parse(word)?, word))).collect::<Option<Vec<_>>>();
    match numbers {
        Some(numbers) => {
            numbers.iter().sorted().tuple_windows().find(|(a, b)| a.0 == b.0).map(|(a, b)| [a.1, b.1])
        }
        None => look_alikes(words.iter().map(|word| &**word)).map(|pair| pair.map(|at| &words[at])),
    }
}
