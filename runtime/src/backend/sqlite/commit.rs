//! Turns the writes of any number of runs into one transaction.

use rusqlite::{Connection, OptionalExtension, Params, params};

use super::errors::Done;
use crate::backend::{Blob, ItemWrite, Opening, RunWrite};
use crate::error::RuntimeError;
use crate::records::{RunRecord, RunStatus};

pub(super) fn commit(db: &Connection, owner: &str, writes: &[RunWrite]) -> Done<()> {
    execute(db, "BEGIN IMMEDIATE", [])?;
    let done = writes
        .iter()
        .try_for_each(|it| write(db, owner, it))
        .and_then(|()| execute(db, "COMMIT", []));
    // After some errors SQLite has rolled back by itself.
    if !db.is_autocommit() {
        execute(db, "ROLLBACK", [])?;
    }
    done.map(drop)
}

/// Returns how many rows the statement changed.
pub(super) fn execute(db: &Connection, sql: &str, params: impl Params) -> Done<usize> {
    Ok(db.prepare_cached(sql)?.execute(params)?)
}

fn write(db: &Connection, owner: &str, write: &RunWrite) -> Done<()> {
    let run = match &write.opening {
        Some(Opening::Create(record)) => create(db, owner, write, record)?,
        Some(Opening::Claim { seen, scope, compacts }) => {
            let run = key(db, write, write.epoch - 1)?;
            claim(db, run, owner, write, (*seen, scope))?;
            if *compacts {
                compact(db, run)?;
            }
            run
        }
        None => key(db, write, write.epoch)?,
    };
    let mut append = db.prepare_cached("INSERT INTO log VALUES (?, ?, ?, ?)")?;
    for row in &write.rows {
        append.execute((run, row.seq, &row.label, &row.body))?;
    }
    write.blobs.iter().try_for_each(|blob| keep_blob(db, run, blob))?;
    write.items.iter().try_for_each(|item| write_item(db, item))?;
    if let Some(status) = write.stop {
        let sql = "UPDATE runs SET status = ?, verdict = ?, updated_at = ?, last_stop = ?, owner = NULL WHERE key = ?";
        execute(
            db,
            sql,
            (status.as_str(), &write.verdict, write.at.as_microsecond(), write.last_seq(), run),
        )?;
    }
    Ok(())
}

/// A former owner finds no run with its epoch.
fn key(db: &Connection, write: &RunWrite, epoch: u64) -> Done<i64> {
    let mut find = db.prepare_cached("SELECT key FROM runs WHERE id = ? AND epoch = ?")?;
    let key = find.query_row((write.run.to_string(), epoch), |row| row.get(0)).optional()?;
    Ok(key.ok_or(RuntimeError::Conflict)?)
}

fn create(db: &Connection, owner: &str, write: &RunWrite, record: &RunRecord) -> Done<i64> {
    let sql = "INSERT INTO runs (id, thread, principal, title, scope, graph, fork_run, fork_step,
            imported, compacted, status, owner, epoch, started_at, updated_at)
        VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'running', ?, ?, ?, ?)";
    let origin = record.forked_from.as_ref();
    let values = params![
        record.id.to_string(),
        record.thread,
        record.principal,
        record.title,
        record.scope,
        record.graph,
        origin.map(|origin| origin.run.to_string()),
        origin.map(|origin| origin.step.to_string()),
        record.imported,
        record.compacted,
        owner,
        write.epoch,
        record.started_at.as_microsecond(),
        record.updated_at.as_microsecond(),
    ];
    execute(db, sql, values)?;
    Ok(db.last_insert_rowid())
}

fn claim(
    db: &Connection,
    run: i64,
    owner: &str,
    write: &RunWrite,
    (seen, scope): (RunStatus, &str),
) -> Done<()> {
    let sql = "UPDATE runs SET status = 'running', verdict = NULL, epoch = ?, owner = ?, scope = ?,
        updated_at = ? WHERE key = ? AND status = ?";
    match execute(
        db,
        sql,
        (write.epoch, owner, scope, write.at.as_microsecond(), run, seen.stored().as_str()),
    )? {
        0 => Err(RuntimeError::Conflict.into()),
        _ => Ok(()),
    }
}

fn compact(db: &Connection, run: i64) -> Done<()> {
    execute(db, "UPDATE runs SET compacted = true WHERE key = ?", [run])?;
    execute(db, "DELETE FROM log WHERE run = ?", [run])?;
    execute(db, "DELETE FROM blob_uses WHERE run = ? AND NOT is_attachment", [run]).map(drop)
}

fn keep_blob(db: &Connection, run: i64, Blob { id, name, bytes }: &Blob) -> Done<()> {
    let sql = "INSERT INTO blobs VALUES (?, ?)
        ON CONFLICT DO UPDATE SET bytes = excluded.bytes WHERE bytes != excluded.bytes";
    execute(db, sql, (id, &**bytes))?;
    let sql = "INSERT OR IGNORE INTO blob_uses VALUES (?, ?, ?, ?)";
    execute(db, sql, (run, name.is_some(), name.as_deref().unwrap_or_default(), id)).map(drop)
}

pub(super) fn write_item(db: &Connection, item: &ItemWrite) -> Done<()> {
    let ItemWrite { namespace, key, value, expires_at } = item;
    let expires_at = expires_at.map(|at| at.as_microsecond());
    match value {
        Some(value) => execute(
            db,
            "REPLACE INTO items VALUES (?, ?, ?, ?)",
            (namespace, key, expires_at, value),
        ),
        None => execute(db, "DELETE FROM items WHERE namespace = ? AND key = ?", (namespace, key)),
    }
    .map(drop)
}
