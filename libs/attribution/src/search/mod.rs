//! Picks the slices that moved from a cube of numbers. It knows no field, query or word.
//!
//! `candidates` lists slices, `odds` ranks them, and `evidence` keeps the best that chance does not
//! explain. Where the cells are too sparse for odds, `extent` settles its conditions. Its rows are
//! then set aside, and the rest is searched again.

mod candidates;
mod cells;
mod evidence;
mod extent;
mod noise;
mod odds;
#[cfg(test)]
mod tests;

use candidates::{Candidate, Contrast};
use cells::{Cell, Lens};
pub use cells::{Conditions, Leaf, Parts};

const MOST_PASSES: usize = 3;
const MOST_CAUSES: usize = 5;
const MOST_TESTED: usize = 8;
const MOST_ALTERNATIVES: usize = 5;
/// Of the whole change.
const LEAST_SHARE: f64 = 0.2;
/// Of the first cause's contribution, for a later one.
const LEAST_OF_THE_FIRST: f64 = 0.25;

#[derive(Default)]
pub struct Outcome {
    /// Strongest first.
    pub causes: Vec<Conditions>,
    pub alternatives: Vec<Vec<Conditions>>,
}

#[derive(Clone)]
struct Search<'a> {
    leaves: Vec<&'a Leaf>,
    /// Those in which the leaves differ.
    dimensions: Vec<usize>,
    /// All the rows, also those that were set aside.
    whole: Parts,
    lens: Lens,
    /// 1 to look for a rise, and -1 for a fall.
    sign: f64,
    least_share: f64,
    /// No cause has been set aside yet.
    is_first: bool,
}

pub fn causes(leaves: &[&Leaf], is_ratio: bool) -> Outcome {
    let whole: Parts = leaves.iter().map(|leaf| leaf.parts).sum();
    let change = whole.contribution(&whole, is_ratio);
    let (Some(first), true) = (leaves.first(), change.is_normal()) else {
        return Outcome::default();
    };
    let varies = |at: &usize| leaves.iter().any(|leaf| leaf.codes[*at] != first.codes[*at]);
    let mut search = Search {
        leaves: leaves.to_vec(),
        dimensions: (0..first.codes.len()).filter(varies).collect(),
        whole,
        lens: if is_ratio { Lens::Rate } else { Lens::Amount },
        sign: change.signum(),
        least_share: LEAST_SHARE,
        is_first: true,
    };
    let mut found: Vec<(f64, Conditions)> = Vec::new();
    let mut alternatives: Vec<Vec<Conditions>> = Vec::new();
    for _ in 0..MOST_PASSES {
        let candidates = search.candidates();
        // A shift in the mix looks like a move in the rate of every slice that it runs through.
        let slices = match search.shift_in_mix() {
            Some((share, slices)) if share >= 0.5 => Some(slices),
            shift => search.best(&candidates).or(shift.map(|(_, slices)| slices)),
        };
        if search.is_first {
            alternatives
                .extend(candidates.into_iter().filter(Candidate::is_plain).map(|it| it.slices));
        }
        let Some(slices) = slices else { break };
        found.extend(slices.iter().map(|it| (search.share(&search.parts(it)), it.clone())));
        search.leaves.retain(|leaf| !slices.iter().any(|it| leaf.meets(it)));
        search.least_share = LEAST_SHARE.max(found[0].0 * LEAST_OF_THE_FIRST);
        search.is_first = false;
    }
    found.sort_by(|left, right| right.0.total_cmp(&left.0));
    let causes: Vec<_> = found.into_iter().take(MOST_CAUSES).map(|(_, slice)| slice).collect();
    alternatives.retain(|it| it.len() != causes.len() || it.iter().any(|it| !causes.contains(it)));
    alternatives.truncate(MOST_ALTERNATIVES);
    Outcome { causes, alternatives }
}

/// How far the most unusual value of one dimension is from the others, to rank dimensions by.
pub fn promise(leaves: &[Leaf], is_ratio: bool) -> f64 {
    let lenses = if is_ratio { &[Lens::Rate, Lens::Mix][..] } else { &[Lens::Amount] };
    let through = |lens: &Lens| {
        let cells = cells::cells(&leaves.iter().collect::<Vec<_>>(), &[0], *lens);
        let contrast = Contrast::of(&cells);
        let gains =
            cells.iter().flat_map(|it| [1.0, -1.0].map(|sign| contrast.gain(it.moved, sign)));
        contrast.score(gains.fold(0.0, f64::max)) / contrast.whole.size.max(f64::MIN_POSITIVE)
    };
    lenses.iter().map(through).sum()
}

impl<'a> Search<'a> {
    fn best(&self, candidates: &[Candidate]) -> Option<Vec<Conditions>> {
        let best = candidates.iter().take(MOST_TESTED).find(|it| self.stands_out(it))?;
        Some(if best.odds.is_some() { best.slices.clone() } else { self.fitted(best.clone()) })
    }

    /// The slices whose weight moved, with their share of a ratio's change.
    fn shift_in_mix(&self) -> Option<(f64, Vec<Conditions>)> {
        let shifts =
            [1.0, -1.0].into_iter().filter(|_| self.lens == Lens::Rate).filter_map(|sign| {
                let search = Self { lens: Lens::Mix, sign, ..self.clone() };
                let slices = search.best(&search.candidates())?;
                let parts: Vec<_> = slices.iter().map(|it| search.parts(it)).collect();
                let share = parts.iter().map(|it| search.share(it)).sum();
                let together: Parts = parts.into_iter().sum();
                // Its own rate may have undone what its weight did.
                (self.share(&together) >= self.least_share)
                    .then(|| (Lens::Mix.moved(together).change.abs(), (share, slices)))
            });
        // One side's share of the weight falls as the other's rises, but only one may have moved.
        shifts.max_by(|left, right| left.0.total_cmp(&right.0)).map(|(_, shift)| shift)
    }

    fn cells(&self, dimensions: &[usize]) -> Vec<Cell<'a>> {
        cells::cells(&self.leaves, dimensions, self.lens)
    }

    fn parts(&self, slice: &Conditions) -> Parts {
        self.leaves.iter().filter(|leaf| leaf.meets(slice)).map(|leaf| leaf.parts).sum()
    }

    /// Of the whole's change.
    fn share(&self, parts: &Parts) -> f64 {
        match self.lens {
            Lens::Mix => parts.mix(&self.whole) / self.whole.contribution(&self.whole, true),
            lens => parts.share(&self.whole, lens == Lens::Rate),
        }
    }
}
