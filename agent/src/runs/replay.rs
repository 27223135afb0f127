//! Replays a run with no database and no project file.

use std::sync::Arc;

use askgraph_nodes::Env;
use askgraph_runtime::{Replay, RunId, StepResult};
use schemars::JsonSchema;
use serde::Serialize;

use super::StoredRun;
use crate::AgentError;

#[derive(Debug, Serialize, JsonSchema)]
pub struct ReplayReport {
    pub run_id: RunId,
    /// The first node whose output is not what was recorded.
    pub diverged_at: Option<String>,
    /// Of the rows that the replay computed.
    pub data_hash: Option<String>,
    #[schemars(with = "Vec<serde_json::Value>")]
    pub steps: Vec<ReplayStep>,
}

#[derive(Debug, Serialize)]
pub struct ReplayStep {
    pub step: String,
    pub same: bool,
    /// `None` where the replay did not come to this step.
    pub replayed: Option<StepResult>,
    /// Given only where it differs.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub recorded: Option<StepResult>,
}

impl StoredRun<'_> {
    /// Runs today's code against what the run recorded.
    pub async fn replay(&self) -> Result<ReplayReport, AgentError> {
        let project = Arc::new(self.recorded_project().await?);
        let agent = project.agent(self.agent_name().await?.as_deref());
        let agent = agent.map_err(AgentError::UnknownAgent)?.clone();
        let env = Env { project, caller: self.caller()?, agent, memo: Default::default() };
        let replay = self.agent.workflow.replay(&self.store, self.record.id, &env).await?;
        let data_hash = replay.state.response.as_ref().and_then(|it| it.data_hash.clone());
        Ok(ReplayReport { data_hash, ..ReplayReport::of(self.record.id, replay) })
    }
}

impl ReplayReport {
    /// Of a run of any workflow.
    pub fn of<S>(run_id: RunId, replay: Replay<S>) -> Self {
        let diverged_at = replay.diverged_at();
        let steps = replay.steps.into_iter().map(|step| {
            let same = step.is_same();
            ReplayStep {
                step: step.path.to_string(),
                same,
                replayed: step.replayed,
                recorded: step.recorded.filter(|_| !same),
            }
        });
        Self { run_id, diverged_at, data_hash: None, steps: steps.collect() }
    }
}
