//! Reading and writing files, one module a format. Numbering from 1 exists only here.

pub mod cover_file;
pub mod dimacs;
pub mod draw;
pub mod graph;
pub mod query;
pub mod source;
pub mod table;
pub mod tree_json;

pub use source::{Source, write_file};
