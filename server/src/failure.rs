//! Status codes. An error has the same body as any other reply, with `status: "failed"`.

use aide::OperationOutput;
use aide::generate::GenContext;
use aide::openapi::{self, Operation};
use askgraph_agent::{AgentError, ErrorKind, Reply};
use axum::extract::rejection::{BytesRejection, PathRejection, QueryRejection};
use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};

const TOO_LARGE: &str = "The body is too large for this route. Unless the route takes a file, its \
    limit is `body_bytes` under `limits` in the project file.";

#[derive(Debug)]
pub struct Failure {
    code: StatusCode,
    error: &'static str,
    message: String,
    /// In seconds.
    retry_after: Option<u64>,
}

/// It goes with a failure's response, for the layers around the route.
#[derive(Clone)]
pub struct Cause(pub String);

impl Failure {
    pub fn new(code: StatusCode, message: impl Into<String>) -> Self {
        let error = match code {
            StatusCode::UNAUTHORIZED => "unauthorized",
            StatusCode::FORBIDDEN => "forbidden",
            StatusCode::NOT_FOUND => "not_found",
            StatusCode::METHOD_NOT_ALLOWED => "method_not_allowed",
            StatusCode::CONFLICT | StatusCode::PRECONDITION_FAILED => "conflict",
            StatusCode::PAYLOAD_TOO_LARGE => "too_large",
            StatusCode::TOO_MANY_REQUESTS => "too_many_requests",
            StatusCode::SERVICE_UNAVAILABLE => "unavailable",
            _ if code.is_client_error() => "bad_request",
            _ => "internal",
        };
        Self { code, error, message: message.into(), retry_after: None }
    }

    pub fn status(&self) -> StatusCode {
        self.code
    }

    pub fn message(&self) -> &str {
        &self.message
    }

    pub fn with_status(self, code: StatusCode) -> Self {
        Self { code, ..self }
    }

    /// The panic's own words go to standard error, and not to the caller.
    pub fn of_a_panic(_: Box<dyn std::any::Any + Send>) -> Response {
        let message = "The server broke on this request. Its log has the cause.";
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, message).into_response()
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        let Self { code, error, message, retry_after } = self;
        let (reply, wait) =
            (Reply::failed(&message).with_error(error), retry_after.map(|it| [(RETRY_AFTER, it)]));
        (code, wait, Extension(Cause(message)), Json(reply)).into_response()
    }
}

/// The document describes it once, for every route.
impl OperationOutput for Failure {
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
            ErrorKind::Unavailable if error.code() == "timeout" => StatusCode::GATEWAY_TIMEOUT,
            ErrorKind::Unavailable => StatusCode::SERVICE_UNAVAILABLE,
            ErrorKind::TooMany => StatusCode::TOO_MANY_REQUESTS,
            ErrorKind::Internal => StatusCode::INTERNAL_SERVER_ERROR,
        };
        let retry_after = error.retry_after();
        Self { code, error: error.code(), message: error.to_string(), retry_after }
    }
}

macro_rules! from_rejection {
    ($($rejection:ty),*) => {$(
        impl From<$rejection> for Failure {
            fn from(rejection: $rejection) -> Self {
                match rejection.status() {
                    code @ StatusCode::PAYLOAD_TOO_LARGE => Self::new(code, TOO_LARGE),
                    code => Self::new(code, rejection.body_text()),
                }
            }
        }
    )*};
}

from_rejection!(BytesRejection, PathRejection, QueryRejection);

/// A run's reply. Asking back and refusing are outcomes of a request that worked, so they are 200.
pub struct Replied(pub Reply);

impl IntoResponse for Replied {
    fn into_response(self) -> Response {
        let code = match self.0.error {
            None => StatusCode::OK,
            Some("bad_sql") => StatusCode::BAD_REQUEST,
            Some("cancelled") => StatusCode::CONFLICT,
            Some("source_unavailable" | "interrupted") => StatusCode::SERVICE_UNAVAILABLE,
            Some("timeout") => StatusCode::GATEWAY_TIMEOUT,
            Some(_) => StatusCode::INTERNAL_SERVER_ERROR,
        };
        (code, Json(self.0)).into_response()
    }
}

impl OperationOutput for Replied {
    type Inner = Reply;

    fn inferred_responses(
        context: &mut GenContext,
        operation: &mut Operation,
    ) -> Vec<(Option<openapi::StatusCode>, openapi::Response)> {
        Json::<Reply>::inferred_responses(context, operation)
    }
}
