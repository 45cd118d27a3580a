//! A tree as SVG, laid out after Reingold and Tilford: subtrees are pushed together until they touch.

use itertools::{EitherOrBoth, Itertools, chain};

use super::{
    canvas::{Canvas, FAINT, INK, LINE, anchor, colours, text_width},
    outline::{Kind, Outline, Room, Shown, outline},
};
use crate::model::NamedTree;

/// A tree that would be wider than this grows to the right, if that makes it narrower.
const WIDEST: f64 = 1700.0;
const MARGIN: f64 = 24.0;
/// The space between neighbours, and between levels.
const GAP: f64 = 14.0;
const LEVEL_GAP: f64 = 46.0;
const NOTE_SIZE: f64 = 11.0;

/// A line in a box.
struct Line<'s> {
    text: &'s str,
    size: f64,
    colour: &'static str,
    bold: bool,
}

impl Line<'_> {
    fn height(&self) -> f64 {
        if self.text == "…" { 8.0 } else { self.size + 4.0 }
    }
}

fn lines(shown: &Shown) -> impl Iterator<Item = Line<'_>> {
    let title =
        Line { text: &shown.title, size: 13.0, colour: INK, bold: matches!(shown.kind, Kind::Leaf(_)) };
    let tests = shown.tests.iter().map(|text| Line { text, size: NOTE_SIZE, colour: INK, bold: false });
    let note = Line { text: &shown.note, size: NOTE_SIZE, colour: FAINT, bold: false };
    chain!([title], tests, (!shown.note.is_empty()).then_some(note))
}

fn box_size(shown: &Shown) -> [f64; 2] {
    let widths =
        lines(shown).map(|line| text_width(line.text, line.size) * if line.bold { 1.12 } else { 1.0 });
    [widths.fold(24.0, f64::max).ceil() + 18.0, lines(shown).map(|line| line.height()).sum::<f64>() + 12.0]
}

/// Where the boxes go. Points are `[x, y]`; levels follow each other along the axis `along`.
struct Layout {
    along: usize,
    centres: Vec<[f64; 2]>,
    /// For each box, where the next level starts.
    next_level: Vec<f64>,
    size: [f64; 2],
}

impl Layout {
    fn new(outline: &Outline, sizes: &[[f64; 2]], along: usize) -> Self {
        let across = 1 - along;
        // A subtree's contour is its extent on each level, measured from its root.
        let mut contours: Vec<Vec<[f64; 2]>> =
            sizes.iter().map(|s| vec![[-s[across] / 2.0, s[across] / 2.0]]).collect();
        let mut spreads = vec![0.0; sizes.len()];
        for (at, (_, children)) in outline.boxes().enumerate().rev() {
            let Some(children) = children else { continue };
            let [yes, no] = children.map(|child| std::mem::take(&mut contours[child]));
            let spread = (yes.iter().zip(&no).map(|(a, b)| a[1] - b[0]).fold(0.0, f64::max) + GAP) / 2.0;
            contours[at].extend(yes.iter().zip_longest(&no).map(|level| match level {
                EitherOrBoth::Both(a, b) => [a[0] - spread, b[1] + spread],
                EitherOrBoth::Left(a) => a.map(|end| end - spread),
                EitherOrBoth::Right(b) => b.map(|end| end + spread),
            }));
            spreads[at] = spread;
        }
        let [low, high] =
            contours[0].iter().fold([0f64; 2], |[low, high], [a, b]| [low.min(*a), high.max(*b)]);

        let (mut centres, mut levels) = (vec![[MARGIN - low; 2]; sizes.len()], vec![0; sizes.len()]);
        let mut thickness = vec![0f64; contours[0].len()];
        for (at, (_, children)) in outline.boxes().enumerate() {
            thickness[levels[at]] = thickness[levels[at]].max(sizes[at][along]);
            for (child, side) in children.into_iter().flatten().zip([-1.0, 1.0]) {
                centres[child][across] = centres[at][across] + side * spreads[at];
                levels[child] = levels[at] + 1;
            }
        }
        let mut starts = vec![MARGIN];
        thickness.iter().for_each(|thickness| starts.push(starts[starts.len() - 1] + thickness + LEVEL_GAP));
        for (at, centre) in centres.iter_mut().enumerate() {
            centre[along] = starts[levels[at]] + sizes[at][along] / 2.0;
        }
        let mut size = [high - low + 2.0 * MARGIN; 2];
        size[along] = starts[thickness.len()] - LEVEL_GAP + MARGIN;
        Self { along, centres, next_level: levels.iter().map(|level| starts[level + 1]).collect(), size }
    }

    /// The point with these coordinates across and along the levels.
    fn point(&self, across: f64, along: f64) -> [f64; 2] {
        if self.along == 1 { [across, along] } else { [along, across] }
    }

    /// Draws the edge from `parent` to `child`, with square corners in the space between their levels.
    fn edge(&self, canvas: &mut Canvas, parent: usize, child: usize, answer: &str) {
        const RADIUS: f64 = 6.0;
        let [from, to] = [parent, child].map(|at| self.centres[at][1 - self.along]);
        let end = self.next_level[parent];
        let (bend, turn) = (end - LEVEL_GAP + 14.0, RADIUS.copysign(to - from));
        let points = [
            ("M", from, self.centres[parent][self.along]),
            ("L", from, bend),
            ("L", to - turn, bend),
            ("Q", to, bend),
            ("", to, bend + RADIUS),
            ("L", to, end),
        ];
        let step = |(command, across, along): (&str, f64, f64)| {
            let [x, y] = self.point(across, along);
            format!("{command}{x:.1} {y:.1}")
        };
        canvas.stroke(&points.map(step).join(" "), LINE, 1.3);
        let aside: f64 = if self.along == 1 { 14.0 } else { 9.0 };
        canvas.text(
            self.point(to + aside.copysign(turn), end - 15.0),
            NOTE_SIZE,
            FAINT,
            anchor::MIDDLE,
            answer,
        );
    }
}

fn draw_box(canvas: &mut Canvas, shown: &Shown, [x, y]: [f64; 2], [width, height]: [f64; 2]) {
    let [fill, line] = colours(shown.kind);
    let (shifts, radius, dashes): (&[f64], _, _) = match shown.kind {
        Kind::Test => (&[0.0], 5, ""),
        Kind::Chain => (&[6.0, 3.0, 0.0], 5, ""),
        Kind::Leaf(_) => (&[0.0], 12, ""),
        Kind::Omitted => (&[0.0], 12, r#" stroke-dasharray="4 3""#),
    };
    for shift in shifts {
        let (left, top) = (x - width / 2.0 + shift, y - height / 2.0 + shift);
        let shape = format!(r#"x="{left:.1}" y="{top:.1}" width="{width}" height="{height}" rx="{radius}""#);
        canvas.add(format!(r#"<rect {shape} fill="{fill}" stroke="{line}" stroke-width="1.2"{dashes}/>"#));
    }
    let mut top = y - height / 2.0 + 6.0;
    for line in lines(shown) {
        let middle = if line.text == "…" { top } else { top + line.height() / 2.0 };
        let attributes = if line.bold { anchor::BOLD } else { anchor::MIDDLE };
        canvas.text([x, middle], line.size, line.colour, attributes, line.text);
        top += line.height();
    }
}

/// The tree as an SVG picture. It grows downwards, or to the right if it is wide.
pub fn svg(tree: &NamedTree, counts: Option<&[u64]>) -> String {
    let outline = outline(tree, counts, Room::PICTURE);
    let sizes = outline.boxes().map(|(shown, _)| box_size(shown)).collect_vec();
    let [down, right] = [1, 0].map(|along| Layout::new(&outline, &sizes, along));
    let layout = if down.size[0] > WIDEST.max(right.size[0]) { right } else { down };
    let [width, height] = layout.size;
    let mut canvas = match &outline.caption {
        None => Canvas::new(width, height),
        Some(caption) => {
            let mut canvas =
                Canvas::new(width.max(text_width(caption, 12.0) + 2.0 * MARGIN), height + MARGIN);
            canvas.text([MARGIN, height + 2.0], 12.0, FAINT, anchor::START, caption);
            canvas
        }
    };
    for (at, (shown, children)) in outline.boxes().enumerate() {
        for (child, answer) in children.into_iter().flatten().zip(["yes", "no"]) {
            layout.edge(&mut canvas, at, child, answer);
        }
        draw_box(&mut canvas, shown, layout.centres[at], sizes[at]);
    }
    canvas.finish()
}
