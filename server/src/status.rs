//! What the server says of itself: its health, and the graph that it runs.

use std::sync::{Arc, LazyLock};

use aide::axum::ApiRouter;
use aide::axum::routing::get_with;
use askgraph_agent::{Readiness, Shape, workflow_as_mermaid, workflow_shape};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::Serialize;

use crate::extract::User;
use crate::openapi::about;
use crate::{Server, Shared};

#[derive(Serialize, JsonSchema)]
pub struct Drawing {
    pub mermaid: String,
    #[serde(flatten)]
    pub shape: Shape,
}

#[derive(Serialize, JsonSchema)]
struct Health {
    /// `ok`, or `unavailable` with the status code 503.
    status: &'static str,
    version: &'static str,
    checks: Readiness,
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = about("server", "get_graph", "The workflow's nodes and edges");
    ApiRouter::new().api_route("/api/graph", get_with(graph, about))
}

pub fn public_routes() -> ApiRouter<Arc<Server>> {
    let about = about("server", "get_health", "Whether the server can take questions");
    let health = get_with(health, |it| {
        it.with(about).response::<200, Json<Health>>().response::<503, Json<Health>>()
    });
    ApiRouter::new().api_route("/api/health", health)
}

async fn graph(_: User) -> Json<&'static Drawing> {
    static DRAWING: LazyLock<Drawing> =
        LazyLock::new(|| Drawing { mermaid: workflow_as_mermaid(), shape: workflow_shape() });
    Json(&DRAWING)
}

async fn health(State(server): Shared) -> (StatusCode, Json<Health>) {
    let checks = server.agent.readiness(&server.project).await;
    let (code, status) = match checks.store && checks.project {
        true => (StatusCode::OK, "ok"),
        false => (StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
    };
    (code, Json(Health { status, version: env!("CARGO_PKG_VERSION"), checks }))
}
