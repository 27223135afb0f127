//! Runs one of the plan's queries. All of them run side by side.

use std::sync::Arc;

use askgraph_policies::authorize;
use askgraph_semantic::issue::Gate;
use askgraph_semantic::query::Query;
use askgraph_sql::render;
use askgraph_state::{Executed, GraphState, Update};

use crate::setting::{Context, Step, counted, refuse, source_failed};
use crate::{Env, World};

pub fn queries(state: &GraphState, _: &Env) -> Vec<Query> {
    state.plan.iter().flat_map(|plan| plan.queries()).collect()
}

pub async fn run(state: &GraphState, env: &Env, query: Query, context: &Context) -> Step {
    // The state may have been edited or left waiting since it was validated.
    let rendered = env.scope(state).map_err(|issue| vec![issue]).and_then(|scope| {
        state.proposal.iter().try_for_each(|proposal| scope.check(proposal))?;
        authorize(&query, &scope).map(|plan| render(&plan)).map_err(|issue| vec![issue])
    });
    let statement = match rendered {
        Ok(statement) => statement,
        Err(issues) => return Ok(refuse("execute", issues)),
    };
    let (statement, is_answer) = (&statement, matches!(query, Query::Aggregation(_)));
    let fetch = |world: Arc<World>| async move {
        let database = world.sources.open(statement.source())?;
        if is_answer {
            database.rows(statement).await.map(Arc::new)
        } else {
            database.fact(statement).await
        }
    };
    Ok(match context.effect("query", &(statement.source(), statement.sql()), fetch).await? {
        Ok(rows) => Update {
            note: match &query {
                Query::TimeSpan { field, .. } => format!("read the first and last date in {field}"),
                Query::Repeats(unique) => {
                    format!("looked for repeats in a key of {}", unique.dataset(&env.project))
                }
                _ => format!(
                    "{} from {}",
                    counted(rows.len(), "row", "rows"),
                    query.dataset(&env.project)
                ),
            },
            result: Some(Executed { sql: statement.sql().to_owned(), rows }),
            ..Update::default()
        },
        Err(error) => source_failed("execute", Gate::Execution, error),
    })
}
