//! What a model's prompt should hold for a question, out of all that the caller may know.

use std::sync::Arc;

use askgraph_knowledge::{Recalled, Search};
use askgraph_learning::Asking;
use askgraph_runtime::NodeError;
use askgraph_state::GraphState;
use jiff::Timestamp;

use crate::setting::{Context, given};
use crate::{Env, World};

/// The kind of the effect.
pub const RECALL: &str = "recall";

pub(crate) async fn recall(
    text: &str,
    state: &GraphState,
    env: &Env,
    context: &Context,
) -> Result<Recalled, NodeError> {
    let (scope, today) = (&env.admitted(state)?, given(&state.clock, "clock")?.today);
    let asking = Asking { text, caller: &env.caller, scope, today };
    let search = |world: Arc<World>| async move { search(asking, env, &world).await };
    Ok(context.effect(RECALL, text, search).await?)
}

/// The search that a run makes, for whoever wants to see it outside one.
pub async fn search(asking: Asking<'_>, env: &Env, world: &World) -> Recalled {
    // Where the records cannot be read, `intent` has warned of it.
    let learned = world.learning.for_prompt(asking, Timestamp::now()).await.unwrap_or_default();
    let Asking { text, scope, .. } = asking;
    let search = Search { text, scope, skills: env.agent.skills.as_deref(), learned };
    world.library.search(search, world.models.embedding()).await
}
