//! The audit trail: who did what, and when.
//!
//! A run's log already holds its question, queries and model calls, committed with their steps. So a
//! question writes nothing more: its entries are copied from the log later, and always before the
//! trail is read or the run is removed. Everything else is written as it happens.

pub(crate) mod from_log;
mod reading;
mod settling;

use askgraph_policies::Caller;
use askgraph_runtime::RunId;
use askgraph_store::{AuditTrail, NewEntry};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

pub use self::reading::{AuditEntry, AuditFilter, AuditPage};
use crate::{Agent, AgentError, Download, ExportFormat, StoredRun, cut};

pub const QUERY: &str = "query";
pub const MODEL_CALL: &str = "model_call";
const REFUSAL: &str = "refusal";
const FILE: &str = "file";
/// As long as the longest SQL that a person may send.
const LONGEST_SUBJECT: usize = askgraph_sql::guard::LONGEST_SQL;

#[derive(Serialize, Deserialize)]
struct Body {
    #[serde(default)]
    name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    viewing_as: Option<String>,
    subject: String,
    detail: Value,
}

fn entry(caller: &Caller, action: &str, subject: &str, detail: Value) -> NewEntry<Body> {
    NewEntry {
        at: Timestamp::now(),
        origin: uuid::Uuid::new_v4().to_string(),
        principal: caller.actor().principal(),
        action: action.to_owned(),
        run: None,
        tokens: None,
        body: Body {
            name: caller.actor().name().to_owned(),
            viewing_as: caller.viewed().map(Caller::principal),
            subject: cut(subject, LONGEST_SUBJECT),
            detail,
        },
    }
}

/// Records a change that was made in the project file itself, by nobody whom askgraph can name.
pub(crate) async fn audit_file_edit(
    trail: AuditTrail,
    action: &str,
    detail: Value,
) -> Result<(), AgentError> {
    let mut entry = entry(&Caller::Owner, action, "", detail);
    (entry.principal, entry.body.name) = (FILE.into(), FILE.into());
    Ok(trail.add(&[entry]).await?)
}

impl Agent {
    /// Records what `caller` has done, such as `token.create`, and returns once that is on disk.
    /// Administrators read `subject` and `detail`, so neither may hold a secret.
    ///
    /// The deed is done by now, so a failure to record it is logged and not returned.
    pub async fn audit(&self, caller: &Caller, action: &str, subject: &str, detail: Value) {
        if let Err(error) = self.trail().add(&[entry(caller, action, subject, detail)]).await {
            tracing::error!(action, %error, "An audit entry was lost.");
        }
    }

    /// Records a change before `deed` makes it, so that neither a crash nor a caller who hangs up
    /// leaves it unrecorded. If it fails, a second entry says so.
    pub(crate) async fn audited<T>(
        &self,
        caller: &Caller,
        (action, subject, detail): (&str, &str, Value),
        deed: impl Future<Output = Result<T, AgentError>>,
    ) -> Result<T, AgentError> {
        self.trail().add(&[entry(caller, action, subject, detail)]).await?;
        let outcome = deed.await;
        if let Some(error) = outcome.as_ref().err().map(AgentError::code) {
            self.audit(caller, &format!("{action}.failed"), subject, json!({"error": error})).await;
        }
        outcome
    }

    /// Records a request that was turned away before it became a run.
    pub async fn audit_refusal(&self, caller: &Caller, request: &str, error: &str, message: &str) {
        if let Some(unlisted) = self.meters.of(caller).note_refusal(error) {
            let detail = json!({"error": error, "message": message, "unlisted_before": unlisted});
            self.audit(caller, REFUSAL, request, detail).await;
        }
    }

    /// Records what is about to be done to a run. It must not be done if this fails.
    pub(crate) async fn audit_run(
        &self,
        caller: &Caller,
        action: &str,
        run: RunId,
        detail: Value,
    ) -> Result<(), AgentError> {
        if self.rehearsal.is_some() {
            return Ok(());
        }
        let id = run.to_string();
        let entry = entry(caller, action, &id, detail);
        Ok(self.trail().add(&[NewEntry { run: Some(id), ..entry }]).await?)
    }

    /// An artifact as a file, whose export is recorded.
    pub async fn download(
        &self,
        reader: &Caller,
        artifact: crate::Artifact,
        format: ExportFormat,
    ) -> Result<Download, AgentError> {
        let (id, rows) = (artifact.about.id, artifact.content.table().map(|it| it.rows.len()));
        let written = tokio::task::spawn_blocking(move || Download::of(&artifact, format)).await;
        let download = written.map_err(|cause| AgentError::Export(cause.to_string()))??;
        let detail = json!({"what": "artifact", "file": download.file_name, "rows": rows});
        self.audit_run(reader, "export", id.run, detail).await?;
        Ok(download)
    }

    pub(crate) fn trail(&self) -> AuditTrail {
        AuditTrail::new(self.database.clone())
    }
}

impl StoredRun<'_> {
    /// Records that the reader takes a copy of something of the run, before it is handed over.
    pub async fn audit_export(&self, what: &str, rows: Option<usize>) -> Result<(), AgentError> {
        let detail = json!({"what": what, "rows": rows});
        self.agent.audit_run(&self.reader, "export", self.record.id, detail).await
    }
}
