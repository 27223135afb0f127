//! Asking and resuming, each as one reply or as a stream.

use askgraph_agent::{Caller, Pending, Question};
use axum::body::Bytes;
use axum::extract::State;
use axum::extract::rejection::BytesRejection;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use jiff::civil::Date;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::failure::respond;
use crate::runs::{RunPath, run_id};
use crate::{Failure, Server, Shared, stream};

type Body = Result<Bytes, BytesRejection>;

// A misspelt `session_id` or `today` would otherwise change the answer without a word.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Ask {
    question: String,
    session_id: Option<String>,
    today: Option<Date>,
    #[serde(default)]
    explain: bool,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Resume {
    option_id: Option<String>,
}

pub async fn query(State(server): Shared, body: Body) -> Result<Response, Failure> {
    Ok(respond(ask(&server, body, false).await?.reply().await))
}

pub async fn query_stream(
    State(server): Shared,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Failure> {
    Ok(stream::events(ask(&server, body, true).await?, &headers))
}

pub async fn resume(State(server): Shared, run: RunPath, body: Body) -> Result<Response, Failure> {
    Ok(respond(go_on(&server, run, body, false).await?.reply().await))
}

pub async fn resume_stream(
    State(server): Shared,
    run: RunPath,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Failure> {
    Ok(stream::events(go_on(&server, run, body, true).await?, &headers))
}

async fn ask(server: &Server, body: Body, watch: bool) -> Result<Pending, Failure> {
    let Ask { question, session_id, today, explain } = json(body)?;
    let question = Question {
        text: question,
        session: session_id,
        today,
        caller: Caller::Owner,
        explain_only: explain,
    };
    Ok(server.agent.ask(&server.project, question, watch).await?)
}

async fn go_on(server: &Server, run: RunPath, body: Body, watch: bool) -> Result<Pending, Failure> {
    let (run, Resume { option_id }) = (run_id(&run?)?, json(body)?);
    Ok(server.agent.resume(run, option_id.as_deref(), watch).await?)
}

/// The content type is not checked, so that a plain `curl -d` works.
fn json<T: DeserializeOwned>(body: Body) -> Result<T, Failure> {
    serde_json::from_slice(&body?).map_err(|error| {
        Failure::new(
            StatusCode::BAD_REQUEST,
            format!("The body is not the JSON that this route takes: {error}."),
        )
    })
}
