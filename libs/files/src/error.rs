//! Why files gave no rows.

use std::fmt::Display;

use datafusion::arrow::error::ArrowError;
use datafusion::error::DataFusionError;
use datafusion::parquet::errors::ParquetError;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FileError {
    /// An option after the path is unknown, or has no such value.
    #[error("{0}")]
    Options(String),
    /// A file is missing, damaged or too large, or can be read in two ways.
    #[error("{0}")]
    Unreadable(String),
    /// DataFusion's own words for why it rejected a statement.
    #[error("{0}")]
    Statement(String),
    #[error("A number has more digits than can be kept exactly.")]
    Overflow,
}

pub type Result<T, E = FileError> = std::result::Result<T, E>;

impl FileError {
    pub(crate) fn unreadable(place: impl Display, cause: impl Display) -> Self {
        let cause = cause.to_string();
        Self::Unreadable(format!("{place} cannot be read: {}.", cause.trim_end_matches('.')))
    }

    pub(crate) fn changed(place: impl Display) -> Self {
        Self::unreadable(place, "it changed while it was being read. Ask again")
    }
}

impl From<FileError> for DataFusionError {
    fn from(error: FileError) -> Self {
        Self::External(Box::new(error))
    }
}

impl From<DataFusionError> for FileError {
    fn from(error: DataFusionError) -> Self {
        match error.find_root() {
            DataFusionError::External(cause) => {
                cause.downcast_ref().cloned().unwrap_or_else(|| Self::Statement(cause.to_string()))
            }
            DataFusionError::ArrowError(cause, _)
                if matches!(**cause, ArrowError::ArithmeticOverflow(_)) =>
            {
                Self::Overflow
            }
            // It goes on to list every column, those that a role hides too.
            DataFusionError::SchemaError(cause, _) => {
                let cause = cause.to_string();
                let end = [". Valid fields", ". Did you mean", ".\n"].map(|it| cause.find(it));
                let end = end.into_iter().flatten().min().unwrap_or(cause.len());
                Self::Statement(cause[..end].trim_end_matches('.').to_owned())
            }
            other => Self::Statement(other.strip_backtrace().trim_end_matches('.').to_owned()),
        }
    }
}

impl From<ArrowError> for FileError {
    fn from(error: ArrowError) -> Self {
        DataFusionError::from(error).into()
    }
}

impl From<ParquetError> for FileError {
    fn from(error: ParquetError) -> Self {
        Self::Unreadable(format!("A file's typed copy cannot be made: {error}."))
    }
}
