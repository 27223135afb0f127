//! Starts, resumes and recovers runs.

use std::collections::BTreeMap;
use std::sync::Arc;

use askgraph_graph::{State, StepPath, Walk};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::mpsc::UnboundedSender;
use tokio::sync::oneshot;

use crate::attachment::Attachment;
use crate::error::RuntimeError;
use crate::event::Event;
use crate::executor::{Executor, Position};
use crate::journal::Journal;
use crate::json;
use crate::outcome::{Ending, Outcome, RunHandle};
use crate::records::RunStatus;
use crate::restore::{answer_gate, restore};
use crate::run_id::RunId;
use crate::store::{Claim, FIRST_EPOCH, NewRun, Store};
use crate::workflow::Workflow;

impl<S: State, E, W> Workflow<S, E, W> {
    /// Prepares a run with its environment and its world, each given as a value or an `Arc`.
    pub fn run(&self, env: impl Into<Arc<E>>, world: impl Into<Arc<W>>) -> Launch<S, E, W> {
        Launch {
            workflow: self.clone(),
            env: env.into(),
            world: world.into(),
            store: None,
            events: None,
            scope: None,
            answering: None,
            thread: None,
            principal: None,
            title: String::new(),
            attachments: BTreeMap::new(),
        }
    }
}

/// The options of a run that is about to [`start`](Self::start), [`resume`](Self::resume) or
/// [`recover`](Self::recover). The thread, principal, title and attachments are fixed at the start.
#[must_use]
pub struct Launch<S: State, E = (), W = ()> {
    workflow: Workflow<S, E, W>,
    env: Arc<E>,
    world: Arc<W>,
    store: Option<Store>,
    events: Option<UnboundedSender<Event>>,
    scope: Option<String>,
    answering: Option<StepPath>,
    thread: Option<String>,
    principal: Option<String>,
    title: String,
    attachments: BTreeMap<String, Attachment>,
}

impl<S: State, E: Send + Sync + 'static, W: Send + Sync + 'static> Launch<S, E, W> {
    /// Saves every step in `store`. Without one nothing is saved, and the run cannot be continued.
    pub fn store(self, store: &Store) -> Self {
        Self { store: Some(store.clone()), ..self }
    }

    /// Sends the run's events to `sender`, and drops it when the run stops.
    pub fn events(self, sender: UnboundedSender<Event>) -> Self {
        Self { events: Some(sender), ..self }
    }

    /// Names the rights under which effects run. Effects journaled under another scope are not
    /// reused. A continued run keeps its last scope unless it is given a new one.
    pub fn scope(self, scope: impl Into<String>) -> Self {
        Self { scope: Some(scope.into()), ..self }
    }

    /// Files the run under a thread, such as a conversation.
    pub fn thread(self, thread: impl Into<String>) -> Self {
        Self { thread: Some(thread.into()), ..self }
    }

    /// Records whom the run is for.
    pub fn principal(self, principal: impl Into<String>) -> Self {
        Self { principal: Some(principal.into()), ..self }
    }

    /// Gives the run a short description for lists.
    pub fn title(self, title: impl Into<String>) -> Self {
        Self { title: title.into(), ..self }
    }

    /// Keeps `attachment` with the run, to be read back by [`Store::attachment`].
    pub fn attach(mut self, name: impl Into<String>, attachment: Attachment) -> Self {
        self.attachments.insert(name.into(), attachment);
        self
    }

    /// Makes [`resume`](Self::resume) refuse unless the run is paused at exactly this visit, so
    /// that an answer sent twice cannot land on the run's next question.
    pub fn answering(self, gate: StepPath) -> Self {
        Self { answering: Some(gate), ..self }
    }

    /// Starts a new run from `state` on the current tokio runtime.
    pub fn start(self, state: S) -> RunHandle<S> {
        let Self { workflow, env, world, store, events, thread, principal, title, .. } = self;
        let id = RunId::generate();
        let scope = self.scope.unwrap_or_default();
        let journal = Arc::new(Journal::new(id, (*scope).into(), events, store, FIRST_EPOCH, 0));
        let (graph, attachments) = (workflow.fingerprint().to_owned(), self.attachments);
        let run = NewRun { thread, principal, title, scope, graph, attachments };
        let task = tokio::spawn(async move {
            journal.started(run, &state)?;
            let position = Position::new(Walk::new(&workflow.graph, &env, state));
            Executor::new(position, &env, world, journal).run().await
        });
        RunHandle { id, task }
    }

    /// Answers the gate at which `run` is paused, and lets the run go on.
    ///
    /// It returns once the answer is accepted and the run is this process's. After an error the
    /// stored run is as it was: see [`AnswerRejected`](RuntimeError::AnswerRejected),
    /// [`AlreadyAnswered`](RuntimeError::AlreadyAnswered), [`RunEnded`](RuntimeError::RunEnded),
    /// [`NotPaused`](RuntimeError::NotPaused) and [`GraphChanged`](RuntimeError::GraphChanged).
    pub async fn resume(
        self,
        run: RunId,
        answer: impl Serialize,
    ) -> Result<RunHandle<S>, RuntimeError> {
        let answer = json::to_value("the answer", &answer)?;
        self.continue_run(run, Some(answer)).await
    }

    /// Goes on with an [interrupted](RunStatus::Interrupted) run from its last checkpoint.
    ///
    /// A run whose process lives is refused with [`OwnerAlive`](RuntimeError::OwnerAlive).
    pub async fn recover(self, run: RunId) -> Result<RunHandle<S>, RuntimeError> {
        self.continue_run(run, None).await
    }

    /// The work is spawned, so that a caller who goes away cannot leave the run claimed but idle.
    async fn continue_run(
        self,
        id: RunId,
        answer: Option<Value>,
    ) -> Result<RunHandle<S>, RuntimeError> {
        let (on_claimed, claimed) = oneshot::channel();
        let handle = RunHandle { id, task: tokio::spawn(self.take_over(id, answer, on_claimed)) };
        match claimed.await {
            Ok(()) => Ok(handle),
            Err(_) => Err(handle.outcome().await.err().unwrap_or(RuntimeError::Aborted(id))),
        }
    }

    async fn take_over(
        self,
        id: RunId,
        answer: Option<Value>,
        on_claimed: oneshot::Sender<()>,
    ) -> Result<Outcome<S>, RuntimeError> {
        let Self { workflow, env, world, events, scope, answering, .. } = self;
        let store = self.store.ok_or(RuntimeError::NoStore)?;
        // The status comes first: only the log of a run that nobody is running stands still.
        let (record, epoch) = store.run_with_epoch(id).await?;
        let is_answer = answer.is_some();
        match record.status {
            status @ (RunStatus::Finished | RunStatus::Failed) => {
                return Err(RuntimeError::RunEnded { run: id, status });
            }
            RunStatus::Running if is_answer && epoch > FIRST_EPOCH => {
                return Err(RuntimeError::AlreadyAnswered(id));
            }
            RunStatus::Running | RunStatus::Interrupted if is_answer => {
                return Err(RuntimeError::NotPaused(id));
            }
            RunStatus::Running => return Err(RuntimeError::OwnerAlive(id)),
            RunStatus::Paused if !is_answer => return Err(RuntimeError::NeedsAnswer(id)),
            RunStatus::Paused | RunStatus::Interrupted => {}
        }

        let history = store.history(id).await?;
        let gate = match (answer, &history.ending) {
            (None, _) => None,
            (Some(answer), Some(Ending::Paused { path, .. }))
                if answering.is_none_or(|expected| expected == *path) =>
            {
                Some((path.clone(), answer))
            }
            (Some(_), _) => return Err(RuntimeError::AlreadyAnswered(id)),
        };
        let last_seq = history.last_seq;
        let mut position = restore(&workflow, &env, history)?;
        let answered = gate
            .map(|(path, answer)| answer_gate(&mut position, &env, id, &path, answer))
            .transpose()?;

        let scope = scope.unwrap_or(record.scope);
        let journal =
            Journal::new(id, (*scope).into(), events, Some(store.clone()), epoch + 1, last_seq);
        if !store.claim(Claim { run: id, epoch, was_paused: is_answer, scope }).await? {
            let lost_race =
                if is_answer { RuntimeError::AlreadyAnswered } else { RuntimeError::OwnerAlive };
            return Err(lost_race(id));
        }
        journal.resumed(workflow.fingerprint())?;
        let mut executor = Executor::new(position, &env, world, Arc::new(journal));
        if let Some(answered) = answered {
            executor.pass_gate(answered);
        }
        // The run goes on whether or not the caller is still there.
        let _ = on_claimed.send(());
        executor.run().await
    }
}
