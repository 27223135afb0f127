//! A chat's artifacts, and their exports.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::{get_with, post_with};
use askgraph_agent::{
    Agent, ArtifactPage, ArtifactView, Chat, ChatPage, Download, RunFilter, RunId, Upload,
};
use axum::Json;
use axum::extract::State;
use axum::response::{IntoResponse, Response};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::attachment;
use super::chats::{ChatPath, Page};
use super::paging::opened_page_size;
use super::repeatable::Repeatable;
use crate::extract::{At, Params, User};
use crate::failure::Replied;
use crate::openapi::{about, about_file};
use crate::{Answer, Failure, Server, Shared};

pub const TAG: &str = "workspace";

#[derive(Deserialize, JsonSchema)]
pub struct Named {
    pub id: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Selection {
    session_id: Option<String>,
    before: Option<RunId>,
    limit: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Export {
    #[schemars(extend("enum" = ["csv", "json", "xlsx"]))]
    format: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Transformation {
    /// A follow-up in English or Chinese: a sort, a filter, a cut, a total, a pivot or a summary.
    #[schemars(example = &"top 3")]
    instruction: String,
}

/// A chat, with its files.
#[derive(Serialize, JsonSchema)]
struct Workspace {
    #[serde(flatten)]
    chat: Chat,
    uploads: Vec<Upload>,
}

#[derive(Serialize, JsonSchema)]
struct WorkspacePage {
    workspaces: Vec<Workspace>,
    next_before: Option<RunId>,
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = |id, summary| about(TAG, id, summary);
    let download = |id, summary| get_with(export, about_file(TAG, id, summary, &["*/*"]));
    let one = get_with(one, |it| {
        it.with(about("get_artifact", "Read an artifact")).response::<200, Json<ArtifactView>>()
    });
    ApiRouter::new()
        .api_route(
            "/api/artifacts",
            get_with(list, about("list_artifacts", "List your results, newest first")),
        )
        .api_route(
            "/api/workspaces",
            get_with(
                workspaces,
                about("list_workspaces", "List your chats with their files, or one of them"),
            ),
        )
        .api_route(
            "/api/workspaces/{id}/artifacts",
            get_with(artifacts_in, about("list_workspace_artifacts", "List one chat's results")),
        )
        .api_route("/api/artifacts/{id}", one)
        .api_route(
            "/api/artifacts/{id}/transform",
            post_with(transform, about("transform_artifact", "Make an artifact's next version")),
        )
        .api_route(
            "/api/artifacts/{id}/download",
            download("download_artifact", "An artifact as CSV, JSON or XLSX"),
        )
        .api_route(
            "/api/artifacts/{id}/export",
            download("export_artifact", "The same as /download"),
        )
}

async fn list(
    State(server): Shared,
    user: User,
    Params(which): Params<Selection>,
) -> Answer<ArtifactPage> {
    let Selection { session_id, before, limit } = which;
    let limit = opened_page_size(limit);
    let filter = RunFilter { thread: session_id, before, limit, ..RunFilter::default() };
    Ok(Json(server.agent.artifacts(&user, filter).await?))
}

async fn workspaces(
    State(server): Shared,
    user: User,
    Params(which): Params<Selection>,
) -> Answer<WorkspacePage> {
    let ChatPage { sessions, next_before } = match &which.session_id {
        Some(id) => {
            ChatPage { sessions: vec![server.agent.chat(&user, id).await?], next_before: None }
        }
        None => server.agent.chats(&user, which.before, opened_page_size(which.limit)).await?,
    };
    let mut workspaces = Vec::new();
    for chat in sessions {
        workspaces.push(Workspace { uploads: server.agent.uploads(&user, &chat.id).await?, chat });
    }
    Ok(Json(WorkspacePage { workspaces, next_before }))
}

async fn artifacts_in(
    server: Shared,
    user: User,
    At(chat): At<ChatPath>,
    Params(Page { before, limit }): Params<Page>,
) -> Answer<ArtifactPage> {
    let session_id = Some(server.agent.chat(&user, &chat.id).await?.id);
    list(server, user, Params(Selection { session_id, before, limit })).await
}

async fn transform(
    State(server): Shared,
    User(caller): User,
    At(at): At<Named>,
    body: Repeatable<Transformation>,
) -> Result<Replied, Failure> {
    let (project, caller) = (&server.project, &caller);
    let begin = |service: Arc<Agent>, Transformation { instruction }| async move {
        service.transform(project, caller, &at.id, instruction).await
    };
    Ok(Replied(body.begin(&server, caller, begin).await?.reply().await))
}

async fn one(State(server): Shared, user: User, At(at): At<Named>) -> Result<Response, Failure> {
    let artifact = server.agent.artifact(&user, &at.id).await?;
    Ok(Json(ArtifactView::from(&artifact)).into_response())
}

async fn export(
    State(server): Shared,
    user: User,
    At(at): At<Named>,
    Params(export): Params<Export>,
) -> Result<Response, Failure> {
    let format = export.format.map(|it| it.parse()).transpose()?.unwrap_or_default();
    let artifact = server.agent.artifact(&user, &at.id).await?;
    let truncated = artifact.about.truncated;
    let Download { file_name, media_type, bytes } =
        server.agent.download(&user, artifact, format).await?;
    let headers = [
        // An SVG chart can hold a script.
        ("content-security-policy", "sandbox".to_owned()),
        ("x-content-type-options", "nosniff".to_owned()),
        ("askgraph-truncated", truncated.to_string()),
    ];
    Ok((attachment(&file_name, media_type), headers, bytes).into_response())
}
