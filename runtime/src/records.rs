//! What readers of a store get back.

use std::fmt;

use askgraph_graph::StepPath;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::run_id::RunId;

/// Where a run stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    /// A live process is running it.
    Running,
    /// Its process died, or could not save it. [`Launch::recover`](crate::Launch::recover) goes on.
    Interrupted,
    /// It is waiting at a gate.
    Paused,
    /// It reached the end.
    Finished,
    /// A node failed.
    Failed,
}

impl RunStatus {
    /// The status as it is spelled in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Running => "running",
            Self::Interrupted => "interrupted",
            Self::Paused => "paused",
            Self::Finished => "finished",
            Self::Failed => "failed",
        }
    }
}

impl fmt::Display for RunStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A stored run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct RunRecord {
    /// The run's id.
    pub id: RunId,
    /// Where it stands.
    pub status: RunStatus,
    /// The thread that it belongs to.
    pub thread: Option<String>,
    /// Whom it runs for.
    pub principal: Option<String>,
    /// Its short description.
    pub title: String,
    /// The access scope under which it last started or resumed.
    pub scope: String,
    /// The fingerprint of the graph on which it started.
    pub graph: String,
    /// When it started.
    pub started_at: Timestamp,
    /// When its status last changed.
    pub updated_at: Timestamp,
}

/// Which runs to list. The default is the newest 50 of all runs.
#[derive(Clone, Debug)]
pub struct RunFilter {
    /// Only the runs of this thread.
    pub thread: Option<String>,
    /// Only the runs of this principal.
    pub principal: Option<String>,
    /// Only runs older than this one. Pass the last run of a page to get the next page.
    pub before: Option<RunId>,
    /// The most runs to return.
    pub limit: u32,
}

impl Default for RunFilter {
    fn default() -> Self {
        Self { thread: None, principal: None, before: None, limit: 50 }
    }
}

/// A finished step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepRecord {
    /// Its place in the run's log, the same as its event's.
    pub seq: u64,
    /// Its node, visit and fan-out position.
    pub path: StepPath,
    /// What the node returned.
    pub update: Value,
    /// The answer that was accepted, if the node is a gate.
    pub answer: Option<Value>,
    /// Its effects, in the order in which they finished.
    pub effects: Vec<EffectRecord>,
    /// When the node started.
    pub started_at: Timestamp,
    /// How long the node took, in microseconds.
    pub duration_us: u64,
}

/// One exchange with the outside world.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct EffectRecord {
    /// The name that the node gave it, such as `query`.
    pub kind: String,
    /// The access scope under which it ran.
    pub scope: String,
    /// What was asked.
    pub request: Value,
    /// What came back.
    pub response: Value,
    /// How long it took, in microseconds.
    pub duration_us: u64,
}
