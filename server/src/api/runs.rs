//! Listing, reading, cancelling and removing stored runs.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::{get_with, post_with};
use askgraph_agent::{
    AgentError, Caller, Checkpoint, Pruned, Pruning, QueryPlan, RunFilter, RunId, RunRecord,
    RunReport, RunStatus, StoredRun,
};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, NoContent, Response};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::paging::{newest, page_size};
use super::{CSV, attachment};
use crate::extract::{Admin, At, Input, Params, User};
use crate::openapi::{about, about_file};
use crate::{Answer, Failure, Server, Shared};

#[derive(Deserialize, JsonSchema)]
pub struct RunPath {
    /// The run's id.
    pub id: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct WhichRuns {
    session_id: Option<String>,
    status: Option<RunStatus>,
    before: Option<RunId>,
    limit: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
pub struct RunPage {
    runs: Vec<RunRecord>,
    next_before: Option<RunId>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct WhichCheckpoints {
    /// A checkpoint's `seq`.
    before: Option<u64>,
    limit: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct CheckpointPage {
    /// The latest ones, in the order in which they were saved.
    checkpoints: Vec<Checkpoint>,
    next_before: Option<u64>,
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = |id, summary| about("runs", id, summary);
    ApiRouter::new()
        .api_route("/api/runs", get_with(list, about("list_runs", "List runs, newest first")))
        .api_route(
            "/api/runs/prune",
            post_with(prune, about("prune_runs", "Remove or compact old runs")),
        )
        .api_route(
            "/api/runs/{id}",
            get_with(one, about("get_run", "Read a run and its reply"))
                .delete_with(delete, about("delete_run", "Remove a run")),
        )
        .api_route(
            "/api/query-plans/{id}",
            get_with(
                query_plan,
                about("get_query_plan", "A run's ledger, contract, gates, SQL and evidence"),
            ),
        )
        .api_route("/api/runs/{id}/cancel", post_with(cancel, about("cancel_run", "Stop a run")))
        .api_route(
            "/api/runs/{id}/result.csv",
            get_with(csv, about_file("runs", "get_result_csv", "The answer's rows", &["text/csv"])),
        )
        .api_route(
            "/api/runs/{id}/checkpoints",
            get_with(
                checkpoints,
                about("list_checkpoints", "List a run's steps, with their updates and effects"),
            ),
        )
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

async fn list(
    State(server): Shared,
    user: User,
    Params(which): Params<WhichRuns>,
) -> Answer<RunPage> {
    let filter = which.filter();
    let limit = filter.limit;
    Ok(Json(RunPage::of(server.agent.runs(&user, filter).await?, limit)))
}

impl WhichRuns {
    pub fn filter(self) -> RunFilter {
        let Self { session_id, status, before, limit } = self;
        RunFilter { thread: session_id, principal: None, status, before, limit: page_size(limit) }
    }
}

impl RunPage {
    pub fn of(runs: Vec<RunRecord>, limit: u32) -> Self {
        Self { next_before: runs.get(limit as usize - 1).map(|last| last.id), runs }
    }
}

async fn csv(State(server): Shared, user: User, At(run): At<RunPath>) -> Result<Response, Failure> {
    let run = open(&server, &user, &run.id).await?;
    let RunReport { run: RunRecord { id, .. }, reply, .. } = run.report().await?;
    let rows = reply.as_ref().map(|reply| reply.rows.len());
    let (csv, truncated) = (reply.and_then(|reply| Some((reply.csv()?, reply.truncated))))
        .ok_or_else(|| Failure::new(StatusCode::CONFLICT, format!("Run {id} has no answer.")))?;
    run.audit_export("result", rows).await?;
    let file = attachment(&format!("{id}.csv"), CSV);
    Ok((file, [("askgraph-truncated", truncated.to_string())], csv).into_response())
}

async fn one(State(server): Shared, user: User, At(run): At<RunPath>) -> Answer<RunReport> {
    Ok(Json(open(&server, &user, &run.id).await?.report().await?))
}

async fn query_plan(State(server): Shared, user: User, At(run): At<RunPath>) -> Answer<QueryPlan> {
    Ok(Json(open(&server, &user, &run.id).await?.query_plan().await?))
}

async fn checkpoints(
    State(server): Shared,
    user: User,
    At(run): At<RunPath>,
    Params(page): Params<WhichCheckpoints>,
) -> Answer<CheckpointPage> {
    let all = open(&server, &user, &run.id).await?.checkpoints().await?;
    let (checkpoints, next_before) = newest(all, |it| it.seq, page.before, page.limit);
    Ok(Json(CheckpointPage { checkpoints, next_before }))
}

async fn cancel(State(server): Shared, user: User, At(run): At<RunPath>) -> Answer<RunRecord> {
    Ok(Json(server.agent.cancel(&user, run_id(&run.id)?).await?))
}

async fn delete(
    State(server): Shared,
    admin: Admin,
    At(run): At<RunPath>,
) -> Result<NoContent, Failure> {
    server.agent.delete(&admin, run_id(&run.id)?).await?;
    Ok(NoContent)
}

async fn prune(
    State(server): Shared,
    admin: Admin,
    Input(pruning): Input<Pruning>,
) -> Answer<Pruned> {
    Ok(Json(server.agent.prune(&admin, &pruning).await?))
}
