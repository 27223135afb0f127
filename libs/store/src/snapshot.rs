//! Copies a SQLite file that is in use.

use std::path::Path;

use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{ConnectOptions, Connection};

use crate::Stored;

/// The copy holds what was committed at one moment, and nothing that was deleted.
pub async fn snapshot(file: &Path, copy: &Path) -> Stored<()> {
    let options =
        SqliteConnectOptions::new().filename(file).busy_timeout(crate::database::BUSY_TIMEOUT);
    let mut connection = options.disable_statement_logging().connect().await?;
    let copy = copy.as_os_str().as_encoded_bytes();
    sqlx::query("VACUUM INTO CAST($1 AS TEXT)").bind(copy).execute(&mut connection).await?;
    Ok(connection.close().await?)
}
