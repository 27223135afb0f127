//! Feedback, memory, rules, gaps and the review queue.

mod feedback;
mod memory;
mod review;

use std::sync::Arc;

use aide::axum::ApiRouter;
use askgraph_agent::{AgentError, Caller, Notebook};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Server;

#[derive(Deserialize, JsonSchema)]
struct Numbered {
    id: i64,
}

pub fn routes() -> ApiRouter<Arc<Server>> {
    feedback::routes().merge(memory::routes()).merge(review::routes())
}

async fn notebook<'a>(server: &'a Server, who: &Caller) -> Result<Notebook<'a>, AgentError> {
    server.agent.notebook(&server.project, who).await
}
