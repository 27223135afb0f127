//! Takes one step through its cache, its attempts and its error edge.

use std::sync::Arc;
use std::time::Duration;

use askgraph_graph::{Changes, Exit, Failure, Fault, NodeKind, Output, State, StepId, StepPath};
use tokio::sync::{Semaphore, SemaphorePermit};

use crate::backend::ItemWrite;
use crate::context::Context;
use crate::effects::{Live, Mode};
use crate::entry::Head;
use crate::error::RuntimeError;
use crate::history::{RecordedEffect, Trace};
use crate::json::Json;
use crate::node::{Action, Attempted, Body, Gate, Input, PureFn, StepOutput, Work, guarded};
use crate::outcome::{OpenGate, Pause};
use crate::policy::{Cache, Policy};
use crate::run::Run;
use crate::store::Store;

/// How a task came out.
pub(crate) enum Report<S: State> {
    Done(StepOutput<S>, Caching),
    Failed(Failure),
    Waiting(Pause),
}

pub(crate) enum Caching {
    Off,
    Hit,
    /// The cache entry, which commits together with the step.
    Keep(Box<ItemWrite>),
}

impl<S: State> Report<S> {
    pub fn of(path: &StepPath, attempted: Attempted<S>) -> Self {
        match attempted {
            Ok(output) => Self::Done(output, Caching::Off),
            Err(fault) => Self::Failed(Failure { path: path.clone(), fault }),
        }
    }

    /// Passes a gate with `answer`, or waits for one.
    pub fn at_gate<E>(
        gate: &Gate<S, E>,
        Input { state, env, .. }: Input<'_, S, E>,
        path: &StepPath,
        answer: Option<serde_json::Value>,
    ) -> Self {
        if let Some(answer) = answer {
            return Self::of(path, gate.answer(state, env, &answer));
        }
        match gate.ask(state, env) {
            Ok(prompt) => {
                let gates = vec![OpenGate { path: path.clone(), prompt }];
                Self::Waiting(Pause { gates, ..Pause::default() })
            }
            Err(fault) => Self::of(path, Err(fault)),
        }
    }

    /// Turns a failure into the step that takes the error edge, if the node has one for it.
    pub fn handled<E>(self, policy: &Policy<S, E>, input: Input<'_, S, E>) -> Self {
        match self {
            Self::Failed(Failure { path, fault }) => {
                Self::of(&path, policy.handle(input.state, input.env, fault))
            }
            other => other,
        }
    }
}

pub(crate) struct Job<'a, S: State, E, W> {
    pub run: &'a Arc<Run<E, W>>,
    pub action: &'a Action<S, E, W>,
    pub kind: NodeKind,
    pub input: Input<'a, S, E>,
    pub path: &'a StepPath,
}

type Cached<S> = (Changes<<S as State>::Update>, Exit);

impl<S: State, E, W> Job<'_, S, E, W> {
    pub async fn perform(&self, parent: Option<StepId>) -> Result<Report<S>, RuntimeError> {
        let Self { run, action, input, path, .. } = *self;
        let report = match &action.body {
            Body::Gate(gate) => {
                let answer = run.past.as_ref().map(|past| past.answer(path)).transpose()?;
                Report::at_gate(gate, input, path, answer.flatten())
            }
            Body::Subgraph(subgraph) => {
                let _permit = permit(&action.policy.permits).await;
                subgraph.run(run, input, path, parent).await?
            }
            Body::Work(work) => match action.policy.cache.as_ref().zip(run.journal.store()) {
                Some((cache, store)) => Box::pin(self.through_cache(work, cache, store)).await?,
                None => Report::of(path, self.attempts(work).await?),
            },
        };
        Ok(report.handled(&action.policy, input))
    }

    /// The node's function, if the step is one plain call of it. Setting up the futures of `perform`
    /// would cost more than many such calls do.
    pub fn plain_call(&self) -> Option<&PureFn<S, E>> {
        let Self { run, action: Action { body, policy, .. }, .. } = *self;
        let Body::Work(Work::Pure(node)) = body else { return None };
        let has_options =
            policy.retry.is_some() || policy.cache.is_some() || policy.permits.is_some();
        let has_record = run.past.as_ref().is_some_and(|past| past.traces.contains_key(self.path));
        (!has_options && !has_record && run.permits.is_none() && !run.announces_tasks)
            .then_some(&**node)
    }

    pub fn call(&self, node: &PureFn<S, E>) -> Result<Report<S>, RuntimeError> {
        self.run.journal.check_cancellation()?;
        let attempted = self.input.call(node);
        if let Err(fault) = &attempted {
            self.note_failure(1, 0, fault)?;
        }
        Ok(Report::of(self.path, attempted).handled(&self.action.policy, self.input))
    }

    async fn through_cache(
        &self,
        work: &Work<S, E, W>,
        cache: &Cache<S, E>,
        store: &Store,
    ) -> Result<Report<S>, RuntimeError> {
        let Input { state, env, item } = self.input;
        let key = guarded(|| (cache.key)(state, env, item)).and_then(|key| {
            let mut key = key?;
            key.sort_all_objects();
            let parts = (cache.graph.get(), &self.path.node, &self.run.journal.scope, key);
            Ok(store.cache_key(&Json::encode("the cache key", &parts)?))
        });
        let key = match key {
            Ok(key) => key,
            Err(fault) => return Ok(Report::of(self.path, Err(fault))),
        };
        // An entry that today's types cannot read is only a miss.
        if let Ok(Some((changes, exit))) = store.cache().get::<Cached<S>>(&key).await {
            return Ok(Report::Done(Output { changes, exit }, Caching::Hit));
        }
        let report = self.attempts(work).await?.and_then(|output| {
            let json = Json::encode("the update", &(&output.changes, &output.exit))?;
            let item = store.cache().write(&key, Some(&json), cache.ttl);
            Ok(Report::Done(output, Caching::Keep(Box::new(item))))
        });
        Ok(report.unwrap_or_else(|fault| Report::of(self.path, Err(fault))))
    }

    /// Attempts the step until it succeeds or may not be tried again, going on from its record.
    async fn attempts(&self, work: &Work<S, E, W>) -> Result<Attempted<S>, RuntimeError> {
        let journal = &self.run.journal;
        let trace = self.run.past.as_ref().and_then(|past| past.traces.get(self.path));
        if let Some(fault) = trace.and_then(Trace::final_failure) {
            return Ok(Err(fault.clone()));
        }
        let mut effects = trace.map(|trace| trace.effects.clone()).unwrap_or_default();
        let (mut attempt, forgiven) =
            trace.map_or((0, 0), |it| (it.failures.len() as u32, it.forgiven as u32));
        let mut delay = trace.and_then(|trace| trace.retry_at).map(|at| journal.clock().until(at));
        loop {
            if let Some(delay) = delay {
                Box::pin(self.back_off(delay)).await?;
            }
            attempt += 1;
            let fault = match self.attempt(work, attempt, &mut effects).await? {
                Ok(output) => return Ok(Ok(output)),
                Err(fault) => fault,
            };
            delay = self.note_failure(attempt, forgiven, &fault)?;
            if delay.is_none() {
                return Ok(Err(fault));
            }
        }
    }

    /// Returns the delay before the next attempt, if there is to be one.
    fn note_failure(
        &self,
        attempt: u32,
        forgiven: u32,
        fault: &Fault,
    ) -> Result<Option<Duration>, RuntimeError> {
        let (journal, retry) = (&self.run.journal, self.action.policy.retry.as_ref());
        // A node that gives up because its token fired has not failed.
        journal.check_cancellation()?;
        let delay = retry.and_then(|retry| retry.delay(attempt - forgiven, fault));
        let (path, retry_at) = (self.path.clone(), delay.map(|it| journal.clock().after(it)));
        journal.note(Head::AttemptFailed { path, attempt, fault: fault.clone(), retry_at }, None);
        Ok(delay)
    }

    /// The failure is saved first, so that a crash cannot give the step more attempts.
    async fn back_off(&self, delay: Duration) -> Result<(), RuntimeError> {
        let (journal, due) = (&self.run.journal, tokio::time::sleep(delay));
        journal.durable(journal.last_seq()).await?;
        due.await;
        Ok(())
    }

    async fn attempt(
        &self,
        work: &Work<S, E, W>,
        attempt: u32,
        effects: &mut Vec<RecordedEffect>,
    ) -> Result<Attempted<S>, RuntimeError> {
        let Self { run, action: Action { policy, .. }, input, path, kind } = *self;
        let journal = &run.journal;
        let _permits = match (&policy.permits, &run.permits) {
            (None, None) => None,
            (node, run) => Some(Box::pin(async { (permit(node).await, permit(run).await) }).await),
        };
        journal.check_cancellation()?;
        let started = || Head::TaskStarted { path: path.clone(), attempt };
        if run.announces_tasks {
            journal.note(started(), None);
        } else if let Some(lease) = &journal.lease {
            lease.mention(started);
        }
        let node = match work {
            Work::Pure(node) => return Ok(input.call(&**node)),
            Work::Async(node) => &**node,
        };
        let mode = Mode::Live(Live {
            journal: journal.clone(),
            outside: run.outside.clone(),
            is_mutating: kind == NodeKind::Mutating,
            may_retry: policy.retry.is_some(),
        });
        let place = (journal.run_id, path.clone(), attempt);
        let ctx = Context::new(place, journal.scope.clone(), std::mem::take(effects), mode);
        let attempted = match policy.timeout {
            None => input.call_async(node, &ctx).await,
            Some(limit) => {
                let late = |_| Fault::new(Fault::TIMEOUT, format!("it took longer than {limit:?}"));
                Box::pin(tokio::time::timeout(limit, input.call_async(node, &ctx)))
                    .await
                    .map_err(late)
                    .flatten()
            }
        };
        if attempted.is_err() {
            *effects = ctx.take_effects();
        }
        Ok(attempted)
    }
}

/// No semaphore is ever closed, so there is a permit wherever there is a limit.
async fn permit(permits: &Option<Semaphore>) -> Option<SemaphorePermit<'_>> {
    permits.as_ref()?.acquire().await.ok()
}
