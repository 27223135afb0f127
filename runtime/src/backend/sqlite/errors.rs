//! Says what SQLite's errors mean to a run.

use std::sync::Arc;

use rusqlite::ErrorCode;
use rusqlite::ffi::SQLITE_CONSTRAINT_UNIQUE;

use crate::error::RuntimeError;

/// No public error names the driver, so this is not a `From`.
pub(super) struct Failed(pub RuntimeError);

pub(super) type Done<T> = Result<T, Failed>;

impl From<RuntimeError> for Failed {
    fn from(error: RuntimeError) -> Self {
        Self(error)
    }
}

impl From<rusqlite::Error> for Failed {
    fn from(error: rusqlite::Error) -> Self {
        Self(match error.sqlite_error().map(|error| (error.code, error.extended_code)) {
            Some((ErrorCode::DiskFull, _)) => RuntimeError::StoreFull,
            Some((ErrorCode::DatabaseBusy, _)) => RuntimeError::StoreBusy,
            // A run that exists already, or a `seq` that does.
            Some((_, SQLITE_CONSTRAINT_UNIQUE)) => RuntimeError::Conflict,
            _ => RuntimeError::Database(Arc::new(error)),
        })
    }
}

/// SQLite's result code, for an error that has no variant of its own.
pub(super) fn code_of(error: &RuntimeError) -> Option<ErrorCode> {
    let RuntimeError::Database(error) = error else { return None };
    error.downcast_ref::<rusqlite::Error>()?.sqlite_error_code()
}
