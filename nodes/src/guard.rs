//! Holds a person's SQL against the project and their rights, before anything runs.

use askgraph_semantic::say;
use askgraph_state::{GraphState, Presentation, Update};

use crate::Env;
use crate::approve::to_hold;
use crate::explore::admit;
use crate::setting::{Step, counted, refuse};

pub fn run(state: &GraphState, env: &Env) -> Step {
    let admitted = match admit(&state.question, state, env)? {
        Ok(admitted) => admitted,
        Err(issue) => return Ok(refuse("guard", vec![issue])),
    };
    let datasets = counted(admitted.datasets.len(), "dataset", "datasets");
    let update = Update::noting(format!("one read-only SELECT over {datasets}"));
    if !state.explain_only {
        let held = to_hold(&state.question, &admitted, &state.approved).into_iter().collect();
        return Ok(Update { held, ..update });
    }
    let sentence =
        say!(state.language, "The guard admits this statement.", "这条语句可以通过检查。");
    Ok(Update {
        statements: vec![admitted.statement.sql().to_owned()],
        presentation: Some(Presentation { sentence, chart: None, read_as: Vec::new() }),
        ..update
    })
}
