//! Reads stored runs, and replays them with no database and no project file.

use std::sync::Arc;

use askgraph_nodes::Env;
use askgraph_policies::Caller;
use askgraph_runtime::{EffectRecord, Ending, RunFilter, RunId, RunRecord, RunStatus, StepResult};
use askgraph_state::GraphState;
use jiff::Timestamp;
use serde::Serialize;
use serde_json::Value;

use crate::{Agent, AgentError, Reply, StepSummary};

#[derive(Debug, Serialize)]
pub struct RunReport {
    #[serde(flatten)]
    pub run: RunRecord,
    /// `None` while the run has not stopped.
    pub reply: Option<Reply>,
}

#[derive(Debug, Serialize)]
pub struct Checkpoint {
    pub seq: u64,
    #[serde(flatten)]
    pub summary: StepSummary,
    pub started_at: Timestamp,
    pub update: Value,
    pub effects: Vec<EffectRecord>,
}

#[derive(Debug, Serialize)]
pub struct ReplayReport {
    pub run_id: RunId,
    /// The first node whose output is not what was recorded.
    pub diverged_at: Option<String>,
    /// Of the rows that the replay computed.
    pub data_hash: Option<String>,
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

impl Agent {
    /// Newest first.
    pub async fn runs(&self, filter: &RunFilter) -> Result<Vec<RunRecord>, AgentError> {
        Ok(self.store.runs(filter).await?)
    }

    pub async fn run(&self, id: RunId) -> Result<RunReport, AgentError> {
        let run = self.store.run(id).await?;
        let reply = match (run.status, self.store.ending(id).await?) {
            (RunStatus::Running | RunStatus::Interrupted, _) => None,
            (_, Some(Ending::Failed { node, message, .. })) => Some(Reply::broken(node, &message)),
            _ => Some(Reply::of(self.store.state(id).await?)),
        };
        let reply =
            reply.map(|reply| Reply { run_id: Some(id), session_id: run.thread.clone(), ..reply });
        Ok(RunReport { run, reply })
    }

    pub async fn checkpoints(&self, run: RunId) -> Result<Vec<Checkpoint>, AgentError> {
        let steps = self.store.steps(run).await?.into_iter().map(|step| Checkpoint {
            seq: step.seq,
            summary: StepSummary::new(&step.path, step.duration_us, &step.update),
            started_at: step.started_at,
            update: step.update,
            effects: step.effects,
        });
        Ok(steps.collect())
    }

    /// The whole state after a step such as `plan` or `execute[0]`.
    pub async fn state_after(&self, run: RunId, step: &str) -> Result<GraphState, AgentError> {
        Ok(self.store.state_after(run, &step.parse()?).await?)
    }

    /// Runs today's code against what the run recorded.
    pub async fn replay(&self, run: RunId) -> Result<ReplayReport, AgentError> {
        let principal = self.store.run(run).await?.principal.ok_or(AgentError::ForeignRun(run))?;
        let project = Arc::new(self.recorded_project(run).await?);
        let env = Env { project, caller: Caller::from_principal(&principal) };
        let replay = self.workflow.replay(&self.store, run, &env).await?;
        let diverged_at = replay.diverged_at().map(str::to_owned);
        let steps = replay.steps.into_iter().map(|step| {
            let same = step.is_same();
            ReplayStep {
                step: step.path.to_string(),
                same,
                replayed: step.replayed,
                recorded: step.recorded.filter(|_| !same),
            }
        });
        let data_hash = replay.state.response.and_then(|response| response.data_hash);
        Ok(ReplayReport { run_id: run, diverged_at, data_hash, steps: steps.collect() })
    }
}
