//! A run's events as front ends show them: what each step decided, without its rows.

use askgraph_runtime::{Event, EventKind, RunId, StepPath};
use serde::Serialize;
use serde_json::Value;

#[derive(Clone, Debug, Serialize)]
pub struct Progress {
    #[serde(flatten)]
    pub kind: ProgressKind,
    /// The place in the run's log. A step's checkpoint has the same.
    pub seq: u64,
    pub run_id: RunId,
}

#[derive(Clone, Debug, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ProgressKind {
    RunStarted,
    RunResumed,
    StepFinished(StepSummary),
    /// The reply is ready.
    RunStopped,
}

#[derive(Clone, Debug, Serialize)]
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
    pub(crate) fn new(path: &StepPath, duration_us: u64, update: &Value) -> Self {
        let keys = update.as_object().into_iter().flat_map(|update| update.keys());
        Self {
            node: path.node.to_string(),
            step: path.to_string(),
            duration_us,
            note: update["note"].as_str().unwrap_or_default().to_owned(),
            changed: keys.filter(|key| *key != "note").cloned().collect(),
        }
    }
}

impl From<Event> for Progress {
    fn from(Event { run_id, seq, kind }: Event) -> Self {
        let kind = match kind {
            EventKind::RunStarted => ProgressKind::RunStarted,
            EventKind::RunResumed => ProgressKind::RunResumed,
            EventKind::StepFinished { path, duration_us, update, .. } => {
                ProgressKind::StepFinished(StepSummary::new(&path, duration_us, &update))
            }
            EventKind::RunPaused { .. } | EventKind::RunFinished | EventKind::RunFailed { .. } => {
                ProgressKind::RunStopped
            }
        };
        Self { kind, seq, run_id }
    }
}
