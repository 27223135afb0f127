//! Asking in words or in SQL, and resuming, each as one reply or as a stream.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::post_with;
use askgraph_agent::{Agent, Question, RunId};
use axum::extract::State;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;

use super::delivery::{Delivery, Whole};
use super::repeatable::Repeatable;
use super::runs::RunPath;
use super::stream::Format;
use crate::extract::{At, User};
use crate::openapi::about;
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
        .api_route("/api/chat/query", post_with(query::<Whole>, about("ask", "Ask a question")))
        .api_route(
            "/api/chat/query/stream",
            post_with(query::<Format>, about("ask_stream", "Ask a question, and follow its run")),
        )
        .api_route(
            "/api/chat/sql",
            post_with(sql::<Whole>, about("ask_sql", "Run exploratory SQL")),
        )
        .api_route(
            "/api/chat/sql/stream",
            post_with(sql::<Format>, about("ask_sql_stream", "Run exploratory SQL, and follow it")),
        )
        .api_route(
            "/api/runs/{id}/resume",
            post_with(
                resume::<Whole>,
                about("resume", "Answer a waiting run, or go on with a cut-off one"),
            ),
        )
        .api_route(
            "/api/runs/{id}/resume/stream",
            post_with(resume::<Format>, about("resume_stream", "Resume a run, and follow it")),
        )
}

async fn query<D: Delivery>(
    State(server): Shared,
    user: User,
    delivery: D,
    body: Repeatable<Ask>,
) -> Result<D::Output, Failure> {
    let (project, caller) = (&server.project, &user.0);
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
        service.ask(project, question, D::IS_WATCHED).await
    };
    Ok(delivery.deliver(body.begin(&server, caller, begin).await?).await)
}

async fn sql<D: Delivery>(
    State(server): Shared,
    user: User,
    delivery: D,
    body: Repeatable<AskSql>,
) -> Result<D::Output, Failure> {
    let (project, caller) = (&server.project, &user.0);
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
        service.ask_sql(project, question, D::IS_WATCHED).await
    };
    Ok(delivery.deliver(body.begin(&server, caller, begin).await?).await)
}

async fn resume<D: Delivery>(
    State(server): Shared,
    user: User,
    At(run): At<RunPath>,
    delivery: D,
    body: Repeatable<Resume>,
) -> Result<D::Output, Failure> {
    let caller = &user.0;
    let begin = |service: Arc<Agent>, Resume { option_id }| async move {
        service
            .run(caller, run.id.parse()?)
            .await?
            .resume(option_id.as_deref(), D::IS_WATCHED)
            .await
    };
    Ok(delivery.deliver(body.begin(&server, caller, begin).await?).await)
}
