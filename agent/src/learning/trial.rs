//! Tries a correction through the workflow with no model, as it would later be used.

use askgraph_learning::Synonym;
use askgraph_policies::Caller;
use askgraph_semantic::contract::Contract;
use askgraph_semantic::language::Language;
use askgraph_semantic::resolver::Intent;
use askgraph_state::{GraphState, Status};
use jiff::civil::Date;

use crate::ask::new_session;
use crate::projects::OpenProject;
use crate::{Agent, AgentError, Reply};

pub struct Trial<'a> {
    pub agent: &'a Agent,
    pub open: &'a OpenProject,
    pub caller: &'a Caller,
    /// The project's agent that reads the text. `None` is the caller's default.
    pub agent_name: Option<&'a str>,
    pub day: Date,
}

/// The inner error says why the text does not hold. A source that is down says nothing about that.
pub type Tried<T> = Result<Result<T, String>, AgentError>;

/// The text that was read in the end, and what it meant.
pub struct Solved {
    pub solution: String,
    pub is_sql: bool,
    pub contract: Option<Contract>,
    pub statements: Vec<String>,
}

impl Trial<'_> {
    /// The run is only explained, and not kept.
    pub async fn solution(&self, text: &str, is_sql: bool) -> Tried<Solved> {
        let (env, world) =
            self.agent.setting(self.open, self.caller.clone(), self.agent_name, &new_session())?;
        let start =
            GraphState { explain_only: true, is_sql, ..GraphState::new(text, Some(self.day)) };
        let outcome = self.agent.workflow.run(env, world).start(start).outcome().await?;
        let GraphState { question: solution, is_sql, contract, statements, .. } =
            outcome.state.clone();
        let stands_alone = is_sql || outcome.state.intent == Some(Intent::Query);
        let reply = Reply::ended(outcome.ending, outcome.state);
        match reply.status {
            Status::Failed => Err(AgentError::Untried(reply.answer)),
            Status::Refused | Status::NeedsInput => Ok(Err(reply.answer)),
            Status::Explained if stands_alone => {
                Ok(Ok(Solved { solution, is_sql, contract, statements }))
            }
            _ => Ok(Err("It is not a whole question about the data.".into())),
        }
    }

    /// It holds if it leads to a name, or else makes sense of the question, as a value or a period may.
    pub async fn synonym(&self, synonym: &Synonym, asked: &str) -> Tried<()> {
        let (project, scope) =
            (&self.open.project, self.open.scope(self.caller, Language::default())?);
        if synonym.is_for_a_name(project) && self.open.library.may_read(&synonym.meant, &scope) {
            return Ok(Ok(()));
        }
        Ok(match synonym.applied_to(asked, project) {
            Some(question) => self.solution(&question, false).await?.map(drop),
            None => Err(format!(
                "Nothing that you may use is called “{}”, and the question does not say “{}”.",
                synonym.meant, synonym.words
            )),
        })
    }
}
