//! Maintenance, which Temporal's schedules give to one worker at a time.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use temporalio_client::schedules::{
    CreateScheduleOptions, ScheduleAction, ScheduleError, ScheduleOverlapPolicy, ScheduleSpec,
};
use temporalio_client::tonic::Code;
use temporalio_macros::{workflow, workflow_methods};
use temporalio_sdk::{ActivityOptions, WorkflowContext, WorkflowResult};

use crate::Temporal;
use crate::activities::Work;
use crate::chat::HEARTBEAT_TIMEOUT;

const MINUTE: Duration = Duration::from_secs(60);
const HOUR: Duration = Duration::from_secs(3600);

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Job {
    Sweep,
    Audit,
    Prune,
}

#[workflow]
#[derive(Default)]
pub struct Upkeep;

#[workflow_methods]
impl Upkeep {
    #[run(name = "upkeep")]
    pub async fn run(ctx: &mut WorkflowContext<Self>, job: Job) -> WorkflowResult<()> {
        let options = ActivityOptions::with_schedule_to_close_timeout(6 * HOUR);
        let options = options.heartbeat_timeout(HEARTBEAT_TIMEOUT).build();
        Ok(ctx.execute_activity(Work::maintain, job, options).await?)
    }
}

impl Temporal {
    /// A schedule that exists is left as it is, with any change that an operator has made to it.
    pub(crate) async fn schedule_upkeep(&self) -> Result<(), ScheduleError> {
        for (name, job, every) in [
            ("sweep", Job::Sweep, MINUTE),
            ("audit", Job::Audit, MINUTE),
            ("prune", Job::Prune, HOUR),
        ] {
            let id = format!("{}-{name}", self.queue);
            let action = ScheduleAction::start_workflow(Upkeep::run, job, &self.queue, &id);
            let options = CreateScheduleOptions::builder()
                .action(action)
                .spec(ScheduleSpec::from_interval(every))
                .overlap_policy(ScheduleOverlapPolicy::Skip);
            match self.client.create_schedule(id, options.build()).await {
                Err(ScheduleError::Rpc(status)) if status.code() == Code::AlreadyExists => {}
                created => drop(created?),
            }
        }
        Ok(())
    }
}
