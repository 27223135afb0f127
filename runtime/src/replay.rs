//! Runs today's code against a recorded run, with no world and no writes.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use askgraph_graph::{Change, Exit, Failure, Fault, State, StepPath, Task, Walk};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::context::Context;
use crate::effects::Mode;
use crate::entry::{Head, Source, encode_changes};
use crate::error::RuntimeError;
use crate::executor::{Halted, Waiting};
use crate::history::{History, Trace};
use crate::node::{Attempted, Body, Input, Work};
use crate::outcome::{Ending, Pause};
use crate::run_id::RunId;
use crate::store::Store;
use crate::task::Report;
use crate::workflow::{NodeWalk, Workflow};

/// What a replay found.
#[derive(Clone, Debug)]
pub struct Replay<S> {
    /// The steps in the order replayed, then the recorded steps that were not reached.
    pub steps: Vec<ReplayedStep>,
    /// The state that today's updates lead to.
    pub state: S,
}

impl<S> Replay<S> {
    /// The first step that differs from the record.
    pub fn divergence(&self) -> Option<&ReplayedStep> {
        self.steps.iter().find(|step| !step.is_same())
    }

    /// The node of the first step that differs from the record, as in `review/draft`.
    pub fn diverged_at(&self) -> Option<String> {
        self.divergence().map(|step| step.path.qualified_node())
    }
}

/// One step, then and now.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReplayedStep {
    /// The step.
    pub path: StepPath,
    /// What it did then, unless the recorded run did not come here.
    pub recorded: Option<StepResult>,
    /// What it does now, unless the replay did not come here.
    pub replayed: Option<StepResult>,
}

impl ReplayedStep {
    /// Whether the step does now what it did then.
    pub fn is_same(&self) -> bool {
        self.recorded == self.replayed
    }
}

/// What a step did.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepResult {
    /// It returned this update.
    Update(Value),
    /// It returned an update and the node to go to.
    Jump {
        /// The node.
        to: String,
        /// The update.
        update: Value,
    },
    /// It failed, and took its error edge with this update.
    Handled(Value),
    /// It paused the run with this prompt.
    Paused(Value),
    /// It failed with this message.
    Failed(String),
}

impl StepResult {
    pub(crate) fn finished(update: Value, exit: &Exit) -> Self {
        match exit {
            Exit::Onward => Self::Update(update),
            Exit::Jump(to) => Self::Jump { to: to.to_string(), update },
            Exit::Error => Self::Handled(update),
        }
    }
}

impl<S: State, E: Sync, W: Send + Sync> Workflow<S, E, W> {
    /// Runs the nodes again, one at a time, on the effects and answers that `run` recorded.
    ///
    /// After a step that differs, the replay goes on with today's update for as long as the
    /// record can supply the effects. An unfinished run is replayed as far as it got. A step that
    /// timed out or came from the cache is taken as recorded.
    ///
    /// ```
    /// # use askgraph_runtime::{END, START, State, Store, Workflow};
    /// # #[derive(Clone, serde::Serialize, serde::Deserialize)] struct Total(u32);
    /// # impl State for Total { type Update = u32; fn apply(&mut self, it: u32) { self.0 += it } }
    /// # #[tokio::main] async fn main() -> Result<(), Box<dyn std::error::Error>> {
    /// let adding = |amount| {
    ///     Workflow::<Total>::builder().pure("add", move |_, _| Ok(amount)).chain([START, "add", END]).build()
    /// };
    /// let store = Store::in_memory();
    /// let run = adding(1)?.run((), ()).store(&store).start(Total(0)).outcome().await?.run_id;
    /// assert_eq!(adding(1)?.replay(&store, run, &()).await?.diverged_at(), None);
    /// assert_eq!(adding(2)?.replay(&store, run, &()).await?.diverged_at().unwrap(), "add");
    /// # Ok(()) }
    /// ```
    pub async fn replay(
        &self,
        store: &Store,
        run: RunId,
        env: &E,
    ) -> Result<Replay<S>, RuntimeError> {
        let history = Arc::new(store.history(&store.run_row(run).await?).await?);
        let walk = Walk::new(&self.graph, env, history.saved(1).output()?);
        let mut replayer = Replayer { history, steps: Vec::new(), faulted: HashSet::new() };
        let state = replayer.walk(walk, env).await?.stop.state;
        Ok(Replay { steps: replayer.with_unreached()?, state })
    }
}

pub(crate) struct Replayer {
    history: Arc<History>,
    steps: Vec<ReplayedStep>,
    /// The steps whose failure has been compared.
    faulted: HashSet<StepPath>,
}

impl Replayer {
    pub async fn walk<S: State, E, W>(
        &mut self,
        mut walk: NodeWalk<'_, S, E, W>,
        env: &E,
    ) -> Result<Halted<S>, RuntimeError> {
        let (history, mut waiting) = (self.history.clone(), Waiting::default());
        while let Some(Task { ticket, action, state, item, .. }) = walk.next_task() {
            let path = ticket.path();
            let input = Input { state: &*state, env, item: item.as_ref() };
            let recorded = self.recorded(path)?;
            let report = match &action.body {
                _ if recorded.is_none() && self.was_not_due(path, &action.body) => {
                    Report::Waiting(Pause { breakpoints: vec![path.clone()], ..Pause::default() })
                }
                Body::Gate(gate) => {
                    let answer = history.answer(path)?.filter(|_| history.step(path).is_some());
                    Report::at_gate(gate, input, path, answer)
                }
                Body::Subgraph(subgraph) => subgraph.replay(self, input, path).await?,
                Body::Work(work) => Report::of(path, self.attempt(work, input, path).await?),
            };
            let report = report.handled(&action.policy, input);
            drop(state);
            self.compare(path, recorded, &report);
            match report {
                Report::Waiting(pause) => waiting.add(ticket, pause),
                Report::Failed(failure) => walk.fail(ticket, failure),
                Report::Done(mut output, _) => {
                    let edits = history.step(path).map(|step| step.edits()).transpose()?;
                    output.changes.extend(edits.into_iter().flatten().map(Change::Edit));
                    walk.complete(ticket, self.steps.len() as u64, output);
                }
            }
        }
        let halted = waiting.halt(walk);
        // Routers, reducers and used-up bounds fail between tasks, so no task has reported them.
        if let Some(Failure { path, fault }) = &halted.stop.failure
            && self.faulted.insert(path.clone())
        {
            let replayed = Some(StepResult::Failed(fault.message.clone()));
            let recorded = match self.was_handled_around(path) {
                true => replayed.clone(),
                false => self.recorded_stop(path),
            };
            self.steps.push(ReplayedStep { path: path.clone(), recorded, replayed });
        }
        Ok(halted)
    }

    /// Repeats the step's last attempt.
    async fn attempt<S: State, E, W>(
        &self,
        work: &Work<S, E, W>,
        input: Input<'_, S, E>,
        path: &StepPath,
    ) -> Result<Attempted<S>, RuntimeError> {
        let node = match work {
            Work::Pure(node) => return Ok(input.call(&**node)),
            Work::Async(node) => &**node,
        };
        let (history, unseen) = (&self.history, Trace::default());
        let trace = history.traces.get(path).unwrap_or(&unseen);
        if let Some(step) = history.step(path)
            && matches!(&step.entry.head, Head::Step(head) if head.cached)
        {
            let mut output = step.step_output()?;
            output.changes.truncate(1);
            return Ok(Ok(output));
        }
        let failure = trace.final_failure();
        if let Some(fault) = failure.filter(|fault| fault.class == Fault::TIMEOUT) {
            return Ok(Err(fault.clone()));
        }
        let attempt = trace.failures.len() as u32 + u32::from(failure.is_none());
        let effects = trace.effects.iter().filter(|it| it.head.source != Source::Offered).cloned();
        let mode = Mode::Replay { divergence: OnceLock::new() };
        let ctx = Context::new(
            (history.run, path.clone(), attempt),
            trace.scope.clone(),
            effects.collect(),
            mode,
        );
        let attempted = input.call_async(node, &ctx).await;
        Ok(ctx.divergence().map_or(attempted, |error| Err(error.clone().into())))
    }

    fn recorded(&self, path: &StepPath) -> Result<Option<StepResult>, RuntimeError> {
        if let Some(saved) = self.history.step(path)
            && let Head::Step(step) = &saved.entry.head
        {
            return Ok(Some(StepResult::finished(saved.output()?, &step.exit)));
        }
        let failure = self.history.traces.get(path).and_then(Trace::final_failure);
        Ok(failure
            .map(|fault| StepResult::Failed(fault.message.clone()))
            .or_else(|| self.recorded_stop(path)))
    }

    fn recorded_stop(&self, path: &StepPath) -> Option<StepResult> {
        self.stops().find(|(at, _)| *at == path).map(|(_, result)| result)
    }

    /// The failure or the gates that the run's ending names.
    fn stops(&self) -> impl Iterator<Item = (&StepPath, StepResult)> {
        let ending = self.history.ending.as_ref();
        let failure = match ending {
            Some(Ending::Failed { path, message, .. }) => {
                Some((path, StepResult::Failed(message.clone())))
            }
            _ => None,
        };
        let gates = ending.into_iter().flat_map(Ending::gates);
        failure
            .into_iter()
            .chain(gates.map(|gate| (&gate.path, StepResult::Paused(gate.prompt.clone()))))
    }

    /// Whether the run may well have stopped short of this step, which it has no record of.
    fn was_not_due<S: State, E, W>(&self, path: &StepPath, body: &Body<S, E, W>) -> bool {
        let is_gate = matches!(body, Body::Gate(_));
        self.history.entered(path).is_none()
            && match &self.history.ending {
                None | Some(Ending::Cancelled) => true,
                _ if is_gate && self.was_handled_around(path) => true,
                Some(Ending::Failed { .. }) => is_gate,
                Some(ending) => ending.breakpoints().contains(path),
            }
    }

    /// Whether a subgraph around the step took its error edge, which hides what stopped it.
    fn was_handled_around(&self, path: &StepPath) -> bool {
        let mut steps = path.around().filter_map(|outer| self.history.step(outer));
        steps.any(|saved| matches!(&saved.entry.head, Head::Step(step) if step.exit == Exit::Error))
    }

    fn compare<S: State>(
        &mut self,
        path: &StepPath,
        recorded: Option<StepResult>,
        report: &Report<S>,
    ) {
        let replayed =
            match report {
                Report::Done(output, _) => {
                    let update = encode_changes(&output.changes).map_err(|error| error.to_string());
                    let update = update.and_then(|(json, _)| json.decode());
                    Some(update.map_or_else(StepResult::Failed, |it| {
                        StepResult::finished(it, &output.exit)
                    }))
                }
                // What stopped inside a subgraph has been compared under its own path.
                Report::Failed(failure) => (failure.path == *path).then(|| {
                    self.faulted.insert(path.clone());
                    StepResult::Failed(failure.fault.message.clone())
                }),
                Report::Waiting(pause) => {
                    let gate = pause.gates.first().filter(|gate| gate.path == *path);
                    gate.map(|gate| StepResult::Paused(gate.prompt.clone()))
                }
            };
        if recorded.is_some() || replayed.is_some() {
            self.steps.push(ReplayedStep { path: path.clone(), recorded, replayed });
        }
    }

    fn with_unreached(self) -> Result<Vec<ReplayedStep>, RuntimeError> {
        let compared: HashSet<_> = self.steps.iter().map(|step| &step.path).collect();
        let mut unreached = Vec::new();
        for (_, step) in self.history.steps().filter(|(_, step)| !compared.contains(&step.path)) {
            unreached.push((step.path.clone(), self.recorded(&step.path)?));
        }
        let is_matched = |path: &StepPath, result: &StepResult| {
            self.steps
                .iter()
                .any(|step| step.path == *path && step.recorded.as_ref() == Some(result))
        };
        let stops = self.stops().filter(|(path, result)| !is_matched(path, result));
        unreached.extend(stops.map(|(path, result)| (path.clone(), Some(result))));
        let unreached = unreached.into_iter().map(|(path, recorded)| ReplayedStep {
            path,
            recorded,
            replayed: None,
        });
        Ok(self.steps.into_iter().chain(unreached).collect())
    }
}
