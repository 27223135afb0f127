//! Decides whether another attempt could succeed, and what it should do differently.

use askgraph_prompts::experts::Expert;
use askgraph_runtime::NodeError;
use askgraph_semantic::storage::{Offsets, TimeStorage};
use askgraph_sources::Fault;
use askgraph_state::{Consulted, GraphState, Update};

use crate::Env;
use crate::model::{may_help, propose};
use crate::result_validation::{TimeSpan, time_spans};
use crate::setting::{Context, Step, given};

pub const MOST_RETRIES: u32 = 3;

pub async fn run(state: &GraphState, env: &Env, context: &Context) -> Step {
    let halt = given(&state.halt, "halt")?;
    if let Some(update) = propose::reconsider(halt, state) {
        return Ok(update);
    } else if may_help(state, env) {
        let model = vec![Consulted::HandedTo(Expert::Query)];
        return Ok(Update { model, ..Update::noting("no contract expresses it, but SQL may") });
    }
    let mut lessons = state.lessons.last().cloned().unwrap_or_default();
    let mut remedies = Vec::new();
    if halt.fault == Some(Fault::Locked) && state.lessons.is_empty() {
        remedies.push("wait for the lock once more".to_owned());
    }
    // With a query missing, the results no longer line up with the plan.
    for span in time_spans(state).filter(|_| halt.fault.is_none()) {
        if !lessons.storage.contains_key(span.field)
            && let Some(storage) = real_storage(&span, env, context).await?
        {
            remedies.push(format!("read {} in the form of {}", span.field, span.misfit));
            lessons.storage.insert(span.field.clone(), storage);
        }
    }
    if state.findings.as_ref().is_some_and(|findings| findings.cuts.inside_tie)
        && !lessons.fetch_all_groups
    {
        remedies.push("fetch every group, since many tie at the cut".to_owned());
        lessons.fetch_all_groups = true;
    }
    Ok(match remedies.join("; ") {
        none if none.is_empty() => {
            Update::noting(format!("another attempt would stop at {} too", halt.node))
        }
        remedies => {
            Update { lessons: Some(lessons), ..Update::noting(format!("try again: {remedies}")) }
        }
    })
}

pub async fn real_storage(
    span: &TimeSpan<'_>,
    env: &Env,
    context: &Context,
) -> Result<Option<TimeStorage>, NodeError> {
    let storage = TimeStorage::of(span.misfit);
    let Some(TimeStorage::Instant(instant, _)) = storage else { return Ok(storage) };
    let Some((first, last)) = instant.read(span.first).zip(instant.read(span.last)) else {
        return Ok(None);
    };
    let read_zone = |_| async { Offsets::between(&env.time_zone(), first, last) };
    Ok(Some(TimeStorage::Instant(
        instant,
        context.effect("time_zone", &(first, last), read_zone).await?,
    )))
}
