//! Chooses one reading and writes its ledger, or asks back, or refuses.

use askgraph_policies::Scope;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::resolver::{Clarification, Decision, Offer, Stop};
use askgraph_semantic::say;
use askgraph_state::{GraphState, Update};

use crate::Env;
use crate::clarify::MOST_CLARIFICATIONS;
use crate::setting::{Step, given, refuse};

pub fn run(state: &GraphState, env: &Env) -> Step {
    let scope = env.admitted(state)?;
    let proposed = match env.resolver(state)?.propose(given(&state.discovered, "discovered")?) {
        Ok(proposal) => scope.check(&proposal).map(|()| proposal).map_err(Stop::Refuse),
        Err(Stop::Ask(it)) if scope.is_restricted() => Err(permitted(it, state, env, &scope)),
        stopped => stopped,
    };
    Ok(match proposed {
        Ok(proposal) => {
            let bound: Vec<_> = (proposal.ledger.iter())
                .map(|entry| {
                    format!(
                        "“{}” as {}",
                        entry.words,
                        env.describer(state).binding(&entry.binding).0
                    )
                })
                .collect();
            Update {
                proposal: Some(proposal),
                ..Update::noting(format!("bound {}", bound.join(", ")))
            }
        }
        Err(Stop::Ask(clarification)) => ask(clarification, state),
        Err(Stop::Refuse(issues)) => refuse("confirm", issues),
    })
}

/// An option that the role forbids would name what it withholds.
fn permitted(asked: Clarification, state: &GraphState, env: &Env, scope: &Scope) -> Stop {
    let Clarification { issue, options: all } = asked;
    let mut options = all.clone();
    options.retain(|it| leads_somewhere(&state.decisions, &it.decision, state, env, scope));
    for (number, option) in (1_usize..).zip(&mut options) {
        (option.id, option.recommended) = (number.to_string(), number == 1);
    }
    match options.is_empty() {
        true => match shared_refusal(&all, state, env) {
            Some(issues) => Stop::Refuse(issues),
            None => scope.refusal(&issue.words).into(),
        },
        false => Stop::Ask(Clarification { issue, options }),
    }
}

/// Why the question fails whichever option is picked. That is not the role's doing, and names no option.
fn shared_refusal(options: &[Offer], state: &GraphState, env: &Env) -> Option<Vec<Issue>> {
    let mut refusals = options.iter().map(|option| {
        let made = [&state.decisions[..], std::slice::from_ref(&option.decision)].concat();
        match env.resolver(state).ok()?.with_decisions(&made).propose(state.discovered.as_ref()?) {
            Err(Stop::Refuse(issues)) => Some(issues),
            _ => None,
        }
    });
    let first = refusals.next()??;
    (options.len() > 1 && refusals.all(|it| it.as_ref() == Some(&first))).then_some(first)
}

fn leads_somewhere(
    made: &[Decision],
    next: &Decision,
    state: &GraphState,
    env: &Env,
    scope: &Scope,
) -> bool {
    // Discovery offers only spellings that the role may know.
    if matches!(next, Decision::Reword(_)) {
        return true;
    }
    let made = [made, std::slice::from_ref(next)].concat();
    let (Ok(resolver), Some(found)) = (env.resolver(state), &state.discovered) else {
        return false;
    };
    match resolver.with_decisions(&made).propose(found) {
        Ok(proposal) => scope.check(&proposal).is_ok(),
        Err(Stop::Ask(again)) if made.len() <= MOST_CLARIFICATIONS as usize => {
            again.options.iter().any(|it| leads_somewhere(&made, &it.decision, state, env, scope))
        }
        Err(_) => false,
    }
}

pub(crate) fn ask(mut clarification: Clarification, state: &GraphState) -> Update {
    let (language, Issue { gate, words, message }) = (state.language, clarification.issue.clone());
    let to_the_model = Decision::Pick { topic: "reader".into(), key: "model".into() };
    if gate == Gate::KnownWords && state.model.is_some() {
        // A mistyped value needs no model, and only the user may correct it.
        let mut near = state.discovered.iter().flat_map(|found| &found.near);
        let is_a_slip = near.any(|near| near.is_likely_value(&state.question));
        if !is_a_slip || state.decisions.contains(&to_the_model) {
            let near: Vec<_> = clarification.options.iter().map(|it| it.label.clone()).collect();
            let near = language.any_of(&near);
            let message = say!(
                language,
                "I do not know “{words}”. The nearest that I know is {near}.",
                "我不认识“{words}”。最接近的是{near}。"
            );
            return refuse("confirm", vec![Issue::new(gate, words, message)]);
        }
        clarification.options.push(Offer {
            id: (clarification.options.len() + 1).to_string(),
            label: say!(language, "none of these; let a model read it", "都不是，交给模型理解"),
            recommended: false,
            decision: to_the_model,
        });
    }
    if state.within.is_some() {
        // The options may be stored values, and whoever asked may be a model.
        let message = say!(
            language,
            "{message} Ask it on its own to choose.",
            "{message}请单独提问以便选择。"
        );
        return refuse("confirm", vec![Issue::new(Gate::Clarify, words, message)]);
    }
    let round = state.decisions.len() + 1;
    if round > MOST_CLARIFICATIONS as usize {
        let message = say!(
            state.language,
            "After {MOST_CLARIFICATIONS} questions back, “{words}” is still unclear. Ask again with more exact names.",
            "已经确认了{MOST_CLARIFICATIONS}次，“{words}”仍不明确。请用更准确的名称重新提问。"
        );
        return refuse("confirm", vec![Issue::new(Gate::Clarify, words, message)]);
    }
    // An answer that is sent twice must not also answer the run's next question.
    for option in clarification.options.iter_mut().filter(|_| round > 1) {
        option.id = format!("{round}.{}", option.id);
    }
    let note = format!("{}: {}", clarification.issue.gate, clarification.issue.message);
    Update { clarification: Some(clarification), ..Update::noting(note) }
}
