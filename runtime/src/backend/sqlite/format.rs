//! Recognises a store file, and creates or migrates it.

use std::path::Path;
use std::time::{Duration, Instant};

use sqlx::sqlite::SqliteSynchronous;
use sqlx::{AssertSqlSafe, ConnectOptions, Connection, Executor, SqliteConnection};

use super::connections::{BUSY_TIMEOUT, options};
use super::errors::{CANNOT_OPEN, Done, Failed, NOT_A_DATABASE, code_of};
use crate::error::RuntimeError;

/// Script `n` takes a file from version `n` to `n + 1`. Released scripts are never edited.
const MIGRATIONS: &[&str] = &[
    include_str!("migrations/0001_runs.sql"),
    include_str!("migrations/0002_unfinished_runs.sql"),
];

/// The newest stored format that this release reads, and the one that it writes.
pub const FORMAT_VERSION: u32 = MIGRATIONS.len() as u32;

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"AGrs");
/// Syncing a file that has grown costs about twice as much as syncing one that was overwritten, so
/// the write-ahead log is kept short enough to be reused soon.
const CHECKPOINT_PAGES: u32 = 250;

/// The writing connection to a store in the current format.
pub(super) async fn open(path: &Path) -> Done<SqliteConnection> {
    let deadline = Instant::now() + BUSY_TIMEOUT;
    loop {
        let error = match try_open(path).await {
            Ok(connection) => return Ok(connection),
            Err(Failed(error)) => error,
        };
        // SQLite does not wait for the lock that switching a new file to WAL needs.
        if matches!(error, RuntimeError::StoreBusy) && Instant::now() < deadline {
            tokio::time::sleep(Duration::from_millis(2)).await;
            continue;
        }
        return Err(Failed(match code_of(&error) {
            Some(NOT_A_DATABASE) => RuntimeError::NotAStore { path: path.to_owned() },
            Some(CANNOT_OPEN) => RuntimeError::file(path, "it cannot be opened as a file"),
            _ => error,
        }));
    }
}

async fn try_open(path: &Path) -> Done<SqliteConnection> {
    let options = options(path)
        .create_if_missing(true)
        .synchronous(SqliteSynchronous::Full)
        .pragma("wal_autocheckpoint", CHECKPOINT_PAGES.to_string());
    let mut db = options.connect().await?;
    if let Err(error) = migrate(&mut db, path).await {
        // Dropping it would let go of the file only some time later.
        let _ = db.close().await;
        return Err(error);
    }
    Ok(db)
}

async fn migrate(db: &mut SqliteConnection, path: &Path) -> Done<()> {
    if version(db, path).await? == FORMAT_VERSION {
        return Ok(());
    }
    db.execute("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE").await?;
    // Another process may have migrated the file while this one waited for the lock.
    for script in &MIGRATIONS[version(db, path).await? as usize..] {
        db.execute(*script).await?;
    }
    let finish = format!(
        "PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}; COMMIT"
    );
    db.execute(AssertSqlSafe(finish)).await?;
    Ok(())
}

/// The file's format version, which is zero for an empty file.
async fn version(db: &mut SqliteConnection, path: &Path) -> Done<u32> {
    let sql = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
        FROM pragma_application_id, pragma_user_version";
    let (application, version, objects): (i32, i32, i64) =
        sqlx::query_as(sql).fetch_one(db).await?;
    match (application, u32::try_from(version), objects) {
        (0, Ok(0), 0) => Ok(0),
        (APPLICATION_ID, Ok(found @ 1..=FORMAT_VERSION), _) => Ok(found),
        (APPLICATION_ID, Ok(found @ 1..), _) => Err(RuntimeError::NewerFormat {
            path: path.to_owned(),
            found,
            supported: FORMAT_VERSION,
        }
        .into()),
        _ => Err(RuntimeError::NotAStore { path: path.to_owned() }.into()),
    }
}
