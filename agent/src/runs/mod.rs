//! Stored runs: who may open one, and what it holds.
//!
//! Everything about a run goes through a [`StoredRun`], which only [`Agent::run`] and
//! [`Agent::exported_run`] make.

mod compare;
mod fork;
mod housekeeping;
mod query_plan;
mod recorded;
mod replay;
mod trace;
mod transcript;

use askgraph_learning::Clearance;
use askgraph_policies::Caller;
use askgraph_runtime::{
    EffectRecord, RunExport, RunFilter, RunId, RunRecord, RuntimeError, StepPath, Store,
};
use askgraph_state::GraphState;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;

pub use self::compare::Comparison;
pub use self::fork::ForkRequest;
pub use self::housekeeping::{Age, Keeping, Pruned, Pruning};
pub use self::query_plan::QueryPlan;
pub use self::replay::{ReplayReport, ReplayStep};
use crate::rights::asker;
use crate::{Agent, AgentError, Reply, StepSummary};

/// The name of the place before the first step.
pub const START: &str = "start";

/// A run that its reader may see.
pub struct StoredRun<'a> {
    pub(crate) agent: &'a Agent,
    pub(crate) store: Store,
    pub(crate) record: RunRecord,
    pub(crate) reader: Caller,
    asker: Option<Caller>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct RunReport {
    #[serde(flatten)]
    pub run: RunRecord,
    /// `None` while the run has not stopped.
    pub reply: Option<Reply>,
    /// That of the project file when the run began.
    pub project_version: Option<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct Checkpoint {
    pub seq: u64,
    #[serde(flatten)]
    pub summary: StepSummary,
    #[schemars(with = "String")]
    pub started_at: Timestamp,
    pub update: Value,
    /// What forks changed after the update.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<Value>,
    #[schemars(with = "Vec<serde_json::Value>")]
    pub effects: Vec<EffectRecord>,
}

impl Agent {
    /// Newest first. An administrator sees everyone's runs, and a user their own, with
    /// [`CLOSED_TITLE`](crate::CLOSED_TITLE) for the title of one that they may no longer open.
    pub async fn runs(
        &self,
        reader: &Caller,
        mut filter: RunFilter,
    ) -> Result<Vec<RunRecord>, AgentError> {
        if reader.is_admin() {
            return Ok(self.store.runs(&filter).await?);
        }
        filter.principal = Some(reader.principal());
        let mut runs = self.store.runs(&filter).await?;
        self.close_titles(reader, &mut runs).await?;
        Ok(runs)
    }

    /// A user may open their own runs, for as long as they have every right that each needed.
    pub async fn run(&self, reader: &Caller, id: RunId) -> Result<StoredRun<'_>, AgentError> {
        let agent = self.holder(reader, id).await?;
        let record = agent.visible_run(reader, id).await?;
        let (store, asker) = (agent.store.clone(), asker(&agent.store, &record).await?);
        let run = StoredRun { agent, store, record, reader: reader.clone(), asker };
        if !reader.is_admin() {
            let today = run.todays_project().await?;
            let mut clearance = Clearance::new(reader, &today.project, Some(&today.text));
            if !clearance.allows(&run.store, id).await? {
                return Err(AgentError::RightsChanged(id));
            }
        }
        Ok(run)
    }

    /// The run in a file that [`StoredRun::export`] wrote. It is read in memory, and cannot go on.
    pub async fn exported_run(&self, file: &[u8]) -> Result<StoredRun<'_>, AgentError> {
        let store = Store::in_memory();
        let record = store.import(&RunExport::from_bytes(file)?).await?;
        let asker = asker(&store, &record).await?;
        Ok(StoredRun { agent: self, store, record, reader: Caller::Owner, asker })
    }

    /// Stops a running, waiting or interrupted run, in whichever process it is.
    pub async fn cancel(&self, caller: &Caller, id: RunId) -> Result<RunRecord, AgentError> {
        self.visible_run(caller, id).await?;
        self.store.cancel(id).await?;
        self.audit_run(caller, "run.cancel", id, serde_json::json!({})).await?;
        let mut record = [self.store.run(id).await?];
        if !caller.is_admin() {
            self.close_titles(caller, &mut record).await?;
        }
        let [record] = record;
        Ok(record)
    }

    async fn visible_run(&self, reader: &Caller, id: RunId) -> Result<RunRecord, AgentError> {
        let record = self.store.run(id).await?;
        match reader.is_admin() || record.principal == Some(reader.principal()) {
            true => Ok(record),
            false => Err(RuntimeError::RunNotFound(id).into()),
        }
    }
}

impl StoredRun<'_> {
    /// As it was when the run was opened.
    pub fn record(&self) -> &RunRecord {
        &self.record
    }

    pub async fn report(&self) -> Result<RunReport, AgentError> {
        let reply = Reply::stored(&self.store, &self.record).await?;
        Ok(RunReport {
            run: self.record.clone(),
            reply,
            project_version: self.project_version().await?,
        })
    }

    pub async fn checkpoints(&self) -> Result<Vec<Checkpoint>, AgentError> {
        let steps = self.store.steps(self.record.id).await?.into_iter().map(|step| Checkpoint {
            seq: step.seq,
            summary: StepSummary::new(&step.path, step.duration_us, &step.update),
            started_at: step.started_at,
            update: step.update,
            edits: step.edits,
            effects: step.effects,
        });
        Ok(steps.collect())
    }

    /// The whole state after a step such as `start`, `plan` or `execute[0]`, or else the latest.
    pub async fn state(&self, step: Option<&str>) -> Result<Value, AgentError> {
        Ok(json(&self.typed_state(step).await?))
    }

    /// One file that replays on any machine. It holds the project file, so only the owner gets it.
    pub async fn export(&self) -> Result<Vec<u8>, AgentError> {
        owner_only(&self.reader, "export a run")?;
        self.audit_export("run", None).await?;
        Ok(self.store.export(self.record.id).await?.to_bytes())
    }

    /// Whom the run is for, who need not be its reader.
    pub(crate) fn caller(&self) -> Result<Caller, AgentError> {
        self.asker.clone().ok_or(AgentError::ForeignRun(self.record.id))
    }
}

pub(crate) fn owner_only(caller: &Caller, action: &'static str) -> Result<(), AgentError> {
    if caller.is_admin() { Ok(()) } else { Err(AgentError::OwnerOnly(action)) }
}

pub fn step_path(step: &str) -> Result<StepPath, AgentError> {
    Ok(if step == START { StepPath::start() } else { step.parse()? })
}

fn json(state: &GraphState) -> Value {
    serde_json::to_value(state).expect("the state was read from JSON")
}
