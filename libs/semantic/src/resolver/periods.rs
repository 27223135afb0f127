//! Periods whose days depend on another period, or on the last question.

use std::ops::Range;

use jiff::ToSpan;
use jiff::civil::Date;

use super::Resolver;
use super::words::{Word, meanings_of};
use crate::comparison::moved_back;
use crate::language::Language;
use crate::text::tokenize;
use crate::time::{Window, periods_at};

impl Resolver<'_> {
    /// Whether the words in these spans name exactly this period. In a comparison, words with no
    /// year may take the other period's.
    pub fn reads_as(&self, spans: &[Range<usize>], window: &Window, compared: bool) -> bool {
        if let Some(asked) = &self.why
            && spans.iter().any(|span| span.contains(&asked.spans[0].start))
        {
            return asked.clocked.is_some() || *window == self.yesterday();
        }
        let [span] = spans else { return false };
        let Some(at) = self.tokens.iter().position(|token| token.span.start == span.start) else {
            return false;
        };
        let in_its_year = || self.period_in_year(span, window.start?.year());
        periods_at(&self.tokens, at, self.today, self.project.fiscal_year).iter().any(|period| {
            let fits =
                |own: &Window| own == window || self.within_the_last_period(span, *own) == *window;
            self.span_of(&(at..at + period.len)) == *span && period.window.as_ref().is_ok_and(fits)
        }) || self.period_before(span) == Some(*window)
            || compared && in_its_year() == Some(*window)
    }

    /// What "only February" keeps of the last question's period. Outside it, it stands alone.
    pub(super) fn within_the_last_period(&self, span: &Range<usize>, named: Window) -> Window {
        let Some(last) = self.earlier.and_then(|it| it.period()) else { return named };
        let named = self.in_the_year_of(&last, self.words(span), named).unwrap_or(named);
        let ends_first = |it: &Window| (it.end.is_none(), it.end, !it.unfinished);
        let both = Window {
            start: named.start.max(last.start),
            ..std::cmp::min_by_key(named, last, ends_first)
        };
        if both.start.zip(both.end).is_some_and(|(start, end)| start >= end) { named } else { both }
    }

    /// Words that name no year take the latest that puts them in `last`, else its first.
    fn in_the_year_of(&self, last: &Window, words: &str, named: Window) -> Option<Window> {
        const RELATIVE: &str =
            "last|this|past|prev|prior|current|ago|date|td|今|去|前年|本|这|上年|上一|近";
        let read_after = |months: i32| self.period_of(words, self.today + months.months());
        let edge = |it: Window| it.start.or(it.end);
        let own = edge(named)?;
        let same_day = |it: Date| (it.month(), it.day()) == (own.month(), own.day());
        let comes_round = edge(read_after(12)?)? != own && same_day(edge(read_after(4)?)?);
        if !comes_round || RELATIVE.split('|').any(|it| words.to_lowercase().contains(it)) {
            return None;
        }
        // Earlier years have all of a period that is under way. "Since" goes on to the present.
        let is_over = |it: &Window| !it.unfinished && it.start == named.start;
        let whole = (0..12).filter_map(read_after).find(is_over);
        let back = |years: i16| {
            let moved = |day: Option<Date>| day.map(|it| it - years.years());
            match whole {
                _ if years == 0 => named,
                Some(it) => Window { start: moved(it.start), end: moved(it.end), ..it },
                None => Window { start: moved(named.start), ..named },
            }
        };
        let begins_in_time = |it: &Window| match it.start {
            Some(start) => last.end.is_none_or(|end| start < end),
            None => last.end.is_none_or(|end| it.end <= Some(end)),
        };
        let most = (own.year() - last.start.or(last.end)?.year()).max(0) + 1;
        let reaches = |it: &Window| match (it.start, whole.and_then(|it| it.end)) {
            (Some(start), None) => last.start <= Some(start),
            _ => last.start < it.end,
        };
        let inside = (0..=most).map(back).find(begins_in_time).filter(reaches);
        Some(inside.unwrap_or_else(|| back(most - 1)))
    }

    /// The period that the whole text names.
    pub(super) fn period_of(&self, text: &str, today: Date) -> Option<Window> {
        let tokens = tokenize(text);
        let longest = periods_at(&tokens, 0, today, self.project.fiscal_year).into_iter().next()?;
        longest.window.ok().filter(|_| longest.len == tokens.len())
    }

    /// The period in that year, if the words name none of their own.
    pub(super) fn period_in_year(&self, span: &Range<usize>, year: i16) -> Option<Window> {
        let words = self.words(span);
        let text = match Language::of(words) {
            Language::Chinese => format!("{year}年{words}"),
            Language::English => format!("{words} {year}"),
        };
        self.period_of(&text, self.today).filter(|_| !self.names_its_year(span))
    }

    /// A period with no year comes round again, where "2023" stays and "last month" moves on.
    pub(super) fn names_its_year(&self, span: &Range<usize>) -> bool {
        let year = self.today.year();
        let [now, next] = [Date::new(year, 12, 31), Date::new(year + 1, 12, 31)]
            .map(|today| self.period_of(self.words(span), today.ok()?)?.start);
        let mentions = ["year", "年", "last", "this", "上", "本", "这"];
        now == next || mentions.iter().any(|word| self.words(span).to_lowercase().contains(word))
    }

    /// In a follow-up, "the month before" counts from the last question's period.
    pub(super) fn period_before(&self, span: &Range<usize>) -> Option<Window> {
        let own = self.earlier?.period()?;
        let unit =
            meanings_of(self.words(span).trim_start_matches("the ")).iter().find_map(|word| {
                match word {
                    Word::Earlier(unit) if self.names_a_period(span) => *unit,
                    _ => None,
                }
            })?;
        let words = self.words(span).to_lowercase();
        let is_whole = own.unfinished
            && own.start.is_some_and(|start| unit.start_of(start) == start)
            && !words.contains("same")
            && !words.contains('同');
        let earlier = moved_back(&own, unit, 1);
        Some(Window { end: if is_whole { own.start } else { earlier.end }, ..earlier })
    }

    /// Whether they are like "the year before", and not like "year on year".
    pub(super) fn names_a_period(&self, span: &Range<usize>) -> bool {
        let words = self.words(span).to_lowercase();
        words.len() > 3 && !["over", " on ", "-on-", "比"].iter().any(|it| words.contains(it))
    }
}
