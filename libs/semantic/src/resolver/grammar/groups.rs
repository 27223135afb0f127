//! Breakdowns: "by country and month", "for each store", "monthly", 按品类, 每个月.

use super::{Counting, Failure, GroupPhrase, Grouped, Kind, Mention, Noun, Parser, Quantity};
use crate::project::{FieldRole, Function};
use crate::resolver::Feature;
use crate::resolver::words::Word;
use crate::time::Grain;

impl Parser<'_> {
    pub(super) fn groups(&mut self) -> Result<(), Failure> {
        self.each(|parser, at| match parser.word(at) {
            Some(Word::Every(grain)) => {
                parser.group(at, at, Grouped::Time(grain), Word::Each);
                Ok(())
            }
            Some(marker @ (Word::By | Word::Each | Word::Per)) => parser.marked_groups(at, marker),
            Some(Word::EachAfter) => {
                let first = at.saturating_sub(1);
                let Some((_, by)) = parser.groupable(first) else { return parser.misplaced(at) };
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
            self.sentence.versus = Some(self.span(marker_at));
            self.parts[marker_at].kind = Kind::Word(Word::Link);
            return Ok(());
        }
        // "For each French customer" keeps its condition. "By French customers" is only that.
        if marker != Word::By {
            at = self.skip_modifiers(at);
        }
        let ranks_by = marker == Word::By
            && self.is_ranked()
            && self
                .noun(at)
                .is_some_and(|noun| !noun.metrics.is_empty() && noun.plural != Some(false));
        let Some((last, by)) = self.groupable(at).filter(|_| !ranks_by) else { return Ok(()) };
        let averages =
            (0..marker_at).any(|at| self.is(at, &[Word::Average]) || self.average(at).is_some());
        if marker == Word::Per && self.averages_rows_of(&by) {
            self.parts[marker_at].kind = Kind::Word(Word::In);
            return Ok(());
        }
        if marker == Word::Per && self.may_ask_for_average(&by, averages) {
            return self.unsupported(Feature::Nested, marker_at, last);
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
                && !self.chinese;
            match self.groupable(next) {
                Some((last, by)) if next > at + 1 && !is_measured && !new_clause => {
                    self.group(next, last, by, marker);
                    at = next;
                }
                _ => return Ok(()),
            }
        }
    }

    fn average(&self, at: usize) -> Option<&Quantity> {
        let Kind::Quantity(quantity) = self.kind(at)? else { return None };
        (quantity.counting == Counting::Apply(Function::Average)).then_some(quantity)
    }

    /// "The average weight per parcel" is simply the average weight.
    fn averages_rows_of(&self, by: &Grouped) -> bool {
        let Grouped::Noun(noun) = by else { return false };
        let averaged = (0..self.parts.len()).filter_map(|at| self.average(at));
        averaged
            .flat_map(|it| &it.noun.fields)
            .any(|id| noun.datasets.contains(&self.project[id].dataset))
    }

    /// "Units per order" and "average cost per month" more often mean one number than a table.
    fn may_ask_for_average(&self, by: &Grouped, averages: bool) -> bool {
        match by {
            Grouped::Time(_) => averages,
            Grouped::Noun(noun) => {
                noun.fields.is_empty()
                    && noun.datasets.iter().all(|id| self.project[id].label.is_none())
            }
        }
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
            return noun.is_groupable(project).then_some((at, Grouped::Noun(noun)));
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
        Some((at + usize::from(grain.is_some()), Grouped::Time(grain.unwrap_or(Grain::Day))))
    }

    fn group(&mut self, first: usize, last: usize, by: Grouped, marker: Word) {
        let spans = vec![self.span_from(first, last)];
        self.reduce(first, last, Kind::Group(GroupPhrase { by, marker: Some(marker), spans }));
    }
}
