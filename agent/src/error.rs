//! Why a request did not become a run. What goes wrong inside a run is part of its reply.

use std::io;
use std::path::PathBuf;

use askgraph_demo::DemoError;
use askgraph_runtime::{ParsePathError, RunId, RuntimeError};
use askgraph_semantic::project::ProjectError;
use askgraph_sources::SourceError;

#[derive(Debug, thiserror::Error)]
pub enum AgentError {
    #[error("The question is empty.")]
    EmptyQuestion,
    #[error("The question has {found} characters, and the limit is {most}.")]
    LongQuestion { found: usize, most: usize },
    #[error("A session name has 1 to {most} characters, and no control characters.")]
    SessionName { most: usize },
    #[error("Today must be in the years 1000 to 9000.")]
    Today,
    #[error("The home folder {} cannot be used: {cause}.", path.display())]
    Home { path: PathBuf, cause: io::Error },
    #[error("The project file {} cannot be read: {cause}.", path.display())]
    ProjectUnreadable { path: PathBuf, cause: io::Error },
    #[error("The project file {} is not valid.\n{mistakes}", path.display())]
    ProjectInvalid { path: PathBuf, mistakes: ProjectError },
    #[error("The project file has changed since run {0} began. Ask the question again.")]
    ProjectChanged(RunId),
    #[error("Run {0} is not a run of the question workflow.")]
    ForeignRun(RunId),
    #[error(transparent)]
    Source(#[from] SourceError),
    #[error(transparent)]
    Demo(#[from] DemoError),
    #[error(transparent)]
    StepPath(#[from] ParsePathError),
    #[error(transparent)]
    Runtime(#[from] RuntimeError),
}

/// Whose move it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ErrorKind {
    BadRequest,
    TooLarge,
    NotFound,
    /// The run is not in a state that allows this.
    Conflict,
    Internal,
}

impl AgentError {
    pub fn kind(&self) -> ErrorKind {
        use RuntimeError as Runtime;
        match self {
            Self::EmptyQuestion
            | Self::SessionName { .. }
            | Self::Today
            | Self::Runtime(Runtime::AnswerRejected { .. } | Runtime::NeedsAnswer(_)) => {
                ErrorKind::BadRequest
            }
            Self::LongQuestion { .. } => ErrorKind::TooLarge,
            Self::StepPath(_)
            | Self::Runtime(
                Runtime::InvalidRunId(_) | Runtime::RunNotFound(_) | Runtime::StepNotFound { .. },
            ) => ErrorKind::NotFound,
            Self::ProjectChanged(_)
            | Self::ForeignRun(_)
            | Self::Runtime(
                Runtime::RunEnded { .. }
                | Runtime::AlreadyAnswered(_)
                | Runtime::NotPaused(_)
                | Runtime::OwnerAlive(_)
                | Runtime::GraphChanged { .. },
            ) => ErrorKind::Conflict,
            _ => ErrorKind::Internal,
        }
    }
}
