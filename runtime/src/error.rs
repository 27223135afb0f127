//! What can go wrong around a run. A node's own failure is an [`Ending`](crate::Ending) instead.

use std::path::PathBuf;
use std::sync::Arc;

use askgraph_graph::{Fault, StepPath};

use crate::records::RunStatus;
use crate::run_id::RunId;

/// A request that the runtime refused, or a fault in the store.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "the messages describe the variants and their fields")]
pub enum RuntimeError {
    #[error("`{0}` is not a run id")]
    InvalidRunId(String),
    #[error(
        "`{0}` is not a run status: running, interrupted, paused, finished, failed or cancelled"
    )]
    InvalidStatus(String),
    #[error("there is no run {0}")]
    RunNotFound(RunId),
    #[error("run {run} has no step `{path}`")]
    StepNotFound { run: RunId, path: StepPath },
    #[error("the graph has no node `{0}` to break at")]
    UnknownBreakpoint(String),

    #[error("run {run} has already ended: it is {status}")]
    RunEnded { run: RunId, status: RunStatus },
    #[error("the gate of run {0} has already been answered")]
    AlreadyAnswered(RunId),
    #[error("run {0} is not waiting at a gate")]
    NotPaused(RunId),
    #[error("run {run} is {status}, and only a failed run can be retried")]
    NotFailed { run: RunId, status: RunStatus },
    #[error("run {run} is {status}, and only a run that has ended can be compacted")]
    NotEnded { run: RunId, status: RunStatus },
    #[error("run {0} is paused: answer its gate, or proceed from its breakpoint")]
    NeedsAnswer(RunId),
    #[error("run {run} has no open gate `{path}`")]
    NoSuchGate { run: RunId, path: StepPath },
    #[error("run {run} is waiting at {open} gates: say which one the answer is for")]
    SeveralGates { run: RunId, open: usize },
    #[error("`{node}` rejected the answer: {message}")]
    AnswerRejected { node: String, message: String },
    #[error("the state cannot be edited: {0}")]
    InvalidEdit(String),
    #[error("run {0} is still being run by a live process")]
    OwnerAlive(RunId),
    #[error("run {0} was taken over by another process")]
    TakenOver(RunId),
    #[error("run {0} was released, for another process to go on with")]
    Released(RunId),
    #[error("run {run} was cut off {times} times without finishing a step")]
    Futile { run: RunId, times: usize },
    #[error("run {run} is saved, but no worker could be told of it yet: {message}")]
    NotDispatched { run: RunId, message: String },
    #[error("run {0} was interrupted, and has nothing more until it is recovered")]
    Interrupted(RunId),
    #[error("run {0} was compacted, so only its final state is left")]
    Compacted(RunId),
    #[error("run {run} cannot continue on this graph: {reason}")]
    GraphChanged { run: RunId, reason: String },
    #[error("run {0} was cut off because the async runtime shut down")]
    Aborted(RunId),
    #[error("run {run} was cut off because its state {message}")]
    Panicked { run: RunId, message: String },
    #[error("run {0} was cancelled")]
    Cancelled(RunId),

    #[error("step `{path}` asked for a `{kind}` effect that the run did not record")]
    EffectDiverged { path: StepPath, kind: String },
    #[error(transparent)]
    EffectFailed(Fault),
    #[error("{what} cannot be written as JSON: {message}")]
    Encode { what: &'static str, message: String },
    #[error("checkpoint {seq} of run {run} cannot be read: {message}")]
    Unreadable { run: RunId, seq: u64, message: String },
    #[error("the item `{key}` in `{namespace}` cannot be read: {message}")]
    UnreadableItem { namespace: String, key: String, message: String },

    #[error("this is not an exported run: {0}")]
    NotAnExport(String),
    #[error("the exported run is damaged: {0}")]
    DamagedExport(String),
    #[error(
        "the exported run has format version {found}, but this release reads up to {supported}: \
         upgrade to import it"
    )]
    NewerExport { found: u64, supported: u64 },
    #[error("run {0} is already in this store")]
    RunExists(RunId),

    #[error("a key is 32 bytes, written as 64 hexadecimal digits")]
    InvalidKey,
    #[error("the run store is encrypted, and no key was given")]
    KeyNeeded,
    #[error("the run store was encrypted with another key")]
    WrongKey,
    #[error("the run store was created without a key, and only a new store can be encrypted")]
    NotEncrypted,

    #[error("this needs a store, and the run was given none")]
    NoStore,
    #[error("the store is closed")]
    StoreClosed,
    #[error("the run store has no room left: free some space, then recover the run")]
    StoreFull,
    #[error("the run store stayed locked by another process")]
    StoreBusy,
    #[error("the run store cannot be reached: {0}")]
    StoreUnreachable(String),
    #[error("another owner changed the run first")]
    Conflict,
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
    Database(Arc<dyn std::error::Error + Send + Sync>),
}

impl RuntimeError {
    pub(crate) fn file(path: impl Into<PathBuf>, error: impl ToString) -> Self {
        Self::File { path: path.into(), message: error.to_string() }
    }

    pub(crate) fn unreadable(run: RunId, seq: u64, message: impl ToString) -> Self {
        Self::Unreadable { run, seq, message: message.to_string() }
    }

    pub(crate) fn missing(run: RunId, seq: u64) -> Self {
        Self::unreadable(run, seq, "it is missing")
    }
}

impl From<RuntimeError> for Fault {
    fn from(error: RuntimeError) -> Self {
        match error {
            RuntimeError::EffectFailed(fault) => fault,
            RuntimeError::Encode { .. } | RuntimeError::NoStore => {
                Self::new(Self::PERMANENT, error)
            }
            error => Self::new(Self::ERROR, error),
        }
    }
}
