//! Recognises a store file, and creates or migrates it.

use std::path::Path;
use std::time::{Duration, Instant};

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, Executor, SqliteConnection};

use super::BUSY_TIMEOUT;
use crate::error::RuntimeError;

/// Script `n` takes a file from version `n` to `n + 1`. Released scripts are never edited.
const MIGRATIONS: &[&str] = &[include_str!("migrations/0001_runs.sql")];

/// The newest stored format that this release reads, and the one that it writes.
pub const FORMAT_VERSION: u32 = MIGRATIONS.len() as u32;

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"AGrs");
const SQLITE_CANTOPEN: i32 = 14;
const SQLITE_NOTADB: i32 = 26;

/// Connects to a store in the current format.
pub(super) async fn connect(
    options: &SqliteConnectOptions,
    path: &Path,
) -> Result<SqliteConnection, RuntimeError> {
    let deadline = Instant::now() + BUSY_TIMEOUT;
    loop {
        let error = match try_connect(options, path).await {
            Ok(connection) => return Ok(connection),
            Err(error) => error,
        };
        // SQLite does not wait for the lock that switching a new file to WAL needs.
        if error.is_busy() && Instant::now() < deadline {
            tokio::time::sleep(Duration::from_millis(2)).await;
            continue;
        }
        return Err(match error.sqlite_code() {
            Some(SQLITE_NOTADB) => RuntimeError::NotAStore { path: path.to_owned() },
            Some(SQLITE_CANTOPEN) => RuntimeError::file(path, "it cannot be opened as a file"),
            _ => error,
        });
    }
}

async fn try_connect(
    options: &SqliteConnectOptions,
    path: &Path,
) -> Result<SqliteConnection, RuntimeError> {
    let mut connection = options.connect().await?;
    match migrate(&mut connection, path).await {
        Ok(()) => Ok(connection),
        Err(error) => {
            // Closing rolls back, and frees the locks before the next attempt.
            connection.close().await?;
            Err(error)
        }
    }
}

async fn migrate(connection: &mut SqliteConnection, path: &Path) -> Result<(), RuntimeError> {
    if version(connection, path).await? == FORMAT_VERSION {
        return Ok(());
    }
    connection.execute("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE").await?;
    // Another process may have migrated the file while this one waited for the lock.
    for script in &MIGRATIONS[version(connection, path).await? as usize..] {
        connection.execute(*script).await?;
    }
    let stamp = format!(
        "PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}; COMMIT"
    );
    connection.execute(AssertSqlSafe(stamp)).await?;
    Ok(())
}

/// The file's format version, which is zero for an empty file.
async fn version(connection: &mut SqliteConnection, path: &Path) -> Result<u32, RuntimeError> {
    let (application, version, objects): (i32, i32, i64) = sqlx::query_as(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
         FROM pragma_application_id, pragma_user_version",
    )
    .fetch_one(connection)
    .await?;
    match (application, u32::try_from(version), objects) {
        (0, Ok(0), 0) => Ok(0),
        (APPLICATION_ID, Ok(found @ 1..=FORMAT_VERSION), _) => Ok(found),
        (APPLICATION_ID, Ok(found @ 1..), _) => Err(RuntimeError::NewerFormat {
            path: path.to_owned(),
            found,
            supported: FORMAT_VERSION,
        }),
        _ => Err(RuntimeError::NotAStore { path: path.to_owned() }),
    }
}
