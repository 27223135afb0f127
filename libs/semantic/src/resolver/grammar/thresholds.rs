//! Comparisons that filter groups: "stores with more than 15 orders".

use super::{
    ConditionKind, ConditionPhrase, Counting, Failure, GroupPhrase, Kind, Parser, Quantity,
};
use crate::resolver::Feature;
use crate::resolver::lattice::Noun;
use crate::resolver::words::Word;

impl Parser<'_> {
    /// Whether a comparison filters groups. Otherwise it is about a field, and filters rows.
    fn is_threshold(&self, at: usize) -> bool {
        let Some(ConditionKind::Limit(Quantity { counting, noun, .. }, _)) =
            self.condition(at).map(|it| &it.kind)
        else {
            return false;
        };
        let own_row = |(_, head): (usize, &Noun)| {
            noun.fields.iter().any(|field| head.datasets.contains(&self.project[field].dataset))
        };
        let grouped = self.subject(&[], None).is_some()
            || !self.places(|it| matches!(it, Kind::Group(_))).is_empty();
        *counting != Counting::AsNamed
            || noun.fields.is_empty()
            || !noun.metrics.is_empty() && grouped && !self.described_by(at).is_some_and(own_row)
    }

    /// A threshold needs exactly one kind of thing to be about.
    pub(super) fn thresholds(&mut self) -> Result<(), Failure> {
        let thresholds: Vec<_> =
            (0..self.parts.len()).filter(|at| self.is_threshold(*at)).collect();
        let Some(&first) = thresholds.first() else { return Ok(()) };
        let groups = self.places(|kind| matches!(kind, Kind::Group(_)));
        let subject = self.subject(&[], None).filter(|_| self.sentence.ranking.is_none());
        let other_things = self.places(|kind| match kind {
            Kind::Noun(noun) => !noun.datasets.is_empty(),
            Kind::Quantity(quantity) => {
                quantity.noun.is_groupable(self.project) && self.sentence.ranking.is_none()
            }
            _ => false,
        });
        let described_elsewhere = thresholds.iter().any(|at| {
            self.described_by(*at)
                .is_some_and(|(place, _)| Some(place) != subject && other_things.contains(&place))
        });
        let totals_them = self.sentence.combined.is_some()
            || self.chinese
                && subject.is_some_and(|at| at > first && self.is(at + 1, &[Word::Possessive]));
        let one_kind = match subject {
            Some(_) => groups.is_empty(),
            None => {
                other_things.is_empty()
                    && (groups.len() == 1 || groups.is_empty() && self.resolver.earlier.is_some())
            }
        };
        if !one_kind || described_elsewhere || totals_them {
            return self.unsupported(Feature::Nested, first, first);
        }
        if let Some(at) = subject {
            self.make_group(at)?;
        }
        for at in thresholds {
            let span = self.span(at);
            if let Kind::Condition(ConditionPhrase {
                kind: ConditionKind::Limit(quantity, limit),
                negated: false,
                ..
            }) = self.take(at)
            {
                self.sentence.thresholds.push((Quantity { spans: vec![span], ..quantity }, limit));
            } else {
                return self.misplaced(at);
            }
        }
        Ok(())
    }

    fn make_group(&mut self, at: usize) -> Result<(), Failure> {
        match self.groupable(at) {
            Some((last, by)) if last == at => {
                self.parts[at].kind =
                    Kind::Group(GroupPhrase { by, marker: None, spans: vec![self.span(at)] });
                Ok(())
            }
            _ => self.misplaced(at),
        }
    }
}
