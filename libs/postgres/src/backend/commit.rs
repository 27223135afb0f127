//! Sends the writes of any number of runs as one statement, and again until it hears the outcome.

use std::collections::BTreeMap;

use askgraph_runtime::backend::{ItemWrite, Opening, RunWrite};
use serde_json::json;
use sqlx::postgres::PgArguments;
use sqlx::query::Query;
use sqlx::{Connection, PgConnection, Postgres, query};
use tokio::sync::Mutex;

use super::{SUPERVISOR, bounded};
use crate::value::escaped;
use crate::{Address, patiently};

pub(super) type Statement = Query<'static, Postgres, PgArguments>;

pub(super) struct Writer {
    address: Address,
    /// The number of the last commit. Commits take turns, so their numbers arrive in order.
    number: Mutex<i64>,
    /// Taken out while in use, so that one which was left in mid-statement is not used again.
    connection: Mutex<Option<PgConnection>>,
}

impl Writer {
    pub fn new(address: Address) -> Self {
        Self { address, number: Mutex::default(), connection: Mutex::default() }
    }

    pub async fn commit(&self, owner: &str, writes: &[RunWrite]) -> Result<(), sqlx::Error> {
        let mut turn = self.number.lock().await;
        *turn += 1;
        let number = *turn;
        patiently(|| self.send(statement(owner, number, writes))).await
    }

    pub async fn close(&self) {
        let _turn = self.number.lock().await;
        if let Some(connection) = self.connection.lock().await.take() {
            let _ = connection.close().await;
        }
    }

    async fn send(&self, statement: Statement) -> Result<(), sqlx::Error> {
        let mut slot = self.connection.lock().await;
        let mut connection = match slot.take() {
            Some(connection) => connection,
            None => self.address.connect().await?,
        };
        let result = statement.execute(&mut connection).await;
        if !result.as_ref().is_err_and(crate::is_passing) {
            *slot = Some(connection);
        }
        result.map(drop)
    }
}

fn statement(owner: &str, number: i64, writes: &[RunWrite]) -> Statement {
    let placed = || (1i32..).zip(writes);
    let summaries = Vec::from_iter(placed().map(|(place, it)| summary(owner, place, it)));
    let rows = || placed().flat_map(|(place, it)| it.rows.iter().map(move |row| (place, row)));
    let uses = || placed().flat_map(|(place, it)| it.blobs.iter().map(move |blob| (place, blob)));
    let blobs = BTreeMap::from_iter(uses().map(|(_, blob)| (&blob.id[..], &blob.bytes[..])));
    let sql =
        "SELECT commit_runs($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16)";
    let statement = (query(sql).bind(owner).bind(number).bind(json!(summaries).to_string()))
        .bind(Vec::from_iter(rows().map(|(place, _)| place)))
        .bind(Vec::from_iter(rows().map(|(_, row)| bounded(row.seq))))
        .bind(Vec::from_iter(rows().map(|(_, row)| text(&row.label))))
        .bind(Vec::from_iter(rows().map(|(_, row)| &row.body[..])))
        .bind(Vec::from_iter(blobs.keys().copied()))
        .bind(Vec::from_iter(blobs.values().copied()))
        .bind(Vec::from_iter(uses().map(|(place, _)| place)))
        .bind(Vec::from_iter(uses().map(|(_, blob)| text(&blob.name))))
        .bind(Vec::from_iter(uses().map(|(_, blob)| &blob.id[..])));
    with_items(statement, writes.iter().flat_map(|write| &write.items))
}

/// Binds the last write to each item, in an order that keeps commits from waiting for each other.
pub(super) fn with_items<'a>(
    statement: Statement,
    items: impl IntoIterator<Item = &'a ItemWrite>,
) -> Statement {
    let mut last = BTreeMap::new();
    last.extend(items.into_iter().map(|item| ((&item.namespace, &item.key), item)));
    statement
        .bind(Vec::from_iter(last.values().map(|item| escaped(&item.namespace))))
        .bind(Vec::from_iter(last.values().map(|item| escaped(&item.key))))
        .bind(Vec::from_iter(last.values().map(|it| it.expires_at.map(|at| at.as_microsecond()))))
        .bind(Vec::from_iter(last.values().map(|item| item.value.as_deref())))
}

/// What the write does to its run's row.
fn summary(owner: &str, place: i32, write: &RunWrite) -> serde_json::Value {
    let mut summary = json!({
        "place": place,
        "id": write.run,
        "epoch": bounded(write.epoch),
        "owner": if write.supervised { SUPERVISOR } else { owner },
        "changed_at": write.at.as_microsecond(),
        "stop": write.stop,
        "verdict": text(&write.verdict),
        "last_seq": bounded(write.last_seq()),
    });
    match &write.opening {
        None => {}
        Some(Opening::Create(record)) => {
            let origin = record.forked_from.as_ref();
            summary["scope"] = escaped(&record.scope).into();
            summary["created"] = json!({
                "thread": text(&record.thread),
                "principal": text(&record.principal),
                "title": escaped(&record.title),
                "graph": escaped(&record.graph),
                "fork_run": origin.map(|origin| origin.run),
                "fork_step": origin.map(|origin| escaped(&origin.step.to_string())),
                "imported": record.imported,
                "compacted": record.compacted,
                "started_at": record.started_at.as_microsecond(),
                "updated_at": record.updated_at.as_microsecond(),
            });
        }
        Some(Opening::Claim { seen, scope, compacts }) => {
            summary["scope"] = escaped(scope).into();
            summary["seen"] = seen.stored().as_str().into();
            summary["compacts"] = (*compacts).into();
        }
    }
    summary
}

fn text(text: &Option<String>) -> Option<String> {
    text.as_deref().map(escaped)
}
