//! What can go wrong around a run. A node's own failure is an [`Ending`](crate::Ending) instead.

use std::path::PathBuf;
use std::sync::Arc;

use askgraph_graph::StepPath;

use crate::records::RunStatus;
use crate::run_id::RunId;

/// A request that the runtime refused, or a fault in the store.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum RuntimeError {
    #[error("`{0}` is not a run id")]
    InvalidRunId(String),
    #[error("there is no run {0}")]
    RunNotFound(RunId),
    #[error("run {run} has no step `{path}`")]
    StepNotFound { run: RunId, path: StepPath },

    #[error("run {run} has already {status}")]
    RunEnded { run: RunId, status: RunStatus },
    #[error("the gate of run {0} has already been answered")]
    AlreadyAnswered(RunId),
    #[error("run {0} is not waiting at a gate")]
    NotPaused(RunId),
    #[error("run {0} is waiting at a gate and needs an answer")]
    NeedsAnswer(RunId),
    #[error("`{node}` rejected the answer: {message}")]
    AnswerRejected { node: String, message: String },
    #[error("run {0} is still being run by a live process")]
    OwnerAlive(RunId),
    #[error("run {0} was taken over by another process")]
    TakenOver(RunId),
    #[error("run {run} cannot continue on this graph: {reason}")]
    GraphChanged { run: RunId, reason: String },
    #[error("run {0} was cut off because the async runtime shut down")]
    Aborted(RunId),

    #[error("step `{path}` asked for a `{kind}` effect that the run did not record")]
    EffectDiverged { path: StepPath, kind: String },
    #[error("{what} cannot be written as JSON: {message}")]
    Encode { what: &'static str, message: String },
    #[error("checkpoint {seq} of run {run} cannot be read: {message}")]
    Unreadable { run: RunId, seq: u64, message: String },

    #[error("a run can be continued only from a store")]
    NoStore,
    #[error("the store is closed")]
    StoreClosed,
    #[error("{} is not a run store", path.display())]
    NotAStore { path: PathBuf },
    #[error(
        "{} has format version {found}, but this release reads up to {supported}: upgrade to open it",
        path.display()
    )]
    NewerFormat { path: PathBuf, found: u32, supported: u32 },
    #[error("cannot use {}: {message}", path.display())]
    File { path: PathBuf, message: String },
    #[error("the run store failed: {0}")]
    Database(Arc<sqlx::Error>),
}

impl From<sqlx::Error> for RuntimeError {
    fn from(error: sqlx::Error) -> Self {
        match error {
            sqlx::Error::PoolClosed => Self::StoreClosed,
            error => Self::Database(Arc::new(error)),
        }
    }
}

impl RuntimeError {
    pub(crate) fn file(path: impl Into<PathBuf>, error: impl ToString) -> Self {
        Self::File { path: path.into(), message: error.to_string() }
    }

    /// SQLite's extended result code, if SQLite reported the error.
    pub(crate) fn sqlite_code(&self) -> Option<i32> {
        let Self::Database(error) = self else { return None };
        error.as_database_error()?.code()?.parse().ok()
    }

    /// Whether another connection held the lock that was needed.
    pub(crate) fn is_busy(&self) -> bool {
        const SQLITE_BUSY: i32 = 5;
        self.sqlite_code().is_some_and(|code| code & 0xff == SQLITE_BUSY)
    }
}
