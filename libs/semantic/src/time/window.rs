//! The days that a period comes to, and how to say them back.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::calendar::{Grain, Span, quarter_of};
use crate::proposal::{Bound, Comparison};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Window {
    pub start: Option<Date>,
    /// Exclusive.
    pub end: Option<Date>,
    /// It was cut short because it contains today.
    pub unfinished: bool,
}

impl Window {
    /// The same days as a bound on a year's number, if they are whole years.
    pub(crate) fn as_years(&self) -> Option<Bound> {
        let year = |day: Date| (Grain::Year.start_of(day) == day).then(|| f64::from(day.year()));
        Some(match (self.start, self.end) {
            (Some(start), Some(end)) => {
                let last = if self.unfinished { f64::from(end.year()) } else { year(end)? - 1.0 };
                match year(start)? {
                    first if first == last => Bound::Compare(Comparison::Equal, first),
                    first => Bound::Between(first, last),
                }
            }
            (Some(start), None) => Bound::Compare(Comparison::AtLeast, year(start)?),
            (None, end) => Bound::Compare(Comparison::Below, year(end?)?),
        })
    }

    /// A phrase that fits into a sentence. It shows real dates, so that a misreading can be seen.
    pub fn describe(&self, chinese: bool) -> String {
        match (self.start, self.end, chinese) {
            (Some(start), Some(end), _) => describe_span(Span { start, end }, chinese),
            (Some(start), None, false) => format!("from {start} onwards"),
            (Some(start), None, true) => format!("{start}起"),
            (None, Some(end), false) => format!("before {end}"),
            (None, Some(end), true) => format!("{end}之前"),
            (None, None, false) => "over all time".into(),
            (None, None, true) => "全部时间".into(),
        }
    }
}

fn describe_span(span: Span, chinese: bool) -> String {
    let Span { start, end } = span;
    let whole = [Grain::Day, Grain::Month, Grain::Quarter, Grain::Year]
        .into_iter()
        .find(|grain| grain.start_of(start) == start && grain.next(start) == end);
    let year = start.year();
    match (whole, chinese) {
        (Some(Grain::Day), false) => format!("on {start}"),
        (Some(Grain::Day), true) => start.to_string(),
        (Some(Grain::Month), false) => format!("in {} {year}", start.strftime("%B")),
        (Some(Grain::Month), true) => format!("{year}年{}月", start.month()),
        (Some(Grain::Quarter), false) => format!("in Q{} {year}", quarter_of(start)),
        (Some(Grain::Quarter), true) => format!("{year}年第{}季度", quarter_of(start)),
        (Some(Grain::Year), false) => format!("in {year}"),
        (Some(Grain::Year), true) => format!("{year}年"),
        (_, false) => format!("from {start} to {}", span.last_day()),
        (_, true) => format!("{start}至{}", span.last_day()),
    }
}
