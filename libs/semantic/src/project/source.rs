//! Where a source is, and which SQL it speaks.

use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq)]
pub struct Source {
    /// As written, with `${NAME}` not yet filled in. It may hold a password.
    pub address: String,
    /// The address of a faster copy.
    pub replica: Option<String>,
    /// That of the address as written. Whoever fills in the environment corrects it.
    pub dialect: Dialect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    Sqlite,
    Postgres,
    MySql,
    DataFusion,
}

impl Source {
    pub fn at(address: &str) -> Self {
        Self { address: address.to_owned(), replica: None, dialect: Dialect::of(address) }
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.debug_struct("Source").field("dialect", &self.dialect).finish_non_exhaustive()
    }
}

impl Dialect {
    /// An address with no scheme is the path of a file or a folder.
    pub fn of(address: &str) -> Self {
        match address.split_once(':').map(|(scheme, _)| scheme.to_lowercase()).as_deref() {
            Some("sqlite") => Self::Sqlite,
            Some("postgres" | "postgresql" | "hologres") => Self::Postgres,
            Some("mysql" | "mariadb" | "doris" | "starrocks" | "supersonic") => Self::MySql,
            _ => Self::DataFusion,
        }
    }
}
