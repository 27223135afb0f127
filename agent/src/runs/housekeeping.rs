//! Recovers the runs that a crash cut off, and removes or compacts old ones.

use std::str::FromStr;
use std::time::Duration;

use askgraph_policies::Caller;
use askgraph_runtime::{Retention, RunId, RuntimeError};
use askgraph_state::GraphState;
use jiff::{Span, SpanRelativeTo};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::owner_only;
use crate::{Agent, AgentError};

const MOST_RECOVERIES_IN_VAIN: usize = 3;

const PRUNE_EVERY: Duration = Duration::from_secs(3600);

/// A length of time such as `30d` or `12h`.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "String")]
pub struct Age(Duration);

/// Which runs to clear away. A run must meet every rule that is given.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Pruning {
    #[schemars(with = "Option<String>")]
    pub older_than: Option<Age>,
    pub keep_per_session: Option<u32>,
    /// Waiting and interrupted runs may go too.
    pub unfinished: bool,
    /// Keep each run's reply, and drop only its steps.
    pub compact: bool,
    /// Count, and change nothing.
    pub dry_run: bool,
}

#[derive(Debug, Default, Serialize, JsonSchema)]
pub struct Pruned {
    pub removed: u64,
    pub compacted: u64,
}

/// How long things are kept. With `None` they are kept for good.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Keeping {
    pub runs: Option<Age>,
    pub steps: Option<Age>,
    pub audit: Option<Age>,
}

impl Age {
    pub fn duration(self) -> Duration {
        self.0
    }
}

impl FromStr for Age {
    type Err = AgentError;

    fn from_str(text: &str) -> Result<Self, AgentError> {
        // Whoever writes `3m` for months would lose all but the last three minutes.
        let span = text.parse::<Span>().ok().filter(|_| !text.ends_with(['m', 'M']));
        let signed =
            span.and_then(|span| span.to_duration(SpanRelativeTo::days_are_24_hours()).ok());
        signed
            .and_then(|it| it.try_into().ok())
            .map(Self)
            .ok_or_else(|| AgentError::Age(text.to_owned()))
    }
}

impl TryFrom<String> for Age {
    type Error = AgentError;

    fn try_from(text: String) -> Result<Self, AgentError> {
        text.parse()
    }
}

impl Agent {
    /// Sets going every run whose process died, and says for each whether that worked.
    pub async fn recover(&self) -> Result<Vec<(RunId, Result<(), AgentError>)>, AgentError> {
        let mut outcomes = Vec::new();
        for record in self.store.interrupted().await? {
            let recovery = async {
                // A run that kills its process must not keep the server from ever starting.
                let stretches = self.store.timelines(record.id).await?;
                let in_vain = stretches.iter().rev().take_while(|it| {
                    it.cause == "recover" && it.steps.iter().all(|step| step.update.is_none())
                });
                if in_vain.count() >= MOST_RECOVERIES_IN_VAIN {
                    return Err(AgentError::KeepsBeingCutOff(record.id));
                }
                self.run(&Caller::Owner, record.id).await?.resume(None, false).await
            };
            outcomes.push((record.id, recovery.await.map(drop)));
        }
        Ok(outcomes)
    }

    /// Clears away what is older than `keeping` allows.
    pub async fn keep_only(&self, keeping: &Keeping) -> Result<(), AgentError> {
        for (older_than, compact) in [(keeping.runs, false), (keeping.steps, true)] {
            if older_than.is_some() {
                let pruning = Pruning { older_than, compact, ..Pruning::default() };
                self.prune(&Caller::Owner, &pruning).await?;
            }
        }
        if let Some(age) = keeping.audit {
            self.prune_audit(&Caller::Owner, age).await?;
        }
        // In PostgreSQL this only drops what has expired, and makes nothing wait.
        if self.storage.is_shared() { self.shrink().await } else { Ok(()) }
    }

    /// The space is used again by later runs. [`shrink`](Self::shrink) gives it back.
    pub async fn prune(&self, caller: &Caller, pruning: &Pruning) -> Result<Pruned, AgentError> {
        owner_only(caller, "prune runs")?;
        let retention = Retention {
            older_than: pruning.older_than.map(|age| age.0),
            keep_per_thread: pruning.keep_per_session,
            include_unfinished: pruning.unfinished && !pruning.compact,
        };
        if retention.older_than.is_none() && retention.keep_per_thread.is_none() {
            return Err(AgentError::NoRetentionRule);
        }
        if !pruning.compact {
            let removed = match pruning.dry_run {
                true => self.store.expired(&retention).await?.len() as u64,
                false => self.remove_expired(&retention).await?,
            };
            if removed > 0 && !pruning.dry_run {
                self.audit(caller, "run.prune", "", serde_json::json!({"removed": removed})).await;
            }
            if let Some(age) = retention.older_than.filter(|_| !pruning.dry_run) {
                self.prune_uploads(age).await?;
            }
            return Ok(Pruned { removed, compacted: 0 });
        }
        let mut compacted = 0;
        let expired = self.store.expired_where(&retention, |run| !run.compacted).await?;
        self.settle(&expired).await?;
        for run in &expired {
            compacted += u64::from(pruning.dry_run || self.compact(run.id).await?);
        }
        if compacted > 0 && !pruning.dry_run {
            self.audit(caller, "run.prune", "", serde_json::json!({"compacted": compacted})).await;
        }
        Ok(Pruned { removed: 0, compacted })
    }

    /// Shrinks the store's file to what it holds. Runs in progress wait for that.
    pub async fn shrink(&self) -> Result<(), AgentError> {
        Ok(self.store.vacuum().await?)
    }

    /// Removes one run that is not running.
    pub async fn delete(&self, caller: &Caller, run: RunId) -> Result<(), AgentError> {
        self.visible_run(caller, run).await?;
        owner_only(caller, "delete a run")?;
        self.remove_runs(vec![run]).await?;
        self.audit_run(caller, "run.delete", run, serde_json::json!({})).await
    }

    pub(crate) async fn remove_runs(&self, runs: Vec<RunId>) -> Result<(), AgentError> {
        self.settle_ids(runs.clone()).await?;
        for &run in &runs {
            match self.store.delete(run).await {
                Err(RuntimeError::RunNotFound(_)) => {}
                removed => removed?,
            }
        }
        Ok(self.trail().unmark_runs(&Vec::from_iter(runs.iter().map(RunId::to_string))).await?)
    }

    /// A run that is damaged, or has moved on, is left as it is and does not stop the others.
    async fn compact(&self, run: RunId) -> Result<bool, AgentError> {
        use RuntimeError::{Conflict, NotEnded, RunNotFound, Unreadable};
        match self.store.compact::<GraphState>(run).await {
            Err(Unreadable { .. } | NotEnded { .. } | RunNotFound(_) | Conflict) => Ok(false),
            result => Ok(result.map(|()| true)?),
        }
    }

    /// Prunes for as long as the process runs. With no `keeping`, a schedule sees to the store, and
    /// only this machine's files are left to tidy.
    pub async fn keep_pruning(&self, keeping: Option<Keeping>, complain: fn(&str)) {
        loop {
            let pruned = async {
                if let Some(keeping) = &keeping {
                    self.keep_only(keeping).await?;
                }
                self.tidy_uploads().await
            };
            if let Err(error) = pruned.await {
                complain(&format!("Old runs and records could not be pruned: {error}"));
            }
            tokio::time::sleep(PRUNE_EVERY).await;
        }
    }
}
