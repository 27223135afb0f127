//! The project file as something that changes: reloading, versions, and edits that keep its layout.

mod credentials;
mod drafting;
mod entries;
mod error;
mod fit;
mod live;
mod mentions;
mod origin;
mod permissions;
mod removal;
mod render;
mod save;
mod section;
mod shared_text;
mod source_entry;
mod splice;
mod syntax;
mod tree;
mod trials;
mod typed_secrets;
mod versions;
mod waiting;

use std::sync::Arc;

use askgraph_policies::Caller;
use schemars::JsonSchema;
use serde::Serialize;

pub use self::drafting::{Drafted, FieldSync, Publication, TableChoice};
pub use self::entries::Definition;
pub use self::error::ConfigError;
pub(crate) use self::live::{Live, Projects};
pub use self::origin::{EDITED_DEMO, EDITED_FOLDER, OriginKind};
pub(crate) use self::origin::{Origin, hold, persist};
pub use self::permissions::Permissions;
pub use self::save::{Saved, Saving};
pub use self::section::Section;
pub(crate) use self::shared_text::copy_edited_projects;
pub use self::splice::rewritten;
pub use self::tree::Tree;
pub use self::trials::{CatalogueSync, ColumnInfo, TableInfo, Tested};
pub use self::versions::{ProjectText, VersionInfo};
use crate::projects::OpenProject;
use crate::{Agent, AgentError, ProjectChoice};

/// A project in an administrator's hands. Only [`Agent::configure`] makes one.
pub struct Configuration<'a> {
    agent: &'a Agent,
    caller: Caller,
    live: Arc<Live>,
    /// What served when this was made. A change is made to what serves then.
    open: Arc<OpenProject>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct ProjectStatus {
    pub version: String,
    pub origin: OriginKind,
    /// The file that holds the text.
    pub path: String,
    /// Why the file is not what serves.
    pub problem: Option<String>,
    /// The demo's data is still part of it.
    pub has_the_demo: bool,
    pub sources: usize,
    pub datasets: usize,
    pub metrics: usize,
}

pub(crate) fn only_for(caller: &Caller) -> Result<(), AgentError> {
    caller.is_admin().then_some(()).ok_or(AgentError::OwnerOnly("configure the project"))
}

impl Agent {
    pub async fn configure(
        &self,
        project: &ProjectChoice,
        caller: &Caller,
    ) -> Result<Configuration<'_>, AgentError> {
        only_for(caller)?;
        let live = self.live(project).await?;
        let open = self.projects.manage(&live).await?;
        self.note_removed_users(&open).await?;
        Ok(Configuration { agent: self, caller: caller.clone(), live, open })
    }
}

impl Configuration<'_> {
    pub fn version(&self) -> String {
        self.open.version.clone()
    }

    pub fn status(&self) -> ProjectStatus {
        let project = &self.open.project;
        ProjectStatus {
            version: self.version(),
            origin: self.live.origin.kind,
            path: self.live.origin.file().display().to_string(),
            problem: self.live.state().problem.clone().or_else(|| self.live.origin.overruled()),
            has_the_demo: self.demo().is_some(),
            sources: project.sources.len(),
            datasets: project.datasets.len(),
            metrics: project.metrics.len(),
        }
    }
}
