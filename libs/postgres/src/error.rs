//! What can go wrong in setting a schema up or filling it.

use std::path::PathBuf;

/// No message holds a password.
#[derive(Debug, thiserror::Error)]
pub enum PostgresError {
    #[error("The store's address {0}.")]
    Address(String),
    #[error("Cannot use {place}: {cause}.")]
    Unusable { place: String, cause: sqlx::Error },
    #[error("{0} is not encoded in UTF8.")]
    Encoding(String),
    #[error("{0} holds another program's tables. Name another with `?schema=`.")]
    Foreign(String),
    #[error("{place} has format {found}, and this release reads up to {supported}.")]
    NewerFormat { place: String, found: usize, supported: usize },
    #[error("Cannot read {}: {cause}. Stop every process that uses it first.", path.display())]
    Source { path: PathBuf, cause: sqlx::Error },
    #[error("Nothing was moved, because PostgreSQL has no place for `{0}`.")]
    NoPlace(String),
    #[error(
        "Nothing was moved, because `{table}` would not hold the same rows in PostgreSQL \
         ({there}) as in SQLite ({here}). Move into a schema that has not been used."
    )]
    Differs { table: String, here: u64, there: u64 },
}
