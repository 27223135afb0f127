//! Looks up the values that a proposer names, as the data spells them.

use std::sync::Arc;

use askgraph_runtime::NodeError;
use askgraph_semantic::project::{FieldId, nearest};
use askgraph_semantic::resolver::{Hit, Resolver};
use askgraph_semantic::table::Value;
use askgraph_sources::SourceError;
use askgraph_state::GraphState;

use crate::discovery::Lookups;
use crate::setting::{Context, given};
use crate::{Env, World};

const MOST_SUGGESTED: usize = 3;

type Wanted = (FieldId, String);
/// Each value that was wanted, with every spelling under which it is stored.
pub type Spellings = Vec<(Wanted, Vec<Value>)>;
pub type Suggestions = Vec<(Wanted, Vec<String>)>;

pub async fn look_up(
    wanted: &[Wanted],
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Result<Spellings, SourceError>, NodeError> {
    let (project, scope) = (&*env.project, env.admitted(state)?);
    let (today, request) = (given(&state.clock, "clock")?.today, (wanted, scope.row_rules()));
    let look_up = |world: Arc<World>| async move {
        // One filter serves every field of a shared dimension, however each source spells the value.
        let same_as = |field: &FieldId| -> Vec<_> {
            let fields = project.fields.keys().filter(|it| project.are_same(it, field));
            fields.filter(|it| scope.may_use(it)).cloned().collect()
        };
        let alike: Vec<_> = wanted.iter().map(|(field, _)| same_as(field)).collect();
        let lookups = &Lookups::new(&world, env, scope, &alike.concat())?;
        let each = wanted.iter().zip(&alike).map(|((_, text), fields)| async move {
            let (text, mut spellings) = (Resolver::new(project, text, today), Vec::new());
            for field in fields {
                let mut found = lookups.stored(field, &text).await?;
                found.retain(|it| !spellings.contains(it));
                spellings.extend(found);
            }
            Ok::<_, askgraph_sources::SourceError>(spellings)
        });
        futures_util::future::try_join_all(each).await
    };
    let stored = context.effect("values", &request, env.reading(look_up)).await?;
    Ok(stored.map(|values| wanted.iter().cloned().zip(values).collect()))
}

/// What shows the gates that these values come from the data.
pub fn hits(stored: Spellings) -> impl Iterator<Item = Hit> {
    let real = stored.into_iter().filter(|(_, values)| !values.is_empty());
    real.map(|((field, _), values)| Hit { field, tokens: 0..0, values, among: 0 })
}

/// For the first value of each field that the data lacks. A lookup that fails suggests nothing.
pub async fn nearest_to_missing(
    stored: &Spellings,
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Suggestions, NodeError> {
    let missing = stored.iter().filter(|(_, found)| found.is_empty());
    let mut missing: Vec<_> = missing.map(|(wanted, _)| wanted).collect();
    let scope = env.admitted(state)?;
    missing.retain(|(field, _)| scope.may_list(field));
    missing.dedup_by_key(|(field, _)| field.clone());
    if missing.is_empty() {
        return Ok(Vec::new());
    }
    let (today, missing) = (given(&state.clock, "clock")?.today, &missing);
    let request = ("nearest", missing, scope.row_rules());
    let search = |world: Arc<World>| async move {
        let fields: Vec<_> = missing.iter().map(|(field, _)| field.clone()).collect();
        let (mut all, Ok(lookups)) = (Vec::new(), Lookups::new(&world, env, scope, &fields)) else {
            return Vec::new();
        };
        for (field, text) in missing {
            if let Ok(index) =
                lookups.values(&Resolver::new(&env.project, text, today), field).await
            {
                let values = index.values().map(|value| (value.to_string(), value.to_string()));
                all.push(((field.clone(), text.clone()), nearest_few(text, values.collect())));
            }
        }
        all
    };
    Ok(context.effect("values", &request, search).await?)
}

/// What the spellings most like `text` stand for.
pub fn nearest_few(text: &str, mut spelt: Vec<(String, String)>) -> Vec<String> {
    let mut few = Vec::new();
    while few.len() < MOST_SUGGESTED
        && let Some(best) = nearest(text, spelt.iter().map(|(spelling, _)| spelling))
        && let Some((_, meant)) = spelt.iter().find(|(spelling, _)| *spelling == best).cloned()
    {
        spelt.retain(|(_, other)| *other != meant);
        few.push(meant);
    }
    few
}
