//! The one service that every front end calls: ask, resume, read runs and replay them.
//!
//! It knows nothing of HTTP or terminals.

mod ask;
mod check;
mod drafts;
mod error;
mod progress;
mod projects;
mod reply;
mod runs;

use std::path::{Path, PathBuf};

use askgraph_nodes::QuestionWorkflow;
use askgraph_runtime::Store;

pub use ask::{LONGEST_QUESTION, Pending, Question};
pub use askgraph_analysis::{Column, ColumnKind};
pub use askgraph_policies::Caller;
pub use askgraph_runtime::{RunFilter, RunId, RunRecord, RunStatus, StepResult};
pub use askgraph_semantic::language::Language;
pub use askgraph_semantic::proposal::Origin;
pub use askgraph_semantic::table::Value;
pub use askgraph_sources::Fault;
pub use askgraph_state::{GraphState, Status};
pub use check::{CheckReport, Finding, Severity};
pub use drafts::draft_project;
pub use error::{AgentError, ErrorKind};
pub use progress::{Progress, ProgressKind, StepSummary};
pub use projects::ProjectChoice;
pub use reply::{Choice, Reply};
pub use runs::{Checkpoint, ReplayReport, ReplayStep, RunReport};

pub struct Agent {
    home: PathBuf,
    store: Store,
    workflow: QuestionWorkflow,
    projects: projects::Projects,
}

impl Agent {
    /// Opens the folder that keeps the runs, creating it if needed. Many processes may share it.
    pub async fn open(home: &Path) -> Result<Self, AgentError> {
        let mut folder = std::fs::DirBuilder::new();
        // Checkpoints hold the users' data.
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        let created = folder.recursive(true).create(home).and_then(|()| home.canonicalize());
        let home = created.map_err(|cause| AgentError::Home { path: home.to_owned(), cause })?;
        let store = Store::open(home.join("runs.sqlite")).await?;
        Ok(Self { projects: projects::Projects::new(&home), home, store, workflow: workflow() })
    }

    /// Waits for the runs in progress, then closes the store.
    pub async fn close(&self) {
        self.store.close().await;
    }
}

/// The workflow as a Mermaid flowchart.
pub fn workflow_as_mermaid() -> String {
    workflow().to_mermaid()
}

fn workflow() -> QuestionWorkflow {
    askgraph_nodes::workflow().expect("the wiring is fixed, and every test builds it")
}
