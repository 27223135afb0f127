//! Breakdowns: "by country and month", "for each store", "monthly", 按品类, 每个月.

use super::{AcrossPhrase, Counting, Failure, GroupPhrase, Grouped, Kind, Mention, Noun, Parser};
use crate::project::{FieldRole, Function};
use crate::resolver::words::{Word, meanings_of};
use crate::time::Grain;

impl Parser<'_> {
    pub(super) fn groups(&mut self) -> Result<(), Failure> {
        self.each(|parser, at| match parser.word(at) {
            Some(Word::Every(grain)) => {
                parser.group(at, at, Grouped::Time(grain), Word::Per);
                Ok(())
            }
            Some(marker @ (Word::By | Word::Each | Word::Per)) => parser.marked_groups(at, marker),
            Some(Word::EachAfter) => {
                let first = at.saturating_sub(1).max(1);
                let Some((_, by)) = parser.groupable(first) else { return parser.misplaced(at) };
                let first = first - usize::from(parser.is(first - 1, &[Word::In]));
                parser.group(first, at, by, Word::By);
                Ok(())
            }
            // 月销售额 and 周趋势 name their grain with no marker.
            Some(Word::Grain(grain)) if parser.chinese && parser.starts_compound(at) => {
                parser.group(at, at, Grouped::Time(grain), Word::Each);
                Ok(())
            }
            _ => Ok(()),
        })
    }

    fn starts_compound(&self, at: usize) -> bool {
        let asked_for =
            matches!(self.word(at.saturating_sub(1)), Some(Word::Which { .. } | Word::Top { .. }))
                || self.number(at.saturating_sub(1)).is_some();
        !asked_for
            && !self.is_ranked()
            && (self.measured(at + 1).is_some() || self.is(at + 1, &[Word::Trend]))
    }

    fn marked_groups(&mut self, marker_at: usize, marker: Word) -> Result<(), Failure> {
        let mut at = self.skip(marker_at + 1, &[Word::Of, Word::Each]);
        if marker != Word::By
            && self.condition(at).is_some()
            && self.noun(self.skip_modifiers(at)).is_none()
        {
            let is_a_list = self.condition(at).is_some_and(|it| it.listed_with.is_some());
            match is_a_list {
                true => self.sentence.versus = Some(self.span(marker_at)),
                false => self.sentence.echoes.push(self.span(marker_at)),
            }
            self.parts[marker_at].kind = Kind::Word(Word::Of);
            self.sentence.wants_rows = !is_a_list;
            return Ok(());
        }
        // "For each French customer" keeps its condition. "By French customers" is only that.
        if marker != Word::By {
            at = self.skip_modifiers(at);
        }
        let ranks_by = marker == Word::By
            && self.is_ranked()
            && self.noun(at).is_some_and(|noun| {
                !noun.metrics.is_empty() && noun.plural != Some(false)
                    || noun.is_measure_field(self.project) && noun.datasets.is_empty()
                    || self.ranks_by_its_rows(at)
            });
        let Some((last, by)) = self.groupable(at).filter(|_| !ranks_by) else { return Ok(()) };
        // "Sold by stores in Spain" says who sold, where "sold by store" splits.
        let is_agent = marker == Word::By
            && self.is(marker_at - 1, &[Word::Link])
            && matches!(&by, Grouped::Noun(noun) if noun.plural == Some(true) && !noun.datasets.is_empty())
            && (self
                .condition(
                    self.skip(last + 1, &[Word::In, Word::From, Word::With, Word::Link, Word::Be]),
                )
                .is_some()
                || matches!(
                    self.kind(self.skip(last + 1, &[Word::In])),
                    Some(Kind::Group(_) | Kind::Word(Word::Each))
                ));
        if is_agent {
            self.parts[marker_at].kind = Kind::Word(Word::From);
            return Ok(());
        }
        // "Store by store" names them twice, and counts nothing.
        let before = marker_at - 1;
        if marker == Word::By
            && self.noun(before).is_some_and(|it| it.plural == Some(false))
            && self
                .resolver
                .words(&self.span(before))
                .eq_ignore_ascii_case(self.resolver.words(&self.span(last)))
        {
            self.echo(before);
        }
        let after_average = self.is(marker_at - 1, &[Word::Average]);
        if (marker == Word::Per || after_average) && self.averages_rows_of(&by) {
            self.parts[marker_at].kind =
                Kind::Word(if after_average { Word::Link } else { Word::In });
            self.sentence.echoes.push(self.span(marker_at));
            return Ok(());
        }
        if marker == Word::Per && self.may_ask_for_average(&by) {
            let spans = vec![self.span(marker_at)];
            self.sentence.across =
                Some(AcrossPhrase { function: Function::Average, doubtful: true, spans });
        }
        let adjacent = (marker_at + 1..at).all(|at| self.word(at).is_some());
        if adjacent {
            self.group(marker_at, last, by, marker);
            at = marker_at;
        } else {
            let marker_span = self.span(marker_at);
            self.parts[marker_at].kind = Kind::Word(Word::Link);
            self.group(at, last, by, marker);
            if let Kind::Group(group) = &mut self.parts[at].kind {
                group.spans.push(marker_span);
            }
        }
        loop {
            let next = self.skip(at + 1, &[Word::And, Word::Comma]);
            let is_measured = self
                .noun(next)
                .is_some_and(|noun| !noun.metrics.is_empty() && noun.plural != Some(false));
            // "For each store, customers with…" starts a new clause, where "and" would go on.
            let new_clause = self.is(next - 1, &[Word::Comma])
                && (marker != Word::By || marker_at == 1)
                && !self.is(next + 1, &[Word::And, Word::Comma])
                && !self.chinese
                || self.is_afterthought(next) != self.is_afterthought(at)
                || self.noun(next).is_some()
                    && self.dates_the_question(next)
                    && !matches!(self.word(next + 1), Some(Word::Grain(_)))
                || self.is(next + 1, &[Word::Of]) && self.noun(next + 2).is_some();
            match self.groupable(next) {
                Some((last, by)) if next > at + 1 && !is_measured && !new_clause => {
                    self.group(next, last, by, marker);
                    at = next;
                }
                _ => return Ok(()),
            }
        }
    }

    /// "The average weight per parcel" is simply the average weight.
    fn averages_rows_of(&self, by: &Grouped) -> bool {
        let Grouped::Noun(noun) = by else { return false };
        let is_averaged = |at: &usize| match self.kind(*at) {
            Some(Kind::Quantity(it)) => it.counting == Counting::Apply(Function::Average),
            _ => self.noun(*at).is_some() && !self.words(|word| word == Word::Average).is_empty(),
        };
        let averaged = (0..self.parts.len()).filter(is_averaged).filter_map(|at| self.noun_in(at));
        averaged
            .flat_map(|it| it.fields_in(&[FieldRole::Measure], self.project))
            .any(|id| noun.datasets.contains(&self.project[&id].dataset))
    }

    /// "Units per order" more often means one number than a table.
    fn may_ask_for_average(&self, by: &Grouped) -> bool {
        let says_average = self.has(|kind| match kind {
            Kind::Quantity(it) => {
                matches!(it.counting, Counting::Apply(Function::Average) | Counting::AverageCount)
            }
            kind => matches!(kind, Kind::Word(Word::Average)),
        });
        let are_unnamed = |noun: &Noun| {
            noun.fields.is_empty() && noun.datasets.iter().all(|id| !self.project.has_names(id))
        };
        !says_average && matches!(by, Grouped::Noun(noun) if are_unnamed(noun))
    }

    /// What the parts from `at` on group by, with the last of them.
    pub(super) fn groupable(&mut self, at: usize) -> Option<(usize, Grouped)> {
        if let Some(Word::Grain(grain)) = self.word(at) {
            return Some((at, Grouped::Time(grain)));
        }
        let noun = self.noun(at)?.clone();
        let grain =
            if let Some(Word::Grain(grain)) = self.word(at + 1) { Some(grain) } else { None };
        let project = self.project;
        let mut times = noun.fields_in(&[FieldRole::Time], project);
        if grain.is_some() {
            // "By order month" is the month of the order's own time.
            times.extend(noun.datasets.iter().filter_map(|id| project[id].time.clone()));
        }
        if times.is_empty()
            || grain.is_none() && !noun.is_time(project)
            || self.sentence.time_field.is_some()
        {
            // A size or an age can be added up, and yet things are counted for each.
            let is_a_level = noun.metrics.is_empty()
                && !self.is_ranked()
                && (self.is(at - 1, &[Word::Each, Word::By])
                    && noun.plural != Some(true)
                    && self.noun_in(at + 1).is_none()
                    && self.counts_things()
                    || self.is_compared_by_count(at));
            return (noun.is_groupable(project) || is_a_level).then_some((at, Grouped::Noun(noun)));
        }
        let other_grain = (0..self.parts.len()).any(|at| {
            matches!(self.word(at), Some(Word::Grain(_) | Word::Every(_)))
                || matches!(
                    self.kind(at),
                    Some(Kind::Group(GroupPhrase { by: Grouped::Time(_), .. }))
                )
        });
        if grain.is_none() && other_grain {
            return None;
        }
        let noun = Noun { fields: times, ..Noun::default() };
        self.sentence.time_field = Some(Mention { noun, span: self.span(at), doubtful: false });
        // A date that is itself called "month" is not split by day.
        let own = meanings_of(self.resolver.words(&self.span(at)))
            .iter()
            .find_map(|word| if let Word::Grain(grain) = word { Some(*grain) } else { None });
        let by = Grouped::Time(grain.or(own).unwrap_or(Grain::Day));
        Some((at + usize::from(grain.is_some()), by))
    }

    fn counts_things(&self) -> bool {
        self.has(|kind| matches!(kind, Kind::Quantity(it) if !it.noun.datasets.is_empty()))
            && self.sentence.order.is_none()
    }

    /// "Prices that have at least 2 products".
    pub(super) fn is_compared_by_count(&self, at: usize) -> bool {
        let next = self.skip(at + 1, &[Word::Link, Word::With, Word::Which { several: false }]);
        let counts = |it: &super::ConditionPhrase| matches!(&it.kind, super::ConditionKind::Limit(it, _) if !it.noun.datasets.is_empty());
        next > at + 1
            && self
                .noun(at)
                .is_some_and(|it| it.metrics.is_empty() && it.is_measure_field(self.project))
            && self.condition(next).is_some_and(counts)
    }

    fn group(&mut self, first: usize, last: usize, by: Grouped, marker: Word) {
        let spans = vec![self.span_from(first, last)];
        let averaged = self.is(first - 1, &[Word::Average]);
        self.reduce(
            first,
            last,
            Kind::Group(GroupPhrase { by, marker: Some(marker), averaged, spans }),
        );
    }
}
