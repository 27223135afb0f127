//! Reads a request's period and comparison, with the grammar that reads a question's.

use std::ops::Range;

use askgraph_semantic::comparison::moved_back;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::proposal::Baseline;
use askgraph_semantic::resolver::like_with_like;
use askgraph_semantic::say;
use askgraph_semantic::text::{cut, tokenize};
use askgraph_semantic::time::{Grain, PeriodError, Window, periods_at};

use super::{Binder, Bound};

impl Binder<'_> {
    pub(super) fn grain(&self, name: &str) -> Option<Grain> {
        match name.trim().to_lowercase().as_str() {
            "fiscal_quarter" => self.project.fiscal_year.map(Grain::FiscalQuarter),
            "fiscal_year" => self.project.fiscal_year.map(Grain::FiscalYear),
            other => askgraph_prompts::ledger::grain(other),
        }
    }

    pub(super) fn period(&self, words: &str, span: Range<usize>) -> Bound<Window> {
        let unread = || {
            let words = cut(words, 80);
            let message = say!(
                self.language,
                "“{words}” is not one period. Write one such as “last month”, “2024-Q1” or “2024-03-01 to 2024-03-15”.",
                "“{words}”不是一个时段。请写成“上月”“2024-Q1”或“2024-03-01到2024-03-15”这样。"
            );
            Issue::new(Gate::Time, words, message)
        };
        self.window(words)
            .ok_or_else(unread)?
            .map_err(|error| self.resolver.bad_period(&error, span))
    }

    pub(super) fn baseline(&self, words: &str, span: Range<usize>) -> Bound<Baseline> {
        let own = self.request.period.as_deref().and_then(|own| self.window(own)?.ok());
        let unit = words.trim().strip_prefix("previous_").map(|unit| self.grain(unit));
        let has_grain = self.request.groups.iter().any(|name| self.grain(name).is_some());
        let baseline = match (unit, own) {
            (Some(unit), _) => {
                // Without a time group, a period longer than the unit would be compared with itself.
                let lies_before = |unit: &Grain| {
                    has_grain || own.is_none_or(|own| moved_back(&own, *unit, 1).end <= own.start)
                };
                unit.filter(lies_before).map(|unit| Baseline::Back(unit, 1))
            }
            (None, own) => {
                let earlier = self.period(words, span)?;
                own.and_then(|own| like_with_like(&own, &earlier))
            }
        };
        baseline.ok_or_else(|| {
            let words = cut(words, 80);
            let message = say!(
                self.language,
                "The period cannot be compared with “{words}”. Give a `period`, and an earlier one of equal length that does not overlap it, or `previous_` with day, week, month, quarter or year.",
                "无法与“{words}”比较。请给出`period`，以及一个等长且不重叠的更早时段，或`previous_`加day、week、month、quarter、year。"
            );
            Issue::new(Gate::Time, words, message)
        })
    }

    /// `None` unless all the words are one period.
    fn window(&self, words: &str) -> Option<Result<Window, PeriodError>> {
        let tokens = Some(tokenize(words)).filter(|tokens| !tokens.is_empty())?;
        let periods = periods_at(&tokens, 0, self.today, self.project.fiscal_year);
        Some(periods.into_iter().find(|period| period.len == tokens.len())?.window)
    }
}
