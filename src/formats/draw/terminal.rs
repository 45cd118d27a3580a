//! A tree as lines of text.

use super::outline::{Kind, Room, outline};
use crate::model::NamedTree;

const ROOM: Room = Room { whole: 20, chain: 4, splits: 19, depth: 19 };

/// The tree in at most 40 lines, of which the last says what is left out, if anything is.
///
/// ```text
/// age <= 41.5  (30 rows)
/// ├─ yes → well  (18 rows)
/// └─ no: smoker == 1  (12 rows)
///    ├─ yes → ill  (7 rows)
///    └─ no → well  (5 rows)
/// ```
pub fn text(tree: &NamedTree, counts: Option<&[u64]>) -> String {
    let outline = outline(tree, counts, ROOM);
    // For each box, what stands before it and what stands before its children.
    let mut margins = vec![(String::new(), String::new()); outline.boxes().len()];
    let mut out = String::new();
    for (at, (shown, children)) in outline.boxes().enumerate() {
        let (branch, margin) = std::mem::take(&mut margins[at]);
        let joint = match (shown.kind, at) {
            (Kind::Leaf(_), 0) => "→ ",
            (Kind::Leaf(_), _) => " → ",
            (Kind::Omitted, _) => " … ",
            (_, 0) => "",
            _ => ": ",
        };
        out += &format!("{branch}{joint}{}", shown.title);
        if !shown.tests.is_empty() {
            out += &format!(": {}", shown.tests.join(", "));
        }
        if !shown.note.is_empty() {
            out += &format!("  ({})", shown.note);
        }
        out.push('\n');
        if let Some([yes, no]) = children {
            margins[yes] = (format!("{margin}├─ yes"), format!("{margin}│  "));
            margins[no] = (format!("{margin}└─ no"), format!("{margin}   "));
        }
    }
    out.extend(outline.caption.map(|caption| format!("({caption})\n")));
    out
}
