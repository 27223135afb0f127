//! Ratings and corrections of answers, and the words that were not understood.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::{get_with, post_with};
use askgraph_agent::{CorrectionKind, FeedbackRequest, Gap, Receipt, Thumb};
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::Deserialize;

use super::notebook;
use crate::api::runs::{RunPath, open};
use crate::extract::{At, Input, User};
use crate::openapi::{about, list};
use crate::{Answer, Server, Shared};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FeedbackOnRun {
    run_id: String,
    /// A correction alone counts as down.
    thumb: Option<Thumb>,
    correction: Option<String>,
    kind: Option<CorrectionKind>,
}

list!(Gaps { gaps: Gap });

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = |id, summary| about("feedback", id, summary);
    ApiRouter::new()
        .api_route(
            "/api/feedback",
            post_with(feedback, about("give_feedback", "Rate or correct an answer")),
        )
        .api_route(
            "/api/runs/{id}/feedback",
            post_with(feedback_on, about("give_run_feedback", "Rate or correct this run's answer")),
        )
        .api_route(
            "/api/knowledge-gaps",
            get_with(gaps, about("list_knowledge_gaps", "List the words that were not understood")),
        )
        .api_route(
            "/api/knowledge/gaps",
            get_with(gaps, about("list_gaps", "The same as /api/knowledge-gaps")),
        )
}

async fn feedback(
    server: Shared,
    user: User,
    Input(given): Input<FeedbackOnRun>,
) -> Answer<Receipt> {
    let FeedbackOnRun { run_id: id, thumb, correction, kind } = given;
    let request = FeedbackRequest { thumb, correction, kind };
    feedback_on(server, user, At(RunPath { id }), Input(request)).await
}

async fn feedback_on(
    State(server): Shared,
    user: User,
    At(run): At<RunPath>,
    Input(request): Input<FeedbackRequest>,
) -> Answer<Receipt> {
    Ok(Json(open(&server, &user, &run.id).await?.feedback(request).await?))
}

async fn gaps(State(server): Shared, user: User) -> Answer<Gaps> {
    Ok(Json(Gaps { gaps: notebook(&server, &user).await?.gaps().await? }))
}
