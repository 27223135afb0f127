//! Removes old runs, shrinks ended ones to their final state, and gives space back.

use std::collections::HashMap;
use std::time::Duration;

use askgraph_graph::State;

use super::Store;
use crate::backend::RunRow;
use crate::entry::{Entry, Head};
use crate::error::RuntimeError;
use crate::json::Json;
use crate::records::{RunFilter, RunRecord, RunStatus};
use crate::run_id::RunId;

/// Keeps each transaction short, so that runs in progress get their turns between them.
const RUNS_PER_BATCH: u32 = 500;

/// Which runs are no longer needed. A run must meet every rule that is set, and with neither
/// `older_than` nor `keep_per_thread` no run does. A running run never does.
///
/// ```
/// # use std::time::Duration;
/// # use askgraph_runtime::{Retention, Store};
/// # #[tokio::main] async fn main() -> Result<(), askgraph_runtime::RuntimeError> {
/// # let store = Store::in_memory();
/// let month = Some(Duration::from_secs(30 * 86_400));
/// let retention = Retention { older_than: month, keep_per_thread: Some(5), ..Default::default() };
/// assert_eq!(store.prune(&retention).await?, 0);
/// # Ok(()) }
/// ```
#[derive(Clone, Debug, Default)]
pub struct Retention {
    /// Its status last changed at least this long ago.
    pub older_than: Option<Duration>,
    /// Its thread has at least this many newer runs of the same principal. Runs without a thread
    /// count as one thread.
    pub keep_per_thread: Option<u32>,
    /// Paused and interrupted runs may go too. Otherwise only those that have ended.
    pub include_unfinished: bool,
}

impl Store {
    /// The runs that [`prune`](Self::prune) would remove now, newest first.
    pub async fn expired(&self, retention: &Retention) -> Result<Vec<RunRecord>, RuntimeError> {
        self.expired_where(retention, |_| true).await
    }

    /// Those of them that `is_wanted` accepts. The others take no memory.
    pub async fn expired_where(
        &self,
        retention: &Retention,
        is_wanted: impl Fn(&RunRecord) -> bool,
    ) -> Result<Vec<RunRecord>, RuntimeError> {
        let rows = self.expired_rows(retention, is_wanted).await?;
        Ok(rows.into_iter().map(|row| row.record).collect())
    }

    /// Removes the runs that are no longer needed, and returns how many. A run that is continued
    /// meanwhile stays. The space is used again; [`vacuum`](Self::vacuum) gives it back.
    pub async fn prune(&self, retention: &Retention) -> Result<u64, RuntimeError> {
        self.prune_where(retention, |_| true).await
    }

    /// Like [`prune`](Self::prune), but only the runs that `may_go` accepts.
    pub async fn prune_where(
        &self,
        retention: &Retention,
        may_go: impl Fn(&RunRecord) -> bool,
    ) -> Result<u64, RuntimeError> {
        let rows = self.expired_rows(retention, may_go).await?;
        let runs: Vec<_> = rows.iter().map(|row| (row.record.id, row.epoch)).collect();
        let mut removed = 0;
        for batch in runs.chunks(RUNS_PER_BATCH as usize) {
            removed += self.0.backend.delete(batch).await?;
        }
        Ok(removed)
    }

    /// Removes one run that is not running. Its forks do not depend on it.
    pub async fn delete(&self, run: RunId) -> Result<(), RuntimeError> {
        loop {
            let row = self.run_row(run).await?;
            if row.record.status == RunStatus::Running {
                return Err(RuntimeError::OwnerAlive(run));
            }
            if self.0.backend.delete(&[(run, row.epoch)]).await? == 1 {
                return Ok(());
            }
        }
    }

    /// Replaces the log of a run that has ended with its final state.
    ///
    /// Its record, [`state`](Self::state), [`ending`](Self::ending) and attachments stay. Whatever
    /// needs its steps then fails with [`Compacted`](RuntimeError::Compacted).
    pub async fn compact<S: State>(&self, run: RunId) -> Result<(), RuntimeError> {
        let row = self.run_row(run).await?;
        let RunRecord { status, scope, graph, started_at, compacted, .. } = row.record.clone();
        if !status.has_ended() {
            return Err(RuntimeError::NotEnded { run, status });
        }
        if compacted {
            return Ok(());
        }
        let state = Json::encode("the state", &self.state::<S>(run).await?)?;
        // The steps are about to go, so the state must be known to read back without them.
        state
            .decode::<S>()
            .map_err(|message| RuntimeError::Encode { what: "the state", message })?;
        let mut last = self.entry(run, row.last_stop).await?.entry;
        last.head = Head::Stopped { heads: None };
        let lease = self.claim(&row, &scope, None);
        lease.append(&Entry::new(Head::Started { scope, graph }, started_at, Some(state)));
        lease.stop(&last, status, row.record.verdict).await
    }

    /// Removes expired shared items and cache entries, and shrinks the file to what it holds.
    /// Runs in progress wait for it.
    pub async fn vacuum(&self) -> Result<(), RuntimeError> {
        self.0.backend.reclaim(self.clock().now()).await
    }

    async fn expired_rows(
        &self,
        retention: &Retention,
        is_wanted: impl Fn(&RunRecord) -> bool,
    ) -> Result<Vec<RunRow>, RuntimeError> {
        let Retention { older_than, keep_per_thread, include_unfinished } = *retention;
        let now = self.clock().now();
        let mut newer_runs: HashMap<_, u32> = HashMap::new();
        let mut is_expired = |RunRow { record, .. }: &RunRow| {
            let age = Duration::try_from(now.duration_since(record.updated_at)).unwrap_or_default();
            let is_surplus = keep_per_thread.map(|keep| {
                let thread = (record.principal.clone(), record.thread.clone());
                let seen = newer_runs.entry(thread).or_default();
                *seen += 1;
                *seen > keep
            });
            let rules = [older_than.map(|limit| age >= limit), is_surplus];
            rules.into_iter().flatten().reduce(|a, b| a && b) == Some(true)
                && (record.status.has_ended()
                    || include_unfinished && record.status != RunStatus::Running)
        };
        let mut page = RunFilter { limit: RUNS_PER_BATCH, ..RunFilter::default() };
        let mut expired = Vec::new();
        loop {
            let rows = self.run_rows(&page).await?;
            let Some(last) = rows.last() else { return Ok(expired) };
            page.before = Some(last.record.id);
            expired
                .extend(rows.into_iter().filter(|row| is_expired(row) && is_wanted(&row.record)));
        }
    }
}
