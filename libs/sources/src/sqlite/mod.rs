//! A SQLite file, opened read-only.

mod catalog;
mod stamps;

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use askgraph_draft::Table;
use askgraph_semantic::project::{Dialect, Relation};
use askgraph_semantic::table::{Row, Value};
use askgraph_sql::Layout;
use async_trait::async_trait;
use futures_util::TryStreamExt;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteRow};
use sqlx::{AssertSqlSafe, ConnectOptions, Row as _, SqlitePool, TypeInfo, ValueRef};

use crate::memory::locked;
use crate::{Engine, Fault, Funnel, Setting, SourceError, Version};
use stamps::Stamps;

const CONNECTIONS: u32 = 8;
const ROWS_IN_FLIGHT: usize = 1_024;
const LOCK_WAIT: Duration = Duration::from_secs(2);
const STEPS_BETWEEN_CLOCK_CHECKS: i32 = 20_000;

pub struct Sqlite {
    path: PathBuf,
    setting: Setting,
    open: Mutex<Open>,
}

#[derive(Default)]
struct Open {
    version: Option<Stamps>,
    pool: Option<SqlitePool>,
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
        let mut open = locked(&self.open);
        if settled.is_none() || open.version != settled {
            *open = Open { version: settled, pool: None };
        }
        Ok(version)
    }

    async fn select(&self, sql: &str, timeout: Duration) -> Result<Vec<Row>, SourceError> {
        let mut rows = Vec::new();
        self.fetch(sql, timeout, |row| rows.push(row)).await.map_err(|it| self.explain(&it))?;
        Ok(rows)
    }

    async fn pour(&self, sql: &str, timeout: Duration, into: &Funnel) -> Result<(), SourceError> {
        self.fetch(sql, timeout, |row| into.take(row)).await.map_err(|it| self.explain(&it))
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

    fn new_pool(&self) -> SqlitePool {
        let timeout = self.setting.timeout;
        let options = SqliteConnectOptions::new()
            .filename(&self.path)
            .read_only(true)
            .busy_timeout(LOCK_WAIT.min(timeout))
            .row_buffer_size(ROWS_IN_FLIGHT)
            .disable_statement_logging();
        SqlitePoolOptions::new()
            .max_connections(CONNECTIONS)
            .acquire_timeout(timeout.max(2 * LOCK_WAIT))
            .test_before_acquire(false)
            .idle_timeout(None)
            .max_lifetime(None)
            .connect_lazy_with(options)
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
        mut take: impl FnMut(Row),
    ) -> Result<(), sqlx::Error> {
        let pool = locked(&self.open).pool.get_or_insert_with(|| self.new_pool()).clone();
        let mut connection = pool.acquire().await?;
        let deadline = Instant::now() + timeout;
        // Dropping the future would leave SQLite working, so it checks for that and the clock itself.
        let awaited = Arc::new(());
        let waiter = Arc::downgrade(&awaited);
        let goes_on = move || waiter.strong_count() > 0 && Instant::now() < deadline;
        connection.lock_handle().await?.set_progress_handler(STEPS_BETWEEN_CLOCK_CHECKS, goes_on);
        let mut rows = sqlx::query(AssertSqlSafe(sql)).fetch(&mut *connection);
        while let Some(row) = rows.try_next().await? {
            take((0..row.len()).map(|column| cell(&row, column)).collect::<Result<_, _>>()?);
        }
        Ok(())
    }

    fn explain(&self, error: &sqlx::Error) -> SourceError {
        const BUSY: i32 = 5;
        const LOCKED: i32 = 6;
        const INTERRUPT: i32 = 9;
        const SQL_ERROR: i32 = 1;
        const TOO_BIG: i32 = 18;
        let name = self.setting.name.clone().unwrap_or_else(|| self.place());
        let from_sqlite = error.as_database_error();
        let cause = from_sqlite.map_or_else(|| error.to_string(), |it| it.message().to_owned());
        // The low byte of an extended result code is the primary one.
        let code =
            from_sqlite.and_then(|it| it.code()?.parse::<i32>().ok()).map(|code| code & 0xff);
        match (code, error) {
            (Some(BUSY | LOCKED), _) => SourceError::new(
                Fault::Locked,
                format!(
                    "The database {} is locked by another program. Try again when it has finished writing.",
                    self.path.display()
                ),
            ),
            (Some(INTERRUPT), _) | (_, sqlx::Error::PoolTimedOut) => {
                SourceError::timeout(&name, self.setting.timeout)
            }
            (Some(SQL_ERROR), _) if cause == "integer overflow" => SourceError::overflow(),
            (Some(SQL_ERROR | TOO_BIG), _) | (_, sqlx::Error::Decode(_)) => {
                SourceError::rejected(&name, &cause)
            }
            _ => self.unreadable(&cause),
        }
    }
}

/// SQLite types values, not columns, so each cell says what it is.
fn cell(row: &SqliteRow, column: usize) -> Result<Value, sqlx::Error> {
    let raw = row.try_get_raw(column)?;
    if raw.is_null() {
        return Ok(Value::Null);
    }
    Ok(match raw.type_info().name() {
        "INTEGER" => Value::Integer(row.try_get_unchecked(column)?),
        "REAL" => match row.try_get_unchecked::<f64, _>(column)? {
            number if number.is_finite() => Value::Real(number),
            _ => return Err(sqlx::Error::Decode("a number is infinite".into())),
        },
        // Lossy text would make different binary keys equal.
        "BLOB" => {
            let bytes: &[u8] = row.try_get_unchecked(column)?;
            Value::Text(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
        }
        _ => Value::Text(String::from_utf8_lossy(row.try_get_unchecked(column)?).into_owned()),
    })
}
