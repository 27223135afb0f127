//! Status codes. An error has the same body as any other reply, with `status: "failed"`.

use askgraph_agent::{AgentError, ErrorKind, Fault, Reply, Status};
use axum::Json;
use axum::extract::rejection::{BytesRejection, PathRejection, QueryRejection};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

pub struct Failure {
    code: StatusCode,
    message: String,
}

impl Failure {
    pub fn new(code: StatusCode, message: impl Into<String>) -> Self {
        Self { code, message: message.into() }
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.code, Json(Reply::failed(&self.message))).into_response()
    }
}

impl aide::OperationOutput for Failure {
    type Inner = Reply;
}

impl From<AgentError> for Failure {
    fn from(error: AgentError) -> Self {
        let code = match error.kind() {
            ErrorKind::BadRequest => StatusCode::BAD_REQUEST,
            ErrorKind::TooLarge => StatusCode::PAYLOAD_TOO_LARGE,
            ErrorKind::Forbidden => StatusCode::FORBIDDEN,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Conflict => StatusCode::CONFLICT,
            ErrorKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self::new(code, error.to_string())
    }
}

macro_rules! from_rejection {
    ($($rejection:ty),*) => {$(
        impl From<$rejection> for Failure {
            fn from(rejection: $rejection) -> Self {
                Self::new(rejection.status(), rejection.body_text())
            }
        }
    )*};
}

from_rejection!(BytesRejection, PathRejection, QueryRejection);

/// Asking back and refusing are outcomes of a request that worked, so they are 200.
pub fn respond(reply: Reply) -> Response {
    let code = match (reply.status, reply.fault) {
        (Status::Failed, Some(Fault::Unreadable | Fault::Locked)) => {
            StatusCode::SERVICE_UNAVAILABLE
        }
        (Status::Failed, Some(Fault::Timeout)) => StatusCode::GATEWAY_TIMEOUT,
        (Status::Failed, _) => StatusCode::INTERNAL_SERVER_ERROR,
        _ => StatusCode::OK,
    };
    (code, Json(reply)).into_response()
}
