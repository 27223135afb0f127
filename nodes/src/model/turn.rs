//! One call of a model: within the budget, journaled, and streamed only as far as it is checked.

use std::sync::Arc;

use askgraph_analysis::prose::{Facts, Sentences};
use askgraph_llm::{
    Allowance, CallLog, Completion, Failure, FailureKind, Message, Request, Turn, Weight,
};
use askgraph_runtime::NodeError;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::say;
use askgraph_state::{Consulted, GraphState, Update};

use super::give_up;
use crate::setting::Context;
use crate::{Env, World};

pub struct Spoken {
    pub turn: Result<Turn, Failure>,
    call: Option<CallLog>,
}

/// What the run may still spend, in so many equal shares.
pub fn purse(state: &GraphState, env: &Env, shares: usize) -> Allowance {
    let (budget, shares) = (env.agent.budget, shares.max(1));
    let whole = Allowance { tokens: budget.tokens, cost: budget.cost };
    let own = state.model.as_ref().and_then(|model| model.purse).unwrap_or(whole);
    let calls = state.model.as_ref().map_or(&[][..], |model| &model.calls);
    let tokens = calls.iter().map(|call| call.input_tokens + call.output_tokens).sum();
    let cost: f64 = calls.iter().filter_map(|call| call.cost).sum();
    Allowance {
        tokens: own.tokens.saturating_sub(tokens) / shares as u64,
        cost: own.cost.map(|most| (most - cost).max(0.0) / shares as f64),
    }
}

/// With `facts`, each sentence that they bear out is streamed, up to the first that they do not.
pub async fn take(
    (weight, request): (Weight, &Request),
    facts: Option<&Facts<'_>>,
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Spoken, NodeError> {
    // After the opening two, each of these is a turn, or the complaint about one.
    let turns = request.messages.iter().skip(2).filter(|it| !matches!(it, Message::Tool { .. }));
    if turns.count() >= env.agent.budget.turns as usize {
        let message = "It has taken all of its turns.".into();
        let turn = Err(Failure { kind: FailureKind::OverBudget, message });
        return Ok(Spoken { turn, call: None });
    }
    let speak = |world: Arc<World>| async move {
        let Some(client) = world.models.get(weight) else {
            let message = world.models_fault.clone().unwrap_or("None is configured now.".into());
            return Err(Failure { kind: FailureKind::Down, message });
        };
        let (mut sentences, mut facts) = (Sentences::default(), facts);
        let mut release = |sentence: String| {
            facts = facts.filter(|facts| facts.unfounded(&sentence).is_none());
            if facts.is_some() {
                // The reply is whole without its stream.
                let _ = context.emit_chunk("answer", &sentence);
            }
        };
        let mut on_text = |piece: &str| sentences.push(piece).into_iter().for_each(&mut release);
        let completion = client.complete(request, purse(state, env, 1), &mut on_text).await;
        sentences.rest().into_iter().filter(|_| completion.turn.is_ok()).for_each(release);
        Ok(completion)
    };
    Ok(match context.effect("model", &(weight, request), speak).await? {
        Ok(Completion { turn, call }) => Spoken { turn, call: Some(call) },
        Err(failure) => Spoken { turn: Err(failure), call: None },
    })
}

impl Spoken {
    /// The update, with the call's cost booked.
    pub fn booked(&self, mut update: Update) -> Update {
        if let Some(call) = &self.call {
            let tokens = call.input_tokens + call.output_tokens;
            update.note += &format!(" ({}, {tokens} tokens)", call.model);
            update.model.insert(0, Consulted::Called(call.clone()));
        }
        update
    }

    /// The end of the run, if the model cannot be asked again.
    pub fn fatal(&self, state: &GraphState, node: &str) -> Option<Update> {
        let Failure { kind, message } = self.turn.as_ref().err()?;
        let issue = match kind {
            FailureKind::Malformed => return None,
            FailureKind::OverBudget => out_of_budget(state, message),
            FailureKind::Down | FailureKind::Rejected => {
                let message = say!(
                    state.language,
                    "The language model is not available, so this was read without it. {message}",
                    "语言模型暂不可用，这个问题是在没有模型的情况下理解的。{message}"
                );
                Issue::new(Gate::ModelDown, "", message)
            }
        };
        Some(self.booked(give_up(state, node, vec![issue])))
    }
}

pub fn out_of_budget(state: &GraphState, cause: &str) -> Issue {
    let message = say!(
        state.language,
        "The language model found no answer within its budget. {cause}",
        "语言模型没能在预算内找到答案。{cause}"
    );
    Issue::new(Gate::Budget, "", message)
}
