//! What the server says of itself: its health, and the graph that it runs.

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use aide::axum::ApiRouter;
use aide::axum::routing::get_with;
use askgraph_agent::config::{ProjectStatus, Section, Tested};
use askgraph_agent::{Readiness, Shape, workflow_as_mermaid, workflow_shape};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use futures_util::future::try_join_all;
use schemars::JsonSchema;
use serde::Serialize;

use crate::extract::{Admin, User};
use crate::openapi::about;
use crate::{Answer, Server, Shared};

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

#[derive(Serialize, JsonSchema)]
struct HealthDetails {
    project: ProjectStatus,
    /// Each is connected to now.
    sources: BTreeMap<String, Tested>,
    /// Their names. A call costs money, so that is left to `/api/models/{id}/test`.
    models: Vec<String>,
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = |id, summary| about("server", id, summary);
    let about_details =
        about("get_health_details", "How the project and each of its sources stand");
    ApiRouter::new()
        .api_route(
            "/api/graph",
            get_with(graph, about("get_graph", "The workflow's nodes and edges")),
        )
        .api_route("/api/health/details", get_with(details, about_details))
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

async fn details(State(server): Shared, admin: Admin) -> Answer<HealthDetails> {
    let project = &server.agent.configure(&server.project, &admin).await?;
    let mut tests = Vec::new();
    for source in project.entries(Section::Sources)? {
        tests.push(
            async move { project.test_source(&source.id, None).await.map(|it| (source.id, it)) },
        );
    }
    let sources = try_join_all(tests).await?.into_iter().collect();
    let models = project.entries(Section::Models)?.into_iter().map(|it| it.id).collect();
    Ok(Json(HealthDetails { project: project.status(), sources, models }))
}
