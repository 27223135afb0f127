//! Knows which runs this store is running, and cancels runs wherever they are.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::time::Duration;

use super::lease::Lease;
use super::log::Effects;
use super::{Shared, Store};
use crate::backend::RunRow;
use crate::entry::{Entry, Head};
use crate::error::RuntimeError;
use crate::lock::lock;
use crate::outcome::Ending;
use crate::records::RunStatus;
use crate::run_id::RunId;

/// How often a store with running runs asks whether another process wants one cancelled.
const REQUEST_POLL: Duration = Duration::from_millis(100);
/// How often a run in another process is read while waiting for news of it.
pub(super) const REMOTE_POLL: Duration = Duration::from_millis(25);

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
                RunStatus::Running => {
                    self.0.backend.request_cancel(run).await?;
                    tokio::time::sleep(REMOTE_POLL).await;
                }
                RunStatus::Paused | RunStatus::Interrupted => match self.cancel_idle(&row).await {
                    Err(RuntimeError::Conflict) => {}
                    result => return result,
                },
            }
        }
    }

    /// A run with a damaged step must be cancellable too, so as little as possible is decoded.
    async fn cancel_idle(&self, row: &RunRow) -> Result<(), RuntimeError> {
        let run = row.record.id;
        let tail = self.0.backend.rows(run, row.last_stop..=u64::MAX).await?;
        let last_seq = tail.last().map_or(row.last_stop, |last| last.seq);
        let last = self.entries(run, last_seq..=last_seq, Effects::Skip).await.unwrap_or_default();
        let heads = last.into_iter().find_map(|saved| match saved.entry.head {
            Head::Stopped { heads } => heads,
            _ => None,
        });
        let entry = Entry::stopped(&Ending::Cancelled, heads, self.clock().now())?;
        self.claim(row, &row.record.scope, Some(last_seq))
            .stop(&entry, RunStatus::Cancelled, None)
            .await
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
