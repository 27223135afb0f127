//! How a run ends, and the handle that waits for it.

use askgraph_graph::{Failure, StepPath};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::error::RuntimeError;
use crate::records::RunStatus;
use crate::run_id::RunId;
use crate::store::{EventStream, Store};

/// A run in progress. Dropping the handle does not stop the run.
#[derive(Debug)]
pub struct RunHandle<S> {
    pub(crate) id: RunId,
    pub(crate) task: JoinHandle<Result<Outcome<S>, RuntimeError>>,
    pub(crate) cancellation: CancellationToken,
    /// The store, and the last entry from before this stretch of the run.
    pub(crate) log: Option<(Store, u64)>,
}

impl<S> RunHandle<S> {
    /// The run's id.
    pub fn id(&self) -> RunId {
        self.id
    }

    /// The events from this start, resume or fork until the run next stops, whenever it is called.
    ///
    /// Events are read from the log, so a run with no store gives
    /// [`NoStore`](RuntimeError::NoStore). [`Store::in_memory`] is enough.
    pub fn events(&self) -> Result<EventStream, RuntimeError> {
        let (store, after) = self.log.as_ref().ok_or(RuntimeError::NoStore)?;
        Ok(store.events(self.id, *after).until_next_stop())
    }

    /// Drops the running nodes and ends the run as [`Ending::Cancelled`], unless it has stopped.
    /// [`Store::cancel`] does the same by id, from any process.
    pub fn cancel(&self) {
        self.cancellation.cancel();
    }

    /// Waits until the run has stopped, and that fact is on disk.
    ///
    /// An error means that the run could not be saved. A node's failure is [`Ending::Failed`].
    pub async fn outcome(self) -> Result<Outcome<S>, RuntimeError> {
        self.task.await.unwrap_or(Err(RuntimeError::Aborted(self.id)))
    }
}

/// Where a run stopped.
#[derive(Clone, Debug)]
pub struct Outcome<S> {
    /// The run.
    pub run_id: RunId,
    /// The final state, or the state that the first waiting or failing node saw.
    pub state: S,
    /// Why it stopped.
    pub ending: Ending,
}

/// Why a run stopped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Ending {
    /// Every branch reached the end.
    Finished,
    /// Every branch that is left waits at a gate or a breakpoint. The run holds no memory.
    Paused(Pause),
    /// A node, its router or the reducer failed, or a retry bound was used up.
    Failed {
        /// The node at fault, as in `review/draft`.
        node: String,
        /// The step at fault.
        path: StepPath,
        /// The [class](crate::Fault) of the error.
        class: String,
        /// What went wrong.
        message: String,
    },
    /// It was cancelled.
    Cancelled,
}

/// What a paused run waits for. Both lists are in order of path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pause {
    /// The gates that are open.
    pub gates: Vec<OpenGate>,
    /// The steps that breakpoints hold back.
    pub breakpoints: Vec<StepPath>,
}

/// A gate that waits for an answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenGate {
    /// This visit to the gate.
    pub path: StepPath,
    /// What the gate asks.
    pub prompt: Value,
}

impl Ending {
    /// The status in which this leaves the run.
    pub fn status(&self) -> RunStatus {
        match self {
            Self::Finished => RunStatus::Finished,
            Self::Paused(_) => RunStatus::Paused,
            Self::Failed { .. } => RunStatus::Failed,
            Self::Cancelled => RunStatus::Cancelled,
        }
    }

    /// The gates that are open. Only a paused run has any.
    pub fn gates(&self) -> &[OpenGate] {
        match self {
            Self::Paused(pause) => &pause.gates,
            _ => &[],
        }
    }

    pub(crate) fn breakpoints(&self) -> &[StepPath] {
        match self {
            Self::Paused(pause) => &pause.breakpoints,
            _ => &[],
        }
    }
}

impl From<Failure> for Ending {
    fn from(Failure { path, fault }: Failure) -> Self {
        let (class, message) = (fault.class.into_owned(), fault.message);
        Self::Failed { node: path.qualified_node(), path, class, message }
    }
}

impl Pause {
    pub(crate) fn is_empty(&self) -> bool {
        self.gates.is_empty() && self.breakpoints.is_empty()
    }
}
