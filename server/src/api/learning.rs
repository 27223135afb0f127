//! Feedback, memory, rules, gaps and the review queue.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::{delete_with, get_with, post_with};
use askgraph_agent::{
    AgentError, Caller, CorrectionKind, Episode, FeedbackRequest, Gap, Memory, MemoryChange,
    Notebook, Receipt, ReviewItem, ReviewStatus, Rule, Thumb,
};
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::paging::newest;
use super::runs::{RunPath, open};
use crate::extract::{Admin, At, Input, Params, User};
use crate::openapi::{Object, about, list};
use crate::{Answer, Server, Shared};

#[derive(Deserialize, JsonSchema)]
struct Numbered {
    id: i64,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct FeedbackOnRun {
    run_id: String,
    /// A correction alone counts as down.
    thumb: Option<Thumb>,
    correction: Option<String>,
    kind: Option<CorrectionKind>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewNote {
    text: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct MemoryRollback {
    /// By default the one before the latest.
    version: Option<i64>,
}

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

list!(Gaps { gaps: Gap });
list!(MemoryVersions { versions: Memory });
list!(Episodes { episodes: Episode });
list!(Rules { rules: Rule });
list!(ReviewItems { items: ReviewItem });

pub fn routes() -> ApiRouter<Arc<Server>> {
    feedback_routes().merge(memory_routes()).merge(review_routes())
}

fn feedback_routes() -> ApiRouter<Arc<Server>> {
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

fn memory_routes() -> ApiRouter<Arc<Server>> {
    let about = |id, summary| about("memory", id, summary);
    ApiRouter::new()
        .api_route(
            "/api/memory",
            get_with(memory, about("get_memory", "Read your memory"))
                .delete_with(erase, about("erase_memory", "Erase your memory and its history")),
        )
        .api_route("/api/memory/notes", post_with(add_note, about("add_note", "Add a note")))
        .api_route(
            "/api/memory/notes/{id}",
            delete_with(forget_note, about("forget_note", "Forget a note")),
        )
        .api_route(
            "/api/memory/history",
            get_with(history, about("memory_history", "List your memory's versions")),
        )
        .api_route(
            "/api/memory/rollback",
            post_with(roll_back_memory, about("roll_back_memory", "Go back to a version")),
        )
        .api_route(
            "/api/memory/episodes",
            get_with(episodes, about("list_episodes", "List what failed, and what mended it")),
        )
        .api_route(
            "/api/rules",
            get_with(rules, about("list_rules", "List the rules that were learnt")),
        )
        .api_route(
            "/api/rules/rollback",
            post_with(roll_back_rules, about("roll_back_rules", "Withdraw the latest rules")),
        )
        .api_route(
            "/api/rules/{id}/refute",
            post_with(refute_rule, about("refute_rule", "Withdraw a rule")),
        )
}

fn review_routes() -> ApiRouter<Arc<Server>> {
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

async fn notebook<'a>(server: &'a Server, who: &Caller) -> Result<Notebook<'a>, AgentError> {
    server.agent.notebook(&server.project, who).await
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

async fn memory(State(server): Shared, user: User) -> Answer<Object<Memory>> {
    Ok(Json(Object(notebook(&server, &user).await?.memory().await?)))
}

async fn change(State(server): Shared, user: User, change: MemoryChange) -> Answer<Object<Memory>> {
    Ok(Json(Object(notebook(&server, &user).await?.change_memory(change).await?)))
}

async fn erase(server: Shared, user: User) -> Answer<Object<Memory>> {
    change(server, user, MemoryChange::Erase).await
}

async fn add_note(
    server: Shared,
    user: User,
    Input(note): Input<NewNote>,
) -> Answer<Object<Memory>> {
    change(server, user, MemoryChange::Add(note.text)).await
}

async fn forget_note(server: Shared, user: User, At(note): At<Numbered>) -> Answer<Object<Memory>> {
    change(server, user, MemoryChange::Forget(note.id)).await
}

async fn roll_back_memory(
    server: Shared,
    user: User,
    Input(to): Input<MemoryRollback>,
) -> Answer<Object<Memory>> {
    change(server, user, MemoryChange::Rollback(to.version)).await
}

async fn history(State(server): Shared, user: User) -> Answer<MemoryVersions> {
    Ok(Json(MemoryVersions { versions: notebook(&server, &user).await?.memory_history().await? }))
}

async fn episodes(State(server): Shared, user: User) -> Answer<Episodes> {
    Ok(Json(Episodes { episodes: notebook(&server, &user).await?.episodes().await? }))
}

async fn rules(State(server): Shared, user: User) -> Answer<Rules> {
    Ok(Json(Rules { rules: notebook(&server, &user).await?.rules().await? }))
}

async fn refute_rule(State(server): Shared, user: User, At(rule): At<Numbered>) -> Answer<Rules> {
    Ok(Json(Rules { rules: notebook(&server, &user).await?.refute_rule(rule.id).await? }))
}

async fn roll_back_rules(State(server): Shared, user: User) -> Answer<Rules> {
    Ok(Json(Rules { rules: notebook(&server, &user).await?.roll_back_rules().await? }))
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
