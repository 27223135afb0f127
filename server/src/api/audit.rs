//! The audit trail, for administrators.

use std::sync::Arc;
use std::time::Duration;

use aide::axum::ApiRouter;
use aide::axum::routing::get_with;
use askgraph_agent::audit::{AuditFilter, AuditPage, MODEL_CALL, QUERY};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;

use crate::extract::{Admin, Params};
use crate::openapi::about;
use crate::{Answer, Failure, Server, Shared};

const PATIENCE: Duration = Duration::from_secs(3);

pub fn routes() -> ApiRouter<Arc<Server>> {
    let list = |action: Option<&'static str>, id, summary| {
        let read = move |server, admin, filter| entries(server, admin, filter, action);
        get_with(read, about("audit", id, summary))
    };
    ApiRouter::new()
        .api_route("/api/audit", list(None, "list_audit", "Who did what, newest first"))
        .api_route("/api/llm-logs", list(Some(MODEL_CALL), "list_model_calls", "The model calls"))
        .api_route("/api/dataset-query-logs", list(Some(QUERY), "list_queries", "The queries"))
}

async fn entries(
    State(server): Shared,
    admin: Admin,
    Params(mut filter): Params<AuditFilter>,
    only: Option<&'static str>,
) -> Answer<AuditPage> {
    if let Some(only) = only
        && *filter.action.get_or_insert_with(|| only.to_owned()) != only
    {
        let message = format!("This route has only the action `{only}`. Use /api/audit.");
        return Err(Failure::new(StatusCode::BAD_REQUEST, message));
    }
    Ok(Json(server.agent.audit_entries(&admin, &filter, Some(PATIENCE)).await?))
}
