//! What the pictures share: colours, safe text and the SVG frame.

use quick_xml::escape::escape;

use super::outline::Kind;

/// The colour of text.
pub const INK: &str = "#1f2933";
/// The colour of notes.
pub const FAINT: &str = "#616e7c";
/// The colour of edges and axes.
pub const LINE: &str = "#9aa5b1";
/// The fonts to try.
pub const FONT: &str = "Helvetica, Arial, sans-serif";

/// A pale and a strong shade of each hue. The first few differ also to colour-blind eyes.
const HUES: [[&str; 2]; 8] = [
    ["#dcebfa", "#2271b3"],
    ["#fde7cf", "#d9730d"],
    ["#d7f2e6", "#12875f"],
    ["#f8e0ee", "#b8458a"],
    ["#e7e2f8", "#6b52c4"],
    ["#fbf3c9", "#a58a00"],
    ["#d5f1f5", "#128699"],
    ["#fbdedb", "#c63d31"],
];

/// The pale and strong shades for the label or series of this rank.
pub fn hue(rank: usize) -> [&'static str; 2] {
    HUES[rank % HUES.len()]
}

/// The fill and outline of a box.
pub fn colours(kind: Kind) -> [&'static str; 2] {
    match kind {
        Kind::Test | Kind::Chain => ["#f5f7fa", "#7b8794"],
        Kind::Leaf(rank) => hue(rank),
        Kind::Omitted => ["#ffffff", LINE],
    }
}

/// `text` with control characters spelled out, so that they cannot act on a terminal or break XML, and
/// with the middle of a very long text left out.
pub fn printable(text: &str) -> String {
    const KEPT: usize = 60;
    let count = text.chars().count();
    let mut out = String::new();
    for (at, c) in text.chars().enumerate() {
        let is_layout =
            matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}');
        if at >= KEPT && at + KEPT < count {
            out.extend((at == KEPT).then_some('…'));
        } else if c.is_control() || is_layout {
            out.extend(c.escape_default());
        } else {
            out.push(c);
        }
    }
    out
}

/// A generous guess at the width of `text` in a sans-serif font of this size.
pub fn text_width(text: &str, size: f64) -> f64 {
    let em = |c: char| match c {
        ' ' | 'i' | 'j' | 'l' | 'f' | 't' | 'r' | 'I' | '.' | ',' | ':' | ';' | '!' | '(' | ')' | '\''
        | '-' => 0.36,
        'm' | 'w' | 'M' | 'W' | '@' | '%' | '\u{1100}'.. => 1.0,
        'A'..='Z' | '<' | '=' | '>' | '+' | '&' | '#' => 0.74,
        _ => 0.61,
    };
    size * text.chars().map(em).sum::<f64>()
}

/// An SVG document in the making.
pub struct Canvas(String);

impl Canvas {
    /// A white page.
    pub fn new(width: f64, height: f64) -> Self {
        let size = format!(r#"width="{width:.0}" height="{height:.0}""#);
        let view = format!(r#"viewBox="0 0 {width:.0} {height:.0}""#);
        let mut canvas = Self(String::new());
        canvas.add(format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {size} {view} font-family="{FONT}">"#));
        canvas.add(format!(r#"<rect {size} fill="white"/>"#));
        canvas
    }

    /// Adds markup.
    pub fn add(&mut self, element: String) {
        self.0.extend([&element, "\n"]);
    }

    /// Adds a line of text, which is escaped, with its vertical middle at `y`.
    pub fn text(&mut self, [x, y]: [f64; 2], size: f64, colour: &str, attributes: &str, text: &str) {
        let (y, text) = (y + 0.35 * size, escape(text));
        self.add(format!(
            r#"<text x="{x:.1}" y="{y:.1}" font-size="{size}" fill="{colour}" {attributes}>{text}</text>"#
        ));
    }

    /// Adds an unfilled path.
    pub fn stroke(&mut self, path: &str, colour: &str, width: f64) {
        self.add(format!(r#"<path d="{path}" fill="none" stroke="{colour}" stroke-width="{width}" stroke-linejoin="round"/>"#));
    }

    /// The document.
    pub fn finish(self) -> String {
        self.0 + "</svg>\n"
    }
}

/// Attributes for [`Canvas::text`].
pub mod anchor {
    /// The text starts at its place.
    pub const START: &str = r#"text-anchor="start""#;
    /// The text is centred.
    pub const MIDDLE: &str = r#"text-anchor="middle""#;
    /// The text is centred and bold.
    pub const BOLD: &str = r#"text-anchor="middle" font-weight="bold""#;
    /// The text ends at its place.
    pub const END: &str = r#"text-anchor="end""#;
}
