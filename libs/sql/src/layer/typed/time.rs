//! Periods and days, for a column of a time type and for each way of storing a time in another.

use askgraph_semantic::storage::{Instant, Offsets, TimeStorage};
use askgraph_semantic::time::Window;
use jiff::civil::Date;

use super::casts::is_date;
use super::{Layer, Term, Type, Typed};
use crate::literal;

/// MySQL's `0000-00-00` is before it, and belongs to no period.
pub const FIRST_DAY: Date = Date::constant(1, 1, 1);
/// A day that the calendar has, so that no cast can fail.
pub const DAY: &str = "^([0-9]{4}-((0[1-9]|1[0-2])-(0[1-9]|1[0-9]|2[0-8])|(0[13-9]|1[0-2])-(29|30)|\
    (0[13578]|1[02])-31)|([0-9]{2}(0[48]|[2468][048]|[13579][26])|2000)-02-29)";
const CLOCK: &str = "^.{10}[ T]([01][0-9]|2[0-3]):[0-5][0-9]";
const ZONE: &str = "^.{10}.*[Z+-]";

impl Typed<'_> {
    /// Compares the column itself wherever it can, so that an index or a partition serves.
    pub(super) fn is_within(
        &self,
        stored: &Term,
        storage: &TimeStorage,
        window: &Window,
    ) -> String {
        let (time, layout) = match (stored.kind, storage) {
            (kind, _) if kind.is_time() => (stored.sql.clone(), "'%Y-%m-%d'"),
            (Type::Text, TimeStorage::Text) => (stored.sql.clone(), "'%Y-%m-%d'"),
            (Type::Text, TimeStorage::Digits) => (stored.sql.clone(), "'%Y%m%d'"),
            (kind, TimeStorage::Digits) if kind.is_number() => (stored.sql.clone(), "%Y%m%d"),
            // The plan is about to learn what these numbers are, and need not read a row until then.
            (kind, TimeStorage::Text) if kind.is_number() => return self.truth(false).into(),
            _ => (self.local_time(stored, storage), "'%Y-%m-%d'"),
        };
        let start = format!("{time} >= {}", window.start.unwrap_or(FIRST_DAY).strftime(layout));
        window
            .end
            .map_or(start.clone(), |end| format!("{start} AND {time} < {}", end.strftime(layout)))
    }

    /// A date or a timestamp that falls on the value's day in the project's time zone.
    pub(super) fn local_time(&self, stored: &Term, storage: &TimeStorage) -> String {
        let text = self.written(stored).sql;
        match (stored.kind, storage) {
            (kind, _) if kind.is_time() => stored.sql.clone(),
            (Type::Unknown, TimeStorage::Text) => self.spelling.to_timestamp(&stored.sql),
            (_, TimeStorage::Text) => self.day_in(&text),
            (_, TimeStorage::Digits) => self.day_in(&self.with_dashes(&text)),
            (_, TimeStorage::Instant(instant, offsets)) => {
                self.in_zone(&self.unix_time(stored, *instant), offsets).sql
            }
        }
    }

    pub(super) fn in_zone(&self, second: &str, offsets: &Offsets) -> Term {
        let local = format!("({second} + {})", literal::offset(second, offsets));
        Term::new(self.spelling.after_1970(&local), Type::Timestamp)
    }

    pub(super) fn is_stored_as(&self, stored: &Term, storage: &TimeStorage) -> Option<String> {
        let text = self.written(stored).sql;
        let (is_day, is_zoned) = (self.matches(&text, DAY), self.matches(&text, ZONE));
        Some(match (stored.kind, storage) {
            (kind, _) if kind.is_time() => return None,
            (Type::Unknown, TimeStorage::Text) => return None,
            (_, TimeStorage::Text) => format!("{is_day} AND NOT {is_zoned}"),
            (_, TimeStorage::Digits) => {
                format!(
                    "{} = 8 AND {}",
                    self.characters(stored),
                    self.matches(&self.with_dashes(&text), DAY)
                )
            }
            (_, TimeStorage::Instant(Instant::ZonedText, _)) => {
                format!(
                    "{is_day} AND {}",
                    self.matches(&text, &format!("{CLOCK}.*(Z|[+-][0-9]{{2}}:[0-9]{{2}})$"))
                )
            }
            (_, TimeStorage::Instant(instant, _)) => {
                let range = instant.plausible();
                format!(
                    "COALESCE({}, 0) BETWEEN {} AND {}",
                    self.number(stored),
                    range.start,
                    range.end
                )
            }
        })
    }

    /// The seconds since 1970 of a time in any of the forms that a field may hold.
    pub(super) fn second_of(&self, time: &Term) -> String {
        let spelling = self.spelling;
        if time.kind.is_time() || time.kind == Type::Unknown || is_date(time) {
            return spelling.seconds(&spelling.to_timestamp(&time.sql));
        }
        let (text, number) = (self.written(time).sql, self.number(time));
        let from = |it: Instant| {
            format!("WHEN {number} >= {} THEN {}", it.plausible().start, self.unix_time(time, it))
        };
        let written = match time.kind {
            Type::Text => format!(
                "WHEN {} THEN {} ",
                self.matches(&text, DAY),
                self.unix_time(time, Instant::ZonedText)
            ),
            _ => String::new(),
        };
        format!(
            "CASE {written}WHEN {} = 8 THEN {} {} {} END",
            self.characters(time),
            spelling.seconds(&self.day_in(&self.with_dashes(&text))),
            from(Instant::Milliseconds),
            from(Instant::Seconds),
        )
    }

    fn unix_time(&self, stored: &Term, instant: Instant) -> String {
        let (spelling, text) = (self.spelling, self.written(stored).sql);
        let two_digits = |at: &str| spelling.to_decimal(&format!("SUBSTR({text}, {at}, 2)"));
        let back = |count: u8| format!("CHAR_LENGTH({text}) - {count}");
        let when = |pattern: &str, then: String| {
            format!("WHEN {} THEN {then}", self.matches(&text, pattern))
        };
        match instant {
            Instant::Seconds => self.integer(stored).sql,
            Instant::Milliseconds => {
                spelling.truncated(&format!("({}) * 0.001", self.number(stored)))
            }
            Instant::ZonedText => {
                let minutes = |hours: &str, minutes: &str| {
                    format!("{} * 3600 + {} * 60", two_digits(hours), two_digits(minutes))
                };
                let (clock, zone) = (minutes("12", "15"), minutes(&back(4), &back(1)));
                format!(
                    "({} + CASE {} {} ELSE 0 END + CASE {} {} ELSE 0 END)",
                    spelling.seconds(&self.day_in(&text)),
                    when(&format!("{CLOCK}:[0-5][0-9]"), format!("{clock} + {}", two_digits("18"))),
                    when(CLOCK, clock.clone()),
                    when("^.{11,}[+][0-9]{2}:[0-9]{2}$", format!("-({zone})")),
                    when("^.{11,}-[0-9]{2}:[0-9]{2}$", zone.clone()),
                )
            }
        }
    }

    /// NULL unless the text starts with a day.
    fn day_in(&self, text: &str) -> String {
        format!(
            "CAST(CASE WHEN {} THEN SUBSTR({text}, 1, 10) END AS date)",
            self.matches(text, DAY)
        )
    }

    fn with_dashes(&self, digits: &str) -> String {
        let [year, month, day] =
            ["1, 4", "5, 2", "7, 2"].map(|part| format!("SUBSTR({digits}, {part})"));
        self.spelling.concat(&[&year, "'-'", &month, "'-'", &day])
    }
}
