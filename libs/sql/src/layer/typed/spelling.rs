//! The few things that engines with typed columns spell differently. Defaults are PostgreSQL's.

use askgraph_semantic::time::Grain;

use crate::{Traits, Type, literal};

pub trait Spelling: Sync {
    fn name(&self, name: &str) -> String {
        literal::name(name)
    }

    fn text(&self, text: &str) -> String;

    /// Text that equals and sorts by its bytes.
    fn bytewise(&self, text: &str, traits: &Traits) -> String;

    /// Whether a plain `=` takes texts for equal that differ in their bytes.
    fn equals_loosely(&self, _: &Traits) -> bool {
        false
    }

    /// Whether NOT IN, and IN over several columns, run their subquery once however large it is.
    fn prefers_in(&self, _: &Traits) -> bool {
        false
    }

    fn to_text(&self, sql: &str) -> String {
        format!("CAST({sql} AS text)")
    }

    fn to_float(&self, sql: &str) -> String {
        format!("CAST({sql} AS double precision)")
    }

    fn to_decimal(&self, sql: &str) -> String {
        format!("CAST({sql} AS numeric)")
    }

    /// The shortest decimal that gives this four-byte float, as a double.
    fn shortest(&self, single: &str, _: &Traits) -> String {
        self.to_float(&self.to_text(single))
    }

    /// Most engines store neither NaN nor infinity.
    fn finite(&self, column: &str, _: Type) -> String {
        column.to_owned()
    }

    /// An integer with room to compute in.
    fn widened(&self, sql: &str) -> String {
        format!("CAST({sql} AS bigint)")
    }

    fn truth_as_number(&self, sql: &str) -> String {
        format!("CAST({sql} AS integer)")
    }

    /// An integer, rounded towards zero.
    fn truncated(&self, sql: &str) -> String {
        format!("CAST(trunc({sql}) AS bigint)")
    }

    /// In lower case.
    fn hexadecimal(&self, bytes: &str) -> String {
        format!("encode({bytes}, 'hex')")
    }

    /// NULL if any part is.
    fn concat(&self, parts: &[&str]) -> String {
        format!("({})", parts.join(" || "))
    }

    /// Counted from 1, or 0.
    fn position(&self, text: &str, part: &str) -> String {
        format!("strpos({text}, {part})")
    }

    /// A number as SUBSTR takes it.
    fn to_position(&self, number: &str) -> String {
        if number.parse::<u16>().is_ok() {
            number.into()
        } else {
            format!("CAST({number} AS integer)")
        }
    }

    /// `ends` is `BOTH`, `LEADING` or `TRAILING`.
    fn trimmed(&self, text: &str, ends: &str, characters: &str) -> String {
        format!("TRIM({ends} {characters} FROM {text})")
    }

    fn bytes(&self, text: &str) -> String {
        format!("octet_length({text})")
    }

    /// Both are SQL. The pattern is a POSIX regular expression.
    fn matches(&self, text: &str, pattern: &str) -> String {
        format!("{text} ~ {pattern}")
    }

    /// Floats are added as the decimals that they stand for, so that their order cannot matter.
    fn sum(&self, sql: &str, kind: Type) -> String {
        format!("SUM({})", if kind == Type::Float { self.to_decimal(sql) } else { sql.into() })
    }

    fn average(&self, sql: &str) -> String {
        self.to_float(&format!("AVG({sql})"))
    }

    fn sorted(&self, by: &str, _column: &str, descending: bool) -> String {
        literal::nulls_last(by, descending)
    }

    /// The engine's own test of whether a text is a number, if it has one.
    fn is_number(&self, _text: &str) -> Option<String> {
        None
    }

    /// Neither NULL nor a stand-in for it.
    fn is_a_time(&self, time: &str) -> String {
        format!("{time} >= '{}'", super::time::FIRST_DAY)
    }

    fn to_timestamp(&self, sql: &str) -> String {
        format!("CAST({sql} AS timestamp)")
    }

    /// The whole seconds from 1970 to a date or a timestamp.
    fn seconds(&self, time: &str) -> String {
        format!("floor(EXTRACT(EPOCH FROM {time}))")
    }

    /// The timestamp that is so many seconds after the start of 1970.
    fn after_1970(&self, seconds: &str) -> String {
        format!("(TIMESTAMP '1970-01-01' + {seconds} * INTERVAL '1 second')")
    }

    fn months_later(&self, time: &str, months: i32) -> String {
        format!("({time} + INTERVAL '{months} months')")
    }

    /// The grain is not fiscal. Without the cast, a date would go through the time zone.
    fn bucket(&self, time: &str, grain: Grain) -> String {
        let unit = format!("{grain:?}").to_lowercase();
        format!("date_trunc('{unit}', {})", self.to_timestamp(time))
    }

    fn label(&self, bucket: &str, grain: Grain) -> String {
        let layout = match grain {
            Grain::Day | Grain::Week => "YYYY-MM-DD",
            Grain::Month => "YYYY-MM",
            Grain::Quarter | Grain::FiscalQuarter(_) => "YYYY-\"Q\"Q",
            Grain::Year | Grain::FiscalYear(_) => "YYYY",
        };
        format!("to_char({bucket}, '{layout}')")
    }
}
