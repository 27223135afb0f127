//! Adds nodes that run another workflow.

use askgraph_graph::{Change, NodeKind, State, Stop};

use super::WorkflowBuilder;
use crate::node::{Body, typed};
use crate::subgraph::{EnterFn, Nested};
use crate::workflow::Workflow;

impl<S: State, E: Send + Sync + 'static, W: Send + Sync + 'static> WorkflowBuilder<S, E, W> {
    /// Adds a node that runs `inner` on this graph's state, and passes all its updates on.
    ///
    /// The steps inside are saved, streamed, paused, forked and replayed like any other, under paths
    /// such as `review/draft`.
    pub fn subgraph(self, name: &str, inner: &Workflow<S, E, W>) -> Self {
        let nested = Nested {
            workflow: inner.clone(),
            enter: Box::new(|state: &S, _, _| state.clone()),
            leave: Box::new(|stop| stop.changes),
            shares_state: true,
        };
        let builder = self.add(name, NodeKind::Subgraph, Body::Subgraph(Box::new(nested)));
        builder.declare(|graph| graph.containing(inner.fingerprint()))
    }

    /// Like [`subgraph`](Self::subgraph), for a workflow with a state of its own. `enter` makes its
    /// initial state, and `leave` turns its final state into an update.
    ///
    /// ```
    /// # use askgraph_runtime::{END, START, State, Workflow};
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Total(u32);
    /// # impl State for Total { type Update = u32; fn apply(&mut self, it: u32) { self.0 += it } }
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Log(Vec<String>);
    /// # impl State for Log { type Update = String; fn apply(&mut self, it: String) { self.0.push(it) } }
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let double = Workflow::<Total>::builder().pure("add", |total, _| Ok(total.0));
    /// let double = double.chain([START, "add", END]).build()?;
    /// let outer = Workflow::<Log>::builder()
    ///     .subgraph_with("sum", &double, |_, _| Total(21), |total| format!("got {}", total.0))
    ///     .chain([START, "sum", END])
    ///     .build()?;
    /// assert_eq!(outer.run((), ()).start(Log(Vec::new())).outcome().await?.state.0, ["got 42"]);
    /// # Ok(()) }
    /// ```
    pub fn subgraph_with<T: State>(
        self,
        name: &str,
        inner: &Workflow<T, E, W>,
        enter: impl Fn(&S, &E) -> T + Send + Sync + 'static,
        leave: impl Fn(T) -> S::Update + Send + Sync + 'static,
    ) -> Self {
        let body = with_own_state(inner, Box::new(move |state, env, _| enter(state, env)), leave);
        let builder = self.add(name, NodeKind::Subgraph, body);
        builder.declare(|graph| graph.containing(inner.fingerprint()))
    }

    /// Runs `inner` in parallel from each of the initial states that `items` lists. The updates
    /// that `leave` makes of their final states merge in that order.
    pub fn subgraph_fan_out<T: State>(
        self,
        name: &str,
        inner: &Workflow<T, E, W>,
        items: impl Fn(&S, &E) -> Vec<T> + Send + Sync + 'static,
        leave: impl Fn(T) -> S::Update + Send + Sync + 'static,
    ) -> Self {
        let body = with_own_state(inner, Box::new(|_, _, item| typed::<T>(item).clone()), leave);
        let builder = self.add_fan_out(name, NodeKind::Subgraph, items, body);
        builder.declare(|graph| graph.containing(inner.fingerprint()))
    }
}

fn with_own_state<S: State, T: State, E: Send + Sync + 'static, W: Send + Sync + 'static>(
    inner: &Workflow<T, E, W>,
    enter: Box<EnterFn<S, E, T>>,
    leave: impl Fn(T) -> S::Update + Send + Sync + 'static,
) -> Body<S, E, W> {
    let leave = Box::new(move |stop: Stop<T>| [Change::Update(leave(stop.state))].into());
    Body::Subgraph(Box::new(Nested { workflow: inner.clone(), enter, leave, shares_state: false }))
}
