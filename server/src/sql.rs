//! A person's SQL, as one reply or as a stream.

use askgraph_agent::{Pending, Question};
use axum::extract::State;
use axum::http::HeaderMap;
use axum::response::Response;
use jiff::civil::Date;
use serde::Deserialize;

use crate::chat::{Body, json};
use crate::failure::respond;
use crate::runs::Who;
use crate::{Failure, Server, Shared, stream};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sql {
    sql: String,
    session_id: Option<String>,
    today: Option<Date>,
    #[serde(default)]
    explain: bool,
}

pub async fn run(State(server): Shared, who: Who, body: Body) -> Result<Response, Failure> {
    Ok(respond(begin(&server, who, body, false).await?.reply().await))
}

pub async fn run_stream(
    State(server): Shared,
    who: Who,
    headers: HeaderMap,
    body: Body,
) -> Result<Response, Failure> {
    Ok(stream::events(begin(&server, who, body, true).await?.into_feed(), &headers))
}

async fn begin(server: &Server, who: Who, body: Body, watch: bool) -> Result<Pending, Failure> {
    let Sql { sql: text, session_id: session, today, explain: explain_only } = json(body)?;
    let question = Question { text, session, today, caller: who.0, explain_only, agent: None };
    Ok(server.agent.ask_sql(&server.project, question, watch).await?)
}
