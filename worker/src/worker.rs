//! A worker's life.

use std::error::Error;
use std::time::Duration;

use askgraph_agent::{Agent, Keeping};
use temporalio_common::worker::WorkerDeploymentOptions;
use temporalio_sdk::runtime::worker_tuner::{FixedSizeSlotSupplier, TunerHolder};
use temporalio_sdk::{Runtime, Worker, WorkerOptions};

use crate::activities::{HEARTBEAT, Work};
use crate::chat::Chat;
use crate::upkeep::Upkeep;
use crate::{Temporal, WorkerError};

/// A workflow's task takes no time to speak of, so these are never what limits a worker.
const WORKFLOW_SLOTS: usize = 100;

pub struct WorkerSettings {
    /// How many runs it has at once.
    pub slots: usize,
    /// How long runs get to finish when it shuts down. The rest go on with other workers.
    pub grace: Duration,
    pub keeping: Keeping,
}

impl Temporal {
    /// Takes runs until `shutdown` completes. `on_ready` is called just before the first.
    pub async fn work(
        &self,
        agent: &Agent,
        settings: WorkerSettings,
        on_ready: impl FnOnce(),
        shutdown: impl Future<Output = ()>,
    ) -> Result<(), WorkerError> {
        let work = async {
            let runtime = Runtime::from_current_tokio(Default::default())?;
            let options = self.options(agent, settings)?;
            let mut worker = Worker::new(&runtime, self.client.clone(), options)?;
            self.schedule_upkeep().await?;
            on_ready();
            let stop = worker.shutdown_handle();
            let mut running = std::pin::pin!(worker.run());
            tokio::select! {
                ended = &mut running => return Ok(ended?),
                () = shutdown => stop(),
            }
            Ok::<_, Box<dyn Error>>(running.await?)
        };
        work.await.map_err(|cause| self.unusable(&*cause))
    }

    fn options(
        &self,
        agent: &Agent,
        settings: WorkerSettings,
    ) -> Result<WorkerOptions, Box<dyn Error>> {
        let WorkerSettings { slots, grace, keeping } = settings;
        let tuner = TunerHolder::builder()
            .activity_task_slot_supplier(FixedSizeSlotSupplier::new(slots))
            .workflow_task_slot_supplier(FixedSizeSlotSupplier::new(WORKFLOW_SLOTS))
            .local_activity_task_slot_supplier(FixedSizeSlotSupplier::new(1))
            .nexus_task_slot_supplier(FixedSizeSlotSupplier::new(1));
        Ok(WorkerOptions::new(&self.queue)
            .register_workflow::<Chat>()?
            .register_workflow::<Upkeep>()?
            .register_activities(Work { agent: agent.clone(), keeping })
            .tuner(tuner.build())
            // The default is a checksum of the whole program, which takes a while to read.
            .deployment_options(WorkerDeploymentOptions::from_build_id(
                env!("CARGO_PKG_VERSION").into(),
            ))
            .max_heartbeat_throttle_interval(HEARTBEAT)
            // This is how long a chat waits for a dead worker that last had its workflow.
            .sticky_queue_schedule_to_start_timeout(Duration::from_secs(2))
            .graceful_shutdown_period(grace)
            .build())
    }
}
