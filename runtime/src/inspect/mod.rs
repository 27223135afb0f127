//! Reads a stored run as JSON, for tools that know nothing of its graph's types.

mod outline;
mod step;

use std::sync::Arc;

use askgraph_graph::{State, StepPath};
use futures_util::future::BoxFuture;
use serde_json::Value;

pub use self::outline::{RunOutline, StepOutline, StepStatus};
pub use self::step::{Emitted, FailedAttempt, ShownEffect, StepDetail};
use crate::error::RuntimeError;
use crate::json;
use crate::node::Body;
use crate::records::{RunRecord, StepRecord};
use crate::run_id::RunId;
use crate::store::Store;
use crate::workflow::Workflow;

/// A stored run, with the means to rebuild its states. See [`Workflow::inspect`].
#[derive(Clone)]
pub struct Inspection {
    store: Store,
    record: RunRecord,
    outermost: StateReader,
    reader_of: Arc<ReaderOf>,
}

/// Which state of a run to read.
#[derive(Clone, Copy)]
pub(crate) enum Moment<'a> {
    Before(&'a StepPath),
    After(&'a StepPath),
    Latest,
}

/// Rebuilds a state with the reducer of one graph, which may be a subgraph with a type of its own.
pub(crate) type StateReader =
    for<'a> fn(&'a Store, RunId, Moment<'a>) -> BoxFuture<'a, Result<Value, RuntimeError>>;
type ReaderOf = dyn Fn(&str) -> Option<StateReader> + Send + Sync;

impl<S: State, E: 'static, W: 'static> Workflow<S, E, W> {
    /// Opens a run of this workflow, to read its steps and states as JSON.
    ///
    /// ```
    /// # use askgraph_runtime::{END, START, State, Store, Workflow};
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Total(u32);
    /// # impl State for Total { type Update = u32; fn apply(&mut self, it: u32) { self.0 += it } }
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let workflow = Workflow::<Total>::builder().pure("add", |_, _| Ok(2));
    /// let (workflow, store) = (workflow.chain([START, "add", END]).build()?, Store::in_memory());
    /// let run = workflow.run((), ()).store(&store).start(Total(40)).outcome().await?.run_id;
    ///
    /// let inspection = workflow.inspect(&store, store.run(run).await?);
    /// let step = &inspection.outline(0).await?.steps[0].step;
    /// assert_eq!(inspection.step(step).await?.state, Some(42.into()));
    /// # Ok(()) }
    /// ```
    pub fn inspect(&self, store: &Store, record: RunRecord) -> Inspection {
        let workflow = self.clone();
        let reader_of = Arc::new(move |node: &str| workflow.state_reader(node));
        Inspection { store: store.clone(), record, outermost: read_state::<S>, reader_of }
    }
}

impl<S: State, E, W> Workflow<S, E, W> {
    /// For the state that a node such as `plan` or `review/draft` works on.
    pub(crate) fn state_reader(&self, node: &str) -> Option<StateReader> {
        let Some((outer, inner)) = node.split_once('/') else { return Some(read_state::<S>) };
        match &self.graph.action(outer)?.body {
            Body::Subgraph(subgraph) => subgraph.state_reader(inner),
            _ => None,
        }
    }
}

fn read_state<'a, S: State>(
    store: &'a Store,
    run: RunId,
    moment: Moment<'a>,
) -> BoxFuture<'a, Result<Value, RuntimeError>> {
    Box::pin(async move {
        let state: S = match moment {
            Moment::Before(path) => store.state_before(run, path).await?,
            Moment::After(path) => store.state_after(run, path).await?,
            Moment::Latest => store.state(run).await?,
        };
        json::to_value("the state", &state)
    })
}

impl Inspection {
    /// As it was when the run was opened.
    pub fn record(&self) -> &RunRecord {
        &self.record
    }

    /// The state after a step, or else the latest. Inside a subgraph it is the subgraph's.
    pub async fn state(&self, step: Option<&StepPath>) -> Result<Value, RuntimeError> {
        self.read(step.map_or(Moment::Latest, Moment::After)).await
    }

    /// See [`Store::steps`].
    pub async fn steps(&self) -> Result<Vec<StepRecord>, RuntimeError> {
        self.store.steps(self.record.id).await
    }

    async fn read(&self, moment: Moment<'_>) -> Result<Value, RuntimeError> {
        let run = self.record.id;
        let reader = match moment {
            Moment::Latest => self.outermost,
            Moment::Before(path) | Moment::After(path) => (self.reader_of)(&path.qualified_node())
                .ok_or_else(|| RuntimeError::StepNotFound { run, path: path.clone() })?,
        };
        reader(&self.store, run, moment).await
    }
}
