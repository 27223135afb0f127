//! Runs that one process accepts and another runs.

use askgraph_graph::State;
use async_trait::async_trait;

use crate::entry::{Cause, Entry, Head};
use crate::error::RuntimeError;
use crate::history::History;
use crate::json::Json;
use crate::launch::Launch;
use crate::outcome::RunHandle;
use crate::records::RunRecord;
use crate::restore::check;
use crate::resume::{detached, save};
use crate::run_id::RunId;
use crate::store::Store;

/// A run that is cut off this often without finishing a step may be what kills its workers.
const MOST_FUTILE_TURNS: usize = 5;

/// Sees to it that some worker [takes up](Launch::take_up) each run that it is told of, and another
/// if that one dies. See [`Store::supervise`].
///
/// Such a run is `Running` until it stops, with or without a worker, so its streams just wait.
#[async_trait]
pub trait Supervisor: Send + Sync + 'static {
    /// Returns once the supervisor cannot forget the run. It may be told of a run more than once.
    async fn dispatch(&self, run: &RunRecord) -> Result<(), String>;

    /// The run was cancelled without its worker's help, so nothing need wait for that worker.
    async fn cancel(&self, run: &RunRecord);
}

impl<S: State, E: Send + Sync + 'static, W: Send + Sync + 'static> Launch<S, E, W> {
    /// Like [`start`](Self::start), except that a [supervised](Store::supervise) store leaves the run
    /// to a worker. It then returns once the store and the supervisor both have the run.
    ///
    /// If the store has a run with the given [`id`](Self::id) already, the handle follows that run.
    pub async fn submit(mut self, state: S) -> Result<RunHandle<S>, RuntimeError> {
        let Some(store) = self.store.clone() else { return Ok(self.start(state)) };
        if !store.is_supervised() {
            return match self.filing.id {
                Some(id) if store.running_or_stored(id).await? => {
                    Ok(RunHandle::elsewhere(id, store, 0))
                }
                _ => Ok(self.start(state)),
            };
        }
        let id = self.filing.id.unwrap_or_else(RunId::generate);
        let scope = self.scope.take().unwrap_or_default();
        let record = self.new_record(id, &scope, &store);
        let head = Head::Started { scope, graph: record.graph.clone() };
        let entry = Entry::new(head, record.started_at, Some(Json::encode("the state", &state)?));
        let attachments = std::mem::take(&mut self.filing.attachments);
        let lease = store.create(record.clone(), attachments).supervised();
        let accept = async move {
            let saved = lease.durable(lease.append(&entry)).await;
            // An observer may count the run until the store can be asked about it.
            drop((lease, self));
            let record = match saved {
                Err(RuntimeError::Conflict) => store.run(id).await?,
                saved => saved.map(|()| record)?,
            };
            hand_over(store, &record, 0).await
        };
        detached(id, accept).await
    }

    /// Runs a supervised run in this process, from its last checkpoint. A worker that had it before
    /// cannot write another entry, even if it lives. A run that needs no worker gives `None`.
    ///
    /// `turn` grows each time that the supervisor chooses a worker. One that comes after a later
    /// turn has begun gets [`TakenOver`](RuntimeError::TakenOver).
    pub async fn take_up(
        self,
        run: RunId,
        turn: u64,
    ) -> Result<Option<RunHandle<S>>, RuntimeError> {
        detached(run, self.take_turn(run, turn)).await
    }

    async fn take_turn(
        mut self,
        run: RunId,
        turn: u64,
    ) -> Result<Option<RunHandle<S>>, RuntimeError> {
        self.check_breakpoints()?;
        let store = self.store.take().ok_or(RuntimeError::NoStore)?;
        loop {
            let row = store.run_row(run).await?;
            if !row.supervised {
                return Ok(None);
            }
            let mut history = store.history(&row).await?;
            let (last_seq, now) = (history.last_seq(), store.clock().now());
            if history.ending.is_some() {
                return Ok(None);
            }
            check(&self.workflow, &self.env, &history, &history.graph, [].into_iter())?;
            if was_cut_off(&history, turn)? {
                let (scope, graph) = (row.record.scope.clone(), self.workflow.fingerprint().into());
                let head = Head::Resumed { scope, graph, cause: Cause::Recover };
                history.push(Entry::new(head, now, None))?;
            }
            history.push(Entry::new(Head::TakenUp { turn }, now, None))?;
            let lease = store.claim(&row, &row.record.scope, Some(last_seq)).supervised();
            match save(&lease, &history, last_seq).await {
                Ok(()) => return self.go_on(lease, history, last_seq).map(Some),
                Err(RuntimeError::Conflict) => {}
                Err(error) => return Err(error),
            }
        }
    }
}

/// Tells the supervisor of a run that is saved as its own.
pub(crate) async fn hand_over<S: State>(
    store: Store,
    record: &RunRecord,
    heard: u64,
) -> Result<RunHandle<S>, RuntimeError> {
    store.dispatch(record).await?;
    Ok(RunHandle::elsewhere(record.id, store, heard))
}

/// Whether a worker has had the run since it was last handed over. Fails if `turn` must not follow.
fn was_cut_off(history: &History, turn: u64) -> Result<bool, RuntimeError> {
    let (run, mut was_cut_off, mut times) = (history.run, false, 0);
    let mut has_stepped = false;
    for saved in history.log.iter().rev() {
        match saved.entry.head {
            Head::TakenUp { turn: later } if later > turn => {
                return Err(RuntimeError::TakenOver(run));
            }
            Head::TakenUp { .. } => {
                (was_cut_off, times) = (true, times + usize::from(!has_stepped))
            }
            Head::Step(_) => has_stepped = true,
            Head::Resumed { cause, .. } if cause != Cause::Recover => break,
            _ => {}
        }
    }
    match times >= MOST_FUTILE_TURNS {
        true => Err(RuntimeError::Futile { run, times }),
        false => Ok(was_cut_off),
    }
}
