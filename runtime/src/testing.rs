//! Tests a workflow with no world and no disk, under a paused clock.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use askgraph_graph::{Fault, State, StepPath};
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::Instant;

use crate::clock::Clock;
use crate::effects::Outside;
use crate::json;
use crate::launch::Launch;
use crate::lock::lock;
use crate::store::Store;
use crate::workflow::Workflow;

/// Runs workflows on scripted effects and an in-memory store whose time is tokio's.
///
/// Under `#[tokio::test(start_paused = true)]`, back-off, timeouts and expiry then take no real
/// time. An effect that the script does not cover fails its step.
///
/// ```
/// # use askgraph_runtime::{Context, END, Fault, NodeResult, RetryPolicy, START, State, TestKit, Workflow};
/// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Total(u32);
/// # impl State for Total { type Update = u32; fn apply(&mut self, it: u32) { self.0 += it } }
/// # struct Shop;
/// # impl Shop { async fn price(&self) -> std::io::Result<u32> { Ok(1) } }
/// # #[tokio::main(flavor = "current_thread", start_paused = true)]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// async fn quote(_: &Total, _: &(), ctx: &Context<Shop>) -> NodeResult<Total> {
///     Ok(ctx.try_effect("price", "bolt", async |shop| shop.price().await).await?)
/// }
/// let workflow = Workflow::builder()
///     .node("quote", quote)
///     .retry_policy("quote", RetryPolicy::attempts(2).jitter(false))
///     .chain([START, "quote", END])
///     .build()?;
///
/// let kit = TestKit::new();
/// kit.fail("price", Fault::new("busy", "try later")).reply("price", 7);
/// assert_eq!(kit.run(&workflow, ()).start(Total(0)).outcome().await?.state.0, 7);
/// assert_eq!(kit.calls()[1].after.as_millis(), 500);
/// # Ok(()) }
/// ```
pub struct TestKit {
    store: Store,
    script: Arc<Script>,
}

/// An effect that a node asked a [`TestKit`] for.
#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// The step that asked.
    pub path: StepPath,
    /// The kind of effect.
    pub kind: String,
    /// What was asked.
    pub request: Value,
    /// How long after the kit was made.
    pub after: Duration,
}

type Answer = dyn Fn(&Value) -> Result<Value, Fault> + Send + Sync;

pub(crate) struct Script {
    since: Instant,
    kinds: Mutex<HashMap<String, Replies>>,
    calls: Mutex<Vec<Call>>,
}

#[derive(Default)]
struct Replies {
    queued: VecDeque<(Duration, Result<Value, Fault>)>,
    otherwise: Option<Arc<Answer>>,
}

impl Default for TestKit {
    fn default() -> Self {
        Self::new()
    }
}

impl TestKit {
    /// A kit whose clock begins at the Unix epoch. Call it inside a tokio runtime.
    pub fn new() -> Self {
        Self::starting_at(Timestamp::UNIX_EPOCH)
    }

    /// A kit whose clock begins at `now`.
    pub fn starting_at(now: Timestamp) -> Self {
        let since = Instant::now();
        let script = Arc::new(Script { since, kinds: Mutex::default(), calls: Mutex::default() });
        Self { store: Store::in_memory_with(Clock::Tokio(now, since)), script }
    }

    /// Prepares a run, as [`Workflow::run`] does, on the kit's store and script.
    pub fn run<S: State, E: Send + Sync + 'static, W: Send + Sync + 'static>(
        &self,
        workflow: &Workflow<S, E, W>,
        env: impl Into<Arc<E>>,
    ) -> Launch<S, E, W> {
        workflow.launch(env.into(), Outside::Script(self.script.clone())).store(&self.store)
    }

    /// The store that holds the kit's runs.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Queues the result of the next effect of this kind.
    pub fn reply(&self, kind: &str, result: impl Serialize) -> &Self {
        self.reply_after(kind, Duration::ZERO, result)
    }

    /// Queues a result that takes `delay` to arrive.
    pub fn reply_after(&self, kind: &str, delay: Duration, result: impl Serialize) -> &Self {
        let result = json::to_value("the scripted result", &result).map_err(Fault::from);
        self.script(kind, |replies| replies.queued.push_back((delay, result)))
    }

    /// Queues a failure of the next effect of this kind.
    pub fn fail(&self, kind: &str, fault: Fault) -> &Self {
        self.script(kind, |replies| replies.queued.push_back((Duration::ZERO, Err(fault))))
    }

    /// Answers effects of this kind from their request, whenever nothing is queued. Use it for
    /// parallel tasks, which may ask in any order.
    pub fn reply_with(
        &self,
        kind: &str,
        answer: impl Fn(&Value) -> Result<Value, Fault> + Send + Sync + 'static,
    ) -> &Self {
        self.script(kind, |replies| replies.otherwise = Some(Arc::new(answer)))
    }

    /// The effects that were asked for, in order. Those answered from the journal are not among them.
    pub fn calls(&self) -> Vec<Call> {
        lock(&self.script.calls).clone()
    }

    fn script(&self, kind: &str, change: impl FnOnce(&mut Replies)) -> &Self {
        change(lock(&self.script.kinds).entry(kind.to_owned()).or_default());
        self
    }
}

impl Script {
    pub async fn perform<T: DeserializeOwned>(
        &self,
        path: &StepPath,
        kind: &str,
        request: &(impl Serialize + ?Sized),
    ) -> Result<T, Fault> {
        let request = json::to_value("an effect's request", request)?;
        let (path, after) = (path.clone(), self.since.elapsed());
        lock(&self.calls).push(Call {
            path,
            kind: kind.to_owned(),
            request: request.clone(),
            after,
        });
        let scripted =
            lock(&self.kinds).get_mut(kind).map(|it| (it.queued.pop_front(), it.otherwise.clone()));
        let misfit = |why: String| {
            Fault::new(Fault::PERMANENT, format!("the script's `{kind}` effect {why}"))
        };
        let (delay, result) = match scripted.unwrap_or_default() {
            (Some(queued), _) => queued,
            (None, Some(answer)) => (Duration::ZERO, answer(&request)),
            (None, None) => return Err(misfit(format!("has no reply left for {request}"))),
        };
        if !delay.is_zero() {
            tokio::time::sleep(delay).await;
        }
        serde_json::from_value(result?)
            .map_err(|error| misfit(format!("has the wrong type: {error}")))
    }
}
