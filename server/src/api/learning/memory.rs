//! A user's notes, and the rules that were learnt for them.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::{delete_with, get_with, post_with};
use askgraph_agent::{Episode, Memory, MemoryChange, Rule};
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Numbered, notebook};
use crate::extract::{At, Input, User};
use crate::openapi::{Object, about, list};
use crate::{Answer, Server, Shared};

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

list!(MemoryVersions { versions: Memory });
list!(Episodes { episodes: Episode });
list!(Rules { rules: Rule });

pub fn routes() -> ApiRouter<Arc<Server>> {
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
