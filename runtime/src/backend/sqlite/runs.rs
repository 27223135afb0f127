//! Reads the `runs` table.

use jiff::Timestamp;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Row, query};

use super::connections::Query;
use super::errors::Done;
use super::owner::{Owners, SUPERVISOR};
use crate::backend::RunRow;
use crate::error::RuntimeError;
use crate::records::{ForkPoint, RunFilter, RunRecord, RunStatus};
use crate::run_id::RunId;

pub(super) fn one(run: RunId) -> Query<'static> {
    query("SELECT * FROM runs WHERE id = ?").bind(run.to_string())
}

pub(super) fn matching(filter: RunFilter) -> Query<'static> {
    let is_unfinished = filter.status.is_some_and(|status| status != RunStatus::Finished);
    // The plus sign keeps SQLite on the narrower index.
    let by_principal = match filter.thread.is_some() || is_unfinished {
        true => " AND +principal = ?",
        false => " AND principal = ?",
    };
    // SQLite uses the index of unfinished runs only if the query repeats its condition.
    let by_status = match is_unfinished && filter.thread.is_none() {
        true => " AND status != 'finished' AND status = ?",
        false => " AND status = ?",
    };
    let conditions = [
        (" AND thread = ?", filter.thread),
        (by_principal, filter.principal),
        (by_status, filter.status.map(|status| status.stored().to_string())),
        (
            " AND key < (SELECT key FROM runs WHERE id = ?)",
            filter.before.map(|run| run.to_string()),
        ),
    ];
    let given = conditions.into_iter().filter_map(|(sql, value)| Some((sql, value?)));
    let (conditions, values): (String, Vec<_>) = given.unzip();
    let sql = format!("SELECT * FROM runs WHERE true{conditions} ORDER BY key DESC LIMIT ?");
    values.into_iter().fold(query(AssertSqlSafe(sql)), Query::bind).bind(filter.limit)
}

pub(super) fn read(row: &SqliteRow, owners: &Owners) -> Done<RunRow> {
    let id = row.try_get::<&str, _>("id")?.parse()?;
    let damaged = |error: &dyn ToString| RuntimeError::unreadable(id, 1, error.to_string());
    let owner: Option<String> = row.try_get("owner")?;
    let supervised = owner.as_deref() == Some(SUPERVISOR);
    let status = match row.try_get::<&str, _>("status")?.parse().map_err(|it| damaged(&it))? {
        RunStatus::Running if !supervised && !owner.is_some_and(|it| owners.is_alive(&it)) => {
            RunStatus::Interrupted
        }
        status => status,
    };
    let time = |microsecond| Timestamp::from_microsecond(microsecond).map_err(|it| damaged(&it));
    let origin: (Option<String>, Option<String>) =
        (row.try_get("fork_run")?, row.try_get("fork_step")?);
    let forked_from = match origin {
        (Some(run), Some(step)) => {
            Some(ForkPoint { run: run.parse()?, step: step.parse().map_err(|it| damaged(&it))? })
        }
        _ => None,
    };
    let record = RunRecord {
        id,
        status,
        verdict: row.try_get("verdict")?,
        thread: row.try_get("thread")?,
        principal: row.try_get("principal")?,
        title: row.try_get("title")?,
        scope: row.try_get("scope")?,
        graph: row.try_get("graph")?,
        forked_from,
        imported: row.try_get("imported")?,
        compacted: row.try_get("compacted")?,
        started_at: time(row.try_get("started_at")?)?,
        updated_at: time(row.try_get("updated_at")?)?,
    };
    Ok(RunRow {
        record,
        epoch: row.try_get("epoch")?,
        last_stop: row.try_get("last_stop")?,
        supervised,
    })
}
