//! Copies runs' entries into the trail. Doing so twice adds nothing, so a crash at any point is harmless.
//!
//! New runs are found at the head of the list. An older run that may still grow is marked as open.

use std::time::{Duration, Instant};

use askgraph_policies::Caller;
use askgraph_runtime::{Retention, RunFilter, RunId, RunRecord, RuntimeError};
use jiff::{SignedDuration, Timestamp};
use serde_json::json;

use super::from_log;
use crate::{Agent, AgentError};

const RUNS_AT_ONCE: u32 = 200;
/// A run is saved within this long of its start, on whichever server.
const LONGEST_LAG: SignedDuration = SignedDuration::from_secs(60);
const PAUSE: Duration = Duration::from_secs(5);
/// Other processes may have made runs meanwhile.
const LONGEST_PAUSE: Duration = Duration::from_secs(120);
/// While questions keep coming, settling rests for this many times as long as it has worked.
const REST: u32 = 30;
const MEMORY: &str = "audit";
/// Every run that began before this time is marked.
const SETTLED: &str = "settled";

#[derive(Clone, Copy)]
pub(super) enum Pace {
    /// Gives way to questions.
    Yielding,
    Until(Instant),
    Full,
}

impl Agent {
    /// For as long as a server runs, so that a reader of the trail finds little left to do.
    pub async fn keep_auditing(&self) {
        if let Err(error) = self.database.share().await {
            tracing::warn!(%error, "The records' readers will wait for their writers.");
        }
        let mut last = None;
        loop {
            let begun = self.meters.runs_begun();
            if last.is_none_or(|(then, at): (u64, Instant)| {
                then != begun || at.elapsed() > LONGEST_PAUSE
            }) {
                if let Err(error) = self.settle_all(Pace::Yielding).await {
                    tracing::warn!(%error, "The audit trail is behind the runs.");
                }
                last = Some((begun, Instant::now()));
            }
            tokio::time::sleep(PAUSE).await;
        }
    }

    /// Brings the trail up with all the runs.
    pub async fn settle_audit(&self) -> Result<(), AgentError> {
        self.settle_all(Pace::Full).await.map(drop)
    }

    /// Newest first. Gives whether it came to the end.
    pub(super) async fn settle_all(&self, pace: Pace) -> Result<bool, AgentError> {
        let (memory, reached) = (self.store.memory(MEMORY), Timestamp::now() - LONGEST_LAG);
        // One from the future was written under a clock that has been set back since.
        let settled = memory.get(SETTLED).await?.filter(|it: &Timestamp| *it < Timestamp::now());
        let open = self.trail().open_runs().await?;
        self.settle_ids(open.iter().filter_map(|id| id.parse().ok()).collect()).await?;
        let mut page = RunFilter { limit: RUNS_AT_ONCE, ..RunFilter::default() };
        loop {
            let (start, begun) = (Instant::now(), self.meters.runs_begun());
            let runs = self.store.runs(&page).await?;
            self.settle(&runs).await?;
            // A list cannot be continued from a run that has been removed.
            if let Some(before) = page.before.filter(|_| runs.is_empty())
                && self.store.run(before).await.is_err()
            {
                page.before = None;
                continue;
            }
            let oldest = runs.iter().rfind(|run| !run.imported).map(|run| run.started_at);
            if runs.len() < RUNS_AT_ONCE as usize || oldest.is_some_and(|it| Some(it) < settled) {
                break;
            }
            page.before = runs.last().map(|run| run.id);
            match pace {
                Pace::Until(deadline) if Instant::now() > deadline => return Ok(false),
                Pace::Yielding if self.meters.runs_begun() > begun + 1 => {
                    tokio::time::sleep(start.elapsed() * REST).await;
                }
                _ => {}
            }
        }
        if page.before.is_some() {
            memory.put(SETTLED, &reached, None).await?;
        }
        Ok(true)
    }

    pub(crate) async fn settle_ids(&self, ids: Vec<RunId>) -> Result<(), AgentError> {
        let (mut runs, mut gone) = (Vec::new(), Vec::new());
        for id in ids {
            match self.store.run(id).await {
                Err(RuntimeError::RunNotFound(_)) => gone.push(id.to_string()),
                run => runs.push(run?),
            }
        }
        self.settle(&runs).await?;
        Ok(self.trail().unmark_runs(&gone).await?)
    }

    /// Once this returns, the trail has all that these runs had done when they were listed.
    pub(crate) async fn settle(&self, runs: &[RunRecord]) -> Result<(), AgentError> {
        let (trail, runs) = (self.trail(), if self.rehearsal.is_some() { &[] } else { runs });
        for runs in runs.chunks(RUNS_AT_ONCE as usize) {
            let ids: Vec<_> = runs.iter().map(|run| run.id.to_string()).collect();
            let (marks, mut entries, mut settled) =
                (trail.marks(&ids).await?, Vec::new(), Vec::new());
            for (run, id) in runs.iter().zip(ids).filter(|(run, _)| !run.imported) {
                let (mark, stopped) =
                    (marks.get(&id), run.status.has_stopped().then_some(run.updated_at));
                let is_settled = |mark: &i64| {
                    *mark == run.updated_at.as_microsecond() || run.compacted && *mark != 0
                };
                if stopped.is_some() && mark.is_some_and(is_settled) {
                    continue;
                }
                match from_log::entries(&self.store, run).await {
                    Err(AgentError::Runtime(RuntimeError::RunNotFound(_))) => continue,
                    found => entries.extend(found?),
                }
                settled.push((id, stopped));
            }
            trail.add(&entries).await?;
            trail.mark_runs(&settled).await?;
        }
        Ok(())
    }

    /// Call it before the run goes on, so that what it does next is found.
    pub(crate) async fn audit_resuming(
        &self,
        caller: &Caller,
        run: RunId,
        option: Option<&str>,
    ) -> Result<(), AgentError> {
        if self.rehearsal.is_none() {
            self.trail().mark_runs(&[(run.to_string(), None)]).await?;
        }
        let option = option.map(|it| crate::cut(it, 200));
        self.audit_run(caller, "run.resume", run, json!({"option_id": option})).await
    }

    /// Removes the runs that have expired, each only as it was when the trail took its entries.
    pub(crate) async fn remove_expired(&self, retention: &Retention) -> Result<u64, AgentError> {
        let expired = self.store.expired(retention).await?;
        if expired.is_empty() {
            return Ok(0);
        }
        self.settle(&expired).await?;
        let settled: std::collections::HashSet<_> =
            expired.iter().map(|run| (run.id, run.updated_at)).collect();
        let is_settled = |run: &RunRecord| settled.contains(&(run.id, run.updated_at));
        let removed = self.store.prune_where(retention, is_settled).await?;
        if removed == expired.len() as u64 {
            self.trail()
                .unmark_runs(&Vec::from_iter(expired.iter().map(|run| run.id.to_string())))
                .await?;
        }
        Ok(removed)
    }
}
