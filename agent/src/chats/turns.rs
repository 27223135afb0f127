//! The order of a chat's questions.
//!
//! A question becomes a saved run at once, and takes its first step when the run before it has
//! stopped. The queue is thus the store's own list of runs: it outlives a connection and a process,
//! and holds between processes. Only two questions that reach two processes within one commit of
//! each other run side by side.

use askgraph_nodes::{Env, World};
use askgraph_runtime::{Launch, RunFilter, RunId, RunRecord, RunStatus, RuntimeError, Store};
use askgraph_semantic::resolver::Clarification;
use askgraph_state::GraphState;

use crate::locks::{Held, Locks};
use crate::{Agent, AgentError};

type QuestionLaunch = Launch<GraphState, Env, World>;

/// One user's chat, as a line of runs.
#[derive(Clone)]
pub(crate) struct Line {
    store: Store,
    locks: Locks,
    principal: String,
    session: String,
}

/// The place at the end of a line. Nobody else in this process can join while it is held.
pub(crate) struct Place {
    line: Line,
    held: Held,
    pub last: Option<RunRecord>,
}

impl Agent {
    pub(crate) fn line(&self, principal: String, session: &str) -> Line {
        let (store, locks) = (self.store.clone(), self.chat_locks.clone());
        Line { store, locks, principal, session: session.to_owned() }
    }
}

impl Line {
    pub async fn lock(&self) -> Held {
        self.locks.lock(&self.principal, &self.session).await
    }

    /// Newest first.
    pub async fn runs(
        &self,
        before: Option<RunId>,
        limit: u32,
    ) -> Result<Vec<RunRecord>, RuntimeError> {
        let (thread, principal) = (Some(self.session.clone()), Some(self.principal.clone()));
        self.store.runs(&RunFilter { thread, principal, status: None, before, limit }).await
    }

    pub async fn end(self) -> Result<Place, AgentError> {
        let held = self.lock().await;
        let last = self.runs(None, 1).await?.pop();
        Ok(Place { line: self, held, last })
    }

    /// For a run that is in the line already, and was cut off.
    pub async fn again(
        self,
        run: RunId,
        launch: QuestionLaunch,
    ) -> Result<QuestionLaunch, AgentError> {
        let before = self.runs(Some(run), 1).await?.pop();
        Ok(self.behind(before.as_ref(), launch))
    }

    fn behind(self, run: Option<&RunRecord>, launch: QuestionLaunch) -> QuestionLaunch {
        match run.filter(|run| !matches!(run.status, RunStatus::Finished | RunStatus::Failed)) {
            // If the store cannot be read, the run's own steps say so.
            Some(&RunRecord { id, .. }) => {
                launch.wait_for(move |_| async move { drop(self.clear(id).await) })
            }
            None => launch,
        }
    }

    /// Waits until `run` and those before it have stopped, and withdraws a question back to the user.
    async fn clear(&self, mut run: RunId) -> Result<(), RuntimeError> {
        loop {
            until_stopped(&self.store, run).await;
            // A run is resumed under this lock, so one that has just been answered is not cancelled.
            let _held = self.lock().await;
            let record = self.store.run(run).await?;
            match record.status {
                RunStatus::Running => {}
                RunStatus::Paused if open_question(&self.store, &record).await?.is_some() => {
                    return self.store.cancel(run).await;
                }
                RunStatus::Paused | RunStatus::Finished | RunStatus::Failed => return Ok(()),
                // It may have left the line before its turn.
                RunStatus::Cancelled | RunStatus::Interrupted => {
                    match self.runs(Some(run), 1).await?.pop() {
                        Some(before) => run = before.id,
                        None => return Ok(()),
                    }
                }
            }
        }
    }
}

impl Place {
    pub fn order(&self, launch: QuestionLaunch) -> QuestionLaunch {
        self.line.clone().behind(self.last.as_ref(), launch)
    }

    /// The next question may come once it can find `run` in the store.
    pub fn give_to(self, run: RunId) {
        tokio::spawn(async move {
            until_saved(&self.line.store, run).await;
            drop(self.held);
        });
    }
}

/// What a run waits to hear from whoever asked. A wait for approval is for someone else to end.
pub(crate) async fn open_question(
    store: &Store,
    run: &RunRecord,
) -> Result<Option<Clarification>, RuntimeError> {
    if run.status != RunStatus::Paused {
        return Ok(None);
    }
    let state: GraphState = store.state(run.id).await?;
    Ok(state.clarification.filter(|_| state.held.is_empty()))
}

/// Whoever reads the run next learns of any error.
pub(crate) async fn until_saved(store: &Store, run: RunId) {
    drop(store.events(run, 0).next().await);
}

pub(crate) async fn until_stopped(store: &Store, run: RunId) {
    drop(store.events(run, u64::MAX).next().await);
}
