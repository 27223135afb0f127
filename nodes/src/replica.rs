//! Sends the queries of a large analysis to a source's replica first.

use std::sync::Arc;

use askgraph_policies::AuthorizedPlan;
use askgraph_runtime::NodeError;
use askgraph_semantic::table::digest;
use askgraph_sql::source;
use askgraph_state::{Executed, GraphState};

use crate::World;
use crate::setting::Context;

/// A replica may lag, so a question with fewer aggregations than this stays on the main source.
const MANY: usize = 4;

pub fn is_worthwhile(state: &GraphState) -> bool {
    // A "why" goes on to ask many more, and its totals must come from where its slices do.
    state.contract.as_ref().is_some_and(|contract| contract.why.is_some())
        || state.plan.as_ref().is_some_and(|plan| plan.aggregations.len() >= MANY)
}

/// `None` where there is no replica, or it gave no rows for whatever reason.
pub async fn attempt(
    plan: &AuthorizedPlan<'_>,
    context: &Context,
) -> Result<Option<Executed>, NodeError> {
    if plan.project().sources[source(plan)].replica.is_none() {
        return Ok(None);
    }
    let ask = |world: Arc<World>| async move {
        let (statement, rows) = world.sources.ask_replica(plan).await?;
        Some(Executed { sql: statement.sql().to_owned(), rows })
    };
    Ok(context.effect("replica", &digest(plan.query()), ask).await?)
}
