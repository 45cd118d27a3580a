//! Reading and writing files, one module a format. Numbering from 1 exists only here.

pub mod cover_file;
pub mod dimacs;
pub mod draw;
#[cfg(test)]
mod fuzz;
pub mod graph;
pub mod query;
mod records;
pub mod source;
pub mod table;
mod text;
pub mod tree_json;

pub use source::{Source, write_file};
pub use text::counted;
pub(crate) mod varint;
