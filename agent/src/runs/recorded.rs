//! The project that a stored run had, and what has become of it.

use std::sync::Arc;

use askgraph_semantic::project::{Project, Uploads};

use crate::projects::{AGENT, DIALECTS, LOCATION, OpenProject, TEXT, version_of};
use crate::{AgentError, ProjectChoice, StoredRun};

impl StoredRun<'_> {
    /// The project as the run recorded it, and as its agent had it.
    pub(crate) async fn recorded_project(&self) -> Result<Project, AgentError> {
        let (path, text) = (self.attached(LOCATION).await?, self.attached(TEXT).await?);
        let mut project = Project::parse(&text)
            .map_err(|mistakes| AgentError::ProjectInvalid { path: path.into(), mistakes })?;
        let dialects: Vec<_> = serde_json::from_str(&self.attached(DIALECTS).await?)
            .or(Err(AgentError::ForeignRun(self.record.id)))?;
        project.sources.values_mut().zip(dialects).for_each(|(it, dialect)| it.dialect = dialect);
        let agent = project.agent(self.agent_name().await?.as_deref());
        let agent = agent.map_err(AgentError::UnknownAgent)?.clone();
        Ok(project.for_agent(&agent))
    }

    /// What is now in the run's project file. An exported run may name any path, so it has none.
    pub(crate) async fn todays_project(&self) -> Result<Arc<OpenProject>, AgentError> {
        if self.record.imported {
            return Err(AgentError::Exported);
        }
        let own =
            self.agent.project(&ProjectChoice::File(self.attached(LOCATION).await?.into())).await?;
        let recorded = self.attached(TEXT).await?;
        let Some(uploads) = Uploads::split(&recorded).1 else { return Ok(own) };
        let [text, here] = [uploads, &self.uploads_here(uploads).await?]
            .map(|it| Uploads::appended(&own.own_text(), it));
        // An edit of the file may have left the uploads no room.
        Ok(own.with_uploads_as(&here, &text).unwrap_or(own))
    }

    /// The version of the project file that the run began with.
    pub async fn project_version(&self) -> Result<Option<String>, AgentError> {
        let text = self.store.attachment(self.record.id, TEXT).await?;
        Ok(text.map(|text| version_of(&String::from_utf8_lossy(text.bytes()))))
    }

    /// `None` where the run named no agent.
    pub(crate) async fn agent_name(&self) -> Result<Option<String>, AgentError> {
        let name = self.store.attachment(self.record.id, AGENT).await?;
        Ok(name.map(|name| String::from_utf8_lossy(name.bytes()).into_owned()))
    }

    pub(crate) async fn attached(&self, name: &str) -> Result<String, AgentError> {
        let run = self.record.id;
        let attachment =
            self.store.attachment(run, name).await?.ok_or(AgentError::ForeignRun(run))?;
        Ok(String::from_utf8_lossy(attachment.bytes()).into_owned())
    }
}
