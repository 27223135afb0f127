//! A SQLite file, opened read-only.

mod catalog;
mod readers;
mod stamps;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use askgraph_draft::Table;
use askgraph_semantic::project::{Dialect, Relation};
use askgraph_semantic::table::Row;
use askgraph_sql::Layout;
use async_trait::async_trait;
use parking_lot::Mutex;
use rusqlite::ErrorCode;

use crate::{Engine, Fault, Funnel, Setting, SourceError, Version};
use readers::{Failure, Readers};
use stamps::Stamps;

const LOCK_WAIT: Duration = Duration::from_secs(2);

pub struct Sqlite {
    path: PathBuf,
    setting: Setting,
    open: Mutex<Open>,
}

#[derive(Default)]
struct Open {
    version: Option<Stamps>,
    readers: Option<Arc<Readers>>,
}

#[async_trait]
impl Engine for Sqlite {
    fn dialect(&self) -> Dialect {
        Dialect::Sqlite
    }

    fn place(&self) -> String {
        self.path.display().to_string()
    }

    /// A file that changed may have been replaced, so it is opened anew.
    fn version(&self) -> Result<Version, SourceError> {
        let stamps = Stamps::of(&self.path).map_err(|cause| self.unreadable(&cause))?;
        let settled = Some(stamps).filter(Stamps::is_settled);
        let version =
            settled.as_ref().map_or(Version::Changing, |it| Version::Settled(format!("{it:?}")));
        let mut open = self.open.lock();
        if settled.is_none() || open.version != settled {
            *open = Open { version: settled, readers: None };
        }
        Ok(version)
    }

    async fn select(&self, sql: &str, timeout: Duration) -> Result<Vec<Row>, SourceError> {
        let mut rows = Vec::new();
        self.fetch(sql, timeout, |more| rows.extend(more)).await?;
        Ok(rows)
    }

    async fn pour(&self, sql: &str, timeout: Duration, into: &Funnel) -> Result<(), SourceError> {
        self.fetch(sql, timeout, |rows| rows.into_iter().for_each(|row| into.take(row))).await
    }

    async fn tables(&self) -> Result<Vec<Table>, SourceError> {
        self.listed().await
    }

    async fn declare(&self, table: &mut Table) -> Result<(), SourceError> {
        self.columns_and_keys(table).await
    }

    /// Names match in any case, and values have types where columns have none.
    async fn layout(&self, _: &Relation) -> Result<Layout, SourceError> {
        Ok(Layout::default())
    }

    async fn spread(&self, table: &Table, size: i64) -> Result<Option<String>, SourceError> {
        self.runs(table, size).await
    }
}

impl Sqlite {
    pub fn new(path: &Path, setting: Setting) -> Self {
        Self { path: path.to_owned(), setting, open: Mutex::default() }
    }

    async fn ask(&self, sql: &str) -> Result<Vec<Row>, SourceError> {
        self.select(sql, self.setting.timeout).await
    }

    fn unreadable(&self, cause: &dyn std::fmt::Display) -> SourceError {
        SourceError::unreadable(self.setting.name.as_deref(), &self.path, cause)
    }

    async fn fetch(
        &self,
        sql: &str,
        timeout: Duration,
        take: impl FnMut(Vec<Row>),
    ) -> Result<(), SourceError> {
        let open = || Readers::new(&self.path, LOCK_WAIT.min(self.setting.timeout)).into();
        let readers = self.open.lock().readers.get_or_insert_with(open).clone();
        let patience = self.setting.timeout.max(2 * LOCK_WAIT);
        readers.fetch(sql, patience, timeout, take).await.map_err(|it| self.explain(it))
    }

    fn explain(&self, failure: Failure) -> SourceError {
        let name = self.setting.name.clone().unwrap_or_else(|| self.place());
        let (code, cause) = match failure {
            Failure::Crowded => return SourceError::timeout(&name, self.setting.timeout),
            Failure::Infinite => return SourceError::rejected(&name, "a number is infinite"),
            Failure::Abandoned => return self.unreadable(&"its query broke off"),
            Failure::Sqlite(rusqlite::Error::SqlInputError { error, msg, .. })
            | Failure::Sqlite(rusqlite::Error::SqliteFailure(error, Some(msg))) => {
                (error.code, msg)
            }
            Failure::Sqlite(other) => {
                (other.sqlite_error_code().unwrap_or(ErrorCode::Unknown), other.to_string())
            }
        };
        match code {
            ErrorCode::DatabaseBusy | ErrorCode::DatabaseLocked => SourceError::new(
                Fault::Locked,
                format!(
                    "The database {} is locked by another program. Try again when it has finished writing.",
                    self.path.display()
                ),
            ),
            ErrorCode::OperationInterrupted => SourceError::timeout(&name, self.setting.timeout),
            // rusqlite has no name for the code of a mistake in the SQL.
            ErrorCode::Unknown if cause == "integer overflow" => SourceError::overflow(),
            ErrorCode::Unknown | ErrorCode::TooBig => SourceError::rejected(&name, &cause),
            _ => self.unreadable(&cause),
        }
    }
}
