//! Why the configuration was not changed.

use askgraph_semantic::project::{Mistake, ProjectError};

use super::syntax;
use crate::{AgentError, ErrorKind};

#[derive(Debug, thiserror::Error)]
pub enum ConfigError {
    #[error("{0}")]
    Invalid(String),
    #[error("The project file would not be valid, so nothing was saved.\n{0}")]
    Mistakes(ProjectError),
    #[error(
        "This change cannot be written into the project file, since {0}. Edit its text instead."
    )]
    Layout(String),
    #[error("There is no {0} `{1}`.")]
    Missing(&'static str, String),
    #[error("{0}")]
    Conflict(String),
    #[error("The project has changed since you read it, and is now at version {0}. Read it again.")]
    Stale(String),
    #[error("Send the version that you edited in If-Match, so that nobody's change is lost.")]
    NoVersion,
    #[error(
        "The project file holds an edit that does not load. Mend it, or send `overwrite=true` to lose it. {0}"
    )]
    Broken(String),
}

impl ConfigError {
    pub(crate) fn kind(&self) -> ErrorKind {
        match self {
            Self::Invalid(_) | Self::Mistakes(_) | Self::Layout(_) | Self::NoVersion => {
                ErrorKind::BadRequest
            }
            Self::Missing(..) => ErrorKind::NotFound,
            Self::Conflict(_) | Self::Stale(_) | Self::Broken(_) => ErrorKind::Conflict,
        }
    }

    pub(crate) fn code(&self) -> &'static str {
        match self {
            Self::Stale(_) => "stale_version",
            Self::Broken(_) => "file_broken",
            _ => self.kind().code(),
        }
    }

    /// Whoever sent one entry has never seen the file's lines, so each mistake also names its keys.
    pub(super) fn of_loading_text(mut error: AgentError, text: &str) -> AgentError {
        if let AgentError::ProjectInvalid { mistakes, .. } = &mut error
            && let Ok(parsed) = syntax::parse(text)
        {
            for Mistake { line, column, message } in &mut mistakes.0 {
                if let Some(keys) = line.and_then(|it| syntax::keys_at(&parsed, text, it, *column))
                {
                    *message = format!("{message} (in `{}`)", keys.join("."));
                }
            }
        }
        Self::of_loading(error)
    }

    /// What is wrong with a proposed text or address is the fault of whoever proposed it.
    pub(super) fn of_loading(error: impl Into<AgentError>) -> AgentError {
        match error.into() {
            AgentError::ProjectInvalid { mistakes, .. } => Self::Mistakes(mistakes).into(),
            AgentError::Source(error) => Self::Invalid(error.message).into(),
            other => other,
        }
    }
}
