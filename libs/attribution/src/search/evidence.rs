//! Whether a candidate moved further than the best of so many would have by chance.

use super::Search;
use super::candidates::Candidate;
use super::cells::{Move, divided, moves};
use super::noise::Noise;

/// How much of a slice's own percentage the rest must lack.
const LEAST_EXCESS: f64 = 1.0 / 3.0;
/// A later cause must move this many times as far as the whole did.
const PAST_THE_WHOLE: f64 = 1.15;
/// The chance that pure noise yields a first cause, and a further one.
const FALSE_ALARMS: [f64; 2] = [0.02, 0.002];
/// With fewer degrees of freedom than this, the noise is mostly a guess.
const FEW: f64 = 6.0;
/// Among a few cells it is enough to grow this much, and so many times as much as any other.
const PLAIN: (f64, f64) = (0.1, 4.0);
/// The same, where finer cells are noisy enough to speak against it.
const GLARING: (f64, f64) = (0.4, 8.0);

impl Search<'_> {
    pub(super) fn stands_out(&self, candidate: &Candidate) -> bool {
        let (own, rest) = self.sides(candidate, None);
        if !self.outran(&own, &rest) || took_anothers_place(&own, &rest) {
            return false;
        }
        if self.is_first && candidate.odds.is_some_and(|it| it > self.looks(candidate)) {
            return true;
        }
        // A dimension with three values shows its noise only when it is split by another.
        let finer = self.dimensions.iter().filter(|it| !candidate.dimensions.contains(it));
        let views: Vec<_> = [None].into_iter().chain(finer.copied().map(Some)).collect();
        let false_alarms = FALSE_ALARMS[usize::from(!self.is_first)];
        let (needed, mut is_small) = (self.looks(candidate) - false_alarms.ln(), true);
        for view in &views {
            let (own, rest) = self.sides(candidate, *view);
            let Some(noise) = Noise::within(&[&own, &rest]) else { continue };
            let for_choosing = view.map_or(0.0, |_| (views.len() as f64).ln());
            let is_whole = !own.is_empty() && !rest.is_empty();
            let surprise = noise.surprise(noise.apart(&own, &rest) * self.sign);
            if is_whole && surprise >= needed + for_choosing {
                return true;
            }
            is_small &= noise.freedom < FEW;
        }
        let growth = own.iter().sum::<Move>().growth() * self.sign;
        let furthest = rest.iter().map(|it| it.growth().abs()).fold(0.0, f64::max);
        let passes = |(least, times): (f64, f64)| growth >= least.max(times * furthest);
        is_small && rest.len() >= own.len() && passes(PLAIN)
            || rest.len() > own.len() && passes(GLARING)
    }

    /// Setting a cause aside must not make an ordinary slice look unusual.
    fn outran(&self, own: &[Move], rest: &[Move]) -> bool {
        let moves = [own.iter().sum::<Move>(), rest.iter().sum(), self.lens.moved(self.whole)];
        let [own, rest, whole] = moves.map(|it| it.growth().exp_m1() * self.sign);
        own - rest >= LEAST_EXCESS * own && (self.is_first || own > PAST_THE_WHOLE * whole)
    }

    /// The moves of the cells inside and outside, split by one more dimension.
    fn sides(&self, candidate: &Candidate, by: Option<usize>) -> (Vec<Move>, Vec<Move>) {
        let dimensions: Vec<_> = candidate.dimensions.iter().copied().chain(by).collect();
        let (own, rest) = divided(self.cells(&dimensions), &candidate.slices);
        (moves(&own), moves(&rest))
    }

    /// The logarithm of how many candidates like this one there were to pick from.
    fn looks(&self, candidate: &Candidate) -> f64 {
        let ways = |among: usize, picked: usize| -> f64 {
            (0..picked).map(|at| ((among - at) as f64 / (at + 1) as f64).ln()).sum()
        };
        let (dimensions, slices) = (self.dimensions.len(), candidate.slices.len());
        ways(candidate.among, slices)
            + ways(dimensions, candidate.dimensions.len())
            + ((dimensions.min(3) << (slices - 1)) as f64).ln()
    }
}

/// This month's campaign is new because last month's has ended, which explains nothing.
fn took_anothers_place(own: &[Move], rest: &[Move]) -> bool {
    let is_matched = |one: &Move| {
        let mut opposites = rest.iter().filter(|it| it.is_all() && it.change * one.change < 0.0);
        one.is_all() && opposites.any(|it| it.size >= one.size / 2.0)
    };
    own.iter().any(is_matched)
}
