//! Recognises a store file, and creates or migrates it.

use std::path::Path;
use std::time::{Duration, Instant};

use rusqlite::{Connection, ErrorCode, OpenFlags};

use super::connections::{BUSY_TIMEOUT, connect};
use super::errors::{Done, Failed, code_of};
use crate::error::RuntimeError;

/// Script `n` takes a file from version `n` to `n + 1`. Released scripts are never edited.
const MIGRATIONS: &[&str] = &[include_str!("migrations/0001_runs.sql")];

/// The newest stored format that this release reads, and the one that it writes.
pub const FORMAT_VERSION: u32 = MIGRATIONS.len() as u32;

const APPLICATION_ID: i32 = i32::from_be_bytes(*b"AGrs");
/// Syncing a file that has grown costs about twice as much as syncing one that was overwritten, so
/// the write-ahead log is kept short enough to be reused soon.
const CHECKPOINT_PAGES: u32 = 250;

/// The writing connection to a store in the current format.
pub(super) fn open(path: &Path) -> Done<Connection> {
    let deadline = Instant::now() + BUSY_TIMEOUT;
    loop {
        let error = match try_open(path) {
            Ok(connection) => return Ok(connection),
            Err(Failed(error)) => error,
        };
        // SQLite does not wait for the lock that switching a new file to WAL needs.
        if matches!(error, RuntimeError::StoreBusy) && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(2));
            continue;
        }
        return Err(Failed(match code_of(&error) {
            Some(ErrorCode::NotADatabase) => RuntimeError::NotAStore { path: path.to_owned() },
            Some(ErrorCode::CannotOpen) => {
                RuntimeError::file(path, "it cannot be opened as a file")
            }
            _ => error,
        }));
    }
}

fn try_open(path: &Path) -> Done<Connection> {
    let connection = connect(path, OpenFlags::SQLITE_OPEN_CREATE)?;
    connection.pragma_update(None, "synchronous", "FULL")?;
    connection.pragma_update(None, "wal_autocheckpoint", CHECKPOINT_PAGES)?;
    if version(&connection, path)? == FORMAT_VERSION {
        return Ok(connection);
    }
    connection.execute_batch("PRAGMA journal_mode = WAL; BEGIN IMMEDIATE")?;
    // Another process may have migrated the file while this one waited for the lock.
    for script in &MIGRATIONS[version(&connection, path)? as usize..] {
        connection.execute_batch(script)?;
    }
    connection.execute_batch(&format!(
        "PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT_VERSION}; COMMIT"
    ))?;
    Ok(connection)
}

/// The file's format version, which is zero for an empty file.
fn version(connection: &Connection, path: &Path) -> Done<u32> {
    let sql = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
        FROM pragma_application_id, pragma_user_version";
    let (application, version, objects): (i32, i32, i64) =
        connection.query_row(sql, [], |row| row.try_into())?;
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
