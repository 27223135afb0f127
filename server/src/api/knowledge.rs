//! The project's knowledge and skills.

use std::sync::Arc;

use aide::axum::ApiRouter;
use aide::axum::routing::get_with;
use askgraph_agent::{Found, SkillReport};
use axum::Json;
use axum::extract::State;
use schemars::JsonSchema;
use serde::Deserialize;

use crate::extract::{Admin, Params, User};
use crate::openapi::{Object, about, list};
use crate::{Answer, Server, Shared};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Search {
    text: String,
    agent: Option<String>,
}

list!(Skills { skills: SkillReport });

pub fn routes() -> ApiRouter<Arc<Server>> {
    let about = |id, summary| about("knowledge", id, summary);
    ApiRouter::new()
        .api_route(
            "/api/knowledge/search",
            get_with(search, about("search_knowledge", "Find what a run would recall for a text")),
        )
        .api_route("/api/skills", get_with(skills, about("list_skills", "Review the skills")))
}

async fn search(
    State(server): Shared,
    user: User,
    Params(Search { text, agent }): Params<Search>,
) -> Answer<Object<Found>> {
    Ok(Json(Object(server.agent.search(&server.project, &user, agent.as_deref(), &text).await?)))
}

async fn skills(State(server): Shared, admin: Admin) -> Answer<Skills> {
    Ok(Json(Skills { skills: server.agent.skills(&server.project, &admin).await? }))
}
