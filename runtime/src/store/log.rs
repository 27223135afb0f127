//! Reads a run's log entries back.

use askgraph_graph::{StepId, StepPath};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;
use sqlx::sqlite::SqliteRow;
use sqlx::{AssertSqlSafe, Row};

use super::Store;
use super::entry::EntryKind;
use crate::error::RuntimeError;
use crate::history::History;
use crate::journal::Timing;
use crate::outcome::Ending;
use crate::records::StepRecord;
use crate::run_id::RunId;

const SELECT_ENTRIES: &str = "
    SELECT seq, kind, node, iteration, branch, parent, at, duration_us, label,
        iif(typeof(input) = 'blob', (SELECT bytes FROM blobs WHERE hash = input), input),
        iif(typeof(output) = 'blob', (SELECT bytes FROM blobs WHERE hash = output), output)
    FROM log WHERE run = (SELECT key FROM runs WHERE id = ?1)";

impl Store {
    /// The run's finished steps, in the order in which they were saved.
    pub async fn steps(&self, run: RunId) -> Result<Vec<StepRecord>, RuntimeError> {
        self.history(run).await?.into_step_records()
    }

    /// How the run stopped, with a gate's prompt or a failure's message. A run that is running or
    /// interrupted has no ending.
    pub async fn ending(&self, run: RunId) -> Result<Option<Ending>, RuntimeError> {
        let last = self.entries(run, "AND seq <= ?2 ORDER BY seq DESC LIMIT 1", None).await?.pop();
        last.ok_or(RuntimeError::RunNotFound(run))?.take_ending()
    }

    pub(crate) async fn history(&self, run: RunId) -> Result<History, RuntimeError> {
        History::new(run, self.entries(run, "AND seq <= ?2 ORDER BY seq", None).await?)
    }

    /// The entries that `clauses` select, in which `?1` is the run's id and `?2` is `last_seq`.
    pub(super) async fn entries(
        &self,
        run: RunId,
        clauses: &'static str,
        last_seq: Option<i64>,
    ) -> Result<Vec<StoredEntry>, RuntimeError> {
        let rows = sqlx::query(AssertSqlSafe(format!("{SELECT_ENTRIES} {clauses}")))
            .bind(run.to_string())
            .bind(last_seq.unwrap_or(i64::MAX))
            .fetch_all(&self.0.readers)
            .await?;
        rows.iter().map(|row| StoredEntry::from_row(run, row)).collect()
    }
}

/// A stored JSON value, which knows where it came from in case it cannot be decoded.
pub(crate) struct Stored {
    run: RunId,
    seq: u64,
    json: Vec<u8>,
}

impl Stored {
    pub fn decode<T: DeserializeOwned>(&self) -> Result<T, RuntimeError> {
        serde_json::from_slice(&self.json).map_err(|error| unreadable(self.run, self.seq, error))
    }

    pub fn len(&self) -> usize {
        self.json.len()
    }

    /// Ignores the order of keys, which for a hash map differs from one process to the next.
    pub fn equals(&self, json: &str) -> bool {
        let parse = |json| serde_json::from_slice::<Value>(json).ok();
        self.json == json.as_bytes()
            || self.json.len() == json.len()
                && parse(&self.json).is_some_and(|value| Some(value) == parse(json.as_bytes()))
    }
}

pub(crate) struct StoredEntry {
    run: RunId,
    pub seq: u64,
    pub kind: EntryKind,
    path: Option<StepPath>,
    pub parent: Option<StepId>,
    pub timing: Timing,
    pub label: Option<String>,
    pub input: Option<Stored>,
    output: Option<Stored>,
}

impl StoredEntry {
    fn from_row(run: RunId, row: &SqliteRow) -> Result<Self, RuntimeError> {
        let seq = row.try_get(0)?;
        let kind = row.try_get(1)?;
        let path = match row.try_get::<Option<&str>, _>(2)? {
            Some(node) => Some(StepPath {
                node: node.into(),
                iteration: row.try_get(3)?,
                branch: row.try_get(4)?,
            }),
            None => None,
        };
        let started_at =
            Timestamp::from_microsecond(row.try_get(6)?).map_err(|e| unreadable(run, seq, e))?;
        let stored = |json| Stored { run, seq, json };
        Ok(Self {
            run,
            seq,
            kind: EntryKind::parse(kind)
                .ok_or_else(|| unreadable(run, seq, format!("`{kind}` is not a kind of entry")))?,
            path,
            parent: row.try_get(5)?,
            timing: Timing { started_at, duration_us: row.try_get(7)? },
            label: row.try_get(8)?,
            input: row.try_get::<Option<Vec<u8>>, _>(9)?.map(stored),
            output: row.try_get::<Option<Vec<u8>>, _>(10)?.map(stored),
        })
    }

    pub fn take_path(&mut self) -> Result<StepPath, RuntimeError> {
        self.path.take().ok_or_else(|| unreadable(self.run, self.seq, "its node is missing"))
    }

    pub fn take_input(&mut self) -> Result<Stored, RuntimeError> {
        self.input.take().ok_or_else(|| unreadable(self.run, self.seq, "its input is missing"))
    }

    pub fn take_output(&mut self) -> Result<Stored, RuntimeError> {
        self.output.take().ok_or_else(|| unreadable(self.run, self.seq, "its output is missing"))
    }

    pub fn take_ending(&mut self) -> Result<Option<Ending>, RuntimeError> {
        Ok(Some(match self.kind {
            EntryKind::Finished => Ending::Finished,
            EntryKind::Paused => Ending::paused(self.take_path()?, self.take_output()?.decode()?),
            EntryKind::Failed => Ending::failed(self.take_path()?, self.take_output()?.decode()?),
            _ => return Ok(None),
        }))
    }
}

pub(super) fn unreadable(run: RunId, seq: u64, message: impl ToString) -> RuntimeError {
    RuntimeError::Unreadable { run, seq, message: message.to_string() }
}
