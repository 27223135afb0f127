//! Any workflow as a host.

use std::sync::Arc;

use askgraph_runtime::{
    Fork, Launch, NodeKind, RunId, RunStatus, RuntimeError, State, Store, Workflow,
};
use async_trait::async_trait;
use axum::Router;
use axum::http::StatusCode;
use axum::serve::ListenerExt;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::net::TcpListener;

use crate::error::{Error, Result};
use crate::host::{Action, Assistant, Drawing, Host, Order, Place};
use crate::token::require_token;
use crate::values::{Values, View};

type Opening<S> = dyn Fn(Option<S>, Value) -> serde_json::Result<S> + Send + Sync;
type Setting<E, W> = dyn Fn(&str) -> (Arc<E>, Arc<W>) + Send + Sync;

/// The caller of a [`Graph`]. Your own sign-in layer puts one in each request's extensions, or
/// [`require_token`] does.
#[derive(Clone, Debug)]
pub struct User {
    /// Each name has threads of its own.
    pub name: String,
    /// Whether they may edit state.
    pub is_admin: bool,
}

/// A workflow, served as one assistant. A thread's `values` are the workflow's state.
pub struct Graph<S: State, E = (), W = ()> {
    name: String,
    workflow: Workflow<S, E, W>,
    store: Store,
    opening: Box<Opening<S>>,
    setting: Box<Setting<E, W>>,
}

impl<S: State> Graph<S> {
    /// `opening` makes a run's first state from the thread's last one and the client's `input`. So a
    /// client sets only what `I` lets it.
    pub fn new<I: DeserializeOwned>(
        name: &str,
        workflow: Workflow<S>,
        store: &Store,
        opening: impl Fn(Option<S>, I) -> S + Send + Sync + 'static,
    ) -> Self {
        Self::with_setting(name, workflow, store, opening, |_| Default::default())
    }
}

impl<S: State, E: Send + Sync + 'static, W: Send + Sync + 'static> Graph<S, E, W> {
    /// For a workflow with an environment and a world. `setting` gives them for a user's name.
    pub fn with_setting<I: DeserializeOwned>(
        name: &str,
        workflow: Workflow<S, E, W>,
        store: &Store,
        opening: impl Fn(Option<S>, I) -> S + Send + Sync + 'static,
        setting: impl Fn(&str) -> (Arc<E>, Arc<W>) + Send + Sync + 'static,
    ) -> Self {
        let opening = move |before, input| Ok(opening(before, serde_json::from_value(input)?));
        let (opening, setting) = (Box::new(opening), Box::new(setting));
        Self { name: name.to_owned(), workflow, store: store.clone(), opening, setting }
    }

    /// [Recovers](Self::recover), then serves whoever has `token` until the process ends.
    pub async fn serve(self, listener: TcpListener, token: &str) -> std::io::Result<()> {
        self.recover().await.map_err(std::io::Error::other)?;
        let unknown = async || Error::new(StatusCode::NOT_FOUND, "This server has no such route.");
        let routes = require_token(self.router().fallback(unknown), token);
        // Events are small, and must not wait for the one before to be acknowledged.
        axum::serve(listener.tap_io(|stream| drop(stream.set_nodelay(true))), routes).await
    }

    /// The routes, to mount beside your own. They refuse a request that has no [`User`].
    pub fn router(self) -> Router {
        crate::routes(self).into()
    }

    /// Sets going the runs of this workflow whose process died.
    pub async fn recover(&self) -> std::result::Result<(), RuntimeError> {
        for run in self.store.interrupted().await? {
            if let Some(user) = run.principal.filter(|_| run.graph == self.workflow.fingerprint())
                && let Err(error) = self.launch(&user).recover(run.id).await
            {
                tracing::warn!(run = %run.id, %error, "a run was not recovered");
            }
        }
        Ok(())
    }

    fn launch(&self, user: &str) -> Launch<S, E, W> {
        let (env, world) = (self.setting)(user);
        self.workflow.run(env, world).store(&self.store).scope(user).announce_tasks()
    }

    /// A gate is left out of `*`, since it pauses by itself.
    fn nodes(&self, named: Vec<String>) -> Result<Vec<String>> {
        if named.iter().any(|node| node == "*") {
            let nodes = self.workflow.nodes().filter(|(_, kind)| *kind != NodeKind::Gate);
            return Ok(nodes.map(|(node, _)| node.to_owned()).collect());
        }
        match named.iter().find(|node| !self.workflow.has_node(node)) {
            Some(unknown) => Err(RuntimeError::UnknownBreakpoint(unknown.clone()).into()),
            None => Ok(named),
        }
    }
}

#[async_trait]
impl<S: State, E: Send + Sync + 'static, W: Send + Sync + 'static> Host for Graph<S, E, W> {
    type Caller = User;

    fn store(&self) -> &Store {
        &self.store
    }

    fn principal(&self, user: &User) -> String {
        user.name.clone()
    }

    fn may_edit(&self, user: &User) -> bool {
        user.is_admin
    }

    async fn assistants(&self, _: &User) -> Result<Vec<Assistant>> {
        Ok(vec![Assistant { name: self.name.clone(), ..Assistant::default() }])
    }

    fn drawing(&self) -> Drawing {
        Drawing::from(&self.workflow.shape())
    }

    async fn begin(&self, user: &User, order: Order) -> Result<RunId> {
        let Order { thread, action, context, mut break_before, break_after, .. } = order;
        if let Some(key) = context.keys().next() {
            return Err(Error::invalid(format!("This graph takes no context, such as `{key}`.")));
        }
        // An edit only makes a checkpoint. The client's next run goes on from it.
        if matches!(action, Action::Fork { edit: Some(_), .. }) {
            break_before.push("*".into());
        }
        let launch = self.launch(&user.name).thread(thread).principal(&user.name);
        let launch = self.nodes(break_before)?.into_iter().fold(launch, Launch::break_before);
        let launch = self.nodes(break_after)?.into_iter().fold(launch, Launch::break_after);
        let handle = match action {
            Action::Start { input, after, .. } => {
                let before = match &after {
                    Some((run, Some(step))) => Some(self.store.state_after(*run, step).await?),
                    Some((run, None)) => Some(self.store.state(*run).await?),
                    None => None,
                };
                let state = (self.opening)(before, input).map_err(|cause| {
                    Error::invalid(format!("The graph does not take this input: {cause}."))
                })?;
                // A new input takes the place of an answer.
                if let Some((run, None)) = after
                    && self.store.run(run).await?.status == RunStatus::Paused
                {
                    self.store.cancel(run).await?;
                }
                launch.start(state)
            }
            Action::Resume { run, answers } => launch.resume_many(run, answers).await?,
            Action::Continue(run) => match self.store.run(run).await?.status {
                RunStatus::Failed => launch.retry(run).await?,
                RunStatus::Interrupted => launch.recover(run).await?,
                _ => launch.proceed(run).await?,
            },
            Action::Fork { run, step, edit } => {
                let fork =
                    edit.into_iter().map(Value::Object).fold(Fork::after(run, step), Fork::edit);
                launch.fork(fork).await?
            }
        };
        Ok(handle.id())
    }

    async fn view(&self, _: &User, place: Place<'_>) -> Result<View> {
        let state: S = match place.is_end {
            true => self.store.state(place.run).await?,
            false => self.store.state_after(place.run, place.step).await?,
        };
        Ok(View::Whole(Values::of(&state)?))
    }
}
