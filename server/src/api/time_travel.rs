//! The state at a step, diffs, forks, replays and exports.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::{get_with, post_with};
use askgraph_agent::{Agent, Comparison, ForkRequest, ReplayReport, RunId};
use axum::Json;
use axum::extract::{DefaultBodyLimit, State};
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use super::attachment;
use super::delivery::{Delivery, Whole};
use super::repeatable::Repeatable;
use super::runs::{RunPath, open};
use super::stream::Format;
use crate::extract::{Admin, At, File, Params, User};
use crate::openapi::{Object, about, about_file};
use crate::{Answer, Failure, Server, Shared};

const TAG: &str = "time travel";
const LARGEST_EXPORT: usize = 256 << 20;

#[derive(Deserialize, JsonSchema)]
pub struct StepPath {
    pub id: String,
    /// `start`, or a step such as `plan` or `execute[0]#2`.
    pub step: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sides {
    /// By default the latest state.
    pub step: Option<String>,
    /// Another run's id. By default this run.
    pub other: Option<String>,
    pub other_step: Option<String>,
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = |id, summary| about(TAG, id, summary);
    ApiRouter::new()
        .api_route(
            "/api/runs/replay",
            post_with(replay_file, about("replay_file", "Replay an exported run"))
                .layer(DefaultBodyLimit::max(LARGEST_EXPORT)),
        )
        .api_route(
            "/api/runs/{id}/checkpoints/{*step}",
            get_with(state_after, about("get_state", "The state after a step")),
        )
        .api_route(
            "/api/runs/{id}/diff",
            get_with(diff, about("diff", "Compare two states or two runs")),
        )
        .api_route(
            "/api/runs/{id}/export",
            get_with(
                export,
                about_file(TAG, "export_run", "The run as one file", &["application/json"]),
            ),
        )
        .api_route(
            "/api/runs/{id}/replay",
            post_with(replay, about("replay", "Replay a run from its journal")),
        )
        .api_route(
            "/api/runs/{id}/fork",
            post_with(fork::<Whole>, about("fork", "Branch off after a step")),
        )
        .api_route(
            "/api/runs/{id}/fork/stream",
            post_with(fork::<Format>, about("fork_stream", "Branch off, and follow the new run")),
        )
}

async fn state_after(
    State(server): Shared,
    user: User,
    At(at): At<StepPath>,
) -> Answer<Object<Value>> {
    Ok(Json(Object(open(&server, &user, &at.id).await?.state(Some(&at.step)).await?)))
}

async fn diff(
    State(server): Shared,
    user: User,
    At(run): At<RunPath>,
    Params(Sides { step, other, other_step }): Params<Sides>,
) -> Answer<Comparison> {
    let left = open(&server, &user, &run.id).await?;
    let right = open(&server, &user, &other.unwrap_or(run.id)).await?;
    Ok(Json(left.compare(step.as_deref(), &right, other_step.as_deref()).await?))
}

async fn fork<D: Delivery>(
    State(server): Shared,
    user: User,
    At(run): At<RunPath>,
    delivery: D,
    body: Repeatable<ForkRequest>,
) -> Result<D::Output, Failure> {
    let caller = &user.0;
    let begin = |service: Arc<Agent>, request| async move {
        service.run(caller, run.id.parse()?).await?.fork(request, D::IS_WATCHED).await
    };
    Ok(delivery.deliver(body.begin(&server, caller, begin).await?).await)
}

async fn replay(State(server): Shared, user: User, At(run): At<RunPath>) -> Answer<ReplayReport> {
    Ok(Json(open(&server, &user, &run.id).await?.replay().await?))
}

async fn replay_file(State(server): Shared, _: Admin, File(file): File) -> Answer<ReplayReport> {
    Ok(Json(server.agent.exported_run(&file).await?.replay().await?))
}

async fn export(
    State(server): Shared,
    admin: Admin,
    At(run): At<RunPath>,
) -> Result<Response, Failure> {
    let run = open(&server, &admin, &run.id).await?;
    Ok(exported(run.record().id, run.export().await?))
}

pub fn exported(run: RunId, file: Vec<u8>) -> Response {
    (attachment(&format!("{run}.json"), "application/json"), file).into_response()
}
