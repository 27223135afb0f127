//! Chooses one reading and writes its ledger, or asks back, or refuses.

use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::resolver::{Clarification, Stop};
use askgraph_semantic::say;
use askgraph_state::{GraphState, Update};

use crate::Env;
use crate::clarify::MOST_CLARIFICATIONS;
use crate::setting::{Step, given, refuse};

pub fn run(state: &GraphState, env: &Env) -> Step {
    Ok(match env.resolver(state)?.propose(given(&state.discovered, "discovered")?) {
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

fn ask(mut clarification: Clarification, state: &GraphState) -> Update {
    let round = state.decisions.len() + 1;
    if round > MOST_CLARIFICATIONS as usize {
        let words = clarification.issue.words;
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
