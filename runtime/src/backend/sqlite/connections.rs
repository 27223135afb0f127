//! The connection that writes and those that read, and the threads on which they work.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use rusqlite::{Connection, OpenFlags};
use tokio::runtime::Handle;
use tokio::sync::Semaphore;

use super::commit;
use super::errors::{Done, Failed};
use super::owner::Owner;
use crate::backend::RunWrite;
use crate::error::RuntimeError;
use crate::lock::lock;

/// How long to wait for another process to finish writing.
pub(super) const BUSY_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_READERS: u32 = 4;
const CACHED_STATEMENTS: usize = 32;
/// A commit may hold up a tokio worker only while commits have been taking less than this.
const QUICK_COMMIT: Duration = Duration::from_millis(1);
const SMALL_COMMIT_ROWS: usize = 32;
const SMALL_COMMIT_BLOB_BYTES: usize = 64 << 10;

pub(super) fn connect(path: &Path, flags: OpenFlags) -> Done<Connection> {
    let flags = flags | OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let connection = Connection::open_with_flags(path, flags)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    connection.set_prepared_statement_cache_capacity(CACHED_STATEMENTS);
    Ok(connection)
}

/// Runs `work` on a thread that may block.
pub(super) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Done<T> + Send + 'static,
) -> Result<T, RuntimeError> {
    let done = tokio::task::spawn_blocking(work).await.map_err(|_| RuntimeError::StoreClosed)?;
    done.map_err(|Failed(error)| error)
}

pub(super) struct Readers {
    path: PathBuf,
    idle: Mutex<Vec<Connection>>,
    permits: Semaphore,
}

impl Readers {
    pub fn new(path: PathBuf) -> Self {
        Self { path, idle: Mutex::default(), permits: Semaphore::new(MAX_READERS as usize) }
    }

    pub async fn read<T: Send + 'static>(
        &self,
        read: impl FnOnce(&Connection) -> Done<T> + Send + 'static,
    ) -> Result<T, RuntimeError> {
        let _permit = self.permits.acquire().await.map_err(|_| RuntimeError::StoreClosed)?;
        let (idle, path) = (lock(&self.idle).pop(), self.path.clone());
        let (found, connection) = blocking(move || {
            let connection = idle.map_or_else(|| connect(&path, OpenFlags::empty()), Ok)?;
            Ok((read(&connection)?, connection))
        })
        .await?;
        lock(&self.idle).push(connection);
        Ok(found)
    }

    pub async fn close(&self) {
        let _all = self.permits.acquire_many(MAX_READERS).await;
        self.permits.close();
        lock(&self.idle).clear();
    }
}

pub(super) struct Writer(Arc<tokio::sync::Mutex<Option<Writing>>>);

struct Writing {
    connection: Connection,
    /// Kept here so that the backend counts as alive for exactly as long as it can write.
    owner: Owner,
    /// A moving average over the small commits.
    usual_commit: Duration,
}

impl Writer {
    pub fn new(connection: Connection, owner: Owner) -> Self {
        let writing = Writing { connection, owner, usual_commit: QUICK_COMMIT };
        Self(Arc::new(Some(writing).into()))
    }

    /// On a fast disk, waking another thread and being woken by it takes as long as the commit. So
    /// a lone run's small commit is made in place, if another worker is there for other tasks.
    pub async fn commit(&self, writes: &[RunWrite]) -> Result<(), RuntimeError> {
        let mut guard = self.0.clone().lock_owned().await;
        let writing = guard.as_mut().ok_or(RuntimeError::StoreClosed)?;
        if is_small(writes)
            && writing.usual_commit < QUICK_COMMIT
            && Handle::current().metrics().num_workers() > 1
        {
            match writing.commit(writes, Duration::ZERO) {
                Err(Failed(RuntimeError::StoreBusy)) => {}
                done => return done.map_err(|Failed(error)| error),
            }
        }
        let writes = writes.to_vec();
        blocking(move || {
            guard.as_mut().ok_or(RuntimeError::StoreClosed)?.commit(&writes, BUSY_TIMEOUT)
        })
        .await
    }

    pub async fn write<T: Send + 'static>(
        &self,
        write: impl FnOnce(&Connection) -> Done<T> + Send + 'static,
    ) -> Result<T, RuntimeError> {
        let guard = self.0.clone().lock_owned().await;
        blocking(move || {
            let connection = &guard.as_ref().ok_or(RuntimeError::StoreClosed)?.connection;
            connection.busy_timeout(BUSY_TIMEOUT)?;
            write(connection)
        })
        .await
    }

    /// The last connection to close folds the write-ahead log into the file, which takes a while.
    pub async fn close(&self) {
        let mut guard = self.0.clone().lock_owned().await;
        let _ = tokio::task::spawn_blocking(move || drop(guard.take())).await;
    }
}

impl Writing {
    fn commit(&mut self, writes: &[RunWrite], patience: Duration) -> Done<()> {
        let began = Instant::now();
        self.connection.busy_timeout(patience)?;
        commit::commit(&self.connection, &self.owner.name, writes)?;
        if is_small(writes) {
            self.usual_commit = (self.usual_commit * 7 + began.elapsed().min(4 * QUICK_COMMIT)) / 8;
        }
        Ok(())
    }
}

fn is_small(writes: &[RunWrite]) -> bool {
    let [write] = writes else { return false };
    let blob_bytes: usize = write.blobs.iter().map(|blob| blob.bytes.len()).sum();
    write.rows.len() <= SMALL_COMMIT_ROWS && blob_bytes <= SMALL_COMMIT_BLOB_BYTES
}
