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
#[cfg(test)]
mod tests;

pub use dot::dot;
pub use plot::{Plot, Series, Style, plot};
pub use svg::svg;
pub use terminal::text;

/// `text` with every control character but the line end spelled out, so that none acts on a terminal.
pub fn printable_lines(text: &str) -> String {
    let shown = |c: char| if c.is_control() && c != '\n' { c.escape_default().to_string() } else { c.into() };
    text.chars().map(shown).collect()
}
