//! Periods and time labels, for each way of storing a time.

use askgraph_semantic::storage::{Instant, TimeStorage};
use askgraph_semantic::time::{Grain, Window};

use crate::literal::offset;

const DATE: &str = "[0-9][0-9][0-9][0-9]-[01][0-9]-[0-3][0-9]";

/// Text that starts with the value's day as `YYYY-MM-DD`.
pub fn day(stored: &str, storage: &TimeStorage) -> String {
    read(stored, storage, "date")
}

/// The same, with the time of day where one is stored.
pub fn moment(stored: &str, storage: &TimeStorage) -> String {
    read(stored, storage, "datetime")
}

fn read(stored: &str, storage: &TimeStorage, function: &str) -> String {
    match storage {
        TimeStorage::Text => stored.to_owned(),
        TimeStorage::Digits => format!(
            "date(substr({stored}, 1, 4) || '-' || substr({stored}, 5, 2) || '-' || substr({stored}, 7, 2))"
        ),
        TimeStorage::Instant(instant, offsets) => {
            let second = match instant {
                Instant::ZonedText => format!("unixepoch({stored})"),
                Instant::Seconds => format!("NULLIF({stored}, '')"),
                Instant::Milliseconds => format!("NULLIF({stored}, '') / 1000"),
            };
            format!("{function}({second} + {}, 'unixepoch')", offset(&second, offsets))
        }
    }
}

/// Compares the text itself, so that an index on the column serves.
pub fn within(day: &str, window: &Window) -> String {
    // Empty text sorts before every date, and belongs to no period.
    let start = window.start.map_or("0000-01-01".into(), |start| start.to_string());
    match window.end {
        Some(end) => format!("{day} >= '{start}' AND {day} < '{end}'"),
        None => format!("{day} >= '{start}'"),
    }
}

pub fn label(day: &str, grain: Grain) -> String {
    let prefix = |length: u8| format!("NULLIF(substr({day}, 1, {length}), '')");
    match grain {
        Grain::Day => prefix(10),
        Grain::Week => format!("date(substr({day}, 1, 10), '-6 days', 'weekday 1')"),
        Grain::Month => prefix(7),
        Grain::Quarter => format!("{} || '-Q' || ((substr({day}, 6, 2) + 2) / 3)", prefix(4)),
        Grain::Year => prefix(4),
        Grain::FiscalQuarter(fiscal) | Grain::FiscalYear(fiscal) => {
            let ahead =
                format!("date({} || '-01', '{:+} months')", prefix(7), fiscal.months_ahead());
            format!("'FY' || {}", label(&ahead, grain.length()))
        }
    }
}

/// Whether a value is stored in this way.
pub fn fits(stored: &str, storage: &TimeStorage) -> String {
    match storage {
        TimeStorage::Text => {
            format!("{stored} GLOB '{DATE}*' AND substr({stored}, 11) NOT GLOB '*[Z+-]*'")
        }
        TimeStorage::Digits => format!("{stored} GLOB '{}'", DATE.replace("]-[", "][")),
        TimeStorage::Instant(Instant::ZonedText, _) => {
            format!("substr({stored}, 11) GLOB '*[Z+-]*' AND unixepoch({stored}) IS NOT NULL")
        }
        TimeStorage::Instant(instant, _) => {
            let range = instant.plausible();
            format!("{stored} + 0 BETWEEN {} AND {}", range.start, range.end)
        }
    }
}
