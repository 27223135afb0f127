//! How a node is run: its attempts, time limit, concurrency, cache and error edge.

use std::borrow::Cow;
use std::sync::OnceLock;
use std::time::Duration;

use askgraph_graph::{Exit, Fault, Item, Output, State};
use serde_json::Value;
use tokio::sync::Semaphore;

use crate::error::RuntimeError;
use crate::node::{Attempted, guarded};

/// When a failed step is attempted again. Attempts are saved, so a restart does not reset them.
///
/// ```
/// use std::time::Duration;
/// use askgraph_runtime::{Fault, RetryPolicy};
///
/// // Up to five attempts, 1, 2, 4 and 8 seconds apart.
/// let policy = RetryPolicy::attempts(5)
///     .backoff(Duration::from_secs(1), 2.0)
///     .jitter(false)
///     .only(["rate_limit", Fault::TIMEOUT]);
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct RetryPolicy {
    attempts: u32,
    first_delay: Duration,
    factor: f64,
    longest_delay: Duration,
    jitter: bool,
    classes: Option<Vec<Cow<'static, str>>>,
}

impl RetryPolicy {
    /// At most this many attempts, the first included. The delay begins at half a second and doubles
    /// up to two minutes, with jitter. Panics and [permanent](Fault::PERMANENT) faults are final.
    pub fn attempts(attempts: u32) -> Self {
        let (first_delay, longest_delay) = (Duration::from_millis(500), Duration::from_secs(120));
        Self { attempts, first_delay, factor: 2.0, longest_delay, jitter: true, classes: None }
    }

    /// Waits `first` before the second attempt, and `factor` times longer before each later one.
    /// A `first` beyond the longest delay raises that.
    pub fn backoff(self, first: Duration, factor: f64) -> Self {
        Self { first_delay: first, factor, longest_delay: self.longest_delay.max(first), ..self }
    }

    /// Never waits longer than this.
    pub fn longest_delay(self, longest_delay: Duration) -> Self {
        Self { longest_delay, ..self }
    }

    /// Whether each delay is shortened by up to half at random, so that runs do not retry in step.
    pub fn jitter(self, jitter: bool) -> Self {
        Self { jitter, ..self }
    }

    /// Tries again only after a [`Fault`] of one of these classes.
    pub fn only(self, classes: impl IntoIterator<Item = impl Into<Cow<'static, str>>>) -> Self {
        Self { classes: Some(classes.into_iter().map(Into::into).collect()), ..self }
    }

    pub(crate) fn is_valid(&self) -> bool {
        self.attempts > 0 && self.factor >= 1.0
    }

    /// How long to wait after the step's failure number `failures`, if it may be attempted again.
    pub(crate) fn delay(&self, failures: u32, fault: &Fault) -> Option<Duration> {
        let is_curable = match &self.classes {
            Some(classes) => classes.contains(&fault.class),
            None => fault.class != Fault::PERMANENT && fault.class != Fault::PANIC,
        };
        (is_curable && failures < self.attempts).then(|| {
            let growth = self.factor.powf(f64::from(failures - 1)).min(f64::MAX);
            let delay = Duration::try_from_secs_f64(self.first_delay.as_secs_f64() * growth);
            let delay = delay.map_or(self.longest_delay, |delay| delay.min(self.longest_delay));
            if self.jitter { delay - delay.mul_f64(fastrand::f64() / 2.0) } else { delay }
        })
    }
}

type KeyFn<S, E> = dyn Fn(&S, &E, Option<&Item>) -> Result<Value, RuntimeError> + Send + Sync;
pub(crate) type HandlerFn<S, E> =
    dyn Fn(&S, &E, &Fault) -> Option<<S as State>::Update> + Send + Sync;

pub(crate) struct Policy<S: State, E> {
    pub retry: Option<RetryPolicy>,
    pub timeout: Option<Duration>,
    /// Shared by all the runs of the workflow.
    pub permits: Option<Semaphore>,
    pub cache: Option<Cache<S, E>>,
    pub on_error: Option<Box<HandlerFn<S, E>>>,
}

pub(crate) struct Cache<S, E> {
    pub ttl: Option<Duration>,
    pub key: Box<KeyFn<S, E>>,
    /// The fingerprint of the node's graph, which is known once that is built.
    pub graph: OnceLock<String>,
}

impl<S: State, E> Default for Policy<S, E> {
    fn default() -> Self {
        Self { retry: None, timeout: None, permits: None, cache: None, on_error: None }
    }
}

impl<S: State, E> Policy<S, E> {
    /// The step that takes the error edge, if the node has one for this fault.
    pub fn handle(&self, state: &S, env: &E, fault: Fault) -> Attempted<S> {
        let Some(handler) = &self.on_error else { return Err(fault) };
        let update = guarded(|| handler(state, env, &fault))?.ok_or(fault)?;
        Ok(Output { exit: Exit::Error, ..update.into() })
    }
}

pub(crate) fn permits(count: usize) -> Semaphore {
    Semaphore::new(count.min(Semaphore::MAX_PERMITS))
}
