//! The sets and reports that are kept in the home's records, for a server's administrators.
//!
//! These cases come from afar, so they are about the served project alone and name no path.

mod reports;
mod sets;

use askgraph_agent::{Agent, Caller, ProjectChoice};
use askgraph_store::Records;
use serde_json::Value;

pub use self::reports::{FailedCase, KeptReport, Progress, ReportHead, RunOptions};
pub use self::sets::{Changed, Set, SetHead};
use crate::EvalError;

/// One project's, as one administrator works on them.
#[derive(Clone)]
pub struct Evaluations {
    agent: Agent,
    caller: Caller,
    project: ProjectChoice,
    records: Records,
}

impl Evaluations {
    pub async fn open(
        agent: &Agent,
        caller: &Caller,
        project: &ProjectChoice,
    ) -> Result<Self, EvalError> {
        let records = agent.evaluation_records(project, caller).await?;
        Ok(Self { agent: agent.clone(), caller: caller.clone(), project: project.clone(), records })
    }

    async fn audit(&self, action: &str, subject: &str, detail: Value) {
        self.agent.audit(&self.caller, action, subject, detail).await;
    }
}

fn absent(kind: &'static str, id: &str) -> EvalError {
    askgraph_agent::AgentError::NoSuch(kind, askgraph_agent::cut(id, 100)).into()
}
