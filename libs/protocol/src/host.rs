//! What the protocol needs from whatever it serves.

use askgraph_runtime::{Ending, EventKind, OpenGate, RunId, Shape, StepPath, Store};
use async_trait::async_trait;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::error::{Error, Result};
use crate::thread::{Thread, Threads};
use crate::values::View;

/// A graph, or a service around one. It starts runs and says what clients see of them; the protocol
/// does the rest from the runs' logs.
#[async_trait]
pub trait Host: Send + Sync + 'static {
    /// Who is calling. A layer around the routes puts it in each request's extensions, and a request
    /// without one gets 401.
    type Caller: Clone + Send + Sync + 'static;

    /// Where the runs are.
    fn store(&self) -> &Store;

    /// The name that the caller's runs are filed under. A caller sees only those.
    fn principal(&self, caller: &Self::Caller) -> String;

    /// Whether the caller may edit a run's state.
    fn may_edit(&self, caller: &Self::Caller) -> bool;

    /// What the caller may run.
    async fn assistants(&self, caller: &Self::Caller) -> Result<Vec<Assistant>>;

    /// The graph's nodes and edges.
    fn drawing(&self) -> Drawing;

    /// Starts or continues a run, filed under the order's thread and the caller's principal.
    async fn begin(&self, caller: &Self::Caller, order: Order) -> Result<RunId>;

    /// Whether [`begin`](Self::begin) saves an input to a busy thread at once, as a run that waits
    /// for those before it. Otherwise it waits in this process, and fails if that stops first.
    fn keeps_a_queue(&self) -> bool {
        false
    }

    /// The run that an order with this key has begun or resumed, if one has. A host that answers this
    /// carries out at most one order for each key.
    async fn begun_under(&self, _caller: &Self::Caller, _key: &Key) -> Result<Option<RunId>> {
        Err(Error::unsupported("the header `Idempotency-Key`"))
    }

    /// What a thread's `values` are at one place in one of its runs.
    async fn view(&self, caller: &Self::Caller, place: Place<'_>) -> Result<View>;

    /// Refuses to show a run of the caller's own, as when their rights have changed since.
    async fn admit(&self, _caller: &Self::Caller, _run: RunId) -> Result<()> {
        Ok(())
    }

    /// Stops one of the caller's runs.
    async fn cancel(&self, _caller: &Self::Caller, run: RunId) -> Result<()> {
        Ok(self.store().cancel(run).await?)
    }

    /// Whether a thread's history has a checkpoint after this step. It always has one where a run
    /// begins and where it stops.
    fn is_checkpoint(&self, _step: &StepPath) -> bool {
        true
    }

    /// What streams show of an event.
    fn shown(&self, event: EventKind) -> EventKind {
        event
    }

    /// The value of the interrupt that stands for an open gate.
    fn interrupt(&self, gate: &OpenGate) -> Value {
        gate.prompt.clone()
    }

    /// The caller's threads. By default they are kept in the store.
    async fn threads(&self, caller: &Self::Caller) -> Result<Vec<Thread>> {
        Threads::of(self, caller).list().await
    }

    /// One of them.
    async fn thread(&self, caller: &Self::Caller, id: &str) -> Result<Option<Thread>> {
        Threads::of(self, caller).get(id).await
    }

    /// Makes a thread, or changes its metadata.
    async fn save_thread(&self, caller: &Self::Caller, thread: &Thread) -> Result<()> {
        Threads::of(self, caller).save(thread).await
    }

    /// Removes a thread and its runs, none of which is running.
    async fn delete_thread(&self, caller: &Self::Caller, id: &str) -> Result<()> {
        let threads = Threads::of(self, caller);
        for run in threads.runs(id, u32::MAX).await? {
            self.store().delete(run.id).await?;
        }
        threads.forget(id).await
    }
}

/// Something that a client can run.
#[derive(Clone, Debug, Default)]
pub struct Assistant {
    /// Also its `graph_id`, and what its `assistant_id` is made from.
    pub name: String,
    /// For people.
    pub description: Option<String>,
    /// The JSON Schema of a run's `input`, if it is known.
    pub input_schema: Option<Value>,
    /// That of a run's `context`.
    pub context_schema: Option<Value>,
}

/// A graph's shape, as `assistants.get_graph` gives it.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Drawing {
    nodes: Vec<Value>,
    edges: Vec<Value>,
}

impl From<&Shape> for Drawing {
    fn from(shape: &Shape) -> Self {
        let nodes = shape.nodes.iter().map(|node| {
            json!({"id": node.id, "type": "runnable", "data": {"name": node.id, "kind": node.kind}})
        });
        let edges = shape.edges.iter().map(|edge| {
            json!({"source": edge.from, "target": edge.to, "conditional": edge.kind != "always"})
        });
        Self { nodes: nodes.collect(), edges: edges.collect() }
    }
}

/// A run that a client asks for, with its ids resolved.
#[derive(Clone, Debug)]
pub struct Order {
    /// The assistant's name.
    pub assistant: String,
    /// The thread's id.
    pub thread: String,
    /// What to do.
    pub action: Action,
    /// The request's `context`, over its `config.configurable`.
    pub context: Map<String, Value>,
    /// The nodes to pause before. `*` is all of them.
    pub break_before: Vec<String>,
    /// The nodes to pause after.
    pub break_after: Vec<String>,
    /// Only a host that [keeps keys](Host::begun_under) gets one.
    pub key: Option<Key>,
}

/// A request's `Idempotency-Key`.
#[derive(Clone, Debug)]
pub struct Key {
    /// As the client sent it.
    pub name: String,
    /// A hash of all that the request asks for.
    pub request: String,
}

/// How a run begins.
#[derive(Clone, Debug)]
pub enum Action {
    /// A new turn.
    Start {
        /// As the client sent it, less the messages that the thread has already.
        input: Value,
        /// The run and the step that it follows. With no step it follows the run's end.
        after: Option<(RunId, Option<StepPath>)>,
        /// The last few runs that lead there, newest first. Those on other branches are left out.
        earlier: Vec<RunId>,
    },
    /// Answers to open gates.
    Resume {
        /// The paused run.
        run: RunId,
        /// Each gate with its answer.
        answers: Vec<(StepPath, Value)>,
    },
    /// Goes on after a breakpoint, a failure or a crash.
    Continue(RunId),
    /// Runs the steps after one again, as a new run in the same thread.
    Fork {
        /// The origin.
        run: RunId,
        /// The last step to keep.
        step: StepPath,
        /// A JSON merge patch for the state. Only a caller who [may edit](Host::may_edit) gets here
        /// with one.
        edit: Option<Map<String, Value>>,
    },
}

/// A checkpoint, as a host is asked about it.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    /// The run.
    pub run: RunId,
    /// The last step before it.
    pub step: &'a StepPath,
    /// Whether no earlier checkpoint of the thread shows this turn's input.
    pub opens_turn: bool,
    /// Whether the checkpoint before shows the same step, of the run that this one was forked from.
    pub is_repeat: bool,
    /// The id that the client gave the message which led here.
    pub message_id: Option<&'a str>,
    /// How the run stopped here, if it did.
    pub ending: Option<&'a Ending>,
    /// Whether the run has stopped here and taken no step since.
    pub is_end: bool,
}
