//! A user's files in a chat.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::{delete_with, get_with};
use askgraph_agent::{LARGEST_UPLOAD, Upload};
use axum::Json;
use axum::extract::{DefaultBodyLimit, State};
use axum::http::StatusCode;
use axum::response::NoContent;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::workspace::{Named, TAG};
use crate::extract::{At, File, Params, User};
use crate::openapi::about;
use crate::{Answer, Failure, Server, Shared};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct InChat {
    session_id: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct NewUpload {
    session_id: String,
    /// The file's name, whose extension says how to read it.
    name: String,
}

#[derive(Serialize, JsonSchema)]
struct Uploads {
    uploads: Vec<Upload>,
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = |id, summary| about(TAG, id, summary);
    let uploads = get_with(uploads, about("list_uploads", "List your files in a chat")).post_with(
        upload,
        |it| {
            it.with(about("upload", "Add a CSV, Excel or Parquet file to a chat"))
                .response::<201, Json<Upload>>()
        },
    );
    ApiRouter::new()
        .api_route("/api/uploads", uploads.layer(DefaultBodyLimit::max(LARGEST_UPLOAD)))
        .api_route(
            "/api/uploads/{id}",
            delete_with(remove_upload, about("remove_upload", "Remove a file from a chat")),
        )
}

async fn upload(
    State(server): Shared,
    user: User,
    Params(NewUpload { session_id, name }): Params<NewUpload>,
    File(file): File,
) -> Result<(StatusCode, Json<Upload>), Failure> {
    let upload = server.agent.upload(&server.project, (&user, &session_id), &name, file).await?;
    Ok((StatusCode::CREATED, Json(upload)))
}

async fn uploads(
    State(server): Shared,
    user: User,
    Params(chat): Params<InChat>,
) -> Answer<Uploads> {
    Ok(Json(Uploads { uploads: server.agent.uploads(&user, &chat.session_id).await? }))
}

async fn remove_upload(
    State(server): Shared,
    user: User,
    At(at): At<Named>,
    Params(chat): Params<InChat>,
) -> Result<NoContent, Failure> {
    server.agent.remove_upload(&user, &chat.session_id, &at.id).await?;
    Ok(NoContent)
}
