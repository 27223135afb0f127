//! A run's events as NDJSON or server-sent events, and rejoining them.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use aide::axum::ApiRouter;
use aide::axum::routing::get_with;
use aide::generate::GenContext;
use aide::openapi::{self, Operation};
use aide::{OperationInput, OperationOutput};
use askgraph_agent::{Feed, Progress, ProgressKind, RunId};
use axum::body::Body;
use axum::extract::{FromRequestParts, State};
use axum::http::header::{ACCEPT, CACHE_CONTROL, CONTENT_TYPE, LOCATION};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, StatusCode};
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, NoContent, Response, Sse};
use futures_util::{Stream, StreamExt, stream};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::runs::{RunPath, open};
use crate::extract::{At, Params, User};
use crate::openapi::{about, add_header, content};
use crate::{Failure, Server, Shared};

const NDJSON: &str = "application/x-ndjson";
const SSE: &str = "text/event-stream";

/// What the request's `Accept` asks for.
#[derive(Clone, Copy)]
pub struct Format {
    is_sse: bool,
    heartbeat: Duration,
}

pub struct Events(Response);

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Position {
    /// The `seq` of the last event that you had.
    after: Option<u64>,
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    let rejoin = get_with(rejoin, |mut operation| {
        let seq = json!({"type": "string", "pattern": "^[0-9]{1,18}$"});
        add_header(operation.inner_mut(), "Last-Event-ID", "Takes the place of `after`.", seq);
        let about = about("runs", "follow_run", "Follow a run from any event on");
        operation.with(about).response::<204, NoContent>()
    });
    ApiRouter::new().api_route("/api/runs/{id}/stream", rejoin)
}

impl Position {
    /// A browser that reconnects sends its first address again, so the header comes before the query.
    pub fn or_last_event(self, headers: &HeaderMap) -> Result<u64, Failure> {
        let last_event = headers.get("last-event-id").map(|id| {
            let seq = id.to_str().ok().and_then(|id| id.trim().parse().ok());
            seq.ok_or(Failure::new(
                StatusCode::BAD_REQUEST,
                "Last-Event-ID must be an event's `seq`.",
            ))
        });
        Ok(last_event.transpose()?.or(self.after).unwrap_or(0))
    }
}

async fn rejoin(
    State(server): Shared,
    user: User,
    At(run): At<RunPath>,
    Params(position): Params<Position>,
    format: Format,
    headers: HeaderMap,
) -> Result<Events, Failure> {
    let after = position.or_last_event(&headers)?;
    let run = open(&server, &user, &run.id).await?;
    let (id, mut feed) = (run.record().id, run.follow(after));
    if !format.is_sse || !run.record().status.has_stopped() {
        return Ok(format.of(feed));
    }
    // Only this status stops a browser from reconnecting for ever.
    Ok(match feed.next().await {
        None | Some(Progress { kind: ProgressKind::StreamDone, .. }) => {
            Events(NoContent.into_response())
        }
        Some(first) => format.respond(id, stream::iter([first]).chain(into_stream(feed))),
    })
}

fn into_stream(feed: Feed) -> impl Stream<Item = Progress> {
    stream::unfold(feed, |mut feed| async move { Some((feed.next().await?, feed)) })
}

impl Format {
    pub fn asked_for(headers: &HeaderMap, heartbeat: Duration) -> Self {
        let mut accepted = headers.get_all(ACCEPT).into_iter().flat_map(|it| it.to_str());
        Self { is_sse: accepted.any(|it| it.contains(SSE)), heartbeat }
    }

    /// If the client goes away, the run still finishes and is saved.
    pub fn of(self, feed: Feed) -> Events {
        self.respond(feed.run_id(), into_stream(feed))
    }

    pub fn respond(
        self,
        run: RunId,
        events: impl Stream<Item = Progress> + Send + 'static,
    ) -> Events {
        let rejoin_at = [
            (LOCATION, format!("/api/runs/{run}/stream")),
            // Or nginx holds the events back until its buffer is full.
            (HeaderName::from_static("x-accel-buffering"), "no".to_owned()),
        ];
        if self.is_sse {
            let events = events.map(|event| {
                Event::default().event(event.kind.name()).id(event.seq.to_string()).json_data(event)
            });
            let events = Sse::new(events).keep_alive(KeepAlive::new().interval(self.heartbeat));
            return Events((rejoin_at, events).into_response());
        }
        let lines = stream::unfold(Box::pin(events), move |mut events| async move {
            // JSON may begin with spaces, so this heartbeat adds no line that a client has to know.
            let text = match tokio::time::timeout(self.heartbeat, events.next()).await {
                Ok(event) => serde_json::to_string(&event?).map(|json| json + "\n"),
                Err(_) => Ok(" ".to_owned()),
            };
            Some((text, events))
        });
        let format = [(CONTENT_TYPE, NDJSON), (CACHE_CONTROL, "no-cache")];
        Events((rejoin_at, format, Body::from_stream(lines)).into_response())
    }
}

impl FromRequestParts<Arc<Server>> for Format {
    type Rejection = Infallible;

    async fn from_request_parts(
        parts: &mut Parts,
        server: &Arc<Server>,
    ) -> Result<Self, Infallible> {
        Ok(Self::asked_for(&parts.headers, server.heartbeat))
    }
}

impl OperationInput for Format {}

impl IntoResponse for Events {
    fn into_response(self) -> Response {
        self.0
    }
}

impl OperationOutput for Events {
    type Inner = ();

    fn inferred_responses(
        _: &mut GenContext,
        _: &mut Operation,
    ) -> Vec<(Option<openapi::StatusCode>, openapi::Response)> {
        let description = "Events, each with a `type`, a `run_id` and a `seq`. `final` holds the \
            reply, and `stream_done` is the last. `Location` is where to rejoin.";
        vec![(Some(openapi::StatusCode::Code(200)), content(description, &[NDJSON, SSE]))]
    }
}
