//! A thread's state, its history, and edits of it.

use aide::axum::ApiRouter;
use aide::axum::routing::{get_with, post_with};
use axum::Json;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Object, Routes, ThreadPath, about, holds, page};
use crate::conversation::Checkpoint;
use crate::error::Result;
use crate::extract::{At, Input, Keyed};
use crate::host::Host;
use crate::request::CheckpointRef;
use crate::service::Visit;
use crate::snapshot::{CheckpointName, ThreadState};
use crate::submit::Edit;
use crate::ticket::CheckpointId;

#[derive(Deserialize, JsonSchema)]
struct CheckpointPath {
    thread_id: String,
    checkpoint_id: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct StateLookup {
    checkpoint: CheckpointRef,
    /// A subgraph has no checkpoints of its own.
    #[serde(rename = "subgraphs")]
    _subgraphs: Option<bool>,
    /// Every field is given.
    #[serde(rename = "select")]
    _select: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct StateEdit {
    /// A JSON merge patch.
    values: Option<Object>,
    /// The edit follows this node's latest step, in place of the checkpoint's.
    as_node: Option<String>,
    checkpoint: Option<CheckpointRef>,
    checkpoint_id: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct HistorySearch {
    limit: Option<usize>,
    /// Only checkpoints older than this one.
    before: Option<HistoryBound>,
    /// Only this checkpoint.
    checkpoint: Option<CheckpointRef>,
    metadata: Option<Object>,
    /// Every field is given.
    #[serde(rename = "select")]
    _select: Option<Vec<String>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum HistoryBound {
    Id(String),
    Config { configurable: CheckpointRef },
    Checkpoint(CheckpointRef),
}

pub(super) fn routes<H: Host>() -> Routes<H> {
    ApiRouter::new()
        .api_route(
            "/threads/{thread_id}/state",
            get_with(latest, about("state", "A thread's latest state"))
                .post_with(edit, about("update_state", "Fork with an edit, as an administrator")),
        )
        .api_route(
            "/threads/{thread_id}/state/checkpoint",
            post_with(by_body, about("state_by_checkpoint", "The state at a checkpoint")),
        )
        .api_route(
            "/threads/{thread_id}/state/{checkpoint_id}",
            get_with(by_path, about("state_by_id", "The state at a checkpoint, by its id")),
        )
        .api_route(
            "/threads/{thread_id}/history",
            post_with(history, about("history", "The states on every branch, newest first")),
        )
}

async fn state<H: Host>(
    visit: &Visit<H>,
    thread: &str,
    id: Option<CheckpointId>,
) -> Result<Json<ThreadState>> {
    let conversation = visit.conversation(thread).await?;
    visit.reader(thread, &conversation).state(conversation.named(id)?).await.map(Json)
}

async fn latest<H: Host>(visit: Visit<H>, At(path): At<ThreadPath>) -> Result<Json<ThreadState>> {
    state(&visit, &path.thread_id, None).await
}

async fn by_path<H: Host>(
    visit: Visit<H>,
    At(path): At<CheckpointPath>,
) -> Result<Json<ThreadState>> {
    state(&visit, &path.thread_id, Some(path.checkpoint_id.parse()?)).await
}

async fn by_body<H: Host>(
    visit: Visit<H>,
    At(path): At<ThreadPath>,
    Input(lookup): Input<StateLookup>,
) -> Result<Json<ThreadState>> {
    state(&visit, &path.thread_id, lookup.checkpoint.id()?).await
}

async fn edit<H: Host>(
    visit: Visit<H>,
    At(ThreadPath { thread_id }): At<ThreadPath>,
    Keyed(edit, key): Keyed<StateEdit>,
) -> Result<Json<Value>> {
    visit.thread(&thread_id).await?;
    let checkpoint =
        CheckpointRef::either(edit.checkpoint.as_ref(), edit.checkpoint_id.as_deref())?;
    let edit = Edit { checkpoint, as_node: edit.as_node, patch: edit.values.unwrap_or_default() };
    let (_, run) = visit.edit(thread_id.clone(), edit, key).await?;
    let last = visit.stopped(&thread_id, run).await?.turn(run)?.last;
    let name = CheckpointName::new(&thread_id, last);
    Ok(Json(json!({"checkpoint": name, "configurable": name, "checkpoint_id": name.checkpoint_id})))
}

async fn history<H: Host>(
    visit: Visit<H>,
    At(ThreadPath { thread_id }): At<ThreadPath>,
    Input(search): Input<HistorySearch>,
) -> Result<Json<Vec<ThreadState>>> {
    let conversation = visit.conversation(&thread_id).await?;
    let root = conversation.checkpoints.first().map(|_| CheckpointId::Root);
    let mut ids: Vec<_> =
        conversation.checkpoints.iter().rev().map(Checkpoint::id).chain(root).collect();
    let before = match &search.before {
        Some(HistoryBound::Id(id)) => Some(id.parse()?),
        Some(HistoryBound::Config { configurable: it } | HistoryBound::Checkpoint(it)) => {
            it.id()?
        }
        None => None,
    };
    if before.is_some() {
        let before = conversation.named(before)?;
        ids = ids.into_iter().skip_while(|id| *id != before).skip(1).collect();
    }
    let only = CheckpointRef::either(search.checkpoint.as_ref(), None)?;
    let mut reader = visit.reader(&thread_id, &conversation);
    ids.retain(|id| {
        only.is_none_or(|only| only == *id)
            && holds(&reader.metadata(*id), search.metadata.as_ref())
    });
    let mut states = Vec::new();
    for id in page(ids, search.limit, None)? {
        states.push(reader.state(id).await?);
    }
    Ok(Json(states))
}
