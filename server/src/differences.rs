//! The whole of a reconciliation's difference, as CSV.

use std::io::{self, Seek};

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use tokio::io::AsyncReadExt;

use crate::runs::{RunPath, Who, open};
use crate::{Failure, Shared};

const CHUNK_BYTES: usize = 64 << 10;

/// It is sent only once it is complete, so that no client takes a part for the whole.
pub async fn csv(
    State(server): Shared,
    who: Who,
    run: RunPath,
) -> Result<impl IntoResponse, Failure> {
    let failed = |cause: io::Error| {
        Failure::new(
            StatusCode::INTERNAL_SERVER_ERROR,
            format!("The differences cannot be written out: {cause}."),
        )
    };
    let (run, mut file) =
        (open(&server, &who, &run?).await?, tempfile::tempfile().map_err(failed)?);
    run.write_differences(Box::new(io::BufWriter::new(file.try_clone().map_err(failed)?))).await?;
    file.rewind().map_err(failed)?;
    let chunks =
        futures_util::stream::try_unfold(tokio::fs::File::from_std(file), |mut file| async {
            let mut chunk = Vec::with_capacity(CHUNK_BYTES);
            file.read_buf(&mut chunk).await.map(|bytes| (bytes > 0).then_some((chunk, file)))
        });
    let headers = [
        ("content-type", "text/csv; charset=utf-8"),
        ("content-disposition", "attachment; filename=\"differences.csv\""),
    ];
    Ok((headers, Body::from_stream(chunks)))
}
