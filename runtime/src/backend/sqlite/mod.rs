//! A backend on one SQLite file: one connection that writes, and others that read beside it.

mod commit;
mod connections;
mod errors;
mod format;
mod owner;
mod runs;
mod script;

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Executor, FromRow, query, query_scalar};

use self::connections::{Query, Readers, Writer};
pub use self::format::FORMAT_VERSION;
use self::owner::{Owner, Owners, SUPERVISOR};
use self::script::Script;
use super::{Backend, BlobId, ItemWrite, Keys, LogRow, RunRow, RunWrite, async_trait};
use crate::error::RuntimeError;
use crate::records::RunFilter;
use crate::run_id::RunId;

/// Keeps runs in a SQLite file, in WAL mode with `synchronous=FULL`. Processes may share the file.
pub struct SqliteBackend {
    readers: Readers,
    writer: Writer,
    owners: Owners,
    owner: Arc<str>,
}

impl SqliteBackend {
    /// Opens the file at `path`, creating it and its folder or migrating it as needed.
    ///
    /// A file from a newer release or from another program is refused and left as it is.
    pub async fn open(path: impl AsRef<Path>) -> Result<Self, RuntimeError> {
        let path = path.as_ref();
        let path = std::path::absolute(path).map_err(|error| RuntimeError::file(path, error))?;
        if let Some(folder) = path.parent() {
            let created = tokio::fs::create_dir_all(folder).await;
            created.map_err(|error| RuntimeError::file(folder, error))?;
        }
        let connection = format::open(&path).await?;
        let registered = tokio::task::spawn_blocking(move || {
            // Every process must find the same owner files, whichever link it opened the store by.
            let path = path.canonicalize().map_err(|error| RuntimeError::file(&path, error))?;
            let owners = Owners::beside(&path);
            let owner = Owner::register(&owners)?;
            let (name, writer) = (owner.name.clone(), Writer::new(connection, owner));
            Ok(Self { readers: Readers::new(&path), writer, owners, owner: name })
        });
        registered.await.map_err(|_| RuntimeError::StoreClosed)?
    }

    /// Makes this owner's writes fail with [`StoreFull`](RuntimeError::StoreFull) rather than grow
    /// the file beyond `bytes`. The write-ahead log beside the file is not counted.
    pub async fn limit_size(&self, bytes: u64) -> Result<(), RuntimeError> {
        let limit = self.writer.write(move |db| {
            Box::pin(async move {
                let page: u64 = query_scalar("PRAGMA page_size").fetch_one(&mut *db).await?;
                let pages = (bytes / page).clamp(1, u64::from(u32::MAX - 1));
                db.execute(AssertSqlSafe(format!("PRAGMA max_page_count = {pages}"))).await?;
                Ok(())
            })
        });
        limit.await
    }

    /// Returns how many rows the query changed.
    async fn change(&self, query: Query<'static>) -> Result<u64, RuntimeError> {
        self.writer
            .write(|db| Box::pin(async { Ok(query.execute(db).await?.rows_affected()) }))
            .await
    }

    async fn select<T>(&self, query: Query<'_>) -> Result<Vec<T>, RuntimeError>
    where
        T: for<'a> FromRow<'a, SqliteRow>,
    {
        Ok(self.readers.read(query, |row| Ok(T::from_row(row)?)).await?)
    }

    async fn select_runs(&self, query: Query<'_>) -> Result<Vec<RunRow>, RuntimeError> {
        Ok(self.readers.read(query, |row| runs::read(row, &self.owners)).await?)
    }
}

/// SQLite's integers are signed.
fn bounded(number: u64) -> i64 {
    i64::try_from(number).unwrap_or(i64::MAX)
}

#[async_trait]
impl Backend for SqliteBackend {
    async fn commit(&self, writes: &[RunWrite]) -> Result<(), RuntimeError> {
        self.writer.commit(commit::script(&self.owner, writes), commit::is_small(writes)).await
    }

    async fn release(&self, run: RunId, epoch: u64) -> Result<(), RuntimeError> {
        let sql = "UPDATE runs SET owner = NULL WHERE id = ? AND epoch = ? AND owner != ?";
        self.change(query(sql).bind(run.to_string()).bind(bounded(epoch)).bind(SUPERVISOR))
            .await
            .map(drop)
    }

    async fn run(&self, run: RunId) -> Result<Option<RunRow>, RuntimeError> {
        Ok(self.select_runs(runs::one(run)).await?.pop())
    }

    async fn runs(&self, filter: &RunFilter) -> Result<Vec<RunRow>, RuntimeError> {
        self.select_runs(runs::matching(filter.clone())).await
    }

    async fn rows(
        &self,
        run: RunId,
        seqs: RangeInclusive<u64>,
    ) -> Result<Vec<LogRow>, RuntimeError> {
        let sql = "SELECT seq, label, body FROM log
            WHERE run = (SELECT key FROM runs WHERE id = ?) AND seq BETWEEN ? AND ? ORDER BY seq";
        let (first, last) = (bounded(*seqs.start()), bounded(*seqs.end()));
        let rows = self.select(query(sql).bind(run.to_string()).bind(first).bind(last));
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
        let found =
            self.select(query(sql).bind(run.to_string()).bind(label).bind(bounded(at_most)));
        Ok(found.await?.pop().map(|(seq,)| seq))
    }

    async fn blob(&self, id: &BlobId) -> Result<Option<Vec<u8>>, RuntimeError> {
        let found = self.select(query("SELECT bytes FROM blobs WHERE id = ?").bind(id.as_slice()));
        Ok(found.await?.pop().map(|(bytes,)| bytes))
    }

    async fn attachments(&self, run: RunId) -> Result<Vec<(String, BlobId)>, RuntimeError> {
        let sql = "SELECT name, blob FROM blob_uses
            WHERE run = (SELECT key FROM runs WHERE id = ?) AND is_attachment ORDER BY name";
        let rows: Vec<(String, Vec<u8>)> = self.select(query(sql).bind(run.to_string())).await?;
        // An id of the wrong length finds no blob, and is reported as damage then.
        Ok(rows.into_iter().map(|(name, id)| (name, id.try_into().unwrap_or_default())).collect())
    }

    async fn request_cancel(&self, run: RunId) -> Result<(), RuntimeError> {
        let sql = "INSERT OR IGNORE INTO cancel_requests
            SELECT key FROM runs WHERE id = ? AND status = 'running'";
        self.change(query(sql).bind(run.to_string())).await.map(drop)
    }

    async fn cancel_requests(&self) -> Result<Vec<RunId>, RuntimeError> {
        let sql = "SELECT id FROM runs WHERE key IN (SELECT run FROM cancel_requests)";
        self.select::<(String,)>(query(sql)).await?.iter().map(|(id,)| id.parse()).collect()
    }

    async fn delete(&self, runs: &[(RunId, u64)]) -> Result<u64, RuntimeError> {
        let sql = "DELETE FROM runs
            WHERE (id, epoch) IN (SELECT value ->> 0, value ->> 1 FROM json_each(?))";
        self.change(query(sql).bind(serde_json::json!(runs).to_string())).await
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
        self.select(query(sql).bind(namespace).bind(first).bind(last).bind(now.as_microsecond()))
            .await
    }

    async fn write_item(&self, item: ItemWrite) -> Result<(), RuntimeError> {
        let mut script = Script::default();
        commit::write_items(&mut script, &[&item]);
        self.writer.commit(script, false).await
    }

    async fn reclaim(&self, now: Timestamp) -> Result<(), RuntimeError> {
        self.change(query("DELETE FROM items WHERE expires_at <= ?").bind(now.as_microsecond()))
            .await?;
        self.change(query("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")).await.map(drop)
    }

    async fn setting_or(&self, name: &str, value: &str) -> Result<String, RuntimeError> {
        let (name, value) = (name.to_owned(), value.to_owned());
        let setting = self.writer.write(|db| {
            Box::pin(async move {
                let read = || query_scalar("SELECT value FROM settings WHERE name = ?").bind(&name);
                // Reading first keeps opening a store from waiting for another process's write lock.
                if let Some(value) = read().fetch_optional(&mut *db).await? {
                    return Ok(value);
                }
                let insert = query("INSERT OR IGNORE INTO settings VALUES (?, ?)");
                insert.bind(&name).bind(value).execute(&mut *db).await?;
                Ok(read().fetch_one(db).await?)
            })
        });
        setting.await
    }

    async fn close(&self) {
        self.readers.close().await;
        self.writer.close().await;
    }
}
