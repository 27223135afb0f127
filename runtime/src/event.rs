//! What a listener hears while a run goes on.

use askgraph_graph::StepPath;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::outcome::Ending;
use crate::run_id::RunId;

/// Something that happened in a run. With a store, it is on disk before it is sent.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Event {
    /// The run.
    pub run_id: RunId,
    /// The event's place in the run's log. It rises across resumes, and skips the entries that
    /// are not announced, such as effects.
    pub seq: u64,
    /// What happened. In JSON its fields sit beside `seq`, with its name as `type`.
    #[serde(flatten)]
    pub kind: EventKind,
}

/// The kinds of [`Event`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum EventKind {
    /// The run began.
    RunStarted,
    /// The run went on after a gate or a crash.
    RunResumed,
    /// A step finished.
    StepFinished {
        /// The step's node.
        node: String,
        /// The step.
        path: StepPath,
        /// How long the node took, in microseconds.
        duration_us: u64,
        /// What the node returned.
        update: Value,
    },
    /// The run is waiting for an answer.
    RunPaused {
        /// The gate.
        node: String,
        /// This visit to the gate.
        path: StepPath,
        /// What the gate asks.
        prompt: Value,
    },
    /// The run reached the end.
    RunFinished,
    /// The run failed.
    RunFailed {
        /// The node at fault.
        node: String,
        /// The step at fault.
        path: StepPath,
        /// What went wrong.
        message: String,
    },
}

impl From<Ending> for EventKind {
    fn from(ending: Ending) -> Self {
        match ending {
            Ending::Finished => Self::RunFinished,
            Ending::Paused { node, path, prompt } => Self::RunPaused { node, path, prompt },
            Ending::Failed { node, path, message } => Self::RunFailed { node, path, message },
        }
    }
}
