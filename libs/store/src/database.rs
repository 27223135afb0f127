//! Where the records are: in a PostgreSQL schema, or in a SQLite file that the first write makes.

use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::Duration;

use askgraph_postgres::{Address, PostgresError, is_contended, patiently, persist};
use askgraph_runtime::Sealer;
use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions};
use sqlx::{ConnectOptions, Executor, PgPool, SqliteConnection, SqlitePool};
use tokio::sync::OnceCell;

use crate::lookout::Lookout;
use crate::query::{Query, Row};
use crate::{StoreError, Stored};

/// Script `n` takes the records from format `n` to `n + 1`. Released scripts are never edited.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/0001_learning.sql"),
    include_str!("migrations/0002_configuration.sql"),
    include_str!("migrations/0003_chats.sql"),
    include_str!("migrations/0004_audit.sql"),
    include_str!("migrations/0005_evaluations.sql"),
    include_str!("migrations/0006_sharing.sql"),
];
pub(crate) const BUSY_TIMEOUT: Duration = Duration::from_secs(30);
const MOST_CONNECTIONS: u32 = 4;

pub struct Database {
    place: Place,
    pub(crate) sealer: Sealer,
}

enum Place {
    File(File),
    /// Writes are serializable, so a statement that reads first acts as it does in SQLite.
    Postgres {
        readers: PgPool,
        writers: PgPool,
    },
}

struct File {
    path: PathBuf,
    pool: OnceCell<SqlitePool>,
    lookout: OnceLock<Option<Lookout>>,
}

impl Database {
    pub fn new(path: PathBuf, sealer: Sealer) -> Self {
        Self {
            place: Place::File(File { path, pool: OnceCell::new(), lookout: OnceLock::new() }),
            sealer,
        }
    }

    /// Creates or migrates the schema as needed.
    pub async fn in_postgres(address: &Address, sealer: Sealer) -> Result<Self, PostgresError> {
        address.migrate(MIGRATIONS).await?;
        let readers = address.pool(MOST_CONNECTIONS);
        let writers = address.serializable_pool(MOST_CONNECTIONS);
        Ok(Self { place: Place::Postgres { readers, writers }, sealer })
    }

    /// Whether processes on other machines may use these records.
    pub fn is_shared(&self) -> bool {
        matches!(self.place, Place::Postgres { .. })
    }

    /// Leaves a file whole and in today's format, making it if need be, and lets go of it.
    pub async fn settle(&self) -> Stored<()> {
        if let Place::File(file) = &self.place {
            file.pool.get_or_try_init(|| file.open()).await?.close().await;
        }
        Ok(())
    }

    /// For a server. From now on the file has a write-ahead log, so that no reader waits for a writer.
    pub async fn share(&self) -> Stored<()> {
        if let Place::File(file) = &self.place {
            let pool = file.pool.get_or_try_init(|| file.open()).await?;
            // This one statement does not wait for a lock by itself.
            persist(is_busy, || pool.execute("PRAGMA journal_mode = WAL")).await?;
            file.lookout.get_or_init(|| Lookout::open(&file.path).ok());
        }
        Ok(())
    }

    pub(crate) fn exists(&self) -> bool {
        match &self.place {
            Place::File(file) => file.pool.initialized() || file.path.exists(),
            Place::Postgres { .. } => true,
        }
    }

    pub(crate) async fn read<R: Row>(&self, query: Query<R>) -> Stored<Vec<R>> {
        if self.exists() { self.write(query).await } else { Ok(Vec::new()) }
    }

    /// For a search by index that every question makes, and that seldom finds anything.
    pub(crate) async fn look_up<R: Row>(&self, query: Query<R>) -> Stored<Vec<R>> {
        if let Place::File(file) = &self.place
            && let Some(Some(lookout)) = file.lookout.get()
            && query.is_empty_for(lookout)
        {
            return Ok(Vec::new());
        }
        self.read(query).await
    }

    /// Gives the rows of the statement's `RETURNING`.
    pub(crate) async fn write<R: Row>(&self, query: Query<R>) -> Stored<Vec<R>> {
        Ok(match &self.place {
            Place::File(file) => {
                query.on_sqlite(file.pool.get_or_try_init(|| file.open()).await?).await?
            }
            Place::Postgres { readers, .. } if query.only_reads() => {
                patiently(|| query.on_postgres(readers)).await?
            }
            Place::Postgres { writers, .. } => {
                persist(had_no_effect, || query.on_postgres(writers)).await?
            }
        })
    }
}

fn is_busy(error: &sqlx::Error) -> bool {
    error.as_database_error().and_then(|it| it.code()).as_deref() == Some("5")
}

/// A write whose connection broke may have been made, so it is not sent again.
fn had_no_effect(error: &sqlx::Error) -> bool {
    is_contended(error) || matches!(error, sqlx::Error::PoolTimedOut)
}

impl File {
    /// Reads far outnumber writes, and a command that reads once is quicker without a write-ahead log.
    async fn open(&self) -> Stored<SqlitePool> {
        let mut private = std::fs::File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut private, 0o600);
        // SQLite would make it readable by all, and reports any failure but that it exists.
        drop(private.write(true).create_new(true).open(&self.path));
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
