//! What the project holds, as the caller and the chosen agent see it.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::get_with;
use askgraph_agent::catalogue::{
    Bootstrap, Catalogue, Completions, DatasetDetail, DatasetEntry, FieldEntry, FilterEntry,
    MetricDetail, MetricEntry, Sample, SearchHits, Values,
};
use askgraph_agent::{Caller, Language};
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::extract::{At, Params, User};
use crate::openapi::about;
use crate::{Answer, Failure, Server, Shared};

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = |id, summary| about("catalogue", id, summary);
    ApiRouter::new()
        .api_route(
            "/api/bootstrap",
            get_with(
                bootstrap,
                about("bootstrap", "The user, agents, skills, limits and example questions"),
            ),
        )
        .api_route("/api/indicators", get_with(metrics, about("list_metrics", "The metrics")))
        .api_route(
            "/api/indicators/{id}/detail",
            get_with(
                metric,
                about("describe_metric", "A metric's dimensions, factors and lineage"),
            ),
        )
        .api_route(
            "/api/business-datasets",
            get_with(datasets, about("list_datasets", "The datasets")),
        )
        .api_route(
            "/api/business-datasets/{id}/detail",
            get_with(
                dataset,
                about("describe_dataset", "A dataset's fields, metrics, joins and lineage"),
            ),
        )
        .api_route(
            "/api/business-datasets/{id}/fields",
            get_with(fields, about("list_fields", "A dataset's fields")),
        )
        .api_route(
            "/api/business-datasets/{id}/sample",
            get_with(sample, about("sample_dataset", "Some of a dataset's rows")),
        )
        .api_route(
            "/api/catalogue/filters",
            get_with(filters, about("list_named_filters", "The named conditions")),
        )
        .api_route("/api/values", get_with(values, about("list_values", "A field's values")))
        .api_route(
            "/api/catalogue/search",
            get_with(
                search,
                about("search_catalogue", "Names, descriptions and values that hold a text"),
            ),
        )
        .api_route(
            "/api/completions",
            get_with(
                completions,
                about(
                    "complete_question",
                    "Names and values that would finish a question's last words",
                ),
            ),
        )
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Tongue {
    En,
    Zh,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Viewpoint {
    agent: Option<String>,
    /// Of the names. English by default.
    language: Option<Tongue>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Sampling {
    agent: Option<String>,
    language: Option<Tongue>,
    /// 20 by default, and at most 200.
    limit: Option<u16>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Typed {
    text: String,
    agent: Option<String>,
    /// By default that of the text.
    language: Option<Tongue>,
    limit: Option<u8>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ValuesWanted {
    /// As `dataset.field`, or just `field` where only one dataset has it.
    field: String,
    #[serde(default)]
    text: String,
    agent: Option<String>,
    language: Option<Tongue>,
    /// 50 by default, and at most 1,000.
    limit: Option<u16>,
}

#[derive(Deserialize, JsonSchema)]
struct Id {
    id: String,
}

#[derive(Serialize, JsonSchema)]
struct MetricList {
    indicators: Vec<MetricEntry>,
}

#[derive(Serialize, JsonSchema)]
struct DatasetList {
    datasets: Vec<DatasetEntry>,
}

#[derive(Serialize, JsonSchema)]
struct FieldList {
    fields: Vec<FieldEntry>,
}

#[derive(Serialize, JsonSchema)]
struct FilterList {
    filters: Vec<FilterEntry>,
}

/// Where no agent is named, it holds what any of the caller's covers.
async fn open<'a>(
    server: &'a Server,
    caller: &Caller,
    view: Viewpoint,
    text: &str,
) -> Result<Catalogue<'a>, Failure> {
    let names_an_agent = view.agent.is_some();
    let catalogue = for_asking(server, caller, view, text).await?;
    Ok(if names_an_agent { catalogue } else { catalogue.of_every_agent() })
}

/// That of the agent which a question would go to.
async fn for_asking<'a>(
    server: &'a Server,
    caller: &Caller,
    Viewpoint { agent, language }: Viewpoint,
    text: &str,
) -> Result<Catalogue<'a>, Failure> {
    let language = match language {
        Some(Tongue::En) => Language::English,
        Some(Tongue::Zh) => Language::Chinese,
        None => Language::of(text),
    };
    Ok(server.agent.catalogue(&server.project, caller, agent.as_deref(), language).await?)
}

async fn bootstrap(
    State(server): Shared,
    user: User,
    Params(view): Params<Viewpoint>,
) -> Answer<Bootstrap> {
    Ok(Json(for_asking(&server, &user, view, "").await?.bootstrap().await?))
}

async fn metrics(
    State(server): Shared,
    user: User,
    Params(view): Params<Viewpoint>,
) -> Answer<MetricList> {
    Ok(Json(MetricList { indicators: open(&server, &user, view, "").await?.metrics()? }))
}

async fn metric(
    State(server): Shared,
    user: User,
    At(Id { id }): At<Id>,
    Params(view): Params<Viewpoint>,
) -> Answer<MetricDetail> {
    Ok(Json(open(&server, &user, view, "").await?.metric(&id).await?))
}

async fn filters(
    State(server): Shared,
    user: User,
    Params(view): Params<Viewpoint>,
) -> Answer<FilterList> {
    Ok(Json(FilterList { filters: open(&server, &user, view, "").await?.filters()? }))
}

async fn datasets(
    State(server): Shared,
    user: User,
    Params(view): Params<Viewpoint>,
) -> Answer<DatasetList> {
    Ok(Json(DatasetList { datasets: open(&server, &user, view, "").await?.datasets()? }))
}

async fn dataset(
    State(server): Shared,
    user: User,
    At(Id { id }): At<Id>,
    Params(view): Params<Viewpoint>,
) -> Answer<DatasetDetail> {
    Ok(Json(open(&server, &user, view, "").await?.dataset(&id).await?))
}

async fn fields(
    State(server): Shared,
    user: User,
    At(Id { id }): At<Id>,
    Params(view): Params<Viewpoint>,
) -> Answer<FieldList> {
    Ok(Json(FieldList { fields: open(&server, &user, view, "").await?.fields(&id)? }))
}

async fn sample(
    State(server): Shared,
    user: User,
    At(Id { id }): At<Id>,
    Params(Sampling { agent, language, limit }): Params<Sampling>,
) -> Answer<Sample> {
    let catalogue = open(&server, &user, Viewpoint { agent, language }, "").await?;
    Ok(Json(catalogue.sample(&id, limit.unwrap_or(20).into()).await?))
}

async fn values(
    State(server): Shared,
    user: User,
    Params(wanted): Params<ValuesWanted>,
) -> Answer<Values> {
    let ValuesWanted { field, text, agent, language, limit } = wanted;
    let catalogue = open(&server, &user, Viewpoint { agent, language }, &text).await?;
    Ok(Json(catalogue.values(&field, &text, limit.unwrap_or(50).min(1_000).into()).await?))
}

async fn search(
    State(server): Shared,
    user: User,
    Params(Typed { text, agent, language, limit }): Params<Typed>,
) -> Answer<SearchHits> {
    let catalogue = open(&server, &user, Viewpoint { agent, language }, &text).await?;
    Ok(Json(catalogue.search(&text, limit.unwrap_or(30).into()).await?))
}

async fn completions(
    State(server): Shared,
    user: User,
    Params(Typed { text, agent, language, limit }): Params<Typed>,
) -> Answer<Completions> {
    let catalogue = for_asking(&server, &user, Viewpoint { agent, language }, &text).await?;
    Ok(Json(catalogue.completions(&text, limit.unwrap_or(8).into()).await?))
}
