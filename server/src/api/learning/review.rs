//! The queue of lessons that wait for an administrator.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::{get_with, post_with};
use askgraph_agent::{ReviewItem, ReviewStatus};
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Numbered, notebook};
use crate::api::paging::newest;
use crate::extract::{Admin, At, Params};
use crate::openapi::{Object, about, list};
use crate::{Answer, Server, Shared};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Queue {
    status: Option<ReviewStatus>,
    before: Option<i64>,
    limit: Option<u32>,
}

#[derive(Serialize, JsonSchema)]
struct ReviewPage {
    /// The newest that match, with the oldest of them first.
    items: Vec<Object<ReviewItem>>,
    next_before: Option<i64>,
}

list!(ReviewItems { items: ReviewItem });

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = |id, summary| about("review", id, summary);
    let decision = |status: ReviewStatus, id, summary| {
        let handler = move |server: Shared, admin: Admin, item: At<Numbered>| {
            decide(server, admin, item, status)
        };
        post_with(handler, about(id, summary))
    };
    ApiRouter::new()
        .api_route("/api/review", get_with(queue, about("list_review", "List the review queue")))
        .api_route(
            "/api/review/recheck",
            post_with(
                recheck,
                about("recheck_review", "Find the approved items that became stale"),
            ),
        )
        .api_route(
            "/api/review/scan",
            post_with(scan, about("scan_scripts", "Propose rules from the ETL scripts")),
        )
        .api_route(
            "/api/review/{id}/approve",
            decision(ReviewStatus::Approved, "approve_item", "Approve an item"),
        )
        .api_route(
            "/api/review/{id}/reject",
            decision(ReviewStatus::Rejected, "reject_item", "Reject an item"),
        )
        .api_route(
            "/api/review/{id}/rollback",
            decision(ReviewStatus::RolledBack, "roll_back_item", "Withdraw an approved item"),
        )
}

async fn queue(
    State(server): Shared,
    admin: Admin,
    Params(page): Params<Queue>,
) -> Answer<ReviewPage> {
    let items = notebook(&server, &admin).await?.review_items(page.status).await?;
    let (items, next_before) = newest(items, |item| item.id, page.before, page.limit);
    Ok(Json(ReviewPage { items: items.into_iter().map(Object).collect(), next_before }))
}

async fn recheck(State(server): Shared, admin: Admin) -> Answer<ReviewItems> {
    Ok(Json(ReviewItems { items: notebook(&server, &admin).await?.recheck().await? }))
}

async fn scan(State(server): Shared, admin: Admin) -> Answer<ReviewItems> {
    Ok(Json(ReviewItems { items: notebook(&server, &admin).await?.scan().await? }))
}

async fn decide(
    State(server): Shared,
    admin: Admin,
    At(item): At<Numbered>,
    status: ReviewStatus,
) -> Answer<Object<ReviewItem>> {
    Ok(Json(Object(notebook(&server, &admin).await?.decide(item.id, status).await?)))
}
