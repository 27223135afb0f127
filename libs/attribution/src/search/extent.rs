//! Makes a cause the slice that moved, no wider and no narrower.

use super::Search;
use super::candidates::Candidate;
use super::cells::{Conditions, Move, divided, moves};
use super::noise::Noise;

const MOST_CONDITIONS: usize = 4;
/// Neighbours moved along if they went this part of the way, or the lesser part beyond doubt.
const MOST_OF_THE_WAY: f64 = 0.6;
const SOME_OF_THE_WAY: f64 = 0.25;
const BEYOND_DOUBT: f64 = 2.5;
/// A narrower slice must keep this much of the contribution, and differ by this t.
const KEPT: f64 = 0.85;
const CLEARLY_APART: f64 = 3.0;

/// The cells that would join some slices if one of their conditions were dropped.
struct Neighbours {
    wider: Vec<Conditions>,
    /// 0 where they moved like the rest of the data, and 1 where they moved like the slices.
    way: f64,
    moved_along: bool,
    /// Student's t for how far behind the slices they stayed.
    behind: f64,
}

impl Search<'_> {
    pub(super) fn fitted(&self, candidate: Candidate) -> Vec<Conditions> {
        let Candidate { mut dimensions, mut slices, .. } = candidate;
        while dimensions.len() > 1 {
            let ways =
                dimensions.iter().map(|it| (*it, self.neighbours(&dimensions, &slices, *it)));
            let along = ways.filter(|(_, it)| it.moved_along);
            let Some((dropped, best)) = along.max_by(|a, b| a.1.way.total_cmp(&b.1.way)) else {
                break;
            };
            dimensions.retain(|it| *it != dropped);
            slices = best.wider;
        }
        while let [only] = &mut slices[..]
            && only.len() < MOST_CONDITIONS
            && let Some(narrower) = self.narrower(only)
        {
            *only = narrower;
        }
        slices
    }

    fn narrower(&self, slice: &Conditions) -> Option<Conditions> {
        let own: Vec<_> = slice.iter().map(|(dimension, _)| *dimension).collect();
        let needed = KEPT * self.share(&self.parts(slice));
        let parts = self.dimensions.iter().filter(|it| !own.contains(it)).filter_map(|added| {
            let mut dimensions = [&own[..], &[*added]].concat();
            dimensions.sort_unstable();
            let (inside, _) = divided(self.cells(&dimensions), std::slice::from_ref(slice));
            let shares = inside.iter().map(|cell| (self.share(&cell.parts), cell.sample));
            let (share, sample) = shares.max_by(|left, right| left.0.total_cmp(&right.0))?;
            let part = sample.conditions(&dimensions);
            let rest = self.neighbours(&dimensions, std::slice::from_ref(&part), *added);
            (share > needed && !rest.moved_along && rest.behind > CLEARLY_APART)
                .then_some((rest.behind, part))
        });
        parts.max_by(|left, right| left.0.total_cmp(&right.0)).map(|(_, part)| part)
    }

    fn neighbours(
        &self,
        dimensions: &[usize],
        slices: &[Conditions],
        dropped: usize,
    ) -> Neighbours {
        let without = |it: &Conditions| it.iter().copied().filter(|it| it.0 != dropped).collect();
        let mut wider: Vec<Conditions> = slices.iter().map(without).collect();
        wider.sort();
        wider.dedup();
        let (own, others) = divided(self.cells(dimensions), slices);
        let (near, far) = divided(others, &wider);
        let [own, near, far] = [own, near, far].map(|cells| moves(&cells));
        if near.is_empty() || own.is_empty() || far.is_empty() {
            // With no neighbours the condition says nothing, as a city's region does not.
            return Neighbours {
                wider,
                way: f64::INFINITY,
                moved_along: near.is_empty(),
                behind: 0.0,
            };
        }
        let ahead =
            |it: &[Move]| it.iter().sum::<Move>().growth() - far.iter().sum::<Move>().growth();
        let (way, noise) = (ahead(&near) / ahead(&own), Noise::within(&[&own, &near, &far]));
        let apart = |one, other| noise.as_ref().map(|it| it.apart(one, other) * self.sign);
        let is_sure = apart(&near, &far).is_none_or(|t| t > BEYOND_DOUBT);
        let moved_along = way > MOST_OF_THE_WAY || way > SOME_OF_THE_WAY && is_sure;
        Neighbours { wider, way, moved_along, behind: apart(&own, &near).unwrap_or_default() }
    }
}
