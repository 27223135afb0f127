//! A run's steps as the inspector reads them. An [`Inspector`](crate::Inspector) gives the same.

use std::sync::Arc;
use std::time::Duration;

use aide::axum::ApiRouter;
use aide::axum::routing::get_with;
use askgraph_agent::{AgentError, step_path};
use askgraph_runtime::{Inspection, RunOutline, RuntimeError, StepDetail, StepPath};
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::Deserialize;

use super::runs::{RunPath, open};
use super::time_travel::StepPath as AtStep;
use crate::extract::{At, Params, User};
use crate::openapi::{Object, about};
use crate::{Answer, Failure, Server, Shared};

pub const OUTLINE: &str = "/api/runs/{id}/steps";
pub const STEP: &str = "/api/runs/{id}/steps/{*step}";

/// A server that is shutting down waits for its requests, so this is short.
const LONGEST_WAIT: Duration = Duration::from_secs(3);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Since {
    /// The `seq` of an earlier reply. Only steps that have changed or not finished are given, and
    /// while the run has no news the reply waits a few seconds for some.
    after: Option<u64>,
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = |id, summary| about("time travel", id, summary);
    let list = about("list_steps", "A run's steps, finished or not, without their bodies");
    let read = about("get_step", "One step, with its attempts, effects, state and changes");
    ApiRouter::new().api_route(OUTLINE, get_with(all, list)).api_route(STEP, get_with(one, read))
}

async fn all(
    State(server): Shared,
    user: User,
    At(run): At<RunPath>,
    Params(since): Params<Since>,
) -> Answer<Object<RunOutline>> {
    outline(open(&server, &user, &run.id).await?.inspection(), since).await
}

async fn one(State(server): Shared, user: User, At(at): At<AtStep>) -> Answer<Object<StepDetail>> {
    detail(open(&server, &user, &at.id).await?.inspection(), step_path(&at.step)?).await
}

pub async fn outline(run: Inspection, Since { after }: Since) -> Answer<Object<RunOutline>> {
    if let Some(after) = after {
        // With no news in time, the outline says so.
        let _ = tokio::time::timeout(LONGEST_WAIT, run.changed(after)).await;
    }
    Ok(Json(Object(run.outline(after.unwrap_or(0)).await?)))
}

/// All that is left of a compacted run is its final state, which stands at its start.
pub async fn detail(run: Inspection, step: StepPath) -> Answer<Object<StepDetail>> {
    Ok(Json(Object(match run.record().compacted {
        true if step == StepPath::start() => {
            StepDetail { state: Some(run.state(None).await?), ..StepDetail::default() }
        }
        true => return Err(RuntimeError::Compacted(run.record().id).into()),
        false => run.step(&step).await?,
    })))
}

impl From<RuntimeError> for Failure {
    fn from(error: RuntimeError) -> Self {
        AgentError::from(error).into()
    }
}
