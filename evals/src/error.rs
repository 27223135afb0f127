//! Why an evaluation could not be made. What goes wrong in one case is part of the report.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use askgraph_agent::AgentError;

#[derive(Debug, thiserror::Error)]
pub enum EvalError {
    #[error("{} cannot be read: {cause}", path.display())]
    Unreadable { path: PathBuf, cause: String },
    #[error("{} cannot be written: {cause}.", path.display())]
    Unwritable { path: PathBuf, cause: String },
    /// Each begins with its file and line.
    #[error("The cases are not valid.\n{}", .0.join("\n"))]
    Mistakes(Vec<String>),
    #[error("There are no cases to evaluate.")]
    NoCases,
    #[error("There can be no judge: {0}")]
    NoJudge(String),
    #[error("{0}")]
    Request(String),
    #[error("The report {0} has no cases, since it is still running or was cut off.")]
    Unfinished(String),
    #[error(transparent)]
    Store(#[from] askgraph_store::StoreError),
    #[error(transparent)]
    Agent(#[from] AgentError),
}

impl EvalError {
    pub(crate) fn unreadable(path: &Path, cause: impl Display) -> Self {
        Self::Unreadable { path: path.to_owned(), cause: cause.to_string() }
    }

    pub fn unwritable(path: &Path, cause: impl Display) -> Self {
        Self::Unwritable { path: path.to_owned(), cause: cause.to_string() }
    }
}
