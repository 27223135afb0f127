//! What readers of a store get back.

use std::fmt;
use std::str::FromStr;

use askgraph_graph::{Exit, Fault, StepPath};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::RuntimeError;
use crate::run_id::RunId;

/// Where a run stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum RunStatus {
    /// A live process is running it.
    Running,
    /// Its process died, or could not save it. [`Launch::recover`](crate::Launch::recover) goes on.
    Interrupted,
    /// It is waiting at gates or breakpoints.
    Paused,
    /// It reached the end.
    Finished,
    /// A node failed. [`Launch::retry`](crate::Launch::retry) goes on.
    Failed,
    /// It was cancelled.
    Cancelled,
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
            Self::Cancelled => "cancelled",
        }
    }

    /// Whether the run has finished, failed or been cancelled.
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Finished | Self::Failed | Self::Cancelled)
    }

    /// Whether the run has ended or is paused.
    pub fn has_stopped(self) -> bool {
        self.stored() != Self::Running
    }

    /// The status as a backend keeps it: an interrupted run is a running one without an owner.
    pub fn stored(self) -> Self {
        if self == Self::Interrupted { Self::Running } else { self }
    }
}

impl FromStr for RunStatus {
    type Err = RuntimeError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        use RunStatus::*;
        let all = [Running, Interrupted, Paused, Finished, Failed, Cancelled];
        let status = all.into_iter().find(|status| status.as_str() == text);
        status.ok_or_else(|| RuntimeError::InvalidStatus(text.to_owned()))
    }
}

impl fmt::Display for RunStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A stored run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RunRecord {
    /// The run's id.
    pub id: RunId,
    /// Where it stands.
    pub status: RunStatus,
    /// How it last stopped, in the word that [`Launch::verdict`](crate::Launch::verdict) chose.
    pub verdict: Option<String>,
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
    /// Where it branched off another run, if it is a fork.
    #[schemars(with = "Option<serde_json::Value>")]
    pub forked_from: Option<ForkPoint>,
    /// Whether it came from an export file.
    pub imported: bool,
    /// Whether its steps were dropped, leaving its final state.
    pub compacted: bool,
    /// When it started.
    #[schemars(with = "String")]
    pub started_at: Timestamp,
    /// When its status last changed.
    #[schemars(with = "String")]
    pub updated_at: Timestamp,
}

/// The origin of a fork.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ForkPoint {
    /// The run that was forked. It may have been deleted since.
    pub run: RunId,
    /// The last step taken from it.
    pub step: StepPath,
}

/// Which runs to list. The default is the newest 50 of all runs.
#[derive(Clone, Debug)]
pub struct RunFilter {
    /// Only the runs of this thread.
    pub thread: Option<String>,
    /// Only the runs of this principal.
    pub principal: Option<String>,
    /// Only the runs with this status.
    pub status: Option<RunStatus>,
    /// Only runs older than this one. Pass the last run of a page to get the next page.
    pub before: Option<RunId>,
    /// The most runs to return.
    pub limit: u32,
}

impl Default for RunFilter {
    fn default() -> Self {
        Self { thread: None, principal: None, status: None, before: None, limit: 50 }
    }
}

/// A finished step.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StepRecord {
    /// Its place in the run's log, the same as its event's.
    pub seq: u64,
    /// Its node, visit and fan-out position.
    pub path: StepPath,
    /// What the node returned. For a subgraph on the same state, the list of its changes.
    pub update: Value,
    /// Which way it left.
    pub exit: Exit,
    /// The JSON merge patches that forks made after the update.
    pub edits: Vec<Value>,
    /// Whether the update came from the node cache.
    pub cached: bool,
    /// Why each of its failed attempts failed.
    pub failures: Vec<Fault>,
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
    /// What came back, or the fault if it failed.
    pub response: Value,
    /// Whether a [`try_effect`](crate::Context::try_effect) failed.
    pub failed: bool,
    /// Whether a fork took the result from its origin instead of performing the effect.
    pub reused: bool,
    /// The attempt at the step in which it ran, from 1.
    pub attempt: u32,
    /// How long it took, in microseconds.
    pub duration_us: u64,
}
