//! Says how a node is run, and refuses an option that the node could not honour.

use std::any::TypeId;
use std::sync::OnceLock;
use std::time::Duration;

use askgraph_graph::{Fault, NodeKind, State};
use serde::Serialize;

use super::WorkflowBuilder;
use crate::json;
use crate::node::{Action, typed};
use crate::policy::{Cache, HandlerFn, RetryPolicy, permits};

pub(super) enum Setting<S: State, E> {
    Retry(RetryPolicy),
    Timeout(Duration),
    Concurrency(usize),
    /// With the type of the items that its key reads.
    Cache(Cache<S, E>, Option<TypeId>),
    OnError(Box<HandlerFn<S, E>>),
}

impl<S: State, E, W> WorkflowBuilder<S, E, W> {
    /// Attempts a failed step of `node` again. Each task of a fan-out has its own attempts.
    ///
    /// A later attempt reuses the effects that succeeded. To have one performed anew, put
    /// [`Context::attempt`](crate::Context::attempt) into its request.
    pub fn retry_policy(self, node: &str, policy: RetryPolicy) -> Self {
        self.set(node, Setting::Retry(policy))
    }

    /// Drops an attempt at `node` that takes longer than `limit`, with a [`Fault::TIMEOUT`].
    pub fn timeout(self, node: &str, limit: Duration) -> Self {
        self.set(node, Setting::Timeout(limit))
    }

    /// Runs at most `limit` tasks of `node` at once, over all the runs of this workflow.
    pub fn concurrency(self, node: &str, limit: usize) -> Self {
        self.set(node, Setting::Concurrency(limit))
    }

    /// Keeps the results of `node` in the run's store, for `ttl` or for good. A step with the same
    /// `key`, scope and graph then takes the result without running. With no store nothing is kept.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use askgraph_runtime::{END, START, State, Workflow};
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Total(u32);
    /// # impl State for Total { type Update = u32; fn apply(&mut self, it: u32) { self.0 += it } }
    /// Workflow::<Total>::builder()
    ///     .pure("square", |total, _| Ok(total.0 * total.0))
    ///     .cache("square", Some(Duration::from_secs(60)), |total, _| total.0)
    ///     .chain([START, "square", END])
    ///     .build()?;
    /// # Ok::<(), askgraph_runtime::BuildError>(())
    /// ```
    pub fn cache<K: Serialize>(
        self,
        node: &str,
        ttl: Option<Duration>,
        key: impl Fn(&S, &E) -> K + Send + Sync + 'static,
    ) -> Self {
        let key = Box::new(move |state: &S, env: &E, _: Option<&_>| {
            json::to_value(KEY, &key(state, env))
        });
        self.set(node, Setting::Cache(Cache { ttl, key, graph: OnceLock::new() }, None))
    }

    /// Like [`cache`](Self::cache), for each task of a fan-out.
    pub fn cache_items<I: 'static, K: Serialize>(
        self,
        node: &str,
        ttl: Option<Duration>,
        key: impl Fn(&S, &E, &I) -> K + Send + Sync + 'static,
    ) -> Self {
        let key = Box::new(move |state: &S, env: &E, item: Option<&_>| {
            json::to_value(KEY, &key(state, env, typed(item)))
        });
        self.set(
            node,
            Setting::Cache(Cache { ttl, key, graph: OnceLock::new() }, Some(TypeId::of::<I>())),
        )
    }

    /// Adds an error edge. When a step of `node` has failed for good, `handler` makes an update from
    /// the fault, and the branch goes to `target` in place of the node's other edges. With `None`
    /// the step fails as usual.
    ///
    /// ```
    /// # use askgraph_runtime::{END, Fault, START, State, Workflow};
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Log(Vec<String>);
    /// # impl State for Log { type Update = String; fn apply(&mut self, it: String) { self.0.push(it) } }
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let workflow = Workflow::<Log>::builder()
    ///     .pure("book", |_, _| Err(Fault::new("sold_out", "no seat").into()))
    ///     .on_error("book", "refund", |_, _, fault| {
    ///         (fault.class == "sold_out").then(|| fault.to_string())
    ///     })
    ///     .pure("refund", |_, _| Ok("refunded".into()))
    ///     .chain([START, "book", END])
    ///     .edge("refund", END)
    ///     .build()?;
    /// let outcome = workflow.run((), ()).start(Log(Vec::new())).outcome().await?;
    /// assert_eq!(outcome.state.0, ["no seat", "refunded"]);
    /// # Ok(()) }
    /// ```
    pub fn on_error(
        self,
        node: &str,
        target: &str,
        handler: impl Fn(&S, &E, &Fault) -> Option<S::Update> + Send + Sync + 'static,
    ) -> Self {
        self.declare(|graph| graph.error_edge(node, target))
            .set(node, Setting::OnError(Box::new(handler)))
    }

    fn set(mut self, node: &str, setting: Setting<S, E>) -> Self {
        self.settings.push((node.to_owned(), setting));
        self
    }
}

const KEY: &str = "the cache key";

impl<S: State, E> Setting<S, E> {
    pub fn name(&self) -> &'static str {
        match self {
            Self::Retry(_) => "a retry policy",
            Self::Timeout(_) => "a timeout",
            Self::Concurrency(_) => "a concurrency limit",
            Self::Cache(..) => "a cache",
            Self::OnError(_) => "an error edge",
        }
    }

    pub fn apply<W>(
        self,
        kind: NodeKind,
        action: &mut Action<S, E, W>,
    ) -> Result<(), &'static str> {
        let policy = &mut action.policy;
        match (self, kind) {
            (_, NodeKind::Gate) => return Err("a gate only waits for its answer"),
            (Self::Retry(_) | Self::Timeout(_) | Self::Cache(..), NodeKind::Subgraph) => {
                return Err("give it to the nodes inside the subgraph");
            }
            (Self::Timeout(_), NodeKind::Pure) => return Err("a pure node cannot be interrupted"),
            (Self::Retry(retry), _) if !retry.is_valid() => {
                return Err("the attempts and the factor must be at least 1");
            }
            (Self::Concurrency(0), _) => return Err("no task could ever start under a limit of 0"),
            (Self::Cache(_, items), _) if items != action.item_type => {
                return Err(
                    "a fan-out takes `cache_items` with its type of item, and other nodes `cache`",
                );
            }
            (Self::Retry(retry), _) => policy.retry = Some(retry),
            (Self::Timeout(limit), _) => policy.timeout = Some(limit),
            (Self::Concurrency(limit), _) => policy.permits = Some(permits(limit)),
            (Self::Cache(cache, _), _) => policy.cache = Some(cache),
            (Self::OnError(handler), _) => policy.on_error = Some(handler),
        }
        Ok(())
    }
}
