//! Starting, following and stopping runs.

use std::convert::Infallible;
use std::time::Duration;

use aide::NoApi;
use aide::axum::ApiRouter;
use aide::axum::routing::{get_with, post_with};
use aide::transform::TransformOperation;
use askgraph_runtime::Ending;
use axum::Json;
use axum::http::header::{CONTENT_LOCATION, LOCATION};
use axum::http::{HeaderMap, StatusCode};
use axum::response::sse::KeepAlive;
use axum::response::{IntoResponse, Response, Sse};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use schemars::JsonSchema;
use serde::Deserialize;
use uuid::Uuid;

use super::{Routes, ThreadPath, about, page};
use crate::conversation::Turn;
use crate::error::{Error, Result};
use crate::extract::{At, Keyed, Params};
use crate::frames::{FrameId, Frames};
use crate::host::Host;
use crate::once::Ids;
use crate::request::{OnDisconnect, RunRequest, check_modes};
use crate::service::Visit;
use crate::snapshot::ThreadRun;
use crate::ticket::Stage;
use crate::values::Values;

/// The JavaScript SDK reconnects when it has missed three.
const HEARTBEAT: Duration = Duration::from_secs(5);
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_');

type Answer = Result<NoApi<Response>>;

#[derive(Deserialize, JsonSchema)]
struct ThreadRunPath {
    thread_id: String,
    run_id: Uuid,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum CancelAction {
    Interrupt,
    Rollback,
}

#[derive(Clone, Copy)]
enum Manner {
    Background,
    Wait,
    Stream,
}

/// Cancels a run if it is dropped while that is going, as when its client goes away.
struct Leash<H: Host>(Option<(Visit<H>, Ids)>);

pub(super) fn routes<H: Host>() -> Routes<H> {
    let starts = [
        ("", Manner::Background, "create", "Start a run in the background"),
        ("/wait", Manner::Wait, "wait", "Start a run, and wait for its values"),
        ("/stream", Manner::Stream, "stream", "Start a run, and stream its events"),
    ];
    let mut routes = ApiRouter::new();
    for (ending, manner, id, summary) in starts {
        let in_thread =
            move |visit: Visit<H>, At(path): At<ThreadPath>, request: Keyed<RunRequest>| {
                start(visit, Some(path.thread_id), request, manner)
            };
        let stateless =
            move |visit: Visit<H>, request: Keyed<RunRequest>| start(visit, None, request, manner);
        let alone = format!("{summary}, in a thread of its own");
        routes = routes
            .api_route(
                &format!("/threads/{{thread_id}}/runs{ending}"),
                post_with(in_thread, manner.about(&format!("{id}_run"), summary)),
            )
            .api_route(
                &format!("/runs{ending}"),
                post_with(stateless, manner.about(&format!("{id}_stateless_run"), &alone)),
            );
    }
    routes
        .api_route("/threads/{thread_id}/runs", get_with(list, about("runs", "A thread's runs")))
        .api_route("/threads/{thread_id}/runs/{run_id}", get_with(one, about("run", "A run")))
        .api_route(
            "/threads/{thread_id}/runs/{run_id}/join",
            get_with(join, Manner::Wait.about("join_run", "Wait for a run's values")),
        )
        .api_route(
            "/threads/{thread_id}/runs/{run_id}/stream",
            get_with(
                rejoin,
                Manner::Stream.about("join_stream", "A run's events after Last-Event-ID"),
            ),
        )
        .api_route(
            "/threads/{thread_id}/runs/{run_id}/cancel",
            post_with(cancel, |it| about("cancel_run", "Stop a run")(it).response::<204, ()>()),
        )
}

impl Manner {
    fn about(
        self,
        id: &str,
        summary: &str,
    ) -> impl FnOnce(TransformOperation) -> TransformOperation {
        move |it| match (self, about(id, summary)(it)) {
            (Self::Background, it) => it.response::<200, Json<ThreadRun>>(),
            (Self::Wait, it) => it.response::<200, Json<Values>>(),
            (Self::Stream, it) => it.response_with::<200, (), _>(|mut response| {
                response.inner().content.insert("text/event-stream".into(), Default::default());
                response.description("Server-sent events")
            }),
        }
    }
}

impl<H: Host> Leash<H> {
    fn new(visit: &Visit<H>, ids: &Ids, cancels: bool) -> Self {
        Self(cancels.then(|| (visit.clone(), ids.clone())))
    }
}

impl<H: Host> Drop for Leash<H> {
    fn drop(&mut self) {
        if let Some((visit, ids)) = self.0.take() {
            tokio::spawn(async move { stop(&visit, &ids, false).await });
        }
    }
}

fn address((thread, run): &Ids) -> String {
    format!("/threads/{}/runs/{run}", utf8_percent_encode(thread, RESERVED))
}

async fn start<H: Host>(
    visit: Visit<H>,
    thread: Option<String>,
    Keyed(request, key): Keyed<RunRequest>,
    manner: Manner,
) -> Answer {
    let cancels = request.on_disconnect == Some(OnDisconnect::Cancel);
    let ids = visit.submit(thread, request.under(key)).await?;
    let named = [(CONTENT_LOCATION, address(&ids))];
    let response = match manner {
        Manner::Background => describe(&visit, &ids).await?.into_response(),
        Manner::Wait => outcome(&visit, &ids, cancels).await?.into_response(),
        Manner::Stream => {
            let frames = Frames::new(visit.clone(), ids.clone(), Vec::new(), None);
            events(frames, &ids, Leash::new(&visit, &ids, cancels))
        }
    };
    Ok(NoApi((named, response).into_response()))
}

async fn describe<H: Host>(visit: &Visit<H>, (thread, run): &Ids) -> Result<Json<ThreadRun>> {
    Ok(Json(visit.conversation(thread).await?.turn(*run)?.describe(thread)))
}

/// A run that failed is still a request that worked, with `__error__` in place of the values.
async fn outcome<H: Host>(visit: &Visit<H>, ids: &Ids, cancels: bool) -> Result<Json<Values>> {
    let (mut leash, (thread, run)) = (Leash::new(visit, ids, cancels), ids);
    let conversation = visit.stopped(thread, *run).await?;
    leash.0 = None;
    let turn = conversation.turn(*run)?;
    admit(visit, turn).await?;
    if let Some(failed) = turn.failure() {
        return Values::default().with("__error__", &failed).map(Json);
    }
    let state = visit.reader(thread, &conversation).state(turn.last).await?;
    match matches!(turn.ending, Some(Ending::Paused(_))) || !state.interrupts.is_empty() {
        true => state.values.with("__interrupt__", &state.interrupts).map(Json),
        false => Ok(Json(state.values)),
    }
}

async fn admit<H: Host>(visit: &Visit<H>, turn: &Turn) -> Result<()> {
    match turn.ticket.stage {
        Stage::Begun { run, .. } => visit.host().admit(&visit.caller, run).await,
        _ => Ok(()),
    }
}

fn events<H: Host>(frames: Frames<H>, ids: &Ids, leash: Leash<H>) -> Response {
    let stream =
        futures_util::stream::unfold((frames, leash), |(mut frames, mut leash)| async move {
            let Some(frame) = frames.next().await else {
                leash.0.take();
                return None;
            };
            Some((Ok::<_, Infallible>(frame), (frames, leash)))
        });
    let stream = Sse::new(stream).keep_alive(KeepAlive::new().interval(HEARTBEAT));
    ([(LOCATION, address(ids) + "/stream")], stream).into_response()
}

/// Whether the run was still going.
async fn stop<H: Host>(visit: &Visit<H>, (thread, run): &Ids, rolls_back: bool) -> Result<bool> {
    let _door = visit.enter(thread).await;
    let conversation = visit.conversation(thread).await?;
    let turn = conversation.turn(*run)?;
    if turn.is_active() {
        visit.stop(thread, turn, rolls_back).await?;
    }
    Ok(turn.is_active())
}

async fn list<H: Host>(
    visit: Visit<H>,
    At(ThreadPath { thread_id }): At<ThreadPath>,
    params: Params,
) -> Result<Json<Vec<ThreadRun>>> {
    let conversation = visit.conversation(&thread_id).await?;
    let status: Option<String> = params.one("status")?;
    let runs = conversation.turns.iter().rev().map(|turn| turn.describe(&thread_id));
    let runs = runs.filter(|run| status.as_ref().is_none_or(|status| status == run.status));
    page(runs.collect(), params.one("limit")?, params.one("offset")?).map(Json)
}

async fn one<H: Host>(visit: Visit<H>, At(path): At<ThreadRunPath>) -> Result<Json<ThreadRun>> {
    describe(&visit, &(path.thread_id, path.run_id)).await
}

async fn join<H: Host>(visit: Visit<H>, At(path): At<ThreadRunPath>, params: Params) -> Answer {
    visit.thread(&path.thread_id).await?;
    let (ids, cancels) = ((path.thread_id, path.run_id), params.is_on("cancel_on_disconnect"));
    Ok(NoApi(outcome(&visit, &ids, cancels).await?.into_response()))
}

async fn rejoin<H: Host>(
    visit: Visit<H>,
    At(path): At<ThreadRunPath>,
    params: Params,
    headers: HeaderMap,
) -> Answer {
    admit(&visit, visit.conversation(&path.thread_id).await?.turn(path.run_id)?).await?;
    let (ids, modes) = ((path.thread_id, path.run_id), params.all("stream_mode")?);
    check_modes(&modes)?;
    let heard = headers.get("last-event-id").map(|id| String::from_utf8_lossy(id.as_bytes()));
    let heard = FrameId::heard(heard.as_deref().unwrap_or_default())?;
    let leash = Leash::new(&visit, &ids, params.is_on("cancel_on_disconnect"));
    Ok(NoApi(events(Frames::new(visit, ids.clone(), modes, heard), &ids, leash)))
}

/// It returns once the run has stopped, whatever `wait` says.
async fn cancel<H: Host>(visit: Visit<H>, At(path): At<ThreadRunPath>, params: Params) -> Answer {
    let rolls_back = params.one("action")? == Some(CancelAction::Rollback);
    match stop(&visit, &(path.thread_id, path.run_id), rolls_back).await? {
        true => Ok(NoApi(StatusCode::NO_CONTENT.into_response())),
        false => Err(Error::conflict("The run has stopped already.")),
    }
}
