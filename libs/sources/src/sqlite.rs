//! One version of a SQLite file: its connections, and what has been learned about its data.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use askgraph_semantic::resolver::ValueIndex;
use askgraph_semantic::table::{Row, Value};
use askgraph_sql::Statement;
use futures_util::TryStreamExt;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteRow};
use sqlx::{AssertSqlSafe, ConnectOptions, Row as _, SqlitePool, TypeInfo, ValueRef};
use tokio::sync::OnceCell;

use crate::{Fault, SourceError};

const CONNECTIONS: u32 = 8;
const LOCK_WAIT: Duration = Duration::from_secs(2);
const STEPS_BETWEEN_CLOCK_CHECKS: i32 = 20_000;
const MOST_REMEMBERED: usize = 20_000;

pub struct Database {
    /// `None` where no project names it.
    name: Option<String>,
    path: PathBuf,
    timeout: Duration,
    pool: SqlitePool,
    indexes: Memory<ValueIndex>,
    facts: Memory<Vec<Row>>,
}

/// Results by statement. Callers that want the same one at once share one query.
struct Memory<T>(Mutex<HashMap<String, Arc<OnceCell<Arc<T>>>>>);

impl Database {
    pub(crate) fn new(name: Option<&str>, path: &Path, timeout: Duration) -> Self {
        let options = SqliteConnectOptions::new()
            .filename(path)
            .read_only(true)
            .busy_timeout(LOCK_WAIT.min(timeout))
            .disable_statement_logging();
        let pool = SqlitePoolOptions::new()
            .max_connections(CONNECTIONS)
            .acquire_timeout(timeout.max(2 * LOCK_WAIT))
            .test_before_acquire(false)
            .idle_timeout(None)
            .max_lifetime(None)
            .connect_lazy_with(options);
        let (indexes, facts) = (Memory(Mutex::default()), Memory(Mutex::default()));
        Self { name: name.map(str::to_owned), path: path.to_owned(), timeout, pool, indexes, facts }
    }

    /// Runs the statement now. Answers are never served from memory.
    pub async fn rows(&self, statement: &Statement) -> Result<Vec<Row>, SourceError> {
        self.select(statement.sql()).await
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

    /// The rows of a statement about the data's shape, which hold until the file changes.
    pub async fn fact(&self, statement: &Statement) -> Result<Arc<Vec<Row>>, SourceError> {
        self.facts.recall(statement, self.learn(statement)).await
    }

    /// The statement's rows, from the schema alone where that settles them.
    pub async fn learn(&self, statement: &Statement) -> Result<Vec<Row>, SourceError> {
        match statement.repeats_in() {
            Some(columns) if self.keeps_unique(columns).await? => Ok(Vec::new()),
            _ => self.rows(statement).await,
        }
    }

    /// The values that the statement lists. Past `most` there are too many, and it holds none.
    pub async fn index(
        &self,
        statement: &Statement,
        most: usize,
    ) -> Result<Arc<ValueIndex>, SourceError> {
        let build = async {
            let rows = self.rows(statement).await?;
            let among = rows.len();
            Ok(ValueIndex::new(rows.into_iter().flatten().filter(|_| among <= most), among))
        };
        self.indexes.recall(statement, build).await
    }

    async fn fetch(&self, sql: &str, timeout: Duration) -> Result<Vec<Row>, sqlx::Error> {
        let mut connection = self.pool.acquire().await?;
        let deadline = Instant::now() + timeout;
        // Dropping the future would leave SQLite working, so it checks the clock itself.
        (connection.lock_handle().await?)
            .set_progress_handler(STEPS_BETWEEN_CLOCK_CHECKS, move || Instant::now() < deadline);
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
            (Some(SQL_ERROR | TOO_BIG), _) | (_, sqlx::Error::Decode(_)) => {
                return SourceError::rejected(&name, &cause);
            }
            _ => return SourceError::unreadable(self.name.as_deref(), &self.path, &cause),
        };
        SourceError::new(fault, message)
    }
}

impl<T> Memory<T> {
    async fn recall(
        &self,
        statement: &Statement,
        learn: impl Future<Output = Result<T, SourceError>>,
    ) -> Result<Arc<T>, SourceError> {
        let slot = {
            let mut slots = self.0.lock().unwrap_or_else(PoisonError::into_inner);
            if slots.len() >= MOST_REMEMBERED {
                slots.clear();
            }
            match slots.get(statement.sql()) {
                Some(slot) => slot.clone(),
                None => slots.entry(statement.sql().to_owned()).or_default().clone(),
            }
        };
        slot.get_or_try_init(|| async { learn.await.map(Arc::new) }).await.cloned()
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
