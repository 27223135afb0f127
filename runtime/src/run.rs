//! One stretch of a run, from its start or resumption until it stops.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use askgraph_graph::{State, Walk, panic_message};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use tokio::sync::Semaphore;

use crate::breakpoints::Breakpoints;
use crate::effects::Outside;
use crate::entry::Entry;
use crate::error::RuntimeError;
use crate::executor::{Executor, Halted};
use crate::history::History;
use crate::journal::Journal;
use crate::outcome::{Ending, Outcome};
use crate::run_id::RunId;
use crate::snapshot::SnapshotPolicy;
use crate::timeline::{Observer, Timeline, timelines};
use crate::workflow::Workflow;

/// What the tasks of a run share, at every depth of subgraphs.
pub(crate) struct Run<E, W> {
    pub journal: Arc<Journal>,
    pub env: Arc<E>,
    pub outside: Outside<W>,
    /// The log as it was when this stretch began. A new run has none.
    pub past: Option<History>,
    pub breakpoints: Breakpoints,
    pub permits: Option<Semaphore>,
    pub announces_tasks: bool,
}

pub(crate) type VerdictFn<S> = fn(&S, &Ending) -> Option<String>;
pub(crate) type Turn = Box<dyn FnOnce(RunId) -> BoxFuture<'static, ()> + Send + Sync>;

impl<E: Send + Sync + 'static, W: Send + Sync + 'static> Run<E, W> {
    /// Runs until no task can start or finish, then saves how the run stopped. If that cannot be
    /// done, the run is left to be recovered.
    pub async fn finish<S: State>(
        self: Arc<Self>,
        workflow: Workflow<S, E, W>,
        state: S,
        verdict: Option<VerdictFn<S>>,
        observer: Option<Box<dyn Observer>>,
        turn: Option<Turn>,
    ) -> Result<Outcome<S>, RuntimeError> {
        let run = self.journal.run_id;
        let observed = observer.zip(self.journal.lease.as_ref());
        observed.iter().for_each(|(observer, _)| observer.began(run));
        // Nodes have their panics caught. This is for those of a state's `Drop` and the like.
        let result =
            AssertUnwindSafe(self.execute(&workflow, state, verdict, turn)).catch_unwind().await;
        let result = result.unwrap_or_else(|panic| {
            Err(RuntimeError::Panicked { run, message: panic_message(panic) })
        });
        if let (Err(error), Some(lease)) = (&result, &self.journal.lease) {
            lease.give_up(error.clone()).await;
        }
        if let Some((observer, lease)) = observed {
            let outcome = result.as_ref().ok();
            let verdict = outcome.zip(verdict).and_then(|(it, word)| word(&it.state, &it.ending));
            if let Some(timeline) = timelines(&lease.take_copies(), verdict).pop() {
                let ending = outcome.map(|it| it.ending.clone());
                observer.stopped(Timeline { ending, ..timeline });
            }
        }
        result
    }

    async fn execute<S: State>(
        self: &Arc<Self>,
        workflow: &Workflow<S, E, W>,
        state: S,
        verdict: Option<VerdictFn<S>>,
        turn: Option<Turn>,
    ) -> Result<Outcome<S>, RuntimeError> {
        let journal = &self.journal;
        let walk = Walk::new(&workflow.graph, &*self.env, state);
        let mut executor = Executor::new(self, walk, Some(SnapshotPolicy::default()));
        let steps = async {
            if let Some(turn) = turn {
                turn(journal.run_id).await;
            }
            executor.advance().await
        };
        let was_cancelled = tokio::select! {
            biased;
            advanced = journal.flushing(steps) => match advanced {
                Err(RuntimeError::Cancelled(_)) => true,
                other => other.map(|()| false)?,
            },
            () = journal.cancellation.cancelled() => true,
        };
        let Halted { stop, pause } = executor.halt();
        let ending = match stop.failure {
            _ if was_cancelled => Ending::Cancelled,
            Some(failure) => failure.into(),
            None if pause.is_empty() => Ending::Finished,
            None => Ending::Paused(pause),
        };
        if let Some(lease) = &journal.lease {
            let entry = Entry::stopped(&ending, Some(stop.heads.to_vec()), journal.clock().now())?;
            let verdict = verdict.and_then(|verdict| verdict(&stop.state, &ending));
            lease.stop(&entry, ending.status(), verdict).await?;
        }
        Ok(Outcome { run_id: journal.run_id, state: stop.state, ending })
    }
}
