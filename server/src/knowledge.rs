//! The project's knowledge and skills.

use askgraph_agent::Found;
use axum::Json;
use axum::extract::rejection::QueryRejection;
use axum::extract::{Query, State};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::runs::Who;
use crate::{Failure, Shared};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Search {
    text: String,
    agent: Option<String>,
}

pub async fn search(
    State(server): Shared,
    who: Who,
    search: Result<Query<Search>, QueryRejection>,
) -> Result<Json<Found>, Failure> {
    let Search { text, agent } = search?.0;
    Ok(Json(server.agent.search(&server.project, &who, agent.as_deref(), &text).await?))
}

pub async fn skills(State(server): Shared, who: Who) -> Result<Json<Value>, Failure> {
    Ok(Json(json!({"skills": server.agent.skills(&server.project, &who).await?})))
}
