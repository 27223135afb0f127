//! A step's only door to the outside world.

use std::sync::{Arc, Mutex, OnceLock};

use askgraph_graph::{Fault, StepPath};
use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio_util::sync::CancellationToken;

use crate::effects::{Ledger, Live, Mode, Outside, Performed};
use crate::entry::Head;
use crate::error::RuntimeError;
use crate::history::RecordedEffect;
use crate::json::Json;
use crate::node::{NodeError, fault_of};
use crate::run_id::RunId;

/// Given to async nodes, so that they can run effects against the world `W`.
///
/// ```
/// # use askgraph_runtime::{Context, NodeResult, State};
/// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Order { part: String, price: u32 }
/// # impl State for Order { type Update = u32; fn apply(&mut self, it: u32) { self.price = it } }
/// # struct Shop;
/// # impl Shop { async fn price(&self, _: &str) -> std::io::Result<u32> { Ok(1) } }
/// async fn quote(order: &Order, _: &(), ctx: &Context<Shop>) -> NodeResult<Order> {
///     ctx.emit("asking", &order.part)?;
///     Ok(ctx.try_effect("price", &order.part, async |shop| shop.price(&order.part).await).await?)
/// }
/// ```
pub struct Context<W = ()> {
    pub(crate) run_id: RunId,
    pub(crate) path: StepPath,
    pub(crate) attempt: u32,
    pub(crate) scope: Arc<str>,
    pub(crate) ledger: Mutex<Ledger>,
    pub(crate) mode: Mode<W>,
    cancellation: OnceLock<CancellationToken>,
}

impl<W> Context<W> {
    pub(crate) fn new(
        (run_id, path, attempt): (RunId, StepPath, u32),
        scope: Arc<str>,
        recorded: Vec<RecordedEffect>,
        mode: Mode<W>,
    ) -> Self {
        let ledger = Mutex::new(Ledger::new(recorded));
        Self { run_id, path, attempt, scope, ledger, mode, cancellation: OnceLock::new() }
    }

    /// The run that this step belongs to.
    pub fn run_id(&self) -> RunId {
        self.run_id
    }

    /// This step.
    pub fn path(&self) -> &StepPath {
        &self.path
    }

    /// Which attempt at the step this is, from 1. A crash does not use up an attempt.
    pub fn attempt(&self) -> u32 {
        self.attempt
    }

    /// A name for this step that no crash or retry changes. Send it with an effect that must not
    /// happen twice, so that the other side can tell a repeat.
    pub fn idempotency_key(&self) -> String {
        format!("{}/{}", self.run_id, self.path)
    }

    /// Fires when the run is cancelled, or this attempt times out or ends. The node's own future is
    /// simply dropped, so this is for work that it has handed to a thread or another task.
    pub fn cancellation(&self) -> CancellationToken {
        let token = self.cancellation.get_or_init(|| match &self.mode {
            Mode::Live(live) => live.journal.cancellation.child_token(),
            Mode::Replay { .. } => CancellationToken::new(),
        });
        token.clone()
    }

    /// Runs `perform` and journals its result, or returns the result journaled before.
    ///
    /// A journaled result is used when the step, `kind`, `request` and the run's scope all match:
    /// after a crash, in a later attempt and in a fork. Otherwise the effect is performed again, and
    /// a replay reports a divergence. So `request` should hold everything that the result depends on.
    pub async fn effect<T, F>(
        &self,
        kind: &str,
        request: &(impl Serialize + ?Sized),
        perform: impl FnOnce(Arc<W>) -> F,
    ) -> Result<T, RuntimeError>
    where
        T: Serialize + DeserializeOwned,
        F: Future<Output = T>,
    {
        let infallible = |world| {
            let result = perform(world);
            async { Ok::<_, NodeError>(result.await) }
        };
        self.try_effect(kind, request, infallible).await
    }

    /// Like [`effect`](Self::effect), for one that can fail. Its failure is journaled too, but the
    /// step's next attempt performs it again. Return a [`Fault`] to give the error a class.
    pub async fn try_effect<T, X, F>(
        &self,
        kind: &str,
        request: &(impl Serialize + ?Sized),
        perform: impl FnOnce(Arc<W>) -> F,
    ) -> Result<T, RuntimeError>
    where
        T: Serialize + DeserializeOwned,
        X: Into<NodeError>,
        F: Future<Output = Result<T, X>>,
    {
        self.journaled(kind, request, |live| async move {
            if let Outside::Behind(stand_in, _) = &live.outside
                && let Some(result) = crate::stand_in::answer(stand_in, kind, request).transpose()
            {
                return Performed { result, item: None };
            }
            let result: Result<T, Fault> = match &live.outside {
                Outside::World(world) | Outside::Behind(_, world) => {
                    perform(world.clone()).await.map_err(|it| fault_of(it.into()))
                }
                Outside::Script(script) => script.perform(&self.path, kind, request).await,
            };
            Performed { result, item: None }
        })
        .await
    }

    /// The time, journaled like any effect. Under a [`TestKit`](crate::TestKit) it follows the
    /// paused clock.
    pub async fn now(&self) -> Result<Timestamp, RuntimeError> {
        let read =
            |live: &Live<W>| Performed { result: Ok(live.journal.clock().now()), item: None };
        self.journaled("now", &(), |live| std::future::ready(read(live))).await
    }

    /// Adds a [`Custom`](crate::EventKind::Custom) event to the run's stream. A step that runs
    /// again after a crash sends its events again.
    pub fn emit(&self, name: &str, data: &(impl Serialize + ?Sized)) -> Result<(), RuntimeError> {
        let (path, attempt) = (self.path.clone(), self.attempt);
        self.announce(Head::Custom { path, attempt, name: name.to_owned() }, data)
    }

    /// Adds the next piece of `message` to the run's stream, such as a model's token.
    pub fn emit_chunk(&self, message: &str, text: &str) -> Result<(), RuntimeError> {
        let (path, attempt) = (self.path.clone(), self.attempt);
        self.announce(Head::Chunk { path, attempt, message: message.to_owned() }, text)
    }

    fn announce(&self, head: Head, data: &(impl Serialize + ?Sized)) -> Result<(), RuntimeError> {
        if let Mode::Live(Live { journal, .. }) = &self.mode
            && let Some(lease) = &journal.lease
        {
            journal.note(head, Some(Json::encode("the event", data)?));
            lease.flush();
        }
        Ok(())
    }
}

impl<W> Drop for Context<W> {
    fn drop(&mut self) {
        if let Some(token) = self.cancellation.get() {
            token.cancel();
        }
    }
}
