//! A run's events as NDJSON or server-sent events.

use askgraph_agent::{Pending, Progress, ProgressKind, Reply, RunId};
use axum::body::Body;
use axum::http::HeaderMap;
use axum::http::header::{ACCEPT, CACHE_CONTROL, CONTENT_TYPE};
use axum::response::sse::{Event, KeepAlive};
use axum::response::{IntoResponse, Response, Sse};
use futures_util::{Stream, StreamExt, stream};
use serde::Serialize;

#[derive(Serialize)]
#[serde(untagged)]
enum Message {
    Progress(Progress),
    Closing(Closing),
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
enum Closing {
    Final {
        seq: u64,
        #[serde(flatten)]
        reply: Box<Reply>,
    },
    StreamDone {
        seq: u64,
        run_id: RunId,
    },
}

enum Stage {
    Running(Pending, u64),
    Replied(RunId, u64),
    Done,
}

/// If the client goes away, the run still finishes and is saved.
pub fn events(pending: Pending, headers: &HeaderMap) -> Response {
    let messages = messages(pending);
    let mut accepted = headers.get_all(ACCEPT).into_iter().filter_map(|value| value.to_str().ok());
    if accepted.any(|value| value.contains("text/event-stream")) {
        let events = messages.map(|message| {
            let (name, seq) = message.name_and_seq();
            Event::default().event(name).id(seq.to_string()).json_data(message)
        });
        return Sse::new(events).keep_alive(KeepAlive::default()).into_response();
    }
    let lines = messages.map(|message| serde_json::to_string(&message).map(|json| json + "\n"));
    (
        [(CONTENT_TYPE, "application/x-ndjson"), (CACHE_CONTROL, "no-cache")],
        Body::from_stream(lines),
    )
        .into_response()
}

fn messages(pending: Pending) -> impl Stream<Item = Message> {
    stream::unfold(Stage::Running(pending, 0), async |stage| match stage {
        Stage::Running(mut pending, last) => match pending.progress().await {
            Some(progress) if !matches!(progress.kind, ProgressKind::RunStopped) => {
                let seq = progress.seq;
                Some((Message::Progress(progress), Stage::Running(pending, seq)))
            }
            stopped => {
                let (run_id, seq) = (pending.run_id(), stopped.map_or(last + 1, |it| it.seq));
                let reply = Box::new(pending.reply().await);
                Some((
                    Message::Closing(Closing::Final { seq, reply }),
                    Stage::Replied(run_id, seq + 1),
                ))
            }
        },
        Stage::Replied(run_id, seq) => {
            Some((Message::Closing(Closing::StreamDone { seq, run_id }), Stage::Done))
        }
        Stage::Done => None,
    })
}

impl Message {
    fn name_and_seq(&self) -> (&'static str, u64) {
        match self {
            Self::Progress(Progress { kind, seq, .. }) => match kind {
                ProgressKind::RunStarted => ("run_started", *seq),
                ProgressKind::RunResumed => ("run_resumed", *seq),
                ProgressKind::StepFinished(_) => ("step_finished", *seq),
                ProgressKind::RunStopped => ("run_stopped", *seq),
            },
            Self::Closing(Closing::Final { seq, .. }) => ("final", *seq),
            Self::Closing(Closing::StreamDone { seq, .. }) => ("stream_done", *seq),
        }
    }
}
