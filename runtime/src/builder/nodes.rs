//! Adds nodes, fan-outs and gates.

use askgraph_graph::{NodeKind, Output, State};
use futures_util::TryFutureExt;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::WorkflowBuilder;
use crate::json;
use crate::node::{
    AsyncNode, AsyncTask, Body, Gate, Jump, JumpResult, NodeResult, StepOutput, Work, typed,
};

impl<S: State, E: 'static, W: 'static> WorkflowBuilder<S, E, W> {
    /// Adds a node that only computes. It may run before earlier steps are on disk.
    pub fn pure(
        self,
        name: &str,
        node: impl Fn(&S, &E) -> NodeResult<S> + Send + Sync + 'static,
    ) -> Self {
        let work = Work::Pure(Box::new(move |state, env, _| node(state, env).map(Output::from)));
        self.add(name, NodeKind::Pure, Body::Work(work))
    }

    /// Adds a node whose effects are harmless to repeat. It may run before earlier steps are on
    /// disk.
    pub fn reading(self, name: &str, node: impl for<'a> AsyncNode<'a, S, E, W>) -> Self {
        self.add(name, NodeKind::Reading, async_node(node, Output::from))
    }

    /// Adds a node that may change something or cost money. It waits until earlier steps are on
    /// disk.
    pub fn node(self, name: &str, node: impl for<'a> AsyncNode<'a, S, E, W>) -> Self {
        self.add(name, NodeKind::Mutating, async_node(node, Output::from))
    }

    /// Like [`jump`](Self::jump), for a node that is [`pure`](Self::pure).
    ///
    /// ```
    /// # use askgraph_runtime::{END, Jump, START, State, Workflow};
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Total(u32);
    /// # impl State for Total { type Update = u32; fn apply(&mut self, it: u32) { self.0 += it } }
    /// Workflow::<Total>::builder()
    ///     .pure_jump("check", ["top_up", END], |total, _| {
    ///         Ok(if total.0 < 10 { Jump::to("top_up", 1) } else { Jump::to(END, 0) })
    ///     })
    ///     .pure("top_up", |_, _| Ok(10))
    ///     .edge(START, "check")
    ///     .edge("top_up", END)
    ///     .build()?;
    /// # Ok::<(), askgraph_runtime::BuildError>(())
    /// ```
    pub fn pure_jump(
        self,
        name: &str,
        targets: impl IntoIterator<Item = impl Into<String>>,
        node: impl Fn(&S, &E) -> JumpResult<S> + Send + Sync + 'static,
    ) -> Self {
        let work =
            Work::Pure(Box::new(move |state, env, _| node(state, env).map(Jump::into_output)));
        self.add(name, NodeKind::Pure, Body::Work(work)).declare(|graph| graph.jumps(name, targets))
    }

    /// Like [`jump`](Self::jump), for a node that is [`reading`](Self::reading).
    pub fn reading_jump(
        self,
        name: &str,
        targets: impl IntoIterator<Item = impl Into<String>>,
        node: impl for<'a> AsyncNode<'a, S, E, W, Jump<S::Update>>,
    ) -> Self {
        let body = async_node(node, Jump::into_output);
        self.add(name, NodeKind::Reading, body).declare(|graph| graph.jumps(name, targets))
    }

    /// Adds a [`node`](Self::node) that returns a [`Jump`]: an update, and the one of `targets` to
    /// go to. A target that lies behind needs a [`retry`](Self::retry) bound.
    pub fn jump(
        self,
        name: &str,
        targets: impl IntoIterator<Item = impl Into<String>>,
        node: impl for<'a> AsyncNode<'a, S, E, W, Jump<S::Update>>,
    ) -> Self {
        let body = async_node(node, Jump::into_output);
        self.add(name, NodeKind::Mutating, body).declare(|graph| graph.jumps(name, targets))
    }

    /// Like [`fan_out`](Self::fan_out), with tasks that are [`pure`](Self::pure).
    ///
    /// ```
    /// # use askgraph_runtime::{END, START, State, Workflow};
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Total(u32);
    /// # impl State for Total { type Update = u32; fn apply(&mut self, it: u32) { self.0 += it } }
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let squares = Workflow::<Total>::builder()
    ///     .pure_fan_out("square", |_, _| vec![1, 2, 3], |_, _, number| Ok(number * number))
    ///     .edge(START, "square")
    ///     .edge("square", END)
    ///     .build()?;
    /// assert_eq!(squares.run((), ()).start(Total(0)).outcome().await?.state.0, 14);
    /// # Ok(()) }
    /// ```
    pub fn pure_fan_out<I: Clone + Send + Sync + 'static>(
        self,
        name: &str,
        items: impl Fn(&S, &E) -> Vec<I> + Send + Sync + 'static,
        task: impl Fn(&S, &E, I) -> NodeResult<S> + Send + Sync + 'static,
    ) -> Self {
        let work = Work::Pure(Box::new(move |state, env, item| {
            task(state, env, typed::<I>(item).clone()).map(Output::from)
        }));
        self.add_fan_out(name, NodeKind::Pure, items, Body::Work(work))
    }

    /// Like [`fan_out`](Self::fan_out), with tasks that are [`reading`](Self::reading).
    pub fn reading_fan_out<I: Clone + Send + Sync + 'static>(
        self,
        name: &str,
        items: impl Fn(&S, &E) -> Vec<I> + Send + Sync + 'static,
        task: impl for<'a> AsyncTask<'a, S, E, I, W>,
    ) -> Self {
        self.add_fan_out(name, NodeKind::Reading, items, async_task(task))
    }

    /// Adds a [`node`](Self::node) that runs `task` in parallel for each of `items`.
    ///
    /// Any edge into the node starts the fan-out. The tasks all see the same state, and their
    /// updates merge in the order of the items before the node's edges are followed. With no items
    /// the run goes straight on. Each task is saved as it finishes, and never runs again.
    pub fn fan_out<I: Clone + Send + Sync + 'static>(
        self,
        name: &str,
        items: impl Fn(&S, &E) -> Vec<I> + Send + Sync + 'static,
        task: impl for<'a> AsyncTask<'a, S, E, I, W>,
    ) -> Self {
        self.add_fan_out(name, NodeKind::Mutating, items, async_task(task))
    }

    /// Adds a gate, which pauses its branch with `prompt` until an answer of the type `A` arrives.
    ///
    /// `accept` turns the answer into an update, or rejects it and leaves the run paused. See
    /// [`Launch::resume`](crate::Launch::resume) for an example.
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
        self.add(name, NodeKind::Gate, Body::Gate(gate))
    }
}

fn async_node<S: State, E, W, O: 'static>(
    node: impl for<'a> AsyncNode<'a, S, E, W, O>,
    output: fn(O) -> StepOutput<S>,
) -> Body<S, E, W> {
    Body::Work(Work::Async(Box::new(move |state, env, _, ctx| {
        Box::pin(node.start(state, env, ctx).map_ok(output))
    })))
}

fn async_task<S: State, E, I: Clone + 'static, W>(
    task: impl for<'a> AsyncTask<'a, S, E, I, W>,
) -> Body<S, E, W> {
    Body::Work(Work::Async(Box::new(move |state, env, item, ctx| {
        Box::pin(task.start(state, env, typed::<I>(item).clone(), ctx).map_ok(Output::from))
    })))
}
