//! The whole of a reconciliation's difference, as CSV.

use std::io::{self, Seek};
use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::get_with;
use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use tokio::io::AsyncReadExt;

use super::runs::{RunPath, open};
use super::{CSV, attachment};
use crate::extract::{At, User};
use crate::openapi::about_file;
use crate::{Failure, Server, Shared};

const CHUNK_BYTES: usize = 64 << 10;

pub fn routes() -> ApiRouter<Arc<Server>> {
    let summary = "Every finding of a reconciliation";
    let about = about_file("runs", "get_differences_csv", summary, &["text/csv"]);
    ApiRouter::new().api_route("/api/runs/{id}/differences.csv", get_with(csv, about))
}

/// It is sent only once it is complete, so that no client takes a part for the whole.
async fn csv(State(server): Shared, user: User, At(run): At<RunPath>) -> Result<Response, Failure> {
    let failed = |cause: io::Error| {
        Failure::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            format!("The differences cannot be written out: {cause}."),
        )
    };
    let (run, mut file) =
        (open(&server, &user, &run.id).await?, tempfile::tempfile().map_err(failed)?);
    run.write_differences(Box::new(io::BufWriter::new(file.try_clone().map_err(failed)?))).await?;
    file.rewind().map_err(failed)?;
    let chunks =
        futures_util::stream::try_unfold(tokio::fs::File::from_std(file), |mut file| async {
            let mut chunk = Vec::with_capacity(CHUNK_BYTES);
            file.read_buf(&mut chunk).await.map(|bytes| (bytes > 0).then_some((chunk, file)))
        });
    Ok((attachment("differences.csv", CSV), Body::from_stream(chunks)).into_response())
}
