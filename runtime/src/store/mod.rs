//! The SQLite file that keeps runs: one writer that commits in groups, and separate readers.

mod commit;
mod entry;
mod format;
mod lease;
mod log;
mod owner;
mod runs;
mod states;
mod writer;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use sqlx::sqlite::{SqliteConnectOptions, SqlitePoolOptions, SqliteSynchronous};
use sqlx::{ConnectOptions, SqlitePool};
use tokio::sync::{mpsc, oneshot, watch};

pub(crate) use self::entry::{Append, Entry, EntryKind, NewRun, Payload};
pub use self::format::FORMAT_VERSION;
pub(crate) use self::lease::{FIRST_EPOCH, Lease};
pub(crate) use self::log::{Stored, StoredEntry};
use self::owner::{Owner, Owners};
pub(crate) use self::writer::Claim;
use self::writer::{Command, Writer};
use crate::error::RuntimeError;
use crate::event::Event;
use crate::run_id::RunId;

/// How long to wait for another process to finish writing.
const BUSY_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_READERS: u32 = 4;
/// Each number of rows in a multi-row statement is a prepared statement of its own.
const CACHED_STATEMENTS: usize = 256;

/// An open run store. Clones share it, and several processes may open the same file.
#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    path: PathBuf,
    readers: SqlitePool,
    writer: mpsc::UnboundedSender<Command>,
    owners: Owners,
    /// Every run in progress holds a receiver, which lets `close` wait for them all.
    active_runs: watch::Sender<()>,
}

impl Store {
    /// Opens the store at `path`, creating it and its folder or migrating it as needed.
    ///
    /// A file from a newer release or from another program is refused and left as it is.
    pub async fn open(path: impl AsRef<Path>) -> Result<Self, RuntimeError> {
        let path = path.as_ref();
        if let Some(folder) = path.parent() {
            std::fs::create_dir_all(folder).map_err(|error| RuntimeError::file(folder, error))?;
        }
        let options = SqliteConnectOptions::new()
            .filename(std::path::absolute(path).map_err(|error| RuntimeError::file(path, error))?)
            .synchronous(SqliteSynchronous::Full)
            .busy_timeout(BUSY_TIMEOUT)
            .statement_cache_capacity(CACHED_STATEMENTS)
            .disable_statement_logging();
        let connection = format::connect(&options.clone().create_if_missing(true), path).await?;

        // Every process must find the same owner files, whichever link it opened the store by.
        let path = path.canonicalize().map_err(|error| RuntimeError::file(path, error))?;
        let owners = Owners::beside(&path);
        let (writer, commands) = mpsc::unbounded_channel();
        tokio::spawn(Writer { connection, owner: Owner::register(&owners)? }.serve(commands));
        let readers = SqlitePoolOptions::new()
            .max_connections(MAX_READERS)
            .test_before_acquire(false)
            .connect_lazy_with(options.pragma("query_only", "ON"));
        let active_runs = watch::Sender::new(());
        Ok(Self(Arc::new(Shared { path, readers, writer, owners, active_runs })))
    }

    /// The store's file.
    pub fn path(&self) -> &Path {
        &self.0.path
    }

    /// Waits for the runs in progress on this store to stop, then closes it and all its clones.
    ///
    /// Exiting without this loses nothing that was announced, but leaves those runs interrupted.
    pub async fn close(&self) {
        self.0.active_runs.closed().await;
        self.0.readers.close().await;
        // An error from either call means that another clone closed the store first.
        let (on_closed, closed) = oneshot::channel();
        let _ = self.0.writer.send(Command::Close(on_closed));
        let _ = closed.await;
    }

    pub(crate) fn lease(
        &self,
        run: RunId,
        epoch: i64,
        last_seq: u64,
        events: Option<mpsc::UnboundedSender<Event>>,
    ) -> Arc<Lease> {
        Arc::new(Lease::new(run, epoch, last_seq, events, self.0.active_runs.subscribe()))
    }

    /// Queues an entry. Its lease learns whether it was saved.
    pub(crate) fn append(&self, append: Append) {
        if let Err(mpsc::error::SendError(Command::Append(append))) =
            self.0.writer.send(Command::Append(append))
        {
            append.lease.revoke(RuntimeError::StoreClosed);
        }
    }

    /// Makes this store the run's owner, unless the run has moved on since it was read.
    pub(crate) async fn claim(&self, claim: Claim) -> Result<bool, RuntimeError> {
        let (reply, result) = oneshot::channel();
        self.0.writer.send(Command::Claim(claim, reply)).map_err(|_| RuntimeError::StoreClosed)?;
        result.await.map_err(|_| RuntimeError::StoreClosed)?
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Store").field(&self.0.path).finish()
    }
}
