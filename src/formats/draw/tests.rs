use itertools::Itertools;
use quick_xml::{Reader, events::Event};

use super::*;
use crate::model::{Condition, NamedTree, Op, Rng, Tree, Value};

fn is_one(feature: impl Into<String>) -> Condition {
    Condition { feature: feature.into(), op: Op::Is, value: Value::Number(1.into()) }
}

fn bushy(rng: &mut Rng, leaves: usize) -> NamedTree {
    Tree::grow(leaves, |leaves| match 1 + rng.below(leaves - 1) {
        _ if leaves == 1 => Ok(format!("class {}", rng.below(30))),
        yes => Err((is_one("x".repeat(1 + rng.below(20))), yes, leaves - yes)),
    })
}

/// A path of `length` tests, whose leaves change label after every `run`.
fn path(length: usize, run: usize) -> NamedTree {
    Tree::grow((0, false), |(at, leaves)| match leaves || at == length {
        true => Ok((at / run % 2).to_string()),
        false => Err((is_one(format!("v{at}")), (at + 1, false), (at, true))),
    })
}

/// The numeric attributes `keys` of each element called `name`. The document must be well formed.
fn elements<const N: usize>(svg: &str, name: &str, keys: [&str; N]) -> Vec<[f64; N]> {
    let (mut reader, mut found) = (Reader::from_str(svg), Vec::new());
    loop {
        match reader.read_event().unwrap() {
            Event::Eof => return found,
            Event::Start(tag) | Event::Empty(tag) if tag.name().as_ref() == name => {
                let value =
                    |key| tag.try_get_attribute(key).unwrap().map_or(0.0, |a| a.value.parse().unwrap());
                found.push(keys.map(value));
            }
            _ => {}
        }
    }
}

#[test]
fn a_small_tree_is_shown_whole() {
    let expected = "v0 == 1  (9 rows)\n├─ yes: v1 == 1  (5 rows)\n│  ├─ yes → 0  (4 rows)\n\
                    │  └─ no → 1  (1 row)\n└─ no → 0  (4 rows)\n";
    assert_eq!(text(&path(2, 1), Some(&[9, 5, 4, 1, 4])), expected);
    assert_eq!(text(&Tree::leaf("well".into()), None), "→ well\n");
    assert_eq!(dot(&path(2, 1), None).matches(" -> ").count(), 4);
}

#[test]
fn chains_are_folded_with_the_answer_that_leaves_them() {
    let expected = "any of 150 tests: v0 != 1, …, v149 != 1  (1 row)\n├─ yes → 0  (150 leaves, 150 rows)\n\
                    └─ no → 1  (1 row)\n(151 leaves, depth 150; 150 tests are folded into 1 chain)\n";
    assert_eq!(text(&path(150, 150), Some(&[1; 301])), expected);
    assert!(svg(&path(6000, 150), None).contains("6000 tests are folded into 40 chains<"));
}

#[test]
fn any_tree_fits_and_says_what_is_left_out() {
    for tree in [path(100_000, 1), bushy(&mut Rng::new(1), 20_000)] {
        let (text, svg) = (text(&tree, None), svg(&tree, None));
        assert!(text.lines().count() <= 40 && text.ends_with("are left out)\n"), "{text}");
        assert!(svg.contains("are left out") && dot(&tree, None).contains("are left out"));
        assert!(elements(&svg, "svg", ["width", "height"])[0].iter().all(|&side| side < 32_767.0));
    }
}

#[test]
fn boxes_stay_apart_and_on_the_page() {
    let mut rng = Rng::new(4);
    for leaves in (1..30).chain([100, 300]) {
        let svg = svg(&bushy(&mut rng, leaves), Some(&vec![7; 2 * leaves]));
        let rects = elements(&svg, "rect", ["x", "y", "width", "height"]);
        let (page, boxes) = rects.split_first().unwrap();
        assert_eq!(boxes.len(), 2 * leaves - 1);
        assert!(boxes.iter().all(|b| (0..2).all(|i| b[i] > 0.0 && b[i] + b[i + 2] < page[i + 2])));
        let apart =
            |a: &[f64; 4], b: &[f64; 4]| (0..2).any(|i| a[i] + a[i + 2] < b[i] || b[i] + b[i + 2] < a[i]);
        assert!(boxes.iter().array_combinations().all(|[a, b]| apart(a, b)));
    }
}

#[test]
fn user_text_stays_text() {
    let name = "a\"b<script>&lt;\\N\u{1b}\n";
    let tree =
        Tree::grow(true, |root| if root { Err((is_one(name), false, false)) } else { Ok(name.into()) });
    let chart = plot(&Plot {
        title: name.into(),
        series: vec![Series { name: name.into(), ..Default::default() }],
        ..Default::default()
    });
    for svg in [svg(&tree, None), chart] {
        assert!(
            svg.contains(r"a&quot;b&lt;script&gt;&amp;lt;\N\u{1b}\n")
                && elements(&svg, "script", []).is_empty()
        );
    }
    assert!(dot(&tree, None).contains(r#"label="a\"b<script>&amp;lt;\\N\\u{1b}\\n == 1""#));
    assert!(text(&tree, None).starts_with(r#"a"b<script>&lt;\N\u{1b}\n == 1"#));
}

fn dots(points: &[(f64, f64)], log_x: bool) -> String {
    let series = vec![Series { name: String::new(), points: points.into(), style: Style::Dots }];
    plot(&Plot { log_x, series, ..Default::default() })
}

#[test]
fn ticks_are_round() {
    let ticks = |svg: String| {
        svg.split("</text>").filter_map(|part| part.rsplit('>').next()?.parse::<f64>().ok()).join(" ")
    };
    assert_eq!(ticks(dots(&[(1.0, 0.1), (3.0, 0.65)], false)), "0 1 2 3 0 0.1 0.2 0.3 0.4 0.5 0.6 0.7");
    assert_eq!(
        ticks(dots(&[(0.02, 3010.0), (70.0, 3172.0)], true)),
        "0.01 0.1 1 10 100 3000 3050 3100 3150 3200"
    );
}

#[test]
fn odd_points_stay_on_the_page() {
    let odd =
        [0.0, 1.0, -1.0, 0.3, 1e-320, 1e-9, 1.0 + 1e-10, 1e18, -9e299, f64::MAX, f64::NAN, f64::INFINITY];
    for (a, b, log_x) in itertools::iproduct!(odd, odd, [false, true]) {
        let svg = dots(&[(a, b), (b, a)], log_x);
        let [width, height] = elements(&svg, "svg", ["width", "height"])[0];
        let inside = |&[x, y]: &[f64; 2]| 0.0 < x && x < width && 0.0 < y && y < height;
        assert!(elements(&svg, "circle", ["cx", "cy"]).iter().all(inside) && svg.len() < 10_000, "{a} {b}");
    }
}
