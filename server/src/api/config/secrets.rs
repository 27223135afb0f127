//! Stored passwords and keys. A value goes in, and never comes out.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::{get_with, post_with, put_with};
use askgraph_agent::{Rotation, SecretInfo};
use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Named;
use crate::extract::{Admin, At, Input};
use crate::openapi::about;
use crate::{Answer, Failure, Server, Shared};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct SecretValue {
    // A message about the wrong type would repeat it.
    #[schemars(with = "String")]
    value: Value,
}

#[derive(Serialize, JsonSchema)]
struct Secrets {
    secrets: Vec<SecretInfo>,
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = |id, summary| about("secrets", id, summary);
    ApiRouter::new()
        .api_route(
            "/api/secrets",
            get_with(list, about("list_secrets", "List the secrets, without values")),
        )
        .api_route(
            "/api/secrets/rotate-key",
            post_with(rotate, about("rotate_secrets_key", "Encrypt all secrets under a new key")),
        )
        .api_route(
            "/api/secrets/{id}",
            put_with(set, about("set_secret", "Store a secret, or replace its value"))
                .delete_with(remove, about("remove_secret", "Remove a secret that is not in use")),
        )
}

async fn list(State(server): Shared, admin: Admin) -> Answer<Secrets> {
    Ok(Json(Secrets { secrets: server.agent.secrets(&admin).await? }))
}

async fn set(
    State(server): Shared,
    admin: Admin,
    At(Named { id }): At<Named>,
    Input(SecretValue { value }): Input<SecretValue>,
) -> Answer<SecretInfo> {
    let value = value
        .as_str()
        .ok_or_else(|| Failure::new(StatusCode::BAD_REQUEST, "`value` must be a string."))?;
    Ok(Json(server.agent.set_secret(&admin, &id, value).await?))
}

/// Gives those that are left.
async fn remove(
    State(server): Shared,
    admin: Admin,
    At(Named { id }): At<Named>,
) -> Answer<Secrets> {
    server.agent.remove_secret(&admin, &id).await?;
    list(State(server), admin).await
}

async fn rotate(State(server): Shared, admin: Admin) -> Answer<Rotation> {
    Ok(Json(server.agent.rotate_secrets_key(&admin).await?))
}
