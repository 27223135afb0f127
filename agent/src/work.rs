//! An agent that hands its runs to workers, and what a worker does with one.

use std::collections::HashSet;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::Duration;

use askgraph_policies::Caller;
use askgraph_runtime::{Fault, RunId, RunRecord, RunStatus, RuntimeError, Supervisor};

use crate::chats::turns::open_question;
use crate::projects::{DEMO_FOLDER, LOCATION};
use crate::{Agent, AgentError, ErrorKind, ProjectChoice, StoredRun};

/// A run that has not stopped by then may be one that no worker was told of.
const OVERDUE: Duration = Duration::from_secs(30);

impl Agent {
    /// What tells this home from any other, in every process that shares it.
    pub async fn shared_id(&self) -> Result<String, AgentError> {
        match self.storage.is_shared() {
            true => Ok(self.store.id().await?),
            false => Err(AgentError::NotShared("Temporal")),
        }
    }

    /// From now on, every run but an evaluation's is saved and left to a worker.
    pub fn hand_runs_to(&self, supervisor: impl Supervisor) {
        self.store.supervise(supervisor);
    }

    /// Makes this a worker's agent. It takes projects from the store, and leaves limits to servers.
    pub fn be_a_worker(&self) {
        self.projects.is_for_a_worker.store(true, Ordering::Relaxed);
    }

    pub(crate) fn is_a_worker(&self) -> bool {
        self.projects.is_for_a_worker.load(Ordering::Relaxed)
    }

    /// Runs `run` from its last checkpoint until it stops, or until `release` gives a future that
    /// ends. After an error it is to be tried again. A run that no worker could run ends as failed.
    ///
    /// The store's order is the chat's. The supervisor may have heard of two runs in the other
    /// order, or never of the first, so those that wait before this one are run first.
    pub async fn drive<F: Future<Output = ()>>(
        &self,
        run: RunId,
        turn: u64,
        release: impl Fn() -> F,
    ) -> Result<(), AgentError> {
        let mut waiting = match self.store.run(run).await {
            Ok(record) if record.status == RunStatus::Running => vec![record],
            Ok(_) | Err(RuntimeError::RunNotFound(_)) => return Ok(()),
            Err(error) => return Err(error.into()),
        };
        let mut not_ours = HashSet::new();
        while let Some(next) = waiting.pop() {
            match self.ahead_of(&next).await? {
                Some(ahead)
                    if ahead.status == RunStatus::Running && !not_ours.contains(&ahead.id) =>
                {
                    waiting.extend([next, ahead]);
                }
                Some(ahead) if next.forked_from.is_none() && !self.withdraw(&ahead).await? => {
                    waiting.push(next);
                }
                _ if self.drive_one(next.id, turn, release()).await? => {}
                _ => drop(not_ours.insert(next.id)),
            }
        }
        Ok(())
    }

    /// Tells the supervisor again of the runs that a crash may have kept from it.
    pub async fn sweep(&self) -> Result<(), AgentError> {
        Ok(self.store.dispatch_again(OVERDUE).await.map(drop)?)
    }

    /// The last run before this one that has not left the line.
    async fn ahead_of(&self, run: &RunRecord) -> Result<Option<RunRecord>, AgentError> {
        let Some((principal, session)) = run.principal.clone().zip(run.thread.as_ref()) else {
            return Ok(None);
        };
        let (line, mut place) = (self.line(principal, session), run.id);
        loop {
            match line.runs(Some(place), 1).await?.pop() {
                Some(gone)
                    if matches!(gone.status, RunStatus::Cancelled | RunStatus::Interrupted) =>
                {
                    place = gone.id;
                }
                ahead => return Ok(ahead),
            }
        }
    }

    /// Cancels a run that has asked back. Gives false if that was answered just now.
    async fn withdraw(&self, run: &RunRecord) -> Result<bool, AgentError> {
        match open_question(&self.store, run).await {
            Ok(Some(_)) => Ok(self.store.cancel_paused(run).await?),
            // One damaged run must not hold up its chat.
            Ok(None) | Err(RuntimeError::Unreadable { .. }) => Ok(true),
            Err(error) => Err(error.into()),
        }
    }

    /// Whether this worker ran it.
    async fn drive_one(
        &self,
        run: RunId,
        turn: u64,
        release: impl Future<Output = ()>,
    ) -> Result<bool, AgentError> {
        let driven = async {
            let stored = self.run(&Caller::Owner, run).await?;
            stored.catch_up().await?;
            let session = stored.record.thread.as_ref().ok_or(AgentError::ForeignRun(run))?;
            let project = stored.unchanged_project().await?;
            let launch = stored.in_its_trace(stored.launch(&project, session)).await?;
            let Some(handle) = launch.take_up(run, turn).await? else { return Ok(false) };
            handle.outcome_unless(release).await?;
            Ok::<_, AgentError>(true)
        };
        match driven.await {
            Err(AgentError::Runtime(RuntimeError::RunNotFound(_))) => Ok(false),
            Err(error) if !is_passing(&error) => {
                tracing::warn!(run_id = %run, %error, "A run cannot be run.");
                self.store.fail(run, Fault::new(Fault::PERMANENT, error)).await?;
                Ok(false)
            }
            driven => driven,
        }
    }
}

impl StoredRun<'_> {
    /// Brings this machine as far as the server was that accepted the run.
    async fn catch_up(&self) -> Result<(), AgentError> {
        let (agent, location) = (self.agent, self.attached(LOCATION).await?);
        let demo = agent.home.join(DEMO_FOLDER);
        if let Some(day) = askgraph_demo::day_of(&demo, Path::new(&location)) {
            askgraph_demo::ensure(&demo, day).await?;
        }
        let live = agent.live(&ProjectChoice::File(location.into())).await?;
        if Some(&agent.projects.current(&live).await?.version)
            != self.project_version().await?.as_ref()
        {
            let _turn = live.turn.lock().await;
            agent.projects.look(&live).await?;
        }
        Ok(())
    }
}

fn is_passing(error: &AgentError) -> bool {
    use RuntimeError::{Aborted, Database, Released, StoreClosed, StoreFull, TakenOver};
    error.kind() == ErrorKind::Unavailable
        || matches!(
            error,
            AgentError::Runtime(
                Aborted(_) | Database(_) | Released(_) | StoreClosed | StoreFull | TakenOver(_)
            )
        )
}
