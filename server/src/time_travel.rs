//! The state at a step, diffs, forks, replays and exports.

use askgraph_agent::{Comparison, Pending, ReplayReport};
use axum::Json;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use axum::http::HeaderMap;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::Value;

use crate::chat::{Body, json};
use crate::failure::respond;
use crate::runs::{RunPath, Who, open};
use crate::{Failure, Server, Shared, stream};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sides {
    step: Option<String>,
    other: Option<String>,
    other_step: Option<String>,
}

pub async fn state_after(
    State(server): Shared,
    who: Who,
    path: Result<Path<(String, String)>, PathRejection>,
) -> Result<Json<Value>, Failure> {
    let (run, step) = path?.0;
    Ok(Json(open(&server, &who, &run).await?.state(Some(&step)).await?))
}

pub async fn diff(
    State(server): Shared,
    who: Who,
    run: RunPath,
    sides: Result<Query<Sides>, QueryRejection>,
) -> Result<Json<Comparison>, Failure> {
    let (run, Sides { step, other, other_step }) = (run?.0, sides?.0);
    let left = open(&server, &who, &run).await?;
    let right = open(&server, &who, &other.unwrap_or(run)).await?;
    Ok(Json(left.compare(step.as_deref(), &right, other_step.as_deref()).await?))
}

pub async fn fork(
    State(server): Shared,
    who: Who,
    run: RunPath,
    body: Body,
) -> Result<Response, Failure> {
    Ok(respond(branch_off(&server, who, run, body, false).await?.reply().await))
}

pub async fn fork_stream(
    State(server): Shared,
    who: Who,
    run: RunPath,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Failure> {
    Ok(stream::events(branch_off(&server, who, run, body, true).await?.into_feed(), &headers))
}

async fn branch_off(
    server: &Server,
    who: Who,
    run: RunPath,
    body: Body,
    watch: bool,
) -> Result<Pending, Failure> {
    Ok(open(server, &who, &run?).await?.fork(json(body)?, watch).await?)
}

pub async fn replay(
    State(server): Shared,
    who: Who,
    run: RunPath,
) -> Result<Json<ReplayReport>, Failure> {
    Ok(Json(open(&server, &who, &run?).await?.replay().await?))
}

pub async fn replay_file(State(server): Shared, body: Body) -> Result<Json<ReplayReport>, Failure> {
    Ok(Json(server.agent.exported_run(&body?).await?.replay().await?))
}

pub async fn export(State(server): Shared, who: Who, run: RunPath) -> Result<Response, Failure> {
    let run = open(&server, &who, &run?).await?;
    let name = format!("attachment; filename=\"{}.json\"", run.record().id);
    let headers = [(CONTENT_TYPE, "application/json".to_owned()), (CONTENT_DISPOSITION, name)];
    Ok((headers, run.export().await?).into_response())
}
