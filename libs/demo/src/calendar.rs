//! Days counted from today, and the dates that they stand for.

use std::ops::{Add, RangeInclusive, Sub};

use jiff::ToSpan;
use jiff::civil::Date;

use crate::DemoError;

/// The years that `today` may fall in.
pub const YEARS: RangeInclusive<i16> = 1900..=9998;

/// A day, counted from today. The past is negative.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Day(pub i32);

impl Day {
    pub const TODAY: Self = Self(0);
    pub const YESTERDAY: Self = Self(-1);
    /// The first day of sales: over 26 months ago, so that a full year has a year before it.
    pub const OPENING: Self = Self(-799);
    /// Nothing is dated earlier. Sign-ups and purchasing start before sales do.
    pub const FOUNDING: Self = Self(-900);

    /// Every day from the opening to today.
    pub fn trading_days() -> impl Iterator<Item = Self> {
        (Self::OPENING.0..=Self::TODAY.0).map(Self)
    }

    /// This day, unless it is still to come.
    pub fn reached(self) -> Option<Self> {
        (self <= Self::TODAY).then_some(self)
    }
}

impl Add<i32> for Day {
    type Output = Self;

    fn add(self, days: i32) -> Self {
        Self(self.0 + days)
    }
}

impl Sub<i32> for Day {
    type Output = Self;

    fn sub(self, days: i32) -> Self {
        Self(self.0 - days)
    }
}

/// The dates from [`Day::FOUNDING`] to [`Day::TODAY`], each formatted once.
pub struct Calendar {
    dates: Vec<(Date, String)>,
}

impl Calendar {
    pub fn ending(today: Date) -> Result<Self, DemoError> {
        if !YEARS.contains(&today.year()) {
            return Err(DemoError::TodayOutOfRange(today));
        }
        let dates = (Day::FOUNDING.0..=Day::TODAY.0).map(|offset| today + offset.days());
        Ok(Self { dates: dates.map(|date| (date, date.to_string())).collect() })
    }

    pub fn date(&self, day: Day) -> Date {
        self.entry(day).0
    }

    pub fn iso_text(&self, day: Day) -> &str {
        &self.entry(day).1
    }

    fn entry(&self, day: Day) -> &(Date, String) {
        &self.dates[(day.0 - Day::FOUNDING.0) as usize]
    }
}
