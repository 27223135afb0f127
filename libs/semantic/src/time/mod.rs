//! Finds the periods in English and Chinese text. Reads no clock: the caller says what day it is.
//!
//! Both languages are read into one meaning, from the inside out:
//!
//! 1. `frames`, `relative`, `numeric` and `fiscal_periods` read what is fixed on the calendar
//!    ("2024", 上个月), and `parts` reads what lies within something larger ("March", 第三季度).
//! 2. `nesting` joins those, in either order, into a `Period`.
//! 3. `ranges` adds "since", 之前 and the like, giving an `Extent`, which resolves to a [`Window`].
//!
//! Every rule returns all of its readings. Words that read in two ways are [`PeriodError::Vague`].

mod boundary;
mod calendar;
mod cursor;
mod extent;
mod fiscal;
mod fiscal_periods;
mod frames;
mod nesting;
mod numeric;
mod parts;
mod period;
mod ranges;
mod relative;
#[cfg(test)]
mod tests;
mod window;
mod words;

use std::cmp::Reverse;

pub use calendar::Grain;
use cursor::Cursor;
pub use fiscal::{Fiscal, NamedFor};
use jiff::civil::Date;
use serde::{Deserialize, Serialize};
pub use window::Window;

use crate::text::Token;

/// Why words that speak of time give no window.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PeriodError {
    /// February 30.
    NoSuchDate,
    /// A range that ends before it starts.
    Backwards,
    /// It starts after today.
    Future,
    /// It has no complete day yet, like "this month" on the 1st.
    NotBegun,
    /// No fiscal calendar is defined.
    Fiscal,
    /// It has no definite ends ("recently") or more than one meaning.
    Vague,
    /// It is measured in hours or minutes.
    TimeOfDay,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PeriodMatch {
    /// In tokens.
    pub len: usize,
    pub window: Result<Window, PeriodError>,
    /// The same words might be a quantity: 2024, 20240305, 2015.3, 3/5, 15年.
    pub bare_number: bool,
}

/// Every period that starts at `tokens[at]`, longest first, one for each length.
pub fn periods_at(
    tokens: &[Token],
    at: usize,
    today: Date,
    fiscal: Option<Fiscal>,
) -> Vec<PeriodMatch> {
    let start = Cursor { tokens, at, today, fiscal };
    if !boundary::can_start(start) {
        return Vec::new();
    }
    let mut matches: Vec<PeriodMatch> = ranges::extents(start)
        .into_iter()
        .filter(|(_, end)| boundary::can_end(*end))
        .map(|(extent, end)| PeriodMatch {
            len: end.at - at,
            window: extent.window(today),
            bare_number: extent.might_be_quantity(),
        })
        .collect();
    matches.sort_by_key(|found| Reverse(found.len));
    matches.dedup_by(|other, kept| {
        if other.len == kept.len && other.window != kept.window {
            kept.window = Err(PeriodError::Vague);
        }
        other.len == kept.len
    });
    matches
}

/// "Fiscal year" or 财季 as something to group by, with its length in tokens.
pub fn fiscal_grain_at(
    tokens: &[Token],
    at: usize,
    fiscal: Option<Fiscal>,
) -> Option<(usize, Grain)> {
    let calendar = fiscal?;
    let (unit, end) = fiscal_periods::unit(Cursor { tokens, at, today: Date::ZERO, fiscal })?;
    let grain = if unit == calendar::Unit::Year { Grain::FiscalYear } else { Grain::FiscalQuarter };
    Some((end.at - at, grain(calendar)))
}
