//! DataFusion, which reads files. It mostly follows PostgreSQL.
//!
//! Where its own functions are inexact or slow, this names those that `askgraph-files` adds.

use askgraph_semantic::time::Grain;

use super::typed::Spelling;
use crate::{Traits, Type};

pub struct DataFusion;

impl Spelling for DataFusion {
    fn text(&self, text: &str) -> String {
        format!("'{}'", text.replace('\'', "''"))
    }

    fn bytewise(&self, text: &str, _: &Traits) -> String {
        text.to_owned()
    }

    fn to_text(&self, sql: &str) -> String {
        format!("as_text({sql})")
    }

    /// By way of text, a float becomes the shortest decimal that gives it.
    fn to_decimal(&self, sql: &str) -> String {
        format!("CAST(NULLIF(as_text({sql}), '') AS decimal(56, 18))")
    }

    fn truncated(&self, sql: &str) -> String {
        format!("CAST({sql} AS bigint)")
    }

    fn sum(&self, sql: &str, kind: Type) -> String {
        match kind {
            Type::Float => {
                format!("sum_of_parts(SUM(decimal_part({sql})), SUM(float_part({sql})))")
            }
            // Its sum of integers wraps around without an error.
            Type::Integer => format!("SUM(CAST({sql} AS decimal(28, 0)))"),
            _ => format!("SUM({sql})"),
        }
    }

    /// Its own average of decimals has only four more of them.
    fn average(&self, sql: &str) -> String {
        format!("{} / NULLIF(COUNT({sql}), 0)", self.sum(sql, Type::Float))
    }

    fn is_number(&self, text: &str) -> Option<String> {
        Some(format!("is_number({text})"))
    }

    fn is_a_time(&self, time: &str) -> String {
        format!("{time} IS NOT NULL")
    }

    fn to_timestamp(&self, sql: &str) -> String {
        format!("local_time({sql})")
    }

    fn seconds(&self, time: &str) -> String {
        self.truncated(&format!("floor(EXTRACT(EPOCH FROM {time}))"))
    }

    fn after_1970(&self, seconds: &str) -> String {
        format!("to_timestamp_seconds({})", self.truncated(seconds))
    }

    fn months_later(&self, time: &str, months: i32) -> String {
        format!("(start_of_month({time}) + INTERVAL '{months} months')")
    }

    fn bucket(&self, time: &str, grain: Grain) -> String {
        format!("start_of_{}({time})", format!("{grain:?}").to_lowercase())
    }

    fn label(&self, bucket: &str, grain: Grain) -> String {
        let layout = match grain {
            Grain::Day | Grain::Week => "%Y-%m-%d",
            Grain::Month => "%Y-%m",
            Grain::Quarter | Grain::FiscalQuarter(_) => "%Y-Q%q",
            Grain::Year | Grain::FiscalYear(_) => "%Y",
        };
        format!("to_char({bucket}, '{layout}')")
    }
}
