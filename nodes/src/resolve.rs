//! Finds the project's names in the question, and what must be looked up in the data.

use askgraph_state::{GraphState, Update};

use crate::Env;
use crate::setting::{Step, counted};

pub fn run(state: &GraphState, env: &Env) -> Step {
    let (mut reading, scope) = (env.resolver(state)?.read(), env.admitted(state)?);
    reading.lookups.retain(|field| scope.may_use(field));
    for candidate in &mut reading.candidates {
        candidate.senses.retain(|sense| scope.may_know(sense));
    }
    let names = counted(reading.candidates.len(), "name", "names");
    let note = match (reading.lookups.len(), reading.unexplained.join("”, “")) {
        (0, _) => format!("{names}; nothing to look up"),
        (fields, words) if words.is_empty() => {
            format!(
                "{names}; a word may also be a value in one of {}",
                counted(fields, "field", "fields")
            )
        }
        (fields, words) => {
            format!("{names}; “{words}” may be in one of {}", counted(fields, "field", "fields"))
        }
    };
    Ok(Update { reading: Some(reading), ..Update::noting(note) })
}
