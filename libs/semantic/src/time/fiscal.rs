//! A project's fiscal calendar: twelve calendar months from the first of any one of them.

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::calendar::{Span, Unit};
use super::{Grain, Window};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fiscal {
    /// From 1 to 12.
    pub first_month: i8,
    pub named_for: NamedFor,
}

/// The calendar year that gives a fiscal year its number.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Hash,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum NamedFor {
    Start,
    #[default]
    End,
}

impl Fiscal {
    /// This many months later, a day's calendar year and quarter are its fiscal ones.
    pub fn months_ahead(self) -> i32 {
        let first = i32::from(self.first_month);
        match self.named_for {
            NamedFor::Start => 1 - first,
            NamedFor::End => (13 - first) % 12,
        }
    }

    /// The first of the month whose calendar year and quarter are this day's fiscal ones.
    pub(super) fn ahead(self, day: Date) -> Option<Date> {
        Unit::Month.add(day.first_of_month(), self.months_ahead())
    }

    pub(crate) fn back(self, day: Date) -> Option<Date> {
        Unit::Month.add(day, -self.months_ahead())
    }

    /// The fiscal year or quarter that lies `offset` of them after the one that holds `day`.
    pub(super) fn around(self, unit: Unit, day: Date, offset: i32) -> Option<Span> {
        unit.run(self.back(unit.around(self.ahead(day)?, offset)?.start)?, 1)
    }

    /// `FY2024`, `FY2024-Q2` or `FY2024 to date`, if the window is one of those.
    pub fn name_of(self, window: &Window, chinese: bool) -> Option<String> {
        let (start, end) = (window.start?, window.end?);
        [Grain::FiscalYear(self), Grain::FiscalQuarter(self)].into_iter().find_map(|grain| {
            let is_under_way = window.unfinished && end < grain.next(start);
            let so_far = match (is_under_way, chinese) {
                (false, _) => "",
                (true, false) => " to date",
                (true, true) => "至今",
            };
            let fits = grain.start_of(start) == start && (is_under_way || grain.next(start) == end);
            fits.then(|| grain.label(start) + so_far)
        })
    }

    /// How the years are cut and numbered.
    pub fn convention(self, chinese: bool) -> String {
        let month = self.first_month;
        let name = Date::new(2000, month, 1).unwrap_or_default().strftime("%B");
        match (self.named_for, chinese) {
            (NamedFor::Start, false) => format!("years from {name}, named for their start"),
            (NamedFor::End, false) => format!("years from {name}, named for their end"),
            (NamedFor::Start, true) => format!("财年自{month}月起，以开始的年份命名"),
            (NamedFor::End, true) => format!("财年自{month}月起，以结束的年份命名"),
        }
    }
}
