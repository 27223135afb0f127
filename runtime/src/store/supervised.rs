//! A store whose runs are run by workers in other processes.

use std::time::Duration;

use askgraph_graph::{Failure, Fault, State, StepPath};

use super::Store;
use crate::error::RuntimeError;
use crate::outcome::{Ending, Outcome};
use crate::records::{RunFilter, RunRecord, RunStatus};
use crate::run_id::RunId;
use crate::supervision::Supervisor;

impl Store {
    /// From now on, a run that is submitted, continued or forked through this store or a clone is
    /// saved and handed to `supervisor`. The first supervisor stays.
    pub fn supervise(&self, supervisor: impl Supervisor) {
        self.0.supervisor.get_or_init(|| Box::new(supervisor));
    }

    /// A random text that is the same for every process, and tells this store from any other.
    pub async fn id(&self) -> Result<String, RuntimeError> {
        self.0.backend.setting_or("id", &uuid::Uuid::new_v4().to_string()).await
    }

    /// Whether this store hands its runs to a supervisor.
    pub fn is_supervised(&self) -> bool {
        self.supervisor().is_some()
    }

    /// Tells the supervisor again of its runs that have not stopped within `age`, oldest first, and
    /// returns how many. A process may have died between saving a run and telling of it.
    pub async fn dispatch_again(&self, age: Duration) -> Result<usize, RuntimeError> {
        let running =
            RunFilter { status: Some(RunStatus::Running), limit: u32::MAX, ..RunFilter::default() };
        let (mut rows, now) = (self.run_rows(&running).await?, self.clock().now());
        rows.retain(|it| {
            it.supervised && now.duration_since(it.record.updated_at).unsigned_abs() >= age
        });
        for row in rows.iter().rev() {
            self.dispatch(&row.record).await?;
        }
        Ok(rows.len())
    }

    /// Ends a supervised run that no worker can run as failed, so that those who wait for it hear
    /// why. It can be [retried](crate::Launch::retry). Any other run is left as it is.
    pub async fn fail(&self, run: RunId, fault: Fault) -> Result<(), RuntimeError> {
        let ending = Ending::from(Failure { path: StepPath::start(), fault });
        loop {
            let row = self.run_row(run).await?;
            if !row.supervised {
                return Ok(());
            }
            match self.end(&row, &ending).await {
                Err(RuntimeError::Conflict) => {}
                result => return result,
            }
        }
    }

    pub(crate) fn supervisor(&self) -> Option<&dyn Supervisor> {
        self.0.supervisor.get().map(Box::as_ref)
    }

    /// Tells the supervisor, if there is one, of a run. Telling it again does no harm.
    pub async fn dispatch(&self, record: &RunRecord) -> Result<(), RuntimeError> {
        let Some(supervisor) = self.supervisor() else { return Ok(()) };
        let told = supervisor.dispatch(record).await;
        told.map_err(|message| RuntimeError::NotDispatched { run: record.id, message })
    }

    /// Waits until the run has stopped after the entry `after`, in whichever process.
    pub(crate) async fn outcome_after<S: State>(
        &self,
        run: RunId,
        after: u64,
    ) -> Result<Outcome<S>, RuntimeError> {
        loop {
            let news = self.0.backend.news(run);
            let row = self.run_row(run).await?;
            if row.last_stop > after || row.record.status.has_stopped() {
                let (state, stop) = self.state_at_stop(&row).await?;
                let ending = stop.ending()?.ok_or_else(|| stop.unreadable("it is no ending"))?;
                return Ok(Outcome { run_id: run, state, ending });
            }
            if row.record.status == RunStatus::Interrupted {
                return Err(RuntimeError::Interrupted(run));
            }
            news.await;
        }
    }
}
