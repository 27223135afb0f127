//! When each step, attempt and effect of a run took place, for traces and metrics.

mod read;

use askgraph_graph::{Fault, StepPath};
use jiff::Timestamp;
use serde::Deserialize;

pub(crate) use self::read::timelines;
use crate::json::Json;
use crate::outcome::Ending;
use crate::run_id::RunId;

/// Hears of a run as it begins and stops. See [`Launch::observe`](crate::Launch::observe).
///
/// Both calls are made on the run's own task, so they should only hand the news on.
pub trait Observer: Send + Sync + 'static {
    /// The run has started, or is going on.
    fn began(&self, run: RunId);
    /// The run has stopped, and that is on disk unless the timeline has no ending.
    fn stopped(self: Box<Self>, timeline: Timeline);
}

/// One stretch of a run, from its start or resumption until it stopped.
#[derive(Clone, Debug)]
pub struct Timeline {
    /// The run.
    pub run: RunId,
    /// The place in the log where the stretch begins.
    pub seq: u64,
    /// `start`, `answer`, `proceed`, `retry`, `recover` or `fork`.
    pub cause: &'static str,
    /// The initial state, where the cause is `start`.
    pub state: Option<Payload>,
    /// When it began, and when it stopped or was last heard of.
    pub period: Period,
    /// None if it is still running, or was cut off.
    pub ending: Option<Ending>,
    /// The word that [`Launch::verdict`](crate::Launch::verdict) chose. A store keeps only the last.
    pub verdict: Option<String>,
    /// Finished or not. A subgraph comes before the steps inside it.
    pub steps: Vec<TimedStep>,
}

/// A span of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Period {
    /// When it began.
    pub start: Timestamp,
    /// When it ended.
    pub end: Timestamp,
}

/// A step within one stretch.
#[derive(Clone, Debug)]
pub struct TimedStep {
    /// The step.
    pub path: StepPath,
    /// A log does not say when an unfinished step began, so that is taken from the one before.
    pub period: Period,
    /// What the node returned, if it finished.
    pub update: Option<Payload>,
    /// Whether the update came from the node cache.
    pub cached: bool,
    /// A subgraph, an open gate and a cached step have none.
    pub attempts: Vec<TimedAttempt>,
}

/// One attempt at a step.
#[derive(Clone, Debug)]
pub struct TimedAttempt {
    /// From 1, and counted on across stretches.
    pub number: u32,
    /// When it ran.
    pub period: Period,
    /// Why it failed.
    pub fault: Option<Fault>,
    /// Those that it performed itself, in the order in which they finished.
    pub effects: Vec<TimedEffect>,
}

/// One exchange with the outside world.
#[derive(Clone, Debug)]
pub struct TimedEffect {
    /// The name that the node gave it.
    pub kind: String,
    /// When it ran.
    pub period: Period,
    /// What was asked.
    pub request: Payload,
    /// What came back, or the [`Fault`] if it failed.
    pub response: Payload,
    /// Whether a [`try_effect`](crate::Context::try_effect) failed.
    pub failed: bool,
}

/// A saved value. It may be large, so it is decoded only as far as its reader wants.
#[derive(Clone, Debug)]
pub struct Payload(Json);

impl Payload {
    /// The value as a `T`, if it has that shape.
    pub fn read<'a, T: Deserialize<'a>>(&'a self) -> Option<T> {
        serde_json::from_slice(self.0.bytes()).ok()
    }
}
