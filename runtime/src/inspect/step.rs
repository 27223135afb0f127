//! Everything that a run's log says about one step, finished or not.

use askgraph_graph::{Exit, Fault, StepPath};
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;
use serde_json::value::RawValue;

use super::{Inspection, Moment};
use crate::diff::{Difference, diff};
use crate::entry::{EffectHead, Head, Saved, Source};
use crate::error::RuntimeError;

const MOST_CHANGES: usize = 500;

/// One step with its bodies. See [`Inspection::step`].
#[derive(Clone, Debug, Default, Serialize)]
pub struct StepDetail {
    /// What the node returned, if it has finished.
    pub update: Option<Box<RawValue>>,
    /// Which way it left.
    pub exit: Option<Exit>,
    /// The JSON merge patches that forks made after the update.
    pub edits: Vec<Value>,
    /// The answer that was accepted, if the node is a gate.
    pub answer: Option<Value>,
    /// Its attempts that failed.
    pub failures: Vec<FailedAttempt>,
    /// Those of every attempt, in the order in which they finished.
    pub effects: Vec<ShownEffect>,
    /// What it sent to the run's stream.
    pub events: Vec<Emitted>,
    /// The state after it. For a step that has not finished, the run's latest.
    pub state: Option<Value>,
    /// Why there is no state, as when today's types no longer read the run.
    pub state_error: Option<String>,
    /// The first 500 places at which it changed the state that it saw.
    pub changes: Vec<Difference>,
    /// How many such places there are in all.
    pub change_count: usize,
}

/// An attempt that failed.
#[derive(Clone, Debug, Serialize)]
pub struct FailedAttempt {
    /// Which attempt, from 1.
    pub attempt: u32,
    /// What went wrong.
    pub fault: Fault,
    /// When the next was due, if there was one.
    pub retry_at: Option<Timestamp>,
}

/// An [effect](crate::EffectRecord) with its values as they were saved.
#[derive(Clone, Debug, Serialize)]
pub struct ShownEffect {
    /// The name that the node gave it.
    pub kind: String,
    /// The attempt in which it ran, from 1.
    pub attempt: u32,
    /// What was asked.
    pub request: Box<RawValue>,
    /// What came back, or the fault if it failed.
    pub response: Box<RawValue>,
    /// Whether it failed.
    pub failed: bool,
    /// Whether a fork took the result from its origin.
    pub reused: bool,
    /// How long it took, in microseconds.
    pub duration_us: u64,
}

/// A custom event, or a message with its chunks joined.
#[derive(Clone, Debug, Serialize)]
pub struct Emitted {
    /// The name of the event or the message.
    pub name: String,
    /// The attempt that sent it, from 1.
    pub attempt: u32,
    /// The event's data, or the message's text.
    pub data: Value,
    #[serde(skip)]
    is_message: bool,
}

impl Inspection {
    /// One step, with what it did to the state. [`StepPath::start`] has only the initial state.
    pub async fn step(&self, path: &StepPath) -> Result<StepDetail, RuntimeError> {
        let run = self.record.id;
        let log = self.store.log_without_effects(&self.store.run_row(run).await?).await?;
        let is_start = *path == StepPath::start();
        let (mut detail, mut is_known) = (StepDetail::default(), is_start);
        for saved in &log {
            match &saved.entry.head {
                Head::Effect(head) if head.path == *path && head.source != Source::Offered => {
                    let whole = self.store.entry(run, saved.seq).await?;
                    detail.effects.push(ShownEffect::of(head, &whole)?);
                    is_known = true;
                }
                _ => is_known |= detail.take(path, saved)?,
            }
        }
        if !is_known {
            return Err(RuntimeError::StepNotFound { run, path: path.clone() });
        }
        let has_finished = detail.update.is_some();
        let moment = if is_start || has_finished { Moment::After(path) } else { Moment::Latest };
        match self.read(moment).await {
            Ok(state) if has_finished => {
                detail.changes = diff(&self.read(Moment::Before(path)).await?, &state)?;
                detail.change_count = detail.changes.len();
                detail.changes.truncate(MOST_CHANGES);
                detail.state = Some(state);
            }
            Ok(state) => detail.state = Some(state),
            Err(error) => detail.state_error = Some(error.to_string()),
        }
        Ok(detail)
    }
}

impl StepDetail {
    /// Says whether the entry names the step.
    fn take(&mut self, step: &StepPath, saved: &Saved) -> Result<bool, RuntimeError> {
        match &saved.entry.head {
            Head::Step(head) if head.path == *step => {
                (self.update, self.exit) = (Some(saved.output()?), Some(head.exit.clone()));
                self.edits = saved.edits()?;
            }
            Head::Answered { path } if path == step => self.answer = Some(saved.output()?),
            Head::AttemptFailed { path, attempt, fault, retry_at } if path == step => {
                let (attempt, fault, retry_at) = (*attempt, fault.clone(), *retry_at);
                self.failures.push(FailedAttempt { attempt, fault, retry_at });
            }
            Head::Custom { path, attempt, name } if path == step => {
                let (name, attempt, data) = (name.clone(), *attempt, saved.output()?);
                self.events.push(Emitted { name, attempt, data, is_message: false });
            }
            Head::Chunk { path, attempt, message } if path == step => {
                self.add_chunk(message, *attempt, saved.output()?);
            }
            Head::Entered { path, .. } | Head::TaskStarted { path, .. } => return Ok(path == step),
            Head::Stopped { .. } => {
                return Ok(saved.ending()?.is_some_and(|it| it.steps().contains(&step)));
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn add_chunk(&mut self, message: &str, attempt: u32, text: String) {
        let begun = (self.events.iter_mut().rev())
            .find(|it| it.is_message && it.attempt == attempt && it.name == message);
        match begun {
            Some(Emitted { data: Value::String(so_far), .. }) => so_far.push_str(&text),
            _ => {
                let (name, data) = (message.to_owned(), text.into());
                self.events.push(Emitted { name, attempt, data, is_message: true });
            }
        }
    }
}

impl ShownEffect {
    fn of(head: &EffectHead, saved: &Saved) -> Result<Self, RuntimeError> {
        Ok(Self {
            kind: head.kind.clone(),
            attempt: head.attempt,
            request: saved.input()?,
            response: saved.output()?,
            failed: head.failed,
            reused: head.source == Source::Reused,
            duration_us: saved.entry.timing.duration_us,
        })
    }
}
