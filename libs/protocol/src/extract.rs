//! What handlers take from a request, refused in the protocol's own shape.

use std::sync::Arc;

use aide::OperationInput;
use aide::generate::GenContext;
use aide::openapi::Operation;
use axum::Json;
use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::StatusCode;
use axum::http::request::Parts;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::host::{Host, Key};
use crate::service::{Service, Visit};

/// A JSON body. None, or `null`, is an empty object.
pub(crate) struct Input<T>(pub T);
/// The body of a request that sets a run going, with its `Idempotency-Key`.
pub(crate) struct Keyed<T>(pub T, pub Option<Key>);
pub(crate) struct At<T>(pub T);
/// The query string, in which the SDKs repeat a name for a list and leave a value empty for none.
pub(crate) struct Params(Vec<(String, String)>);

impl<H: Host> FromRequestParts<Arc<Service<H>>> for Visit<H> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, service: &Arc<Service<H>>) -> Result<Self> {
        let nobody = || Error::new(StatusCode::UNAUTHORIZED, "Sign in first.");
        let caller = parts.extensions.get().cloned().ok_or_else(nobody)?;
        Ok(Self { service: service.clone(), caller })
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Input<T> {
    type Rejection = Error;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        parse(&body(request, state).await?).map(Self)
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Keyed<T> {
    type Rejection = Error;

    async fn from_request(request: Request, state: &S) -> Result<Self> {
        let name = request.headers().get("idempotency-key");
        let name = name.map(|name| name.as_bytes().escape_ascii().to_string());
        // A client whose stream broke may ask again for the values alone.
        let path = request.uri().path();
        let route = path.trim_end_matches("/stream").trim_end_matches("/wait").to_owned();
        let body = body(request, state).await?;
        let key = name.map(|name| {
            let request = serde_json::json!([route, parse::<serde_json::Value>(&body)?]);
            let request = blake3::hash(request.to_string().as_bytes()).to_string();
            Ok::<_, Error>(Key { name, request })
        });
        Ok(Self(parse(&body)?, key.transpose()?))
    }
}

async fn body<S: Send + Sync>(request: Request, state: &S) -> Result<Bytes> {
    let body = Bytes::from_request(request, state).await;
    body.map_err(|refused| match refused.status() {
        code @ StatusCode::PAYLOAD_TOO_LARGE => {
            Error::new(code, "The body is too large for this server.")
        }
        code => Error::new(code, refused.body_text()),
    })
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T> {
    let json: &[u8] = if matches!(body, b"" | b"null") { b"{}" } else { body };
    serde_json::from_slice(json)
        .map_err(|cause| Error::invalid(format!("This server does not take that body: {cause}.")))
}

impl<S: Send + Sync, T: DeserializeOwned + Send> FromRequestParts<S> for At<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let path = Path::from_request_parts(parts, state).await;
        let unknown = |_| Error::new(StatusCode::NOT_FOUND, "There is nothing with that id.");
        path.map(|Path(path)| Self(path)).map_err(unknown)
    }
}

impl<S: Sync> FromRequestParts<S> for Params {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let pairs = axum::extract::Query::try_from_uri(&parts.uri);
        pairs.map(|pairs| Self(pairs.0)).map_err(|refused| Error::invalid(refused.body_text()))
    }
}

impl Params {
    /// A value is JSON, or else a string. One that is a JSON list gives its items.
    pub fn all<T: DeserializeOwned>(&self, name: &str) -> Result<Vec<T>> {
        let given = self.0.iter().filter(|(own, value)| own == name && !value.is_empty());
        let values = given.flat_map(|(_, text)| match serde_json::from_str(text) {
            Ok(serde_json::Value::Array(items)) => items,
            value => vec![value.unwrap_or_else(|_| text.as_str().into())],
        });
        let invalid = |cause| Error::invalid(format!("`{name}` cannot be read: {cause}."));
        values.map(|value| serde_json::from_value(value).map_err(invalid)).collect()
    }

    pub fn one<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        Ok(self.all(name)?.pop())
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.0.iter().any(|(own, value)| own == name && matches!(&**value, "1" | "true" | "True"))
    }
}

impl<H: Host> OperationInput for Visit<H> {}

impl OperationInput for Params {}

impl<T: JsonSchema> OperationInput for Input<T> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        Json::<T>::operation_input(context, operation);
    }
}

impl<T: JsonSchema> OperationInput for Keyed<T> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        Json::<T>::operation_input(context, operation);
    }
}

impl<T: JsonSchema> OperationInput for At<T> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        Path::<T>::operation_input(context, operation);
    }
}
