//! Reads the question into checks, looking its other words up among the stored values.

use std::sync::Arc;

use askgraph_reconcile::{Noted, Reader};
use askgraph_semantic::issue::Gate;
use askgraph_semantic::proposal::Origin;
use askgraph_semantic::resolver::{Hit, Stop};
use askgraph_sources::SourceError;
use askgraph_state::{GraphState, Mark, ReadAs, Reconciling, Update};
use futures_util::future::try_join_all;

use crate::confirm::ask;
use crate::discovery::Lookups;
use crate::setting::{Context, Step, counted, given, refuse, source_failed};
use crate::{Env, World};

pub async fn run(state: &GraphState, env: &Env, context: &Context) -> Step {
    let read = |hits: &[Hit]| {
        let (scope, today) = (env.admitted(state)?, given(&state.clock, "clock")?.today);
        let reader = Reader::new(
            &state.question,
            today,
            env.describer(state),
            &scope,
            &state.decisions,
            hits,
        );
        Ok::<_, askgraph_runtime::NodeError>((reader.lookups(), reader.read()))
    };
    let (fields, mut reading) = read(&[])?;
    if matches!(&reading, Err(Stop::Refuse(issues)) if issues.iter().all(|it| it.gate == Gate::KnownWords))
        && !fields.is_empty()
    {
        let (fields, scope, resolver) = (&fields, env.admitted(state)?, &env.resolver(state)?);
        let request = (&state.question, fields, scope.row_rules());
        let search = |world: Arc<World>| async move {
            let lookups = Lookups::new(&world, env, scope, fields)?;
            let indexes =
                try_join_all(fields.iter().map(|it| lookups.values(resolver, it))).await?;
            let indexes: Vec<_> = fields.iter().zip(indexes.iter().map(Arc::as_ref)).collect();
            Ok::<_, SourceError>(resolver.hits(&indexes))
        };
        match context.effect("values", &request, env.reading(search)).await? {
            Ok(hits) => reading = read(&hits)?.1,
            Err(error) => return Ok(source_failed("reconciliation", Gate::Execution, error)),
        }
    }
    Ok(match reading {
        Ok((request, noted)) => Update {
            note: counted(request.checks.len(), "check", "checks"),
            reconciling: Some(Reconciling {
                request,
                read_as: noted.into_iter().map(read_as).collect(),
                ..Reconciling::default()
            }),
            ..Update::default()
        },
        Err(Stop::Ask(clarification)) => ask(clarification, state),
        Err(Stop::Refuse(issues)) => refuse("reconciliation", issues),
    })
}

fn read_as(Noted { words, kind, meaning }: Noted) -> ReadAs {
    let source = match kind {
        "rule" => Mark::Definition,
        "period" | "tolerance" | "limit" | "check" => Mark::Grammar,
        _ => Mark::Exact,
    };
    ReadAs { words, kind: kind.into(), meaning, origin: Origin::Question, source }
}
