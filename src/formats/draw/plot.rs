//! Line, step and dot charts as SVG.

use itertools::Itertools;

use super::canvas::{Canvas, FAINT, INK, LINE, anchor, hue, printable, text_width};

/// How a series is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// Straight lines between the points.
    #[default]
    Line,
    /// Each value holds until the next point.
    Steps,
    /// The points alone.
    Dots,
}

/// Points that belong together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Series {
    /// Its name in the legend; one without a name is not listed.
    pub name: String,
    /// Its points in order. Those that the axes cannot show, such as NaN, are left out.
    pub points: Vec<(f64, f64)>,
    /// How it is drawn.
    pub style: Style,
}

/// A chart.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Plot {
    /// What stands above it.
    pub title: String,
    /// The name of the horizontal axis.
    pub x_label: String,
    /// The name of the vertical axis.
    pub y_label: String,
    /// Whether the horizontal axis is logarithmic.
    pub log_x: bool,
    /// What it shows.
    pub series: Vec<Series>,
}

/// The size of the area inside the axes.
const WIDTH: f64 = 600.0;
const HEIGHT: f64 = 330.0;
const TOP: f64 = 56.0;
/// Lines through more points than this get no dots.
const MOST_DOTS: usize = 40;
/// Values past this could overflow in the arithmetic of the axes.
const LARGEST: f64 = 1e300;

/// An axis from its first tick to its last. On a logarithmic one, ticks are exponents.
struct Axis {
    ticks: Vec<(f64, String)>,
    log: bool,
}

/// `digits` times ten to the `exponent`, without rounding noise.
fn decimal(digits: i64, exponent: i32) -> String {
    let value: f64 = format!("{digits}e{exponent}").parse().expect("this is a number");
    if value == 0.0 || (1e-4..1e7).contains(&value.abs()) { value.to_string() } else { format!("{value:e}") }
}

impl Axis {
    fn new(values: &[f64], log: bool) -> Self {
        let scaled = values.iter().map(|&value| if log { value.log10() } else { value });
        let (mut low, mut high) = scaled.minmax().into_option().unwrap_or((0.0, 1.0));
        let whole = log || values.iter().all(|value| value.fract() == 0.0);
        if !log && low > 0.0 && low < high / 2.0 {
            low = 0.0;
        }
        if high - low <= 1e-12 * high.abs().max(1e-280) {
            let pad = if whole { 1f64.max(high.abs() / 1e6) } else { high.abs().max(1e-280) / 10.0 };
            (low, high) = (if low == 0.0 { 0.0 } else { low - pad }, high + pad);
        }
        // The step is 1, 2 or 5 times a power of ten, and whole for whole numbers.
        let least = ((high - low) / 8.0).max(if whole { 1.0 } else { 0.0 });
        let exponent = least.log10().floor() as i32;
        let step = |digit: i32| f64::from(digit) * 10f64.powi(exponent);
        let digit = [1, 2, 5].into_iter().find(|&digit| step(digit) >= least).unwrap_or(10);
        let ticks = ((low / step(digit) + 1e-9).floor() as i64..=(high / step(digit) - 1e-9).ceil() as i64)
            .map(|n| {
                let at = n as f64 * step(digit);
                (at, if log { decimal(1, at as i32) } else { decimal(n * i64::from(digit), exponent) })
            });
        Self { ticks: ticks.collect(), log }
    }

    /// How far along the axis a tick's value lies, from 0 to 1.
    fn share(&self, tick: f64) -> f64 {
        let (low, high) = (self.ticks[0].0, self.ticks[self.ticks.len() - 1].0);
        if high > low { (tick - low) / (high - low) } else { 0.5 }
    }

    fn place(&self, value: f64) -> f64 {
        self.share(if self.log { value.log10() } else { value })
    }
}

fn draw_series(canvas: &mut Canvas, points: &[[f64; 2]], style: Style, colour: &str, dots: &[[f64; 2]]) {
    let step = |(at, [x, y]): (usize, &[f64; 2])| match (at, style) {
        (0, _) => format!("M{x:.1} {y:.1}"),
        (_, Style::Steps) => format!("H{x:.1}V{y:.1}"),
        _ => format!("L{x:.1} {y:.1}"),
    };
    if style != Style::Dots && points.len() > 1 {
        canvas.stroke(&points.iter().enumerate().map(step).dedup().join(""), colour, 2.0);
    }
    for [x, y] in dots {
        canvas.add(format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="3.6" fill="{colour}" stroke="white"/>"#));
    }
}

/// The chart as an SVG picture, with its legend on the right.
pub fn plot(plot: &Plot) -> String {
    let fits = |&(x, y): &(f64, f64)| x.abs() < LARGEST && y.abs() < LARGEST && (x > 0.0 || !plot.log_x);
    let (xs, ys): (Vec<f64>, Vec<f64>) =
        plot.series.iter().flat_map(|s| &s.points).copied().filter(fits).unzip();
    let (x_axis, y_axis) = (Axis::new(&xs, plot.log_x), Axis::new(&ys, false));
    let widest = |texts: &mut dyn Iterator<Item = &String>| {
        texts.map(|text| text_width(text, 12.0)).fold(0.0, f64::max)
    };
    let names = plot.series.iter().map(|series| printable(&series.name)).collect_vec();
    let title = printable(&plot.title);

    let left = (48.0 + widest(&mut y_axis.ticks.iter().map(|(_, text)| text))).round();
    let (right, bottom) = (left + WIDTH, TOP + HEIGHT);
    let legend = names.iter().filter(|name| !name.is_empty()).count() as f64;
    let beside = if legend > 0.0 { 72.0 + widest(&mut names.iter()) } else { 36.0 };
    let width = (right + beside).max(left + 1.12 * text_width(&title, 16.0));
    let mut canvas = Canvas::new(width, (bottom + 62.0).max(TOP + 22.0 * legend + 12.0));
    canvas.text([left, 28.0], 16.0, INK, r#"font-weight="bold""#, &title);
    canvas.text([left + WIDTH / 2.0, bottom + 42.0], 13.0, INK, anchor::MIDDLE, &printable(&plot.x_label));
    let turned = format!(r#"{} transform="rotate(-90)""#, anchor::MIDDLE);
    canvas.text([-TOP - HEIGHT / 2.0, 22.0], 13.0, INK, &turned, &printable(&plot.y_label));
    for (tick, text) in &x_axis.ticks {
        let x = left + WIDTH * x_axis.share(*tick);
        canvas.stroke(&format!("M{x:.1} {TOP}V{bottom}"), "#eef1f4", 1.0);
        canvas.text([x, bottom + 16.0], 12.0, FAINT, anchor::MIDDLE, text);
    }
    for (tick, text) in &y_axis.ticks {
        let y = bottom - HEIGHT * y_axis.share(*tick);
        canvas.stroke(&format!("M{left} {y:.1}H{right}"), "#e4e7eb", 1.0);
        canvas.text([left - 9.0, y], 12.0, FAINT, anchor::END, text);
    }
    canvas.stroke(&format!("M{left} {TOP}V{bottom}H{right}"), LINE, 1.0);

    let mut y = TOP + 8.0;
    for (rank, (series, name)) in plot.series.iter().zip(&names).enumerate() {
        let place = |(x, y)| [left + WIDTH * x_axis.place(x), bottom - HEIGHT * y_axis.place(y)];
        let points = series.points.iter().copied().filter(fits).map(place).collect_vec();
        let (colour, dotted) = (hue(rank)[1], series.style == Style::Dots || points.len() <= MOST_DOTS);
        draw_series(&mut canvas, &points, series.style, colour, if dotted { &points } else { &[] });
        if !name.is_empty() {
            let [start, middle, end] = [20.0, 32.0, 44.0].map(|x| [right + x, y]);
            draw_series(
                &mut canvas,
                &[start, end],
                series.style,
                colour,
                dotted.then_some(middle).as_slice(),
            );
            canvas.text([right + 52.0, y], 12.0, INK, anchor::START, name);
            y += 22.0;
        }
    }
    canvas.finish()
}
