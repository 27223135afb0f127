//! What a project learns from use: lessons under review, each user's rules and memory, and gaps.
//!
//! ```text
//! feedback ─▶ Lesson ─▶ review ─▶ everyone's questions, with no model
//!     └─────▶ Rule ◀─ episodes ─▶ gaps
//! ```
//!
//! A lesson only changes the text of a question, which then meets every gate under its asker's
//! rights. What no owner has approved reaches no one but the user whom it came from.

mod applying;
mod clearance;
mod episodes;
mod error;
mod feedback;
mod footprint;
mod gaps;
mod lesson;
mod memory;
mod periods;
mod review;
mod rules;
mod sql_dates;
mod staleness;
mod synonyms;
mod values;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use askgraph_knowledge::Library;
use askgraph_runtime::Store;
use askgraph_semantic::project::Project;
use askgraph_sources::Sources;
use askgraph_store::{Database, Records};

pub use applying::Asking;
pub use clearance::{AGENT_NAME, CALLER, Clearance, PROJECT_TEXT, recorded_caller};
pub use episodes::Episode;
pub use error::LearningError;
pub use feedback::{Feedback, Thumb};
pub use gaps::Gap;
pub use lesson::{Example, Lesson, Synonym};
pub use memory::{LONGEST_NOTE, Memory, MemoryChange, Note, Notes, ScratchMemory};
pub use review::{Proposal, ReviewItem, ReviewStatus};
pub use rules::{Rule, RuleOrigin, RuleStatus};

/// The attachment of a run that holds its project file's path.
pub const PROJECT_PATH: &str = "project_path";

type Learnt<T> = Result<T, LearningError>;

/// Where the learning of all projects is kept.
#[derive(Clone)]
pub struct Archive {
    database: Arc<Database>,
    runs: Store,
    /// Every project file under it is one project, since the demo has a new folder each day.
    demo: PathBuf,
}

/// One project's.
#[derive(Clone)]
pub struct Learning {
    archive: Archive,
    key: String,
    records: Records,
    project: Arc<Project>,
    library: Arc<Library>,
    sources: Arc<Sources>,
    scratch: Option<ScratchMemory>,
}

impl Learning {
    /// What the project's records are filed under.
    pub fn key(&self) -> &str {
        &self.key
    }
}

impl Archive {
    pub fn new(database: Database, runs: Store, demo: PathBuf) -> Self {
        Self { database: Arc::new(database), runs, demo }
    }

    pub fn database(&self) -> Arc<Database> {
        self.database.clone()
    }

    pub fn of(
        &self,
        location: &Path,
        project: Arc<Project>,
        library: Arc<Library>,
        sources: Arc<Sources>,
    ) -> Learning {
        let key = self.key(location);
        let records = Records::new(self.database.clone(), &key);
        Learning { archive: self.clone(), key, records, project, library, sources, scratch: None }
    }

    pub fn records(&self, location: &Path) -> Records {
        Records::new(self.database.clone(), &self.key(location))
    }

    fn key(&self, location: &Path) -> String {
        if location.starts_with(&self.demo) {
            return "demo".into();
        }
        // A mounted file is often a link whose target has another name on each machine.
        let real = match location.parent().zip(location.file_name()) {
            Some((folder, name)) if self.database.is_shared() => {
                folder.canonicalize().map(|folder| folder.join(name))
            }
            _ => location.canonicalize(),
        };
        real.as_deref().unwrap_or(location).to_string_lossy().into_owned()
    }
}

impl Learning {
    pub fn records(&self) -> &Records {
        &self.records
    }
}
