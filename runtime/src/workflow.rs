//! Declares a graph whose nodes are functions.

use std::borrow::Cow;
use std::sync::Arc;

use askgraph_graph::{BuildError, Graph, GraphBuilder, Item, NodeKind, State};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::json;
use crate::node::{Action, AsyncNode, AsyncTask, Gate, NodeResult, Work};

/// A checked graph, ready to run. Clones share it.
///
/// `S` is the state. `E` is a read-only environment that every node and router sees and that is
/// never saved. `W` is the outside world, which only effects see.
pub struct Workflow<S: State, E = (), W = ()> {
    pub(crate) graph: Arc<Graph<S, E, Action<S, E, W>>>,
}

impl<S: State, E, W> Clone for Workflow<S, E, W> {
    fn clone(&self) -> Self {
        Self { graph: self.graph.clone() }
    }
}

impl<S: State, E, W> Workflow<S, E, W> {
    /// Begins a declaration.
    pub fn builder() -> WorkflowBuilder<S, E, W> {
        WorkflowBuilder(GraphBuilder::new())
    }

    /// A hash of the graph's shape.
    pub fn fingerprint(&self) -> &str {
        self.graph.fingerprint()
    }

    /// The names and kinds of the nodes, in the order of declaration.
    pub fn nodes(&self) -> impl Iterator<Item = (&str, NodeKind)> {
        self.graph.nodes()
    }

    /// The graph as a Mermaid flowchart.
    pub fn to_mermaid(&self) -> String {
        self.graph.to_mermaid()
    }
}

/// Declares a [`Workflow`]. Nodes and edges may come in any order; `build` reports the faults.
#[must_use]
pub struct WorkflowBuilder<S: State, E = (), W = ()>(GraphBuilder<S, E, Action<S, E, W>>);

impl<S: State, E: 'static, W: 'static> WorkflowBuilder<S, E, W> {
    /// Adds a node that only computes. It may run before earlier steps are on disk.
    pub fn pure(
        self,
        name: &str,
        node: impl Fn(&S, &E) -> NodeResult<S> + Send + Sync + 'static,
    ) -> Self {
        let work = Work::Pure(Box::new(move |state, env, _| node(state, env)));
        Self(self.0.node(name, NodeKind::Pure, Action::Work(Arc::new(work))))
    }

    /// Adds a node whose effects are harmless to repeat. It may run before earlier steps are on
    /// disk.
    pub fn reading(self, name: &str, node: impl for<'a> AsyncNode<'a, S, E, W>) -> Self {
        Self(self.0.node(name, NodeKind::Reading, async_node(node)))
    }

    /// Adds a node that may change something or cost money. It waits until earlier steps are on
    /// disk.
    pub fn node(self, name: &str, node: impl for<'a> AsyncNode<'a, S, E, W>) -> Self {
        Self(self.0.node(name, NodeKind::Mutating, async_node(node)))
    }

    /// Like [`fan_out`](Self::fan_out), with tasks that are [`pure`](Self::pure).
    pub fn pure_fan_out<I: Send + 'static>(
        self,
        name: &str,
        items: impl Fn(&S, &E) -> Vec<I> + Send + Sync + 'static,
        task: impl Fn(&S, &E, I) -> NodeResult<S> + Send + Sync + 'static,
    ) -> Self {
        let work = Work::Pure(Box::new(move |state, env, item| task(state, env, typed(item))));
        Self(self.0.fan_out(name, NodeKind::Pure, items, Action::Work(Arc::new(work))))
    }

    /// Like [`fan_out`](Self::fan_out), with tasks that are [`reading`](Self::reading).
    pub fn reading_fan_out<I: Send + 'static>(
        self,
        name: &str,
        items: impl Fn(&S, &E) -> Vec<I> + Send + Sync + 'static,
        task: impl for<'a> AsyncTask<'a, S, E, I, W>,
    ) -> Self {
        Self(self.0.fan_out(name, NodeKind::Reading, items, async_task(task)))
    }

    /// Adds a [`node`](Self::node) that runs `task` in parallel for each of `items`.
    ///
    /// Any edge into the node starts the fan-out. The tasks all see the same state, and their
    /// updates merge in the order of the items before the node's edges are followed. With no items
    /// the run goes straight on.
    pub fn fan_out<I: Send + 'static>(
        self,
        name: &str,
        items: impl Fn(&S, &E) -> Vec<I> + Send + Sync + 'static,
        task: impl for<'a> AsyncTask<'a, S, E, I, W>,
    ) -> Self {
        Self(self.0.fan_out(name, NodeKind::Mutating, items, async_task(task)))
    }

    /// Adds a gate, which pauses the run with `prompt` until an answer arrives.
    ///
    /// `accept` turns the answer into an update, or rejects it and leaves the run paused.
    pub fn gate<P: Serialize, A: DeserializeOwned>(
        self,
        name: &str,
        prompt: impl Fn(&S, &E) -> P + Send + Sync + 'static,
        accept: impl Fn(&S, &E, A) -> Result<S::Update, String> + Send + Sync + 'static,
    ) -> Self {
        let gate = Gate {
            prompt: Box::new(move |state, env| {
                json::to_value("the prompt", &prompt(state, env)).map_err(|error| error.to_string())
            }),
            accept: Box::new(move |state, env, answer| {
                accept(state, env, A::deserialize(answer).map_err(|error| error.to_string())?)
            }),
        };
        Self(self.0.node(name, NodeKind::Gate, Action::Gate(gate)))
    }

    /// Adds a plain edge. Several from one node run in parallel, and merge in the order declared.
    pub fn edge(self, from: &str, to: &str) -> Self {
        Self(self.0.edge(from, to))
    }

    /// Adds conditional edges: after `from`, `router` names the one of `targets` to go to.
    pub fn route<R: Into<Cow<'static, str>>>(
        self,
        from: &str,
        targets: impl IntoIterator<Item = impl Into<String>>,
        router: impl Fn(&S, &E) -> R + Send + Sync + 'static,
    ) -> Self {
        Self(self.0.route(from, targets, router))
    }

    /// Adds a backward edge that a run may take `max` times. One more attempt fails the run.
    ///
    /// If `from` has a router, the router chooses when; if not, the edge is always taken.
    pub fn retry(self, from: &str, to: &str, max: u32) -> Self {
        Self(self.0.retry(from, to, max))
    }

    /// Like [`retry`](Self::retry), but goes on to `fallback` once the bound is used up.
    pub fn retry_or(self, from: &str, to: &str, max: u32, fallback: &str) -> Self {
        Self(self.0.retry_or(from, to, max, fallback))
    }

    /// Checks the graph and returns it, or the first fault found.
    pub fn build(self) -> Result<Workflow<S, E, W>, BuildError> {
        Ok(Workflow { graph: Arc::new(self.0.build()?) })
    }
}

fn async_node<S: State, E, W>(node: impl for<'a> AsyncNode<'a, S, E, W>) -> Action<S, E, W> {
    let work = Work::Async(Box::new(move |state, env, _, ctx| node.start(state, env, ctx)));
    Action::Work(Arc::new(work))
}

fn async_task<S: State, E, I: 'static, W>(
    task: impl for<'a> AsyncTask<'a, S, E, I, W>,
) -> Action<S, E, W> {
    Action::Work(Arc::new(Work::Async(Box::new(move |state, env, item, ctx| {
        task.start(state, env, typed(item), ctx)
    }))))
}

fn typed<I: 'static>(item: Option<Item>) -> I {
    *item.and_then(|item| item.downcast().ok()).expect("the builder ties a task to its item type")
}
