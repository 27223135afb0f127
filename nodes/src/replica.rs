//! Sends the queries of a large analysis to a source's replica first.

use std::sync::Arc;

use askgraph_policies::{AuthorizedPlan, Scope, authorize};
use askgraph_runtime::NodeError;
use askgraph_semantic::query::Query;
use askgraph_semantic::table::{Row, digest};
use askgraph_sql::source;
use askgraph_state::{Executed, GraphState};

use crate::World;
use crate::execute::shows_in_the_reply;
use crate::setting::Context;

/// A replica may lag, so a question with fewer aggregations than this stays on the main source.
const MANY: usize = 4;

pub fn is_worthwhile(state: &GraphState) -> bool {
    // A "why" goes on to ask many more, and its totals must come from where its slices do.
    state.contract.as_ref().is_some_and(|contract| contract.why.is_some())
        || state.plan.as_ref().is_some_and(|plan| plan.aggregations.len() >= MANY)
}

/// `None` where there is no replica, it lags behind the period, or it gave no rows for whatever reason.
pub async fn attempt(
    state: &GraphState,
    scope: &Scope<'_>,
    plan: &AuthorizedPlan<'_>,
    context: &Context,
) -> Result<Option<Executed>, NodeError> {
    if plan.project().sources[source(plan)].replica.is_none() {
        return Ok(None);
    }
    let has_an_end = state.contract.as_ref().and_then(|it| it.period?.end).is_some();
    let queries = state.plan.iter().flat_map(|plan| plan.queries());
    let spans: Vec<_> =
        queries.filter(|it| has_an_end && matches!(it, Query::TimeSpan { .. })).collect();
    let ask = |world: Arc<World>| async move {
        for query in &spans {
            let span = authorize(query, scope).ok()?;
            if source(&span) == source(plan) {
                let reaches = |rows: &[Row]| !shows_in_the_reply(state, query, rows);
                let (_, rows) = world.sources.ask_replica(&span, Some(&reaches)).await?;
                reaches(&rows).then_some(())?;
            }
        }
        let (statement, rows) = world.sources.ask_replica(plan, None).await?;
        Some(Executed { sql: statement.sql().to_owned(), rows })
    };
    Ok(context.effect("replica", &digest(plan.query()), ask).await?)
}
