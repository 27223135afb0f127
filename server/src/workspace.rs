//! Artifacts, their exports, and uploads.

use std::sync::Arc;

use askgraph_agent::{
    ArtifactPage, ArtifactView, Download, LARGEST_UPLOAD, RunFilter, RunId, Upload,
};
use axum::extract::rejection::QueryRejection;
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use axum::routing::{delete, get};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::chat::Body;
use crate::runs::{RunPath, Who};
use crate::{Failure, Server, Shared};

const LARGEST_PAGE: u32 = 200;

type Parameters<T> = Result<Query<T>, QueryRejection>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Page {
    session_id: Option<String>,
    before: Option<RunId>,
    limit: Option<u32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Export {
    format: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Chat {
    session_id: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    session_id: String,
    name: String,
}

pub fn routes() -> Router<Arc<Server>> {
    Router::new()
        .route("/api/artifacts", get(list))
        .route("/api/artifacts/{id}", get(one))
        .route("/api/artifacts/{id}/export", get(export))
        .route(
            "/api/uploads",
            get(uploads).post(upload).layer(DefaultBodyLimit::max(LARGEST_UPLOAD)),
        )
        .route("/api/uploads/{id}", delete(remove_upload))
}

async fn list(
    State(server): Shared,
    who: Who,
    page: Parameters<Page>,
) -> Result<Json<ArtifactPage>, Failure> {
    let (Page { session_id, before, limit }, usual) = (page?.0, RunFilter::default());
    let limit = limit.unwrap_or(usual.limit).clamp(1, LARGEST_PAGE);
    let filter = RunFilter { thread: session_id, before, limit, ..usual };
    Ok(Json(server.agent.artifacts(&who, filter).await?))
}

async fn one(State(server): Shared, who: Who, id: RunPath) -> Result<Response, Failure> {
    let artifact = server.agent.artifact(&who, &id?).await?;
    Ok(Json(ArtifactView::from(&artifact)).into_response())
}

async fn export(
    State(server): Shared,
    who: Who,
    id: RunPath,
    export: Parameters<Export>,
) -> Result<Response, Failure> {
    let format = export?.0.format.map(|it| it.parse()).transpose()?.unwrap_or_default();
    let artifact = server.agent.artifact(&who, &id?).await?;
    let truncated = artifact.about.truncated;
    let written = tokio::task::spawn_blocking(move || Download::of(&artifact, format)).await;
    let Download { file_name, media_type, bytes } =
        written.map_err(|it| Failure::new(StatusCode::INTERNAL_SERVER_ERROR, it.to_string()))??;
    let headers = [
        ("content-type", media_type.to_owned()),
        ("content-disposition", format!("attachment; filename=\"{file_name}\"")),
        // An SVG chart can hold a script.
        ("content-security-policy", "sandbox".to_owned()),
        ("x-content-type-options", "nosniff".to_owned()),
        ("askgraph-truncated", truncated.to_string()),
    ];
    Ok((headers, bytes).into_response())
}

/// The body is the file itself.
async fn upload(
    State(server): Shared,
    who: Who,
    file: Parameters<File>,
    body: Body,
) -> Result<(StatusCode, Json<Upload>), Failure> {
    let File { session_id, name } = file?.0;
    let upload = server.agent.upload(&server.project, (&who, &session_id), &name, body?).await?;
    Ok((StatusCode::CREATED, Json(upload)))
}

async fn uploads(
    State(server): Shared,
    who: Who,
    chat: Parameters<Chat>,
) -> Result<Json<Value>, Failure> {
    Ok(Json(json!({"uploads": server.agent.uploads(&who, &chat?.session_id)})))
}

async fn remove_upload(
    State(server): Shared,
    who: Who,
    id: RunPath,
    chat: Parameters<Chat>,
) -> Result<StatusCode, Failure> {
    server.agent.remove_upload(&who, &chat?.session_id, &id?)?;
    Ok(StatusCode::NO_CONTENT)
}
