//! Metrics, a run's trace, and the caller's `traceparent`.

use std::sync::Arc;
use std::time::Instant;

use aide::axum::ApiRouter;
use aide::axum::routing::get_with;
use askgraph_agent::Agent;
use askgraph_telemetry::{METRICS_TYPE, Parent};
use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use schemars::JsonSchema;
use serde::Deserialize;
use tokio::net::TcpListener;

use crate::api::runs::{RunPath, open};
use crate::extract::{Admin, At, Params, User};
use crate::openapi::{about, about_file};
use crate::{Failure, Server, Shared};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Options {
    /// Also give prompts, SQL and results.
    #[serde(default)]
    content: bool,
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about_metrics =
        about_file("server", "get_metrics", "Metrics for Prometheus", &[METRICS_TYPE]);
    let about_lines = about_file("runs", "get_trace", "A run's spans", &["application/x-ndjson"]);
    ApiRouter::new()
        .api_route("/metrics", get_with(metrics, about_metrics))
        .api_route("/api/runs/{id}/trace.jsonl", get_with(lines, about_lines))
        .api_route(
            "/api/runs/{id}/trace.html",
            get_with(page, about("runs", "get_timeline", "A page with a run's timeline")),
        )
}

/// Serves `/metrics` alone and with no sign-in, for a process that has no API. It never ends.
pub async fn serve_metrics(agent: Arc<Agent>, listener: TcpListener) -> std::io::Result<()> {
    let read = move || async move { metrics_of(&agent).await };
    axum::serve(listener, axum::Router::new().route("/metrics", axum::routing::get(read))).await
}

/// Counts a request, and makes the runs that it starts children of its caller's span.
pub async fn observe(State(server): Shared, request: Request, next: Next) -> Response {
    let (start, method) = (Instant::now(), request.method().clone());
    let parent = Parent::read(|name| Some(request.headers().get(name)?.to_str().ok()?.to_owned()));
    let response = match parent {
        Some(parent) => parent.around(next.run(request)).await,
        None => next.run(request).await,
    };
    if let Some(telemetry) = server.agent.telemetry() {
        telemetry.count_request(method.as_str(), response.status().as_u16(), start.elapsed());
    }
    response
}

async fn metrics(State(server): Shared, _: Admin) -> Result<Response, Failure> {
    metrics_of(&server.agent).await
}

async fn metrics_of(agent: &Agent) -> Result<Response, Failure> {
    let none = || Failure::new(StatusCode::NOT_FOUND, "This server keeps no metrics.");
    let text = agent.telemetry().ok_or_else(none)?.metrics().await;
    Ok(([(CONTENT_TYPE, METRICS_TYPE)], text).into_response())
}

async fn lines(
    State(server): Shared,
    user: User,
    At(run): At<RunPath>,
    Params(options): Params<Options>,
) -> Result<Response, Failure> {
    let trace = open(&server, &user, &run.id).await?.trace(options.content).await?;
    Ok(([(CONTENT_TYPE, "application/x-ndjson")], trace.to_jsonl()).into_response())
}

async fn page(
    State(server): Shared,
    user: User,
    At(run): At<RunPath>,
    Params(options): Params<Options>,
) -> Result<Html<String>, Failure> {
    Ok(Html(open(&server, &user, &run.id).await?.trace(options.content).await?.to_html()))
}
