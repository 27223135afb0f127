//! The tools that are on offer, and which of a turn's calls may run.

use askgraph_llm::{Message, ToolCall};
use askgraph_prompts::experts::{Action, action};
use askgraph_state::GraphState;

use super::python;
use crate::Env;

const MOST_AT_ONCE: usize = 8;
pub const REPEATED: &str = "You made this call before. Use its result, or finish.";

#[derive(Clone)]
pub struct Call {
    pub id: String,
    /// The error is for the model.
    pub action: Result<Action, String>,
}

/// They follow from the expert, the role and the agent's settings. Nothing that a model reads or
/// writes adds to them.
pub fn offered(state: &GraphState, env: &Env) -> Vec<&'static str> {
    let (Some(model), Ok(scope)) = (&state.model, env.scope(state)) else { return Vec::new() };
    let is_allowed = |tool: &&str| match *tool {
        "run_sql" => scope.may_explore() && !(scope.needs_approval() && state.within.is_some()),
        "run_python" => python::is_offered(model),
        "find_values" => env.agent.send_rows,
        "delegate" => model.subagent.is_none(),
        _ => true,
    };
    let asked = model.subagent.as_ref().and_then(|subagent| subagent.tools.as_ref());
    let is_asked = |tool: &&str| asked.is_none_or(|asked| asked.iter().any(|it| it == tool));
    let tools = model.expert.iter().flat_map(|expert| expert.tools()).copied();
    tools.filter(is_allowed).filter(is_asked).collect()
}

/// Those of the model's last turn, while they are unanswered.
pub fn pending(state: &GraphState, env: &Env) -> Vec<Call> {
    let conversation = state.model.as_ref().map_or(&[][..], |model| &model.conversation);
    let Some((Message::Assistant(turn), before)) = conversation.split_last() else {
        return Vec::new();
    };
    let earlier = before.iter().flat_map(|message| match message {
        Message::Assistant(turn) => &turn.calls[..],
        _ => &[],
    });
    let offered = offered(state, env);
    let needs_approval = env.scope(state).is_ok_and(|scope| scope.needs_approval());
    let read = |(at, call): (usize, &ToolCall)| {
        let is_same =
            |other: &ToolCall| other.name == call.name && other.arguments == call.arguments;
        let is_repeat = earlier.clone().chain(&turn.calls[..at]).any(is_same);
        let action = match action(call, &offered) {
            _ if at >= MOST_AT_ONCE => Err(format!("A turn has at most {MOST_AT_ONCE} calls.")),
            finish @ Ok(Action::Finish(_)) => finish,
            Ok(Action::RunSql { .. }) if needs_approval && at > 0 => {
                Err("Send one query, as the only call.".into())
            }
            // Code that came before its inputs may come again.
            Ok(Action::RunPython { code }) if !python::has_run(&code, state) => {
                Ok(Action::RunPython { code })
            }
            _ if is_repeat => Err(REPEATED.into()),
            Ok(Action::Ask { question: text } | Action::Delegate { task: text, .. })
                if text.trim().is_empty() || text.chars().count() > 2_000 =>
            {
                Err("It must have 1 to 2,000 characters.".into())
            }
            Ok(Action::Delegate { subagent, .. }) if !knows(state, &subagent) => {
                Err("There is no such subagent.".into())
            }
            action => action,
        };
        Call { id: call.id.clone(), action }
    };
    turn.calls.iter().enumerate().map(read).collect()
}

fn knows(state: &GraphState, subagent: &str) -> bool {
    let briefing = state.model.iter().flat_map(|model| &model.briefing);
    briefing.flat_map(|it| &it.subagents).any(|it| it.name == subagent)
}
