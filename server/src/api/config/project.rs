//! The project file as a whole: its standing, its text and its versions.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::{get_with, post_with};
use askgraph_agent::config::{ProjectStatus, ProjectText, VersionInfo};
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
struct NewText {
    text: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct VersionPage {
    /// From 1 to 1,000. The default is 50.
    limit: Option<u32>,
    /// A version's `number`.
    before: Option<i64>,
}

#[derive(Serialize, JsonSchema)]
struct Versions {
    versions: Vec<VersionInfo>,
    next_before: Option<i64>,
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = |id, summary| about("project", id, summary);
    ApiRouter::new()
        .api_route(
            "/api/project",
            get_with(
                status,
                about("get_project", "The version that serves, and any problem with the file"),
            ),
        )
        .api_route(
            "/api/project/file",
            get_with(text, about("get_project_file", "The project file's text, without passwords"))
                .put_with(save, about("replace_project_file", "Replace the project file's text")),
        )
        .api_route(
            "/api/project/versions",
            get_with(versions, about("list_project_versions", "List the project file's versions")),
        )
        .api_route(
            "/api/project/versions/{id}",
            get_with(version, about("get_project_version", "A version's text")),
        )
        .api_route(
            "/api/project/versions/{id}/rollback",
            post_with(roll_back, about("roll_back_project", "Go back to a version")),
        )
}

async fn status(State(server): Shared, admin: Admin) -> Answer<ProjectStatus> {
    Ok(Json(open(&server, &admin).await?.status()))
}

async fn text(State(server): Shared, admin: Admin) -> Answer<ProjectText> {
    Ok(Json(open(&server, &admin).await?.text()))
}

async fn save(
    State(server): Shared,
    admin: Admin,
    terms: Terms,
    Input(new): Input<NewText>,
) -> Changed {
    changed(open(&server, &admin).await?.save_text(&new.text, &terms.saving).await)
}

async fn versions(
    State(server): Shared,
    admin: Admin,
    Params(page): Params<VersionPage>,
) -> Answer<Versions> {
    let limit = page.limit.unwrap_or(50).clamp(1, 1_000);
    let mut versions = open(&server, &admin).await?.versions(page.before, limit + 1).await?;
    let has_more = versions.len() > limit as usize;
    versions.truncate(limit as usize);
    let next_before = versions.last().map(|it| it.number).filter(|_| has_more);
    Ok(Json(Versions { versions, next_before }))
}

async fn version(
    State(server): Shared,
    admin: Admin,
    At(Named { id }): At<Named>,
) -> Answer<ProjectText> {
    Ok(Json(open(&server, &admin).await?.text_of(&id).await?))
}

async fn roll_back(
    State(server): Shared,
    admin: Admin,
    At(Named { id }): At<Named>,
    terms: Terms,
) -> Changed {
    changed(open(&server, &admin).await?.roll_back(&id, &terms.saving).await)
}
