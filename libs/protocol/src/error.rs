//! A refusal, in the shape from which the SDKs read their exceptions.

use std::fmt;

use askgraph_runtime::RuntimeError;
use axum::Json;
use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
use axum::response::{IntoResponse, Response};

/// Why a request was not carried out. Its body is `{"detail": …}`.
#[derive(Clone, Debug)]
pub struct Error {
    /// The HTTP status.
    pub status: StatusCode,
    /// The cause, for people.
    pub detail: String,
    /// How many seconds the client should wait before it tries again.
    pub retry_after: Option<u64>,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Error {
    /// An error with any status.
    pub fn new(status: StatusCode, detail: impl ToString) -> Self {
        Self { status, detail: detail.to_string(), retry_after: None }
    }

    /// 422: the request is malformed, or asks for what this server does not do.
    pub fn invalid(detail: impl ToString) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, detail)
    }

    /// 422, for a part of the protocol that is left out.
    pub fn unsupported(what: &str) -> Self {
        Self::invalid(format!("This server does not support {what}."))
    }

    /// 404, which is also what another user's things give.
    pub fn not_found(what: &str, id: impl fmt::Display) -> Self {
        Self::new(StatusCode::NOT_FOUND, format!("There is no {what} `{id}`."))
    }

    /// 409: the thread or the run is not in a state that allows this.
    pub fn conflict(detail: impl ToString) -> Self {
        Self::new(StatusCode::CONFLICT, detail)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.detail)
    }
}

impl std::error::Error for Error {}

impl From<RuntimeError> for Error {
    fn from(error: RuntimeError) -> Self {
        use RuntimeError::*;
        let status = match &error {
            InvalidRunId(_) | RunNotFound(_) | StepNotFound { .. } => StatusCode::NOT_FOUND,
            UnknownBreakpoint(_) | AnswerRejected { .. } | InvalidEdit(_) | SeveralGates { .. } => {
                StatusCode::UNPROCESSABLE_ENTITY
            }
            RunEnded { .. }
            | AlreadyAnswered(_)
            | NotPaused(_)
            | NotFailed { .. }
            | NeedsAnswer(_)
            | NoSuchGate { .. }
            | OwnerAlive(_)
            | Compacted(_)
            | GraphChanged { .. } => StatusCode::CONFLICT,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(status, error)
    }
}

impl From<serde_json::Error> for Error {
    fn from(error: serde_json::Error) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, format!("It cannot be made JSON: {error}."))
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let wait = self.retry_after.map(|seconds| [(RETRY_AFTER, seconds)]);
        (self.status, wait, Json(serde_json::json!({"detail": self.detail}))).into_response()
    }
}

impl aide::OperationOutput for Error {
    type Inner = Self;
}
