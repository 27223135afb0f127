//! What skills and learning hold for a run. It is journaled once, so later steps stay pure.

use std::sync::Arc;

use askgraph_knowledge::skills::{Breach, SkillCheck};
use askgraph_learning::Asking;
use askgraph_runtime::NodeError;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::resolver::note_to_remember;
use askgraph_semantic::say;
use askgraph_state::{GraphState, Guidance, Rewriting, Taught};
use jiff::civil::Date;

use crate::setting::Context;
use crate::{Env, World};

pub async fn look_up(
    today: Date,
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Guidance, NodeError> {
    if state.request.is_none() && note_to_remember(&state.question).is_some() {
        return Ok(Guidance::default());
    }
    let (scope, skills) = (&env.admitted(state)?, env.agent.skills.as_deref());
    let look_up = |world: Arc<World>| async move {
        let checks = world.library.checks(skills, scope);
        // The request that this is a part of has been rewritten already, and names need no lessons.
        if state.within.is_some() || state.request.is_some() {
            return Guidance { checks, ..Guidance::default() };
        }
        let mut warnings = match env.caller.is_admin() {
            true => world.library.skill_warnings(skills, state.language),
            false => Vec::new(),
        };
        let asking = Asking { text: &state.question, caller: &env.caller, scope, today };
        let rewriting = world.learning.rewrite(asking).await.unwrap_or_else(|error| {
            warnings.push(say!(
                state.language,
                "What was learned is not applied. {error}",
                "学到的内容没有生效。{error}"
            ));
            None
        });
        Guidance { checks, rewriting, warnings }
    };
    Ok(context.effect("guidance", &(), look_up).await?)
}

/// A sentence for each lesson that changed the question.
pub fn notices(state: &GraphState) -> Vec<String> {
    let Some(Rewriting { question, is_sql, taught }) = &state.guidance.rewriting else {
        return Vec::new();
    };
    let language = state.language;
    let notice = |taught: &Taught| match taught {
        Taught::Synonym { words, meant, item: Some(item) } => say!(
            language,
            "“{words}” was read as “{meant}” (review item {item}).",
            "“{words}”按“{meant}”理解（审核项{item}）。"
        ),
        Taught::Synonym { words, meant, item: None } => say!(
            language,
            "“{words}” was read as “{meant}” (from your memory).",
            "“{words}”按“{meant}”理解（来自你的记忆）。"
        ),
        Taught::Example { item } if *is_sql => say!(
            language,
            "The SQL was approved for this question (review item {item}).",
            "这条SQL是为这个问题审核通过的（审核项{item}）。"
        ),
        Taught::Example { item } => say!(
            language,
            "The question was read as “{question}” (review item {item}).",
            "这个问题按“{question}”理解（审核项{item}）。"
        ),
    };
    taught.iter().map(notice).collect()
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
