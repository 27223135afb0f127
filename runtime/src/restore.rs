//! Finds where a stored run stands in today's graph. Runs no node and writes nothing.
//!
//! The graph is walked again with the recorded updates in place of the nodes. That rebuilds the
//! state and the retry counts, and shows whether a changed graph still leads to the same place.

use askgraph_graph::{State, StepPath, Task, Walk};
use serde_json::Value;

use crate::error::RuntimeError;
use crate::executor::{Answered, Position};
use crate::history::History;
use crate::journal::Stopwatch;
use crate::node::Action;
use crate::run_id::RunId;
use crate::workflow::Workflow;

pub(crate) fn restore<'a, S: State, E, W>(
    workflow: &'a Workflow<S, E, W>,
    env: &'a E,
    mut history: History,
) -> Result<Position<'a, S, E, W>, RuntimeError> {
    let cause = if history.conditions.graph == workflow.fingerprint() {
        "the graph has the same shape, so a router or a list of items has changed"
    } else {
        "the graph's shape has changed"
    };
    let run = history.run;
    let refuse = |fault| RuntimeError::GraphChanged { run, reason: format!("{fault} ({cause})") };

    let mut position = Position::new(Walk::new(&workflow.graph, env, history.initial.decode()?));
    while let Some(task) = position.walk.next_task() {
        let Some(step) = history.steps.remove(task.ticket.path()) else {
            position.offered.push_back(task);
            continue;
        };
        let Task { ticket, state, parents, .. } = task;
        drop(state);
        if parents != step.parents {
            return Err(refuse(format!("step `{}` now follows other steps", ticket.path())));
        }
        if step.seq > history.last_snapshot {
            position.snapshots.count_step(step.update.len());
        }
        history.effects.remove(ticket.path());
        position.walk.complete(ticket, step.seq, step.update.decode()?);
    }
    if let Some((path, _)) = history.steps.iter().min_by_key(|(_, step)| step.seq) {
        return Err(refuse(format!("the recorded step `{path}` is no longer reached")));
    }
    position.effects = history.effects;
    Ok(position)
}

/// Puts `answer` to the gate at `path`, and takes the gate out of the tasks still to run.
pub(crate) fn answer_gate<S: State, E, W>(
    position: &mut Position<'_, S, E, W>,
    env: &E,
    run: RunId,
    path: &StepPath,
    answer: Value,
) -> Result<Answered<S>, RuntimeError> {
    let place = position.offered.iter().position(|task| task.ticket.path() == path);
    let task = place.and_then(|place| position.offered.remove(place));
    let Some(Task { action: Action::Gate(gate), ticket, state, parents, .. }) = task else {
        let reason = format!("its steps no longer lead to the gate `{path}`");
        return Err(RuntimeError::GraphChanged { run, reason });
    };
    let stopwatch = Stopwatch::start();
    let update = gate
        .answer(&state, env, &answer)
        .map_err(|message| RuntimeError::AnswerRejected { node: path.node.to_string(), message })?;
    Ok(Answered { ticket, parents, timing: stopwatch.stop(), answer, update })
}
