//! The one service that every front end calls: ask, and read, resume, fork and replay runs.
//!
//! It knows nothing of HTTP or terminals.

mod agents;
mod approval;
mod artifacts;
mod ask;
pub mod audit;
mod backup;
pub mod catalogue;
mod chats;
mod check;
pub mod config;
mod drafts;
mod error;
mod exchange;
mod export;
mod feed;
mod health;
mod home;
mod identity;
mod knowledge;
mod learning;
mod limits;
mod locks;
mod moving;
mod once;
mod pending;
mod progress;
mod projects;
mod reconcile;
mod rehearsal;
mod reply;
mod rights;
mod runs;
mod secrets;
mod served;
mod storage;
mod uploads;
mod work;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use askgraph_learning::Archive;
use askgraph_nodes::QuestionWorkflow;
use askgraph_runtime::Store;
use askgraph_sandbox::{Sandbox, Settings};
use askgraph_telemetry::Telemetry;

pub use agents::AgentCard;
pub use artifacts::{ArtifactPage, ArtifactView};
pub use ask::{LONGEST_QUESTION, Question};
pub use askgraph_analysis::{Column, ColumnKind};
pub use askgraph_knowledge::Recalled;
pub use askgraph_knowledge::skills::Standing;
pub use askgraph_learning::{
    Episode, Gap, Lesson, Memory, MemoryChange, ReviewItem, ReviewStatus, Rule, RuleStatus, Thumb,
};
pub use askgraph_policies::Caller;
pub use askgraph_reconcile::Reconciliation;
pub use askgraph_runtime::{
    Difference, Key, RunFilter, RunId, RunRecord, RunStatus, Shape, StepDifference, StepResult,
};
pub use askgraph_semantic::language::Language;
pub use askgraph_semantic::project::{Tolerance, json_schema as project_schema};
pub use askgraph_semantic::proposal::Origin;
pub use askgraph_semantic::table::{Value, as_plain_json};
pub use askgraph_semantic::text::cut;
pub use askgraph_sources::{Fault, PASSWORD_VARIABLE, stop_queries};
pub use askgraph_sql::guard::LONGEST_SQL;
pub use askgraph_state::{
    About, Artifact, ArtifactId, Content, ContractRequest, GraphState, Mark, Status, Taught,
};
pub use askgraph_telemetry::{RunTrace, timeline_page};
pub use backup::Backup;
pub use chats::{Chat, ChatPage, Message, MessagePage};
pub use check::{CheckReport, Finding, Severity};
pub use config::ConfigError;
pub use drafts::draft_project;
pub use error::{AgentError, ErrorKind};
pub use exchange::{Export, Import, export_ossie, import_project};
pub use export::{Download, ExportFormat};
pub use feed::Feed;
pub use health::Readiness;
pub use identity::{
    Admission, Credential, Detour, Door, Former, IdentityError, IssuedToken, OwnersToken, Profile,
    RECHECK, Session, Token, TokenRequest, new_secret,
};
pub use knowledge::{Found, SkillReport};
pub use learning::{CorrectionKind, FeedbackRequest, Notebook, Proposed, Receipt, Rejected};
pub use limits::Allowed;
pub use moving::move_home;
pub use pending::Pending;
pub use progress::{Progress, ProgressKind, StepSummary};
pub use projects::ProjectChoice;
pub use reconcile::{Pairing, may_be_a_dataset, reconcile};
pub use reply::{Choice, Reply, ReplyPart, Span};
pub use rights::{CLOSED_TITLE, Footing};
pub use runs::{
    Age, Checkpoint, Comparison, ForkRequest, Keeping, Pruned, Pruning, QueryPlan, ReplayReport,
    ReplayStep, RunReport, START, StoredRun, step_path,
};
pub use secrets::{KEY_FILE, LONGEST_SECRET, Rotation, SecretInfo};
use storage::Part;
pub use storage::Storage;
pub use uploads::{LARGEST_UPLOAD, Upload, UploadedDataset};

/// Clones share everything.
#[derive(Clone)]
pub struct Agent {
    home: PathBuf,
    storage: Storage,
    store: Store,
    /// The records besides the runs.
    database: Arc<askgraph_store::Database>,
    workflow: QuestionWorkflow,
    shelves: Arc<catalogue::Shelves>,
    meters: Arc<limits::Meters>,
    /// Copies stopped runs' entries into the audit trail.
    settling: tokio_util::task::TaskTracker,
    sandbox: Arc<Sandbox>,
    telemetry: Option<Telemetry>,
    projects: Arc<config::Projects>,
    recent: Arc<identity::Recent>,
    key: Option<Key>,
    chat_locks: locks::Locks,
    key_locks: locks::Locks,
    /// Set on the agent that [`once`](Self::once) hands to one request.
    ticket: Option<Arc<once::Ticket>>,
    /// Set on an agent that is being evaluated.
    rehearsal: Option<rehearsal::Rehearsal>,
    /// The agent over the evaluations' store, once that is needed.
    rehearsals: Arc<tokio::sync::OnceCell<Self>>,
}

impl Agent {
    /// Opens the folder that keeps the runs, creating it if needed. Many processes may share it.
    pub async fn open(home: &Path) -> Result<Self, AgentError> {
        Self::open_with_key(home, None).await
    }

    /// With a key the runs are encrypted. A folder keeps the choice that it was first opened with.
    pub async fn open_with_key(home: &Path, key: Option<Key>) -> Result<Self, AgentError> {
        Self::open_in(home, Storage::Sqlite, key).await
    }

    /// The same, with the runs and records wherever `storage` says.
    pub async fn open_in(
        home: &Path,
        storage: Storage,
        key: Option<Key>,
    ) -> Result<Self, AgentError> {
        let created = home::prepare(home);
        let home = created.map_err(|cause| AgentError::Home { path: home.to_owned(), cause })?;
        // Stored values must not lie in the clear beside encrypted runs.
        let facts = key.is_none().then(|| home.join("facts"));
        let store = storage.runs(&home, Part::Runs, key.clone()).await?;
        let archive = Archive::new(
            storage.records(&home, store.sealer()).await?,
            store.clone(),
            home.join(projects::DEMO_FOLDER),
        );
        let database = archive.database();
        let projects = Arc::new(config::Projects::new(&home, facts, archive));
        home::make_private(&home);
        let sandbox = Arc::new(Sandbox::new(Settings::from_environment()));
        let (rehearsal, rehearsals, telemetry) = Default::default();
        let workflow = workflow();
        Ok(Self {
            recent: Arc::default(),
            projects,
            home,
            storage,
            store,
            database,
            key,
            chat_locks: Default::default(),
            key_locks: Default::default(),
            ticket: None,
            rehearsal,
            rehearsals,
            workflow,
            shelves: Arc::default(),
            meters: Arc::default(),
            settling: Default::default(),
            sandbox,
            telemetry,
        })
    }

    /// In place of the one that the environment describes.
    pub fn with_sandbox(self, sandbox: Sandbox) -> Self {
        Self { sandbox: Arc::new(sandbox), ..self }
    }

    /// Waits until no run is in progress in this process.
    pub async fn idle(&self) {
        self.store.idle().await;
    }

    /// Leaves the runs in progress as far as they are saved, for [`recover`](Self::recover).
    pub async fn abandon_runs(&self) {
        if let Some(rehearsals) = self.rehearsals.get() {
            rehearsals.store.close_now().await;
        }
        self.store.close_now().await;
    }

    /// For a protocol that reads the runs' logs. It must open a run through [`Agent::run`] first.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// Waits for the runs in progress, then closes the store.
    pub async fn close(&self) {
        self.settling.close();
        self.settling.wait().await;
        if let Some(rehearsals) = self.rehearsals.get() {
            rehearsals.store.close().await;
        }
        self.store.close().await;
        home::make_private(&self.home);
        if let Some(telemetry) = &self.telemetry {
            telemetry.close().await;
        }
    }
}

/// The workflow as a Mermaid flowchart.
pub fn workflow_as_mermaid() -> String {
    workflow().to_mermaid()
}

/// The workflow's nodes and edges.
pub fn workflow_shape() -> Shape {
    workflow().shape()
}

fn workflow() -> QuestionWorkflow {
    askgraph_nodes::workflow().expect("the wiring is fixed, and every test builds it")
}
