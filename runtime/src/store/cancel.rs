//! Knows which runs this store is running, and cancels runs wherever they are.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use tokio::time::Instant;

use super::lease::Lease;
use super::log::Effects;
use super::{Shared, Store};
use crate::backend::{REMOTE_POLL, RunRow};
use crate::entry::{Entry, Head, TAKEN_UP};
use crate::error::RuntimeError;
use crate::lock::lock;
use crate::outcome::Ending;
use crate::records::{RunRecord, RunStatus};
use crate::run_id::RunId;

/// How often a store with running runs asks whether another process wants one cancelled.
const REQUEST_POLL: Duration = Duration::from_millis(100);
/// How long a worker gets to stop a run itself. After that it may be dead or frozen.
const WORKERS_GRACE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Running {
    leases: HashMap<RunId, Weak<Lease>>,
    is_watched: bool,
}

impl Store {
    /// Cancels a running, paused or interrupted run, and returns once that is on disk.
    ///
    /// Running nodes are dropped and their [tokens](crate::Context::cancellation) fire, also in
    /// another process. Finished steps stay. Cancelling twice is no error, but a run that has
    /// finished or failed gives [`RunEnded`](RuntimeError::RunEnded).
    pub async fn cancel(&self, run: RunId) -> Result<(), RuntimeError> {
        let began = Instant::now();
        loop {
            if let Some(lease) = self.running(run) {
                lease.cancellation.cancel();
                let mut progress = lease.saved.subscribe();
                drop(lease);
                while progress.changed().await.is_ok() {}
            }
            let row = self.run_row(run).await?;
            match row.record.status {
                RunStatus::Cancelled => return Ok(()),
                status @ (RunStatus::Finished | RunStatus::Failed) => {
                    return Err(RuntimeError::RunEnded { run, status });
                }
                RunStatus::Running if !self.is_unattended(&row, began).await? => {
                    self.0.backend.request_cancel(run).await?;
                    tokio::time::sleep(REMOTE_POLL).await;
                }
                _ => match self.end(&row, &Ending::Cancelled).await {
                    Err(RuntimeError::Conflict) => {}
                    Ok(()) => {
                        if let Some(supervisor) = self.supervisor().filter(|_| row.supervised) {
                            supervisor.cancel(&row.record).await;
                        }
                        return Ok(());
                    }
                    result => return result,
                },
            }
        }
    }

    /// Cancels a run only if it is still paused as it was in `seen`, and returns whether it was.
    pub async fn cancel_paused(&self, seen: &RunRecord) -> Result<bool, RuntimeError> {
        let row = self.run_row(seen.id).await?;
        if (row.record.status, row.record.updated_at) != (RunStatus::Paused, seen.updated_at) {
            return Ok(false);
        }
        match self.end(&row, &Ending::Cancelled).await {
            Err(RuntimeError::Conflict) => Ok(false),
            result => result.map(|()| true),
        }
    }

    /// Whether the run is a supervisor's, and has no worker that answers a request made at `asked`.
    async fn is_unattended(&self, row: &RunRow, asked: Instant) -> Result<bool, RuntimeError> {
        if !row.supervised {
            return Ok(false);
        }
        let taken_up = self.0.backend.find(row.record.id, TAKEN_UP, u64::MAX).await?;
        Ok(taken_up.is_none_or(|seq| seq < row.last_stop) || asked.elapsed() >= WORKERS_GRACE)
    }

    /// A run with a damaged step must be cancellable too, so as little as possible is decoded.
    pub(super) async fn end(&self, row: &RunRow, ending: &Ending) -> Result<(), RuntimeError> {
        let run = row.record.id;
        let tail = self.0.backend.rows(run, row.last_stop..=u64::MAX).await?;
        let last_seq = tail.last().map_or(row.last_stop, |last| last.seq);
        let last = self.entries(run, last_seq..=last_seq, Effects::Skip).await.unwrap_or_default();
        let heads = last.into_iter().find_map(|saved| match saved.entry.head {
            Head::Stopped { heads } => heads,
            _ => None,
        });
        let entry = Entry::stopped(ending, heads, self.clock().now())?;
        self.claim(row, &row.record.scope, Some(last_seq)).stop(&entry, ending.status(), None).await
    }

    /// Lets streams and cancellations find a run that this store has begun to run.
    pub(crate) fn note_running(&self, lease: &Arc<Lease>) {
        let mut running = lock(&self.0.running);
        running.leases.insert(lease.run, Arc::downgrade(lease));
        if self.0.is_shared && !std::mem::replace(&mut running.is_watched, true) {
            tokio::spawn(watch_requests(Arc::downgrade(&self.0)));
        }
    }

    /// The run may have been continued already, under a lease that has to stay.
    pub(super) fn forget_running(&self, run: RunId) {
        let leases = &mut lock(&self.0.running).leases;
        if leases.get(&run).is_some_and(|lease| lease.strong_count() == 0) {
            leases.remove(&run);
        }
    }

    pub(super) fn running(&self, run: RunId) -> Option<Arc<Lease>> {
        lock(&self.0.running).leases.get(&run)?.upgrade()
    }
}

/// Ends when nothing is running, so that an idle store never wakes.
async fn watch_requests(shared: Weak<Shared>) {
    loop {
        tokio::time::sleep(REQUEST_POLL).await;
        let Some(store) = shared.upgrade().map(Store) else { return };
        {
            let mut running = lock(&store.0.running);
            if running.leases.is_empty() {
                *running = Running::default();
                return;
            }
        }
        // A request that cannot be read now is still there at the next poll.
        let requests = store.0.backend.cancel_requests().await.unwrap_or_default();
        for lease in requests.into_iter().filter_map(|run| store.running(run)) {
            lease.cancellation.cancel();
        }
    }
}
