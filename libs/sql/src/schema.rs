//! What a source with typed columns must say before a statement can be written for it.

use std::collections::BTreeMap;

use askgraph_semantic::project::{DatasetId, Dialect};
use askgraph_semantic::storage::Offsets;
use serde::{Deserialize, Serialize};

/// SQLite needs none of it, and takes the default.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    /// `None` stands for that of the project's source, from which a replica's may differ.
    pub dialect: Option<Dialect>,
    pub traits: Traits,
    pub layouts: BTreeMap<DatasetId, Layout>,
}

/// How one server differs from the others of its dialect.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Traits {
    /// The collation that compares text by its bytes, where MySQL's own would not.
    pub collation: Option<String>,
    /// The project's time zone, where the server does not know it and gives instants in UTC.
    pub offsets: Option<Offsets>,
}

/// A table or a SELECT, spelt as the source spells it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// The table's name, after that of its schema if one is needed. Empty for a SELECT.
    pub path: Vec<String>,
    pub columns: Vec<(String, Type)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Type {
    /// Every column of SQLite, and the result of a function that askgraph does not know.
    #[default]
    Unknown,
    Null,
    Boolean,
    Integer,
    Decimal,
    Float,
    /// A float of four bytes, which stands for the shortest decimal that gives it.
    Single,
    /// Becomes a decimal by a cast, as money and bits do.
    Numeral,
    Text,
    Date,
    Timestamp,
    /// A timestamp with a time zone.
    Instant,
    Uuid,
    Binary,
    /// Read as its text.
    Other,
}

impl Layout {
    /// The column of this very name, else the one that differs in letter case.
    pub fn column(&self, name: &str) -> Option<&(String, Type)> {
        let in_any_case = || {
            let lower = name.to_lowercase();
            self.columns.iter().find(|(it, _)| it.to_lowercase() == lower)
        };
        self.columns.iter().find(|(it, _)| it == name).or_else(in_any_case)
    }
}

impl Type {
    pub fn is_number(self) -> bool {
        matches!(self, Self::Integer | Self::Decimal | Self::Float)
    }

    pub fn is_time(self) -> bool {
        matches!(self, Self::Date | Self::Timestamp | Self::Instant)
    }
}
