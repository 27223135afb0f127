//! Runs today's code against a recorded run, with no world and no writes.

use askgraph_graph::{Failure, State, StepPath, Task, Ticket, Walk};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::context::Context;
use crate::error::RuntimeError;
use crate::executor::{NodeTask, NodeWalk};
use crate::history::History;
use crate::json;
use crate::node::Action;
use crate::outcome::Ending;
use crate::run_id::RunId;
use crate::store::Store;
use crate::workflow::Workflow;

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

    /// The node of the first step that differs from the record.
    pub fn diverged_at(&self) -> Option<&str> {
        self.divergence().map(|step| &*step.path.node)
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
    /// It paused the run with this prompt.
    Paused(Value),
    /// It failed with this message.
    Failed(String),
}

impl<S: State, E: Sync, W: Send + Sync> Workflow<S, E, W> {
    /// Runs the nodes again, one at a time, on the effects and answers that `run` recorded.
    ///
    /// After a step that differs, the replay goes on with today's update for as long as the
    /// record can supply the effects. An unfinished run is replayed as far as it got.
    pub async fn replay(
        &self,
        store: &Store,
        run: RunId,
        env: &E,
    ) -> Result<Replay<S>, RuntimeError> {
        let history = store.history(run).await?;
        let walk = Walk::new(&self.graph, env, history.initial.decode()?);
        let unmatched_stop = match history.ending.clone() {
            Some(Ending::Paused { path, prompt, .. }) => Some((path, StepResult::Paused(prompt))),
            Some(Ending::Failed { path, message, .. }) => Some((path, StepResult::Failed(message))),
            Some(Ending::Finished) | None => None,
        };
        let (steps, failed_tasks) = (Vec::new(), Vec::new());
        Replayer { walk, env, history, unmatched_stop, steps, failed_tasks }.run().await
    }
}

struct Replayer<'a, S: State, E, W> {
    walk: NodeWalk<'a, S, E, W>,
    env: &'a E,
    history: History,
    /// The recorded pause or failure, until a replayed step is compared with it.
    unmatched_stop: Option<(StepPath, StepResult)>,
    steps: Vec<ReplayedStep>,
    failed_tasks: Vec<StepPath>,
}

impl<'a, S: State, E, W> Replayer<'a, S, E, W> {
    async fn run(mut self) -> Result<Replay<S>, RuntimeError> {
        let mut paused_gate = None;
        while let Some(task) = self.walk.next_task() {
            paused_gate = self.replay_task(task).await?.or(paused_gate);
        }
        let Self { walk, history, mut unmatched_stop, mut steps, failed_tasks, .. } = self;
        let stop = walk.stop(paused_gate.as_ref());

        // Routers, reducers and used-up bounds fail between tasks, so no task has reported them.
        if let Some(Failure { path, message }) = stop.failure
            && !failed_tasks.contains(&path)
        {
            let recorded = unmatched_stop.take_if(|(at, _)| *at == path).map(|(_, result)| result);
            steps.push(ReplayedStep {
                path,
                recorded,
                replayed: Some(StepResult::Failed(message)),
            });
        }
        let mut unreached: Vec<_> = history.steps.into_iter().collect();
        unreached.sort_unstable_by_key(|(_, step)| step.seq);
        for (path, step) in unreached {
            let recorded = Some(StepResult::Update(step.update.decode()?));
            steps.push(ReplayedStep { path, recorded, replayed: None });
        }
        if let Some((path, result)) = unmatched_stop {
            steps.push(ReplayedStep { path, recorded: Some(result), replayed: None });
        }
        Ok(Replay { steps, state: stop.state })
    }

    /// Replays one task, and returns its ticket if it is the gate at which the run is paused.
    async fn replay_task(
        &mut self,
        Task { ticket, action, state, item, .. }: NodeTask<'a, S, E, W>,
    ) -> Result<Option<Ticket>, RuntimeError> {
        let path = ticket.path().clone();
        let step = self.history.steps.remove(&path);
        let recorded = match &step {
            Some(step) => Some(StepResult::Update(step.update.decode()?)),
            None if self.history.ending.is_none() => return Ok(None),
            None => self.unmatched_stop.take_if(|(at, _)| *at == path).map(|(_, result)| result),
        };

        let attempt = match (action, step.as_ref().and_then(|step| step.answer.as_ref())) {
            (Action::Gate(gate), Some(answer)) => {
                gate.answer(&state, self.env, &answer.decode()?).map_err(StepResult::Failed)
            }
            (Action::Gate(gate), None) => {
                Err(gate.ask(&state, self.env).map_or_else(StepResult::Failed, StepResult::Paused))
            }
            (Action::Work(work), _) => {
                let last_scope = || self.history.conditions.scope.as_str().into();
                let scope = step.map_or_else(last_scope, |step| step.scope);
                let effects = self.history.effects.remove(&path).unwrap_or_default();
                let ctx = Context::replaying(self.history.run, scope, path.clone(), effects);
                let result = work.run(&state, self.env, item, &ctx).await;
                let result = ctx.divergence().map_or(result, |error| Err(error.to_string()));
                result.map_err(StepResult::Failed)
            }
        };
        drop(state);
        let attempt = attempt.and_then(|update| match json::to_value("the update", &update) {
            Ok(value) => Ok((update, value)),
            Err(error) => Err(StepResult::Failed(error.to_string())),
        });

        let mut paused_gate = None;
        let replayed = match attempt {
            Ok((update, value)) => {
                self.walk.complete(ticket, self.steps.len() as u64, update);
                StepResult::Update(value)
            }
            Err(result) => {
                if let StepResult::Failed(message) = &result {
                    self.failed_tasks.push(path.clone());
                    self.walk.fail(ticket, message.clone());
                } else if recorded.is_some() {
                    paused_gate = Some(ticket);
                }
                // A run records only the first of the gates and failures that stopped its branches.
                if recorded.is_none() && self.history.ending != Some(Ending::Finished) {
                    return Ok(None);
                }
                result
            }
        };
        self.steps.push(ReplayedStep { path, recorded, replayed: Some(replayed) });
        Ok(paused_gate)
    }
}
