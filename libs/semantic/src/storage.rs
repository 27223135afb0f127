//! How a source stores a time field, and the day that a stored value falls on.

use jiff::civil::{Date, DateTime};
use jiff::tz::{Offset, TimeZone};
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};

use crate::table::Value;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TimeStorage {
    /// `2024-03-05`, with or without a time of day, in the project's own time zone.
    #[default]
    Text,
    /// `20240305`, as a number or as text.
    Digits,
    /// A point in time, whose day depends on the project's time zone.
    Instant(Instant, Offsets),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Instant {
    /// `2024-03-05T09:30:00Z` or `…+08:00`.
    ZonedText,
    Seconds,
    Milliseconds,
}

/// A time zone's distance from UTC, in seconds.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Offsets {
    pub first: i32,
    /// From each of these Unix times on, the offset beside it holds.
    pub changes: Vec<(i64, i32)>,
}

impl TimeStorage {
    /// The storage that a value looks like. An instant still needs its [`Offsets`].
    pub fn of(value: &Value) -> Option<Self> {
        let instants = [Instant::ZonedText, Instant::Seconds, Instant::Milliseconds];
        let instant = instants.into_iter().find(|instant| instant.read(value).is_some());
        let digits = Self::Digits.day_of(value).map(|_| Self::Digits);
        digits.or(instant.map(|instant| Self::Instant(instant, Offsets::default())))
    }

    pub fn day_of(&self, value: &Value) -> Option<Date> {
        let text = value.to_string();
        match self {
            Self::Text => text.get(..10)?.parse().ok(),
            Self::Digits => Date::strptime("%Y%m%d", &text).ok().filter(|_| text.len() == 8),
            Self::Instant(..) => Some(self.moment_of(value)?.date()),
        }
    }

    /// `None` where the value has no time of day.
    pub fn moment_of(&self, value: &Value) -> Option<DateTime> {
        match self {
            Self::Text => Some(value.to_string()).filter(|text| text.len() > 10)?.parse().ok(),
            Self::Digits => None,
            Self::Instant(instant, offsets) => {
                let time = instant.read(value)?;
                let offset = Offset::from_seconds(offsets.at(time.as_second())).ok()?;
                Some(offset.to_datetime(time))
            }
        }
    }
}

impl Instant {
    /// The numbers that are taken for Unix times: from 1973 to 2286.
    pub fn plausible(self) -> std::ops::Range<i64> {
        let per_second = if self == Self::Milliseconds { 1_000 } else { 1 };
        100_000_000 * per_second..10_000_000_000 * per_second
    }

    pub fn read(self, value: &Value) -> Option<Timestamp> {
        let number =
            || value.number().map(|it| it as i64).filter(|it| self.plausible().contains(it));
        match self {
            Self::ZonedText => value.to_string().parse().ok(),
            Self::Seconds => Timestamp::from_second(number()?).ok(),
            Self::Milliseconds => Timestamp::from_millisecond(number()?).ok(),
        }
    }
}

impl Offsets {
    /// The zone's offsets from a little before `first` to a little after `last`.
    pub fn between(zone: &TimeZone, first: Timestamp, last: Timestamp) -> Self {
        // Text with different offsets does not sort quite by time.
        let margin = SignedDuration::from_hours(48);
        let first = first.checked_sub(margin).unwrap_or(first);
        let last = last.checked_add(margin).unwrap_or(last);
        let changes = (zone.following(first))
            .take_while(|change| change.timestamp() <= last)
            .map(|change| (change.timestamp().as_second(), change.offset().seconds()));
        Self { first: zone.to_offset(first).seconds(), changes: changes.take(1_000).collect() }
    }

    fn at(&self, second: i64) -> i32 {
        let change = self.changes.iter().rfind(|(from, _)| *from <= second);
        change.map_or(self.first, |(_, offset)| *offset)
    }
}
