//! The entries that a run's log is made of.

use askgraph_graph::{Change, Changes, Exit, Fault, Output, State, StepId, StepPath};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::clock::Timing;
use crate::error::RuntimeError;
use crate::json::Json;
use crate::outcome::Ending;
use crate::run_id::RunId;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Entry {
    pub head: Head,
    pub timing: Timing,
    pub input: Option<Json>,
    pub output: Option<Json>,
}

/// The kind of an entry, with what is small about it. The values of users go in input and output.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Head {
    /// The output is the initial state.
    Started {
        scope: String,
        graph: String,
    },
    Resumed {
        scope: String,
        graph: String,
        cause: Cause,
    },
    /// A worker began to run a supervised run. None with an earlier turn may follow it.
    TakenUp {
        turn: u64,
    },
    /// The output is the answer.
    Answered {
        path: StepPath,
    },
    /// A subgraph began. The output is its initial state, if it has a state of its own.
    Entered {
        path: StepPath,
        parent: Option<StepId>,
    },
    TaskStarted {
        path: StepPath,
        attempt: u32,
    },
    /// The input is the request, and the output the result or the fault.
    Effect(EffectHead),
    /// Without `retry_at` it was the last attempt.
    AttemptFailed {
        path: StepPath,
        attempt: u32,
        fault: Fault,
        retry_at: Option<Timestamp>,
    },
    /// The output is the update, and the input the edits that forks made after it.
    Step(StepHead),
    /// Stands for several parents, in merge order.
    Join {
        steps: Vec<StepId>,
    },
    /// The output is the state after all earlier entries.
    Snapshot,
    /// The output is the data.
    Custom {
        path: StepPath,
        attempt: u32,
        name: String,
    },
    /// The output is the text.
    Chunk {
        path: StepPath,
        attempt: u32,
        message: String,
    },
    /// The output is the ending. The state is that after `heads`, or with none after every step.
    Stopped {
        heads: Option<Vec<StepId>>,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct EffectHead {
    pub path: StepPath,
    pub kind: String,
    pub attempt: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub failed: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub source: Source,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    #[default]
    Performed,
    /// The run that this one was forked from performed it, and a step may take it.
    Offered,
    /// A step took such an offer.
    Reused,
}

/// Why a run went on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Cause {
    Answer,
    Proceed,
    Retry,
    Recover,
    Fork,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct StepHead {
    pub path: StepPath,
    /// The step, join or entering of a subgraph before it.
    pub parent: Option<StepId>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub exit: Exit,
    /// The output is a list of changes in place of one update.
    #[serde(default, skip_serializing_if = "is_default")]
    pub many: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub cached: bool,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// The label of the entries that hold the whole state. No step's path can be spelled so.
pub(crate) const WHOLE_STATE: &str = "*";

/// The label of the entries that tell that a worker has the run.
pub(crate) const TAKEN_UP: &str = "*taken up";

impl Head {
    pub fn label(&self) -> Option<String> {
        match self {
            Self::Started { .. } | Self::Snapshot => Some(WHOLE_STATE.to_owned()),
            Self::TakenUp { .. } => Some(TAKEN_UP.to_owned()),
            Self::Step(step) => Some(step.path.to_string()),
            _ => None,
        }
    }

    pub fn is_effect(&self) -> bool {
        matches!(self, Self::Effect(_))
    }

    pub fn parent(&self) -> &[StepId] {
        match self {
            Self::Step(StepHead { parent, .. }) | Self::Entered { parent, .. } => parent.as_slice(),
            _ => &[],
        }
    }
}

impl Entry {
    pub fn new(head: Head, timing: impl Into<Timing>, output: Option<Json>) -> Self {
        Self { head, timing: timing.into(), input: None, output }
    }

    pub fn stopped(
        ending: &Ending,
        heads: Option<Vec<StepId>>,
        at: Timestamp,
    ) -> Result<Self, RuntimeError> {
        Ok(Self::new(Head::Stopped { heads }, at, Some(Json::encode("the ending", ending)?)))
    }
}

/// A step's changes as they are saved, and whether they are saved as a list.
pub(crate) fn encode_changes<U: Serialize>(
    changes: &Changes<U>,
) -> Result<(Json, bool), RuntimeError> {
    match &changes[..] {
        [Change::Update(update)] => Ok((Json::encode("the update", update)?, false)),
        changes => Ok((Json::encode("the update", changes)?, true)),
    }
}

/// An entry that knows its place, in case it cannot be decoded.
#[derive(Clone, Debug)]
pub(crate) struct Saved {
    pub run: RunId,
    pub seq: u64,
    pub entry: Entry,
}

impl Saved {
    pub fn unreadable(&self, message: impl ToString) -> RuntimeError {
        RuntimeError::unreadable(self.run, self.seq, message)
    }

    pub fn input<T: DeserializeOwned>(&self) -> Result<T, RuntimeError> {
        self.decode(&self.entry.input)
    }

    pub fn output<T: DeserializeOwned>(&self) -> Result<T, RuntimeError> {
        self.decode(&self.entry.output)
    }

    pub fn ending(&self) -> Result<Option<Ending>, RuntimeError> {
        matches!(self.entry.head, Head::Stopped { .. }).then(|| self.output()).transpose()
    }

    pub fn edits(&self) -> Result<Vec<Value>, RuntimeError> {
        if self.entry.input.is_some() { self.input() } else { Ok(Vec::new()) }
    }

    /// What the step did, with the edits made after it.
    pub fn step_output<U: DeserializeOwned>(&self) -> Result<Output<U>, RuntimeError> {
        let Head::Step(step) = &self.entry.head else {
            return Err(self.unreadable("it is not a step"));
        };
        let mut changes: Changes<U> =
            if step.many { self.output()? } else { [Change::Update(self.output()?)].into() };
        changes.extend(self.edits()?.into_iter().map(Change::Edit));
        Ok(Output { changes, exit: step.exit.clone() })
    }

    pub fn apply_to<S: State>(&self, state: &mut S) -> Result<(), RuntimeError> {
        let mut changes = self.step_output()?.changes.into_iter();
        changes.try_for_each(|change| change.apply_to(state)).map_err(|why| self.unreadable(why))
    }

    fn decode<T: DeserializeOwned>(&self, json: &Option<Json>) -> Result<T, RuntimeError> {
        let json = json.as_ref().ok_or_else(|| self.unreadable("a value is missing"))?;
        json.decode().map_err(|message| self.unreadable(message))
    }
}
