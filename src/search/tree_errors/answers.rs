//! The table laid out for counting bits.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    bits::{self, members},
    data::{Data, TestId},
    fact::{Meter, Step},
    lanes::Vector,
};

/// Tests whose answers lie side by side.
pub const STRIP: usize = 64;
/// Past any of these, sweeping is quicker: tests in all and for each column, and layers in all and for each point.
const MOST_TESTS: usize = 4096;
const TESTS_PER_COLUMN: usize = 6;
const MOST_LAYERS: usize = 128;
const LAYERS_PER_POINT: usize = 8;
/// Scores, with two more bits, must fit 32-bit lanes.
const MOST_STAKE: u64 = 1 << 28;
/// About what the padding of a layer costs, in points of the table.
const PADDING: usize = 64;

/// Points that each have `factor` of gain in `class`. Two classes share layers, as the two sets.
pub struct Layer {
    pub class: u32,
    pub factor: i32,
    pub points: [Vec<u64>; 2],
}

/// The answers to all tests point by point, and the gains as a sum of layers.
pub struct Answers {
    /// For each strip of tests, the 0/1 answers of each point and then of a blank one for padding.
    pub strips: Vec<Vec<Vector<u8, STRIP>>>,
    /// By class.
    pub layers: Vec<Layer>,
}

impl Answers {
    /// `None` unless counting bits beats sweeping on this table.
    pub fn new(data: &Data, memory: usize, meter: &mut Meter) -> Step<Option<Self>> {
        let (tests, points, all) = (data.literals.len(), data.points(), data.all());
        let few_tests = tests <= MOST_TESTS.min(TESTS_PER_COLUMN * (data.flags as usize + data.wides.len()));
        if !few_tests || data.stake(&all) > MOST_STAKE || points * tests.next_multiple_of(STRIP) > memory / 8
        {
            return Ok(None);
        }
        let Some(layers) = layers(data, meter)? else { return Ok(None) };
        let (mut passing, mut strips) = (Vec::new(), Vec::new());
        for test in 0..tests {
            meter.spend(points)?;
            if test % STRIP == 0 {
                strips.push(vec![Vector::splat(0); points + 1]);
            }
            data.side(&all, test as TestId, true, &mut passing);
            members(&passing).for_each(|point| strips[test / STRIP][point].0[test % STRIP] = 1);
        }
        Ok(Some(Self { strips, layers }))
    }
}

/// A layer for each distinct gain or for each bit of the gains, whichever makes less to count.
fn layers(data: &Data, meter: &mut Meter) -> Step<Option<Vec<Layer>>> {
    let gains =
        || (0..data.points()).flat_map(|point| data.gains(point).iter().map(move |&gain| (point, gain)));
    let place = |class: u32| if data.classes.len() == 2 { (0, class as usize) } else { (class, 0) };
    let parts = |gain: u64, whole: bool| {
        bits::bits_of(if whole { 1 } else { gain }).map(move |bit| if whole { gain } else { 1 << bit })
    };
    let mut plans = Vec::new();
    for whole in [true, false] {
        let (mut units, mut keys) = (0, BTreeSet::new());
        for (_, (class, gain)) in gains() {
            meter.spend(16)?;
            keys.extend(parts(gain, whole).inspect(|_| units += 1).map(|factor| (place(class).0, factor)));
            if keys.len() > MOST_LAYERS {
                break;
            }
        }
        if keys.len() <= MOST_LAYERS && units <= LAYERS_PER_POINT * data.points() {
            plans.push((units + PADDING * keys.len(), whole));
        }
    }
    let Some((_, whole)) = plans.into_iter().min() else { return Ok(None) };
    let mut layers = BTreeMap::new();
    for (point, (class, gain)) in gains() {
        meter.spend(16)?;
        let (class, side) = place(class);
        for factor in parts(gain, whole) {
            let points = layers.entry((class, factor)).or_insert_with(|| [Vec::new(), Vec::new()]);
            points[side].resize(data.words, 0);
            bits::insert(&mut points[side], point);
        }
    }
    Ok(Some(
        layers
            .into_iter()
            .map(|((class, factor), points)| Layer { class, factor: factor as i32, points })
            .collect(),
    ))
}
