//! How a run ends, and the handle that waits for it.

use askgraph_graph::StepPath;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::task::JoinHandle;

use crate::error::RuntimeError;
use crate::run_id::RunId;

/// A run in progress. Dropping the handle does not stop the run.
#[derive(Debug)]
pub struct RunHandle<S> {
    pub(crate) id: RunId,
    pub(crate) task: JoinHandle<Result<Outcome<S>, RuntimeError>>,
}

impl<S> RunHandle<S> {
    /// The run's id.
    pub fn id(&self) -> RunId {
        self.id
    }

    /// Waits until the run has finished, paused or failed, and that fact is on disk.
    ///
    /// An error means that the run could not be saved. A node's failure is [`Ending::Failed`].
    pub async fn outcome(self) -> Result<Outcome<S>, RuntimeError> {
        match self.task.await.map_err(|error| error.try_into_panic()) {
            Ok(result) => result,
            Err(Ok(panic)) => std::panic::resume_unwind(panic),
            Err(Err(_)) => Err(RuntimeError::Aborted(self.id)),
        }
    }
}

/// Where a run stopped.
#[derive(Clone, Debug)]
pub struct Outcome<S> {
    /// The run.
    pub run_id: RunId,
    /// The final state, or the state that the waiting gate or the failing node saw.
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
    /// A gate is waiting for an answer. The run holds no memory meanwhile.
    Paused {
        /// The gate.
        node: String,
        /// This visit to the gate.
        path: StepPath,
        /// What the gate asks.
        prompt: Value,
    },
    /// A node, its router or the reducer failed, or a retry bound was used up.
    Failed {
        /// The node at fault.
        node: String,
        /// The step at fault.
        path: StepPath,
        /// What went wrong.
        message: String,
    },
}

impl Ending {
    pub(crate) fn paused(path: StepPath, prompt: Value) -> Self {
        Self::Paused { node: path.node.to_string(), path, prompt }
    }

    pub(crate) fn failed(path: StepPath, message: String) -> Self {
        Self::Failed { node: path.node.to_string(), path, message }
    }
}
