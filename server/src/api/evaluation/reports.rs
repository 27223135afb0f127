//! Evaluating a set, and reading its reports.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::{get_with, post_with};
use askgraph_evals::Comparison;
use askgraph_evals::kept::{KeptReport, ReportHead, RunOptions};
use axum::Json;
use axum::extract::State;
use axum::response::NoContent;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Id, kept};
use crate::api::paging::page_size;
use crate::extract::{Admin, At, Input, Params};
use crate::openapi::about;
use crate::{Answer, Failure, Server, Shared};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ReportsWanted {
    set_id: Option<String>,
    before: Option<String>,
    /// 50 by default.
    limit: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Earlier {
    /// The earlier report.
    with: String,
}

#[derive(Serialize, JsonSchema)]
struct ReportList {
    reports: Vec<ReportHead>,
    next_before: Option<String>,
}

/// `since`, `before`, `after`, `better`, `worse`, `moved`, `added` and `removed`.
#[derive(Serialize, JsonSchema)]
struct ReportComparison(#[schemars(with = "serde_json::Value")] Option<Comparison>);

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = |id, summary| about("evaluation", id, summary);
    let one_report = get_with(report, about("read_report", "Progress, and then the report"))
        .delete_with(delete_report, about("delete_report", "Delete a report"));
    ApiRouter::new()
        .api_route(
            "/api/eval/sets/{id}/run",
            post_with(start, about("run_set", "Begin to evaluate a set")),
        )
        .api_route(
            "/api/eval/reports",
            get_with(reports, about("list_reports", "The reports, newest first")),
        )
        .api_route("/api/eval/reports/{id}", one_report)
        .api_route(
            "/api/eval/reports/{id}/cancel",
            post_with(cancel, about("cancel_report", "Start no more of its cases")),
        )
        .api_route(
            "/api/eval/reports/{id}/compare",
            get_with(
                compare,
                about("compare_reports", "What got better and worse since another report"),
            ),
        )
}

async fn start(
    State(server): Shared,
    admin: Admin,
    At(Id { id }): At<Id>,
    Input(options): Input<RunOptions>,
) -> Answer<ReportHead> {
    Ok(Json(kept(&server, &admin).await?.start(&id, options).await?))
}

async fn reports(
    State(server): Shared,
    admin: Admin,
    Params(wanted): Params<ReportsWanted>,
) -> Answer<ReportList> {
    let (set, before, limit) =
        (wanted.set_id.as_deref(), wanted.before.as_deref(), page_size(wanted.limit));
    let reports = kept(&server, &admin).await?.reports(set, before, limit).await?;
    let last = reports.last().filter(|_| reports.len() == limit as usize);
    Ok(Json(ReportList { next_before: last.map(|it| it.id.clone()), reports }))
}

async fn report(State(server): Shared, admin: Admin, At(Id { id }): At<Id>) -> Answer<KeptReport> {
    Ok(Json(kept(&server, &admin).await?.report(&id).await?))
}

async fn cancel(State(server): Shared, admin: Admin, At(Id { id }): At<Id>) -> Answer<ReportHead> {
    Ok(Json(kept(&server, &admin).await?.cancel(&id).await?))
}

async fn delete_report(
    State(server): Shared,
    admin: Admin,
    At(Id { id }): At<Id>,
) -> Result<NoContent, Failure> {
    kept(&server, &admin).await?.delete_report(&id).await?;
    Ok(NoContent)
}

async fn compare(
    State(server): Shared,
    admin: Admin,
    At(Id { id }): At<Id>,
    Params(earlier): Params<Earlier>,
) -> Answer<ReportComparison> {
    Ok(Json(ReportComparison(kept(&server, &admin).await?.compare(&id, &earlier.with).await?)))
}
