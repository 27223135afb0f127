//! Listing, reading, cancelling and removing stored runs.

use askgraph_agent::{
    AgentError, Caller, Pruned, Pruning, RunFilter, RunId, RunRecord, RunReport, RunStatus,
    StoredRun,
};
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use axum::http::StatusCode;
use axum::response::IntoResponse;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::chat::{Body, json};
use crate::{Failure, Server, Shared};

const LARGEST_PAGE: u32 = 1_000;

pub type RunPath = Result<Path<String>, PathRejection>;
/// The caller that the token stands for.
pub type Who = Extension<Caller>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Page {
    session_id: Option<String>,
    status: Option<RunStatus>,
    before: Option<RunId>,
    limit: Option<u32>,
}

pub async fn open<'a>(
    server: &'a Server,
    who: &Caller,
    id: &str,
) -> Result<StoredRun<'a>, AgentError> {
    server.agent.run(who, run_id(id)?).await
}

fn run_id(text: &str) -> Result<RunId, AgentError> {
    Ok(text.parse()?)
}

pub async fn list(
    State(server): Shared,
    who: Who,
    page: Result<Query<Page>, QueryRejection>,
) -> Result<Json<Value>, Failure> {
    let Page { session_id, status, before, limit } = page?.0;
    let limit = limit.unwrap_or(RunFilter::default().limit).clamp(1, LARGEST_PAGE);
    let filter = RunFilter { thread: session_id, principal: None, status, before, limit };
    let runs = server.agent.runs(&who, filter).await?;
    let next = runs.get(limit as usize - 1).map(|last| last.id);
    Ok(Json(json!({"runs": runs, "next_before": next})))
}

pub async fn csv(
    State(server): Shared,
    who: Who,
    run: RunPath,
) -> Result<impl IntoResponse, Failure> {
    let RunReport { run: RunRecord { id, .. }, reply } =
        open(&server, &who, &run?).await?.report().await?;
    let (csv, truncated) = (reply.and_then(|reply| Some((reply.csv()?, reply.truncated))))
        .ok_or_else(|| Failure::new(StatusCode::CONFLICT, format!("Run {id} has no answer.")))?;
    let headers = [
        ("content-type", "text/csv; charset=utf-8".to_owned()),
        ("content-disposition", format!("attachment; filename=\"{id}.csv\"")),
        ("askgraph-truncated", truncated.to_string()),
    ];
    Ok((headers, csv))
}

pub async fn one(
    State(server): Shared,
    who: Who,
    run: RunPath,
) -> Result<Json<RunReport>, Failure> {
    Ok(Json(open(&server, &who, &run?).await?.report().await?))
}

pub async fn checkpoints(
    State(server): Shared,
    who: Who,
    run: RunPath,
) -> Result<Json<Value>, Failure> {
    Ok(Json(json!({"checkpoints": open(&server, &who, &run?).await?.checkpoints().await?})))
}

pub async fn cancel(
    State(server): Shared,
    who: Who,
    run: RunPath,
) -> Result<Json<RunRecord>, Failure> {
    Ok(Json(server.agent.cancel(&who, run_id(&run?)?).await?))
}

pub async fn delete(State(server): Shared, who: Who, run: RunPath) -> Result<StatusCode, Failure> {
    server.agent.delete(&who, run_id(&run?)?).await?;
    Ok(StatusCode::NO_CONTENT)
}

pub async fn prune(State(server): Shared, who: Who, body: Body) -> Result<Json<Pruned>, Failure> {
    let pruning: Pruning = json(body)?;
    Ok(Json(server.agent.prune(&who, &pruning).await?))
}
