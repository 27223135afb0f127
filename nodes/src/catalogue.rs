//! Answers questions about the project itself, with no query.

use std::sync::Arc;

use askgraph_analysis::catalogue;
use askgraph_semantic::resolver::Intent;
use askgraph_state::{GraphState, Presentation, Update};

use crate::Env;
use crate::setting::{Step, counted, given};

pub fn run(state: &GraphState, env: &Env) -> Step {
    let Intent::Catalogue { about } = given(&state.intent, "intent")? else {
        return Err("the intent is not a question about the catalogue".into());
    };
    let scope = env.admitted(state)?;
    let (sentence, table) = catalogue(about, env.describer(state), &|it| scope.may_know(it));
    let note = format!("described {}", counted(table.rows.len(), "thing", "things"));
    let presentation = Presentation { sentence, chart: None, read_as: Vec::new() };
    Ok(Update {
        table: Some(Arc::new(table)),
        presentation: Some(presentation),
        ..Update::noting(note)
    })
}
