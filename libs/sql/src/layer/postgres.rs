//! PostgreSQL, and Hologres, which speaks it.

use super::typed::Spelling;
use crate::{Traits, Type};

pub struct Postgres;

impl Spelling for Postgres {
    /// It means the same whatever `standard_conforming_strings` says. No stored text holds a NUL.
    fn text(&self, text: &str) -> String {
        let inside = text.replace('\'', "''").replace('\0', "\u{fffd}");
        match inside.contains('\\') {
            true => format!("E'{}'", inside.replace('\\', "\\\\")),
            false => format!("'{inside}'"),
        }
    }

    /// NaN is above every number here, infinity too.
    fn finite(&self, column: &str, kind: Type) -> String {
        match kind {
            Type::Float => format!("CASE WHEN abs({column}) < 'Infinity' THEN {column} END"),
            Type::Decimal => format!("NULLIF({column}, 'NaN')"),
            _ => column.to_owned(),
        }
    }

    fn bytewise(&self, text: &str, _: &Traits) -> String {
        format!("{text} COLLATE \"C\"")
    }
}
