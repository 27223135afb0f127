//! Writes a group of entries, from any number of runs, as one transaction.

use std::collections::HashMap;
use std::sync::Arc;

use sqlx::query_builder::Separated;
use sqlx::{QueryBuilder, Row, Sqlite, SqliteConnection};

use super::entry::{Append, NewRun, Payload};
use crate::attachment::Attachment;
use crate::error::RuntimeError;

const ROWS_PER_STATEMENT: usize = 64;

type Statement = QueryBuilder<Sqlite>;
type Values<'a> = Separated<'a, Sqlite, &'static str>;

pub(super) async fn commit(
    connection: &mut SqliteConnection,
    owner: &Arc<str>,
    appends: &[Append],
) -> Result<(), RuntimeError> {
    let new_runs: Vec<_> = (appends.iter())
        .filter_map(|append| Some((append, append.entry.new_run.as_deref()?)))
        .collect();
    let mut statements = insert_runs(&new_runs, owner);
    statements.extend(insert_attachments(&new_runs));
    statements.extend(insert_entries(appends));
    statements.extend(update_statuses(appends));
    let blobs = blobs(appends);

    // A lone statement is atomic already, and saves two round trips to SQLite's thread.
    if let ([statement], true) = (&mut statements[..], blobs.is_empty()) {
        statement.build().execute(connection).await?;
        return Ok(());
    }
    sqlx::query("BEGIN IMMEDIATE").execute(&mut *connection).await?;
    let result = finish_transaction(connection, statements, &blobs).await;
    if result.is_err() {
        // After some errors SQLite has rolled back by itself, and refuses to do it again.
        let _ = sqlx::query("ROLLBACK").execute(connection).await;
    }
    Ok(result?)
}

async fn finish_transaction(
    connection: &mut SqliteConnection,
    statements: Vec<Statement>,
    blobs: &[&Attachment],
) -> sqlx::Result<()> {
    for blobs in blobs.chunks(ROWS_PER_STATEMENT) {
        insert_missing_blobs(connection, blobs).await?;
    }
    for mut statement in statements {
        statement.build().execute(&mut *connection).await?;
    }
    sqlx::query("COMMIT").execute(connection).await.map(drop)
}

/// Puts the rows between `head` and `tail` as a `VALUES` list, in as many statements as it takes.
fn multi_row<T>(
    head: &'static str,
    rows: &[T],
    tail: &'static str,
    bind: impl Fn(Values<'_>, &T),
) -> Vec<Statement> {
    let statement = |rows| {
        let mut statement = Statement::new(head);
        statement.push_values(rows, &bind).push(tail);
        statement
    };
    rows.chunks(ROWS_PER_STATEMENT).map(statement).collect()
}

fn insert_runs(runs: &[(&Append, &NewRun)], owner: &Arc<str>) -> Vec<Statement> {
    let head = "INSERT INTO runs
        (id, thread, principal, title, scope, graph, status, owner, epoch, started_at, updated_at) ";
    multi_row(head, runs, "", |mut row, (append, run)| {
        let at = append.entry.timing.started_at.as_microsecond();
        row.push_bind(append.lease.id.clone())
            .push_bind(&run.thread)
            .push_bind(&run.principal)
            .push_bind(&run.title)
            .push_bind(&run.scope)
            .push_bind(&run.graph)
            .push("'running'")
            .push_bind(owner.clone())
            .push_bind(append.lease.epoch)
            .push_bind(at)
            .push_bind(at);
    })
}

fn insert_attachments(runs: &[(&Append, &NewRun)]) -> Vec<Statement> {
    let rows: Vec<_> = (runs.iter())
        .flat_map(|(append, run)| run.attachments.iter().map(|named| (&append.lease.id, named)))
        .collect();
    let head = "INSERT INTO attachments (run, name, hash)
        SELECT (SELECT key FROM runs WHERE id = column1), column2, column3 FROM (";
    multi_row(head, &rows, ")", |mut row, &(id, (name, attachment))| {
        row.push_bind(id.clone()).push_bind(name).push_bind(attachment.hash.as_slice());
    })
}

/// An entry from a former owner finds no run with its epoch, and so breaks `NOT NULL` on `run`.
fn insert_entries(appends: &[Append]) -> Vec<Statement> {
    let head = "INSERT INTO log
        (run, seq, kind, node, iteration, branch, parent, at, duration_us, label, input, output)
        SELECT (SELECT key FROM runs WHERE id = column1 AND epoch = column2), column3, column4,
            column5, column6, column7, column8, column9, column10, column11, column12, column13
        FROM (";
    multi_row(head, appends, ")", |mut row, Append { lease, seq, entry, .. }| {
        let path = entry.path.as_ref();
        row.push_bind(lease.id.clone())
            .push_bind(lease.epoch)
            .push_bind(*seq as i64)
            .push_bind(entry.kind.as_str())
            .push_bind(path.map(|path| path.node.clone()))
            .push_bind(path.map(|path| path.iteration))
            .push_bind(path.and_then(|path| path.branch))
            .push_bind(entry.parent.map(|parent| parent as i64))
            .push_bind(entry.timing.started_at.as_microsecond())
            .push_bind(entry.timing.duration_us as i64)
            .push_bind(entry.label.clone());
        for payload in [&entry.input, &entry.output] {
            match payload {
                None => row.push_bind(None::<i64>),
                Some(Payload::Inline(json)) => row.push_bind(json.clone()),
                Some(Payload::Large(blob)) => row.push_bind(blob.hash.as_slice()),
            };
        }
    })
}

fn update_statuses(appends: &[Append]) -> Vec<Statement> {
    let rows: Vec<_> = (appends.iter())
        .filter_map(|append| Some((append, append.entry.kind.final_status()?)))
        .collect();
    let head = "UPDATE runs SET status = column2, updated_at = column3, owner = NULL FROM (";
    multi_row(head, &rows, ") WHERE id = column1", |mut row, (append, status)| {
        row.push_bind(append.lease.id.clone())
            .push_bind(status.as_str())
            .push_bind(append.entry.timing.started_at.as_microsecond());
    })
}

/// The distinct attachments and large values that the entries refer to.
fn blobs(appends: &[Append]) -> Vec<&Attachment> {
    let mut blobs = HashMap::new();
    for Append { entry, .. } in appends {
        for payload in [&entry.input, &entry.output] {
            if let Some(Payload::Large(blob)) = payload {
                blobs.insert(blob.hash, blob);
            }
        }
        let attachments = entry.new_run.iter().flat_map(|run| run.attachments.values());
        blobs.extend(attachments.map(|blob| (blob.hash, blob)));
    }
    blobs.into_values().collect()
}

/// Asks first, so that the bytes of a blob that is stored already are never even copied.
async fn insert_missing_blobs(
    connection: &mut SqliteConnection,
    blobs: &[&Attachment],
) -> sqlx::Result<()> {
    let mut lookup = Statement::new("SELECT hash FROM blobs WHERE hash IN (");
    lookup.push_values(blobs, |mut row, blob| {
        row.push_bind(blob.hash.as_slice());
    });
    let stored = lookup.push(")").build().fetch_all(&mut *connection).await?;
    let stored: Vec<&[u8]> = stored.iter().map(|row| row.try_get(0)).collect::<Result<_, _>>()?;
    let missing: Vec<_> =
        blobs.iter().filter(|blob| !stored.contains(&blob.hash.as_slice())).collect();
    let inserts = multi_row("INSERT INTO blobs (hash, bytes) ", &missing, "", |mut row, blob| {
        row.push_bind(blob.hash.as_slice()).push_bind(blob.bytes.clone());
    });
    for mut insert in inserts {
        insert.build().execute(&mut *connection).await?;
    }
    Ok(())
}
