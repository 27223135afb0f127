//! API tokens.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::{delete_with, get_with};
use askgraph_agent::{Admission, IssuedToken, Token, TokenRequest};
use axum::extract::State;
use axum::{Extension, Json};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::extract::{At, Input, User};
use crate::openapi::about;
use crate::{Failure, Server, Shared};

const TAG: &str = "sign-in";

#[derive(Serialize, JsonSchema)]
struct Tokens {
    tokens: Vec<Token>,
}

#[derive(Deserialize, JsonSchema)]
struct TokenPath {
    id: String,
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    let listing = about(TAG, "list_tokens", "Your tokens, or everyone's for an administrator");
    let creating = about(TAG, "create_token", "Make a token, whose secret is shown only once");
    let revoking = about(TAG, "revoke_token", "Revoke a token, and the sign-ins made with it");
    ApiRouter::new()
        .api_route("/api/tokens", get_with(list, listing).post_with(create, creating))
        .api_route("/api/tokens/{id}", delete_with(revoke, revoking))
}

async fn list(User(caller): User, State(server): Shared) -> Result<Json<Tokens>, Failure> {
    Ok(Json(Tokens { tokens: server.agent.tokens(&server.project, &caller).await? }))
}

async fn create(
    User(caller): User,
    State(server): Shared,
    Extension(admission): Extension<Admission>,
    Input(request): Input<TokenRequest>,
) -> Result<Json<IssuedToken>, Failure> {
    let limit = server.door().limit_of(&admission).await?;
    Ok(Json(server.agent.create_token(&server.project, &caller, request, limit).await?))
}

async fn revoke(
    User(caller): User,
    State(server): Shared,
    At(TokenPath { id }): At<TokenPath>,
) -> Result<Json<Token>, Failure> {
    Ok(Json(server.agent.revoke_token(&caller, &id).await?))
}
