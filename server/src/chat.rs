//! Asking in words or in SQL, and resuming, each as one reply or as a stream.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::post_with;
use askgraph_agent::{Agent, Caller, Pending, Question, RunId};
use axum::extract::State;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::extract::{At, User};
use crate::failure::Replied;
use crate::openapi::about;
use crate::repeatable::Repeatable;
use crate::runs::RunPath;
use crate::stream::{Events, Format};
use crate::{Failure, Server, Shared};

// A misspelt `session_id` or `today` would otherwise change the answer without a word.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Ask {
    #[schemars(example = &"GMV by channel last month")]
    question: String,
    /// The chat that it continues. Without one it begins a new chat.
    session_id: Option<String>,
    #[schemars(with = "Option<String>", extend("format" = "date"))]
    today: Option<Date>,
    agent: Option<String>,
    /// One of the chat's runs. A follow-up builds on its answer, in place of the latest.
    after: Option<RunId>,
    /// Give the ledger, the contract and the SQL, and run nothing.
    #[serde(default)]
    explain: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AskSql {
    /// A SELECT over the project's datasets and fields.
    sql: String,
    session_id: Option<String>,
    #[schemars(with = "Option<String>", extend("format" = "date"))]
    today: Option<Date>,
    agent: Option<String>,
    #[serde(default)]
    explain: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Resume {
    /// One of the reply's `options`. Leave it out for a run that was cut off.
    option_id: Option<String>,
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = |id, summary| about("ask", id, summary);
    ApiRouter::new()
        .api_route("/api/chat/query", post_with(query, about("ask", "Ask a question")))
        .api_route(
            "/api/chat/query/stream",
            post_with(query_stream, about("ask_stream", "Ask a question, and follow its run")),
        )
        .api_route("/api/chat/sql", post_with(sql, about("ask_sql", "Run exploratory SQL")))
        .api_route(
            "/api/chat/sql/stream",
            post_with(sql_stream, about("ask_sql_stream", "Run exploratory SQL, and follow it")),
        )
        .api_route(
            "/api/runs/{id}/resume",
            post_with(resume, about("resume", "Answer a waiting run, or go on with a cut-off one")),
        )
        .api_route(
            "/api/runs/{id}/resume/stream",
            post_with(resume_stream, about("resume_stream", "Resume a run, and follow it")),
        )
}

async fn query(
    State(server): Shared,
    user: User,
    body: Repeatable<Ask>,
) -> Result<Replied, Failure> {
    Ok(Replied(ask(&server, &user, body, false).await?.reply().await))
}

async fn query_stream(
    State(server): Shared,
    user: User,
    format: Format,
    body: Repeatable<Ask>,
) -> Result<Events, Failure> {
    Ok(format.of(ask(&server, &user, body, true).await?.into_feed()))
}

async fn sql(
    State(server): Shared,
    user: User,
    body: Repeatable<AskSql>,
) -> Result<Replied, Failure> {
    Ok(Replied(ask_sql(&server, &user, body, false).await?.reply().await))
}

async fn sql_stream(
    State(server): Shared,
    user: User,
    format: Format,
    body: Repeatable<AskSql>,
) -> Result<Events, Failure> {
    Ok(format.of(ask_sql(&server, &user, body, true).await?.into_feed()))
}

async fn resume(
    State(server): Shared,
    user: User,
    At(run): At<RunPath>,
    body: Repeatable<Resume>,
) -> Result<Replied, Failure> {
    Ok(Replied(go_on(&server, &user, run, body, false).await?.reply().await))
}

async fn resume_stream(
    State(server): Shared,
    user: User,
    At(run): At<RunPath>,
    format: Format,
    body: Repeatable<Resume>,
) -> Result<Events, Failure> {
    Ok(format.of(go_on(&server, &user, run, body, true).await?.into_feed()))
}

async fn ask(
    server: &Server,
    caller: &Caller,
    body: Repeatable<Ask>,
    watch: bool,
) -> Result<Pending, Failure> {
    let begin = |service: Arc<Agent>, ask| async move {
        let Ask { question: text, session_id: session, today, agent, after, explain } = ask;
        let question = Question {
            text,
            session,
            today,
            caller: caller.clone(),
            agent,
            explain_only: explain,
            branch: after.map(|run| vec![run]),
            ..Question::default()
        };
        service.ask(&server.project, question, watch).await
    };
    body.begin(server, caller, begin).await
}

async fn ask_sql(
    server: &Server,
    caller: &Caller,
    body: Repeatable<AskSql>,
    watch: bool,
) -> Result<Pending, Failure> {
    let begin = |service: Arc<Agent>, ask| async move {
        let AskSql { sql: text, session_id: session, today, agent, explain: explain_only } = ask;
        let question = Question {
            text,
            session,
            today,
            caller: caller.clone(),
            agent,
            explain_only,
            ..Question::default()
        };
        service.ask_sql(&server.project, question, watch).await
    };
    body.begin(server, caller, begin).await
}

async fn go_on(
    server: &Server,
    caller: &Caller,
    run: RunPath,
    body: Repeatable<Resume>,
    watch: bool,
) -> Result<Pending, Failure> {
    let begin = |service: Arc<Agent>, Resume { option_id }| async move {
        service.run(caller, run.id.parse()?).await?.resume(option_id.as_deref(), watch).await
    };
    body.begin(server, caller, begin).await
}
