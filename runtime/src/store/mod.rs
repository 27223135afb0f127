//! Keeps runs in a backend: one writer that commits in groups, and readers that never block it.

mod cancel;
mod export;
mod follow;
mod frame;
mod items;
mod key;
mod lease;
mod log;
mod retention;
mod runs;
mod seal;
mod sealer;
mod states;
mod supervised;
mod writer;

use std::collections::HashSet;
use std::fmt;
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock};

use tokio::sync::{mpsc, oneshot, watch};

use self::cancel::Running;
pub use self::export::RunExport;
pub use self::follow::{EventStream, StateStream, StepState};
pub use self::items::Namespace;
pub use self::key::Key;
pub(crate) use self::lease::{FIRST_EPOCH, Lease};
pub use self::retention::Retention;
use self::seal::Seal;
pub use self::sealer::Sealer;
use self::writer::Command;
use crate::backend::{Backend, MemoryBackend, SqliteBackend};
use crate::clock::Clock;
use crate::error::RuntimeError;
use crate::run_id::RunId;
use crate::supervision::Supervisor;

/// An open run store. Clones share it, and several processes may open the same file.
///
/// ```
/// # use askgraph_runtime::{RunFilter, Store};
/// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let folder = tempfile::tempdir()?;
/// let store = Store::open(folder.path().join("runs.db")).await?;
/// assert!(store.runs(&RunFilter::default()).await?.is_empty());
/// store.close().await;
/// # Ok(()) }
/// ```
#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    backend: Arc<dyn Backend>,
    seal: Seal,
    clock: Clock,
    /// Whether other stores may use the same runs, and so ask for one to be cancelled.
    is_shared: bool,
    supervisor: OnceLock<Box<dyn Supervisor>>,
    writer: mpsc::UnboundedSender<Command>,
    running: Mutex<Running>,
    /// Runs, by epoch, that this store gave up without being able to tell the backend.
    abandoned: Mutex<HashSet<(RunId, u64)>>,
    /// Every lease holds a receiver, which lets `close` wait for them all.
    active_runs: watch::Sender<()>,
}

impl Store {
    /// Opens an unencrypted store in the SQLite file at `path`, creating it if needed.
    pub async fn open(path: impl AsRef<Path>) -> Result<Self, RuntimeError> {
        Self::open_with_key(path, None).await
    }

    /// Like [`open`](Self::open). With a key, checkpoints, large values, attachments, titles and
    /// shared items are encrypted.
    ///
    /// A store keeps the choice that it was created with. Any other fails with
    /// [`KeyNeeded`](RuntimeError::KeyNeeded), [`WrongKey`](RuntimeError::WrongKey) or
    /// [`NotEncrypted`](RuntimeError::NotEncrypted).
    pub async fn open_with_key(
        path: impl AsRef<Path>,
        key: Option<Key>,
    ) -> Result<Self, RuntimeError> {
        Self::with_backend(SqliteBackend::open(path).await?, key).await
    }

    /// Opens a store on any backend.
    pub async fn with_backend(
        backend: impl Backend,
        key: Option<Key>,
    ) -> Result<Self, RuntimeError> {
        match Seal::for_store(&backend, key).await {
            Ok(seal) => Ok(Self::start(Arc::new(backend), seal, Clock::System, true)),
            Err(error) => {
                backend.close().await;
                Err(error)
            }
        }
    }

    /// A store that lasts as long as this process. Call it inside a tokio runtime.
    pub fn in_memory() -> Self {
        Self::in_memory_with(Clock::System)
    }

    /// Waits for the runs in progress on this store to stop, then closes it and all its clones.
    ///
    /// Exiting without this loses nothing that was announced, but leaves those runs interrupted.
    pub async fn close(&self) {
        self.idle().await;
        self.close_now().await;
    }

    /// Waits until no run is in progress on this store, or it has been closed.
    pub async fn idle(&self) {
        tokio::select! {
            () = self.0.active_runs.closed() => {}
            () = self.0.writer.closed() => {}
        }
    }

    /// Closes it without waiting. The runs in progress save nothing more, and are left interrupted.
    pub async fn close_now(&self) {
        // An error from either call means that another clone closed the store first.
        let (on_closed, closed) = oneshot::channel();
        let _ = self.0.writer.send(Command::Close(on_closed));
        let _ = closed.await;
    }

    pub(crate) fn in_memory_with(clock: Clock) -> Self {
        Self::start(Arc::new(MemoryBackend::default()), Seal::default(), clock, false)
    }

    pub(crate) fn clock(&self) -> Clock {
        self.0.clock
    }

    fn start(backend: Arc<dyn Backend>, seal: Seal, clock: Clock, is_shared: bool) -> Self {
        let (writer, commands) = mpsc::unbounded_channel();
        tokio::spawn(writer::serve(backend.clone(), commands));
        let (supervisor, running, abandoned, active_runs) = Default::default();
        Self(Arc::new(Shared {
            backend,
            seal,
            clock,
            is_shared,
            supervisor,
            writer,
            running,
            abandoned,
            active_runs,
        }))
    }
}

impl fmt::Debug for Store {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Store").finish_non_exhaustive()
    }
}
