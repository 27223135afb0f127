//! Says what SQLite's errors mean to a run.

use std::sync::Arc;

use crate::error::RuntimeError;

const BUSY: i32 = 5;
const FULL: i32 = 13;
pub(super) const CANNOT_OPEN: i32 = 14;
pub(super) const NOT_A_DATABASE: i32 = 26;
const CONSTRAINT_NOT_NULL: i32 = 1299;
const CONSTRAINT_UNIQUE: i32 = 2067;
const PRIMARY_CODE_MASK: i32 = 0xff;

/// Keeps the conversion from sqlx private, so that no public error names the driver.
pub(super) struct Failed(pub RuntimeError);

pub(super) type Done<T> = Result<T, Failed>;

impl From<RuntimeError> for Failed {
    fn from(error: RuntimeError) -> Self {
        Self(error)
    }
}

impl From<Failed> for RuntimeError {
    fn from(Failed(error): Failed) -> Self {
        error
    }
}

impl From<sqlx::Error> for Failed {
    fn from(error: sqlx::Error) -> Self {
        Self(match extended_code(&error).map(|code| (code & PRIMARY_CODE_MASK, code)) {
            Some((FULL, _)) => RuntimeError::StoreFull,
            Some((BUSY, _)) => RuntimeError::StoreBusy,
            // A run or a `seq` that exists already, or a run that has moved on.
            Some((_, CONSTRAINT_UNIQUE | CONSTRAINT_NOT_NULL)) => RuntimeError::Conflict,
            _ => RuntimeError::Database(Arc::new(error)),
        })
    }
}

/// SQLite's primary result code, for an error that has no variant of its own.
pub(super) fn code_of(error: &RuntimeError) -> Option<i32> {
    let RuntimeError::Database(error) = error else { return None };
    Some(extended_code(error.downcast_ref()?)? & PRIMARY_CODE_MASK)
}

fn extended_code(error: &sqlx::Error) -> Option<i32> {
    error.as_database_error()?.code()?.parse().ok()
}
