//! The body of a request that sets a run going, with its `Idempotency-Key`.

use std::sync::Arc;

use aide::OperationInput;
use aide::generate::GenContext;
use aide::openapi::Operation;
use askgraph_agent::{Agent, AgentError, Caller, Pending};
use axum::extract::{FromRequest, Request};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::extract::{File, Input, parse};
use crate::openapi::add_header;
use crate::{Failure, Server};

const HEADER: &str = "Idempotency-Key";

pub struct Repeatable<T> {
    body: T,
    /// The key, and a hash of the request.
    key: Option<(String, String)>,
}

impl<T> Repeatable<T> {
    pub async fn begin<F>(
        self,
        server: &Server,
        caller: &Caller,
        begin: impl FnOnce(Arc<Agent>, T) -> F,
    ) -> Result<Pending, Failure>
    where
        F: Future<Output = Result<Pending, AgentError>>,
    {
        let Self { body, key } = self;
        let Some((key, request)) = key else { return Ok(begin(server.agent.clone(), body).await?) };
        Ok(server.agent.once(caller, &key, request, |agent| begin(agent.into(), body)).await?)
    }
}

impl<S: Send + Sync, T: DeserializeOwned> FromRequest<S> for Repeatable<T> {
    type Rejection = Failure;

    async fn from_request(request: Request, state: &S) -> Result<Self, Failure> {
        let key = request.headers().get(HEADER).map(|key| {
            // A client whose stream broke may ask again for the reply alone.
            let route = request.uri().path().trim_end_matches("/stream").to_owned();
            (key.as_bytes().escape_ascii().to_string(), route)
        });
        let File(bytes) = File::from_request(request, state).await?;
        let key = key.map(|(key, route)| {
            // Spacing and the order of keys make no other request.
            let request = json!([route, parse::<Value>(&bytes)?]).to_string();
            Ok::<_, Failure>((key, blake3::hash(request.as_bytes()).to_string()))
        });
        Ok(Self { body: parse(&bytes)?, key: key.transpose()? })
    }
}

impl<T: JsonSchema> OperationInput for Repeatable<T> {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        Input::<T>::operation_input(context, operation);
        let description = "For 24 hours, the same request with this key gets the same run.";
        add_header(
            operation,
            HEADER,
            description,
            json!({"type": "string", "minLength": 1, "maxLength": 255}),
        );
    }
}
