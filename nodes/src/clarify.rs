//! The gate at which a run waits for a person to pick an option.

use askgraph_semantic::resolver::Clarification;
use askgraph_state::{GraphState, Update};

use crate::Env;

pub const MOST_CLARIFICATIONS: u32 = 2;

pub fn prompt(state: &GraphState, _: &Env) -> Option<Clarification> {
    state.clarification.clone()
}

pub fn accept(state: &GraphState, _: &Env, option_id: String) -> Result<Update, String> {
    let options = state.clarification.iter().flat_map(|clarification| &clarification.options);
    let Some(option) = options.clone().find(|option| option.id == option_id) else {
        let ids: Vec<_> = options.map(|option| option.id.as_str()).collect();
        return Err(format!(
            "there is no option `{option_id}`; the options are {}",
            ids.join(", ")
        ));
    };
    let note = format!("the user picked {}: {}", option.id, option.label);
    Ok(Update { decision: Some(option.decision.clone()), ..Update::noting(note) })
}
