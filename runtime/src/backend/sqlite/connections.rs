//! The connection that writes and those that read.

use std::path::Path;
use std::pin::pin;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use sqlx::sqlite::{SqliteArguments, SqliteConnectOptions, SqliteRow};
use sqlx::{ConnectOptions, Connection, SqliteConnection};
use tokio::runtime::Handle;
use tokio::sync::Semaphore;

use super::errors::Done;
use super::owner::Owner;
use super::script::Script;
use crate::error::RuntimeError;
use crate::lock::lock;

/// How long to wait for another process to finish writing.
pub(super) const BUSY_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_READERS: u32 = 4;
/// How far a connection's thread may read ahead of the task that takes its rows.
const BUFFERED_ROWS: usize = 1024;
/// The longest that a commit may hold up a tokio worker.
const QUICK_COMMIT: Duration = Duration::from_millis(1);

pub(super) type Query<'a> = sqlx::query::Query<'a, sqlx::Sqlite, SqliteArguments>;

pub(super) fn options(path: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new()
        .filename(path)
        .busy_timeout(BUSY_TIMEOUT)
        .row_buffer_size(BUFFERED_ROWS)
        .disable_statement_logging()
}

/// Not sqlx's pool, whose timeout fires at once under a paused clock.
pub(super) struct Readers {
    options: SqliteConnectOptions,
    idle: Mutex<Vec<SqliteConnection>>,
    permits: Semaphore,
}

impl Readers {
    pub fn new(path: &Path) -> Self {
        let permits = Semaphore::new(MAX_READERS as usize);
        Self { options: options(path), idle: Mutex::default(), permits }
    }

    pub async fn read<T>(
        &self,
        query: Query<'_>,
        decode: impl Fn(&SqliteRow) -> Done<T>,
    ) -> Done<Vec<T>> {
        let _permit = self.permits.acquire().await.map_err(|_| RuntimeError::StoreClosed)?;
        let idle = lock(&self.idle).pop();
        let mut connection = match idle {
            Some(connection) => connection,
            None => self.options.connect().await?,
        };
        let rows = query.fetch_all(&mut connection).await;
        lock(&self.idle).push(connection);
        rows?.into_iter().map(|row| decode(&row)).collect()
    }

    pub async fn close(&self) {
        let _all = self.permits.acquire_many(MAX_READERS).await;
        self.permits.close();
        let idle = std::mem::take(&mut *lock(&self.idle));
        for connection in idle {
            let _ = connection.close().await;
        }
    }
}

pub(super) struct Writer(Arc<tokio::sync::Mutex<Option<Writing>>>);

struct Writing {
    connection: SqliteConnection,
    /// Kept here so that the backend counts as alive for exactly as long as it can write.
    _owner: Owner,
    /// A moving average over the small commits.
    usual_commit: Duration,
}

impl Writer {
    pub fn new(connection: SqliteConnection, owner: Owner) -> Self {
        let writing = Writing { connection, _owner: owner, usual_commit: QUICK_COMMIT };
        Self(Arc::new(Some(writing).into()))
    }

    pub async fn commit(&self, script: Script, is_small: bool) -> Result<(), RuntimeError> {
        let mut guard = self.0.clone().lock_owned().await;
        let is_lone = script.is_lone();
        let commit = async move {
            guard.as_mut().ok_or(RuntimeError::StoreClosed)?.commit(script, is_small).await
        };
        if is_lone { Ok(commit.await?) } else { to_the_end(commit).await }
    }

    pub async fn write<T: Send + 'static>(
        &self,
        write: impl FnOnce(&mut SqliteConnection) -> BoxFuture<'_, Done<T>> + Send + 'static,
    ) -> Result<T, RuntimeError> {
        let mut guard = self.0.clone().lock_owned().await;
        to_the_end(async move {
            write(&mut guard.as_mut().ok_or(RuntimeError::StoreClosed)?.connection).await
        })
        .await
    }

    /// The last connection to close folds the write-ahead log into the file, which takes a while.
    pub async fn close(&self) {
        let mut guard = self.0.lock().await;
        if let Some(writing) = guard.take() {
            let _ = writing.connection.close().await;
        }
    }
}

impl Writing {
    /// On a fast disk, going to sleep and being woken adds a quarter to a commit's time. So a worker
    /// stays awake for a small one, if another worker is there for other tasks.
    async fn commit(&mut self, script: Script, is_small: bool) -> Done<()> {
        let began = Instant::now();
        let stays_awake = is_small
            && self.usual_commit < QUICK_COMMIT
            && Handle::current().metrics().num_workers() > 1;
        let mut commit = pin!(script.run(&mut self.connection));
        loop {
            if !stays_awake || began.elapsed() >= QUICK_COMMIT {
                break commit.await?;
            }
            match commit.as_mut().now_or_never() {
                Some(done) => break done?,
                None => std::thread::yield_now(),
            }
        }
        if is_small {
            self.usual_commit = (self.usual_commit * 7 + began.elapsed().min(4 * QUICK_COMMIT)) / 8;
        }
        Ok(())
    }
}

/// Gives `work` a task of its own, so that a caller who stops waiting leaves no transaction open.
async fn to_the_end<T: Send + 'static>(
    work: impl Future<Output = Done<T>> + Send + 'static,
) -> Result<T, RuntimeError> {
    Ok(tokio::spawn(work).await.map_err(|_| RuntimeError::StoreClosed)??)
}
