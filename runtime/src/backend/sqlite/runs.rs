//! Reads the `runs` table.

use jiff::Timestamp;
use rusqlite::types::Value;
use rusqlite::{Connection, Params, Row, params_from_iter};

use super::errors::Done;
use super::owner::Owners;
use crate::backend::RunRow;
use crate::error::RuntimeError;
use crate::records::{ForkPoint, RunFilter, RunRecord, RunStatus};
use crate::run_id::RunId;

pub(super) fn one(db: &Connection, owners: &Owners, run: RunId) -> Done<Option<RunRow>> {
    Ok(select(db, owners, "SELECT * FROM runs WHERE id = ?", [run.to_string()])?.pop())
}

pub(super) fn matching(db: &Connection, owners: &Owners, filter: RunFilter) -> Done<Vec<RunRow>> {
    // The plus sign keeps SQLite on the thread's index, which is the narrower one.
    let by_principal =
        if filter.thread.is_some() { " AND +principal = ?" } else { " AND principal = ?" };
    let conditions = [
        (" AND thread = ?", filter.thread),
        (by_principal, filter.principal),
        (" AND status = ?", filter.status.map(|status| status.stored().to_string())),
        (
            " AND key < (SELECT key FROM runs WHERE id = ?)",
            filter.before.map(|run| run.to_string()),
        ),
    ];
    let given = conditions.into_iter().filter_map(|(sql, value)| Some((sql, Value::Text(value?))));
    let (conditions, values): (String, Vec<_>) = given.unzip();
    let sql = format!("SELECT * FROM runs WHERE true{conditions} ORDER BY key DESC LIMIT ?");
    select(db, owners, &sql, params_from_iter(values.into_iter().chain([filter.limit.into()])))
}

fn select(db: &Connection, owners: &Owners, sql: &str, params: impl Params) -> Done<Vec<RunRow>> {
    db.prepare_cached(sql)?.query_and_then(params, |row| read(row, owners))?.collect()
}

fn read(row: &Row<'_>, owners: &Owners) -> Done<RunRow> {
    let id = row.get::<_, String>("id")?.parse()?;
    let damaged = |error: &dyn ToString| RuntimeError::unreadable(id, 1, error.to_string());
    let owner: Option<String> = row.get("owner")?;
    let status = match row.get::<_, String>("status")?.parse().map_err(|it| damaged(&it))? {
        RunStatus::Running if !owner.is_some_and(|it| owners.is_alive(&it)) => {
            RunStatus::Interrupted
        }
        status => status,
    };
    let time = |microsecond| Timestamp::from_microsecond(microsecond).map_err(|it| damaged(&it));
    let origin: (Option<String>, Option<String>) = (row.get("fork_run")?, row.get("fork_step")?);
    let forked_from = match origin {
        (Some(run), Some(step)) => {
            Some(ForkPoint { run: run.parse()?, step: step.parse().map_err(|it| damaged(&it))? })
        }
        _ => None,
    };
    let record = RunRecord {
        id,
        status,
        verdict: row.get("verdict")?,
        thread: row.get("thread")?,
        principal: row.get("principal")?,
        title: row.get("title")?,
        scope: row.get("scope")?,
        graph: row.get("graph")?,
        forked_from,
        imported: row.get("imported")?,
        compacted: row.get("compacted")?,
        started_at: time(row.get("started_at")?)?,
        updated_at: time(row.get("updated_at")?)?,
    };
    Ok(RunRow { record, epoch: row.get("epoch")?, last_stop: row.get("last_stop")? })
}
