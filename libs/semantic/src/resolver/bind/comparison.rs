//! Binds what a period is compared with.

use super::{Binder, Meaning, groups};
use crate::comparison::{days_in, moved_back};
use crate::proposal::{Baseline, Binding, Group};
use crate::resolver::grammar::Compared;
use crate::resolver::{Feature, Stop};
use crate::time::{Grain, Window};

const UNITS: [Grain; 5] = [Grain::Day, Grain::Week, Grain::Month, Grain::Quarter, Grain::Year];
/// Two months, quarters or years differ by no more days than this.
const SLACK_DAYS: u32 = 3;

impl Binder<'_> {
    pub(super) fn comparison(&mut self) -> Result<(), Stop> {
        let Some(phrase) = &self.sentence.comparison else { return Ok(()) };
        // A "why" picks its own baseline without asking back.
        let why = self.resolver.why.as_ref();
        if why.is_some_and(|it| it.clocked.is_some() || matches!(phrase.with, Compared::Unsaid)) {
            return Ok(());
        }
        let mut grains = groups(self.bindings().chain(self.earlier())).into_iter();
        let grain =
            grains.find_map(|it| if let Group::Time(grain) = it { Some(grain) } else { None });
        let previous = grain.map(|grain| (grain, 1)).or_else(|| self.length_of_period());
        let unclear = || self.unsupported(Feature::Periods, &phrase.spans);
        let baseline = match &phrase.with {
            Compared::Back(Some(unit)) => Baseline::Back(*unit, 1),
            // With no period to go by, the gates say that one is needed.
            Compared::Back(None) => {
                let usual = if why.is_some() { Grain::Day } else { Grain::Year };
                previous.map_or(Baseline::Back(usual, 1), |(unit, n)| Baseline::Back(unit, n))
            }
            Compared::Unsaid => {
                let mut backs: Vec<_> = previous
                    .into_iter()
                    .chain(grain.is_none().then_some((Grain::Year, 1)))
                    .collect();
                backs.dedup();
                let baselines = backs.into_iter().map(|(unit, n)| Baseline::Back(unit, n));
                let meanings =
                    baselines.map(|it| Meaning { label: self.describer.baseline(&it), value: it });
                self.one_of(&phrase.spans, meanings.collect())?
            }
            Compared::Period(earlier, span) => {
                let baseline = self
                    .period()
                    .and_then(|own| like_with_like(&own, earlier))
                    .ok_or_else(unclear)?;
                self.enter(std::slice::from_ref(span), Binding::Baseline(baseline));
                baseline
            }
        };
        self.enter(&phrase.spans, Binding::Baseline(baseline));
        Ok(())
    }

    /// The period as a number of units. An unfinished one is as long as it will be.
    pub(super) fn length_of_period(&self) -> Option<(Grain, u32)> {
        let own = self.period()?;
        let (start, end) = (own.start?, own.end?);
        let words = self.sentence.period.as_ref().map(|(_, span)| self.resolver.words(span));
        let fills = |unit: &Grain| {
            let next = unit.next(start);
            // On 10 January, "this month" and "this year" are the same days. In February they differ.
            let later =
                words.and_then(|words| self.resolver.period_of(words, next.tomorrow().ok()?));
            let goes_on = later.is_some_and(|it| it.start == own.start && it.end > Some(next));
            unit.start_of(start) == start
                && (next == end || own.unfinished && end < next && !goes_on)
        };
        let months = (1..=120)
            .find(|n| start.day() == 1 && moved_back(&own, Grain::Month, *n).end == Some(start));
        let whole = UNITS
            .into_iter()
            .chain(self.project.fiscal_year.map(Grain::FiscalYear))
            .filter(|it| *it != Grain::Week || !own.unfinished || start.day() != 1)
            .find(fills);
        whole
            .map(|unit| (unit, 1))
            .or(months.map(|n| (Grain::Month, n)))
            .or(Some((Grain::Day, days_in(&own)?.unsigned_abs())))
    }
}

/// "March vs last year" means last year's March. Other periods must be equally long, and apart.
pub fn like_with_like(own: &Window, earlier: &Window) -> Option<Baseline> {
    let (start, own_days, earlier_days) = (own.start?, days_in(own)?, days_in(earlier)?);
    if earlier.end? > start {
        return None;
    }
    let unit = UNITS.into_iter().find(|it| {
        earlier.start.map(|start| (it.start_of(start), Some(it.next(start))))
            == earlier.start.map(|start| (start, earlier.end))
    });
    let is_first_part = own.unfinished
        && own_days <= earlier_days
        && unit.is_none_or(|it| it.start_of(start) == start);
    if is_first_part
        || own_days.abs_diff(earlier_days) <= SLACK_DAYS.min(own_days.unsigned_abs() / 9)
    {
        return Some(Baseline::Period(*earlier));
    }
    let lies_within = |n: &u32| {
        let moved = moved_back(own, Grain::Year, *n);
        earlier.start <= moved.start && moved.end <= earlier.end
    };
    (1..=100)
        .find(lies_within)
        .filter(|_| unit == Some(Grain::Year))
        .map(|n| Baseline::Back(Grain::Year, n))
}
