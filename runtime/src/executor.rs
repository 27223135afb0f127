//! Runs the tasks that a walk offers, and journals their results.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use askgraph_graph::{Failure, NodeKind, State, StepId, Stop, Task, Ticket};
use tokio::task::JoinSet;

use crate::clock::Timing;
use crate::entry::{Entry, Head, StepHead, encode_changes};
use crate::error::RuntimeError;
use crate::node::{Action, Input, StepOutput};
use crate::outcome::Pause;
use crate::run::Run;
use crate::snapshot::SnapshotPolicy;
use crate::task::{Caching, Job, Report};
use crate::workflow::{NodeTask, NodeWalk};

/// How many entries a run may be ahead of the disk, which bounds the memory that they take.
const MAX_UNSAVED_ENTRIES: u64 = 4096;
/// After this much work the writer gets a turn, so that readers hear of it promptly.
const LONG_WORK_US: u64 = 2_000;

/// A walk that can go no further.
pub(crate) struct Halted<S: State> {
    pub stop: Stop<S>,
    pub pause: Pause,
}

/// The tasks that wait at gates and breakpoints.
#[derive(Default)]
pub(crate) struct Waiting {
    pause: Pause,
    tickets: Vec<Ticket>,
}

impl Waiting {
    pub fn add(&mut self, ticket: Ticket, Pause { gates, breakpoints }: Pause) {
        self.pause.gates.extend(gates);
        self.pause.breakpoints.extend(breakpoints);
        self.tickets.push(ticket);
    }

    pub fn halt<S: State, E, W>(mut self, walk: NodeWalk<'_, S, E, W>) -> Halted<S> {
        self.pause.gates.sort_by(|a, b| a.path.cmp(&b.path));
        self.pause.breakpoints.sort();
        let first = self.tickets.iter().min_by_key(|ticket| ticket.path());
        Halted { stop: walk.stop(first), pause: self.pause }
    }
}

struct Finished<S: State> {
    ticket: Ticket,
    parent: Option<StepId>,
    timing: Timing,
    report: Report<S>,
}

pub(crate) struct Executor<'a, S: State, E, W> {
    run: &'a Arc<Run<E, W>>,
    walk: NodeWalk<'a, S, E, W>,
    /// Tasks that the walk has offered and that have not started.
    offered: VecDeque<NodeTask<'a, S, E, W>>,
    running: JoinSet<Result<Finished<S>, RuntimeError>>,
    waiting: Waiting,
    /// Only the outermost walk takes snapshots.
    snapshots: Option<SnapshotPolicy>,
    /// The last parents looked up, so that the tasks of a fan-out share one join entry.
    last_join: Option<(Arc<[StepId]>, Option<StepId>)>,
    /// The steps whose successors a breakpoint holds back.
    breaking: HashSet<StepId>,
    /// Numbers the steps of a run that has no log to do it.
    unsaved_steps: StepId,
}

impl<'a, S: State, E: Send + Sync + 'static, W: Send + Sync + 'static> Executor<'a, S, E, W> {
    pub fn new(
        run: &'a Arc<Run<E, W>>,
        walk: NodeWalk<'a, S, E, W>,
        snapshots: Option<SnapshotPolicy>,
    ) -> Self {
        let (offered, running, waiting, breaking) = Default::default();
        Self {
            run,
            walk,
            offered,
            running,
            waiting,
            snapshots,
            last_join: None,
            breaking,
            unsaved_steps: 0,
        }
    }

    /// Runs until no task can start or finish.
    pub async fn advance(&mut self) -> Result<(), RuntimeError> {
        let (journal, mut busy_us) = (&self.run.journal, 0);
        loop {
            self.take_offers()?;
            // A step with nothing beside it is spared the cost of a tokio task.
            let finished = if self.running.is_empty() && self.offered.len() == 1 {
                let task = self.offered.pop_front().expect("one task is on offer");
                let (parent, saved_first) = self.prepare(&task);
                perform(self.run, task.with_action(|action| &**action), parent, saved_first).await?
            } else {
                self.spawn_offers();
                let Some(joined) = self.running.join_next().await else { return Ok(()) };
                joined.map_err(|_| RuntimeError::Aborted(journal.run_id))??
            };
            busy_us += finished.timing.duration_us;
            let seq = self.record(finished);
            if journal.lease.is_some() {
                journal.durable(seq.saturating_sub(MAX_UNSAVED_ENTRIES)).await?;
            }
            if busy_us >= LONG_WORK_US && self.running.is_empty() {
                busy_us = 0;
                tokio::task::yield_now().await;
            }
            tokio::task::coop::consume_budget().await;
        }
    }

    /// Ends the walk, and drops whatever is still running.
    pub fn halt(self) -> Halted<S> {
        drop((self.offered, self.running));
        self.waiting.halt(self.walk)
    }

    /// Passes over the steps that the log has, and holds back those at breakpoints.
    fn take_offers(&mut self) -> Result<(), RuntimeError> {
        let run = self.run;
        while let Some(task) = self.walk.next_task() {
            let path = task.ticket.path();
            if let Some(past) = &run.past
                && let Some(step) = past.step(path)
            {
                if let Some(snapshots) =
                    self.snapshots.as_mut().filter(|_| step.seq > past.last_snapshot)
                {
                    snapshots
                        .count_step(step.entry.output.as_ref().map_or(0, |it| it.bytes().len()));
                }
                drop(task.state);
                self.complete(task.ticket, step.seq, step.step_output()?);
                continue;
            }
            let follows_break = !self.breaking.is_empty()
                && task.parents.iter().any(|it| self.breaking.contains(it));
            let has_begun = || run.past.as_ref().is_some_and(|past| past.has_begun(path));
            if run.breakpoints.holds(path, follows_break) && !has_begun() {
                let pause = Pause { breakpoints: vec![path.clone()], ..Pause::default() };
                self.waiting.add(task.ticket, pause);
            } else {
                self.offered.push_back(task);
            }
        }
        Ok(())
    }

    fn spawn_offers(&mut self) {
        while let Some(task) = self.offered.pop_front() {
            let (parent, saved_first) = self.prepare(&task);
            let (run, action) = (self.run.clone(), task.action.clone());
            let task = task.with_action(|_| &());
            self.running.spawn(async move {
                let task = task.with_action(|()| &*action);
                // Boxed, so that the many tasks that wait for their first turn are small.
                run.journal.flushing(Box::pin(perform(&run, task, parent, saved_first))).await
            });
        }
    }

    /// The task's parent entry, and the entry that must be on disk before it starts.
    fn prepare(&mut self, task: &NodeTask<'a, S, E, W>) -> (Option<StepId>, Option<u64>) {
        let journal = &self.run.journal;
        let saved_first = (task.kind == NodeKind::Mutating).then(|| journal.last_seq());
        let parent = match &self.last_join {
            _ if task.parents.len() <= 1 => task.parents.first().copied(),
            Some((last, join)) if Arc::ptr_eq(last, &task.parents) => *join,
            _ => self.last_join.insert((task.parents.clone(), journal.parent(&task.parents))).1,
        };
        (parent, saved_first)
    }

    /// Returns the number of the step's entry, if it has one.
    fn record(&mut self, Finished { ticket, parent, timing, report }: Finished<S>) -> u64 {
        match report {
            Report::Waiting(pause) => self.waiting.add(ticket, pause),
            Report::Failed(failure) => self.walk.fail(ticket, failure),
            Report::Done(output, caching) => {
                match self.save(&ticket, parent, timing, &output, caching) {
                    Ok(seq) => {
                        self.complete(ticket, seq, output);
                        self.snapshot();
                        return seq;
                    }
                    Err(error) => {
                        let failure = Failure { path: ticket.path().clone(), fault: error.into() };
                        self.walk.fail(ticket, failure);
                    }
                }
            }
        }
        0
    }

    fn save(
        &mut self,
        ticket: &Ticket,
        parent: Option<StepId>,
        timing: Timing,
        output: &StepOutput<S>,
        caching: Caching,
    ) -> Result<StepId, RuntimeError> {
        let Some(lease) = &self.run.journal.lease else {
            self.unsaved_steps += 1;
            return Ok(self.unsaved_steps);
        };
        let (json, many) = encode_changes(&output.changes)?;
        if let Some(snapshots) = &mut self.snapshots {
            snapshots.count_step(json.bytes().len());
        }
        let (cached, item) = match caching {
            Caching::Off => (false, None),
            Caching::Hit => (true, None),
            Caching::Keep(item) => (false, Some(*item)),
        };
        let head = StepHead {
            path: ticket.path().clone(),
            parent,
            exit: output.exit.clone(),
            many,
            cached,
        };
        Ok(lease.append_with_item(&Entry::new(Head::Step(head), timing, Some(json)), item))
    }

    fn complete(&mut self, ticket: Ticket, step: StepId, output: StepOutput<S>) {
        if self.run.breakpoints.breaks_after(ticket.path()) {
            self.breaking.insert(step);
        }
        self.walk.complete(ticket, step, output);
    }

    fn snapshot(&mut self) {
        if let Some(snapshots) = self.snapshots.as_mut().filter(|it| it.is_due())
            && let Some(state) = self.walk.settled_state().and_then(|state| snapshots.take(state))
        {
            self.run.journal.note(Head::Snapshot, Some(state));
        }
    }
}

async fn perform<S: State, E: Send + Sync + 'static, W: Send + Sync + 'static>(
    run: &Arc<Run<E, W>>,
    Task { ticket, kind, action, state, item, .. }: Task<'_, S, Action<S, E, W>>,
    parent: Option<StepId>,
    saved_first: Option<u64>,
) -> Result<Finished<S>, RuntimeError> {
    if let Some(seq) = saved_first {
        run.journal.durable(seq).await?;
    }
    let stopwatch = run.journal.store().map(|store| store.clock().stopwatch());
    let input = Input { state: &*state, env: &*run.env, item: item.as_ref() };
    let job = Job { run, action, kind, input, path: ticket.path() };
    let report = match job.plain_call() {
        Some(node) => job.call(node)?,
        None => job.perform(parent).await?,
    };
    Ok(Finished {
        ticket,
        parent,
        timing: stopwatch.map(|it| it.stop()).unwrap_or_default(),
        report,
    })
}
