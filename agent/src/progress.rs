//! A run's events as front ends show them: what each step decided, without its rows.

use askgraph_runtime::{Event, EventKind, EventStream, RunId, RuntimeError, StepPath};
use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::Reply;

#[derive(Clone, Debug)]
pub struct Progress {
    pub kind: ProgressKind,
    /// The place in the run's log. A step's checkpoint has the same.
    pub seq: u64,
    pub run_id: RunId,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum ProgressKind {
    RunStarted,
    RunResumed,
    StepFinished(StepSummary),
    /// What a node sent while it ran.
    Custom {
        step: String,
        name: String,
        data: Value,
    },
    /// The next piece of a message that a node is writing.
    Chunk {
        step: String,
        message: String,
        text: String,
    },
    RunStopped,
    /// A [`Feed`](crate::Feed) gives this in place of the last `RunStopped`.
    Final(Box<Reply>),
    StreamDone,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct StepSummary {
    pub node: String,
    /// The node with its branch and visit, as in `execute[1]#2`.
    pub step: String,
    pub duration_us: u64,
    /// What the node decided, and why.
    pub note: String,
    /// The parts of the state that it changed.
    pub changed: Vec<String>,
}

impl StepSummary {
    pub fn new(path: &StepPath, duration_us: u64, update: &Value) -> Self {
        let keys = update.as_object().into_iter().flat_map(|update| update.keys());
        Self {
            node: path.qualified_node(),
            step: path.to_string(),
            duration_us,
            note: update["note"].as_str().unwrap_or_default().to_owned(),
            changed: keys.filter(|key| *key != "note").cloned().collect(),
        }
    }
}

impl Progress {
    pub async fn next(events: &mut EventStream) -> Result<Option<Self>, RuntimeError> {
        while let Some(Event { run_id, seq, kind }) = events.next().await? {
            let kind = match kind {
                EventKind::RunStarted => ProgressKind::RunStarted,
                EventKind::RunResumed => ProgressKind::RunResumed,
                EventKind::StepFinished { path, duration_us, update } => {
                    ProgressKind::StepFinished(StepSummary::new(&path, duration_us, &update))
                }
                EventKind::Custom { path, name, data, .. } => {
                    ProgressKind::Custom { step: path.to_string(), name, data }
                }
                EventKind::Chunk { path, message, text, .. } => {
                    ProgressKind::Chunk { step: path.to_string(), message, text }
                }
                EventKind::RunStopped { .. } => ProgressKind::RunStopped,
                EventKind::TaskStarted { .. } | EventKind::TaskFailed { .. } => continue,
            };
            return Ok(Some(Self { kind, seq, run_id }));
        }
        Ok(None)
    }
}

impl ProgressKind {
    pub fn name(&self) -> &'static str {
        match self {
            Self::RunStarted => "run_started",
            Self::RunResumed => "run_resumed",
            Self::StepFinished(_) => "step_finished",
            Self::Custom { .. } => "custom",
            Self::Chunk { .. } => "chunk",
            Self::RunStopped => "run_stopped",
            Self::Final(_) => "final",
            Self::StreamDone => "stream_done",
        }
    }
}

impl Serialize for Progress {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Flat<'a> {
            r#type: &'static str,
            seq: u64,
            #[serde(skip_serializing_if = "Option::is_none")]
            run_id: Option<RunId>,
            #[serde(flatten)]
            kind: &'a ProgressKind,
        }
        // A reply names its run itself.
        let run_id = Some(self.run_id).filter(|_| !matches!(self.kind, ProgressKind::Final(_)));
        Flat { r#type: self.kind.name(), seq: self.seq, run_id, kind: &self.kind }
            .serialize(serializer)
    }
}
