//! The functions that nodes are made of, and how to call them safely.

use std::any::TypeId;
use std::borrow::Cow;
use std::panic::AssertUnwindSafe;

use askgraph_graph::{Exit, Fault, Item, Output, State, catch_panic, panic_message};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use serde_json::Value;

use crate::context::Context;
use crate::error::RuntimeError;
use crate::policy::Policy;
use crate::subgraph::Subgraph;

/// Why a node failed. Any error converts with `?`, and a string with `.into()`. A [`Fault`] keeps
/// its class.
pub type NodeError = Box<dyn std::error::Error + Send + Sync>;

/// What a node over the state `S` returns.
pub type NodeResult<S> = Result<<S as State>::Update, NodeError>;

/// What a node returns that also chooses where the run goes next.
pub type JumpResult<S> = Result<Jump<<S as State>::Update>, NodeError>;

/// An update, and the node to go to after it. See [`jump`](crate::WorkflowBuilder::jump).
#[derive(Clone, Debug)]
pub struct Jump<U> {
    target: Cow<'static, str>,
    update: U,
}

impl<U> Jump<U> {
    /// Applies `update`, then goes to `target`.
    pub fn to(target: impl Into<Cow<'static, str>>, update: U) -> Self {
        Self { target: target.into(), update }
    }

    pub(crate) fn into_output(self) -> Output<U> {
        Output { exit: Exit::Jump(self.target), ..self.update.into() }
    }
}

/// Any `async fn(&S, &E, &Context<W>) -> Result<O, NodeError>`.
pub trait AsyncNode<'a, S: State, E, W, O = <S as State>::Update>: Send + Sync + 'static {
    /// The function's future.
    type Future: Future<Output = Result<O, NodeError>> + Send + 'a;

    /// Calls the function.
    fn start(&self, state: &'a S, env: &'a E, ctx: &'a Context<W>) -> Self::Future;
}

impl<'a, S: State, E: 'a, W: 'a, O, F, R> AsyncNode<'a, S, E, W, O> for F
where
    F: Fn(&'a S, &'a E, &'a Context<W>) -> R + Send + Sync + 'static,
    R: Future<Output = Result<O, NodeError>> + Send + 'a,
{
    type Future = R;

    fn start(&self, state: &'a S, env: &'a E, ctx: &'a Context<W>) -> R {
        self(state, env, ctx)
    }
}

/// Any `async fn(&S, &E, I, &Context<W>) -> NodeResult<S>`, where `I` is a fan-out's item.
pub trait AsyncTask<'a, S: State, E, I, W>: Send + Sync + 'static {
    /// The function's future.
    type Future: Future<Output = NodeResult<S>> + Send + 'a;

    /// Calls the function.
    fn start(&self, state: &'a S, env: &'a E, item: I, ctx: &'a Context<W>) -> Self::Future;
}

impl<'a, S: State, E: 'a, I, W: 'a, F, R> AsyncTask<'a, S, E, I, W> for F
where
    F: Fn(&'a S, &'a E, I, &'a Context<W>) -> R + Send + Sync + 'static,
    R: Future<Output = NodeResult<S>> + Send + 'a,
{
    type Future = R;

    fn start(&self, state: &'a S, env: &'a E, item: I, ctx: &'a Context<W>) -> R {
        self(state, env, item, ctx)
    }
}

pub(crate) type StepOutput<S> = Output<<S as State>::Update>;
type Returned<S> = Result<StepOutput<S>, NodeError>;
pub(crate) type Attempted<S> = Result<StepOutput<S>, Fault>;

pub(crate) type PureFn<S, E> = dyn Fn(&S, &E, Option<&Item>) -> Returned<S> + Send + Sync;
pub(crate) type AsyncFn<S, E, W> = dyn for<'a> Fn(&'a S, &'a E, Option<&Item>, &'a Context<W>) -> BoxFuture<'a, Returned<S>>
    + Send
    + Sync;
type PromptFn<S, E> = dyn Fn(&S, &E) -> Result<Value, String> + Send + Sync;
type AcceptFn<S, E> = dyn Fn(&S, &E, &Value) -> Result<<S as State>::Update, String> + Send + Sync;

pub(crate) struct Action<S: State, E, W> {
    pub body: Body<S, E, W>,
    pub policy: Policy<S, E>,
    /// The type of a fan-out's items.
    pub item_type: Option<TypeId>,
}

pub(crate) enum Body<S: State, E, W> {
    Work(Work<S, E, W>),
    Gate(Gate<S, E>),
    Subgraph(Box<dyn Subgraph<S, E, W>>),
}

pub(crate) enum Work<S: State, E, W> {
    Pure(Box<PureFn<S, E>>),
    Async(Box<AsyncFn<S, E, W>>),
}

/// What a task is given.
pub(crate) struct Input<'a, S, E> {
    pub state: &'a S,
    pub env: &'a E,
    pub item: Option<&'a Item>,
}

impl<S, E> Clone for Input<'_, S, E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S, E> Copy for Input<'_, S, E> {}

impl<S: State, E> Input<'_, S, E> {
    pub fn call(self, node: &PureFn<S, E>) -> Attempted<S> {
        guarded(|| node(self.state, self.env, self.item))?.map_err(fault_of)
    }

    pub async fn call_async<W>(self, node: &AsyncFn<S, E, W>, ctx: &Context<W>) -> Attempted<S> {
        let future = guarded(|| node(self.state, self.env, self.item, ctx))?;
        let result = AssertUnwindSafe(future).catch_unwind().await;
        result.map_err(|panic| Fault::new(Fault::PANIC, panic_message(panic)))?.map_err(fault_of)
    }
}

pub(crate) struct Gate<S: State, E> {
    pub prompt: Box<PromptFn<S, E>>,
    pub accept: Box<AcceptFn<S, E>>,
}

impl<S: State, E> Gate<S, E> {
    pub fn ask(&self, state: &S, env: &E) -> Result<Value, Fault> {
        guarded(|| (self.prompt)(state, env))?.map_err(|why| Fault::new(Fault::PERMANENT, why))
    }

    pub fn answer(&self, state: &S, env: &E, answer: &Value) -> Attempted<S> {
        let update = guarded(|| (self.accept)(state, env, answer))?;
        update.map(Output::from).map_err(|why| Fault::new(Fault::PERMANENT, why))
    }
}

/// Calls a user's function, whose panic becomes a fault.
pub(crate) fn guarded<T>(function: impl FnOnce() -> T) -> Result<T, Fault> {
    catch_panic(function).map_err(|panic| Fault::new(Fault::PANIC, panic))
}

pub(crate) fn fault_of(error: NodeError) -> Fault {
    match error.downcast::<Fault>().map_err(|other| other.downcast::<RuntimeError>()) {
        Ok(fault) => *fault,
        Err(Ok(error)) => (*error).into(),
        Err(Err(other)) => Fault::new(Fault::ERROR, other),
    }
}

pub(crate) fn typed<I: 'static>(item: Option<&Item>) -> &I {
    item.and_then(|item| item.downcast_ref()).expect("the builder ties a task to its item type")
}
