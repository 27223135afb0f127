//! Reads the `runs` table.

use askgraph_runtime::backend::RunRow;
use askgraph_runtime::{ForkPoint, RunFilter, RunId, RunRecord, RunStatus};
use jiff::Timestamp;
use sqlx::error::BoxDynError;
use sqlx::postgres::PgRow;
use sqlx::{AssertSqlSafe, Row, query};

use super::SUPERVISOR;
use super::commit::Statement;
use crate::value::{escaped, unescaped};

/// An owner lives while it holds its lock. A restart of the server drops every lock, so owners get
/// ten seconds to take theirs again.
const SELECT: &str = "SELECT *, CASE
        WHEN owner IS NULL THEN false
        WHEN owner = 'supervisor' THEN true
        WHEN owned_at < pg_postmaster_start_time()
            AND now() < pg_postmaster_start_time() + interval '10 s' THEN true
        ELSE NOT pg_try_advisory_xact_lock_shared(hashtextextended(owner, 0))
    END AS is_owned FROM runs";

pub(super) fn one(run: RunId) -> Statement {
    query(AssertSqlSafe(format!("{SELECT} WHERE id = $1"))).bind(run.to_string())
}

pub(super) fn matching(filter: &RunFilter) -> Statement {
    // Appending nothing keeps PostgreSQL on the thread's index, which is the narrower one.
    let by_principal =
        if filter.thread.is_some() { "principal || '' = ?" } else { "principal = ?" };
    let conditions = [
        ("thread = ?", filter.thread.as_deref().map(escaped)),
        (by_principal, filter.principal.as_deref().map(escaped)),
        ("key < (SELECT key FROM runs WHERE id = ?)", filter.before.map(|run| run.to_string())),
    ];
    let given = conditions.into_iter().filter_map(|(sql, value)| Some((sql, value?)));
    let numbered = given.zip(2..).map(|((sql, value), number)| {
        (format!(" AND {}", sql.replace('?', &format!("${number}"))), value)
    });
    let (mut conditions, values): (String, Vec<_>) = numbered.unzip();
    // Written out, so that a prepared plan can use the index of running runs.
    conditions.extend(filter.status.map(|it| format!(" AND status = '{}'", it.stored())));
    let sql = format!("{SELECT} WHERE true{conditions} ORDER BY key DESC LIMIT $1");
    let statement = query(AssertSqlSafe(sql)).bind(i64::from(filter.limit));
    values.into_iter().fold(statement, |statement, value| statement.bind(value))
}

pub(super) fn read(row: &PgRow) -> Result<RunRow, BoxDynError> {
    let text = |name: &str| row.try_get(name).map(unescaped);
    let optional = |name: &str| row.try_get::<Option<String>, _>(name).map(|it| it.map(unescaped));
    let number = |name: &str| row.try_get::<i64, _>(name);
    let status = match text("status")?.parse()? {
        RunStatus::Running if !row.try_get::<bool, _>("is_owned")? => RunStatus::Interrupted,
        status => status,
    };
    let forked_from = match optional("fork_run")?.zip(optional("fork_step")?) {
        Some((run, step)) => Some(ForkPoint { run: run.parse()?, step: step.parse()? }),
        None => None,
    };
    let record = RunRecord {
        id: text("id")?.parse()?,
        status,
        verdict: optional("verdict")?,
        thread: optional("thread")?,
        principal: optional("principal")?,
        title: text("title")?,
        scope: text("scope")?,
        graph: text("graph")?,
        forked_from,
        imported: row.try_get("imported")?,
        compacted: row.try_get("compacted")?,
        started_at: Timestamp::from_microsecond(number("started_at")?)?,
        updated_at: Timestamp::from_microsecond(number("updated_at")?)?,
    };
    Ok(RunRow {
        record,
        epoch: number("epoch")?.try_into()?,
        last_stop: number("last_stop")?.try_into()?,
        supervised: optional("owner")?.as_deref() == Some(SUPERVISOR),
    })
}
