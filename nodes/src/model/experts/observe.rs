//! Tells the model what its calls gave, and ends a loop that has finished or goes round in circles.

use askgraph_llm::Message;
use askgraph_prompts::experts::{Action, Report, Standing};
use askgraph_prompts::results::{self, Rows};
use askgraph_state::{Basis, Consulted, GraphState, Part, Update};

use super::calls::{REPEATED, pending};
use crate::Env;
use crate::model::narrate::rows_of;
use crate::model::{changing, consultation, give_up, turn};
use crate::setting::{Step, counted};

pub fn run(state: &GraphState, env: &Env) -> Step {
    if state.halt.is_some() || !state.held.is_empty() {
        return Ok(Update::noting("a call stopped the loop"));
    }
    let (model, calls) = (consultation(state)?, pending(state, env));
    let (mut told, mut results) = (Vec::new(), model.evidence.len());
    for observation in &model.observations {
        let result = observation.evidence.iter().map(|part| {
            results += 1;
            format!("Result {results}\n{}\n", shown(part, env))
        });
        let content = result.collect::<String>() + &observation.text;
        told.push(Message::Tool { call_id: observation.call.clone(), content });
    }
    let mut report = None;
    for call in &calls {
        let Ok(Action::Finish(own)) = &call.action else { continue };
        let objection = match own.result {
            _ if !own.status.is_done() => None,
            _ if model.observations.iter().any(|it| it.failed) => Some("Not yet: a call failed."),
            Some(number) if !(1..=results).contains(&number) => Some("There is no such result."),
            _ => None,
        };
        report = report.or(objection.is_none().then(|| own.clone()));
        let content = objection.unwrap_or("Noted.").into();
        told.push(Message::Tool { call_id: call.id.clone(), content });
    }
    let is_repeat =
        |it: &Message| matches!(it, Message::Tool { content, .. } if content == REPEATED);
    let circles =
        !told.is_empty() && told.iter().all(is_repeat) && model.conversation.iter().any(is_repeat);
    if circles && results == 0 {
        return Ok(give_up(
            state,
            "observe",
            vec![turn::out_of_budget(state, "It kept repeating itself.")],
        ));
    }
    let stopped =
        circles.then_some(Report { status: Standing::DoneWithConcerns, result: None, text: None });
    let note = format!(
        "answered {}{}",
        counted(told.len(), "call", "calls"),
        if circles { ", all repeats" } else { "" }
    );
    let ended = report.or(stopped).map(Consulted::Reported);
    Ok(changing(note, [Consulted::Told(told)].into_iter().chain(ended)))
}

fn shown(part: &Part, env: &Env) -> String {
    let rows = rows_of(part, env);
    // A governed answer's sentence says how the question was read, and it holds figures.
    match part.basis == Basis::Governed && rows == Rows::Sent {
        true => format!(
            "{}\n{}",
            results::clipped(&part.answer, 600),
            results::table(&part.table, rows)
        ),
        false => results::table(&part.table, rows),
    }
}
