//! The file. It is made by the first write, so a project that has learned nothing never opens it.

use std::path::PathBuf;
use std::time::Duration;

use askgraph_runtime::Sealer;
use sqlx::sqlite::{SqliteArguments, SqliteConnectOptions, SqlitePoolOptions, SqliteRow};
use sqlx::{ConnectOptions, Executor, FromRow, Sqlite, SqliteConnection, SqlitePool};
use tokio::sync::OnceCell;

use crate::{StoreError, Stored};

/// Script `n` takes the records from format `n` to `n + 1`. Released scripts are never edited.
const MIGRATIONS: &[&str] =
    &[include_str!("migrations/0001_learning.sql"), include_str!("migrations/0005_audit.sql")];
const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
const MOST_CONNECTIONS: u32 = 4;

pub(crate) type Query<'a, Row> = sqlx::query::QueryAs<'a, Sqlite, Row, SqliteArguments>;

pub struct Database {
    path: PathBuf,
    pool: OnceCell<SqlitePool>,
    pub(crate) sealer: Sealer,
}

impl Database {
    pub fn new(path: PathBuf, sealer: Sealer) -> Self {
        Self { path, pool: OnceCell::new(), sealer }
    }

    pub(crate) fn exists(&self) -> bool {
        self.pool.initialized() || self.path.exists()
    }

    pub(crate) async fn read<Row>(&self, query: Query<'_, Row>) -> Stored<Vec<Row>>
    where
        Row: for<'r> FromRow<'r, SqliteRow> + Send + Unpin,
    {
        if self.exists() { self.write(query).await } else { Ok(Vec::new()) }
    }

    /// Gives the rows of the statement's `RETURNING`.
    pub(crate) async fn write<Row>(&self, query: Query<'_, Row>) -> Stored<Vec<Row>>
    where
        Row: for<'r> FromRow<'r, SqliteRow> + Send + Unpin,
    {
        Ok(query.fetch_all(self.pool.get_or_try_init(|| self.open()).await?).await?)
    }

    /// Reads far outnumber writes, and a command that reads once is quicker without a write-ahead log.
    async fn open(&self) -> Stored<SqlitePool> {
        let options = SqliteConnectOptions::new()
            .filename(&self.path)
            .create_if_missing(true)
            .busy_timeout(BUSY_TIMEOUT)
            .pragma("secure_delete", "ON")
            .disable_statement_logging();
        let pool = SqlitePoolOptions::new().max_connections(MOST_CONNECTIONS);
        let pool = pool.test_before_acquire(false).connect_lazy_with(options);
        let mut connection = pool.acquire().await?;
        let is_current = format(&mut connection).await? == MIGRATIONS.len();
        connection.return_to_pool().await;
        if !is_current {
            let mut transaction = pool.begin_with("BEGIN IMMEDIATE").await?;
            // Another process may have migrated the file while this one waited for the lock.
            for script in &MIGRATIONS[format(&mut transaction).await?..] {
                transaction.execute(*script).await?;
            }
            let finish = format!("PRAGMA user_version = {}", MIGRATIONS.len());
            transaction.execute(sqlx::AssertSqlSafe(finish)).await?;
            transaction.commit().await?;
        }
        Ok(pool)
    }
}

async fn format(connection: &mut SqliteConnection) -> Stored<usize> {
    let found: u32 = sqlx::query_scalar("PRAGMA user_version").fetch_one(connection).await?;
    match (found as usize, MIGRATIONS.len()) {
        (found, supported) if found > supported => {
            Err(StoreError::NewerFormat { found, supported })
        }
        (found, _) => Ok(found),
    }
}
