//! Has the light model say which expert the request is for, and whether it holds several questions.

use askgraph_llm::Weight;
use askgraph_prompts::errands::{self, Errand};
use askgraph_prompts::experts::Expert;
use askgraph_semantic::issue::Gate;
use askgraph_semantic::resolver::{Cue, CueKind};
use askgraph_state::{Consulted, GraphState, Update};

use super::{changing, consultation, cues, turn};
use crate::Env;
use crate::setting::{Context, Step};

pub async fn run(state: &GraphState, env: &Env, context: &Context) -> Step {
    let (cues, model) = (cues(state, env)?, consultation(state)?);
    if !model.errands.is_empty() {
        return Ok(routed(model.errands.clone(), &cues, state));
    }
    let request = errands::request(&state.question);
    let spoken = turn::take((Weight::Light, &request), None, state, env, context).await?;
    if let Some(end) = spoken.fatal(state, "dispatch") {
        return Ok(end);
    }
    let turn = spoken.turn.clone().unwrap_or_default();
    let errands = errands::read(&turn, &state.question, &env.resolver(state)?, &cues);
    Ok(spoken.booked(routed(errands, &cues, state)))
}

fn routed(errands: Vec<Errand>, cues: &[Cue], state: &GraphState) -> Update {
    let may_be_a_ledger = state.discovered.is_some()
        && !cues.iter().any(|cue| matches!(cue.kind, CueKind::Beyond(_)))
        && state.halt.iter().flat_map(|halt| &halt.issues).all(|it| it.gate != Gate::Context);
    let (note, expert) = match &errands[..] {
        [Errand { expert: Expert::Query, .. }] if may_be_a_ledger => {
            ("to the planner".into(), None)
        }
        [only] => (format!("to the {} expert", only.expert.name()), Some(only.expert)),
        several => (format!("{} separate questions", several.len()), None),
    };
    changing(note, [Consulted::Routed(errands)].into_iter().chain(expert.map(Consulted::HandedTo)))
}
