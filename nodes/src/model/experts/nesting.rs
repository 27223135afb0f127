//! The tool calls that run a workflow of their own: a governed question, or a subagent's task.

use askgraph_prompts::experts::{Action, Standing};
use askgraph_semantic::issue::Gate;
use askgraph_state::{Consultation, Consulted, GraphState, Observation, Status, Update};

use super::calls::pending;
use crate::Env;
use crate::model::{changing, nested, turn};

pub fn questions(state: &GraphState, env: &Env) -> Vec<GraphState> {
    let asked = pending(state, env).into_iter().filter_map(|call| match call.action {
        Ok(Action::Ask { question }) => Some(nested(state, &question, Some(&call.id))),
        _ => None,
    });
    asked.collect()
}

pub fn answered(state: GraphState) -> Update {
    if let Some(update) = forbidden(&state) {
        return update;
    }
    // A refusal after the queries may quote the data, or a source's own names.
    let may_be_told = state.results.is_empty() && state.halt.iter().all(|it| it.fault.is_none());
    let (call, part) = (call_of(&state), state.as_part());
    let observation = match part.status {
        Status::Answered => {
            Observation { call, failed: false, text: String::new(), evidence: Some(part) }
        }
        _ => {
            let text =
                if may_be_told { part.answer } else { "The data could not answer it.".into() };
            Observation { call, failed: true, text, evidence: None }
        }
    };
    changing("", [Consulted::Observed(observation)])
}

pub fn tasks(state: &GraphState, env: &Env) -> Vec<GraphState> {
    let Some(model) = &state.model else { return Vec::new() };
    let delegated: Vec<_> = (pending(state, env).into_iter())
        .filter_map(|call| match call.action {
            Ok(Action::Delegate { subagent, task }) => Some((call.id, subagent, task)),
            _ => None,
        })
        .collect();
    // One share stays with the expert, which has yet to conclude.
    let purse = Some(turn::purse(state, env, delegated.len() + 1));
    let start = |(call, name, task): &(String, String, String)| {
        let mut subagents = model.briefing.iter().flat_map(|briefing| &briefing.subagents);
        let subagent = subagents.find(|it| it.name == *name).cloned();
        GraphState {
            clock: state.clock.clone(),
            model: Some(Consultation {
                purse,
                expert: model.expert,
                subagent,
                ..Default::default()
            }),
            ..nested(state, task, Some(call))
        }
    };
    delegated.iter().map(start).collect()
}

pub fn reported(state: GraphState) -> Update {
    let model = state.model.clone().unwrap_or_default();
    let mut update = forbidden(&state).unwrap_or_else(|| {
        let report = model.report.as_ref();
        let status = report.map_or(Standing::Blocked, |report| report.status);
        let stopped = state.halt.iter().flat_map(|halt| &halt.issues).map(|it| &*it.message).next();
        let said = report.and_then(|report| report.text.as_deref()).or(stopped);
        let observation = Observation {
            call: call_of(&state),
            failed: !status.is_done(),
            text: format!("{}. {}", status.name(), said.unwrap_or_default()),
            evidence: model.cited().filter(|_| status.is_done()).cloned(),
        };
        changing("", [Consulted::Observed(observation)])
    });
    update.model.extend(model.calls.into_iter().map(Consulted::Called));
    update
}

/// A refused permission ends the whole run, so that nothing is tried against it twice.
fn forbidden(state: &GraphState) -> Option<Update> {
    let halt = state.halt.clone()?;
    let is_forbidden = halt.issues.iter().any(|issue| issue.gate == Gate::Permission);
    is_forbidden.then(|| Update { halt: Some(halt), ..Update::default() })
}

fn call_of(state: &GraphState) -> String {
    state.within.as_ref().and_then(|within| within.call.clone()).unwrap_or_default()
}
