//! Goes on with a stored run: after an answer, a breakpoint, a failure or a crash.

use std::sync::Arc;

use askgraph_graph::{State, StepPath};
use serde::Serialize;

use crate::backend::RunRow;
use crate::entry::{Cause, Entry, Head, Saved};
use crate::error::RuntimeError;
use crate::history::History;
use crate::journal::Journal;
use crate::json::Json;
use crate::launch::Launch;
use crate::outcome::{Ending, RunHandle, Runner};
use crate::records::RunStatus;
use crate::restore::check;
use crate::run_id::RunId;
use crate::store::{Lease, Store};
use crate::supervision::hand_over;

/// An answer with its gate. With none named, it is for the only one that is open.
type Answer = (Option<StepPath>, Json);

impl<S: State, E: Send + Sync + 'static, W: Send + Sync + 'static> Launch<S, E, W> {
    /// Answers the gate at which `run` is paused, and lets the run go on.
    ///
    /// It returns once the answer is on disk and the run is this process's. After an error the
    /// stored run is as it was: see [`AnswerRejected`](RuntimeError::AnswerRejected),
    /// [`AlreadyAnswered`](RuntimeError::AlreadyAnswered), [`NoSuchGate`](RuntimeError::NoSuchGate)
    /// and [`GraphChanged`](RuntimeError::GraphChanged).
    ///
    /// ```
    /// # use askgraph_runtime::{END, START, State, Store, Workflow};
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Total(u32);
    /// # impl State for Total { type Update = u32; fn apply(&mut self, it: u32) { self.0 += it } }
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let workflow = Workflow::<Total>::builder()
    ///     .gate("tip", |total, _| format!("Add to {}?", total.0), |_, _, tip: u32| Ok(tip))
    ///     .chain([START, "tip", END])
    ///     .build()?;
    /// let store = Store::in_memory();
    /// let paused = workflow.run((), ()).store(&store).start(Total(40)).outcome().await?;
    /// assert_eq!(paused.ending.gates()[0].prompt, "Add to 40?");
    /// let run = workflow.run((), ()).store(&store).resume(paused.run_id, 2).await?;
    /// assert_eq!(run.outcome().await?.state.0, 42);
    /// # Ok(()) }
    /// ```
    pub async fn resume(
        mut self,
        run: RunId,
        answer: impl Serialize,
    ) -> Result<RunHandle<S>, RuntimeError> {
        let answer = (self.answering.take(), Json::encode("the answer", &answer)?);
        self.continue_run(run, Cause::Answer, vec![answer]).await
    }

    /// Like [`resume`](Self::resume), for several open gates. All the answers are accepted, or none.
    pub async fn resume_many(
        self,
        run: RunId,
        answers: impl IntoIterator<Item = (StepPath, impl Serialize)>,
    ) -> Result<RunHandle<S>, RuntimeError> {
        let encode = |(gate, answer)| Ok((Some(gate), Json::encode("the answer", &answer)?));
        let answers = answers.into_iter().map(encode).collect::<Result<Vec<_>, RuntimeError>>()?;
        if answers.is_empty() {
            return Err(RuntimeError::NeedsAnswer(run));
        }
        self.continue_run(run, Cause::Answer, answers).await
    }

    /// Lets the steps go on that breakpoints hold back.
    pub async fn proceed(self, run: RunId) -> Result<RunHandle<S>, RuntimeError> {
        self.continue_run(run, Cause::Proceed, Vec::new()).await
    }

    /// Goes on with a [failed](RunStatus::Failed) run. Finished steps are kept, and those that
    /// failed get a new set of attempts.
    pub async fn retry(self, run: RunId) -> Result<RunHandle<S>, RuntimeError> {
        self.continue_run(run, Cause::Retry, Vec::new()).await
    }

    /// Goes on with an [interrupted](RunStatus::Interrupted) run from its last checkpoint.
    /// [`Store::interrupted`] lists them.
    ///
    /// A run whose process lives is refused with [`OwnerAlive`](RuntimeError::OwnerAlive).
    pub async fn recover(self, run: RunId) -> Result<RunHandle<S>, RuntimeError> {
        self.continue_run(run, Cause::Recover, Vec::new()).await
    }

    async fn continue_run(
        self,
        run: RunId,
        cause: Cause,
        answers: Vec<Answer>,
    ) -> Result<RunHandle<S>, RuntimeError> {
        detached(run, self.take_over(run, cause, answers)).await
    }

    async fn take_over(
        mut self,
        run: RunId,
        cause: Cause,
        answers: Vec<Answer>,
    ) -> Result<RunHandle<S>, RuntimeError> {
        self.check_breakpoints()?;
        let store = self.store.take().ok_or(RuntimeError::NoStore)?;
        let are_named = !answers.is_empty() && answers.iter().all(|(gate, _)| gate.is_some());
        loop {
            // The status comes first: only the log of a run that nobody is running stands still.
            let row = store.run_row(run).await?;
            if are_named && row.record.status == RunStatus::Running && row.last_stop > 0 {
                wait_for_turn(&store, &row, &answers).await?;
                continue;
            }
            admit(&row, cause)?;
            let mut history = store.history(&row).await?;
            let scope = self.scope.clone().unwrap_or_else(|| row.record.scope.clone());
            let (last_seq, graph) = (history.last_seq(), history.graph.clone());
            if row.record.status.has_stopped() && last_seq != row.last_stop {
                match store.run_row(run).await?.epoch > row.epoch {
                    true if are_named => continue,
                    true => return Err(lost_race(run, cause)),
                    false => return Err(history.saved(last_seq).unreadable("it follows the end")),
                }
            }
            let awaited = match cause {
                Cause::Proceed => held_steps(&history)?,
                _ => gates_for(&history, &answers)?,
            };
            let now = store.clock().now();
            for (path, (_, answer)) in awaited.iter().cloned().zip(&answers) {
                history.push(Entry::new(Head::Answered { path }, now, Some(answer.clone())))?;
            }
            let head = Head::Resumed {
                scope: scope.clone(),
                graph: self.workflow.fingerprint().to_owned(),
                cause,
            };
            history.push(Entry::new(head, now, None))?;
            check(&self.workflow, &self.env, &history, &graph, awaited.iter())?;
            self.breakpoints.passed = awaited.into_iter().collect();

            let lease = store.claim(&row, &scope, Some(last_seq));
            let is_supervised = store.is_supervised();
            let lease = if is_supervised { lease.supervised() } else { lease };
            match save(&lease, &history, last_seq).await {
                Ok(()) if is_supervised => {
                    drop(lease);
                    return hand_over(store, &row.record, last_seq).await;
                }
                Ok(()) => return self.go_on(lease, history, last_seq),
                Err(RuntimeError::Conflict) if are_named => {}
                Err(RuntimeError::Conflict) => return Err(lost_race(run, cause)),
                Err(error) => return Err(error),
            }
        }
    }

    /// Runs on from the end of `history`, all of which is on disk. Events begin after `heard`.
    pub(crate) fn go_on(
        self,
        lease: Arc<Lease>,
        history: History,
        heard: u64,
    ) -> Result<RunHandle<S>, RuntimeError> {
        let (id, store) = (lease.run, lease.store.clone());
        let state = history.saved(1).output()?;
        store.note_running(&lease);
        let is_opening = |saved: &&Saved| {
            matches!(saved.entry.head, Head::Started { .. } | Head::Resumed { .. })
        };
        self.keep_copies(&lease, history.log.iter().rfind(is_opening));
        let held = Arc::downgrade(&lease);
        let journal = Arc::new(Journal::new(id, &history.scope, Some(lease)));
        let cancellation = journal.cancellation.clone();
        let task = tokio::spawn(self.finish(journal, state, Some(history)));
        let runner = Runner::Here { task, cancellation, lease: held };
        Ok(RunHandle { id, runner, log: Some((store, heard)) })
    }
}

/// Spawns `work`, so that a caller who goes away cannot leave a run claimed but idle.
pub(crate) async fn detached<T: Send + 'static>(
    run: RunId,
    work: impl Future<Output = Result<T, RuntimeError>> + Send + 'static,
) -> Result<T, RuntimeError> {
    tokio::spawn(work).await.unwrap_or(Err(RuntimeError::Aborted(run)))
}

/// Appends the entries of `history` after `saved`, and waits until they are on disk.
pub(crate) async fn save(
    lease: &Arc<Lease>,
    history: &History,
    saved: u64,
) -> Result<(), RuntimeError> {
    for new in &history.log[saved as usize..] {
        lease.append(&new.entry);
    }
    lease.durable(history.last_seq()).await
}

fn admit(row: &RunRow, cause: Cause) -> Result<(), RuntimeError> {
    use RunStatus::*;
    let run = row.record.id;
    match (cause, row.record.status) {
        (Cause::Answer | Cause::Proceed, Paused)
        | (Cause::Retry, Failed)
        | (Cause::Recover, Interrupted) => Ok(()),
        (Cause::Retry, status) => Err(RuntimeError::NotFailed { run, status }),
        (_, status @ (Finished | Failed | Cancelled)) => {
            Err(RuntimeError::RunEnded { run, status })
        }
        (Cause::Answer, Running) if row.last_stop > 0 => Err(RuntimeError::AlreadyAnswered(run)),
        (Cause::Recover, Running) => Err(RuntimeError::OwnerAlive(run)),
        (_, Paused) => Err(RuntimeError::NeedsAnswer(run)),
        (_, Running | Interrupted) => Err(RuntimeError::NotPaused(run)),
    }
}

fn lost_race(run: RunId, cause: Cause) -> RuntimeError {
    match cause {
        Cause::Answer => RuntimeError::AlreadyAnswered(run),
        _ => RuntimeError::OwnerAlive(run),
    }
}

/// While the run follows up the answer to one gate, an answer to another waits for the next pause.
async fn wait_for_turn(
    store: &Store,
    row: &RunRow,
    answers: &[Answer],
) -> Result<(), RuntimeError> {
    let mut history = store.history(row).await?;
    history.ending = history.saved(row.last_stop).ending()?;
    gates_for(&history, answers)?;
    let mut events = store.events(history.run, row.last_stop).until_next_stop();
    while events.next().await?.is_some() {}
    Ok(())
}

fn gates_for(history: &History, answers: &[Answer]) -> Result<Vec<StepPath>, RuntimeError> {
    let (run, open) = (history.run, history.ending.as_ref().map_or(&[][..], Ending::gates));
    let mut gates = Vec::new();
    for (named, _) in answers {
        let path = match (named, open) {
            (Some(path), _) | (None, [crate::OpenGate { path, .. }]) => path,
            (None, []) => return Err(RuntimeError::NotPaused(run)),
            (None, _) => return Err(RuntimeError::SeveralGates { run, open: open.len() }),
        };
        if gates.contains(path) || history.answer(path)?.is_some() {
            return Err(RuntimeError::AlreadyAnswered(run));
        }
        if !open.iter().any(|gate| gate.path == *path) {
            return Err(RuntimeError::NoSuchGate { run, path: path.clone() });
        }
        gates.push(path.clone());
    }
    Ok(gates)
}

fn held_steps(history: &History) -> Result<Vec<StepPath>, RuntimeError> {
    match history.ending.as_ref().map_or(&[][..], Ending::breakpoints) {
        [] => Err(RuntimeError::NeedsAnswer(history.run)),
        steps => Ok(steps.to_vec()),
    }
}
