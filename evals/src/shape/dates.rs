//! The periods that a query's tests of dates come to.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

use askgraph_semantic::time::{Grain, Window};
use jiff::civil::Date;
use sqlparser::ast::Expr;

use super::parse::{arguments, literal};
use super::{Columns, Operator, listed};

#[derive(Clone, Debug, Default)]
pub struct Bounds {
    pub starts: BTreeSet<Date>,
    /// Exclusive.
    pub ends: BTreeSet<Date>,
    /// The dates that are tested.
    pub columns: Columns,
    /// The SQL of bounds such as `date('now', '-7 days')`, which only the source can work out.
    pub computed: Vec<(Operator, String)>,
    /// A test is no range of days, as one of the month's number is.
    pub is_opaque: bool,
}

/// Of `2024`, `2024-03` or `2024-03-05`, which a time of day may follow.
pub fn days_of(text: &str) -> Option<Range<Date>> {
    let text = text.trim_end_matches(['%', '-']);
    let (start, grain) = match text.len() {
        4 => (format!("{text}-01-01"), Grain::Year),
        7 => (format!("{text}-01"), Grain::Month),
        _ => (text.get(..10)?.to_owned(), Grain::Day),
    };
    let start: Date = start.parse().ok().filter(|it: &Date| (1..9999).contains(&it.year()))?;
    Some(start..grain.next(start))
}

pub fn grain_of(expr: &Expr) -> Option<Grain> {
    let Expr::Function(call) = expr else { return None };
    let mut hints = arguments(call).into_iter().filter_map(literal);
    hints.find_map(|hint| match hint.to_lowercase().as_str() {
        "%y" | "yyyy" | "year" => Some(Grain::Year),
        "%y-%m" | "yyyy-mm" | "month" => Some(Grain::Month),
        "%y-%m-%d" | "yyyy-mm-dd" | "day" => Some(Grain::Day),
        _ => None,
    })
}

impl Bounds {
    pub fn of(windows: impl Iterator<Item = Window> + Clone) -> Self {
        let starts = windows.clone().filter_map(|it| it.start).collect();
        Self { starts, ends: windows.filter_map(|it| it.end).collect(), ..Self::default() }
    }

    pub fn note(&mut self, columns: Columns, operator: Operator, value: Option<&str>) {
        self.columns.extend(columns);
        let Some(Range { start, end }) = value.and_then(days_of) else {
            self.is_opaque = true;
            return;
        };
        let (start, end) = match operator {
            Operator::Is | Operator::Like => (Some(start), Some(end)),
            Operator::AtLeast => (Some(start), None),
            Operator::Above => (Some(end), None),
            Operator::Below => (None, Some(start)),
            Operator::AtMost => (None, Some(end)),
            _ => return self.is_opaque = true,
        };
        self.starts.extend(start);
        self.ends.extend(end);
    }

    pub fn is_known(&self) -> bool {
        !self.is_opaque && self.computed.is_empty()
    }

    /// A period with no end is taken to be the same as one that ends with yesterday or later.
    pub fn differs_from(&self, other: &Self, today: Date) -> bool {
        let is_open = self.ends.len() != other.ends.len();
        let ends = |it: &Self| -> Vec<_> {
            it.ends.iter().copied().filter(|end| !is_open || *end < today).collect()
        };
        self.is_known() && (self.starts != other.starts || ends(self) != ends(other))
    }

    /// Where each start has its end, or there is only one period.
    pub fn windows(&self) -> Option<Vec<Window>> {
        let count = self.starts.len().max(self.ends.len());
        let (mut starts, mut ends) = (self.starts.iter().copied(), self.ends.iter().copied());
        let next = |_| Window { start: starts.next(), end: ends.next(), unfinished: false };
        let all: Vec<_> = (0..count).map(next).collect();
        let is_sound = all.iter().all(|it| it.start.zip(it.end).map_or(count == 1, |(a, b)| a < b));
        is_sound.then_some(all)
    }
}

impl fmt::Display for Bounds {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&match self.windows() {
            Some(all) if all.is_empty() => "over all time".into(),
            Some(all) => listed(all.iter().map(|it| it.describe(false))),
            None => format!("from {} and before {}", listed(&self.starts), listed(&self.ends)),
        })
    }
}
