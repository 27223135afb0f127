//! The functions that nodes are made of, and how to call them safely.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use askgraph_graph::{Item, State, catch_panic, panic_message};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::Value;

use crate::context::Context;

/// Why a node failed. Any error converts with `?`, and a string with `.into()`.
pub type NodeError = Box<dyn std::error::Error + Send + Sync>;

/// What a node over the state `S` returns.
pub type NodeResult<S> = Result<<S as State>::Update, NodeError>;

/// Any `async fn(&S, &E, &Context<W>) -> NodeResult<S>`.
pub trait AsyncNode<'a, S: State, E, W>: Send + Sync + 'static {
    /// Calls the function.
    fn start(&self, state: &'a S, env: &'a E, ctx: &'a Context<W>) -> BoxFuture<'a, NodeResult<S>>;
}

impl<'a, S: State, E: 'a, W: 'a, F, R> AsyncNode<'a, S, E, W> for F
where
    F: Fn(&'a S, &'a E, &'a Context<W>) -> R + Send + Sync + 'static,
    R: Future<Output = NodeResult<S>> + Send + 'a,
{
    fn start(&self, state: &'a S, env: &'a E, ctx: &'a Context<W>) -> BoxFuture<'a, NodeResult<S>> {
        Box::pin(self(state, env, ctx))
    }
}

/// Any `async fn(&S, &E, I, &Context<W>) -> NodeResult<S>`, where `I` is a fan-out's item.
pub trait AsyncTask<'a, S: State, E, I, W>: Send + Sync + 'static {
    /// Calls the function.
    fn start(
        &self,
        state: &'a S,
        env: &'a E,
        item: I,
        ctx: &'a Context<W>,
    ) -> BoxFuture<'a, NodeResult<S>>;
}

impl<'a, S: State, E: 'a, I, W: 'a, F, R> AsyncTask<'a, S, E, I, W> for F
where
    F: Fn(&'a S, &'a E, I, &'a Context<W>) -> R + Send + Sync + 'static,
    R: Future<Output = NodeResult<S>> + Send + 'a,
{
    fn start(
        &self,
        state: &'a S,
        env: &'a E,
        item: I,
        ctx: &'a Context<W>,
    ) -> BoxFuture<'a, NodeResult<S>> {
        Box::pin(self(state, env, item, ctx))
    }
}

type PureFn<S, E> = dyn Fn(&S, &E, Option<Item>) -> NodeResult<S> + Send + Sync;
type AsyncFn<S, E, W> = dyn for<'a> Fn(&'a S, &'a E, Option<Item>, &'a Context<W>) -> BoxFuture<'a, NodeResult<S>>
    + Send
    + Sync;
type PromptFn<S, E> = dyn Fn(&S, &E) -> Result<Value, String> + Send + Sync;
type AcceptFn<S, E> = dyn Fn(&S, &E, &Value) -> Result<<S as State>::Update, String> + Send + Sync;

pub(crate) enum Action<S: State, E, W> {
    Work(Arc<Work<S, E, W>>),
    Gate(Gate<S, E>),
}

pub(crate) enum Work<S: State, E, W> {
    Pure(Box<PureFn<S, E>>),
    Async(Box<AsyncFn<S, E, W>>),
}

impl<S: State, E, W> Work<S, E, W> {
    /// Runs the node, and turns its error or panic into a message.
    pub async fn run(
        &self,
        state: &S,
        env: &E,
        item: Option<Item>,
        ctx: &Context<W>,
    ) -> Result<S::Update, String> {
        let result = match self {
            Self::Pure(node) => catch_panic(|| node(state, env, item))?,
            Self::Async(node) => {
                let future = catch_panic(|| node(state, env, item, ctx))?;
                AssertUnwindSafe(future).catch_unwind().await.map_err(panic_message)?
            }
        };
        result.map_err(|error| error.to_string())
    }
}

pub(crate) struct Gate<S: State, E> {
    pub prompt: Box<PromptFn<S, E>>,
    pub accept: Box<AcceptFn<S, E>>,
}

impl<S: State, E> Gate<S, E> {
    pub fn ask(&self, state: &S, env: &E) -> Result<Value, String> {
        catch_panic(|| (self.prompt)(state, env)).flatten()
    }

    pub fn answer(&self, state: &S, env: &E, answer: &Value) -> Result<S::Update, String> {
        catch_panic(|| (self.accept)(state, env, answer)).flatten()
    }
}
