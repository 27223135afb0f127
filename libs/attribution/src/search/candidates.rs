//! Ranks slices by how well "this moved, and the rest did not" describes the data.

use super::Search;
use super::cells::{Cell, Conditions, Move};

const MOST_CONDITIONS: usize = 3;
const MOST_TOGETHER: usize = 3;
/// Each further condition must improve the fit by a tenth.
const PER_CONDITION: f64 = 0.9;
/// Each further slice must improve it by a quarter.
const PER_SLICE: f64 = 1.25;
/// Of the whole change, for one slice among several.
const LEAST_SHARE: f64 = 0.1;

/// One slice, or a few of the same dimensions that moved together.
#[derive(Clone)]
pub struct Candidate {
    pub dimensions: Vec<usize>,
    pub slices: Vec<Conditions>,
    pub score: f64,
    /// How many cells the slices were picked from.
    pub among: usize,
    /// The logarithm of how much better "it moved on its own" fits than "all moved alike".
    pub odds: Option<f64>,
}

impl Candidate {
    pub fn is_plain(&self) -> bool {
        self.slices.len() == 1 || self.dimensions.len() == 1
    }
}

impl Search<'_> {
    /// Best first.
    pub(super) fn candidates(&self) -> Vec<Candidate> {
        let mut crossings = vec![Vec::new()];
        for dimension in &self.dimensions {
            let open = crossings.iter().filter(|it| it.len() < MOST_CONDITIONS);
            let longer: Vec<_> = open.map(|it| [&it[..], &[*dimension]].concat()).collect();
            crossings.extend(longer);
        }
        let mut all: Vec<_> = crossings[1..].iter().flat_map(|it| self.best_in(it)).collect();
        all.sort_by(|left, right| right.score.total_cmp(&left.score));
        self.weighed(all)
    }

    /// The best cell of these dimensions, then that with the next best, and so on.
    fn best_in(&self, dimensions: &[usize]) -> Vec<Candidate> {
        let cells = self.cells(dimensions);
        let (contrast, among) = (Contrast::of(&cells), cells.len());
        let mut open: Vec<_> = (cells.iter())
            .filter(|it| it.moved.change * self.sign > 0.0 && self.share(&it.parts) >= LEAST_SHARE)
            .collect();
        let (mut picked, mut gained, mut candidates) = (Vec::<&Cell>::new(), 0.0, Vec::new());
        while picked.len() < MOST_TOGETHER {
            let gains = open.iter().map(|cell| {
                contrast.gain(picked.iter().chain([cell]).map(|it| &it.moved).sum(), self.sign)
            });
            let best = gains.enumerate().max_by(|left, right| left.1.total_cmp(&right.1));
            let Some((at, gain)) = best.filter(|(_, gain)| *gain > 0.0) else { break };
            picked.push(open.remove(at));
            let gain = if gain > gained * PER_SLICE { gain } else { gain / PER_SLICE };
            gained = gain.max(gained);
            if picked.iter().map(|it| self.share(&it.parts)).sum::<f64>() >= self.least_share {
                let conditions = (dimensions.len() * picked.len()) as i32;
                candidates.push(Candidate {
                    dimensions: dimensions.to_vec(),
                    slices: picked.iter().map(|it| it.sample.conditions(dimensions)).collect(),
                    score: contrast.score(gain) * PER_CONDITION.powi(conditions),
                    among,
                    odds: None,
                });
            }
        }
        candidates
    }
}

/// An analysis of variance of cells' relative moves, weighted by their sizes.
pub struct Contrast {
    pub whole: Move,
    scatter: f64,
}

impl Contrast {
    pub fn of(cells: &[Cell]) -> Self {
        let whole: Move = cells.iter().map(|it| &it.moved).sum();
        let square = |it: &Cell| it.moved.size * (it.moved.relative() - whole.relative()).powi(2);
        Self { whole, scatter: cells.iter().map(square).sum() }
    }

    /// The scatter that goes when `part` has a move of its own. Size alone gains nothing.
    pub fn gain(&self, part: Move, sign: f64) -> f64 {
        let excess = (part.change - self.whole.relative() * part.size) * sign;
        let rest = 1.0 - part.size / self.whole.size;
        if excess > 1e-9 * part.size && rest > 1e-9 {
            excess.powi(2) / part.size / rest
        } else {
            0.0
        }
    }

    /// A gain counts for less where the other cells moved about as well.
    pub fn score(&self, gain: f64) -> f64 {
        if gain > 0.0 { gain * gain / self.scatter } else { 0.0 }
    }
}
