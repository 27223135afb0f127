//! One version of a SQLite file: its connections, and what has been learned about its data.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use askgraph_semantic::table::{Row, Value};
use askgraph_sql::{Overflow, Statement};
use futures_util::TryStreamExt;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteRow};
use sqlx::{AssertSqlSafe, ConnectOptions, Row as _, SqlitePool, TypeInfo, ValueRef};

use crate::memory::Memory;
use crate::{Fault, SourceError};

const CONNECTIONS: u32 = 8;
const ROWS_IN_FLIGHT: usize = 1_024;
const LOCK_WAIT: Duration = Duration::from_secs(2);
const STEPS_BETWEEN_CLOCK_CHECKS: i32 = 20_000;

pub struct Database {
    /// `None` where no project names it.
    name: Option<String>,
    path: PathBuf,
    timeout: Duration,
    pool: SqlitePool,
    pub(crate) memory: Memory,
}

impl Database {
    pub(crate) fn new(name: Option<&str>, path: &Path, timeout: Duration) -> Self {
        let options = SqliteConnectOptions::new()
            .filename(path)
            .read_only(true)
            .busy_timeout(LOCK_WAIT.min(timeout))
            .row_buffer_size(ROWS_IN_FLIGHT)
            .disable_statement_logging();
        let pool = SqlitePoolOptions::new()
            .max_connections(CONNECTIONS)
            .acquire_timeout(timeout.max(2 * LOCK_WAIT))
            .test_before_acquire(false)
            .idle_timeout(None)
            .max_lifetime(None)
            .connect_lazy_with(options);
        let memory = Memory::default();
        Self { name: name.map(str::to_owned), path: path.to_owned(), timeout, pool, memory }
    }

    /// Runs the statement now. Answers are never served from memory.
    pub async fn rows(&self, statement: &Statement) -> Result<Vec<Row>, SourceError> {
        let rows = self.select(statement.sql()).await?.into_iter().map(|row| statement.read(row));
        rows.collect::<Result<_, _>>().map_err(|Overflow| SourceError::overflow())
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }

    pub(crate) async fn select(&self, sql: &str) -> Result<Vec<Row>, SourceError> {
        self.select_within(sql, self.timeout).await
    }

    pub(crate) async fn select_within(
        &self,
        sql: &str,
        timeout: Duration,
    ) -> Result<Vec<Row>, SourceError> {
        self.fetch(sql, timeout).await.map_err(|error| self.explain(&error))
    }

    /// The statement's rows, from the schema alone where that settles them.
    pub async fn learn(&self, statement: &Statement) -> Result<Vec<Row>, SourceError> {
        match statement.repeats_in() {
            Some(columns) if self.keeps_unique(columns).await? => Ok(Vec::new()),
            _ => self.rows(statement).await,
        }
    }

    async fn fetch(&self, sql: &str, timeout: Duration) -> Result<Vec<Row>, sqlx::Error> {
        let mut connection = self.pool.acquire().await?;
        let deadline = Instant::now() + timeout;
        // Dropping the future would leave SQLite working, so it checks for that and the clock itself.
        let awaited = Arc::new(());
        let waiter = Arc::downgrade(&awaited);
        let goes_on = move || waiter.strong_count() > 0 && Instant::now() < deadline;
        connection.lock_handle().await?.set_progress_handler(STEPS_BETWEEN_CLOCK_CHECKS, goes_on);
        let rows = sqlx::query(AssertSqlSafe(sql)).fetch(&mut *connection);
        rows.and_then(|row| async move {
            (0..row.len()).map(|column| cell(&row, column)).collect::<Result<Row, _>>()
        })
        .try_collect()
        .await
    }

    fn explain(&self, error: &sqlx::Error) -> SourceError {
        const BUSY: i32 = 5;
        const LOCKED: i32 = 6;
        const INTERRUPT: i32 = 9;
        const SQL_ERROR: i32 = 1;
        const TOO_BIG: i32 = 18;
        let name = self.name.clone().unwrap_or_else(|| self.path.display().to_string());
        let from_sqlite = error.as_database_error();
        let cause = from_sqlite.map_or_else(|| error.to_string(), |it| it.message().to_owned());
        // The low byte of an extended result code is the primary one.
        let code =
            from_sqlite.and_then(|it| it.code()?.parse::<i32>().ok()).map(|code| code & 0xff);
        let (fault, message) = match (code, error) {
            (Some(BUSY | LOCKED), _) => (
                Fault::Locked,
                format!(
                    "The database {} is locked by another program. Try again when it has finished writing.",
                    self.path.display()
                ),
            ),
            (Some(INTERRUPT), _) | (_, sqlx::Error::PoolTimedOut) => (
                Fault::Timeout,
                format!(
                    "The source `{name}` did not answer within {} s. Narrow the question, or raise `limits.timeout_seconds` in the project file.",
                    self.timeout.as_secs_f64()
                ),
            ),
            (Some(SQL_ERROR), _) if cause == "integer overflow" => return SourceError::overflow(),
            (Some(SQL_ERROR | TOO_BIG), _) | (_, sqlx::Error::Decode(_)) => {
                return SourceError::rejected(&name, &cause);
            }
            _ => return SourceError::unreadable(self.name.as_deref(), &self.path, &cause),
        };
        SourceError::new(fault, message)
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
