//! Administration: the project file and its parts, and secrets.

mod entries;
mod project;
mod secrets;
mod sources;

use std::sync::Arc;

use aide::OperationInput;
use aide::axum::ApiRouter;
use aide::generate::GenContext;
use aide::openapi::Operation;
use askgraph_agent::config::{Configuration, Saved, Saving};
use askgraph_agent::{AgentError, ConfigError};
use axum::Json;
use axum::extract::{DefaultBodyLimit, FromRequestParts};
use axum::http::request::Parts;
use axum::http::{StatusCode, header};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use crate::extract::{Admin, Params};
use crate::openapi::add_header;
use crate::{Answer, Failure, Server};

/// The largest project file, with room for JSON's escapes.
const LARGEST_BODY: usize = 48 << 20;

type Changed = Answer<Saved>;

#[derive(Deserialize, JsonSchema)]
struct Named {
    id: String,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct Options {
    /// Check the change and show it, and keep nothing.
    dry_run: bool,
    /// Write over a project file that does not load.
    overwrite: bool,
    /// In removing a source or a dataset: remove what rests on it too.
    cascade: bool,
}

/// How a change is to be saved, from the query and `If-Match`.
struct Terms {
    saving: Saving,
    cascade: bool,
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    (project::routes().merge(entries::routes()).merge(sources::routes()))
        .layer(DefaultBodyLimit::max(LARGEST_BODY))
        .merge(secrets::routes())
}

async fn open<'a>(server: &'a Server, admin: &Admin) -> Result<Configuration<'a>, Failure> {
    Ok(server.agent.configure(&server.project, admin).await?)
}

fn changed(saved: Result<Saved, AgentError>) -> Changed {
    saved.map(Json).map_err(|error| match error {
        AgentError::Config(ConfigError::Stale(_)) => {
            Failure::from(error).with_status(StatusCode::PRECONDITION_FAILED)
        }
        AgentError::Config(ConfigError::NoVersion) => {
            Failure::from(error).with_status(StatusCode::PRECONDITION_REQUIRED)
        }
        error => error.into(),
    })
}

impl<S: Sync> FromRequestParts<S> for Terms {
    type Rejection = Failure;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Failure> {
        let Params(Options { dry_run, overwrite, cascade }) =
            Params::from_request_parts(parts, state).await?;
        let expected =
            parts.headers.get(header::IF_MATCH).map(|it| String::from_utf8_lossy(it.as_bytes()));
        let expected = expected.map(|it| it.trim_start_matches("W/").trim_matches('"').to_owned());
        Ok(Self {
            saving: Saving { expected: expected.filter(|it| it != "*"), dry_run, overwrite },
            cascade,
        })
    }
}

impl OperationInput for Terms {
    fn operation_input(context: &mut GenContext, operation: &mut Operation) {
        Params::<Options>::operation_input(context, operation);
        let about = "The project's version that the change was made to. Another gives 412.";
        add_header(operation, "If-Match", about, json!({"type": "string"}));
    }
}
