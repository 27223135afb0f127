//! Testing sources and models, and getting from a source's tables to datasets.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::{get_with, post_with};
use askgraph_agent::config::{
    CatalogueSync, ColumnInfo, Drafted, FieldSync, Publication, TableChoice, TableInfo, Tested,
    Tree,
};
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Changed, Named, Terms, changed, open};
use crate::extract::{Admin, At, Input, Params};
use crate::openapi::about;
use crate::{Answer, Server, Shared};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SourceTrial {
    /// Is tried in place of the saved one, which need not exist.
    definition: Option<Tree>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ModelTrial {
    /// Is tried in place of the saved one, which need not exist.
    definition: Option<Tree>,
    /// Ask for a vector and not a reply. By default, if an agent embeds with it.
    embedding: Option<bool>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct OfTable {
    table: String,
}

#[derive(Serialize, JsonSchema)]
struct Databases {
    databases: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Tables {
    tables: Vec<TableInfo>,
}

#[derive(Serialize, JsonSchema)]
struct Columns {
    columns: Vec<ColumnInfo>,
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = |id, summary| about("administration", id, summary);
    ApiRouter::new()
        .api_route(
            "/api/models/{id}/test",
            post_with(test_model, about("test_model", "Send a model one short request")),
        )
        .api_route(
            "/api/data-sources/{id}/test",
            post_with(test_source, about("test_source", "Connect to a source")),
        )
        .api_route(
            "/api/data-sources/{id}/databases",
            get_with(
                databases,
                about("list_source_databases", "The databases on a source's server"),
            ),
        )
        .api_route(
            "/api/data-sources/{id}/tables",
            get_with(tables, about("list_source_tables", "A source's tables and views")),
        )
        .api_route(
            "/api/data-sources/{id}/columns",
            get_with(columns, about("list_source_columns", "A table's columns")),
        )
        .api_route(
            "/api/data-sources/{id}/draft",
            post_with(draft, about("draft_datasets", "Draft datasets from a source's tables")),
        )
        .api_route(
            "/api/data-sources/{id}/publish",
            post_with(publish, about("publish_datasets", "Add drafted datasets to the project")),
        )
        .api_route(
            "/api/business-datasets/{id}/sync",
            post_with(
                sync_fields,
                about("sync_dataset", "Bring a dataset's fields up to its table"),
            ),
        )
        .api_route(
            "/api/indicators/sync",
            post_with(
                sync_catalogues,
                about("sync_indicators", "Read the servers' catalogues of metrics again"),
            ),
        )
}

async fn test_model(
    State(server): Shared,
    admin: Admin,
    At(Named { id }): At<Named>,
    Input(trial): Input<ModelTrial>,
) -> Answer<Tested> {
    Ok(Json(open(&server, &admin).await?.test_model(&id, trial.definition, trial.embedding).await?))
}

async fn test_source(
    State(server): Shared,
    admin: Admin,
    At(Named { id }): At<Named>,
    Input(trial): Input<SourceTrial>,
) -> Answer<Tested> {
    Ok(Json(open(&server, &admin).await?.test_source(&id, trial.definition).await?))
}

async fn databases(
    State(server): Shared,
    admin: Admin,
    At(Named { id }): At<Named>,
) -> Answer<Databases> {
    Ok(Json(Databases { databases: open(&server, &admin).await?.databases(&id).await? }))
}

async fn tables(
    State(server): Shared,
    admin: Admin,
    At(Named { id }): At<Named>,
) -> Answer<Tables> {
    Ok(Json(Tables { tables: open(&server, &admin).await?.tables(&id).await? }))
}

async fn columns(
    State(server): Shared,
    admin: Admin,
    At(Named { id }): At<Named>,
    Params(OfTable { table }): Params<OfTable>,
) -> Answer<Columns> {
    Ok(Json(Columns { columns: open(&server, &admin).await?.columns(&id, &table).await? }))
}

async fn draft(
    State(server): Shared,
    admin: Admin,
    At(Named { id }): At<Named>,
    Input(choice): Input<TableChoice>,
) -> Answer<Drafted> {
    Ok(Json(open(&server, &admin).await?.draft(&id, &choice).await?))
}

async fn publish(
    State(server): Shared,
    admin: Admin,
    At(Named { id }): At<Named>,
    terms: Terms,
    Input(publication): Input<Publication>,
) -> Changed {
    changed(open(&server, &admin).await?.publish(&id, publication, &terms.saving).await)
}

async fn sync_fields(
    State(server): Shared,
    admin: Admin,
    At(Named { id }): At<Named>,
    terms: Terms,
    Input(sync): Input<FieldSync>,
) -> Changed {
    changed(open(&server, &admin).await?.sync_fields(&id, &sync, &terms.saving).await)
}

async fn sync_catalogues(State(server): Shared, admin: Admin) -> Answer<CatalogueSync> {
    Ok(Json(open(&server, &admin).await?.sync_catalogues().await?))
}
