//! The options of a run, and its start.

use std::collections::BTreeMap;
use std::sync::Arc;

use askgraph_graph::{State, StepPath};

use crate::attachment::Attachment;
use crate::breakpoints::Breakpoints;
use crate::effects::Outside;
use crate::entry::{Head, Saved};
use crate::error::RuntimeError;
use crate::history::History;
use crate::journal::Journal;
use crate::json::Json;
use crate::outcome::{Ending, Outcome, RunHandle, Runner};
use crate::policy::permits;
use crate::records::{RunRecord, RunStatus};
use crate::run::{Run, Turn, VerdictFn};
use crate::run_id::RunId;
use crate::store::{Lease, Store};
use crate::timeline::Observer;
use crate::workflow::Workflow;

impl<S: State, E, W> Workflow<S, E, W> {
    /// Prepares a run with its environment and its world, each given as a value or an `Arc`.
    pub fn run(&self, env: impl Into<Arc<E>>, world: impl Into<Arc<W>>) -> Launch<S, E, W> {
        self.launch(env.into(), Outside::World(world.into()))
    }

    pub(crate) fn launch(&self, env: Arc<E>, outside: Outside<W>) -> Launch<S, E, W> {
        Launch {
            workflow: self.clone(),
            env,
            outside,
            store: None,
            scope: None,
            filing: Filing::default(),
            answering: None,
            breakpoints: Breakpoints::default(),
            concurrency: None,
            announces_tasks: false,
            verdict: None,
            observer: None,
            turn: None,
        }
    }
}

/// The options of a run that is about to [`start`](Self::start), [`resume`](Self::resume),
/// [`proceed`](Self::proceed), [`retry`](Self::retry), [`recover`](Self::recover) or
/// [`fork`](Self::fork).
///
/// The thread, principal, title and attachments are fixed when a run starts or is forked. The scope
/// stays until another is given. The other options hold until the run next stops.
#[must_use]
pub struct Launch<S: State, E = (), W = ()> {
    pub(crate) workflow: Workflow<S, E, W>,
    pub(crate) env: Arc<E>,
    pub(crate) outside: Outside<W>,
    pub(crate) store: Option<Store>,
    pub(crate) scope: Option<String>,
    pub(crate) filing: Filing,
    pub(crate) answering: Option<StepPath>,
    pub(crate) breakpoints: Breakpoints,
    concurrency: Option<usize>,
    announces_tasks: bool,
    verdict: Option<VerdictFn<S>>,
    observer: Option<Box<dyn Observer>>,
    turn: Option<Turn>,
}

#[derive(Default)]
pub(crate) struct Filing {
    pub id: Option<RunId>,
    pub thread: Option<String>,
    pub principal: Option<String>,
    pub title: Option<String>,
    pub attachments: BTreeMap<String, Attachment>,
}

impl<S: State, E: Send + Sync + 'static, W: Send + Sync + 'static> Launch<S, E, W> {
    /// Saves every step in `store`. Without one nothing is saved, and the run cannot be continued.
    pub fn store(mut self, store: &Store) -> Self {
        self.store = Some(store.clone());
        self
    }

    /// Names the rights under which effects run. Effects and cache entries from another scope are
    /// not reused.
    pub fn scope(mut self, scope: impl Into<String>) -> Self {
        self.scope = Some(scope.into());
        self
    }

    /// Gives a new run or fork an id that was noted beforehand. No other run may have it,
    /// except that [`submit`](Self::submit) is safe to repeat.
    pub fn id(mut self, id: RunId) -> Self {
        self.filing.id = Some(id);
        self
    }

    /// Takes no step until `turn` completes. Meanwhile the run is saved, counts as running, and
    /// can be followed and cancelled.
    pub fn wait_for<F>(mut self, turn: impl FnOnce(RunId) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = ()> + Send + 'static,
    {
        self.turn = Some(Box::new(|run| Box::pin(turn(run))));
        self
    }

    /// Files the run under a thread, such as a conversation.
    pub fn thread(mut self, thread: impl Into<String>) -> Self {
        self.filing.thread = Some(thread.into());
        self
    }

    /// Records whom the run is for.
    pub fn principal(mut self, principal: impl Into<String>) -> Self {
        self.filing.principal = Some(principal.into());
        self
    }

    /// Gives the run a short description for lists.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.filing.title = Some(title.into());
        self
    }

    /// Keeps `attachment` with the run, to be read back by [`Store::attachment`].
    pub fn attach(mut self, name: impl Into<String>, attachment: Attachment) -> Self {
        self.filing.attachments.insert(name.into(), attachment);
        self
    }

    /// Sums up how the run stopped in a word of your own, which lists show as
    /// [`RunRecord::verdict`] without reading the state.
    pub fn verdict(mut self, verdict: fn(&S, &Ending) -> Option<String>) -> Self {
        self.verdict = Some(verdict);
        self
    }

    /// Names the gate that [`resume`](Self::resume) answers. It is needed when several are open, and
    /// it keeps an answer that is sent twice from landing on the run's next question.
    pub fn answering(mut self, gate: StepPath) -> Self {
        self.answering = Some(gate);
        self
    }

    /// Pauses before each step of a node such as `plan` or `review/draft`, until
    /// [`proceed`](Self::proceed).
    pub fn break_before(mut self, node: impl Into<String>) -> Self {
        self.breakpoints.before.push(node.into());
        self
    }

    /// Pauses before the steps that directly follow `node` in its graph.
    pub fn break_after(mut self, node: impl Into<String>) -> Self {
        self.breakpoints.after.push(node.into());
        self
    }

    /// Runs at most `limit` of this run's nodes at once, subgraphs included. Zero counts as one.
    pub fn max_concurrency(mut self, limit: usize) -> Self {
        self.concurrency = Some(limit.max(1));
        self
    }

    /// Also saves a [`TaskStarted`](crate::EventKind::TaskStarted) event as each attempt begins.
    pub fn announce_tasks(mut self) -> Self {
        self.announces_tasks = true;
        self
    }

    /// Tells `observer` when the run begins, and gives it the [`Timeline`](crate::Timeline) when the
    /// run next stops. That is made of the log's entries, so a run with no store is not observed.
    pub fn observe(mut self, observer: Option<impl Observer>) -> Self {
        self.observer = observer.map(|it| Box::new(it) as _);
        self
    }

    /// Starts a new run from `state` on the current tokio runtime.
    pub fn start(mut self, state: S) -> RunHandle<S> {
        let id = self.filing.id.unwrap_or_else(RunId::generate);
        let scope = self.scope.take().unwrap_or_default();
        let lease = self.store.take().map(|store| {
            let record = self.new_record(id, &scope, &store);
            let lease = store.create(record, std::mem::take(&mut self.filing.attachments));
            store.note_running(&lease);
            self.keep_copies(&lease, None);
            lease
        });
        let held = lease.as_ref().map(Arc::downgrade).unwrap_or_default();
        let journal = Arc::new(Journal::new(id, &scope, lease));
        let (cancellation, log) =
            (journal.cancellation.clone(), journal.store().map(|it| (it.clone(), 0)));
        let task = tokio::spawn(async move {
            self.check_breakpoints()?;
            if journal.lease.is_some() {
                let head = Head::Started { scope, graph: self.workflow.fingerprint().to_owned() };
                journal.note(head, Some(Json::encode("the state", &state)?));
            }
            self.finish(journal, state, None).await
        });
        RunHandle { id, runner: Runner::Here { task, cancellation, lease: held }, log }
    }

    /// `opening` is the entry that began this stretch, if it is saved already.
    pub(crate) fn keep_copies(&self, lease: &Lease, opening: Option<&Saved>) {
        if self.observer.is_some() {
            lease.keep_copies(opening.cloned());
        }
    }

    pub(crate) fn check_breakpoints(&self) -> Result<(), RuntimeError> {
        let unknown = self.breakpoints.nodes().find(|node| !self.workflow.has_node(node));
        unknown.map_or(Ok(()), |node| Err(RuntimeError::UnknownBreakpoint(node.clone())))
    }

    pub(crate) fn new_record(&mut self, id: RunId, scope: &str, store: &Store) -> RunRecord {
        let now = store.clock().now();
        RunRecord {
            id,
            status: RunStatus::Running,
            verdict: None,
            thread: self.filing.thread.take(),
            principal: self.filing.principal.take(),
            title: self.filing.title.take().unwrap_or_default(),
            scope: scope.to_owned(),
            graph: self.workflow.fingerprint().to_owned(),
            forked_from: None,
            imported: false,
            compacted: false,
            started_at: now,
            updated_at: now,
        }
    }

    pub(crate) fn finish(
        self,
        journal: Arc<Journal>,
        state: S,
        past: Option<History>,
    ) -> impl Future<Output = Result<Outcome<S>, RuntimeError>> + Send {
        let Self { workflow, env, outside, breakpoints, announces_tasks, verdict, .. } = self;
        let permits = self.concurrency.map(permits);
        let run = Run { journal, env, outside, past, breakpoints, permits, announces_tasks };
        Arc::new(run).finish(workflow, state, verdict, self.observer, self.turn)
    }
}
