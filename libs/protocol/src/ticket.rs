//! What the protocol calls a run: one request, which lasts until the runtime's run next stops.

use std::fmt;
use std::str::FromStr;

use askgraph_runtime::RunId;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use uuid::Uuid;

use crate::error::Error;
use crate::request::{Mode, Strategy};

/// It holds nothing of the input or the state, so deleting a run leaves none of that behind.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Ticket {
    pub id: Uuid,
    pub assistant: String,
    pub created_at: Timestamp,
    pub metadata: Map<String, Value>,
    pub strategy: Strategy,
    pub modes: Vec<Mode>,
    pub shows_subgraphs: bool,
    /// The checkpoint that it went on from.
    pub parent: Option<CheckpointId>,
    pub message_id: Option<String>,
    /// Whether it is a fork that repeats `parent` unchanged.
    pub is_repeat: bool,
    pub is_edit: bool,
    pub is_rolled_back: bool,
    /// Stands for its `Idempotency-Key`.
    #[serde(default)]
    pub key: Option<Uuid>,
    pub stage: Stage,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Stage {
    /// The task that waits for its turn keeps moving this on, so a past time means that it is gone.
    Queued {
        until: Timestamp,
    },
    /// It is the stretch of `run` that begins after the entry `after`.
    Begun {
        run: RunId,
        after: u64,
    },
    /// There was nothing to run.
    #[default]
    Idle,
    Refused(String),
    Cancelled,
}

impl Ticket {
    pub fn is_queued(&self) -> bool {
        matches!(self.stage, Stage::Queued { until } if until > Timestamp::now())
    }
}

/// A run, and the place of a step in its log. Ids sort as the checkpoints were made.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum CheckpointId {
    /// Before a thread's first run. A client edits the first message by going on from here.
    Root,
    Step(RunId, u64),
}

impl fmt::Display for CheckpointId {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root => Uuid::nil().fmt(formatter),
            Self::Step(run, seq) => write!(formatter, "{run}.{seq:08}"),
        }
    }
}

impl FromStr for CheckpointId {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let step =
            |(run, seq): (&str, &str)| Some(Self::Step(run.parse().ok()?, seq.parse().ok()?));
        let root = || (text.parse() == Ok(Uuid::nil())).then_some(Self::Root);
        let id = text.split_once('.').and_then(step).or_else(root);
        id.ok_or_else(|| Error::not_found("checkpoint", text))
    }
}

/// The same id whenever it is made of the same parts.
pub(crate) fn derived_id(kind: &str, name: impl fmt::Display) -> Uuid {
    Uuid::new_v5(&Uuid::NAMESPACE_URL, format!("askgraph:{kind}:{name}").as_bytes())
}
