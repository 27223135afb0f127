//! Asking and resuming, each as one reply or as a stream.

use askgraph_agent::{Pending, Question};
use axum::body::Bytes;
use axum::extract::State;
use axum::extract::rejection::BytesRejection;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use jiff::civil::Date;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::failure::respond;
use crate::runs::{RunPath, Who, open};
use crate::{Failure, Server, Shared, stream};

pub type Body = Result<Bytes, BytesRejection>;

// A misspelt `session_id` or `today` would otherwise change the answer without a word.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Ask {
    question: String,
    session_id: Option<String>,
    today: Option<Date>,
    agent: Option<String>,
    #[serde(default)]
    explain: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Resume {
    option_id: Option<String>,
}

pub async fn query(State(server): Shared, who: Who, body: Body) -> Result<Response, Failure> {
    Ok(respond(ask(&server, who, body, false).await?.reply().await))
}

pub async fn query_stream(
    State(server): Shared,
    who: Who,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Failure> {
    Ok(stream::events(ask(&server, who, body, true).await?.into_feed(), &headers))
}

pub async fn resume(
    State(server): Shared,
    who: Who,
    run: RunPath,
    body: Body,
) -> Result<Response, Failure> {
    Ok(respond(go_on(&server, who, run, body, false).await?.reply().await))
}

pub async fn resume_stream(
    State(server): Shared,
    who: Who,
    run: RunPath,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Failure> {
    Ok(stream::events(go_on(&server, who, run, body, true).await?.into_feed(), &headers))
}

async fn ask(server: &Server, who: Who, body: Body, watch: bool) -> Result<Pending, Failure> {
    let Ask { question, session_id, today, agent, explain } = json(body)?;
    let question = Question {
        text: question,
        session: session_id,
        today,
        caller: who.0,
        agent,
        explain_only: explain,
    };
    Ok(server.agent.ask(&server.project, question, watch).await?)
}

async fn go_on(
    server: &Server,
    who: Who,
    run: RunPath,
    body: Body,
    watch: bool,
) -> Result<Pending, Failure> {
    let Resume { option_id } = json(body)?;
    Ok(open(server, &who, &run?).await?.resume(option_id.as_deref(), watch).await?)
}

/// The content type is not checked, so that a plain `curl -d` works. No body is an empty object.
pub fn json<T: DeserializeOwned>(body: Body) -> Result<T, Failure> {
    let body = body?;
    serde_json::from_slice(if body.is_empty() { b"{}" } else { &body }).map_err(|error| {
        Failure::new(
            StatusCode::BAD_REQUEST,
            format!("The body is not the JSON that this route takes: {error}."),
        )
    })
}
