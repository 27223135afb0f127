//! What handlers take from a request. Each is described in the OpenAPI document, and is refused in
//! the one shape that errors have.

use std::ops::Deref;

use aide::OperationInput;
use aide::generate::GenContext;
use aide::openapi::Operation;
use askgraph_agent::Caller;
use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Path, Query, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::Failure;
use crate::openapi::needs_a_token;

/// Whoever has signed in.
pub struct User(pub Caller);
/// The same, on a route that only administrators may call.
pub struct Admin(pub Caller);
/// A JSON body. The content type is not checked, so that `curl -d` works. None is an empty object.
pub struct Input<T>(pub T);
/// A body that is a file.
pub struct File(pub Bytes);
/// The query string.
pub struct Params<T>(pub T);
/// The path's parameters, as a struct with their names.
pub struct At<T>(pub T);

impl Deref for User {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.0
    }
}

impl Deref for Admin {
    type Target = Caller;

    fn deref(&self) -> &Caller {
        &self.0
    }
}

impl<S: Sync> FromRequestParts<S> for User {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        let nobody = || Failure::new(StatusCode::UNAUTHORIZED, "Sign in first.");
        parts.extensions.get().cloned().map(Self).ok_or_else(nobody)
    }
}

impl<S: Sync> FromRequestParts<S> for Admin {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        match User::from_request_parts(parts, state).await? {
            User(caller) if caller.is_admin() => Ok(Self(caller)),
            _ => Err(Failure::new(StatusCode::FORBIDDEN, "Only an administrator may do this.")),
        }
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Input<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self, Failure> {
        parse(&Bytes::from_request(request, state).await?).map(Self)
    }
}

pub(crate) fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Failure> {
    let body: &[u8] = if body.is_empty() { b"{}" } else { body };
    serde_json::from_slice(body).map_err(|error| {
        // Tracking the keys is slower, so only a bad body is read that way.
        let mut again = serde_json::Deserializer::from_slice(body);
        let place = match serde_path_to_error::deserialize::<_, T>(&mut again) {
            Err(it) if error.is_data() && it.path().iter().next().is_some() => {
                format!(" (in `{}`)", it.path())
            }
            _ => String::new(),
        };
        let message = format!("The body is not the JSON that this route takes: {error}{place}.");
        Failure::new(StatusCode::BAD_REQUEST, message)
    })
}

impl<S: Send + Sync> FromRequest<S> for File {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self, Failure> {
        Ok(Self(Bytes::from_request(request, state).await?))
    }
}

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Params<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self, Failure> {
        without_nul(parts.uri.query().unwrap_or_default())?;
        Ok(Self(Query::try_from_uri(&parts.uri)?.0))
    }
}

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for At<T> {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        without_nul(parts.uri.path())?;
        Ok(Self(Path::from_request_parts(parts, state).await?.0))
    }
}

/// No name or id has one, and PostgreSQL takes it as an error rather than as text that matches nothing.
fn without_nul(encoded: &str) -> Result<(), Failure> {
    match encoded.contains("%00") {
        true => Err(Failure::new(StatusCode::BAD_REQUEST, "An address may not hold `%00`.")),
        false => Ok(()),
    }
}

impl OperationInput for User {
    fn operation_input(_: &mut GenContext, operation: &mut Operation) {
        needs_a_token(operation);
    }
}

impl OperationInput for File {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        Bytes::operation_input(context, operation);
    }
}

impl OperationInput for Admin {
    fn operation_input(_: &mut GenContext, operation: &mut Operation) {
        needs_a_token(operation);
        operation.extensions.insert("x-administrators-only".into(), true.into());
    }
}

impl<T: JsonSchema> OperationInput for Input<T> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        Json::<T>::operation_input(context, operation);
    }
}

impl<T: JsonSchema> OperationInput for Params<T> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        Query::<T>::operation_input(context, operation);
    }
}

impl<T: JsonSchema> OperationInput for At<T> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        Path::<T>::operation_input(context, operation);
    }
}
