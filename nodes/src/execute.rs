//! Runs one of the plan's queries. All of them run side by side.

use std::sync::Arc;

use askgraph_policies::{AuthorizedPlan, authorize, guards};
use askgraph_runtime::NodeError;
use askgraph_semantic::issue::Gate;
use askgraph_semantic::query::Query;
use askgraph_semantic::storage::TimeStorage;
use askgraph_semantic::table::{Row, digest};
use askgraph_sources::SourceError;
use askgraph_sql::{Schema, Statement, probes, render_exactly, source, wanted};
use askgraph_state::{Executed, GraphState, Update};

use crate::setting::{Context, Step, counted, refuse, source_failed};
use crate::{Env, World, replica};

pub fn queries(state: &GraphState, _: &Env) -> Vec<Query> {
    state.plan.iter().flat_map(|plan| plan.queries()).collect()
}

pub async fn run(state: &GraphState, env: &Env, query: Query, context: &Context) -> Step {
    if env.project.is_served(query.dataset(&env.project)) {
        return crate::served::run(state, env, &query, context).await;
    }
    let scope = match env.scope_today(state) {
        Ok(scope) => scope,
        Err(issues) => return Ok(refuse("execute", issues)),
    };
    let plan = match authorize(&query, &scope) {
        Ok(plan) => plan,
        Err(issue) => return Ok(refuse("execute", vec![issue])),
    };
    let done = |result: Executed, place: &str| {
        let dataset = query.dataset(&env.project);
        let note = match &query {
            Query::TimeSpan { field, .. } => format!("read the first and last date in {field}"),
            Query::Repeats(_) => format!("looked for repeats in a key of {dataset}"),
            _ => format!("{} from {dataset}", counted(result.rows.len(), "row", "rows")),
        };
        Update { note: note + place, result: Some(result), ..Update::default() }
    };
    if replica::is_worthwhile(state)
        && let Some(result) = replica::attempt(state, &scope, &plan, context).await?
    {
        return Ok(done(result, ", on the replica"));
    }
    let statement = &match statement(state, env, &plan, context).await? {
        Ok(statement) => statement,
        Err(halt) => return Ok(halt),
    };
    let query = &query;
    let fetch = |world: Arc<World>| async move {
        let database = world.sources.open(statement.source())?;
        match query {
            Query::Aggregation(_) => database.rows(statement).await.map(Arc::new),
            _ => {
                database.fact_unless(statement, |rows| shows_in_the_reply(state, query, rows)).await
            }
        }
    };
    Ok(
        match context
            .effect("query", &(statement.source(), statement.sql()), env.reading(fetch))
            .await?
        {
            Ok(rows) => done(Executed { sql: statement.sql().to_owned(), rows }, ""),
            Err(error) => source_failed("execute", Gate::Execution, error),
        },
    )
}

/// Whether these rows would refuse the question, or say that the data ends too soon.
pub(crate) fn shows_in_the_reply(state: &GraphState, query: &Query, rows: &[Row]) -> bool {
    let (Query::TimeSpan { storage, .. }, Some([first, last, misfit])) =
        (query, rows.first().map(|it| &it[..]))
    else {
        return !rows.is_empty();
    };
    if !misfit.is_null() {
        return *storage != TimeStorage::Text || TimeStorage::of(misfit).is_none();
    }
    let contract = state.contract.as_ref();
    let end = contract.and_then(|it| it.period?.end?.yesterday().ok());
    let start = contract.and_then(|it| it.earlier_period()?.start);
    end.is_none() || storage.day_of(last) < end || start.is_some() && storage.day_of(first) > start
}

/// What the source must say of its columns before the plan can be rendered.
pub(crate) async fn schema(
    plan: &AuthorizedPlan<'_>,
    env: &Env,
    context: &Context,
) -> Result<Result<Schema, SourceError>, NodeError> {
    let wanted = &wanted(plan);
    if wanted.is_empty() {
        return Ok(Ok(Schema::default()));
    }
    let ask = |world: Arc<World>| async move {
        world.sources.open(source(plan))?.schema(plan.project(), wanted).await
    };
    Ok(context.effect("schema", wanted, env.reading(ask)).await?)
}

/// The query's statement, or the update that stops the run.
pub(crate) async fn statement(
    state: &GraphState,
    env: &Env,
    plan: &AuthorizedPlan<'_>,
    context: &Context,
) -> Result<Result<Statement, Update>, NodeError> {
    let schema = &match schema(plan, env, context).await? {
        Ok(schema) => schema,
        Err(error) => return Ok(Err(source_failed("execute", Gate::Execution, error))),
    };
    let probes = &probes(plan, schema);
    let Some((_, first)) = probes.first() else {
        return Ok(Ok(render_exactly(plan, schema, &[])));
    };
    let look = |world: Arc<World>| async move {
        world.sources.open(first.source())?.number_storage(probes).await
    };
    let request: Vec<_> = probes.iter().map(|(_, probe)| probe.sql()).collect();
    let found = match context.effect("digits", &digest(&request), env.reading(look)).await? {
        Ok(found) => found,
        Err(error) => return Ok(Err(source_failed("execute", Gate::Execution, error))),
    };
    let mut fields = probes.iter().map(|(field, _)| field).zip(&found);
    match fields.find_map(|(field, it)| guards::readable_numbers(field, *it, env.describer(state)))
    {
        Some(issue) => Ok(Err(refuse("execute", vec![issue]))),
        None => Ok(Ok(render_exactly(plan, schema, &found))),
    }
}
