//! Calendar units and the arithmetic on them.

use jiff::civil::Date;
use serde::{Deserialize, Serialize};

use super::Fiscal;

/// The size of the steps in a series over time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grain {
    Day,
    Week,
    Month,
    Quarter,
    Year,
    FiscalQuarter(Fiscal),
    FiscalYear(Fiscal),
}

impl Grain {
    /// The first day of the unit that holds `day`. Weeks start on Monday.
    pub fn start_of(self, day: Date) -> Date {
        let fiscal = self.fiscal().map(|it| Some(it.around(self.unit(), day, 0)?.start));
        fiscal.unwrap_or_else(|| self.unit().start_of(day)).unwrap_or(Date::MIN)
    }

    pub fn fiscal(self) -> Option<Fiscal> {
        match self {
            Self::FiscalQuarter(fiscal) | Self::FiscalYear(fiscal) => Some(fiscal),
            _ => None,
        }
    }

    /// The calendar grain that is just as long.
    pub fn length(self) -> Self {
        match self {
            Self::FiscalQuarter(_) => Self::Quarter,
            Self::FiscalYear(_) => Self::Year,
            calendar => calendar,
        }
    }

    /// The first day of the following unit, or the last day of the calendar if there is none.
    pub fn next(self, day: Date) -> Date {
        self.unit().add(self.start_of(day), 1).unwrap_or(Date::MAX)
    }

    pub fn label(self, day: Date) -> String {
        match self {
            Self::Day | Self::Week => self.start_of(day).to_string(),
            Self::Month => format!("{:04}-{:02}", day.year(), day.month()),
            Self::Quarter => format!("{:04}-Q{}", day.year(), quarter_of(day)),
            Self::Year => format!("{:04}", day.year()),
            Self::FiscalQuarter(fiscal) | Self::FiscalYear(fiscal) => {
                format!("FY{}", self.length().label(fiscal.ahead(day).unwrap_or(day)))
            }
        }
    }

    fn unit(self) -> Unit {
        match self {
            Self::Day => Unit::Day,
            Self::Week => Unit::Week,
            Self::Month => Unit::Month,
            Self::Quarter | Self::FiscalQuarter(_) => Unit::Quarter,
            Self::Year | Self::FiscalYear(_) => Unit::Year,
        }
    }
}

pub(super) fn quarter_of(day: Date) -> i8 {
    (day.month() + 2) / 3
}

/// The grains, and the units that people name but do not group by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Unit {
    Day,
    Week,
    Month,
    Quarter,
    Half,
    Year,
    Decade,
}

impl Unit {
    fn months(self) -> Option<i32> {
        match self {
            Self::Day | Self::Week => None,
            Self::Month => Some(1),
            Self::Quarter => Some(3),
            Self::Half => Some(6),
            Self::Year => Some(12),
            Self::Decade => Some(120),
        }
    }

    fn start_of(self, day: Date) -> Option<Date> {
        match self.months() {
            Some(months) => {
                let elapsed = i32::from(day.year()) * 12 + i32::from(day.month()) - 1;
                Self::Month.add(day.first_of_month(), -elapsed.rem_euclid(months))
            }
            None if self == Self::Week => Self::Day.add(day, 1 - weekday_of(day)),
            None => Some(day),
        }
    }

    /// `None` beyond the ends of the calendar.
    pub fn add(self, day: Date, count: i32) -> Option<Date> {
        let count = i64::from(count);
        let distance = match self.months() {
            Some(months) => jiff::Span::new().try_months(count * i64::from(months)),
            None => jiff::Span::new().try_days(if self == Self::Week { count * 7 } else { count }),
        };
        day.checked_add(distance.ok()?).ok()
    }

    /// `count` units in a row from `start`.
    pub fn run(self, start: Date, count: i32) -> Option<Span> {
        Some(Span { start, end: self.add(start, count)? })
    }

    /// The whole unit that lies `offset` units after the one that holds `day`.
    pub fn around(self, day: Date, offset: i32) -> Option<Span> {
        self.run(self.add(self.start_of(day)?, offset)?, 1)
    }
}

/// Monday is 1.
pub(super) fn weekday_of(day: Date) -> i32 {
    day.weekday().to_monday_one_offset().into()
}

/// One or more days in a row. The end is exclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Span {
    pub start: Date,
    pub end: Date,
}

impl Span {
    pub fn contains(self, day: Date) -> bool {
        self.start <= day && day < self.end
    }

    pub fn last_day(self) -> Date {
        self.end.yesterday().unwrap_or(self.start)
    }

    pub fn is_only(self, day: Date) -> bool {
        self.start == day && self.last_day() == day
    }
}
