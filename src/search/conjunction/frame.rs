//! A node's rows and literals as bit matrices of bounded size.
//!
//! A frame may *relax* its node. Of many thresholds it keeps a few, and lets a row of class 0 be
//! excluded by the last one kept at or before its own; of too many such rows it keeps the hardest to
//! exclude. Both only make the problem easier, so what is refuted in the frame is refuted in the
//! table. Where the frame seems solved, the table is consulted and a finer frame is made.

use itertools::Itertools;

use super::{
    bits,
    clauses::Clauses,
    literals::Side,
    matrix::Matrix,
    problem::Problem,
    region::Region,
    slots::{Slots, spaced},
    survey::Choices,
};

pub struct Frame {
    pub slots: Slots,
    pub open: Vec<u64>,
    pub banned: Vec<u64>,
    pub positives: Matrix,
    pub clauses: Clauses,
    /// The weight of the rows of class 0 that were left out.
    pub omitted: u64,
    /// Whether thresholds or rows were left out.
    pub relaxed: bool,
    /// Whether no two open literals are nested, and no row was left out.
    pub plain: bool,
}

impl Frame {
    /// `None` if the run is stopped.
    pub fn new(problem: &Problem, region: &Region, mut choices: Vec<Choices>) -> Option<Self> {
        let negatives = affordable(problem, region, &mut choices)?;
        let omitted = problem.weight_of(&region.negatives) - problem.weight_of(&negatives);
        let (mut slots, mut is_open, mut relaxed, mut plain) =
            (Slots::default(), Vec::new(), omitted > 0, omitted == 0);
        for (side, Choices { open, watched }) in problem.literals.sides.iter().zip(&choices) {
            let mut open = open.clone();
            plain &= !side.nested() || open.len() < 2;
            if side.nested() && !problem.goal.counts_errors() {
                // Whoever takes the first of these gets the others for free.
                open.dedup_by_key(|effect| effect.loss);
            }
            relaxed |= open.len() > problem.most_slots(side, region.rows());
            let kept = spaced(&open, problem.most_slots(side, region.rows())).map(|effect| effect.literal);
            let literals = kept.merge(watched.iter().copied()).collect_vec();
            is_open.extend(literals.iter().map(|literal| watched.binary_search(literal).is_err()));
            slots.push(side, &literals);
        }
        let (mut open, mut banned) = (vec![0; slots.words()], vec![0; slots.words()]);
        for (slot, is_open) in is_open.into_iter().enumerate() {
            bits::insert(if is_open { &mut open } else { &mut banned }, slot);
        }
        let positives = slots.matrix(problem, &region.positives)?;
        let clauses = clauses(problem, &slots, &choices, &negatives)?;
        Some(Self { slots, open, banned, positives, clauses, omitted, relaxed, plain })
    }

    pub fn bytes(&self) -> usize {
        self.positives.bytes() + self.clauses.bytes() + 32 * self.slots.count()
    }
}

/// Gives each row, on each side, the slot of its own literal or the last one before it that stands in for it.
fn clauses(problem: &Problem, slots: &Slots, choices: &[Choices], rows: &[u32]) -> Option<Clauses> {
    let mut clauses = Clauses::new(slots.words(), rows.iter().map(|&row| (row, problem.weight(row))));
    for (side, choices, (first, ranks)) in itertools::izip!(&problem.literals.sides, choices, &slots.by_side)
    {
        problem.proceed(rows.len())?;
        let last_open = choices.open.last().map(|effect| side.rank(effect.literal));
        let slot = |own: usize| {
            let at = ranks.partition_point(|&rank| rank <= own).checked_sub(1)?;
            (ranks[at] == own || side.nested() && Some(own) <= last_open).then_some(first + at)
        };
        let owns = rows.iter().map(|&row| side.own(row)).enumerate();
        if side.size() == 2 {
            let slots = [slot(0), slot(1)];
            owns.for_each(|(clause, own)| clauses.insert(clause, slots[own]));
        } else if !ranks.is_empty() {
            owns.for_each(|(clause, own)| clauses.insert(clause, slot(own)));
        }
    }
    Some(clauses)
}

/// The rows of class 0 that fit a frame, with `choices` cut down to what these rows need.
fn affordable(problem: &Problem, region: &Region, choices: &mut [Choices]) -> Option<Vec<u32>> {
    let sides = &problem.literals.sides;
    let fits = |choices: &[Choices], negatives: usize| {
        let slots = sides
            .iter()
            .zip(choices)
            .map(|(side, c)| c.open.len().min(problem.most_slots(side, region.rows())) + c.watched.len());
        slots.sum::<usize>().saturating_mul(region.positives.len() + negatives) / 8 <= problem.frame_bytes()
    };
    if fits(choices, region.negatives.len()) {
        return Some(region.negatives.clone());
    }
    let place = |side: &Side, choices: &Choices, row| {
        choices.open.binary_search_by_key(&side.literal(side.own(row)), |effect| effect.literal).ok()
    };
    let mut rows = region.negatives.iter().map(|&row| (0, row)).collect_vec();
    for (side, choices) in sides.iter().zip(&*choices) {
        problem.proceed(region.rows())?;
        rows.iter_mut()
            .for_each(|(options, row)| *options += usize::from(place(side, choices, *row).is_some()));
    }
    rows.sort_unstable();
    // With all rows that cannot be excluded and one that can, the search either closes or branches.
    let fewest = rows.len().min(rows.partition_point(|&(options, _)| options == 0) + 1);
    while rows.len() > fewest && !fits(choices, rows.len()) {
        rows.truncate(fewest.max(rows.len() / 4));
        for (side, choices) in sides.iter().zip(&mut *choices) {
            problem.proceed(region.rows())?;
            let places =
                rows.iter().filter_map(|&(_, row)| place(side, choices, row)).sorted_unstable().dedup();
            choices.open = places.map(|at| choices.open[at]).collect();
        }
    }
    Some(rows.into_iter().map(|(_, row)| row).collect())
}
