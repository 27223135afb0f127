//! Holds each request to its caller's limits, and records the refusals.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::body::{Body, HttpBody};
use axum::extract::{DefaultBodyLimit, Request, State};
use axum::http::StatusCode;
use axum::http::header::ACCEPT;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use tokio::time::{Instant, timeout_at};

use crate::extract::User;
use crate::failure::Cause;
use crate::{Failure, Shared};

/// How long a request's headers may take, and how long its body may be silent.
pub const PATIENCE: Duration = Duration::from_secs(20);
/// A body must keep up this rate too, or a byte now and then would hold a connection for ever.
const LEAST_BYTES_PER_SECOND: f64 = 1024.0;

pub async fn hold(
    State(server): Shared,
    User(caller): User,
    mut request: Request,
    next: Next,
) -> Result<Response, Failure> {
    let allowed =
        server.agent.allow_request(&server.project, &caller, is_for_a_stream(&request)).await?;
    // A route that takes files sets its own limit after this.
    DefaultBodyLimit::max(allowed.body_bytes).apply(&mut request);
    let (method, uri) = (request.method().clone(), request.uri().clone());
    let response = next.run(request).await;
    let refusal = match response.status() {
        StatusCode::FORBIDDEN => Some("forbidden"),
        StatusCode::PAYLOAD_TOO_LARGE => Some("too_large"),
        _ => None,
    };
    if let Some(error) = refusal {
        let message = response.extensions().get().map_or("", |Cause(message)| message);
        let request = format!("{method} {}", uri.path());
        server.agent.audit_refusal(&caller, &request, error, message).await;
    }
    Ok(match allowed.stream.filter(|_| response.body().size_hint().exact().is_none()) {
        Some(held) => response.map(|body| {
            Body::from_stream(body.into_data_stream().inspect(move |_| {
                let _until_the_body_is_dropped = &held;
            }))
        }),
        None => response,
    })
}

/// It is told from the request, so that a refusal comes before a run has begun.
fn is_for_a_stream(request: &Request) -> bool {
    let mut accepted = request.headers().get_all(ACCEPT).into_iter().flat_map(|it| it.to_str());
    let last = request.uri().path().rsplit('/').next();
    matches!(last, Some("stream" | "wait" | "join"))
        || accepted.any(|it| it.contains("text/event-stream"))
}

/// For every request, whether or not its sender has signed in.
pub async fn time_the_body(request: Request, next: Next) -> Response {
    if request.body().is_end_stream() {
        return next.run(request).await;
    }
    let was_late = Arc::new(AtomicBool::new(false));
    let response = next.run(request.map(|body| timed(body, was_late.clone()))).await;
    match was_late.load(Ordering::Relaxed) {
        true => {
            Failure::new(StatusCode::REQUEST_TIMEOUT, "The body came too slowly.").into_response()
        }
        false => response,
    }
}

/// Only the time spent waiting for the client counts, and not what the route does between chunks.
fn timed(body: Body, was_late: Arc<AtomicBool>) -> Body {
    let first = (body.into_data_stream(), PATIENCE, was_late);
    Body::from_stream(stream::try_unfold(first, |(mut chunks, left, was_late)| async move {
        let start = Instant::now();
        let Ok(chunk) = timeout_at(start + left, chunks.next()).await else {
            was_late.store(true, Ordering::Relaxed);
            return Err(axum::Error::new(io::Error::from(io::ErrorKind::TimedOut)));
        };
        Ok(chunk.transpose()?.map(|chunk| {
            let earned = Duration::from_secs_f64(chunk.len() as f64 / LEAST_BYTES_PER_SECOND);
            let left = PATIENCE.min(left.saturating_sub(start.elapsed()) + earned);
            (chunk, (chunks, left, was_late))
        }))
    }))
}
