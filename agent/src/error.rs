//! Why a request did not become a run. What goes wrong inside a run is part of its reply.

use std::io;
use std::path::PathBuf;

use askgraph_demo::DemoError;
use askgraph_learning::LearningError;
use askgraph_runtime::{ParsePathError, RunId, RuntimeError};
use askgraph_semantic::project::ProjectError;
use askgraph_sources::{Fault, SourceError};

#[derive(Debug, thiserror::Error)]
pub enum AgentError {
    #[error("The question is empty.")]
    EmptyQuestion,
    #[error("The question has {found} characters, and the limit is {most}.")]
    LongQuestion { found: usize, most: usize },
    #[error("The text to search for must have 1 to {most} characters.")]
    SearchText { most: usize },
    #[error("A contract has a metric, and at most {clauses} parts and {values} values.")]
    ContractSize { clauses: usize, values: usize },
    #[error("A session name has 1 to {most} characters, and no control characters.")]
    SessionName { most: usize },
    #[error("The project has no such agent: {0}")]
    UnknownAgent(String),
    #[error("Today must be in the years 1000 to 9000.")]
    Today,
    #[error("The home folder {} cannot be used: {cause}.", path.display())]
    Home { path: PathBuf, cause: io::Error },
    #[error("The project file {} cannot be read: {cause}.", path.display())]
    ProjectUnreadable { path: PathBuf, cause: io::Error },
    #[error("The project file {} is not valid.\n{mistakes}", path.display())]
    ProjectInvalid { path: PathBuf, mistakes: ProjectError },
    #[error("{} cannot be imported. {cause}", path.display())]
    Import { path: PathBuf, cause: String },
    #[error("The project file has changed since run {0} began, in {1}. Ask the question again.")]
    ProjectChanged(RunId, String),
    #[error("Run {0} is not a run of the question workflow.")]
    ForeignRun(RunId),
    #[error("Your rights have changed since run {0} began. Ask the question again.")]
    RightsChanged(RunId),
    #[error("{0}")]
    NotAdmitted(String),
    #[error("Only an administrator may {0}.")]
    OwnerOnly(&'static str),
    #[error("This is only for an evaluation and its runs.")]
    NoRehearsal,
    #[error("There is no option `{0}`; the options are approve and reject.")]
    NoRuling(String),
    #[error("An exported run can be read, compared and replayed, but cannot go on.")]
    Exported,
    #[error(
        "`{field}` cannot be edited after `{step}`. An edit must still pass the gates: change \
         `question` or `as_of` at `start`, `proposal` after `confirm`, or `language` or \
         `explain_only` before `plan`."
    )]
    NotEditable { field: String, step: String },
    #[error("`{0}` is not a length of time such as 30d, 12h or 15min.")]
    Age(String),
    #[error("Say which runs may go: give an age, a number to keep in each session, or both.")]
    NoRetentionRule,
    #[error(
        "Its process keeps ending in the same step, which may be the cause. To try again: askgraph runs resume {0}"
    )]
    KeepsBeingCutOff(RunId),
    #[error("Feedback needs a thumb, up or down, or a correction.")]
    NoFeedback,
    #[error("Run {0} has no reply to give feedback on.")]
    NoReply(RunId),
    #[error("The correction does not hold, so nothing was saved. {0}")]
    Correction(String),
    #[error("The lesson could not be tried. {0}")]
    Untried(String),
    #[error("No rule is proposed. {0}")]
    NotScanned(String),
    #[error("The file cannot be uploaded. {0}")]
    Upload(String),
    #[error(
        "A file may have {mebibytes} MiB, and a session {files} files with {gibibytes} GiB in all."
    )]
    UploadTooLarge { mebibytes: usize, files: usize, gibibytes: usize },
    #[error("You have no upload `{0}` in this session.")]
    NoUpload(String),
    #[error(
        "An earlier user `{0}` was removed, and their chats, uploads and memory are still filed under that name. \
         Set `former` to `keep` if this is the same person, or to `erase` to delete all that for a new one."
    )]
    NameInDoubt(String),
    #[error(
        "The project {project} has this home too, and a user `{name}`, whose chats and results this token would open. \
         Set `former` to `keep` if that is the same person. Otherwise give each project its own ASKGRAPH_HOME."
    )]
    NameElsewhere { name: String, project: String },
    #[error("The threads cannot be removed. {0}")]
    Threads(String),
    #[error("You have a chat `{0}` already.")]
    ChatExists(String),
    #[error("A title has 1 to {most} characters, and no control characters.")]
    ChatTitle { most: usize },
    #[error("An idempotency key has 1 to {most} characters.")]
    IdempotencyKey { most: usize },
    #[error("This idempotency key was used for another request. Give each request its own.")]
    KeyReused,
    #[error("Only the table of a governed answer can be transformed, and `{0}` is not one.")]
    NotTransformable(String),
    #[error("You have no artifact `{0}`.")]
    NoArtifact(String),
    #[error("Several fields have that name. Say which: {0}.")]
    WhichField(String),
    #[error("There is no {0} `{1}`.")]
    NoSuch(&'static str, String),
    #[error("A server of metrics answers for `{0}`, and gives no single rows.")]
    NoSample(String),
    #[error("{message} Try again in {seconds} s.")]
    OverLimit { message: String, seconds: u64 },
    #[error("No backup was made. {0}.")]
    Backup(String),
    #[error("It cannot be exported: {0}.")]
    Export(String),
    #[error("{0}")]
    Reconciliation(String),
    #[error("Run {0} is not a finished reconciliation.")]
    NoReconciliation(RunId),
    #[error("The data has changed since run {0}. Ask the question again.")]
    DataChanged(RunId),
    #[error(transparent)]
    Learning(#[from] LearningError),
    #[error(transparent)]
    Records(#[from] askgraph_store::StoreError),
    #[error(transparent)]
    Config(#[from] crate::ConfigError),
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error(transparent)]
    Demo(#[from] DemoError),
    #[error(transparent)]
    StepPath(#[from] ParsePathError),
    #[error(transparent)]
    Runtime(#[from] RuntimeError),
    #[error("{0} needs ASKGRAPH_STORE to name a PostgreSQL database.")]
    NotShared(&'static str),
    #[error("There are no runs in {} to move.", .0.display())]
    NothingToMove(std::path::PathBuf),
    #[error(transparent)]
    Postgres(#[from] askgraph_postgres::PostgresError),
}

/// Whose move it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    BadRequest,
    TooLarge,
    Forbidden,
    NotFound,
    /// The run is not in a state that allows this.
    Conflict,
    /// A source, the store or Temporal is away. The same request may succeed later.
    Unavailable,
    /// The caller is past one of their limits.
    TooMany,
    Internal,
}

impl ErrorKind {
    pub(crate) fn code(self) -> &'static str {
        match self {
            Self::BadRequest => "bad_request",
            Self::TooLarge => "too_large",
            Self::Forbidden => "forbidden",
            Self::NotFound => "not_found",
            Self::Conflict => "conflict",
            Self::Unavailable => "unavailable",
            Self::TooMany => "too_many_requests",
            Self::Internal => "internal",
        }
    }
}

impl AgentError {
    /// For programs. It is finer than the kind where a client would act on the difference.
    pub fn code(&self) -> &'static str {
        match (self, self.kind()) {
            (Self::Config(error), _) => error.code(),
            (Self::ProjectChanged(..), _) => "project_changed",
            (Self::RightsChanged(_), _) => "rights_changed",
            (Self::DataChanged(_), _) => "data_changed",
            (Self::Source(error), _) => crate::reply::error_code(Some(error.fault), false),
            (Self::NameInDoubt(_) | Self::NameElsewhere { .. }, _) => "name_in_doubt",
            (Self::KeyReused, _) => "idempotency_key_reused",
            (Self::Runtime(RuntimeError::Interrupted(_) | RuntimeError::StoreClosed), _) => {
                "interrupted"
            }
            (_, kind) => kind.code(),
        }
    }

    /// In seconds, where waiting will help.
    pub fn retry_after(&self) -> Option<u64> {
        if let Self::OverLimit { seconds, .. } = self { Some(*seconds) } else { None }
    }

    pub fn kind(&self) -> ErrorKind {
        use RuntimeError as Runtime;
        match self {
            Self::Config(error) => error.kind(),
            Self::EmptyQuestion
            | Self::SearchText { .. }
            | Self::ContractSize { .. }
            | Self::SessionName { .. }
            | Self::ChatTitle { .. }
            | Self::IdempotencyKey { .. }
            | Self::Today
            | Self::WhichField(_)
            | Self::UnknownAgent(_)
            | Self::NotEditable { .. }
            | Self::NoRuling(_)
            | Self::Age(_)
            | Self::NoFeedback
            | Self::Export(_)
            | Self::Upload(_)
            | Self::Correction(_)
            | Self::Learning(LearningError::NoteLength { .. })
            | Self::NoRetentionRule
            | Self::Runtime(
                Runtime::AnswerRejected { .. }
                | Runtime::NeedsAnswer(_)
                | Runtime::SeveralGates { .. }
                | Runtime::InvalidEdit(_)
                | Runtime::NotAnExport(_)
                | Runtime::DamagedExport(_)
                | Runtime::NewerExport { .. },
            ) => ErrorKind::BadRequest,
            Self::RightsChanged(_) | Self::NotAdmitted(_) | Self::OwnerOnly(_) => {
                ErrorKind::Forbidden
            }
            Self::LongQuestion { .. } | Self::UploadTooLarge { .. } => ErrorKind::TooLarge,
            Self::StepPath(_)
            | Self::NoArtifact(_)
            | Self::NoUpload(_)
            | Self::NoSuch(..)
            | Self::Learning(LearningError::NotFound(..))
            | Self::Runtime(
                Runtime::InvalidRunId(_) | Runtime::RunNotFound(_) | Runtime::StepNotFound { .. },
            ) => ErrorKind::NotFound,
            Self::ProjectChanged(..)
            | Self::ForeignRun(_)
            | Self::ChatExists(_)
            | Self::KeyReused
            | Self::NameInDoubt(_)
            | Self::NameElsewhere { .. }
            | Self::NotTransformable(_)
            | Self::KeepsBeingCutOff(_)
            | Self::Exported
            | Self::NoReply(_)
            | Self::NoSample(_)
            | Self::NoReconciliation(_)
            | Self::DataChanged(_)
            | Self::NotScanned(_)
            | Self::Learning(LearningError::MemoryFull(_) | LearningError::WrongStatus { .. })
            | Self::Runtime(
                Runtime::RunEnded { .. }
                | Runtime::AlreadyAnswered(_)
                | Runtime::NotPaused(_)
                | Runtime::NoSuchGate { .. }
                | Runtime::NotFailed { .. }
                | Runtime::Compacted(_)
                | Runtime::OwnerAlive(_)
                | Runtime::GraphChanged { .. },
            ) => ErrorKind::Conflict,
            Self::Runtime(Runtime::StoreUnreachable(_) | Runtime::NotDispatched { .. }) => {
                ErrorKind::Unavailable
            }
            Self::Source(SourceError {
                fault: Fault::Address | Fault::Unreadable | Fault::Locked | Fault::Timeout,
                ..
            }) => ErrorKind::Unavailable,
            Self::OverLimit { .. } => ErrorKind::TooMany,
            Self::Records(error) | Self::Learning(LearningError::Store(error))
                if error.is_passing() =>
            {
                ErrorKind::Unavailable
            }
            _ => ErrorKind::Internal,
        }
    }
}
