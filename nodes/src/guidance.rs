//! What the project's skills hold for a run. It is journaled once, so later steps stay pure.

use std::sync::Arc;

use askgraph_knowledge::skills::{Breach, SkillCheck};
use askgraph_policies::Caller;
use askgraph_runtime::NodeError;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_state::{GraphState, Guidance};

use crate::setting::Context;
use crate::{Env, World};

pub async fn look_up(
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Guidance, NodeError> {
    let scope = &env.admitted(state)?;
    let look_up = |world: Arc<World>| async move {
        let mut guidance = Guidance {
            checks: world.library.checks(env.agent.skills.as_deref(), scope),
            ..Guidance::default()
        };
        if env.caller == Caller::Owner {
            guidance.warnings =
                world.library.skill_warnings(env.agent.skills.as_deref(), state.language);
        }
        guidance
    };
    Ok(context.effect("guidance", &(), look_up).await?)
}

/// The refusals and the warnings of the run's checks.
pub fn breaches(
    state: &GraphState,
    test: impl Fn(&SkillCheck) -> Option<Breach>,
) -> (Vec<Issue>, Vec<String>) {
    let (mut issues, mut warnings) = (Vec::new(), Vec::new());
    for Breach { refuses, message } in state.guidance.checks.iter().filter_map(test) {
        match refuses {
            true => issues.push(Issue::new(Gate::Skill, "", message)),
            false => warnings.push(message),
        }
    }
    (issues, warnings)
}
