//! Runs one exploratory statement, whoever wrote it.

use std::sync::Arc;

use askgraph_analysis::Table;
use askgraph_policies::{authorize, guards};
use askgraph_runtime::NodeError;
use askgraph_semantic::issue::{Gate, Issue};
use askgraph_semantic::project::FieldId;
use askgraph_semantic::query::Query;
use askgraph_semantic::say;
use askgraph_semantic::storage::TimeStorage;
use askgraph_semantic::table::{Row, Value};
use askgraph_sources::{Fault, SourceError};
use askgraph_sql::guard::{Admitted, Known, StoredTime, admit_knowing};
use askgraph_sql::render;
use askgraph_state::{Explored, GraphState, Halt, Update};
use jiff::civil::Date;

use crate::approve::to_hold;
use crate::execute::schema;
use crate::reflect::real_storage;
use crate::result_validation::TimeSpan;
use crate::setting::{Context, Step, counted, given};
use crate::{Env, World};

const MOST_TEXT_BYTES: usize = 32 << 20;

/// The node for a person's SQL, and for a model's that the owner has approved.
pub async fn run(state: &GraphState, env: &Env, context: &Context) -> Step {
    let sql = state.model.iter().find_map(|it| it.submitted.as_ref()).unwrap_or(&state.question);
    Ok(match run_sql(sql, &state.approved, state, env, context).await? {
        Ok(explored) => Update {
            note: counted(explored.table.rows.len(), "row", "rows"),
            table: Some(explored.table.clone()),
            explored: vec![explored],
            ..Update::default()
        },
        Err(halt) => {
            let note =
                halt.issues.iter().map(|it| format!("{}: {}", it.gate, it.message)).collect();
            Update { note, halt: Some(halt), ..Update::default() }
        }
    })
}

/// Admits the SQL anew with today's rights, and runs it. A halt's words are safe to show a model.
pub(crate) async fn run_sql(
    sql: &str,
    approved: &[String],
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Result<Explored, Halt>, NodeError> {
    let halt = |issue, fault| {
        Ok(Err(Halt { node: "run".into(), issues: vec![issue], fault, retrying: false }))
    };
    let mut known = Known::default();
    let mut admitted = match admit(sql, state, env)? {
        Ok(admitted) => admitted,
        Err(issue) => return halt(issue, None),
    };
    if to_hold(sql, &admitted, approved).is_some() {
        let message = say!(
            state.language,
            "No administrator has approved this SQL.",
            "管理员还没有批准这条SQL。"
        );
        return halt(Issue::new(Gate::Permission, "", message), None);
    }
    let failed = |admitted: &Admitted, error: SourceError| {
        halt(Issue::new(Gate::Execution, "", admitted.explain(&error.message)), Some(error.fault))
    };
    if !admitted.wanted.is_empty() {
        let (source, wanted) = (admitted.statement.source(), &admitted.wanted);
        let ask = |world: Arc<World>| async move {
            world.sources.open(source)?.schema(&env.project, wanted).await
        };
        known.schema = match context.effect("schema", wanted, env.reading(ask)).await? {
            Ok(schema) => schema,
            Err(error) => return failed(&admitted, error),
        };
    }
    let mut unreadable = Vec::new();
    // The types settle some time fields, and a look at their values settles the others.
    for is_last in [false, true] {
        admitted = match admit_with(sql, &known, state, env)? {
            Ok(admitted) => admitted,
            Err(issue) => return halt(issue, None),
        };
        for field in admitted.time_fields.iter().filter(|_| !is_last) {
            match look_at(field, state, env, context).await? {
                Ok(Looked::Readable(time, _)) => known.times.push(time),
                Ok(Looked::Unreadable(issue)) => unreadable.push(issue.message),
                Err(error) => return failed(&admitted, error),
            }
        }
        if known.times.is_empty() {
            break;
        }
    }
    let statement = &admitted.statement;
    let fetch = |world: Arc<World>| async move {
        world.sources.open(statement.source())?.rows(statement).await.and_then(small_enough)
    };
    let rows = match context
        .effect("query", &(statement.source(), statement.sql()), env.reading(fetch))
        .await?
    {
        Ok(rows) => rows,
        Err(error) => return failed(&admitted, error),
    };
    let columns = admitted.columns.into_iter().zip(admitted.are_times);
    Ok(Ok(Explored {
        logical: sql.to_owned(),
        sql: statement.sql().to_owned(),
        table: Arc::new(Table::explored(columns, rows, env.project.limits.rows)),
        notices: [admitted.notices, unreadable].concat(),
    }))
}

/// One aggregate can gather the text of any number of rows, and a result is saved with its run.
fn small_enough(rows: Vec<Row>) -> Result<Vec<Row>, SourceError> {
    let bytes = |cell: &Value| if let Value::Text(text) = cell { text.len() } else { 0 };
    match rows.iter().flatten().map(bytes).sum::<usize>() > MOST_TEXT_BYTES {
        true => {
            Err(SourceError { fault: Fault::Statement, message: "The result is too large.".into() })
        }
        false => Ok(rows),
    }
}

/// The guard's verdict under the caller's rights.
pub(crate) fn admit(
    sql: &str,
    state: &GraphState,
    env: &Env,
) -> Result<Result<Admitted, Issue>, NodeError> {
    admit_with(sql, &Known::default(), state, env)
}

fn admit_with(
    sql: &str,
    known: &Known,
    state: &GraphState,
    env: &Env,
) -> Result<Result<Admitted, Issue>, NodeError> {
    let today = given(&state.clock, "clock")?.today;
    Ok(env.scope(state).and_then(|scope| admit_knowing(sql, &scope, today, known)))
}

pub(crate) enum Looked {
    /// With its first and last day, unless it has no rows.
    Readable(StoredTime, Option<(Date, Date)>),
    /// Its values are left as they are stored, since SQL is how one would find the odd ones.
    Unreadable(Issue),
}

/// Tries ISO text, and then the form of a value that is not.
pub(crate) async fn look_at(
    field: &FieldId,
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Result<Looked, SourceError>, NodeError> {
    let (scope, mut storage) = (env.admitted(state)?, TimeStorage::Text);
    loop {
        let query = Query::TimeSpan { field: field.clone(), storage: storage.clone() };
        let plan = authorize(&query, &scope).map_err(|issue| issue.message)?;
        let statement = &match schema(&plan, env, context).await? {
            Ok(schema) => render(&plan, &schema),
            Err(error) => return Ok(Err(error)),
        };
        let fetch = |world: Arc<World>| async move {
            world.sources.open(statement.source())?.fact(statement).await
        };
        let request = (statement.source(), statement.sql());
        let rows = match context.effect("query", &request, env.reading(fetch)).await? {
            Ok(rows) => rows,
            Err(error) => return Ok(Err(error)),
        };
        let Some([first, last, misfit]) = rows.first().map(|row| &row[..]) else {
            return Err("a time span has three values".into());
        };
        let Some(issue) = guards::readable_dates(field, misfit, env.describer(state)) else {
            let has_time_of_day = match storage {
                TimeStorage::Text => [first, last].into_iter().any(is_after_its_day),
                TimeStorage::Digits => false,
                TimeStorage::Instant(..) => true,
            };
            let (field, days) = (field.clone(), storage.day_of(first).zip(storage.day_of(last)));
            return Ok(Ok(Looked::Readable(StoredTime { field, storage, has_time_of_day }, days)));
        };
        let span = TimeSpan { field, storage: &storage, first, last, misfit };
        match real_storage(&span, env, context).await? {
            Some(other) if storage == TimeStorage::Text => storage = other,
            _ => return Ok(Ok(Looked::Unreadable(issue))),
        }
    }
}

/// As text, even `2024-03-05 00:00:00` is after `2024-03-05`.
fn is_after_its_day(time: &Value) -> bool {
    time.to_string().len() > "2024-03-05".len()
}
