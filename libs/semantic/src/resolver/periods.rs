//! Periods whose days depend on another period, or on the last question.

use std::ops::Range;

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
            self.span_of(&(at..at + period.len)) == *span && period.window == Ok(*window)
        }) || self.period_before(span) == Some(*window)
            || compared && in_its_year() == Some(*window)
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
