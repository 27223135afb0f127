//! The console's run inspector, for a workflow and a store of your own.

mod routes;
mod sign_in;

use std::sync::Arc;

use askgraph_runtime::{Inspection, Launch, RunRecord, RuntimeError, State, Store, Workflow};
use axum::Router;
use tokio::net::TcpListener;
use tower_http::catch_panic::CatchPanicLayer;

use crate::Failure;

type Setting<E, W> = dyn Fn(&RunRecord) -> (Arc<E>, Arc<W>) + Send + Sync;

/// Serves the run inspector for any workflow, to whoever has one token.
///
/// ```no_run
/// # use askgraph_runtime::{State, Store, Workflow};
/// # async fn serve<S: State>(workflow: Workflow<S>, store: Store) -> std::io::Result<()> {
/// let listener = tokio::net::TcpListener::bind("127.0.0.1:7979").await?;
/// let token = askgraph_server::new_token();
/// println!("Open http://127.0.0.1:7979/signin?token={token}");
/// askgraph_server::Inspector::new(workflow, &store).serve(listener, &token).await
/// # }
/// ```
pub struct Inspector<S: State, E = (), W = ()> {
    workflow: Workflow<S, E, W>,
    store: Store,
    setting: Box<Setting<E, W>>,
}

impl<S: State> Inspector<S> {
    pub fn new(workflow: Workflow<S>, store: &Store) -> Self {
        Self::with_setting(workflow, store, |_| Default::default())
    }
}

impl<S: State, E: Send + Sync + 'static, W: Send + Sync + 'static> Inspector<S, E, W> {
    /// For a workflow with an environment and a world. `setting` gives them for a run that is about to
    /// be resumed, forked or replayed.
    pub fn with_setting(
        workflow: Workflow<S, E, W>,
        store: &Store,
        setting: impl Fn(&RunRecord) -> (Arc<E>, Arc<W>) + Send + Sync + 'static,
    ) -> Self {
        Self { workflow, store: store.clone(), setting: Box::new(setting) }
    }

    /// Serves until the process ends.
    pub async fn serve(self, listener: TcpListener, token: &str) -> std::io::Result<()> {
        axum::serve(listener, self.router(token)).await
    }

    /// `/`, `/signin` and what is under `/api` and `/console`, to merge with routes of your own.
    /// Whoever has `token` reads every run and may edit its state. An empty one admits nobody.
    pub fn router(self, token: &str) -> Router {
        let routes = sign_in::guard(self.routes(), token).merge(crate::console::routes());
        routes.layer(CatchPanicLayer::custom(Failure::of_a_panic))
    }

    async fn record(&self, id: &str) -> Result<RunRecord, RuntimeError> {
        self.store.run(id.parse()?).await
    }

    async fn inspect(&self, id: &str) -> Result<Inspection, RuntimeError> {
        Ok(self.workflow.inspect(&self.store, self.record(id).await?))
    }

    fn launch(&self, run: &RunRecord) -> Launch<S, E, W> {
        let (env, world) = (self.setting)(run);
        self.workflow.run(env, world).store(&self.store).announce_tasks()
    }
}
