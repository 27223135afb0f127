//! How each source takes a time apart, cuts it off and moves it. `None` is for an unknown unit.

use askgraph_semantic::project::{Dialect, DiffUnit};

/// A whole number. Weeks are ISO's, and Sunday is day 0 of `dow`.
pub fn part(dialect: Dialect, unit: &str, time: &str) -> Option<String> {
    let code = match unit {
        "year" => 'Y',
        "quarter" | "month" => 'm',
        "week" => 'V',
        "day" => 'd',
        "dow" => 'w',
        "doy" => 'j',
        "hour" => 'H',
        "minute" => 'M',
        "second" => 'S',
        "isodow" => return Some(format!("(({} + 6) % 7 + 1)", part(dialect, "dow", time)?)),
        _ => return None,
    };
    Some(match (dialect, unit) {
        (Dialect::Sqlite, "quarter") => format!("((strftime('%m', {time}) + 2) / 3)"),
        (Dialect::Sqlite, _) => format!("CAST(strftime('%{code}', {time}) AS INTEGER)"),
        (Dialect::MySql, "week") => format!("WEEKOFYEAR({time})"),
        (Dialect::MySql, "dow") => format!("(DAYOFWEEK({time}) - 1)"),
        (Dialect::MySql, "doy") => format!("DAYOFYEAR({time})"),
        (Dialect::MySql, _) => format!("{}({time})", unit.to_uppercase()),
        _ => format!("CAST(floor(date_part('{unit}', {})) AS bigint)", cast(dialect, time, false)),
    })
}

/// A date, or a timestamp for an hour or a minute. A week starts on Monday.
pub fn start_of(dialect: Dialect, unit: &str, time: &str) -> Option<String> {
    let layout = match unit {
        "year" => "%Y-01-01",
        "quarter" | "month" => "%Y-%m-01",
        "week" | "day" => "%Y-%m-%d",
        "hour" => "%Y-%m-%d %H:00:00",
        "minute" => "%Y-%m-%d %H:%M:00",
        _ => return None,
    };
    let is_day = !layout.contains(' ');
    Some(match dialect {
        Dialect::Sqlite => match unit {
            "quarter" => format!(
                "date({time}, 'start of month', -((strftime('%m', {time}) - 1) % 3) || ' months')"
            ),
            "week" => format!("date({time}, '-6 days', 'weekday 1')"),
            _ => format!("strftime('{layout}', {time})"),
        },
        Dialect::MySql => {
            let time = match unit {
                "quarter" => format!("DATE_SUB({time}, INTERVAL (MONTH({time}) - 1) % 3 MONTH)"),
                "week" => format!("DATE_SUB({time}, INTERVAL (DAYOFWEEK({time}) + 5) % 7 DAY)"),
                _ => time.to_owned(),
            };
            let text = format!("DATE_FORMAT({time}, '{}')", layout.replace("%M", "%i"));
            cast(dialect, &text, is_day)
        }
        _ => {
            cast(dialect, &format!("date_trunc('{unit}', {})", cast(dialect, time, false)), is_day)
        }
    })
}

/// A day that the new month lacks becomes its last.
pub fn moved(dialect: Dialect, time: &str, count: i64, unit: DiffUnit) -> String {
    let (count, unit, overflow) = match unit {
        DiffUnit::Seconds(seconds) => (count * i64::from(seconds), "second", ""),
        DiffUnit::Months(months) => (count * i64::from(months), "month", ", 'floor'"),
    };
    match dialect {
        // Midnight is written as its day, so that it compares rightly with dates and with moments.
        Dialect::Sqlite => {
            format!("replace(datetime({time}, '{count:+} {unit}s'{overflow}), ' 00:00:00', '')")
        }
        Dialect::MySql => format!("DATE_ADD({time}, INTERVAL {count} {unit})"),
        _ => format!("({} + INTERVAL '{count} {unit}s')", cast(dialect, time, false)),
    }
}

/// To SQLite, `CAST('2024-03-05' AS DATE)` is the number 2024.
pub fn cast(dialect: Dialect, time: &str, to_day: bool) -> String {
    match (dialect, to_day) {
        (Dialect::Sqlite, true) => format!("date({time})"),
        (Dialect::Sqlite, false) => format!("datetime({time})"),
        // Its own cast would take an instant to UTC.
        (Dialect::DataFusion, true) if !time.starts_with('\'') => {
            format!("CAST(local_time({time}) AS date)")
        }
        (Dialect::DataFusion, false) if !time.starts_with('\'') => format!("local_time({time})"),
        (_, true) => format!("CAST({time} AS date)"),
        (Dialect::MySql, false) => format!("CAST({time} AS DATETIME)"),
        (_, false) => format!("CAST({time} AS timestamp)"),
    }
}
