//! What every kind of source does. All else in this crate is written once, over this trait.

use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use askgraph_draft::Table;
use askgraph_semantic::project::{Dialect, Relation};
use askgraph_semantic::table::{Row, Value};
use askgraph_sql::{Columns, Layout, Traits};
use async_trait::async_trait;

use crate::{Funnel, SourceError};

/// Of whatever is learned about a server's data.
const LONGEST_LIFE: Duration = Duration::from_secs(300);

/// An engine lives as long as its project, and connects when it is first used.
#[async_trait]
pub trait Engine: Send + Sync {
    fn dialect(&self) -> Dialect;

    /// Where the data is, for messages. It holds no password.
    fn place(&self) -> String;

    /// Called before each use, so it must be quick. An engine that holds on to an older version of
    /// its data lets go of it here.
    fn version(&self) -> Result<Version, SourceError>;

    /// Runs one read-only statement. Dropping the future stops the work.
    async fn select(&self, sql: &str, timeout: Duration) -> Result<Vec<Row>, SourceError>;

    /// The same for any number of rows, which it does not hold on to.
    async fn pour(&self, sql: &str, timeout: Duration, into: &Funnel) -> Result<(), SourceError> {
        self.select(sql, timeout).await?.into_iter().for_each(|row| into.take(row));
        Ok(())
    }

    /// The tables and then the views, with no columns yet.
    async fn tables(&self) -> Result<Vec<Table>, SourceError>;

    /// Fills in the columns and keys that the table with this name declares.
    async fn declare(&self, table: &mut Table) -> Result<(), SourceError>;

    /// The true names and types of a relation's columns.
    async fn layout(&self, relation: &Relation) -> Result<Layout, SourceError>;

    /// The server, where the source computes metrics itself and runs no SQL.
    fn served(&self) -> Option<&crate::supersonic::SuperSonic> {
        None
    }

    async fn traits(&self) -> Result<Traits, SourceError> {
        Ok(Traits::default())
    }

    /// A condition that picks `size` rows from all over a larger table, if that is cheap.
    async fn spread(&self, _: &Table, _size: i64) -> Result<Option<String>, SourceError> {
        Ok(None)
    }

    /// About `size` rows of the declared columns, where that is quicker than a statement.
    async fn sample(&self, _: &Table, _size: usize) -> Result<Option<Sample>, SourceError> {
        Ok(None)
    }

    /// True if it finds, more quickly than a statement would, that these have no repeat and no NULL.
    async fn finds_unique(&self, _: &Columns) -> Result<bool, SourceError> {
        Ok(false)
    }

    /// Where it may keep copies of its data between commands.
    fn keep_copies_in(&self, _folder: &Path) {}
}

pub struct Sample {
    pub rows: Vec<Row>,
    /// The count of all rows.
    pub among: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Version {
    /// It changes whenever the data does.
    Settled(String),
    /// The data was just written, and may change again unnoticed.
    Changing,
    /// A server does not say when its data changes.
    Untold,
}

impl Version {
    /// What facts are kept under, if they may be kept.
    pub(crate) fn for_keeping(self) -> Option<String> {
        let age = UNIX_EPOCH.elapsed().unwrap_or_default();
        match self {
            Self::Settled(version) => Some(version),
            Self::Changing => None,
            Self::Untold => Some((age.as_secs() / LONGEST_LIFE.as_secs()).to_string()),
        }
    }
}

pub fn is_true(value: &Value) -> bool {
    value.number().is_some_and(|number| number != 0.0)
}

/// One column's values that are not NULL, as text.
pub fn cells(rows: &[Row], column: usize) -> Vec<String> {
    rows.iter().map(|row| &row[column]).filter(|it| !it.is_null()).map(Value::to_string).collect()
}
