//! What a model's prompt should hold for a question, out of all that the caller may know.

use std::sync::Arc;

use askgraph_knowledge::{Embedder, Learned, Recalled, Search};
use askgraph_llm::Client;
use askgraph_policies::Scope;
use askgraph_runtime::NodeError;
use askgraph_state::GraphState;

use crate::setting::Context;
use crate::{Env, World};

pub(crate) async fn recall(
    text: &str,
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Recalled, NodeError> {
    let scope = &env.admitted(state)?;
    let search = |world: Arc<World>| async move { search(text, scope, env, &world).await };
    Ok(context.effect("recall", text, search).await?)
}

/// The search that a run makes, for whoever wants to see it outside one.
pub async fn search(text: &str, scope: &Scope<'_>, env: &Env, world: &World) -> Recalled {
    let search =
        Search { text, scope, skills: env.agent.skills.as_deref(), learned: Learned::default() };
    world.library.search(search, world.models.embedding().map(Embedding).as_ref()).await
}

struct Embedding<'a>(&'a Client);

impl Embedder for Embedding<'_> {
    fn model(&self) -> &str {
        self.0.name()
    }

    async fn embed(&self, texts: &[String]) -> Result<Vec<Vec<f32>>, String> {
        self.0.embed(texts).await.map_err(|failure| failure.to_string())
    }
}
