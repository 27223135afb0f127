//! Binds the words that ask for a cause, and supplies the periods that they leave unsaid.

use super::Binder;
use crate::comparison::moved;
use crate::contract::Contract;
use crate::issue::{Gate, Issue};
use crate::proposal::{Baseline, Binding, Group, Origin, Proposal};
use crate::resolver::grammar::Compared;
use crate::resolver::why::Clocked;
use crate::resolver::words::{Word, meanings_of};
use crate::resolver::{Feature, Resolver, Stop};
use crate::say;
use crate::time::{Grain, Window};
use crate::why::{Direction, Moments, Why};

impl Binder<'_> {
    /// It comes after inheriting, since "why?" takes all but itself from the last question.
    pub(super) fn why(&mut self) -> Result<(), Stop> {
        let Some(asked) = &self.resolver.why else {
            self.why_again();
            return Ok(());
        };
        let phrase = self.sentence.comparison.as_ref();
        let unsaid =
            phrase.filter(|it| asked.clocked.is_some() || matches!(it.with, Compared::Unsaid));
        let spans = [&asked.spans[..], unsaid.map_or(&[][..], |it| &it.spans[..])].concat();
        let has_own_period = self.sentence.period.is_some() || asked.clocked.is_some();
        let mut moments = self.contract().why.and_then(|it| it.moments).filter(|_| !has_own_period);
        self.ledger.retain(|entry| match entry.binding {
            _ if entry.origin != Origin::Earlier => true,
            Binding::Why(_) => false,
            Binding::Period(_) | Binding::Baseline(_) => asked.clocked.is_none(),
            // After a table by day, "why?" must say which day.
            Binding::Group(Group::Time(_)) => !has_own_period,
            Binding::Group(_) => false,
            _ => true,
        });
        let mut is_backwards = self.holds_the_earlier_against_the_later();
        if let Some(clocked) = asked.clocked {
            let [earlier, own] = *moments.insert(self.moments(clocked)?);
            is_backwards = own != clocked.first;
            self.enter(&spans, Binding::Period(own.days()));
            self.enter(&spans, Binding::Baseline(Baseline::Period(earlier.days())));
        } else if self.period().is_none()
            && self.sentence.period.is_none()
            && self.resolver.earlier.is_none()
        {
            self.enter(&spans, Binding::Period(self.resolver.yesterday()));
        }
        if moments.is_none() {
            self.usual_baseline(&spans);
        }
        let premise =
            asked.premise.map(|it| if is_backwards { Direction::opposite(it) } else { it });
        let claimed = asked.claimed.filter(|_| !is_backwards);
        self.enter(&spans, Binding::Why(Why { premise, claimed, moments, among: Vec::new() }));
        Ok(())
    }

    /// "And in May?" after a "why" asks why again.
    fn why_again(&mut self) {
        if let Some((_, span)) = &self.sentence.period
            && self.bindings().any(|it| matches!(it, Binding::Why(_)))
        {
            self.usual_baseline(std::slice::from_ref(span));
        }
    }

    pub(super) fn contract(&self) -> Contract {
        Contract::compile(&Proposal { ledger: self.ledger.clone() })
    }

    /// The period before, unless the question names another. Only "a year earlier" suits any period.
    fn usual_baseline(&mut self, spans: &[std::ops::Range<usize>]) {
        if self.sentence.period.is_some() {
            self.ledger.retain(|it| {
                it.origin != Origin::Earlier
                    || !matches!(it.binding, Binding::Baseline(Baseline::Back(unit, _)) if unit != Grain::Year)
            });
        }
        if self.contract().baseline.is_none() {
            let (unit, units) = self.length_of_period().unwrap_or((Grain::Day, 1));
            self.enter(spans, Binding::Baseline(Baseline::Back(unit, units)));
        }
    }

    /// "Lower in February vs March" says that it rose.
    fn holds_the_earlier_against_the_later(&self) -> bool {
        let with = self.sentence.comparison.as_ref().map(|it| &it.with);
        let (Some(Compared::Period(_, earlier)), Some((_, own))) = (with, &self.sentence.period)
        else {
            return false;
        };
        let mut between = self
            .resolver
            .tokens
            .iter()
            .filter(|it| (earlier.end..own.start).contains(&it.span.start));
        let is_led = self
            .resolver
            .words(&(0..earlier.start))
            .trim_end()
            .ends_with(['比', '较', '于', '和', '与']);
        !is_led && between.any(|token| meanings_of(&token.text).contains(&Word::Versus))
    }

    /// The earlier window and the later. One alone is held against the minutes before it.
    fn moments(&self, Clocked { first, second }: Clocked) -> Result<[Moments; 2], Stop> {
        if let Some((_, span)) = &self.sentence.period {
            return Err(self.unsupported(Feature::Periods, std::slice::from_ref(span)));
        }
        let phrase = self.sentence.comparison.as_ref();
        let other = match (second, phrase.map(|it| (&it.with, &it.spans))) {
            (Some(second), None | Some((Compared::Unsaid, _))) => second,
            (None, None | Some((Compared::Unsaid | Compared::Back(None), _))) => {
                Moments { start: first.start.saturating_sub(first.length()), end: first.start }
            }
            (None, Some((Compared::Back(Some(unit)), _))) => {
                let [start, end] = [first.start, first.end]
                    .map(|it| moved(it.date(), *unit, -1).to_datetime(it.time()));
                Moments { start, end }
            }
            (_, Some((_, spans))) => return Err(self.unsupported(Feature::Periods, spans)),
        };
        let [earlier, later] =
            if other.start < first.start { [other, first] } else { [first, other] };
        if earlier.end > later.start {
            let [earlier, later] = [earlier, later].map(|it| self.describer.moments(it));
            let message = say!(
                self.describer.language,
                "The windows {earlier} and {later} overlap. A range includes its last minute.",
                "{earlier}和{later}这两个时段有重叠。时段包含它的最后一分钟。"
            );
            return Err(Issue::new(Gate::Time, "", message).into());
        }
        Ok([earlier, later])
    }
}

impl Resolver<'_> {
    /// What a "why" with no period is about.
    pub(in crate::resolver) fn yesterday(&self) -> Window {
        Window { start: self.today.yesterday().ok(), end: Some(self.today), unfinished: false }
    }
}
