//! Turns the writes of any number of runs into one transaction.
//!
//! Nothing is read back in between. A write to a run that has moved on breaks a constraint instead.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::bounded;
use super::owner::SUPERVISOR;
use super::script::Script;
use crate::backend::{ItemWrite, LogRow, Opening, RunWrite};

/// Keeps the bodies of one statement far below SQLite's limit on the size of a value.
const LOG_ROWS_PER_STATEMENT: usize = 2048;
const SMALL_COMMIT_ROWS: usize = 32;
const SMALL_COMMIT_BLOB_BYTES: usize = 64 << 10;

/// A write, and its run's id as it is stored.
type Named<'a> = (Arc<str>, &'a RunWrite);

pub(super) fn script(owner: &Arc<str>, writes: &[RunWrite]) -> Script {
    let mut script = Script::default();
    let writes: Vec<Named> = writes.iter().map(|it| (it.run.to_string().into(), it)).collect();
    // A claim depends on what came before it. Other writes can be sorted by table.
    for writes in writes.chunk_by(|_, (_, it)| !matches!(it.opening, Some(Opening::Claim { .. }))) {
        claim(&mut script, owner, &writes[0]);
        create(&mut script, owner, writes);
        append(&mut script, writes);
        keep_blobs(&mut script, writes);
        write_items(&mut script, &Vec::from_iter(writes.iter().flat_map(|(_, it)| &it.items)));
        stop(&mut script, writes);
    }
    script
}

/// Whether this is one run's commit, and takes little more than the sync.
pub(super) fn is_small(writes: &[RunWrite]) -> bool {
    let [write] = writes else { return false };
    let blob_bytes: usize = write.blobs.iter().map(|blob| blob.bytes.len()).sum();
    write.rows.len() <= SMALL_COMMIT_ROWS && blob_bytes <= SMALL_COMMIT_BLOB_BYTES
}

fn holder(owner: &Arc<str>, write: &RunWrite) -> Arc<str> {
    if write.supervised { SUPERVISOR.into() } else { owner.clone() }
}

/// A run with another epoch or status breaks `NOT NULL` on `epoch`.
fn claim(script: &mut Script, owner: &Arc<str>, (id, write): &Named) {
    let Some(Opening::Claim { seen, scope, compacts }) = &write.opening else { return };
    let sql = "UPDATE runs SET epoch = CASE WHEN epoch + 1 = ? AND status = ? THEN epoch + 1 END,
        status = 'running', verdict = NULL, owner = ?, scope = ?, updated_at = ? WHERE id = ?";
    (script.add(sql).bind(bounded(write.epoch)).bind(seen.stored().as_str()))
        .bind(holder(owner, write))
        .bind(scope)
        .bind(write.at.as_microsecond())
        .bind(id.clone());
    if *compacts {
        for sql in [
            "UPDATE runs SET compacted = true WHERE id = ?",
            "DELETE FROM log WHERE run = (SELECT key FROM runs WHERE id = ?)",
            "DELETE FROM blob_uses
                WHERE run = (SELECT key FROM runs WHERE id = ?) AND NOT is_attachment",
        ] {
            script.add(sql).bind(id.clone());
        }
    }
}

fn create(script: &mut Script, owner: &Arc<str>, writes: &[Named]) {
    let rows = Vec::from_iter(writes.iter().filter_map(|(id, write)| match &write.opening {
        Some(Opening::Create(record)) => Some((id, *write, record)),
        _ => None,
    }));
    let sql = "INSERT INTO runs (id, thread, principal, title, scope, graph, fork_run, fork_step,
            imported, compacted, owner, epoch, started_at, updated_at, status)
        SELECT *, 'running' FROM $rows";
    script.add_rows(sql, 14, &rows, |row, &(id, write, record)| {
        let origin = record.forked_from.as_ref();
        row.bind(id.clone())
            .bind(&record.thread)
            .bind(&record.principal)
            .bind(&record.title)
            .bind(&record.scope)
            .bind(&record.graph)
            .bind(origin.map(|origin| origin.run.to_string()))
            .bind(origin.map(|origin| origin.step.to_string()))
            .bind(record.imported)
            .bind(record.compacted)
            .bind(holder(owner, write))
            .bind(bounded(write.epoch))
            .bind(record.started_at.as_microsecond())
            .bind(record.updated_at.as_microsecond())
    });
}

/// The rows go as one JSON list and one blob, so that one short statement serves for any number.
///
/// A former owner finds no run with its epoch, and so breaks `NOT NULL` on `run`.
fn append(script: &mut Script, writes: &[Named]) {
    let sql = "INSERT INTO log
        SELECT (SELECT key FROM runs WHERE id = value ->> 0 AND epoch = value ->> 1),
            value ->> 2, value ->> 3, coalesce(substr(?, value ->> 4, value ->> 5), x'')
        FROM json_each(?)";
    let rows =
        writes.iter().flat_map(|(id, it)| it.rows.iter().map(move |row| (id, it.epoch, row)));
    for rows in Vec::from_iter(rows).chunks(LOG_ROWS_PER_STATEMENT) {
        let mut bodies = Vec::with_capacity(rows.iter().map(|(.., row)| row.body.len()).sum());
        let list = Vec::from_iter(rows.iter().map(|&(id, epoch, LogRow { seq, label, body })| {
            let start = bodies.len() + 1;
            bodies.extend_from_slice(body);
            (id, epoch, seq, label, start, body.len())
        }));
        let list = serde_json::to_string(&list).expect("text and numbers always serialize");
        script.add(sql).bind(bodies).bind(list);
    }
}

fn keep_blobs(script: &mut Script, writes: &[Named]) {
    let uses = writes.iter().flat_map(|(id, it)| it.blobs.iter().map(move |blob| (id, blob)));
    let uses = Vec::from_iter(uses);
    let distinct = BTreeMap::from_iter(uses.iter().map(|(_, blob)| (&blob.id, &*blob.bytes)));
    // Without a `WHERE`, SQLite takes `ON` for the start of a join's condition.
    let sql = "INSERT INTO blobs SELECT * FROM $rows WHERE true
        ON CONFLICT DO UPDATE SET bytes = excluded.bytes WHERE bytes != excluded.bytes";
    script.add_rows(sql, 2, &Vec::from_iter(distinct), |row, &(id, bytes)| {
        row.bind(id.as_slice()).bind(bytes)
    });
    let sql = "INSERT OR IGNORE INTO blob_uses SELECT (SELECT key FROM runs WHERE id = column1),
        column2 IS NOT NULL, coalesce(column2, ''), column3 FROM $rows";
    script.add_rows(sql, 3, &uses, |row, &(id, blob)| {
        row.bind(id.clone()).bind(&blob.name).bind(blob.id.as_slice())
    });
}

pub(super) fn write_items(script: &mut Script, items: &[&ItemWrite]) {
    for items in items.chunk_by(|one, next| one.value.is_some() == next.value.is_some()) {
        let sql = match items[0].value {
            Some(_) => "REPLACE INTO items SELECT * FROM $rows",
            None => {
                "DELETE FROM items WHERE (namespace, key) IN (SELECT column1, column2 FROM $rows)"
            }
        };
        script.add_rows(sql, 4, items, |row, item| {
            let expires_at = item.expires_at.map(|at| at.as_microsecond());
            row.bind(&item.namespace).bind(&item.key).bind(expires_at).bind(&item.value)
        });
    }
}

fn stop(script: &mut Script, writes: &[Named]) {
    let rows = Vec::from_iter(writes.iter().filter_map(|(id, it)| Some((id, it.stop?, it))));
    let sql = "UPDATE runs SET status = column2, verdict = column3, updated_at = column4,
        last_stop = column5, owner = NULL FROM $rows WHERE id = column1";
    script.add_rows(sql, 5, &rows, |row, &(id, status, write)| {
        row.bind(id.clone())
            .bind(status.as_str())
            .bind(&write.verdict)
            .bind(write.at.as_microsecond())
            .bind(bounded(write.last_seq()))
    });
}
