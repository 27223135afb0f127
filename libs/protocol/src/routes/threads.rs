//! Making, finding, annotating and deleting threads.

use aide::NoApi;
use aide::axum::ApiRouter;
use aide::axum::routing::{get_with, post_with};
use axum::Json;
use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::Deserialize;

use super::{Object, Routes, SortOrder, ThreadPath, about, holds, page};
use crate::error::{Error, Result};
use crate::extract::{At, Input};
use crate::host::Host;
use crate::service::Visit;
use crate::snapshot::ThreadSummary;
use crate::thread::Thread;

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewThread {
    thread_id: Option<String>,
    metadata: Option<Object>,
    if_exists: Option<IfThreadExists>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum IfThreadExists {
    Raise,
    DoNothing,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ThreadChange {
    /// These keys replace the thread's own.
    metadata: Option<Object>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ThreadSearch {
    metadata: Option<Object>,
    values: Option<Object>,
    ids: Option<Vec<String>>,
    status: Option<String>,
    limit: Option<usize>,
    offset: Option<usize>,
    sort_by: Option<ThreadOrder>,
    sort_order: Option<SortOrder>,
    /// Without `values` and `interrupts` the search is quicker. Other fields are always given.
    select: Option<Vec<String>>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum ThreadOrder {
    ThreadId,
    Status,
    CreatedAt,
    #[serde(alias = "state_updated_at")]
    UpdatedAt,
}

pub(super) fn routes<H: Host>() -> Routes<H> {
    ApiRouter::new()
        .api_route("/threads", post_with(create, about("create_thread", "Make a thread")))
        .api_route("/threads/search", post_with(search, about("threads", "Find your threads")))
        .api_route("/threads/count", post_with(count, about("count_threads", "Count your threads")))
        .api_route(
            "/threads/{thread_id}",
            get_with(one, about("thread", "A thread, with its values"))
                .patch_with(change, about("update_thread", "Change a thread's metadata"))
                .delete_with(delete, |it| {
                    about("delete_thread", "Delete a thread and its runs")(it).response::<204, ()>()
                }),
        )
}

async fn describe<H: Host>(visit: &Visit<H>, thread: Thread) -> Result<Json<ThreadSummary>> {
    visit.with_values(visit.summary(thread).await?).await.map(Json)
}

async fn create<H: Host>(
    visit: Visit<H>,
    Input(new): Input<NewThread>,
) -> Result<Json<ThreadSummary>> {
    let mut thread = Thread::new(new.thread_id)?;
    thread.annotate(new.metadata.unwrap_or_default())?;
    let _door = visit.enter(&thread.id).await;
    match (visit.find_thread(&thread.id).await?, new.if_exists) {
        (None, _) => visit.host().save_thread(&visit.caller, &thread).await?,
        (Some(existing), Some(IfThreadExists::DoNothing)) => thread = existing,
        (Some(_), _) => return Err(Error::conflict("You have a thread with this id already.")),
    }
    describe(&visit, thread).await
}

async fn one<H: Host>(visit: Visit<H>, At(path): At<ThreadPath>) -> Result<Json<ThreadSummary>> {
    describe(&visit, visit.thread(&path.thread_id).await?).await
}

async fn change<H: Host>(
    visit: Visit<H>,
    At(path): At<ThreadPath>,
    Input(change): Input<ThreadChange>,
) -> Result<Json<ThreadSummary>> {
    let _door = visit.enter(&path.thread_id).await;
    let mut thread = visit.thread(&path.thread_id).await?;
    thread.annotate(change.metadata.unwrap_or_default())?;
    visit.host().save_thread(&visit.caller, &thread).await?;
    describe(&visit, thread).await
}

async fn delete<H: Host>(visit: Visit<H>, At(path): At<ThreadPath>) -> Result<NoApi<StatusCode>> {
    let _door = visit.enter(&path.thread_id).await;
    let conversation = visit.conversation(&path.thread_id).await?;
    for turn in conversation.turns.iter().rev().filter(|turn| turn.is_active()) {
        visit.stop(&path.thread_id, turn, false).await?;
    }
    visit.host().delete_thread(&visit.caller, &path.thread_id).await?;
    Ok(NoApi(StatusCode::NO_CONTENT))
}

/// In the order asked for. Each further thing is read only of the threads that are left.
async fn matching<H: Host>(visit: &Visit<H>, search: &ThreadSearch) -> Result<Vec<Thread>> {
    let mut threads = visit.host().threads(&visit.caller).await?;
    threads.retain(|thread| {
        holds(&thread.metadata, search.metadata.as_ref())
            && search.ids.as_ref().is_none_or(|ids| ids.contains(&thread.id))
    });
    let order = search.sort_by.unwrap_or(ThreadOrder::CreatedAt);
    threads.sort_by(|left, right| match order {
        ThreadOrder::ThreadId => left.id.cmp(&right.id),
        _ => (left.created_at, &left.id).cmp(&(right.created_at, &right.id)),
    });
    let goes_by_runs = matches!(order, ThreadOrder::Status | ThreadOrder::UpdatedAt);
    if goes_by_runs || search.status.is_some() || search.values.is_some() {
        let mut kept = Vec::new();
        for thread in threads {
            let summary = visit.summary(thread.clone()).await?;
            let key = match order {
                ThreadOrder::Status => (summary.status, None),
                ThreadOrder::UpdatedAt => ("", Some(summary.updated_at)),
                _ => ("", None),
            };
            if search.status.as_ref().is_none_or(|status| status == summary.status)
                && has_values(visit, summary, search.values.as_ref()).await?
            {
                kept.push((key, thread));
            }
        }
        kept.sort_by_key(|(key, _)| *key);
        threads = kept.into_iter().map(|(_, thread)| thread).collect();
    }
    if search.sort_order != Some(SortOrder::Asc) {
        threads.reverse();
    }
    Ok(threads)
}

async fn has_values<H: Host>(
    visit: &Visit<H>,
    summary: ThreadSummary,
    wanted: Option<&Object>,
) -> Result<bool> {
    if wanted.is_none() {
        return Ok(true);
    }
    let values = serde_json::to_value(visit.with_values(summary).await?.values)?;
    Ok(values.as_object().is_some_and(|values| holds(values, wanted)))
}

async fn search<H: Host>(
    visit: Visit<H>,
    Input(search): Input<ThreadSearch>,
) -> Result<Json<Vec<ThreadSummary>>> {
    let is_costly = |field: &String| field == "values" || field == "interrupts";
    let wants_values = search.select.as_ref().is_none_or(|fields| fields.iter().any(is_costly));
    let mut summaries = Vec::new();
    for thread in page(matching(&visit, &search).await?, search.limit, search.offset)? {
        let summary = visit.summary(thread).await?;
        summaries.push(if wants_values { visit.with_values(summary).await? } else { summary });
    }
    Ok(Json(summaries))
}

async fn count<H: Host>(
    visit: Visit<H>,
    Input(search): Input<ThreadSearch>,
) -> Result<Json<usize>> {
    Ok(Json(matching(&visit, &search).await?.len()))
}
