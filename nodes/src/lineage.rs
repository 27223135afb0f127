//! Traces where something comes from, or what depends on it. No row is read.

use std::sync::Arc;

use askgraph_provenance::{Warehouse, sentence, table, trace, warnings};
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::project::{Sense, nearest};
use askgraph_semantic::proposal::{Binding, Measure, Proposal};
use askgraph_semantic::resolver::{Intent, Tracing};
use askgraph_semantic::say;
use askgraph_state::{GraphState, Presentation, Update};

use crate::setting::{Context, Step, counted, given, refuse};
use crate::{Env, World};

pub async fn run(state: &GraphState, env: &Env, context: &Context) -> Step {
    let Intent::Lineage(tracing) = given(&state.intent, "intent")? else {
        return Err("the intent is not a question about lineage".into());
    };
    let tracing = &match (&tracing.name, &state.earlier) {
        (None, Some(earlier)) => Tracing { senses: measured(earlier), ..tracing.clone() },
        _ => tracing.clone(),
    };
    let scope = &env.admitted(state)?;
    // Scripts name tables that no role was granted, and what a tool call gives goes to a model.
    let is_whole = env.caller.is_admin() && state.within.iter().all(|it| it.call.is_none());
    // The trace is journaled rather than the scripts, which may be large and may hold passwords.
    let follow = |world: Arc<World>| async move {
        let warehouse = match is_whole {
            true => Some(Warehouse::read(&env.project, &world.sources, &world.folder).await),
            false => None,
        };
        trace(tracing, &env.project, &|it| scope.may_know(it), warehouse.as_ref())
    };
    let Some(trace) = context.effect("lineage", tracing, follow).await? else {
        return Ok(refuse("lineage", vec![unknown(tracing, state, env)?]));
    };
    let sentence = sentence(&trace, is_whole, state.language);
    let note = format!("followed {}", counted(trace.edges.len(), "link", "links"));
    Ok(Update {
        table: Some(Arc::new(table(&trace, state.language))),
        presentation: Some(Presentation { sentence, chart: None, read_as: Vec::new() }),
        warnings: warnings(&trace, state.language),
        lineage: Some(Arc::new(trace)),
        ..Update::noting(note)
    })
}

fn measured(earlier: &Proposal) -> Vec<Sense> {
    let measures = earlier.ledger.iter().filter_map(|entry| match &entry.binding {
        Binding::Measure(Measure::Metric(id)) => Some(Sense::Metric(id.clone())),
        Binding::Measure(Measure::Aggregate(_, id) | Measure::Own(id)) => {
            Some(Sense::Field(id.clone()))
        }
        Binding::Measure(Measure::Count(id)) | Binding::Rows(id) => {
            Some(Sense::Dataset(id.clone()))
        }
        _ => None,
    });
    measures.collect()
}

/// What is withheld is refused in the same words as what does not exist.
fn unknown(
    tracing: &Tracing,
    state: &GraphState,
    env: &Env,
) -> Result<Issue, askgraph_runtime::NodeError> {
    let (scope, project) = (env.admitted(state)?, &env.project);
    let name = tracing.name.as_ref().unwrap_or(&state.question);
    let metrics = project.metrics.keys().map(|id| (Sense::Metric(id.clone()), id.as_str()));
    let datasets = project.datasets.keys().map(|id| (Sense::Dataset(id.clone()), id.as_str()));
    let fields = project.fields.keys().map(|id| (Sense::Field(id.clone()), id.as_str()));
    let known = metrics.chain(datasets).chain(fields).filter(|(sense, _)| scope.may_know(sense));
    let example = nearest(name, known.map(|(_, id)| id)).unwrap_or_default();
    let message = say!(
        state.language,
        "I know nothing called “{name}” to trace. Name one thing, as in “lineage of {example}”.",
        "找不到可以追溯的“{name}”。请只说一个名称，例如“{example}的血缘”。"
    );
    Ok(Issue::new(Gate::KnownWords, name, message))
}
