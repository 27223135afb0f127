//! Reading and replaying stored runs.

use askgraph_agent::{AgentError, GraphState, ReplayReport, RunFilter, RunId, RunReport};
use axum::Json;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Failure, Shared};

const LARGEST_PAGE: u32 = 1_000;

pub type RunPath = Result<Path<String>, PathRejection>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Page {
    session_id: Option<String>,
    before: Option<RunId>,
    limit: Option<u32>,
}

pub fn run_id(text: &str) -> Result<RunId, AgentError> {
    Ok(text.parse()?)
}

pub async fn list(
    State(server): Shared,
    page: Result<Query<Page>, QueryRejection>,
) -> Result<Json<Value>, Failure> {
    let Page { session_id, before, limit } = page?.0;
    let limit = limit.unwrap_or(RunFilter::default().limit).clamp(1, LARGEST_PAGE);
    let runs = server
        .agent
        .runs(&RunFilter { thread: session_id, principal: None, before, limit })
        .await?;
    let next = runs.get(limit as usize - 1).map(|last| last.id);
    Ok(Json(json!({"runs": runs, "next_before": next})))
}

pub async fn one(State(server): Shared, run: RunPath) -> Result<Json<RunReport>, Failure> {
    Ok(Json(server.agent.run(run_id(&run?)?).await?))
}

pub async fn checkpoints(State(server): Shared, run: RunPath) -> Result<Json<Value>, Failure> {
    Ok(Json(json!({"checkpoints": server.agent.checkpoints(run_id(&run?)?).await?})))
}

pub async fn state_after(
    State(server): Shared,
    path: Result<Path<(String, String)>, PathRejection>,
) -> Result<Json<GraphState>, Failure> {
    let (run, step) = path?.0;
    Ok(Json(server.agent.state_after(run_id(&run)?, &step).await?))
}

pub async fn replay(State(server): Shared, run: RunPath) -> Result<Json<ReplayReport>, Failure> {
    Ok(Json(server.agent.replay(run_id(&run?)?).await?))
}
