//! One turn of an expert or a subagent.

use askgraph_llm::{Message, Request, Weight};
use askgraph_prompts::experts::{Report, Standing, tools, with_written_call};
use askgraph_prompts::results::Rows;
use askgraph_state::{Consulted, GraphState};

use super::offered;
use crate::Env;
use crate::model::narrate::{facts, rows_of};
use crate::model::{changing, consultation, turn};
use crate::setting::{Context, Step};

pub async fn run(state: &GraphState, env: &Env, context: &Context) -> Step {
    let model = consultation(state)?;
    let request =
        Request { messages: model.conversation.clone(), tools: tools(&offered(state, env)) };
    let is_light = model.subagent.as_ref().is_some_and(|subagent| !subagent.heavy);
    let weight = if is_light { Weight::Light } else { Weight::Heavy };
    // Words that rest on no result are never shown, and neither are a subagent's.
    let is_informed = model.evidence.last().is_some_and(|it| rows_of(it, env) != Rows::KeptBack);
    let facts = (is_informed && state.within.is_none()).then(|| facts(state, env)).transpose()?;
    let spoken = turn::take((weight, &request), facts.as_ref(), state, env, context).await?;
    if let Some(end) = spoken.fatal(state, "think") {
        return Ok(end);
    }
    let turn = match spoken.turn.clone() {
        Ok(turn) => with_written_call(turn, format!("written_{}", model.conversation.len())),
        Err(failure) => {
            let said = Consulted::Said(Message::User(failure.message));
            return Ok(spoken.booked(changing("the reply could not be read", [said])));
        }
    };
    // A model may write any name, and the note is shown.
    let names = turn.calls.iter().map(|call| {
        request
            .tools
            .iter()
            .find(|it| it.name == call.name)
            .map_or("an unknown tool", |it| &it.name)
    });
    let (note, report) = match names.collect::<Vec<_>>().join(", ") {
        none if none.is_empty() => {
            let text = Some(turn.text.clone());
            ("replied in words".into(), Some(Report { status: Standing::Done, result: None, text }))
        }
        names => (format!("called {names}"), None),
    };
    let said = [Consulted::Said(Message::Assistant(turn))];
    Ok(spoken.booked(changing(note, said.into_iter().chain(report.map(Consulted::Reported)))))
}
