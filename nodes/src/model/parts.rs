//! Answers each of a request's separate questions in a workflow of its own, and joins the answers.

use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::say;
use askgraph_state::{Consultation, Consulted, GraphState, Halt, Presentation, Status, Update};

use super::{changing, consultation, nested, turn};
use crate::Env;
use crate::setting::{Step, counted};

/// Each begins with the grammar, so a part that needs no model spends nothing.
pub fn each(state: &GraphState, env: &Env) -> Vec<GraphState> {
    let errands = state.model.as_ref().map_or(&[][..], |model| &model.errands);
    let purse = Some(turn::purse(state, env, errands.len()));
    let start = errands.iter().map(|errand| GraphState {
        model: Some(Consultation { purse, errands: vec![errand.clone()], ..Default::default() }),
        ..nested(state, &errand.words, None)
    });
    start.collect()
}

pub fn leave(state: GraphState) -> Update {
    let calls = state.model.iter().flat_map(|model| model.calls.clone()).map(Consulted::Called);
    let update = changing("", calls.chain([Consulted::Answered(state.as_part())]));
    Update { outputs: state.outputs, ..update }
}

/// The request counts as answered only if every part is.
pub fn combine(state: &GraphState, _: &Env) -> Step {
    let (parts, language) = (&consultation(state)?.parts, state.language);
    let lines: Vec<_> = (parts.iter())
        .map(|part| say!(language, "“{}”: {}", "“{}”：{}", part.question, part.answer))
        .collect();
    let is_open = |status| !matches!(status, Status::Answered | Status::Explained);
    let open: Vec<_> =
        parts.iter().filter(|it| is_open(it.status)).map(|it| &*it.question).collect();
    let note = format!("{}, {} unanswered", counted(parts.len(), "part", "parts"), open.len());
    if !open.is_empty() {
        let issues = vec![Issue::new(Gate::Coverage, open.join(", "), lines.join("\n"))];
        let halt = Halt { node: "part".into(), issues, fault: None, retrying: false };
        return Ok(Update { halt: Some(halt), ..Update::noting(note) });
    }
    let presentation =
        Presentation { sentence: lines.join("\n"), chart: None, read_as: Vec::new() };
    Ok(Update {
        table: parts.first().filter(|_| !state.explain_only).map(|part| part.table.clone()),
        presentation: Some(presentation),
        ..Update::noting(note)
    })
}
