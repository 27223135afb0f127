//! A backend on one SQLite file: one connection that writes, and others that read beside it.

mod commit;
mod connections;
mod errors;
mod format;
mod owner;
mod runs;

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use rusqlite::{OptionalExtension, Params, Row};

use self::commit::execute;
use self::connections::{Readers, Writer, blocking};
pub use self::format::FORMAT_VERSION;
use self::owner::{Owner, Owners};
use super::{Backend, BlobId, ItemWrite, Keys, LogRow, RunRow, RunWrite, async_trait};
use crate::error::RuntimeError;
use crate::records::RunFilter;
use crate::run_id::RunId;

/// Keeps runs in a SQLite file, in WAL mode with `synchronous=FULL`. Processes may share the file.
pub struct SqliteBackend {
    readers: Readers,
    writer: Writer,
    owners: Arc<Owners>,
}

impl SqliteBackend {
    /// Opens the file at `path`, creating it and its folder or migrating it as needed.
    ///
    /// A file from a newer release or from another program is refused and left as it is.
    pub async fn open(path: impl AsRef<Path>) -> Result<Self, RuntimeError> {
        let path = path.as_ref();
        let path = std::path::absolute(path).map_err(|error| RuntimeError::file(path, error))?;
        blocking(move || {
            if let Some(folder) = path.parent() {
                std::fs::create_dir_all(folder)
                    .map_err(|error| RuntimeError::file(folder, error))?;
            }
            let connection = format::open(&path)?;
            // Every process must find the same owner files, whichever link it opened the store by.
            let path = path.canonicalize().map_err(|error| RuntimeError::file(&path, error))?;
            let owners = Arc::new(Owners::beside(&path));
            let writer = Writer::new(connection, Owner::register(&owners)?);
            Ok(Self { readers: Readers::new(path), writer, owners })
        })
        .await
    }

    /// Makes this owner's writes fail with [`StoreFull`](RuntimeError::StoreFull) rather than grow
    /// the file beyond `bytes`. The write-ahead log beside the file is not counted.
    pub async fn limit_size(&self, bytes: u64) -> Result<(), RuntimeError> {
        let limit = self.writer.write(move |db| {
            let page: u64 = db.pragma_query_value(None, "page_size", |row| row.get(0))?;
            let pages = (bytes / page).clamp(1, u64::from(u32::MAX - 1));
            Ok(db.pragma_update(None, "max_page_count", pages)?)
        });
        limit.await
    }

    /// Returns how many rows the statement changed.
    async fn change(
        &self,
        sql: &'static str,
        params: impl Params + Send + 'static,
    ) -> Result<u64, RuntimeError> {
        self.writer.write(move |db| Ok(execute(db, sql, params)? as u64)).await
    }

    async fn select<T>(
        &self,
        sql: &'static str,
        params: impl Params + Send + 'static,
    ) -> Result<Vec<T>, RuntimeError>
    where
        T: for<'a> TryFrom<&'a Row<'a>, Error = rusqlite::Error> + Send + 'static,
    {
        let rows = self.readers.read(move |db| {
            Ok(db
                .prepare_cached(sql)?
                .query_map(params, |row| row.try_into())?
                .collect::<Result<_, _>>()?)
        });
        rows.await
    }
}

/// SQLite's integers are signed.
fn bounded(seq: u64) -> i64 {
    i64::try_from(seq).unwrap_or(i64::MAX)
}

#[async_trait]
impl Backend for SqliteBackend {
    async fn commit(&self, writes: &[RunWrite]) -> Result<(), RuntimeError> {
        self.writer.commit(writes).await
    }

    async fn release(&self, run: RunId, epoch: u64) -> Result<(), RuntimeError> {
        let sql = "UPDATE runs SET owner = NULL WHERE id = ? AND epoch = ?";
        self.change(sql, (run.to_string(), epoch)).await.map(drop)
    }

    async fn run(&self, run: RunId) -> Result<Option<RunRow>, RuntimeError> {
        let owners = self.owners.clone();
        self.readers.read(move |db| runs::one(db, &owners, run)).await
    }

    async fn runs(&self, filter: &RunFilter) -> Result<Vec<RunRow>, RuntimeError> {
        let (owners, filter) = (self.owners.clone(), filter.clone());
        self.readers.read(move |db| runs::matching(db, &owners, filter)).await
    }

    async fn rows(
        &self,
        run: RunId,
        seqs: RangeInclusive<u64>,
    ) -> Result<Vec<LogRow>, RuntimeError> {
        let sql = "SELECT seq, label, body FROM log
            WHERE run = (SELECT key FROM runs WHERE id = ?) AND seq BETWEEN ? AND ? ORDER BY seq";
        let rows =
            self.select(sql, (run.to_string(), bounded(*seqs.start()), bounded(*seqs.end())));
        Ok(rows.await?.into_iter().map(|(seq, label, body)| LogRow { seq, label, body }).collect())
    }

    async fn find(
        &self,
        run: RunId,
        label: &str,
        at_most: u64,
    ) -> Result<Option<u64>, RuntimeError> {
        let sql = "SELECT seq FROM log WHERE run = (SELECT key FROM runs WHERE id = ?)
            AND label = ? AND seq <= ? ORDER BY seq DESC LIMIT 1";
        let found = self.select(sql, (run.to_string(), label.to_owned(), bounded(at_most)));
        Ok(found.await?.pop().map(|(seq,)| seq))
    }

    async fn blob(&self, id: &BlobId) -> Result<Option<Vec<u8>>, RuntimeError> {
        Ok(self.select("SELECT bytes FROM blobs WHERE id = ?", (*id,)).await?.pop().map(|(it,)| it))
    }

    async fn attachments(&self, run: RunId) -> Result<Vec<(String, BlobId)>, RuntimeError> {
        let sql = "SELECT name, blob FROM blob_uses
            WHERE run = (SELECT key FROM runs WHERE id = ?) AND is_attachment ORDER BY name";
        let rows: Vec<(String, Vec<u8>)> = self.select(sql, (run.to_string(),)).await?;
        // An id of the wrong length finds no blob, and is reported as damage then.
        Ok(rows.into_iter().map(|(name, id)| (name, id.try_into().unwrap_or_default())).collect())
    }

    async fn request_cancel(&self, run: RunId) -> Result<(), RuntimeError> {
        let sql = "INSERT OR IGNORE INTO cancel_requests
            SELECT key FROM runs WHERE id = ? AND status = 'running'";
        self.change(sql, (run.to_string(),)).await.map(drop)
    }

    async fn cancel_requests(&self) -> Result<Vec<RunId>, RuntimeError> {
        let sql = "SELECT id FROM runs WHERE key IN (SELECT run FROM cancel_requests)";
        self.select::<(String,)>(sql, ()).await?.iter().map(|(id,)| id.parse()).collect()
    }

    async fn delete(&self, runs: &[(RunId, u64)]) -> Result<u64, RuntimeError> {
        let sql = "DELETE FROM runs
            WHERE (id, epoch) IN (SELECT value ->> 0, value ->> 1 FROM json_each(?))";
        self.change(sql, (serde_json::json!(runs).to_string(),)).await
    }

    async fn items(
        &self,
        namespace: &str,
        keys: Keys<'_>,
        now: Timestamp,
    ) -> Result<Vec<(String, Vec<u8>)>, RuntimeError> {
        // No UTF-8 text holds the byte FF, so it sorts after every continuation of a prefix.
        let (first, after): (_, &[u8]) = match keys {
            Keys::Exact(key) => (key, b""),
            Keys::Prefix(prefix) => (prefix, b"\xff"),
        };
        let sql = "SELECT key, value FROM items
            WHERE namespace = ? AND key BETWEEN ? AND CAST(? AS TEXT)
                AND (expires_at IS NULL OR expires_at > ?) ORDER BY key";
        let last = [first.as_bytes(), after].concat();
        self.select(sql, (namespace.to_owned(), first.to_owned(), last, now.as_microsecond())).await
    }

    async fn write_item(&self, item: ItemWrite) -> Result<(), RuntimeError> {
        self.writer.write(move |db| commit::write_item(db, &item)).await
    }

    async fn reclaim(&self, now: Timestamp) -> Result<(), RuntimeError> {
        self.change("DELETE FROM items WHERE expires_at <= ?", (now.as_microsecond(),)).await?;
        self.writer
            .write(|db| Ok(db.execute_batch("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")?))
            .await
    }

    async fn setting_or(&self, name: &str, value: &str) -> Result<String, RuntimeError> {
        let (name, value) = (name.to_owned(), value.to_owned());
        let setting = self.writer.write(move |db| {
            let read = || {
                db.query_row("SELECT value FROM settings WHERE name = ?", [&name], |row| row.get(0))
            };
            // Reading first keeps opening a store from waiting for another process's write lock.
            if let Some(value) = read().optional()? {
                return Ok(value);
            }
            db.execute("INSERT OR IGNORE INTO settings VALUES (?, ?)", [&name, &value])?;
            Ok(read()?)
        });
        setting.await
    }

    async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}
