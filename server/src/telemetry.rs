//! Metrics, a run's trace, and the caller's `traceparent`.

use std::sync::Arc;
use std::time::Instant;

use askgraph_agent::AgentError;
use askgraph_telemetry::{METRICS_TYPE, Parent, RunTrace};
use axum::Router;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, Request, State};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::middleware::Next;
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use serde::Deserialize;

use crate::runs::{RunPath, Who, open};
use crate::{Failure, Server, Shared};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Options {
    #[serde(default)]
    content: bool,
}

type Asked = Result<Query<Options>, QueryRejection>;

pub fn routes() -> Router<Arc<Server>> {
    Router::new()
        .route("/metrics", get(metrics))
        .route("/api/runs/{id}/trace.jsonl", get(lines))
        .route("/api/runs/{id}/trace.html", get(page))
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

async fn metrics(State(server): Shared, who: Who) -> Result<Response, Failure> {
    if !who.is_admin() {
        return Err(AgentError::OwnerOnly("read the metrics").into());
    }
    let none = || Failure::new(StatusCode::NOT_FOUND, "This server keeps no metrics.");
    let text = server.agent.telemetry().ok_or_else(none)?.metrics().await;
    Ok(([(CONTENT_TYPE, METRICS_TYPE)], text).into_response())
}

async fn lines(server: Shared, who: Who, run: RunPath, asked: Asked) -> Result<Response, Failure> {
    let trace = trace(&server, who, run, asked).await?;
    Ok(([(CONTENT_TYPE, "application/x-ndjson")], trace.to_jsonl()).into_response())
}

async fn page(server: Shared, who: Who, run: RunPath, asked: Asked) -> Result<Response, Failure> {
    Ok(Html(trace(&server, who, run, asked).await?.to_html()).into_response())
}

async fn trace(server: &Server, who: Who, run: RunPath, asked: Asked) -> Result<RunTrace, Failure> {
    let content = asked?.content;
    Ok(open(server, &who, &run?).await?.trace(content).await?)
}
