//! Queries that a server of metrics answers, in place of SQL.

use std::sync::Arc;

use askgraph_policies::authorize;
use askgraph_semantic::issue::Gate;
use askgraph_semantic::query::Query;
use askgraph_sources::supersonic::{Request, Stop};
use askgraph_state::{Executed, GraphState, Update};

use crate::setting::{Context, Step, counted, refuse, source_failed};
use crate::{Env, World};

/// `execute`, for a served dataset.
pub async fn run(state: &GraphState, env: &Env, query: &Query, context: &Context) -> Step {
    let request = env.scope_today(state).and_then(|scope| {
        let plan = authorize(query, &scope).map_err(|issue| vec![issue])?;
        Request::of(&plan).map_err(|lack| vec![lack.issue(state.language)])
    });
    let request = &match request {
        Ok(request) => request,
        Err(issues) => return Ok(refuse("execute", issues)),
    };
    let fetch = |world: Arc<World>| async move {
        let served = async { world.sources.open(request.source())?.served(request).await };
        served.await.map(Arc::new).map_err(|stop| match stop {
            Stop::Failed(error) => Stop::Failed(env.telling()(error)),
            refused @ Stop::Refused(_) => refused,
        })
    };
    Ok(match context.effect("served", request, fetch).await? {
        Ok(rows) => Update {
            note: format!("{} from {}", counted(rows.len(), "row", "rows"), request.source()),
            result: Some(Executed { sql: request.to_string(), rows }),
            ..Update::default()
        },
        Err(Stop::Refused(lack)) => refuse("execute", vec![lack.issue(state.language)]),
        Err(Stop::Failed(error)) => source_failed("execute", Gate::Execution, error),
    })
}
