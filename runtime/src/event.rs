//! What a reader hears while a run goes on.

use askgraph_graph::{Fault, StepPath};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::entry::{Head, Saved};
use crate::error::RuntimeError;
use crate::outcome::Ending;
use crate::run_id::RunId;

/// Something that happened in a run. It is on disk before anyone hears of it.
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
    /// The run went on after a pause, a failure or a crash, or as a fork.
    RunResumed,
    /// An attempt at a step began. See [`Launch::announce_tasks`](crate::Launch::announce_tasks).
    TaskStarted {
        /// The step.
        path: StepPath,
        /// Which attempt, from 1.
        attempt: u32,
    },
    /// An attempt at a step failed.
    TaskFailed {
        /// The step.
        path: StepPath,
        /// Which attempt, from 1.
        attempt: u32,
        /// What went wrong.
        fault: Fault,
        /// When the next attempt is due, if there is one.
        retry_at: Option<Timestamp>,
    },
    /// A node called [`emit`](crate::Context::emit).
    Custom {
        /// The step.
        path: StepPath,
        /// Which attempt, from 1.
        attempt: u32,
        /// The name that the node gave the event.
        name: String,
        /// What it sent.
        data: Value,
    },
    /// A node called [`emit_chunk`](crate::Context::emit_chunk).
    Chunk {
        /// The step.
        path: StepPath,
        /// Which attempt, from 1.
        attempt: u32,
        /// The message that the text continues.
        message: String,
        /// The next piece of it.
        text: String,
    },
    /// A step finished.
    StepFinished {
        /// The step.
        path: StepPath,
        /// How long the node took, in microseconds.
        duration_us: u64,
        /// What the node returned.
        update: Value,
    },
    /// The run finished, paused, failed or was cancelled.
    RunStopped {
        /// Which of those.
        ending: Ending,
    },
}

impl Event {
    pub(crate) fn of(saved: &Saved) -> Result<Option<Self>, RuntimeError> {
        let kind = match saved.entry.head.clone() {
            Head::Started { .. } => EventKind::RunStarted,
            Head::Resumed { .. } => EventKind::RunResumed,
            Head::TaskStarted { path, attempt } => EventKind::TaskStarted { path, attempt },
            Head::AttemptFailed { path, attempt, fault, retry_at } => {
                EventKind::TaskFailed { path, attempt, fault, retry_at }
            }
            Head::Custom { path, attempt, name } => {
                EventKind::Custom { path, attempt, name, data: saved.output()? }
            }
            Head::Chunk { path, attempt, message } => {
                EventKind::Chunk { path, attempt, message, text: saved.output()? }
            }
            Head::Step(step) => EventKind::StepFinished {
                path: step.path,
                duration_us: saved.entry.timing.duration_us,
                update: saved.output()?,
            },
            Head::Stopped { .. } => EventKind::RunStopped { ending: saved.output()? },
            Head::Answered { .. }
            | Head::TakenUp { .. }
            | Head::Entered { .. }
            | Head::Effect(_)
            | Head::Join { .. }
            | Head::Snapshot => return Ok(None),
        };
        Ok(Some(Self { run_id: saved.run, seq: saved.seq, kind }))
    }
}
