//! Moves one run between stores, as one file.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::log::Effects;
use super::{FIRST_EPOCH, Store};
use crate::attachment::Attachment;
use crate::entry::{Entry, Saved};
use crate::error::RuntimeError;
use crate::history::History;
use crate::records::{RunRecord, RunStatus};
use crate::resume::detached;
use crate::run_id::RunId;

const FORMAT: &str = "askgraph-run";
const VERSION: u64 = 1;

/// A whole run: its record, its log with every effect, and its attachments.
///
/// The bytes are JSON with a checksum. They are never encrypted, whatever the store was.
#[derive(Clone, Debug)]
pub struct RunExport {
    content: Content,
    attachments: BTreeMap<String, Attachment>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Content {
    record: RunRecord,
    log: Vec<Entry>,
}

#[derive(Deserialize)]
struct Stamp {
    format: String,
    version: u64,
}

#[derive(Serialize, Deserialize)]
struct File<'a> {
    format: &'a str,
    version: u64,
    /// The BLAKE3 hash of the text of `run`.
    checksum: &'a str,
    #[serde(borrow)]
    run: &'a RawValue,
}

#[derive(Serialize, Deserialize)]
struct Body<C> {
    #[serde(flatten)]
    content: C,
    /// In Base64.
    attachments: BTreeMap<String, String>,
}

impl RunExport {
    /// The run as its own store listed it.
    pub fn record(&self) -> &RunRecord {
        &self.content.record
    }

    /// The content of the file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let encode =
            |(name, it): (&String, &Attachment)| (name.clone(), BASE64_STANDARD.encode(it.bytes()));
        let attachments = self.attachments.iter().map(encode).collect();
        let written =
            serde_json::value::to_raw_value(&Body { content: &self.content, attachments })
                .and_then(|run| {
                    let checksum = &blake3::hash(run.get().as_bytes()).to_hex();
                    serde_json::to_vec(&File {
                        format: FORMAT,
                        version: VERSION,
                        checksum,
                        run: &run,
                    })
                });
        written.expect("an export holds only text and numbers")
    }

    /// Reads a file, or says that it is [something else](RuntimeError::NotAnExport),
    /// [damaged](RuntimeError::DamagedExport) or [too new](RuntimeError::NewerExport).
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, RuntimeError> {
        fn damaged(reason: impl ToString) -> RuntimeError {
            RuntimeError::DamagedExport(reason.to_string())
        }
        let begins_as_export = bytes.starts_with(format!(r#"{{"format":"{FORMAT}""#).as_bytes());
        match serde_json::from_slice(bytes) {
            Ok(Stamp { format, .. }) if format != FORMAT => {
                return Err(RuntimeError::NotAnExport(format!("its format is not `{FORMAT}`")));
            }
            Ok(Stamp { version: found, .. }) if found > VERSION => {
                return Err(RuntimeError::NewerExport { found, supported: VERSION });
            }
            Ok(Stamp { version: 0, .. }) => return Err(damaged("there is no version 0")),
            Err(error) if !begins_as_export => {
                return Err(RuntimeError::NotAnExport(error.to_string()));
            }
            _ => {}
        }
        let file: File = serde_json::from_slice(bytes).map_err(damaged)?;
        if *blake3::hash(file.run.get().as_bytes()).to_hex() != *file.checksum {
            return Err(damaged("its checksum does not match"));
        }
        let Body::<Content> { content, attachments } =
            serde_json::from_str(file.run.get()).map_err(damaged)?;
        let decode = |(name, text)| {
            Ok((name, Attachment::new(BASE64_STANDARD.decode(text).map_err(damaged)?)))
        };
        let attachments =
            attachments.into_iter().map(decode).collect::<Result<_, RuntimeError>>()?;
        let export = Self { content, attachments };
        export.status().map_err(damaged)?;
        Ok(export)
    }

    /// The status in which the log leaves the run. Working it out checks the log.
    fn status(&self) -> Result<Option<RunStatus>, RuntimeError> {
        let run = self.record().id;
        let log =
            (1..).zip(&self.content.log).map(|(seq, it)| Saved { run, seq, entry: it.clone() });
        Ok(History::new(run, log.collect())?.ending.map(|ending| ending.status()))
    }
}

impl Store {
    /// Everything that another store needs to show, replay, fork or continue the run. A run in
    /// progress is exported as far as it has got.
    pub async fn export(&self, run: RunId) -> Result<RunExport, RuntimeError> {
        let row = self.run_row(run).await?;
        let log = self.log_from(&row, 1, Effects::Load).await?;
        let log = log.into_iter().map(|saved| saved.entry).collect();
        let attachments = self.attachments(run).await?;
        Ok(RunExport { content: Content { record: row.record, log }, attachments })
    }

    /// Adds an exported run under its own id, marked as imported. One that had not stopped is
    /// interrupted here. An id that the store has gives [`RunExists`](RuntimeError::RunExists).
    pub async fn import(&self, export: &RunExport) -> Result<RunRecord, RuntimeError> {
        let (store, export) = (self.clone(), export.clone());
        let run = export.record().id;
        match detached(run, async move { store.save_import(export).await }).await {
            Ok(()) => self.run(run).await,
            Err(RuntimeError::Conflict) => Err(RuntimeError::RunExists(run)),
            Err(error) => Err(error),
        }
    }

    async fn save_import(&self, export: RunExport) -> Result<(), RuntimeError> {
        let status = export.status()?;
        let Content { record, mut log } = export.content;
        let stop = status.and_then(|status| Some((log.pop()?, status)));
        let verdict = record.verdict.clone();
        let lease = self.create(RunRecord { imported: true, ..record }, export.attachments);
        for entry in &log {
            lease.append(entry);
        }
        if let Some((entry, status)) = stop {
            return lease.stop(&entry, status, verdict).await;
        }
        lease.durable(lease.last_seq()).await?;
        self.release(lease.run, FIRST_EPOCH).await;
        Ok(())
    }
}
