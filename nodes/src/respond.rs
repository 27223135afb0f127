//! Settles the run's outcome. An answer carries the fingerprint and hash that prove it.

use askgraph_semantic::contract::Contract;
use askgraph_semantic::issue::Gate;
use askgraph_state::{GraphState, Response, Status, Update};

use crate::setting::{Step, given};
use crate::{Env, guidance};

pub fn run(state: &GraphState, env: &Env) -> Step {
    let (note, mut response) = match &state.halt {
        Some(halt) => {
            let (status, word) = match halt.fault {
                Some(_) => (Status::Failed, "failed"),
                None => (Status::Refused, "refused"),
            };
            let mut messages: Vec<_> =
                halt.issues.iter().map(|issue| issue.message.as_str()).collect();
            // The unknown word may be one of a catalogue that could not be read.
            if halt.issues.iter().any(|issue| issue.gate == Gate::KnownWords) {
                messages.extend(env.project.unread.iter().map(String::as_str));
            }
            let answer = messages.join(state.language.pick(" ", ""));
            (
                format!("{word} at {}", halt.node),
                Response { status, answer, fingerprint: None, data_hash: None },
            )
        }
        None => {
            let (status, word) = match state.table {
                Some(_) => (Status::Answered, "answered"),
                None => (Status::Explained, "explained"),
            };
            let response = Response {
                status,
                answer: given(&state.presentation, "presentation")?.sentence.clone(),
                fingerprint: state.contract.as_ref().map(Contract::fingerprint),
                data_hash: state.table.as_ref().map(|table| table.data_hash.clone()),
            };
            (word.to_owned(), response)
        }
    };
    response.answer = [vec![response.answer], guidance::notices(state)]
        .concat()
        .join(state.language.pick(" ", ""));
    Ok(Update { response: Some(response), ..Update::noting(note) })
}
