//! What can be run. Assistants are the host's to define, so none is made or changed here.

use aide::axum::ApiRouter;
use aide::axum::routing::{get_with, post_with};
use axum::Json;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use uuid::Uuid;

use super::{Object, Routes, SortOrder, about, holds, page};
use crate::error::Result;
use crate::extract::{At, Input};
use crate::host::{Assistant, Drawing, Host};
use crate::service::Visit;

#[derive(Deserialize, JsonSchema)]
struct AssistantPath {
    assistant_id: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AssistantSearch {
    graph_id: Option<String>,
    /// A part of the name, in any letter case.
    name: Option<String>,
    metadata: Option<Object>,
    limit: Option<usize>,
    offset: Option<usize>,
    sort_by: Option<String>,
    sort_order: Option<SortOrder>,
    /// Every field is given.
    #[serde(rename = "select")]
    _select: Option<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
struct AssistantSummary {
    assistant_id: Uuid,
    graph_id: String,
    name: String,
    description: Option<String>,
    metadata: Object,
    config: Object,
    context: Object,
    version: u32,
    #[schemars(with = "String")]
    created_at: Timestamp,
    #[schemars(with = "String")]
    updated_at: Timestamp,
}

pub(super) fn routes<H: Host>() -> Routes<H> {
    ApiRouter::new()
        .api_route("/assistants/search", post_with(search, about("assistants", "Find assistants")))
        .api_route(
            "/assistants/count",
            post_with(count, about("count_assistants", "Count assistants")),
        )
        .api_route(
            "/assistants/{assistant_id}",
            get_with(one, about("assistant", "An assistant, by id or name")),
        )
        .api_route(
            "/assistants/{assistant_id}/graph",
            get_with(graph, about("graph", "Its nodes and edges")),
        )
        .api_route(
            "/assistants/{assistant_id}/schemas",
            get_with(schemas, about("schemas", "What it takes")),
        )
}

impl From<Assistant> for AssistantSummary {
    fn from(assistant: Assistant) -> Self {
        Self {
            assistant_id: assistant.id(),
            graph_id: assistant.name.clone(),
            name: assistant.name,
            description: assistant.description,
            metadata: Object::from_iter([("created_by".to_owned(), json!("system"))]),
            config: Object::new(),
            context: Object::new(),
            version: 1,
            created_at: Timestamp::UNIX_EPOCH,
            updated_at: Timestamp::UNIX_EPOCH,
        }
    }
}

async fn matching<H: Host>(
    visit: &Visit<H>,
    search: &AssistantSearch,
) -> Result<Vec<AssistantSummary>> {
    let all = visit.host().assistants(&visit.caller).await?.into_iter().map(AssistantSummary::from);
    let part = search.name.as_deref().unwrap_or_default().to_lowercase();
    let is_wanted = |it: &AssistantSummary| {
        search.graph_id.as_ref().is_none_or(|id| *id == it.graph_id)
            && it.name.to_lowercase().contains(&part)
            && holds(&it.metadata, search.metadata.as_ref())
    };
    Ok(all.filter(is_wanted).collect())
}

async fn search<H: Host>(
    visit: Visit<H>,
    Input(search): Input<AssistantSearch>,
) -> Result<Json<Vec<AssistantSummary>>> {
    let mut found = matching(&visit, &search).await?;
    match search.sort_by.as_deref() {
        Some("name" | "graph_id") => found.sort_by(|left, right| left.name.cmp(&right.name)),
        Some("assistant_id") => found.sort_by_key(|it| it.assistant_id),
        _ => {}
    }
    if search.sort_order == Some(SortOrder::Desc) {
        found.reverse();
    }
    page(found, search.limit, search.offset).map(Json)
}

async fn count<H: Host>(
    visit: Visit<H>,
    Input(search): Input<AssistantSearch>,
) -> Result<Json<usize>> {
    Ok(Json(matching(&visit, &search).await?.len()))
}

async fn one<H: Host>(
    visit: Visit<H>,
    At(path): At<AssistantPath>,
) -> Result<Json<AssistantSummary>> {
    Ok(Json(visit.assistant(&path.assistant_id).await?.into()))
}

async fn graph<H: Host>(visit: Visit<H>, At(path): At<AssistantPath>) -> Result<Json<Drawing>> {
    visit.assistant(&path.assistant_id).await?;
    Ok(Json(visit.host().drawing()))
}

async fn schemas<H: Host>(visit: Visit<H>, At(path): At<AssistantPath>) -> Result<Json<Value>> {
    let Assistant { name, input_schema, context_schema, .. } =
        visit.assistant(&path.assistant_id).await?;
    Ok(Json(json!({
        "graph_id": name,
        "input_schema": input_schema,
        "output_schema": null,
        "state_schema": null,
        "config_schema": context_schema,
        "context_schema": context_schema,
    })))
}
