//! The HTTP API. It checks who is calling and translates; the agent decides everything else.

mod auth;
mod chat;
mod differences;
pub mod extract;
mod failure;
mod knowledge;
mod learning;
mod runs;
mod sql;
mod stream;
mod telemetry;
mod time_travel;
mod workspace;

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::openapi::OpenApi;
use askgraph_agent::{Agent, ProjectChoice};
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router, middleware};
use serde_json::json;
use tokio::net::TcpListener;

pub use auth::{Access, new_token};
pub use failure::Failure;

/// Far above the longest question, even with every character escaped.
const LARGEST_BODY: usize = 64 << 10;
const LARGEST_EXPORT: usize = 256 << 20;

pub struct Server {
    pub agent: Arc<Agent>,
    pub project: ProjectChoice,
    pub access: Access,
}

type Shared = axum::extract::State<Arc<Server>>;

impl Server {
    /// Serves until `shutdown` completes, then lets the requests in progress finish.
    pub async fn serve(
        self,
        listener: TcpListener,
        shutdown: impl Future<Output = ()> + Send + 'static,
    ) -> std::io::Result<()> {
        // Events are small, and must not wait for the one before to be acknowledged.
        let listener = listener.tap_io(|stream| drop(stream.set_nodelay(true)));
        axum::serve(listener, self.router()).with_graceful_shutdown(shutdown).await
    }

    fn router(self) -> Router {
        let server = Arc::new(self);
        let mut document = OpenApi::default();
        ApiRouter::new()
            .route("/api/chat/query", post(chat::query))
            .route("/api/chat/query/stream", post(chat::query_stream))
            .route("/api/chat/sql", post(sql::run))
            .route("/api/chat/sql/stream", post(sql::run_stream))
            .route("/api/knowledge/search", get(knowledge::search))
            .route("/api/skills", get(knowledge::skills))
            .route("/api/runs", get(runs::list))
            .route("/api/runs/prune", post(runs::prune))
            .route(
                "/api/runs/replay",
                post(time_travel::replay_file).layer(DefaultBodyLimit::max(LARGEST_EXPORT)),
            )
            .route("/api/runs/{id}", get(runs::one).delete(runs::delete))
            .route("/api/runs/{id}/stream", get(stream::rejoin))
            .route("/api/runs/{id}/cancel", post(runs::cancel))
            .route("/api/runs/{id}/result.csv", get(runs::csv))
            .route("/api/runs/{id}/differences.csv", get(differences::csv))
            .route("/api/runs/{id}/checkpoints", get(runs::checkpoints))
            .route("/api/runs/{id}/checkpoints/{*step}", get(time_travel::state_after))
            .route("/api/runs/{id}/diff", get(time_travel::diff))
            .route("/api/runs/{id}/export", get(time_travel::export))
            .route("/api/runs/{id}/replay", post(time_travel::replay))
            .route("/api/runs/{id}/fork", post(time_travel::fork))
            .route("/api/runs/{id}/fork/stream", post(time_travel::fork_stream))
            .route("/api/runs/{id}/resume", post(chat::resume))
            .route("/api/runs/{id}/resume/stream", post(chat::resume_stream))
            .route(
                "/api/graph",
                get(async || Json(json!({"mermaid": askgraph_agent::workflow_as_mermaid()}))),
            )
            .merge(learning::routes())
            .merge(workspace::routes())
            .merge(telemetry::routes())
            // Every route above this line needs the token.
            .route_layer(middleware::from_fn_with_state(server.clone(), auth::require))
            .route(
                "/api/health",
                get(async || Json(json!({"status": "ok", "version": env!("CARGO_PKG_VERSION")}))),
            )
            .route("/signin", get(auth::sign_in))
            .finish_api(&mut document)
            .fallback(async || Failure::new(StatusCode::NOT_FOUND, "There is no such route."))
            .method_not_allowed_fallback(async || {
                Failure::new(StatusCode::METHOD_NOT_ALLOWED, "This route takes another method.")
            })
            .layer(DefaultBodyLimit::max(LARGEST_BODY))
            .layer(middleware::from_fn_with_state(server.clone(), telemetry::observe))
            .with_state(server)
    }
}
