//! Feedback, memory, rules, gaps and the review queue.

use std::sync::Arc;

use askgraph_agent::{
    AgentError, Memory, MemoryChange, Notebook, Receipt, ReviewItem, ReviewStatus,
};
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{Path, Query, State};
use axum::routing::{delete, get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::chat::{Body, json};
use crate::runs::{RunPath, Who, open};
use crate::{Failure, Server, Shared};

type Id = Result<Path<i64>, PathRejection>;
type Response<T = Value> = Result<Json<T>, Failure>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewNote {
    text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Rollback {
    version: Option<i64>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Queue {
    status: Option<ReviewStatus>,
}

pub fn routes() -> Router<Arc<Server>> {
    let decision = |status| post(move |server, who, id| decide(server, who, id, status));
    Router::new()
        .route("/api/runs/{id}/feedback", post(feedback))
        .route("/api/knowledge/gaps", get(gaps))
        .route(
            "/api/memory",
            get(memory).delete(|server, who| change(server, who, MemoryChange::Erase)),
        )
        .route("/api/memory/notes", post(add_note))
        .route("/api/memory/notes/{id}", delete(forget_note))
        .route("/api/memory/history", get(history))
        .route("/api/memory/rollback", post(roll_back_memory))
        .route("/api/memory/episodes", get(episodes))
        .route("/api/rules", get(rules))
        .route("/api/rules/rollback", post(roll_back_rules))
        .route("/api/rules/{id}/refute", post(refute_rule))
        .route("/api/review", get(queue))
        .route("/api/review/recheck", post(recheck))
        .route("/api/review/scan", post(scan))
        .route("/api/review/{id}/approve", decision(ReviewStatus::Approved))
        .route("/api/review/{id}/reject", decision(ReviewStatus::Rejected))
        .route("/api/review/{id}/rollback", decision(ReviewStatus::RolledBack))
}

async fn notebook<'a>(server: &'a Server, who: &Who) -> Result<Notebook<'a>, AgentError> {
    server.agent.notebook(&server.project, who).await
}

async fn feedback(State(server): Shared, who: Who, run: RunPath, body: Body) -> Response<Receipt> {
    let request = json(body)?;
    Ok(Json(open(&server, &who, &run?).await?.feedback(request).await?))
}

async fn gaps(State(server): Shared, who: Who) -> Response {
    Ok(Json(json!({"gaps": notebook(&server, &who).await?.gaps().await?})))
}

async fn memory(State(server): Shared, who: Who) -> Response<Memory> {
    Ok(Json(notebook(&server, &who).await?.memory().await?))
}

async fn change(State(server): Shared, who: Who, change: MemoryChange) -> Response<Memory> {
    Ok(Json(notebook(&server, &who).await?.change_memory(change).await?))
}

async fn add_note(server: Shared, who: Who, body: Body) -> Response<Memory> {
    change(server, who, MemoryChange::Add(json::<NewNote>(body)?.text)).await
}

async fn forget_note(server: Shared, who: Who, id: Id) -> Response<Memory> {
    change(server, who, MemoryChange::Forget(*id?)).await
}

async fn roll_back_memory(server: Shared, who: Who, body: Body) -> Response<Memory> {
    change(server, who, MemoryChange::Rollback(json::<Rollback>(body)?.version)).await
}

async fn history(State(server): Shared, who: Who) -> Response {
    Ok(Json(json!({"versions": notebook(&server, &who).await?.memory_history().await?})))
}

async fn episodes(State(server): Shared, who: Who) -> Response {
    Ok(Json(json!({"episodes": notebook(&server, &who).await?.episodes().await?})))
}

async fn rules(State(server): Shared, who: Who) -> Response {
    Ok(Json(json!({"rules": notebook(&server, &who).await?.rules().await?})))
}

async fn refute_rule(State(server): Shared, who: Who, id: Id) -> Response {
    Ok(Json(json!({"rules": notebook(&server, &who).await?.refute_rule(*id?).await?})))
}

async fn roll_back_rules(State(server): Shared, who: Who) -> Response {
    Ok(Json(json!({"rules": notebook(&server, &who).await?.roll_back_rules().await?})))
}

async fn queue(
    State(server): Shared,
    who: Who,
    queue: Result<Query<Queue>, QueryRejection>,
) -> Response {
    Ok(Json(json!({"items": notebook(&server, &who).await?.review_items(queue?.status).await?})))
}

async fn recheck(State(server): Shared, who: Who) -> Response {
    Ok(Json(json!({"items": notebook(&server, &who).await?.recheck().await?})))
}

async fn scan(State(server): Shared, who: Who) -> Response {
    Ok(Json(json!({"items": notebook(&server, &who).await?.scan().await?})))
}

async fn decide(
    State(server): Shared,
    who: Who,
    id: Id,
    status: ReviewStatus,
) -> Response<ReviewItem> {
    Ok(Json(notebook(&server, &who).await?.decide(*id?, status).await?))
}
