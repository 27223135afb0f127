//! A run's events as NDJSON or server-sent events, and rejoining them.

use askgraph_agent::{Feed, Progress, ProgressKind, RunId};
use axum::body::Body;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use axum::http::header::{ACCEPT, CACHE_CONTROL, CONTENT_TYPE, LOCATION};
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use futures_util::{Stream, StreamExt, stream};
use serde::Deserialize;

use crate::runs::{RunPath, Who, open};
use crate::{Failure, Shared};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Position {
    after: Option<u64>,
}

/// A browser that reconnects sends its first address again, so the header comes before the query.
pub async fn rejoin(
    State(server): Shared,
    who: Who,
    run: RunPath,
    position: Result<Query<Position>, QueryRejection>,
    headers: HeaderMap,
) -> Result<Response, Failure> {
    let last_event = headers.get("last-event-id").map(|id| {
        let seq = id.to_str().ok().and_then(|id| id.trim().parse().ok());
        seq.ok_or(Failure::new(StatusCode::BAD_REQUEST, "Last-Event-ID must be an event's `seq`."))
    });
    let after = last_event.transpose()?.or(position?.after).unwrap_or(0);
    let run = open(&server, &who, &run?).await?;
    let (id, mut feed) = (run.record().id, run.follow(after));
    if !wants_sse(&headers) || !run.record().status.has_stopped() {
        return Ok(events(feed, &headers));
    }
    // Only this status stops a browser from reconnecting for ever.
    Ok(match feed.next().await {
        None | Some(Progress { kind: ProgressKind::StreamDone, .. }) => {
            StatusCode::NO_CONTENT.into_response()
        }
        Some(first) => respond(id, stream::iter([first]).chain(into_stream(feed)), &headers),
    })
}

/// If the client goes away, the run still finishes and is saved.
pub fn events(feed: Feed, headers: &HeaderMap) -> Response {
    respond(feed.run_id(), into_stream(feed), headers)
}

fn into_stream(feed: Feed) -> impl Stream<Item = Progress> {
    stream::unfold(feed, |mut feed| async move { Some((feed.next().await?, feed)) })
}

fn respond(
    run: RunId,
    events: impl Stream<Item = Progress> + Send + 'static,
    headers: &HeaderMap,
) -> Response {
    let rejoin_at = [(LOCATION, format!("/api/runs/{run}/stream"))];
    if wants_sse(headers) {
        let events = events.map(|event| {
            Event::default().event(event.kind.name()).id(event.seq.to_string()).json_data(event)
        });
        return (rejoin_at, Sse::new(events).keep_alive(KeepAlive::default())).into_response();
    }
    let lines = events.map(|event| serde_json::to_string(&event).map(|json| json + "\n"));
    let format = [(CONTENT_TYPE, "application/x-ndjson"), (CACHE_CONTROL, "no-cache")];
    (rejoin_at, format, Body::from_stream(lines)).into_response()
}

fn wants_sse(headers: &HeaderMap) -> bool {
    let mut accepted = headers.get_all(ACCEPT).into_iter().filter_map(|value| value.to_str().ok());
    accepted.any(|value| value.contains("text/event-stream"))
}
