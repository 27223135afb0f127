//! What the server says of itself: its health, and the graph that it runs.

use std::sync::{Arc, LazyLock};

use aide::axum::ApiRouter;
use aide::axum::routing::get_with;
use askgraph_agent::{Shape, workflow_as_mermaid, workflow_shape};
use axum::Json;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Server;
use crate::extract::User;
use crate::openapi::about;

#[derive(Serialize, JsonSchema)]
struct Drawing {
    mermaid: String,
    #[serde(flatten)]
    shape: Shape,
}

#[derive(Serialize, JsonSchema)]
struct Health {
    status: &'static str,
    version: &'static str,
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = about("server", "get_graph", "The workflow's nodes and edges");
    ApiRouter::new().api_route("/api/graph", get_with(graph, about))
}

pub fn public_routes() -> ApiRouter<Arc<Server>> {
    let about = about("server", "get_health", "Whether the server can take questions");
    ApiRouter::new().api_route("/api/health", get_with(health, about))
}

async fn graph(_: User) -> Json<&'static Drawing> {
    static DRAWING: LazyLock<Drawing> =
        LazyLock::new(|| Drawing { mermaid: workflow_as_mermaid(), shape: workflow_shape() });
    Json(&DRAWING)
}

async fn health() -> Json<Health> {
    Json(Health { status: "ok", version: env!("CARGO_PKG_VERSION") })
}
