//! Runs each check's queries, and matches their rows. The outcome is journaled, and the rows are not.

use std::collections::BTreeSet;
use std::sync::Arc;

use askgraph_matching::{Heap, MOST_IN_MEMORY, Matching, Outcome};
use askgraph_policies::{authorize, guards};
use askgraph_reconcile::Job;
use askgraph_runtime::NodeError;
use askgraph_semantic::issue::Gate;
use askgraph_semantic::query::Query;
use askgraph_semantic::say;
use askgraph_sources::{Export, SourceError, Sources, judged};
use askgraph_sql::Statement;
use askgraph_state::{GraphState, Presentation, Update};
use futures_util::future::try_join_all;

use super::jobs;
use crate::execute::statement;
use crate::explore::{Looked, look_at};
use crate::setting::{Context, Step, counted, given, refuse, source_failed};
use crate::{Env, World, execute};

const NODE: &str = "reconciliation";

/// Learns how the dates are stored, and sees that no join would multiply rows.
pub async fn prepare(state: &GraphState, env: &Env, context: &Context) -> Step {
    let mut reconciling = given(&state.reconciling, "reconciling")?.clone();
    let jobs = match jobs(state, env)? {
        Ok(jobs) => jobs,
        Err(issue) => return Ok(refuse(NODE, vec![issue])),
    };
    if state.explain_only {
        return explained(&jobs, state, env, context).await;
    }
    let times: BTreeSet<_> = jobs
        .iter()
        .flat_map(Job::aggregations)
        .flat_map(|it| &it.time)
        .map(|it| &it.field)
        .collect();
    for field in &times {
        match look_at(field, state, env, context).await? {
            Ok(Looked::Readable(time, _)) => {
                reconciling.lessons.storage.insert(time.field, time.storage)
            }
            Ok(Looked::Unreadable(issue)) => return Ok(refuse(NODE, vec![issue])),
            Err(error) => return Ok(source_failed(NODE, Gate::Execution, error)),
        };
    }
    let targets: BTreeSet<_> =
        jobs.iter().flat_map(|job| job.relies_on(env.describer(state))).collect();
    for unique in &targets {
        let update = execute::run(state, env, Query::Repeats(unique.clone()), context).await?;
        let Some(repeats) = &update.result else { return Ok(update) };
        if let Some(issue) = guards::no_repeats(unique, &repeats.rows, env.describer(state)) {
            return Ok(refuse(NODE, vec![issue]));
        }
    }
    let (dates, joins) = (
        counted(times.len(), "time field", "time fields"),
        counted(targets.len(), "join", "joins"),
    );
    Ok(Update {
        reconciling: Some(reconciling),
        ..Update::noting(format!("passed the caller's rights; looked at {dates} and {joins}"))
    })
}

async fn explained(jobs: &[Job], state: &GraphState, env: &Env, context: &Context) -> Step {
    let mut all = Vec::new();
    for job in jobs {
        match statements(job, state, env, context).await? {
            Ok(statements) => all.extend(statements.iter().map(|it| it.sql().to_owned())),
            Err(halt) => return Ok(halt),
        }
    }
    let sentence = say!(
        state.language,
        "The rows of these statements would be matched by key.",
        "将按键核对这些语句返回的记录。"
    );
    let read_as = given(&state.reconciling, "reconciling")?.read_as.clone();
    let presentation = Some(Presentation { sentence, chart: None, read_as });
    Ok(Update { statements: all, presentation, ..Update::noting("rendered, and not run") })
}

pub fn checks(state: &GraphState, _: &Env) -> Vec<usize> {
    (0..state.reconciling.as_ref().map_or(0, |it| it.request.checks.len())).collect()
}

pub async fn run(state: &GraphState, env: &Env, check: usize, context: &Context) -> Step {
    let job = match jobs(state, env)? {
        Ok(mut jobs) => jobs.swap_remove(check),
        Err(issue) => return Ok(refuse(NODE, vec![issue])),
    };
    let statements = &match statements(&job, state, env, context).await? {
        Ok(statements) => statements,
        Err(halt) => return Ok(halt),
    };
    let (sql, matching) =
        (statements.iter().map(|it| (it.source(), it.sql())).collect::<Vec<_>>(), &job.matching);
    let compare = |world: Arc<World>| async move {
        pour_all(&world.sources, env, statements, matching, None).await
    };
    Ok(match context.effect("reconcile", &(&sql, matching), env.reading(compare)).await? {
        Ok(outcome) => Update {
            note: format!(
                "{} among {}",
                counted(outcome.counts.findings as usize, "finding", "findings"),
                counted(outcome.counts.keys as usize, "key", "keys")
            ),
            statements: sql.iter().map(|(_, sql)| (*sql).to_owned()).collect(),
            compared: Some(Arc::new(outcome)),
            ..Update::default()
        },
        Err(error) => source_failed(NODE, Gate::Execution, error),
    })
}

/// Runs the statements side by side, one for each of the matching's streams.
pub async fn pour_all(
    sources: &Sources,
    env: &Env,
    statements: &[Statement],
    matching: &Matching,
    export: Option<Export>,
) -> Result<Outcome, SourceError> {
    let heap = Heap::new(matching.clone(), env.time_zone(), MOST_IN_MEMORY);
    let mut pouring = Vec::new();
    for (stream, statement) in statements.iter().enumerate() {
        let (database, heap) = (sources.open(statement.source())?, heap.clone());
        pouring.push(async move { database.pour(statement, &heap, stream).await });
    }
    try_join_all(pouring).await?;
    judged(heap, export).await
}

/// Or the update that stops the run.
async fn statements(
    job: &Job,
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Result<Vec<Statement>, Update>, NodeError> {
    let (scope, mut all) = (env.admitted(state)?, Vec::new());
    for query in &job.queries {
        let plan = authorize(query, &scope).map_err(|issue| issue.message)?;
        match statement(state, env, &plan, context).await? {
            Ok(statement) => all.push(statement),
            Err(halt) => return Ok(Err(halt)),
        }
    }
    Ok(Ok(all))
}
