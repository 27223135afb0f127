//! Whether questions can be answered now.

use askgraph_runtime::RunFilter;
use schemars::JsonSchema;
use serde::Serialize;

use crate::{Agent, ProjectChoice};

/// Anyone may read it, so it names nothing and gives no cause.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
pub struct Readiness {
    /// The runs can be read.
    pub store: bool,
    /// A valid project is loaded.
    pub project: bool,
    /// False while the project file has an edit that does not load, and an earlier version serves.
    pub project_file: bool,
}

impl Agent {
    pub async fn readiness(&self, project: &ProjectChoice) -> Readiness {
        let latest = RunFilter { limit: 1, ..RunFilter::default() };
        Readiness {
            store: self.store.runs(&latest).await.is_ok(),
            project: self.project(project).await.is_ok(),
            project_file: self.serves_the_file(project).await,
        }
    }
}
