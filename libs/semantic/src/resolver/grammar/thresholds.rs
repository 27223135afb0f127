//! Comparisons that filter groups: "stores with more than 15 orders".

use super::{
    AcrossPhrase, ConditionKind, ConditionPhrase, Counting, Failure, GroupPhrase, Grouped, Kind,
    Parser, Quantity,
};
use crate::project::Function;
use crate::resolver::Feature;
use crate::resolver::lattice::Noun;
use crate::resolver::words::Word;

impl Parser<'_> {
    fn compared(&self, at: usize) -> Option<&Quantity> {
        let ConditionKind::Limit(quantity, _) = &self.condition(at)?.kind else { return None };
        Some(quantity)
    }

    /// Whether a comparison filters groups. Otherwise it is about a field, and filters rows.
    pub(super) fn is_threshold(&self, at: usize) -> bool {
        let Some(Quantity { counting, noun, .. }) = self.compared(at) else { return false };
        let own_row = |(_, head): (usize, &Noun)| {
            noun.fields.iter().any(|field| head.datasets.contains(&self.project[field].dataset))
        };
        let is_own = self.described_by(at).is_some_and(own_row);
        let is_thing = |at: &usize| self.noun(*at).is_some_and(|it| it.is_groupable(self.project));
        let mut things = (0..self.parts.len()).filter(is_thing);
        let grouped = things.any(|at| !self.governor(at).is_some_and(Word::is_preposition))
            || self.has(|it| matches!(it, Kind::Group(_)))
            || self.described_by(at).is_some();
        let in_total = self.mark_before(at + 1, Word::Combined).is_some();
        match counting {
            // A field may hold a number of things, or a total, for each row.
            Counting::HowMany | Counting::Sum if is_own && noun.is_measure_field(self.project) => {
                false
            }
            Counting::AsNamed => {
                noun.fields.is_empty()
                    || !is_own && (in_total || !noun.metrics.is_empty() && grouped)
            }
            _ => true,
        }
    }

    /// A threshold needs exactly one kind of thing to be about.
    pub(super) fn thresholds(&mut self) -> Result<(), Failure> {
        let thresholds: Vec<_> =
            (0..self.parts.len()).filter(|at| self.is_threshold(*at)).collect();
        let Some(&first) = thresholds.first() else { return Ok(()) };
        self.count_the_groups(first);
        let groups = self.places(|kind| matches!(kind, Kind::Group(_)));
        let mut subject = self.subject(&[], None).filter(|_| self.sentence.ranking.is_none());
        if let Some(again) =
            subject.take_if(|at| groups.iter().any(|group| self.twin(*group) == Some(*at)))
        {
            self.echo(again);
        }
        let is_other_thing = |at: usize| match self.kind(at) {
            Some(Kind::Noun(noun)) => !noun.datasets.is_empty() && Some(at) != subject,
            Some(Kind::Quantity(quantity)) => quantity.noun.is_groupable(self.project),
            _ => false,
        };
        let described_elsewhere = thresholds.iter().any(|at| {
            self.described_by(*at).is_some_and(|(place, _)| {
                is_other_thing(place) && subject.is_none_or(|it| self.twin(it) != Some(place))
            })
        });
        let one_kind = match subject {
            Some(_) => groups.is_empty(),
            None if groups.is_empty() => {
                self.resolver.earlier.is_some() || self.has(|it| matches!(it, Kind::Shown(_)))
            }
            None => groups.len() == 1,
        };
        if !one_kind || described_elsewhere {
            return self.unsupported(Feature::Nested, first, first);
        }
        if let Some(at) = subject {
            if thresholds.iter().any(|at| self.mark_before(at + 1, Word::Combined).is_some()) {
                self.sentence.combined = None;
            }
            self.figures_of_the_picked(if self.chinese { first.min(at) } else { at }, at, None)?;
            self.make_group(at)?;
        }
        for at in thresholds {
            let span = self.span(at);
            let Kind::Condition(ConditionPhrase {
                kind: ConditionKind::Limit(quantity, mut limit),
                negated,
                ..
            }) = self.take(at)
            else {
                continue;
            };
            if negated {
                limit.bound = limit.bound.opposite().ok_or(Failure::Misplaced(span.clone()))?;
            }
            let spans = [span].into_iter().chain(self.mark_before(at + 1, Word::Combined).cloned());
            self.sentence.thresholds.push((Quantity { spans: spans.collect(), ..quantity }, limit));
        }
        Ok(())
    }

    /// "How many customers have more than 5 orders" counts the groups that remain.
    fn count_the_groups(&mut self, threshold: usize) {
        let &[at] = &self.places(|kind| matches!(kind, Kind::Quantity(_) | Kind::Group(_)))[..]
        else {
            return;
        };
        let Some(Quantity { noun, spans, counting }) = self.measured(at) else { return };
        let is_compared = self.compared(threshold).is_some_and(|it| it.noun.overlaps(&noun));
        let comes_first = self.chinese || at < threshold;
        if noun.is_groupable(self.project)
            && !matches!(counting, Counting::Apply(_) | Counting::AverageCount)
            && !is_compared
            && comes_first
            && self.sentence.ranking.is_none()
            && !self.has(|it| matches!(it, Kind::Shown(_)))
        {
            let (function, group) =
                (Function::Count, GroupPhrase::subject(Grouped::Noun(noun), spans.clone()));
            self.parts[at].kind = Kind::Group(group);
            self.sentence.across = Some(AcrossPhrase { function, doubtful: false, spans });
        }
    }

    pub(super) fn make_group(&mut self, at: usize) -> Result<(), Failure> {
        match self.groupable(at) {
            Some((last, by)) if last == at => {
                self.parts[at].kind = Kind::Group(GroupPhrase::subject(by, vec![self.span(at)]));
                Ok(())
            }
            _ => self.misplaced(at),
        }
    }
}
