//! Runs the tasks that a walk offers, and journals their results.

use std::collections::{HashMap, VecDeque};
use std::sync::Arc;

use askgraph_graph::{NodeKind, State, StepId, StepPath, Task, Ticket, Walk};
use serde_json::Value;
use tokio::task::JoinSet;

use crate::context::Context;
use crate::error::RuntimeError;
use crate::history::RecordedEffect;
use crate::journal::{Journal, Stopwatch, Timing};
use crate::node::{Action, Work};
use crate::outcome::{Ending, Outcome};
use crate::snapshot::SnapshotPolicy;

/// How many entries a run may be ahead of the disk, which bounds the memory that they take.
const MAX_UNSAVED_ENTRIES: u64 = 4096;
/// After a step this long the writer gets a turn, so that listeners hear of it promptly.
const LONG_STEP_US: u64 = 500;

pub(crate) type NodeTask<'a, S, E, W> = Task<'a, S, Action<S, E, W>>;
pub(crate) type NodeWalk<'a, S, E, W> = Walk<'a, S, E, Action<S, E, W>>;

/// Where a run stands: at its start, or restored from its log.
pub(crate) struct Position<'a, S: State, E, W> {
    pub walk: NodeWalk<'a, S, E, W>,
    /// Tasks that the walk has offered and that have not started.
    pub offered: VecDeque<NodeTask<'a, S, E, W>>,
    /// The effects journaled by steps that a crash cut off.
    pub effects: HashMap<StepPath, Vec<RecordedEffect>>,
    pub snapshots: SnapshotPolicy,
}

impl<'a, S: State, E, W> Position<'a, S, E, W> {
    pub fn new(walk: NodeWalk<'a, S, E, W>) -> Self {
        let snapshots = SnapshotPolicy::default();
        Self { walk, offered: VecDeque::new(), effects: HashMap::new(), snapshots }
    }
}

/// A gate's accepted answer.
pub(crate) struct Answered<S: State> {
    pub ticket: Ticket,
    pub parents: Arc<[StepId]>,
    pub timing: Timing,
    pub answer: Value,
    pub update: S::Update,
}

struct Finished<S: State> {
    ticket: Ticket,
    parent: Option<StepId>,
    timing: Timing,
    result: Result<S::Update, String>,
}

pub(crate) struct Executor<'a, S: State, E, W> {
    position: Position<'a, S, E, W>,
    env: &'a Arc<E>,
    world: Arc<W>,
    journal: Arc<Journal>,
    running: JoinSet<Result<Finished<S>, RuntimeError>>,
    open_gates: Vec<(Ticket, Value)>,
    /// The last parents looked up, so that the tasks of a fan-out share one join entry.
    last_parents: Option<(Arc<[StepId]>, Option<StepId>)>,
}

impl<'a, S, E, W> Executor<'a, S, E, W>
where
    S: State,
    E: Send + Sync + 'static,
    W: Send + Sync + 'static,
{
    pub fn new(
        position: Position<'a, S, E, W>,
        env: &'a Arc<E>,
        world: Arc<W>,
        journal: Arc<Journal>,
    ) -> Self {
        let (running, open_gates) = (JoinSet::new(), Vec::new());
        Self { position, env, world, journal, running, open_gates, last_parents: None }
    }

    pub fn pass_gate(&mut self, gate: Answered<S>) {
        let Answered { ticket, parents, timing, answer, update } = gate;
        let parent = self.parent(parents);
        self.record(Finished { ticket, parent, timing, result: Ok(update) }, Some(&answer));
    }

    /// Runs until no task can start or finish, then saves how the run ended.
    pub async fn run(mut self) -> Result<Outcome<S>, RuntimeError> {
        while let Some(finished) = self.next_finished().await? {
            let was_long = finished.timing.duration_us >= LONG_STEP_US;
            self.record(finished, None);
            let oldest_allowed = self.journal.last_seq().saturating_sub(MAX_UNSAVED_ENTRIES);
            self.journal.durable(oldest_allowed).await?;
            if was_long {
                tokio::task::yield_now().await;
            } else {
                tokio::task::coop::consume_budget().await;
            }
        }

        let gate = self.open_gates.into_iter().min_by(|(a, _), (b, _)| a.path().cmp(b.path()));
        let stop = self.position.walk.stop(gate.as_ref().map(|(ticket, _)| ticket));
        let ending = match (stop.failure, gate) {
            (Some(failure), _) => Ending::failed(failure.path, failure.message),
            (None, Some((ticket, prompt))) => Ending::paused(ticket.path().clone(), prompt),
            (None, None) => Ending::Finished,
        };
        self.journal.durable(self.journal.ended(&ending, &stop.heads)).await?;
        Ok(Outcome { run_id: self.journal.run_id, state: stop.state, ending })
    }

    /// Starts every task that may start, and waits for one of the running tasks.
    async fn next_finished(&mut self) -> Result<Option<Finished<S>>, RuntimeError> {
        while let Some(task) = self.position.walk.next_task() {
            self.position.offered.push_back(task);
        }
        while let Some(task) = self.position.offered.pop_front() {
            match task.action {
                Action::Gate(gate) => match gate.ask(&task.state, self.env) {
                    Ok(prompt) => self.open_gates.push((task.ticket, prompt)),
                    Err(message) => self.position.walk.fail(task.ticket, message),
                },
                Action::Work(work) => {
                    let job = self.job(work.clone(), task);
                    // A step with nothing beside it is spared the cost of a tokio task.
                    if self.running.is_empty() && self.position.offered.is_empty() {
                        return job.await.map(Some);
                    }
                    self.running.spawn(job);
                }
            }
        }
        let joined = self.running.join_next().await.transpose();
        joined.map_err(|_| RuntimeError::Aborted(self.journal.run_id))?.transpose()
    }

    fn job(
        &mut self,
        work: Arc<Work<S, E, W>>,
        Task { ticket, kind, state, item, parents, .. }: NodeTask<'a, S, E, W>,
    ) -> impl Future<Output = Result<Finished<S>, RuntimeError>> + Send + use<S, E, W> {
        let parent = self.parent(parents);
        let (env, journal) = (self.env.clone(), self.journal.clone());
        let path = ticket.path().clone();
        let recorded = self.position.effects.remove(&path).unwrap_or_default();
        let ctx = Context::live(journal.clone(), self.world.clone(), kind, path, recorded);
        let saved_first = (kind == NodeKind::Mutating).then(|| journal.last_seq());
        async move {
            if let Some(seq) = saved_first {
                journal.durable(seq).await?;
            }
            let stopwatch = Stopwatch::start();
            let result = work.run(&state, &env, item, &ctx).await;
            Ok(Finished { ticket, parent, timing: stopwatch.stop(), result })
        }
    }

    fn parent(&mut self, parents: Arc<[StepId]>) -> Option<StepId> {
        match &self.last_parents {
            Some((last, parent)) if Arc::ptr_eq(last, &parents) => *parent,
            _ => {
                let parent = self.journal.parent(&parents);
                self.last_parents = Some((parents, parent));
                parent
            }
        }
    }

    fn record(&mut self, finished: Finished<S>, answer: Option<&Value>) {
        let Finished { ticket, parent, timing, result } = finished;
        let Position { walk, snapshots, .. } = &mut self.position;
        let update = match result {
            Ok(update) => update,
            Err(message) => return walk.fail(ticket, message),
        };
        match self.journal.step(ticket.path(), parent, timing, answer, &update) {
            Ok((seq, size)) => {
                walk.complete(ticket, seq, update);
                snapshots.count_step(size);
            }
            Err(error) => walk.fail(ticket, error.to_string()),
        }
        if self.journal.is_stored()
            && let Some(state) = walk.settled_state().and_then(|state| snapshots.take(state))
        {
            self.journal.snapshot(state);
        }
    }
}
