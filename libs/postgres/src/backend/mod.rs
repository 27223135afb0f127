//! A backend on one schema: a connection that commits, one that listens, and a pool for the rest.

mod commit;
mod news;
mod presence;
mod runs;

use std::ops::RangeInclusive;
use std::sync::Arc;

use askgraph_runtime::backend::{
    Backend, BlobId, ItemWrite, Keys, LogRow, RunRow, RunWrite, async_trait,
};
use askgraph_runtime::{RunFilter, RunId, RuntimeError};
use futures_util::future::BoxFuture;
use jiff::Timestamp;
use sqlx::postgres::PgRow;
use sqlx::{FromRow, PgPool, query};
use tokio::sync::{Mutex, mpsc};
use tokio::task::JoinHandle;

use self::commit::{Statement, Writer};
use self::news::News;
use self::presence::Presence;
use crate::patience::code;
use crate::value::{escaped, unescaped};
use crate::{Address, PostgresError, is_passing, patiently};

/// Script `n` takes a schema from version `n` to `n + 1`. Released scripts are never edited.
const MIGRATIONS: &[&str] = &[include_str!("migrations/0001_runs.sql")];
/// Stands where the owner's name would, for a run that a supervisor answers for.
const SUPERVISOR: &str = "supervisor";
const READERS: u32 = 6;

/// Keeps runs in a PostgreSQL schema, and waits for up to a minute while the server is away.
///
/// It needs sessions of its own, so a pooler in between must not share them by transaction.
pub struct PostgresBackend {
    owner: String,
    pool: PgPool,
    writer: Writer,
    news: Arc<News>,
    /// `None`, or dropping this, ends the task.
    changed: mpsc::UnboundedSender<Option<RunId>>,
    task: Mutex<Option<JoinHandle<()>>>,
}

impl PostgresBackend {
    /// Creates or migrates the schema as needed. A newer one, or another program's, is refused.
    pub async fn open(address: &Address) -> Result<Self, PostgresError> {
        address.migrate(MIGRATIONS).await?;
        let owner = uuid::Uuid::now_v7().to_string();
        let presence = Presence::begin(address, &owner).await.map_err(address.unusable())?;
        let (pool, news) = (address.pool(READERS), Arc::<News>::default());
        let (changed, changes) = mpsc::unbounded_channel();
        let task = tokio::spawn({
            let (pool, news, channel) = (pool.clone(), news.clone(), address.schema.clone());
            async move { presence.keep_until(news.spread(changes, &pool, &channel), &news).await }
        });
        let writer = Writer::new(address.clone());
        Ok(Self { owner, pool, writer, news, changed, task: Some(task).into() })
    }

    async fn fetch(&self, statement: impl Fn() -> Statement) -> Result<Vec<PgRow>, RuntimeError> {
        patiently(|| statement().fetch_all(&self.pool)).await.map_err(failure)
    }

    async fn select<T: for<'r> FromRow<'r, PgRow>>(
        &self,
        statement: impl Fn() -> Statement,
    ) -> Result<Vec<T>, RuntimeError> {
        self.fetch(statement).await?.iter().map(|row| T::from_row(row).map_err(failure)).collect()
    }

    async fn select_runs(
        &self,
        statement: impl Fn() -> Statement,
    ) -> Result<Vec<RunRow>, RuntimeError> {
        let read = |row| runs::read(row).map_err(|error| RuntimeError::Database(error.into()));
        self.fetch(statement).await?.iter().map(read).collect()
    }

    fn announce(&self, run: RunId) {
        // Only a backend that is closing has nobody to pass it on.
        let _ = self.changed.send(Some(run));
    }
}

fn bounded(number: u64) -> i64 {
    i64::try_from(number).unwrap_or(i64::MAX)
}

fn failure(error: sqlx::Error) -> RuntimeError {
    match code(&error).as_deref() {
        // A run or a `seq` that exists already, or a run that has moved on.
        Some("23505") => RuntimeError::Conflict,
        Some("53100") => RuntimeError::StoreFull,
        _ if matches!(error, sqlx::Error::PoolClosed) => RuntimeError::StoreClosed,
        _ if is_passing(&error) => RuntimeError::StoreUnreachable(error.to_string()),
        _ => RuntimeError::Database(Arc::new(error)),
    }
}

#[async_trait]
impl Backend for PostgresBackend {
    async fn commit(&self, writes: &[RunWrite]) -> Result<(), RuntimeError> {
        if self.pool.is_closed() {
            return Err(RuntimeError::StoreClosed);
        }
        self.writer.commit(&self.owner, writes).await.map_err(failure)?;
        writes.iter().for_each(|write| self.announce(write.run));
        Ok(())
    }

    async fn release(&self, run: RunId, epoch: u64) -> Result<(), RuntimeError> {
        let sql = "UPDATE runs SET owner = NULL WHERE id = $1 AND epoch = $2 AND owner <> $3";
        self.fetch(|| query(sql).bind(run.to_string()).bind(bounded(epoch)).bind(SUPERVISOR))
            .await?;
        self.announce(run);
        Ok(())
    }

    async fn run(&self, run: RunId) -> Result<Option<RunRow>, RuntimeError> {
        Ok(self.select_runs(|| runs::one(run)).await?.pop())
    }

    fn news(&self, run: RunId) -> BoxFuture<'static, ()> {
        self.news.of(run)
    }

    async fn runs(&self, filter: &RunFilter) -> Result<Vec<RunRow>, RuntimeError> {
        self.select_runs(|| runs::matching(filter)).await
    }

    async fn rows(
        &self,
        run: RunId,
        seqs: RangeInclusive<u64>,
    ) -> Result<Vec<LogRow>, RuntimeError> {
        let sql = "SELECT seq, label, body FROM log
            WHERE run = (SELECT key FROM runs WHERE id = $1) AND seq BETWEEN $2 AND $3 ORDER BY seq";
        let (first, last) = (bounded(*seqs.start()), bounded(*seqs.end()));
        let rows = self.select(|| query(sql).bind(run.to_string()).bind(first).bind(last)).await?;
        let read = |(seq, label, body): (i64, Option<String>, _)| LogRow {
            seq: seq.unsigned_abs(),
            label: label.map(unescaped),
            body,
        };
        Ok(rows.into_iter().map(read).collect())
    }

    async fn find(
        &self,
        run: RunId,
        label: &str,
        at_most: u64,
    ) -> Result<Option<u64>, RuntimeError> {
        let sql = "SELECT seq FROM log WHERE run = (SELECT key FROM runs WHERE id = $1)
            AND label = $2 AND seq <= $3 ORDER BY seq DESC LIMIT 1";
        let find = || query(sql).bind(run.to_string()).bind(escaped(label)).bind(bounded(at_most));
        Ok(self.select::<(i64,)>(find).await?.pop().map(|(seq,)| seq.unsigned_abs()))
    }

    async fn blob(&self, id: &BlobId) -> Result<Option<Vec<u8>>, RuntimeError> {
        let found = self.select(|| query("SELECT bytes FROM blobs WHERE id = $1").bind(&id[..]));
        Ok(found.await?.pop().map(|(bytes,)| bytes))
    }

    async fn attachments(&self, run: RunId) -> Result<Vec<(String, BlobId)>, RuntimeError> {
        let sql = "SELECT name, blob FROM blob_uses
            WHERE run = (SELECT key FROM runs WHERE id = $1) AND is_attachment ORDER BY name";
        let rows: Vec<(String, Vec<u8>)> = self.select(|| query(sql).bind(run.to_string())).await?;
        // An id of the wrong length finds no blob, and is reported as damage then.
        let read = |(name, id): (_, Vec<u8>)| (unescaped(name), id.try_into().unwrap_or_default());
        Ok(rows.into_iter().map(read).collect())
    }

    async fn request_cancel(&self, run: RunId) -> Result<(), RuntimeError> {
        // The lock keeps the run from stopping in between, which would leave the note behind.
        let sql = "INSERT INTO cancel_requests
            SELECT key FROM runs WHERE id = $1 AND status = 'running' FOR SHARE ON CONFLICT DO NOTHING";
        self.fetch(|| query(sql).bind(run.to_string())).await.map(drop)
    }

    async fn cancel_requests(&self) -> Result<Vec<RunId>, RuntimeError> {
        let sql = "SELECT id FROM runs WHERE key = ANY (ARRAY(SELECT run FROM cancel_requests))";
        self.select::<(String,)>(|| query(sql)).await?.iter().map(|(id,)| id.parse()).collect()
    }

    async fn delete(&self, runs: &[(RunId, u64)]) -> Result<u64, RuntimeError> {
        let (ids, epochs): (Vec<_>, Vec<_>) =
            runs.iter().map(|&(run, epoch)| (run.to_string(), bounded(epoch))).unzip();
        let delete = || query("SELECT delete_runs($1, $2)").bind(&ids).bind(&epochs);
        Ok(self.select::<(i64,)>(delete).await?.pop().map_or(0, |(count,)| count.unsigned_abs()))
    }

    async fn items(
        &self,
        namespace: &str,
        keys: Keys<'_>,
        now: Timestamp,
    ) -> Result<Vec<(String, Vec<u8>)>, RuntimeError> {
        let (first, last) = match keys {
            Keys::Exact(key) => (escaped(key), escaped(key)),
            Keys::Prefix(it) => (escaped(it), escaped(it) + &char::MAX.to_string().repeat(8)),
        };
        let sql = "SELECT key, value FROM items WHERE namespace = $1 AND key BETWEEN $2 AND $3
            AND (expires_at IS NULL OR expires_at > $4) ORDER BY key";
        let now = now.as_microsecond();
        let items =
            self.select(|| query(sql).bind(escaped(namespace)).bind(&first).bind(&last).bind(now));
        Ok(items.await?.into_iter().map(|(key, value)| (unescaped(key), value)).collect())
    }

    async fn write_item(&self, item: ItemWrite) -> Result<(), RuntimeError> {
        let write = || commit::with_items(query("SELECT write_items($1, $2, $3, $4)"), [&item]);
        self.fetch(write).await.map(drop)
    }

    /// PostgreSQL's own vacuum makes the space usable again.
    async fn reclaim(&self, now: Timestamp) -> Result<(), RuntimeError> {
        let sql = "WITH dead AS (DELETE FROM commits WHERE made_at < now() - interval '1 day')
            DELETE FROM items WHERE expires_at <= $1";
        self.fetch(|| query(sql).bind(now.as_microsecond())).await.map(drop)
    }

    async fn setting_or(&self, name: &str, value: &str) -> Result<String, RuntimeError> {
        let sql = "INSERT INTO settings VALUES ($1, $2)
            ON CONFLICT (name) DO UPDATE SET value = settings.value RETURNING value";
        let set = self.select(|| query(sql).bind(escaped(name)).bind(escaped(value))).await?.pop();
        set.map(|(value,)| unescaped(value)).ok_or_else(|| failure(sqlx::Error::RowNotFound))
    }

    async fn close(&self) {
        self.writer.close().await;
        let _ = self.changed.send(None);
        if let Some(task) = self.task.lock().await.take() {
            let _ = task.await;
        }
        self.pool.close().await;
    }
}
