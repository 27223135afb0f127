//! Asking by the project's names, for programs and assistants that propose the reading themselves.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::post_with;
use askgraph_agent::{Agent, AgentError, Caller, ContractRequest, Question};
use axum::extract::State;
use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Deserialize;

use super::repeatable::Repeatable;
use crate::extract::User;
use crate::failure::Replied;
use crate::openapi::about;
use crate::{Failure, Server, Shared};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct AskContract {
    contract: ContractRequest,
    /// The chat that it is filed in, where a question in words can follow it up.
    session_id: Option<String>,
    #[schemars(with = "Option<String>", extend("format" = "date"))]
    today: Option<Date>,
    agent: Option<String>,
    /// Give the ledger, the compiled contract and the SQL, and run nothing.
    #[serde(default)]
    explain: bool,
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = about("ask", "ask_contract", "Ask by the names of metrics, groups and filters");
    ApiRouter::new().api_route("/api/chat/contract", post_with(ask, about))
}

async fn ask(
    State(server): Shared,
    user: User,
    body: Repeatable<AskContract>,
) -> Result<Replied, Failure> {
    let (project, caller) = (&server.project, &user.0);
    let begin = |service: Arc<Agent>, ask: AskContract| async move {
        service.ask(project, ask.question(caller.clone())?, false).await
    };
    Ok(Replied(body.begin(&server, caller, begin).await?.reply().await))
}

impl AskContract {
    fn question(self, caller: Caller) -> Result<Question, AgentError> {
        let Self { contract, session_id: session, today, agent, explain: explain_only } = self;
        Ok(Question { session, today, caller, agent, explain_only, ..Question::stating(contract)? })
    }
}
