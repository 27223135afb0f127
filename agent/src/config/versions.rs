//! The list of a project's versions, and going back to one.

use askgraph_sources::{MASK, with_passwords_of, without_passwords};
use askgraph_store::{AuditTrail, ProjectVersion};
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::save::{Edit, Intent};
use super::{ConfigError, Configuration, Live, Projects, Saved, Saving};
use crate::AgentError;
use crate::audit::audit_file_edit;
use crate::projects::OpenProject;

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Authorship {
    /// `None` where the file itself was edited.
    pub by: Option<String>,
    /// As in the audit.
    pub action: String,
    pub subject: String,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct VersionInfo {
    /// Its place in the list. A text that comes back has a new number, and its old `version`.
    pub number: i64,
    pub version: String,
    #[schemars(with = "String")]
    pub saved_at: Timestamp,
    #[serde(flatten)]
    pub authorship: Authorship,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ProjectText {
    pub version: String,
    /// Each password is masked, and stays what it is if the mask is sent back.
    pub text: String,
}

impl Authorship {
    pub(super) fn of_the_file() -> Self {
        Self { by: None, action: "config.load".into(), subject: String::new() }
    }
}

impl Projects {
    pub(super) async fn record(
        &self,
        live: &Live,
        open: &OpenProject,
        body: Authorship,
    ) -> Result<(), AgentError> {
        let (records, text) =
            (self.archive.records(&live.origin.location), without_passwords(&open.makings.written));
        let mut new = ProjectVersion {
            number: 1,
            version: open.version.clone(),
            saved_at: Timestamp::now(),
            body,
        };
        loop {
            let newest = records.versions::<Authorship>(i64::MAX, 1).await?.pop();
            if new.body.by.is_none() && newest.as_ref().is_some_and(|it| it.version == new.version)
            {
                return Ok(());
            }
            new.number = newest.as_ref().map_or(1, |it| it.number + 1);
            if !records.add_version(&new, &text).await? {
                continue;
            }
            if let Some(before) = newest.filter(|_| new.body.by.is_none()) {
                let detail = json!({"from": before.version, "to": new.version});
                audit_file_edit(AuditTrail::new(self.archive.database()), &new.body.action, detail)
                    .await?;
            }
            return Ok(());
        }
    }

    /// The version serves whether or not it can be listed.
    pub(super) async fn record_if_managed(&self, live: &Live, open: &OpenProject, by: Authorship) {
        if live.state().is_managed
            && let Err(error) = self.record(live, open, by).await
        {
            tracing::error!(version = open.version, %error, "A version of the project was not listed.");
        }
    }
}

impl Configuration<'_> {
    /// Newest first.
    pub async fn versions(
        &self,
        before: Option<i64>,
        most: u32,
    ) -> Result<Vec<VersionInfo>, AgentError> {
        let records = self.agent.projects.archive.records(&self.live.origin.location);
        let found = records.versions(before.unwrap_or(i64::MAX), most.into()).await?;
        let info = |ProjectVersion { number, version, saved_at, body }| VersionInfo {
            number,
            version,
            saved_at,
            authorship: body,
        };
        Ok(found.into_iter().map(info).collect())
    }

    /// That of the version which is being served.
    pub fn text(&self) -> ProjectText {
        ProjectText { version: self.version(), text: without_passwords(&self.open.makings.written) }
    }

    pub async fn text_of(&self, version: &str) -> Result<ProjectText, AgentError> {
        let missing = || ConfigError::Missing("version", version.to_owned());
        if !version.bytes().all(|it| it.is_ascii_hexdigit()) {
            return Err(missing().into());
        }
        let records = self.agent.projects.archive.records(&self.live.origin.location);
        let text = records.text_of_version(version).await?.ok_or_else(missing)?;
        Ok(ProjectText { version: version.to_owned(), text })
    }

    pub async fn save_text(&self, text: &str, saving: &Saving) -> Result<Saved, AgentError> {
        if saving.expected.is_none() {
            return Err(ConfigError::NoVersion.into());
        }
        let intent = Intent { action: "config.file.change".into(), subject: "" };
        self.save(intent, saving, |edit: &mut Edit| edit.take_text(text)).await
    }

    pub async fn roll_back(&self, version: &str, saving: &Saving) -> Result<Saved, AgentError> {
        let text = self.text_of(version).await?.text;
        let intent = Intent { action: "config.rollback".into(), subject: version };
        let dropped = self.kept_lines().await?.join("\n");
        let restore = |edit: &mut Edit| {
            edit.has_served_before = true;
            edit.take_text(&text)?;
            edit.text = with_passwords_of(&dropped, &edit.text);
            let masked = (1..).zip(edit.text.lines()).filter(|(_, line)| line.contains(MASK));
            edit.notes.extend(masked.map(|(number, _)| {
                format!("Line {number} has `{MASK}` in place of a password or key that is no longer known.")
            }));
            Ok(())
        };
        self.save(intent, saving, restore).await
    }
}
