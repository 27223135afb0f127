//! Checks that a stored run can go on in today's graph. Runs no node and writes nothing.
//!
//! The graph is walked with the recorded updates in place of the nodes, which shows whether a
//! changed graph still leads to the same place.

use std::collections::HashSet;

use askgraph_graph::{State, StepPath, Task, Walk};

use crate::error::RuntimeError;
use crate::history::History;
use crate::node::{Body, Input};
use crate::workflow::{NodeWalk, Workflow};

pub(crate) struct Check<'a> {
    history: &'a History,
    cause: &'static str,
    reached: HashSet<StepPath>,
}

/// `graph` is the fingerprint on which the run last ran, and `awaited` the steps that it is about to
/// go on from.
pub(crate) fn check<'a, S: State, E, W>(
    workflow: &Workflow<S, E, W>,
    env: &E,
    history: &History,
    graph: &str,
    mut awaited: impl Iterator<Item = &'a StepPath>,
) -> Result<(), RuntimeError> {
    let cause = if graph == workflow.fingerprint() {
        "the graph has the same shape, so a router or a list of items has changed"
    } else {
        "the graph's shape has changed"
    };
    let mut check = Check { history, cause, reached: HashSet::new() };
    check.walk(Walk::new(&workflow.graph, env, history.saved(1).output()?), env)?;
    let mut recorded = history.steps().map(|(_, step)| &step.path);
    if let Some(path) = recorded.find(|path| !check.covers(path)) {
        return Err(check.refuse(format!("the recorded step `{path}` is no longer reached")));
    }
    match awaited.find(|path| !check.reached.contains(path)) {
        Some(path) => {
            Err(check.refuse(format!("its steps no longer lead to `{path}`, where it waits")))
        }
        None => Ok(()),
    }
}

impl Check<'_> {
    pub fn walk<S: State, E, W>(
        &mut self,
        mut walk: NodeWalk<'_, S, E, W>,
        env: &E,
    ) -> Result<(), RuntimeError> {
        let history = self.history;
        while let Some(Task { ticket, action, state, item, parents, .. }) = walk.next_task() {
            let path = ticket.path();
            self.reached.insert(path.clone());
            let (step, entered) = (history.step(path), history.entered(path));
            if step.or(entered).is_some_and(|saved| *history.parents(saved) != *parents) {
                return Err(self.refuse(format!("step `{path}` now follows other steps")));
            }
            if let Some(step) = step {
                let output = step.step_output::<S::Update>()?;
                if step.entry.input.is_some() {
                    let (mut edited, mut changes) =
                        (S::clone(&state), output.changes.iter().cloned());
                    changes
                        .try_for_each(|it| it.apply_to(&mut edited))
                        .map_err(RuntimeError::InvalidEdit)?;
                }
                drop(state);
                walk.complete(ticket, step.seq, output);
                continue;
            }
            match (&action.body, history.answer(path)?, entered) {
                (Body::Gate(gate), Some(answer), _) => {
                    gate.answer(&state, env, &answer).map_err(|fault| {
                        RuntimeError::AnswerRejected {
                            node: path.qualified_node(),
                            message: fault.message,
                        }
                    })?;
                }
                (_, Some(_), _) => return Err(self.refuse(format!("`{path}` is no longer a gate"))),
                (Body::Subgraph(subgraph), _, Some(entered)) => {
                    subgraph.check(
                        self,
                        Input { state: &*state, env, item: item.as_ref() },
                        path,
                        entered,
                    )?;
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The inside of a subgraph that has finished no longer matters.
    fn covers(&self, path: &StepPath) -> bool {
        self.reached.contains(path)
            || path.within.as_ref().is_some_and(|outer| self.history.is_settled(outer))
    }

    fn refuse(&self, fault: String) -> RuntimeError {
        RuntimeError::GraphChanged {
            run: self.history.run,
            reason: format!("{fault} ({})", self.cause),
        }
    }
}
