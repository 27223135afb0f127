//! PostgreSQL, and Hologres, which speaks it.

use super::typed::Spelling;
use crate::Traits;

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

    fn bytewise(&self, text: &str, _: &Traits) -> String {
        format!("{text} COLLATE \"C\"")
    }
}
