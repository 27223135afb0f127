//! How a run ends, and the handle that waits for it.

use std::sync::Weak;

use askgraph_graph::{Failure, State, StepPath};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;

use crate::error::RuntimeError;
use crate::records::RunStatus;
use crate::run_id::RunId;
use crate::store::{EventStream, Lease, Store};

/// A run in progress. Dropping the handle does not stop the run.
#[derive(Debug)]
pub struct RunHandle<S> {
    pub(crate) id: RunId,
    pub(crate) runner: Runner<S>,
    /// The store, and the last entry from before this stretch of the run.
    pub(crate) log: Option<(Store, u64)>,
}

#[derive(Debug)]
pub(crate) enum Runner<S> {
    Here {
        task: JoinHandle<Result<Outcome<S>, RuntimeError>>,
        cancellation: CancellationToken,
        lease: Weak<Lease>,
    },
    Elsewhere,
}

impl<S: State> RunHandle<S> {
    /// For a run that another process is to run. Its events begin after `heard`.
    pub(crate) fn elsewhere(id: RunId, store: Store, heard: u64) -> Self {
        Self { id, runner: Runner::Elsewhere, log: Some((store, heard)) }
    }

    /// The run's id.
    pub fn id(&self) -> RunId {
        self.id
    }

    /// The events from this start, resume or fork until the run next stops, whenever it is called.
    ///
    /// Events are read from the log, so a run with no store gives
    /// [`NoStore`](RuntimeError::NoStore). [`Store::in_memory`] is enough.
    pub fn events(&self) -> Result<EventStream, RuntimeError> {
        let (store, after) = self.log.as_ref().ok_or(RuntimeError::NoStore)?;
        Ok(store.events(self.id, *after).until_next_stop())
    }

    /// Drops the running nodes and ends the run as [`Ending::Cancelled`], unless it has stopped.
    /// [`Store::cancel`] does the same by id, from any process.
    pub fn cancel(&self) {
        if let Runner::Here { cancellation, .. } = &self.runner {
            cancellation.cancel();
        } else if let Some((store, _)) = self.log.clone() {
            let run = self.id;
            tokio::spawn(async move { store.cancel(run).await });
        }
    }

    /// Waits until the run has stopped, and that fact is on disk.
    ///
    /// An error means that the run could not be saved. A node's failure is [`Ending::Failed`].
    pub async fn outcome(self) -> Result<Outcome<S>, RuntimeError> {
        match (self.runner, self.log) {
            (Runner::Here { task, .. }, _) => {
                task.await.unwrap_or(Err(RuntimeError::Aborted(self.id)))
            }
            (Runner::Elsewhere, Some((store, heard))) => store.outcome_after(self.id, heard).await,
            (Runner::Elsewhere, None) => Err(RuntimeError::NoStore),
        }
    }

    /// Like [`outcome`](Self::outcome). If `release` ends first, the running nodes are dropped, the
    /// run is left for another process to go on with, and the error is
    /// [`Released`](RuntimeError::Released).
    pub async fn outcome_unless(
        self,
        release: impl Future<Output = ()>,
    ) -> Result<Outcome<S>, RuntimeError> {
        let lease = match &self.runner {
            Runner::Here { lease, .. } => lease.clone(),
            Runner::Elsewhere => Weak::new(),
        };
        let mut outcome = std::pin::pin!(self.outcome());
        tokio::select! {
            outcome = &mut outcome => return outcome,
            () = release => {}
        }
        if let Some(lease) = lease.upgrade() {
            lease.give_up(RuntimeError::Released(lease.run)).await;
            lease.cancellation.cancel();
        }
        outcome.await
    }
}

/// Where a run stopped.
#[derive(Clone, Debug)]
pub struct Outcome<S> {
    /// The run.
    pub run_id: RunId,
    /// The final state, or the state that the first waiting or failing node saw.
    pub state: S,
    /// Why it stopped.
    pub ending: Ending,
}

/// Why a run stopped.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Ending {
    /// Every branch reached the end.
    Finished,
    /// Every branch that is left waits at a gate or a breakpoint. The run holds no memory.
    Paused(Pause),
    /// A node, its router or the reducer failed, or a retry bound was used up.
    Failed {
        /// The node at fault, as in `review/draft`.
        node: String,
        /// The step at fault.
        path: StepPath,
        /// The [class](crate::Fault) of the error.
        class: String,
        /// What went wrong.
        message: String,
    },
    /// It was cancelled.
    Cancelled,
}

/// What a paused run waits for. Both lists are in order of path.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Pause {
    /// The gates that are open.
    pub gates: Vec<OpenGate>,
    /// The steps that breakpoints hold back.
    pub breakpoints: Vec<StepPath>,
}

/// A gate that waits for an answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OpenGate {
    /// This visit to the gate.
    pub path: StepPath,
    /// What the gate asks.
    pub prompt: Value,
}

impl Ending {
    /// The status in which this leaves the run.
    pub fn status(&self) -> RunStatus {
        match self {
            Self::Finished => RunStatus::Finished,
            Self::Paused(_) => RunStatus::Paused,
            Self::Failed { .. } => RunStatus::Failed,
            Self::Cancelled => RunStatus::Cancelled,
        }
    }

    /// The gates that are open. Only a paused run has any.
    pub fn gates(&self) -> &[OpenGate] {
        match self {
            Self::Paused(pause) => &pause.gates,
            _ => &[],
        }
    }

    pub(crate) fn breakpoints(&self) -> &[StepPath] {
        match self {
            Self::Paused(pause) => &pause.breakpoints,
            _ => &[],
        }
    }
}

impl From<Failure> for Ending {
    fn from(Failure { path, fault }: Failure) -> Self {
        let (class, message) = (fault.class.into_owned(), fault.message);
        Self::Failed { node: path.qualified_node(), path, class, message }
    }
}

impl Pause {
    pub(crate) fn is_empty(&self) -> bool {
        self.gates.is_empty() && self.breakpoints.is_empty()
    }
}
