//! Pictures: trees as text, DOT and SVG, and charts as SVG.
//!
//! The tree functions take `counts`, the number of rows that reach each node, in the order of
//! [`Tree::nodes`](crate::model::Tree::nodes). A large tree is folded, and its picture says how.

mod canvas;
mod dot;
mod outline;
mod plot;
mod svg;
mod terminal;

pub use dot::dot;
pub use plot::{Plot, Series, Style, plot};
pub use svg::svg;
pub use terminal::text;
